// Wraps member 0's model, and each of its abilities, so that the other members hear of every call first.
#include "model/split/wrapper.hpp"

#include <bit>
#include <utility>

#include "halfturn/abilities.hpp"
#include "model/row_terms.hpp"
#include "model/split/requests.hpp"

namespace halfturn::split {
namespace {

/// Nanoseconds that a round adds to each of its points, for each doubling of the team.
constexpr double round_cost = 1000;

struct Line {
  Team& team;
  std::uint32_t made = 0;
};

/// Stands for something that the other members hold, until it is destroyed.
class Handle {
 public:
  Handle(std::shared_ptr<Line> line, std::uint32_t number) : line_(std::move(line)), number_(number) {}
  Handle(Handle&&) = default;
  ~Handle() {
    try {
      if (line_) send({Call::release});
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the team's next call throws it again.
    }
  }

  const Team& team() const { return line_->team; }

  void send(Request request, std::span<const double> numbers = {}) const {
    request.target = number_;
    ask(line_->team, request, numbers);
  }

  /// For a call that makes something.
  Handle make(Call call, std::span<const double> numbers) const {
    send({.call = call, .result = ++line_->made}, numbers);
    return {line_, line_->made};
  }

 private:
  std::shared_ptr<Line> line_;
  std::uint32_t number_;
};

class SplitEvaluator final : public Evaluator {
 public:
  SplitEvaluator(const Handle& handle, std::unique_ptr<Evaluator> own)
      : handle_(handle), own_(std::move(own)) {}

  void evaluate(const Batch& batch) override {
    handle_.send({.call = Call::evaluate,
                  .values = !batch.log_densities.empty(),
                  .gradients = !batch.gradients.empty(),
                  .rough = batch.rough},
                 batch.positions);
    own_->evaluate(batch);
  }

  void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
              std::span<double> rows) override {
    own_->report(positions, seeds, rows);
  }

 private:
  const Handle& handle_;
  std::unique_ptr<Evaluator> own_;
};

class SplitModel : public Model {
 public:
  SplitModel(Handle handle, std::unique_ptr<Model> own) : handle_(std::move(handle)), own_(std::move(own)) {}

  std::size_t dimension() const override { return own_->dimension(); }
  std::vector<Column> columns() const override { return own_->columns(); }
  Description describe() const override { return own_->describe(); }
  std::vector<double> unconstrain(std::string_view json) const override { return own_->unconstrain(json); }

  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override {
    return std::make_unique<SplitEvaluator>(handle_, own_->make_evaluator(executor));
  }

  Traits traits() const override {
    Traits traits = own_->traits();
    const double round = round_cost * std::bit_width(handle_.team().size() - 1);
    const double local = std::exchange(traits.gradient_cost, traits.gradient_cost + round);
    traits.rough_cost = (traits.rough_cost * local + round) / traits.gradient_cost;
    traits.value_cost *= local / traits.gradient_cost;
    return traits;
  }

 protected:
  Handle handle_;
  std::unique_ptr<Model> own_;
};

template <class Base>
class WithGuess : public Base, public HasGuess {
 public:
  using Base::Base;
  void guess(std::span<double> position) const override {
    this->own_->template ability<HasGuess>()->guess(position);
  }
  bool is_guess_in_dominant_mode() const override {
    return this->own_->template ability<HasGuess>()->is_guess_in_dominant_mode();
  }
};

class WithHessian : public SplitModel, public HasHessian {
 public:
  using SplitModel::SplitModel;

  void hessian(std::span<const double> position, std::span<double> matrix,
               Executor& executor) const override {
    handle_.send({Call::hessian}, position);
    own_->ability<HasHessian>()->hessian(position, matrix, executor);
  }
  double hessian_cost() const override { return own_->ability<HasHessian>()->hessian_cost(); }
  bool has_one_mode() const override { return own_->ability<HasHessian>()->has_one_mode(); }
};

/// Each member keeps the same share of its rows, so that their work stays even.
class SplitRanking final : public RankedRows {
 public:
  SplitRanking(Handle handle, std::unique_ptr<RankedRows> own)
      : handle_(std::move(handle)), own_(std::move(own)) {}

  Subsample largest(double share) const override {
    Handle theirs = handle_.make(Call::largest, {&share, 1});
    Subsample part = own_->largest(share);
    return {std::make_unique<WithHessian>(std::move(theirs), std::move(part.model)), part.share};
  }

 private:
  Handle handle_;
  std::unique_ptr<RankedRows> own_;
};

class SplitPosterior final : public WithGuess<WithHessian>, public HasCurvatureBounds, public HasSketches {
 public:
  using WithGuess::WithGuess;

  bool curvature_bounds(std::span<double> lower, std::span<double> upper, Executor& executor) const override {
    handle_.send({Call::curvature_bounds});
    return own_->ability<HasCurvatureBounds>()->curvature_bounds(lower, upper, executor);
  }

  double sketchable_rows() const override { return own_->ability<HasSketches>()->sketchable_rows(); }

  std::unique_ptr<RankedRows> rank_rows(std::span<const double> point, const Matrix& factor,
                                        Executor& executor) const override {
    std::vector<double> numbers(point.begin(), point.end());
    numbers.insert(numbers.end(), factor.data(), factor.data() + factor.size());
    Handle theirs = handle_.make(Call::rank_rows, numbers);
    return std::make_unique<SplitRanking>(std::move(theirs),
                                          own_->ability<HasSketches>()->rank_rows(point, factor, executor));
  }
};

}  // namespace

std::unique_ptr<Model> lead_or_serve(std::unique_ptr<Model> own, Team& team, Executor& executor) {
  if (own->traits().concurrent) return team.rank() == 0 ? std::move(own) : nullptr;
  if (team.rank() > 0) {
    serve(std::move(own), team, executor);
    return nullptr;
  }
  Handle handle(std::make_shared<Line>(Line{team}), 0);
  if (own->ability<HasSketches>() != nullptr)
    return std::make_unique<SplitPosterior>(std::move(handle), std::move(own));
  return std::make_unique<WithGuess<SplitModel>>(std::move(handle), std::move(own));
}

}  // namespace halfturn::split
