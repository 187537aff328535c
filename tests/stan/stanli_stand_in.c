/* Stands in for a stanli that has only the new C interface. It runs every program as a standard normal, and
 * prints each handle that it constructs. It ends the process if two threads use one handle, or if a generator
 * is constructed for each draw. ABI_VERSION must be defined. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int stanli_abi_version(void) { return ABI_VERSION; }
const char* stanli_build_id(void) { return "stand-in"; }

/* A compilation is its error, which is empty after a success. */
char* stanli_compile_stan(const char* source, const char* file, const char* const* include_paths,
                          size_t include_path_count, int model_only) {
  char* error = calloc(1, 4096);
  if (strstr(source, "mistake")) snprintf(error, 4096, "Syntax error in '%s', %zu paths", file, include_path_count);
  return error;
}
const char* stanli_compilation_mir(const char* compilation) { return *compilation ? NULL : "STANLI6:"; }
const char* stanli_compilation_error(const char* compilation) { return *compilation ? compilation : NULL; }
void stanli_compilation_free(char* compilation) { free(compilation); }

void* bs_model_construct(const char* data, unsigned seed, char** message) {
  if (!strstr(data, "\"__stanli\":{\"build_id\":\"stand-in\",\"mir\":\"STANLI6:\"}")) abort();
  fputs("constructed a handle\n", stderr);
  return calloc(1, sizeof(pthread_t));
}

int bs_log_density_gradient(pthread_t* owner, bool propto, bool jacobian, const double* x, double* value,
                            double* gradient, char** message) {
  if (!*owner) *owner = pthread_self();
  if (!pthread_equal(*owner, pthread_self())) abort();
  *value = -x[0] * x[0] / 2;
  gradient[0] = -x[0];
  return 0;
}

struct Mixmax {
  uint64_t words[17], sum;
  int counter;
};

void* bs_rng_construct(unsigned seed, char** message) {
  static atomic_int count;
  if (++count > 100) abort();
  struct Mixmax* generator = malloc(sizeof *generator);
  *generator = (struct Mixmax){{1}, 1, 1};
  return generator;
}

int bs_param_constrain(const void* model, bool transformed, bool generated, const double* x, double* values,
                       struct Mixmax* generator, char** message) {
  values[0] = x[0];
  if (generated) values[1] = generator->words[1] * 0x1p-61;
  return 0;
}

const char* bs_param_names(const void* model, bool transformed, bool generated) {
  return generated ? "z,uniform" : "z";
}
const char* bs_model_info(const void* model) { return "STAN_THREADS=true"; }
int bs_param_unc_num(const void* model) { return 1; }
void bs_rng_destruct(void* generator) { free(generator); }
void bs_model_destruct(void* model) { free(model); }
void bs_free_error_msg(char* message) { free(message); }
