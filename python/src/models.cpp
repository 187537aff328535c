// Models made in Python: from callbacks, from compiled functions, and from files.
#include <cmath>
#include <cstdint>

#include "bindings.hpp"
#include "compiled_functions.hpp"
#include "halfturn/abilities.hpp"
#include "halfturn/plugin.hpp"
#include "halfturn/stan.hpp"
#include "watch.hpp"
#include "xla_loop.hpp"

namespace halfturn::python {
namespace {

/// What halfturn._model.Layout says of a model.
struct Layout {
  explicit Layout(nb::handle layout)
      : dimension(nb::cast<std::size_t>(layout.attr("dimension"))),
        description{.name = nb::cast<std::string>(layout.attr("name")),
                    .outline = nb::cast<std::vector<std::string>>(layout.attr("outline")),
                    .json = nb::cast<std::string>(layout.attr("json"))},
        guess(nb::cast<std::vector<double>>(layout.attr("guess"))) {
    for (const nb::handle column : layout.attr("columns")) {
      auto [name, label] = nb::cast<std::pair<std::string, std::string>>(column);
      columns.push_back({std::move(name), std::move(label)});
    }
  }

  std::size_t dimension;
  Description description;
  std::vector<double> guess;  ///< Empty if there is none.
  std::vector<Column> columns;
};

class CallbackEvaluator : public Evaluator {
 public:
  CallbackEvaluator(std::size_t dimension, nb::handle evaluate, XlaLoop* loop, nb::handle report)
      : dimension_(dimension), evaluate_(evaluate), loop_(loop), report_(report) {}

  void evaluate(const Batch& batch) override {
    log_densities_.resize(batch.size);
    if (loop_ != nullptr) {
      loop_->evaluate(batch.positions, log_densities_, batch.gradients);
    } else {
      with_lock([&] {
        const nb::object results = evaluate_(to_numpy(batch.positions, {batch.size, dimension_}));
        copy_from(results[0], log_densities_);
        if (!batch.gradients.empty()) copy_from(results[1], batch.gradients);
      });
    }
    if (!batch.log_densities.empty()) std::ranges::copy(log_densities_, batch.log_densities.begin());
    for (std::size_t point = 0; point < batch.size && !batch.gradients.empty(); ++point) {
      if (std::isfinite(log_densities_[point])) continue;
      std::ranges::fill(batch.gradients.subspan(point * dimension_, dimension_), NAN);
    }
  }

  void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
              std::span<double> rows) override {
    if (report_.is_none()) return Evaluator::report(positions, seeds, rows);
    if (loop_ != nullptr) loop_->stop();
    with_lock([&] { copy_from(report_(to_numpy(positions, {seeds.size(), dimension_})), rows); });
  }

 private:
  std::size_t dimension_;
  nb::handle evaluate_;  ///< Owned by the model, as evaluators die without the lock.
  XlaLoop* loop_;
  nb::handle report_;
  std::vector<double> log_densities_;
};

/// `evaluate` is an XlaLoop, or takes a batch and returns (log densities, gradients); `report`, or None,
/// returns output rows.
class CallbackModel : public Model {
 public:
  CallbackModel(std::size_t dimension, nb::object evaluate, nb::object report, bool has_value)
      : dimension_(dimension),
        evaluate_(std::move(evaluate)),
        loop_(nb::isinstance<XlaLoop>(evaluate_) ? nb::cast<XlaLoop*>(evaluate_) : nullptr),
        report_(std::move(report)),
        has_value_(has_value) {}

  std::size_t dimension() const override { return dimension_; }
  std::unique_ptr<Evaluator> make_evaluator(Executor& /*executor*/) const override {
    return std::make_unique<CallbackEvaluator>(dimension_, evaluate_, loop_, report_);
  }
  Traits traits() const override { return {.has_value = has_value_, .concurrent = false}; }

 private:
  std::size_t dimension_;
  nb::object evaluate_;
  XlaLoop* loop_;
  nb::object report_;
  bool has_value_;
};

/// A density under the names that Python gives it.
class NamedModel : public Model {
 public:
  NamedModel(std::unique_ptr<Model> density, Layout layout)
      : density_(std::move(density)), layout_(std::move(layout)) {}

