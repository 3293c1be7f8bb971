#pragma once

// Kernels as source text. A kernel's bindings are its arrays that are not shared, in order, and
// every launch has one dimension. Each language takes them, and the parameters, as follows.
//
//   cuda    Arguments: a pointer for each binding, then the parameters. Compile with --fmad=false,
//           and launch with dynamic_shared_bytes().
//   opencl  Arguments: a buffer and a ulong offset in bytes for each binding, then the parameters.
//           Build with -cl-fp32-correctly-rounded-divide-sqrt where the device has it.
//   glsl    For Vulkan 1.1. Binding i is storage buffer i of set 0, and the parameters are push
//           constants, 4 bytes each. 16-bit elements need storageBuffer16BitAccess.
//   wgsl    Binding i is storage buffer i of group 0, read-only for tables and inputs. The
//           parameters, if any, follow as one uniform buffer, 4 bytes each. Some bindings may be
//           unused, so a host gives the layout itself. There are no 16-bit elements. WGSL
//           cannot forbid contraction or reassociation, and its compilers do both.

#include <cstdint>
#include <string>

#include "gpu/ir/kernel.hpp"
#include "gpu/limits.hpp"

namespace hopsize::gpu {

enum class Language : std::uint8_t { cuda, opencl, glsl, wgsl };

/// Stand-alone source. `limits` only picks a vendor's faster spelling of an operation.
std::string print(const ir::Kernel& kernel, Language language, const Limits& limits = {});

/// The name of the function that a host launches.
std::string entry_point(const ir::Kernel& kernel, Language language);

/// The shared memory that a CUDA launch must ask for: 0 if the source declares all of it.
int dynamic_shared_bytes(const ir::Kernel& kernel);

}  // namespace hopsize::gpu
