#include "io/resampler.hpp"

#include <stdexcept>

namespace hopsize::io {
namespace {

int checked(int status) {
  if (status < 0) {
    throw std::runtime_error("cannot resample: " + error_text(status));
  }
  return status;
}

}  // namespace

template <class T>
Resampler<T>::Resampler(int from, int to)
    : from_(from), to_(to), context_(own(ffmpeg().swr_alloc())) {
  constexpr bool kIsDouble = sizeof(T) == sizeof(double);
  constexpr AVSampleFormat kFormat = kIsDouble ? AV_SAMPLE_FMT_DBLP : AV_SAMPLE_FMT_FLTP;
  SwrContext* context = context_.get();
  for (const char* option : kMonoOptions) {
    checked(ffmpeg().av_opt_set(context, option, "mono", 0));
  }
  ffmpeg().av_opt_set_sample_fmt(context, "in_sample_fmt", kFormat, 0);
  ffmpeg().av_opt_set_sample_fmt(context, "out_sample_fmt", kFormat, 0);
  ffmpeg().av_opt_set_int(context, "in_sample_rate", from, 0);
  ffmpeg().av_opt_set_int(context, "out_sample_rate", to, 0);
  ffmpeg().av_opt_set_int(context, "resampler", SWR_ENGINE_SOXR, 0);
  // Asked for any more than its usual 20 bits, libsoxr computes in doubles.
  ffmpeg().av_opt_set_double(context, "precision", kIsDouble ? 20.000001 : 20, 0);
  if (ffmpeg().swr_init(context) < 0) {
    // An FFmpeg built without libsoxr: its own filter, made about as steep and as deep.
    checked(ffmpeg().av_opt_set_from_string(
        context, "resampler=swr:filter_size=192:cutoff=0.955:kaiser_beta=13", nullptr, "=", ":"));
    checked(ffmpeg().swr_init(context));
  }
}

template <class T>
void Resampler<T>::push(std::span<const T> samples, std::vector<T>& out) {
  if (!samples.empty()) {
    const auto* input = reinterpret_cast<const std::uint8_t*>(samples.data());
    taken_ += std::ssize(samples);
    convert(&input, static_cast<int>(samples.size()), out);
  }
}

template <class T>
void Resampler<T>::finish(std::vector<T>& out) {
  while (owed() > 0 && convert(nullptr, 0, out) > 0) {
  }
  out.resize(out.size() + owed());
}

template <class T>
int Resampler<T>::convert(const std::uint8_t** input, int count, std::vector<T>& out) {
  const std::size_t start = out.size();
  const int room = static_cast<int>(owed());
  out.resize(start + room);
  auto* output = reinterpret_cast<std::uint8_t*>(out.data() + start);
  const int made = checked(ffmpeg().swr_convert(context_.get(), &output, room, input, count));
  out.resize(start + made);
  given_ += made;
  return made;
}

template <class T>
std::int64_t Resampler<T>::owed() const {
  return ffmpeg().av_rescale_rnd(taken_, to_, from_, AV_ROUND_UP) - given_;
}

template class Resampler<float>;
template class Resampler<double>;

}  // namespace hopsize::io
