// What an inference runtime needs: its own threads, a plan's tables, and a library that unloads.

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <filesystem>
#include <numbers>
#include <numeric>
#include <string>
#include <thread>

#include "base/library.hpp"
#include "capi/calls.hpp"
#include "support/latch.hpp"

namespace hopsize::test {
namespace {

using c::Floats;

constexpr std::int64_t kLongClip = 480000;
using HostTask = void (*)(void*, std::int64_t);

class CHost : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(hopsize_analysis_create("whisper-80", nullptr, nullptr, plan.place()));
  }

  std::vector<float> features(const hopsize_run_options* how) {
    const Floats out({1, 80, 3000});
    EXPECT_OK(hopsize_analysis_run(plan, signal, out, how));
    return out.values;
  }

  c::Analysis plan;
  Floats signal{{1, 1, kLongClip}};
};

TEST_F(CHost, ItsThreadsGiveTheSameBitsAndKeepTheirRounding) {
  const auto on_new_threads = [](void* tasks, std::int64_t count, HostTask task, void* argument) {
    std::vector<std::jthread> threads;
    for (std::int64_t index = 0; index < count; ++index) {
      ++*static_cast<int*>(tasks);
      threads.emplace_back([=] {
        std::fesetround(FE_UPWARD);
        task(argument, index);
        EXPECT_EQ(std::fegetround(), FE_UPWARD);
      });
    }
    EXPECT_LE(count, 3);
  };
  int tasks = 0;
  const hopsize_run_options how = {sizeof how, nullptr, 3, on_new_threads, &tasks};
  EXPECT_TRUE(features(&how) == features(nullptr));
  EXPECT_GE(tasks, 3);
}

TEST_F(CHost, ItMayRunTheTasksInTurnOrDropThem) {
  const hopsize_parallel_for backwards = [](void*, std::int64_t count, HostTask task,
                                            void* argument) {
    while (count-- > 0) {
      task(argument, count);
    }
  };
  const hopsize_parallel_for never = [](void*, std::int64_t, HostTask, void*) {};
  for (const hopsize_parallel_for loop : {backwards, never}) {
    const hopsize_run_options how = {sizeof how, nullptr, 4, loop, nullptr};
    EXPECT_TRUE(features(&how) == features(nullptr));
  }
}

TEST_F(CHost, RunOptionsOfTheFirstReleaseAreReadNoFurtherThanTheirSize) {
  const hopsize_run_options how = {offsetof(hopsize_run_options, parallel_for), nullptr, 3,
                                   [](void*, std::int64_t, HostTask, void*) { ADD_FAILURE(); },
                                   nullptr};
  EXPECT_TRUE(features(&how) == features(nullptr));
}

TEST_F(CHost, APlanOutlivesAShutdown) {
  const hopsize_run_options how = {sizeof how, nullptr, 3, nullptr, nullptr};
  const std::vector<float> before = features(&how);
  hopsize_shutdown();
  hopsize_shutdown();
  EXPECT_TRUE(features(&how) == before);
}

TEST_F(CHost, APlanTellsItsSizesWindowAndFilters) {
  c::Analysis other;
  const c::Options options = {{"input_sr", 48000}, {"win_length", 200}, {"n_mels", 40}};
  ASSERT_OK(hopsize_analysis_create("whisper-80", options, nullptr, other.place()));
  hopsize_analysis_sizes sizes = {};
  ASSERT_OK(hopsize_analysis_get_sizes(other, &sizes));
  EXPECT_EQ(std::tuple(sizes.sample_rate, sizes.n_fft, sizes.hop_length, sizes.filters),
            std::tuple(16000, 400, 160, 40));

  std::vector<double> window(400, -1);
  ASSERT_OK(hopsize_analysis_window(other, window.data(), 400));
  for (int n = 0; n < 400; ++n) {
    const double hann = std::pow(std::sin(std::numbers::pi * (n - 100) / 200), 2);
    EXPECT_NEAR(window[n], n >= 100 && n < 300 ? hann : 0, 1e-15) << n;
  }

  std::vector<double> weights(40 * 201, -1);
  ASSERT_OK(hopsize_analysis_filters(other, weights.data(), 40 * 201));
  EXPECT_EQ(std::ranges::min(weights), 0);
  // A wide Slaney filter has an area of one, and the bins are 40 Hz apart.
  EXPECT_NEAR(40 * std::accumulate(weights.end() - 201, weights.end(), 0.0), 1, 1e-2);
  EXPECT_EQ(weights[39 * 201 + 100], 0);

  EXPECT_EQ(hopsize_analysis_window(other, window.data(), 200), HOPSIZE_INVALID_ARGUMENT);
  EXPECT_STREQ(hopsize_last_error(), "count=200 must be n_fft, 400");
  EXPECT_EQ(hopsize_analysis_filters(other, weights.data(), 201), HOPSIZE_INVALID_ARGUMENT);
}

