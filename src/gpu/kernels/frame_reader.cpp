#include "gpu/kernels/frame_reader.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "gpu/kernels/column_window.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {

PaddedSignal::PaddedSignal(Builder& builder, const stage::Frame& plan, DataType type,
                           const Limits& limits, Int clip_index, const Clip& clip)
    : plan_(plan),
      signal_(builder, "signal", ir::Space::input, {type}, limits),
      first_start_(builder.parameter("first_start")),
      row_(signal_.index(clip_index, 0, 0)),
      step_(type == DataType::complex64 ? 2 : 1),
      clip_(clip) {}

PaddedSignal PaddedSignal::from(Int frame, const Tensor* other, Int row) const {
  PaddedSignal later = *this;
  later.first_start_ = window_start(frame);
  if (other != nullptr) {
    later.signal_ = *other;
    later.row_ = row;
  }
  return later;
}

Bool PaddedSignal::is_interior(Int lowest, Int highest) const {
  return lowest >= (plan_.preemphasis == 0 ? 0 : 1) && highest < clip_.stored;
}

Float PaddedSignal::interior_sample(Int position) const {
  const Float x = signal_.load(row_ + position * step_);
  return fma(signal_.load(row_ + position * step_ + -step_), literal(-plan_.preemphasis), x);
}

Int PaddedSignal::fold_into_clip(Int position) const {
  const Int last = clip_.length - 1;
  if (plan_.pad_mode == PadMode::constant) {
    return select(position <= last, position, -1);
  }
  if (plan_.pad_mode == PadMode::edge) {
    return max(min(position, last), 0);
  }
  const int repeat = plan_.pad_mode == PadMode::symmetric ? 1 : 0;
  const Int period = max((last + repeat) * 2, 1);
  const Int phase = select(position < 0, -position - repeat, position) % period;
  return select(phase <= last, phase, period - repeat - phase);
}

Float PaddedSignal::stored_or_zero(Int position) const {
  const Bool is_stored = position >= 0 && position < clip_.stored;
  return select(is_stored, signal_.load(row_ + select(is_stored, position, 0) * step_), 0);
}

Float PaddedSignal::sample(Int position) const {
  const Int folded = fold_into_clip(position);
  const Float x = stored_or_zero(folded);
  return fma(stored_or_zero(folded - 1), literal(-plan_.preemphasis), x);
}

namespace {

/// [frame of the thread][row].
using Columns = std::vector<std::vector<Float>>;

Int slot_of(const TileShape& shape, Int team, Int own) {
  return team + own * (shape.frames / shape.frames_per_thread);
}

/// Parts that wait for their turn lie in registers, which a loop cannot index.
void for_each_column_item(Group& group, const ItemBody& body) {
  Builder& builder = group.builder;
  const int items = group.shape.column_items();
  for_each_step(builder, builder.thread_id(), items, builder.threads(),
                group.shape.parts_take_turns ? items : 1, body);
}

/// One thread's column of a few consecutive frames.
class ColumnReader {
 public:
  ColumnReader(Group& group, const stage::Frame& plan, const PaddedSignal& signal, Int first_frame,
               Int item)
      : group_(group),
        plan_(plan),
        signal_(signal),
        columns_(group.shape.columns()),
        first_row_(plan.window_offset / columns_),
        end_row_((plan.window_offset + plan.win_length() - 1) / columns_ + 1),
        team_(item / columns_),
        column_((item % columns_).named("column")),
        frame_((first_frame + team_ * frames()).named("frame")) {}

  [[nodiscard]] int frames() const { return group_.shape.frames_per_thread; }
  [[nodiscard]] int rows() const { return group_.shape.column_height(); }
  [[nodiscard]] int first_row() const { return first_row_; }
  [[nodiscard]] const PaddedSignal& signal() const { return signal_; }
  [[nodiscard]] Int frame() const { return frame_; }
  [[nodiscard]] Int column() const { return column_; }
  [[nodiscard]] Int slot(Int own) const { return slot_of(group_.shape, team_, own); }
  /// A row's place in the window.
  [[nodiscard]] Int window_index(int row) const {
    return column_ + (row * columns_ - plan_.window_offset);
  }

  /// Zero outside the window, whatever lies there.
  [[nodiscard]] Float masked(int row, Float x) const {
    const int begin = row * columns_ - plan_.window_offset;
    if (row < first_row_ || row >= end_row_) {
      return 0;
    }
    const int room = plan_.win_length() - begin;
    return select((begin >= 0 ? Bool(true) : column_ >= -begin) &&
                      (room >= columns_ ? Bool(true) : column_ < room),
                  x, 0);
  }

  [[nodiscard]] std::vector<Float> window() const {
    return column_window(group_, column_, first_row_, end_row_, [&](int sample) {
      const int index = sample - plan_.window_offset;
      return index >= 0 && index < plan_.win_length() ? plan_.window[index] : 0;
    });
  }

