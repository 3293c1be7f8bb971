#include "onnx/options.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <mutex>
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
  // JSON has no such number.
  if (value == "inf") {
    return std::numeric_limits<double>::infinity();
  }
  if (!value.is_array()) {
    return value.is_null() ? "none" : value.get<std::string>();
  }
  return value.at(0).is_array() ? detail::KeywordValue(value.get<detail::Matrix>())
                                : value.get<std::vector<double>>();
} catch (const json::exception&) {
  throw std::invalid_argument(name + " must be a number, a flag, a name, null, or rows of numbers");
}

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

/// Makes its plan again whenever a table has other values than in the run before.
class WithTables {
 public:
  WithTables(const Operator& op, detail::KeywordValues options)
      : op_(op), options_(std::move(options)) {}

  std::shared_ptr<const Kernel> kernel_for(const Call& call) {
    const std::lock_guard lock(mutex_);
    for (std::size_t index = 0; index < op_.tables.size(); ++index) {
      const std::size_t input = op_.first_table() + index;
      if (call.has(input)) {
        update(op_.tables[index], call.shape(input), call.values<double>(input));
      }
    }
    if (!kernel_) {
      detail::KeywordValues options = options_;
      kernel_ = std::make_shared<Kernel>(op_.make(options));
    }
    return kernel_;
  }

 private:
  void update(const char* name, const Axes& shape, std::span<const double> values) {
    detail::require(shape.size() == 1 || (shape.size() == 2 && !values.empty()), name,
                    " must be a vector, or a matrix with values");
    auto& [known_shape, known_values] = known_[name];
    if (shape == known_shape && std::ranges::equal(values, known_values)) {
      return;
    }
    kernel_.reset();
    known_shape = shape;
    known_values.assign(values.begin(), values.end());
    if (shape.size() == 1) {
      options_[name] = known_values;
      return;
    }
    detail::Matrix& rows = options_[name].emplace<detail::Matrix>();
    for (auto row = values.begin(); row != values.end(); row += shape[1]) {
      rows.emplace_back(row, row + shape[1]);
    }
  }

  const Operator& op_;
  std::mutex mutex_;
  detail::KeywordValues options_;
  std::map<std::string, std::pair<Axes, std::vector<double>>> known_;
  std::shared_ptr<const Kernel> kernel_;
};

}  // namespace

Kernel kernel_of(const Operator& op, const OrtKernelInfo* node) {
  detail::KeywordValues options = options_of(node);
  std::size_t inputs = 0;
  check(api->KernelInfo_GetInputCount(node, &inputs));
  if (inputs <= op.first_table()) {
    return op.make(options);
  }
  return [state = std::make_shared<WithTables>(op, std::move(options))](const Call& call) {
    (*state->kernel_for(call))(call);
  };
}

}  // namespace hopsize::onnx
