// The team of all the ranks that mpirun started. MPI's own faults end the job, which is its default.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "cli/world.hpp"

namespace halfturn::cli {
namespace {

using namespace std::chrono_literals;

/// A message goes in pieces, and ends with the first that is shorter than this.
constexpr int piece_bytes = 1 << 20;

/// MPI_Wait would spin. Naps of a thirtieth of the time waited so far lengthen no wait by more than that.
MPI_Status await(MPI_Request& request) {
  const auto start = std::chrono::steady_clock::now();
  MPI_Status status;
  for (int done = 0; MPI_Test(&request, &done, &status) == MPI_SUCCESS && done == 0;) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 2ms) {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 30, 2ms));
    } else if (waited > 50us) {
      std::this_thread::yield();
    }
  }
  return status;
}

/// On one machine, Open MPI's search for network hardware is most of its start-up, about 0.2 s.
void prefer_shared_memory() {
  const char* const here = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  const char* const everywhere = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (here != nullptr && everywhere != nullptr && std::string_view(here) == everywhere)
    setenv("OMPI_MCA_pml", "ob1", 0);
}

class MpiTeam : public Team {
 public:
  MpiTeam() {
    prefer_shared_memory();
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_level_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiTeam(const MpiTeam&) = delete;
  MpiTeam& operator=(const MpiTeam&) = delete;
  ~MpiTeam() override {
    complete_alarms();
    MPI_Finalize();
  }

  int get_thread_level() const { return thread_level_; }

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }

  void raise_alarm() override {
    for (int other = 0; other < size_ && !alarmed_; ++other) {
      if (other == rank_) continue;
      MPI_Isend(nullptr, 0, MPI_BYTE, other, alarm_tag, MPI_COMM_WORLD, &alarm_requests_.emplace_back());
    }
    alarmed_ = true;
  }

  bool alarm_raised() override {
    int arrived = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, alarm_tag, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
    alarmed_ = alarmed_ || arrived != 0;
    return alarmed_;
  }

 private:
  static constexpr int alarm_tag = 1;

  /// Before MPI_Finalize, a process must complete its own sends and receive every message sent to it.
  void complete_alarms() {
    const int is_sender = alarm_requests_.empty() ? 0 : 1;
    int sender_count = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(&is_sender, &sender_count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    await(request);
    for (int received_count = 0; received_count < sender_count - is_sender; ++received_count) {
      MPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, alarm_tag, MPI_COMM_WORLD, &request);
      await(request);
    }
    for (MPI_Request& send_request : alarm_requests_) await(send_request);
  }

  void send(std::size_t to, std::string_view message) override {
    for (int count = piece_bytes; count == piece_bytes; message.remove_prefix(count)) {
      count = static_cast<int>(std::min<std::size_t>(piece_bytes, message.size()));
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Isend(message.data(), count, MPI_BYTE, static_cast<int>(to), 0, MPI_COMM_WORLD, &request);
      await(request);
    }
  }

  void receive(std::size_t from, std::string& message) override {
    message.clear();
    for (int count = piece_bytes; count == piece_bytes; message.append(piece_.get(), count)) {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Irecv(piece_.get(), piece_bytes, MPI_BYTE, static_cast<int>(from), 0, MPI_COMM_WORLD, &request);
      const MPI_Status status = await(request);
      MPI_Get_count(&status, MPI_BYTE, &count);
    }
  }

  int rank_ = 0;
  int size_ = 1;
  int thread_level_ = MPI_THREAD_SINGLE;
  bool alarmed_ = false;
  std::vector<MPI_Request> alarm_requests_;
  std::unique_ptr<char[]> piece_ = std::make_unique_for_overwrite<char[]>(piece_bytes);
};

MpiTeam& get_mpi_team() {
  static MpiTeam team;
  return team;
}

}  // namespace

const bool has_mpi = true;

Team& world() { return get_mpi_team(); }

void check_thread_support() {
  if (get_mpi_team().get_thread_level() >= MPI_THREAD_FUNNELED) return;
  throw std::runtime_error(
      "The MPI library granted MPI_THREAD_SINGLE, but Halfturn's threads need MPI_THREAD_FUNNELED. Use an "
      "MPI "
      "library that was built with thread support.");
}

}  // namespace halfturn::cli
