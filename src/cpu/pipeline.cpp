#include "cpu/pipeline.hpp"

#include <utility>

#include "cpu/tile_reader.hpp"

namespace hopsize::cpu {

using std::int64_t;

template <class T>
void Pipeline<T>::run(Job job) const {
  const auto number_from = [](auto& array, int64_t first) {
    array.byte_offset -= first * array.strides[1] * size_of(array.type);
  };
  number_from(job.input, job.origin);
  if (job.second) {
    number_from(*job.second, job.origin);
  }
  if (job.out) {
    number_from(*job.out, job.first);
  }
  if (run_job) {
    run_job(job);
  } else if (job.clips() > 1 && 2 * job.out->shape[1] <= simd.lanes && passes.size() == 1 &&
             tile_length(job) == simd.lanes) {
    write_short_clips(job);
  } else {
    write_runs(job);
  }
}

template <class T>
Worker<T>& Pipeline<T>::worker(const Range& numbers, const Job& job, Scratch& scratch,
                               Source<T>* source) const {
  Worker<T>* last = nullptr;
  const Range tiled = numbers.within({plan.framing_pass(), numbers.end});
  for (const Pass& pass : std::span(passes).subspan(tiled.begin, tiled.size())) {
    Source<T>* own = std::exchange(source, nullptr);
    if (own == nullptr) {
      own = pass.open ? &pass.open(job, last, scratch) : &read_input(job, scratch);
    }
    last = &scratch.make<Worker<T>>(pass.steps, simd.lanes, *own, job, scratch);
  }
  return *last;
}

template <class T>
Source<T>& Pipeline<T>::read_input(const Job& job, Scratch& scratch) const {
  if (tile_length(job) == kLongTile) {
    return scratch.make<LongTileReader<T>>(simd, job.input, scratch);
  }
  return scratch.make<TileReader<T>>(simd, job.input, scratch, job.form, job.second);
}

template <class T>
int Pipeline<T>::tile_length(const Job& job) const {
  return plan.is_pointwise() && job.out && frames_are_contiguous(*job.out) ? kLongTile : simd.lanes;
}

template <class T>
Runs Pipeline<T>::runs(const Job& job) const {
  return Runs::for_frames_of(frame_size, tile_length(job));
}

template <class T>
int Pipeline<T>::threads(const Job& job) const {
  const Range items = job.out ? plan.needs(results_of(job)) : Range{0, job.input.shape[1]};
  const int64_t samples = open_samples
                              ? 2 * items.size()
                              : (items.size() / plan.passes()[0].reach.hop + 1) * frame_size;
  return thread_count(job.clips() * samples, job.how.threads);
}

template <class T>
int64_t Pipeline<T>::runs_together(int64_t runs, int threads) const {
  if (!open_samples) {
    return 1;
  }
  return std::clamp<int64_t>(threads == 1 ? runs : runs / (2 * threads), 1, Runs::kSlots);
}

template <class T>
void Pipeline<T>::write(Worker<T>& worker, const Job& job, int64_t clip, const Range& results,
                        const TileWriter<T>& writer) const {
  const Range own = results.within({0, job.extent_into(plan, passes.size(), clip).length});
  for_each_tile(clip, own, tile_length(job), [&](const Tile& tile) { worker.write(tile, writer); });
  writer.fill(clip, {own.end, results.end}, static_cast<T>(plan.fill));
}

/// Short clips share tiles. Frames past a clip's own are computed too, and then replaced.
template <class T>
void Pipeline<T>::write_short_clips(const Job& job) const {
  const Range results = results_of(job);
  const int frames = static_cast<int>(results.size());
  const int64_t tiles = detail::ceil_div(job.clips(), simd.lanes / frames);
  parallel_for(tiles, threads(job), [&](int64_t index) {
    Scratch scratch;
    Worker<T>& own = worker({0, 1}, job, scratch);
    const TileWriter<T> writer(simd, *job.out, scratch);
    Tile tile = packed_tile(index, job.clips(), frames, simd.lanes);
    tile.first = job.first;
    own.write(tile, writer);
    for (int64_t clip = tile.clip; clip < tile.clip + tile.clips; ++clip) {
      writer.fill(clip, results.within({job.extent_into(plan, 1, clip).length, results.end}),
                  static_cast<T>(plan.fill));
    }
  });
}

template <class T>
void Pipeline<T>::write_runs(const Job& job) const {
  const Range results = results_of(job);
  int64_t length = runs(job).length;
  length *= runs_together(job.clips() * detail::ceil_div(results.size(), length), threads(job));
  const int64_t count = detail::ceil_div(results.size(), length);
  parallel_for(job.clips() * count, threads(job), [&](int64_t index) {
    Scratch scratch;
    Worker<T>& own = worker({0, std::ssize(passes)}, job, scratch);
    const TileWriter<T> writer(simd, *job.out, scratch);
    const int64_t first = job.first + index % count * length;
    write(own, job, index / count, results.within({first, first + length}), writer);
  });
}

template struct Pipeline<float>;
template struct Pipeline<double>;

}  // namespace hopsize::cpu
