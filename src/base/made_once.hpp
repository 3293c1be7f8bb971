#pragma once

#include <atomic>
#include <memory>

namespace hopsize::detail {

/// Fills an empty `place`. Racing threads each make one and one wins: a lock could be left held by
/// a fork.
template <class T, class... Arguments>
T& made_once(std::atomic<T*>& place, const Arguments&... arguments) {
  T* present = place;
  if (present != nullptr) {
    return *present;
  }
  auto fresh = std::make_unique<T>(arguments...);
  return place.compare_exchange_strong(present, fresh.get()) ? *fresh.release() : *present;
}

}  // namespace hopsize::detail
