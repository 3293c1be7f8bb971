#include "support/property.hpp"

#include <rapidcheck.h>

#include <sstream>

namespace hopsize::test {

int draw(int lowest, int highest) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(lowest, highest + 1));
}

void expect_always(int cases, bool shrinks,
                   const std::function<::testing::AssertionResult()>& law) {
  const auto result = rc::detail::checkTestable(
      [&] {
        if (const auto outcome = law(); !outcome) {
          RC_FAIL(outcome.message());
        }
      },
      rc::detail::TestMetadata{},
      rc::detail::TestParams{.seed = 2718, .maxSuccess = cases, .disableShrinking = !shrinks});
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace hopsize::test
