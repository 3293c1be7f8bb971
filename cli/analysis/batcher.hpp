#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <span>
#include <vector>

#include "hopsize/analysis.hpp"

namespace hopsize::cli {

/// Runs workers' clips on a GPU. Those that arrive while it is busy go in its next call together,
/// as a ragged batch, which gives each the bits that it has alone.
class Batcher {
 public:
  explicit Batcher(Analysis plan) : plan_(std::move(plan)) {}

  /// As Analysis::run, for float32 samples and a dense result.
  void run(const ConstView& signal, const View& out);

 private:
  struct Request {
    ConstView signal;
    View out;
    bool is_done = false;
    std::exception_ptr error = {};
  };

  void run_together(std::span<Request* const> requests) const;

  Analysis plan_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Request*> waiting_;
  bool is_busy_ = false;
};

}  // namespace hopsize::cli
