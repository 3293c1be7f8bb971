#include "gpu/tuning/search.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/shape_rule.hpp"

namespace hopsize::gpu {
namespace {

using detail::round_up;

bool agree(const std::vector<float>& result, const std::vector<float>& expected) {
  double error = 0;
  double size = 0;
  for (std::size_t index = 0; index < result.size(); ++index) {
    error += std::pow(result[index] - expected[index], 2);
    size += std::pow(expected[index], 2);
  }
  return error <= 1e-9 * size;
}

class Search {
 public:
  Search(const WorkloadTimer& timer, const ShapeChooser& present)
      : timer_(timer), limits_(timer.limits()) {
    const Workload::Task task = timer.prepare([&](const TileRequest& request) {
      request_ = request;
      first_choices_ = present(request);
      return first_choices_;
    });
    expected_ = timer.result(task);
    result_.before = {tuned(first_choices_.front()), timer.nanoseconds_per_frame(task)};
  }

  SearchResult run() {
    try_shapes(other_radices());
    if (!result_.trials.empty()) {
      try_shapes(other_frames());
      try_shapes(other_threads());
      try_shapes(other_registers());
    }
    return result_;
  }

 private:
  [[nodiscard]] TunedShape tuned(const TileShape& shape) const {
    return {request_.use, request_.n_fft, request_.frames_contiguous, shape};
  }

  /// The fastest few, or only the fastest of each set of radices.
  [[nodiscard]] std::vector<TileShape> leaders(std::size_t count, bool distinct_radices) const {
    std::vector<TileShape> shapes;
    for (const Trial& trial : result_.trials) {
      const auto is_alike = [&](auto& shape) { return shape.has_radices_of(trial.tuned.shape); };
      if (shapes.size() < count && !(distinct_radices && std::ranges::any_of(shapes, is_alike))) {
        shapes.push_back(trial.tuned.shape);
      }
    }
    return shapes;
  }

  [[nodiscard]] std::vector<TileShape> other_radices() const {
    std::vector<TileShape> shapes = {first_choices_.front()};
    for (const TileShape& radices : radix_variants(request_, limits_)) {
      shapes.push_back(shapes_by_rule(request_, radices, limits_).front());
    }
    return shapes;
  }

  [[nodiscard]] std::vector<TileShape> other_frames() const {
    std::vector<TileShape> shapes;
    for (const TileShape& leader : leaders(3, true)) {
      // Frame counts that leave few threads of the last warp idle, and the powers of two.
      for (const int threads : {64, 96, 128, 160, 192, 256, 384, 512}) {
        shapes.push_back(
            with_frames(leader, std::max(threads / last_pass_items(leader), 1), limits_));
      }
      for (const int frames : {4, 8, 16, 24, 32, 64}) {
        shapes.push_back(with_frames(leader, frames, limits_));
      }
    }
    return shapes;
  }

  [[nodiscard]] std::vector<TileShape> other_threads() const {
    std::vector<TileShape> shapes;
    for (const TileShape& leader : leaders(8, false)) {
      const int columns = leader.frames * leader.columns();
      for (const int threads : {columns, columns / 2, leader.threads / 2, leader.threads}) {
        for (const int frames_per_thread : {1, 2}) {
          TileShape& shape = shapes.emplace_back(leader);
          shape.threads = round_up(std::max(threads, leader.frames), kLanes);
          shape.frames_per_thread = frames_per_thread;
          shape.resident_groups =
              std::clamp(leader.resident_groups * leader.threads / shape.threads, 1, 32);
        }
      }
      shapes.emplace_back(leader).bins_fastest = !leader.bins_fastest;
      shapes.emplace_back(leader).parts_take_turns = !leader.parts_take_turns;
    }
    return shapes;
  }

  [[nodiscard]] std::vector<TileShape> other_registers() const {
    std::vector<TileShape> shapes;
    for (const TileShape& leader : leaders(8, false)) {
      for (const int change : {-2, -1, 1, 2}) {
        shapes.emplace_back(leader).resident_groups += change;
      }
    }
    return shapes;
  }

  [[nodiscard]] bool is_legal(const TileShape& shape) const {
    const bool has_pairs = shape.frames_per_thread == 2;
    return shape.room == Room::shared && 4 * shape.words(limits_) <= limits_.max_shared_bytes &&
           shape.frames <= std::min({request_.max_frames(), shape.threads, 256}) &&
           shape.threads <= std::min(limits_.max_threads, kMaxSavedThreads) &&
           shape.resident_groups >= 1 && shape.resident_groups <= 32 &&
           (!shape.parts_take_turns || shape.can_take_turns(request_.use)) &&
           (!has_pairs || (shape.frames % 2 == 0 && !shape.is_convolution()));
  }

  void try_shapes(const std::vector<TileShape>& proposed) {
    std::vector<TileShape> shapes;
    for (const TileShape& shape : proposed) {
      if (is_legal(shape) && std::ranges::count(tried_, shape) == 0) {
        tried_.push_back(shape);
        shapes.push_back(shape);
      }
    }
    std::vector<Workload::Task> tasks(shapes.size());
    const auto threads = static_cast<int>(std::thread::hardware_concurrency());
    detail::parallel_for(std::ssize(shapes), threads, [&](std::int64_t index) {
      try {
        tasks[index] =
            timer_.prepare([shape = shapes[index]](auto&) { return std::vector{shape}; });
      } catch (const DeviceError&) {
        // A shape that needs more shared memory or registers than there are drops out.
        tasks[index] = nullptr;
      }
    });
    for (std::size_t index = 0; index < shapes.size(); ++index) {
      if (tasks[index] && agree(timer_.result(tasks[index]), expected_)) {
        result_.trials.push_back(
            {tuned(shapes[index]), timer_.nanoseconds_per_frame(tasks[index])});
      }
    }
    std::ranges::stable_sort(result_.trials, {}, &Trial::nanoseconds_per_frame);
  }

  const WorkloadTimer& timer_;
  Limits limits_;
  TileRequest request_;
  std::vector<TileShape> first_choices_;
  std::vector<float> expected_;
  std::vector<TileShape> tried_;
  SearchResult result_;
};

}  // namespace

SearchResult search_shapes(const WorkloadTimer& timer, const ShapeChooser& present) {
  return Search(timer, present).run();
}

}  // namespace hopsize::gpu
