// Gives parameters their names, units and priors, and turns positions into output rows.
#include "model/regression/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "halfturn/error.hpp"

namespace halfturn::regression {
namespace {

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

/// In standardised units.
constexpr double flat_prior_scale = 1e4;

}  // namespace

Parameters::Parameters(const Design& design, Standardization standardization, FamilyChoice family,
                       const RegressionOptions& options)
    : first_slope_(design.intercept ? 1 : 0),
      standardization_(std::move(standardization)),
      common_prior_(fmt::format("normal(0, {:.4g} / {}(column))",
                                options.prior_scale * standardization_.scale,
                                standardization_.through_origin ? "rms" : "sd")) {
  const std::vector<std::string>& levels = design.response.levels;
  if (family.name == FamilyName::ordinal) cutpoints_ = levels.size() - 1;
  if (family.name == FamilyName::categorical) {
    prefixes_.assign(levels.begin() + 1, levels.end());
    for (std::string& prefix : prefixes_) prefix += ':';
  }
  add_coefficients(design, options.prior_scale);
  if (entries_.empty() && design.groupings.empty())
    throw InputError("The formula has no coefficient to fit. Add a predictor or an intercept.");
  add_scales(design, family);
  for (const std::string& setting : options.priors) set_prior(setting);
}

void Parameters::check_prior_scales() const {
  for (const Entry& entry : entries_) {
    const Prior prior = entry.prior.in_units(entry.centre, entry.unit);
    if (prior.scale > 1e-50 && prior.scale < 1e50 && std::abs(prior.location) < 1e50) continue;
    throw InputError(fmt::format(
        "The prior {} of '{}' is out of all proportion to the data. Choose one nearer their scale.",
        entry.prior.text(), entry.label()));
  }
}

std::size_t Parameters::find(std::string_view name) const {
  auto found = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.column.name == name; });
  if (found == entries_.end()) found = std::ranges::find(entries_, name, &Entry::label);
  return found == entries_.end() && name == "Intercept" && first_slope_ == 1 && predictors() == 1 &&
                 !has_implied_intercept()
             ? 0
             : found - entries_.begin();
}

void Parameters::refuse_name(std::string_view name, std::string_view purpose) const {
  constexpr std::size_t shown = 12;
  std::string labels;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (i < shown || i >= coefficients())
      labels += fmt::format("{}'{}'", i == 0 ? "" : ", ", entries_[i].label());
    if (i == shown && i < coefficients()) labels += ", ...";
  }
  throw InputError(fmt::format("There is no parameter '{}' {}. This model has {}.", name, purpose, labels));
}

void Parameters::set_prior(std::string_view setting) {
  const std::size_t equals = setting.rfind('=');
  if (equals == std::string_view::npos) {
    throw InputError(
        fmt::format("The prior '{}' names no parameter. Write it like 'x=normal(0,1)', or "
                    "'slopes=normal(0,1)' for all slopes.",
                    setting));
  }
  const std::string_view name = trimmed(setting.substr(0, equals));
  const std::string_view text = trimmed(setting.substr(equals + 1));
  const std::size_t index = find(name);
  if (index < entries_.size()) {
    if (entries_[index].chosen) throw InputError(fmt::format("'{}' is given two priors. Keep one.", name));
    entries_[index].prior = parse_prior(text, index >= coefficients());
    entries_[index].chosen = entries_[index].has_user_prior = true;
  } else if (name == "b" || name == "slopes") {
    common_prior_ = parse_prior(text, false).text();
    set_priors(Kind::slope, text);
  } else if (name == "cor" && correlated_) {
    concentration_ = parse_lkj(text);
  } else if (!(name == "sd" && set_priors(Kind::sd, text)) &&
             !(name == "cut" && set_priors(Kind::cutpoint, text)) &&
             !(name == "Intercept" && !has_implied_intercept() && set_priors(Kind::intercept, text))) {
    refuse_name(name, "to give a prior ('slopes' stands for all slopes)");
  }
}

