#pragma once

#include <memory>

#include "engine/engine.hpp"
#include "gpu/drivers/driver.hpp"
#include "gpu/launch/context.hpp"

namespace hopsize::gpu {

/// An engine that stays inside `limits`: the driver's own, or tighter ones.
std::shared_ptr<detail::Engine> make_engine(const std::shared_ptr<Driver>& driver,
                                            const Limits& limits, ShapeChooser choose_shapes = {});

}  // namespace hopsize::gpu
