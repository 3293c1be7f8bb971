#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace hopsize::cli {

/// What tells a file's bytes from others. A part that is empty matches nothing.
struct Fingerprint {
  /// Of the bytes.
  std::string checksum;
  /// The inode, size and times. While they stay the same, the bytes need not be read.
  std::string stamp;
};

std::string checksum_of(std::string_view bytes);

/// A file as it is when this object is made. It is read at most once, and only if need be.
/// What is absent, unreadable, no regular file, or changed meanwhile has no checksum.
class Fingerprinter {
 public:
  explicit Fingerprinter(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Empty if a further change might leave it as it is.
  [[nodiscard]] std::string stamp() const { return is_settled_ ? stamp_ : ""; }
  /// Bytes that were read anyway. Those that go on from the last need not be read again.
  void add(std::int64_t offset, std::span<const char> bytes);
  Fingerprint take();
  bool matches(const Fingerprint& known);

 private:
  struct Hasher;

  std::string read_checksum();

  std::filesystem::path path_;
  std::string stamp_;
  bool is_settled_ = false;
  std::shared_ptr<Hasher> hasher_;
  std::int64_t hashed_ = 0;
  std::optional<std::string> checksum_;
};

}  // namespace hopsize::cli
