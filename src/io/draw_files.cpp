// Reads pieces of the files, and maps them side by side only for whoever wants them as one array.
#include "io/draw_files.hpp"

#include <sys/mman.h>

#include <atomic>
#include <mutex>
#include <new>
#include <string>

#include "base/aligned.hpp"
#include "base/checksum.hpp"

namespace halfturn::io {
namespace {

/// 64 kB, a whole number of pages on any system.
constexpr std::size_t page_values = 8192;
/// Linux allows a process 65,530 mappings.
constexpr std::size_t most_mapped_chains = 16384;

class FileSource : public Draws::Source {
 public:
  FileSource(std::shared_ptr<const DrawFiles> files, std::size_t values)
      : files_(std::move(files)), values_(values) {}
  FileSource(const FileSource&) = delete;
  ~FileSource() override {
    if (region_ != nullptr) ::munmap(region_, bytes());
  }

  std::size_t chain_stride() const override { return round_up(values_, page_values); }
  bool is_mapped() const override { return mapped_; }
  void read(std::size_t chain, std::size_t offset, std::span<double> values) const override {
    files_->read(chain, offset, values);
  }

  double* map() override {
    if (mapped_) return region_;
    const std::scoped_lock lock(mutex_);
    if (region_ == nullptr) {
      void* const region =
          ::mmap(nullptr, bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (region == MAP_FAILED) throw std::bad_alloc();
      region_ = static_cast<double*>(region);
    }
    for (std::size_t chain = 0; chain < files_->chains() && !mapped_; ++chain)
      files_->map(chain, {region_ + chain * chain_stride(), values_});
    mapped_ = true;
    return region_;
  }

 private:
  std::size_t bytes() const { return files_->chains() * FileSource::chain_stride() * sizeof(double); }

  std::shared_ptr<const DrawFiles> files_;
  std::size_t values_;  ///< Of each chain.
  std::mutex mutex_;
  double* region_ = nullptr;
  std::atomic<bool> mapped_ = false;
};

}  // namespace

std::filesystem::path draws_file(const std::filesystem::path& folder, std::size_t chain) {
  return folder / ("draws-" + std::to_string(chain + 1));
}

DrawFiles::DrawFiles(std::filesystem::path folder, std::size_t chains, Descriptor::Access access)
    : DrawFiles(std::move(folder), 0, chains, access) {}

DrawFiles::DrawFiles(std::filesystem::path folder, std::size_t first_chain, std::size_t chains,
                     Descriptor::Access access)
    : folder_(std::move(folder)), first_chain_(first_chain), chains_(chains), access_(access) {
  for (std::size_t chain = 0; chain < chains && chains <= most_open; ++chain)
    open_.emplace_back(draws_file(folder_, first_chain + chain), access);
}

template <class Use>
void DrawFiles::with_file(std::size_t chain, Use use) const {
  if (open_.empty()) {
    use(Descriptor(draws_file(folder_, chain), access_));
  } else {
    use(open_[chain - first_chain_]);
  }
}

void DrawFiles::write(std::size_t chain, std::size_t offset, std::span<const double> values) const {
  with_file(chain, [&](const Descriptor& file) { file.write(offset * sizeof(double), bytes_of(values)); });
}

void DrawFiles::read(std::size_t chain, std::size_t offset, std::span<double> values) const {
  with_file(chain, [&](const Descriptor& file) {
    file.read(offset * sizeof(double), std::as_writable_bytes(values));
  });
}

void DrawFiles::map(std::size_t chain, std::span<double> place) const {
  with_file(chain, [&](const Descriptor& file) {
    if (::mmap(place.data(), place.size_bytes(), PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file.number(), 0) == MAP_FAILED) {
      throw std::bad_alloc();
    }
  });
}

Draws open_draws(std::shared_ptr<const DrawFiles> files, std::vector<Column> columns, std::size_t length) {
  const std::size_t chains = files->chains();
  const std::size_t values = length * (statistic_names.size() + columns.size());
  if (chains * values > most_values_in_memory && chains <= most_mapped_chains) {
    auto source = std::make_shared<FileSource>(std::move(files), values);
    if (chains > DrawFiles::most_open) source->map();
    return {std::move(columns), chains, length, std::move(source)};
  }
  Draws draws(std::move(columns), chains, length);
  for (std::size_t chain = 0; chain < chains && length > 0; ++chain)
    files->read(chain, 0, {draws.row(chain, 0).data(), values});
  return draws;
}

}  // namespace halfturn::io
