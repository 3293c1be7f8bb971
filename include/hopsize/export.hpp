#pragma once

#include "hopsize/version.h"

// The library's own build defines one of these two. A program that uses it needs neither.
#if defined(HOPSIZE_BUILDING_DLL)
#define HOPSIZE_API __declspec(dllexport)
#elif defined(HOPSIZE_BUILDING_STATIC) || defined(_WIN32)
#define HOPSIZE_API
#else
#define HOPSIZE_API __attribute__((visibility("default")))
#endif
