#pragma once

#include <cfenv>

// MinGW's fesetenv leaves the vector unit as it was.
#if defined(__MINGW32__) && defined(__x86_64__)
#include <xmmintrin.h>
#define HOPSIZE_SETS_VECTOR_MODES
#endif

namespace hopsize::detail {

/// How the thread that makes one rounds, and whether it flushes subnormals.
class FloatModes {
 public:
  FloatModes() { std::fegetenv(&environment_); }

  void apply() const {
    std::fesetenv(&environment_);
#ifdef HOPSIZE_SETS_VECTOR_MODES
    _mm_setcsr(vector_modes_);
#endif
  }

 private:
  std::fenv_t environment_ = {};
#ifdef HOPSIZE_SETS_VECTOR_MODES
  unsigned vector_modes_ = _mm_getcsr();
#endif
};

}  // namespace hopsize::detail
