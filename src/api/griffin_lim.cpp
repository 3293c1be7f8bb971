#include "hopsize/griffin_lim.hpp"

#include <algorithm>
#include <array>

#include "api/prepared.hpp"
#include "plan/checks.hpp"

namespace hopsize {
namespace {

AnalysisOptions forward_transform(const GriffinLimOptions& options, double dither) {
  const SynthesisOptions& own = options.synthesis;
  return {.framing = {.n_fft = own.n_fft,
                      .hop_length = own.hop_length,
                      .win_length = own.win_length,
                      .window = own.window,
                      .window_align = own.window_align,
                      .padding = own.padding,
                      .pad_mode = options.pad_mode},
          .dither = {dither}};
}

/// Giving a bin another magnitude is what the gradient of a magnitude does too.
detail::Plan projecting_inverse(const SynthesisOptions& options) {
  const detail::Plan inverse = detail::make_plan(options);
  stage::PowerGradient projection = {{.exponent = 1}, {}};
  for (int bin = 0; bin < inverse.input().count; ++bin) {
    projection.sources.push_back({bin, {1}});
  }
  return {inverse.input(), {std::move(projection), inverse.stages()[0]}, inverse};
}

detail::Plan extrapolation(double momentum) {
  detail::require_not_negative("momentum", momentum);
  return {{1, "samples"}, {stage::Extrapolate{momentum / (1 + momentum)}}, {Layout::frames_last}};
}

}  // namespace

struct GriffinLim::State {
  State(const GriffinLimOptions& options, const Device& device)
      : rounds(options.n_iter),
        has_momentum(options.momentum > 0),
        synthesis(options.synthesis, device),
        forward(forward_transform(options, 0), device),
        of_noise(forward_transform(options, 1), device),
        inverse(projecting_inverse(options.synthesis), device),
        extrapolate(extrapolation(options.momentum), device) {
    detail::require_between("n_iter", rounds, 0, 1 << 20);
  }

  /// Into the first clips of a buffer.
  void copy(const ConstView& source, const Buffer& target, const RunOptions& how) const {
    detail::Engine& engine = inverse.device.engine();
    if (!engine.is_gpu() || source.memory == Memory::device) {
      engine.copy(source, detail::part_of(target.view(), {}, source.shape), how);
      return;
    }
    std::vector<float> dense(element_count(target.view().shape));
    detail::copy_on_host(source, view(dense, source.shape), 2);
    target.upload(std::as_bytes(std::span(dense)));
  }

  int rounds;
  bool has_momentum;
  Synthesis synthesis;
  Analysis forward;
  Analysis of_noise;
  detail::Prepared inverse;
  detail::Prepared extrapolate;
};

GriffinLim::GriffinLim(const GriffinLimOptions& options, const Device& device)
    : state_(std::make_shared<State>(options, device)) {}

std::int64_t GriffinLim::samples(std::int64_t frames) const {
  return state_->synthesis.samples(frames);
}

void GriffinLim::run(const ConstView& magnitudes, const View& out,
                     const std::optional<ConstView>& start, int seed, const RunOptions& how) const {
  using detail::part_of;
  using detail::samples_as_items;
  const State& state = *state_;
  const Device& device = state.inverse.device;
  const detail::ArrayRules& arrays = state.inverse.arrays;
  const std::int64_t clips = magnitudes.shape[0];
  const std::int64_t frames = magnitudes.shape[1];
  const std::int64_t bins = state.inverse.plan.input().count;
  const std::int64_t length = out.shape[2];
  const DataType type = magnitudes.type;
  detail::check(how);
  detail::require_type("magnitudes", type, {DataType::float32, DataType::float64});
  detail::require_shape("magnitudes", magnitudes.shape, {clips, frames, bins});
  detail::require_type("out", out.type, {type});
  const View result = arrays.output("out", out, {1, clips, length});
  const ConstView given = arrays.input("magnitudes", magnitudes);
  arrays.require_apart("out", result, "magnitudes", given);
  if (start) {
    detail::require_type("start", start->type, {type});
    detail::require_shape("start", start->shape, out.shape);
  }
  const ConstView guess = start ? arrays.input("start", *start) : ConstView();
  if (clips * length == 0) {
    return;
  }
  detail::require(state.forward.frames(length) == frames, "length=", length, " gives ",
                  state.forward.frames(length), " frames, but the magnitudes have ", frames);

  // A card needs many clips at once to be busy, and a processor few to stay in its caches.
  const std::int64_t most_values = device.engine().is_gpu() ? 1 << 25 : 1 << 21;
  const std::int64_t turns = detail::ceil_div(
      clips, std::max<std::int64_t>(most_values / std::max(frames * bins, length), 1));
  const std::int64_t together = detail::ceil_div(clips, turns);
  const Buffer sizes(device, type, {together, frames, bins});
  const Buffer bins_room(device, detail::complex_type(type), {together, frames, bins});
  const auto signals = [&] { return Buffer(device, type, {1, together, length}); };
  const std::array rooms = {signals(), signals(), signals()};

  for (std::int64_t first = 0; first < clips; first += together) {
    const Shape rows = {1, std::min(together, clips - first), length};
    const View spectra = part_of(bins_room.view(), {}, {rows[1], frames, bins});
    const View last = part_of(result, {0, first, 0}, rows);
    View present = part_of(rooms[0].view(), {}, rows);
    View earlier = part_of(rooms[1].view(), {}, rows);
    const View ahead = part_of(rooms[2].view(), {}, rows);
    const auto invert = [&](const View& into) {
      state.inverse.run({.input = spectra,
                         .second = part_of(sizes.view(), {}, spectra.shape),
                         .out = samples_as_items(into),
                         .how = how});
    };
    state.copy(part_of(given, {first, 0, 0}, spectra.shape), sizes, how);
    if (start) {
      state.copy(part_of(guess, {0, first, 0}, rows), rooms[0], how);
    } else {
      // No frames give silence.
      state.synthesis.run(part_of(spectra, {}, {rows[1], 0, bins}), present, how);
      state.of_noise.run(present, spectra, {.seed = seed}, how);
      invert(present);
    }
    for (int round = 0; round < state.rounds; ++round) {
      // The transform is linear, so momentum can act on the samples, which are fewer than the bins.
      const bool extrapolates = state.has_momentum && round > 0;
      if (extrapolates) {
        state.extrapolate.run({.input = samples_as_items(present),
                               .second = samples_as_items(earlier),
                               .out = samples_as_items(ahead),
                               .how = how});
      }
      state.forward.run(extrapolates ? ahead : present, spectra, {}, how);
      invert(round + 1 == state.rounds ? last : earlier);
      std::swap(present, earlier);
    }
    if (state.rounds == 0) {
      // Less silence, which copies it to wherever the result lies.
      state.synthesis.run(part_of(spectra, {}, {rows[1], 0, bins}), earlier, how);
      state.extrapolate.run({.input = samples_as_items(present),
                             .second = samples_as_items(earlier),
                             .out = samples_as_items(last),
                             .how = how});
    }
  }
  // The buffers must outlast the work.
  std::array<std::byte, sizeof(float)> word = {};
  device.engine().download(sizes.view().data, word, how.stream);
}

}  // namespace hopsize
