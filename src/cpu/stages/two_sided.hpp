#pragma once

#include "cpu/pipeline.hpp"
#include "cpu/signal_spectra.hpp"

namespace hopsize::cpu {

/// Of one signal.
template <class T>
class TwoSidedSource final : public Source<T> {
 public:
  TwoSidedSource(const Simd<T>& simd, const stage::Transforms& plan, const ForwardFft<T>& fft,
                 const Job& job, Scratch& scratch)
      : spectra_(simd, plan, fft, job, scratch),
        is_in_frame_(fft.in_frame != nullptr),
        tile_{scratch.take<T>(2 * plan.n_fft * simd.lanes), 2 * plan.n_fft} {}

  Vectors<T> read(const Tile& tile) override {
    spectra_.read(tile, 0, tile_.data);
    return tile_;
  }

  bool write_frames(const Tile& tile, const TileWriter<T>& writer) override {
    if (!is_in_frame_ || !writer.takes_whole_frames()) {
      return false;
    }
    spectra_.write(tile, writer.targets(tile));
    return true;
  }

 private:
  SignalSpectra<T> spectra_;
  bool is_in_frame_;
  Vectors<T> tile_;
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Transforms& plan, const Values& /*input*/) {
  pipeline.frame_size = plan.n_fft;
  // A Cross has the spectra written straight into its own memory.
  if (pipeline.plan.statistic_pass()) {
    return;
  }
  pipeline.passes.back().open = [&simd = pipeline.simd, &plan,
                                 fft = ForwardFft<T>(pipeline.simd, plan, BinForm::complex, false)](
                                    const Job& job, Worker<T>*, Scratch& scratch) -> Source<T>& {
    return scratch.make<TwoSidedSource<T>>(simd, plan, fft, job, scratch);
  };
}

}  // namespace hopsize::cpu
