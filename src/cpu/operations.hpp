#pragma once

// Each operation in one precision. The kernels and the plan outlive the runner.

#include "cpu/kernels.hpp"
#include "engine/engine.hpp"

namespace hopsize::cpu {

template <class T>
detail::Runner<detail::AnalysisJob> make_runner(const Kernels<T>&, const detail::AnalysisPlan&);

template <class T>
detail::Runner<detail::SynthesisJob> make_runner(const Kernels<T>&, const detail::SynthesisPlan&);

template <class T>
detail::Runner<detail::WelchJob> make_runner(const Kernels<T>&, const detail::WelchPlan&);

template <class T>
detail::Runner<detail::Col2ImJob> make_runner(const Kernels<T>&, const detail::Col2ImPlan&);

template <class T>
void run_decibels(const Kernels<T>&, const detail::DecibelJob&);

}  // namespace hopsize::cpu
