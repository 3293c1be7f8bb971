#pragma once

#include <algorithm>
#include <vector>

#include "cpu/cells.hpp"
#include "cpu/overlap_adder.hpp"

namespace hopsize::cpu {

/// The summed squared window. Away from a clip's ends it repeats with the hop, so its reciprocal is
/// part of the transform's window, and only the ends need a correction.
class Envelope {
 public:
  explicit Envelope(const stage::InverseTransform& plan)
      : plan_(plan), head_(plan.win_length()), tail_(plan.win_length()) {
    const int length = plan.win_length();
    for (int i = 0, j = length - 1; i < length; ++i, --j) {
      head_[i] = square(i) + (i >= plan.hop ? head_[i - plan.hop] : 0);
      tail_[j] = square(j) + (i >= plan.hop ? tail_[j + plan.hop] : 0);
    }
  }

  [[nodiscard]] std::vector<double> synthesis_window() const {
    std::vector<double> window = plan_.window;
    for (int i = 0; i < plan_.win_length(); ++i) {
      window[i] *= (plan_.divides ? reciprocal(tail_[i % plan_.hop]) : 1) / plan_.n_fft;
    }
    return window;
  }

  /// The factor that a position near an end of this many frames still needs.
  [[nodiscard]] double correction(std::int64_t position, std::int64_t frames) const {
    return tail_[position % plan_.hop] * gain_near_end(position, frames);
  }

  /// The reciprocal at any position that the frames cover.
  [[nodiscard]] double gain(std::int64_t position, std::int64_t frames) const {
    const bool is_inner =
        position >= plan_.win_length() - plan_.hop && position < frames * plan_.hop;
    return is_inner ? reciprocal(tail_[position % plan_.hop]) : gain_near_end(position, frames);
  }

 private:
  [[nodiscard]] double gain_near_end(std::int64_t position, std::int64_t frames) const {
    const std::int64_t in_last = position - (frames - 1) * plan_.hop;
    double sum = 0;
    if (in_last < plan_.hop) {
      sum = head_[position];
    } else if (position + plan_.hop >= plan_.win_length()) {
      sum = tail_[in_last];
    } else {
      for (std::int64_t i = in_last; i <= position; i += plan_.hop) {
        sum += square(i);
      }
    }
    return reciprocal(sum);
  }

  static double reciprocal(double sum) {
    return sum > stage::InverseTransform::kVanishingEnvelope ? 1 / sum : 0;
  }
  [[nodiscard]] double square(std::int64_t i) const { return plan_.window[i] * plan_.window[i]; }

  const stage::InverseTransform& plan_;
  /// Sums over every hop from the window's start up to an index, and from an index to its end.
  std::vector<double> head_;
  std::vector<double> tail_;
};

template <class T>
class Synthesizer {
 public:
  Synthesizer(const Pipeline<T>& pipeline, const stage::InverseTransform& plan)
      : pipeline_(pipeline),
        simd_(pipeline.simd),
        plan_(plan),
        envelope_(plan),
        tables_(simd_, plan, envelope_.synthesis_window(), pipeline.planned().stages.size() > 1) {}

  void operator()(const Job& job) const {
    const std::int64_t clips = job.clips();
    const std::int64_t frames = job.input.shape[1];
    const int threads = thread_count(clips * frames * plan_.n_fft, job.how.threads);
    // A piece repeats the frames that reach into it from the one before, so it must be longer.
    const std::int64_t most = 1 + frames / (4 * (plan_.reach.overlap() + simd_.lanes));
    const std::int64_t pieces =
        threads == 1 ? 1 : std::min(most, detail::ceil_div<std::int64_t>(4 * threads, clips));
    parallel_for(clips * pieces, threads, [&](std::int64_t task) {
      const Range samples = piece_of(job.out->shape[1], task % pieces, pieces, plan_.hop);
      const std::int64_t first = job.first + plan_.reach.first;
      synthesize(job, task / pieces, {first + samples.begin, first + samples.end},
                 element<T>(*job.out, task / pieces, job.first + samples.begin, 0));
    });
  }

