#include "export/arrays.hpp"

#include <array>
#include <utility>

namespace hopsize::exporting {

using detail::SpectraForm;

Array add_frames(Program& program, const std::string& name, Role role, gpu::TensorType type,
                 const Formula& clips, const Formula& frames, const Axis& values) {
  std::vector<Axis> axes = {{"clips", clips}, {"frames", frames}, values};
  if (type.unit_axis == 1) {
    std::swap(axes[1], axes[2]);
  }
  return Array::dense(program.add_array(name, role, type.type, axes), frames, values.length,
                      type.unit_axis);
}

Array add_rows(Program& program, const std::string& name, Role role, DataType type,
               const Formula& clips, const Axis& values) {
  return Array::dense(program.add_array(name, role, type, {{"clips", clips}, values}), 1,
                      values.length);
}

gpu::SpectraType spectra_type(const Target& target, SpectraForm form, Layout layout) {
  return {form,
          {form == SpectraForm::interleaved ? DataType::complex64 : target.input_type,
           layout == Layout::frames_last ? 1 : 2}};
}

SpectraInput::SpectraInput(Program& program, gpu::SpectraType type, const Formula& clips,
                           const Formula& frames, int bins)
    : frames_(frames) {
  const auto add = [&](const char* name) {
    return add_frames(program, name, Role::input, type.tensor, clips, frames, {"bins", bins});
  };
  if (type.form == SpectraForm::interleaved) {
    first_ = add("spectra");
  } else {
    const bool is_split = type.form == SpectraForm::split;
    first_ = add(is_split ? "real" : "magnitude");
    second_ = add(is_split ? "imaginary" : "phase");
  }
}

void SpectraInput::bind(Launch& launch) const {
  launch.bind("spectra", first_).set("frames", frames_);
  if (second_) {
    launch.bind("second_part", *second_);
  }
}

}  // namespace hopsize::exporting
