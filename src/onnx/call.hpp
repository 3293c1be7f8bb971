#pragma once

// ONNX Runtime's C interface, as far as the operators need it.

#ifdef __MINGW32__
// Its header spells these as only MSVC does.
#define _stdcall __stdcall  // NOLINT(readability-identifier-naming)
#define _Frees_ptr_opt_     // NOLINT(readability-identifier-naming)
#endif
#include <onnxruntime_c_api.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hopsize/hopsize.hpp"

namespace hopsize::onnx {

/// Set when the library is registered.
inline const OrtApi* api = nullptr;

/// Throws the message of a failure.
void check(OrtStatus* status);

using Axes = std::vector<std::int64_t>;

/// A tensor as a batch of clips.
struct Clips {
  Axes batch;
  /// {1, clips, samples}, or {clips, rows, columns}.
  ConstView view;
};

/// One run of a node.
class Call {
 public:
  explicit Call(OrtKernelContext* context) : context_(context) {}

  [[nodiscard]] bool has(std::size_t input) const { return value(input) != nullptr; }
  [[nodiscard]] Axes shape(std::size_t input) const;
  /// `axes` is 1 or 2, and a complex tensor has one more, of 2. `form` describes them to the user.
  [[nodiscard]] Clips clips(std::size_t input, int axes, bool is_complex, const char* form) const;
  /// Empty if the node leaves this input out.
  template <class T>
  [[nodiscard]] std::span<const T> values(std::size_t input) const {
    return {static_cast<const T*>(data(input)), count(input)};
  }
  /// The same, but there must be this many.
  [[nodiscard]] std::span<const std::int64_t> integers(std::size_t input, const char* name,
                                                       std::int64_t wanted) const;

  [[nodiscard]] void* output(const Axes& shape) const;
  /// The output, of the batch of `like` and in the precision that it is computed in.
  [[nodiscard]] View result(const Clips& like, const Axes& clip, bool is_complex = false) const;

  /// On the session's own threads.
  [[nodiscard]] RunOptions how() const;

 private:
  [[nodiscard]] const OrtValue* value(std::size_t input) const;
  [[nodiscard]] const void* data(std::size_t input) const;
  [[nodiscard]] std::size_t count(std::size_t input) const;

  OrtKernelContext* context_;
};

}  // namespace hopsize::onnx
