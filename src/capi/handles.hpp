#pragma once

// What the opaque handles hold.

#include <vector>

#include "hopsize/hopsize.h"
#include "hopsize/hopsize.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct hopsize_device {
  hopsize::Device device;
};

struct hopsize_buffer {
  hopsize::Buffer buffer;
  hopsize_array array;
};

struct hopsize_analysis {
  hopsize::Analysis plan;
  double sample_rate;
};

struct hopsize_synthesis {
  hopsize::Synthesis plan;
};

struct hopsize_col2im {
  hopsize::Col2Im plan;
};

struct hopsize_welch {
  hopsize::Welch plan;
  std::vector<double> frequencies = plan.frequencies();
};

struct hopsize_real_fft {
  hopsize::RealFft plan;
};
// NOLINTEND(readability-identifier-naming)
