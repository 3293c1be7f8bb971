#include "gpu/kernels/tuned_shapes.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <sstream>

#include "gpu/kernels/shape_rule.hpp"
#include "plan/checks.hpp"
#include "plan/factorization.hpp"
#include "plan/names.hpp"

namespace hopsize::gpu {
namespace {

using detail::require;
using detail::require_between;

constexpr auto kUses = detail::name_list("spectra", "filterbank", "bands", "average", "synthesis");
constexpr auto kAxes = detail::name_list("bins", "frames");

/// Found by `hopsize tune` through CUDA. The rule stands in for one that does not fit.
constexpr std::array kHopperShapes = {
    "average 256 bins 16x16j 16 128 2 7 frames",
    "average 4096 bins 64x64j 2 64 1 4 frames",
    "bands 1024 frames 32x32j 8 128 2 5 frames",
    "filterbank 400 frames 20x20jt 16 160 2 7 frames",
    "filterbank 512 bins 16x32j 16 128 2 5 frames",
    "filterbank 512 frames 16x32j 16 128 2 5 frames",
    "filterbank 1024 frames 32x32j 8 128 2 5 frames",
    "filterbank 1920 frames 60x32j 4 128 1 5 frames",
    "filterbank 2048 frames 64x32j 4 128 1 5 frames",
    "filterbank 4096 frames 64x64j 4 128 1 3 frames",
    "spectra 1024 bins 32x32j 4 64 2 10 frames",
    "spectra 4096 bins 32x8x16 1 160 1 7 frames",
    "synthesis 20 bins 5x4 32 96 2 12 frames",
    "synthesis 510 bins 30x17 12 192 1 4 bins",
    "synthesis 1024 bins 32x32 7 128 1 4 bins",
    "synthesis 1024 frames 32x32 16 288 2 2 frames",
    "synthesis 1280 bins 40x32 6 128 2 4 bins",
    "synthesis 4096 bins 32x16x8 2 288 1 3 bins",
    "synthesis 4096 frames 32x16x8 8 736 2 1 frames",
    "synthesis 16384 bins 32x32x16 1 544 1 1 bins",
    "synthesis 32768 bins 64x16x32 1 544 1 1 bins",
};

/// In their place, where the compiler takes what registers it likes. Found through Vulkan and
/// WebGPU.
constexpr std::array kHopperShaderShapes = {
    "average 256 bins 16x16jt 8 64 2 12 frames",
    "bands 1024 frames 32x32jt 2 32 2 16 frames",
    "filterbank 400 frames 20x20jt 16 160 2 4 frames",
    "filterbank 512 bins 16x32jt 16 128 2 4 frames",
    "filterbank 512 frames 16x32jt 16 128 2 4 frames",
    "filterbank 2048 frames 64x32jt 4 128 1 4 frames",
};

/// And these before them through Vulkan, which has more shared memory than WebGPU.
constexpr std::array kHopperVulkanShapes = {
    "average 256 bins 16x16j 8 64 2 10 frames",
    "spectra 1024 bins 32x32j 2 32 2 10 frames",
    "synthesis 1024 bins 32x32 6 128 2 3 bins",
};

/// These come first of all where the bins are stored as powers.
constexpr std::array kHopperPowerShapes = {
    "spectra 1024 bins 32x32jt 4 64 2 10 bins",
};

template <class Names>
int place_of(const std::string& word, const Names& names) {
  const auto found = std::ranges::find(names, word);
  require(found != names.end(), "\"", word, "\" must be one of: ", detail::joined(names));
  return static_cast<int>(found - names.begin());
}

void check(const TunedShape& tuned) {
  const TileShape& shape = tuned.shape;
  require_between("n_fft", tuned.n_fft, 2, detail::kMaxFftSize);
  const auto require_radix = [](const char* name, int radix, int least, int most) {
    const bool is_prime =
        radix > most && radix <= 2 * most && detail::prime_factors(radix).size() == 1;
    require_between(name, radix, least, is_prime ? radix : most);
  };
  require_radix("the column radix", shape.column_radix, 1, kMaxColumnRadix);
  double length = shape.column_radix;
  for (const int radix : shape.row_radices) {
    const bool is_row = shape.row_radices.size() == 1;
    require_radix("a row radix", radix, is_row ? 1 : 2,
                  is_row && is_long_row(radix) ? radix : kMaxRowRadix);
    length *= radix;
  }
  // A real transform needs only half of one side.
  const int needed = shape.is_convolution()   ? tuned.n_fft + tuned.n_fft / 2
                     : shape.convolves_rows() ? 2 * tuned.n_fft - shape.column_radix
                                              : tuned.n_fft;
  const int most = needed == tuned.n_fft ? needed : 2 * needed;
  require(!shape.row_radices.empty() && length >= needed && length <= most,
          "the radices must multiply to ", tuned.n_fft, ", or to the length of a convolution");
  require(!shape.joins_ends || (shape.can_join_ends() && tuned.use != TileUse::synthesis),
          "a j may only follow the two radices of a forward transform, the first being even");
  require_between("frames", shape.frames, 1, 256);
  require_between("threads", shape.threads, shape.frames, kMaxSavedThreads);
  require_between("frames per thread", shape.frames_per_thread, 1, shape.is_convolution() ? 1 : 2);
  require(shape.frames % shape.frames_per_thread == 0, "frames must be even to go in pairs");
  require(!shape.parts_take_turns || shape.can_take_turns(tuned.use),
          "a t may only follow the two radices of a forward transform, the first being at least 8, "
          "with a thread for each row");
  require_between("resident groups", shape.resident_groups, 0, 32);
}

}  // namespace

std::string to_text(const TunedShape& tuned) {
  const TileShape& shape = tuned.shape;
  std::string radices = std::to_string(shape.column_radix);
  for (const int radix : shape.row_radices) {
    radices += detail::message("x", radix);
  }
  radices += shape.joins_ends ? "j" : "";
  radices += shape.parts_take_turns ? "t" : "";
  return detail::message(kUses.at(static_cast<int>(tuned.use)), " ", tuned.n_fft, " ",
                         kAxes.at(tuned.frames_contiguous ? 1 : 0), " ", radices, " ", shape.frames,
                         " ", shape.threads, " ", shape.frames_per_thread, " ",
                         shape.resident_groups, " ", kAxes.at(shape.bins_fastest ? 0 : 1));
}

TunedShape parse_tuned_shape(std::string_view text) {
  std::istringstream words{std::string(text)};
  words.imbue(std::locale::classic());
  TunedShape tuned;
  TileShape& shape = tuned.shape;
  std::string use;
  std::string contiguous;
  std::string lanes;
  words >> use >> tuned.n_fft >> contiguous >> shape.column_radix;
  while (words.peek() == 'x') {
    words.ignore() >> shape.row_radices.emplace_back();
  }
  shape.joins_ends = words.peek() == 'j' && words.ignore();
  shape.parts_take_turns = words.peek() == 't' && words.ignore();
  words >> shape.frames >> shape.threads >> shape.frames_per_thread >> shape.resident_groups >>
      lanes;
  std::string extra;
  require(words && !(words >> extra), "a shape must have nine fields, such as \"", kHopperShapes[0],
          "\"");
  tuned.use = static_cast<TileUse>(place_of(use, kUses));
  tuned.frames_contiguous = place_of(contiguous, kAxes) == 1;
  shape.bins_fastest = place_of(lanes, kAxes) == 0;
  const double length =
      std::accumulate(shape.row_radices.begin(), shape.row_radices.end(), 1.0, std::multiplies{});
  if (shape.column_radix > 1 && tuned.n_fft % shape.column_radix == 0 && shape.last_pass() > 0 &&
      length * shape.column_radix > tuned.n_fft) {
    shape.convolved_columns = tuned.n_fft / shape.column_radix;
  }
  check(tuned);
  return tuned;
}

std::vector<TileShape> tile_shapes(const TileRequest& request, const Limits& limits,
                                   std::span<const TunedShape> saved) {
  std::vector<TunedShape> known(saved.begin(), saved.end());
  if (limits.nvidia_architecture == 90) {
    using Texts = std::span<const char* const>;
    const auto add = [&](Texts texts) {
      std::ranges::transform(texts, std::back_inserter(known), parse_tuned_shape);
    };
    if (request.parts == 1 && !request.gathers()) {
      add(kHopperPowerShapes);
    }
    if (!limits.bounds_registers && limits.wide_access) {
      add(kHopperVulkanShapes);
    }
    add(limits.bounds_registers ? Texts(kHopperShapes) : Texts(kHopperShaderShapes));
  }
  std::erase_if(known, [&](const TunedShape& tuned) {
    return !tuned.has_transform_of(request.use, request.n_fft);
  });
  const TileShape radices = known.empty() ? radices_by_rule(request, limits) : known.front().shape;
  std::vector<TileShape> shapes;
  for (const auto& [use, n_fft, frames_contiguous, shape] : known) {
    if (frames_contiguous == request.frames_contiguous && shape.has_radices_of(radices) &&
        shape.threads <= limits.max_threads && shape.frames <= request.max_frames() &&
        4 * shape.words(limits) <= limits.max_shared_bytes) {
      shapes.push_back(shape);
    }
  }
  std::ranges::move(shapes_by_rule(request, radices, limits), std::back_inserter(shapes));
  return shapes;
}

}  // namespace hopsize::gpu
