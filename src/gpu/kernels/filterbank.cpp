#include "gpu/kernels/filterbank.hpp"

#include <map>

namespace hopsize::gpu {
namespace {

int width_of(const Filter& filter) { return static_cast<int>(filter.weights.size()); }

/// Filters cut into stretches of equal length, which start where a wide load can.
struct Segments {
  int length = 0;
  std::vector<int> first_bins;
  /// [segment][length].
  std::vector<double> weights;
  /// Where each filter's segments begin, and where the last one's end.
  std::vector<int> bounds = {0};
  int most_in_a_filter = 0;

  Segments(std::span<const Filter> filters, int length, int alignment, int readable_bins)
      : length(length) {
    for (const Filter& filter : filters) {
      const int end = filter.first_bin + width_of(filter);
      for (int next = filter.first_bin; next < end; next = first_bins.back() + length) {
        first_bins.push_back(std::min(next / alignment * alignment, readable_bins - length));
        for (int bin = first_bins.back(); bin < first_bins.back() + length; ++bin) {
          weights.push_back(bin >= next && bin < end ? filter.weights[bin - filter.first_bin] : 0);
        }
      }
      most_in_a_filter = std::max(most_in_a_filter, count() - bounds.back());
      bounds.push_back(count());
    }
  }

  [[nodiscard]] int count() const { return static_cast<int>(first_bins.size()); }
};

}  // namespace

Filterbank::Filterbank(Tile& tile, std::span<const Filter> filters)
    : tile_(tile), filters_(filters) {
  int widest = 0;
  for (const Filter& filter : filters) {
    weights_ += width_of(filter);
    widest = std::max(widest, width_of(filter));
  }
  // Weights as immediates cost no loads, but pay only if a warp's threads share their filters.
  const int workers = tile.shape.threads / tile.shape.frames;
  unrolled_ = !filters.empty() && tile.shape.frames >= kLanes / 2 &&
              weights_ + filters.size() <= 2400 && widest <= std::min(96, 2 * weights_ / workers);
}

void Filterbank::apply(const Sheet& bins, Int frames, bool frames_fastest,
                       const BandSink& sink) const {
  if (unrolled_) {
    apply_unrolled(bins, frames, sink);
  } else {
    apply_in_segments(bins, frames, frames_fastest, sink);
  }
}

void Filterbank::apply_unrolled(const Sheet& bins, Int frames, const BandSink& sink) const {
  Builder& builder = tile_.builder;
  builder.comment("The filterbank: each worker applies its own filters to all frames");
  const int workers = builder.threads() / bins.frames;
  const Int worker = (builder.thread_id() / bins.frames).named("worker");
  const Int frame = (builder.thread_id() % bins.frames).named("frame");
  constexpr int kCostOfBand = 5;
  const int bands = static_cast<int>(filters_.size());
  const int total_cost = weights_ + kCostOfBand * bands;
  int band = 0;
  int cost = 0;
  const auto take_share = [&](int cost_limit) {
    std::map<int, Float> loaded;
    for (; band < bands && cost + width_of(filters_[band]) / 2 < cost_limit; ++band) {
      Float sum = 0;
      int bin = filters_[band].first_bin;
      for (const double weight : filters_[band].weights) {
        if (!loaded.contains(bin)) {
          loaded[bin] = bins.load(frame, bin).re.named("power");
        }
        sum = fma(loaded[bin++], literal(weight), sum);
      }
      sink(frame, band, sum.named("band"));
      cost += width_of(filters_[band]) + kCostOfBand;
    }
  };
  const std::function<void(int, int)> branch = [&](int first, int end) {
    if (end - first == 1) {
      take_share(total_cost * end / workers);
      return;
    }
    const int middle = (first + end) / 2;
    builder.when(
        worker < middle, [&] { branch(first, middle); }, [&] { branch(middle, end); });
  };
  builder.when(frame < frames && worker < workers, [&] { branch(0, workers); });
}

void Filterbank::apply_in_segments(const Sheet& bins, Int frames, bool frames_fastest,
                                   const BandSink& sink) const {
  Builder& builder = tile_.builder;
  builder.comment("The filterbank: sums over short segments, then over each filter's segments");
  const int bands = static_cast<int>(filters_.size());
  const int width = bins.wide ? bins.run : 1;
  const int readable_bins = detail::round_up(bins.values, width);
  const int mean_width = weights_ / bands;
  const int length = std::min(mean_width <= 5 ? 4 : mean_width <= 32 ? 8 : 16, readable_bins);
  const Segments segments(filters_, length, width, readable_bins);

  Sheet partial(bins.frames, segments.count(), 1, tile_.limits);
  partial.memory = tile_.recycle(partial.words());
  const ir::Memory<int> first_bins = builder.table(segments.first_bins);
  if (segments.count() > 0) {
    for_each_cell(
        builder, {bins.frames, frames, segments.count(), true}, [&](Int frame, Int segment) {
          const std::vector<Float> weights = tile_.look_up(
              segment, segments.count(), length,
              [&](int entry, int field) { return segments.weights[entry * length + field]; });
          const Floats powers = bins.memory + (frame * bins.stride + first_bins[segment]);
          Float sum = 0;
          for (int first = 0; first < length; first += width) {
            const std::vector<Float> loaded = powers.load(first, width);
            for (int word = 0; word < width; ++word) {
              sum = fma(loaded[word], weights[first + word], sum);
            }
          }
          partial.store(frame, segment, {sum, 0});
        });
  }
  tile_.barrier();

  const ir::Memory<int> bounds = builder.table(segments.bounds);
  for_each_cell(builder, {bins.frames, frames, bands, frames_fastest}, [&](Int frame, Int band) {
    const auto for_each_partial = [&](const std::function<void(Float)>& add) {
      builder.loop("segment", bounds[band], bounds[band + 1], 1,
                   [&](Int segment) { add(partial.load(frame, segment).re); });
    };
    if (segments.most_in_a_filter > 64) {
      const RunningSum sum(builder);
      for_each_partial([&](Float term) { sum.add(term); });
      sink(frame, band, sum.total());
    } else {
      const Mutable<float> sum = builder.variable<float>("band", 0);
      for_each_partial([&](Float term) { sum.set(sum.get() + term); });
      sink(frame, band, sum.get());
    }
  });
}

}  // namespace hopsize::gpu
