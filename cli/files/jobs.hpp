#pragma once

#include <functional>
#include <optional>
#include <string>

#include "files/progress.hpp"
#include "files/tasks.hpp"
#include "hopsize/device.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"

namespace hopsize::cli {

/// One task under way. Its output appears if the work returns.
class Job {
 public:
  /// `reported` counts the bytes that the job has moved the bar by.
  Job(const Task& given, Progress& progress, int threads, std::int64_t& reported);

  /// Moves the progress bar to where the input has been read.
  void report_progress();
  void warn(const std::string& message) { progress_.say("warning: " + message); }
  /// To standard output, clear of the bar.
  void print(const std::string& text) { progress_.print(text); }

  const Task& task;
  io::InputFile input;
  /// Empty for standard output.
  std::optional<io::OutputFile> output;
  const RunOptions how;

 private:
  Progress& progress_;
  std::int64_t& reported_;
};

/// Does the tasks, several at a time. In a batch a bad file is named and skipped, and the call
/// throws at the end; a failing device stops all.
void run_jobs(const FileArguments& files, const TaskList& list,
              const std::function<void(Job&)>& work);

}  // namespace hopsize::cli
