#include "gpu/kernels/descriptors.hpp"

#include <cmath>
#include <map>
#include <memory>
#include <numbers>

#include "gpu/kernels/filterbank.hpp"
#include "gpu/kernels/frame_reader.hpp"

namespace hopsize::gpu {
namespace {

enum class Quantity { squares, crossings, total, moment, floored, octaves, spread };

/// Sums over each frame. A thread takes a share of one, which the frame's length alone decides.
class FrameSums {
 public:
  /// The samples of a frame that `is_inside` its clip need no checks.
  using Term = std::function<Float(Int frame, Int index, bool is_inside)>;

  /// Bins go to a share in runs, which a roll-off can then skip, and samples in turn. `before`
  /// comes ahead of a share's loop.
  FrameSums(Flow& flow, int count, bool of_bins, const std::map<Quantity, Term>& terms,
            const std::function<void(Int frame)>& before = {})
      : run(static_cast<int>(std::ceil(std::sqrt(count))) | 1),
        shares(of_bins ? detail::ceil_div(count, run) : detail::round_up(run, kLanes)),
        parts_(flow.group->shape.frames, shares * static_cast<int>(terms.size()), 1, flow.limits),
        totals_(parts_.frames, static_cast<int>(terms.size()), 1, flow.limits) {
    if (terms.empty()) {
      return;
    }
    Builder& builder = flow.builder;
    parts_.memory = flow.group->recycle(parts_.words());
    totals_.memory = flow.group->recycle(totals_.words());
    for_each_cell(
        builder, {parts_.frames, flow.frames, shares, of_bins}, [&](Int frame, Int share) {
          std::map<Quantity, Mutable<float>> sums;
          for (const auto& entry : terms) {
            places_[entry.first] = static_cast<int>(sums.size());
            sums[entry.first] = builder.variable<float>("sum", 0);
          }
          const Int first = of_bins ? share * run : share;
          if (before) {
            before(frame);
          }
          const auto add_terms = [&](bool is_inside) {
            builder.loop(
                "index", first, of_bins ? min(first + run, count) : Int(count),
                of_bins ? 1 : shares, [&](Int index) {
                  for (const auto& [quantity, term] : terms) {
                    sums[quantity].set(sums[quantity].get() + term(frame, index, is_inside));
                  }
                });
          };
          if (of_bins) {
            add_terms(true);
          } else {
            const Int start = flow.signal->window_start(flow.first_frame + frame);
            builder.when(
                flow.signal->is_interior(start, start + (count - 1)), [&] { add_terms(true); },
                [&] { add_terms(false); });
          }
          for (const auto& [quantity, sum] : sums) {
            parts_.store(frame, share + places_[quantity] * shares, {sum.get(), 0});
          }
        });
    flow.group->barrier();
    for_each_cell(
        builder, {parts_.frames, flow.frames, totals_.values, true}, [&](Int frame, Int place) {
          const Mutable<float> sum = builder.variable<float>("total", 0);
          builder.loop("share", place * shares, (place + 1) * shares, 1,
                       [&](Int share) { sum.set(sum.get() + parts_.load(frame, share).re); });
          totals_.store(frame, place, {sum.get(), 0});
        });
    flow.group->barrier();
  }

  [[nodiscard]] Float total(Quantity quantity, Int frame) const {
    return totals_.load(frame, places_.at(quantity)).re;
  }
  [[nodiscard]] Float part(Quantity quantity, Int frame, Int share) const {
    return parts_.load(frame, share + places_.at(quantity) * shares).re;
  }

  /// Odd, which keeps a warp's shares in different banks.
  int run;
  int shares;

 private:
  Sheet parts_;
  Sheet totals_;
  std::map<Quantity, int> places_;
};

class Describer {
 public:
  Describer(Flow& flow, const stage::Describe& own)
      : builder_(flow.builder), own_(own), count_(static_cast<int>(own.frequencies.size())) {
    if (own.any_spectral() || own.takes_magnitudes || !own.filters.empty()) {
      bins_ = flow.gather();
    }
    builder_.comment("The sums that the descriptors are made of");
    if (own.bin_hertz == 0 || own.spectral_rolloff) {
      hertz_ = builder_.table(own.frequencies);
    }
    of_bins_.emplace(flow, count_, true, terms_of_bins());
    of_samples_.emplace(flow, own.samples.n_fft, false, terms_of_samples(flow));
    if (own.spectral_bandwidth) {
      Float center;
      const FrameSums::Term spread = [&](Int frame, Int bin, bool) {
        const Float gap = abs(hertz(bin) - center) * literal(1 / own_.widest_gap());
        return magnitude(frame, bin) * power_of(gap, own_.bandwidth_power);
      };
      of_gaps_.emplace(flow, count_, true, std::map{std::pair{Quantity::spread, spread}},
                       [&](Int frame) { center = centroid(frame); });
    }
    if (!own.filters.empty()) {
      filtered_ = Filterbank(*flow.group, own.filters).apply_tables(*bins_, flow.frames);
    }
  }

