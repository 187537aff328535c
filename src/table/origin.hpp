// What a fit records of its table, so as to find it again and to know it when it sees it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "halfturn/executor.hpp"
#include "halfturn/table.hpp"
#include "halfturn/team.hpp"

namespace halfturn {

/// A JSON object: the table's file and how it was read, if it had one, and a checksum of each of `columns`,
/// which are sorted. Checksums are linear, so that the same numbers match from a file and from a data frame,
/// whose readers may round differently. In a team, the record is that of all members' rows.
std::string record_origin(const Table& table, std::span<const std::string> columns, Team& team,
                          Executor& executor);

/// How the recorded table was read. Throws InputError.
TableOptions get_origin_options(std::string_view origin);

/// Reads the recorded columns, and `selection.columns`, from the recorded file, and checks them. Of
/// `selection`, only `label_columns` is used besides. Throws InputError.
Table read_origin(std::string_view origin, TableOptions selection, Executor& executor);

/// Throws InputError, naming what differs, unless the table is the recorded one.
void require_origin(std::string_view origin, const Table& table);

}  // namespace halfturn
