#include "gpu/drivers/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

namespace hopsize::gpu {
namespace {

namespace fs = std::filesystem;

/// Marks our files, unfinished ones too. Nothing else in the folder is ever removed.
constexpr std::string_view kPrefix = "hopsize-kernel-";

/// A file holds this, the whole key, and the binary. So a clash of file names is only a miss.
struct Header {
  std::uint64_t key_bytes;
  std::uint64_t binary_bytes;
  std::uint64_t binary_checksum;
};

/// FNV-1a.
std::uint64_t checksum(std::span<const std::byte> bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::byte byte : bytes) {
    hash = (hash ^ static_cast<std::uint64_t>(byte)) * 0x100000001b3;
  }
  return hash;
}

class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  bool read(void* target, std::size_t bytes) const {
    return std::cmp_equal(::read(descriptor_, target, bytes), bytes);
  }
  bool write(const void* source, std::size_t bytes) const {
    return std::cmp_equal(::write(descriptor_, source, bytes), bytes);
  }

 private:
  int descriptor_;
};

fs::path default_folder() {
  if (const char* chosen = std::getenv("HOPSIZE_CACHE_DIR")) {
    return chosen;
  }
  if (const char* base = std::getenv("XDG_CACHE_HOME"); base != nullptr && base[0] == '/') {
    return fs::path(base) / "hopsize";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && home[0] == '/' ? fs::path(home) / ".cache/hopsize" : fs::path();
}

void make_private_folder(const fs::path& folder) {
  std::error_code ignored;
  if (folder.has_relative_path() && !fs::exists(folder, ignored)) {
    make_private_folder(folder.parent_path());
    mkdir(folder.c_str(), S_IRWXU);
  }
}

}  // namespace

DiskCache::DiskCache() : DiskCache(default_folder()) {}

DiskCache::DiskCache(fs::path folder, std::uintmax_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(max_bytes) {}

std::vector<std::byte> DiskCache::find(std::string_view key) const {
  if (folder_.empty()) {
    return {};
  }
  const File file(open(entry_path(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status = {};
  Header header = {};
  const bool trusted = fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode) &&
                       status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  if (!trusted || !file.read(&header, sizeof header) || header.key_bytes != key.size() ||
      header.binary_bytes > max_bytes_ ||
      std::cmp_not_equal(status.st_size, sizeof header + key.size() + header.binary_bytes)) {
    return {};
  }
  std::string stored_key(key.size(), '\0');
  std::vector<std::byte> binary(header.binary_bytes);
  if (!file.read(stored_key.data(), stored_key.size()) || stored_key != key ||
      !file.read(binary.data(), binary.size()) || checksum(binary) != header.binary_checksum) {
    return {};
  }
  // Eviction goes by this time.
  futimens(file.descriptor(), nullptr);
  return binary;
}

void DiskCache::store(std::string_view key, std::span<const std::byte> binary) const {
  if (folder_.empty()) {
    return;
  }
  make_private_folder(folder_);
  const fs::path path = entry_path(key);
  std::string unfinished = path.string() + ".XXXXXX";
  const File file(mkostemp(unfinished.data(), O_CLOEXEC));
  if (file.descriptor() < 0) {
    return;
  }
  const Header header = {key.size(), binary.size(), checksum(binary)};
  if (!file.write(&header, sizeof header) || !file.write(key.data(), key.size()) ||
      !file.write(binary.data(), binary.size()) || rename(unfinished.c_str(), path.c_str()) != 0) {
    unlink(unfinished.c_str());
  }
  evict();
}

fs::path DiskCache::entry_path(std::string_view key) const {
  return folder_ / (std::string(kPrefix) + std::to_string(checksum(std::as_bytes(std::span(key)))));
}

void DiskCache::evict() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().filename().string().starts_with(kPrefix)) {
      // Another process may have removed it meanwhile.
      std::error_code gone;
      Entry entry = {file->last_write_time(gone), file->file_size(gone), file->path()};
      if (!gone) {
        entries.push_back(std::move(entry));
      }
    }
  }
  std::ranges::sort(entries, std::ranges::greater(), &Entry::used);
  std::uintmax_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > max_bytes_) {
      fs::remove(entry.path, error);
    }
  }
}

}  // namespace hopsize::gpu
