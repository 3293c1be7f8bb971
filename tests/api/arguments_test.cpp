// Calls with bad arrays, and devices that do not exist.

#include <climits>

#include "hopsize/hopsize.hpp"
#include "support/refusal.hpp"

namespace hopsize::test {
namespace {

#define EXPECT_REFUSED(call, text) EXPECT_TRUE(refused([&] { static_cast<void>(call); }, text))

constexpr std::int64_t kEnormous = std::int64_t{1} << 62;

/// Host memory for any array of these tests, which no refused call may change.
class ArgumentsTest : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(memory_, std::vector<double>(memory_.size(), 7)); }

  /// Each `slot` is another place.
  View array(int slot, const Shape& shape, DataType type = DataType::float32) {
    return {.data = &memory_[slot * 4096], .type = type, .shape = shape};
  }

 private:
  std::vector<double> memory_ = std::vector<double>(3 * 4096, 7);
};

template <class Field>
View with(View view, Field View::*field, std::type_identity_t<Field> value) {
  view.*field = value;
  return view;
}

TEST_F(ArgumentsTest, AnalysisRefusesBadSignals) {
  const Analysis plan({.framing = {.n_fft = 16}, .spectrum = Spectrum::power});
  const View in = array(0, {1, 2, 100});
  const View out = array(1, {2, 26, 9});
  EXPECT_REFUSED(plan.run(with(in, &View::type, DataType::complex64), out), "type complex64");
  EXPECT_REFUSED(plan.run(with(in, &View::type, static_cast<DataType>(-1)), out), "type unknown");
  EXPECT_REFUSED(plan.run(with(in, &View::data, nullptr), out), "must not be null");
  EXPECT_REFUSED(plan.run(with(in, &View::byte_offset, 2), out), "misaligned by 2 bytes");
  EXPECT_REFUSED(plan.run(with(in, &View::byte_offset, INT64_MIN), out), "byte_offset=");
  EXPECT_REFUSED(plan.run(with(in, &View::memory, Memory::device), out), "needs host memory");
  EXPECT_REFUSED(plan.run(with(in, &View::memory, static_cast<Memory>(2)), out), "memory=2");
  EXPECT_REFUSED(plan.run(with(in, &View::shape, {2, 1, 100}), out), "must be {1, 1, 100}");
  EXPECT_REFUSED(plan.run(with(in, &View::shape, {1, 2, -1}), out), "negative");
  EXPECT_REFUSED(plan.run(with(in, &View::shape, {1, kEnormous, 8}), out), "at most");
  EXPECT_REFUSED(plan.run(with(in, &View::strides, {0, 0, kEnormous}), out), "must span at most");
  EXPECT_REFUSED(plan.run(with(in, &View::strides, {0, INT64_MIN, 1}), out), "must span at most");
}

TEST_F(ArgumentsTest, AnalysisRefusesBadResults) {
  const Analysis plan({.framing = {.n_fft = 16}, .spectrum = Spectrum::power});
  const View in = array(0, {1, 2, 100});
  const View out = array(1, {2, 26, 9});
  EXPECT_REFUSED(plan.run(in, array(1, {2, 9, 26})), "it must be {2, 26, 9}");
  EXPECT_REFUSED(plan.run(in, with(out, &View::type, DataType::float64)), "out has type float64");
  EXPECT_REFUSED(plan.run(in, with(out, &View::type, DataType::int16)), "out has type int16");
  EXPECT_REFUSED(plan.run(in, with(out, &View::data, nullptr)), "must not be null");
  EXPECT_REFUSED(plan.run(in, with(out, &View::strides, {468, 18, 2})), "must be contiguous");
  EXPECT_REFUSED(plan.run(in, with(out, &View::strides, {234, 8, 1})), "distinct");
  EXPECT_REFUSED(plan.run(in, with(out, &View::strides, {0, 9, 1})), "distinct");
  EXPECT_REFUSED(plan.run(in, with(out, &View::strides, {-234, 9, 1})), "positive");
  EXPECT_REFUSED(plan.run(in, with(array(0, out.shape), &View::byte_offset, 796)),
                 "out overlaps signal");
  EXPECT_REFUSED(plan.run(with(array(1, in.shape), &View::strides, {0, -100, -1}), out),
                 "overlaps");
  EXPECT_REFUSED(Analysis({.framing = {.n_fft = 16}}).run(in, out), "it must be complex64");
}

