// The operations on chunks.

#include <span>
#include <variant>

#include "base/message.hpp"
#include "capi/boundary.hpp"
#include "capi/handles.hpp"
#include "capi/options.hpp"

using hopsize::capi::create;
using hopsize::capi::guarded;

namespace {

hopsize::StreamOptions chunks_of(int64_t streams, int32_t type, int32_t memory) {
  return {streams, hopsize::DataType{type}, hopsize::Memory{memory}};
}

hopsize::RunOptions stream_run_options(const hopsize_run_options* how) {
  return how == nullptr ? hopsize::kOnThisThread : hopsize::capi::run_options(how);
}

std::optional<int64_t> one_or_all(int64_t index) {
  return index == -1 ? std::nullopt : std::optional(index);
}

hopsize::Ragged ragged_of(const hopsize_stream* stream, const int64_t* lengths, int64_t* counts) {
  const std::size_t streams = HOPSIZE_NOT_NULL(stream)->streams;
  return {{lengths, lengths == nullptr ? 0 : streams}, {HOPSIZE_NOT_NULL(counts), streams}};
}

int64_t max_results(const hopsize::Stream& stream, int64_t length) {
  return stream.max_frames(length);
}
int64_t max_results(const auto& stream, int64_t length) { return stream.max_samples(length); }

void finish(hopsize::SynthesisStream& stream, const hopsize::View& out,
            const hopsize::Ending& ending, const hopsize::RunOptions& how) {
  stream.finish(out, ending, {}, how);
}
void finish(auto& stream, const hopsize::View& out, const hopsize::Ending& ending,
            const hopsize::RunOptions& how) {
  stream.finish(out, ending, how);
}

/// Calls body with the stream of whichever kind.
hopsize_status visit(auto* stream, const auto& body) {
  return guarded([&] { std::visit(body, HOPSIZE_NOT_NULL(stream)->stream); });
}

}  // namespace

hopsize_status hopsize_stream_create_analysis(const hopsize_analysis* plan, int64_t streams,
                                              int32_t type, int32_t memory,
                                              hopsize_stream** stream) {
  return create(stream, [&] {
    HOPSIZE_NOT_NULL(plan);
    return hopsize_stream{
        hopsize::Stream(plan->options, plan->device, chunks_of(streams, type, memory)), streams};
  });
}

hopsize_status hopsize_stream_create_resample(const hopsize_resample* plan, int64_t streams,
                                              int32_t type, int32_t memory,
                                              hopsize_stream** stream) {
  return create(stream, [&] {
    HOPSIZE_NOT_NULL(plan);
    return hopsize_stream{
        hopsize::ResampleStream(plan->options, plan->device, chunks_of(streams, type, memory)),
        streams};
  });
}

hopsize_status hopsize_stream_create_synthesis(const hopsize_synthesis* plan, int32_t scale,
                                               int64_t streams, int32_t type, int32_t memory,
                                               hopsize_stream** stream) {
  return create(stream, [&] {
    HOPSIZE_NOT_NULL(plan);
    return hopsize_stream{
        hopsize::SynthesisStream(plan->options, plan->device, chunks_of(streams, type, memory),
                                 hopsize::MagnitudeScale{scale}),
        streams};
  });
}

hopsize_status hopsize_stream_create_col2im(const hopsize_col2im* plan, int64_t channels,
                                            int64_t streams, int32_t type, int32_t memory,
                                            hopsize_stream** stream) {
  return create(stream, [&] {
    HOPSIZE_NOT_NULL(plan);
    return hopsize_stream{hopsize::Col2ImStream(plan->options, channels, plan->device,
                                                chunks_of(streams, type, memory)),
                          streams};
  });
}

void hopsize_stream_destroy(hopsize_stream* stream) { delete stream; }

hopsize_status hopsize_stream_latency(const hopsize_stream* stream, int64_t* samples) {
  return visit(stream, [&](const auto& own) { *HOPSIZE_NOT_NULL(samples) = own.latency(); });
}

hopsize_status hopsize_stream_max_results(const hopsize_stream* stream, int64_t length,
                                          int64_t* results) {
  return visit(stream,
               [&](const auto& own) { *HOPSIZE_NOT_NULL(results) = max_results(own, length); });
}

hopsize_status hopsize_stream_push(hopsize_stream* stream, const hopsize_array* chunk,
                                   const int64_t* lengths, const hopsize_array* out,
                                   int64_t* counts, const hopsize_run_options* how) {
  return visit(stream, [&](auto& own) {
    own.push(HOPSIZE_VIEW(chunk), HOPSIZE_VIEW(out), ragged_of(stream, lengths, counts),
             stream_run_options(how));
  });
}

