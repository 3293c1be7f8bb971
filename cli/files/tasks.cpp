#include "files/tasks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <set>

#include "values.hpp"

namespace hopsize::cli {
namespace {

namespace fs = std::filesystem;
using detail::require;

constexpr auto kAudioExtensions =
    detail::name_list("3gp", "aac", "ac3", "aif", "aifc", "aiff", "amr", "ape", "au", "avi", "bwf",
                      "caf", "dts", "flac", "flv", "m4a", "m4b", "m4v", "mka", "mkv", "mov", "mp2",
                      "mp3", "mp4", "mpc", "mpeg", "mpg", "oga", "ogg", "ogv", "opus", "rf64",
                      "sph", "spx", "ts", "tta", "w64", "wav", "wave", "webm", "wma", "wmv", "wv");

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

std::string extension_of(const fs::path& path) {
  return lower_case(path.extension().string()).erase(0, 1);
}

bool contains(const auto& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

/// Hidden names are left out, as macOS leaves a "._" twin beside each file. Links to folders are
/// not followed.
void search(const fs::path& folder, Wanted wanted, const fs::path& output, TaskList& list) {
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
      if (!entry.is_symlink(error) && !fs::equivalent(entry.path(), output, error)) {
        search(entry.path(), wanted, output, list);
      }
    } else if (extension == "npy"
                   ? wanted != Wanted::audio
                   : wanted != Wanted::arrays && contains(kAudioExtensions, extension)) {
      if (!entry.is_other(error)) {
        list.tasks.push_back({entry.path(), {}});
      }
    }
  }
}

fs::path full_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

/// The deepest folder that holds all the inputs.
fs::path common_folder(const std::vector<std::string>& inputs) {
  fs::path common;
  for (const std::string& input : inputs) {
    const fs::path folder = full_path(is_folder(input) ? input + "/" : input).parent_path();
    fs::path shared;
    const auto end = common.empty() ? folder.end() : std::ranges::mismatch(folder, common).in1;
    std::for_each(folder.begin(), end, [&](const fs::path& part) { shared /= part; });
    common = shared;
  }
  return common;
}

/// a.wav gives a.npy. Where that would be shared, also on a disk that ignores case, it gives
/// a.wav.npy, and then a.wav.2.npy and so on.
void name_outputs(const FileArguments& files, TaskList& list) {
  const fs::path root = common_folder(files.inputs);
  const auto relative = [&](const Task& task) {
    return full_path(task.input).lexically_relative(root);
  };
  const auto shortened = [&](const Task& task) {
    return relative(task).replace_extension().string();
  };
  std::map<std::string, int> claims;
  for (const Task& task : list.tasks) {
    ++claims[lower_case(shortened(task))];
  }
  std::set<std::string> used;
  for (const Task& task : list.tasks) {
    if (claims[lower_case(shortened(task))] == 1) {
      used.insert(lower_case(shortened(task)));
    }
  }
  for (Task& task : list.tasks) {
    std::string name = shortened(task);
    if (claims[lower_case(name)] > 1) {
      name = relative(task).string();
      for (int number = 2; !used.insert(lower_case(name)).second; ++number) {
        name = fmt::format("{}.{}", relative(task).string(), number);
      }
    }
    task.output = fs::path(files.output) / (name + "." + list.format);
  }
}

/// A second run would take the first one's arrays for signals.
void refuse_signals_among_results(const FileArguments& files, const TaskList& list) {
  std::error_code absent;
  if (list.format != "npy" || !fs::equivalent(common_folder(files.inputs), files.output, absent)) {
    return;
  }
  for (const Task& task : list.tasks) {
    require(extension_of(task.input) != "npy", "\"", task.input.string(),
            "\" lies in the output folder, where signals cannot be told from results; choose "
            "another folder");
  }
}

void refuse_overwritten_inputs(const std::vector<Task>& tasks) {
  using Identity = std::pair<dev_t, ino_t>;
  const auto identity = [](const fs::path& path) -> std::optional<Identity> {
    struct stat status = {};
    const int result = path == "-" ? fstat(0, &status) : stat(path.c_str(), &status);
    return result == 0 ? std::optional(Identity{status.st_dev, status.st_ino}) : std::nullopt;
  };
  std::set<std::optional<Identity>> inputs;
  for (const Task& task : tasks) {
    inputs.insert(identity(task.input));
  }
  for (const Task& task : tasks) {
    const auto output = identity(task.output);
    require(!output || !inputs.contains(output), "the output \"", task.output.string(),
            "\" is the input; choose another name");
  }
}

}  // namespace

