#include <fmt/core.h>

#include <algorithm>

#include "io/npy.hpp"
#include "io/sources.hpp"

namespace hopsize::io {
namespace {

constexpr std::int64_t kMaxChannels = 65535;
constexpr NpyType kPcm = {NpyType::Kind::integer, 2};

void require_channels_first(const InputFile& file, const NpyReader& array) {
  // An array may also hold many short clips, each a channel.
  constexpr std::int64_t kShortestClip = 65;
  constexpr std::int64_t kMostShortClips = 1024;
  const std::int64_t rows = array.shape().front();
  const std::int64_t columns = array.shape().back();
  if (rows > columns && (columns < kShortestClip || rows > kMostShortClips)) {
    throw file.error(
        "is {}, which looks like [samples, channels], but a signal "
        "is [channels, samples]; save its transpose, x.T",
        array.description());
  }
  if (rows > kMaxChannels) {
    throw file.error("has {} channels, but the most is {}", rows, kMaxChannels);
  }
}

class NpySignal : public SampleSource {
 public:
  NpySignal(InputFile& file, double rate, bool at_face_value, bool takes_complex)
      : array_(file), rate_(rate), at_face_value_(at_face_value) {
    const std::vector<std::int64_t>& shape = array_.shape();
    const NpyType type = array_.type();
    if (takes_complex && type.kind == NpyType::Kind::complex && shape.size() == 1) {
      channels_ = 2;
      return;
    }
    if (type.kind == NpyType::Kind::complex || shape.size() > 2) {
      throw file.error(
          "is {}, but a signal is real, and [samples] or "
          "[channels, samples]",
          array_.description());
    }
    if (!at_face_value && type.kind != NpyType::Kind::real && type != kPcm) {
      throw file.error(
          "is {}, but audio is float32, float64 or int16; "
          "divide it by its full scale",
          array_.description());
    }
    if (shape.size() == 2) {
      require_channels_first(file, array_);
      channels_ = static_cast<int>(shape.front());
    }
    if (shape.front() > shape.back()) {
      warn(fmt::format("is {}, which is read as [channels, samples]; if time comes first, save x.T",
                       array_.description()));
    }
  }

  std::optional<SampleBlock> next(std::int64_t /*unwanted*/) override {
    // Few enough to stay in the cache.
    const std::int64_t count =
        std::min<std::int64_t>(array_.shape().back() - done_, std::max(256, (1 << 15) / channels_));
    if (count == 0) {
      return {};
    }
    piece_ = array_.read(done_, count);
    done_ += count;
    const SampleType type = convert_piece();
    planes_.resize(array_.fortran_order() || array_.shape().size() == 1 ? 1 : channels_);
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      planes_[plane] =
          reinterpret_cast<const std::uint8_t*>(&piece_[piece_.size() / planes_.size() * plane]);
    }
    return SampleBlock{type, planes_, channels_, count, rate_};
  }

 private:
  SampleType convert_piece() {
    const auto [kind, bytes] = array_.type();
    if (kind == NpyType::Kind::real) {
      return bytes == sizeof(float) ? SampleType::float32 : SampleType::float64;
    }
    if (kind == NpyType::Kind::complex) {
      return bytes == 2 * sizeof(float) ? SampleType::float32 : SampleType::float64;
    }
    if (!at_face_value_) {
      return SampleType::int16;
    }
    return bytes == 1   ? to_reals<std::int8_t>(floats_)
           : bytes == 2 ? to_reals<std::int16_t>(floats_)
           : bytes == 4 ? to_reals<std::int32_t>(doubles_)
                        : to_reals<std::int64_t>(doubles_);
  }

  template <class Signed, class Real>
  SampleType to_reals(std::vector<Real>& reals) {
    const std::size_t count = piece_.size() / sizeof(Signed);
    const auto assign = [&](const auto* first) { reals.assign(first, first + count); };
    if (array_.type().kind == NpyType::Kind::integer) {
      assign(reinterpret_cast<const Signed*>(piece_.data()));
    } else {
      assign(reinterpret_cast<const std::make_unsigned_t<Signed>*>(piece_.data()));
    }
    piece_ = {reinterpret_cast<const char*>(reals.data()), reals.size() * sizeof(Real)};
    return sizeof(Real) == sizeof(float) ? SampleType::float32 : SampleType::float64;
  }

  NpyReader array_;
  double rate_;
  bool at_face_value_;
  int channels_ = 1;
  std::int64_t done_ = 0;
  std::span<const char> piece_;
  std::vector<float> floats_;
  std::vector<double> doubles_;
  std::vector<const std::uint8_t*> planes_;
};

}  // namespace

std::unique_ptr<SampleSource> open_npy_signal(InputFile& file, double rate, bool at_face_value,
                                              bool takes_complex) {
  return std::make_unique<NpySignal>(file, rate, at_face_value, takes_complex);
}

}  // namespace hopsize::io
