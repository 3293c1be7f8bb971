#include <algorithm>
#include <vector>

#include "cpu/arrays.hpp"
#include "cpu/operations.hpp"
#include "cpu/overlap_adder.hpp"

namespace hopsize::cpu {
namespace {

using detail::SynthesisJob;
using detail::SynthesisPlan;

/// The summed squared window. Away from a clip's ends it repeats with the hop, so its reciprocal is
/// part of the transform's window, and only the ends need a correction.
class Envelope {
 public:
  explicit Envelope(const SynthesisPlan& plan)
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
      window[i] *= (plan_.gradient ? 1 : reciprocal(tail_[i % plan_.hop])) / plan_.n_fft;
    }
    return window;
  }

  /// The factor that a position near an end of this many frames still needs.
  [[nodiscard]] double correction(std::int64_t position, std::int64_t frames) const {
    const std::int64_t offset = position % plan_.hop;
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
    return tail_[offset] * reciprocal(sum);
  }

 private:
  static double reciprocal(double sum) {
    return sum > SynthesisPlan::kVanishingEnvelope ? 1 / sum : 0;
  }
  [[nodiscard]] double square(std::int64_t i) const { return plan_.window[i] * plan_.window[i]; }

  const SynthesisPlan& plan_;
  /// Sums over every hop from the window's start up to an index, and from an index to its end.
  std::vector<double> head_;
  std::vector<double> tail_;
};

template <class T>
class Synthesizer {
 public:
  Synthesizer(const Kernels<T>& kernels, const SynthesisPlan& plan)
      : kernels_(kernels),
        plan_(plan),
        envelope_(plan),
        tables_(kernels, plan, envelope_.synthesis_window()),
        earlier_frames_((plan.win_length() - 1) / plan.hop) {}

  void operator()(const SynthesisJob& job) const {
    const std::int64_t clips = job.out.shape[1];
    const std::int64_t length = job.out.shape[2];
    const std::int64_t frames = job.spectra.first.shape[1];
    const int threads = thread_count(clips * frames * plan_.n_fft, job.how.threads);
    // A piece repeats the frames that reach into it from the one before, so it must be longer.
    const std::int64_t most = 1 + frames / (4 * (earlier_frames_ + kernels_.lanes));
    const std::int64_t pieces =
        threads == 1 ? 1 : std::min(most, detail::ceil_div<std::int64_t>(4 * threads, clips));
    parallel_for(clips * pieces, threads, [&](std::int64_t task) {
      const Range samples = piece_of(length, task % pieces, pieces, plan_.hop);
      const Range positions{samples.begin + job.first_position, samples.end + job.first_position};
      synthesize(job.spectra, task / pieces, positions,
                 element<T>(job.out, 0, task / pieces, samples.begin));
    });
  }

 private:
  void synthesize(const detail::Spectra& spectra, std::int64_t clip, const Range& positions,
                  T* out) const {
    const std::int64_t frames = spectra.first.shape[1];
    const std::int64_t overhang = plan_.win_length() - plan_.hop;
    const Range covered = positions.within({0, frames == 0 ? 0 : frames * plan_.hop + overhang});
    std::fill(out, out + (covered.begin - positions.begin), 0);
    std::fill(out + (covered.end - positions.begin), out + positions.size(), 0);
    if (covered.size() == 0) {
      return;
    }
    out += covered.begin - positions.begin;
    overlap_add(spectra, clip, covered, out);
    if (plan_.gradient) {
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

  void overlap_add(const detail::Spectra& spectra, std::int64_t clip, const Range& positions,
                   T* out) const {
    const int lanes = kernels_.lanes;
    const int hop = plan_.hop;
    const int overhang = plan_.win_length() - hop;
    Scratch scratch;
    OverlapAdder<T> adder(tables_, spectra, scratch);
    T* staging = scratch.take<T>(hop * lanes + overhang);

    const auto copy_out = [&](const T* samples, const Range& held) {
      const Range wanted = held.within(positions);
      if (wanted.size() > 0) {
        std::copy_n(samples + (wanted.begin - held.begin), wanted.size(),
                    out + (wanted.begin - positions.begin));
      }
    };
    const Range needed = Range{0, spectra.first.shape[1]}.within(
        {positions.begin / hop - earlier_frames_, detail::ceil_div(positions.end, hop)});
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

  const Kernels<T>& kernels_;
  const SynthesisPlan& plan_;
  Envelope envelope_;
  InverseTables<T> tables_;
  /// The frames that overlap the start of a frame.
  int earlier_frames_;
};

}  // namespace

template <class T>
detail::Runner<SynthesisJob> make_runner(const Kernels<T>& kernels, const SynthesisPlan& plan) {
  return Synthesizer<T>(kernels, plan);
}

template detail::Runner<SynthesisJob> make_runner(const Kernels<float>&, const SynthesisPlan&);
template detail::Runner<SynthesisJob> make_runner(const Kernels<double>&, const SynthesisPlan&);

}  // namespace hopsize::cpu
