#pragma once

#include <utility>

#include "api/arrays.hpp"
#include "engine/engine.hpp"

namespace hopsize::detail {

/// What each public plan holds. The runner refers to the device and the plan, so it comes last
/// and none of them moves.
template <class Plan, class Job>
struct Prepared {
  Prepared(Plan made, Device opened)
      : device(std::move(opened)),
        arrays(device.engine()),
        plan(std::move(made)),
        run(device.engine().prepare(plan)) {}
  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;

  Device device;
  ArrayRules arrays;
  Plan plan;
  Runner<Job> run;
};

}  // namespace hopsize::detail
