#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpu/ir/kernel.hpp"
#include "gpu/limits.hpp"
#include "gpu/print/expression.hpp"
#include "gpu/print/usage.hpp"

namespace hopsize::gpu::printing {

/// What a dialect knows of the kernel.
struct Interface {
  const ir::Kernel& kernel;
  const Limits& limits;
  std::string entry_point;
  Usage usage;
  /// The printed names.
  std::vector<std::string> arrays = {};
  std::vector<std::string> parameters = {};
};

struct Function {
  std::string_view name;
  /// Printed once above the kernel, for a function that the language lacks.
  std::string_view definition = {};
};

/// An operation, on all types or only on some.
struct Signature {
  ir::Op op;
  std::optional<ir::Type> result = {};
  std::optional<ir::Type> operand = {};
};

/// What differs between languages only in its words. Each {} is a blank for `fill`.
struct Words {
  /// Where C's operators and casts, and the names that shading languages agree on, do not serve.
  std::vector<std::pair<Signature, Function>> functions;
  std::string_view shared_barrier;
  std::string_view memory_barrier;
  /// Of an element and a value.
  std::string_view atomic_max;
  std::string_view atomic_load;
  /// Of an element.
  std::string_view prefetch = {};
  /// What is called to make a vector of a type.
  std::string_view vector_maker = "{}";
  /// A line before a loop. Builders unroll what pays; a compiler would bloat the rare paths too.
  std::string_view keep_rolled = {};
  /// Whether float arithmetic is safe from contraction only inside a definition.
  bool defines_float_results = false;
};

/// How one language spells things. The defaults are those of C.
class Dialect {
 public:
  Dialect(const Interface& interface, Words own) : words(std::move(own)), interface_(interface) {}
  virtual ~Dialect() = default;

  /// The first lines of the file.
  [[nodiscard]] virtual std::string preamble() const = 0;
  /// From the bindings to the kernel's first statement. Defines thread_id and group_id.
  [[nodiscard]] virtual std::string opening() const = 0;
  /// `width` elements as one vector, or empty if the language must move them one by one.
  [[nodiscard]] virtual std::string wide_element(int array, const Expression& index,
                                                 int width) const = 0;

  /// Gives an operation its operands in the order and the types that it wants.
  virtual void adapt(const ir::Node& /*node*/, std::vector<Expression>& /*operands*/) const {}
  /// Between a u32 and a 16-bit element, on a load or a store.
  [[nodiscard]] virtual Expression resize(const Expression& value, ir::Action /*access*/) const {
    return value;
  }
  [[nodiscard]] virtual std::string type_name(ir::Type type, int width) const;
  /// What stands before the equals sign of a definition.
  [[nodiscard]] virtual std::string declarator(ir::Type type, int width, std::string_view name,
                                               bool variable) const;

  /// Empty where an operator or a cast serves.
  [[nodiscard]] std::optional<Function> function(ir::Op op, ir::Type result,
                                                 ir::Type operand) const;

  const Words words;

 protected:
  [[nodiscard]] const Interface& interface() const { return interface_; }
  [[nodiscard]] const ir::Kernel& kernel() const { return interface_.kernel; }
  /// For languages without casts of pointers: 2 or 4 if all accesses are that wide, so that the
  /// array can be declared as vectors; else 1.
  [[nodiscard]] int declared_width(int array) const;
  /// The vector at an element's `index` in an array of vectors.
  [[nodiscard]] static std::string vector_at(std::string_view array, const Expression& index,
                                             int width);
  /// As C spells it.
  [[nodiscard]] std::string element_name(const ir::Array& array, int width = 1) const;
  /// A C pointer's declaration, with all the promises that the array allows.
  [[nodiscard]] std::string pointer(int array, std::string_view restrict_keyword) const;
  /// A C argument list: the bindings in `list`, then the parameters.
  [[nodiscard]] std::string arguments(std::vector<std::string> list) const;

 private:
  const Interface& interface_;
};

std::unique_ptr<Dialect> cuda_dialect(const Interface& interface);
std::unique_ptr<Dialect> opencl_dialect(const Interface& interface);
std::unique_ptr<Dialect> glsl_dialect(const Interface& interface);
std::unique_ptr<Dialect> wgsl_dialect(const Interface& interface);

std::string concat(std::initializer_list<std::string_view> parts);
std::string fill(std::string_view pattern, std::initializer_list<std::string_view> blanks);

}  // namespace hopsize::gpu::printing
