#pragma once

// The part of version 0.1 of XLA's foreign function interface that is used. Later versions only add
// to it, and declaring it here spares the build a copy of jaxlib.

#include <cstddef>
#include <cstdint>

namespace hopsize::python::xla {

struct Extension;

/// Every record starts with this.
struct Header {
  std::size_t size = 0;
  Extension* extensions = nullptr;
};

struct Version {
  Header header;
  int major = 0;
  int minor = 0;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

struct Extension {
  static constexpr int kMetadata = 1;

  std::size_t size;
  int type;
  Extension* next;
  Metadata* metadata;
};

enum class Type : std::int32_t {
  int16 = 3,
  int32 = 4,
  int64 = 5,
  float16 = 10,
  float32 = 11,
  float64 = 12,
  complex64 = 15,
  bfloat16 = 16,
  complex128 = 18,
};

struct Buffer {
  Header header;
  Type type;
  void* data;
  std::int64_t rank;
  const std::int64_t* sizes;
};

struct Buffers {
  Header header;
  std::int64_t count;
  const int* kinds;
  const Buffer* const* buffers;
};

struct Text {
  const char* data;
  std::size_t size;
};

struct Scalar {
  Type type;
  const void* value;
};

struct Array {
  Type type;
  std::size_t size;
  const void* data;
};

struct Attributes {
  enum class Kind : std::int32_t { array = 1, dictionary, scalar, text };

  Header header;
  std::int64_t count;
  const Kind* kinds;
  const Text* const* names;
  const void* const* values;
};

struct Error;

struct NewError {
  static constexpr int kInvalidArgument = 3;
  static constexpr int kInternal = 13;

  Header header = {offsetof(NewError, code) + sizeof(int)};
  const char* message = nullptr;
  int code = 0;
};

/// A question about a call.
template <class Answer>
struct Query {
  Header header = {sizeof(Header) + sizeof(void*) + sizeof(Answer)};
  void* context = nullptr;
  Answer answer = {};
};

struct Api {
  Header header;
  Version version;
  const void* internal;
  Error* (*create_error)(NewError*);
  const void* unused[3];  // NOLINT(modernize-avoid-c-arrays)
  Error* (*get_stream)(Query<void*>*);
  const void* also_unused[12];  // NOLINT(modernize-avoid-c-arrays)
  Error* (*get_device_ordinal)(Query<std::int32_t>*);
};

struct CallFrame {
  Header header;
  const Api* api;
  void* context;
  int stage;
  Buffers operands;
  Buffers results;
  Attributes attributes;
};

}  // namespace hopsize::python::xla
