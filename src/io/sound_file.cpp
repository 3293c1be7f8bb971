#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/arithmetic.hpp"
#include "io/container.hpp"
#include "io/sndfile_handle.hpp"
#include "io/sources.hpp"

namespace hopsize::io {
namespace {

using std::int64_t;

constexpr int64_t kEndless = SndfileHandle::kEndless;

/// 0 for an encoding whose samples do not each have bytes of their own.
int64_t sample_bytes(int encoding) {
  switch (encoding) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
    case SF_FORMAT_ULAW:
    case SF_FORMAT_ALAW:
      return 1;
    case SF_FORMAT_PCM_16:
      return 2;
    case SF_FORMAT_PCM_24:
      return 3;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_FLOAT:
      return 4;
    case SF_FORMAT_DOUBLE:
      return 8;
    default:
      return 0;
  }
}

/// Whether a WAV's samples may be followed by these bytes: another chunk, or a tag.
bool is_metadata(std::string_view bytes) {
  const auto is_letter = [](char c) { return c >= ' ' && c <= 'z'; };
  return bytes.starts_with("TAG") || bytes.starts_with("ID3") || bytes.starts_with("APETAGEX") ||
         (bytes.size() >= 8 && std::ranges::all_of(bytes.substr(0, 4), is_letter) &&
          little_endian(bytes, 4, 4) < 1 << 26);
}

/// Samples that lie one after another. They are read without their header, whose size is not
/// true in a stream, and in order, so a pipe needs no room.
class PlainSamples : public SampleSource {
 public:
  PlainSamples(InputFile& file, SndfileHandle& header, bool is_wav)
      : file_(file),
        is_wav_(is_wav),
        frame_bytes_(sample_bytes(header.encoding()) * header.info().channels),
        start_(header.rewind()),
        declared_(header.info().frames),
        samples_(file, {.start = start_}, header.raw_info()) {}

  [[nodiscard]] double likely_seconds() const override {
    return static_cast<double>(seekable_frames()) / samples_.info().samplerate;
  }

  std::optional<SampleBlock> next(int64_t unwanted) override {
    if (done_ == declared_ && samples_go_on()) {
      declared_ = kEndless / frame_bytes_;
    }
    unwanted = std::min({unwanted, declared_ - done_, seekable_frames() - done_});
    if (unwanted > 0) {
      return samples_.skip(std::exchange(done_, done_ + unwanted), unwanted);
    }
    // Few enough to stay in the cache.
    const int64_t count =
        std::min<int64_t>(declared_ - done_, (1 << 15) / samples_.info().channels);
    if (count == 0) {
      return {};
    }
    const SampleBlock block = samples_.read(count);
    done_ += block.count;
    file_.release(offset_of(done_));
    if (block.count < count) {
      if (!is_placeholder(declared_ * frame_bytes_)) {
        warn(check_size(file_, offset_of(declared_)));
      }
      declared_ = done_;
      has_ended_ = true;
    }
    return block;
  }

 private:
  [[nodiscard]] int64_t offset_of(int64_t frame) const { return start_ + frame * frame_bytes_; }

  [[nodiscard]] int64_t seekable_frames() const {
    return file_.seekable() ? (file_.size() - start_) / frame_bytes_ : 0;
  }

  bool samples_go_on() {
    constexpr int64_t kMostPadding = 4096;
    const std::string rest = has_ended_ ? "" : file_.peek(offset_of(done_), kMostPadding);
    // A chunk of odd size should be padded.
    if (rest.empty() || is_metadata(rest) ||
        (offset_of(done_) % 2 == 1 && is_metadata(rest.substr(1)))) {
      return false;
    }
    if (is_placeholder(done_ * frame_bytes_)) {
      return true;
    }
    if (!is_wav_ || std::ssize(rest) < kMostPadding) {
      return false;
    }
    warn(fmt::format("its header declares {} samples, but more follow, and were read", done_));
    return true;
  }

