#pragma once

// C handles that clean up after themselves, for the tests and the fuzzer.

#include "hopsize/hopsize.h"

namespace hopsize::test::c {

template <class Handle, void (*kDestroy)(Handle*)>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { kDestroy(handle_); }

  operator Handle*() const { return handle_; }
  /// Where a create function puts the handle, in place of any earlier one.
  Handle** place() {
    kDestroy(handle_);
    handle_ = nullptr;
    return &handle_;
  }

 private:
  Handle* handle_ = nullptr;
};

using OwnedOptions = Owned<hopsize_options, hopsize_options_destroy>;
using Device = Owned<hopsize_device, hopsize_device_destroy>;
using Buffer = Owned<hopsize_buffer, hopsize_buffer_destroy>;
using Analysis = Owned<hopsize_analysis, hopsize_analysis_destroy>;
using Resample = Owned<hopsize_resample, hopsize_resample_destroy>;
using Synthesis = Owned<hopsize_synthesis, hopsize_synthesis_destroy>;
using Col2Im = Owned<hopsize_col2im, hopsize_col2im_destroy>;
using Welch = Owned<hopsize_welch, hopsize_welch_destroy>;
using Stream = Owned<hopsize_stream, hopsize_stream_destroy>;
using WelchStream = Owned<hopsize_welch_stream, hopsize_welch_stream_destroy>;
using Normalizer = Owned<hopsize_normalizer, hopsize_normalizer_destroy>;
using RealFft = Owned<hopsize_real_fft, hopsize_real_fft_destroy>;

}  // namespace hopsize::test::c
