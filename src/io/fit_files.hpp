// The CSV files, run.json and report of an output directory, taken as a whole.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "halfturn/summary.hpp"
#include "io/store.hpp"

namespace halfturn::io {

inline constexpr std::string_view report_file_name = "report.html";

/// Whether `path` is a page that make_report() wrote.
bool is_report(const std::filesystem::path& path);

/// Whether the folder has CSV files, a run.json or a store.
bool holds_fit(const std::filesystem::path& folder);

/// The subdirectory in which replace_fit() writes the new files. Once it has a run.json they are complete,
/// and each is either still there or already in `output_directory`.
std::filesystem::path get_staging_directory(const std::filesystem::path& output_directory);

/// Deletes nothing until the new files, and `store`, are complete and synced. `store` is that of the fit's
/// run, if it has one. Unless that is the current store, it replaces the other stores, and the previous fit's
/// report is deleted. The caller has claimed the folder. Throws std::system_error.
void replace_fit(const std::filesystem::path& folder, const Fit& fit, const Summary& summary,
                 const std::optional<Store>& store, Executor& executor);

}  // namespace halfturn::io
