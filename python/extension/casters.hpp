#pragma once

// The library's argument types as the package spells them, so that its functions bind as they are.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "options.hpp"
#include "plan/names.hpp"

namespace hopsize::python {

/// Up to three numbers, as the last axes of a Shape.
inline Shape last_axes(const nb::tuple& numbers, std::int64_t missing) {
  Shape shape = {missing, missing, missing};
  for (std::size_t axis = 0; axis < numbers.size(); ++axis) {
    shape.at(shape.size() - numbers.size() + axis) = nb::cast<std::int64_t>(numbers[axis]);
  }
  return shape;
}

/// From (address, dtype, shape, strides or None if dense, on a GPU, owner).
template <class Array>
Array to_view(const nb::tuple& record) {
  Array view = {.data = reinterpret_cast<void*>(nb::cast<std::uintptr_t>(record[0])),
                .type = detail::from_name<DataType>(nb::cast<std::string_view>(record[1]), "dtype"),
                .shape = last_axes(nb::borrow<nb::tuple>(record[2]), 1),
                .memory = nb::cast<bool>(record[4]) ? Memory::device : Memory::host};
  if (!record[3].is_none()) {
    view.strides = last_axes(nb::borrow<nb::tuple>(record[3]), 0);
  }
  return view;
}

inline RunOptions to_run_options(const std::pair<int, std::uintptr_t>& how) {
  return {.threads = how.first, .stream = reinterpret_cast<void*>(how.second)};
}

inline Peaks to_peaks(const std::pair<View, View>& views) { return {views.first, views.second}; }

inline Ragged to_ragged(const std::vector<std::int64_t>& lengths) { return {.lengths = lengths}; }

inline Ending to_ending(const std::optional<std::int64_t>& stream) { return {.stream = stream}; }

inline MagnitudeScale to_scale(const bool& is_log) {
  return is_log ? MagnitudeScale::log : MagnitudeScale::linear;
}

inline StreamOptions to_chunks(const std::tuple<std::int64_t, std::string_view, bool>& record) {
  const auto [streams, dtype, on_gpu] = record;
  return {streams, detail::from_name<DataType>(dtype, "dtype"),
          on_gpu ? Memory::device : Memory::host};
}

template <class Options>
Options to_options(const nb::dict& keywords) {
  return read_options<Options>(keywords);
}

template <auto convert>
struct CastBy;

/// Takes what `convert` takes. It runs before a call releases the lock, and may throw.
template <class To, class From, To (*convert)(const From&)>
struct CastBy<convert> : nb::detail::make_caster<From> {
  template <class>
  using Cast = To;

  explicit operator To() { return convert(this->operator nb::detail::cast_t<From&>()); }
};

}  // namespace hopsize::python

#define HOPSIZE_CAST(Type, convert)                   \
  template <>                                         \
  struct nanobind::detail::type_caster<hopsize::Type> \
      : hopsize::python::CastBy<&hopsize::python::convert> {}
HOPSIZE_CAST(View, to_view<hopsize::View>);
HOPSIZE_CAST(ConstView, to_view<hopsize::ConstView>);
HOPSIZE_CAST(RunOptions, to_run_options);
HOPSIZE_CAST(Peaks, to_peaks);
HOPSIZE_CAST(Ragged, to_ragged);
HOPSIZE_CAST(Ending, to_ending);
HOPSIZE_CAST(MagnitudeScale, to_scale);
HOPSIZE_CAST(StreamOptions, to_chunks);
HOPSIZE_CAST(PeakOptions, to_options<hopsize::PeakOptions>);
#undef HOPSIZE_CAST
