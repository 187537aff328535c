// Works out from its first lines how a table is written.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "halfturn/message.hpp"
#include "halfturn/table.hpp"
#include "table/number.hpp"
#include "table/source.hpp"

namespace halfturn {

struct Field {
  std::string name;
  bool wanted = false;
  bool words = false;        ///< Whether it is known to hold something other than numbers.
  bool keeps_cells = false;  ///< Whether it needs TableColumn::cells.
};

struct TableLayout {
  Dialect dialect;
  Spelling spelling;
  std::vector<Field> fields;
  std::vector<std::size_t> label_fields;  ///< The few fields that could label a row as a total.
  std::size_t required = 0;   ///< The cells that a row must have: unnamed fields at the end may be left out.
  std::size_t body = 0;       ///< The offset of the text after the header.
  std::size_t row_bytes = 1;  ///< Of a typical row.
  std::vector<Message> notes;
};

TableLayout find_layout(const TableSource& source, const TableOptions& options);

}  // namespace halfturn
