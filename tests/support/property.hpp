#pragma once

#include <gtest/gtest.h>

#include <functional>

namespace hopsize::test {

/// From `lowest` to `highest`, inside a property.
int draw(int lowest, int highest);

/// Tries a law on cases drawn from a fixed seed. Shrinking a failure tries many more.
void expect_always(int cases, bool shrinks, const std::function<::testing::AssertionResult()>& law);

}  // namespace hopsize::test
