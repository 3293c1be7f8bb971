#include "gpu/kernels/filterbank.hpp"

#include <algorithm>
#include <iterator>
#include <map>

namespace hopsize::gpu {
namespace {

using Segment = Filterbank::Segment;

/// From the place where a load of `width` bins can start.
int padded_length(const Segment& segment, int width) {
  return detail::round_up(segment.first_bin % width + std::max<int>(segment.weights.size(), 1),
                          width);
}

/// The load at which each segment's `length` bins start. So many workers read `together`, and this
/// also puts the segments in an order in which those can start in different banks.
std::vector<int> arrange(std::span<Segment> segments, int length, const Sheet& bins, int together) {
  constexpr int kSegmentsSearched = 256;
  const int width = bins.load_width();
  const auto latest = [&](const Segment& segment) {
    return std::min(segment.first_bin / width,
                    detail::ceil_div(bins.values, width) - length / width);
  };
  std::vector<int> starts;
  const auto free_start = [&](const Segment& segment) {
    const std::span neighbours = std::span(starts).last(starts.size() % together);
    int start = latest(segment);
    while (std::ranges::any_of(neighbours,
                               [&](int other) { return (other - start) % together == 0; })) {
      --start;
    }
    const int slack = (length - padded_length(segment, width)) / width;
    return start >= segment.first_bin / width - slack ? start : -1;
  };
  for (auto next = segments.begin(); next != segments.end(); ++next) {
    const auto last = next + std::min<std::ptrdiff_t>(segments.end() - next, kSegmentsSearched);
    const auto found =
        std::find_if(next, last, [&](const Segment& one) { return free_start(one) >= 0; });
    if (found == last) {
      starts.push_back(latest(*next));
    } else {
      std::rotate(next, found, found + 1);
      starts.push_back(free_start(*next));
    }
  }
  return starts;
}

int frames_together(int frames) {
  for (const int count : {4, 3, 5, 2}) {
    if (frames % count == 0) {
      return count;
    }
  }
  return 1;
}

/// A worker's threads share a segment, and each applies its weights to a few frames.
struct Workers {
  int own_frames;
  int count;
  Int number;
  Int first_frame;

