#pragma once

#include <unistd.h>

namespace hopsize::io {

/// Owns a file descriptor.
struct Descriptor {
  explicit Descriptor(int opened = -1) : number(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) {
      close(number);
    }
  }

  int number;
};

}  // namespace hopsize::io
