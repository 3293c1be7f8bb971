#pragma once

// Small kernels that between them use every operation and statement.

#include <cstdint>
#include <vector>

#include "gpu/ir/builder.hpp"
#include "gpu/limits.hpp"

namespace hopsize::gpu::test {

inline constexpr int kThreads = 64;

/// Results from three words. Given literals, it computes them on the host, in C++'s own arithmetic.
using Formulas = std::vector<ir::UInt> (*)(ir::UInt a, ir::UInt b, ir::UInt c);

std::vector<ir::UInt> integer_formulas(ir::UInt a, ir::UInt b, ir::UInt c);
/// Those that every device must get right to the bit.
std::vector<ir::UInt> exact_float_formulas(ir::UInt a, ir::UInt b, ir::UInt c);
/// Those whose bits change if a compiler contracts or reassociates them.
std::vector<ir::UInt> ordered_float_formulas(ir::UInt a, ir::UInt b, ir::UInt c);
/// Quotient, fma, sqrt, log2, exp2 and rsqrt.
std::vector<ir::UInt> rounded_float_formulas(ir::UInt a, ir::UInt b, ir::UInt c);

/// Each thread reads three words, and writes all the results.
ir::Kernel formula_kernel(Formulas formulas);
/// Converts each word to a half, or from one.
ir::Kernel half_kernel(ir::Op op);
/// Loops, branches and variables: control_flow() of each thread's index and the parameter.
ir::Kernel control_flow_kernel();
std::vector<std::uint32_t> control_flow(int thread, int limit);
/// Reverses each group's words through shared arrays of `shared_bytes` in all.
ir::Kernel shared_kernel(int threads, int shared_bytes);
/// Each thread writes its index, and after a barrier copies its mirror's to the group's second
/// half.
ir::Kernel memory_barrier_kernel();
/// The maxima of the words at even and at odd places.
ir::Kernel atomic_kernel();
/// Reverses each group's 4 words a thread, with accesses of 2 and 4 words to every kind of array.
ir::Kernel wide_kernel();
/// Adds 0x10001 to the 16-bit elements at odd places, and leaves the others.
ir::Kernel narrow_kernel();
/// Writes its 32 parameters of all types. Has 8 bindings, most unused, and keywords for names.
ir::Kernel awkward_kernel();
/// target[i] = source[i] + the parameter.
ir::Kernel add_kernel();

std::vector<ir::Kernel> all_kernels(const Limits& limits);

}  // namespace hopsize::gpu::test
