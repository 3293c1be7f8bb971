#include "files/fingerprint.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <ctime>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "io/descriptor.hpp"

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
  struct stat status = {};
  if (stat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return;
  }
  // No program can set the time of change back, as `cp -p` does with that of modification.
  stamp_ =
      fmt::format("{} {} {}.{:09} {}.{:09}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                  status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  // Some file systems count time in steps of one or two seconds.
  is_settled_ = status.st_ctim.tv_nsec != 0 || std::time(nullptr) > status.st_ctim.tv_sec + 2;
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

std::string Fingerprinter::read_checksum() const {
  const io::Descriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  XXH3_state_t state = {};
  XXH3_128bits_reset(&state);
  std::array<char, 1 << 16> bytes = {};
  ssize_t count = 0;
  while ((count = read(file.number, bytes.data(), bytes.size())) > 0) {
    XXH3_128bits_update(&state, bytes.data(), count);
  }
  return count == 0 ? to_text(XXH3_128bits_digest(&state)) : "";
}

}  // namespace hopsize::cli