TEST_F(ArgumentsTest, AnalysisRefusesBadLengths) {
  const Analysis plan({.framing = {.n_fft = 16}, .spectrum = Spectrum::power});
  const auto run = [&](const std::vector<std::int64_t>& lengths,
                       std::optional<std::int64_t> pad_to = {}, int threads = 0) {
    plan.run(array(0, {1, 2, 100}), array(1, {2, 26, 9}), {lengths, pad_to}, {.threads = threads});
  };
  EXPECT_REFUSED(run({100}), "one for each of the 2 clips");
  EXPECT_REFUSED(run({100, 101}), "lengths[1]=101");
  EXPECT_REFUSED(run({-1, 100}), "lengths[0]=-1");
  EXPECT_REFUSED(run({}, -1), "pad_to=-1");
  EXPECT_REFUSED(run({}, INT64_MAX), "pad_to=");
  EXPECT_REFUSED(run({}, 200), "it must be {2, 51, 9}");
  EXPECT_REFUSED(run({}, {}, -1), "threads=-1");
  EXPECT_REFUSED(plan.frames(-1), "samples=-1");
  EXPECT_REFUSED(plan.output_shape(-1, 100), "negative");
  EXPECT_REFUSED(plan.output_shape(1 << 30, std::int64_t{1} << 40), "at most");
}

TEST(Arguments, TheStrideOfAnAxisOfOneElementDoesNotMatter) {
  const Analysis plan(
      {.framing = {.n_fft = 2, .window = {.shape = WindowShape::boxcar}, .padding = Padding::none},
       .spectrum = Spectrum::none});
  const std::vector<float> signal = {1, 2};
  std::vector<float> out(4);
  plan.run({.data = signal.data(), .shape = {1, 1, 2}, .strides = {INT64_MIN, INT64_MAX, 1}},
           {.data = out.data(), .shape = {1, 1, 2}, .strides = {kEnormous, -5, 3}});
  EXPECT_EQ(out, (std::vector<float>{1, 0, 0, 2}));
}

TEST_F(ArgumentsTest, SynthesisRefusesBadArrays) {
  const Synthesis plan({.n_fft = 16});
  const View spectra = array(0, {2, 5, 9}, DataType::complex64);
  const View real = array(0, {2, 5, 9});
  const View out = array(1, {1, 2, 16});
  EXPECT_REFUSED(plan.run(real, out), "spectra has type float32");
  EXPECT_REFUSED(plan.run(with(spectra, &View::shape, {2, 9, 5}), out), "5 bins; n_fft=16 needs 9");
  EXPECT_REFUSED(plan.run(spectra, array(1, {1, 3, 16})), "it must be {1, 2, 16}");
  EXPECT_REFUSED(plan.run(spectra, with(out, &View::type, DataType::float64)), "must be float32");
  EXPECT_REFUSED(plan.run(spectra, with(out, &View::strides, {0, 1, 2})), "contiguous");
  EXPECT_REFUSED(plan.run(spectra, array(0, out.shape)), "overlaps");
  EXPECT_REFUSED(plan.run_polar(spectra, real, out), "magnitude has type complex64");
  EXPECT_REFUSED(plan.run_polar(real, array(2, {2, 5, 9}, DataType::float16), out),
                 "phase has type");
  EXPECT_REFUSED(plan.run_polar(real, array(2, {2, 4, 9}), out), "phase has shape");
  EXPECT_REFUSED(plan.run_polar(real, array(1, real.shape), out), "out overlaps phase");
  EXPECT_REFUSED(plan.run_polar(real, real, out, static_cast<MagnitudeScale>(2)), "scale=2");
  EXPECT_REFUSED(plan.samples(kEnormous), "frames=");
}

TEST_F(ArgumentsTest, WelchRefusesBadArrays) {
  const Welch plan({.nperseg = 16});
  const View in = array(0, {1, 2, 100});
  const View psd = array(1, {1, 2, 9});
  const Peaks peaks = {array(1, {1, 2, 3}), array(2, {1, 2, 3})};
  EXPECT_REFUSED(plan.run(array(0, {1, 2, 15}), psd),
                 "15 samples; it must have at least nperseg=16");
  EXPECT_REFUSED(plan.run(in, array(1, {1, 2, 8})), "it must be {1, 2, 9}");
  EXPECT_REFUSED(plan.run(array(0, {2, 0, 9}, DataType::complex64), psd), "no frames");
  EXPECT_REFUSED(plan.run(array(0, {2, 3, 8}, DataType::complex64), psd), "nfft=16 needs 9");
  EXPECT_REFUSED(plan.run_split(array(0, {2, 3, 9}), array(2, {2, 4, 9}), psd),
                 "imaginary has shape");
  EXPECT_REFUSED(plan.run_split(array(0, {2, 3, 9}), array(1, {2, 3, 9}), psd), "overlaps");
  EXPECT_REFUSED(plan.run_peaks(in, {peaks.frequencies, array(2, {1, 2, 4})}), "powers has shape");
  EXPECT_REFUSED(plan.run_peaks(in, {peaks.powers, peaks.powers}), "powers overlaps frequencies");
  EXPECT_REFUSED(plan.run_peaks(in, peaks, {PeakMode::bins, true}), "to interpolate");
  EXPECT_REFUSED(plan.run_peaks(in, peaks, {static_cast<PeakMode>(2)}), "mode=2");
}

