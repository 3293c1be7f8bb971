#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "gpu/kernels/flow.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// All that differs between tunings is in tables, so that they share a kernel's text.
inline void fuse(Flow& flow, const stage::ComplexFilterbank& bank) {
  Builder& builder = flow.builder;
  const Sheet bins = flow.gather();
  builder.comment("The complex filters");
  std::vector<int> firsts;
  std::vector<int> bounds = {0};
  std::vector<double> weights;
  for (const stage::ComplexFilterbank::Row& row : bank.rows) {
    firsts.push_back(row.first_bin - bounds.back());
    bounds.push_back(bounds.back() + static_cast<int>(row.weights.size()));
    for (const std::complex<double>& weight : row.weights) {
      weights.insert(weights.end(), {weight.real(), weight.imag()});
    }
  }
  flow.read_from(static_cast<int>(bank.rows.size()),
                 [&builder, bins, firsts = builder.table(firsts), bounds = builder.table(bounds),
                  weights = builder.table(weights)](Int frame, Int row) {
                   const Mutable<float> re = builder.variable<float>("re", 0);
                   const Mutable<float> im = builder.variable<float>("im", 0);
                   const Int first = firsts[row].named("first_bin");
                   builder.loop("tap", bounds[row], bounds[row + 1], 1, [&](Int tap) {
                     const Complex z = bins.load(frame, first + tap);
                     const std::vector<Float> weight =
                         bins.wide ? weights.load(2 * tap, 2)
                                   : std::vector{weights[2 * tap], weights[2 * tap + 1]};
                     re.set(fma(z.re, weight[0], fma(-z.im, weight[1], re.get())));
                     im.set(fma(z.re, weight[1], fma(z.im, weight[0], im.get())));
                   });
                   return Complex{re.get(), im.get()};
                 });
}

/// How a clip's length at one level gives those at the next, each counted from its first sample.
template <class T>
struct Descent {
  T factor;
  T own_bias;
  T all_bias;
  T shift;

  /// The resampler's clip, and that of the next level's transforms.
  [[nodiscard]] std::array<BasicClip<T>, 2> of(const BasicClip<T>& clip) const {
    const T own = max((clip.length + own_bias) / factor + shift, T(0));
    const T all = max((clip.length + all_bias) / factor + shift, T(1));
    return {{{clip.stored, clip.length, own, own}, {own, all, clip.frames, clip.frames}}};
  }
};

/// The same for a table of clips.
inline ir::Kernel descent_kernel(const Limits& limits) {
  Builder builder("descend", group_threads(limits));
  const ir::Memory<int> table = builder.binding<int>("clip_table", ir::Space::input);
  const std::array results = {builder.binding<int>("resampled", ir::Space::output),
                              builder.binding<int>("framed", ir::Space::output)};
  const Descent<Int> descent = {builder.parameter("factor"), builder.parameter("own_bias"),
                                builder.parameter("all_bias"), builder.parameter("shift")};
  const Int clip = group_number(builder) * builder.threads() + builder.thread_id();
  builder.when(clip < builder.parameter("clip_count"), [&] {
    builder.comment("Each clip's length at the next lower rate");
    const auto clips = descent.of({table[4 * clip], table[4 * clip + 1], table[4 * clip + 2], 0});
    for (int which = 0; which < 2; ++which) {
      const auto& [stored, length, frames, live_frames] = clips[which];
      int field = 0;
      for (const Int& value : {stored, length, frames, live_frames}) {
        results[which].store(4 * clip + field++, value);
      }
    }
  });
  return builder.finish();
}

/// A piece's signal at one rate.
struct Level {
  Array samples;
  /// The number of the first in its clip, and how many the longest clip may have.
  std::int64_t origin = 0;
  Formula count;
  BasicClip<Formula> clip;
  std::optional<Storage> clip_table;

  /// Runs a plan of one pass on it, from this result on.
  void launch(Piece part, std::int64_t first, const Formula& results, const Array& out) const {
    Section& section = part.sections[0];
    section.first = section.pass.reach.first_from(first, origin);
    section.first_result = first;
    section.results = results;
    section.clip = clip;
    section.clip_table = clip_table;
    section.input = samples;
    section.out = out;
    part.launch();
  }
};

/// Level `number` + 1, from sample `first` to the end of what the piece holds.
inline Level next_level(Piece& piece, const Section& own, const detail::Plan& resampler, int number,
                        Level level, std::int64_t first) {
  Launcher& launcher = piece.launcher;
  const detail::Reach& reach = resampler.passes()[0].reach;
  const std::int64_t bias = level.origin % reach.hop + reach.bias;
  const Descent<Formula> descent = {reach.hop, bias, bias + reach.fill_bias,
                                    level.origin / reach.hop - first};
  const auto [resampled, framed] = descent.of(level.clip);
  const Formula count =
      launcher.named("octave_samples", descent.of({0, level.count, 0, 0})[1].length);
  Level next = {Array::dense(launcher.scratch("octave", piece.clips * count, number),
                             {DataType::float32, 1}, count, 1),
                first,
                count,
                framed,
                {}};
  if (level.clip_table) {
    Launch launch(launcher, piece.kernel(own, 0, [](const Context& fitted) {
      return descent_kernel(fitted.limits);
    }));
    launch.bind("clip_table", *level.clip_table).set("clip_count", piece.clips);
    level.clip_table = launcher.scratch("resampled_clips", 4 * piece.clips, number);
    next.clip_table = launcher.scratch("framed_clips", 4 * piece.clips, number);
    launch.bind("resampled", *level.clip_table).bind("framed", *next.clip_table);
    launch.set("factor", descent.factor).set("own_bias", descent.own_bias);
    launch.set("all_bias", descent.all_bias).set("shift", descent.shift);
    launch.run(ceil_div(piece.clips, group_threads(launcher.context.limits)));
  }
  level.clip = resampled;
  // All that halve the rate have one kernel.
  level.launch(piece.part(resampler, reach.hop == 2 ? 0 : 1), first, count, next.samples);
  return next;
}

inline void launch(Piece& piece, Section& own, const stage::ConstantQ& stage) {
  const Formula& bin_stride = own.out.strides[2];
  detail::require(bin_stride.is_number(),
                  "a constant-Q transform can only be exported with the layout \"frames_first\"");
  std::array<detail::Range, stage::kMostLevels> needed;
  stage.needs({own.first_result, own.first_result + 1}, needed.data());
  const Formula reached = (own.results - 1) * stage.reach.hop + (own.first + stage.reach.span);
  Level level = {own.input, stage.reach.start(own.first_result) - own.first,
                 own.clip_table ? reached : own.clip.length, own.clip, own.clip_table};
  int number = 0;
  int part = 2;
  for (const stage::ConstantQ::Octave& octave : stage.octaves) {
    for (; number < octave.level; ++number) {
      level = next_level(piece, own, *stage.resamplers[number], number, level,
                         std::max<std::int64_t>(needed[number + 1].begin, 0));
    }
    Array out = own.out;
    out.offset += static_cast<int>(octave.first_bin * bin_stride.number());
    level.launch(piece.part(*octave.plan, part++), own.first_result, own.results, out);
  }
}

}  // namespace hopsize::gpu
