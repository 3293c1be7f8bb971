// WebAssembly has no GPU engine, so the suite finds each of those back ends absent.

#include "gpu/gpu_engine.hpp"

namespace hopsize::gpu {

std::shared_ptr<Driver> open_driver(std::string_view /*backend*/, int /*index*/) {
  throw DeviceError("WebAssembly has no GPU driver");
}

// NOLINTBEGIN(performance-unnecessary-value-param)
std::shared_ptr<detail::Engine> make_engine(const std::shared_ptr<Driver>&, const Limits&,
                                            ShapeChooser) {
  throw DeviceError("WebAssembly has no GPU engine");
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace hopsize::gpu
