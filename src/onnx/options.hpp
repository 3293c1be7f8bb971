#pragma once

#include "onnx/operators.hpp"

namespace hopsize::onnx {

/// With the node's attribute `options`, a JSON object, and the tables among its inputs. Attributes
/// of their own would round numbers to float32, and ONNX Runtime hides those that an operator does
/// not ask for, such as a misspelt one.
Kernel kernel_of(const Operator& op, const OrtKernelInfo* node);

}  // namespace hopsize::onnx
