// Until the plan is written a run resumes by its tapes, and from then on by its marks.
#include "run/beginning.hpp"

#include "base/clock.hpp"
#include "io/stored_fit.hpp"
#include "run/identity.hpp"
#include "run/tapes.hpp"
#include "warmup/stages/warmup.hpp"

namespace halfturn {
namespace {

/// A warm-up longer than this is worth waiting for the disk.
constexpr double seconds_worth_a_sync = 5;

Plan warm_up_on_tapes(Ensemble& ensemble, const Options& options, RunRecord& record, Progress* progress,
                      const io::Store* store) {
  const bool first = ensemble.team().rank() == 0;
  std::optional<Tapes> tapes;
  const auto started = [&] {
    if (store != nullptr && first && !store->has("witness"))
      store->write("witness", take_witness(ensemble, false));
    if (store != nullptr || ensemble.team().size() > 1) tapes.emplace(ensemble, store);
  };
  try {
    Plan plan = warm_up(ensemble, options, record, progress, started);
    if (tapes && tapes->strayed()) {
      record.notes.emplace_back(
          "resumed_on_other_build",
          "Warm-up was resumed under another build or processor. The draws are as good as an unbroken run's, "
          "but not the same.");
    }
    return plan;
  } catch (const Interrupted&) {
    if (tapes) tapes->flush();
    throw;
  }
}

void save_beginning(const Ensemble& ensemble, const Plan& plan, const RunRecord& record,
                    const io::Store& store) {
  Archive archive = save_plan(plan, ensemble);
  io::save_record(record, archive);
  archive.put("witness", take_witness(ensemble, true));
  std::vector<Archive> marks;
  for (const Chain& chain : ensemble.chains()) marks.push_back(Mark::at_start(chain).save());
  archive.put("marks", marks);
  store.write("plan", archive, record.seconds.warmup > seconds_worth_a_sync);
  store.remove_files("tape-");
}

}  // namespace

Beginning warm_up_and_save(Ensemble& ensemble, const Options& options, RunRecord& record, Progress* progress,
                           const io::Store* store) {
  const Stopwatch stopwatch;
  const auto take_stock = [&] {
    record.gradients.warmup = ensemble.take_counts().gradients;
    record.seconds.warmup = stopwatch.seconds();
    record.reference = ensemble.reference().kind();
  };
  Beginning beginning;
  try {
    beginning.plan = warm_up_on_tapes(ensemble, options, record, progress, store);
  } catch (const Interrupted&) {
    take_stock();
    throw;
  }
  take_stock();
  record.transitions_per_draw = beginning.plan.transitions_per_draw * options.thin;
  beginning.plan.kernel->describe(record);
  if (store != nullptr && ensemble.team().rank() == 0)
    save_beginning(ensemble, beginning.plan, record, *store);
  ensemble.team().agree();
  for (const Chain& chain : ensemble.own_chains()) beginning.marks.push_back(Mark::at_start(chain));
  return beginning;
}

Beginning restore_beginning(Ensemble& ensemble, RunRecord& record, const io::Store& store) {
  return store.reading([&] {
    const Archive archive = store.read("plan");
    record = io::restore_record(archive);
    Beginning beginning{restore_plan(archive, ensemble)};
    require_sound(record.transitions_per_draw == beginning.plan.transitions_per_draw * record.thin, "thin");
    const auto marks = store.read("marks-0").get<std::vector<Archive>>("marks");
    require_sound(marks.size() == ensemble.chains().size(), "marks");
    for (Chain& chain : ensemble.own_chains())
      beginning.marks.push_back(Mark::restore(marks[chain.index], chain));
    record.seconds.sampling = io::sampling_seconds(marks);
    return beginning;
  });
}

}  // namespace halfturn
