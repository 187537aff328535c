// The arguments that say how a table is read, and the reading.
#include "cli/files.hpp"

#include "cli/terminal.hpp"
#include "halfturn/output.hpp"
#include "halfturn/predict.hpp"

namespace halfturn::cli {
namespace {

Setter into_character(char& target) {
  return [&target](const std::string& text) {
    const bool tab = text == "tab" || text == "\\t";
    if (!tab && text.size() != 1) throw InputError("'" + text + "' will not do. Give one character.");
    target = tab ? '\t' : text[0];
  };
}

}  // namespace

Fit load_fit(const std::vector<std::string>& paths, Executor& executor) {
  return paths.size() == 1 ? load(paths[0], executor) : load_chains({paths.begin(), paths.end()}, executor);
}

void add_table_arguments(std::vector<Argument>& arguments, TableOptions& options) {
  arguments.insert(
      arguments.end(),
      {{.name = "--na",
        .value = "TEXT",
        .help = "Another spelling of a missing value; may be repeated",
        .set = into(options.na),
        .repeats = true},
       {"--delimiter", "CHAR", "Between cells, such as ';' or tab (default: found)",
        into_character(options.delimiter)},
       {"--decimal", "CHAR", "The decimal mark (default: found)", into_character(options.decimal)},
       {"--encoding", "NAME", "Of the table, such as WINDOWS-1252 or UTF-16 (default UTF-8)",
        into(options.encoding)}});
}

void add_data_arguments(std::vector<Argument>& arguments, DataRequest& request, const std::string& help) {
  arguments.push_back({"--data", "FILE", help, into(request.path)});
  add_table_arguments(arguments, request.table);
  arguments.push_back(
      {"--threads", "N", "Threads (default: the usable cores)", into(request.options.threads)});
}

std::unique_ptr<Executor> DataRequest::make_executor() const {
  validate(options);
  return make_thread_pool(options.threads, [] { return !interrupt_requested(); });
}

Table DataRequest::read(const Fit& fit, Executor& executor, std::span<const std::string> more,
                        bool is_fitted_table) const {
  return read_table(*path, make_prediction_table_options(fit, table, more, is_fitted_table), executor);
}

}  // namespace halfturn::cli
