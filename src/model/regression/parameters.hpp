// A regression's parameters as users see them, and the standardised position that stands for them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfturn/regression.hpp"
#include "model/regression/likelihood.hpp"
#include "model/regression/prior.hpp"
#include "model/regression/subspace.hpp"

namespace halfturn::regression {

/// For each linear predictor the intercept, if there is one, and the slopes; then any cutpoints, the family's
/// scales, and the sds of the groups' effects.
class Parameters {
 public:
  /// `design` is the standardised one. Throws InputError for a prior that cannot be used.
  Parameters(const Design& design, Standardization standardization, FamilyChoice family,
             const RegressionOptions& options);
  /// Throws InputError for a prior whose scale, relative to the data's, would overflow.
  void check_prior_scales() const;

  /// Where slopes outnumber rows, changes the design, the offset and the position to those of a subspace.
  void reduce(Design& design, Observations& observations);

  std::size_t dimension() const { return entries_.size() - slopes() + sampled_slopes(); }
  /// One, or one for each category but the first.
  std::size_t predictors() const { return prefixes_.size(); }
  /// What a predictor's labels start with.
  const std::string& prefix(std::size_t predictor) const { return prefixes_[predictor]; }
  const Standardization& standardization() const { return standardization_; }
  /// The intercepts and slopes, and then those with the cutpoints.
  std::size_t linear_coefficients() const { return predictors() * (first_slope_ + slopes()); }
  std::size_t coefficients() const { return linear_coefficients() + cutpoints_; }
  /// Of the correlations' LKJ prior.
  double concentration() const { return concentration_; }
  /// Of one predictor.
  std::size_t slopes() const { return scaling_.size(); }
  bool has_subspace() const { return subspace_.has_value(); }
  std::size_t sampled_slopes() const { return subspace_ ? subspace_->rank() : slopes(); }
  /// Of the columns that the likelihood sees.
  std::vector<Scaling> sampled_scaling() const {
    return subspace_ ? std::vector<Scaling>(subspace_->rank()) : scaling_;
  }
  /// The prior of the position.
  JointPrior prior() const;
  /// A prior so wide that the mode is practically the likelihood's. It requires no subspace, as do the rest.
  JointPrior make_flat_prior() const;
  /// The locations of the coefficients' default priors, and 0 for the logs of the scales.
  std::vector<double> get_default_position() const;

  // `index` counts the entries of a position.
  bool has_user_prior(std::size_t index) const { return entries_[index].has_user_prior; }
  bool has_any_user_prior() const;
  /// Whether some predictor's coefficient of this column, or sd of this effect, has a prior from the user.
  bool has_user_prior_on_column(std::size_t column) const;
  bool has_user_prior_on_effect(const GroupEffect& effect) const;
  /// What the prior is on: a label, or a function of the reported parameters.
  const std::string& get_prior_subject(std::size_t index) const;
  std::string format_prior(std::size_t index) const;
  double to_data_units(std::size_t index, double coordinate) const;

  std::vector<Column> columns() const;
  void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
              std::span<double> rows) const;
  std::vector<double> unconstrain(std::string_view json) const;
  /// Adds the priors to the description, and them and the scaling to the keys of its JSON.
  void describe(Description& description, std::string_view coding_json, FamilyChoice family) const;

 private:
  enum class Kind { intercept, slope, cutpoint, scale, sd };

  /// A coefficient is centre + unit * coordinate, and a scale is unit * exp(coordinate). Intercepts and
  /// cutpoints are those at centred predictors.
  struct Entry {
    Kind kind;
    Column column;
    Prior prior;
    double centre = 0;
    double unit = 1;
    bool is_centred = false;    ///< The prior is on its value at centred predictors.
    bool is_widened = false;    ///< A slope whose default prior is not the common one.
    std::string prior_subject;  ///< Empty if that is the label.
    Prior default_prior = prior;
    bool has_user_prior = false;
    bool chosen = false;  ///< The user set this one's prior by name.

    const std::string& label() const { return column.label.empty() ? column.name : column.label; }
  };

  /// Whether an intercept stands in for one of the formula's columns.
  bool has_implied_intercept() const { return first_slope_ == 1 && standardization_.span; }
  void add_coefficients(const Design& design, double prior_scale);
  void add_linear_coefficients(const Design& design, const std::string& prefix, double prior_scale);
  void centre_spanning_priors(const Design& design, std::span<Entry> entries) const;
  void label_implied_intercept(const std::string& prefix, std::span<Entry> entries) const;
  void add_scales(const Design& design, FamilyChoice family);
  void add_effect_sds(const Design& design, const std::string& prefix, std::size_t& count);
  /// Adds (sign 1) or subtracts (-1) the implied intercept's part of each coefficient, in the position's
  /// order.
  void spread_intercept(std::span<double> values, double sign) const;
  /// Moves each implied intercept to its pivot column's index.
  template <class Value>
  void order_as_reported(std::span<Value> values) const;
  /// Moves intercepts and cutpoints from centred predictors to uncentred ones (sign 1), or back (-1).
  void uncentre(std::span<double> values, double sign) const;
  bool set_priors(Kind kind, std::string_view text);
  /// By name, or else by label; the number of parameters if there is no such one.
  std::size_t find(std::string_view name) const;
  void set_prior(std::string_view setting);
  std::vector<Prior> standard_priors(std::size_t first, std::size_t last) const;
  std::vector<double> read_values(std::string_view json) const;
  std::vector<std::string> prior_lines() const;
  [[noreturn]] void refuse_name(std::string_view name, std::string_view purpose) const;

  std::size_t first_slope_;
  std::size_t cutpoints_ = 0;
  std::vector<std::string> prefixes_{""};
  bool correlated_ = false;
  double concentration_ = 1;
  Standardization standardization_;
  std::string common_prior_;  ///< That of the slopes with none of their own.
  std::vector<Entry> entries_;
  std::vector<Scaling> scaling_;
  std::optional<Subspace> subspace_;
};

}  // namespace halfturn::regression
