#include "gpu/drivers/cuda/zero_supply.hpp"

#include <utility>

#include "base/arithmetic.hpp"
#include "gpu/drivers/cuda/context.hpp"

namespace hopsize::gpu::cuda {
namespace {

constexpr std::int64_t kBlockBytes = 256 << 10;

std::shared_ptr<std::byte> zeroed_block(const Context& context) {
  const Context::SetupScope scope(context);
  Pointer start = 0;
  check(api().allocate_async(&start, kBlockBytes, context.pool(), nullptr),
        "allocate scratch memory");
  const auto free = [&context, start](std::byte* /*block*/) {
    if (api().process.may_release()) {
      const Context::SetupScope freeing(context);
      api().free_async(start, nullptr);
    }
  };
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::shared_ptr<std::byte> block(reinterpret_cast<std::byte*>(start), free);
  check(api().fill_words(start, 0, kBlockBytes / 4, nullptr), "clear memory");
  return block;
}

}  // namespace

std::shared_ptr<void> ZeroSupply::take(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (!block_ || used_ + bytes > kBlockBytes) {
    block_ = zeroed_block(context_);
    used_ = 0;
  }
  return {block_, block_.get() + std::exchange(used_, detail::round_up(used_ + bytes, 16))};
}

}  // namespace hopsize::gpu::cuda
