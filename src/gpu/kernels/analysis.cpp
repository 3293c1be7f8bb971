#include "gpu/kernels/analysis.hpp"

#include <optional>

#include "gpu/kernels/running_maximum.hpp"
#include "gpu/stages/power.hpp"

namespace hopsize::gpu {

namespace {

void store_frames(Group& group, const stage::Frame& plan, const PaddedSignal& signal,
                  const Clip& clip, const FeatureStore& out) {
  const int columns = group.shape.columns();
  for_each_column(group, plan, signal, out.first_frame(), clip.frames,
                  [&](Int slot, Int column, auto x, auto window) {
                    const Int frame = frame_in_slot(group.shape, slot);
                    group.builder.when(frame < out.frames(), [&] {
                      for (int row = 0; row * columns < plan.n_fft; ++row) {
                        const int room = plan.n_fft - row * columns;
                        group.builder.when(room >= columns ? Bool(true) : column < room, [&] {
                          out.store(frame, column + row * columns, {x[row] * window[row], 0});
                        });
                      }
                    });
                  });
}

/// A filterbank that ends below the Nyquist frequency spares the last pass some of its results.
int wanted_bins(const Fusion& fusion, const TileShape& shape) {
  const stage::Frame& frame = frame_of(fusion);
  const int wanted = detail::round_up(detail::bins_used(fusion.stages, frame.bins()),
                                      std::max(frame.n_fft / shape.row_radices.back(), 1));
  return shape.leaves_out_bins_from(wanted) ? wanted : frame.bins();
}

bool gathers_spectra(const Fusion& fusion) {
  return detail::find_stage<stage::Describe>(fusion.stages) != nullptr ||
         detail::find_stage<stage::Phasor>(fusion.stages) != nullptr ||
         detail::find_stage<stage::Pitches>(fusion.stages) != nullptr ||
         detail::find_stage<stage::ComplexFilterbank>(fusion.stages) != nullptr;
}

}  // namespace

const stage::Frame& frame_of(const Fusion& fusion) {
  const auto* transform = std::get_if<stage::Transform>(fusion.stages.data());
  return transform != nullptr ? *transform : std::get<stage::Frame>(fusion.stages[0]);
}

TileRequest tile_request(const Fusion& fusion) {
  const auto* filterbank = detail::find_stage<stage::Filterbank>(fusion.stages);
  const TileUse use = filterbank == nullptr             ? TileUse::spectra
                      : filterbank->filters.size() < 16 ? TileUse::bands
                                                        : TileUse::filterbank;
  return {.n_fft = frame_of(fusion).n_fft,
          .hop = frame_of(fusion).hop,
          .use = use,
          .frames_contiguous = fusion.out.unit_axis == 1,
          .parts = detail::find_stage<stage::Power>(fusion.stages) != nullptr ? 1 : 2,
          .gathered_words =
              gathers_spectra(fusion) ? values_after(fusion.stages, fusion.values).scalars() : 0};
}

void flow_from(ForwardTransform& transform, Flow& flow) {
  // The power is taken in registers, which halves what the workspace has to hold.
  const auto* power = detail::find_stage<stage::Power>(flow.fusion.stages);
  const int parts = power != nullptr ? 1 : 2;
  const Measure measure = [power](const Complex& z) { return power ? raised(z, *power) : z; };
  const std::span own = flow.fusion.stages.first(3 - parts);
  flow.values = values_after(own, flow.values);
  flow.gather_directly = [&transform, measure, parts] {
    return transform.finish_in_workspace(measure, parts);
  };
  flow.weigh_directly = [&transform, &flow, measure](std::span<const Filter> filters) {
    if (!transform.can_weigh(filters)) {
      return false;
    }
    flow.builder.comment_once("The filterbank, weighed into the transform's last pass");
    flow.read_from(static_cast<int>(filters.size()),
                   [sum = transform.weigh(measure, filters)](Int frame, Int band) {
                     return Complex{sum(frame, band), 0};
                   });
    return true;
  };
  flow.visit = [&transform, &flow, measure, parts](Flow::Order order, const Flow::Sink& sink) {
    const bool values_fastest = order == Flow::Order::values_fastest;
    if (order != Flow::Order::into_workspace && flow.group->shape.bins_fastest == values_fastest) {
      transform.finish(measure, parts, flow.frames, sink);
      return;
    }
    const Sheet bins = transform.finish_in_workspace(measure, parts);
    for_each_cell(flow.builder, {bins.frames, flow.frames, bins.values, !values_fastest},
                  [&](Int frame, Int bin) { sink(frame, bin, bins.load(frame, bin)); });
  };
  flow.fuse(flow.fusion.stages.subspan(own.size()));
}

TileKernel analysis_kernel(const Fusion& fusion, const stage::Clamp* clamp, const TileShape& shape,
                           const Limits& limits) {
  const stage::Frame& frame = frame_of(fusion);
  Group group("analyze", shape, limits);
  Builder& builder = group.builder;
  const GroupPlace place = clamp ? GroupPlace(builder, tiles_in_turn(shape)) : GroupPlace(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const PaddedSignal signal(builder, frame, fusion.input.type, limits, place.clip, clip);
  const FeatureStore out(builder, fusion.out, limits, shape.frames, place, clip);
  const bool transforms = std::holds_alternative<stage::Transform>(fusion.stages[0]);
  if (!transforms && fusion.stages.size() == 1) {
    store_frames(group, frame, signal, clip, out);
    out.fill_rest(frame.n_fft, fusion.fill);
    return group.finish();
  }
  std::optional<RunningMaximum> maximum;
  if (clamp != nullptr) {
    maximum.emplace(group, *clamp, place, out.frames());
  }
  std::optional<ForwardTransform> transform;
  Flow flow(group, fusion, place.clip, out.first_frame(), out.frames());
  flow.signal = &signal;
  flow.extent = clip;
  if (transforms) {
    flow_from(transform.emplace(group, frame, signal, out.first_frame(), clip.live_frames,
                                wanted_bins(fusion, shape)),
              flow);
  } else {
    flow.fuse(fusion.stages.subspan(1));
  }
  if (maximum) {
    maximum->raise(flow);
  }
  flow.store(out);
  if (maximum) {
    maximum->publish();
  }
  out.fill_rest(flow.values.count, fusion.fill);
  return group.finish();
}

}  // namespace hopsize::gpu
