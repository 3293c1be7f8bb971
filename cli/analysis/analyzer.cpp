#include "analysis/analyzer.hpp"

#include <algorithm>

#include "analysis/spool.hpp"
#include "hopsize/stream.hpp"
#include "plan/plans.hpp"

namespace hopsize::cli {
namespace {

using std::int64_t;

void hand_over(Block& block, int64_t first, int64_t total, const Sink& sink) {
  if (!sink.takes_float64 &&
      (block.type == DataType::float64 || block.type == DataType::complex128)) {
    Block rounded = block.rounded();
    sink.take(rounded, first, total);
  } else {
    sink.take(block, first, total);
  }
}

}  // namespace

Analyzer::Analyzer(const AnalysisOptions& options, const Device& device)
    : options_(options),
      device_(device),
      plan_(options, device),
      values_(plan_.output_shape(1, 0)[options.layout == Layout::frames_last ? 1 : 2]),
      hop_(detail::make_plan(options).hop()),
      batcher_(plan_) {}

int64_t Analyzer::samples_for(int64_t values, const Signal& signal) const {
  const int64_t in_channel = values / signal.channels();
  return std::clamp<int64_t>(in_channel / values_ * hop_, std::min<int64_t>(hop_, in_channel),
                             in_channel);
}

Block Analyzer::empty_block(const Signal& signal) const {
  const DataType complex =
      signal.type() == DataType::float64 ? DataType::complex128 : DataType::complex64;
  return {options_.spectrum == Spectrum::complex ? complex : signal.type(), options_.layout};
}

void Analyzer::run(Job& job, Signal& signal, const Sink& sink) {
  constexpr int64_t kMostInOneCall = 1 << 22;
  if (const auto samples = signal.left_within(samples_for(kMostInOneCall, signal))) {
    Block block = empty_block(signal);
    const View out = block.resize(plan_.output_shape(signal.channels(), *samples));
    if (device_.name() == "cpu") {
      plan_.run(signal.next(*samples), out, {}, job.how);
    } else {
      batcher_.run(signal.next(*samples), out);
    }
    hand_over(block, 0, block.frames(), sink);
  } else if (sink.needs_total || needs_whole_clip(options_)) {
    run_twice(job, signal, sink);
  } else {
    int64_t first = 0;
    stream(job, signal, [&](Block& block) {
      hand_over(block, first, 0, sink);
      first += block.frames();
    });
  }
}

void Analyzer::stream(Job& job, Signal& signal, const std::function<void(Block&)>& take) const {
  Stream chunks(unnormalized(options_), device_, {signal.channels(), signal.type()});
  Block block = empty_block(signal);
  const int64_t step = samples_for(1 << 20, signal);
  for (ConstView chunk = signal.next(step); chunk.shape[2] > 0; chunk = signal.next(step)) {
    chunks.push(chunk, block.resize(chunks.output_shape(chunks.frames(chunk.shape[2]))), {},
                job.how);
    take(block);
  }
  chunks.finish(block.resize(chunks.output_shape(chunks.tail_frames())), {}, job.how);
  take(block);
}

void Analyzer::run_twice(Job& job, Signal& signal, const Sink& sink) const {
  std::vector<Normalizer> normalizers;
  while (needs_whole_clip(options_) && std::ssize(normalizers) < signal.channels()) {
    normalizers.emplace_back(options_);
  }
  Spool spool(job.task.output);
  int64_t total = 0;
  stream(job, signal, [&](Block& block) {
    for (int64_t channel = 0; channel < std::ssize(normalizers); ++channel) {
      normalizers[channel].measure(block.channel(channel));
    }
    spool.add(block);
    total += block.frames();
  });

  int64_t first = 0;
  Block result = empty_block(signal);
  const auto results_of = [&](int64_t frames) {
    return normalizers.empty() ? frames : normalizers[0].frames(frames);
  };
  spool.replay([&](Block& block) {
    const int64_t done = results_of(first);
    if (!normalizers.empty()) {
      Shape shape = block.shape;
      shape[block.frame_axis()] = results_of(first + block.frames()) - done;
      shape[3 - block.frame_axis()] = values_;
      result.resize(shape);
    }
    for (int64_t channel = 0; channel < std::ssize(normalizers); ++channel) {
      normalizers[channel].apply(block.channel(channel), result.channel(channel), first);
    }
    hand_over(normalizers.empty() ? block : result, done, results_of(total), sink);
    first += block.frames();
  });
}

}  // namespace hopsize::cli
