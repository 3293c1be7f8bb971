#include "files/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "cpu/thread_pool.hpp"
#include "io/file_error.hpp"
#include "plan/option_limits.hpp"

namespace hopsize::cli {
namespace {

namespace fs = std::filesystem;

std::int64_t size_of_file(const fs::path& path) {
  std::error_code unknown;
  const std::uintmax_t size = fs::file_size(path, unknown);
  return unknown ? 0 : static_cast<std::int64_t>(size);
}

bool is_done(const Task& task) {
  std::error_code no_output;
  std::error_code no_input;
  const bool is_newer =
      fs::last_write_time(task.output, no_output) >= fs::last_write_time(task.input, no_input);
  return is_newer && !no_output && !no_input;
}

void run_one(const Task& task, Progress& progress, int threads, std::int64_t& reported,
             const std::function<void(Job&)>& work) {
  Job job(task, progress, threads, reported);
  work(job);
  if (job.output) {
    job.output->commit();
  }
}

}  // namespace

Job::Job(const Task& given, Progress& progress, int threads, std::int64_t& reported)
    : task(given),
      input(task.input),
      how{.threads = threads},
      progress_(progress),
      reported_(reported) {
  if (!task.output.empty()) {
    output.emplace(task.output);
  }
}

void Job::report_progress() {
  progress_.advance(0, input.bytes_read() - std::exchange(reported_, input.bytes_read()));
}

void Job::warn(const std::string& message) { progress_.say("warning: " + message); }

void Job::print(const std::string& text) { progress_.print(text); }

void run_jobs(const FileArguments& files, const TaskList& list,
              const std::function<void(Job&)>& work) {
  std::vector<Task> tasks = list.tasks;
  if (files.skip_existing) {
    std::erase_if(tasks, is_done);
  }
  const std::int64_t count = std::ssize(tasks);
  Progress progress(
      count, std::transform_reduce(tasks.begin(), tasks.end(), std::int64_t{0}, std::plus(),
                                   [](const Task& task) { return size_of_file(task.input); }));
  for (const std::string& error : list.errors) {
    progress.say(error);
  }
  const int threads = cpu::thread_count(detail::kMaxElements, files.threads);
  // Tables on standard output come in the order of the files.
  const int workers =
      list.format.empty() ? 1 : static_cast<int>(std::clamp<std::int64_t>(count, 1, threads));
  std::atomic<std::int64_t> next = 0;
  std::atomic<std::int64_t> failed = 0;
  const auto attempt = [&](const Task& task) {
    std::int64_t reported = 0;
    try {
      if (list.is_batch && !task.output.empty()) {
        fs::create_directories(task.output.parent_path());
      }
      run_one(task, progress, threads / workers, reported, work);
    } catch (const DeviceError&) {
      next = count;
      throw;
    } catch (const std::exception& error) {
      if (!list.is_batch) {
        throw;
      }
      const bool names_a_file = dynamic_cast<const io::FileError*>(&error) != nullptr;
      progress.say((names_a_file ? "" : task.input.string() + ": ") + error.what());
      ++failed;
    }
    progress.advance(1, size_of_file(task.input) - reported);
  };
  cpu::parallel_for(workers, workers, [&](std::int64_t /*worker*/) {
    for (std::int64_t index = next++; index < count; index = next++) {
      attempt(tasks[index]);
    }
  });

  if (!list.is_batch) {
    return;
  }
  const std::int64_t skipped = std::ssize(list.tasks) - count;
  const std::string summary =
      fmt::format("{} of {} files done{}", count - failed, count,
                  skipped > 0 ? fmt::format(", and {} done before", skipped) : "");
  if (failed > 0 || !list.errors.empty()) {
    throw std::runtime_error(
        fmt::format("{}; {} failed", summary, failed + std::ssize(list.errors)));
  }
  if (!list.format.empty()) {
    progress.say(summary);
  }
}

}  // namespace hopsize::cli
