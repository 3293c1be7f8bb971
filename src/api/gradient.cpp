#include "api/gradient.hpp"

#include <algorithm>
#include <map>

#include "base/parallel.hpp"
#include "plan/adjoint.hpp"
#include "plan/checks.hpp"

namespace hopsize::detail {

using std::int64_t;

namespace {

/// A dense array as items of this many values.
ConstView regrouped(ConstView array, int values) {
  if (array.shape[2] != values) {
    array.shape = {array.shape[0], array.shape[1] * array.shape[2] / values, values};
    array.strides = {array.strides[0], values, 1};
  }
  return array;
}

}  // namespace

Gradient::Gradient(Plan forward, const Device& device, bool is_ragged)
    : forward_(std::move(forward)), arrays_(device.engine()), is_ragged_(is_ragged) {
  const std::vector<Adjoint::Link> links = Adjoint(forward_, is_ragged).links();
  const auto add_step = [&](Plan plan, std::size_t input, Place from, Place to) -> Step& {
    plan.layout = plan.output().count == 1 ? Layout::frames_last : Layout::frames_first;
    plan.fill = 0;
    Step& step = steps_.emplace_back(std::move(plan), device);
    step.input = input;
    step.out = kFirstRoom + steps_.size() - 1;
    step.from = from;
    step.to = to;
    return step;
  };

  // Forward again, as far as the last stage whose input is needed.
  std::map<std::size_t, std::size_t> input_of_stage = {{0, kInput}};
  for (auto link = links.rbegin(); link != links.rend(); ++link) {
    const auto [known, array] = *input_of_stage.rbegin();
    if (link->reads_forward_input && link->from > known) {
      input_of_stage[link->from] =
          add_step(forward_.part(known, link->from), array, {known}, {link->from}).out;
    }
  }

  std::size_t gradient = kGradient;
  Place from = {forward_.stages().size()};
  for (const Adjoint::Link& link : links) {
    Step& step = add_step({link.input, link.stages}, gradient, from, {link.to, link.gives});
    if (link.reads_forward_input) {
      step.second = std::exchange(step.input, input_of_stage.at(link.from));
    }
    gradient = step.out;
    from = step.to;
  }
  steps_.back().out = kOut;
}

Extent Gradient::extent_at(Place place, int64_t length, std::optional<int64_t> pad_to) const {
  const std::span stages = forward_.stages();
  const Stage* framing = forward_.passes()[forward_.framing_pass()].stages.data();
  Extent clip = {length, length};
  for (std::size_t index = 0; index < place.stage || place.items != Items::input; ++index) {
    const Reach reach = facts_of(stages[index], {}).reach;
    const Items wanted = index == place.stage ? place.items : Items::results;
    if (&stages[index] == framing) {
      clip.stored = clip.length = forward_.extended(clip.length, pad_to);
    }
    if (wanted == Items::extended) {
      return clip;
    }
    if (reach.gathers() && !reach.is_one_to_one()) {
      clip = {reach.own(clip.stored), reach.all(clip.length)};
    }
    if (index == place.stage) {
      const auto count = [&](int64_t frames) {
        const int64_t step = wanted == Items::covered ? reach.hop : reach.span;
        return wanted == Items::results || frames == 0 ? frames : (frames - 1) * step + reach.span;
      };
      return {count(clip.stored), count(clip.length)};
    }
  }
  return clip;
}

int64_t Gradient::room_for(const Step& step, int64_t items, std::optional<int64_t> pad_to) const {
  return round_up(extent_at(step.to, items, pad_to).length * step.prepared.plan.output().scalars(),
                  32);
}

int64_t Gradient::scratch(int64_t items, std::optional<int64_t> pad_to) const {
  require_between("a clip's length", std::max(items, pad_to.value_or(0)), 0,
                  kMaxElements / kMaxFftSize);
  int64_t words = 0;
  for (const Step& step : steps_) {
    words += step.out == kOut ? 0 : room_for(step, items, pad_to);
  }
  return words;
}

std::vector<Extent> Gradient::extents_for(const Step& step, int64_t items,
                                          const ClipLengths& clips) const {
  const Plan& plan = step.prepared.plan;
  const Reach& reach = step.prepared.reach();
  std::vector<Extent> extents;
  if (reach.spreads() || forward_.passes().back().reach.spreads()) {
    return extents;
  }
  const bool is_forward = step.from.stage < step.to.stage;
  for (const int64_t length : clips.lengths.empty() ? std::span(&items, 1) : clips.lengths) {
    if (is_forward && step.from.stage == 0) {
      extents.push_back(plan.extent_of(length, clips.pad_to));
      continue;
    }
    int64_t own = extent_at(step.from, length, clips.pad_to).stored;
    if (!step.second && step.input >= kFirstRoom) {
      own = own * steps_[step.input - kFirstRoom].prepared.plan.output().count / plan.input().count;
    }
    Extent extent = {own, own, extent_at(step.to, length, clips.pad_to).stored};
    if (plan.find<stage::Resample>() || plan.find<stage::ResampleBlocks>()) {
      // A sample that is only filled in passes nothing on, but the way back must reach the last.
      extent.stored = extent_at({step.to.stage + 1}, length, clips.pad_to).stored;
      extent.length = extent_at({step.to.stage + 1}, items, clips.pad_to).length;
    }
    extents.push_back(extent);
  }
  return extents;
}

void Gradient::run(const std::optional<ConstView>& input, const ConstView& gradient,
                   const View& scratch, const View& out, const ClipLengths& clips,
                   const RunOptions& how) const {
  const auto [count, items, values] = out.shape;
  const auto type_for = [&](bool is_complex) {
    return is_complex ? complex_type(out.type) : computed_type(out.type);
  };
  check(how);
  require(is_ragged_ || (clips.lengths.empty() && !clips.pad_to), "this gradient takes no lengths");
  extents_of(clips.lengths, out.shape);
  require_type("out", out.type, {type_for(forward_.input().is_complex)});
  require_type("gradient", gradient.type, {type_for(forward_.output().is_complex)});
  require_type("scratch", scratch.type, {type_for(false)});
  const bool has_any_length = forward_.passes().back().reach.spreads();
  require_shape("gradient", gradient.shape,
                {count, has_any_length ? gradient.shape[1] : forward_.results(items, clips.pad_to),
                 forward_.output().count});
  const View result = arrays_.output("out", out, {count, items, forward_.input().count},
                                     Contiguous::rows_or_columns);
  std::vector<ConstView> arrays = {{}, arrays_.input("gradient", gradient), result};
  if (needs_input()) {
    require(input.has_value(), "this gradient depends on the input");
    require_shape("input", input->shape, out.shape);
    require_type("out", out.type, {computed_type(input->type)});
    arrays[kInput] = arrays_.input("input", *input);
  }
  if (element_count(out.shape) == 0) {
    return;
  }

  const int64_t words = this->scratch(items, clips.pad_to);
  View room = arrays_.output("scratch", scratch, {1, 1, std::max(scratch.shape[2], words)});
  const int64_t at_once = words == 0 ? count : std::min(count, scratch.shape[2] / words);
  std::vector<std::vector<Extent>> extents;
  for (const Step& step : steps_) {
    extents.push_back(extents_for(step, items, clips));
    if (step.out != kOut) {
      const Values& held = step.prepared.plan.output();
      const int64_t size = room_for(step, items, clips.pad_to);
      room.type = type_for(held.is_complex);
      room.shape = {at_once, extent_at(step.to, items, clips.pad_to).length, held.count};
      room.strides = {size / (held.is_complex ? 2 : 1), held.count, 1};
      arrays.push_back(room);
      room.byte_offset += at_once * size * size_of(scratch.type);
    }
  }

  const auto run_step = [&](std::size_t number, int64_t first, bool only_compiles) {
    const Step& step = steps_[number];
    const int64_t some = std::min(at_once, count - first);
    const auto part = [&](std::size_t index) {
      const ConstView& whole = arrays[index];
      return part_of(whole, {index < kFirstRoom ? first : 0, 0, 0},
                     {some, whole.shape[1], whole.shape[2]});
    };
    const ConstView target = part(step.out);
    const std::span own = extents[number];
    if (element_count(target.shape) > 0) {
      step.prepared.run({.input = regrouped(part(step.input), step.prepared.plan.input().count),
                         .second = step.second ? std::optional(part(*step.second)) : std::nullopt,
                         .out = View{const_cast<void*>(target.data), target.type, target.shape,
                                     target.strides, target.memory, target.byte_offset},
                         .extents = own.size() > 1 ? own.subspan(first, some) : own,
                         .pad_to = number == 0 && needs_input() ? clips.pad_to : std::nullopt,
                         .seed = clips.seed,
                         .only_compiles = only_compiles,
                         .how = how});
    }
  };
  if (!has_run_.exchange(true) && out.memory == Memory::device && scratch.memory == out.memory) {
    // Compiling one kernel after another would be most of a first step's time.
    parallel_for(std::ssize(steps_), thread_count(kMaxElements, 0),
                 [&](int64_t number) { run_step(number, 0, true); });
  }
  for (int64_t first = 0; first < count; first += at_once) {
    for (std::size_t number = 0; number < steps_.size(); ++number) {
      run_step(number, first, false);
    }
  }
}

}  // namespace hopsize::detail
