#include "files/search.hpp"

#include <algorithm>
#include <set>

#include "files/record.hpp"
#include "values.hpp"

namespace hopsize::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto kAudioExtensions =
    detail::name_list("3gp", "aac", "ac3", "aif", "aifc", "aiff", "amr", "ape", "au", "avi", "bwf",
                      "caf", "dts", "flac", "flv", "m4a", "m4b", "m4v", "mka", "mkv", "mov", "mp2",
                      "mp3", "mp4", "mpc", "mpeg", "mpg", "oga", "ogg", "ogv", "opus", "rf64",
                      "sph", "spx", "ts", "tta", "w64", "wav", "wave", "webm", "wma", "wmv", "wv");

/// Whether an earlier run computed this array from a file under `root`, so that it is no signal.
bool is_result(const fs::path& array, const fs::path& root) {
  Fingerprinter file(array);
  const std::optional<Origin> origin = origin_of(file);
  if (!origin || origin->command == "invert") {
    return false;
  }
  const fs::path source = input_of(*origin, array);
  return std::ranges::mismatch(root, source).in1 == root.end();
}

struct Search {
  fs::path root;
  fs::path output;
  TaskList& list;

  /// Hidden names are left out, as macOS leaves a "._" twin beside each file. Links to folders are
  /// not followed.
  void visit(const fs::path& folder, bool wants_audio, bool wants_arrays) {
    std::error_code error;
    std::set<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      entries.insert(*entry);
    }
    if (error) {
      list.errors.push_back(folder.string() + ": cannot read: " + error.message());
    }
    for (const fs::directory_entry& entry : entries) {
      const std::string extension = extension_of(entry.path());
      if (entry.path().filename().string().starts_with('.')) {
        continue;
      }
      if (entry.is_directory(error)) {
        if (!detail::is_link(entry)) {
          visit(entry.path(), wants_audio, wants_arrays && !fs::equivalent(entry, output, error));
        }
      } else if (!entry.is_other(error) &&
                 (extension == "npy"
                      ? wants_arrays && !(wants_audio && is_result(entry, root))
                      : wants_audio && std::ranges::count(kAudioExtensions, extension) > 0)) {
        list.tasks.push_back({entry.path(), {}});
      }
    }
  }
};

}  // namespace

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

std::string extension_of(const fs::path& path) {
  return lower_case(path.extension().string()).erase(0, 1);
}

void search(const fs::path& folder, Wanted wanted, const fs::path& output, TaskList& list) {
  Search{detail::real_path(folder), output, list}.visit(folder, wanted != Wanted::arrays,
                                                        wanted != Wanted::audio);
}

}  // namespace hopsize::cli
