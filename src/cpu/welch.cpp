#include <algorithm>
#include <array>
#include <optional>

#include "cpu/arrays.hpp"
#include "cpu/framer.hpp"
#include "cpu/operations.hpp"
#include "cpu/peaks.hpp"
#include "cpu/tile_io.hpp"

namespace hopsize::cpu {
namespace {

using detail::WelchJob;
using detail::WelchPlan;

std::int64_t earlier_frames(const WelchJob& job) { return job.earlier ? job.earlier->frames : 0; }

/// One thread's way to the power of each segment, and from lanes to sums in double precision.
template <class T>
class SegmentWorker {
 public:
  SegmentWorker(const Kernels<T>& kernels, const WelchPlan& plan, const ForwardFft<T>& fft,
                const WelchJob& job, Scratch& scratch)
      : kernels_(kernels),
        bins_(plan.framing.bins()),
        extent_{job.signal.shape[2], job.signal.shape[2], job.frames},
        signal_{job.signal, {&extent_, 1}, plan.framing.first_start} {
    if (job.spectra) {
      reader_.emplace(kernels, *job.spectra, scratch);
    } else {
      framer_.emplace(kernels, plan.framing, &fft, scratch);
    }
    for (int lane = 0; lane < kernels.lanes; ++lane) {
      lanes_[lane] = scratch.take<T>(bins_);
    }
  }

  const T* power(const Tile& tile) {
    if (framer_) {
      return framer_->spectra(signal_, tile);
    }
    T* bins = reader_->read(tile);
    kernels_.squared_magnitude({bins, bins + kernels_.lanes, 2 * kernels_.lanes}, bins_, bins);
    return bins;
  }

  void separate_lanes(const T* tile) { kernels_.scatter(tile, bins_, lanes_.data()); }

  void add_lanes(int first, int count, double* sums) const {
    for (int lane = first; lane < first + count; ++lane) {
      std::transform(sums, sums + bins_, lanes_[lane], sums, std::plus());
    }
  }

 private:
  const Kernels<T>& kernels_;
  int bins_;
  detail::ClipExtent extent_;
  Signal signal_;
  std::optional<Framer<T>> framer_;
  std::optional<SpectraReader<T>> reader_;
  std::array<T*, kMaxLanes> lanes_ = {};
};

template <class T>
class WelchEstimator {
 public:
  WelchEstimator(const Kernels<T>& kernels, const WelchPlan& plan)
      : kernels_(kernels),
        plan_(plan),
        bins_(plan.framing.bins()),
        runs_(Runs::for_frames_of(plan.framing.n_fft, kernels.lanes)),
        fft_(kernels, plan.framing, BinForm::power, /*needs_tile=*/true) {}

  void operator()(const WelchJob& job) const {
    const std::int64_t clips = job.spectra ? job.spectra->first.shape[0] : job.signal.shape[1];
    const int threads = thread_count(clips * job.frames * plan_.framing.n_fft, job.how.threads);
    if (job.earlier) {
      parallel_for(clips, threads, [&](std::int64_t clip) { resume(job, clip); });
      return;
    }
    if (job.frames <= kernels_.lanes) {
      const int frames = static_cast<int>(job.frames);
      parallel_for(detail::ceil_div(clips, kernels_.lanes / frames), threads,
                   [&](std::int64_t index) {
                     estimate_short_clips(job, packed_tile(index, clips, frames, kernels_.lanes));
                   });
      return;
    }
    const int slots = runs_.slots(job.frames);
    for_clip_groups(clips, slots, slots * bins_ * sizeof(double), threads,
                    [&](const Range& group, int sharing) { estimate(job, group, slots, sharing); });
  }

 private:
  void estimate_short_clips(const WelchJob& job, const Tile& tile) const {
    Scratch scratch;
    SegmentWorker<T> worker(kernels_, plan_, fft_, job, scratch);
    auto* sums = scratch.take<double>(bins_);
    worker.separate_lanes(worker.power(tile));
    for (int clip = 0; clip < tile.clips; ++clip) {
      std::fill_n(sums, bins_, 0);
      worker.add_lanes(clip * tile.frames, tile.frames, sums);
      report(job, tile.clip + clip, sums);
    }
  }

