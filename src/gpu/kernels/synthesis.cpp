#include "gpu/kernels/synthesis.hpp"

#include <algorithm>
#include <optional>

#include "gpu/kernels/flow.hpp"
#include "gpu/kernels/inverse_transform.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {
namespace {

using stage::InverseTransform;

int overlapping_frames(const InverseTransform& plan) {
  return static_cast<int>(plan.reach.overlap());
}

/// Divides finished sums by the window's envelope and stores those that the result includes.
class SampleStore {
 public:
  SampleStore(Builder& builder, const InverseTransform& plan, const Limits& limits, Int clip,
              Int frames, Int first_hop)
      : builder_(builder),
        plan_(plan),
        out_(builder, "out", ir::Space::output, {}, limits),
        first_position_(builder.parameter("first_position")),
        row_(out_.index(clip, 0, 0)),
        frames_(frames),
        begin_(max(first_hop * plan.hop - first_position_, 0).named("begin")),
        end_(builder.parameter("length")) {
    std::vector<double> squares;
    std::vector<double> gains(plan.hop);
    for (const double value : plan.window) {
      gains[squares.size() % plan.hop] += value * value;
      squares.push_back(value * value);
    }
    for (double& gain : gains) {
      gain = gain > InverseTransform::kVanishingEnvelope ? 1 / gain : 0;
    }
    squares_ = builder.table(squares);
    gains_ = builder.table(gains);
    if (std::ranges::count(gains, static_cast<float>(gains[0]),
                           [](double gain) { return static_cast<float>(gain); }) == plan.hop) {
      level_gain_ = literal(gains[0]);
    }
  }

  /// How many hops, from this one on, hold part of the result.
  [[nodiscard]] Int hops_left(Int hop_number) const {
    return (max(end_ + first_position_ - hop_number * plan_.hop, 0) + (plan_.hop - 1)) / plan_.hop;
  }

  /// Whether these hops lie wholly in the result, each under all of its frames.
  [[nodiscard]] Bool is_interior(Int first_hop, int hops) const {
    const Int first = sample_at(first_hop, 0);
    return first_hop >= overlapping_frames(plan_) && first_hop + hops <= frames_ &&
           first >= begin_ && first + hops * plan_.hop <= end_;
  }

  void store_interior(Int first_hop, Int phase, std::span<const Float> sums) const {
    const Int first = row_ + sample_at(first_hop, phase);
    const Float factor = gain(phase);
    for (int step = 0; step < std::ssize(sums); ++step) {
      out_.store(first + step * plan_.hop, sums[step] * factor);
    }
  }

  void store(Int hop_number, Int phase, Float sum) const {
    const Int sample = sample_at(hop_number, phase);
    builder_.when(sample >= begin_ && sample < end_, [&] {
      const Mutable<float> result = builder_.variable("result", sum * gain(phase));
      if (plan_.divides) {
        builder_.when(hop_number < overlapping_frames(plan_) || hop_number >= frames_,
                      [&] { result.set(divide_near_end(hop_number, phase, sum)); });
      }
      out_.store(row_ + sample, result.get());
    });
  }

 private:
  [[nodiscard]] Int sample_at(Int hop_number, Int phase) const {
    return (hop_number * plan_.hop + phase - first_position_).named("sample");
  }

  /// The reciprocal of the envelope where every overlapping frame exists.
  [[nodiscard]] Float gain(Int phase) const {
    return !plan_.divides ? Float(1) : level_gain_ ? *level_gain_ : gains_[phase].named("gain");
  }

  [[nodiscard]] Float divide_near_end(Int hop_number, Int phase, Float sum) const {
    const RunningSum envelope(builder_);
    const Int end = min((hop_number + 1) * plan_.hop, plan_.win_length());
    builder_.loop("index", max(hop_number + 1 - frames_, 0) * plan_.hop + phase, end, plan_.hop,
                  [&](Int index) { envelope.add(squares_[index]); });
    const Float total = envelope.total();
    return select(total > literal(InverseTransform::kVanishingEnvelope), sum / total, 0);
  }

