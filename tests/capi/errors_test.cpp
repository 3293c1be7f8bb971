// What the C interface refuses, and how it says so.

#include <climits>
#include <string_view>

#include "capi/calls.hpp"
#include "support/heap_meter.hpp"

namespace hopsize::test {
namespace {

using c::Floats;

::testing::AssertionResult says(hopsize_status status, std::string_view text,
                                hopsize_status expected = HOPSIZE_INVALID_ARGUMENT) {
  const std::string_view message = hopsize_last_error();
  if (status == expected && message.find(text) != std::string_view::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "status " << status << ": " << message;
}

hopsize_status whisper_with(const c::Options& options) {
  return hopsize_analysis_create("whisper-80", options, nullptr, c::Analysis().place());
}

class CErrors : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(hopsize_analysis_create("whisper-80", nullptr, nullptr, plan.place()));
  }

  hopsize_status run(const hopsize_run_options* how) {
    return hopsize_analysis_run(plan, signal, out, how);
  }

  c::Analysis plan;
  Floats signal{{1, 1, 480}};
  Floats out{{1, 80, 3}};
};

TEST_F(CErrors, BadOptionsAreNamedWithTheirRule) {
  EXPECT_TRUE(says(whisper_with({{"nfft", 400}}), "nfft is not an option; the options are: sr, "));
  EXPECT_TRUE(says(whisper_with({{"n_fft", 400.5}}), "n_fft=400.5 must be a 32-bit"));
  EXPECT_TRUE(says(whisper_with({{"n_fft", 0x1p31}}), "n_fft=2147483648 must"));
  EXPECT_TRUE(says(whisper_with({{"n_fft", std::nan("")}}), "n_fft=nan must"));
  EXPECT_TRUE(says(whisper_with({{"n_fft", "none"}}), "n_fft=None must"));
  EXPECT_TRUE(says(whisper_with({{"n_fft", 1}}), "n_fft=1 must be from 2 to 1048576"));
  EXPECT_TRUE(says(whisper_with({{"sr", std::vector{1.0}}}), "sr=[...] must be a number"));
  EXPECT_TRUE(says(whisper_with({{"standardize", 2}}), "standardize=2 must be true or false"));
  EXPECT_TRUE(says(whisper_with({{"pad_mode", 1}}), "pad_mode=1 must be one of"));
  EXPECT_TRUE(says(whisper_with({{"pad_mode", "%s%n"}}), R"("%s%n" must be one of: constant)"));
  EXPECT_TRUE(says(whisper_with({{"window", "kaiser"}}), "needs its parameter, kaiser_beta"));
  EXPECT_TRUE(says(whisper_with({{"kaiser_beta", 5}}), "no other window has one"));
  EXPECT_TRUE(says(whisper_with({{"sr", 8000}}), "sr=8000 is not the 16000 Hz of the preset"));
  EXPECT_OK(whisper_with({{"sr", 16000}}));
  EXPECT_OK(whisper_with({{"sr", 8000}, {"n_fft", 400}}));
  EXPECT_TRUE(says(whisper_with({{"lifter", 22}}), "set n_mfcc too"));
  EXPECT_TRUE(says(whisper_with({{std::string(9000, 'x').c_str(), 1}}), "xxx"));
}

TEST_F(CErrors, OptionsPastTheLimitsAreRefusedBeforeTheyAreReadOrTakeMemory) {
  const c::Options options = {};
  const double one = 1;
  const HeapMeter heap;
  EXPECT_TRUE(says(hopsize_options_set_vector(options, "window", &one, 1048577), "1048577 values"));
  EXPECT_TRUE(says(hopsize_options_set_vector(options, "window", &one, -1), "-1 values"));
  for (const auto [rows, columns] :
       {std::array<std::int64_t, 2>{65537, 1}, {4097, 4096}, {4, INT64_MAX}, {0, 1}, {-1, -1}}) {
    EXPECT_TRUE(says(hopsize_options_set_matrix(options, "filters", &one, rows, columns), "rows"));
  }
  for (const char* name : {"n_fft", "hop_length", "n_mels", "n_mfcc", "fixed_frames"}) {
    EXPECT_TRUE(says(whisper_with({{name, INT_MAX}}), "=2147483647"));
  }
  EXPECT_LT(heap.peak(), 1 << 20);
  EXPECT_OK(whisper_with(options));
}

TEST_F(CErrors, NullsAreRefusedByName) {
  const c::Options options = {};
  EXPECT_TRUE(says(hopsize_options_create(nullptr), "new handle must not be null"));
  EXPECT_TRUE(says(hopsize_options_set_number(nullptr, "sr", 1), "options must not be null"));
  EXPECT_TRUE(says(hopsize_options_set_number(options, nullptr, 1), "name must not be null"));
  EXPECT_TRUE(says(hopsize_options_set_string(options, "window", nullptr), "value must not"));
  EXPECT_TRUE(says(hopsize_options_set_vector(options, "window", nullptr, 1), "values must not"));
  EXPECT_TRUE(says(hopsize_device_create(nullptr, c::Device().place()), "name must not"));
  EXPECT_TRUE(says(hopsize_analysis_run(nullptr, signal, out, nullptr), "plan must not"));
  EXPECT_TRUE(says(hopsize_analysis_run(plan, nullptr, out, nullptr), "signal must not"));
  EXPECT_TRUE(says(hopsize_analysis_run(plan, signal, nullptr, nullptr), "out must not"));
  EXPECT_TRUE(says(hopsize_analysis_frames(plan, 1, nullptr), "frames must not"));
  EXPECT_TRUE(says(hopsize_analysis_output_shape(plan, 1, 1, nullptr), "shape must not"));
  EXPECT_TRUE(says(hopsize_buffer_create(nullptr, 0, nullptr, c::Buffer().place()), "shape must"));
  EXPECT_EQ(hopsize_buffer_array(nullptr), nullptr);
  EXPECT_EQ(hopsize_analysis_warning(nullptr, 0), nullptr);
}

TEST_F(CErrors, ARefusedCallWritesNothingAndTheNextOneWorks) {
  const std::vector<float> before = out.values;
  const auto run_changed = [&](const auto& change) {
    hopsize_array changed = *static_cast<const hopsize_array*>(signal);
    change(changed);
    return hopsize_analysis_run(plan, &changed, out, nullptr);
  };
  EXPECT_TRUE(says(run_changed([](auto& a) { a.type = 99; }), "signal has type unknown"));
  EXPECT_TRUE(says(run_changed([](auto& a) { a.memory = -1; }), "memory=-1"));
  EXPECT_TRUE(says(run_changed([](auto& a) { a.shape[1] = INT64_MAX; }), "signal has shape"));
  EXPECT_TRUE(says(run_changed([](auto& a) { a.shape[2] = 160; }), "it must be {1, 80, 1}"));
  EXPECT_TRUE(says(hopsize_analysis_run_clips(plan, signal, nullptr, -2, out, nullptr), "=-2"));
  EXPECT_EQ(out.values, before);
  EXPECT_OK(run(nullptr));
  EXPECT_NE(out.values, before);
}

TEST_F(CErrors, RunOptionsOfALaterVersionWorkUnlessTheyAskForMore) {
  struct {
    hopsize_run_options known;
    std::int64_t added;
  } later = {{sizeof later, nullptr, 2}, 0};
  EXPECT_OK(run(&later.known));
  later.added = 1;
  EXPECT_TRUE(says(run(&later.known), hopsize_version()));
  later.known = {0, nullptr, 2};
  EXPECT_TRUE(says(run(&later.known), "struct_size=0"));
  later.known = {sizeof later.known, nullptr, std::int64_t{1} << 32};
  EXPECT_TRUE(says(run(&later.known), "threads=4294967296"));
}

TEST_F(CErrors, EachKindOfFailureHasItsStatusAndLeavesANullHandle) {
  hopsize_analysis* made = plan;
  EXPECT_TRUE(says(hopsize_analysis_create("whisper", nullptr, nullptr, &made), "whisper-80"));
  EXPECT_EQ(made, nullptr);
  EXPECT_TRUE(says(hopsize_device_create("tpu", c::Device().place()), "must be one of: cpu"));
  EXPECT_TRUE(
      says(hopsize_device_create("cuda:99", c::Device().place()), "cuda:99", HOPSIZE_DEVICE_ERROR));
}

TEST_F(CErrors, AHostOutOfMemoryHasItsStatus) {
#ifdef HOPSIZE_SANITIZED
  GTEST_SKIP() << "a sanitizer's operator new aborts instead of throwing";
#endif
  const Shape petabytes = {1, 1, std::int64_t{1} << 48};
  EXPECT_TRUE(says(
      hopsize_buffer_create(nullptr, HOPSIZE_COMPLEX128, petabytes.data(), c::Buffer().place()),
      "out of memory", HOPSIZE_OUT_OF_MEMORY));
}

TEST_F(CErrors, ALaterRunAllocatesNothing) {
  ASSERT_OK(run(nullptr));
  const HeapMeter heap;
  const hopsize_status status = run(nullptr);
  EXPECT_EQ(heap.allocations(), 0);
  EXPECT_OK(status);
}

}  // namespace
}  // namespace hopsize::test
