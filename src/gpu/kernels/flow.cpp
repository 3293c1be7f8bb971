#include "gpu/kernels/flow.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace hopsize::gpu {

using detail::InputForm;

Flow::Flow(Group& owner, const Fusion& stages, Int clip_number, Int first, Int count)
    : Flow(owner.builder, owner.limits, stages, clip_number) {
  group = &owner;
  first_frame = first;
  frames = count;
}

void Flow::read_input(const char* name) {
  const Tensor input(builder, name, ir::Space::input, fusion.input, limits);
  at = [input, clip = clip](Int frame, Int value) {
    return input.load_complex(input.index(clip, frame, value));
  };
  if (fusion.form == InputForm::interleaved) {
    return;
  }
  map([form = fusion.form, other = second()](const Complex& first, Int frame, Int bin) {
    const Float second = other(frame, bin).re;
    if (form == InputForm::split) {
      return Complex{first.re, second};
    }
    explain(first, "Each bin, from its magnitude and its phase");
    const Float magnitude = form == InputForm::log_polar ? exponential(first.re) : first.re;
    return Complex{magnitude.named("magnitude"), 0} * unit_phasor(second.named("phase"));
  });
}

Flow::Cell Flow::second() {
  const Tensor tensor(builder, "second_part", ir::Space::input, fusion.second, limits);
  return [tensor, clip = clip](Int frame, Int value) {
    return tensor.load_complex(tensor.index(clip, frame, value));
  };
}

void Flow::map(const Map& change) {
  gather_directly = nullptr;
  if (!visit) {
    at = [change, earlier = at](Int frame, Int value) {
      return change(earlier(frame, value), frame, value);
    };
    return;
  }
  visit = [change, earlier = visit, first = first_frame](Order order, const Sink& sink) {
    earlier(order, [&](Int frame, Int value, const Complex& z) {
      sink(frame, value, change(z, first + frame, value));
    });
  };
}

void Flow::read_from(int count, const Cell& cell_in_tile) {
  gather_directly = nullptr;
  follows_order = true;
  visit = [this, count, cell_in_tile](Order order, const Sink& sink) {
    for_each_cell(builder, {group->shape.frames, frames, count, order != Order::values_fastest},
                  [&](Int frame, Int value) { sink(frame, value, cell_in_tile(frame, value)); });
  };
}

void Flow::for_each(Order order, const Sink& sink) const {
  if (visit) {
    visit(order, sink);
    return;
  }
  const bool frames_fastest = group->shape.frames <= builder.threads() &&
                              (order == Order::into_workspace ? fusion.input.unit_axis == 1
                                                              : order == Order::frames_fastest);
  builder.when(frames > 0, [&] {
    for_each_loaded_cell(
        builder, limits, {group->shape.frames, frames, values.count, frames_fastest},
        [&](Int frame, Int value) { return at(first_frame + frame, value); }, sink);
  });
}

Sheet Flow::gather() {
  if (gather_directly) {
    return gather_directly();
  }
  Sheet sheet(group->shape.frames, values.count, values.is_complex ? 2 : 1, limits);
  sheet.memory = group->recycle(sheet.words());
  for_each(Order::into_workspace,
           [&](Int frame, Int value, const Complex& z) { sheet.store(frame, value, z); });
  if (!visit) {
    sheet.clear_margin(builder);
  }
  group->barrier();
  return sheet;
}

void Flow::store(const FeatureStore& out) {
  if (!follows_order && !out.frames_contiguous()) {
    const Sheet sheet = gather();
    builder.comment("Stores in the order of the result");
    read_from(sheet.values, [sheet](Int frame, Int value) { return sheet.load(frame, value); });
  }
  for_each(out.frames_contiguous() ? Order::frames_fastest : Order::values_fastest,
           [&](Int frame, Int value, const Complex& z) { out.store(frame, value, z); });
}

void for_each_loaded_cell(Builder& builder, const Limits& limits, const Grid& grid,
                          const Flow::Cell& load, const Flow::Sink& sink) {
  const int threads = builder.threads();
  const int cells = grid.frames * grid.values;
  const int batch = std::min(copies(limits, kLoadsInFlight), detail::ceil_div(cells, threads));
  const Int last_frame = grid.used_frames - 1;
  builder.loop("first_cell", builder.thread_id(), cells, batch * threads, [&](Int first) {
    std::vector<std::tuple<Int, Int, Complex>> loaded;
    for (int step = 0; step < batch * threads; step += threads) {
      const Int frame = grid.frames_fastest ? first % grid.frames : (first + step) / grid.values;
      const Int value = grid.frames_fastest ? first / grid.frames + step / grid.frames
                                            : (first + step) % grid.values;
      loaded.emplace_back(frame, value, load(min(frame, last_frame), min(value, grid.values - 1)));
    }
    for (const auto& cell : loaded) {
      builder.when(std::get<0>(cell) <= last_frame && std::get<1>(cell) < grid.values,
                   [&] { std::apply(sink, cell); });
    }
  });
}

}  // namespace hopsize::gpu
