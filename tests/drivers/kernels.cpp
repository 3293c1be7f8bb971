#include "drivers/kernels.hpp"

#include <array>
#include <limits>

namespace hopsize::gpu::test {
namespace {

using ir::Bool;
using ir::Builder;
using ir::Float;
using ir::Int;
using ir::Space;
using ir::UInt;
using Word = std::uint32_t;

UInt word(Int x) { return ir::bitcast<Word>(x); }
UInt word(Float x) { return ir::bitcast<Word>(x); }
UInt word(Bool x) { return select(x, UInt(1), 0); }

Int global_id(Builder& builder) {
  return builder.group_id() * builder.threads() + builder.thread_id();
}

}  // namespace

std::vector<UInt> integer_formulas(UInt a, UInt b, UInt c) {
  // Small enough that no signed result overflows.
  const Int x = ir::bitcast<int>(a) >> 18;
  const Int y = ir::bitcast<int>(b) >> 18;
  const Int count = ir::convert<int>(c & 15U);
  const Int large = ir::convert<int>(a >> 1U);
  return {a + b,
          a - (b - c),
          a * (b + c) - c,
          a / (b >> 9U | 1U),
          a % (c >> 20U | 1U),
          (a & b) | (a ^ c),
          (a ^ 0xdeadbeefU) & (b | c),
          (a << (c & 31U)) >> (b & 31U),
          min(a, b) + max(b, c),
          word(x * y - -count),
          word(-(x + y) * -3),
          word(large / (count + 1)),
          word(large / 400 + large % 7 * (large % (count + 1))),
          word((x >> count) + (count << 3) + (Int(1) << count)),
          word(min(x, y) - max(x, Int(-5))),
          word(ir::bitcast<int>(a) ^ std::numeric_limits<int>::min()),
          word(ir::unary<int>(ir::Op::abs, x, [](int value) { return std::abs(value); })),
          word(a < b),
          word(x <= y),
          word(count < (y >> 9)),
          word(equal(a & 3U, c & 3U)),
          word((x < 0 && y < 0) || !(count < 8)),
          word(x < 100 && (y < 100 || equal(x < 7, y < 7))),
          select(select(a < c, b < c, b <= a), select(x < 9, a, b), select(y < 9, c, 7U)),
          word(ir::convert<float>(a)),
          word(ir::convert<float>(ir::bitcast<int>(b))),
          ir::convert<Word>(x)};
}

std::vector<UInt> exact_float_formulas(UInt a, UInt b, UInt c) {
  const Float x = ir::bitcast<float>(a);
  const Float y = ir::bitcast<float>(ir::bitcast<int>(b));
  const Float z = ir::bitcast<float>(c);
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  return {word(x + y),
          word(-(x - z)),
          word(x * -0.1F),
          word(y * 3.1415927e-30F),
          word(min(x, y) + max(y, z)),
          word(min(x, Float(std::numeric_limits<float>::max()))),
          word(select(x < y, Float(-kInfinity), 16777216.0F)),
          word(abs(x) + floor(y)),
          word(ir::convert<int>(x * 1000.0F)),
          ir::convert<Word>(abs(y) * 1e8F),
          word(ir::bitcast<int>(z) >> 3),
          word(y <= x),
          word(equal(floor(x), floor(z)))};
}

std::vector<UInt> ordered_float_formulas(UInt a, UInt b, UInt c) {
  const Float x = ir::bitcast<float>(a);
  const Float y = ir::bitcast<float>(b);
  const Float z = ir::bitcast<float>(c);
  return {word(x * y + z),      word(z - x * z),
          word(x + (y + z)),    word((x + 1e8F) - 1e8F),
          word(x * (y * z)),    word(-(x - y) * -0.1F),
          word(y * y - z <= x), word(select(x < y, x * 3.0F + y, z * 7.0F))};
}

std::vector<UInt> rounded_float_formulas(UInt a, UInt b, UInt c) {
  const Float x = ir::bitcast<float>(a);
  const Float y = ir::bitcast<float>(b);
  const Float z = ir::bitcast<float>(c);
  return {word(x / y),        word(fma(x, y, z)), word(sqrt(abs(x))),
          word(log2(abs(y))), word(exp2(z)),      word(rsqrt(abs(x)))};
}

ir::Kernel formula_kernel(Formulas formulas) {
  Builder builder("formulas", kThreads);
  const auto source = builder.binding<Word>("source", Space::input) + global_id(builder) * 3;
  const auto target = builder.binding<Word>("target", Space::output);
  const std::vector<UInt> results = formulas(source[0], source[1], source[2]);
  const int count = static_cast<int>(results.size());
  for (int i = 0; i < count; ++i) {
    target.store(global_id(builder) * count + i, results[i]);
  }
  return builder.finish();
}

ir::Kernel half_kernel(ir::Op op) {
  Builder builder("half", kThreads);
  const UInt bits = builder.binding<Word>("source", Space::input)[global_id(builder)];
  const UInt result = op == ir::Op::half_to_float
                          ? word(Float(apply(op, ir::Type::f32, {bits.operand()})))
                          : UInt(apply(op, ir::Type::u32, {ir::bitcast<float>(bits).operand()}));
  builder.binding<Word>("target", Space::output).store(global_id(builder), result);
  return builder.finish();
}

ir::Kernel control_flow_kernel() {
  Builder builder("control_flow", kThreads);
  const Int thread = global_id(builder);
  const Int limit = builder.parameter("limit");
  const auto target = builder.binding<int>("target", Space::output) + thread * 4;
  const auto previous = builder.variable("previous", Int(1));
  const auto current = builder.variable("current", thread);
  const auto rounds = builder.variable("rounds", Int(0));
  builder.comment("Values that are read before a variable changes must keep.");
  const Int first = current.get();
  builder.loop("i", 0, rounds.get() + limit, 2, [&](Int i) {
    const Int old = previous.get() * 2;
    previous.set(current.get());
    current.set((old + current.get() + first) % 1000);
    builder.when(current.get() < 30, [&] { builder.exit_loop(); });
    builder.loop("i", i, thread % 9, 1, [&](Int j) {
      builder.when(
          equal(j & 1, 0), [&] { rounds.set(rounds.get() + j); },
          [&] { rounds.set(rounds.get() + 100); });
    });
  });
  const Int last = current.get() + 1;
  builder.when(thread < 10, [&] { current.set(-1); });
  target.store(0, last);
  target.store(1, current.get());
  target.store(2, previous.get());
  target.store(3, rounds.get());
  return builder.finish();
}

std::vector<Word> control_flow(int thread, int limit) {
  Word previous = 1;
  Word current = thread;
  Word rounds = 0;
  for (int i = 0; i < limit; i += 2) {
    const Word old = previous * 2;
    previous = current;
    current = (old + current + thread) % 1000;
    if (current < 30) {
      break;
    }
    for (int j = i; j < thread % 9; ++j) {
      rounds += j % 2 == 0 ? j : 100;
    }
  }
  return {current + 1, thread < 10 ? ~0U : current, previous, rounds};
}

ir::Kernel shared_kernel(int threads, int shared_bytes) {
  Builder builder("shared", threads, 1);
  const auto source = builder.binding<Word>("source", Space::input);
  const auto target = builder.binding<Word>("target", Space::output);
  const auto places = builder.shared<int>("places", threads);
  const int size = shared_bytes / 4 - threads;
  const auto words = builder.shared<Word>("words", size) + (size - threads);
  places.store(builder.thread_id(), Int(threads - 1) - builder.thread_id());
  words.store(builder.thread_id(), source[global_id(builder)]);
  builder.shared_barrier();
  target.store(global_id(builder), words[places[builder.thread_id()]]);
  return builder.finish();
}

ir::Kernel memory_barrier_kernel() {
  Builder builder("memory_barrier", kThreads);
  const Int thread = builder.thread_id();
  const auto target =
      builder.binding<int>("target", Space::output) + builder.group_id() * (2 * kThreads);
  target.store(thread, global_id(builder));
  builder.memory_barrier();
  target.store(thread + kThreads, target[Int(kThreads - 1) - thread]);
  return builder.finish();
}

ir::Kernel atomic_kernel() {
  Builder builder("atomic", kThreads);
  const UInt value = builder.binding<Word>("source", Space::input)[global_id(builder)];
  const auto maxima = builder.binding<Word>("maxima", Space::atomic);
  builder.atomic_max(maxima, builder.thread_id() & 1, value);
  builder.atomic_max(maxima, 2, maxima[builder.thread_id() & 1]);
  return builder.finish();
}

ir::Kernel wide_kernel() {
  Builder builder("wide", kThreads);
  const Int own = builder.thread_id() * 4;
  const Int mirror = Int(4 * kThreads - 4) - own;
  const Int start = builder.group_id() * (4 * kThreads);
  const auto source = builder.binding<Word>("source", Space::input) + start;
  const auto target = builder.binding<Word>("target", Space::output) + start;
  // An odd size, to unsettle the alignment of what follows.
  const auto mixed = builder.shared<float>("mixed", 4 * kThreads + 1);
  const auto quads = builder.shared<Word>("quads", 4 * kThreads);
  constexpr std::array kSteps = {0.0, 1.0, 2.0, 3.0};
  quads.store(own, source.load(own, 4));
  mixed.store(own, builder.table(kSteps).load(0, 4));
  builder.shared_barrier();
  const std::vector<UInt> words = quads.load(mirror, 4);
  const std::vector<Float> steps = mixed.load(mirror + 2, 2);
  const UInt zero = ir::convert<Word>(steps[1] - steps[0] - mixed[mirror + 1]);
  target.store(own, std::array{words[3] + zero, words[2]});
  target.store(own + 2, source.load(mirror, 2)[1]);
  target.store(own + 3, words[0]);
  return builder.finish();
}

ir::Kernel narrow_kernel() {
  Builder builder("narrow", kThreads);
  const Int odd = global_id(builder) * 2 + 1;
  const UInt value = builder.binding<Word>("source", Space::input, ir::Element::u16)[odd];
  builder.binding<Word>("target", Space::output, ir::Element::u16)
      .store(odd, value + 0x10001U + (value >> 16U));
  return builder.finish();
}

ir::Kernel awkward_kernel() {
  Builder builder("select", 1);
  for (const char* name : {"input", "float4", "gl_Position", "input", "2 b", "", "v1"}) {
    builder.binding<float>(name, Space::input);
  }
  const auto target = builder.binding<Word>("output", Space::output);
  constexpr std::array kNames = {"min", "thread_id", "filter", "half", "loop", "__x", "x", "x_2"};
  for (int i = 0; i < 32; ++i) {
    const char* name = kNames[i % kNames.size()];
    const UInt value = i % 3 == 0   ? builder.parameter<Word>(name)
                       : i % 3 == 1 ? word(builder.parameter<int>(name))
                                    : word(builder.parameter<float>(name));
    target.store(builder.thread_id() + i, min(value, UInt(0xfffffffeU)).named(name));
  }
  return builder.finish();
}

ir::Kernel add_kernel() {
  Builder builder("add", kThreads);
  const UInt value = builder.binding<Word>("source", Space::input)[global_id(builder)];
  builder.binding<Word>("target", Space::output)
      .store(global_id(builder), value + builder.parameter<Word>("step"));
  return builder.finish();
}

std::vector<ir::Kernel> all_kernels(const Limits& limits) {
  return {formula_kernel(integer_formulas),
          formula_kernel(exact_float_formulas),
          formula_kernel(ordered_float_formulas),
          formula_kernel(rounded_float_formulas),
          half_kernel(ir::Op::half_to_float),
          half_kernel(ir::Op::float_to_half),
          control_flow_kernel(),
          shared_kernel(limits.max_threads, limits.max_shared_bytes),
          memory_barrier_kernel(),
          atomic_kernel(),
          wide_kernel(),
          narrow_kernel(),
          awkward_kernel(),
          add_kernel()};
}

}  // namespace hopsize::gpu::test