 private:
  void synthesize(const Job& job, std::int64_t clip, const Range& positions, T* out) const {
    const std::int64_t frames = job.extent(clip).length;
    const std::int64_t overhang = plan_.win_length() - plan_.hop;
    const Range covered = positions.within({0, frames == 0 ? 0 : frames * plan_.hop + overhang});
    std::fill(out, out + (covered.begin - positions.begin), 0);
    std::fill(out + (covered.end - positions.begin), out + positions.size(), 0);
    if (covered.size() == 0) {
      return;
    }
    out += covered.begin - positions.begin;
    overlap_add(job, clip, covered, out);
    if (!plan_.divides) {
      return;
    }
    const Range head = covered.within({0, overhang});
    const Range tail = covered.within({std::max(overhang, frames * plan_.hop), covered.end});
    for (const Range& end : {head, tail}) {
      for (std::int64_t position = end.begin; position < end.end; ++position) {
        const double factor = envelope_.correction(position, frames);
        T& sample = out[position - covered.begin];
        sample = factor == 0 ? 0 : static_cast<T>(sample * factor);
      }
    }
  }

  void overlap_add(const Job& job, std::int64_t clip, const Range& positions, T* out) const {
    const int lanes = simd_.lanes;
    const int hop = plan_.hop;
    const int overhang = plan_.win_length() - hop;
    Scratch scratch;
    OverlapAdder<T> adder(tables_, pipeline_, job, scratch);
    T* staging = scratch.take<T>(hop * lanes + overhang);

    const auto copy_out = [&](const T* samples, const Range& held) {
      const Range wanted = held.within(positions);
      if (wanted.size() > 0) {
        std::copy_n(samples + (wanted.begin - held.begin), wanted.size(),
                    out + (wanted.begin - positions.begin));
      }
    };
    const Range needed = Range{0, job.extent(clip).length}.within(plan_.reach.needs(
        {positions.begin - plan_.reach.first, positions.end - plan_.reach.first}));
    Range done;
    for_each_tile(clip, needed, lanes, [&](const Tile& tile) {
      done = {tile.first * hop, (tile.first + lanes) * hop};
      if (done.begin >= positions.begin && done.end + overhang <= positions.end) {
        T* sums = out + (done.begin - positions.begin);
        const Range next =
            positions.within({done.end + overhang, done.end + overhang + done.size()});
        adder.prefetcher().add(out + (next.begin - positions.begin), 1, next.size() * sizeof(T), 0);
        adder.add(tile, sums);
      } else {
        adder.add(tile, staging);
        copy_out(staging, done);
      }
    });
    copy_out(adder.carry(), {done.end, done.end + overhang});
  }

  const Pipeline<T>& pipeline_;
  const Simd<T>& simd_;
  const stage::InverseTransform& plan_;
  Envelope envelope_;
  InverseTables<T> tables_;
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::InverseTransform& inverse, const Values& /*input*/) {
  pipeline.run_job = Synthesizer<T>(pipeline, inverse);
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::DivideByEnvelope& stage, const Values& /*input*/) {
  const detail::Reach& reach = stage.inverse.reach;
  add_by_clip(pipeline, [&reach, envelope = Envelope(stage.inverse)](Cells<const T> samples, auto,
                                                                     Cells<T> sums) {
    const std::int64_t frames = (sums.items() - reach.span) / reach.hop + 1;
    sums.fill([&](std::int64_t position, std::int64_t /*value*/) {
      const std::int64_t sample = position - reach.first;
      const bool exists = sample >= 0 && sample < samples.items();
      return exists ? samples(sample) * envelope.gain(position, frames) : 0;
    });
  });
}

}  // namespace hopsize::cpu