  Builder& builder_;
  const InverseTransform& plan_;
  Tensor out_;
  Int first_position_;
  Int row_;
  Int frames_;
  Int begin_;
  Int end_;
  Floats squares_;
  Floats gains_;
  std::optional<Float> level_gain_;
};

/// Gathers each sample from the frames over it, in rising order, so that its bits do not depend
/// on where tiles begin. Sums that later frames will add to are carried to the next tile.
class OverlapAdd {
 public:
  OverlapAdd(Group& group, const InverseTransform& plan, const SampleStore& out)
      : group_(group),
        plan_(plan),
        out_(out),
        overlap_(overlapping_frames(plan)),
        by_phase_(adds_by_phase(group.shape, plan.hop, overlap_ + 1)) {
    for (int part = 0; part < (by_phase_ ? overlap_ : 1); ++part) {
      carry_.push_back(group.allocate(by_phase_ ? plan.hop : 2 * overlap_ * plan.hop));
    }
    for_each_item(group.builder, by_phase_ ? plan.hop : overlap_ * plan.hop, [&](Int item) {
      for (const Floats& part : carry_) {
        part.store(item, 0);
      }
    });
  }

  void add_tile(Int tile_number, Int first_frame) const {
    group_.builder.comment("Overlap-add");
    if (by_phase_) {
      add_by_phase(first_frame);
    } else {
      add_by_sample(tile_number & 1, first_frame);
    }
    group_.barrier();
  }

  /// Stores the `hops` that follow the clip's last frame, after this many tiles.
  void flush(Int tiles, Int first_hop, Int hops) const {
    Builder& builder = group_.builder;
    const int hop = plan_.hop;
    builder.loop("position", builder.thread_id(), hops * hop, builder.threads(), [&](Int position) {
      const Mutable<float> sum = builder.variable<float>("sum", 0);
      const int length = by_phase_ ? hop : overlap_ * hop;
      const Int half = by_phase_ ? 0 : (tiles & 1) * length;
      for (int part = 0; part < std::ssize(carry_); ++part) {
        const Int place = position + -part * length;
        builder.when(place >= 0 && place < length, [&] { sum.set(carry_[part][half + place]); });
      }
      out_.store(first_hop + position / hop, position % hop, sum.get());
    });
  }

 private:
  [[nodiscard]] Float windowed_sample(Int slot, Int index, int later = 0) const {
    return windowed_cell(group_, plan_, index, later)[group_.slot_offset(slot)];
  }

  /// A thread takes the same phase of every hop, so it alone touches that part of the carry.
  void add_by_phase(Int first_frame) const {
    Builder& builder = group_.builder;
    const int hop = plan_.hop;
    // Loads from scratch memory are slow, and wait for earlier stores.
    const int batch = group_.shape.room == Room::shared
                          ? 1
                          : copies(group_.limits, std::clamp(hop / builder.threads(), 1,
                                                             std::max(24 / (overlap_ + 1), 1)));
    const int threads = builder.threads();
    builder.loop("first_phase", builder.thread_id(), hop, batch * threads, [&](Int first) {
      const auto exists = [&](int own) {
        return own == 0 ? Bool(true) : first < hop - own * threads;
      };
      std::vector<std::vector<Float>> sums(batch);
      for (int own = 0; own < batch; ++own) {
        sums[own] = sum_phase(select(exists(own), first + own * threads, first));
      }
      for (int own = 0; own < batch; ++own) {
        builder.when(exists(own),
                     [&] { store_phase(first_frame, first + own * threads, sums[own]); });
      }
    });
  }

  /// One sum for each of the tile's hops, and then the next carry.
  [[nodiscard]] std::vector<Float> sum_phase(Int phase) const {
    const int hop = plan_.hop;
    std::vector<Float> sums(group_.shape.frames + overlap_);
    for (int step = 0; step < overlap_; ++step) {
      sums[step] = carry_[step][phase];
    }
    const int last_room = plan_.win_length() - overlap_ * hop;
    for (int slot = 0; slot < group_.shape.frames; ++slot) {
      for (int step = 0; step <= overlap_; ++step) {
        const Bool reaches = step < overlap_ || last_room == hop ? Bool(true) : phase < last_room;
        const Float term = windowed_sample(slot, select(reaches, phase, 0), step * hop);
        sums[slot + step] = sums[slot + step] + select(reaches, term, 0);
      }
    }
    return sums;
  }

  void store_phase(Int first_frame, Int phase, std::vector<Float> sums) const {
    const int frames = group_.shape.frames;
    for (int step = 0; step < overlap_; ++step) {
      carry_[step].store(phase, sums[frames + step]);
    }
    sums.resize(frames);
    group_.builder.when(
        out_.is_interior(first_frame, frames),
        [&] { out_.store_interior(first_frame, phase, sums); },
        [&] { store_near_end(first_frame, phase, sums); });
  }

  /// Rare and long-winded, so it runs as a loop, through cells that only this thread reads.
  void store_near_end(Int first_frame, Int phase, std::span<const Float> sums) const {
    const Floats cell = windowed_cell(group_, plan_, phase);
    for (int slot = 0; slot < std::ssize(sums); ++slot) {
      cell.store(group_.slot_offset(slot), sums[slot]);
    }
    group_.builder.loop("slot", 0, group_.shape.frames, 1, [&](Int slot) {
      out_.store(first_frame + slot, phase, cell[group_.slot_offset(slot)]);
    });
  }