  InputFile& file_;
  bool is_wav_;
  int64_t frame_bytes_;
  int64_t start_;
  int64_t declared_;
  SndfileHandle samples_;
  int64_t done_ = 0;
  bool has_ended_ = false;
};

/// The rest, of which FLAC is the usual one.
class CodedSamples : public SampleSource {
 public:
  CodedSamples(InputFile& file, int64_t start)
      : file_(file), start_(start), samples_(file, {.start = start, .size = file.size() - start}) {
    warn(check_size(file, declared_size(file)));
  }

  /// Encodings above these, such as ALAC, are FFmpeg's, which tells when they are cut.
  [[nodiscard]] bool is_readable() const {
    return samples_.is_open() && samples_.info().frames > 0 &&
           samples_.encoding() < SF_FORMAT_VORBIS;
  }

  [[nodiscard]] double likely_seconds() const override {
    const SF_INFO& info = samples_.info();
    return info.frames == SF_COUNT_MAX ? 0 : static_cast<double>(info.frames) / info.samplerate;
  }

  std::optional<SampleBlock> next(int64_t unwanted) override {
    if (salvager_) {
      return salvage();
    }
    // Never past the end, where a tag would look like damage.
    const int64_t declared = samples_.info().frames;
    const int64_t count = std::min<int64_t>(declared - done_, 4096);
    if (count == 0) {
      return {};
    }
    // The last sample is read, since it shows whether the file was cut.
    const int64_t skipped = std::min(unwanted, declared - 1 - done_);
    const SampleBlock block = skipped > count && can_seek(unwanted) ? samples_.skip(done_, skipped)
                                                                    : samples_.read(count);
    if (samples_.failed() || (block.count == 0 && declared != SF_COUNT_MAX)) {
      salvager_ = open_decoder(file_);
      return salvage();
    }
    done_ += block.count;
    return block.count == 0 ? std::nullopt : std::optional(block);
  }

 private:
  bool can_seek(int64_t unwanted) {
    const SF_INFO& info = samples_.info();
    const int64_t bytes = sample_bytes(samples_.encoding()) * info.channels;
    // ADPCM and GSM carry state.
    if (bytes == 0 || info.frames == SF_COUNT_MAX) {
      return false;
    }
    // For the length alone, it does not matter which stream a seek lands in.
    if (samples_.container() != SF_FORMAT_FLAC || unwanted == kAllSamples) {
      return true;
    }
    if (!is_one_stream_) {
      is_one_stream_ = is_one_flac_stream(file_, start_, info.frames, bytes);
    }
    return *is_one_stream_;
  }

  /// libsndfile gives up at damage. FFmpeg goes on past it, or finds that the file was cut.
  std::optional<SampleBlock> salvage() {
    // It would also go on into a joined file.
    const int64_t declared = samples_.info().frames;
    std::optional<SampleBlock> block = salvaged_ < declared ? salvager_->next(0) : std::nullopt;
    warn(salvager_->warning());
    if (block) {
      // Keeps the part from `done_` to `declared`, and returns how much came before it.
      const auto trim = [&](int64_t& count) {
        const detail::Range whole = {salvaged_, salvaged_ + count};
        const detail::Range kept = whole.within({done_, declared});
        salvaged_ = whole.end;
        count = kept.size();
        return kept.begin - whole.begin;
      };
      trim(block->missing);
      block->first += trim(block->count);
    }
    return block;
  }

