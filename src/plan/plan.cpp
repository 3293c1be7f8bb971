#include "plan/plan.hpp"

#include <ranges>
#include <utility>

namespace hopsize::detail {

int bins_used(std::span<const Stage> stages, int bins) {
  const auto power = std::ranges::adjacent_find(stages, [](const Stage& own, const Stage& next) {
    return std::holds_alternative<stage::Power>(own) &&
           std::holds_alternative<stage::Filterbank>(next);
  });
  if (power == stages.end()) {
    return bins;
  }
  int end = 1;
  for (const Filter& filter : std::get<stage::Filterbank>(power[1]).filters) {
    const int length = static_cast<int>(filter.weights.size());
    end = std::max(end, length == 0 ? 0 : filter.first_bin + length);
  }
  return end;
}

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
    // A list that starts with a statistic or a stack has a first pass that only reads.
    if (&stage == stages_.data()
            ? facts.needs_statistic || std::holds_alternative<stage::Stack>(stage)
            : needs_memory_between(earlier, facts)) {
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
    const stage::Frame* frame = std::get_if<stage::Transform>(&stage);
    frame = frame != nullptr ? frame : std::get_if<stage::Transforms>(&stage);
    frame = frame != nullptr ? frame : std::get_if<stage::Frame>(&stage);
    if (frame != nullptr) {
      framing_pass_ = static_cast<int>(passes_.size()) - 1;
      extension_ = frame->extension;
    }
    is_pointwise_ = is_pointwise_ && facts.is_pointwise;
    earlier = facts;
  }
}

Values Plan::input_of(std::size_t stage) const {
  return values_after(stages().first(stage), input());
}

Plan Plan::part(std::size_t begin, std::size_t end) const {
  return {input_of(begin), {stages_.data() + begin, stages_.data() + end}, *this};
}

Extent Plan::extent_into(int pass, Extent clip, std::optional<std::int64_t> pad_to) const {
  for (int earlier = 0; earlier < pass; ++earlier) {
    const Reach& reach = passes_[earlier].reach;
    const bool of_samples = earlier < framing_pass_;
    const std::int64_t own =
        of_samples && reach.is_one_to_one() ? clip.stored : reach.own(clip.length);
    std::int64_t length = of_samples ? reach.all(clip.length) : own;
    length = earlier + 1 == framing_pass_ ? extended(length, pad_to) : length;
    clip = {std::min(own, length), length, clip.most_results};
  }
  if (pass == std::ssize(passes_)) {
    clip.length = std::min(clip.length, clip.most_results);
  }
  return clip;
}

std::int64_t Plan::results(std::int64_t length, std::optional<std::int64_t> pad_to) const {
  for (const Pass& pass : passes_) {
    length = pass.reach.all(&pass == &passes_[framing_pass_] ? extended(length, pad_to) : length);
  }
  return length;
}

std::int64_t Plan::own_results(std::int64_t length, std::optional<std::int64_t> pad_to) const {
  std::int64_t samples = length;
  for (const Pass& pass : passes().first(framing_pass_)) {
    samples = pass.reach.all(samples);
  }
  const stage::Extension near = {extension_.added, 0, extension_.multiple};
  samples = pad_to ? std::min(samples, *pad_to) : near.of(samples);
  const Reach& framing = passes_[framing_pass_].reach;
  return framing.fixed ? framing.own(samples) : results(length, samples);
}

std::int64_t Plan::hop() const {
  std::int64_t items = 1;
  for (const Pass& pass : passes().subspan(framing_pass_)) {
    items *= pass.reach.hop;
  }
  return items;
}

std::int64_t Plan::ready(std::int64_t items, std::optional<std::int64_t> pad_to) const {
  for (const Pass& pass : passes_) {
    items = pass.reach.ready(pad_to && &pass == &passes_[framing_pass_] ? std::min(items, *pad_to)
                                                                        : items);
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
