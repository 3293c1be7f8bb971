#include "gpu/run/pieces.hpp"

#include <algorithm>
#include <vector>

#include "gpu/run/operands.hpp"

namespace hopsize::gpu {

namespace {

using detail::Extent;
using detail::Job;
using detail::Pass;
using detail::Plan;
using detail::Range;
using detail::Reach;
using std::int64_t;

/// The results that hold anything but the zeros which extend a clip.
int64_t live_results(const Reach& reach, const Extent& extent) {
  const int64_t own = reach.own(extent.length);
  // A reflection at the end may reach back out of the zeros, and pre-emphasis one sample in.
  if (!reach.gathers() || extent.stored + reach.overhang() + 2 >= extent.length) {
    return own;
  }
  return std::min(own, detail::ceil_div(extent.stored + 1 - reach.first, reach.hop));
}

class Cutter {
 public:
  Cutter(Call& call, const Plan& plan, PassKernels& kernels, const Job& job)
      : call_(call),
        plan_(plan),
        job_(job),
        piece_(call, plan, kernels),
        last_(static_cast<int>(plan.passes().size()) - 1),
        statistic_(plan.statistic_pass().value_or(0)),
        averages_(!plan.passes()[statistic_].reach.gathers() && statistic_ > 0),
        results_{job.first, job.first + (job.out ? job.out->shape[1] : 1)} {
    piece_.form = job.form;
    piece_.peak_options = job.peak_options;
    piece_.tally = job.tally;
    piece_.seed = job.seed;
    piece_.out_values = job.out ? job.out->shape[2] : 0;
    choose_sizes();
  }

  void run() {
    const auto most = [&](const auto& operand) {
      return operand ? operand->max_clips() : job_.clips();
    };
    for_each_range(job_.clips(),
                   {most(input_), most(second_), most(out_), most(second_out_),
                    call_.context.piece_bytes() / 4 / scratch_words_},
                   [&](int64_t first, int64_t count) {
                     run_clips({first, first + count});
                   });
  }

 private:
  /// How many results a pass can give at once from this many items. It depends on the plan and the
  /// device alone, so that a clip is cut alike in every batch.
  [[nodiscard]] int64_t fitting(int number, int64_t items) const {
    const Pass& pass = plan_.passes()[number];
    const Reach& reach = pass.reach;
    const int64_t words = call_.context.piece_bytes() / 4;
    const int64_t in = pass.has_channels ? job_.input.shape[2] : pass.input.scalars();
    const int64_t out = pass.has_channels ? job_.out->shape[2] : pass.output.scalars();
    if (reach.spreads()) {
      return std::max<int64_t>(words / std::max(in, reach.hop * out) - reach.overlap() - 1, 1) *
             reach.hop;
    }
    if (!reach.gathers()) {
      return detail::kMaxElements;
    }
    const int64_t by_memory = std::min(words * reach.per / (reach.hop * in), words / out);
    return std::clamp<int64_t>(
        std::min(by_memory, (items - reach.span - reach.look_back) / reach.hop + 1), 1,
        number < plan_.framing_pass() ? words : most_frames(plan_));
  }

  void choose_sizes() {
    const int out_axis = plan_.layout == Layout::frames_last ? 1 : 2;
    const bool by_parts = plan_.find<stage::Transforms>() != nullptr;
    const auto input_axis = [by_parts](const ConstView& array) {
      return by_parts ? 1 : unit_axis_of(array, array.shape[2] == 1 ? 1 : 2);
    };
    // A kernel's types have a say in the size of its pieces.
    piece_.sections[0].input.type = {job_.input.type, input_axis(job_.input)};
    if (job_.second) {
      piece_.second = {.type = {job_.second->type, input_axis(*job_.second)}};
    }
    if (job_.out) {
      piece_.sections[last_].out.type = Output::kernel_type(
          call_.context.limits, {job_.out->type, unit_axis_of(*job_.out, out_axis)});
    }

    piece_results_ = detail::kMaxElements;
    for (int pass = 0; pass <= last_; ++pass) {
      if (pass == plan_.statistic_pass()) {
        choose_measured(piece_results_);
      }
      piece_results_ = fitting(pass, piece_results_);
    }
    piece_results_ = std::min(piece_results_, results_.size());
    int64_t items = piece_results_;
    for (int pass = last_; pass >= 0; --pass) {
      if (pass == measured_pass()) {
        items = piece_measured_ = std::max(averages_ ? 1 : items, piece_measured_);
      }
      if ((pass < last_ || (by_parts && pass == 0)) && pass + 1 != statistic_) {
        scratch_words_ = std::max(scratch_words_, items * plan_.passes()[pass].output.scalars());
      }
      items = plan_.passes()[pass].reach.most_items(items);
    }
    if (plan_.find<stage::ConstantQ>() != nullptr) {
      // Its signals at lower rates together have no more samples than the input.
      scratch_words_ = std::max(scratch_words_, items);
    }
    piece_.most_measured = piece_measured_;

    const auto open_input = [&](std::optional<Input>& input, const ConstView& array) {
      const bool is_written = job_.out && share_buffer(array, *job_.out) &&
                              (!call_.context.driver->buffers_are_addresses() ||
                               array.byte_offset == job_.out->byte_offset);
      input.emplace(call_, array, input_axis(array),
                    Shape{1, std::min(items, array.shape[1]), array.shape[2]}, is_written);
    };
    const auto open_output = [&](std::optional<Output>& output, const View& array) {
      output.emplace(call_, array, unit_axis_of(array, out_axis),
                     Shape{1, piece_results_, array.shape[2]});
    };
    open_input(input_, job_.input);
    if (job_.second) {
      open_input(second_, *job_.second);
    }
    if (job_.out) {
      open_output(out_, *job_.out);
    }
    if (job_.second_out) {
      open_output(second_out_, *job_.second_out);
    }
  }

