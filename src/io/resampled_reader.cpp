#include "io/resampled_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/file.hpp"
#include "base/parallel.hpp"
#include "base/views.hpp"
#include "plan/plans.hpp"

namespace hopsize::io {
namespace {

/// The samples of a push stay in the cache, and its blocks fill the widest vectors.
std::int64_t step_for(const detail::Reach& reach, int channels) {
  constexpr std::int64_t kSamples = 1 << 18;
  const std::int64_t blocks = channels <= 64 ? 16 : 1;
  return detail::round_up(
      detail::ceil_div(kSamples, channels * detail::ceil_div(reach.per, reach.hop)),
      detail::ceil_div(blocks * reach.block * reach.hop, reach.per));
}

}  // namespace

template <class T>
ResampledReader<T>::ResampledReader(AudioReader& reader, const ResampleOptions& options,
                                    Device device, const RunOptions& how)
    : reader_(reader), options_(options), device_(std::move(device)), how_(how) {
  open();
}

template <class T>
auto ResampledReader<T>::idle() -> Resamplers& {
  thread_local Resamplers resamplers;
  return resamplers;
}

template <class T>
void ResampledReader<T>::open() {
  options_.orig_sr = reader_.rate();
  if (options_.orig_sr == options_.target_sr) {
    return;
  }
  const int channels = reader_.channels();
  const auto [from, to, filter, width, rolloff, beta, scale] = options_;
  const std::string key = fmt::format("{} {} {} {} {} {} {} {} {}", device_.name(), channels, from,
                                      to, static_cast<int>(filter), width, rolloff, beta, scale);
  try {
    if (!idle().contains(key)) {
      constexpr std::size_t kMostIdle = 8;
      if (idle().size() >= kMostIdle) {
        idle().clear();
      }
      idle().emplace(key,
                     Resampler{ResampleStream(options_, device_, {channels, data_type_of<T>()}),
                               step_for(detail::make_plan(options_).passes()[0].reach, channels)});
    }
  } catch (const std::invalid_argument& rule) {
    throw FileError(
        reader_.name(),
        fmt::format("its sample rate is {} Hz and cannot become {} Hz: {}", from, to, rule.what()));
  }
  resampler_ = idle().extract(key);
}

template <class T>
bool ResampledReader<T>::read(std::vector<T>& samples) {
  if (!resampler_) {
    open();
  }
  if (!resampler_) {
    return reader_.read(samples);
  }
  ResampleStream& stream = resampler_.mapped().stream;
  const std::int64_t channels = reader_.channels();
  const std::int64_t wanted = resampler_.mapped().step * channels;
  const auto goes_on = [&] { return has_more_ && reader_.rate() == options_.orig_sr; };
  const std::int64_t count = std::min(std::ssize(waiting_), wanted) / channels;
  next_.assign(waiting_.begin() + count * channels, waiting_.end());
  // With a second thread, the decoder works while the last samples are resampled.
  const int threads =
      detail::thread_count(count > 0 && goes_on() ? detail::kMaxElements : 0, how_.threads);
  detail::parallel_for(2, threads, [&](std::int64_t task) {
    if (task == 0) {
      while (goes_on() && std::ssize(next_) < wanted) {
        has_more_ = reader_.read(next_);
      }
      return;
    }
    append(samples, stream.samples(count), [&](const View& out) {
      stream.push({waiting_.data(), data_type_of<T>(), {1, channels, count}, {0, 1, channels}}, out,
                  {}, {.threads = std::max(threads - 1, 1)});
    });
  });
  std::swap(waiting_, next_);
  if (goes_on() || !waiting_.empty()) {
    return true;
  }
  append(samples, stream.tail_samples(), [&](const View& out) { stream.finish(out, {}, how_); });
  idle().insert(std::exchange(resampler_, {}));
  return has_more_;
}

template <class T>
void ResampledReader<T>::append(std::vector<T>& samples, std::int64_t count, const auto& fill) {
  const std::int64_t channels = reader_.channels();
  samples.resize(samples.size() + count * channels);
  View added = view(std::span(samples).last(count * channels), {1, channels, count});
  if (channels == 1) {
    fill(added);
    return;
  }
  by_channel_.resize(count * channels);
  fill(view(by_channel_, added.shape));
  added.strides = {0, 1, channels};
  detail::copy_on_host(view(by_channel_, added.shape), added, 2);
}

template class ResampledReader<float>;
template class ResampledReader<double>;

}  // namespace hopsize::io
