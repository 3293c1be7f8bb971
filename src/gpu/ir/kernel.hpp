#pragma once

// A compute kernel as data. Values are immutable and defined once, before their uses and in a
// block that encloses them. Only statements touch memory or variables.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace hopsize::gpu::ir {

enum class Type : std::uint8_t { boolean, i32, u32, f32 };

/// Operands of one operation have one type, but for select's condition and the conversions.
enum class Op : std::uint8_t {
  // Leaves, which no statement defines.
  constant,   // `payload` holds the bits; an f32 is finite
  parameter,  // `payload` indexes Kernel::parameters
  thread_id,  // i32, within the group
  group_id,   // i32
  // Defined by a load, a read or a loop.
  result,
  // Defined by a `let`. Floats are never contracted or reassociated: an fma is always written.
  add,
  subtract,
  multiply,
  divide,     // integers: both operands are non-negative
  remainder,  // the same
  negate,
  fma,  // a * b + c
  min,  // floats: the result is unspecified if an operand is NaN
  max,
  abs,
  floor,
  sqrt,  // these four may be the hardware's approximations, good to 2 ulp or 2^-22
  rsqrt,
  log2,
  exp2,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,  // arithmetic for i32
  less,
  less_equal,
  equal,
  logical_and,
  logical_or,
  logical_not,
  select,         // a ? b : c
  convert,        // between i32, u32 and f32; a float is truncated
  bitcast,        // the same types
  half_to_float,  // from the low 16 bits of a u32 whose high bits are zero
  float_to_half,  // to such a u32, rounding to nearest even; overflow gives infinity
};

using ValueId = int;
inline constexpr ValueId kNoValue = -1;

struct Node {
  Op op = Op::constant;
  Type type = Type::i32;
  std::array<ValueId, 3> operands = {kNoValue, kNoValue, kNoValue};
  std::uint32_t payload = 0;
  /// An identifier that helps a reader, or empty. Not unique.
  std::string name = {};
};

/// A u16 loads as a u32 and stores a u32's low half; only Limits::narrow_stores allows it.
enum class Element : std::uint8_t { f32, i32, u32, u16 };

enum class Space : std::uint8_t {
  /// Read-only binding whose contents come with the kernel.
  table,
  /// Read-only binding.
  input,
  /// Read-write binding.
  output,
  /// Read-write binding of u32, touched only by atomic_max and by loads of one word, which are
  /// atomic too.
  atomic,
  shared,
};

struct Array {
  std::string name;
  Space space = Space::input;
  Element element = Element::f32;
  /// Of a shared array, which starts on a 16-byte boundary.
  int size = 0;
  /// Of a table.
  std::vector<std::uint32_t> contents = {};

  [[nodiscard]] bool is_read_only() const { return space == Space::table || space == Space::input; }
};

/// A 32-bit scalar that each launch sets.
struct Parameter {
  std::string name;
  Type type = Type::i32;
};

struct Variable {
  /// Not unique.
  std::string name;
  Type type = Type::f32;
};

enum class Action : std::uint8_t {
  let,             // defines values[0] from its node
  load,            // values[i] = arrays[target][operand + i]
  store,           // arrays[target][operand + i] = values[i]
  atomic_max,      // arrays[target][operand] = max(itself, values[0]), unsigned
  declare,         // variables[target] = operand, visible to the end of the block
  assign,          // variables[target] = operand
  read,            // values[0] = variables[target]
  branch,          // if (operand) body else otherwise
  loop,            // for (values[0] = operand; values[0] < values[1]; values[0] += values[2]) body
  exit_loop,       // leaves the innermost loop
  shared_barrier,  // in uniform control flow; orders the group's accesses to shared arrays
  memory_barrier,  // the same, for its accesses to output arrays too
  prefetch,        // asks the cache for arrays[target][operand]; only with Limits::prefetches
  comment,         // `text` is one line, written by a builder and never by a user
};

struct Statement {
  Action action = Action::let;
  int target = -1;
  ValueId operand = kNoValue;
  /// A load or store has 1 value, or with Limits::wide_access 2 or 4 words at a multiple of that.
  std::vector<ValueId> values = {};
  std::vector<Statement> body = {};
  std::vector<Statement> otherwise = {};
  std::string text = {};
};

struct Kernel {
  std::string name;
  /// In a group.
  int threads = 1;
  /// How many groups should fit on one multiprocessor, which caps registers; 0 for no wish.
  int resident_groups = 0;
  std::vector<Array> arrays;
  /// At most 32.
  std::vector<Parameter> parameters;
  std::vector<Variable> variables;
  /// Indexed by ValueId. Nodes that the body does not use are to be ignored.
  std::vector<Node> nodes;
  std::vector<Statement> body;

  /// The arrays that are not shared. Some may be unused.
  [[nodiscard]] std::vector<const Array*> bindings() const {
    std::vector<const Array*> bound;
    for (const Array& array : arrays) {
      if (array.space != Space::shared) {
        bound.push_back(&array);
      }
    }
    return bound;
  }
};

/// Removes the expressions, loads and reads whose values nothing uses, and empty branches.
void prune(Kernel& kernel);

/// With an fma for each sum or difference that takes a product.
Kernel contracted(Kernel kernel);

}  // namespace hopsize::gpu::ir
