#include "gpu/tuning/timer.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <random>

#include "gpu/gpu_engine.hpp"

namespace hopsize::gpu {

WorkloadTimer::WorkloadTimer(std::shared_ptr<Driver> driver, Workload workload, std::int64_t clips)
    : driver_(std::move(driver)), workload_(std::move(workload)) {
  const std::int64_t input_bytes = 4 * workload_.input_words;
  const std::int64_t output_bytes = 4 * workload_.output_words;
  const std::int64_t room = std::min(limits().max_binding_bytes, std::int64_t{2} << 30);
  clips_ = std::clamp<std::int64_t>(room / std::max(input_bytes, output_bytes), 1, clips);
  input_ = driver_->allocate(clips_ * input_bytes, {});
  output_ = driver_->allocate(clips_ * output_bytes, {});

  std::vector<float> noise(workload_.input_words);
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same in every run.
  std::ranges::generate(noise,
                        [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  const std::unique_ptr<Queue> queue = driver_->open_queue(nullptr);
  for (std::int64_t clip = 0; clip < clips_; ++clip) {
    queue->upload({input_.get(), clip * input_bytes}, std::as_bytes(std::span(noise)));
  }
  queue->finish();
}

Workload::Task WorkloadTimer::prepare(ShapeChooser choose_shapes) const {
  Workload::Task task =
      workload_.prepare(Device(make_engine(driver_, limits(), std::move(choose_shapes))));
  task(input_.get(), output_.get(), 1);
  return task;
}

double WorkloadTimer::nanoseconds_per_frame(const Workload::Task& task) const {
  // Several runs in a row hide the time that it takes to start and to wait.
  constexpr int kRuns = 4;
  std::array<double, 5> times = {};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < kRuns; ++run) {
      task(input_.get(), output_.get(), clips_);
    }
    driver_->open_queue(nullptr)->finish();
    time =
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2] / static_cast<double>(kRuns * clips_ * workload_.frames);
}

std::vector<float> WorkloadTimer::result(const Workload::Task& task) const {
  std::vector<float> values(workload_.output_words);
  driver_->open_queue(nullptr)->zero({output_.get()}, 4 * workload_.output_words);
  task(input_.get(), output_.get(), 1);
  driver_->open_queue(nullptr)->download(std::as_writable_bytes(std::span(values)),
                                         {output_.get()});
  return values;
}

}  // namespace hopsize::gpu
