#include "io/sndfile_handle.hpp"

#include <algorithm>
#include <bit>

#include "io/decoder_imports.hpp"

namespace hopsize::io {
namespace {

struct Sndfile {
  HOPSIZE_DECODER("sndfile", 1);

  HOPSIZE_FROM_DECODER(sf_close);
  HOPSIZE_FROM_DECODER(sf_command);
  HOPSIZE_FROM_DECODER(sf_error);
  HOPSIZE_FROM_DECODER(sf_open_virtual);
  HOPSIZE_FROM_DECODER(sf_readf_double);
  HOPSIZE_FROM_DECODER(sf_readf_float);
  HOPSIZE_FROM_DECODER(sf_readf_int);
  HOPSIZE_FROM_DECODER(sf_readf_short);
  HOPSIZE_FROM_DECODER(sf_seek);
};

const Sndfile& sndfile() { return detail::loaded<Sndfile>(); }

}  // namespace

SndfileHandle::SndfileHandle(InputFile& file, const Part& part, const SF_INFO& raw)
    : file_(file), part_(part), info_(raw) {
  SF_VIRTUAL_IO bytes = {.get_filelen = [](void* self) -> sf_count_t {
                           return static_cast<SndfileHandle*>(self)->part_.size;
                         },
                         .seek = seek_bytes,
                         .read = read_bytes,
                         .write = nullptr,
                         .tell = [](void* self) { return seek_bytes(0, SEEK_CUR, self); }};
  handle_ = sndfile().sf_open_virtual(&bytes, SFM_READ, &info_, this);
  if (!is_open()) {
    file_.throw_kept_failure();
  }
}

SndfileHandle::~SndfileHandle() {
  if (is_open()) {
    sndfile().sf_close(handle_);
  }
}

std::int64_t SndfileHandle::rewind() {
  sndfile().sf_seek(handle_, 0, SEEK_SET);
  return part_.start + position_;
}

SF_INFO SndfileHandle::raw_info() const {
  const bool swaps = sndfile().sf_command(handle_, SFC_RAW_DATA_NEEDS_ENDSWAP, nullptr, 0) != 0;
  const bool is_big = swaps == (std::endian::native == std::endian::little);
  SF_INFO raw = info_;
  raw.format = SF_FORMAT_RAW | encoding() | (is_big ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
  return raw;
}

SampleBlock SndfileHandle::read(std::int64_t count) {
  const auto read_as = [&]<class T>(SampleType type, sf_count_t (*read)(SNDFILE*, T*, sf_count_t)) {
    room_.resize(std::max(room_.size(), count * info_.channels * sizeof(T) / sizeof(double) + 1));
    plane_ = reinterpret_cast<const std::uint8_t*>(room_.data());
    count = read(handle_, reinterpret_cast<T*>(room_.data()), count);
    file_.throw_kept_failure();
    return SampleBlock{
        type, {&plane_, 1}, info_.channels, count, static_cast<double>(info_.samplerate)};
  };
  switch (encoding()) {
    case SF_FORMAT_PCM_16:
      return read_as(SampleType::int16, sndfile().sf_readf_short);
    case SF_FORMAT_PCM_32:
      return read_as(SampleType::int32, sndfile().sf_readf_int);
    case SF_FORMAT_DOUBLE:
      return read_as(SampleType::float64, sndfile().sf_readf_double);
    default:
      return read_as(SampleType::float32, sndfile().sf_readf_float);
  }
}

SampleBlock SndfileHandle::skip(std::int64_t first, std::int64_t count) {
  // A FLAC that was cut out of another may number its frames as that did. It then has no sample 0.
  const bool has_arrived = sndfile().sf_seek(handle_, 0, SEEK_SET) == 0 &&
                           sndfile().sf_seek(handle_, first + count, SEEK_SET) == first + count;
  SampleBlock block = read(0);
  block.count = has_arrived ? count : 0;
  return block;
}

bool SndfileHandle::failed() const { return sndfile().sf_error(handle_) != SF_ERR_NO_ERROR; }

sf_count_t SndfileHandle::read_bytes(void* target, sf_count_t count, void* self) {
  auto& handle = *static_cast<SndfileHandle*>(self);
  count = std::min<sf_count_t>(count, handle.part_.visible - handle.position_);
  if (count > 0) {
    count = handle.file_.read_in_callback(handle.part_.start + handle.position_, target, count);
  }
  count = std::max<sf_count_t>(count, 0);
  handle.position_ += count;
  return count;
}

sf_count_t SndfileHandle::seek_bytes(sf_count_t offset, int whence, void* self) {
  auto& handle = *static_cast<SndfileHandle*>(self);
  const std::int64_t base = whence == SEEK_CUR   ? handle.position_
                            : whence == SEEK_END ? handle.part_.size
                                                 : 0;
  return handle.position_ = base + std::clamp<std::int64_t>(offset, -base, kEndless - base);
}

}  // namespace hopsize::io
