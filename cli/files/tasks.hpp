#pragma once

// Which file is read, and where its result goes.

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "command.hpp"

namespace hopsize::cli {

struct FileArguments {
  std::vector<std::string> inputs;
  std::string output;
  /// Without the dot. Empty unless it was given.
  std::string format;
  bool skip_existing = false;
  bool overwrite = false;
  std::string device = "cpu";
  int threads = 0;
  /// What the command can write, its default first.
  std::vector<std::string> formats;
  std::string command;
  std::shared_ptr<const GivenOptions> given;
};

/// The version, and the options that affect a result.
std::string settings_of(const FileArguments& files);

/// The inputs, -o and what else concerns files and devices.
void add_file_options(Command& command, FileArguments& files, std::vector<std::string> formats,
                      bool needs_output = true);

struct Task {
  std::filesystem::path input;
  /// Empty for standard output.
  std::filesystem::path output;
};

struct TaskList {
  std::vector<Task> tasks;
  /// Empty for standard output.
  std::string format;
  /// Whether a bad file is skipped, and the outputs form a tree.
  bool is_batch = false;
  /// Folders that could not be read.
  std::vector<std::string> errors;
};

/// What a folder is searched for.
enum class Wanted { audio, audio_and_arrays, arrays };

/// No two tasks share an output, and no output is an input.
TaskList list_tasks(const FileArguments& files, Wanted wanted);

}  // namespace hopsize::cli
