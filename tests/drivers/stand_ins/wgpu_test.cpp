#include <gmock/gmock.h>

#include <cstdlib>

#include "drivers/stand_ins/installation.hpp"
#include "gpu/drivers/webgpu/api.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

using Wgpu = Installation;

TEST_F(Wgpu, WhatPipInstallsIsFoundBehindAnotherVersion) {
  const std::string file = "wgpu/resources/libwgpu_native-release.so";
  install(OLD_WGPU, "target/" + file);
  setenv("HOPSIZE_WGPU_LIBRARY", (root() / "target" / file).c_str(), 1);
  install(NEW_WGPU, "venv/lib/python3.13/site-packages/" + file);
  EXPECT_THAT(webgpu::load_library, ThrowsMessage<DeviceError>(HasSubstr(
                                        "version 27, and hopsize needs 29; unset HOPSIZE_WGPU")));
  unsetenv("HOPSIZE_WGPU_LIBRARY");
  const decltype(&wgpuGetVersion) version = webgpu::load_library()["wgpuGetVersion"];
  EXPECT_EQ(version() >> 24, 29);
}

}  // namespace
}  // namespace hopsize::gpu::test
