#include "gpu/drivers/disk_cache.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>

#include "drivers/harness.hpp"
#include "drivers/kernels.hpp"

namespace hopsize::gpu::test {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::byte>;

Bytes filled(int value, std::size_t count = 1000) {
  return Bytes(count, static_cast<std::byte>(value));
}

class Cache : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = fs::temp_directory_path() / "hopsize-cache-test-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    root_ = name;
    if (const char* value = std::getenv(kVariable)) {
      saved_ = value;
    }
    setenv(kVariable, folder().c_str(), 1);
  }

  void TearDown() override {
    saved_ ? setenv(kVariable, saved_->c_str(), 1) : unsetenv(kVariable);
    fs::remove_all(root_);
  }

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] fs::path folder() const { return root_ / "new" / "cache"; }
  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(folder()), fs::directory_iterator()};
  }

  static constexpr const char* kVariable = "HOPSIZE_CACHE_DIR";

 private:
  fs::path root_;
  std::optional<std::string> saved_;
};

TEST_F(Cache, ReturnsWhatWasStoredUnderTheSameKeyAndIsPrivate) {
  DiskCache().store("key", filled(1));
  EXPECT_EQ(DiskCache(folder()).find("key"), filled(1));
  EXPECT_EQ(DiskCache().find("kez"), Bytes());
  ASSERT_EQ(files().size(), 1);
  EXPECT_EQ(fs::status(folder()).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(files()[0]).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Cache, AnEmptyVariableTurnsItOff) {
  setenv(kVariable, "", 1);
  DiskCache().store("key", filled(1));
  EXPECT_EQ(DiskCache().find("key"), Bytes());
}

TEST_F(Cache, AnyDamagedByteOrLengthIsAMissThatAStoreRepairs) {
  const DiskCache cache;
  cache.store("key", filled(1, 20));
  const fs::path file = files().at(0);
  const auto size = static_cast<int>(fs::file_size(file));
  for (int place = 0; place <= size; ++place) {
    std::fstream(file, std::ios::in | std::ios::out).seekp(place).put('\x7f');
    ASSERT_EQ(cache.find("key"), Bytes()) << "changed at " << place;
    cache.store("key", filled(1, 20));
    ASSERT_EQ(cache.find("key"), filled(1, 20));
    fs::resize_file(file, place % size);
    ASSERT_EQ(cache.find("key"), Bytes()) << "cut at " << place;
    cache.store("key", filled(1, 20));
  }
}

TEST_F(Cache, AnEntryThatOthersCanWriteIsAMiss) {
  DiskCache().store("key", filled(1));
  fs::permissions(files().at(0), fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(DiskCache().find("key"), Bytes());
}

TEST_F(Cache, AFolderThatCannotBeMadeOnlyMisses) {
  std::ofstream(root() / "new") << "a file in the way";
  DiskCache().store("key", filled(1));
  EXPECT_EQ(DiskCache().find("key"), Bytes());
}

TEST_F(Cache, AReadOnlyFolderStillServesItsEntries) {
  DiskCache().store("old", filled(1));
  const pid_t child = fork();
  if (child == 0) {
    // Permissions do not bind root, so the child becomes nobody, with the files as its own.
    constexpr uid_t kNobody = 65534;
    fs::permissions(root(), static_cast<fs::perms>(0711));
    fs::permissions(root() / "new", static_cast<fs::perms>(0711));
    fs::permissions(folder(), static_cast<fs::perms>(0555));
    if (geteuid() == 0 && (chown(files()[0].c_str(), kNobody, -1) != 0 || setuid(kNobody) != 0)) {
      _exit(2);
    }
    DiskCache().store("new", filled(2));
    _exit(DiskCache().find("old") == filled(1) && DiskCache().find("new").empty() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  fs::permissions(folder(), fs::perms::owner_all);
  EXPECT_EQ(status, 0);
}

TEST_F(Cache, TwoProcessesNeverSeeAHalfWrittenEntry) {
  const DiskCache cache;
  cache.store("key", filled(1, 50000));
  const pid_t child = fork();
  int torn = 0;
  for (int round = 0; round < 100; ++round) {
    cache.store("key", child == 0 ? filled(1, 50000) : filled(2, 30000));
    const Bytes found = cache.find("key");
    torn += found == filled(1, 50000) || found == filled(2, 30000) ? 0 : 1;
  }
  if (child == 0) {
    _exit(torn);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(torn, 0);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(Cache, DropsWhatWasUsedLongestAgoAndNothingForeign) {
  const DiskCache cache(folder(), 3500);
  const auto age_all = [&] {
    for (const fs::path& file : files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
  };
  for (const char* key : {"a", "b", "c"}) {
    cache.store(key, filled(1));
    age_all();
  }
  std::ofstream(folder() / "notes.txt") << std::string(9000, 'x');
  EXPECT_EQ(cache.find("a"), filled(1));
  cache.store("d", filled(1));
  EXPECT_EQ(cache.find("b"), Bytes());
  for (const char* key : {"a", "c", "d"}) {
    EXPECT_EQ(cache.find(key), filled(1)) << key;
  }
  EXPECT_TRUE(fs::exists(folder() / "notes.txt"));
}

class DriverCache : public Cache, public testing::WithParamInterface<const char*> {};

TEST_P(DriverCache, ASecondCompileIsAHitAndADamagedEntryIsReplaced) {
  const std::shared_ptr<Driver> driver = driver_or_skip(GetParam());
  if (!driver) {
    return;
  }
  driver->compile(add_kernel());
  if (std::string_view(GetParam()) == "opencl" && !fs::exists(folder())) {
    GTEST_SKIP() << "only the kernels of OpenCL's GPUs are cached";
  }
  const fs::path entry = files().at(0);
  // A store would put a new file in its place, and so part it from this link.
  fs::create_hard_link(entry, root() / "link");
  driver->compile(add_kernel());
  EXPECT_TRUE(fs::equivalent(entry, root() / "link"));
  fs::resize_file(entry, fs::file_size(entry) - 1);
  driver->compile(add_kernel());
  EXPECT_FALSE(fs::equivalent(entry, root() / "link"));
}

INSTANTIATE_TEST_SUITE_P(Drivers, DriverCache, testing::Values("cuda", "opencl", "vulkan"),
                         [](const auto& backend) { return std::string(backend.param); });

}  // namespace
}  // namespace hopsize::gpu::test