  /// The pass whose results are the frames that a statistic takes, or -1.
  [[nodiscard]] int measured_pass() const {
    return statistic_ == 0 ? -1 : statistic_ - (averages_ ? 1 : 0);
  }

  void choose_measured(int64_t fitting_frames) {
    measured_ = {job_.earlier ? job_.earlier->frames : 0, job_.longest_into(plan_, statistic_)};
    if (!averages_) {
      // Frames that are only filled in may be stored by the first sweep too.
      Range needed = results_;
      for (int pass = last_; pass > statistic_; --pass) {
        needed = plan_.passes()[pass].reach.needs(needed);
      }
      measured_.end = std::max(measured_.end, needed.end);
    }
    const Appetite appetite =
        piece_.appetite(averages_ ? measured_.size() : std::min(fitting_frames, measured_.size()));
    piece_measured_ = appetite.frames;
    scratch_words_ = std::max(scratch_words_, appetite.words);
  }

  void run_clips(const Range& clips) {
    clips_ = clips;
    piece_.clips = clips.size();
    piece_.statistic.reset();
    if (job_.earlier) {
      const View& words = job_.earlier->words;
      piece_.statistic =
          call_.place(part_of(words, {clips.begin, 0, 0}, {clips.size(), 1, words.shape[2]}));
    }
    const bool fits = measured_.size() <= piece_measured_ && results_.size() <= piece_results_;
    piece_.measures = true;
    if (statistic_ > 0) {
      for_each_range(measured_.size(), {piece_measured_}, [&](int64_t done, int64_t frames) {
        piece_.measured_before = measured_.begin + done;
        piece_.applies = averages_ ? done + frames == measured_.size() && out_ : fits;
        run_piece(piece_.applies ? results_ : Range{0, 1},
                  Range{piece_.measured_before, piece_.measured_before + frames});
      });
      if (averages_ || fits) {
        return;
      }
    }
    piece_.measures = false;
    piece_.applies = true;
    piece_.results_persist = statistic_ == last_ && out_->is_direct();
    for_each_range(results_.size(), {piece_results_}, [&](int64_t done, int64_t count) {
      run_piece({results_.begin + done, results_.begin + done + count}, {});
    });
  }

  void run_piece(Range results, const std::optional<Range>& measured) {
    // What a piece measures may be more than the next pass reads, which then starts with it.
    for (int pass = last_; pass >= 0; --pass) {
      made_[pass] = measured && pass == measured_pass() ? *measured : results;
      results = plan_.passes()[pass].reach.needs(made_[pass]);
      results.begin = std::max(results.begin, pass == 0 ? job_.origin : 0);
      results.end = std::max(results.end, results.begin + 1);
    }
    const Range items = results;
    for (int pass = 0; pass <= last_; ++pass) {
      place(pass, pass > 0 ? made_[pass - 1] : items, made_[pass]);
    }

    const auto fetch = [&](Input& input, const ConstView& array) {
      const Range held = items.within({0, job_.origin + array.shape[1]});
      return input.fetch({clips_.begin, held.begin - job_.origin, 0},
                         {clips_.size(), std::min(held.size(), most_stored_), array.shape[2]});
    };
    const auto target = [&](Output& output) {
      return output.target({clips_.begin, made_[last_].begin - job_.first, 0},
                           {clips_.size(), made_[last_].size(), job_.out->shape[2]});
    };
    piece_.sections[0].input = fetch(*input_, job_.input);
    if (second_) {
      piece_.second = fetch(*second_, *job_.second);
    }
    if (out_) {
      piece_.sections[last_].out = target(*out_);
    }
    if (second_out_) {
      piece_.second_out = target(*second_out_);
    }
    piece_.launch();
    for (std::optional<Output>* output : {&second_out_, &out_}) {
      if (*output && piece_.applies) {
        (*output)->commit();
      }
    }
  }

