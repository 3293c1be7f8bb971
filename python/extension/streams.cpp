// The operations on chunks. Lengths and counts are empty lists unless streams are out of step.
// A stream takes only its options from a plan: the chunks decide where it runs.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "options.hpp"
#include "plan/names.hpp"
#include "plans.hpp"

namespace hopsize::python {
namespace {

using std::int64_t;
using Counts = std::vector<int64_t>;
using Index = std::optional<int64_t>;

/// From (streams, dtype, on a GPU).
StreamOptions to_chunks(const nb::tuple& record) {
  return {nb::cast<int64_t>(record[0]),
          detail::from_name<DataType>(nb::cast<std::string_view>(record[1]), "dtype"),
          nb::cast<bool>(record[2]) ? Memory::device : Memory::host};
}

/// `due` is the member that counts the results of a push.
template <class Chunked>
nb::class_<Chunked> bind_common(nb::module_& module, const char* name, auto due) {
  return nb::class_<Chunked>(module, name)
      .def_prop_ro("latency", &Chunked::latency)
      .def("due", due)
      .def("due_in_step",
           [due](const Chunked& stream, int64_t items, int64_t streams) -> Index {
             const int64_t first = (stream.*due)(items, 0);
             for (int64_t other = 1; other < streams; ++other) {
               if ((stream.*due)(items, other) != first) {
                 return {};
               }
             }
             return first;
           })
      .def("push",
           [](Chunked& stream, const nb::tuple& chunk, const nb::tuple& out, const Counts& lengths,
              const nb::tuple& how) {
             run_unlocked(&Chunked::push, stream, to_view(chunk), to_view(out),
                          Ragged{.lengths = lengths}, to_run_options(how));
           })
      .def("reset", &Chunked::reset, nb::arg().none());
}

template <class Chunked>
void finish(Chunked& stream, const nb::tuple& out, const nb::tuple& how, Index index) {
  run_unlocked(&Chunked::finish, stream, to_view(out), Ending{index}, to_run_options(how));
}

void bind_synthesis_stream(nb::module_& module) {
  bind_common<SynthesisStream>(module, "SynthesisStream", &SynthesisStream::samples)
      .def_static("of_plan",
                  [](const BoundSynthesis& plan, const Device& device, const nb::tuple& chunks,
                     bool log_magnitude) {
                    return SynthesisStream(
                        plan.options, device, to_chunks(chunks),
                        log_magnitude ? MagnitudeScale::log : MagnitudeScale::linear);
                  })
      .def("tail", &SynthesisStream::tail_samples, nb::arg(), nb::arg() = nb::none())
      .def("push_polar",
           [](SynthesisStream& stream, const nb::tuple& magnitude, const nb::tuple& phase,
              const nb::tuple& out, const Counts& lengths, const nb::tuple& how) {
             run_unlocked(&SynthesisStream::push_polar, stream, to_view(magnitude), to_view(phase),
                          to_view(out), Ragged{.lengths = lengths}, to_run_options(how));
           })
      .def(
          "finish",
          [](SynthesisStream& stream, const nb::tuple& out, const nb::tuple& how, Index index,
             Index length) {
            run_unlocked(&SynthesisStream::finish, stream, to_view(out), Ending{index}, length,
                         to_run_options(how));
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg() = nb::none());
}

void bind_welch_stream(nb::module_& module) {
  nb::class_<WelchStream>(module, "WelchStream")
      .def_static("of_plan",
                  [](const BoundWelch& plan, const Device& device, const nb::tuple& chunks) {
                    return WelchStream(plan.options, device, to_chunks(chunks));
                  })
      .def_prop_ro("latency", &WelchStream::latency)
      .def_prop_ro("segments", &WelchStream::segments)
      .def("push",
           [](WelchStream& stream, const nb::tuple& chunk, const nb::tuple& how) {
             run_unlocked(&WelchStream::push, stream, to_view(chunk), to_run_options(how));
           })
      .def("psd",
           [](WelchStream& stream, const nb::tuple& out, const nb::tuple& how) {
             run_unlocked(&WelchStream::psd, stream, to_view(out), to_run_options(how));
           })
      .def("peaks",
           [](WelchStream& stream, const nb::tuple& frequencies, const nb::tuple& powers,
              const nb::dict& keywords, const nb::tuple& how) {
             run_unlocked(&WelchStream::peaks, stream, Peaks{to_view(frequencies), to_view(powers)},
                          read_options<PeakOptions>(keywords), to_run_options(how));
           })
      .def("reset", &WelchStream::reset);
}

void bind_normalizer(nb::module_& module) {
  nb::class_<Normalizer>(module, "Normalizer")
      .def_static("of_plan", [](const BoundAnalysis& plan) { return Normalizer(plan.options); })
      .def("measure",
           [](Normalizer& normalizer, const nb::tuple& frames) {
             run_unlocked(&Normalizer::measure, normalizer, to_view(frames));
           })
      .def("clip_shape",
           [](const Normalizer& normalizer) {
             const Shape shape = normalizer.output_shape();
             return nb::make_tuple(shape[1], shape[2]);
           })
      .def("apply", [](Normalizer& normalizer, const nb::tuple& frames, const nb::tuple& out) {
        run_unlocked(&Normalizer::apply, normalizer, to_view(frames), to_view(out), 0);
      });
}

}  // namespace

void bind_streams(nb::module_& module) {
  bind_common<Stream>(module, "Stream", &Stream::frames)
      .def_static("of_plan",
                  [](const BoundAnalysis& plan, const Device& device, const nb::tuple& chunks) {
                    return Stream(plan.options, device, to_chunks(chunks));
                  })
      .def("tail", &Stream::tail_frames)
      .def("finish", &finish<Stream>, nb::arg(), nb::arg(), nb::arg().none());
  bind_common<Col2ImStream>(module, "Col2ImStream", &Col2ImStream::samples)
      .def_static("of_plan",
                  [](const BoundCol2Im& plan, const Device& device, const nb::tuple& chunks,
                     int64_t channels) {
                    return Col2ImStream(plan.options, channels, device, to_chunks(chunks));
                  })
      .def("tail", &Col2ImStream::tail_samples)
      .def("finish", &finish<Col2ImStream>, nb::arg(), nb::arg(), nb::arg().none());
  bind_synthesis_stream(module);
  bind_welch_stream(module);
  bind_normalizer(module);
}

}  // namespace hopsize::python
