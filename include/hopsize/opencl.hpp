#pragma once

#include "hopsize/device.hpp"
#include "hopsize/export.hpp"

// What cl_command_queue points to, so that this header needs none of OpenCL's.
struct _cl_command_queue;  // NOLINT

namespace hopsize {

/// A device that works on the host program's in-order cl_command_queue, which it retains. A view
/// in Memory::device holds a cl_mem of the queue's context, whose size is a multiple of 4.
HOPSIZE_API Device opencl_device(_cl_command_queue* queue);

}  // namespace hopsize
