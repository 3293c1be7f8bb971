#include <algorithm>
#include <cstdint>
#include <limits>

#include "plan/checks.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {

Plan make_plan(const Col2ImOptions& options, int channels) {
  require_between("kernel_size", options.kernel_size, 1, kMaxKernelSize);
  require_between("stride", options.stride, 1, kMaxStep);
  require_between("dilation", options.dilation, 1, kMaxStep);
  require(std::int64_t{options.kernel_size} * options.dilation <= kMaxStep,
          "kernel_size=", options.kernel_size, " times dilation=", options.dilation,
          " must be at most ", kMaxStep);
  require_between("padding_left", options.padding_left, 0, kMaxStep);
  require_between("padding_right", options.padding_right, 0, kMaxStep);
  require_between("output_padding", options.output_padding, 0, kMaxStep);
  require(options.output_padding < std::max(options.stride, options.dilation),
          "output_padding=", options.output_padding, " must be less than stride=", options.stride,
          " or dilation=", options.dilation);
  require_between("channels", channels, 1,
                  std::min(kMaxStep, std::numeric_limits<int>::max() / options.kernel_size));
  return {{channels * options.kernel_size}, {stage::Col2Im{options}}, {Layout::frames_last}};
}

}  // namespace hopsize::detail
