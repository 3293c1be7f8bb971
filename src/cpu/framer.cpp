#include "cpu/framer.hpp"

#include <algorithm>

#include "cpu/arrays.hpp"

namespace hopsize::cpu {
namespace {

/// The sample that a position in the padding repeats.
std::int64_t repeated_sample(std::int64_t position, std::int64_t length, PadMode mode) {
  if (mode == PadMode::edge || length == 1) {
    return std::clamp<std::int64_t>(position, 0, length - 1);
  }
  const int doubled_end = mode == PadMode::symmetric ? 1 : 0;
  const std::int64_t period = 2 * (length - 1 + doubled_end);
  const std::int64_t phase = position - detail::floor_div(position, period) * period;
  return phase < length ? phase : period - doubled_end - phase;
}

bool changes_frames(const detail::FramingPlan& plan) {
  return plan.detrend != Detrend::none || plan.frame_preemphasis != 0;
}

}  // namespace

template <class T>
ForwardFft<T>::ForwardFft(const Kernels<T>& kernels, const detail::FramingPlan& plan,
                          BinForm bin_form, bool needs_tile)
    : form(bin_form) {
  if (InFrameFft<T>::suits(kernels, plan.n_fft, needs_tile) && !changes_frames(plan)) {
    in_frame.emplace(kernels, plan.n_fft, plan.window, plan.window_offset, Direction::forward,
                     form);
  } else {
    of_tile.emplace(kernels, plan.n_fft, plan.window, plan.window_offset, Direction::forward, form);
  }
}

template <class T>
Framer<T>::Framer(const Kernels<T>& kernels, const detail::FramingPlan& plan,
                  const ForwardFft<T>* fft, Scratch& scratch)
    : kernels_(kernels), plan_(plan), fft_(fft) {
  if (fft != nullptr) {
    if (fft->in_frame) {
      in_frame_ = fft->in_frame->take_workspace(scratch);
    } else {
      workspace_ = fft->of_tile->take_workspace(scratch);
    }
    spectra_size_ = spectra_size(plan.n_fft, fft->form, kernels.lanes);
    spectra_ = scratch.take<T>(spectra_size_);
  }
  frames_ = scratch.take<T>((plan.n_fft + kGroup) * kernels.lanes);
  staging_ = scratch.take<T>(plan.win_length() * kernels.lanes + 1);
}

template <class T>
bool Framer<T>::is_silent(const Signal& signal, const Tile& tile) const {
  const detail::ClipExtent& extent = signal.extent(tile.clip);
  const std::int64_t start = signal.first_start + tile.first * plan_.hop;
  const std::int64_t end = start + std::int64_t{tile.frames - 1} * plan_.hop + plan_.win_length();
  // Pre-emphasis reaches one sample into the zeros, and a reflection may reach back out of them.
  return tile.clips == 1 && start > extent.stored &&
         (plan_.pad_mode == PadMode::constant || 2 * extent.length - end - 1 > extent.stored);
}

/// Uses one more scalar of `to` than it fills.
template <class T>
void Framer<T>::stage_inside(const Signal& signal, std::int64_t clip, const Range& wanted,
                             T* to) const {
  const Range raw{wanted.begin - (plan_.preemphasis != 0 ? 1 : 0), wanted.end};
  const Range stored = raw.within({0, signal.extent(clip).stored});
  std::fill(to, to + (stored.begin - raw.begin), 0);
  if (stored.size() > 0) {
    kernels_.read(element(signal.samples, 0, clip, stored.begin), signal.samples.type,
                  signal.samples.strides[2], stored.size(), to + (stored.begin - raw.begin));
  }
  std::fill(to + (stored.end - raw.begin), to + raw.size(), 0);
  if (plan_.preemphasis != 0) {
    kernels_.preemphasize(to, wanted.size(), static_cast<T>(1 - plan_.preemphasis), to);
  }
}

template <class T>
void Framer<T>::stage(const Signal& signal, std::int64_t clip, const Range& wanted, T* to) const {
  const std::int64_t length = signal.extent(clip).length;
  const Range inside = wanted.within({0, length});
  stage_inside(signal, clip, inside, to + (inside.begin - wanted.begin));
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
        stage_inside(signal, clip, {source, source + 1}, sample.data());
      }
      to[position - wanted.begin] = sample[0];
    }
  }
}

