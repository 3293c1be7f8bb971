// As much of wgpu-native as it takes to choose a copy.

extern "C" unsigned wgpuGetVersion() { return MAJOR << 24; }
