#pragma once

#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/sheet.hpp"
#include "gpu/kernels/tensor.hpp"

namespace hopsize::gpu {

/// One tile's part of the tensor `out`, {clips, frames, values}. Declares `out_frames`.
class FeatureStore {
 public:
  FeatureStore(Builder& builder, TensorType type, const Limits& limits, int tile_frames,
               const GroupPlace& place, const Clip& clip);

  [[nodiscard]] bool frames_contiguous() const { return frames_contiguous_; }
  [[nodiscard]] Int first_frame() const { return first_frame_; }
  /// How many of the tile's frames belong to the clip.
  [[nodiscard]] Int frames() const { return frames_; }
  [[nodiscard]] Float load(Int frame, Int value) const { return out_.load(index(frame, value)); }
  void store(Int frame, Int value, const Complex& z) const { out_.store(index(frame, value), z); }
  /// Sets the frames past the clip's own.
  void fill_rest(int values, double fill) const;

 private:
  [[nodiscard]] Int index(Int frame, Int value) const {
    return out_.index(clip_, first_frame_ + frame, value);
  }

  Builder& builder_;
  Tensor out_;
  bool frames_contiguous_;
  int tile_frames_;
  Int clip_;
  Int first_frame_;
  Int frames_;
  Int out_frames_;
};

}  // namespace hopsize::gpu
