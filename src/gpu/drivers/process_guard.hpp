#pragma once

#include <memory>
#include <type_traits>

namespace hopsize::gpu {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Tells whether a driver that has been started can still be called. Its threads do not survive
/// a fork, and its own static objects go at exit.
class ProcessGuard {
 public:
  explicit ProcessGuard(const char* api_name);

  /// Throws in a forked child.
  void check() const;
  /// False in a forked child and at exit, where destructors leave everything to the system.
  [[nodiscard]] bool may_release() const;

  /// For an API that itself keeps an object until the commands that use it have run.
  template <class Handle, class Status>
  Owned<Handle> own(Handle handle, Status (*release)(Handle)) const {
    return {handle, [this, release](Handle owned) {
              if (owned != nullptr && may_release()) {
                release(owned);
              }
            }};
  }

 private:
  const char* api_name_;
  int forks_;
};

}  // namespace hopsize::gpu
