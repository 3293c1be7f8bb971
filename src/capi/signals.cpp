// Cross-spectra, complex signals and the analytic signal.

#include <vector>

#include "capi/boundary.hpp"
#include "capi/options.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct hopsize_estimator {
  hopsize::EstimatorOptions options;
  hopsize::Device device;
  hopsize::Estimator plan{options, device};
  std::vector<double> frequencies = plan.frequencies();
};

struct hopsize_estimator_stream {
  hopsize::EstimatorStream stream;
};

struct hopsize_two_sided_stft {
  hopsize::TwoSidedStft plan;
};

struct hopsize_hilbert {
  hopsize::Hilbert plan;
};
// NOLINTEND(readability-identifier-naming)

using hopsize::capi::create;
using hopsize::capi::device_of;
using hopsize::capi::guarded;
using hopsize::capi::read_options;
using hopsize::capi::run_options;

hopsize_status hopsize_estimator_create(const hopsize_options* options,
                                        const hopsize_device* device, hopsize_estimator** plan) {
  return create(plan, [&] {
    return hopsize_estimator{read_options<hopsize::EstimatorOptions>(options), device_of(device)};
  });
}

void hopsize_estimator_destroy(hopsize_estimator* plan) { delete plan; }

hopsize_status hopsize_estimator_frequencies(const hopsize_estimator* plan, const double** hertz,
                                             int64_t* bins) {
  return guarded([&] {
    *HOPSIZE_NOT_NULL(hertz) = HOPSIZE_NOT_NULL(plan)->frequencies.data();
    *HOPSIZE_NOT_NULL(bins) = std::ssize(plan->frequencies);
  });
}

hopsize_status hopsize_estimator_run(const hopsize_estimator* plan, const hopsize_array* x,
                                     const hopsize_array* y, const hopsize_array* out,
                                     const hopsize_run_options* how) {
  return guarded([&] {
    const hopsize::Estimator& estimator = HOPSIZE_NOT_NULL(plan)->plan;
    if (y == nullptr) {
      estimator.run(HOPSIZE_VIEW(x), HOPSIZE_VIEW(out), run_options(how));
    } else {
      estimator.run_pair(HOPSIZE_VIEW(x), HOPSIZE_VIEW(y), HOPSIZE_VIEW(out), run_options(how));
    }
  });
}

hopsize_status hopsize_estimator_stream_create(const hopsize_estimator* plan, int64_t streams,
                                               int32_t type, int32_t memory,
                                               hopsize_estimator_stream** stream) {
  return create(stream, [&] {
    HOPSIZE_NOT_NULL(plan);
    return hopsize_estimator_stream{hopsize::EstimatorStream(
        plan->options, plan->device, {streams, hopsize::DataType{type}, hopsize::Memory{memory}})};
  });
}

void hopsize_estimator_stream_destroy(hopsize_estimator_stream* stream) { delete stream; }

hopsize_status hopsize_estimator_stream_push(hopsize_estimator_stream* stream,
                                             const hopsize_array* chunk,
                                             const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(stream)->stream.push(HOPSIZE_VIEW(chunk),
                                          how ? run_options(how) : hopsize::kOnThisThread);
  });
}

hopsize_status hopsize_estimator_stream_segments(const hopsize_estimator_stream* stream,
                                                 int64_t* segments) {
  return guarded(
      [&] { *HOPSIZE_NOT_NULL(segments) = HOPSIZE_NOT_NULL(stream)->stream.segments(); });
}

hopsize_status hopsize_estimator_stream_estimate(hopsize_estimator_stream* stream,
                                                 const hopsize_array* out,
                                                 const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(stream)->stream.estimate(HOPSIZE_VIEW(out),
                                              how ? run_options(how) : hopsize::kOnThisThread);
  });
}

hopsize_status hopsize_estimator_stream_reset(hopsize_estimator_stream* stream) {
  return guarded([&] { HOPSIZE_NOT_NULL(stream)->stream.reset(); });
}

hopsize_status hopsize_two_sided_stft_create(const hopsize_options* options,
                                             const hopsize_device* device,
                                             hopsize_two_sided_stft** plan) {
  return create(plan, [&] {
    return hopsize_two_sided_stft{
        hopsize::TwoSidedStft(read_options<hopsize::Framing>(options), device_of(device))};
  });
}

void hopsize_two_sided_stft_destroy(hopsize_two_sided_stft* plan) { delete plan; }

hopsize_status hopsize_two_sided_stft_frames(const hopsize_two_sided_stft* plan, int64_t samples,
                                             int64_t* frames) {
  return guarded([&] { *HOPSIZE_NOT_NULL(frames) = HOPSIZE_NOT_NULL(plan)->plan.frames(samples); });
}

hopsize_status hopsize_two_sided_stft_run(const hopsize_two_sided_stft* plan,
                                          const hopsize_array* signal, const hopsize_array* out,
                                          const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.run(HOPSIZE_VIEW(signal), HOPSIZE_VIEW(out), run_options(how));
  });
}

hopsize_status hopsize_hilbert_create(int32_t size, const hopsize_device* device,
                                      hopsize_hilbert** plan) {
  return create(plan, [&] { return hopsize_hilbert{hopsize::Hilbert(size, device_of(device))}; });
}

void hopsize_hilbert_destroy(hopsize_hilbert* plan) { delete plan; }

hopsize_status hopsize_hilbert_run(const hopsize_hilbert* plan, const hopsize_array* signal,
                                   const hopsize_array* analytic, const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.run(HOPSIZE_VIEW(signal), HOPSIZE_VIEW(analytic),
                                     run_options(how));
  });
}
