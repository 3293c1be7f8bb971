#include "analysis/batcher.hpp"

#include <algorithm>
#include <utility>

#include "base/views.hpp"

namespace hopsize::cli {

void Batcher::run(const ConstView& signal, const View& out) {
  Request own = {signal, out};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&own);
  changed_.wait(lock, [&] { return own.is_done || !is_busy_; });
  if (!own.is_done) {
    const std::vector<Request*> requests = std::exchange(waiting_, {});
    is_busy_ = true;
    lock.unlock();
    std::exception_ptr error;
    try {
      run_together(requests);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    for (Request* request : requests) {
      request->is_done = true;
      request->error = error;
    }
    is_busy_ = false;
    changed_.notify_all();
  }
  if (own.error) {
    std::rethrow_exception(own.error);
  }
}

void Batcher::run_together(std::span<Request* const> requests) const {
  if (requests.size() == 1) {
    plan_.run(requests[0]->signal, requests[0]->out);
    return;
  }
  std::vector<std::int64_t> lengths;
  for (const Request* request : requests) {
    lengths.insert(lengths.end(), request->signal.shape[1], request->signal.shape[2]);
  }
  const Shape in_shape = {1, std::ssize(lengths), std::ranges::max(lengths)};
  const Shape out_shape = plan_.output_shape(in_shape[1], in_shape[2]);
  const Buffer signals({}, DataType::float32, in_shape);
  const Buffer results({}, requests[0]->out.type, out_shape);
  std::int64_t row = 0;
  for (const Request* request : requests) {
    const ConstView& signal = request->signal;
    detail::copy_on_host(signal, detail::part_of(signals.view(), {0, row, 0}, signal.shape), 2);
    row += signal.shape[1];
  }
  plan_.run(signals.view(), results.view(), {.lengths = lengths});
  row = 0;
  for (const Request* request : requests) {
    const View& out = request->out;
    detail::copy_on_host(detail::part_of(results.view(), {row, 0, 0}, out.shape), out, 2);
    row += out.shape[0];
  }
}

}  // namespace hopsize::cli
