// The custom call that JAX's programs make. Its attributes, which _jax.py writes, hold the whole
// operation, so a compiled program needs nothing of the process that traced it.

#include <map>
#include <mutex>
#include <numeric>

#include "calls.hpp"
#include "operation.hpp"
#include "plan/checks.hpp"
#include "xla_api.hpp"

namespace hopsize::python {
namespace {

using detail::KeywordValue;
using detail::KeywordValues;
using std::int64_t;
using Numbers = std::vector<double>;

std::string text_of(const void* text) {
  return {static_cast<const xla::Text*>(text)->data, static_cast<const xla::Text*>(text)->size};
}

KeywordValues read(const xla::Attributes& attributes) {
  using Kind = xla::Attributes::Kind;
  KeywordValues values;
  for (int64_t index = 0; index < attributes.count; ++index) {
    const void* value = attributes.values[index];
    const std::string name = text_of(attributes.names[index]);
    if (attributes.kinds[index] == Kind::text) {
      values[name] = text_of(value);
    } else if (attributes.kinds[index] == Kind::scalar) {
      const auto& scalar = *static_cast<const xla::Scalar*>(value);
      values[name] = scalar.type == xla::Type::int64
                         ? KeywordValue(*static_cast<const int64_t*>(scalar.value))
                         : KeywordValue(*static_cast<const double*>(scalar.value));
    } else if (attributes.kinds[index] == Kind::array) {
      const auto& array = *static_cast<const xla::Array*>(value);
      const auto* first = static_cast<const double*>(array.data);
      values[name] = Numbers(first, first + array.size);
    }
  }
  return values;
}

/// The attributes "option_NAME". A matrix is flat, with its width in "columns_NAME".
KeywordValues options_of(const KeywordValues& call) {
  constexpr std::string_view kPrefix = "option_";
  KeywordValues options;
  for (const auto& [attribute, value] : call) {
    if (!attribute.starts_with(kPrefix)) {
      continue;
    }
    const std::string name = attribute.substr(kPrefix.size());
    options[name] = value;
    if (const auto columns = call.find("columns_" + name); columns != call.end()) {
      const auto& flat = std::get<Numbers>(value);
      const int64_t width = std::get<int64_t>(columns->second);
      auto& rows = options[name].emplace<detail::Matrix>();
      for (auto row = flat.begin(); row < flat.end(); row += width) {
        rows.emplace_back(row, row + width);
      }
    }
  }
  return options;
}

std::shared_ptr<const Operation> operation_of(const KeywordValues& call,
                                              const std::string& device) {
  constexpr std::size_t kMostKept = 128;
  static std::mutex mutex;
  // Never destroyed, since a device may be gone by then.
  static auto& kept = *new std::map<std::string, std::shared_ptr<const Operation>>;
  const std::string key = device + std::get<std::string>(call.at("digest"));
  const std::scoped_lock lock(mutex);
  if (!kept.contains(key)) {
    auto made = std::make_shared<Operation>(std::get<std::string>(call.at("kind")),
                                            options_of(call), Device(device));
    if (kept.size() == kMostKept) {
      kept.clear();
    }
    kept[key] = std::move(made);
  }
  return kept[key];
}

DataType type_of(xla::Type type) {
  static const std::map<xla::Type, DataType> kTypes = {
      {xla::Type::float32, DataType::float32},      {xla::Type::float64, DataType::float64},
      {xla::Type::float16, DataType::float16},      {xla::Type::bfloat16, DataType::bfloat16},
      {xla::Type::int16, DataType::int16},          {xla::Type::complex64, DataType::complex64},
      {xla::Type::complex128, DataType::complex128}};
  return kTypes.at(type);
}

int64_t size_of(const xla::Buffer& buffer, int64_t axes) {
  return std::reduce(buffer.sizes, buffer.sizes + axes, int64_t{1}, std::multiplies());
}

/// `layout` is how many axes of the buffer make one clip, the clips in those, and then for the
/// view: its rows or -1, its columns, and whether those two lie swapped. jax.vmap adds axes before.
View view_of(const xla::Buffer& buffer, std::span<const double> layout, Memory memory) {
  const auto at = [&](int index) { return static_cast<int64_t>(layout[index]); };
  const int64_t clips = size_of(buffer, buffer.rank - at(0)) * at(1);
  View view = {buffer.data, type_of(buffer.type),
               at(2) < 0 ? Shape{1, clips, at(3)} : Shape{clips, at(2), at(3)}};
  view.memory = memory;
  if (at(4) != 0) {
    view.strides = {view.strides[0], 1, at(2)};
  }
  return view;
}

/// Each clip's, from the attribute or from the last operand. Reading that on a card waits for it.
std::vector<int64_t> lengths_of(const xla::CallFrame& frame, const KeywordValues& call,
                                int64_t clips, const Device& holder, void* stream) {
  const auto given = call.find("lengths");
  if (given == call.end()) {
    return {};
  }
  if (const auto* known = std::get_if<Numbers>(&given->second)) {
    std::vector<int64_t> lengths(clips);
    for (int64_t clip = 0; clip < clips; ++clip) {
      lengths[clip] = static_cast<int64_t>((*known)[clip % known->size()]);
    }
    return lengths;
  }
  std::vector<std::int32_t> traced(clips);
  holder.engine().download(frame.operands.buffers[frame.operands.count - 1]->data,
                           std::as_writable_bytes(std::span(traced)), stream);
  return {traced.begin(), traced.end()};
}

void execute(const xla::CallFrame& frame, std::optional<int> card, void* stream) {
  constexpr std::size_t kLayoutSize = 5;
  const KeywordValues call = read(frame.attributes);
  const auto integer = [&](const char* name) {
    const auto found = call.find(name);
    return found == call.end() ? std::nullopt : std::optional(std::get<int64_t>(found->second));
  };
  std::string device = std::get<std::string>(call.at("device"));
  if (card) {
    const std::string own = "cuda:" + std::to_string(*card);
    detail::require(device == "any" || device == "cuda" || device == own, "device=\"", device,
                    "\" cannot read an array that is on ", own);
    device = own;
  }
  const std::shared_ptr operation = operation_of(call, device == "any" ? "cpu" : device);

  std::span<const double> layouts = std::get<Numbers>(call.at("layouts"));
  const auto next = [&](const xla::Buffer* buffer) {
    return view_of(*buffer, std::exchange(layouts, layouts.subspan(kLayoutSize)),
                   card ? Memory::device : Memory::host);
  };
  std::vector<View> results(frame.results.count);
  std::vector<ConstView> inputs(layouts.size() / kLayoutSize - results.size());
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    inputs[index] = next(frame.operands.buffers[index]);
  }
  for (std::size_t index = 0; index < results.size(); ++index) {
    results[index] = next(frame.results.buffers[index]);
  }
  const std::vector lengths =
      lengths_of(frame, call, inputs[0].shape[1], card ? operation->device() : Device(), stream);
  const Call work = {
      inputs,
      results,
      {lengths, integer("pad_to"), integer("seed")},
      {.threads = static_cast<int>(integer("threads").value_or(0)), .stream = stream}};
  if (integer("backward")) {
    results[1].shape = {1, 1, element_count(results[1].shape)};
    operation->run_backward(work);
  } else {
    operation->run(work);
  }
}

template <bool kOnCard>
xla::Error* handle(xla::CallFrame* frame) {
  if (const xla::Extension* asked = frame->header.extensions;
      asked != nullptr && asked->type == xla::Extension::kMetadata) {
    asked->metadata->version = {{sizeof(xla::Version)}, 0, 1};
    asked->metadata->traits = 0;
    return nullptr;
  }
  xla::Query<void*> stream = {.context = frame->context};
  xla::Query<std::int32_t> card = {.context = frame->context};
  if constexpr (kOnCard) {
    xla::Error* failure = frame->api->get_stream(&stream);
    failure = failure != nullptr ? failure : frame->api->get_device_ordinal(&card);
    if (failure != nullptr) {
      return failure;
    }
  }
  try {
    execute(*frame, kOnCard ? std::optional<int>(card.answer) : std::nullopt, stream.answer);
    return nullptr;
  } catch (const std::exception& failure) {
    const bool is_refusal = dynamic_cast<const std::invalid_argument*>(&failure) != nullptr;
    xla::NewError error = {
        .message = failure.what(),
        .code = is_refusal ? xla::NewError::kInvalidArgument : xla::NewError::kInternal};
    return frame->api->create_error(&error);
  }
}

}  // namespace

void bind_xla(nb::module_& module) {
  module.def("xla_handler", [](bool on_card) {
    return nb::capsule(reinterpret_cast<void*>(on_card ? &handle<true> : &handle<false>));
  });
}

}  // namespace hopsize::python