  void estimate(const WelchJob& job, const Range& clips, int slots, int threads) const {
    Scratch scratch;
    auto* sums = scratch.take<double>(clips.size() * slots * bins_);
    parallel_for(clips.size() * slots, threads, [&](std::int64_t task) {
      std::fill_n(sums + task * bins_, bins_, 0);
      add_to_slot(job, clips.begin + task / slots, task % slots, sums + task * bins_);
    });
    for (std::int64_t clip = clips.begin; clip < clips.end; ++clip, sums += slots * bins_) {
      for (int slot = 1; slot < slots; ++slot) {
        std::transform(sums, sums + bins_, sums + slot * bins_, sums, std::plus());
      }
      report(job, clip, sums);
    }
  }

  /// A clip's totals are its slots.
  void resume(const WelchJob& job, std::int64_t clip) const {
    const std::int64_t earlier = job.earlier->frames;
    const bool reports = job.psd || job.peaks;
    auto* kept = element<double>(job.earlier->sums, 0, clip, 0);
    Scratch scratch;
    auto* copy = scratch.take<double>(bins_);
    auto* total = scratch.take<double>(bins_);
    std::fill_n(total, bins_, 0);
    for (int slot = 0; slot < runs_.slots(earlier + job.frames); ++slot, kept += bins_) {
      double* sums = reports ? copy : kept;
      if (slot * runs_.length >= earlier) {
        std::fill_n(sums, bins_, 0);
      } else if (reports) {
        std::copy_n(kept, bins_, sums);
      }
      add_to_slot(job, clip, slot, sums);
      if (reports) {
        std::transform(total, total + bins_, sums, total, std::plus());
      }
    }
    if (reports) {
      report(job, clip, total);
    }
  }

  void add_to_slot(const WelchJob& job, std::int64_t clip, std::int64_t slot, double* sums) const {
    Scratch scratch;
    SegmentWorker<T> worker(kernels_, plan_, fft_, job, scratch);
    T* run_sums = scratch.take<T>(bins_ * kernels_.lanes);
    const auto add_run = [&](const Range& run) {
      int index = 0;
      for_each_tile(clip, run, kernels_.lanes, [&](const Tile& tile) {
        kernels_.accumulate(worker.power(tile), bins_, tile.frames, index++, run_sums);
      });
      worker.separate_lanes(run_sums);
      worker.add_lanes(0, kernels_.lanes, sums);
    };
    runs_.for_each(slot, job.frames, add_run, earlier_frames(job));
  }

  void report(const WelchJob& job, std::int64_t clip, const double* sums) const {
    Scratch scratch;
    T* psd = job.psd ? element<T>(*job.psd, 0, clip, 0) : scratch.take<T>(bins_);
    const double share = 1 / static_cast<double>(earlier_frames(job) + job.frames);
    for (int bin = 0; bin < bins_; ++bin) {
      psd[bin] = static_cast<T>(sums[bin] * share * plan_.bin_scale[bin]);
    }
    if (job.peaks) {
      const std::size_t places = job.peaks->powers.shape[2];
      find_peaks<T>({psd, psd + bins_}, plan_.bin_hertz, job.peak_options,
                    {element<T>(job.peaks->frequencies, 0, clip, 0), places},
                    {element<T>(job.peaks->powers, 0, clip, 0), places});
    }
  }

  const Kernels<T>& kernels_;
  const WelchPlan& plan_;
  int bins_;
  Runs runs_;
  ForwardFft<T> fft_;
};

}  // namespace

template <class T>
detail::Runner<WelchJob> make_runner(const Kernels<T>& kernels, const WelchPlan& plan) {
  return WelchEstimator<T>(kernels, plan);
}

template detail::Runner<WelchJob> make_runner(const Kernels<float>&, const WelchPlan&);
template detail::Runner<WelchJob> make_runner(const Kernels<double>&, const WelchPlan&);

}  // namespace hopsize::cpu
