#include "export/metal.hpp"

#ifdef HOPSIZE_WITH_METAL
#include <spirv_msl.hpp>
#else
#include <stdexcept>
#endif

namespace hopsize::exporting {

#ifdef HOPSIZE_WITH_METAL

std::string to_metal(const std::vector<std::uint32_t>& spirv, const std::string& entry_point) {
  constexpr spv::ExecutionModel kStage = spv::ExecutionModelGLCompute;
  spirv_cross::CompilerMSL compiler(spirv);
  spirv_cross::CompilerMSL::Options options;
  options.set_msl_version(2);
  compiler.set_msl_options(options);
  compiler.rename_entry_point("main", entry_point, kStage);

  const spirv_cross::ShaderResources resources = compiler.get_shader_resources();
  for (const spirv_cross::Resource& buffer : resources.storage_buffers) {
    const std::uint32_t binding = compiler.get_decoration(buffer.id, spv::DecorationBinding);
    compiler.add_msl_resource_binding({.stage = kStage, .binding = binding, .msl_buffer = binding});
    compiler.set_name(buffer.id, compiler.get_member_name(buffer.base_type_id, 0) + "_buffer");
  }
  for (const spirv_cross::Resource& parameters : resources.push_constant_buffers) {
    compiler.add_msl_resource_binding(
        {.stage = kStage,
         .desc_set = spirv_cross::kPushConstDescSet,
         .binding = spirv_cross::kPushConstBinding,
         .msl_buffer = static_cast<std::uint32_t>(resources.storage_buffers.size())});
    compiler.set_name(parameters.id, "parameters");
  }
  // SPIRV-Cross would turn each such operation into a call that may not be optimised.
  for (std::uint32_t id = 1; id < compiler.get_current_id_bound(); ++id) {
    compiler.unset_decoration(id, spv::DecorationNoContraction);
  }
  return "// Translated from GLSL by SPIRV-Cross, and not tested with Apple's compiler or "
         "hardware.\n"
         "// Compile without fast math, which would undo the compensated sums.\n" +
         compiler.compile();
}

#else

std::string to_metal(const std::vector<std::uint32_t>& /*spirv*/,
                     const std::string& /*entry_point*/) {
  throw std::runtime_error("Metal needs SPIRV-Cross, and this hopsize was built without it");
}

#endif

}  // namespace hopsize::exporting
