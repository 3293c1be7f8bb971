#include "gpu/drivers/disk_cache.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/process.hpp"
#include "base/temporary.hpp"

namespace hopsize::gpu {
namespace {

namespace fs = std::filesystem;

/// Marks our files. Others in the folder are never removed.
constexpr std::string_view kPrefix = "hopsize-kernel-";

/// FNV-1a.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) {
    hash = (hash ^ byte) * 0x100000001b3;
  }
  return hash;
}

/// What comes before the binary. It holds the whole key, so a clash of file names is only a miss.
std::string header_of(std::string_view key, std::string_view binary) {
  const std::uint64_t sum = checksum(binary);
  return std::string(key).append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

void make_private_folder(const fs::path& folder) {
  if (folder.has_relative_path() && !fs::exists(folder)) {
    make_private_folder(folder.parent_path());
    if (fs::create_directory(folder)) {
      fs::permissions(folder, fs::perms::owner_all);
    }
  }
}

}  // namespace

DiskCache::DiskCache()
    : DiskCache(detail::user_path("HOPSIZE_CACHE_DIR", detail::UserFolder::cache, "hopsize")) {}

DiskCache::DiskCache(fs::path folder, std::uintmax_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(max_bytes) {}

std::vector<std::byte> DiskCache::find(std::string_view key) const try {
  if (folder_.empty()) {
    return {};
  }
  detail::File file(entry_path(key), detail::File::Mode::inspect);
  const detail::FileStatus status = file.status();
  if (!status.is_regular || !status.is_private || std::cmp_greater(status.size, max_bytes_)) {
    return {};
  }
  std::string entry(status.size, '\0');
  file.read_at(0, entry);
  const std::string binary =
      entry.substr(std::min(key.size() + sizeof(std::uint64_t), entry.size()));
  if (!entry.starts_with(header_of(key, binary))) {
    return {};
  }
  // Eviction goes by this time.
  std::error_code ignored;
  fs::last_write_time(entry_path(key), fs::file_time_type::clock::now(), ignored);
  const std::span bytes = std::as_bytes(std::span(binary));
  return {bytes.begin(), bytes.end()};
} catch (const FileError&) {
  return {};
}

void DiskCache::store(std::string_view key, std::span<const std::byte> binary) const try {
  if (folder_.empty()) {
    return;
  }
  make_private_folder(folder_);
  detail::remove_abandoned_temporaries(folder_, 1);
  detail::Temporary entry(folder_, detail::Temporary::Kind::private_file, "the kernel cache");
  const std::string_view bytes(reinterpret_cast<const char*>(binary.data()), binary.size());
  entry.file().write_at(0, header_of(key, bytes).append(bytes));
  entry.replace(entry_path(key));
  evict();
} catch (const std::runtime_error&) {
  return;
}

fs::path DiskCache::entry_path(std::string_view key) const {
  return folder_ / (std::string(kPrefix) + std::to_string(checksum(key)));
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
