/* The C interface through which a shared library, in any language, offers a density to Halfturn. */
#ifndef HALFTURN_PLUGIN_H
#define HALFTURN_PLUGIN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the log density at x, up to a constant, and its gradient, which arrives filled with zeros.
 * Returns 0 for success, a positive code to reject the point, and a negative code to stop the run. */
typedef int (*halfturn_log_density)(size_t dimension, const double* x, double* gradient, double* log_density,
                                    void* user);

/* Turns a draw x into its row of output. Returns 0 for success; any other code stops the run. */
typedef int (*halfturn_report)(size_t dimension, size_t columns, const double* x, double* row, void* user);

/* Arrives filled with zeros. Only dimension and log_density must be set. */
typedef struct halfturn_plugin {
  size_t dimension;
  halfturn_log_density log_density;
  void* user;                  /* Passed to every call. */
  int concurrent;              /* Not 0 if the functions may be called from several threads at once. */
  const char* const* names;    /* Of the output's columns, as in Stan (mu, beta.2), followed by NULL. */
  halfturn_report report;      /* Needs names. Without it, draws are written as they are. */
  void (*destroy)(void* user); /* Called once, after the last call of any other function. */
} halfturn_plugin;

/* The one function that a plug-in exports. data is the text of the data file, or "", and lives only as long
 * as the call. Returns NULL for success, or a message that says what is wrong, which Halfturn does not free.
 */
#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
const char* halfturn_plugin_v1(const char* data, halfturn_plugin* plugin);

#ifdef __cplusplus
}
#endif

#endif
