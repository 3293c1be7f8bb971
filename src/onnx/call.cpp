#include "onnx/call.hpp"

#include <functional>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>

#include "base/message.hpp"

namespace hopsize::onnx {
namespace {

std::int64_t product(std::span<const std::int64_t> axes) {
  return std::accumulate(axes.begin(), axes.end(), std::int64_t{1}, std::multiplies());
}

std::string text_of(const Axes& shape) {
  std::string text;
  for (const std::int64_t length : shape) {
    text += detail::message(text.empty() ? "" : ", ", length);
  }
  return "[" + text + "]";
}

auto info_of(const OrtValue* value) {
  OrtTensorTypeAndShapeInfo* info = nullptr;
  check(api->GetTensorTypeAndShape(value, &info));
  return std::unique_ptr<OrtTensorTypeAndShapeInfo, void (*)(OrtTensorTypeAndShapeInfo*)>(
      info, [](OrtTensorTypeAndShapeInfo* owned) { api->ReleaseTensorTypeAndShapeInfo(owned); });
}

void* data_of(const OrtValue* value) {
  void* data = nullptr;
  check(api->GetTensorMutableData(const_cast<OrtValue*>(value), &data));
  return data;
}

DataType floats(bool is_wide, bool is_complex) {
  return is_wide ? (is_complex ? DataType::complex128 : DataType::float64)
                 : (is_complex ? DataType::complex64 : DataType::float32);
}

Shape shape_of(const Axes& batch, std::span<const std::int64_t> clip) {
  return clip.size() == 1 ? Shape{1, product(batch), clip[0]}
                          : Shape{product(batch), clip[0], clip[1]};
}

void on_sessions_threads(void* context, std::int64_t count, void (*task)(void*, std::int64_t),
                         void* argument) {
  std::pair work(task, argument);
  const auto run = [](void* shared, std::size_t index) {
    const auto [function, given] = *static_cast<decltype(work)*>(shared);
    function(given, static_cast<std::int64_t>(index));
  };
  check(api->KernelContext_ParallelFor(static_cast<OrtKernelContext*>(context), run, count, 0,
                                       &work));
}

}  // namespace

void check(OrtStatus* status) {
  if (status != nullptr) {
    const std::string message = api->GetErrorMessage(status);
    api->ReleaseStatus(status);
    throw std::runtime_error(message);
  }
}

const OrtValue* Call::value(std::size_t input) const {
  std::size_t inputs = 0;
  check(api->KernelContext_GetInputCount(context_, &inputs));
  const OrtValue* found = nullptr;
  if (input < inputs) {
    check(api->KernelContext_GetInput(context_, input, &found));
  }
  return found;
}

Axes Call::shape(std::size_t input) const {
  const auto info = info_of(value(input));
  std::size_t rank = 0;
  check(api->GetDimensionsCount(info.get(), &rank));
  Axes axes(rank);
  check(api->GetDimensions(info.get(), axes.data(), rank));
  return axes;
}

Clips Call::clips(std::size_t input, int axes, bool is_complex, const char* form) const {
  const Axes all = shape(input);
  const std::ptrdiff_t first = std::ssize(all) - axes - (is_complex ? 1 : 0);
  if (first < 0 || (is_complex && all.back() != 2)) {
    throw std::invalid_argument(detail::message("the shape ", text_of(all), " must be ", form));
  }
  ONNXTensorElementDataType type = {};
  check(api->GetTensorElementType(info_of(value(input)).get(), &type));
  const Axes batch(all.begin(), all.begin() + first);
  return {batch,
          {data_of(value(input)),
           type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16
               ? DataType::int16
               : floats(type == ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE, is_complex),
           shape_of(batch, std::span(all).subspan(first, axes))}};
}

const void* Call::data(std::size_t input) const {
  return has(input) ? data_of(value(input)) : nullptr;
}

std::size_t Call::count(std::size_t input) const { return has(input) ? product(shape(input)) : 0; }

std::span<const std::int64_t> Call::integers(std::size_t input, const char* name,
                                             std::int64_t wanted) const {
  const auto given = values<std::int64_t>(input);
  detail::require(!has(input) || std::ssize(given) == wanted, name, " has ", given.size(),
                  " values, but must have ", wanted);
  return given;
}

void* Call::output(const Axes& shape) const {
  OrtValue* made = nullptr;
  check(api->KernelContext_GetOutput(context_, 0, shape.data(), shape.size(), &made));
  return data_of(made);
}

View Call::result(const Clips& like, const Axes& clip, bool is_complex) const {
  Axes shape = like.batch;
  shape.insert(shape.end(), clip.begin(), clip.end());
  shape.resize(shape.size() + (is_complex ? 1 : 0), 2);
  const DataType type = like.view.type;
  const bool is_wide = type == DataType::float64 || type == DataType::complex128;
  return {output(shape), floats(is_wide, is_complex), shape_of(like.batch, clip)};
}

RunOptions Call::how() const {
  return {.parallel_for = on_sessions_threads, .parallel_context = context_};
}

}  // namespace hopsize::onnx
