#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <string_view>
#include <thread>

#include "drivers/harness.hpp"
#include "drivers/kernels.hpp"

namespace hopsize::gpu::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::int64_t kGroupBytes = std::int64_t{4} * kThreads;

void add(Queue& queue, const Program& program, Address target, Address source, std::uint32_t step,
         std::int64_t groups = 1) {
  const std::array<Binding, 2> bindings = {
      {{source, groups * kGroupBytes}, {target, groups * kGroupBytes}}};
  queue.launch(program, groups, bindings, {&step, 1});
}

class Commands : public DriverTest {};

TEST_P(Commands, TransfersAtOffsetsAndOfOddLengths) {
  const auto memory = allocate(Words(8, 7));
  const auto queue = driver().open_queue(nullptr);
  Words source = {1, 2, 0x00040003};
  queue->upload({memory.get(), 8}, std::as_bytes(std::span(source)).first(10));
  std::ranges::fill(source, 9);
  queue->upload({memory.get(), 28}, {});
  Words got(5, 0xffffffff);
  queue->download(std::as_writable_bytes(std::span(got)).first(14), {memory.get(), 4});
  EXPECT_EQ(got, (Words{7, 1, 2, 0xffff0003, 0xffffffff}));
  EXPECT_EQ(read({memory.get(), 20}, 3), Words(3, 7));
}

TEST_P(Commands, TransfersLongerThanAnyStagingBuffer) {
  const Words source = count_from(5, (5 << 20) + 3);
  const auto queue = driver().open_queue(nullptr);
  const Address memory = queue->scratch(4 * std::ssize(source));
  queue->upload(memory, std::as_bytes(std::span(source)));
  Words got(source.size());
  queue->download(std::as_writable_bytes(std::span(got)), memory);
  EXPECT_TRUE(got == source);
}

TEST_P(Commands, CommandsKeepTheirOrder) {
  const auto memory = allocate(Words(4, 7));
  const auto queue = driver().open_queue(nullptr);
  const Words one = {1};
  queue->zero({memory.get(), 4}, 8);
  queue->upload({memory.get(), 4}, std::as_bytes(std::span(one)));
  queue->copy({memory.get(), 12}, {memory.get(), 4}, {.bytes = 4});
  queue->finish();
  EXPECT_EQ(read({memory.get()}, 4), (Words{7, 1, 0, 1}));
}

TEST_P(Commands, CopiesRowsUpToTheEndOfABuffer) {
  const std::int64_t unit = limits().narrow_stores ? 2 : 4;
  for (const std::int64_t source_pitch : {0, 3, 7}) {
    const Rows rows = {3 * unit, 5, source_pitch * unit, 4 * unit};
    const Words source =
        count_from(0x01020304, (unit + 4 * rows.source_pitch + rows.bytes + 3) / 4);
    Words expected((9 * unit + 4 * rows.target_pitch + rows.bytes) / 4, 7);
    const auto from = allocate(source);
    const auto to = allocate(expected);
    driver().open_queue(nullptr)->copy({to.get(), 9 * unit}, {from.get(), unit}, rows);
    for (std::int64_t row = 0; row < rows.count; ++row) {
      std::memcpy(&std::as_writable_bytes(std::span(expected))[9 * unit + row * rows.target_pitch],
                  &std::as_bytes(std::span(source))[unit + row * rows.source_pitch], rows.bytes);
    }
    EXPECT_EQ(read({to.get()}, expected.size()), expected) << source_pitch;
  }
}

TEST_P(Commands, BindsTwoPartsOfOneBuffer) {
  const std::int64_t start = limits().binding_alignment;
  const std::int64_t second = start + std::max(start, kGroupBytes);
  const auto memory = allocate(count_from(0, second / 4 + kThreads + 1));
  add(*driver().open_queue(nullptr), *driver().compile(add_kernel()), {memory.get(), second},
      {memory.get(), start}, 1000);
  Words expected = count_from(1000 + start / 4, kThreads);
  expected.push_back(second / 4 + kThreads);
  EXPECT_EQ(read({memory.get(), second}, kThreads + 1), expected);
}

TEST_P(Commands, ManyLaunchesInOneQueueAndManyQueues) {
  const auto program = driver().compile(add_kernel());
  const auto memory = allocate(count_from(0, kThreads));
  std::uint32_t total = 0;
  for (int call = 0; call < 40; ++call) {
    const auto queue = driver().open_queue(nullptr);
    const Address between = queue->scratch(kGroupBytes);
    for (std::uint32_t step = 0; step < (call == 0 ? 100U : 2U); ++step) {
      add(*queue, *program, between, {memory.get()}, step);
      add(*queue, *program, {memory.get()}, between, call);
      total += step + call;
    }
  }
  EXPECT_EQ(read({memory.get()}, kThreads), count_from(total, kThreads));
}

