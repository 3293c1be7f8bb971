#include "api/gradient.hpp"

#include <algorithm>
#include <map>

#include "plan/adjoint.hpp"
#include "plan/checks.hpp"

namespace hopsize::detail {

using std::int64_t;

Gradient::Gradient(Plan forward, const Device& device)
    : forward_(std::move(forward)), arrays_(device.engine()) {
  const std::vector<Adjoint::Link> links = Adjoint(forward_).links();
  const auto add_step = [&](Plan plan, std::size_t input, std::size_t stage) -> Step& {
    plan.layout = plan.output().count == 1 ? Layout::frames_last : Layout::frames_first;
    Step& step = steps_.emplace_back(std::move(plan), device);
    step.input = input;
    step.out = kFirstRoom + steps_.size() - 1;
    step.stage = stage;
    return step;
  };

  // Forward again, as far as the last stage whose input is needed.
  std::map<std::size_t, std::size_t> input_of_stage = {{0, kInput}};
  for (auto link = links.rbegin(); link != links.rend(); ++link) {
    const auto [known, array] = *input_of_stage.rbegin();
    if (link->reads_forward_input && link->from > known) {
      input_of_stage[link->from] =
          add_step(forward_.part(known, link->from), array, link->from).out;
    }
  }

  std::size_t gradient = kGradient;
  for (auto link = links.begin(); link != links.end(); ++link) {
    Step& step = add_step({link->input, link->stages}, gradient, link->to);
    step.covers = link + 1 != links.end() && link[1].from == link->to;
    if (link->reads_forward_input) {
      step.second = std::exchange(step.input, input_of_stage.at(link->from));
    }
    gradient = step.out;
  }
  steps_.back().out = kOut;
}

int64_t Gradient::items_before(std::size_t stage, int64_t items) const {
  for (std::size_t earlier = 0; earlier < stage; ++earlier) {
    items = facts_of(forward_.stages()[earlier], {}).reach.all(items);
  }
  return items;
}

std::vector<Gradient::Room> Gradient::scratch(int64_t items) const {
  require_between("a clip's length", items, 0, kMaxElements / forward_.passes()[0].reach.hop);
  std::vector<Room> rooms;
  for (const Step& step : steps_) {
    int64_t length = items_before(step.stage, items);
    if (step.covers) {
      const Reach reach = facts_of(forward_.stages()[step.stage], {}).reach;
      const int64_t frames = reach.gathers() ? reach.all(length) : length;
      length = frames == 0 ? 0 : (frames - 1) * reach.hop + reach.span;
    }
    const Values& values = step.prepared.plan.output();
    rooms.push_back({values.is_complex, length, values.count});
  }
  rooms.pop_back();
  return rooms;
}

void Gradient::run(const std::optional<ConstView>& input, const ConstView& gradient,
                   std::span<const View> scratch, const View& out, const RunOptions& how) const {
  const auto [clips, items, values] = out.shape;
  const auto type_for = [&](bool is_complex) {
    return is_complex ? complex_type(out.type) : computed_type(out.type);
  };
  check(how);
  require_type("out", out.type, {type_for(forward_.input().is_complex)});
  require_type("gradient", gradient.type, {type_for(forward_.output().is_complex)});
  const bool has_any_length = forward_.passes().back().reach.spreads();
  require_shape("gradient", gradient.shape,
                {clips, has_any_length ? gradient.shape[1] : forward_.results(items),
                 forward_.output().count});
  const View result = arrays_.output("out", out, {clips, items, forward_.input().count});
  std::vector<ConstView> arrays = {{}, arrays_.input("gradient", gradient), result};
  if (steps_[0].input == kInput) {
    require(input.has_value(), "this gradient depends on the input");
    require_shape("input", input->shape, out.shape);
    require_type("out", out.type, {computed_type(input->type)});
    arrays[kInput] = arrays_.input("input", *input);
  }
  const std::vector<Room> rooms = this->scratch(items);
  require(scratch.size() == rooms.size(), "scratch has ", scratch.size(), " arrays; it must have ",
          rooms.size());
  const int64_t at_once = std::max<int64_t>(scratch.empty() ? clips : scratch[0].shape[0], 1);
  for (std::size_t index = 0; index < rooms.size(); ++index) {
    require_type("scratch", scratch[index].type, {type_for(rooms[index].is_complex)});
    arrays.push_back(arrays_.output("scratch", scratch[index],
                                    {at_once, rooms[index].items, rooms[index].values}));
  }

  // A result that is only filled in passes no gradient on.
  const Reach& last = forward_.passes().back().reach;
  const Extent computed = {last.own(items), gradient.shape[1]};
  for (int64_t first = 0; first < clips; first += at_once) {
    const auto part = [&](std::size_t index) {
      const ConstView& whole = arrays[index];
      return part_of(whole, {index < kFirstRoom ? first : 0, 0, 0},
                     {std::min(at_once, clips - first), whole.shape[1], whole.shape[2]});
    };
    for (const Step& step : steps_) {
      const ConstView target = part(step.out);
      if (element_count(target.shape) > 0) {
        step.prepared.run({.input = part(step.input),
                           .second = step.second ? std::optional(part(*step.second)) : std::nullopt,
                           .out = View{const_cast<void*>(target.data), target.type, target.shape,
                                       target.strides, target.memory, target.byte_offset},
                           .extents = {&computed, last.fill_bias > 0 ? 1U : 0U},
                           .how = how});
      }
    }
  }
}

}  // namespace hopsize::detail
