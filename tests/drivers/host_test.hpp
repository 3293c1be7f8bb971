#pragma once

#include <gmock/gmock.h>

#include <array>
#include <cstdint>

#include "hopsize/decibels.hpp"

namespace hopsize::gpu::test {

/// A host program's buffer: powers, then room for their decibels, at offsets of no alignment.
using HostFloats = std::array<float, 8>;
inline constexpr HostFloats kHostPowers = {-1, 1, 10, 1000, -1, -1, -1, -1};

inline void convert_in_host_buffer(const Device& device, void* buffer) {
  const auto part = [&](std::int64_t byte_offset) {
    return View{
        .data = buffer, .shape = {1, 1, 3}, .memory = Memory::device, .byte_offset = byte_offset};
  };
  to_decibels(part(4), part(16), {}, device);
}

inline void expect_host_decibels(const HostFloats& got) {
  EXPECT_THAT(got, testing::Pointwise(testing::FloatNear(1e-5F),
                                      HostFloats{-1, 1, 10, 1000, 0, 10, 30, -1}));
}

}  // namespace hopsize::gpu::test