TEST_F(ArgumentsTest, TheOtherOperationsRefuseBadArrays) {
  const Col2Im col2im({.kernel_size = 4, .stride = 2, .padding_left = 5});
  EXPECT_REFUSED(col2im.run(array(0, {1, 3, 9}), array(1, {1, 2, 3})), "multiple of kernel_size=4");
  EXPECT_REFUSED(col2im.run(array(0, {1, 3, 8}), array(1, {1, 2, 4})), "it must be {1, 2, 3}");
  EXPECT_REFUSED(col2im.run(array(0, {1, 3, 8}, DataType::int16), array(1, {1, 2, 3})),
                 "type int16");
  EXPECT_REFUSED(col2im.run(array(0, {1, 3, 8}, DataType::float16), array(1, {1, 2, 3})),
                 "must be float16");
  EXPECT_REFUSED(col2im.samples(1), "padding=(5, 0) must remove at most the 4 samples");
  EXPECT_REFUSED(col2im.samples(kEnormous), "steps=");

  const View values = array(0, {1, 2, 10});
  EXPECT_REFUSED(to_decibels(values, with(values, &View::byte_offset, 4)), "overlaps");
  EXPECT_REFUSED(to_decibels(with(values, &View::type, DataType::float16), values), "overlaps");
  EXPECT_REFUSED(to_decibels(with(values, &View::strides, {0, 1, 2}), array(1, values.shape)),
                 "contiguous");

  EXPECT_REFUSED(RealFft(1), "size=1");
  EXPECT_REFUSED(RealFft(8).forward(values, array(1, {1, 2, 5}, DataType::complex64)),
                 "must be {1, 2, 8}");
  EXPECT_REFUSED(RealFft(10).inverse(array(1, {1, 2, 5}, DataType::complex64), values),
                 "must be {1, 2, 6}");
}

TEST(Arguments, ViewsAndBuffersKnowTheirSize) {
  std::vector<std::byte> bytes(10);
  EXPECT_REFUSED(view(std::vector<float>(5), {1, 2, 3}), "{1, 2, 3}");
  EXPECT_REFUSED(Buffer({}, DataType::float32, {1, -2, 3}), "negative");
  EXPECT_REFUSED(Buffer({}, DataType::float32, {kEnormous, kEnormous, 4}), "at most");
  EXPECT_REFUSED(Buffer({}, DataType::float32, {1, 1, 3}).upload(bytes), "size of the buffer, 12");
  EXPECT_REFUSED(Buffer({}, DataType::float32, {1, 1, 2}).download(bytes), "size of the buffer, 8");
  EXPECT_NO_THROW(Buffer({}, DataType::float32, {1, 0, 2}).download({}));
}

TEST(Devices, BadNamesAreRefused) {
  for (const char* name : {"", "gpu", "CUDA", "cpu:0", "cuda:", "cuda:-1", "cuda:1x", "cuda:0:0",
                           "cuda:99999999999", " opencl"}) {
    EXPECT_REFUSED(Device(name), "must be one of: cpu, cuda[:N]");
  }
  EXPECT_THROW(Device("opencl:999"), DeviceError);
}

TEST(Devices, EachListedDeviceOpensOnceOrSaysWhyNot) {
  const std::vector<DeviceInfo> listed = devices();
  ASSERT_GE(listed.size(), 5);
  EXPECT_EQ(listed[0].name, Device().name());
  for (const DeviceInfo& info : listed) {
    EXPECT_NE(info.description, "");
    if (info.usable) {
      EXPECT_EQ(Device(info.name).name(), info.name);
      EXPECT_EQ(&Device(info.name).engine(), &Device(info.name).engine());
    } else {
      EXPECT_THROW(Device{info.name}, DeviceError) << info.name;
    }
  }
}

}  // namespace
}  // namespace hopsize::test
