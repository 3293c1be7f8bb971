#include "export/target.hpp"

#include <array>
#include <cstdint>
#include <limits>
#include <stdexcept>

#include "base/message.hpp"
#include "export/metal.hpp"
#include "gpu/drivers/vulkan/glsl_compiler.hpp"
#include "gpu/print/print.hpp"

namespace hopsize::exporting {
namespace {

struct Traits {
  std::string_view extension;
  /// What is printed, and then perhaps translated.
  gpu::Language printed;
  int threads;
  int shared_bytes;
  std::vector<std::string> compiler_options = {};
};

const Traits& traits(Language language) {
  static const std::array<Traits, kLanguageNames.size()> kTraits = {{
      {".cu", gpu::Language::cuda, 1024, 48 << 10, {"--fmad=false"}},
      {".cl", gpu::Language::opencl, 256, 32 << 10},
      {".comp", gpu::Language::glsl, 256, 16 << 10},
      {".spv", gpu::Language::glsl, 256, 16 << 10},
      {".wgsl", gpu::Language::wgsl, 256, 16 << 10},
      {".metal", gpu::Language::glsl, 256, 16 << 10, {"-fno-fast-math"}},
  }};
  return kTraits.at(static_cast<std::size_t>(language));
}

std::vector<std::uint32_t> to_spirv([[maybe_unused]] const std::string& glsl) {
#ifdef HOPSIZE_WITH_VULKAN
  return gpu::compile_glsl(glsl);
#else
  throw std::runtime_error(
      "SPIR-V and Metal need glslang, and this hopsize was built without it (HOPSIZE_VULKAN)");
#endif
}

}  // namespace

gpu::Limits Target::limits() const {
  const bool is_narrow = size_of(output_type) == 2;
  detail::require(!is_narrow || language != Language::wgsl, "the output type is ",
                  detail::name_of(output_type), ", but WGSL kernels can store only float32");
  gpu::Limits limits;
  limits.max_threads = traits(language).threads;
  // Kernels take shared memory in whole vectors.
  limits.max_shared_bytes = max_shared_bytes.value_or(traits(language).shared_bytes) / 16 * 16;
  if (language == Language::cuda) {
    limits.max_groups = std::numeric_limits<int>::max();
  }
  // Neither of these can view one buffer as two types.
  limits.wide_access = language != Language::wgsl && language != Language::metal;
  limits.narrow_stores = is_narrow || language == Language::cuda || language == Language::opencl;
  return limits;
}

std::string_view Target::file_extension() const { return traits(language).extension; }

std::vector<std::string> Target::compiler_options() const {
  return traits(language).compiler_options;
}

std::vector<std::string> Target::device_features() const {
  if ((language == Language::glsl || language == Language::spirv) && limits().narrow_stores) {
    return {"storageBuffer16BitAccess"};
  }
  return {};
}

std::string Target::entry_point(const gpu::ir::Kernel& kernel) const {
  // Metal forbids the name main.
  return gpu::entry_point(
      kernel, language == Language::metal ? gpu::Language::cuda : traits(language).printed);
}

std::string Target::translate(const gpu::ir::Kernel& kernel, const std::string& comment) const {
  const std::string source = gpu::print(kernel, traits(language).printed, limits());
  if (language == Language::spirv) {
    const std::vector<std::uint32_t> words = to_spirv(source);
    return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
  }
  if (language == Language::metal) {
    return comment + to_metal(to_spirv(source), entry_point(kernel));
  }
  return comment + source;
}

}  // namespace hopsize::exporting
