// Fits on disk: a folder of CmdStan CSV files with a run.json.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "halfturn/executor.hpp"
#include "halfturn/fit.hpp"
#include "halfturn/summary.hpp"

namespace halfturn {

/// How every report begins.
inline constexpr std::string_view report_opening = "<!DOCTYPE html><!-- A Halfturn report -->";

/// A claim on a folder, to be made before a long run so that its draws have somewhere to go. Nobody else can
/// claim the folder meanwhile. Until save() succeeds its contents are untouched, and a folder that the claim
/// made goes away with it.
class OutputFolder {
 public:
  /// Throws InputError if the folder cannot be written, is claimed, or holds a fit and `overwrite` is false.
  explicit OutputFolder(std::filesystem::path path, bool overwrite = false);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  /// Replaces the folder's fit, if it has one, with its checkpoints and its report.html, and leaves other
  /// files alone. Those two stay if `fit` is of the same run. Throws std::system_error if writing fails.
  void save(const Fit& fit, const Summary& summary, Executor& executor = serial_executor());

 private:
  void claim(bool overwrite);
  void release() noexcept;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> created_;  ///< Innermost first.
  int lock_ = -1;
};

/// Throws InputError if `folder` holds a fit. Changes nothing.
void require_no_fit(const std::filesystem::path& folder);

/// Claims the folder, summarises the fit and saves it.
void save(const Fit& fit, const std::filesystem::path& folder, bool overwrite = false,
          Executor& executor = serial_executor());

/// Reads a saved fit, a folder of CmdStan CSV files, or one such file. A run that was killed, or is still
/// going, is read up to its last checkpoint. Throws InputError.
Fit load(const std::filesystem::path& path, Executor& executor = serial_executor());

/// Reads CmdStan CSV files, one for each chain. Saved warm-up draws are left out, and chains are cut to the
/// shortest. Throws InputError.
Fit load_chains(const std::vector<std::filesystem::path>& files, Executor& executor = serial_executor());

}  // namespace halfturn
