// The model that answers requests for rough gradients from a sketch.
#include "model/sketch.hpp"

#include <utility>

namespace halfturn {
namespace {

class SketchedEvaluator final : public Evaluator {
 public:
  SketchedEvaluator(const Model& whole, const Sketch& sketch, Executor& executor)
      : sketch_(sketch),
        whole_(whole.make_evaluator(executor)),
        part_(sketch.part->make_evaluator(executor)) {}

  void evaluate(const Batch& batch) override {
    if (!batch.rough || batch.gradients.empty()) {
      whole_->evaluate(batch);
      return;
    }
    if (!batch.log_densities.empty()) whole_->evaluate({batch.size, batch.positions, batch.log_densities});
    part_->evaluate({batch.size, batch.positions, {}, batch.gradients, true});
    const auto size = static_cast<std::size_t>(sketch_.center.size());
    for (std::size_t first = 0; first < batch.size * size; first += size) {
      const Vector offset = view(batch.positions.subspan(first, size)) - sketch_.center;
      const Vector pull = sketch_.curvature * offset;
      view(batch.gradients.subspan(first, size)) += sketch_.slope - pull;
    }
  }

  void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
              std::span<double> rows) override {
    whole_->report(positions, seeds, rows);
  }

 private:
  const Sketch& sketch_;
  std::unique_ptr<Evaluator> whole_;
  std::unique_ptr<Evaluator> part_;
};

class Sketched final : public Model {
 public:
  Sketched(const Model& whole, Sketch sketch) : whole_(whole), sketch_(std::move(sketch)) {}

  std::size_t dimension() const override { return whole_.dimension(); }
  std::vector<Column> columns() const override { return whole_.columns(); }
  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override {
    return std::make_unique<SketchedEvaluator>(whole_, sketch_, executor);
  }
  Traits traits() const override {
    Traits traits = whole_.traits();
    traits.rough_cost = sketch_.cost() / traits.gradient_cost;
    return traits;
  }

 private:
  const Model& whole_;
  Sketch sketch_;
};

}  // namespace

double Sketch::cost() const {
  const Traits traits = part->traits();
  return traits.gradient_cost * traits.rough_cost + 60 + 0.1 * static_cast<double>(curvature.size());
}

std::unique_ptr<Model> make_sketched(const Model& whole, Sketch sketch) {
  return std::make_unique<Sketched>(whole, std::move(sketch));
}

}  // namespace halfturn
