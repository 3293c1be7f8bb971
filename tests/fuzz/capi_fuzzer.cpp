// The C interface on arbitrary options and shapes. A call may be refused, but must not crash, touch
// memory outside its arrays or report an internal error.

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <vector>

#include "capi/owned.hpp"
#include "hopsize/hopsize.hpp"
#include "plan/keywords.hpp"

namespace hopsize::test {
namespace {

using std::int64_t;

bool succeeds(hopsize_status status) {
  if (status != HOPSIZE_OK && status != HOPSIZE_INVALID_ARGUMENT) {
    std::fprintf(stderr, "status %d: %s\n", status, hopsize_last_error());
    std::abort();
  }
  return status == HOPSIZE_OK;
}

class Choices : public FuzzedDataProvider {
 public:
  using FuzzedDataProvider::FuzzedDataProvider;

  bool rarely() { return ConsumeIntegralInRange(0, 15) == 15; }

  /// Mostly small, so that calls are quick and get past the checks.
  int64_t integer(int64_t usual_most) {
    if (!rarely()) {
      return ConsumeIntegralInRange<int64_t>(1, usual_most);
    }
    return PickValueInArray<int64_t>({0, -1, 65537, (1 << 24) + 1, INT32_MAX, INT32_MIN,
                                      int64_t{1} << 48, INT64_MAX, INT64_MIN});
  }

  double number() {
    return rarely() ? PickValueInArray<double>({0, -1, 1e-320, 1e-30, 1e30, 1e300, HUGE_VAL, NAN})
                    : ConsumeIntegralInRange(1, 255) * PickValueInArray({1. / 64, 1., 64.});
  }

  std::vector<double> numbers(int64_t count) {
    std::vector<double> values(count);
    std::ranges::generate(values, [&] { return number(); });
    return values;
  }

  int32_t type(int32_t usual) { return rarely() ? ConsumeIntegralInRange(-1, 7) : usual; }
};

/// Sets a keyword to a value of its own type.
class OptionSetter {
 public:
  OptionSetter(Choices& choices, hopsize_options* options) : choices_(choices), options_(options) {}

  void set(const detail::Keyword& keyword) {
    using Type = detail::KeywordType;
    const std::string key(keyword.name);
    const char* name = key.c_str();
    const auto any_choice = [&] {
      return keyword
          .choices[choices_.ConsumeIntegralInRange<std::size_t>(0, keyword.choices.size() - 1)];
    };
    if (keyword.is_optional && choices_.rarely()) {
      set_text(name, "none");
    } else if (keyword.type == Type::choice) {
      set_text(name, any_choice());
    } else if (keyword.type == Type::flag) {
      set_number(name, choices_.ConsumeBool() ? 1.0 : 0.0);
    } else if (keyword.type == Type::integer) {
      set_number(name, static_cast<double>(choices_.integer(200)));
    } else if (keyword.type == Type::number) {
      set_number(name, choices_.number());
    } else if (keyword.type == Type::matrix) {
      const int64_t rows = choices_.ConsumeIntegralInRange(0, 4);
      const int64_t columns = choices_.ConsumeIntegralInRange(0, 20);
      succeeds(hopsize_options_set_matrix(options_, name, choices_.numbers(rows * columns).data(),
                                          rows, columns));
    } else if (keyword.type == Type::window && choices_.ConsumeBool()) {
      const std::string_view shape = any_choice();
      set_text(name, std::string(shape) + (choices_.ConsumeBool() ? "_symmetric" : ""));
      if (shape == "kaiser") {
        set_number("kaiser_beta", choices_.number());
      }
    } else {
      std::vector<double> values = choices_.numbers(choices_.ConsumeIntegralInRange(0, 20));
      if (std::ranges::none_of(values, [](double value) { return std::isnan(value); })) {
        std::ranges::sort(values);
      }
      succeeds(hopsize_options_set_vector(options_, name, values.data(), std::ssize(values)));
    }
  }

 private:
  void set_number(const char* name, double value) {
    succeeds(hopsize_options_set_number(options_, name, value));
  }
  void set_text(const char* name, std::string_view text) {
    succeeds(hopsize_options_set_string(options_, name, std::string(text).c_str()));
  }

  Choices& choices_;
  hopsize_options* options_;
};

class Trial {
 public:
  explicit Trial(Choices& choices) : choices_(choices) {}

