// What a run does to its folder before it samples, and after.
#include "halfturn/stored_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "halfturn/output.hpp"
#include "io/chain_writer.hpp"
#include "io/draw_files.hpp"
#include "io/file.hpp"
#include "io/fit_files.hpp"
#include "io/stored_fit.hpp"
#include "model/shared_library.hpp"
#include "run/course.hpp"
#include "run/identity.hpp"
#include "run/job.hpp"

namespace halfturn {
namespace {

namespace fs = std::filesystem;

template <class Error>
std::optional<std::string> message_if(const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const Error& error) {
    return error.what();
  } catch (...) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::vector<std::string> stored_priors(const Archive& job) {
  return io::parse_run(job.get<std::string>("run"), "job").model.priors;
}

fs::path absolute_folder(const fs::path& folder) {
  if (folder.empty()) throw InputError("The name of the output folder is empty. Give one.");
  return fs::absolute(folder);
}

io::Store find_store(const fs::path& folder) {
  if (const std::optional<io::Store> store = io::Store::latest(fs::absolute(folder))) return *store;
  throw InputError(fmt::format(
      io::holds_fit(folder) ? fmt::runtime("The fit in '{}' has no checkpoints, so it cannot be resumed. "
                                           "Only a run with --output writes them.")
                            : fmt::runtime("'{}' holds no run. Give the folder that a run wrote; if that run "
                                           "was stopped while it read its input, start it again."),
      folder.string()));
}

}  // namespace

class StoredRun::State {
 public:
  State(const fs::path& path, Team& team) : folder_(absolute_folder(path)), shown_(path), team_(team) {}

  void claim_new(bool overwrite);
  void claim_old();
  void check_model_file(const std::optional<std::string>& model_file) const;
  Result sample(const Model& model, Executor& executor, Progress* progress);

  Job job;

 private:
  bool leads() const { return team_.rank() == 0; }
  bool replaces_a_fit() const { return store_->path() != io::Store::current(folder_).path(); }

  std::string write_job(const Model& model, const Fit& empty) const;
  void begin(const Model& model, const Fit& empty);
  void reopen(const Model& model, const Fit& empty, Executor& executor);
  std::optional<io::RunFile> own_run_file() const;
  void require_room_for(std::size_t length) const;
  void mark_reopened(const Model& model, const Fit& empty) const;
  void return_to_marks(const Archive& plan, std::size_t width, Executor& executor) const;
  void join_store();
  void discard() const;
  Result finish(Course::Outcome outcome, Executor& executor);

