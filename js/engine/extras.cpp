// What the package needs beyond the C interface.

#include <algorithm>
#include <cstddef>
#include <span>

#include "capi/boundary.hpp"
#include "capi/handles.hpp"
#include "capi/options.hpp"
#include "plan/plans.hpp"
#include "plan/recipes.hpp"

using hopsize::capi::create;
using hopsize::capi::guarded;
using hopsize::capi::read_options;

// src/memory.ts writes this structure.
static_assert(offsetof(hopsize_array, shape) == 8 && offsetof(hopsize_array, strides) == 32 &&
              offsetof(hopsize_array, type) == 64 && sizeof(hopsize_array) == 72);

extern "C" {

hopsize_status hopsize_js_create_mel(const hopsize_options* options, const hopsize_device*,
                                     hopsize_analysis** plan) {
  return create(plan, [&] {
    return hopsize_analysis{read_options(options, hopsize::detail::mel_spectrogram()), {}};
  });
}

hopsize_status hopsize_js_create_mfcc(const hopsize_options* options, const hopsize_device*,
                                      hopsize_analysis** plan) {
  return create(plan, [&] {
    return hopsize_analysis{mfcc(read_options<hopsize::detail::MfccOptions>(options)), {}};
  });
}

int hopsize_js_is_complex(const hopsize_analysis* plan) {
  return plan->options.spectrum == hopsize::Spectrum::complex;
}

int hopsize_js_has_frames_last(const hopsize_analysis* plan) {
  return plan->options.layout == hopsize::Layout::frames_last;
}

/// In place, from each clip's samples to its own frames. A run has checked the lengths.
hopsize_status hopsize_js_count_frames(const hopsize_analysis* analysis, int64_t* lengths,
                                       int clips, int64_t pad_to) {
  return guarded([&] {
    const hopsize::detail::Plan plan = hopsize::detail::make_plan(analysis->options);
    for (int64_t& length : std::span(lengths, clips)) {
      length = plan.own_results(length, pad_to < 0 ? std::nullopt : std::optional(pad_to));
    }
  });
}

hopsize_status hopsize_js_normalized_shape(const hopsize_normalizer* normalizer, int64_t* shape) {
  return guarded([&] { std::ranges::copy(normalizer->normalizer.output_shape(), shape); });
}
}
