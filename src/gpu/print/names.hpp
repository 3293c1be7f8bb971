#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace hopsize::gpu::printing {

/// Lower-case letters, digits and single underscores, starting with a letter; or empty.
std::string identifier(std::string_view wish);

/// Hands out identifiers that are distinct, and free in every language.
class Names {
 public:
  std::string claim(std::string_view wish);

 private:
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> last_suffix_;
};

}  // namespace hopsize::gpu::printing
