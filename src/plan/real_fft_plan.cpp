#include <cmath>

#include "plan/names.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {
namespace {

double forward_gain(int size, FftNorm norm) {
  require_known(norm, "norm");
  return norm == FftNorm::backward ? 1 : norm == FftNorm::ortho ? 1 / std::sqrt(size) : 1.0 / size;
}

}  // namespace

AnalysisOptions plain_transform(int size, DataType signal, FftNorm norm) {
  AnalysisOptions options = plain_transform(size, signal);
  options.framing.input_scale *= forward_gain(size, norm);
  return options;
}

// A synthesis undoes its window, which here is the forward transform's gain.
SynthesisOptions plain_inverse(int size, FftNorm norm) {
  SynthesisOptions options = plain_inverse(size);
  if (norm != FftNorm::backward) {
    options.window.values.assign(size, forward_gain(size, norm));
  }
  return options;
}

}  // namespace hopsize::detail
