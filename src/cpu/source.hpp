#pragma once

#include "cpu/prefetcher.hpp"
#include "cpu/schedule.hpp"

namespace hopsize::cpu {

template <class T>
class TileWriter;

template <class T>
struct Vectors {
  T* data = nullptr;
  /// A complex value is a real and then an imaginary vector.
  int count = 0;
};

/// Where one thread's tiles come from at the start of a pass. It lives in scratch memory.
template <class T>
class Source {
 public:
  /// Spare lanes repeat a frame. The values are the caller's to change until its next call.
  virtual Vectors<T> read(const Tile& tile) = 0;
  /// Whether the tile lies wholly in the zeros that extend its clip.
  [[nodiscard]] virtual bool is_silent(const Tile& /*tile*/) const { return false; }
  /// May do the work of the whole pass, without ever making a tile.
  virtual bool write_frames(const Tile& /*tile*/, const TileWriter<T>& /*writer*/) { return false; }
  /// Works through its queue during the next `read`.
  virtual Prefetcher* prefetcher() { return nullptr; }

 protected:
  ~Source() = default;
};

}  // namespace hopsize::cpu
