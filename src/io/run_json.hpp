// run.json: all that a fit holds beside its draws.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "halfturn/fit.hpp"
#include "halfturn/summary.hpp"

namespace halfturn::io {

inline constexpr std::string_view run_file_name = "run.json";

struct RunFile {
  Description model;
  RunRecord run;
  std::size_t chains = 0;
  std::size_t length = 0;
  std::map<std::string, std::string> labels;  ///< By the column's name.
  bool csv_current = true;  ///< False from when a run starts or resumes until it has written its CSV files.

  Column column(const std::string& name) const;
};

std::string format_run(const Fit& fit, const Summary& summary, bool csv_current = true);
/// The same run.json for a run that goes on. parse_run() has accepted the text.
std::string reopen_run(std::string_view text);
/// `name` is the file's, for messages. Throws InputError.
RunFile parse_run(std::string_view text, const std::string& name);

/// The entry `name` of the object "checksums" in the model's JSON.
std::optional<std::string> find_checksum(const Description& model, const std::string& name);

}  // namespace halfturn::io
