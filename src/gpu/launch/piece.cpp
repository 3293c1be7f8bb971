#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

Piece::Piece(Launcher& owner, const detail::Plan& stages, PassKernels& kernels)
    : launcher(owner), plan(stages), out_values(plan.output().count), kernels_(kernels) {
  sections.reserve(plan.passes().size());
  for (const detail::Pass& pass : plan.passes()) {
    sections.push_back({pass, pass.reach.first});
  }
}

void Piece::launch() {
  const int last = static_cast<int>(sections.size()) - 1;
  for (int pass = 0; pass <= last; ++pass) {
    Section& section = sections[pass];
    if (pass + 1 == plan.statistic_pass()) {
      continue;
    }
    if (pass < last) {
      section.out = sections[pass + 1].input = room_for(section, section.pass.output.name);
    }
    launch_pass(section);
    if (pass == plan.statistic_pass() && !applies) {
      return;
    }
  }
}

Array Piece::room_for(const Section& section, std::string_view name) {
  const detail::Values& values = section.pass.output;
  const Formula results = section.pass.reach.gathers() ? section.results : 1;
  const int pass = static_cast<int>(&section - sections.data());
  return Array::dense(launcher.scratch(name, clips * results * values.scalars(), pass),
                      {values.is_complex ? DataType::complex64 : DataType::float32,
                       sections.back().out.type.unit_axis},
                      results, values.count);
}

Piece Piece::part(const detail::Plan& inner, int number) const {
  Piece piece(launcher, inner, kernels_);
  piece.clips = clips;
  piece.first_pass_ = (number + 1) * std::ssize(sections);
  return piece;
}

Fusion Piece::fusion(const Section& from, const Section& to) const {
  return {.stages = {from.pass.stages.data(), to.pass.stages.data() + to.pass.stages.size()},
          .values = from.pass.input,
          .form = form,
          .input = from.input.type,
          .second = second ? second->type : TensorType{},
          .out = to.out.type,
          .fill = plan.fill,
          .takes_numbers = plan.is_pointwise()};
}

KernelKey Piece::key_of(const Section& section, std::int64_t variant) const {
  std::int64_t pass = first_pass_ + (&section - sections.data());
  for (const stage::Stage& stage :
       plan.stages().first(plan.is_pointwise() ? plan.stages().size() : 0)) {
    pass = (pass + 1) * std::variant_size_v<stage::Stage> + stage.index();
  }
  return {pass,
          variant,
          form,
          {section.input.type, second ? second->type : TensorType{}, section.out.type}};
}

Launch Piece::launch_over_clips(const LoadedKernel& kernel, const Section& section) {
  Launch launch(launcher, kernel);
  launch.set("out_frames", section.results);
  if (section.clip_table) {
    launch.set("ragged", 1).bind("clip_table", *section.clip_table);
  } else {
    launch.set("stored", section.clip.stored).set("length", section.clip.length);
    launch.set("frames", section.clip.frames).set("live_frames", section.clip.live_frames);
  }
  return launch;
}

void Piece::bind_input(Launch& launch, std::string_view name, const Section& section) const {
  launch.bind(name, section.input);
  if (second && &section == sections.data()) {
    launch.bind("second_part", *second);
  }
}

void Piece::launch_on_arrays(const Section& from, const Section& to, const ArrayKernelEnd& end,
                             const std::function<void(Launch&)>& bind) {
  const Fusion stages = fusion(from, to);
  const LoadedKernel& loaded = kernel(to, end ? 1 : 0, [&](const Context& fitted) {
    return array_kernel(stages, fitted.limits, end);
  });
  Launch launch = launch_over_clips(loaded, from);
  bind_input(launch.bind("out", to.out).set("first_start", from.first), "values", from);
  if (bind) {
    bind(launch);
  }
  if (stages.takes_numbers) {
    for (const stage::Stage& stage : stages.stages) {
      for (const auto& [name, value] : numbers_of(stage)) {
        launch.set_float(name, value);
      }
    }
  }
  launch.run(clips, ceil_div(from.results, loaded.shape.frames));
}

}  // namespace hopsize::gpu
