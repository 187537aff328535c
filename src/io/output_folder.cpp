// Claims an output folder.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "halfturn/error.hpp"
#include "halfturn/output.hpp"
#include "io/fit_files.hpp"
#include "io/stored_fit.hpp"

namespace halfturn {
namespace {

namespace fs = std::filesystem;

/// Network file systems lock files between machines, but not folders.
constexpr std::string_view lock_name = ".halfturn-lock";

/// The open lock file, or -1 if another process holds it.
int take_lock(const fs::path& path) {
  while (true) {
    const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) throw std::system_error(errno, std::generic_category());
    // A file system that cannot lock at all is no reason to refuse the folder.
    const bool held = ::flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // Its last holder may have removed it since it was opened.
    struct stat status{};
    if (!held && (::fstat(file, &status) != 0 || status.st_nlink > 0)) return file;
    ::close(file);
    if (held) return -1;
  }
}

}  // namespace

void require_no_fit(const fs::path& folder) {
  if (!io::holds_fit(folder)) return;
  throw InputError(fmt::format(
      "'{}' already holds a fit. Choose another folder, or replace the fit with --overwrite.{}",
      folder.string(), io::Store::latest(folder) ? " To go on with its run, use 'halfturn resume'." : ""));
}

OutputFolder::OutputFolder(fs::path path, bool overwrite) : path_(std::move(path)) {
  try {
    claim(overwrite);
  } catch (const std::system_error& error) {
    release();
    throw InputError(fmt::format("Cannot write to the folder '{}': {}. Make it writable, or use another.",
                                 path_.string(), error.code().message()));
  } catch (...) {
    release();
    throw;
  }
}

OutputFolder::~OutputFolder() { release(); }

void OutputFolder::claim(bool overwrite) {
  fs::path reached;
  for (const fs::path& part : path_) {
    reached /= part;
    if (!fs::exists(reached) && fs::create_directory(reached)) created_.insert(created_.begin(), reached);
  }
  if (::access(path_.c_str(), W_OK | X_OK) != 0) throw std::system_error(errno, std::generic_category());
  path_ = fs::absolute(path_);
  lock_ = take_lock(path_ / lock_name);
  if (lock_ < 0) {
    created_.clear();
    throw InputError(fmt::format("Another run is writing to '{}'. Wait for it, or choose another folder.",
                                 reached.string()));
  }
  if (!overwrite) require_no_fit(reached);
}

void OutputFolder::release() noexcept {
  if (lock_ >= 0) {
    ::unlink((path_ / lock_name).c_str());
    ::close(lock_);
  }
  // Only an empty one goes.
  for (const fs::path& folder : created_) ::rmdir(folder.c_str());
}

void OutputFolder::save(const Fit& fit, const Summary& summary, Executor& executor) {
  io::replace_fit(path_, fit, summary, io::find_store_of(fit, path_, executor), executor);
}

void save(const Fit& fit, const fs::path& folder, bool overwrite, Executor& executor) {
  OutputFolder(folder, overwrite).save(fit, summarize(fit, executor), executor);
}

}  // namespace halfturn