  /// The samples `delay` before the column's own. Overlapping frames share their loads.
  [[nodiscard]] Columns load(int delay) const {
    Builder& builder = group_.builder;
    const Int origin = (signal_.window_start(frame_) + window_index(0) + -delay).named("origin");
    std::map<int, Sample> samples;
    for (int own = 0; own < frames(); ++own) {
      for (int row = first_row_; row < end_row_; ++row) {
        if (!samples.contains(offset(own, row))) {
          samples[offset(own, row)] = {builder.variable<float>("sample", 0), own, row};
        }
      }
    }
    builder.when(
        signal_.is_interior(origin + samples.begin()->first, origin + samples.rbegin()->first),
        [&] {
          for (const auto& [distance, sample] : samples) {
            sample.value.set(signal_.interior_sample(origin + distance));
          }
        },
        [&] { load_at_edge(origin, samples); });
    std::map<int, Float> values;
    for (const auto& [distance, sample] : samples) {
      values[distance] = sample.value.get().named("x");
    }
    Columns columns(frames(), std::vector<Float>(rows()));
    for (int own = 0; own < frames(); ++own) {
      for (int row = first_row_; row < end_row_; ++row) {
        columns[own][row] = values[offset(own, row)];
      }
    }
    return columns;
  }

 private:
  struct Sample {
    Mutable<float> value;
    int own = 0;
    int row = 0;
  };

  template <class Index>
  [[nodiscard]] Index offset(Index own, Index row) const {
    return own * plan_.hop + row * columns_;
  }

  /// Padding is rare and long-winded, so it runs as a loop, through the thread's own cells. That
  /// doubles a tile's time, so a short column is written out where a single clip would notice.
  void load_at_edge(Int origin, const std::map<int, Sample>& samples) const {
    if (std::ssize(samples) <= (group_.limits.quick_launches ? 28 : 1)) {
      for (const auto& [distance, sample] : samples) {
        sample.value.set(signal_.sample(origin + distance));
      }
      return;
    }
    // Where parts take turns, a thread has only the real parts' cells, and the first may be joined.
    const bool has_all = !group_.shape.parts_take_turns;
    const int room = has_all ? rows() : group_.shape.rows() - 1;
    for (int row = first_row_; row < end_row_; row += room) {
      load_through_cells(origin, samples, row, std::min(room, end_row_ - row), has_all ? row : 1);
    }
  }

  void load_through_cells(Int origin, const std::map<int, Sample>& samples, int first_row,
                          int row_count, int first_place) const {
    const int cells = frames() * row_count;
    const auto cell_of = [&](Int own, Int row) {
      return group_.sample_cell(slot(own), row + first_place, column_);
    };
    // Loads wait for earlier stores.
    const int batch = std::min(copies(group_.limits, 8), cells);
    group_.builder.loop("first_cell", 0, cells, batch, [&](Int first) {
      std::vector<std::pair<Floats, Float>> loaded;
      for (int step = 0; step < batch; ++step) {
        const Int cell = cells % batch == 0 ? first + step : min(first + step, cells - 1);
        const Int own = cell / row_count;
        const Int row = cell % row_count;
        loaded.emplace_back(cell_of(own, row),
                            signal_.sample(origin + offset(own, row + first_row)));
      }
      for (const auto& [cell, value] : loaded) {
        cell.store(0, value);
      }
    });
    for (const auto& [distance, sample] : samples) {
      if (sample.row >= first_row && sample.row < first_row + row_count) {
        sample.value.set(cell_of(sample.own, sample.row - first_row)[0]);
      }
    }
  }

  Group& group_;
  const stage::Frame& plan_;
  const PaddedSignal& signal_;
  int columns_;
  int first_row_;
  int end_row_;
  Int team_;
  Int column_;
  Int frame_;
};

using ReaderBody = std::function<void(const ColumnReader&)>;
using ReaderLoop = std::function<void(const ReaderBody&)>;

/// Each frame's least-squares line. Sums are taken about the frame's first sample, and the mean is
/// kept in two parts, so that a large offset costs no accuracy.
class Trends {
 public:
  Trends(Group& group, const stage::Frame& plan, const ReaderLoop& for_each_reader)
      : length_(plan.win_length()),
        is_linear_(plan.detrend == Detrend::linear && length_ > 1),
        frames_(group.shape.frames),
        stride_(group.shape.columns() | 1),
        pivots_(group.allocate(frames_)),
        sums_(group.allocate((is_linear_ ? 2 : 1) * frames_ * stride_)) {
    group.builder.comment("Each frame's trend");
    for_each_reader([&](const ColumnReader& reader) {
      const PaddedSignal& signal = reader.signal();
      const Columns x = reader.load(0);
      for (int own = 0; own < reader.frames(); ++own) {
        const Float pivot = signal.sample(signal.window_start(reader.frame() + own));
        group.builder.when(equal(reader.column(), 0),
                           [&] { pivots_.store(reader.slot(own), pivot); });
        store_column_sums(reader, own, x[own], pivot);
      }
    });
    group.barrier();
    sum_rows(group.builder, sums_, (is_linear_ ? 2 : 1) * frames_, group.shape.columns(), stride_,
             [&] { group.barrier(); });
  }

