/* Preloaded into the program. It logs each fsync, rename and remove to the file that CALL_LOG names, and kills
   the process before the rename or remove whose number KILL_AT gives. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void log_call(const char* call, const char* path) {
  FILE* log = fopen(getenv("CALL_LOG"), "a");
  fprintf(log, "%s %s\n", call, path);
  fclose(log);
}

static void log_change(const char* call, const char* path) {
  static int change_count = 0;
  const char* kill_at = getenv("KILL_AT");
  if (kill_at && ++change_count == atoi(kill_at)) raise(SIGKILL);
  log_call(call, path);
}

int fsync(int descriptor) {
  char link[64];
  char path[4096] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) < 0) return -1;
  log_call("fsync", path);
  return 0;
}

int rename(const char* source, const char* target) {
  log_change("rename", source);
  return ((int (*)(const char*, const char*))dlsym(RTLD_NEXT, "rename"))(source, target);
}

int remove(const char* path) {
  log_change("remove", path);
  return ((int (*)(const char*))dlsym(RTLD_NEXT, "remove"))(path);
}
