#pragma once

#include <functional>
#include <vector>

#include "gpu/kernels/group.hpp"

namespace hopsize::gpu {

/// The window's values down a thread's column, for rows `first` to before `end`; zero in the
/// others.
std::vector<Float> column_window(Group& group, Int column, int first, int end,
                                 const std::function<double(int sample)>& window);

}  // namespace hopsize::gpu
