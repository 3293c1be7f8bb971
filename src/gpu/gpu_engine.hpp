#pragma once

#include <memory>
#include <optional>

#include "engine/engine.hpp"
#include "gpu/drivers/driver.hpp"
#include "gpu/kernels/tile_shape.hpp"

namespace hopsize::gpu {

/// An engine that stays inside `limits`: the driver's own, or tighter ones. A search for
/// launch shapes passes the `shape` that every transform is to take.
std::shared_ptr<detail::Engine> make_engine(const std::shared_ptr<Driver>& driver,
                                            const Limits& limits,
                                            std::optional<TileShape> shape = {});

}  // namespace hopsize::gpu
