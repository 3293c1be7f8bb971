#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/ir/kernel.hpp"
#include "gpu/limits.hpp"
#include "hopsize/view.hpp"
#include "plan/names.hpp"

namespace hopsize::exporting {

enum class Language { cuda, opencl, glsl, spirv, wgsl, metal };

inline constexpr auto kLanguageNames =
    detail::name_list("cuda", "opencl", "glsl", "spirv", "wgsl", "metal");

/// What kernels are made for.
struct Target {
  Language language = Language::glsl;
  /// Default: what every device of the language has.
  std::optional<int> max_shared_bytes = {};
  /// Of the caller's real arrays.
  DataType input_type = DataType::float32;
  DataType output_type = DataType::float32;

  [[nodiscard]] std::string_view language_name() const {
    return kLanguageNames[static_cast<int>(language)];
  }
  /// Refuses an output type that the language cannot store.
  [[nodiscard]] gpu::Limits limits() const;
  [[nodiscard]] std::string_view file_extension() const;
  [[nodiscard]] std::vector<std::string> compiler_options() const;
  /// What a host must enable on its device, as its API names them.
  [[nodiscard]] std::vector<std::string> device_features() const;
  [[nodiscard]] std::string entry_point(const gpu::ir::Kernel& kernel) const;
  /// The kernel's file. Source text starts with `comment`.
  [[nodiscard]] std::string translate(const gpu::ir::Kernel& kernel,
                                      const std::string& comment) const;
};

}  // namespace hopsize::exporting
