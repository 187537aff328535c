// Writes a fit beside the old one, and then moves it in.
#include "io/fit_files.hpp"

#include <algorithm>
#include <array>

#include "halfturn/output.hpp"
#include "io/chain_writer.hpp"
#include "io/file.hpp"
#include "io/stored_fit.hpp"

namespace halfturn::io {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> fit_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    const std::string name = entry.path().filename();
    if (name == run_file_name || is_chain_file_name(name)) files.push_back(entry.path());
  }
  return files;
}

/// With `sync`, all of the new fit survives a power cut once this returns.
void stage(const fs::path& staging, const Fit& fit, const std::string& run_text,
           const std::optional<Store>& store, bool sync, Executor& executor) {
  fs::remove(staging / run_file_name);
  fs::remove_all(staging);
  fs::create_directory(staging);
  try {
    write_chains(fit, staging, executor);
    if (sync && store) sync_files(store->path(), executor);
    if (sync) sync_files(staging, executor);
    replace_file(staging / run_file_name, run_text, sync);
    if (sync) sync_path(staging.parent_path());
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(staging, ignored);
    throw;
  }
}

void make_current(const fs::path& folder, const std::optional<Store>& store) {
  const Store current = Store::current(folder);
  if (store) return store->move_to(current);
  for (const Store& other : {current, Store::next(folder), Store::dropped(folder)}) other.remove();
}

bool has_contents(const fs::path& path, std::string_view text) {
  std::error_code missing;
  return fs::file_size(path, missing) == text.size() && read_file(path) == text;
}

}  // namespace

bool is_report(const fs::path& path) {
  std::array<char, report_opening.size()> start{};
  std::error_code unreadable;
  if (fs::is_regular_file(path, unreadable)) std::ifstream(path).read(start.data(), start.size());
  return std::string_view(start.data(), start.size()) == report_opening;
}

bool holds_fit(const fs::path& folder) { return !fit_files(folder).empty() || Store::latest(folder); }

fs::path get_staging_directory(const fs::path& output_directory) {
  return output_directory / ".halfturn-partial";
}

void replace_fit(const fs::path& folder, const Fit& fit, const Summary& summary,
                 const std::optional<Store>& store, Executor& executor) {
  const fs::path staging = get_staging_directory(folder);
  const std::string run_text = format_run(fit, summary);
  const std::vector<fs::path> old_files = fit_files(folder);
  const bool keeps_store = store && store->path() == Store::current(folder).path();
  const bool is_same_run = keeps_store || has_contents(folder / run_file_name, run_text);
  // A directory's first fit deletes no draws, so it does not wait for the disk.
  const bool sync = (!keeps_store && Store::latest(folder)) || std::ranges::any_of(old_files, [](auto& file) {
                      return file.filename() != run_file_name;
                    });
  stage(staging, fit, run_text, store, sync, executor);
  // run.json goes first and comes last, so that it never stands beside another run's chains. Meanwhile
  // readers turn to the staging directory.
  fs::remove(folder / run_file_name);
  if (!is_same_run && is_report(folder / report_file_name)) fs::remove(folder / report_file_name);
  for (const fs::path& old : old_files) fs::remove(old);
  if (!keeps_store) make_current(folder, store);
  for (const fs::path& file : fit_files(staging)) {
    if (file.filename() != run_file_name) fs::rename(file, folder / file.filename());
  }
  fs::rename(staging / run_file_name, folder / run_file_name);
  fs::remove(staging);
  if (sync) sync_path(folder);
  if (store) stamp_csv_files(folder, fit.draws);
}

}  // namespace halfturn::io
