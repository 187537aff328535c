// Offers the fit of the coordinates to the search for modes as its optimizer.
#include "model/multilevel/modes.hpp"

#include <cmath>
#include <utility>

#include "base/linear_algebra.hpp"
#include "halfturn/error.hpp"

namespace halfturn::multilevel {
namespace {

/// The posterior is about standard normal in the fitted coordinates, so their constant Jacobian is its
/// volume.
regression::LocalMode summarize_mode(const Problem& problem, const Start& start, Executor& executor) {
  const HeadMap& map = start.coordinates.head;
  const auto count = static_cast<Index>(problem.rows.layout.first_cor);
  const Index mixed = map.basis.rows();
  Density density(problem, start.coordinates, executor);
  regression::LocalMode mode{.converged = start.converged};
  mode.log_mass = density.evaluate(start.position.data(), nullptr) + map.units.array().log().sum() +
                  get_log_determinant(map.basis);
  mode.means = density.parameters();
  mode.sds = Vector(count);
  mode.sds << map.basis.rowwise().norm(), map.units.head(count - mixed);
  if (problem.cutpoints.size() == 0) return mode;
  // The head has the logs of the cutpoints' gaps.
  const auto end = static_cast<Index>(problem.rows.layout.first_scale());
  for (Index k = end - static_cast<Index>(problem.cutpoints.size()) + 1; k < end; ++k)
    mode.sds[k] = mode.sds[k - 1] + (mode.means[k] - mode.means[k - 1]) * mode.sds[k];
  return mode;
}

}  // namespace

Start choose_coordinates(Problem& problem, const regression::SearchProblem& search,
                         std::vector<Message>& warnings, Executor& executor) {
  const regression::JointPrior own_prior = problem.prior;
  std::vector<Start> runs;
  const auto optimize = [&](const Vector& parameters,
                            const regression::JointPrior& prior) -> std::optional<regression::LocalMode> {
    problem.prior = prior;
    Numbers head = Numbers::Zero(problem.rows.layout.head);
    head.head(parameters.size()) = parameters;
    if (!problem.cutpoints.are_increasing(span_of(head))) return std::nullopt;
    problem.cutpoints.unconstrain(span_of(head));
    std::optional<Start> start = fit_coordinates(problem, head, search, executor);
    if (!start) return std::nullopt;
    regression::LocalMode mode = summarize_mode(problem, *start, executor);
    mode.run_index = runs.size();
    runs.push_back(*std::move(start));
    return mode;
  };
  regression::SearchResult result = regression::search_modes(search, optimize);
  problem.prior = own_prior;
  if (!result.dominant)
    throw InputError("The model overflows on these data. Rescale the offset and the columns of group terms.");
  warnings.insert(warnings.end(), result.warnings.begin(), result.warnings.end());
  Start start = std::move(runs[result.dominant->run_index]);
  add_warps(problem, start, executor);
  return start;
}

}  // namespace halfturn::multilevel
