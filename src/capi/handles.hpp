#pragma once

// What the opaque handles hold.

#include <variant>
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

/// The options and the device are kept for streams.
struct hopsize_analysis {
  hopsize::AnalysisOptions options;
  hopsize::Device device;
  hopsize::Analysis plan{options, device};
};

struct hopsize_resample {
  hopsize::ResampleOptions options;
  hopsize::Device device;
  hopsize::Resample plan{options, device};
};

struct hopsize_synthesis {
  hopsize::SynthesisOptions options;
  hopsize::Device device;
  hopsize::Synthesis plan{options, device};
};

struct hopsize_col2im {
  hopsize::Col2ImOptions options;
  hopsize::Device device;
  hopsize::Col2Im plan{options, device};
};

struct hopsize_welch {
  hopsize::WelchOptions options;
  hopsize::Device device;
  hopsize::Welch plan{options, device};
  std::vector<double> frequencies = plan.frequencies();
};

struct hopsize_stream {
  std::variant<hopsize::Stream, hopsize::ResampleStream, hopsize::SynthesisStream,
               hopsize::Col2ImStream>
      stream;
  std::int64_t streams;
};

struct hopsize_welch_stream {
  hopsize::WelchStream stream;
};

struct hopsize_normalizer {
  hopsize::Normalizer normalizer;
};

struct hopsize_real_fft {
  hopsize::RealFft plan;
};
// NOLINTEND(readability-identifier-naming)