  void analysis() {
    const char* const* names = nullptr;
    int64_t count = 0;
    hopsize_presets(&names, &count);
    const int64_t kind = choices_.ConsumeIntegralInRange<int64_t>(-2, count - 1);
    c::Analysis plan;
    if (!succeeds(kind == -1
                      ? hopsize_analysis_create_bands(options<BandOptions>(), nullptr, plan.place())
                      : hopsize_analysis_create(kind < 0 ? nullptr : names[kind],
                                                options<AnalysisOptions>(), nullptr,
                                                plan.place()))) {
      return;
    }
    const int32_t type = sample_type();
    const Shape in = {1, clips(5), choices_.integer(1000)};
    const int64_t pad_to = choices_.ConsumeBool() ? choices_.integer(2000) : -1;
    Shape out = {};
    succeeds(hopsize_analysis_output_shape(plan, in[1], pad_to == -1 ? in[2] : pad_to, out.data()));
    const int32_t out_type = choices_.ConsumeIntegralInRange(0, 6);
    succeeds(hopsize_analysis_run_clips(plan, array(in, type), lengths(in[1], in[2]), pad_to,
                                        array(out, out_type), nullptr));
    c::Analysis raw;
    c::Stream stream;
    c::Normalizer normalizer;
    succeeds(hopsize_analysis_create_unnormalized(plan, raw.place()));
    if (succeeds(hopsize_stream_create_analysis(raw, in[1], type, HOPSIZE_HOST, stream.place()))) {
      push_and_finish(stream, in, 1, type, out, out_type);
    }
    if (succeeds(hopsize_normalizer_create(plan, normalizer.place()))) {
      out[0] = 1;
      const hopsize_array* frames = array(out, out_type);
      succeeds(hopsize_normalizer_measure(normalizer, frames));
      succeeds(
          hopsize_normalizer_apply(normalizer, frames, choices_.integer(9), array(out, out_type)));
    }
  }

  void synthesis() {
    const int64_t n_fft = choices_.integer(200);
    hopsize_options* given = options<SynthesisOptions>();
    hopsize_options_set_number(given, "n_fft", static_cast<double>(n_fft));
    c::Synthesis plan;
    if (!succeeds(hopsize_synthesis_create(given, nullptr, plan.place()))) {
      return;
    }
    const bool wide = choices_.ConsumeBool();
    const int32_t real = wide ? HOPSIZE_FLOAT64 : HOPSIZE_FLOAT32;
    const int32_t complex = wide ? HOPSIZE_COMPLEX128 : HOPSIZE_COMPLEX64;
    const Shape in = {clips(3), choices_.integer(40), n_fft / 2 + 1};
    const Shape out = {1, in[0], choices_.integer(3000)};
    succeeds(hopsize_synthesis_run(plan, array(in, complex), array(out, real), nullptr));
    succeeds(hopsize_synthesis_run_polar(plan, array(in, real), choices_.type(HOPSIZE_LOG),
                                         array(in, real), array(out, real), nullptr));
    c::Stream stream;
    if (succeeds(hopsize_stream_create_synthesis(plan, 0, in[0], complex, HOPSIZE_HOST,
                                                 stream.place()))) {
      push_and_finish(stream, in, 0, complex, out, real);
    }
  }

  void col2im() {
    const int64_t taps = choices_.ConsumeIntegralInRange(1, 40);
    hopsize_options* given = options<Col2ImOptions>();
    hopsize_options_set_number(given, "kernel_size", static_cast<double>(taps));
    c::Col2Im plan;
    if (!succeeds(hopsize_col2im_create(given, nullptr, plan.place()))) {
      return;
    }
    const int32_t type = sample_type();
    Shape out = {clips(3), choices_.ConsumeIntegralInRange(0, 9), 0};
    const Shape in = {out[0], choices_.integer(40), out[1] * taps};
    succeeds(hopsize_col2im_samples(plan, in[1], &out[2]));
    succeeds(hopsize_col2im_run(plan, array(in, type), array(out, type), nullptr));
    c::Stream stream;
    if (succeeds(hopsize_stream_create_col2im(plan, out[1], in[0], type, HOPSIZE_HOST,
                                              stream.place()))) {
      push_and_finish(stream, in, 0, type, out, type);
    }
  }

  void welch() {
    c::Welch plan;
    if (!succeeds(hopsize_welch_create(options<WelchOptions>(), nullptr, plan.place()))) {
      return;
    }
    const double* hertz = nullptr;
    int64_t bins = 0;
    hopsize_welch_frequencies(plan, &hertz, &bins);
    const int32_t type = sample_type();
    const int32_t real = type == HOPSIZE_FLOAT64 ? type : HOPSIZE_FLOAT32;
    const Shape in = {1, clips(5), choices_.integer(3000)};
    const Shape spectra = {in[1], choices_.integer(40), bins};
    const Shape psd = {1, in[1], bins};
    const Shape peaks = {1, in[1], choices_.integer(200)};
    succeeds(hopsize_welch_run(plan, array(spectra, HOPSIZE_COMPLEX64), array(psd, real), nullptr));
    succeeds(hopsize_welch_run_split(plan, array(spectra, type), array(spectra, type),
                                     array(psd, real), nullptr));
    succeeds(hopsize_welch_run_peaks(plan, options<PeakOptions>(), array(in, type),
                                     array(peaks, real), array(peaks, real), nullptr));
    c::WelchStream stream;
    const bool streams =
        succeeds(hopsize_welch_stream_create(plan, in[1], type, HOPSIZE_HOST, stream.place()));
    for (int push = 0; streams && push < 3; ++push) {
      succeeds(hopsize_welch_stream_push(stream, array(in, type), nullptr));
      succeeds(hopsize_welch_stream_psd(stream, array(psd, real), nullptr));
    }
  }

