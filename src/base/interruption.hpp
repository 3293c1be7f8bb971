#pragma once

namespace hopsize::detail {

/// Lets a host such as Python stop a long call. While one exists, the engines call its `check` on
/// the same thread now and then, and an exception from it ends the call.
class Interruption {
 public:
  explicit Interruption(void (*check)()) : check_(check), outer_(current_) { current_ = this; }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { current_ = outer_; }

  /// After a step that takes milliseconds.
  static void poll() {
    if (current_ != nullptr) {
      current_->check_();
    }
  }
  /// After one that may take less than reading a clock does.
  static void poll_rarely() {
    if (current_ != nullptr && ++current_->steps_ % 64 == 0) {
      current_->check_();
    }
  }

 private:
  static inline thread_local Interruption* current_ = nullptr;

  void (*check_)();
  Interruption* outer_;
  unsigned steps_ = 0;
};

}  // namespace hopsize::detail
