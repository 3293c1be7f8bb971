#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "hopsize/device.hpp"

namespace hopsize::gpu {

/// An operation on clips that are resident on a device, to be timed.
struct Workload {
  /// Queues one run on `clips` clips, from and to float32 device memory.
  using Task = std::function<void(void* input, void* output, std::int64_t clips)>;

  /// Of one clip.
  std::int64_t frames = 0;
  std::int64_t input_words = 0;
  std::int64_t output_words = 0;
  std::function<Task(const Device&)> prepare;
};

/// A preset's name, or KIND/N_FFT/HOP. Throws std::invalid_argument for anything else.
Workload parse_workload(const std::string& text, std::int64_t samples);

}  // namespace hopsize::gpu