TEST_F(CHost, APlanOfFramesHasAWindowAndNoFilters) {
  c::Analysis frames;
  const c::Options options = {{"spectrum", "none"}, {"n_fft", 8}, {"window", "boxcar"}};
  ASSERT_OK(hopsize_analysis_create(nullptr, options, nullptr, frames.place()));
  hopsize_analysis_sizes sizes = {};
  ASSERT_OK(hopsize_analysis_get_sizes(frames, &sizes));
  EXPECT_EQ(std::tuple(sizes.hop_length, sizes.filters), std::tuple(2, 0));
  std::vector<double> window(8);
  ASSERT_OK(hopsize_analysis_window(frames, window.data(), 8));
  EXPECT_EQ(window, std::vector<double>(8, 1));
  EXPECT_OK(hopsize_analysis_filters(frames, nullptr, 0));
}

TEST_F(CHost, TheVersionsMacrosAgree) {
  EXPECT_EQ(std::to_string(HOPSIZE_VERSION_MAJOR) + "." + std::to_string(HOPSIZE_VERSION_MINOR) +
                "." + std::to_string(HOPSIZE_VERSION_PATCH),
            hopsize_version());
  static_assert(HOPSIZE_VERSION_AT_LEAST(0, 0, 999) &&
                !HOPSIZE_VERSION_AT_LEAST(HOPSIZE_VERSION_MAJOR, HOPSIZE_VERSION_MINOR + 1, 0));
}

#ifdef HOPSIZE_LIBRARY
#define FROM_LIBRARY(name) static_cast<decltype(&(name))>(detail::find_symbol(library, #name))

TEST_F(CHost, TheLibraryUnloadsAfterAShutdownWhileItsCallersLive) {
  const auto is_loaded = [] {
    return std::ranges::count(detail::loaded_libraries(),
                              std::filesystem::path(HOPSIZE_LIBRARY).filename(),
                              &std::filesystem::path::filename) > 0;
  };
  for (int round = 0; round < 2; ++round) {
    void* library = detail::open_library(HOPSIZE_LIBRARY);
    ASSERT_TRUE(is_loaded());
    hopsize_analysis* its_plan = nullptr;
    ASSERT_EQ(FROM_LIBRARY(hopsize_analysis_create)("whisper-80", nullptr, nullptr, &its_plan), 0);
    const Floats out({1, 80, 3000});
    Latch has_run(1);
    Latch is_gone(1);
    const std::jthread caller([&] {
      const hopsize_run_options how = {sizeof how, nullptr, 3, nullptr, nullptr};
      EXPECT_EQ(FROM_LIBRARY(hopsize_analysis_run)(its_plan, signal, out, &how), 0);
      has_run.count_down();
      is_gone.wait();
    });
    has_run.wait();
    FROM_LIBRARY(hopsize_analysis_destroy)(its_plan);
    // Without a shutdown it stays, since its threads still run.
    detail::close_library(library);
    EXPECT_TRUE(is_loaded());
    library = detail::open_library(HOPSIZE_LIBRARY);
    FROM_LIBRARY(hopsize_shutdown)();
    detail::close_library(library);
    EXPECT_FALSE(is_loaded());
    is_gone.count_down();
    EXPECT_TRUE(out.values == features(nullptr));
  }
}
#endif

}  // namespace
}  // namespace hopsize::test
