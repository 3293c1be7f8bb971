#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <memory>

#include "base/file.hpp"
#include "calls.hpp"
#include "io/audio_reader.hpp"

namespace hopsize::python {
namespace {

template <class T>
struct Audio {
  std::vector<T> samples;
  double rate = 0;
  std::size_t channels = 0;
  std::vector<std::string> warnings;
};

/// Reads on past the wanted part, since only a file's end shows whether it is whole.
template <class T>
Audio<T> read_audio(const std::string& path, const io::ReadOptions& options, double offset,
                    std::optional<double> duration) {
  io::InputFile file(path);
  io::AudioReader reader(file, options);
  Audio<T> audio = {{}, reader.sample_rate(), static_cast<std::size_t>(reader.channels()), {}};
  const auto values_in = [&](double seconds) {
    return static_cast<std::size_t>(std::min(seconds * audio.rate, 0x1p48)) * audio.channels;
  };
  std::size_t to_skip = values_in(offset);
  const std::size_t most = values_in(duration.value_or(HUGE_VAL));
  for (bool more = true; more;) {
    detail::Interruption::poll();
    more = reader.read(audio.samples);
    const std::size_t skipped = std::min(to_skip, audio.samples.size());
    audio.samples.erase(audio.samples.begin(), audio.samples.begin() + skipped);
    audio.samples.resize(std::min(audio.samples.size(), most));
    to_skip -= skipped;
  }
  audio.samples.shrink_to_fit();
  audio.warnings = reader.warnings();
  return audio;
}

/// Returns [samples, channels], the rate and the warnings.
template <class T>
nb::tuple load_as(const nb::bytes& path, std::optional<double> rate, bool mono, double offset,
                  std::optional<double> duration) {
  auto owned = std::make_unique<Audio<T>>(
      run_unlocked(&read_audio<T>, std::string(path.c_str(), path.size()),
                   io::ReadOptions{.sample_rate = rate, .all_channels = !mono}, offset, duration));
  Audio<T>& audio = *owned;
  const nb::capsule owner(owned.release(),
                          [](void* held) noexcept { delete static_cast<Audio<T>*>(held); });
  nb::list warnings;
  for (const std::string& warning : audio.warnings) {
    warnings.append(nb::steal(PyUnicode_DecodeFSDefault(warning.c_str())));
  }
  const nb::ndarray<nb::numpy, T> samples(
      audio.samples.data(), {audio.samples.size() / audio.channels, audio.channels}, owner);
  return nb::make_tuple(samples, audio.rate, warnings);
}

nb::tuple load(const nb::bytes& path, std::optional<double> rate, bool mono, double offset,
               std::optional<double> duration, bool as_float64) {
  return (as_float64 ? load_as<double> : load_as<float>)(path, rate, mono, offset, duration);
}

}  // namespace

void bind_audio(nb::module_& module) {
  nb::register_exception_translator([](const std::exception_ptr& error, void* /*payload*/) {
    try {
      std::rethrow_exception(error);
    } catch (const FileError& cause) {
      // A file's name need not be UTF-8.
      PyErr_SetObject(PyExc_OSError, nb::steal(PyUnicode_DecodeFSDefault(cause.what())).ptr());
    }
  });
  module.def("load", &load, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg());
}

}  // namespace hopsize::python
