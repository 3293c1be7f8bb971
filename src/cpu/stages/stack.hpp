#pragma once

#include <algorithm>

#include "cpu/cells.hpp"

namespace hopsize::cpu {

/// Lays the earlier pass's frames end to end, so that each stack is one run of scalars.
template <class T>
class StackSource final : public Source<T> {
 public:
  StackSource(const Pipeline<T>& pipeline, int pass, const Job& job, Worker<T>& earlier,
              Scratch& scratch)
      : pipeline_(pipeline),
        pass_(pass),
        reach_(pipeline.plan.passes()[pass].reach),
        width_(pipeline.plan.passes()[pass].input.count),
        lanes_(pipeline.simd.lanes),
        job_(job),
        earlier_(earlier),
        rows_(scratch.take<T>((reach_.needs({0, lanes_}).size() + lanes_) * width_)),
        tile_(scratch.take<T>((reach_.span * width_ + kGroup) * lanes_)) {}

  Vectors<T> read(const Tile& tile) override {
    const Range wanted = reach_.needs({tile.first, tile.first + tile.frames});
    const auto row = [&](std::int64_t frame) { return rows_ + (frame - wanted.begin) * width_; };
    std::int64_t known = wanted.begin;
    if (tile.clip == clip_ && wanted.begin > held_.begin && wanted.begin < held_.end) {
      known = held_.end;
      std::copy(rows_ + (wanted.begin - held_.begin) * width_, rows_ + held_.size() * width_,
                rows_);
    }
    const std::int64_t length = job_.extent_into(pipeline_.plan, pass_, tile.clip).length;
    for_each_tile(tile.clip, Range{known, wanted.end}.within({0, length}), lanes_,
                  [&](const Tile& frames) {
                    pipeline_.simd.scatter(earlier_.compute(frames).values.data, width_,
                                           runs_from(row(frames.first), width_, lanes_).data());
                  });
    for (std::int64_t frame = known; frame < wanted.end; ++frame) {
      if (frame < 0 || frame >= length) {
        std::copy_n(row(frame < 0 ? 0 : length - 1), width_, row(frame));
      }
    }
    clip_ = tile.clip;
    held_ = wanted;
    const int count = static_cast<int>(reach_.span) * width_;
    pipeline_.simd.gather(runs_from<const T>(rows_, reach_.hop * width_, tile.frames).data(), count,
                          0, {count}, tile_);
    return {tile_, count};
  }

 private:
  const Pipeline<T>& pipeline_;
  int pass_;
  const detail::Reach& reach_;
  int width_;
  int lanes_;
  const Job& job_;
  Worker<T>& earlier_;
  T* rows_;
  T* tile_;
  /// What the rows hold.
  std::int64_t clip_ = -1;
  Range held_;
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Stack& /*stack*/, const Values& /*input*/) {
  pipeline.passes.back().open = [&pipeline, pass = static_cast<int>(pipeline.passes.size()) - 1](
                                    const Job& job, Worker<T>* earlier,
                                    Scratch& scratch) -> Source<T>& {
    return scratch.make<StackSource<T>>(pipeline, pass, job, *earlier, scratch);
  };
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Unstack& stack, const Values& input) {
  add_by_clip(pipeline, [&stack, width = input.count / stack.frames](Cells<const T> stacks, auto,
                                                                     Cells<T> out) {
    out.fill([](std::int64_t, std::int64_t) { return 0; });
    stacks.for_each([&](std::int64_t item, std::int64_t value) {
      out(item * stack.stride + value / width, value % width) += stacks(item, value);
    });
  });
}

}  // namespace hopsize::cpu
