#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace hopsize::gpu {

/// NVIDIA's run-time compiler. It needs neither a card nor its driver.
class Nvrtc {
 public:
  static constexpr int kNewestMajor = 13;

  /// Finds one that compiles for the card (10 * major + minor) and suits the driver's CUDA version.
  explicit Nvrtc(int architecture, int driver_major = kNewestMajor);

  /// Differs whenever the compiler, its options or the architecture do.
  [[nodiscard]] std::string identity() const;
  /// To a CUBIN.
  [[nodiscard]] std::vector<std::byte> compile(const std::string& source) const;

 private:
  int architecture_;
  std::filesystem::path path_;
};

}  // namespace hopsize::gpu
