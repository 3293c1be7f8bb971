#pragma once

#include <gtest/gtest.h>

#include <filesystem>

namespace hopsize::gpu::test {

/// A machine on which nothing is installed yet. Its home and its Pythons lie in a new folder.
class Installation : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override { std::filesystem::remove_all(root_); }

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// Copies a file to a place in that folder.
  void install(const char* file, const std::filesystem::path& place) const;

 private:
  std::filesystem::path root_;
};

}  // namespace hopsize::gpu::test
