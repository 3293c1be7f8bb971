#include "plan/plan.hpp"

#include <ranges>
#include <utility>

namespace hopsize::detail {

bool needs_memory_between(const Facts& earlier, const Facts& later) {
  const bool gathers = later.reach.gathers() && !later.reach.is_one_to_one();
  return gathers || earlier.reach.spreads() || earlier.is_alone || later.is_alone ||
         later.needs_statistic;
}

Plan::Plan(const Values& input, std::vector<Stage> stages, const ResultRules& rules)
    : ResultRules(rules),
      stages_(std::move(stages)),
      passes_({{std::span(stages_).first(0), input, input}}),
      is_pointwise_(input.count == 1) {
  Facts earlier = {input};
  for (const Stage& stage : stages_) {
    const Facts facts = facts_of(stage, earlier.values);
    // A list that starts with a statistic has a first pass that only reads.
    if (&stage == stages_.data() ? facts.needs_statistic : needs_memory_between(earlier, facts)) {
      passes_.push_back({{&stage, 0}, earlier.values, {}, {}, facts.needs_statistic});
    }
    Pass& pass = passes_.back();
    pass.stages = {pass.stages.data(), pass.stages.size() + 1};
    pass.output = facts.values;
    pass.has_channels = facts.has_channels;
    if (!facts.reach.is_one_to_one()) {
      pass.reach = facts.reach;
    }
    if (facts.needs_statistic) {
      statistic_pass_ = std::ssize(passes_) - 1;
    }
    is_pointwise_ = is_pointwise_ && facts.is_pointwise;
    earlier = facts;
  }
}

Values Plan::input_of(std::size_t stage) const {
  Values values = input();
  for (const Stage& earlier : stages().first(stage)) {
    values = facts_of(earlier, values).values;
  }
  return values;
}

Plan Plan::part(std::size_t begin, std::size_t end) const {
  return {input_of(begin), {stages_.data() + begin, stages_.data() + end}, *this};
}

std::int64_t Plan::own_items(int pass, std::int64_t length) const {
  for (const Pass& earlier : passes().first(pass)) {
    length = earlier.reach.own(length);
  }
  return length;
}

std::int64_t Plan::results(std::int64_t length) const {
  for (const Pass& pass : passes_) {
    length = pass.reach.all(length);
  }
  return length;
}

std::int64_t Plan::ready(std::int64_t items) const {
  for (const Pass& pass : passes_) {
    items = pass.reach.ready(items);
  }
  return items;
}

Range Plan::needs(Range results) const {
  for (auto pass = passes_.rbegin(); pass != passes_.rend(); ++pass) {
    results = pass->reach.needs(results);
  }
  return results;
}

}  // namespace hopsize::detail