hopsize_status hopsize_stream_push_polar(hopsize_stream* stream, const hopsize_array* magnitude,
                                         const hopsize_array* phase, const int64_t* lengths,
                                         const hopsize_array* out, int64_t* counts,
                                         const hopsize_run_options* how) {
  return guarded([&] {
    auto* own = std::get_if<hopsize::SynthesisStream>(&HOPSIZE_NOT_NULL(stream)->stream);
    hopsize::detail::require(own != nullptr, "only a synthesis stream takes magnitudes and phases");
    own->push_polar(HOPSIZE_VIEW(magnitude), HOPSIZE_VIEW(phase), HOPSIZE_VIEW(out),
                    ragged_of(stream, lengths, counts), stream_run_options(how));
  });
}

hopsize_status hopsize_stream_finish(hopsize_stream* stream, int64_t index,
                                     const hopsize_array* out, int64_t* counts,
                                     const hopsize_run_options* how) {
  return visit(stream, [&](auto& own) {
    const std::span all(HOPSIZE_NOT_NULL(counts), index == -1 ? stream->streams : 1);
    finish(own, HOPSIZE_VIEW(out), {one_or_all(index), all}, stream_run_options(how));
  });
}

hopsize_status hopsize_stream_reset(hopsize_stream* stream, int64_t index) {
  return visit(stream, [&](auto& own) { own.reset(one_or_all(index)); });
}

hopsize_status hopsize_welch_stream_create(const hopsize_welch* plan, int64_t streams, int32_t type,
                                           int32_t memory, hopsize_welch_stream** stream) {
  return create(stream, [&] {
    HOPSIZE_NOT_NULL(plan);
    return hopsize_welch_stream{
        hopsize::WelchStream(plan->options, plan->device, chunks_of(streams, type, memory))};
  });
}

void hopsize_welch_stream_destroy(hopsize_welch_stream* stream) { delete stream; }

hopsize_status hopsize_welch_stream_push(hopsize_welch_stream* stream, const hopsize_array* chunk,
                                         const hopsize_run_options* how) {
  return guarded(
      [&] { HOPSIZE_NOT_NULL(stream)->stream.push(HOPSIZE_VIEW(chunk), stream_run_options(how)); });
}

hopsize_status hopsize_welch_stream_segments(const hopsize_welch_stream* stream,
                                             int64_t* segments) {
  return guarded(
      [&] { *HOPSIZE_NOT_NULL(segments) = HOPSIZE_NOT_NULL(stream)->stream.segments(); });
}

hopsize_status hopsize_welch_stream_psd(hopsize_welch_stream* stream, const hopsize_array* psd,
                                        const hopsize_run_options* how) {
  return guarded(
      [&] { HOPSIZE_NOT_NULL(stream)->stream.psd(HOPSIZE_VIEW(psd), stream_run_options(how)); });
}

hopsize_status hopsize_welch_stream_peaks(hopsize_welch_stream* stream,
                                          const hopsize_options* options,
                                          const hopsize_array* frequencies,
                                          const hopsize_array* powers,
                                          const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(stream)->stream.peaks(
        {HOPSIZE_VIEW(frequencies), HOPSIZE_VIEW(powers)},
        hopsize::capi::read_options<hopsize::PeakOptions>(options), stream_run_options(how));
  });
}

hopsize_status hopsize_welch_stream_reset(hopsize_welch_stream* stream) {
  return guarded([&] { HOPSIZE_NOT_NULL(stream)->stream.reset(); });
}

hopsize_status hopsize_analysis_create_unnormalized(const hopsize_analysis* whole,
                                                    hopsize_analysis** plan) {
  return create(plan, [&] {
    return hopsize_analysis{hopsize::unnormalized(HOPSIZE_NOT_NULL(whole)->options), whole->device};
  });
}

hopsize_status hopsize_normalizer_create(const hopsize_analysis* whole,
                                         hopsize_normalizer** normalizer) {
  return create(normalizer, [&] {
    return hopsize_normalizer{hopsize::Normalizer(HOPSIZE_NOT_NULL(whole)->options)};
  });
}

void hopsize_normalizer_destroy(hopsize_normalizer* normalizer) { delete normalizer; }

hopsize_status hopsize_normalizer_measure(hopsize_normalizer* normalizer,
                                          const hopsize_array* frames) {
  return guarded([&] { HOPSIZE_NOT_NULL(normalizer)->normalizer.measure(HOPSIZE_VIEW(frames)); });
}

hopsize_status hopsize_normalizer_apply(hopsize_normalizer* normalizer, const hopsize_array* frames,
                                        int64_t first, const hopsize_array* out) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(normalizer)->normalizer.apply(HOPSIZE_VIEW(frames), HOPSIZE_VIEW(out), first);
  });
}

hopsize_status hopsize_normalizer_reset(hopsize_normalizer* normalizer) {
  return guarded([&] { HOPSIZE_NOT_NULL(normalizer)->normalizer.reset(); });
}