  [[nodiscard]] Float value(Int frame, Int row) const {
    const Mutable<float> result = builder_.variable<float>("descriptor", 0);
    int first = 0;
    const auto add_rows = [&](int rows, const std::function<Float(Int own_row)>& value_in) {
      if (rows > 0) {
        builder_.when(row >= first && row < first + rows,
                      [&] { result.set(value_in(row - first)); });
      }
      first += rows;
    };
    const auto add_row = [&](bool is_wanted, const std::function<Float()>& only_value) {
      add_rows(is_wanted ? 1 : 0, [&](Int) { return only_value(); });
    };
    const stage::Frame& samples = own_.samples;
    add_row(own_.rms, [&] {
      return own_.takes_magnitudes ? sqrt(of_bins_->total(Quantity::squares, frame))
                                   : sqrt(of_samples_->total(Quantity::squares, frame) *
                                          literal(std::pow(samples.window[0], 2) / samples.n_fft));
    });
    add_row(own_.zero_crossing_rate, [&] {
      return of_samples_->total(Quantity::crossings, frame) / literal(samples.n_fft);
    });
    add_row(own_.spectral_centroid, [&] { return centroid(frame); });
    add_row(own_.spectral_bandwidth, [&] {
      const Float spread = of_gaps_->total(Quantity::spread, frame);
      return power_of(own_.bandwidth_norm ? per_total(spread, frame) : spread,
                      1 / own_.bandwidth_power) *
             literal(own_.widest_gap());
    });
    add_row(own_.spectral_rolloff, [&] { return rolloff(frame); });
    add_row(own_.spectral_flatness, [&] {
      const Float share = literal(1.0 / count_);
      return exp2(of_bins_->total(Quantity::octaves, frame) * share) /
             (of_bins_->total(Quantity::floored, frame) * share);
    });
    add_rows(own_.own_rows() - first, [&](Int band) { return contrast(frame, band); });
    add_rows(static_cast<int>(own_.filters.size()),
             [&](Int band) { return filtered_(frame, band); });
    return result.get();
  }

 private:
  [[nodiscard]] Float stored(Int frame, Int bin) const { return bins_->load(frame, bin).re; }
  [[nodiscard]] Float as_magnitude(Float x) const { return own_.takes_magnitudes ? x : sqrt(x); }
  [[nodiscard]] Float magnitude(Int frame, Int bin) const {
    return as_magnitude(stored(frame, bin));
  }
  [[nodiscard]] Float hertz(Int bin) const {
    return own_.bin_hertz == 0 ? hertz_[bin] : convert<float>(bin) * literal(own_.bin_hertz);
  }
  [[nodiscard]] Float per_total(Float sum, Int frame) const {
    const Float total = of_bins_->total(Quantity::total, frame);
    return sum / select(equal(total, 0), Float(1), total);
  }
  [[nodiscard]] Float centroid(Int frame) const {
    return per_total(of_bins_->total(Quantity::moment, frame), frame).named("centroid");
  }

  [[nodiscard]] std::map<Quantity, FrameSums::Term> terms_of_bins() const {
    std::map<Quantity, FrameSums::Term> terms;
    if (own_.rms && own_.takes_magnitudes) {
      terms[Quantity::squares] = [this](Int frame, Int bin, bool) {
        const Bool is_end = equal(bin, 0) || equal(bin * 2, own_.n_fft);
        const Float x = stored(frame, bin);
        return x * x * select(is_end, Float(1), 2) * literal(own_.share_of(0));
      };
    }
    if (own_.spectral_centroid || own_.spectral_bandwidth || own_.spectral_rolloff) {
      terms[Quantity::total] = [this](Int frame, Int bin, bool) { return magnitude(frame, bin); };
      terms[Quantity::moment] = [this](Int frame, Int bin, bool) {
        return magnitude(frame, bin) * hertz(bin);
      };
    }
    if (own_.spectral_flatness) {
      const auto floored = [this](Int frame, Int bin, bool) {
        const double exponent = own_.flatness_power / (own_.takes_magnitudes ? 1 : 2);
        return at_least(power_of(stored(frame, bin), exponent), literal(own_.flatness_floor));
      };
      terms[Quantity::floored] = floored;
      terms[Quantity::octaves] = [=](Int frame, Int bin, bool) {
        return log2(floored(frame, bin, true));
      };
    }
    return terms;
  }

