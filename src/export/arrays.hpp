#pragma once

// What several operations' inputs and outputs have in common.

#include <string>

#include "export/program.hpp"
#include "gpu/kernels/spectra.hpp"

namespace hopsize::exporting {

/// Adds {clips, frames, values} or, if `type` has its frames contiguous, {clips, values, frames}.
Array add_frames(Program& program, const std::string& name, Role role, gpu::TensorType type,
                 const Formula& clips, const Formula& frames, const Axis& values);

/// Adds {clips, values}, which a kernel sees as {clips, 1, values}.
Array add_rows(Program& program, const std::string& name, Role role, DataType type,
               const Formula& clips, const Axis& values);

gpu::SpectraType spectra_type(const Target& target, detail::SpectraForm form, Layout layout);

/// The one or two inputs that hold spectra.
class SpectraInput {
 public:
  SpectraInput(Program& program, gpu::SpectraType type, const Formula& clips, const Formula& frames,
               int bins);

  void bind(Launch& launch) const;

 private:
  Formula frames_;
  Array first_;
  std::optional<Array> second_;
};

}  // namespace hopsize::exporting
