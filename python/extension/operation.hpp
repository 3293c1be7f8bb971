#pragma once

// Every operation on whole clips behind one interface, for the package and for XLA.

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <variant>

#include "api/gradient.hpp"
#include "plan/keywords.hpp"

namespace hopsize::python {

/// The arrays are as the library's public classes take them.
struct Call {
  std::span<const ConstView> inputs;
  std::span<const View> results;
  ClipLengths clips;
  RunOptions how;
};

class Operation {
 public:
  /// How a caller's array holds {clips, items, values}.
  enum class Form { samples, item, frames };

  /// `kind` is one of those in operation.cpp, or "preset:" and a name.
  Operation(std::string_view kind, detail::KeywordValues keywords, Device device);
  Operation(const AnalysisOptions& options, Device device);
  /// A part of another's plan. Its frames come first.
  Operation(detail::Plan plan, Device device);
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation();

  void run(const Call& call) const { run_(call); }
  /// From the input and the gradient of its result, to the input's gradient and scratch memory.
  void run_backward(const Call& call) const;
  [[nodiscard]] const detail::Gradient& gradient(bool is_ragged) const;

  /// The items in the result, for this many in the input.
  [[nodiscard]] std::int64_t results(std::int64_t items, std::optional<std::int64_t> pad_to) const;
  [[nodiscard]] const detail::Plan& plan() const { return *plan_; }
  [[nodiscard]] const Device& device() const { return device_; }
  template <class Options>
  [[nodiscard]] const Options& options() const {
    return std::get<Options>(options_);
  }

  Form input_form = Form::samples;
  Form result_form = Form::frames;

 private:
  void analyze(const AnalysisOptions& options);
  void run_stages(detail::Plan plan);
  void resample(const detail::KeywordValues& keywords);
  void synthesize(const detail::KeywordValues& keywords, MagnitudeScale scale);
  void find_phases(const detail::KeywordValues& keywords);
  void transform(detail::KeywordValues keywords, bool is_inverse);
  void estimate(detail::KeywordValues keywords, bool gives_peaks);
  /// These two are in signals.cpp.
  void estimate_across(const detail::KeywordValues& keywords, std::optional<PeakOptions> peaks);
  void give_both_sides(const detail::KeywordValues& keywords, bool is_analytic);
  void estimate_tuning(const detail::KeywordValues& keywords, Form form);
  void add_columns(detail::KeywordValues keywords);
  void convert(const detail::KeywordValues& keywords);

  Device device_;
  std::variant<std::monostate, AnalysisOptions, ResampleOptions, SynthesisOptions, WelchOptions,
               Col2ImOptions, EstimatorOptions>
      options_;
  std::shared_ptr<const detail::Plan> plan_;
  std::function<void(const Call&)> run_;
  std::function<std::int64_t(std::int64_t)> results_;
  mutable std::array<std::atomic<const detail::Gradient*>, 2> gradients_ = {};
};

}  // namespace hopsize::python