  void rows() {
    const Shape values = {1, choices_.integer(20), choices_.integer(200)};
    const Shape spectra = {1, values[1], values[2] / 2 + 1};
    succeeds(hopsize_to_decibels(options<DecibelOptions>(), nullptr, array(values, sample_type()),
                                 array(values, HOPSIZE_FLOAT32), nullptr));
    c::RealFft plan;
    if (succeeds(hopsize_real_fft_create(static_cast<int32_t>(values[2]), nullptr, plan.place()))) {
      succeeds(hopsize_real_fft_forward(plan, array(values, sample_type()),
                                        array(spectra, HOPSIZE_COMPLEX64), nullptr));
      succeeds(hopsize_real_fft_inverse(plan, array(spectra, HOPSIZE_COMPLEX64),
                                        array(values, HOPSIZE_FLOAT32), nullptr));
    }
  }

 private:
  static constexpr int64_t kMostElements = 1 << 16;

  /// Few, or more than a stream allows: the counts between are legal, and take gigabytes.
  int64_t clips(int64_t usual_most) {
    const int64_t count = choices_.integer(usual_most);
    return count > usual_most && count <= (1 << 20) ? usual_most : count;
  }

  int32_t sample_type() { return choices_.ConsumeIntegralInRange(0, 4); }

  template <class Options>
  hopsize_options* options() {
    hopsize_options_create(options_.place());
    for (const detail::Keyword& keyword : detail::keywords_of<Options>()) {
      // A Kaiser window sets its own parameter.
      if (keyword.name != "kaiser_beta" && choices_.ConsumeIntegralInRange(0, 3) == 3) {
        OptionSetter(choices_, options_).set(keyword);
      }
    }
    return options_;
  }

  /// Its memory is exactly what its strides reach. One that is too large has none, and says so.
  const hopsize_array* array(Shape shape, int32_t type) {
    if (choices_.rarely()) {
      shape[choices_.ConsumeIntegralInRange(0, 2)] = choices_.integer(9);
    }
    hopsize_array& array = *arrays_.emplace_back(std::make_unique<hopsize_array>());
    std::ranges::copy(shape, array.shape);
    array.type = choices_.type(type);
    const auto is_small = [](int64_t size) { return size >= 0 && size <= kMostElements; };
    if (!std::ranges::all_of(shape, is_small) || !is_small(element_count(shape))) {
      return &array;
    }
    Shape strides = dense_strides(shape);
    if (choices_.ConsumeBool()) {
      strides = {shape[1] * shape[2], 1, shape[1]};
    }
    int64_t reach = 0;
    for (int axis = 0; axis < 3; ++axis) {
      array.strides[axis] =
          strides[axis] * (choices_.rarely() ? choices_.PickValueInArray({-2, -1, 2}) : 1);
      const int64_t span = std::max<int64_t>(shape[axis] - 1, 0) * array.strides[axis] *
                           size_of(DataType{array.type});
      reach += std::abs(span);
      array.byte_offset -= std::min<int64_t>(span, 0);
    }
    const int64_t bytes = element_count(shape) == 0 ? 0 : reach + size_of(DataType{array.type});
    array.data = memory_.emplace_back(bytes, choices_.ConsumeIntegral<char>()).data();
    return &array;
  }

  const int64_t* lengths(int64_t clips, int64_t longest) {
    if (clips < 1 || clips > 5 || longest < 1 || choices_.ConsumeBool()) {
      return nullptr;
    }
    // An array may come with more clips than were asked for.
    std::ranges::generate(lengths_, [&] { return choices_.integer(longest); });
    return lengths_.data();
  }

  void push_and_finish(hopsize_stream* stream, const Shape& in, int stream_axis, int32_t type,
                       const Shape& out, int32_t out_type) {
    std::vector<int64_t> counts(in[stream_axis]);
    for (int call = 0; call < 4; ++call) {
      if (choices_.rarely() || call == 3) {
        succeeds(hopsize_stream_finish(stream, choices_.ConsumeIntegralInRange(-2, 2),
                                       array(out, out_type), counts.data(), nullptr));
      } else {
        succeeds(hopsize_stream_push(stream, array(in, type),
                                     lengths(in[stream_axis], in[stream_axis + 1]),
                                     array(out, out_type), counts.data(), nullptr));
      }
    }
  }

  Choices& choices_;
  c::OwnedOptions options_;
  std::vector<std::unique_ptr<hopsize_array>> arrays_;
  std::vector<std::vector<char>> memory_;
  std::array<int64_t, 9> lengths_ = {};
};

}  // namespace
}  // namespace hopsize::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using hopsize::test::Trial;
  hopsize::test::Choices choices(data, size);
  Trial trial(choices);
  (trial.*choices.PickValueInArray({&Trial::analysis, &Trial::synthesis, &Trial::col2im,
                                    &Trial::welch, &Trial::rows}))();
  return 0;
}
