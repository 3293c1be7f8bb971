#pragma once

#include <sndfile.h>

#include <cstdint>
#include <vector>

#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

/// A part of a file, opened by libsndfile.
class SndfileHandle {
 public:
  static constexpr std::int64_t kEndless = std::int64_t{1} << 60;

  struct Part {
    std::int64_t start = 0;
    /// What libsndfile is told. It cuts a header's count of samples down to this.
    std::int64_t size = kEndless;
    /// What it can really read.
    std::int64_t visible = kEndless;
  };

  /// `raw` describes samples that have no header.
  SndfileHandle(InputFile& file, const Part& part, const SF_INFO& raw = {});
  SndfileHandle(const SndfileHandle&) = delete;
  SndfileHandle& operator=(const SndfileHandle&) = delete;
  ~SndfileHandle();

  /// The other members need this.
  [[nodiscard]] bool is_open() const { return handle_ != nullptr; }
  [[nodiscard]] const SF_INFO& info() const { return info_; }
  [[nodiscard]] int container() const { return info_.format & SF_FORMAT_TYPEMASK; }
  [[nodiscard]] int encoding() const { return info_.format & SF_FORMAT_SUBMASK; }
  /// Goes to the first sample, and returns where it lies in the file.
  std::int64_t rewind();
  /// What describes the samples without their header.
  [[nodiscard]] SF_INFO raw_info() const;

  /// Gives fewer only at the end.
  SampleBlock read(std::int64_t count);
  /// Goes on from sample `first` by seeking, and gives only a count, which is 0 if that fails.
  SampleBlock skip(std::int64_t first, std::int64_t count);
  /// Whether the last `read` met damage.
  [[nodiscard]] bool failed() const;

 private:
  static sf_count_t read_bytes(void* target, sf_count_t count, void* self);
  static sf_count_t seek_bytes(sf_count_t offset, int whence, void* self);

  InputFile& file_;
  Part part_;
  std::int64_t position_ = 0;
  SF_INFO info_;
  SNDFILE* handle_ = nullptr;
  std::vector<double> room_;
  const std::uint8_t* plane_ = nullptr;
};

}  // namespace hopsize::io