void add_file_options(Command& command, FileArguments& files, std::vector<std::string> formats,
                      bool needs_output) {
  constexpr int kMaxThreads = 4096;
  files.formats = std::move(formats);
  const std::string names = detail::joined(files.formats);
  command.add_list("FILE", "Files, folders, or - for standard input", files.inputs);
  command.add({"-o,--output", "OUT",
               "A file, whose extension is one of: " + names + ".\nFor several inputs, a folder",
               into(files.output), needs_output});
  command.add(
      {"--format", "EXT", "Of the files in such a folder; default: " + files.formats[0],
       [&files](const std::string& text) {
         files.format =
             files.formats[parse_choice(text.substr(text.starts_with('.') ? 1 : 0), files.formats)];
       }});
  command.add_flag("--skip-existing", "Keep each output that is newer than its input",
                   [&files] { files.skip_existing = true; });
  command.add({"--device", "D", "Default: cpu; see `hopsize devices`", into(files.device)});
  command.add({"--threads", "N", "The most CPU threads; default: one for each core",
               into(files.threads, 0, kMaxThreads)});
}

TaskList list_tasks(const FileArguments& files, Wanted wanted) {
  TaskList list;
  const fs::path output = files.output;
  const std::string extension = extension_of(output);
  const bool names_a_file = contains(files.formats, extension);
  const bool is_many = files.inputs.size() > 1 || is_folder(files.inputs[0]);
  require(!is_many || !names_a_file || is_folder(output), "\"", files.inputs.back(),
          files.inputs.size() > 1 ? "\" is one of several inputs" : "\" is a folder",
          ", so the output must be a folder, not \"", files.output,
          "\"; --format picks the kind of file");
  list.is_batch = is_many || (!names_a_file && (is_folder(output) || files.output.ends_with('/')));
  if (!list.is_batch) {
    require(output.empty() || names_a_file, "the output \"", files.output,
            "\" must be a folder, or end in one of: .",
            fmt::format("{}", fmt::join(files.formats, ", .")));
    require(files.format.empty() || files.format == extension, "--format ", files.format,
            " contradicts the output \"", files.output, "\"");
    list.format = extension;
    list.tasks = {{files.inputs[0], output}};
    refuse_overwritten_inputs(list.tasks);
    return list;
  }

  for (const std::string& input : files.inputs) {
    require(input != "-", "standard input must be the only input, and its output a file");
    if (is_folder(input)) {
      search(input, wanted, output, list);
    } else {
      list.tasks.push_back({input, {}});
    }
  }
  std::set<fs::path> seen;
  std::erase_if(list.tasks,
                [&](const Task& task) { return !seen.insert(full_path(task.input)).second; });
  if (list.tasks.empty() && list.errors.empty()) {
    throw std::runtime_error(fmt::format("{}: holds no {}", files.inputs[0],
                                         wanted == Wanted::arrays ? ".npy files" : "audio files"));
  }
  if (!output.empty()) {
    require(!fs::exists(output) || is_folder(output), "the output \"", files.output,
            "\" must be a folder");
    list.format = files.format.empty() ? files.formats[0] : files.format;
    refuse_signals_among_results(files, list);
    name_outputs(files, list);
    refuse_overwritten_inputs(list.tasks);
  }
  return list;
}

}  // namespace hopsize::cli