/// Leaves alone those with a prior of their own. Returns whether the model has the kind.
bool Parameters::set_priors(Kind kind, std::string_view text) {
  if (std::ranges::count(entries_, kind, &Entry::kind) == 0) return false;
  const Prior prior = parse_prior(text, kind == Kind::sd);
  for (Entry& entry : entries_) {
    if (entry.kind != kind || entry.chosen) continue;
    entry.prior = prior;
    entry.has_user_prior = true;
  }
  return true;
}

std::vector<Prior> Parameters::standard_priors(std::size_t first, std::size_t last) const {
  std::vector<Prior> priors;
  for (const Entry& entry : std::span(entries_).subspan(first, last - first))
    priors.push_back(entry.prior.in_units(entry.centre, entry.unit));
  return priors;
}

void Parameters::reduce(Design& design, Observations& observations) {
  const std::vector<Prior> priors = standard_priors(first_slope_, coefficients());
  if (Subspace::applies(design, priors)) subspace_.emplace(design, scaling_, priors, observations.offset);
}

JointPrior Parameters::prior() const {
  std::vector<Prior> sampled = standard_priors(0, subspace_ ? first_slope_ : coefficients());
  if (subspace_) sampled.resize(first_slope_ + sampled_slopes());
  return {sampled, standard_priors(coefficients(), entries_.size())};
}

JointPrior Parameters::make_flat_prior() const {
  std::vector<Prior> priors;
  for (const Entry& entry : entries_) {
    Prior& prior = priors.emplace_back(entry.default_prior.in_units(entry.centre, entry.unit));
    if (priors.size() <= coefficients()) {
      prior.scale = std::max(flat_prior_scale, 100 * prior.scale);
    } else if (prior.distribution == Distribution::exponential) {
      prior.scale *= 10;
    }
  }
  const auto first_scale = priors.begin() + coefficients();
  return {{priors.begin(), first_scale}, {first_scale, priors.end()}};
}

std::vector<double> Parameters::get_default_position() const {
  std::vector<double> position(dimension());
  for (std::size_t j = 0; j < (subspace_ ? first_slope_ : coefficients()); ++j)
    position[j] = (entries_[j].default_prior.location - entries_[j].centre) / entries_[j].unit;
  return position;
}

bool Parameters::has_any_user_prior() const { return std::ranges::any_of(entries_, &Entry::has_user_prior); }

bool Parameters::has_user_prior_on_column(std::size_t column) const {
  for (std::size_t first = first_slope_; first < linear_coefficients(); first += first_slope_ + slopes()) {
    if (entries_[first + column].has_user_prior) return true;
  }
  return false;
}

bool Parameters::has_user_prior_on_effect(const GroupEffect& effect) const {
  return std::ranges::any_of(prefixes_, [&](const std::string& prefix) {
    return entries_[find(fmt::format("{}sd({})", prefix, effect.label))].has_user_prior;
  });
}

const std::string& Parameters::get_prior_subject(std::size_t index) const {
  const Entry& entry = entries_[index];
  return entry.prior_subject.empty() ? entry.label() : entry.prior_subject;
}

std::string Parameters::format_prior(std::size_t index) const {
  const Entry& entry = entries_[index];
  const bool is_truncated = index >= coefficients() && !entry.prior.needs_positive();
  return fmt::format("{} ~ {}{}{}{}", get_prior_subject(index), entry.prior.text(),
                     is_truncated ? ", cut off at 0" : "", entry.kind == Kind::cutpoint ? ", in order" : "",
                     entry.is_centred ? ", at centred predictors" : "");
}

double Parameters::to_data_units(std::size_t index, double coordinate) const {
  const Entry& entry = entries_[index];
  return entry.centre + entry.unit * (index < coefficients() ? coordinate : std::exp(coordinate));
}

void Parameters::spread_intercept(std::span<double> values, double sign) const {
  if (!has_implied_intercept()) return;
  const ConstantSpan& span = *standardization_.span;
  for (std::size_t first = 0; first < linear_coefficients(); first += 1 + slopes()) {
    const double intercept = sign > 0 ? values[first] : values[first] / span.weights[span.pivot];
    values[first] = sign > 0 ? intercept * span.weights[span.pivot] : intercept;
    for (std::size_t j = 0; j < slopes(); ++j) {
      const double weight = span.weights[j < span.pivot ? j : j + 1];
      if (weight != 0) values[first + 1 + j] += sign * weight * intercept;
    }
  }
}

