#include "gpu/kernels/elementwise.hpp"

#include <limits>

#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {
namespace {

void for_each_element(Builder& builder, const Limits& limits, Int part, const ItemBody& body) {
  const Int count = builder.parameter("count");
  for_each_step(builder, builder.thread_id(), kElementsInGroup, builder.threads(),
                copies(limits, 8), [&](Int own) {
                  const Int element = part * kElementsInGroup + own;
                  builder.when(element < count, [&] { body(element); });
                });
}

}  // namespace

ir::Kernel copy_kernel(DataType source_type, DataType target_type, const Limits& limits) {
  Builder builder("copy", group_threads(limits));
  constexpr int kAny = TensorType::kAnyStrides;
  const Tensor source(builder, "source", ir::Space::input, {source_type, kAny}, limits);
  const Tensor target(builder, "target", ir::Space::output, {target_type, kAny}, limits);
  const Int size1 = builder.parameter("size1");
  const Int size2 = builder.parameter("size2");
  const Int half = builder.parameter("half");
  for_each_element(builder, limits, group_number(builder), [&](Int element) {
    const Int row = element / size2;
    const Int from = source.index(row / size1, row % size1, element % size2);
    const Int to = target.index(row / size1, row % size1, element % size2);
    if (size_of(target_type) != 2) {
      target.store(to, source.load_complex(from));
      return;
    }
    builder.when(limits.narrow_stores ? Bool(true) : equal(to & 1, half), [&] {
      target.store_bits(to, source_type == target_type
                                ? source.load_bits(from)
                                : narrow_bits(source.load(from), target_type));
    });
  });
  return builder.finish();
}

ir::Kernel decibel_kernel(DataType type, bool absolute, bool measures, const Limits& limits) {
  Builder builder(measures ? "largest_decibels" : "to_decibels", group_threads(limits));
  const GroupPlace place(builder);
  const Tensor values(builder, "values", ir::Space::input, {type}, limits);
  const auto maxima =
      builder.binding<std::uint32_t>("maxima", measures ? ir::Space::atomic : ir::Space::input);
  const Float amin = builder.parameter<float>("amin");
  const Float scale = builder.parameter<float>("scale");
  const auto level = [&](Int element) {
    const Complex z = values.load_complex(values.index(place.clip, 0, element));
    const Float x = type == DataType::complex64 ? sqrt(squared_magnitude(z))
                    : absolute                  ? abs(z.re)
                                                : z.re;
    return log2(at_least(x, amin));
  };

  if (measures) {
    const Mutable<float> largest =
        builder.variable<float>("largest", std::numeric_limits<float>::lowest());
    for_each_element(builder, limits, place.part,
                     [&](Int element) { largest.set(max(largest.get(), level(element))); });
    builder.atomic_max(maxima, place.clip, order_key(largest.get()));
    return builder.finish();
  }
  const Tensor out(builder, "out", ir::Space::output, {}, limits);
  const Float maximum = from_order_key(maxima[place.clip]).named("maximum");
  const Float range = builder.parameter<float>("range");
  const Bool relative = builder.parameter("relative") > 0;
  // The maximum is subtracted before any product that a compiler could fuse, so it reads exactly 0.
  const Float origin = select(relative, maximum, 0).named("origin");
  const Float reference = select(relative, Float(0), builder.parameter<float>("reference"));
  const auto decibels = [&](Float x) { return fma(x - origin, scale, -reference); };
  const Float lowest =
      select(range >= 0, decibels(maximum) - range, std::numeric_limits<float>::lowest());
  for_each_element(builder, limits, place.part, [&](Int element) {
    out.store(out.index(place.clip, 0, element), at_least(decibels(level(element)), lowest));
  });
  return builder.finish();
}

}  // namespace hopsize::gpu
