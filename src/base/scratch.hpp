#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace hopsize::detail {

/// Memory that is kept between calls, so that a call neither allocates nor faults pages in.
class Arena {
 public:
  /// Makes an arena the calling thread's for a while.
  class Use {
   public:
    explicit Use(Arena& arena);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

   private:
    Arena* previous_;
  };

  static Arena& of_this_thread();
  /// No other thread may be in the library.
  static void free_those_of_threads();

  /// Joins the memory into one piece with room to spare, so that work like the earlier work never
  /// allocates, in whatever order it borrows. Nothing may be borrowed at the time.
  void settle();

 private:
  friend class Scratch;

  struct alignas(64) Line {
    std::byte bytes[64];
  };
  struct Chunk {
    std::unique_ptr<Line[]> lines;
    std::size_t size = 0;
  };
  struct Position {
    std::size_t chunk = 0;
    std::size_t line = 0;
  };

  static Arena& threads_own();
  void* take(std::size_t bytes);

  std::vector<Chunk> chunks_;
  Position next_;
};

/// Borrows from an arena until it goes out of scope. Scopes may nest.
class Scratch {
 public:
  explicit Scratch(Arena& arena = Arena::of_this_thread()) : arena_(arena), start_(arena.next_) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { arena_.next_ = start_; }

  /// Uninitialised, and aligned to a cache line.
  template <class T>
  T* take(std::int64_t count) {
    return static_cast<T*>(arena_.take(count * sizeof(T)));
  }

  /// The object is never destroyed.
  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T>);
    return *new (take<T>(1)) T(std::forward<Arguments>(arguments)...);
  }

 private:
  Arena& arena_;
  Arena::Position start_;
};

}  // namespace hopsize::detail
