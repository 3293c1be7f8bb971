#include "export/program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/message.hpp"
#include "export/specialize.hpp"
#include "gpu/kernels/clip.hpp"
#include "plan/names.hpp"

namespace hopsize::exporting {
namespace {

namespace ir = gpu::ir;

constexpr int kThreadsThatClear = 64;

ir::Kernel clear_kernel(const std::string& buffer) {
  ir::Builder builder("clear_" + buffer, kThreadsThatClear);
  const auto words = builder.binding<std::uint32_t>(buffer, ir::Space::output);
  const gpu::Int word =
      (gpu::group_number(builder) * kThreadsThatClear + builder.thread_id()).named("word");
  builder.comment("Zeros, for a later step to raise");
  builder.when(word < builder.parameter("words"), [&] { words.store(word, gpu::UInt(0U)); });
  return builder.finish();
}

/// `wish`, with a number if one of the items has that name.
template <class Item>
std::string unique_name(const std::string& wish, const std::vector<Item>& items) {
  std::string name = wish;
  for (int number = 2; std::ranges::count(items, name, &Item::name) > 0; ++number) {
    name = wish + "_" + std::to_string(number);
  }
  return name;
}

/// Parameters with one value become one parameter, which takes the name of a size that it equals.
void specialize_into(Step& step, const gpu::Launch& launch, const std::string& kernel_name) {
  using Given = gpu::Launch::Setting::Kind;
  struct NewParameter {
    std::string name;
    Formula value;
    ir::Int word;
  };
  const ir::Kernel& source = launch.kernel.source;
  ir::Builder builder(kernel_name, source.threads, source.resident_groups);
  std::vector<NewParameter> parameters;
  std::vector<ir::Operand> arguments;
  for (const ir::Parameter& old : source.parameters) {
    const auto& [value, given] = launch.settings[arguments.size()];
    const auto bits = static_cast<std::uint32_t>(value.number());
    // Shader compilers may assume that no constant is a NaN, so that one stays a parameter.
    const bool is_nan = given == Given::float_bits && std::isnan(std::bit_cast<float>(bits));
    if (value.is_number() && given != Given::reciprocal && !is_nan) {
      arguments.push_back({.type = old.type, .bits = bits});
      continue;
    }
    if (std::ranges::find(parameters, value, &NewParameter::value) == parameters.end()) {
      const std::string name = unique_name(value.is_name() ? value.symbol() : old.name, parameters);
      parameters.push_back({name, value, builder.parameter(name)});
    }
    const ir::Int word = std::ranges::find(parameters, value, &NewParameter::value)->word;
    if (given == Given::reciprocal) {
      arguments.push_back((1.0F / ir::convert<float>(word)).named("reciprocal").operand());
    } else {
      arguments.push_back(is_nan ? ir::bitcast<float>(word).operand() : word.operand());
    }
  }
  step.kernel = specialize(source, builder, arguments);
  for (const ir::Parameter& kept : step.kernel.parameters) {
    step.parameters.push_back(std::ranges::find(parameters, kept.name, &NewParameter::name)->value);
  }
}

}  // namespace

Program::Program(std::string operation, std::string name, const Target& target)
    : Launcher(device_),
      operation(std::move(operation)),
      name(std::move(name)),
      target(target),
      device_{{}, target.limits(), {}, {}} {}

Formula Program::ask(std::string name, std::int64_t least, const Formula& most,
                     std::optional<Formula> fallback) {
  detail::require(!most.is_number() || least <= most.number(),
                  "these options need buffers of more than ", gpu::kMaxBoundElements,
                  " elements, even for the smallest input");
  sizes.push_back({.name = name, .min = least, .max = most, .fallback = fallback});
  return Formula(std::move(name));
}

Formula Program::ask_clips(std::initializer_list<Formula> elements) {
  Formula most = *elements.begin();
  for (const Formula& count : std::span(elements).subspan(1)) {
    most = max(most, count);
  }
  return ask("clips", 1, gpu::kMaxBoundElements / most);
}

Formula Program::named(std::string_view name, const Formula& size) {
  if (!size.is_operation()) {
    return size;
  }
  sizes.push_back({unique_name(std::string(name), sizes), size});
  return Formula(sizes.back().name);
}

gpu::Storage Program::add_array(std::string name, Role role, DataType type,
                                std::vector<Axis> axes) {
  Formula elements = 1;
  for (const Axis& axis : axes) {
    elements = elements * axis.length;
  }
  // Kernels may read 16-bit elements in pairs.
  const Formula bytes = size_of(type) == 2 ? ceil_div(elements, 2) * 4 : elements * size_of(type);
  buffers.push_back({std::move(name), role, bytes, detail::name_of(type), std::move(axes)});
  return {.buffer = static_cast<int>(buffers.size()) - 1};
}

gpu::Storage Program::add_lengths(const Formula& clips) {
  version = 2;
  buffers.push_back({"lengths", Role::input, clips * 4, "int32", {{"clips", clips}}});
  return {.buffer = static_cast<int>(buffers.size()) - 1};
}

gpu::Storage Program::scratch(std::string_view name, const Formula& words, int /*number*/) {
  buffers.push_back({unique_name(std::string(name), buffers), Role::scratch, words * 4});
  return {.buffer = static_cast<int>(buffers.size()) - 1};
}

gpu::Storage Program::zeros(std::string_view name, const Formula& words) {
  const gpu::Storage storage = scratch(name, words, 0);
  const gpu::LoadedKernel kernel(nullptr, context.limits, clear_kernel(std::string(name)));
  gpu::Launch(*this, kernel)
      .bind(name, storage)
      .set("words", words)
      .run(ceil_div(words, kThreadsThatClear));
  return storage;
}

void Program::launch(gpu::Launch& launch, const Formula& groups, std::int64_t most_at_once) {
  Step step;
  step.name = unique_name(launch.kernel.source.name, steps);
  step.groups = groups;
  step.max_groups = most_at_once;
  // With the program's name, kernels of several exports can be linked into one program.
  specialize_into(step, launch.set("first_group", Formula("first_group")), name + "_" + step.name);
  for (const ir::Array* array : step.kernel.bindings()) {
    if (array->space == ir::Space::table) {
      step.buffers.push_back(step.name + "_" + array->name);
      buffers.push_back({.name = step.buffers.back(),
                         .role = Role::table,
                         .bytes = 4 * std::ssize(array->contents),
                         .contents = array->contents});
    } else {
      const auto& slots = launch.kernel.slots;
      const auto slot = std::ranges::find(slots, array->name, &gpu::LoadedKernel::Slot::name);
      step.buffers.push_back(buffers.at(launch.storages[slot - slots.begin()].buffer).name);
    }
  }
  steps.push_back(std::move(step));
}

}  // namespace hopsize::exporting