  /// Any thread takes any sample, so the carry alternates between two halves.
  void add_by_sample(Int half, Int first_frame) const {
    Builder& builder = group_.builder;
    const int hop = plan_.hop;
    const int finished = group_.shape.frames * hop;
    const int carried = overlap_ * hop;
    for_each_item(builder, finished + carried, [&](Int position) {
      const Mutable<float> sum = builder.variable<float>("sum", 0);
      builder.when(position < carried, [&] { sum.set(carry_[0][half * carried + position]); });
      const Int first_slot = max(position + (hop - plan_.win_length()), 0) / hop;
      builder.loop(
          "slot", first_slot, min(position / hop + 1, group_.shape.frames), 1,
          [&](Int slot) { sum.set(sum.get() + windowed_sample(slot, position - slot * hop)); });
      const Int phase = position % hop;
      builder.when(
          position < finished, [&] { out_.store(first_frame + position / hop, phase, sum.get()); },
          [&] { carry_[0].store((1 - half) * carried + position + -finished, sum.get()); });
    });
  }

  Group& group_;
  const InverseTransform& plan_;
  const SampleStore& out_;
  int overlap_;
  bool by_phase_;
  /// By phase, each hop lies apart, so that as many as fit lie in shared memory.
  std::vector<Floats> carry_;
};

/// A group waits for its bins with nothing else to do, unless they are in the cache. Short runs of
/// frames, or rows in scratch memory, would only push out what it still needs.
void prefetch_tile(Group& group, const Fusion& fusion, const Flow::Cell& bins, Int first_frame) {
  if (!group.limits.prefetches || fusion.input.unit_axis != 2 ||
      group.shape.room == Room::scratch) {
    return;
  }
  Builder& builder = group.builder;
  const int in_line = 4 * kLineWords / size_of(fusion.input.type);
  const int lines = detail::ceil_div(fusion.values.count, in_line);
  for_each_step(
      builder, builder.thread_id(), lines * group.shape.frames, builder.threads(), kLoadsInFlight,
      [&](Int line) {
        builder.prefetch([&] { bins(first_frame + line / lines, line % lines * in_line); });
      });
}

}  // namespace

TileKernel synthesis_kernel(const Fusion& fusion, const TileShape& shape, const Limits& limits) {
  const auto& plan = std::get<InverseTransform>(fusion.stages.back());
  Group group("synthesize", shape, limits);
  Builder& builder = group.builder;
  const GroupPlace place(builder);
  Flow bins(builder, limits, fusion, place.clip);
  bins.read_input("spectra");
  const Flow::Cell stored_bins = bins.at;
  bins.fuse(fusion.stages.first(fusion.stages.size() - 1));
  const Int frames = builder.parameter("frames");
  const Int tiles = builder.parameter("tiles");
  const int overlap = overlapping_frames(plan);
  const Int first_hop =
      builder.parameter("first_hop") + place.part * (tiles * shape.frames - overlap);
  const SampleStore out(builder, plan, limits, place.clip, frames, first_hop);
  const OverlapAdd overlap_add(group, plan, out);

  // Tiles before the clip's first frame add nothing, and those after its last only pass sums on.
  const Int skipped = min(max(overlap - first_hop, 0), overlap) / shape.frames;
  const Int start = (first_hop + skipped * shape.frames - overlap).named("start");
  const Int end = first_hop + min(out.hops_left(first_hop), tiles * shape.frames - overlap);
  const Int count = (max(min(end, frames) - start, 1) + (shape.frames - 1)) / shape.frames;
  builder.repeat("tile_number", count, [&](Int tile_number) {
    const Int first_frame = (start + tile_number * shape.frames).named("first_frame");
    const Int later = first_frame + shape.frames;
    inverse_transform(
        group, plan,
        [&](Int slot) { return first_frame + slot >= 0 && first_frame + slot < frames; },
        [&](Int slot, Int bin) { return bins.at(first_frame + slot, bin); },
        [&] {
          builder.when(tile_number + 1 < count && later >= 0 && later + shape.frames <= frames,
                       [&] { prefetch_tile(group, fusion, stored_bins, later); });
        });
    overlap_add.add_tile(tile_number, first_frame);
  });
  const Int next = start + count * shape.frames;
  overlap_add.flush(count, next, end - next);
  return group.finish();
}

}  // namespace hopsize::gpu
