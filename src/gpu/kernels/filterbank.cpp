#include "gpu/kernels/filterbank.hpp"

#include <algorithm>
#include <map>

namespace hopsize::gpu {
namespace {

int width_of(const Filter& filter) { return static_cast<int>(filter.weights.size()); }

/// A stretch of one filter's weights.
struct Segment {
  int first_bin = 0;
  std::span<const double> weights;
  /// The band, if this is its whole filter; otherwise -1 - its place among the partial sums.
  int target = 0;

  /// From the place where a load of `width` bins can start.
  [[nodiscard]] int padded_length(int width) const {
    return detail::round_up(first_bin % width + std::max<int>(weights.size(), 1), width);
  }
};

struct Segments {
  /// The longest first.
  std::vector<Segment> all;
  std::vector<int> split_bands;
  /// Where each split band's partial sums begin, and where the last one's end.
  std::vector<int> bounds = {0};
  int most_in_a_band = 0;

  Segments(std::span<const Filter> filters, int longest, int load_width) {
    for (int band = 0; band < std::ssize(filters); ++band) {
      const Filter& filter = filters[band];
      const int width = width_of(filter);
      if (width <= longest) {
        all.push_back({width == 0 ? 0 : filter.first_bin, filter.weights, band});
        continue;
      }
      int partial = bounds.back();
      for (int first = 0; first < width; first += longest) {
        const int count = std::min(longest, width - first);
        all.push_back({filter.first_bin + first, std::span(filter.weights).subspan(first, count),
                       -1 - partial++});
      }
      most_in_a_band = std::max(most_in_a_band, partial - bounds.back());
      split_bands.push_back(band);
      bounds.push_back(partial);
    }
    std::ranges::stable_sort(all, std::greater{}, [&](const Segment& segment) {
      return segment.padded_length(load_width);
    });
  }
};

/// Sums segments as if all were `length` long, each worker taking every `workers`th.
void sum_segments(Group& group, const Sheet& bins, Int frame, std::span<const Segment> segments,
                  int length, const std::function<void(Int target, Float sum)>& deliver) {
  Builder& builder = group.builder;
  const int width = bins.load_width();
  const int count = static_cast<int>(segments.size());
  std::vector<int> starts;
  std::vector<int> targets;
  for (const Segment& segment : segments) {
    starts.push_back(
        std::min(segment.first_bin / width * width, detail::round_up(bins.values, width) - length));
    targets.push_back(segment.target);
  }
  const auto weight = [&](int entry, int field) {
    const int index = starts[entry] + field - segments[entry].first_bin;
    const std::span weights = segments[entry].weights;
    return index >= 0 && index < std::ssize(weights) ? weights[index] : 0;
  };
  const int workers = builder.threads() / bins.frames;
  const Int worker = builder.thread_id() / bins.frames;
  for_each_step(builder, worker, count, workers, copies(group.limits, 2), [&](Int segment) {
    const std::vector<Float> weights = group.look_up(segment, count, length, weight);
    const Floats powers = bins.memory + (frame * bins.stride + builder.table(starts)[segment]);
    Float sum = 0;
    for (int first = 0; first < length; first += width) {
      const std::vector<Float> loaded = powers.load(first, width);
      for (int word = 0; word < width; ++word) {
        sum = fma(loaded[word], weights[first + word], sum);
      }
    }
    deliver(builder.table(targets)[segment].named("target"), sum.named("band"));
  });
}

void join_segments(Builder& builder, const Segments& segments, const Sheet& partial, Int frames,
                   const BandSink& sink) {
  builder.comment("The filters that were summed in several segments");
  const ir::Memory<int> bounds = builder.table(segments.bounds);
  const ir::Memory<int> bands = builder.table(segments.split_bands);
  const Grid grid = {partial.frames, frames, static_cast<int>(segments.split_bands.size()), true};
  for_each_cell(builder, grid, [&](Int frame, Int split) {
    const auto for_each_partial = [&](const std::function<void(Float)>& add) {
      builder.loop("segment", bounds[split], bounds[split + 1], 1,
                   [&](Int segment) { add(partial.load(frame, segment).re); });
    };
    if (segments.most_in_a_band > 64) {
      const RunningSum sum(builder);
      for_each_partial([&](Float term) { sum.add(term); });
      sink(frame, bands[split], sum.total());
    } else {
      const Mutable<float> sum = builder.variable<float>("band", 0);
      for_each_partial([&](Float term) { sum.set(sum.get() + term); });
      sink(frame, bands[split], sum.get());
    }
  });
}

int longest_segment(std::size_t filters, const Limits& limits) {
  if (limits.short_code) {
    return 5;
  }
  // A few wide filters must be cut finer to give every worker some.
  return filters < 16 ? 32 : 64;
}

}  // namespace

Filterbank::Filterbank(Group& group, std::span<const Filter> filters)
    : group_(group),
      filters_(filters),
      longest_segment_(longest_segment(filters.size(), group.limits)) {
  int widest = 0;
  for (const Filter& filter : filters) {
    weights_ += width_of(filter);
    widest = std::max(widest, width_of(filter));
  }
  // Weights as immediates cost no loads, but pay only if a warp's threads share their filters.
  const int workers = group.shape.threads / group.shape.frames;
  unrolled_ = !filters.empty() && !group.limits.short_code && group.shape.frames >= kLanes / 2 &&
              weights_ + filters.size() <= 2400 &&
              widest <= std::min(longest_segment_, 2 * weights_ / workers);
}

void Filterbank::apply(const Sheet& bins, Int frames, const BandSink& sink) const {
  if (unrolled_) {
    apply_unrolled(bins, frames, sink);
  } else {
    apply_in_segments(bins, frames, sink);
  }
}

void Filterbank::apply_unrolled(const Sheet& bins, Int frames, const BandSink& sink) const {
  Builder& builder = group_.builder;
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

void Filterbank::apply_in_segments(const Sheet& bins, Int frames, const BandSink& sink) const {
  Builder& builder = group_.builder;
  builder.comment("The filterbank, from tables: the longest segments of its filters first");
  const int width = bins.load_width();
  const Segments segments(filters_, longest_segment_, width);
  Sheet partial(bins.frames, segments.bounds.back(), 1, group_.limits);
  if (partial.values > 0) {
    partial.memory = group_.recycle(partial.words());
  }

  const int workers = builder.threads() / bins.frames;
  const Int frame = (builder.thread_id() % bins.frames).named("frame");
  builder.when(frame < frames && builder.thread_id() < workers * bins.frames, [&] {
    for (std::span<const Segment> rest = segments.all; !rest.empty();) {
      // Whole rounds of one segment for each worker, until shorter code would do for the rest.
      const int length = rest.front().padded_length(width);
      std::size_t count = workers;
      while (count < rest.size() &&
             (group_.limits.short_code || rest[count].padded_length(width) > length * 7 / 8)) {
        count += workers;
      }
      const std::span batch = rest.first(std::min(count, rest.size()));
      const auto whole = std::ranges::count_if(batch, [](auto& one) { return one.target >= 0; });
      sum_segments(group_, bins, frame, batch, length, [&](Int target, Float sum) {
        builder.when(
            whole == 0 || whole == std::ssize(batch) ? Bool(whole > 0) : target >= 0,
            [&] { sink(frame, target, sum); },
            [&] {
              partial.store(frame, -1 - target, {sum, 0});
            });
      });
      rest = rest.subspan(batch.size());
    }
  });
  if (partial.values > 0) {
    group_.barrier();
    join_segments(builder, segments, partial, frames, sink);
  }
}

}  // namespace hopsize::gpu
