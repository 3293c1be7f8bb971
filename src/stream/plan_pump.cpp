#include "stream/plan_pump.hpp"

#include <algorithm>
#include <functional>

#include "plan/checks.hpp"

namespace hopsize::detail {

using std::int64_t;

namespace {

int64_t latency_of(const Plan& plan) {
  int64_t items = 1;
  for (auto pass = plan.passes().rbegin(); pass != plan.passes().rend(); ++pass) {
    items = ceil_div((items - 1) * pass->reach.hop, pass->reach.per) + pass->reach.latency();
  }
  return items;
}

/// The most items that wait for a later one.
int64_t kept_by(const Plan& plan) {
  const Reach& reach = plan.passes()[0].reach;
  if (reach.spreads()) {
    return reach.overlap() + 1 + ceil_div(reach.latency() - reach.first, reach.hop);
  }
  int64_t most = 1;
  for (auto pass = plan.passes().rbegin(); pass != plan.passes().rend(); ++pass) {
    most = pass->reach.most_items(most);
  }
  return most + std::max<int64_t>(latency_of(plan) - plan.needs({0, 1}).end, 0);
}

/// The items that can reach a clip which is cut to `pad_to`.
int64_t wanted_by(const Plan& plan, std::optional<int64_t> pad_to) {
  require_between("pad_to", pad_to.value_or(0), 0, kMaxElements / kMaxRateRatio);
  return pad_to > 0 && plan.framing_pass() > 0 ? plan.passes()[0].reach.needs({0, *pad_to}).end
                                               : pad_to.value_or(kMaxElements);
}

/// Whether this result and the later ones read alike: no padding before the clip, and one phase.
bool is_past_the_start(const Plan& plan, int64_t result) {
  return std::all_of(plan.passes().rbegin(), plan.passes().rend(), [&](const Pass& pass) {
    result = pass.reach.needs({result, result + 1}).begin;
    return result >= 0 && !pass.reach.fixed && pass.reach.per * pass.reach.block == 1;
  });
}

}  // namespace

PlanPump::PlanPump(Plan made, const Device& opened, const StreamOptions& chunks, DataType type,
                   int64_t width, InputForm form, std::optional<int64_t> pad_to)
    : Prepared(std::move(made), opened),
      Pump(device.engine(), chunks, type,
           {.width = width,
            .kept = kept_by(plan),
            .growth = reach().spreads() ? reach().hop : ceil_div(reach().per, reach().hop),
            .wanted = wanted_by(plan, pad_to)}),
      form_(form),
      pad_to_(pad_to),
      extents_(streams()) {
  const Values& values = plan.output();
  if (plan.passes()[0].has_channels) {
    // Scratch memory grows with a result's length, up to that of the engine's longest patch.
    const int64_t patch = std::clamp<int64_t>(16 * reach().hop, 1 << 12, 1 << 15);
    rehearse({.pushed = 1, .given = -reach().first, .due = std::min(max_results(slice()), patch)},
             type, std::min<int64_t>(width / plan.input().count, 512));
  } else {
    rehearse(reach().spreads() ? Progress{.pushed = 1, .given = -reach().first, .due = 1}
                               : Progress{.pushed = latency(), .due = 1},
             values.is_complex ? complex_type(type) : computed_type(type), values.count);
  }
}

int64_t PlanPump::latency() const { return latency_of(plan); }

int64_t PlanPump::max_results(int64_t items) const {
  require_between("a chunk's length", items, 0,
                  kMaxElements / (reach().spreads() ? reach().hop : reach().per));
  for (const Pass& pass : plan.passes()) {
    const Reach& reach = pass.reach;
    if (&pass == &plan.passes()[plan.framing_pass()]) {
      items += plan.extension().of<int64_t>(0) + plan.extension().multiple - 1;
    }
    if (reach.spreads()) {
      items = std::max(items * reach.hop - std::min<int64_t>(reach.latency(), 0),
                       reach.bias + reach.latency());
    } else if (!reach.is_one_to_one()) {
      items = reach.fixed.value_or(
          ceil_div((items + reach.latency()) * reach.per + reach.bias + reach.fill_bias,
                   reach.hop) +
          reach.block - 1);
    }
  }
  return pad_to_ ? total(0) : items;
}

int64_t PlanPump::first_needed(int64_t result) const {
  return result == plan.passes().back().reach.fixed ? kMaxElements
                                                    : plan.needs({result, result + 1}).begin;
}

bool PlanPump::alike(const Progress& a, const Progress& b) const {
  if (reach().spreads() && (a.held() != b.held() || a.due != b.due)) {
    return false;
  }
  if (a.given == b.given) {
    return a.origin == b.origin;
  }
  // A job then takes one for the other, later or earlier in its clip.
  const bool is_shifted =
      reach().spreads() ? a.given - b.given == (a.origin - b.origin) * reach().hop
                        : first_needed(a.given) - a.origin == first_needed(b.given) - b.origin;
  const bool counts_items = pad_to_ || plan.extension() != stage::Extension{} ||
                            plan.find<stage::Dither>() != nullptr ||
                            plan.find<stage::ConstantQ>() != nullptr;
  return is_shifted && !counts_items && is_past_the_start(plan, std::min(a.given, b.given));
}

void PlanPump::compute(const Cohort& cohort) {
  const Progress& first = cohort.streams[0];
  std::ranges::transform(cohort.streams, extents_.begin(), [&](const Progress& stream) {
    Extent extent = plan.extent_of(first.origin + stream.held(), pad_to_);
    extent.most_results = totals ? kMaxElements : first.given + stream.due;
    return extent;
  });
  const std::span extents = std::span(extents_).first(cohort.streams.size());
  const bool in_step = std::ranges::adjacent_find(extents, std::not_equal_to()) == extents.end();
  const bool has_channels = plan.passes()[0].has_channels;
  const Shape shape = {cohort.items.shape[0], cohort.items.shape[1],
                       plan.input().count * (has_channels ? cohort.out.shape[2] : 1)};
  Job job = {.input = part_of(cohort.items, {}, shape),
             .form = form_,
             .out = cohort.out,
             .extents = in_step ? extents.first(1) : extents,
             .pad_to = pad_to_,
             .origin = first.origin,
             .first = first.given,
             .earlier = totals,
             .how = cohort.how};
  if (form_ != InputForm::interleaved) {
    job.second = part_of(cohort.items, {0, 0, shape[2]}, shape);
  }
  run(job);
}

}  // namespace hopsize::detail
