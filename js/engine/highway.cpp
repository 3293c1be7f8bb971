// All that the engine links of Highway, whose package has headers but nothing for WebAssembly.

#include <hwy/aligned_allocator.h>

#include <new>

namespace hwy {

void* AllocateAlignedBytes(size_t bytes, AllocPtr /*allocate*/, void* /*context*/) {
  return operator new (bytes, std::align_val_t{HWY_ALIGNMENT});
}

void FreeAlignedBytes(const void* memory, FreePtr /*release*/, void* /*context*/) {
  operator delete (const_cast<void*>(memory), std::align_val_t{HWY_ALIGNMENT});
}

}  // namespace hwy
