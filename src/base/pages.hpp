#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace hopsize::detail {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20U;

/// Fresh memory otherwise costs a page fault for every 4 KiB, which outweighs the transform.
void advise_huge_pages(std::uintptr_t address, std::size_t bytes);

/// Memory straight from the system.
std::shared_ptr<void> map_pages(std::size_t bytes);

/// Lets the system take such pages back if it runs short. False if it cannot.
bool offer_to_system(void* pages, std::size_t bytes);

}  // namespace hopsize::detail