  fs::path folder_;  ///< A Python model may change the working directory.
  std::string shown_;
  Team& team_;
  std::optional<OutputFolder> claim_;
  std::optional<io::Store> store_;
  bool is_new_ = false;
  std::size_t csv_length_ = 0;  ///< The CSV files of a resumed run are never replaced by shorter ones.
};

void StoredRun::State::claim_new(bool overwrite) {
  is_new_ = true;
  std::error_code unreadable;
  job.directory = fs::current_path(unreadable);
  if (leads()) claim_.emplace(shown_, overwrite);
  job.options.seed = choose_seed(job.options, team_);
}

void StoredRun::State::claim_old() {
  if (leads()) {
    find_store(shown_);
    claim_.emplace(shown_, true);
  }
  team_.agree();
  store_ = find_store(shown_);
  job = store_->reading([&] { return Job::restore(store_->read("job")); });
  // Rank 0 replaces that file later, which on NFS would fail a read that is still in progress.
  team_.agree();
}

/// `model_file` is the file that the user named, if any.
void StoredRun::State::check_model_file(const std::optional<std::string>& model_file) const {
  const std::optional<std::string> library = job.find_library();
  if (!model_file && library) {
    throw InputError(fmt::format(
        "The run's model is the shared library '{}', and loading it runs its code. If you trust that file, "
        "name it with --model.",
        *library));
  }
  if (!model_file) return;
  if (job.recipe.regression || job.recipe.model.empty())
    throw InputError(
        "The run's model did not come from a Stan program or a library, so --model does not apply.");
  if (is_stan_program(*model_file) == library.has_value()) {
    throw InputError(fmt::format("The run's model is {}, but '{}' is not. Give the run's own with --model.",
                                 library ? "a shared library" : "a .stan file", *model_file));
  }
  if (library && store_) store_->reading([&] { require_same_library(*model_file, store_->read("job")); });
}

/// Returns the run's first run.json.
std::string StoredRun::State::write_job(const Model& model, const Fit& empty) const {
  Archive archive;
  job.save(archive);
  save_identity(model, archive);
  std::string text = io::describe_job(empty, archive);
  store_->write("job", archive, !is_new_);
  return text;
}

void StoredRun::State::begin(const Model& model, const Fit& empty) {
  io::require_writable_names(empty.draws);
  store_ = io::holds_fit(folder_) ? io::Store::next(folder_) : io::Store::current(folder_);
  if (store_->has_run()) store_->move_to(io::Store::dropped(folder_));
  try {
    store_->remove();
    fs::create_directory(store_->path());
    const std::string text = write_job(model, empty);
    if (!replaces_a_fit()) io::replace_file(folder_ / io::run_file_name, text);
  } catch (...) {
    discard();
    throw;
  }
}

/// The folder's run.json, unless that is of the fit to be replaced, or was torn by a power cut.
std::optional<io::RunFile> StoredRun::State::own_run_file() const {
  try {
    if (!replaces_a_fit()) return io::parse_run(io::read_file(folder_ / io::run_file_name), "");
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

/// Changes nothing until every check has passed.
void StoredRun::State::reopen(const Model& model, const Fit& empty, Executor& executor) {
  require_same_identity(model, store_->read("job"));
  const std::optional<io::RunFile> file = own_run_file();
  csv_length_ = file ? file->length : 0;
  if (file &&
      (file->run.seed != empty.run.seed || file->model.priors != stored_priors(store_->read("job")))) {
    throw InputError(
        fmt::format("The fit in '{}' is not the one that its checkpoints belong to. Move its CSV files and "
                    "run.json away to resume that one.",
                    shown_));
  }
  require_room_for(csv_length_);
  if (store_->has("plan")) {
    const Archive plan = store_->read("plan");
    require_same_witness(model, plan.get<Archive>("witness"), executor);
    return_to_marks(plan, empty.draws.row_stride(), executor);
  } else {
    if (store_->has("witness")) require_same_witness(model, store_->read("witness"), executor);
    for (const char* prefix : {"marks-", "draws-"}) store_->remove_files(prefix);
    mark_reopened(model, empty);
  }
}

void StoredRun::State::require_room_for(std::size_t length) const {
  if (job.options.draws >= length || job.options.until_ess) return;
  throw InputError(
      fmt::format("The run already has {} draws in each chain, so 'draws' cannot be {}. Give the "
                  "number that each chain is to have in all.",
                  length, job.options.draws));
}

/// Drops the rows that were written after the last checkpoint.
void StoredRun::State::return_to_marks(const Archive& plan, std::size_t width, Executor& executor) const {
  const std::vector<Archive> marks = store_->furthest_marks(plan, width, executor);
  require_sound(marks.size() == job.options.chains, "marks");
  require_room_for(io::shortest_length(marks));
  Archive furthest;
  furthest.put("marks", marks);
  store_->write("marks-0", furthest);
  for (std::size_t chain = 0; chain < marks.size(); ++chain) {
    io::Descriptor(io::draws_file(store_->path(), chain), io::Descriptor::Access::write)
        .truncate(marks[chain].get<std::size_t>("draws") * width * sizeof(double));
  }
}

void StoredRun::State::mark_reopened(const Model& model, const Fit& empty) const {
  const std::string text = write_job(model, empty);
  const fs::path path = folder_ / io::run_file_name;
  if (!replaces_a_fit()) io::replace_file(path, own_run_file() ? io::reopen_run(io::read_file(path)) : text);
}

/// The other members wait until the first has made the store ready, and then look for it.
void StoredRun::State::join_store() {
  if (team_.size() == 1) return;
  std::string mine = leads() ? store_->read("job").pack() : "";
  team_.broadcast(mine);
  if (!leads()) {
    store_ = io::Store::latest(folder_);
    if (!store_ || store_->read("job").pack() != mine) {
      throw InputError(
          fmt::format("This rank does not see what the first wrote to '{}'. Choose a folder that all "
                      "the machines share.",
                      shown_));
    }
  }
  team_.agree();
}

void StoredRun::State::discard() const {
  std::error_code ignored;
  if (!replaces_a_fit()) fs::remove(folder_ / io::run_file_name, ignored);
  fs::remove_all(store_->path(), ignored);
  fs::rename(io::Store::dropped(folder_).path(), store_->path(), ignored);
}

StoredRun::Result StoredRun::State::finish(Course::Outcome outcome, Executor& executor) {
  Result result{std::move(outcome.fit)};
  std::optional<std::string> unsaved = message_if<std::system_error>(outcome.failure);
  if (outcome.failure && !unsaved && !outcome.warmed_up && is_new_ && leads()) {
    // A run that is refused, or fails at once, leaves nothing in the way of the next try.
    const bool began = team_.size() > 1 || fs::exists(store_->tape_file(0));
    if (!began || message_if<InputError>(outcome.failure)) discard();
  }
  is_new_ = false;
  result.summary = summarize(result.fit, executor);
  const bool keeps_previous_fit = replaces_a_fit() && !result.fit.run.complete;
  if (keeps_previous_fit) {
    result.summary.warnings.emplace_back(
        "previous_fit_kept", fmt::format("'{}' keeps its previous fit until this run is complete.", shown_));
  }
  try {
    if (leads()) io::Store::dropped(folder_).remove();
    if (result.fit.draws.length() >= std::max<std::size_t>(csv_length_, 1) && !keeps_previous_fit) {
      io::replace_fit(folder_, result.fit, result.summary, store_, executor);
      store_ = io::Store::current(folder_);
    }
  } catch (const std::system_error& error) {
    if (!outcome.failure) unsaved = error.what();
  }
  if (outcome.failure && (!unsaved || !leads())) std::rethrow_exception(outcome.failure);
  if (unsaved) {
    result.unsaved = fmt::format(
        "{}. The fit was not saved in full, and '{}' is incomplete. Once it can be written, 'halfturn "
        "resume' finishes it.",
        *unsaved, shown_);
  }
  return result;
}

StoredRun::Result StoredRun::State::sample(const Model& model, Executor& executor, Progress* progress) {
  const Course course(model, job.options, team_);
  if (leads() && is_new_) begin(model, course.empty_fit());
  if (leads() && !is_new_) store_->reading([&] { reopen(model, course.empty_fit(), executor); });
  join_store();
  const auto restored = [&] {
    if (leads()) mark_reopened(model, course.empty_fit());
  };
  return finish(course.run({.executor = executor,
                            .progress = progress,
                            .store = &*store_,
                            .least_length = csv_length_,
                            .restored = restored}),
                executor);
}

StoredRun::StoredRun(const fs::path& folder, const Options& options, bool overwrite, const Recipe& recipe,
                     Team& team)
    : state_(std::make_unique<State>(folder, team)) {
  validate(options);
  state_->job = {options, recipe};
  state_->claim_new(overwrite);
}

StoredRun::StoredRun(const fs::path& folder, Team& team) : state_(std::make_unique<State>(folder, team)) {
  state_->claim_old();
}

StoredRun::~StoredRun() = default;

const Options& StoredRun::options() const { return state_->job.options; }

void StoredRun::extend(std::optional<std::size_t> draws, std::optional<double> until_ess) {
  Options options = state_->job.options;
  if (draws) options.draws = *draws;
  if (draws || until_ess) options.until_ess = until_ess;
  validate(options);
  state_->job.options = std::move(options);
}

std::optional<std::string> StoredRun::find_library() const { return state_->job.find_library(); }

const Recipe& StoredRun::find_recipe(const std::optional<std::string>& data,
                                     const std::optional<std::string>& model) {
  state_->check_model_file(model);
  state_->job.find_files(data);
  if (model) state_->job.recipe.model = *model;
  return state_->job.recipe;
}

StoredRun::Result StoredRun::sample(const Model& model, Executor& executor, Progress* progress) {
  return state_->sample(model, executor, progress);
}

}  // namespace halfturn
