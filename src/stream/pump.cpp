#include "stream/pump.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/views.hpp"
#include "plan/checks.hpp"
#include "plan/names.hpp"

namespace hopsize::detail {
namespace {

using std::int64_t;

/// Calls visit(rows) for each longest run of streams that are `alike` to its first.
void for_each_run(const Rows& all, const auto& alike, const auto& visit) {
  for (Rows run = {all.first, 0}; run.first < all.first + all.count; run.first += run.count) {
    run.count = 1;
    while (run.first + run.count < all.first + all.count &&
           alike(run.first, run.first + run.count)) {
      ++run.count;
    }
    visit(run);
  }
}

/// Checks the options on the way. A long chunk is taken in slices, which bounds the history.
int64_t slice_for(const Engine& engine, const StreamOptions& chunks, int64_t width, int64_t kept) {
  constexpr int64_t kElements = 1 << 20;
  constexpr int64_t kLeastInStream = 1 << 10;
  require_between("streams", chunks.streams, 1, kMaxStreams);
  require_known(chunks.memory, "the chunks' memory");
  require(engine.is_gpu() || chunks.memory == Memory::host,
          "the chunks are in device memory; a stream on the CPU needs host memory");
  const int64_t slice = ceil_div(std::max(kElements / chunks.streams, kLeastInStream), width);
  require(kept + slice <= kMaxHistory / width / chunks.streams, "streams=", chunks.streams,
          " that each keep ", kept + slice, " times ", width, " values must keep at most ",
          kMaxHistory, " in all");
  return slice;
}

void require_one_each(const char* name, std::span<const int64_t> values, int64_t streams) {
  require(values.empty() || std::ssize(values) == streams, name, " has ", values.size(),
          " values; it must have one for each of the ", streams, " streams");
}

void require_room(const View& out, int64_t results) {
  require(out.shape[1] >= results, "out has room for ", out.shape[1], " results; this call gives ",
          results);
}

}  // namespace

Pump::Pump(Engine& engine, const StreamOptions& chunks, DataType type, const Sizes& sizes)
    : rules_(engine),
      type_(type),
      memory_(chunks.memory),
      sizes_(sizes),
      slice_(slice_for(engine, chunks, sizes.width, sizes.kept)),
      history_(engine, memory_, type, {chunks.streams, sizes.kept + slice_, sizes.width},
               sizes.kept),
      progress_(chunks.streams) {}

void Pump::rehearse(const Progress& stream, DataType out_type, int64_t values) {
  const Shape in_shape = {1, stream.held(), sizes_.width};
  const Shape out_shape = {1, stream.due, values};
  const std::vector<double> zeros(ceil_div(element_count(in_shape) * size_of(type_), 8));
  std::vector<double> results(ceil_div(element_count(out_shape) * size_of(out_type), 8));
  const detail::Arena::Use use(arena_);
  compute({.streams = {&stream, 1},
           .items = {zeros.data(), type_, in_shape},
           .out = {results.data(), out_type, out_shape, {element_count(out_shape), 1, stream.due}},
           .how = kOnThisThread});
  arena_.settle();
}

const Progress& Pump::progress(int64_t stream) const {
  require_between("stream", stream, 0, streams() - 1);
  require(!progress_[stream].is_broken, "stream ", stream,
          " lost part of its clip in a call that failed or was interrupted; reset it first");
  return progress_[stream];
}

Rows Pump::rows_of(std::optional<int64_t> stream) const {
  require_between("stream", stream.value_or(0), 0, streams() - 1);
  return stream ? Rows{*stream, 1} : Rows{0, streams()};
}

int64_t Pump::due(int64_t items, int64_t stream) const {
  const Progress& now = progress(stream);
  require_between("a chunk's length", items, 0, kMaxElements / sizes_.growth - now.pushed);
  return ready(std::min(now.pushed + items, sizes_.wanted)) - now.given;
}

int64_t Pump::tail(int64_t stream, std::optional<int64_t> length) const {
  const Progress& now = progress(stream);
  require(!length || (*length >= now.given && *length <= kMaxElements),
          "length=", length.value_or(0), " must be from the ", now.given,
          " samples already given to ", kMaxElements);
  return length.value_or(total(now.pushed)) - now.given;
}

ConstView Pump::chunk(const char* name, const ConstView& array) const {
  const ConstView checked = rules_.input(name, array);
  require_type(name, array.type, {type_});
  require(array.memory == memory_ || element_count(array.shape) == 0, name, " is in ",
          name_of(array.memory), " memory; the stream was made for ", name_of(memory_), " memory");
  return checked;
}

void Pump::advance(const Rows& rows, const auto& steps) {
  try {
    steps();
  } catch (...) {
    std::fill_n(progress_.begin() + rows.first, rows.count, Progress{.is_broken = true});
    throw;
  }
}

int64_t Pump::push(std::initializer_list<ConstView> parts, const View& out, const Ragged& ragged,
                   const RunOptions& how) {
  check(how);
  require_one_each("lengths", ragged.lengths, streams());
  require_one_each("counts", ragged.counts, streams());
  const int64_t items = parts.begin()->shape[1];
  int64_t longest = 0;
  for (int64_t stream = 0; stream < streams(); ++stream) {
    const int64_t length = ragged.lengths.empty() ? items : ragged.lengths[stream];
    require(length >= 0 && length <= items, "lengths[", stream, "]=", length,
            " must be from 0 to the chunk's ", items);
    require_room(out, due(length, stream));
    longest = std::max(longest, length);
    progress_[stream].written = 0;
  }
  for (const ConstView& part : parts) {
    rules_.require_apart("out", out, "the chunk", part);
  }

  const Rows all = rows_of({});
  advance(all, [&] {
    for (int64_t first = 0; first < longest; first += slice_) {
      take_in(parts, ragged.lengths, first, how);
      give(all, out, how);
      forget(how);
    }
  });
  return report(all, ragged.counts);
}

int64_t Pump::finish(const View& out, const Ending& ending, std::optional<int64_t> length,
                     const RunOptions& how) {
  check(how);
  const Rows rows = rows_of(ending.stream);
  require_one_each("counts", ending.counts, rows.count);
  for (int64_t stream = rows.first; stream < rows.first + rows.count; ++stream) {
    progress_[stream].due = tail(stream, length);
    progress_[stream].written = 0;
    require_room(out, progress_[stream].due);
  }
  advance(rows, [&] { give(rows, out, how); });
  const int64_t most = report(rows, ending.counts);
  reset(ending.stream);
  return most;
}

void Pump::reset(std::optional<int64_t> stream) {
  const Rows rows = rows_of(stream);
  std::fill_n(progress_.begin() + rows.first, rows.count, Progress{});
}

void Pump::take_in(std::initializer_list<ConstView> parts, std::span<const int64_t> lengths,
                   int64_t first, const RunOptions& how) {
  const auto incoming = [&](int64_t stream) {
    const int64_t length = lengths.empty() ? parts.begin()->shape[1] : lengths[stream];
    return std::clamp<int64_t>(length - first, 0,
                               std::min(slice_, sizes_.wanted - progress_[stream].pushed));
  };
  const auto same_copy = [&](int64_t a, int64_t b) {
    return progress_[a].held() == progress_[b].held() && incoming(a) == incoming(b);
  };
  for_each_run(rows_of({}), same_copy, [&](const Rows& rows) {
    const int64_t items = incoming(rows.first);
    Shape place = {rows.first, progress_[rows.first].held(), 0};
    for (const ConstView& part : parts) {
      history_.write(
          place, part_of(part, {rows.first, first, 0}, {rows.count, items, part.shape[2]}), how);
      place[2] += part.shape[2];
    }
    for (Progress& stream : std::span(progress_).subspan(rows.first, rows.count)) {
      stream.pushed += items;
      stream.due = ready(stream.pushed) - stream.given;
    }
  });
}

void Pump::give(const Rows& all, const View& out, const RunOptions& how) {
  const detail::Arena::Use use(arena_);
  const auto same_job = [&](int64_t a, int64_t b) {
    return progress_[a].written == progress_[b].written && alike(progress_[a], progress_[b]);
  };
  for_each_run(all, same_job, [&](const Rows& rows) {
    const std::span streams = std::span(progress_).subspan(rows.first, rows.count);
    const int64_t due = std::ranges::max(streams, {}, &Progress::due).due;
    if (due == 0) {
      return;
    }
    compute({.first_stream = rows.first,
             .streams = streams,
             .items = history_.items(rows, std::ranges::max(streams, {}, &Progress::held).held()),
             .out = part_of(out, {rows.first - all.first, streams[0].written, 0},
                            {rows.count, due, out.shape[2]}),
             .how = how});
    for (Progress& stream : streams) {
      stream.given += stream.due;
      stream.written += stream.due;
    }
  });
}

void Pump::forget(const RunOptions& how) {
  const auto spent = [&](int64_t stream) {
    const Progress& now = progress_[stream];
    return std::clamp<int64_t>(first_needed(now.given) - now.origin, 0, now.held());
  };
  const auto same_move = [&](int64_t a, int64_t b) {
    return spent(a) == spent(b) && progress_[a].held() == progress_[b].held();
  };
  for_each_run(rows_of({}), same_move, [&](const Rows& rows) {
    const int64_t count = spent(rows.first);
    if (count > 0) {
      history_.drop(rows, count, progress_[rows.first].held() - count, how);
    }
    for (Progress& stream : std::span(progress_).subspan(rows.first, rows.count)) {
      stream.origin += count;
    }
  });
}

int64_t Pump::report(const Rows& rows, std::span<int64_t> counts) {
  const std::span streams = std::span(progress_).subspan(rows.first, rows.count);
  if (!counts.empty()) {
    std::ranges::transform(streams, counts.begin(), &Progress::written);
  }
  return std::ranges::max(streams, {}, &Progress::written).written;
}

}  // namespace hopsize::detail
