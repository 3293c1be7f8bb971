#pragma once

#include <algorithm>

#include "cpu/block_reader.hpp"
#include "cpu/pipeline.hpp"
#include "cpu/tap_reader.hpp"

namespace hopsize::cpu {

template <class T, class Reader, class Tables>
void add_resampler(Pipeline<T>& pipeline, Tables tables) {
  pipeline.open_samples = [&simd = pipeline.simd, tables = std::move(tables)](
                              const Job& job, Scratch& scratch) -> SampleReader<T>& {
    return scratch.make<Reader>(simd, tables, job, scratch);
  };
  if (pipeline.plan.passes().size() > 1) {
    return;
  }
  pipeline.run_job = [&pipeline](const Job& job) {
    const Range results = results_of(job);
    const int threads = pipeline.threads(job);
    const std::int64_t tile = pipeline.simd.lanes * pipeline.plan.passes()[0].reach.block;
    const std::int64_t pieces =
        threads == 1 ? 1 : detail::ceil_div<std::int64_t>(4 * threads, job.clips());
    parallel_for(job.clips() * pieces, threads, [&](std::int64_t task) {
      const std::int64_t clip = task / pieces;
      const Range piece = piece_of(results.size(), task % pieces, pieces, tile);
      const Range all = {job.first + piece.begin, job.first + piece.end};
      const Range own = all.within({0, job.extent_into(pipeline.plan, 1, clip).length});
      T* const out = element<T>(*job.out, clip, all.begin, 0);
      Scratch scratch;
      pipeline.open_samples(job, scratch).copy(clip, own, out);
      std::fill(out + own.size(), out + all.size(), 0);
    });
  };
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::ResampleBlocks& blocks, const Values& /*input*/) {
  using Blocks = TransformedBlocks<T>;
  add_resampler<T, BlockReader<T, Blocks>>(pipeline,
                                           typename Blocks::Tables(pipeline.simd, blocks));
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Resample& resample, const Values& /*input*/) {
  const detail::Reach reach = resample.reach();
  const stage::Resample::Table table = resample.table();
  // A tile then stays in the second-level cache.
  if (table.terms == 1 && reach.hop + reach.span + reach.per <= 4096) {
    using Blocks = FilteredBlocks<T>;
    add_resampler<T, BlockReader<T, Blocks>>(pipeline, typename Blocks::Tables(reach, table));
  } else {
    add_resampler<T, TapReader<T>>(pipeline, TapTables<T>(pipeline.simd, reach, table));
  }
}

}  // namespace hopsize::cpu
