// Archives as files, and the search for each chain's last good checkpoint.
#include "io/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "io/draw_files.hpp"
#include "io/file.hpp"

namespace halfturn::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "halfturn";
constexpr std::uint64_t format_version = 1;

std::pair<std::size_t, std::uint64_t> place_of(const Archive& mark) {
  return {mark.get<std::size_t>("draws"), mark.get<std::uint64_t>("iteration")};
}

/// The first of `marks` is the chain's start, which needs no draws.
Archive furthest_mark(std::vector<Archive> marks, const fs::path& path, std::size_t width) {
  require_sound(marks.front().get<std::size_t>("draws") == 0, "start");
  std::ranges::stable_sort(marks, {}, place_of);
  std::optional<Descriptor> file;
  if (fs::exists(path)) file.emplace(path, Descriptor::Access::read);
  const std::size_t row_bytes = width * sizeof(double);
  const std::size_t length = file ? file->size() / row_bytes : 0;
  const std::size_t step = 1 + (1 << 18) / row_bytes;
  std::vector<double> rows;
  std::uint64_t sum = 0;
  std::size_t done = 0;
  Archive* best = &marks.front();
  for (Archive& mark : marks) {
    const auto draws = mark.get<std::size_t>("draws");
    if (draws > length) break;
    for (; done < draws; done += rows.size() / width) {
      rows.resize(std::min(step, draws - done) * width);
      file->read(done * row_bytes, std::as_writable_bytes(std::span(rows)));
      sum += checksum(bytes_of(rows), done * width);
    }
    if (mark.get<std::uint64_t>("checksum") == sum) best = &mark;
  }
  return std::move(*best);
}

}  // namespace

std::optional<Store> Store::latest(const fs::path& folder) {
  for (const Store& store : {next(folder), current(folder)}) {
    revalidate_directory(store.path_);
    if (store.has_run()) return store;
  }
  return std::nullopt;
}

bool Store::has(std::string_view name) const {
  std::error_code unreadable;
  return fs::exists(path_ / name, unreadable);
}

fs::path Store::tape_file(std::size_t chain) const { return path_ / fmt::format("tape-{}", chain + 1); }

void Store::write(const std::string& name, const Archive& archive, bool sync) const {
  const std::string body = archive.pack();
  std::string bytes(magic);
  append_word(bytes, format_version);
  append_word(bytes, checksum(body));
  replace_file(path_ / name, bytes + body, sync);
}

Archive Store::read(const std::string& name) const {
  if (!has(name)) throw Damaged(fmt::format("it has no file '{}'", name));
  const std::string contents = Descriptor(path_ / name, Descriptor::Access::read).read_all();
  std::string_view bytes = contents;
  require_sound(bytes.starts_with(magic), name);
  bytes.remove_prefix(magic.size());
  if (const std::uint64_t format = take_word(bytes); format != format_version) {
    throw InputError(
        fmt::format("'{}' has format {}, and this Halfturn reads format {}. Install a newer one.",
                    (path_ / name).string(), format, format_version));
  }
  const std::uint64_t sum = take_word(bytes);
  require_sound(sum == checksum(bytes), name);
  return Archive::unpack(bytes);
}

std::vector<std::string> Store::names(std::string_view prefix) const {
  std::vector<std::string> found;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, missing)) {
    if (std::string name = entry.path().filename(); name.starts_with(prefix))
      found.push_back(std::move(name));
  }
  return found;
}

void Store::remove_files(std::string_view prefix) const {
  for (const std::string& name : names(prefix)) fs::remove(path_ / name);
}

void Store::remove() const {
  // Without its job, what is left by a removal that was cut short is no run.
  if (has_run()) fs::remove(path_ / "job");
  fs::remove_all(path_);
}

void Store::move_to(const Store& other) const {
  other.remove();
  fs::rename(path_, other.path_);
}

std::vector<Archive> Store::furthest_marks(const Archive& plan, std::size_t width, Executor& executor) const {
  auto marks = plan.get<std::vector<Archive>>("marks");
  std::vector<std::vector<Archive>> candidates(marks.size());
  for (std::size_t chain = 0; chain < marks.size(); ++chain)
    candidates[chain].push_back(std::move(marks[chain]));
  for (const std::string& name : names("marks-")) {
    try {
      for (Archive& mark : read(name).get<std::vector<Archive>>("marks")) {
        const auto chain = mark.get<std::size_t>("chain");
        require_sound(chain < marks.size(), "chain");
        candidates[chain].push_back(std::move(mark));
      }
    } catch (const Damaged&) {
      continue;  // A power cut can tear one, and then an earlier one serves.
    }
  }
  executor.for_each(marks.size(), [&](std::size_t chain) {
    marks[chain] = furthest_mark(std::move(candidates[chain]), draws_file(path_, chain), width);
  });
  return marks;
}

std::size_t shortest_length(const std::vector<Archive>& marks) {
  std::size_t length = marks.empty() ? 0 : std::numeric_limits<std::size_t>::max();
  for (const Archive& mark : marks) length = std::min(length, mark.get<std::size_t>("draws"));
  return length;
}

double sampling_seconds(const std::vector<Archive>& marks) {
  double seconds = 0;
  for (const Archive& mark : marks)
    seconds = std::max(seconds, mark.get<std::optional<double>>("seconds").value_or(0));
  return seconds;
}

}  // namespace halfturn::io
