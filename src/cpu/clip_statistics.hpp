#pragma once

#include "cpu/features.hpp"

namespace hopsize::cpu {

/// An analysis that ends with a step over the whole clip: the clamp below its maximum, or
/// standardisation. The main pass takes the statistics, and a light second pass applies them.
template <class T>
void analyze_with_statistics(const FeatureTables<T>& tables, const Signal& signal, const View& out,
                             int threads);

}  // namespace hopsize::cpu