  /// Tells a pass where its items and results lie in each clip.
  void place(int pass, const Range& items, const Range& results) {
    Section& section = piece_.sections[pass];
    const Reach& reach = section.pass.reach;
    section.results = results.size();
    section.first_result = results.begin;
    section.first = reach.first_from(results.begin, items.begin);
    if (pass > 0 && (reach.is_one_to_one() || !reach.gathers())) {
      section.clip = piece_.sections[pass - 1].clip;
      section.clip_table = piece_.sections[pass - 1].clip_table;
      return;
    }
    std::vector<BasicClip<int>> table;
    for (int64_t clip = 0; clip < (job_.extents.size() > 1 ? clips_.size() : 1); ++clip) {
      const Extent extent = job_.extent_into(plan_, pass, clips_.begin + clip);
      const auto count = [](const Range& range, int64_t end, int least = 0) {
        return static_cast<int>(std::clamp<int64_t>(end - range.begin, least, range.size()));
      };
      const int64_t most = pass == last_ ? extent.most_results : detail::kMaxElements;
      table.push_back({count(items, extent.stored), count(items, extent.length, 1),
                       count(results, std::min(reach.own(extent.length), most)),
                       count(results, std::min(live_results(reach, extent), most))});
    }
    section.clip = {table[0].stored, table[0].length, table[0].frames, table[0].live_frames};
    if (pass == 0) {
      most_stored_ = std::ranges::max(table, {}, &BasicClip<int>::stored).stored;
    }
    if (job_.extents.size() > 1) {
      const std::span bytes = std::as_bytes(std::span(table));
      section.clip_table = call_.scratch("clips", std::ssize(bytes) / 4, pass);
      call_.queue->upload(section.clip_table->binding.start, bytes);
    }
  }

  Call& call_;
  const Plan& plan_;
  const Job& job_;
  Piece piece_;
  int last_;
  /// The pass that needs one, or 0.
  int statistic_;
  /// Its statistic is the result, so there is only the sweep that measures.
  bool averages_;
  Range results_;
  Range measured_;
  int64_t piece_results_ = 0;
  int64_t piece_measured_ = 0;
  int64_t scratch_words_ = 4;
  std::optional<Input> input_;
  std::optional<Input> second_;
  std::optional<Output> out_;
  std::optional<Output> second_out_;
  Range clips_;
  /// Each pass's results in the present piece.
  std::vector<Range> made_ = std::vector<Range>(last_ + 1);
  int64_t most_stored_ = 0;
};

/// Wide layers are cut by channel too, so that a piece holds more than the items that it shares.
int64_t channels_in_piece(const Context& context, const Pass& pass, const Job& job) {
  const int64_t cells =
      context.piece_bytes() / 4 / std::max<int64_t>(pass.input.count, pass.reach.hop);
  return cells / std::min(2 * (pass.reach.overlap() + 1), job.input.shape[1] + 1);
}

}  // namespace

void run_in_pieces(const Context& context, const Plan& plan, PassKernels& kernels, const Job& job) {
  Call call(context, job.how);
  call.only_compiles = job.only_compiles;
  if (const Pass& pass = plan.passes()[0]; !pass.has_channels) {
    Cutter(call, plan, kernels, job).run();
  } else {
    const int64_t run = pass.input.count / pass.output.count;
    for_each_range(
        job.out->shape[2], {channels_in_piece(context, pass, job)},
        [&](int64_t first, int64_t channels) {
          Job part = job;
          part.input = part_of(job.input, {0, 0, first * run},
                               {job.clips(), job.input.shape[1], channels * run});
          part.out = part_of(*job.out, {0, 0, first}, {job.clips(), job.out->shape[1], channels});
          Cutter(call, plan, kernels, part).run();
        });
  }
  call.submit();
}

}  // namespace hopsize::gpu
