#include "io/input_file.hpp"

#include <algorithm>
#include <utility>

#include "base/temporary.hpp"

namespace hopsize::io {
namespace {

constexpr std::int64_t kMaxKeptBytes = 64 << 20;
constexpr std::int64_t kPieceBytes = 1 << 18;

detail::File open_input(const std::filesystem::path& path, const std::string& name) {
  if (name.find("://") != std::string::npos && !detail::status_of(path).exists) {
    throw FileError(name, "no such file; only local files and pipes are read, not URLs");
  }
  return {path, detail::File::Mode::read, name};
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : detail::text_of(path)),
      file_(open_input(path, name_)),
      status_(file_->status()) {
  if (status_.is_folder) {
    throw error("is a folder, not an audio file");
  }
  if (file_->is_terminal()) {
    throw error("is a terminal; name an audio file or pipe one in");
  }
}

InputFile::InputFile(std::string name, std::int64_t size, Fetch fetch)
    : name_(std::move(name)), fetch_(std::move(fetch)) {
  status_.is_regular = true;
  status_.size = size;
}

std::string InputFile::peek(std::int64_t offset, std::int64_t count) {
  std::string bytes(count, '\0');
  bytes.resize(copy(offset, bytes));
  return bytes;
}

std::int64_t InputFile::read(std::int64_t offset, std::span<char> target) {
  const std::int64_t count = copy(offset, target);
  bytes_read_ += count;
  return count;
}

std::int64_t InputFile::read_in_callback(std::int64_t offset, void* target,
                                         std::int64_t count) noexcept try {
  return read(offset, std::span(static_cast<char*>(target), count));
} catch (...) {
  failure_ = std::current_exception();
  return -1;
}

void InputFile::throw_kept_failure() const {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

void InputFile::release(std::int64_t offset) {
  const std::int64_t count = std::clamp<std::int64_t>(offset - released_, 0, std::ssize(kept_));
  kept_.erase(0, count);
  released_ += count;
}

void InputFile::make_seekable() {
  if (seekable()) {
    return;
  }
  detail::File copy = detail::nameless_file("the temporary copy of " + name_);
  for (std::int64_t size = 0; keep_more(kPieceBytes) || !kept_.empty(); kept_.clear()) {
    copy.write_at(size, kept_);
    size += std::ssize(kept_);
  }
  file_.emplace(std::move(copy));
  status_ = file_->status();
}

std::int64_t InputFile::size() {
  if (seekable()) {
    return status_.size;
  }
  while (keep_more(kPieceBytes) || !kept_.empty()) {
    release(released_ + std::ssize(kept_));
  }
  return released_;
}

std::int64_t InputFile::copy(std::int64_t offset, std::span<char> target) {
  const std::int64_t start = offset - released_;
  if (released_ == 0 && start > kMaxKeptBytes) {
    make_seekable();
  }
  if (seekable()) {
    const std::int64_t count = file_ ? file_->read_at(offset, target) : fetch_(offset, target);
    if (watcher) {
      watcher(offset, target.first(count));
    }
    return count;
  }
  keep_more(std::max<std::int64_t>(start + std::ssize(target) - std::ssize(kept_), 0));
  return start < std::ssize(kept_)
             ? static_cast<std::int64_t>(kept_.copy(target.data(), target.size(), start))
             : 0;
}

bool InputFile::keep_more(std::int64_t count) {
  const std::int64_t held = std::ssize(kept_);
  kept_.resize(held + count);
  kept_.resize(held + file_->read_at(0, std::span(kept_).last(count)));
  return std::ssize(kept_) == held + count;
}

}  // namespace hopsize::io
