#include "base/temporary.hpp"

#include <algorithm>
#include <random>
#include <set>
#include <string_view>

#include "base/process.hpp"

namespace hopsize::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPattern = ".hopsize-################.tmp";
constexpr std::string_view kDigits = "0123456789abcdef";

std::string random_name() {
  std::string name(kPattern);
  std::random_device random;
  std::uint64_t bits = std::uint64_t{random()} << 32U | random();
  for (; name.find('#') != std::string::npos; bits /= kDigits.size()) {
    name[name.find('#')] = kDigits[bits % kDigits.size()];
  }
  return name;
}

bool names_a_temporary(std::string_view name) {
  return std::ranges::equal(name, kPattern, [](char letter, char wanted) {
    return wanted == '#' ? kDigits.find(letter) != std::string_view::npos : letter == wanted;
  });
}

struct Unfinished {
  std::recursive_mutex mutex;
  std::set<fs::path> paths;
};

/// Never destroyed, since a signal can come while the process exits.
Unfinished& unfinished() {
  static auto* const files = new Unfinished;
  return *files;
}

}  // namespace

Temporary::Temporary(const fs::path& parent, Kind kind, std::string name) : name_(std::move(name)) {
  if (std::error_code unknown; !fs::exists("." / parent, unknown) && !unknown) {
    throw FileError(name_, "its folder does not exist");
  }
  const auto uninterrupted = hold_off_signals();
  // Until it is locked, another process may take it for abandoned.
  do {
    path_ = parent / random_name();
    if (kind == Kind::folder) {
      fs::create_directory(path_);
    }
    using enum File::Mode;
    const auto mode = kind == Kind::folder ? inspect : kind == Kind::file ? create : create_private;
    file_.emplace(path_, mode, name_).lock();
  } while (!fs::exists(path_));
  unfinished().paths.insert(path_);
}

Temporary::~Temporary() {
  const auto uninterrupted = hold_off_signals();
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  unfinished().paths.erase(path_);
}

void Temporary::replace(const fs::path& target) try {
  fs::rename(path_, target);
} catch (const fs::filesystem_error& error) {
  throw FileError(name_, "cannot write: " + error.code().message());
}

File nameless_file(const std::string& name) {
  const fs::path path = fs::temp_directory_path() / random_name();
  File file(path, File::Mode::create_private, name);
  fs::remove(path);
  return file;
}

void remove_abandoned_temporaries(const fs::path& folder, std::int64_t outputs) {
  std::int64_t names_left = std::max<std::int64_t>(10'000, 100 * outputs);
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end && names_left-- > 0;
       entry.increment(ignored)) {
    if (names_a_temporary(text_of(entry->path().filename()))) {
      try {
        if (File file(*entry, File::Mode::inspect); file.try_lock_shared()) {
          fs::remove_all(*entry, ignored);
        }
      } catch (const FileError&) {
        // It has gone meanwhile, or is not ours.
        continue;
      }
    }
  }
}

void remove_temporaries_on_signals() {
  clean_up_on_signals([] {
    // Held to the end, so that no other thread starts a new file.
    unfinished().mutex.lock();
    for (const fs::path& path : unfinished().paths) {
      std::error_code ignored;
      fs::remove(path, ignored);
    }
  });
}

std::unique_lock<std::recursive_mutex> hold_off_signals() {
  return std::unique_lock(unfinished().mutex);
}

}  // namespace hopsize::detail
