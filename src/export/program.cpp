#include "export/program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "gpu/kernels/clip.hpp"
#include "gpu/run/launch_rules.hpp"

namespace hopsize::exporting {
namespace {

namespace ir = gpu::ir;
using Kind = Substitute::Kind;

constexpr int kThreadsThatClear = 64;

ir::Kernel clear_kernel(const std::string& buffer) {
  ir::Builder builder("clear_" + buffer, kThreadsThatClear);
  const auto words = builder.binding<std::uint32_t>(buffer, ir::Space::output);
  const gpu::Int word =
      (gpu::group_number(builder) * kThreadsThatClear + builder.thread_id()).named("word");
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

}  // namespace

Array Array::dense(std::string buffer, const Formula& rows, const Formula& columns, int unit_axis) {
  return {std::move(buffer),
          {rows * columns, unit_axis == 1 ? 1 : columns, unit_axis == 1 ? rows : 1}};
}

Program::Program(std::string operation, std::string name, const Target& target)
    : operation(std::move(operation)),
      name(std::move(name)),
      target(target),
      context{{}, target.limits(), {}, {}} {}

Formula Program::ask(std::string name, std::int64_t least, const Formula& most,
                     std::optional<Formula> fallback) {
  detail::require(!most.is_number() || least <= most.number,
                  "these options need buffers of more than ", gpu::kMaxBoundElements,
                  " elements, even for the smallest input");
  sizes.push_back({.name = name, .min = least, .max = most, .fallback = std::move(fallback)});
  return Formula(std::move(name));
}

Formula Program::ask_clips(std::initializer_list<Formula> elements) {
  Formula most = *elements.begin();
  for (const Formula& count : std::span(elements).subspan(1)) {
    most = max(most, count);
  }
  return ask("clips", 1, gpu::kMaxBoundElements / most);
}

Formula Program::derive(std::string name, const Formula& value) {
  if (value.operands.empty()) {
    return value;
  }
  sizes.push_back({name, value});
  return Formula(std::move(name));
}

std::string Program::add_array(std::string name, Role role, DataType type, std::vector<Axis> axes) {
  Formula elements = 1;
  for (const Axis& axis : axes) {
    elements = elements * axis.length;
  }
  // Kernels may read 16-bit elements in pairs.
  const Formula bytes = size_of(type) == 2 ? ceil_div(elements, 2) * 4 : elements * size_of(type);
  buffers.push_back({name, role, bytes, type, std::move(axes)});
  return name;
}

std::string Program::add_scratch(std::string name, const Formula& words) {
  buffers.push_back({name, Role::scratch, words * 4});
  return name;
}

std::string Program::add_zeros(const std::string& name, const Formula& words) {
  Launch(*this, clear_kernel(name))
      .bind(name, add_scratch(name, words))
      .set("words", words)
      .run(ceil_div(words, kThreadsThatClear));
  return name;
}

Launch::Launch(Program& program, ir::Kernel kernel)
    : program_(program), kernel_(std::move(kernel)) {}

Launch::Launch(Program& program, const gpu::TileKernel& tiled) : Launch(program, tiled.kernel) {
  workspace_words_ = tiled.shape.in_shared ? 0 : tiled.workspace_words;
}

bool Launch::has_parameter(const std::string& name) const {
  return std::ranges::count(kernel_.parameters, name, &ir::Parameter::name) > 0;
}

void Launch::fail(const std::string& fault) const {
  throw std::logic_error("the exporter is out of step with the kernel " + kernel_.name + ": " +
                         fault);
}

Launch& Launch::bind(const std::string& name, const Array& array) {
  if (std::ranges::count(kernel_.arrays, name, &ir::Array::name) == 0) {
    fail("there is no binding " + name);
  }
  buffers_[name] = array.buffer;
  if (has_parameter(name + "_offset")) {
    set(name + "_offset", 0);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (const std::string stride = name + "_stride" + std::to_string(axis); has_parameter(stride)) {
      set(stride, array.strides[axis]);
    }
  }
  return *this;
}

Launch& Launch::set(const std::string& name, const Formula& value) {
  if (!has_parameter(name)) {
    fail("there is no parameter " + name);
  }
  settings_[name] = {value, value.is_number() ? Kind::constant : Kind::parameter};
  return *this;
}

Launch& Launch::set_float(const std::string& name, double value) {
  set(name, std::bit_cast<int>(static_cast<float>(value)));
  // Shader compilers may assume that no constant is a NaN, so that one stays a parameter.
  settings_[name].kind = std::isnan(value) ? Kind::float_bits : Kind::constant;
  return *this;
}

Launch& Launch::set_reciprocal(const std::string& name, const Formula& count) {
  set(name, count).settings_[name].kind = Kind::reciprocal;
  return *this;
}

/// Parameters with one value become one parameter, which takes the name of a size that it equals.
void Launch::specialise_into(Step& step) {
  std::vector<Substitute> substitutes;
  std::vector<ir::Parameter> parameters;
  std::vector<Formula> values;
  for (const ir::Parameter& parameter : kernel_.parameters) {
    if (!settings_.contains(parameter.name)) {
      fail("nothing sets the parameter " + parameter.name);
    }
    const auto& [value, kind] = settings_.at(parameter.name);
    if (kind == Kind::constant) {
      substitutes.push_back({kind, static_cast<std::uint32_t>(value.number)});
      continue;
    }
    const auto index = std::ranges::find(values, value) - values.begin();
    if (index == std::ssize(values)) {
      values.push_back(value);
      parameters.push_back(
          {unique_name(value.is_name() ? value.symbol : parameter.name, parameters)});
    }
    substitutes.push_back({kind, static_cast<std::uint32_t>(index)});
  }
  step.kernel = specialise(kernel_, substitutes, parameters);
  for (const ir::Parameter& kept : step.kernel.parameters) {
    step.parameters.push_back(
        values[std::ranges::find(parameters, kept.name, &ir::Parameter::name) -
               parameters.begin()]);
  }
}

void Launch::run(const Formula& groups) {
  const gpu::Context& context = program_.context;
  Step step;
  step.name = unique_name(kernel_.name, program_.steps);
  step.groups = groups;
  step.max_groups = context.limits.max_groups;
  if (workspace_words_ > 0) {
    step.max_groups =
        std::clamp<std::int64_t>(context.piece_bytes() / 4 / workspace_words_, 1, step.max_groups);
    bind("workspace", program_.add_scratch(step.name + "_workspace",
                                           min(groups, step.max_groups) * workspace_words_));
    set("workspace_words", workspace_words_);
  }
  set("first_group", Formula("first_group"));
  specialise_into(step);
  // Kernels of several exports can then be linked into one program.
  step.kernel.name = program_.name + "_" + step.name;

  for (const ir::Array& array : step.kernel.arrays) {
    if (array.space == ir::Space::table) {
      step.buffers.push_back(step.name + "_" + array.name);
      program_.buffers.push_back({.name = step.buffers.back(),
                                  .role = Role::table,
                                  .bytes = 4 * std::ssize(array.contents),
                                  .contents = array.contents});
    } else if (buffers_.contains(array.name)) {
      step.buffers.push_back(buffers_.at(array.name));
    } else if (array.space != ir::Space::shared) {
      fail("nothing is bound to " + array.name);
    }
  }
  program_.steps.push_back(std::move(step));
}

}  // namespace hopsize::exporting
