// Each thread's own arena.

#include <atomic>
#include <memory>
#include <utility>

#include "base/made_once.hpp"
#include "base/scratch.hpp"
#include "base/threads.hpp"

namespace hopsize::detail {

#ifdef HOPSIZE_WITH_THREADS
namespace {

/// The list only grows, so it needs no lock that a fork could leave held.
struct Arenas {
  struct Slot {
    Arena arena;
    std::atomic<bool> is_taken = true;
    Slot* next = nullptr;
  };

  ~Arenas() {
    key.reset();
    for (Slot* slot = first; slot != nullptr;) {
      delete std::exchange(slot, slot->next);
    }
  }

  static void give_back(void* held) {
    if (auto* slot = static_cast<Slot*>(held)) {
      slot->arena = {};
      slot->is_taken = false;
    }
  }

  Slot& take() {
    for (Slot* slot = first; slot != nullptr; slot = slot->next) {
      if (!slot->is_taken.exchange(true)) {
        return *slot;
      }
    }
    auto* fresh = new Slot;
    fresh->next = first;
    while (!first.compare_exchange_weak(fresh->next, fresh)) {
    }
    return *fresh;
  }

  std::unique_ptr<ThreadKey> key = std::make_unique<ThreadKey>(give_back);
  std::atomic<Slot*> first = nullptr;
};

std::atomic<Arenas*> thread_arenas = nullptr;

}  // namespace

Arena& Arena::threads_own() {
  Arenas& arenas = made_once(thread_arenas);
  auto* slot = static_cast<Arenas::Slot*>(arenas.key->get());
  if (slot == nullptr) {
    slot = &arenas.take();
    arenas.key->set(slot);
  }
  return slot->arena;
}

void Arena::free_those_of_threads() { delete thread_arenas.exchange(nullptr); }
#else
Arena& Arena::threads_own() {
  thread_local Arena arena;
  return arena;
}

void Arena::free_those_of_threads() { threads_own() = {}; }
#endif

}  // namespace hopsize::detail
