/* A standard normal whose library creates the file "loaded" as soon as it is loaded. */
#include <stdio.h>

#include "halfturn/plugin.h"

__attribute__((constructor)) static void create_marker(void) { fclose(fopen("loaded", "w")); }

static int log_density(size_t dimension, const double* x, double* gradient, double* value, void* user) {
  (void)dimension;
  (void)user;
  *value = -x[0] * x[0] / 2;
  gradient[0] = -x[0];
  return 0;
}

const char* halfturn_plugin_v1(const char* data, halfturn_plugin* plugin) {
  (void)data;
  plugin->dimension = 1;
  plugin->log_density = log_density;
  return NULL;
}
