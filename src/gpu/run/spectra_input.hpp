#pragma once

#include <optional>

#include "gpu/kernels/spectra.hpp"
#include "gpu/run/operands.hpp"

namespace hopsize::gpu {

/// The one or two arrays of a job's spectra, for a kernel's SpectraTensor.
class SpectraInput {
 public:
  SpectraInput(Call& call, const detail::Spectra& spectra, std::int64_t piece_frames,
               const ConstView& out)
      : type_{spectra.form, {spectra.first.type, unit_axis_of(spectra.first)}},
        bins_(spectra.first.shape[2]),
        second_width_(spectra.second.shape[2]),
        first_(make_input(call, spectra.first, type_.tensor.unit_axis, piece_frames, out)) {
    if (spectra.form != detail::SpectraForm::interleaved) {
      const int unit_axis = spectra.form == detail::SpectraForm::gradient
                                ? unit_axis_of(spectra.second)
                                : type_.tensor.unit_axis;
      second_.emplace(make_input(call, spectra.second, unit_axis, piece_frames, out));
    }
  }

  [[nodiscard]] const SpectraType& type() const { return type_; }
  [[nodiscard]] std::int64_t max_clips() const {
    return second_ ? std::min(first_.max_clips(), second_->max_clips()) : first_.max_clips();
  }

  void bind(Launch& launch, std::int64_t first_clip, std::int64_t clips, std::int64_t first_frame,
            std::int64_t frames) {
    const Shape origin = {first_clip, first_frame, 0};
    const Shape shape = {clips, frames, bins_};
    launch.bind("spectra", first_.fetch(origin, shape)).set("frames", frames);
    if (second_) {
      launch.bind("second_part", second_->fetch(origin, {clips, frames, second_width_}));
    }
  }

 private:
  static Input make_input(Call& call, const ConstView& array, int unit_axis,
                          std::int64_t piece_frames, const ConstView& out) {
    return {call,
            array,
            unit_axis,
            {1, std::min(piece_frames, array.shape[1]), array.shape[2]},
            share_buffer(array, out)};
  }

  SpectraType type_;
  std::int64_t bins_;
  std::int64_t second_width_;
  Input first_;
  std::optional<Input> second_;
};

}  // namespace hopsize::gpu