template <class T>
void Framer<T>::locate(const Signal& signal, const Tile& tile) {
  const std::int64_t hop = plan_.hop;
  const int window = plan_.win_length();
  const std::int64_t start = signal.first_start + tile.first * hop;
  const Range span{start, start + (tile.frames - 1) * hop + window};
  const bool plain =
      holds<T>(signal.samples.type) && signal.samples.strides[2] == 1 && plan_.preemphasis == 0;
  int lane = 0;
  for (std::int64_t clip = tile.clip; clip < tile.clip + tile.clips; ++clip) {
    const T* first = staging_ + lane * window;
    std::int64_t step = std::min<std::int64_t>(hop, window);
    if (plain && span.begin >= 0 && span.end <= signal.extent(clip).stored) {
      first = element<T>(signal.samples, 0, clip, start);
      step = hop;
    } else if (hop <= window) {
      stage(signal, clip, span, staging_ + lane * window);
    } else {
      for (int frame = 0; frame < tile.frames; ++frame) {
        stage(signal, clip, {start + frame * hop, start + frame * hop + window},
              staging_ + (lane + frame) * window);
      }
    }
    for (int frame = 0; frame < tile.frames; ++frame) {
      sources_[lane++] = first + frame * step;
    }
  }
  std::fill(sources_.begin() + lane, sources_.end(), sources_[0]);
  const Range next =
      Range{0, signal.extent(tile.clip).stored}.within({span.end, span.end + tile.frames * hop});
  if (signal.samples.strides[2] == 1 && hop <= window) {
    prefetcher().add(element(signal.samples, 0, tile.clip, next.begin), 1,
                     next.size() * size_of(signal.samples.type), 0);
  }
}

template <class T>
T* Framer<T>::frames(const Signal& signal, const Tile& tile) {
  locate(signal, tile);
  const int window = plan_.win_length();
  kernels_.gather(sources_.data(), window, plan_.window_offset, {plan_.n_fft}, frames_);
  T* samples = frames_ + plan_.window_offset * kernels_.lanes;
  const bool in_one_step = plan_.detrend == Detrend::constant && plan_.frame_preemphasis != 0;
  if (plan_.detrend != Detrend::none && !in_one_step) {
    kernels_.detrend(samples, window, plan_.detrend == Detrend::linear);
  }
  if (plan_.frame_preemphasis != 0) {
    kernels_.preemphasize_frames(samples, window, static_cast<T>(1 - plan_.frame_preemphasis),
                                 in_one_step);
  }
  return frames_;
}

template <class T>
T* Framer<T>::spectra(const Signal& signal, const Tile& tile) {
  if (is_silent(signal, tile)) {
    prefetcher().clear();
    std::fill_n(spectra_, spectra_size_, 0);
  } else if (fft_->in_frame) {
    transform_in_frame(signal, tile);
  } else if (fft_->of_tile->can_gather() && !changes_frames(plan_)) {
    locate(signal, tile);
    fft_->of_tile->forward(sources_.data(), workspace_, spectra_);
  } else {
    fft_->of_tile->forward(frames(signal, tile), workspace_, spectra_);
  }
  return spectra_;
}

template <class T>
void Framer<T>::spectra(const Signal& signal, const Tile& tile, T* const* targets, T epsilon,
                        double exponent) {
  locate(signal, tile);
  fft_->in_frame->forward(std::span(sources_).first(tile.used_lanes()), in_frame_, prefetcher(),
                          targets, epsilon, exponent);
}

template <class T>
void Framer<T>::transform_in_frame(const Signal& signal, const Tile& tile) {
  if (fft_->form == BinForm::power) {
    locate(signal, tile);
    fft_->in_frame->forward(std::span(sources_).first(tile.used_lanes()), in_frame_, prefetcher(),
                            spectra_);
    return;
  }
  const int width = 2 * plan_.bins();
  const auto rows = runs_from(frames_, width, tile.used_lanes());
  spectra(signal, tile, rows.data());
  kernels_.gather(rows.data(), width, 0, {width}, spectra_);
}

template struct ForwardFft<float>;
template struct ForwardFft<double>;
template class Framer<float>;
template class Framer<double>;

}  // namespace hopsize::cpu