  Workers(Group& group, int frames)
      : own_frames(copies(group.limits, frames_together(frames))),
        count(group.builder.threads() / (frames / own_frames)),
        number(group.builder.thread_id() / (frames / own_frames)),
        first_frame(group.builder.thread_id() % (frames / own_frames) * own_frames) {}
};

/// Sums segments as if all were `length` long.
void sum_segments(Group& group, const Workers& workers, const Sheet& bins,
                  std::span<Segment> segments, int length, const Sheet& sums) {
  Builder& builder = group.builder;
  const int width = bins.load_width();
  const int count = static_cast<int>(segments.size());
  const int sharing = bins.frames / workers.own_frames;
  const std::vector<int> starts =
      arrange(segments, length, bins, std::max(kLanes / width / sharing, 1));
  std::vector<int> numbers(count);
  std::ranges::transform(segments, numbers.begin(), &Segment::number);
  const auto weight = [&](int entry, int field) {
    const int index = starts[entry] * width + field - segments[entry].first_bin;
    const std::span weights = segments[entry].weights;
    return index >= 0 && index < std::ssize(weights) ? weights[index] : 0;
  };
  for_each_step(
      builder, workers.number, count, workers.count, copies(group.limits, 2), [&](Int at) {
        const std::vector<Float> weights = group.look_up(at, count, length, weight);
        // NVIDIA's OpenCL splits a wide load unless it can see that the place is a multiple.
        const Floats powers =
            bins.memory + (workers.first_frame * bins.stride + builder.table(starts)[at] * width);
        std::vector<Float> own_sums(workers.own_frames);
        for (int first = 0; first < length; first += width) {
          for (int own = 0; own < workers.own_frames; ++own) {
            const std::vector<Float> loaded = powers.load(own * bins.stride + first, width);
            for (int word = 0; word < width; ++word) {
              own_sums[own] = fma(loaded[word], weights[first + word], own_sums[own]);
            }
          }
        }
        const Int number = builder.table(numbers)[at].named("segment");
        for (int own = 0; own < workers.own_frames; ++own) {
          sums.store(workers.first_frame + own, number, {own_sums[own], 0});
        }
      });
}

}  // namespace

Filterbank::Filterbank(Group& group, std::span<const Filter> filters)
    : group_(group), bands_(static_cast<int>(filters.size())) {
  for (const Filter& filter : filters) {
    weights_ += static_cast<int>(filter.weights.size());
    widest_ = std::max<int>(widest_, filter.weights.size());
  }
  // Short enough to give each of a group's threads some. The long segments of one filter start in
  // different banks.
  const int longest = group.limits.short_code ? 4 : weights_ < 6144 ? 16 : 60;
  for (const Filter& filter : filters) {
    std::span<const double> rest = filter.weights;
    int bin = rest.empty() ? 0 : filter.first_bin;
    do {
      const int count = std::min<int>(longest - bin % 4, rest.size());
      segments_.push_back({bin, rest.first(count), static_cast<int>(segments_.size())});
      rest = rest.subspan(count);
      bin += count;
    } while (!rest.empty());
    const int end = static_cast<int>(segments_.size());
    most_in_a_band_ = std::max(most_in_a_band_, end - bounds_.back());
    bounds_.push_back(end);
  }
}

bool Filterbank::suits_immediates() const {
  const int workers = group_.shape.threads / group_.shape.frames;
  return !group_.limits.short_code && group_.shape.frames >= kLanes / 2 &&
         weights_ + bands_ <= 2400 && bands_ <= 32 * workers &&
         widest_ <= std::min(64, 2 * weights_ / workers);
}

std::vector<int> Filterbank::shares(int workers) const {
  constexpr int kCostOfBand = 5;
  std::vector<int> cost_before = {0};
  for (int band = 0; band < bands_; ++band) {
    int& cost = cost_before.emplace_back(cost_before.back() + kCostOfBand);
    for (int number = bounds_[band]; number < bounds_[band + 1]; ++number) {
      cost += static_cast<int>(segments_[number].weights.size());
    }
  }
  std::vector<int> firsts = {0};
  for (int band = 0; std::ssize(firsts) <= workers; firsts.push_back(band)) {
    const auto limit = cost_before.back() * std::ssize(firsts) / workers;
    while (band < bands_ && cost_before[band] + cost_before[band + 1] < 2 * limit) {
      ++band;
    }
  }
  return firsts;
}

void Filterbank::apply_immediates(const Sheet& bins, Int frames, const BandSink& sink) const {
  Builder& builder = group_.builder;
  builder.comment("The filterbank: each worker applies its own filters to all frames");
  const int workers = builder.threads() / bins.frames;
  const Int worker = (builder.thread_id() / bins.frames).named("worker");
  const Int frame = (builder.thread_id() % bins.frames).named("frame");
  const std::vector<int> firsts = shares(workers);
  std::vector<int> counts(workers);
  std::transform(firsts.begin() + 1, firsts.end(), firsts.begin(), counts.begin(), std::minus{});
  const int fewest = std::ranges::min(counts);
  // What follows the sums is the same code for all workers, which the instruction cache can hold.
  std::vector<Mutable<float>> sums;
  std::generate_n(std::back_inserter(sums), std::ranges::max(counts),
                  [&] { return builder.variable<float>("band", 0); });
  const Mutable<int> first_band = builder.variable<int>("first_band", 0);
  const Mutable<int> count = builder.variable<int>("bands", 0);
  const auto take_share = [&](int first, int end) {
    std::map<int, Float> loaded;
    for (int band = first; band < end; ++band) {
      Float total = 0;
      for (int number = bounds_[band]; number < bounds_[band + 1]; ++number) {
        Float sum = 0;
        int bin = segments_[number].first_bin;
        for (const double weight : segments_[number].weights) {
          if (!loaded.contains(bin)) {
            loaded[bin] = bins.load(frame, bin).re.named("power");
          }
          sum = fma(loaded[bin++], literal(weight), sum);
        }
        total = total + sum;
      }
      sums[band - first].set(total);
    }
    first_band.set(first);
    count.set(end - first);
  };
  const std::function<void(int, int)> branch = [&](int first, int end) {
    if (end - first == 1) {
      take_share(firsts[first], firsts[end]);
      return;
    }
    const int middle = (first + end) / 2;
    builder.when(
        worker < middle, [&] { branch(first, middle); }, [&] { branch(middle, end); });
  };
  builder.when(frame < frames && worker < workers, [&] {
    branch(0, workers);
    const Int first = first_band.get();
    const Int own = count.get();
    for (int index = 0; index < std::ssize(sums); ++index) {
      builder.when(index < fewest ? Bool(true) : own > index,
                   [&] { sink(frame, first + index, sums[index].get()); });
    }
  });
}

std::function<Float(Int, Int)> Filterbank::apply_tables(const Sheet& bins, Int frames) const {
  Builder& builder = group_.builder;
  builder.comment("The filterbank, from tables: the longest segments of its filters first");
  const auto length_of = [&](const Segment& one) { return padded_length(one, bins.load_width()); };
  std::vector<Segment> sorted = segments_;
  std::ranges::stable_sort(sorted, std::greater{}, length_of);
  Sheet sums(bins.frames, bounds_.back(), 1, group_.limits);
  sums.memory = group_.recycle(sums.words());
  const Workers workers(group_, bins.frames);
  builder.when(workers.first_frame < frames && workers.number < workers.count, [&] {
    for (std::span rest = sorted; !rest.empty();) {
      // Whole rounds of one segment for each worker, until shorter code would do for the rest.
      const int length = length_of(rest.front());
      std::size_t count = workers.count;
      while (count < rest.size() &&
             (group_.limits.short_code || length_of(rest[count]) > length * 7 / 8)) {
        count += workers.count;
      }
      count = std::min(count, rest.size());
      sum_segments(group_, workers, bins, rest.first(count), length, sums);
      rest = rest.subspan(count);
    }
  });
  group_.barrier();
  return [&builder, sums, most = most_in_a_band_, bounds = builder.table(bounds_)](Int frame,
                                                                                   Int band) {
    if (most == 1) {
      return sums.load(frame, band).re;
    }
    const Int first = bounds[band];
    const Int end = bounds[band + 1];
    if (most > 64) {
      const RunningSum sum(builder);
      builder.loop("segment", first, end, 1, [&](Int at) { sum.add(sums.load(frame, at).re); });
      return sum.total();
    }
    const Mutable<float> sum = builder.variable("band", sums.load(frame, first).re);
    builder.loop("segment", first + 1, end, 1,
                 [&](Int at) { sum.set(sum.get() + sums.load(frame, at).re); });
    return sum.get();
  };
}

}  // namespace hopsize::gpu