  InputFile& file_;
  int64_t start_;
  SndfileHandle samples_;
  std::optional<bool> is_one_stream_;
  /// How far libsndfile and the salvager have each come.
  int64_t done_ = 0;
  int64_t salvaged_ = 0;
  std::unique_ptr<SampleSource> salvager_;
};

/// DTS and S/PDIF streams pose as 16-bit samples, and FFmpeg tells them by these marks.
bool has_coded_stream_at(InputFile& file, int64_t offset) {
  const std::string bytes = file.peek(offset, 1 << 16);
  const auto word = [](const char* pair) {
    std::uint16_t value = 0;
    std::memcpy(&value, pair, 2);
    return value;
  };
  // Without branches, since a search for each mark takes as long as reading a short clip does.
  std::uint16_t found = 0;
  for (std::size_t at = 0; at + 4 <= bytes.size(); at += 2) {
    for (const char* mark : {"\xFF\x1F\x00\xE8", "\xFE\x7F\x01\x80", "\x72\xF8\x1F\x4E"}) {
      found |=
          ((word(&bytes[at]) ^ word(mark)) | (word(&bytes[at + 2]) ^ word(mark + 2))) == 0 ? 1 : 0;
    }
  }
  return found != 0;
}

/// Whether a WAV is one for FFmpeg. Throws for one that both libraries would misread.
bool wav_holds_other_format(InputFile& file) {
  constexpr int kIntegerTag = 1;
  constexpr int kMp3Tag = 0x55;
  int64_t offset = 12;
  std::string chunk = file.peek(offset, 24);
  for (; chunk.size() == 24 && chunk[0] != 0 && !chunk.starts_with("fmt ");
       chunk = file.peek(offset, 24)) {
    offset += 8 + (little_endian(chunk, 4, 4) + 1) / 2 * 2;
  }
  const int64_t tag = little_endian(chunk, 8, 2);
  const int64_t bits = little_endian(chunk, 22, 2);
  // Writers disagree on where such samples sit in their slots, and on whether they are integers.
  if (tag == kIntegerTag && bits == 24 &&
      little_endian(chunk, 20, 2) == 4 * little_endian(chunk, 10, 2)) {
    throw file.error(
        "WAV with 24-bit samples in 4-byte slots is ambiguous; save it as plain "
        "24-bit or 32-bit");
  }
  return tag == kMp3Tag || (bits == 16 && has_coded_stream_at(file, offset));
}

/// Null if the samples are not plain. Told that the file is endless, libsndfile counts the samples
/// that the header declares.
std::unique_ptr<SampleSource> open_plain(InputFile& file, bool is_wav) {
  constexpr int64_t kPipedHeaderBytes = 1 << 20;
  SndfileHandle header(file, {.visible = file.seekable() ? file.size() : kPipedHeaderBytes});
  if (!header.is_open() || sample_bytes(header.encoding()) == 0 ||
      header.container() == SF_FORMAT_SVX) {
    return nullptr;
  }
  return std::make_unique<PlainSamples>(file, header, is_wav);
}

int64_t id3_tag_bytes(InputFile& file) {
  const std::string tag = file.peek(0, 10);
  if (tag.size() < 10 || !tag.starts_with("ID3")) {
    return 0;
  }
  int64_t size = 0;
  for (const char digit : tag.substr(6)) {
    size = size * 128 + (digit & 127);
  }
  return 10 + size;
}

}  // namespace

std::unique_ptr<SampleSource> open_sound_file(InputFile& file) {
  const int64_t start = id3_tag_bytes(file);
  const std::string head = file.peek(start, 12);
  const auto starts_with_any = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks, [&](auto mark) { return head.starts_with(mark); });
  };
  const bool is_wav = starts_with_any({"RIFF", "RF64"}) && head.ends_with("WAVE");
  if (is_wav && wav_holds_other_format(file)) {
    return nullptr;
  }
  if (start == 0 && (is_wav || starts_with_any({"RIFX", "FORM", ".snd", "dns.", "caff"}))) {
    if (auto source = open_plain(file, is_wav)) {
      return source;
    }
    file.make_seekable();
    if (auto source = open_plain(file, is_wav)) {
      return source;
    }
  }
  if (!is_wav && !starts_with_any({"fLaC", "riff", "NIST"})) {
    return nullptr;
  }
  file.make_seekable();
  auto source = std::make_unique<CodedSamples>(file, start);
  return source->is_readable() ? std::move(source) : nullptr;
}

}  // namespace hopsize::io
