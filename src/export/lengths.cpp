#include "export/lengths.hpp"

#include <limits>
#include <string>
#include <utility>

#include "base/message.hpp"

namespace hopsize::exporting {
namespace {

using gpu::Int;

constexpr int kClipsInGroup = 64;

/// Reach::own in 32 bits, or with `more_bias` what a resampler fills up to.
Int results_of(const detail::Reach& reach, Int items, std::int64_t more_bias = 0) {
  const std::int64_t bias = reach.bias + more_bias;
  detail::require(reach.hop * reach.per + bias <= std::numeric_limits<int>::max(),
                  "with --lengths, the rates' ratio in lowest terms, ", reach.hop, " to ",
                  reach.per, ", must have a product below 2^31");
  const int hop = static_cast<int>(reach.hop);
  const int per = static_cast<int>(reach.per);
  const Int whole = per == 1 ? 0 : items / hop;
  const Int rest = max((items - whole * hop) * per + static_cast<int>(bias), 0);
  const Int count = select(items > 0, whole * per + rest / hop, 0);
  return reach.fixed ? min(count, static_cast<int>(*reach.fixed)) : count;
}

std::string table_name(std::size_t pass) { return "clips_of_pass_" + std::to_string(pass + 1); }

bool has_own_table(const detail::Plan& plan, std::size_t pass) {
  const detail::Reach& reach = plan.passes()[pass].reach;
  return pass == 0 || (reach.gathers() && !reach.is_one_to_one());
}

gpu::ir::Kernel lengths_kernel(const detail::Plan& plan, std::optional<std::int64_t> pad_to) {
  gpu::Builder builder("read_lengths", kClipsInGroup);
  const auto lengths = builder.binding<int>("lengths", gpu::ir::Space::input);
  const Int clip = (gpu::group_number(builder) * kClipsInGroup + builder.thread_id()).named("clip");
  const Int samples = builder.parameter("samples");
  builder.when(clip < builder.parameter("clips"), [&] {
    builder.comment("A length outside its row counts as the nearest one inside");
    Int length = max(min(lengths[clip], samples), 0).named("length");
    Int stored = length;
    for (std::size_t pass = 0; pass < plan.passes().size(); ++pass) {
      if (!has_own_table(plan, pass)) {
        continue;
      }
      const detail::Reach& reach = plan.passes()[pass].reach;
      builder.comment(detail::message("Pass ", pass + 1, ": the items in memory, those with the ",
                                      "zeros after them, and the results"));
      if (std::cmp_equal(pass, plan.framing_pass())) {
        length = pad_to ? static_cast<int>(*pad_to) : plan.extension().of(length);
        stored = min(stored, length);
      }
      const Int results = results_of(reach, length).named("results");
      const auto table = builder.binding<int>(table_name(pass), gpu::ir::Space::output);
      int field = 0;
      for (const Int value : {stored, max(length, 1), results, results}) {
        table.store(clip * kClipWords + field++, value);
      }
      stored = results;
      const bool resamples = std::cmp_less(pass, plan.framing_pass());
      length = resamples ? results_of(reach, length, reach.fill_bias) : results;
    }
  });
  return builder.finish();
}

}  // namespace

void add_lengths(Program& program, gpu::Piece& piece, const Formula& samples,
                 std::optional<std::int64_t> pad_to) {
  const gpu::LoadedKernel kernel(nullptr, program.context.limits,
                                 lengths_kernel(piece.plan, pad_to));
  gpu::Launch launch(program, kernel);
  launch.bind("lengths", program.add_lengths(piece.clips));
  std::optional<gpu::Storage> table;
  for (std::size_t pass = 0; pass < piece.sections.size(); ++pass) {
    if (has_own_table(piece.plan, pass)) {
      table = program.scratch(table_name(pass), piece.clips * kClipWords, 0);
      launch.bind(table_name(pass), *table);
    }
    piece.sections[pass].clip_table = table;
  }
  launch.set("samples", samples).set("clips", piece.clips);
  launch.run(ceil_div(piece.clips, kClipsInGroup));
}

}  // namespace hopsize::exporting
