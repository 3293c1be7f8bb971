#include "cpu/clip_statistics.hpp"
#include "cpu/features.hpp"
#include "cpu/operations.hpp"
#include "cpu/tile_io.hpp"

namespace hopsize::cpu {
namespace {

using detail::AnalysisJob;

/// Short clips share tiles. Frames past a clip's own are computed too, and then replaced.
template <class T>
void analyze_short_clips(const FeatureTables<T>& tables, const Signal& signal, const View& out,
                         int threads) {
  const int lanes = tables.kernels.lanes;
  const int frames = static_cast<int>(out.shape[1]);
  parallel_for(detail::ceil_div(out.shape[0], lanes / frames), threads, [&](std::int64_t index) {
    Scratch scratch;
    FeatureWorker<T> worker(tables, scratch);
    const TileWriter<T> writer(tables.kernels, out, scratch);
    const Tile tile = packed_tile(index, out.shape[0], frames, lanes);
    worker.write(signal, tile, writer);
    for (std::int64_t clip = tile.clip; clip < tile.clip + tile.clips; ++clip) {
      writer.fill(clip, {signal.extent(clip).frames, frames}, static_cast<T>(tables.plan.fill));
    }
  });
}

template <class T>
void analyze_runs(const FeatureTables<T>& tables, const Signal& signal, const View& out,
                  int threads) {
  const int lanes = tables.kernels.lanes;
  const std::int64_t length = Runs::for_frames_of(tables.plan.framing.n_fft, lanes).length;
  const std::int64_t runs = detail::ceil_div(out.shape[1], length);
  parallel_for(out.shape[0] * runs, threads, [&](std::int64_t index) {
    Scratch scratch;
    FeatureWorker<T> worker(tables, scratch);
    const TileWriter<T> writer(tables.kernels, out, scratch);
    const std::int64_t clip = index / runs;
    const std::int64_t first = index % runs * length;
    const Range run{first, std::min(out.shape[1], first + length)};
    const Range own = run.within({0, signal.extent(clip).frames});
    for_each_tile(clip, own, lanes, [&](const Tile& tile) { worker.write(signal, tile, writer); });
    writer.fill(clip, {own.end, run.end}, static_cast<T>(tables.plan.fill));
  });
}

template <class T>
void analyze(const FeatureTables<T>& tables, const AnalysisJob& job) {
  const detail::AnalysisPlan& plan = tables.plan;
  const Signal signal{job.signal, job.extents, job.first_start};
  const View& out = job.out;
  const int threads =
      thread_count(out.shape[0] * out.shape[1] * plan.framing.n_fft, job.how.threads);
  if (plan.standardize || (plan.log && plan.log->range)) {
    analyze_with_statistics(tables, signal, out, threads);
  } else if (out.shape[0] > 1 && 2 * out.shape[1] <= tables.kernels.lanes) {
    analyze_short_clips(tables, signal, out, threads);
  } else {
    analyze_runs(tables, signal, out, threads);
  }
}

}  // namespace

template <class T>
detail::Runner<AnalysisJob> make_runner(const Kernels<T>& kernels,
                                        const detail::AnalysisPlan& plan) {
  return
      [tables = FeatureTables<T>(kernels, plan)](const AnalysisJob& job) { analyze(tables, job); };
}

template detail::Runner<AnalysisJob> make_runner(const Kernels<float>&,
                                                 const detail::AnalysisPlan&);
template detail::Runner<AnalysisJob> make_runner(const Kernels<double>&,
                                                 const detail::AnalysisPlan&);

}  // namespace hopsize::cpu
