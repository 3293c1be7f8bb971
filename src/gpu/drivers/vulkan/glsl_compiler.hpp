#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hopsize::gpu {

/// A compute shader as SPIR-V for Vulkan 1.1, or 1.2 if it has shared blocks. Needs no device.
std::vector<std::uint32_t> compile_glsl(const std::string& source);

/// Differs whenever the compiler does.
std::string glsl_compiler_identity();

}  // namespace hopsize::gpu
