#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "onnx/call.hpp"
#include "plan/keywords.hpp"

namespace hopsize::onnx {

/// Holds a plan, and may run on several threads at once.
using Kernel = std::function<void(const Call&)>;

struct Operator {
  const char* name;
  Kernel (*make)(detail::KeywordValues& options);
  /// The inputs of the type that is computed on. They come first.
  std::size_t tensors = 1;
  /// Whether an optional int64 input follows them, and an optional int64 output the result.
  bool takes_integers = false;
  bool gives_counts = false;
  bool takes_pcm = false;
};

const std::vector<Operator>& operators();

}  // namespace hopsize::onnx
