#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/container.hpp"
#include "io/decoder_imports.hpp"
#include "io/ogg_codecs.hpp"
#include "io/sources.hpp"

namespace hopsize::io {
namespace {

using std::int64_t;

struct OggLibrary {
  HOPSIZE_DECODER("ogg", 0);

  HOPSIZE_FROM_DECODER(ogg_page_bos);
  HOPSIZE_FROM_DECODER(ogg_page_eos);
  HOPSIZE_FROM_DECODER(ogg_page_granulepos);
  HOPSIZE_FROM_DECODER(ogg_page_serialno);
  HOPSIZE_FROM_DECODER(ogg_stream_clear);
  HOPSIZE_FROM_DECODER(ogg_stream_init);
  HOPSIZE_FROM_DECODER(ogg_stream_packetout);
  HOPSIZE_FROM_DECODER(ogg_stream_pagein);
  HOPSIZE_FROM_DECODER(ogg_sync_buffer);
  HOPSIZE_FROM_DECODER(ogg_sync_clear);
  HOPSIZE_FROM_DECODER(ogg_sync_pageseek);
  HOPSIZE_FROM_DECODER(ogg_sync_wrote);
};

const OggLibrary& ogg() { return detail::loaded<OggLibrary>(); }

/// The pages whose checksums hold.
class Pages {
 public:
  explicit Pages(InputFile& file) : file_(file) {}
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { ogg().ogg_sync_clear(&sync_); }

  /// False at the end. The page is valid until the next call.
  bool next(ogg_page& page) {
    constexpr int kPieceBytes = 1 << 16;
    for (int64_t found = 0; (found = ogg().ogg_sync_pageseek(&sync_, &page)) <= 0;) {
      if (found < 0) {
        has_skipped_ = true;
        continue;
      }
      char* room = ogg().ogg_sync_buffer(&sync_, kPieceBytes);
      if (room == nullptr) {
        throw std::bad_alloc();
      }
      const int64_t count = file_.read(offset_, std::span(room, kPieceBytes));
      if (count == 0) {
        return false;
      }
      ogg().ogg_sync_wrote(&sync_, count);
      offset_ += count;
    }
    return true;
  }

  [[nodiscard]] int64_t offset() const { return offset_; }
  /// Whether bytes that are no page were passed over since the last call.
  bool has_skipped() { return std::exchange(has_skipped_, false); }
  /// At the end.
  [[nodiscard]] bool is_inside_page() const {
    const std::string_view rest(reinterpret_cast<const char*>(sync_.data) + sync_.returned,
                                std::min(sync_.fill - sync_.returned, 4));
    return !rest.empty() && std::string_view("OggS").starts_with(rest);
  }

 private:
  InputFile& file_;
  int64_t offset_ = 0;
  ogg_sync_state sync_ = {};
  bool has_skipped_ = false;
};

class OggSamples : public SampleSource {
 public:
  explicit OggSamples(InputFile& file) : file_(file), pages_(file) {}
  ~OggSamples() override { ogg().ogg_stream_clear(&stream_); }

  /// Chooses among the streams that begin side by side, and returns whether one can be decoded.
  bool begin_link() {
    codec_.reset();
    for (; has_page_ && ogg().ogg_page_bos(&page_) != 0; has_page_ = pages_.next(page_)) {
      if (!codec_) {
        codec_ =
            OggCodec::make(std::string_view(reinterpret_cast<char*>(page_.body), page_.body_len));
        ogg().ogg_stream_clear(&stream_);
        ogg().ogg_stream_init(&stream_, ogg().ogg_page_serialno(&page_));
        ogg().ogg_stream_pagein(&stream_, &page_);
      }
    }
    link_ = {};
    return codec_ != nullptr;
  }

  std::optional<SampleBlock> next(int64_t unwanted) override {
    while (taken_ == samples_.size() && has_page_) {
      file_.release(pages_.offset());
      if (ogg().ogg_page_bos(&page_) != 0) {
        end_link();
        // It counts samples at the last link's rate.
        unwanted = 0;
        if (!begin_link()) {
          throw file_.error(
              "goes on at {:.3f} s with a stream that is "
              "neither Vorbis nor Opus",
              seconds_);
        }
        continue;
      }
      if (ogg().ogg_stream_pagein(&stream_, &page_) == 0) {
        decode_page(unwanted);
      }
      has_page_ = pages_.next(page_);
    }
    if (taken_ < samples_.size()) {
      return take();
    }
    if (pages_.is_inside_page() || codec_->headers_left > 0) {
      throw truncated(file_, fmt::format("it breaks off after {:.3f} s", seconds_));
    }
    end_link();
    return {};
  }

 private:
  /// One of the streams that follow each other.
  struct Link {
    /// Where the samples so far end, the encoder's delay included.
    std::optional<int64_t> position;
    int64_t delay_left = 0;
    bool has_lost = false;
    bool has_ended = false;
  };

  void end_link() {
    if ((pages_.has_skipped() && !link_.has_ended) || link_.has_lost) {
      warn(fmt::format("damaged audio of unknown length is missing at {:.3f} s", seconds_));
    }
  }

  /// Whether the page's next packet lies within `unwanted` samples, even after a hole.
  [[nodiscard]] bool can_skip(int64_t unwanted) const {
    return link_.position && (codec_->can_resume || unwanted == kAllSamples) &&
           ogg().ogg_page_granulepos(&page_) / codec_->ticks_per_sample <
               *link_.position + unwanted &&
           std::ssize(samples_) / codec_->channels + OggCodec::kLongestPacket <= unwanted;
  }

