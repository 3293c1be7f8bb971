#pragma once

// Each runner cuts a job into pieces that fit the device, and launches the kernels for each.

#include "engine/engine.hpp"
#include "gpu/run/context.hpp"

namespace hopsize::gpu {

detail::Runner<detail::AnalysisJob> make_runner(Context& context, const detail::AnalysisPlan& plan);
detail::Runner<detail::SynthesisJob> make_runner(Context& context,
                                                 const detail::SynthesisPlan& plan);
detail::Runner<detail::WelchJob> make_runner(Context& context, const detail::WelchPlan& plan);
detail::Runner<detail::Col2ImJob> make_runner(Context& context, const detail::Col2ImPlan& plan);
void run_decibels(Context& context, const detail::DecibelJob& job);
detail::WelchRuns runs_of(const Context& context, const detail::WelchPlan& plan, DataType signal);

}  // namespace hopsize::gpu
