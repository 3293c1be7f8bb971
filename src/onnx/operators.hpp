#pragma once

#include <functional>
#include <vector>

#include "onnx/call.hpp"
#include "plan/keywords.hpp"

namespace hopsize::onnx {

/// Holds a plan, and may run on several threads at once.
using Kernel = std::function<void(const Call&)>;

enum class Types { floats, floats_or_pcm, integers };

/// Its inputs are the tensors, then perhaps integers, then the tables. Only the first are required.
struct Operator {
  const char* name;
  Kernel (*make)(detail::KeywordValues& options);
  Types types = Types::floats;
  std::size_t tensors = 1;
  bool takes_integers = false;
  /// Options that can be inputs instead, in float64.
  std::vector<const char*> tables = {};

  [[nodiscard]] std::size_t first_table() const { return tensors + (takes_integers ? 1 : 0); }
};

const std::vector<Operator>& operators();

}  // namespace hopsize::onnx
