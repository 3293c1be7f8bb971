#include "gpu/kernels/cross.hpp"

#include <algorithm>
#include <array>

#include "gpu/kernels/forward_transform.hpp"
#include "gpu/kernels/two_sided.hpp"

namespace hopsize::gpu {
namespace {

/// A thread of `product_sum_kernel` takes a square of pairs, which spares loads.
constexpr int kSignalsInSquare = 4;
constexpr int kBinsInProductGroup = 128;

int squares_along(const stage::Cross& cross) {
  return detail::ceil_div(cross.signals, kSignalsInSquare);
}

Complex bin_of_signal(const stage::Cross& cross, const PartBin& part_bin, Int signal, Int bin) {
  return cross.is_iq ? whole_bin(part_bin, cross.n_fft, true, signal, bin) : part_bin(signal, bin);
}

Floats slot_of(Builder& builder, const stage::Cross& cross, Int clip, Int run) {
  return builder.binding<float>("slots", ir::Space::output) +
         (clip * builder.parameter("slots_per_clip") + run) * cross.terms();
}

TileKernel sum_in_shape(const stage::Frame& frame, const stage::Cross& cross, DataType input,
                        const TileShape& shape, const Limits& limits) {
  Group group("sum_paired", shape, limits);
  Builder& builder = group.builder;
  const GroupPlace place(builder);
  const Int stored = builder.parameter("stored");
  const Int frames = builder.parameter("frames");
  const PaddedSignal signal(builder, frame, input, limits, place.clip,
                            {stored, stored, frames, frames});
  const Tensor partner(builder, "partner", ir::Space::input, {input}, limits);
  const Floats slot = slot_of(builder, cross, place.clip, place.part);
  const int bins = cross.bins_in();
  const Floats sums = group.allocate(cross.terms());
  // Each sum belongs to one thread throughout.
  const auto for_each_sum = [&](const ItemBody& body) {
    for_each_item(builder, bins, [&](Int bin) {
      for (int first = 0; first < cross.terms(); first += bins) {
        body(bin + first);
      }
    });
  };
  for_each_sum([&](Int term) { sums.store(term, 0); });

  const int half = shape.frames / 2;
  const Int begin = place.part * frames_in_run(cross, frame.hop);
  const Int end = min(begin + frames_in_run(cross, frame.hop), frames);
  builder.repeat("tile_number", (end - begin + (half - 1)) / half, [&](Int tile_number) {
    const Int first_frame = (begin + tile_number * half).named("first_frame");
    const PaddedSignal second =
        signal.from(first_frame + -half, &partner, partner.index(place.clip, 0, 0));
    PaddedSignal first = signal.from(first_frame);
    first.partner = &second;
    ForwardTransform transform(group, frame, first, 0, shape.frames);
    const Sheet sheet = transform.finish_in_workspace([](const Complex& z) { return z; }, 2);
    builder.comment("Each bin's products over the tile");
    for_each_item(builder, bins, [&](Int bin) {
      std::vector<std::vector<Float>> terms(cross.terms() / bins);
      for (int own = 0; own < half; ++own) {
        const PartBin load = [&](Int part, Int k) { return sheet.load(part * half + own, k); };
        const Complex x = bin_of_signal(cross, load, 0, bin);
        std::vector<Float> products = {squared_magnitude(x)};
        if (cross.signals == 2) {
          const Complex y = load(1, bin);
          const Complex product = conjugate(x) * y;
          products.insert(products.end(), {product.re, product.im, squared_magnitude(y)});
        }
        for (std::size_t term = 0; term < terms.size(); ++term) {
          terms[term].push_back(own == 0 ? products[term]
                                         : select(first_frame + own < end, products[term], 0));
        }
      }
      for (int term = 0; term < std::ssize(terms); ++term) {
        sums.store(bin + term * bins, sums[bin + term * bins] + sum_of(terms[term]));
      }
    });
    group.barrier();
  });
  for_each_sum([&](Int term) { slot.store(term, sums[term]); });
  return group.finish();
}

/// A term's sum over a clip's earlier totals and a launch's slots.
class TermSums {
 public:
  TermSums(Builder& builder, const stage::Cross& cross, Int clip, ir::Space space,
           const Limits& limits)
      : builder_(builder),
        terms_(cross.terms()),
        count_(builder.parameter("slots_per_clip")),
        resumes_(builder.parameter("resume") > 0),
        slots_(builder.binding<float>("slots", ir::Space::input) + clip * count_ * terms_),
        totals_(builder, "totals", space, {}, limits),
        first_(totals_.index(clip, 0, 0)) {}

