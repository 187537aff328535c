/* A standard normal behind BridgeStan's interface, built without threads: it ends the process if a second
 * thread calls it. Its data must be {"ok": 1}. */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void* bs_model_construct(const char* data, unsigned seed, char** message) {
  if (strcmp(data, "{\"ok\": 1}") != 0) {
    *message = strdup("variable does not exist; variable name=ok\n");
    return NULL;
  }
  pthread_t* owner = malloc(sizeof *owner);
  *owner = pthread_self();
  return owner;
}

int bs_log_density_gradient(const pthread_t* owner, bool propto, bool jacobian, const double* x,
                            double* value, double* gradient, char** message) {
  if (!pthread_equal(*owner, pthread_self()) || !propto || !jacobian) abort();
  *value = -x[0] * x[0] / 2;
  gradient[0] = -x[0];
  return 0;
}

int bs_param_constrain(const pthread_t* owner, bool transformed, bool generated, const double* x,
                       double* values, void* generator, char** message) {
  if (!pthread_equal(*owner, pthread_self()) || (generated && !generator)) abort();
  values[0] = x[0];
  if (generated) values[1] = -x[0];
  return 0;
}

const char* bs_param_names(const void* model, bool transformed, bool generated) {
  return generated ? "z,minus" : "z";
}
const char* bs_model_info(const void* model) { return "STAN_THREADS=false"; }
int bs_param_unc_num(const void* model) { return 1; }
void* bs_rng_construct(unsigned seed, char** message) { return malloc(1); }
void bs_rng_destruct(void* generator) { free(generator); }
void bs_model_destruct(void* model) { free(model); }
void bs_free_error_msg(char* message) { free(message); }
