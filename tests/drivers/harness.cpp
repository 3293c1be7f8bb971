#include "drivers/harness.hpp"

#include <cstdlib>
#include <map>
#include <numeric>

namespace hopsize::gpu::test {

void report_absent(const std::string& name, const std::string& reason) {
  const char* required = std::getenv("HOPSIZE_REQUIRE");
  std::string list = ",";
  list.append(required != nullptr ? required : "").append(",");
  if (list.find(std::string(",").append(name).append(",")) != std::string::npos) {
    FAIL() << "HOPSIZE_REQUIRE names " << name << ", but: " << reason;
  }
  GTEST_SKIP() << reason;
}

std::shared_ptr<Driver> driver_or_skip(const std::string& backend) {
  static std::map<std::string, std::shared_ptr<Driver>> drivers;
  std::shared_ptr<Driver>& driver = drivers[backend];
  try {
    driver = driver ? driver : open_driver(backend, 0);
  } catch (const DeviceError& error) {
    report_absent(backend, error.what());
  }
  return driver;
}

Words count_from(std::uint32_t first, std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

std::shared_ptr<void> DriverTest::allocate(const Words& contents) const {
  return driver().allocate(4 * std::ssize(contents), std::as_bytes(std::span(contents)));
}

Words DriverTest::read(Address source, std::size_t words) const {
  Words result(words);
  driver().open_queue(nullptr)->download(std::as_writable_bytes(std::span(result)), source);
  return result;
}

Words DriverTest::run(const ir::Kernel& kernel, std::int64_t groups,
                      const std::vector<Words>& arrays, const Words& parameters) const {
  std::vector<std::shared_ptr<void>> memory;
  std::vector<Binding> bindings;
  Address last;
  std::size_t given = 0;
  for (const ir::Array& array : kernel.arrays) {
    if (array.space != ir::Space::shared) {
      const bool table = array.space == ir::Space::table;
      const Words& contents = table ? array.contents : arrays.at(given++);
      bindings.push_back(
          {{memory.emplace_back(allocate(contents)).get()}, 4 * std::ssize(contents)});
      last = table ? last : bindings.back().start;
    }
  }
  const std::unique_ptr<Queue> queue = driver().open_queue(nullptr);
  queue->launch(*driver().compile(kernel), groups, bindings, parameters);
  queue->submit();
  return read(last, arrays.back().size());
}

}  // namespace hopsize::gpu::test
