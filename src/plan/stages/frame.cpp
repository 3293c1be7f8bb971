#include "plan/stages/frame.hpp"

#include "plan/adjoint.hpp"

namespace hopsize::stage {

void Frame::add_adjoint(Adjoint& adjoint, const Values& /*input*/) const {
  add_adjoint_of_frames(adjoint, window);
}

void Frame::add_adjoint_of_frames(Adjoint& adjoint, std::vector<double> weights) const {
  const int length = win_length();
  const bool is_whole = !weights.empty();
  // One sample less its mean is nothing.
  const bool leaves_nothing = detrend != Detrend::none && length == 1;
  if (is_whole || frame_preemphasis != 0 || leaves_nothing) {
    weights.resize(length, 1);
    Filterbank sources;
    for (int index = 0; index < length; ++index) {
      const double own = leaves_nothing ? 0 : index == 0 ? 1 - frame_preemphasis : 1;
      Filter& source = sources.filters.emplace_back(
          Filter{(is_whole ? window_offset : 0) + index, {own * weights[index]}});
      if (frame_preemphasis != 0 && index + 1 < length) {
        source.weights.push_back(-frame_preemphasis * weights[index + 1]);
      }
    }
    adjoint.add_regrouped(std::move(sources), is_whole ? n_fft : length, Items::results);
  }
  if (detrend != Detrend::none && !leaves_nothing) {
    // Detrending is its own adjoint.
    adjoint.add_regrouped(Frame{{length, length, 0, std::vector<double>(length, 1)},
                                {.hop = length, .span = length},
                                PadMode::constant,
                                0,
                                detrend},
                          1, Items::results);
  }
  adjoint.add_regrouped(Unstack{length, hop}, length, Items::covered);
  add_adjoint_of_clip(adjoint, true);
}

void Frame::add_adjoint_of_clip(Adjoint& adjoint, bool is_padded) const {
  if (is_padded) {
    adjoint.add(Unpad{reach.first, pad_mode}, Items::extended);
  }
  if (preemphasis != 0 || adjoint.resizes_clips()) {
    adjoint.add(Unemphasize{preemphasis});
  }
}

}  // namespace hopsize::stage
