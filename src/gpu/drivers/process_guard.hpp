#pragma once

namespace hopsize::gpu {

/// Tells whether a driver that has been started can still be called. Its threads do not survive
/// a fork, and its own static objects go at exit.
class ProcessGuard {
 public:
  explicit ProcessGuard(const char* api_name);

  /// Throws in a forked child.
  void check() const;
  /// False in a forked child and at exit, where destructors leave everything to the system.
  [[nodiscard]] bool may_release() const;

 private:
  const char* api_name_;
  int forks_;
};

}  // namespace hopsize::gpu
