#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "gpu/ir/kernel.hpp"
#include "gpu/ir/value.hpp"

namespace hopsize::gpu::ir {

/// An array of the kernel from some element on. Memory<std::uint32_t> may hold u16 elements.
template <class T>
struct Memory {
  Builder* builder = nullptr;
  int array = -1;
  Int offset = 0;

  [[nodiscard]] Memory operator+(Int elements) const { return {builder, array, offset + elements}; }
  [[nodiscard]] Value<T> operator[](Int index) const { return load(index, 1)[0]; }
  /// One access of `width` words; see Statement::values.
  [[nodiscard]] std::vector<Value<T>> load(Int index, int width) const;
  void store(Int index, std::span<const Value<T>> values) const;
  void store(Int index, Value<T> value) const { store(index, std::span(&value, 1)); }
};

/// What carries a value out of a branch or around a loop.
template <class T>
struct Mutable {
  Builder* builder = nullptr;
  int variable = -1;

  [[nodiscard]] Value<T> get() const;
  void set(Value<T> value) const;
};

/// Records a kernel. Equal expressions are shared within the block that first computed them.
class Builder {
 public:
  Builder(std::string name, int threads, int resident_groups = 0);
  /// Goes on at the end of a finished kernel, which gets no more tables.
  explicit Builder(Kernel finished);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  [[nodiscard]] int threads() const { return kernel_.threads; }
  Int thread_id() { return Int(leaf(Op::thread_id, Type::i32, 0)); }
  Int group_id() { return Int(leaf(Op::group_id, Type::i32, 0)); }

  template <class T = int>
  Value<T> parameter(std::string name) {
    kernel_.parameters.push_back({std::move(name), Value<T>::kType});
    return Value<T>(leaf(Op::parameter, Value<T>::kType, kernel_.parameters.size() - 1));
  }

  template <class T>
  Memory<T> binding(std::string name, Space space, Element element = element_of<T>()) {
    return {this, declare({std::move(name), space, element})};
  }

  template <class T>
  Memory<T> shared(std::string name, int size) {
    return {this, declare({std::move(name), Space::shared, element_of<T>(), size})};
  }

  /// Constants, aligned for wide loads. All tables of one type share a binding.
  Memory<float> table(std::span<const double> values);
  Memory<int> table(std::span<const int> values);

  template <class T>
  Mutable<T> variable(std::string name, Value<T> initial) {
    const int index = declare_variable({std::move(name), Value<T>::kType});
    write(Action::declare, index, initial.operand(), {});
    return {this, index};
  }

  using Block = std::function<void()>;
  void when(Bool condition, const Block& body, const Block& otherwise = {});
  /// A loop in the printed kernel, unlike a C++ loop in the builder, which unrolls.
  void loop(std::string_view name, Int begin, Int end, Int step,
            const std::function<void(Int)>& body);
  /// A loop from 0 that runs at least once. Barriers belong only in these: PoCL miscompiles a
  /// barrier that a whole group may skip.
  void repeat(std::string_view name, Int count, const std::function<void(Int)>& body) {
    loop(name, 0, max(count, 1), 1, body);
  }
  void exit_loop() { append({.action = Action::exit_loop}); }
  void shared_barrier() { append({.action = Action::shared_barrier}); }
  void memory_barrier() { append({.action = Action::memory_barrier}); }
  /// Adds a prefetch to each load of the block. Only that remains of a load whose value is unused.
  void prefetch(const Block& loads);
  void comment(std::string text);
  /// For code that is unrolled: only before its first copy.
  void comment_once(const std::string& text);
  void atomic_max(const Memory<std::uint32_t>& memory, Int index, UInt value);

  /// The kernel, without what no store depends on.
  Kernel finish();

  // For Value, Memory and Mutable, and for building a kernel again.
  int declare(Array array);
  int declare_variable(Variable variable);
  void append(Statement statement) { scopes_.back().statements.push_back(std::move(statement)); }
  Operand define(Op op, Type type, std::span<const Operand> operands);
  std::vector<Operand> read(Action action, int target, const Operand* index, Type type, int count);
  void write(Action action, int target, const Operand& operand, std::span<const Operand> values);
  Node& node(ValueId id) { return kernel_.nodes[id]; }

 private:
  using Key = std::tuple<Op, Type, std::array<ValueId, 3>, std::uint32_t>;
  struct Scope {
    std::vector<Statement> statements;
    std::map<Key, ValueId> known;
  };

  template <class T>
  static constexpr Element element_of() {
    return std::same_as<T, float> ? Element::f32
           : std::same_as<T, int> ? Element::i32
                                  : Element::u32;
  }

  int extend_table(int& array, const char* name, Element element,
                   std::span<const std::uint32_t> words);
  Operand add_node(Node node);
  Operand leaf(Op op, Type type, std::uint32_t payload);
  ValueId id_of(const Operand& operand);
  std::vector<Statement> record(const Block& block);

  Kernel kernel_;
  std::vector<Scope> scopes_;
  std::set<std::string> comments_;
  int float_table_ = -1;
  int int_table_ = -1;
  bool prefetches_ = false;
};

template <class T>
std::vector<Value<T>> Memory<T>::load(Int index, int width) const {
  const Int element = offset + index;
  std::vector<Value<T>> values;
  for (const Operand& word :
       builder->read(Action::load, array, &element.operand(), Value<T>::kType, width)) {
    values.emplace_back(word);
  }
  return values;
}

template <class T>
void Memory<T>::store(Int index, std::span<const Value<T>> values) const {
  std::vector<Operand> words;
  for (const Value<T>& value : values) {
    words.push_back(value.operand());
  }
  builder->write(Action::store, array, (offset + index).operand(), words);
}

template <class T>
Value<T> Mutable<T>::get() const {
  return Value<T>(builder->read(Action::read, variable, nullptr, Value<T>::kType, 1)[0]);
}

template <class T>
void Mutable<T>::set(Value<T> value) const {
  builder->write(Action::assign, variable, value.operand(), {});
}

}  // namespace hopsize::gpu::ir
