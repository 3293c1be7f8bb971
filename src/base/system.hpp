#pragma once

// What differs between operating systems and compilers, and needs no system header.

namespace hopsize::detail {

enum class System { unix_like, macos, windows };

#if defined(_WIN32)
inline constexpr System kSystem = System::windows;
#elif defined(__APPLE__)
inline constexpr System kSystem = System::macos;
#else
inline constexpr System kSystem = System::unix_like;
#endif

template <class T>
constexpr T for_system(T unix_like, T macos, T windows) {
  return kSystem == System::windows ? windows : kSystem == System::macos ? macos : unix_like;
}

}  // namespace hopsize::detail

#ifdef __GNUC__
#define HOPSIZE_NOINLINE __attribute__((noinline))
#define HOPSIZE_INLINE_LAMBDA __attribute__((always_inline))
#define HOPSIZE_UNROLL_4 _Pragma("GCC unroll 4")
#define HOPSIZE_PREFETCH(address) __builtin_prefetch(address)
#define HOPSIZE_PREFETCH_TO_L2(address) __builtin_prefetch(address, 0, 2)
#else
#include <intrin.h>
#define HOPSIZE_NOINLINE __declspec(noinline)
#define HOPSIZE_INLINE_LAMBDA
#define HOPSIZE_UNROLL_4
#define HOPSIZE_PREFETCH(address) _mm_prefetch(reinterpret_cast<const char*>(address), _MM_HINT_T0)
#define HOPSIZE_PREFETCH_TO_L2(address) \
  _mm_prefetch(reinterpret_cast<const char*>(address), _MM_HINT_T1)
#endif
