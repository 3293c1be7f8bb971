#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>

#include "cpu/source.hpp"
#include "cpu/tile_writer.hpp"
#include "engine/job.hpp"

namespace hopsize::cpu {

using detail::Job;

/// A tile on its way through a pass.
template <class T>
struct Work {
  const Job& job;
  Tile tile = {};
  Vectors<T> values = {};
  /// The present step's own, and where it may also store its values.
  T* buffer = nullptr;
  Outlet<T> outlet = {};
  /// The largest value that is not NaN, if the last step came across it.
  std::optional<T> largest = {};
};

/// What a stage does to each tile. Threads share it.
template <class T>
struct Step {
  std::function<void(Work<T>&)> apply;
  int buffer_vectors = 0;
  bool uses_outlet = false;
};

/// One thread's way through a pass. It lives in scratch memory, and allocates nothing.
template <class T>
class Worker {
 public:
  Worker(std::span<const Step<T>> steps, int lanes, Source<T>& source, const Job& job,
         Scratch& scratch)
      : steps_(steps), source_(source), buffers_(scratch.take<T*>(steps.size())), work_{job} {
    std::ranges::transform(steps, buffers_, [&](const Step<T>& step) {
      return scratch.take<T>(step.buffer_vectors * lanes);
    });
  }

  /// The values last until the next call. Those of a silent tile must be left as they are.
  const Work<T>& compute(const Tile& tile, Outlet<T> outlet = {}) {
    const bool is_silent = source_.is_silent(tile);
    work_.tile = tile;
    if (!is_silent || !holds_silence_) {
      work_.values = source_.read(tile);
      for (std::size_t index = 0; index < steps_.size(); ++index) {
        work_.buffer = buffers_[index];
        work_.outlet = index + 1 == steps_.size() ? outlet : Outlet<T>{};
        work_.largest.reset();
        steps_[index].apply(work_);
      }
    }
    holds_silence_ = is_silent;
    return work_;
  }

  const Work<T>& write_and_keep(const Tile& tile, const TileWriter<T>& writer) {
    const Outlet<T> outlet = writer.outlet(tile);
    if (outlet.first != nullptr && !steps_.empty() && steps_.back().uses_outlet &&
        !source_.is_silent(tile)) {
      return compute(tile, outlet);
    }
    if (Prefetcher* prefetcher = source_.prefetcher()) {
      writer.prefetch(tile, *prefetcher);
    }
    writer.write(tile, compute(tile).values.data);
    return work_;
  }

  void write(const Tile& tile, const TileWriter<T>& writer) {
    if (!source_.write_frames(tile, writer)) {
      write_and_keep(tile, writer);
    }
  }

  [[nodiscard]] Prefetcher* prefetcher() const { return source_.prefetcher(); }

 private:
  std::span<const Step<T>> steps_;
  Source<T>& source_;
  T** buffers_;
  Work<T> work_;
  bool holds_silence_ = false;
};

}  // namespace hopsize::cpu
