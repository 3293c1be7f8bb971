#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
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
  /// Empty where the language has an operator.
  std::string_view name = {};
  /// Printed once above the kernel, for a function that the language lacks.
  std::string_view definition = {};
};

/// How one language spells things. The defaults are those of C.
class Dialect {
 public:
  explicit Dialect(const Interface& interface) : interface_(interface) {}
  virtual ~Dialect() = default;

  /// The first lines of the file.
  [[nodiscard]] virtual std::string preamble() const = 0;
  /// From the bindings to the kernel's first statement. Defines thread_id and group_id.
  [[nodiscard]] virtual std::string opening() const = 0;
  [[nodiscard]] virtual Function function(ir::Op op, ir::Type result, ir::Type operand) const = 0;
  [[nodiscard]] virtual std::string barrier(ir::Action action) const = 0;
  [[nodiscard]] virtual std::string atomic_max(std::string_view element,
                                               std::string_view value) const = 0;
  [[nodiscard]] virtual std::string atomic_load(std::string_view element) const = 0;
  /// `width` elements as one vector, or empty if the language must move them one by one.
  [[nodiscard]] virtual std::string wide_element(int array, const Expression& index,
                                                 int width) const = 0;

  /// What is called to make a vector.
  [[nodiscard]] virtual std::string vector_maker(ir::Type type, int width) const {
    return type_name(type, width);
  }
  /// Gives an operation its operands in the order and the types that it wants.
  virtual void adapt(const ir::Node& /*node*/, std::vector<Expression>& /*operands*/) const {}
  /// Between a u32 and a 16-bit element, on a load or a store.
  [[nodiscard]] virtual Expression resize(const Expression& value, ir::Action /*access*/) const {
    return value;
  }
  /// Whether float arithmetic is safe from contraction only inside a definition.
  [[nodiscard]] virtual bool defines_float_results() const { return false; }
  [[nodiscard]] virtual std::string type_name(ir::Type type, int width) const;
  /// What stands before the equals sign of a definition.
  [[nodiscard]] virtual std::string declarator(ir::Type type, int width, std::string_view name,
                                               bool variable) const;
  /// A line before a loop. Builders unroll what pays; a compiler would bloat the rare paths too.
  [[nodiscard]] virtual std::string_view keep_rolled() const { return {}; }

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
  /// A C argument list: `bindings`, then the parameters.
  [[nodiscard]] std::string arguments(std::vector<std::string> bindings) const;

 private:
  const Interface& interface_;
};

std::unique_ptr<Dialect> cuda_dialect(const Interface& interface);
std::unique_ptr<Dialect> opencl_dialect(const Interface& interface);
std::unique_ptr<Dialect> glsl_dialect(const Interface& interface);
std::unique_ptr<Dialect> wgsl_dialect(const Interface& interface);

/// The functions that the shading languages name alike for every type; empty for the rest.
Function overloaded_function(ir::Op op);

/// Of a loaded element.
ir::Type value_type(ir::Element element);
bool is_read_only(const ir::Array& array);

std::string concat(std::initializer_list<std::string_view> parts);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace hopsize::gpu::printing
