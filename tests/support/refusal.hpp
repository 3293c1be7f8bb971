#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

namespace hopsize::test {

/// Whether the call throws std::invalid_argument with this text in its message, having allocated
/// little.
::testing::AssertionResult refused(const std::function<void()>& call, std::string_view text);

}  // namespace hopsize::test
