#include "onnx/options.hpp"

#include <nlohmann/json.hpp>
#include <string>

#include "base/message.hpp"

namespace hopsize::onnx {
namespace {

using nlohmann::json;

detail::KeywordValue value_of(const std::string& name, const json& value) try {
  if (value.is_boolean()) {
    return std::int64_t{value.get<bool>()};
  }
  if (value.is_number()) {
    const bool is_whole = value.is_number_integer() && std::abs(value.get<double>()) < 0x1p53;
    return is_whole ? detail::KeywordValue(value.get<std::int64_t>()) : value.get<double>();
  }
  if (!value.is_array()) {
    return value.is_null() ? "none" : value.get<std::string>();
  }
  return value.at(0).is_array() ? detail::KeywordValue(value.get<detail::Matrix>())
                                : value.get<std::vector<double>>();
} catch (const json::exception&) {
  throw std::invalid_argument(name + " must be a number, a flag, a name, null, or rows of numbers");
}

}  // namespace

detail::KeywordValues options_of(const OrtKernelInfo* node) {
  std::size_t size = 0;
  if (OrtStatus* absent = api->KernelInfoGetAttribute_string(node, "options", nullptr, &size)) {
    api->ReleaseStatus(absent);
    throw std::invalid_argument("the node needs the attribute \"options\", a JSON object");
  }
  std::string text(size, '\0');
  check(api->KernelInfoGetAttribute_string(node, "options", text.data(), &size));
  const json given = json::parse(text.c_str(), nullptr, /*allow_exceptions=*/false);
  detail::require(given.is_object(), "options=", text.substr(0, 80).c_str(),
                  " must be a JSON object");
  detail::KeywordValues values;
  for (const auto& entry : given.items()) {
    values.emplace(entry.key(), value_of(entry.key(), entry.value()));
  }
  return values;
}

}  // namespace hopsize::onnx