  [[nodiscard]] RunningSum of(Int term) const {
    const RunningSum sum(builder_);
    const Int at = first_ + term * 2;
    builder_.when(resumes_, [&] { sum.resume(totals_.load(at), totals_.load(at + 1)); });
    builder_.loop("slot", 0, count_, 1, [&](Int slot) { sum.add(slots_[slot * terms_ + term]); });
    return sum;
  }

  void update(Int term) const {
    const RunningSum sum = of(term);
    totals_.store(first_ + term * 2, sum.total());
    totals_.store(first_ + term * 2 + 1, sum.excess());
  }

 private:
  Builder& builder_;
  int terms_;
  Int count_;
  Bool resumes_;
  Floats slots_;
  Tensor totals_;
  Int first_;
};

/// Where a place among a result's bins comes from.
struct ResultBin {
  Int source;
  Bool is_mirrored;
  Float gain;

  ResultBin(const stage::Cross& cross, Int place, Float launch_gain) {
    const Int whole = (place + cross.first_bin()) % cross.n_fft;
    is_mirrored = whole >= cross.bins_in();
    source = select(is_mirrored, cross.n_fft - whole, whole).named("bin");
    gain = cross.sides == Sides::one
               ? select(whole > 0 && whole * 2 < cross.n_fft, launch_gain * 2, launch_gain)
               : launch_gain;
  }
};

Tensor result_tensor(Builder& builder, const stage::Cross& cross, const Limits& limits) {
  const bool is_complex = cross.facts({}).values.is_complex;
  return {builder,
          "out",
          ir::Space::output,
          {is_complex ? DataType::complex64 : DataType::float32},
          limits};
}

/// Calls the body with each of a group's share of `count` values.
void for_own_values(Builder& builder, const GroupPlace& place, int count, const ItemBody& body) {
  for_each_item(builder, kValuesInCrossGroup, [&](Int item) {
    const Int value = (place.part * kValuesInCrossGroup + item).named("value");
    builder.when(value < count, [&] { body(value); });
  });
}

/// Finds both middle values bit by bit, from the counts of the values below each guess.
Float group_median(Builder& builder, const Floats& counts, Int frames, Float not_a_number,
                   const std::function<Float(Int frame)>& value_at) {
  constexpr int kCounts = 3;
  const int threads = builder.threads();
  const std::array ranks = {(frames - 1) / 2, frames / 2};
  const std::array found = {builder.variable<std::uint32_t>("lower", 0),
                            builder.variable<std::uint32_t>("upper", 0)};
  const Mutable<float> nans = builder.variable<float>("nans", 0);
  builder.repeat("round", 32, [&](Int round) {
    const UInt bit = UInt(0x80000000U) >> ir::bitcast<std::uint32_t>(round);
    const std::array guesses = {found[0].get() | bit, found[1].get() | bit};
    std::array<Mutable<float>, kCounts> own;
    std::ranges::generate(own, [&] { return builder.variable<float>("count", 0); });
    builder.loop("frame", builder.thread_id(), frames, threads, [&](Int frame) {
      const Float value = value_at(frame);
      const UInt key = order_key(value);
      const std::array holds = {key < guesses[0], key < guesses[1], is_nan(value)};
      for (int kind = 0; kind < kCounts; ++kind) {
        own[kind].set(own[kind].get() + select(holds[kind], Float(1), 0));
      }
    });
    for (int kind = 0; kind < kCounts; ++kind) {
      counts.store(builder.thread_id() + kind * threads, own[kind].get());
    }
    builder.shared_barrier();
    sum_rows(builder, counts, kCounts, threads, threads, [&] { builder.shared_barrier(); });
    for (int side = 0; side < 2; ++side) {
      const Bool is_not_above = counts[side * threads] <= ir::convert<float>(ranks[side]);
      found[side].set(select(is_not_above, guesses[side], found[side].get()));
    }
    nans.set(counts[2 * threads]);
    builder.shared_barrier();
  });
  const Float middle = (from_order_key(found[0].get()) + from_order_key(found[1].get())) * 0.5F;
  return select(nans.get() > 0, not_a_number, middle);
}

}  // namespace

int frames_in_run(const stage::Cross& cross, int hop) {
  const std::int64_t words =
      std::int64_t{std::max(hop, cross.n_fft)} * cross.signals * (cross.is_iq ? 2 : 1);
  return static_cast<int>(std::clamp<std::int64_t>((1 << 22) / words, 1, 64));
}

std::optional<TileKernel> paired_sum_kernel(const stage::Frame& frame, const stage::Cross& cross,
                                            DataType input, std::span<const TileShape> shapes,
                                            const Limits& limits) {
  for (TileShape shape : shapes) {
    // Two signals cannot take turns, and their sheet of complex bins needs all the room anyway.
    shape.parts_take_turns = false;
    // Each half of a tile needs whole teams.
    if (shape.frames / shape.frames_per_thread % 2 == 1) {
      shape.frames *= 2;
      shape.threads *= 2;
      shape.resident_groups = (shape.resident_groups + 1) / 2;
    }
    shape.threads = std::min(shape.threads, limits.max_threads);
    if (shape.room != Room::shared || shape.frames > shape.threads ||
        4 * (shape.words(limits) + cross.terms()) > limits.max_shared_bytes) {
      continue;
    }
    TileKernel kernel = sum_in_shape(frame, cross, input, shape, limits);
    if (4 * kernel.shared_words <= limits.max_shared_bytes) {
      return kernel;
    }
  }
  return std::nullopt;
}

int groups_in_product_sum(const stage::Cross& cross) {
  return squares_along(cross) * squares_along(cross) *
         detail::ceil_div(cross.bins_in(), kBinsInProductGroup);
}

ir::Kernel product_sum_kernel(const stage::Cross& cross, int hop, const Limits& limits) {
  Builder builder("sum_products", std::min(kBinsInProductGroup, group_threads(limits)));
  const GroupPlace place(builder);
  const Tensor spectra(builder, "spectra", ir::Space::input, {DataType::complex64}, limits);
  const int squares = squares_along(cross);
  const int side = std::min(cross.signals, kSignalsInSquare);
  const Int run = (place.part / groups_in_product_sum(cross)).named("run");
  const Int block = place.part % groups_in_product_sum(cross);
  const Int first_i = squares == 1 ? Int(0) : block / squares % squares * side;
  const Int first_j = squares == 1 ? Int(0) : block % squares * side;
  const Floats slot = slot_of(builder, cross, place.clip, run);
  const Int begin = run * frames_in_run(cross, hop);
  const Int end = min(begin + frames_in_run(cross, hop), builder.parameter("frames"));
  const auto sum_square = [&](Int bin) {
    std::vector<Mutable<float>> sums(2 * side * side);
    std::ranges::generate(sums, [&] { return builder.variable<float>("sum", 0); });
    builder.loop("frame", begin, end, 1, [&](Int frame) {
      const PartBin load = [&](Int part, Int k) {
        return spectra.load_complex(spectra.index(part, frame, k));
      };
      const auto bins_from = [&](Int first) {
        std::vector<Complex> bins(side);
        for (int own = 0; own < side; ++own) {
          const Int signal = place.clip * cross.signals + min(first + own, cross.signals - 1);
          bins[own] = bin_of_signal(cross, load, signal, bin);
        }
        return bins;
      };
      const std::vector<Complex> x = bins_from(first_i);
      const std::vector<Complex> y = squares == 1 ? x : bins_from(first_j);
      for (int pair = 0; pair < side * side; ++pair) {
        const Complex product = conjugate(x[pair / side]) * y[pair % side];
        sums[2 * pair].set(sums[2 * pair].get() + product.re);
        sums[2 * pair + 1].set(sums[2 * pair + 1].get() + product.im);
      }
    });
    for (int pair = 0; pair < side * side; ++pair) {
      const Int i = first_i + pair / side;
      const Int j = first_j + pair % side;
      const auto store = [&](Int row, Int column, const Mutable<float>& sum) {
        slot.store((row * cross.signals + column) * cross.bins_in() + bin, sum.get());
      };
      builder.when(i <= j && j < cross.signals, [&] {
        store(i, j, sums[2 * pair]);
        builder.when(i < j, [&] { store(j, i, sums[2 * pair + 1]); });
      });
    }
  };
  for_each_item(builder, kBinsInProductGroup, [&](Int item) {
    const Int bin = (block / (squares * squares) * kBinsInProductGroup + item).named("bin");
    builder.when(first_i <= first_j && bin < cross.bins_in(), [&] { sum_square(bin); });
  });
  return builder.finish();
}

ir::Kernel cross_totals_kernel(const stage::Cross& cross, const Limits& limits) {
  Builder builder("add_slots", std::min(kValuesInCrossGroup, group_threads(limits)));
  const GroupPlace place(builder);
  const TermSums sums(builder, cross, place.clip, ir::Space::output, limits);
  for_own_values(builder, place, cross.terms(), [&](Int term) { sums.update(term); });
  return builder.finish();
}

ir::Kernel cross_result_kernel(const stage::Cross& cross, const Limits& limits) {
  Builder builder("average_products", std::min(kValuesInCrossGroup, group_threads(limits)));
  const GroupPlace place(builder);
  const TermSums sums(builder, cross, place.clip, ir::Space::input, limits);
  const Tensor out = result_tensor(builder, cross, limits);
  const Float gain = builder.parameter<float>("gain");
  const Float not_a_number = builder.parameter<float>("not_a_number");
  const int bins = cross.bins_out();
  for_own_values(builder, place, cross.pairs_out() * bins, [&](Int value) {
    const ResultBin bin(cross, value % bins, gain);
    const auto term = [&](Int row, Int column) {
      return sums.of((row * cross.signals + column) * cross.bins_in() + bin.source).total();
    };
    const bool is_matrix = cross.estimate == Estimate::matrix;
    const Int i = is_matrix ? value / bins / cross.signals : Int(0);
    const Int j = is_matrix ? value / bins % cross.signals : Int(cross.signals - 1);
    Complex result = {term(min(i, j), max(i, j)), 0};
    if (cross.signals > 1) {
      const Float upper = select(equal(i, j), Float(0), term(max(i, j), min(i, j)));
      const Float own = select(i > j, -upper, upper);
      result.im = select(bin.is_mirrored, -own, own);
    }
    if (cross.estimate == Estimate::coherence) {
      // By the roots, since the product of two powers soon leaves float32's range.
      const Float root = (opaque(sqrt(term(0, 0))) * opaque(sqrt(term(1, 1)))).named("root");
      const Float ratio = squared_magnitude({opaque(result.re / root), opaque(result.im / root)});
      result = {select(root > 0, ratio, not_a_number), 0};
    } else {
      result = {result.re * bin.gain, result.im * bin.gain};
    }
    out.store(out.index(place.clip, 0, value), result);
  });
  return builder.finish();
}

ir::Kernel cross_median_kernel(const stage::Cross& cross, const Limits& limits) {
  Builder builder("median_of_products", group_threads(limits));
  const GroupPlace place(builder);
  const Tensor spectra(builder, "spectra", ir::Space::input, {DataType::complex64, 1}, limits);
  const Tensor out = result_tensor(builder, cross, limits);
  const Int frames = builder.parameter("frames");
  const Float not_a_number = builder.parameter<float>("not_a_number");
  const Floats counts = builder.shared<float>("counts", 3 * builder.threads());
  const ResultBin bin(cross, place.part, builder.parameter<float>("gain"));
  const auto product = [&](Int frame) {
    const PartBin load = [&](Int part, Int k) {
      return spectra.load_complex(spectra.index(part, frame, k));
    };
    const Complex x = bin_of_signal(cross, load, place.clip * cross.signals, bin.source);
    return cross.signals == 1
               ? Complex{squared_magnitude(x), 0}
               : conjugate(x) * bin_of_signal(cross, load, place.clip * 2 + 1, bin.source);
  };
  const auto median = [&](Float Complex::*part) {
    return bin.gain * group_median(builder, counts, frames, not_a_number,
                                   [&](Int frame) { return product(frame).*part; });
  };
  Complex result = {median(&Complex::re), 0};
  if (cross.signals == 2) {
    const Float own = median(&Complex::im);
    result.im = select(bin.is_mirrored, -own, own);
  }
  builder.when(equal(builder.thread_id(), 0),
               [&] { out.store(out.index(place.clip, 0, place.part), result); });
  return builder.finish();
}

}  // namespace hopsize::gpu
