/* Preloaded into each rank, which then caches failed lookups under the directory NFS_ROOT as an NFS client does:
   until it opens the name's parent directory. NFS_CACHED names an entry that the ranks after the first have
   failed to find before the job. Each file that is opened for writing is logged to "writes-RANK". */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { max_entry_count = 256 };
static char absent_paths[max_entry_count][PATH_MAX];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static int get_rank(void) { return atoi(getenv("OMPI_COMM_WORLD_RANK")); }

static int is_within(const char* path, const char* directory) {
  const size_t length = strlen(directory);
  return length > 0 && strncmp(path, directory, length) == 0 && (path[length] == 0 || path[length] == '/');
}

/* Returns whether the path is on the simulated mount. The program's working directory is NFS_ROOT. */
static int resolve_path(const char* path, char* absolute) {
  const char* root = getenv("NFS_ROOT");
  snprintf(absolute, PATH_MAX, "%s%s%s", *path == '/' ? "" : root, *path == '/' ? "" : "/", path);
  return get_rank() > 0 && is_within(absolute, root);
}

__attribute__((constructor)) static void seed_cache(void) {
  if (getenv("NFS_CACHED")) resolve_path(getenv("NFS_CACHED"), absent_paths[0]);
}

static int is_cached_as_absent(const char* path) {
  int found = 0;
  pthread_mutex_lock(&mutex);
  for (int index = 0; index < max_entry_count; ++index) found |= is_within(path, absent_paths[index]);
  pthread_mutex_unlock(&mutex);
  if (found) errno = ENOENT;
  return found;
}

/* Caches the first component of the path that does not exist. */
static void cache_as_absent(char* path) {
  for (char* slash = strrchr(path, '/'); slash != path; slash = strrchr(path, '/')) {
    *slash = 0;
    if (access(path, F_OK) != 0) continue;
    *slash = '/';
    break;
  }
  int index = 0;
  pthread_mutex_lock(&mutex);
  while (*absent_paths[index] && index < max_entry_count - 1) ++index;
  strcpy(absent_paths[index], path);
  pthread_mutex_unlock(&mutex);
  errno = ENOENT;
}

static void drop_cached_children(const char* directory) {
  pthread_mutex_lock(&mutex);
  for (int index = 0; index < max_entry_count; ++index) {
    char* path = absent_paths[index];
    if (is_within(path, directory) && strrchr(path, '/') == path + strlen(directory)) *path = 0;
  }
  pthread_mutex_unlock(&mutex);
}

int stat(const char* path, struct stat* status) {
  char absolute[PATH_MAX];
  const int is_mounted = resolve_path(path, absolute);
  if (is_mounted && is_cached_as_absent(absolute)) return -1;
  const int result = ((int (*)(const char*, struct stat*))dlsym(RTLD_NEXT, "stat"))(path, status);
  if (is_mounted && result != 0 && errno == ENOENT) cache_as_absent(absolute);
  return result;
}

int open(const char* path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const int creates = (flags & O_CREAT) != 0;
  const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  char absolute[PATH_MAX];
  const int is_mounted = resolve_path(path, absolute);
  if (is_mounted && !creates && is_cached_as_absent(absolute)) return -1;
  if (creates && is_within(absolute, getenv("NFS_ROOT"))) {
    char log_name[32];
    snprintf(log_name, sizeof log_name, "writes-%d", get_rank());
    FILE* log = fopen(log_name, "a");
    fprintf(log, "%s\n", strrchr(absolute, '/') + 1);
    fclose(log);
  }
  const int result = ((int (*)(const char*, int, ...))dlsym(RTLD_NEXT, "open"))(path, flags, mode);
  if (is_mounted && result >= 0) drop_cached_children(absolute);
  if (is_mounted && result < 0 && errno == ENOENT) cache_as_absent(absolute);
  return result;
}
