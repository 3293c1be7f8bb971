#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.hpp"

namespace hopsize::cpu {

/// The SIMD targets that are compiled in and that this processor runs, best first: "AVX2".
std::vector<std::string> simd_targets();

/// An engine on one of `simd_targets`; the best if none is named.
std::shared_ptr<detail::Engine> make_engine(std::string_view simd_target = {});

}  // namespace hopsize::cpu
