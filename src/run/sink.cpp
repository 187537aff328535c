// The three kinds of sink.
#include "run/sink.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "io/draw_files.hpp"
#include "io/file.hpp"

namespace halfturn {
namespace {

namespace fs = std::filesystem;
using Access = io::Descriptor::Access;

void copy_draws(const Draws& draws, Sink& sink) {
  std::vector<double> unused;
  for (std::size_t chain = 0; chain < draws.chains(); ++chain)
    sink.write(chain, 0, draws.rows(chain, 0, draws.length(), unused));
}

class MemorySink : public Sink {
 public:
  explicit MemorySink(Draws empty) : draws_(std::move(empty)) {}

  void reserve(std::size_t length) override {
    copy_draws(std::exchange(draws_, Draws(draws_.columns(), draws_.chains(), length)), *this);
  }
  void write(std::size_t chain, std::size_t first_draw, std::span<const double> rows) override {
    std::ranges::copy(rows, draws_.row(chain, first_draw).data());
  }
  Draws draws(std::size_t length) const override {
    Draws draws = draws_;
    draws.truncate(length);
    return draws;
  }

 private:
  Draws draws_;
};

class FileSink : public Sink {
 public:
  FileSink(Draws empty, const fs::path& folder, std::size_t first_chain, std::size_t chain_count)
      : empty_(std::move(empty)),
        files_(std::make_shared<io::DrawFiles>(folder, first_chain, chain_count, Access::write)) {}

  void write(std::size_t chain, std::size_t first_draw, std::span<const double> rows) override {
    files_->write(chain, first_draw * empty_.row_stride(), rows);
  }
  Draws draws(std::size_t length) const override {
    return length == 0 ? empty_ : io::open_draws(files_to_read(), empty_.columns(), length);
  }

 protected:
  virtual std::shared_ptr<const io::DrawFiles> files_to_read() const { return files_; }

 private:
  Draws empty_;
  std::shared_ptr<const io::DrawFiles> files_;
};

class FolderSink : public FileSink {
 public:
  FolderSink(const Draws& empty, const fs::path& folder, std::size_t first_chain, std::size_t chain_count)
      : FileSink(empty, folder, first_chain, chain_count), folder_(folder), chains_(empty.chains()) {}

 private:
  /// A network file system shows what other machines wrote only to those who open a file afterwards.
  std::shared_ptr<const io::DrawFiles> files_to_read() const override {
    io::revalidate_directory(folder_);
    return std::make_shared<io::DrawFiles>(folder_, chains_, Access::read);
  }

  fs::path folder_;
  std::size_t chains_;
};

class TemporarySink : public Sink {
 public:
  explicit TemporarySink(const Draws& empty) : empty_(empty), inner_(memory_sink(empty)) {}

  void reserve(std::size_t length) override {
    const bool many = empty_.chains() * length * empty_.row_stride() > 2 * io::most_values_in_memory;
    if (many && !spilled_ && empty_.chains() <= io::DrawFiles::most_open) spill();
    inner_->reserve(length);
    length_ = length;
  }
  void write(std::size_t chain, std::size_t first_draw, std::span<const double> rows) override {
    inner_->write(chain, first_draw, rows);
  }
  Draws draws(std::size_t length) const override { return inner_->draws(length); }

 private:
  void spill() {
    std::string folder = fs::temp_directory_path() / "halfturn-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "Cannot make a folder for the draws in TMPDIR");
    auto files = std::make_unique<FileSink>(empty_, folder, 0, empty_.chains());
    fs::remove_all(folder);
    copy_draws(inner_->draws(length_), *files);
    inner_ = std::move(files);
    spilled_ = true;
  }

  Draws empty_;
  std::unique_ptr<Sink> inner_;
  std::size_t length_ = 0;
  bool spilled_ = false;
};

}  // namespace

std::unique_ptr<Sink> memory_sink(const Draws& empty) { return std::make_unique<MemorySink>(empty); }

std::unique_ptr<Sink> folder_sink(const Draws& empty, const fs::path& folder, std::size_t first_chain,
                                  std::size_t chain_count) {
  return std::make_unique<FolderSink>(empty, folder, first_chain, chain_count);
}

std::unique_ptr<Sink> temporary_sink(const Draws& empty) { return std::make_unique<TemporarySink>(empty); }

}  // namespace halfturn
