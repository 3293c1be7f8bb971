#include "gpu/kernels/copy.hpp"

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

}  // namespace hopsize::gpu