template <class Value>
void Parameters::order_as_reported(std::span<Value> values) const {
  if (!has_implied_intercept()) return;
  for (std::size_t first = 0; first < linear_coefficients(); first += 1 + slopes())
    std::ranges::rotate(values.subspan(first, standardization_.span->pivot + 1), values.begin() + first + 1);
}

std::vector<Column> Parameters::columns() const {
  std::vector<Column> columns(entries_.size());
  std::ranges::transform(entries_, columns.begin(), &Entry::column);
  order_as_reported(std::span(columns));
  return columns;
}

void Parameters::uncentre(std::span<double> values, double sign) const {
  for (std::size_t first = 0; first < linear_coefficients(); first += first_slope_ + slopes()) {
    double at_centres = 0;
    for (std::size_t j = 0; j < slopes(); ++j) {
      const double slope = values[first + first_slope_ + j];
      at_centres += std::isnan(slope) ? 0 : scaling_[j].centre * slope;
    }
    if (first_slope_ == 1) values[first] -= sign * at_centres;
    for (double& cutpoint : values.subspan(linear_coefficients(), cutpoints_)) cutpoint += sign * at_centres;
  }
}

void Parameters::report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
                        std::span<double> rows) const {
  const std::size_t width = entries_.size();
  if (subspace_)
    subspace_->expand(positions.data() + first_slope_, dimension(), seeds, rows.data() + first_slope_, width);
  for (std::size_t draw = 0; draw < positions.size() / dimension(); ++draw) {
    const double* position = &positions[draw * dimension()];
    double* row = &rows[draw * width];
    const double* standard = subspace_ ? row : position;
    for (std::size_t j = 0; j < coefficients(); ++j)
      row[j] = entries_[j].centre + entries_[j].unit * (j < first_slope_ ? position : standard)[j];
    uncentre({row, width}, 1);
    spread_intercept({row, width}, 1);
    order_as_reported(std::span(row, width));
    for (std::size_t j = coefficients(); j < width; ++j)
      row[j] = entries_[j].unit * std::exp(position[j + dimension() - width]);
  }
}

std::vector<double> Parameters::unconstrain(std::string_view json) const {
  std::vector<double> values = read_values(json);
  spread_intercept(values, -1);
  uncentre(values, -1);
  for (std::size_t j = 0; j < values.size(); ++j) {
    if (j >= coefficients() && values[j] <= 0) {
      throw InputError(fmt::format("The initial value of '{}' is {}, but it must be positive.",
                                   entries_[j].label(), values[j]));
    }
    values[j] = (values[j] - entries_[j].centre) / entries_[j].unit;
    if (j >= coefficients()) values[j] = std::log(values[j]);
  }
  if (!subspace_) return values;
  const std::vector<double> reduced = subspace_->reduce(std::span(values).subspan(first_slope_, slopes()));
  const auto place = values.erase(values.begin() + first_slope_, values.begin() + coefficients());
  values.insert(place, reduced.begin(), reduced.end());
  return values;
}

std::vector<std::string> Parameters::prior_lines() const {
  const bool list_slopes = predictors() * slopes() <= 8;
  std::vector<std::string> lines;
  std::size_t common = 0;
  for (std::size_t j = 0; j < entries_.size(); ++j) {
    const Entry& entry = entries_[j];
    const bool is_widened = entry.is_widened && !entry.has_user_prior;
    if (list_slopes || entry.chosen || is_widened || entry.kind != Kind::slope) {
      lines.push_back(format_prior(j));
    } else {
      ++common;
    }
    if (j + 1 == linear_coefficients() && common > 0) {
      lines.push_back(
          fmt::format("each {}slope ~ {}", common < predictors() * slopes() ? "other " : "", common_prior_));
    }
  }
  return lines;
}

}  // namespace halfturn::regression
