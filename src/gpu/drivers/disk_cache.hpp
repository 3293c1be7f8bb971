#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace hopsize::gpu {

/// Compiled kernels, one to a file. Threads and processes may share a folder. An entry that is
/// damaged, or that another user could have written, is a miss; a failure to store is ignored.
class DiskCache {
 public:
  static constexpr std::uintmax_t kDefaultMaxBytes = 256 << 20;

  /// In $HOPSIZE_CACHE_DIR, else $XDG_CACHE_HOME/hopsize, else ~/.cache/hopsize.
  DiskCache();
  /// An empty path turns the cache off.
  explicit DiskCache(std::filesystem::path folder, std::uintmax_t max_bytes = kDefaultMaxBytes);

  /// `key` holds all that the result depends on: compiler, device, options and source.
  /// Empty on a miss.
  [[nodiscard]] std::vector<std::byte> find(std::string_view key) const;
  /// Then drops the entries used longest ago, down to the bound.
  void store(std::string_view key, std::span<const std::byte> binary) const;

 private:
  [[nodiscard]] std::filesystem::path entry_path(std::string_view key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uintmax_t max_bytes_;
};

}  // namespace hopsize::gpu
