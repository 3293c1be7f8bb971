#include "support/refusal.hpp"

#include <stdexcept>

#include "support/heap_meter.hpp"

namespace hopsize::test {

::testing::AssertionResult refused(const std::function<void()>& call, std::string_view text) {
  const HeapMeter heap;
  try {
    call();
  } catch (const std::invalid_argument& error) {
    if (std::string_view(error.what()).find(text) == std::string_view::npos) {
      return ::testing::AssertionFailure() << "\"" << error.what() << "\" lacks \"" << text << "\"";
    }
    if (heap.peak() > 4 << 20) {
      return ::testing::AssertionFailure() << heap.peak() << " bytes were taken before: " << text;
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "nothing was refused with \"" << text << "\"";
}

}  // namespace hopsize::test
