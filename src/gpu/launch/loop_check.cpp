#include "gpu/launch/loop_check.hpp"

#include <utility>

#include "gpu/ir/builder.hpp"

namespace hopsize::gpu {

ir::Kernel with_loop_check(ir::Kernel kernel) {
  ir::Builder builder(std::move(kernel));
  const ir::Memory<int> check = builder.binding<int>("loop_check", ir::Space::output);
  const ir::Mutable<int> turns = builder.variable<int>("turns", 0);
  // Past the limit, every loop ends after one turn. The loaded zero keeps this one a loop.
  builder.loop("turn", 0, check[1] + 2, 1, [&](ir::Int) { turns.set(turns.get() + 1); });
  builder.when(turns.get() < 2, [&] { check.store(0, 1); });
  return builder.finish();
}

}  // namespace hopsize::gpu
