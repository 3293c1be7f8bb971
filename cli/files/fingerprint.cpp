#include "files/fingerprint.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.hpp"

namespace hopsize::cli {
namespace {

std::string to_text(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string checksum_of(std::string_view bytes) {
  return to_text(XXH3_128bits(bytes.data(), bytes.size()));
}

Fingerprinter::Fingerprinter(std::filesystem::path path) : path_(std::move(path)) {
  constexpr std::int64_t kSecond = 1'000'000'000;
  const detail::FileStatus status = detail::status_of(path_);
  if (!status.is_regular) {
    return;
  }
  // No program can set the time of change back, as `cp -p` does with that of modification.
  stamp_ = fmt::format("{} {} {} {}", status.identity.second, status.size, status.modified_ns,
                       status.changed_ns);
  // Some file systems count time in steps of one or two seconds.
  is_settled_ =
      status.changed_ns % kSecond != 0 || std::time(nullptr) > status.changed_ns / kSecond + 2;
}

struct Fingerprinter::Hasher {
  Hasher() { XXH3_128bits_reset(&state); }

  XXH3_state_t state = {};
};

void Fingerprinter::add(std::int64_t offset, std::span<const char> bytes) {
  hasher_ = hasher_ ? hasher_ : std::make_shared<Hasher>();
  if (offset <= hashed_ && hashed_ < offset + std::ssize(bytes)) {
    bytes = bytes.subspan(hashed_ - offset);
    XXH3_128bits_update(&hasher_->state, bytes.data(), bytes.size());
    hashed_ += std::ssize(bytes);
  }
}

Fingerprint Fingerprinter::take() {
  if (!checksum_) {
    checksum_ = stamp_.empty() ? "" : read_checksum();
  }
  return Fingerprinter(path_).stamp_ == stamp_ ? Fingerprint{*checksum_, stamp()} : Fingerprint{};
}

bool Fingerprinter::matches(const Fingerprint& known) {
  if (known.checksum.empty()) {
    return false;
  }
  return (is_settled_ && stamp_ == known.stamp) || take().checksum == known.checksum;
}

std::string Fingerprinter::read_checksum() try {
  detail::File file(path_, detail::File::Mode::read);
  std::array<char, 1 << 16> bytes = {};
  for (std::int64_t count = -1; count != 0;) {
    count = file.read_at(hashed_, bytes);
    add(hashed_, std::span(bytes).first(count));
  }
  return to_text(XXH3_128bits_digest(&hasher_->state));
} catch (const FileError&) {
  return "";
}

}  // namespace hopsize::cli
