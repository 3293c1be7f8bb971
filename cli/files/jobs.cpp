#include "files/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <set>
#include <utility>

#include "base/file.hpp"
#include "base/parallel.hpp"
#include "files/claim.hpp"
#include "plan/option_limits.hpp"

namespace hopsize::cli {
namespace {

namespace fs = std::filesystem;

std::int64_t size_of_file(const fs::path& path) {
  const detail::FileStatus status = detail::status_of(path);
  return status.is_regular ? status.size : 0;
}

std::int64_t size_of_inputs(const std::vector<const Task*>& tasks) {
  return std::transform_reduce(tasks.begin(), tasks.end(), std::int64_t{0}, std::plus(),
                               [](const Task* task) { return size_of_file(task->input); });
}

void remove_abandoned_temporaries(const std::vector<Task>& tasks) {
  std::set<std::string> folders;
  for (const Task& task : tasks) {
    const fs::path target =
        detail::is_link(task.output) ? detail::real_path(task.output) : task.output;
    if (!target.empty() && folders.insert(target.parent_path().string()).second) {
      detail::remove_abandoned_temporaries("." / target.parent_path(), std::ssize(tasks));
    }
  }
}

/// This has a bar of its own, since a corpus that was copied must be read.
void drop_current(std::vector<const Task*>& tasks, const FileArguments& files, int threads) {
  const std::int64_t count = std::ssize(tasks);
  Progress progress(count, count);
  std::atomic<std::int64_t> next = 0;
  detail::parallel_for(threads, threads, [&](std::int64_t /*worker*/) {
    for (std::int64_t index = next++; index < count; index = next++) {
      if (Claim(*tasks[index], files).confirm_current()) {
        tasks[index] = nullptr;
      }
      progress.advance(1, 1);
    }
  });
  std::erase(tasks, nullptr);
}

void run_one(const Task& task, const FileArguments& files, const TaskList& list, Progress& progress,
             int threads, std::int64_t& reported, const std::function<void(Job&)>& work) {
  std::optional<Claim> claim;
  if (!task.output.empty() && task.input != "-" && (list.is_batch || files.skip_existing)) {
    if (list.is_batch) {
      fs::create_directories(task.output.parent_path());
    }
    // A file that the user named is theirs to replace.
    claim.emplace(task, files, files.overwrite || !list.is_batch);
    claim->refuse_result_of_another_input();
  }
  Job job(task, progress, threads, reported);
  if (claim) {
    claim->watch(job.input);
  }
  work(job);
  if (job.output && claim) {
    claim->commit(*job.output);
  } else if (job.output) {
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

void run_jobs(const FileArguments& files, const TaskList& list,
              const std::function<void(Job&)>& work) {
  const int threads = detail::thread_count(detail::kMaxElements, files.threads);
  remove_abandoned_temporaries(list.tasks);
  std::vector<const Task*> tasks(list.tasks.size());
  std::iota(tasks.begin(), tasks.end(), list.tasks.data());
  if (files.skip_existing && !list.format.empty() && files.inputs[0] != "-") {
    drop_current(tasks, files, threads);
  }
  const std::int64_t count = std::ssize(tasks);
  Progress progress(count, size_of_inputs(tasks));
  for (const std::string& error : list.errors) {
    progress.say(error);
  }
  // Tables on standard output come in the order of the files.
  const int workers =
      list.format.empty() ? 1 : static_cast<int>(std::clamp<std::int64_t>(count, 1, threads));
  std::atomic<std::int64_t> next = 0;
  std::atomic<std::int64_t> failed = 0;
  const auto attempt = [&](const Task& task) {
    std::int64_t reported = 0;
    try {
      run_one(task, files, list, progress, threads / workers, reported, work);
    } catch (const DeviceError&) {
      next = count;
      throw;
    } catch (const std::exception& error) {
      if (!list.is_batch) {
        throw;
      }
      const bool names_a_file = dynamic_cast<const FileError*>(&error) != nullptr;
      progress.say((names_a_file ? "" : task.input.string() + ": ") + error.what());
      ++failed;
    }
    progress.advance(1, size_of_file(task.input) - reported);
  };
  detail::parallel_for(workers, workers, [&](std::int64_t /*worker*/) {
    for (std::int64_t index = next++; index < count; index = next++) {
      attempt(*tasks[index]);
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
