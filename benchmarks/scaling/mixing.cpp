// How fast chains mix once they have arrived, and what it costs to arrive.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "halfturn/sample.hpp"
#include "halfturn/summary.hpp"
#include "kernel/ensemble.hpp"
#include "kernel/hmc.hpp"
#include "kernel/papers/published.hpp"
#include "studies.hpp"

namespace halfturn::scaling {
namespace {

/// Leapfrog steps tuned to the acceptance that theory prefers. HMC turns the widest coordinate by a quarter.
HmcSettings tune(Ensemble& ensemble, const Target& target, Method method) {
  const bool mala = method == Method::mala;
  HmcSettings settings{{Splitting::leapfrog, 1.5 / std::pow(target.dimension(), mala ? 1 / 6.0 : 0.25)}};
  if (mala) settings.dynamics.jitter = 0;
  double& step = settings.dynamics.step_size;
  const double time = std::numbers::pi / 2 * target.widest_deviation();
  ensemble.run([&](Chain& chain) -> Task<> {
    for (int k = 0; k < (mala ? 3000 : 500); ++k) {
      if (!mala) settings.steps = static_cast<int>(std::ceil(time / step));
      chain.next_iteration();
      const Info info = co_await hmc_step(chain, settings);
      step *= std::exp((info.accept - (mala ? 0.574 : 0.7)) * 2 / (k + 10));
    }
  });
  return settings;
}

std::size_t count_watched(const Ensemble& ensemble) { return std::min<Index>(64, ensemble.dimension() / 4); }

/// The smaller of bulk and tail ESS, per draw. The widest coordinates share a law and stand in for chains.
double ess_per_draw(Ensemble& ensemble, const Kernel& kernel, std::size_t draws, std::size_t thinning) {
  const std::size_t watched = count_watched(ensemble);
  Fit fit{.draws = Draws({{.name = "x"}}, watched, draws / watched)};
  ensemble.run([&](Chain& chain) -> Task<> {
    for (std::size_t draw = 0; draw < fit.draws.length(); ++draw) {
      for (std::size_t k = 0; k < thinning; ++k) {
        chain.next_iteration();
        co_await kernel.step(chain);
      }
      for (std::size_t k = 0; k < watched; ++k) {
        view(fit.draws.row(k, draw)).setZero();
        fit.draws.row(k, draw).back() = chain.state.x[Target::widest(k)];
      }
    }
  });
  const ColumnSummary summary = summarize(fit).columns.front();
  return std::min(summary.ess_bulk, summary.ess_tail) / draws;
}

/// Whether the coordinates' mean and mean square are both within four standard errors of their law's.
class Typical {
 public:
  explicit Typical(const Histogram& law) {
    const Vector values = law.quantiles(100000);
    for (const int power : {1, 2}) {
      const Eigen::ArrayXd powers = values.array().pow(power);
      means_[power - 1] = powers.mean();
      variances_[power - 1] = (powers - powers.mean()).square().mean();
    }
  }

  bool operator()(const ConstView& x) const {
    const Eigen::Array2d seen(x.mean(), x.squaredNorm() / x.size());
    return ((seen - means_).square() < 16 * variances_ / x.size()).all();
  }

 private:
  Eigen::Array2d means_;
  Eigen::Array2d variances_;
};

}  // namespace

void measure_mixing(const Target& target, Method method) {
  const Density model = target.model();
  Ensemble ensemble(model, 1, 1, serial_executor());
  Random random(1);
  ensemble.chains().front().state.x = target.draw(random);
  const double epsilon = Options{}.epsilon;
  const ChainSchedule schedule = chain_schedule(target.curvature(), target.dimension(), epsilon);
  std::unique_ptr<Kernel> kernel = std::make_unique<PublishedKernel>(target.curvature(), schedule, epsilon);
  if (method != Method::published) kernel = std::make_unique<HmcKernel>(tune(ensemble, target, method));

  // Thinning keeps the trace short, and hides nothing while several thinned draws make one effective draw.
  constexpr std::size_t draws = 64000;
  std::size_t thinning = 1;
  while (ess_per_draw(ensemble, *kernel, draws / 6, thinning) < 1 / 11.0) thinning *= 2;
  ensemble.take_counts();
  const double ess = draws * ess_per_draw(ensemble, *kernel, draws, thinning);
  const Counts counts = ensemble.take_counts();
  const auto watched = static_cast<double>(count_watched(ensemble));
  const double steps = draws / watched * thinning;
  print_row({{"gradients", counts.gradients * watched / ess},
             {"gradients_per_step", counts.gradients / steps},
             {"bounces_per_step", counts.bounces / steps}});
}

void measure_start(const Target& target, Start start) {
  const Typical typical(target.law());
  const Density model = target.model();
  for (const std::size_t warmup : {0, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128, 256}) {
    const Options options{.start = start, .chains = 2, .draws = 1, .warmup = warmup, .threads = 1, .seed = 1};
    const Fit fit = sample(model, options);
    const auto arrived = [&](std::size_t chain) {
      return typical(view(fit.draws.row(chain, 0).last(target.dimension())));
    };
    if (!arrived(0) || !arrived(1)) continue;
    return print_row({{"gradients", (fit.run.gradients.warmup + fit.run.gradients.sampling) / options.chains},
                      {"warmup", warmup},
                      {"used_picard", fit.run.start != Start::reference}});
  }
  throw std::runtime_error("The chains did not arrive.");
}

}  // namespace halfturn::scaling