  std::size_t dimension() const override { return layout_.dimension; }
  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override {
    return density_->make_evaluator(executor);
  }
  std::vector<Column> columns() const override { return layout_.columns; }
  Traits traits() const override { return density_->traits(); }
  Description describe() const override { return layout_.description; }

  /// Python has transformed the values already, and written them as one list with NaN in it.
  std::vector<double> unconstrain(std::string_view json) const override {
    std::vector<double> position(dimension());
    with_lock([&] {
      const nb::object values = nb::module_::import_("json").attr("loads")(json);
      copy_from(nb::module_::import_("numpy").attr("array")(values), position);
    });
    return position;
  }

 protected:
  const Layout& layout() const { return layout_; }

 private:
  std::unique_ptr<Model> density_;
  Layout layout_;
};

class GuessingModel : public NamedModel, public HasGuess {
 public:
  using NamedModel::NamedModel;

  void guess(std::span<double> position) const override {
    std::ranges::copy(layout().guess, position.begin());
  }
};

std::unique_ptr<Model> with_layout(std::unique_ptr<Model> density, Layout layout) {
  if (layout.guess.size() != layout.dimension) {
    return std::make_unique<NamedModel>(std::move(density), std::move(layout));
  }
  return std::make_unique<GuessingModel>(std::move(density), std::move(layout));
}

std::unique_ptr<Model> callback_model(nb::handle described, nb::object evaluate, nb::object report,
                                      bool has_value) {
  Layout layout(described);
  auto density =
      std::make_unique<CallbackModel>(layout.dimension, std::move(evaluate), std::move(report), has_value);
  return with_layout(std::move(density), std::move(layout));
}

template <class Pointer>
Pointer at(std::uintptr_t address) {
  return reinterpret_cast<Pointer>(address);  // NOLINT(performance-no-int-to-ptr): numba hands out integers.
}

std::unique_ptr<Model> make_plugin_model(nb::handle described, Plugin plugin) {
  Layout layout(described);
  plugin.dimension = layout.dimension;
  plugin.columns = layout.columns;
  return with_layout(make_plugin(std::move(plugin)), std::move(layout));
}

/// The caller keeps whatever the addresses point to alive.
std::unique_ptr<Model> compiled_model(nb::handle described, std::uintptr_t log_density, std::uintptr_t user) {
  return make_plugin_model(described,
                           make_forwarding_plugin(at<halfturn_log_density>(log_density), at<void*>(user)));
}

/// Each function is a halfturn._pytensor.GraphFunction, which owns the code at its address.
std::unique_ptr<Model> make_graph_model(nb::handle described, nb::object log_density, nb::object report) {
  const auto get_address = [](nb::handle function) {
    return nb::cast<std::uintptr_t>(function.attr("address"));
  };
  return make_plugin_model(
      described, make_fallback_plugin({.log_density = at<halfturn_log_density>(get_address(log_density)),
                                       .report = at<halfturn_report>(get_address(report)),
                                       .python_log_density = std::move(log_density),
                                       .python_report = std::move(report)}));
}

std::unique_ptr<Model> model_from_file(const std::filesystem::path& file, std::string data,
                                       std::uint64_t seed, std::vector<std::filesystem::path> include_paths,
                                       std::optional<std::filesystem::path> stanli,
                                       const std::string& engine) {
  const nb::gil_scoped_release unlocked;
  return load_model(file, {.data = std::move(data),
                           .seed = seed,
                           .include_paths = std::move(include_paths),
                           .stanli = std::move(stanli).value_or(""),
                           .engine = parse_stan_engine(engine)});
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<Model>(module, "Model").def_prop_ro("dimension", &Model::dimension);
  module.def("callback_model", callback_model, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("compiled_model", compiled_model);
  module.def("make_graph_model", make_graph_model);
  module.def("record_exception", record_exception);
  module.def("load_model", model_from_file, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg());
  module.def("has_cmdstan", [] { return !find_cmdstan().empty(); });
}

}  // namespace halfturn::python
