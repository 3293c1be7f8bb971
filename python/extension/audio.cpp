#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

#include "base/file.hpp"
#include "base/pages.hpp"
#include "casters.hpp"
#include "io/resampled_reader.hpp"
#include "operation.hpp"

namespace hopsize::python {
namespace {

/// Reads a Python file object from its position on. Its pieces are large, since each waits for the
/// interpreter's lock.
class FileObject {
 public:
  explicit FileObject(nb::handle file) : file_(file), start_(tell()) {
    file_.attr("seek")(0, SEEK_END);
    size_ = tell() - start_;
  }

  [[nodiscard]] std::int64_t size() const { return size_; }

  std::int64_t operator()(std::int64_t offset, std::span<char> target) {
    std::size_t done = 0;
    for (std::int64_t at = offset; done < target.size() && at < size_;) {
      if ((at < piece_at_ || at >= piece_at_ + std::ssize(piece_)) && !fetch(at)) {
        break;
      }
      done += piece_.copy(&target[done], target.size() - done, at - piece_at_);
      at = offset + static_cast<std::int64_t>(done);
    }
    return static_cast<std::int64_t>(done);
  }

 private:
  [[nodiscard]] std::int64_t tell() const { return nb::cast<std::int64_t>(file_.attr("tell")()); }

  bool fetch(std::int64_t offset) {
    constexpr int kPieceBytes = 1 << 17;
    const nb::gil_scoped_acquire locked;
    file_.attr("seek")(start_ + offset);
    const nb::bytes piece(file_.attr("read")(kPieceBytes));
    piece_.assign(piece.c_str(), piece.size());
    piece_at_ = offset;
    return !piece_.empty();
  }

  nb::handle file_;
  std::int64_t start_;
  std::int64_t size_ = 0;
  std::string piece_;
  std::int64_t piece_at_ = 0;
};

/// `content` is bytes, a file object that can seek, or None if `name` is a path.
io::InputFile open_input(const nb::bytes& name, nb::handle content) {
  const std::string text(name.c_str(), name.size());
  if (content.is_none()) {
    // Opening a pipe waits for its writer.
    return run_unlocked([&] { return io::InputFile(detail::path_of(text)); });
  }
  if (!nb::isinstance<nb::bytes>(content)) {
    const FileObject file(content);
    return {text, file.size(), file};
  }
  const auto held = nb::borrow<nb::bytes>(content);
  const std::string_view bytes(held.c_str(), held.size());
  return {text, std::ssize(bytes), [bytes](std::int64_t offset, std::span<char> target) {
            offset = std::min<std::int64_t>(offset, std::ssize(bytes));
            return static_cast<std::int64_t>(bytes.copy(target.data(), target.size(), offset));
          }};
}

template <class T>
struct Audio {
  std::vector<T> samples;
  double rate = 0;
  std::size_t channels = 0;
  std::vector<std::string> warnings;
};

template <class T>
Audio<T> read_audio(io::InputFile& file, const io::ReadOptions& options,
                    const Operation* resample) {
  io::AudioReader reader(file, options);
  const ResampleOptions to =
      resample ? resample->options<ResampleOptions>() : ResampleOptions{0, reader.rate()};
  Audio<T> audio = {{}, to.target_sr, static_cast<std::size_t>(reader.channels()), {}};
  io::ResampledReader<T> resampled(reader, to, resample ? resample->device() : Device());
  std::vector<T>& samples = audio.samples;
  // Growing would copy the samples, and fault in twice their pages. A header may lie, hence a
  // limit.
  const double likely = (reader.likely_seconds() * audio.rate + 2) * reader.channels();
  samples.reserve(static_cast<std::size_t>(std::min(likely, 0x1p28)));
  detail::advise_huge_pages(reinterpret_cast<std::uintptr_t>(samples.data()),
                            samples.capacity() * sizeof(T));
  while (resampled.read(samples)) {
  }
  if (samples.capacity() > samples.size() + samples.size() / 8) {
    samples.shrink_to_fit();
  }
  audio.warnings = reader.warnings();
  return audio;
}

/// Returns [samples, channels], the rate and the warnings.
template <class T>
nb::tuple load_as(io::InputFile& file, const io::ReadOptions& options, const Operation* resample) {
  auto owned = std::make_unique<Audio<T>>(run_unlocked(&read_audio<T>, file, options, resample));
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

/// `resample` gives all but the file's own rate.
nb::tuple load(const nb::bytes& name, nb::handle content, const Operation* resample, bool mono,
               double offset, std::optional<double> duration, bool as_float64) {
  io::InputFile file = open_input(name, content);
  return (as_float64
              ? load_as<double>
              : load_as<float>)(file,
                                {.all_channels = !mono, .offset = offset, .duration = duration},
                                resample);
}

/// The rate, the channels and the length.
std::tuple<double, int, std::int64_t> info(const nb::bytes& name, nb::handle content) {
  io::InputFile file = open_input(name, content);
  const Unlocked unlocked;
  io::AudioReader reader(file, {});
  return {reader.format().rate, reader.format().channels, reader.skip_to_end()};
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
  module.def("info", &info, nb::arg(), nb::arg().none());
  module.def("load", &load, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg());
}

}  // namespace hopsize::python