  [[nodiscard]] std::map<Quantity, FrameSums::Term> terms_of_samples(const Flow& flow) const {
    std::map<Quantity, FrameSums::Term> terms;
    const auto sample = [&flow](Int frame, Int index, bool is_inside, bool repeats_ends) {
      const Int position = flow.signal->window_start(flow.first_frame + frame) + index;
      return is_inside
                 ? flow.signal->interior_sample(position)
                 : flow.signal->sample(repeats_ends ? max(min(position, flow.extent.length - 1), 0)
                                                    : position);
    };
    if (own_.rms && !own_.takes_magnitudes) {
      terms[Quantity::squares] = [sample](Int frame, Int index, bool is_inside) {
        const Float x = sample(frame, index, is_inside, false);
        return x * x;
      };
    }
    if (own_.zero_crossing_rate) {
      terms[Quantity::crossings] = [sample, this](Int frame, Int index, bool is_inside) {
        const auto is_below = [&](Int at) {
          return select(sample(frame, at, is_inside, true) < literal(-own_.crossing_threshold),
                        Float(1), 0);
        };
        return abs(is_below(index) - is_below(max(index - 1, 0)));
      };
    }
    return terms;
  }

  /// Skips whole runs, and then the bins of one.
  [[nodiscard]] Float rolloff(Int frame) const {
    const Float total = of_bins_->total(Quantity::total, frame);
    const Mutable<float> left = builder_.variable("left", total * literal(own_.roll_percent));
    const auto skip = [&](Int first, Int last, const std::function<Float(Int)>& term) {
      const Mutable<int> place = builder_.variable("place", first);
      builder_.loop("skipped", first, last, 1, [&](Int index) {
        const Float x = term(index);
        const Bool goes_on = equal(place.get(), index) && x < left.get();
        left.set(left.get() - select(goes_on, x, 0));
        place.set(place.get() + select(goes_on, Int(1), 0));
      });
      return place.get();
    };
    const Int first = of_bins_->run * skip(0, of_bins_->shares - 1, [&](Int share) {
                        return of_bins_->part(Quantity::total, frame, share);
                      });
    const Int bin = skip(first, min(first + of_bins_->run, count_) - 1,
                         [&](Int index) { return magnitude(frame, index); });
    return select(is_nan(total), total, hertz_[bin]);
  }

  /// Finds the last value that belongs to the end bit by bit, since a thread has no room to sort.
  [[nodiscard]] Float mean_of_ends(Int frame, Int first, Int bins, Int ends, Bool of_valley) const {
    const Int flips = select(of_valley, Int(0x7FFFFFFF), 0);
    const auto key = [&](Int bin) { return bitcast<int>(abs(stored(frame, bin))) ^ flips; };
    const Mutable<int> last = builder_.variable<int>("last_key", 0);
    builder_.loop("bit", 0, 31, 1, [&](Int bit) {
      const Int trial = last.get() | (Int(1) << (30 - bit));
      const Mutable<int> count = builder_.variable<int>("count", 0);
      builder_.loop("bin", first, first + bins, 1, [&](Int bin) {
        count.set(count.get() + select(key(bin) >= trial, Int(1), 0));
      });
      last.set(select(count.get() >= ends, trial, last.get()));
    });
    const Float border = as_magnitude(bitcast<float>(last.get() ^ flips));
    const Mutable<float> sum = builder_.variable<float>("sum", 0);
    const Mutable<int> ties = builder_.variable("ties", ends);
    builder_.loop("bin", first, first + bins, 1, [&](Int bin) {
      const Bool is_beyond = key(bin) > last.get();
      sum.set(sum.get() + select(is_beyond, magnitude(frame, bin), 0));
      ties.set(ties.get() - select(is_beyond, Int(1), 0));
    });
    return fma(convert<float>(ties.get()), border, sum.get()) / convert<float>(ends);
  }

  [[nodiscard]] Float contrast(Int frame, Int row) const {
    std::vector<int> fields;
    for (const stage::Describe::Band& band : own_.bands) {
      fields.insert(fields.end(), {band.first_bin, band.bins, band.ends});
    }
    const int bands = static_cast<int>(own_.bands.size());
    const ir::Memory<int> band = builder_.table(fields) + row % bands * 3;
    const auto end = [&](Bool of_valley) {
      return mean_of_ends(frame, band[0], band[1], band[2], of_valley);
    };
    if (own_.contrast_scale == ContrastScale::parts) {
      return end(row >= bands);
    }
    const Float peak = end(false);
    const Float valley = end(true);
    const Float least = literal(stage::Describe::kLeastContrastPart);
    return own_.contrast_scale == ContrastScale::linear
               ? peak - valley
               : log2(at_least(peak, least) / at_least(valley, least)) *
                     literal(10 * std::numbers::ln2 / std::numbers::ln10);
  }

  Builder& builder_;
  const stage::Describe& own_;
  int count_;
  Floats hertz_;
  std::optional<Sheet> bins_;
  std::optional<FrameSums> of_bins_;
  std::optional<FrameSums> of_samples_;
  std::optional<FrameSums> of_gaps_;
  std::function<Float(Int frame, Int band)> filtered_;
};

}  // namespace

void describe_frames(Flow& flow, const stage::Describe& own) {
  flow.read_from(own.facts(flow.values).values.count,
                 [describer = std::make_shared<Describer>(flow, own)](Int frame, Int row) {
                   return Complex{describer->value(frame, row), 0};
                 });
}

}  // namespace hopsize::gpu
