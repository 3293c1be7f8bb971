#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "analysis/block.hpp"
#include "io/output_file.hpp"

namespace hopsize::cli {

/// Keeps blocks for a second pass: the first few in memory, and the rest in a temporary file beside
/// the output, where there is known to be room for results.
class Spool {
 public:
  explicit Spool(std::filesystem::path output) : output_(std::move(output)) {}

  void add(const Block& block) {
    constexpr std::size_t kMostInMemory = 8 << 20;
    values_ += block.values.size();
    blocks_.push_back({block.type, block.layout, block.shape});
    if (values_ <= kMostInMemory) {
      blocks_.back().values = block.values;
      return;
    }
    if (!file_) {
      file_.emplace(output_);
    }
    file_->write(std::as_bytes(std::span(block.values)));
  }

  /// Once only.
  void replay(const auto& visit) {
    std::int64_t offset = 0;
    for (Block& kept : blocks_) {
      Block block = std::move(kept);
      if (block.values.empty() && element_count(block.resize(block.shape).shape) > 0) {
        const std::span bytes = std::as_writable_bytes(std::span(block.values));
        file_->read_at(offset, bytes);
        offset += std::ssize(bytes);
      }
      visit(block);
    }
  }

 private:
  std::filesystem::path output_;
  std::vector<Block> blocks_;
  std::size_t values_ = 0;
  std::optional<io::OutputFile> file_;
};

}  // namespace hopsize::cli
