#pragma once

#include "onnx/call.hpp"
#include "plan/keywords.hpp"

namespace hopsize::onnx {

/// A node's attribute `options`, a JSON object. Attributes of their own would round numbers to
/// float32, and ONNX Runtime hides those that an operator does not ask for, such as a misspelt one.
detail::KeywordValues options_of(const OrtKernelInfo* node);

}  // namespace hopsize::onnx
