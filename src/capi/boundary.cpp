#include "capi/boundary.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <limits>
#include <new>
#include <span>

#include "api/arrays.hpp"
#include "capi/handles.hpp"
#include "plan/checks.hpp"

namespace hopsize::capi {
namespace {

// The constants reach C++ by a cast.
static_assert(DataType{HOPSIZE_FLOAT32} == DataType::float32 &&
              DataType{HOPSIZE_FLOAT64} == DataType::float64 &&
              DataType{HOPSIZE_FLOAT16} == DataType::float16 &&
              DataType{HOPSIZE_BFLOAT16} == DataType::bfloat16 &&
              DataType{HOPSIZE_INT16} == DataType::int16 &&
              DataType{HOPSIZE_COMPLEX64} == DataType::complex64 &&
              DataType{HOPSIZE_COMPLEX128} == DataType::complex128);
static_assert(Memory{HOPSIZE_HOST} == Memory::host && Memory{HOPSIZE_DEVICE} == Memory::device);
static_assert(MagnitudeScale{HOPSIZE_LINEAR} == MagnitudeScale::linear &&
              MagnitudeScale{HOPSIZE_LOG} == MagnitudeScale::log);

// A plain array, so that reporting needs no memory and works while a thread or the process ends.
thread_local char last_error[2048];

hopsize_status report(hopsize_status status, const char* message) {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

}  // namespace

hopsize_status report_exception() noexcept {
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    return report(HOPSIZE_INVALID_ARGUMENT, error.what());
  } catch (const DeviceError& error) {
    return report(HOPSIZE_DEVICE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return report(HOPSIZE_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(HOPSIZE_INTERNAL_ERROR, error.what());
  } catch (...) {
    return report(HOPSIZE_INTERNAL_ERROR, "an exception of an unknown type");
  }
}

void refuse_null(const char* name) {
  throw std::invalid_argument(detail::message(name, " must not be null"));
}

View view_of(const hopsize_array* array, const char* name) {
  View view = {.data = not_null(array, name)->data,
               .type = DataType{array->type},
               .shape = std::to_array(array->shape),
               .strides = std::to_array(array->strides),
               .memory = Memory{array->memory},
               .byte_offset = array->byte_offset};
  if (view.strides == Shape{}) {
    detail::require_countable(name, view.shape);
    view.strides = dense_strides(view.shape);
  }
  return view;
}

Device device_of(const hopsize_device* device) { return device ? device->device : Device(); }

RunOptions run_options(const hopsize_run_options* how) {
  if (how == nullptr) {
    return {};
  }
  constexpr std::size_t kLargestStruct = 1024;
  constexpr std::size_t kSmallestStruct = offsetof(hopsize_run_options, parallel_for);
  const std::size_t size = how->struct_size;
  detail::require(size == kSmallestStruct || (size >= sizeof *how && size <= kLargestStruct),
                  "struct_size=", size, " must be sizeof(hopsize_run_options)");
  hopsize_run_options known = {};
  std::memcpy(&known, how, std::min(size, sizeof known));
  // A program built for a later version may run, unless it asks for what this one cannot do.
  const auto later_fields =
      std::span(reinterpret_cast<const char*>(how), size).subspan(std::min(size, sizeof known));
  detail::require(std::ranges::all_of(later_fields, [](char byte) { return byte == 0; }),
                  "the run options set a field that hopsize " HOPSIZE_VERSION " does not have");
  detail::require_between("threads", known.threads, 0, std::numeric_limits<int>::max());
  return {.threads = static_cast<int>(known.threads),
          .stream = known.cuda_stream,
          .parallel_for = known.parallel_for,
          .parallel_context = known.parallel_context};
}

}  // namespace hopsize::capi

const char* hopsize_last_error() { return hopsize::capi::last_error; }

const char* hopsize_version() { return HOPSIZE_VERSION; }

void hopsize_shutdown() { hopsize::shutdown(); }
