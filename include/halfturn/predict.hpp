// What a fitted regression predicts for the rows of a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfturn/executor.hpp"
#include "halfturn/fit.hpp"
#include "halfturn/message.hpp"
#include "halfturn/table.hpp"

namespace halfturn {

enum class Quantity {
  linear,          ///< The linear predictor, with its offset.
  mean,            ///< The expected response; a probability for a binomial, and one for each category.
  response,        ///< A new observation: a number, a count of successes, or the index of a category.
  log_likelihood,  ///< Of the observed response, with all its constants, times the row's weight.
};

/// What becomes of a group that the fit has not seen.
enum class NewGroups {
  refuse,
  draw,  ///< Its effects are drawn from the distribution of groups, and shared by its rows.
  zero,  ///< Its effects are 0: it is the typical group.
};

struct PredictOptions {
  NewGroups new_groups = NewGroups::refuse;
  bool groups = true;  ///< False leaves out all group terms, so the table needs no columns for them.
  /// Read the response and the weights too, as the log-likelihood needs, and skip rows that lack them.
  bool observed = false;
  /// The column of a binomial's trials. By default they are those of the response, if the table has it.
  std::string trials;
  std::size_t draws = 0;              ///< Use at most this many, evenly spaced; 0 for all.
  std::optional<std::uint64_t> seed;  ///< The fit's, if unset.
};

/// Whether the fit is a regression's, which is all that the rest of this header takes.
bool is_regression(const Fit& fit);

/// Reads the fitted columns, and `more`, from the file that the fit recorded. Throws InputError if the fit
/// has no file, or the file is gone or has changed.
Table read_fitted_data(const Fit& fit, Executor& executor = serial_executor(),
                       std::span<const std::string> more = {});
/// Throws InputError, naming a column that differs, unless the table is the one that was fitted.
void require_fitted_data(const Fit& fit, const Table& table);
/// The columns that a Predictor may read, for TableOptions::columns.
std::vector<std::string> prediction_columns(const Fit& fit);
/// `table` for reading new rows: with the columns that a Predictor may read, and `more`, and with the fit's
/// spellings of missing values. With `is_fitted_table`, the fit's `keep_totals` applies and its encoding is
/// the default; otherwise every row is kept.
TableOptions make_prediction_table_options(const Fit& fit, TableOptions table = {},
                                           std::span<const std::string> more = {},
                                           bool is_fitted_table = false);

struct Observation {
  double response = 0;  ///< As Quantity::response would give it.
  double trials = 1;
  double weight = 1;
};

/// A fit applied to a table, with the fit's own coding of factors and transformations. Results are computed
/// row by row on request, so memory never grows with rows times draws.
class Predictor {
 public:
  /// Throws InputError. The predictor does not refer to the fit afterwards.
  Predictor(const Fit& fit, Table table, const PredictOptions& options = {},
            Executor& executor = serial_executor());

  /// The rows that have no missing value. All other members count rows among these.
  std::size_t rows() const;
  /// Where a row stands in the table, from 0.
  std::size_t table_row(std::size_t row) const;
  std::size_t table_rows() const;
  /// Over all chains, one chain after another.
  std::size_t draws() const;
  /// Sentences for the user, such as which rows were skipped.
  const std::vector<Message>& notes() const;

  const std::string& response_label() const;
  /// Of an ordinal or categorical response; otherwise empty.
  const std::vector<std::string>& categories() const;
  /// Whether the response takes separate values, as counts and categories do.
  bool discrete() const;
  /// Needs PredictOptions::observed.
  Observation observed(std::size_t row) const;
  /// Names the values that the quantity has in each row and draw: categories, or else one empty name.
  std::vector<std::string> outputs(Quantity quantity) const;

  using Visitor = std::function<void(std::size_t row, std::size_t output, std::span<const double> draws)>;
  /// Gives the visitor `count` rows from `first` on, in order. Threads may call this at once, and a row's
  /// values do not depend on how the rows are split.
  void visit(Quantity quantity, std::size_t first, std::size_t count, const Visitor& visitor) const;
  /// Writes all values, as [row][output][draw].
  void fill(Quantity quantity, std::span<double> values, Executor& executor = serial_executor()) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Summaries of predictions: for each quantity and output its mean, sd, and three quantiles.
struct Predictions {
  std::vector<std::string> columns;  ///< Such as mean, mean_sd, mean_q5, mean_q50, mean_q95, response, ...
  std::vector<double> values;        ///< [row][column]
  /// The column, if any, that holds the index of the category drawn most often, and no other summary.
  std::optional<std::size_t> category_column;
};

/// `interval` is the probability between the outer quantiles. Throws InputError.
Predictions predict(const Predictor& predictor, std::span<const Quantity> quantities, double interval = 0.9,
                    Executor& executor = serial_executor());

std::string_view to_string(Quantity quantity);
/// These throw InputError, with the valid names, for an unknown name.
Quantity parse_quantity(std::string_view name);
NewGroups parse_new_groups(std::string_view name);

}  // namespace halfturn