TEST_P(Commands, QueuedWorkOutlivesItsProgramAndMemory) {
  constexpr std::size_t kGroups = 4096;
  const auto target = allocate(Words(kGroups * kThreads));
  const auto queue = driver().open_queue(nullptr);
  add(*queue, *driver().compile(add_kernel()), {target.get()},
      {allocate(count_from(0, kGroups * kThreads)).get()}, 3, kGroups);
  const auto successor = allocate(Words(kGroups * kThreads, 9));
  queue->submit();
  EXPECT_TRUE(read({target.get()}, kGroups * kThreads) == count_from(3, kGroups * kThreads));
}

TEST_P(Commands, ThreadsShareADriverAndAProgram) {
  const auto program = driver().compile(add_kernel());
  const auto work = [&](std::uint32_t step) {
    for (std::uint32_t call = 0; call < 25; ++call) {
      const auto source = allocate(count_from(call, kThreads));
      const auto queue = driver().open_queue(nullptr);
      const Address target = queue->scratch(kGroupBytes);
      add(*queue, *program, target, {source.get()}, step);
      Words got(kThreads);
      queue->download(std::as_writable_bytes(std::span(got)), target);
      ASSERT_EQ(got, count_from(call + step, kThreads));
    }
  };
  const std::array threads = {std::jthread(work, 100), std::jthread(work, 200),
                              std::jthread(work, 300), std::jthread(work, 400)};
}

TEST_P(Commands, MemoryOutlivesItsDriver) {
  std::shared_ptr<Driver> second = open_driver(GetParam(), 0);
  const auto memory = second->allocate(16, {});
  const auto queue = second->open_queue(nullptr);
  second.reset();
  queue->zero({memory.get()}, 16);
  Words got(4, 1);
  queue->download(std::as_writable_bytes(std::span(got)), {memory.get()});
  EXPECT_EQ(got, Words(4));
}

TEST_P(Commands, FailuresAreErrorsAndLeaveTheDeviceUsable) {
  EXPECT_THROW(driver().allocate(std::int64_t{1} << 50, {}), DeviceError);
  ir::Kernel broken = add_kernel();
  broken.body.push_back({.action = ir::Action::exit_loop});
  EXPECT_THAT([&] { driver().compile(broken); },
              ThrowsMessage<DeviceError>(HasSubstr("could not compile")));
  EXPECT_EQ(run(add_kernel(), 1, {Words(kThreads, 1), Words(kThreads)}, {2}), Words(kThreads, 3));
}

TEST_P(Commands, EveryCallInAForkedChildFailsClearly) {
  auto program = driver().compile(add_kernel());
  auto memory = allocate(Words(kThreads, 5));
  auto queue = driver().open_queue(nullptr);
  queue->finish();
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    const std::vector<std::function<void()>> calls = {
        [&] { driver().allocate(4, {}); },
        [&] { driver().compile(add_kernel()); },
        [&] { driver().open_queue(nullptr); },
        [&] { open_driver(GetParam(), 0); },
        [&] { queue->scratch(4); },
        [&] { add(*queue, *program, {memory.get()}, {memory.get()}, 1); },
        [&] { queue->finish(); }};
    const auto unclear = std::ranges::count_if(calls, [](const auto& call) {
      return !testing::Value(call, ThrowsMessage<DeviceError>(HasSubstr("forked child")));
    });
    queue.reset();
    program.reset();
    memory.reset();
    _exit(static_cast<int>(unclear));
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(read({memory.get()}, kThreads), Words(kThreads, 5));
}

TEST_P(Commands, TheListAndTheDriverAgree) {
  const std::string name = std::string(GetParam()) + ":0";
  EXPECT_EQ(driver().name(), name);
  EXPECT_TRUE(std::ranges::any_of(list_devices(), [&](const DeviceInfo& device) {
    return device.name == name && device.usable && !device.description.empty();
  }));
  EXPECT_THAT([&] { open_driver(GetParam(), 99); },
              ThrowsMessage<DeviceError>(HasSubstr(":99: the last device is")));
}

HOPSIZE_ON_EVERY_DRIVER(Commands);

TEST(DeviceList, HasEveryBackEndAndSaysWhyOneIsUnusable) {
  const std::vector<DeviceInfo> devices = list_devices();
  for (const char* backend : {"cuda", "opencl", "vulkan", "webgpu"}) {
    const auto entry = std::ranges::find_if(
        devices, [&](const DeviceInfo& device) { return device.name.starts_with(backend); });
    ASSERT_NE(entry, devices.end()) << backend;
    EXPECT_NE(entry->description, "");
    if (!entry->usable) {
      EXPECT_THAT([&] { open_driver(backend, 0); },
                  ThrowsMessage<DeviceError>(HasSubstr(entry->description)));
    }
  }
  EXPECT_THROW(open_driver("metal", 0), DeviceError);
}

}  // namespace
}  // namespace hopsize::gpu::test
