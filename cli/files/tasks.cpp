#include "files/tasks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "base/file.hpp"
#include "files/search.hpp"
#include "hopsize/version.h"
#include "values.hpp"

namespace hopsize::cli {
namespace {

namespace fs = std::filesystem;
using detail::require;

bool contains(const auto& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

using detail::full_path;
using detail::path_of;

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

/// The deepest folder that holds all the inputs. Empty if they lie on different drives.
fs::path common_folder(const std::vector<std::string>& inputs) {
  std::optional<fs::path> common;
  for (const std::string& name : inputs) {
    const fs::path input = full_path(path_of(name));
    const fs::path folder = is_folder(input) ? input : input.parent_path();
    common = common.value_or(folder);
    while (std::ranges::mismatch(*common, folder).in1 != common->end()) {
      if (!common->has_relative_path()) {
        return {};
      }
      common = common->parent_path();
    }
  }
  return *common;
}

/// Without a root, C:\a.wav gives C\a.wav.
std::string name_under(const fs::path& root, const fs::path& input) {
  const fs::path full = full_path(input);
  std::string drive = full.root_name().string();
  std::erase_if(drive, [](char letter) { return letter == ':' || letter == '\\'; });
  return (root.empty() ? path_of(drive) / full.relative_path() : full.lexically_relative(root))
      .string();
}

/// a.wav gives a.npy. Where that would be shared, also on a disk that ignores case, it gives
/// a.wav.npy, and then a.wav.2.npy and so on.
void name_outputs(const FileArguments& files, TaskList& list) {
  const fs::path root = common_folder(files.inputs);
  std::vector<std::string> names;
  std::map<std::string, int> claims;
  const auto shortened = [](const std::string& name) {
    return path_of(name).replace_extension().string();
  };
  for (const Task& task : list.tasks) {
    names.push_back(name_under(root, task.input));
    ++claims[lower_case(shortened(names.back()))];
  }
  std::set<std::string> used;
  for (const auto& [name, count] : claims) {
    if (count == 1) {
      used.insert(name);
    }
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    std::string name = shortened(names[index]);
    if (claims[lower_case(name)] > 1) {
      name = names[index];
      for (int number = 2; !used.insert(lower_case(name)).second; ++number) {
        name = fmt::format("{}.{}", names[index], number);
      }
    }
    list.tasks[index].output = path_of(files.output) / path_of(name + "." + list.format);
  }
}

/// An array without a record may be a result as well as a signal.
void refuse_signals_among_results(const FileArguments& files, const TaskList& list) {
  std::error_code absent;
  if (list.format != "npy" ||
      !fs::equivalent(common_folder(files.inputs), path_of(files.output), absent)) {
    return;
  }
  for (const Task& task : list.tasks) {
    require(extension_of(task.input) != "npy", "\"", task.input.string(),
            "\" lies in the output folder, where signals cannot be told from results; choose "
            "another folder");
  }
}

void refuse_overwritten_inputs(const std::vector<Task>& tasks) {
  std::set<decltype(detail::FileStatus::identity)> inputs;
  for (const Task& task : tasks) {
    inputs.insert(detail::status_of(task.input).identity);
  }
  for (const Task& task : tasks) {
    const detail::FileStatus output = detail::status_of(task.output);
    require(!output.exists || !inputs.contains(output.identity), "the output \"",
            task.output.string(), "\" is the input; choose another name");
  }
}

}  // namespace

void add_file_options(Command& command, FileArguments& files, std::vector<std::string> formats,
                      bool needs_output) {
  constexpr int kMaxThreads = 4096;
  files.formats = std::move(formats);
  files.command = command.name();
  files.given = command.given();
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
  command.add_flag("--skip-existing", "Keep each output made from the same input and options",
                   [&files] { files.skip_existing = true; });
  command.add_flag("--overwrite", "In a folder, also replace files not made from the same input",
                   [&files] { files.overwrite = true; });
  command.add({"--device", "D", "Default: cpu; see `hopsize devices`", into(files.device)});
  command.add({"--threads", "N", "The most CPU threads; default: one for each core",
               into(files.threads, 0, kMaxThreads)});
}

std::string settings_of(const FileArguments& files) {
  GivenOptions options = *files.given;
  for (const char* name : {"--output", "--format", "--skip-existing", "--overwrite", "--threads"}) {
    options.erase(name);
  }
  // Back ends differ in their last bits. A run can be resumed on another card.
  options["--device"] = files.device.substr(0, files.device.find(':'));
  std::ostringstream text;
  text << HOPSIZE_VERSION;
  for (const auto& [name, value] : options) {
    text << ' ' << name << '=' << std::quoted(value, '\'');
  }
  return text.str();
}

TaskList list_tasks(const FileArguments& files, Wanted wanted) {
  TaskList list;
  const fs::path output = path_of(files.output);
  const std::string extension = extension_of(output);
  const bool names_a_file = contains(files.formats, extension);
  const bool is_many = files.inputs.size() > 1 || is_folder(path_of(files.inputs[0]));
  require(!is_many || !names_a_file || is_folder(output), "\"", files.inputs.back(),
          files.inputs.size() > 1 ? "\" is one of several inputs" : "\" is a folder",
          ", so the output must be a folder, not \"", files.output,
          "\"; --format picks the kind of file");
  const bool ends_as_folder = !output.empty() && !output.has_filename();
  list.is_batch = is_many || (!names_a_file && (is_folder(output) || ends_as_folder));
  if (!list.is_batch) {
    require(output.empty() || names_a_file, "the output \"", files.output,
            "\" must be a folder, or end in one of: .",
            fmt::format("{}", fmt::join(files.formats, ", .")));
    require(files.format.empty() || files.format == extension, "--format ", files.format,
            " contradicts the output \"", files.output, "\"");
    list.format = extension;
    list.tasks = {{path_of(files.inputs[0]), output}};
    refuse_overwritten_inputs(list.tasks);
    return list;
  }

  for (const std::string& name : files.inputs) {
    const fs::path input = path_of(name);
    require(name != "-", "standard input must be the only input, and its output a file");
    if (is_folder(input)) {
      search(input, wanted, output, list);
    } else {
      list.tasks.push_back({input, {}});
    }
  }
  std::set<std::string> seen;
  std::erase_if(list.tasks, [&](const Task& task) {
    return !seen.insert(full_path(task.input).string()).second;
  });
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
