/* A plug-in: the mean and standard deviation of the numbers in a data file, under flat priors.
 *
 *   cc -O2 -shared -fPIC -Iinclude examples/plugin.c -o normal.so -lm
 *   echo 4.1 5.3 3.8 6.0 4.9 5.5 4.4 5.1 > numbers.txt
 *   halfturn sample normal.so --data numbers.txt
 */
#include <halfturn/plugin.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  double count, mean, squares; /* The squares are of distances from the mean. */
} Sample;

/* x is (mu, log sigma). The change of variable adds log sigma to the log density. */
static int log_density(size_t dimension, const double* x, double* gradient, double* value, void* user) {
  (void)dimension;
  const Sample* sample = user;
  const double precision = exp(-2 * x[1]);
  const double error = sample->mean - x[0];
  const double squares = sample->squares + sample->count * error * error;
  *value = -(sample->count - 1) * x[1] - precision * squares / 2;
  gradient[0] = precision * sample->count * error;
  gradient[1] = -(sample->count - 1) + precision * squares;
  return 0;
}

static int report(size_t dimension, size_t columns, const double* x, double* row, void* user) {
  (void)dimension, (void)columns, (void)user;
  row[0] = x[0];
  row[1] = exp(x[1]);
  return 0;
}

const char* halfturn_plugin_v1(const char* data, halfturn_plugin* plugin) {
  static const char* const names[] = {"mu", "sigma", NULL};
  Sample sample = {0, 0, 0};
  for (char* end = NULL; *(data += strspn(data, " \t\r\n")); data = end) {
    const double step = strtod(data, &end) - sample.mean;
    if (end == data || !isfinite(step)) return "the data must be numbers, with spaces between them";
    sample.count += 1;
    sample.mean += step / sample.count;
    sample.squares += step * step * (1 - 1 / sample.count);
  }
  if (sample.count < 3) return "the data must hold at least three numbers";

  Sample* kept = malloc(sizeof sample);
  if (!kept) return "out of memory";
  *kept = sample;
  *plugin = (halfturn_plugin){.dimension = 2,
                              .log_density = log_density,
                              .user = kept,
                              .concurrent = 1,
                              .names = names,
                              .report = report,
                              .destroy = free};
  return NULL;
}