  void remove(const ColumnReader& reader, int delay, Columns& x) const {
    for (int own = 0; own < reader.frames(); ++own) {
      const Int slot = reader.slot(own);
      const Float pivot = pivots_[slot];
      const Float excess = sums_[slot * stride_] * literal(1 / length_);
      const Float mean = (pivot + excess).named("mean");
      const Float rest = (pivot - mean) + excess;
      const Float slope = is_linear_ ? sums_[(slot + frames_) * stride_] *
                                           literal(12 / (length_ * (length_ * length_ - 1)))
                                     : 0;
      for (int row = 0; row < reader.rows(); ++row) {
        x[own][row] = (x[own][row] - mean) - fma(slope, from_middle(reader, row, delay), rest);
      }
    }
  }

 private:
  [[nodiscard]] Float from_middle(const ColumnReader& reader, int row, int delay) const {
    return ir::convert<float>(reader.window_index(row)) - literal((length_ - 1) / 2 + delay);
  }

  void store_column_sums(const ColumnReader& reader, int own, const std::vector<Float>& x,
                         Float pivot) const {
    std::vector<Float> terms;
    std::vector<Float> moments;
    for (int row = 0; row < reader.rows(); ++row) {
      terms.push_back(reader.masked(row, x[row] - pivot));
      moments.push_back(terms.back() * from_middle(reader, row, 0));
    }
    const Int cell = reader.slot(own) * stride_ + reader.column();
    sums_.store(cell, sum_of(terms));
    if (is_linear_) {
      sums_.store(cell + frames_ * stride_, sum_of(moments));
    }
  }

  double length_;
  bool is_linear_;
  int frames_;
  int stride_;
  Floats pivots_;
  Floats sums_;
};

/// The difference comes first: it is nearly exact, where the usual form would cancel. A frame's
/// mean cancels in it, so `mean` need only be taken from the earlier sample.
void emphasize(const ColumnReader& reader, const stage::Frame& plan, const Trends* mean,
               Columns earlier, Columns& x) {
  const int first_row = reader.first_row();
  for (int own = 0; own < reader.frames(); ++own) {
    Float& first = earlier[own][first_row];
    first = select(equal(reader.window_index(first_row), 0), x[own][first_row], first);
  }
  Columns centered = earlier;
  if (mean != nullptr) {
    mean->remove(reader, 0, centered);
  }
  for (int own = 0; own < reader.frames(); ++own) {
    for (int row = first_row; row < reader.rows(); ++row) {
      x[own][row] = fma(centered[own][row], literal(1 - plan.frame_preemphasis),
                        x[own][row] - earlier[own][row]);
    }
  }
}

}  // namespace

void for_each_column(Group& group, const stage::Frame& plan, const PaddedSignal& signal,
                     Int first_frame, Int live_frames, const ColumnBody& body) {
  const int items = group.shape.column_items();
  const ReaderLoop for_each_reader = [&](const ReaderBody& read) {
    for_each_column_item(group, [&](Int item) {
      const auto read_from = [&](const PaddedSignal& own) {
        const ColumnReader reader(group, plan, own, first_frame, item);
        group.builder.when(reader.frame() < live_frames, [&] { read(reader); });
      };
      if (signal.partner == nullptr) {
        read_from(signal);
        return;
      }
      group.builder.when(
          item < items / 2, [&] { read_from(signal); }, [&] { read_from(*signal.partner); });
    });
  };
  std::optional<Trends> trends;
  if (plan.detrend != Detrend::none) {
    trends.emplace(group, plan, for_each_reader);
  }
  group.builder.comment("Each thread takes one column of its frames");
  for_each_reader([&](const ColumnReader& reader) {
    const bool in_one_step = plan.detrend == Detrend::constant && plan.frame_preemphasis != 0;
    const auto detrended = [&](int delay) {
      Columns x = reader.load(delay);
      if (trends && !in_one_step) {
        trends->remove(reader, delay, x);
      }
      return x;
    };
    Columns x = detrended(0);
    if (plan.frame_preemphasis != 0) {
      group.builder.comment("Pre-emphasis, inside each frame");
      emphasize(reader, plan, in_one_step ? &*trends : nullptr, detrended(1), x);
    }
    group.builder.comment("The window");
    const std::vector<Float> window = reader.window();
    for (int own = 0; own < reader.frames(); ++own) {
      for (int row = 0; row < reader.rows(); ++row) {
        x[own][row] = reader.masked(row, x[own][row]);
      }
      body(reader.slot(own), reader.column(), x[own], window);
    }
  });
}

void for_each_own_column(Group& group, const std::function<void(Int, Int)>& body) {
  const TileShape& shape = group.shape;
  for_each_column_item(group, [&](Int item) {
    for (int own = 0; own < shape.frames_per_thread; ++own) {
      body(slot_of(shape, item / shape.columns(), own), item % shape.columns());
    }
  });
}

Int frame_in_slot(const TileShape& shape, Int slot) {
  const int teams = shape.frames / shape.frames_per_thread;
  return shape.frames_per_thread == 1 ? slot
                                      : slot % teams * shape.frames_per_thread + slot / teams;
}

}  // namespace hopsize::gpu
