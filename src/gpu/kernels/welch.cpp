#include "gpu/kernels/welch.hpp"

#include <algorithm>

#include "gpu/kernels/analysis.hpp"

namespace hopsize::gpu {
namespace {

/// The slot that a group's run belongs to.
Floats own_slot(Builder& builder, int bins, const GroupPlace& place) {
  return builder.binding<float>("slots", ir::Space::output) +
         (place.clip * builder.parameter("slots_per_clip") + place.part) * bins;
}

bool takes_plain_powers(const Fusion& fusion) {
  const auto* power = std::get_if<stage::Power>(&fusion.stages.back());
  return fusion.stages.size() == 2 && power != nullptr && power->exponent == 2 &&
         power->epsilon == 0;
}

Float sum_of_frames(const Sheet& powers, Int bin) {
  std::vector<Float> terms(powers.frames);
  for (int frame = 0; frame < powers.frames; ++frame) {
    terms[frame] = powers.load(frame, bin).re;
  }
  return sum_of(terms);
}

}  // namespace

int frames_in_run(const TileShape& shape, int hop) {
  // Few enough additions that a run's plain sum loses nothing, and few enough samples to bind.
  return shape.frames * std::clamp(std::min(128, (1 << 18) / hop) / shape.frames, 1, 16);
}

TileKernel welch_kernel(const Fusion& fusion, const TileShape& shape, const Limits& limits) {
  Group group("sum_powers", shape, limits);
  Builder& builder = group.builder;
  const stage::Frame& frame = frame_of(fusion);
  const int bins = frame.bins();
  const GroupPlace place(builder);
  const Int stored = builder.parameter("stored");
  const Int frames = builder.parameter("frames");
  const PaddedSignal signal(builder, frame, fusion.input.type, limits, place.clip,
                            {stored, stored, frames, frames});
  const Floats slot = own_slot(builder, bins, place);
  const Int begin = place.part * frames_in_run(shape, frame.hop);
  const Int end = min(begin + frames_in_run(shape, frame.hop), frames);
  const auto for_each_tile = [&](const std::function<void(ForwardTransform&, Int)>& add) {
    builder.repeat("tile_number", (end - begin + (shape.frames - 1)) / shape.frames, [&](Int tile) {
      const Int first_frame = (begin + tile * shape.frames).named("first_frame");
      ForwardTransform transform(group, frame, signal, first_frame, frames);
      add(transform, first_frame);
      group.barrier();
    });
  };
  if (sums_in_registers(shape) > 0 && takes_plain_powers(fusion)) {
    const BinSums sums(group, frame.n_fft);
    for_each_tile([&](const ForwardTransform& transform, Int) { sums.add(transform); });
    const Sheet powers = sums.gather();
    for_each_item(builder, bins, [&](Int bin) { slot.store(bin, sum_of_frames(powers, bin)); });
    return group.finish();
  }

  const Floats sums = group.allocate(bins);
  for_each_item(builder, bins, [&](Int bin) { sums.store(bin, 0); });
  for_each_tile([&](ForwardTransform& transform, Int first_frame) {
    Flow flow(group, fusion, place.clip, first_frame, shape.frames);
    flow_from(transform, flow);
    if (shape.frames == 1) {
      flow.for_each(shape.bins_fastest ? Flow::Order::values_fastest : Flow::Order::frames_fastest,
                    [&](Int, Int bin, const Complex& z) { sums.store(bin, sums[bin] + z.re); });
      return;
    }
    const Sheet powers = flow.gather();
    builder.comment("Each bin's sum over the tile");
    for_each_item(builder, bins,
                  [&](Int bin) { sums.store(bin, sums[bin] + sum_of_frames(powers, bin)); });
  });
  for_each_item(builder, bins, [&](Int bin) { slot.store(bin, sums[bin]); });
  return group.finish();
}

ir::Kernel power_sum_kernel(const Fusion& fusion, const Limits& limits) {
  const int bins = fusion.values.count;
  Builder builder("sum_spectra", std::min(detail::round_up(bins, kLanes), group_threads(limits)));
  const GroupPlace place(builder);
  Flow flow(builder, limits, fusion, place.clip);
  flow.read_input("spectra");
  flow.fuse(fusion.stages);
  const Floats slot = own_slot(builder, bins, place);
  builder.comment("Each bin's sum over a run of frames");
  const Int begin = place.part * kSpectraInRun;
  const Int end = min(begin + kSpectraInRun, builder.parameter("frames"));
  for_each_item(builder, bins, [&](Int bin) {
    const RunningSum sum(builder);
    builder.loop("frame", begin, end, 1, [&](Int frame) { sum.add(flow.at(frame, bin).re); });
    slot.store(bin, sum.total());
  });
  return builder.finish();
}

ir::Kernel psd_kernel(const stage::Mean& mean, Slots part, const Limits& limits) {
  Builder builder("average_slots", group_threads(limits));
  const int bins = static_cast<int>(mean.scale.size());
  const int lanes = psd_lanes(bins);
  const int own_bins = bins_in_psd_group(bins);
  const GroupPlace place(builder);
  const Int count = builder.parameter("slots_per_clip");
  const Floats slots =
      builder.binding<float>("slots", ir::Space::input) + place.clip * count * bins;
  std::optional<Tensor> totals;
  Int resume;
  Int first_lane;
  if (part != Slots::all) {
    totals.emplace(builder, "totals", ir::Space::output, TensorType{}, limits);
    resume = builder.parameter("resume");
    first_lane = builder.parameter("first_lane");
  }
  const auto for_each_lane = [&](const std::function<void(Int own_bin, Int lane, Int bin)>& body) {
    for_each_item(builder, own_bins * lanes, [&](Int item) {
      const Int own_bin = item % own_bins;
      const Int lane = (item / own_bins).named("lane");
      body(own_bin, lane, (place.part * own_bins + own_bin).named("bin"));
    });
  };
  const auto total_at = [&](Int lane, Int bin) {
    return totals->index(place.clip, 0, 2 * (lane * bins + bin));
  };
  const auto sum_lane = [&](Int lane, Int bin) {
    const RunningSum sum(builder);
    if (totals) {
      const Int at = total_at(lane, bin);
      builder.when(resume > 0 && bin < bins,
                   [&] { sum.resume(totals->load(at), totals->load(at + 1)); });
    }
    const Int first = totals ? (lane + lanes - first_lane) % lanes : lane;
    builder.loop("slot", first, select(bin < bins, count, 0), lanes,
                 [&](Int slot) { sum.add(slots[slot * bins + bin]); });
    return sum;
  };
  if (part == Slots::some) {
    for_each_lane([&](Int, Int lane, Int bin) {
      const RunningSum sum = sum_lane(lane, bin);
      const Int at = total_at(lane, bin);
      builder.when(bin < bins, [&] {
        totals->store(at, sum.total());
        totals->store(at + 1, sum.excess());
      });
    });
    return builder.finish();
  }

  const Tensor psd(builder, "psd", ir::Space::output, {}, limits);
  const Float reciprocal_frames = builder.parameter<float>("reciprocal_frames");
  const Floats scale = builder.table(mean.scale);
  builder.comment("The mean over each bin's runs of frames, scaled to the unit of the result");
  const Floats sums = builder.shared<float>("sums", own_bins * (lanes + 1));
  for_each_lane([&](Int own_bin, Int lane, Int bin) {
    const RunningSum sum = sum_lane(lane, bin);
    sums.store(own_bin * (lanes + 1) + lane, sum.total());
  });
  builder.shared_barrier();
  for_each_lane([&](Int own_bin, Int lane, Int bin) {
    builder.when(equal(lane, 0) && bin < bins, [&] {
      std::vector<Float> terms(lanes);
      for (int other = 0; other < lanes; ++other) {
        terms[other] = sums[own_bin * (lanes + 1) + other];
      }
      psd.store(psd.index(place.clip, 0, bin), sum_of(terms) * reciprocal_frames * scale[bin]);
    });
  });
  return builder.finish();
}

}  // namespace hopsize::gpu
