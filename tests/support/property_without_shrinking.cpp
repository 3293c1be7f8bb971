// For Windows, where RapidCheck is not at hand.

#include <random>

#include "support/property.hpp"

namespace hopsize::test {
namespace {

std::mt19937 chance;  // NOLINT(bugprone-random-generator-seed): each case seeds it.

}  // namespace

int draw(int lowest, int highest) { return std::uniform_int_distribution(lowest, highest)(chance); }

void expect_always(int cases, bool /*shrinks*/,
                   const std::function<::testing::AssertionResult()>& law) {
  for (int index = 0; index < cases; ++index) {
    chance.seed(index);
    ASSERT_TRUE(law()) << "with the seed " << index;
  }
}

}  // namespace hopsize::test
