#pragma once

// All that the public classes need of the GPU engine. A build without it has no_gpus.cpp instead.

#include <memory>
#include <string>
#include <vector>

#include "engine/engine.hpp"

namespace hopsize::detail {

/// One engine for each device, which stays open for good.
std::shared_ptr<Engine> shared_gpu(const std::string& backend, int index);

std::vector<DeviceInfo> list_gpus();

}  // namespace hopsize::detail
