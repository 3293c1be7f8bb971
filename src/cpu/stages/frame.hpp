#pragma once

#include <vector>

#include "cpu/cells.hpp"
#include "cpu/framer.hpp"

namespace hopsize::cpu {

template <class T>
class FrameSource final : public Source<T> {
 public:
  FrameSource(const Simd<T>& simd, const stage::Frame& frame, const Samples<T>& samples,
              Scratch& scratch)
      : framer_(simd, frame, nullptr, samples, scratch), n_fft_(frame.n_fft) {}

  Vectors<T> read(const Tile& tile) override { return {framer_.frames(tile), n_fft_}; }

 private:
  Framer<T> framer_;
  int n_fft_;
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Frame& frame, const Values& /*input*/) {
  const Simd<T>& simd = pipeline.simd;
  pipeline.frame_size = frame.n_fft;
  pipeline.passes.back().open = [&](const Job& job, Worker<T>*, Scratch& scratch) -> Source<T>& {
    return scratch.make<FrameSource<T>>(simd, frame, pipeline.samples(job, scratch), scratch);
  };
  const std::vector<T> zeros(frame.n_fft);
  std::vector<T> window = zeros;
  std::ranges::copy(frame.window, window.begin() + frame.window_offset);
  pipeline.then({[&simd, zeros, window](Work<T>& work) {
    simd.standardize(work.values.data, {work.values.count, simd.lanes, 0, simd.lanes}, true,
                     zeros.data(), window.data());
  }});
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Unpad& unpad, const Values& input) {
  add_by_clip(pipeline, [&unpad, input](Cells<const T> padded, auto, Cells<T> out) {
    const Range all = {unpad.first, unpad.first + padded.items()};
    const Range inside = all.within({0, out.items()});
    out.fill([&](std::int64_t item, std::int64_t value) {
      return item >= inside.begin && item < inside.end ? padded(item - unpad.first, value) : 0;
    });
    if (unpad.pad_mode == PadMode::constant || out.items() == 0) {
      return;
    }
    for (const Range& padding : {Range{all.begin, inside.begin}, Range{inside.end, all.end}}) {
      for (std::int64_t position = padding.begin; position < padding.end; ++position) {
        const std::int64_t item = repeated_sample(position, out.items(), unpad.pad_mode);
        for (int value = 0; value < input.count; ++value) {
          out(item, value) += padded(position - unpad.first, value);
        }
      }
    }
  });
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Unemphasize& stage, const Values& /*input*/) {
  add_by_clip(pipeline,
              [factor = static_cast<T>(stage.coefficient)](Cells<const T> x, auto, Cells<T> out) {
                out.fill([&](std::int64_t item, std::int64_t /*value*/) {
                  const T later = factor != 0 && item + 1 < x.items() ? factor * x(item + 1) : 0;
                  return item < x.items() ? x(item) - later : 0;
                });
              });
}

}  // namespace hopsize::cpu
