#include "gpu/kernels/analysis.hpp"

#include <algorithm>
#include <optional>

#include "gpu/kernels/feature_store.hpp"
#include "gpu/kernels/filterbank.hpp"
#include "gpu/kernels/forward_transform.hpp"
#include "gpu/kernels/running_maximum.hpp"

namespace hopsize::gpu {
namespace {

/// The logarithm, and as much of the clamp as is known yet.
class Compressor {
 public:
  Compressor(Tile& tile, const detail::AnalysisPlan& plan,
             const std::optional<RunningMaximum>& maximum)
      : builder_(tile.builder),
        honours_nans_(tile.limits.honours_nans),
        plan_(plan),
        maximum_(maximum),
        lowest_(maximum ? maximum->lowest() : 0) {
    for (const Filter& filter : plan.filters) {
      may_be_negative_ |= std::ranges::any_of(filter.weights, [](double w) { return w < 0; });
    }
  }

  [[nodiscard]] Complex operator()(const Complex& z) const {
    if (!plan_.log) {
      return z;
    }
    const detail::LogPlan& log = *plan_.log;
    // A literal logarithm would be the host's, and perhaps not finite.
    Float x =
        (z.re.is_literal() ? builder_.variable("empty", z.re).get() : z.re) + literal(log.epsilon);
    if (may_be_negative_) {
      x = at_least(x, literal(log.floor));
    } else if (log.floor > log.epsilon) {
      x = unsigned_at_least(x, literal(log.floor));
    }
    const Float y = fma(log2(x), literal(log.scale), literal(log.offset)).named("level");
    if (!maximum_) {
      return {y, 0};
    }
    maximum_->count(y);
    return {honours_nans_ ? select(y < lowest_, lowest_, y) : at_least(y, lowest_), 0};
  }

 private:
  Builder& builder_;
  bool honours_nans_;
  const detail::AnalysisPlan& plan_;
  const std::optional<RunningMaximum>& maximum_;
  Float lowest_;
  bool may_be_negative_ = false;
};

void store_frames(Tile& tile, const detail::FramingPlan& plan, const PaddedSignal& signal,
                  const Clip& clip, const FeatureStore& out) {
  const int columns = plan.n_fft / tile.shape.column_radix;
  for_each_column(tile, plan, signal, out.first_frame(), clip.frames,
                  [&](Int slot, Int column, auto x, auto window) {
                    const Int frame = frame_in_slot(tile.shape, slot);
                    tile.builder.when(frame < out.frames(), [&] {
                      for (int row = 0; row < tile.shape.column_radix; ++row) {
                        out.store(frame, column + row * columns, {x[row] * window[row], 0});
                      }
                    });
                  });
}

void store_features(Tile& tile, const detail::AnalysisPlan& plan, ForwardTransform& transform,
                    const Compressor& compress, const FeatureStore& out) {
  const int parts = plan.spectrum == Spectrum::complex ? 2 : 1;
  const Measure measure = [&](const Complex& z) {
    if (parts == 2) {
      return z;
    }
    return Complex{power_of(squared_magnitude(z, literal(plan.power_epsilon)), plan.power / 2), 0};
  };
  const std::span<const double> dct = clamps(plan) ? std::span<const double>() : plan.dct;
  const bool in_result_order = tile.shape.bins_fastest != out.frames_contiguous();
  const BinSink store = [&](Int frame, Int value, const Complex& z) {
    out.store(frame, value, compress(z));
  };

  if (plan.filters.empty() && dct.empty() && in_result_order) {
    transform.finish(measure, parts, out.frames(), store);
    return;
  }
  const Sheet bins = transform.finish_in_workspace(measure, parts);
  const Filterbank filterbank(tile, plan.filters);
  const auto for_each_band = [&](bool frames_fastest, const BinSink& sink) {
    if (plan.filters.empty()) {
      for_each_cell(tile.builder, {bins.frames, out.frames(), bins.values, frames_fastest},
                    [&](Int frame, Int bin) { sink(frame, bin, bins.load(frame, bin)); });
    } else {
      filterbank.apply(bins, out.frames(), [&](Int frame, Int band, Float value) {
        sink(frame, band, {value, 0});
      });
    }
  };

  if (dct.empty() && (out.frames_contiguous() || plan.filters.empty())) {
    for_each_band(out.frames_contiguous(), store);
    return;
  }
  Sheet bands(bins.frames, plan.bands(), 1, tile.limits);
  bands.memory = tile.recycle(bands.words());
  for_each_band(
      true, [&](Int frame, Int band, const Complex& z) { bands.store(frame, band, compress(z)); });
  tile.barrier();
  out.store(bands, dct);
}

}  // namespace

TileRequest tile_request(const detail::AnalysisPlan& plan, TensorType out) {
  const TileUse use = plan.filters.empty()       ? TileUse::spectra
                      : plan.filters.size() < 16 ? TileUse::bands
                                                 : TileUse::filterbank;
  return {plan.framing.n_fft, plan.framing.hop, use, out.unit_axis == 1};
}

TileKernel analysis_kernel(const detail::AnalysisPlan& plan, DataType signal_type,
                           TensorType out_type, const TileShape& shape, const Limits& limits) {
  Tile tile("analyse", shape, limits);
  Builder& builder = tile.builder;
  const GroupPlace place =
      clamps(plan) ? GroupPlace(builder, tiles_in_turn(shape)) : GroupPlace(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const PaddedSignal signal(builder, plan.framing, signal_type, limits, place.clip, clip);
  const FeatureStore out(builder, out_type, limits, shape.frames, place, clip);

  if (plan.spectrum == Spectrum::none) {
    store_frames(tile, plan.framing, signal, clip, out);
  } else {
    std::optional<RunningMaximum> maximum;
    if (clamps(plan)) {
      maximum.emplace(tile, *plan.log, place, out.frames());
    }
    ForwardTransform transform(tile, plan.framing, signal, out.first_frame(), clip.live_frames);
    store_features(tile, plan, transform, Compressor(tile, plan, maximum), out);
    if (maximum) {
      maximum->publish();
    }
  }
  out.fill_rest(clamps(plan) ? plan.bands() : plan.values(), plan.fill);
  return tile.finish();
}

}  // namespace hopsize::gpu
