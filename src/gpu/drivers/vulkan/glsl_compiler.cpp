#include "gpu/drivers/vulkan/glsl_compiler.hpp"

#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <limits>
#include <mutex>

#include "base/message.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu {
namespace {

/// Kernels are built within their device's limits, so the compiler needs none of its own.
TBuiltInResource resources() {
  TBuiltInResource resources = {};
  resources.maxComputeWorkGroupSizeX = std::numeric_limits<int>::max();
  resources.maxComputeWorkGroupSizeY = 1;
  resources.maxComputeWorkGroupSizeZ = 1;
  resources.limits = {true, true, true, true, true, true, true, true, true};
  return resources;
}

}  // namespace

std::vector<std::uint32_t> compile_glsl(const std::string& source) {
  // glslang has global state, which older versions do not guard well.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  [[maybe_unused]] static const bool kStarted = glslang::InitializeProcess();

  constexpr int kGlslVersion = 450;
  constexpr int kVulkanDialectVersion = 100;
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  const TBuiltInResource limits = resources();
  const char* text = source.c_str();
  glslang::TShader shader(EShLangCompute);
  shader.setStrings(&text, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan,
                     kVulkanDialectVersion);
  const bool is_newer = source.find("#extension GL_EXT_shared_memory_block") != std::string::npos;
  shader.setEnvClient(glslang::EShClientVulkan,
                      is_newer ? glslang::EShTargetVulkan_1_2 : glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv,
                      is_newer ? glslang::EShTargetSpv_1_4 : glslang::EShTargetSpv_1_3);
  glslang::TProgram program;
  program.addShader(&shader);
  if (!shader.parse(&limits, kGlslVersion, false, rules) || !program.link(rules)) {
    throw DeviceError(detail::message("glslang could not compile a kernel:\n", shader.getInfoLog(),
                                      program.getInfoLog()));
  }
  std::vector<std::uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words);
  return words;
}

std::string glsl_compiler_identity() {
  const glslang::Version version = glslang::GetVersion();
  return detail::message("glslang ", version.major, ".", version.minor, ".", version.patch,
                         version.flavor);
}

}  // namespace hopsize::gpu