  bool skip(ogg_packet& packet) {
    const int64_t count = codec_->skip(packet);
    samples_.resize(samples_.size() + std::max<int64_t>(count, 0) * codec_->channels);
    return count >= 0;
  }

  void decode_page(int64_t unwanted) {
    samples_.clear();
    taken_ = 0;
    std::optional<std::size_t> first_loss;
    ogg_packet packet;
    for (int status = 0; (status = ogg().ogg_stream_packetout(&stream_, &packet)) != 0;) {
      if (codec_->headers_left > 0) {
        if (status < 0 || !codec_->read_header(packet)) {
          throw file_.error("its Vorbis or Opus header is damaged, or of an unknown kind");
        }
      } else if (status < 0 ||
                 !(can_skip(unwanted) ? skip(packet) : codec_->decode(packet, samples_))) {
        first_loss = first_loss.value_or(samples_.size());
      }
    }
    // A recording of a broadcast leaves out the pages before its start, and has lost nothing.
    link_.has_lost |= pages_.has_skipped() || (first_loss && link_.position);
    link_.has_ended = ogg().ogg_page_eos(&page_) != 0;
    hole_at_ = first_loss.value_or(0);
    if (const int64_t ticks = ogg().ogg_page_granulepos(&page_); ticks >= 0 && !samples_.empty()) {
      place_page(std::min(ticks, int64_t{1} << 60), first_loss.value_or(0) > 0);
    }
  }

  /// Finds what is missing from the page's samples, and trims the encoder's delay and padding.
  void place_page(int64_t end_ticks, bool has_bad_packet) {
    const int64_t channels = codec_->channels;
    const int64_t delay = codec_->delay_ticks / codec_->ticks_per_sample;
    const int64_t end = (end_ticks - codec_->delay_ticks) / codec_->ticks_per_sample + delay;
    int64_t count = std::ssize(samples_) / channels;
    const bool has_lost = std::exchange(link_.has_lost, false) || has_bad_packet;
    if (!link_.position) {
      // A stream may start at any time. What lies before zero is not meant to be heard.
      const int64_t start = link_.has_ended ? std::max<int64_t>(end - count, 0) : end - count;
      link_.position = has_lost ? 0 : start;
      link_.delay_left = delay + std::max<int64_t>(-*link_.position, 0);
    }
    const int64_t gap = end - count - *link_.position;
    const double gap_seconds = static_cast<double>(gap) / codec_->rate;
    missing_ = 0;
    if (gap_seconds > kLongestHoleSeconds) {
      warn(fmt::format("its clock leaps by {:.0f} s at {:.3f} s", gap_seconds, seconds_));
      *link_.position += gap;
    } else if (gap_seconds > (has_lost ? 0 : kShortestHoleSeconds)) {
      missing_ = gap;
    } else if (link_.has_ended && gap < 0) {
      count = std::max<int64_t>(count + gap, 0);
    } else if (gap_seconds < -kShortestHoleSeconds) {
      *link_.position += gap;
    }
    *link_.position += missing_ + count;
    samples_.resize(count * channels);
    const auto shorten = [&](int64_t most) {
      const int64_t dropped = std::min(link_.delay_left, most);
      link_.delay_left -= dropped;
      return dropped;
    };
    missing_ -= hole_at_ == 0 ? shorten(missing_) : 0;
    taken_ = shorten(count) * channels;
    hole_at_ =
        std::min(hole_at_, samples_.size() - std::min<std::size_t>(channels, samples_.size()));
  }

  /// The page's samples up to its hole, or else the rest.
  SampleBlock take() {
    const bool is_before_hole = taken_ < hole_at_;
    const std::size_t end = is_before_hole ? hole_at_ : samples_.size();
    plane_ = reinterpret_cast<const std::uint8_t*>(&samples_[taken_]);
    const SampleBlock block = {
        .planes = {&plane_, 1},
        .channels = codec_->channels,
        .count = static_cast<int64_t>(end - std::exchange(taken_, end)) / codec_->channels,
        .rate = static_cast<double>(codec_->rate),
        .missing = is_before_hole ? 0 : std::exchange(missing_, 0)};
    seconds_ += static_cast<double>(block.missing + block.count) / block.rate;
    return block;
  }

  InputFile& file_;
  Pages pages_;
  /// The next one to decode.
  ogg_page page_ = {};
  bool has_page_ = pages_.next(page_);
  ogg_stream_state stream_ = {};
  std::unique_ptr<OggCodec> codec_;
  Link link_;
  /// Of one page.
  std::vector<float> samples_;
  std::size_t taken_ = 0;
  std::size_t hole_at_ = 0;
  int64_t missing_ = 0;
  const std::uint8_t* plane_ = nullptr;
  double seconds_ = 0;
};

}  // namespace

std::unique_ptr<SampleSource> open_ogg(InputFile& file) {
  if (file.peek(0, 4) != "OggS") {
    return nullptr;
  }
  auto source = std::make_unique<OggSamples>(file);
  return source->begin_link() ? std::move(source) : nullptr;
}

Flaw flaw_of_ogg_pages(InputFile& file) {
  Pages pages(file);
  bool has_skipped = false;
  bool has_ended = false;
  for (ogg_page page; pages.next(page); has_ended = ogg().ogg_page_eos(&page) != 0) {
    has_skipped |= pages.has_skipped();
  }
  // What follows the last page of a stream is a tag.
  has_skipped |= pages.has_skipped() && !has_ended;
  return pages.is_inside_page() ? Flaw::cut : has_skipped ? Flaw::damaged : Flaw::none;
}

}  // namespace hopsize::io
