// A fit as its store has it, without the CSV files.
#pragma once

#include <optional>

#include "io/run_json.hpp"
#include "io/store.hpp"

namespace halfturn::io {

/// Puts the fit's model and columns in a job, and returns the run.json of a run that has not finished.
std::string describe_job(const Fit& fit, Archive& job);

void save_record(const RunRecord& record, Archive& plan);
/// Throws Damaged or InputError.
RunRecord restore_record(const Archive& plan);

/// The draws up to the last checkpoint, as an incomplete fit. Throws InputError.
Fit load_unfinished(const Store& store, Executor& executor);

/// The store in `output_directory` whose run made the draws of `fit`, if there is one.
std::optional<Store> find_store_of(const Fit& fit, const std::filesystem::path& output_directory,
                                   Executor& executor);

/// Notes the sizes and times of the folder's CSV files, which have just been written from the store.
void stamp_csv_files(const std::filesystem::path& folder, const Draws& draws);
/// The draws of a long fit, left on disk, if its CSV files are as they were stamped and the store is sound.
std::optional<Draws> open_stamped(const std::filesystem::path& folder, const RunFile& file,
                                  Executor& executor);

}  // namespace halfturn::io
