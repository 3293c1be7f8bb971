#pragma once

#include "cpu/framer.hpp"
#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

template <class T>
struct TransformTables {
  const stage::Transform& transform;
  /// If that comes next, the transform gives squared magnitudes.
  const stage::Power* power;
  /// No later stage of the pass needs a tile.
  bool ends_pass;
  ForwardFft<T> fft;
};

template <class T>
class TransformSource final : public Source<T> {
 public:
  TransformSource(const Simd<T>& simd, const TransformTables<T>& tables, const Samples<T>& samples,
                  Scratch& scratch)
      : tables_(tables), framer_(simd, tables.transform, &tables.fft, samples, scratch) {}

  Vectors<T> read(const Tile& tile) override {
    return {framer_.spectra(tile), tables_.transform.bins() * (tables_.power ? 1 : 2)};
  }

  [[nodiscard]] bool is_silent(const Tile& tile) const override { return framer_.is_silent(tile); }

  bool write_frames(const Tile& tile, const TileWriter<T>& writer) override {
    if (!tables_.fft.in_frame || !tables_.ends_pass || !writer.takes_whole_frames() ||
        is_silent(tile)) {
      return false;
    }
    const stage::Power power = tables_.power ? *tables_.power : stage::Power{};
    writer.prefetch(tile, framer_.prefetcher());
    framer_.spectra(tile, writer.targets(tile).data(), static_cast<T>(power.epsilon),
                    power.exponent / 2);
    return true;
  }

  Prefetcher* prefetcher() override { return &framer_.prefetcher(); }

 private:
  const TransformTables<T>& tables_;
  Framer<T> framer_;
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Transform& transform, const Values& /*input*/) {
  const detail::Pass& pass = pipeline.planned();
  const auto* power = pass.find<stage::Power>();
  const bool ends_pass = pass.stages.size() == (power && power->floor == 0 ? 2U : 1U);
  const bool needs_tile = !ends_pass || pipeline.plan.template find<stage::Mean>() != nullptr;
  const BinForm form = power ? BinForm::power : BinForm::complex;
  pipeline.frame_size = transform.n_fft;
  pipeline.passes.back().open =
      [&pipeline,
       tables =
           TransformTables<T>{
               transform, power, ends_pass, {pipeline.simd, transform, form, needs_tile}}](
          const Job& job, Worker<T>*, Scratch& scratch) -> Source<T>& {
    return scratch.make<TransformSource<T>>(pipeline.simd, tables, pipeline.samples(job, scratch),
                                            scratch);
  };
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::ScaleEnds& ends, const Values& /*input*/) {
  pipeline.then({[&ends, lanes = pipeline.simd.lanes](Work<T>& work) {
    for (int bin = 0; 2 * bin <= ends.n_fft; bin += (ends.n_fft + 1) / 2) {
      T* const real = work.values.data + 2 * bin * lanes;
      std::for_each_n(real, lanes, [&](T& x) { x *= static_cast<T>(ends.factor); });
    }
  }});
}

}  // namespace hopsize::cpu
