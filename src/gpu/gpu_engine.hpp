#pragma once

#include <memory>

#include "engine/engine.hpp"
#include "gpu/drivers/driver.hpp"

namespace hopsize::gpu {

/// An engine that stays inside `limits`: the driver's own, or tighter ones.
std::shared_ptr<detail::Engine> make_engine(std::shared_ptr<Driver> driver, const Limits& limits);

}  // namespace hopsize::gpu
