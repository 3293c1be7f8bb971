#include "options.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "plan/keywords.hpp"
#include "plan/message.hpp"
#include "plan/names.hpp"

namespace hopsize::python {
namespace {

namespace nb = nanobind;
using detail::require;

template <class T>
void cast(const char* name, nb::handle value, T& target, const char* expected) {
  if (!nb::try_cast(value, target)) {
    require(false, name, "=", nb::repr(value).c_str(), " must be ", expected);
  }
}

void read(const char* name, nb::handle value, int& target) {
  cast(name, value, target, "a 32-bit integer");
}

void read(const char* name, nb::handle value, double& target) {
  cast(name, value, target, "a number");
}

void read(const char* name, nb::handle value, bool& target) {
  cast(name, value, target, "True or False");
}

void read(const char* name, nb::handle value, std::vector<double>& target) {
  cast(name, value, target, "a sequence of numbers");
}

template <class Enum>
requires std::is_enum_v<Enum>
void read(const char* name, nb::handle value, Enum& target) {
  target = detail::from_name<Enum>(value.is_none() ? "none" : nb::str(value).c_str(), name);
}

/// From (shape, periodic, beta, values).
void read(const char* name, nb::handle value, Window& target) {
  read(name, value[0], target.shape);
  read(name, value[1], target.periodic);
  read("the Kaiser window's beta", value[2], target.beta);
  read(name, value[3], target.values);
}

/// From the rows of a matrix.
void read(const char* name, nb::handle value, std::vector<Filter>& target) {
  for (const nb::handle row : value) {
    read(name, row, target.emplace_back().weights);
  }
}

template <class T>
void read(const char* name, nb::handle value, std::optional<T>& target) {
  if (value.is_none()) {
    target.reset();
  } else {
    read(name, value, target.emplace());
  }
}

class Keywords {
 public:
  explicit Keywords(nb::dict given) : given_(std::move(given)) {}

  /// Leaves `target` alone, and returns false, if the keyword was not given.
  template <class T>
  bool take(const char* name, T& target) {
    known_.emplace_back(name);
    if (!given_.contains(name)) {
      return false;
    }
    read(name, given_[name], target);
    return true;
  }

  void refuse_the_rest() const {
    for (const auto& item : given_) {
      const auto name = nb::cast<std::string>(item.first);
      if (std::ranges::find(known_, name) == known_.end()) {
        require(false, name, " is not an option; the options are: ", detail::joined(known_));
      }
    }
  }

 private:
  nb::dict given_;
  std::vector<std::string_view> known_;
};

}  // namespace

AnalysisOptions analysis_options(AnalysisOptions base, const nb::dict& given) {
  return detail::from_keywords(Keywords(given), std::move(base));
}

BandOptions band_options(const nb::dict& given) {
  return detail::from_keywords<BandOptions>(Keywords(given));
}

SynthesisOptions synthesis_options(const nb::dict& given) {
  return detail::from_keywords<SynthesisOptions>(Keywords(given));
}

WelchOptions welch_options(const nb::dict& given) {
  return detail::from_keywords<WelchOptions>(Keywords(given));
}

PeakOptions peak_options(const nb::dict& given) {
  return detail::from_keywords<PeakOptions>(Keywords(given));
}

Col2ImOptions col2im_options(const nb::dict& given) {
  return detail::from_keywords<Col2ImOptions>(Keywords(given));
}

DecibelOptions decibel_options(const nb::dict& given) {
  return detail::from_keywords<DecibelOptions>(Keywords(given));
}

}  // namespace hopsize::python
