// The operations on chunks. Lengths are an empty list unless streams are out of step.
// A stream takes only its options from a plan: the chunks decide where it runs.

#include <nanobind/stl/array.h>

#include "casters.hpp"
#include "operation.hpp"

namespace hopsize::python {
namespace {

using std::int64_t;

/// `due` is the member that counts the results of a push.
template <class Chunked>
nb::class_<Chunked> bind_common(nb::module_& module, const char* name, auto due) {
  return nb::class_<Chunked>(module, name)
      .def_prop_ro("latency", &Chunked::latency)
      .def("due", due)
      .def("due_in_step",
           [due](const Chunked& stream, int64_t items, int64_t streams) -> std::optional<int64_t> {
             const int64_t first = (stream.*due)(items, 0);
             for (int64_t other = 1; other < streams; ++other) {
               if ((stream.*due)(items, other) != first) {
                 return {};
               }
             }
             return first;
           })
      .def("push", &Chunked::push, WithoutLock())
      .def("reset", &Chunked::reset, nb::arg().none());
}

/// A constructor that takes an operation for its options.
template <class Chunked, class Options, class... Others>
void open_with(Chunked* self, const Operation& operation, const Others&... others) {
  new (self) Chunked(operation.options<Options>(), others...);
}

}  // namespace

void bind_streams(nb::module_& module) {
  const auto required = nb::arg();
  const auto optional = nb::arg().none();
  bind_common<Stream>(module, "Stream", &Stream::frames)
      .def("__init__",
           &open_with<Stream, AnalysisOptions, Device, StreamOptions, std::optional<int64_t>>,
           required, required, required, optional)
      .def("tail", &Stream::tail_frames)
      .def("finish", &Stream::finish, required, optional, required, WithoutLock());
  bind_common<ResampleStream>(module, "ResampleStream", &ResampleStream::samples)
      .def("__init__", &open_with<ResampleStream, ResampleOptions, Device, StreamOptions>)
      .def("tail", &ResampleStream::tail_samples)
      .def("finish", &ResampleStream::finish, required, optional, required, WithoutLock());
  bind_common<Col2ImStream>(module, "Col2ImStream", &Col2ImStream::samples)
      .def("__init__", &open_with<Col2ImStream, Col2ImOptions, int64_t, Device, StreamOptions>)
      .def("tail", &Col2ImStream::tail_samples)
      .def("finish", &Col2ImStream::finish, required, optional, required, WithoutLock());
  bind_common<SynthesisStream>(module, "SynthesisStream", &SynthesisStream::samples)
      .def("__init__",
           &open_with<SynthesisStream, SynthesisOptions, Device, StreamOptions, MagnitudeScale>)
      .def("tail", &SynthesisStream::tail_samples, required, optional)
      .def("push_polar", &SynthesisStream::push_polar, WithoutLock())
      .def("finish", &SynthesisStream::finish, required, optional, optional, required,
           WithoutLock());
  nb::class_<WelchStream>(module, "WelchStream")
      .def("__init__", &open_with<WelchStream, WelchOptions, Device, StreamOptions>)
      .def_prop_ro("latency", &WelchStream::latency)
      .def_prop_ro("segments", &WelchStream::segments)
      .def("push", &WelchStream::push, WithoutLock())
      .def("psd", &WelchStream::psd, WithoutLock())
      .def("peaks", &WelchStream::peaks, WithoutLock())
      .def("reset", &WelchStream::reset);
  nb::class_<EstimatorStream>(module, "EstimatorStream")
      .def("__init__", &open_with<EstimatorStream, EstimatorOptions, Device, StreamOptions>)
      .def_prop_ro("latency", &EstimatorStream::latency)
      .def_prop_ro("segments", &EstimatorStream::segments)
      .def("push", &EstimatorStream::push, WithoutLock())
      .def("psd", &EstimatorStream::estimate, WithoutLock())
      .def("peaks", &EstimatorStream::peaks, WithoutLock())
      .def("reset", &EstimatorStream::reset);
  nb::class_<Normalizer>(module, "Normalizer")
      .def("__init__", &open_with<Normalizer, AnalysisOptions>)
      .def("measure", &Normalizer::measure, WithoutLock())
      .def("output_shape", &Normalizer::output_shape)
      .def("apply", &Normalizer::apply, WithoutLock());
}

}  // namespace hopsize::python
