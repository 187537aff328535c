// A formula applied to a table: the numbers that a regression is fitted to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "halfturn/message.hpp"
#include "halfturn/team.hpp"

namespace halfturn {

/// One column of the design matrix, on the data's own scale.
struct DesignColumn {
  std::string label;  ///< As R would label it.
  double mean = 0;
  double sd = 0;         ///< With n - 1, unweighted; exactly 0 for a constant column.
  double inflation = 1;  ///< Of its coefficient, by products of uncentred predictors; see products.hpp.
};

/// A column with a number in every row.
struct DenseColumn {
  std::size_t column = 0;  ///< Its place in Design::columns.
  std::vector<double> values;
};

/// Adjacent columns of which each row has at most one non-zero: a factor, or an interaction with factors.
struct IndexedColumns {
  std::size_t first = 0;  ///< The place of the first in Design::columns.
  std::size_t width = 0;
  std::vector<std::int32_t> index;  ///< For each row, which of the columns is not zero; `width` for none.
  std::vector<double> values;       ///< For each row, that entry; empty if they are all 1.
};

/// A coefficient of which each level of a grouping has its own.
struct GroupEffect {
  std::string label;           ///< `county` for the intercept, and `county:floor` for a slope.
  std::vector<double> values;  ///< What it multiplies in each row, on the data's own scale; empty for 1.
  std::size_t block = 0;       ///< Effects of one block are adjacent, and correlated.
};

/// All the group terms, such as (1 + x | g), that have the same factor after the bar.
struct Grouping {
  std::string label;                ///< `g`, or `a:b` for the levels of b within a.
  std::vector<std::string> levels;  ///< Those of the fit, and then any that only new data has.
  std::size_t fitted_levels = 0;
  std::vector<std::int32_t> index;  ///< For each row, its level; one from `fitted_levels` on is a new group.
  std::vector<GroupEffect> effects;
};

struct Response {
  std::string label;
  std::vector<double> values;       ///< Numbers, successes of cbind(k, n - k), or indices into `levels`.
  std::vector<double> failures;     ///< The second column of cbind(); otherwise empty.
  std::vector<std::string> levels;  ///< Of a text or TRUE/FALSE response; otherwise empty.
};

/// Every number is finite, and rows with a missing value are gone.
///
/// In a team, each member has some of the rows, or none, and all else is that of the whole table. On a member
/// with no rows every array is empty, so only the team can tell whether one stands for ones or is left out.
struct Design {
  std::size_t rows = 0;
  Team* team = &team_of_one();
  std::size_t team_rows = rows;
  std::size_t rows_before = 0;  ///< Of the table, complete or not, that earlier members have.
  bool intercept = true;
  std::vector<DesignColumn> columns;  ///< In R's order, without the intercept.
  std::vector<DenseColumn> dense;
  std::vector<IndexedColumns> indexed;
  std::vector<Grouping> groupings;  ///< In the formula's order.
  Response response;
  std::vector<double> offset;   ///< Empty if there is none.
  std::vector<double> weights;  ///< Not negative; empty if there are none.

  std::vector<std::uint32_t> source_rows;  ///< Each row's index in the table; empty if none was dropped.
  std::vector<Message> notes;              ///< Sentences for the user, such as which rows were dropped.
  std::string coding_json = "{}";          ///< The formula, factor levels and fitted transformations.

  /// The row as messages name it: counted from 1 among the table's data rows.
  std::size_t row_number(std::size_t row) const {
    return 1 + rows_before + (source_rows.empty() ? row : source_rows[row]);
  }
};

}  // namespace halfturn
