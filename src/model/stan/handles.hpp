// A model handle for each thread. stanli 0.24 locks a handle's mutex for every gradient.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "model/stan/bridge.hpp"

namespace halfturn::stan {

using BridgeFactory = std::function<std::unique_ptr<Bridge>()>;

class HandlePool {
 public:
  /// All threads share `first` if `make_another` is empty.
  HandlePool(std::unique_ptr<Bridge> first, BridgeFactory make_another);

  const Bridge& get_first() const { return *first_; }

  /// Handles are bound to threads while any client exists, and are free for other threads afterwards.
  class Client {
   public:
    explicit Client(HandlePool& pool);
    ~Client();
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    /// The calling thread's handle, which is made on first need.
    const Bridge& get_handle();

   private:
    HandlePool& pool_;
    std::thread::id last_thread_;
    const Bridge* last_handle_ = nullptr;
  };

 private:
  const Bridge& bind_handle(std::thread::id thread);

  const Bridge* first_;
  BridgeFactory make_another_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Bridge>> free_handles_;
  std::map<std::thread::id, std::unique_ptr<Bridge>> bound_handles_;
  std::size_t client_count_ = 0;
};

}  // namespace halfturn::stan
