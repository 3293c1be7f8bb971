#include "cpu/framer.hpp"

#include <algorithm>

#include "cpu/arrays.hpp"
#include "plan/factorization.hpp"

namespace hopsize::cpu {
namespace {

bool changes_frames(const stage::Frame& plan) {
  return plan.detrend != Detrend::none || plan.frame_preemphasis != 0;
}

/// Up to this size, no transform of one frame across the lanes repays leaving the tile: frames are
/// changed in one, and phases go into one cheaply if later steps want it anyway.
int longest_kept_in_tile(const stage::Frame& plan, bool reads_phases) {
  constexpr int kLongestFromPhases = 8192;
  if (changes_frames(plan)) {
    return kLongestInTile;
  }
  return reads_phases ? kLongestFromPhases : 0;
}

}  // namespace

template <class T>
ForwardFft<T>::ForwardFft(const Simd<T>& simd, const stage::Frame& plan, BinForm bin_form,
                          bool needs_tile)
    : form(bin_form) {
  const std::optional<Phases<T>> overlapping =
      changes_frames(plan) ? std::nullopt : Phases<T>::of(simd, plan);
  if (plan.n_fft > longest_kept_in_tile(plan, overlapping && needs_tile) ||
      !detail::is_smooth(plan.n_fft)) {
    in_frame = InFrameFft<T>::choose(simd, plan.n_fft, plan.window, plan.window_offset,
                                     Direction::forward, form, needs_tile);
  }
  if (in_frame) {
    return;
  }
  of_tile.emplace(simd, plan.n_fft, plan.window, plan.window_offset, Direction::forward, form);
  if (overlapping) {
    phase_places = of_tile->places([&](int sample) { return overlapping->place(sample); });
  }
  if (!phase_places.empty()) {
    phases = overlapping;
  }
}

template <class T>
Framer<T>::Framer(const Simd<T>& simd, const stage::Frame& plan, const ForwardFft<T>* fft,
                  const Samples<T>& samples, Scratch& scratch)
    : simd_(simd), plan_(plan), fft_(fft), samples_(samples) {
  if (fft != nullptr) {
    if (fft->in_frame) {
      in_frame_ = fft->in_frame->take_workspace(scratch);
    } else {
      workspace_ = fft->of_tile->take_workspace(scratch);
    }
    spectra_size_ = spectra_size(plan.n_fft, fft->form, simd.lanes);
    spectra_ = scratch.take<T>(spectra_size_);
  }
  frames_ = scratch.take<T>((plan.n_fft + kGroup) * simd.lanes);
  staging_ = scratch.take<T>(plan.win_length() * simd.lanes + 1);
}

template <class T>
bool Framer<T>::is_silent(const Tile& tile) const {
  const detail::Extent extent = samples_.extent(tile.clip);
  const std::int64_t start = plan_.reach.first + tile.first * plan_.hop;
  const std::int64_t end = start + std::int64_t{tile.frames - 1} * plan_.hop + plan_.win_length();
  // Pre-emphasis reaches one sample into the zeros, and a reflection may reach back out of them.
  return tile.clips == 1 && start > extent.stored &&
         (plan_.pad_mode == PadMode::constant || 2 * extent.length - end - 1 > extent.stored);
}

template <class T>
bool Framer<T>::is_contiguous() const {
  return samples_.resampled == nullptr && samples_.job.input.strides[1] == 1;
}

template <class T>
const T* Framer<T>::in_place(std::int64_t clip, const Range& wanted) const {
  const ConstView& input = samples_.job.input;
  const bool is_plain = holds<T>(input.type) && is_contiguous() &&
                        wanted.begin >= samples_.job.origin &&
                        wanted.end <= samples_.extent(clip).stored;
  return is_plain ? element<T>(input, clip, wanted.begin, 0) : nullptr;
}

/// Uses one more scalar of `to` than it fills.
template <class T>
void Framer<T>::copy_inside(std::int64_t clip, const Range& wanted, T* to) const {
  const Range raw{wanted.begin - (plan_.preemphasis != 0 ? 1 : 0), wanted.end};
  const T* samples = plan_.preemphasis != 0 ? in_place(clip, raw) : nullptr;
  if (samples == nullptr) {
    samples_.copy(simd_, clip, raw, to);
    samples = to;
  }
  if (plan_.preemphasis != 0) {
    simd_.preemphasize(samples, wanted.size(), static_cast<T>(1 - plan_.preemphasis), to);
  }
}

template <class T>
void Framer<T>::copy_padded(std::int64_t clip, const Range& wanted, T* to) const {
  const std::int64_t length = samples_.extent(clip).length;
  const Range inside = wanted.within({0, length});
  copy_inside(clip, inside, to + (inside.begin - wanted.begin));
  for (const Range& padding : {Range{wanted.begin, inside.begin}, Range{inside.end, wanted.end}}) {
    if (plan_.pad_mode == PadMode::constant || length == 0) {
      std::fill_n(to + (padding.begin - wanted.begin), padding.size(), 0);
      continue;
    }
    for (std::int64_t position = padding.begin; position < padding.end; ++position) {
      const std::int64_t source = repeated_sample(position, length, plan_.pad_mode);
      std::array<T, 2> sample = {};
      if (source >= inside.begin && source < inside.end) {
        sample[0] = to[source - wanted.begin];
      } else {
        copy_inside(clip, {source, source + 1}, sample.data());
      }
      to[position - wanted.begin] = sample[0];
    }
  }
}

template <class T>
void Framer<T>::locate(const Tile& tile) {
  const std::int64_t hop = plan_.hop;
  const int window = plan_.win_length();
  const std::int64_t start = plan_.reach.first + tile.first * hop;
  const Range span{start, start + (tile.frames - 1) * hop + window};
  const ConstView& input = samples_.job.input;
  int lane = 0;
  for (std::int64_t clip = tile.clip; clip < tile.clip + tile.clips; ++clip) {
    const T* first = staging_ + lane * window;
    std::int64_t step = std::min<std::int64_t>(hop, window);
    if (const T* plain = plan_.preemphasis == 0 ? in_place(clip, span) : nullptr) {
      first = plain;
      step = hop;
    } else if (hop <= window) {
      copy_padded(clip, span, staging_ + lane * window);
    } else {
      for (int frame = 0; frame < tile.frames; ++frame) {
        copy_padded(clip, {start + frame * hop, start + frame * hop + window},
                    staging_ + (lane + frame) * window);
      }
    }
    for (int frame = 0; frame < tile.frames; ++frame) {
      sources_[lane++] = first + frame * step;
    }
  }
  std::fill(sources_.begin() + lane, sources_.end(), sources_[0]);
  if (tile.frames * hop * size_of(input.type) > Prefetcher::kShortBurst && hop <= window &&
      is_contiguous()) {
    const Range next = Range{0, samples_.extent(tile.clip).stored}.within(
        {span.end, span.end + tile.frames * hop});
    prefetcher().add(element(input, tile.clip, next.begin, 0), 1, next.size() * size_of(input.type),
                     0);
  }
}

template <class T>
T* Framer<T>::frames(const Tile& tile) {
  locate(tile);
  const int window = plan_.win_length();
  simd_.gather(sources_.data(), window, plan_.window_offset, {plan_.n_fft}, frames_);
  T* samples = frames_ + plan_.window_offset * simd_.lanes;
  const bool in_one_step = plan_.detrend == Detrend::constant && plan_.frame_preemphasis != 0;
  if (plan_.detrend != Detrend::none && !in_one_step) {
    simd_.detrend(samples, window, plan_.detrend == Detrend::linear);
  }
  if (plan_.frame_preemphasis != 0) {
    simd_.preemphasize_frames(samples, window, static_cast<T>(1 - plan_.frame_preemphasis),
                              in_one_step);
  }
  return frames_;
}

template <class T>
T* Framer<T>::spectra(const Tile& tile) {
  // Complex zeros have signs, which must not depend on the tile.
  if (fft_->form == BinForm::power && is_silent(tile)) {
    prefetcher().clear();
    std::fill_n(spectra_, spectra_size_, 0);
  } else if (fft_->in_frame) {
    transform_in_frame(tile);
  } else if (fft_->phases && tile.frames == simd_.lanes) {
    locate(tile);
    fft_->phases->fill(sources_[0], frames_);
    fft_->of_tile->forward(frames_, fft_->phase_places, workspace_, spectra_);
  } else if (fft_->of_tile->can_gather() && !changes_frames(plan_)) {
    locate(tile);
    fft_->of_tile->forward(sources_.data(), workspace_, spectra_);
  } else {
    fft_->of_tile->forward(frames(tile), workspace_, spectra_);
  }
  return spectra_;
}

template <class T>
std::span<const T* const> Framer<T>::whole_frames(const Tile& tile) {
  if (changes_frames(plan_)) {
    const auto changed = runs_from(staging_, plan_.win_length(), simd_.lanes);
    simd_.scatter(frames(tile) + plan_.window_offset * simd_.lanes, plan_.win_length(),
                  changed.data());
    std::ranges::copy(changed, sources_.begin());
  } else {
    locate(tile);
  }
  return std::span(sources_).first(tile.used_lanes());
}

template <class T>
void Framer<T>::spectra(const Tile& tile, T* const* targets, T epsilon, double exponent) {
  fft_->in_frame->forward(whole_frames(tile), in_frame_, prefetcher(), targets, epsilon, exponent);
}

template <class T>
void Framer<T>::transform_in_frame(const Tile& tile) {
  if (fft_->form == BinForm::power) {
    fft_->in_frame->forward(whole_frames(tile), in_frame_, prefetcher(), spectra_);
    return;
  }
  const int width = 2 * plan_.bins();
  const auto rows = runs_from(frames_, width, tile.used_lanes());
  spectra(tile, rows.data());
  simd_.gather(rows.data(), width, 0, {width}, spectra_);
}

template struct ForwardFft<float>;
template struct ForwardFft<double>;
template class Framer<float>;
template class Framer<double>;

}  // namespace hopsize::cpu
