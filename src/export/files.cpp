#include "export/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "gpu/print/print.hpp"
#include "hopsize/version.h"

namespace hopsize::exporting {
namespace {

namespace ir = gpu::ir;
using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "hopsize-export";
constexpr const char* kLicenseName = "LICENSE";
constexpr std::string_view kLicense =
#include "license.inc"
    ;

static_assert(std::endian::native == std::endian::little, "tables are stored little-endian");

Json json_of(const Formula& formula) {
  if (!formula.is_operation()) {
    return formula.is_number() ? Json(formula.number()) : Json(formula.symbol());
  }
  return Json::array(
      {formula.symbol(), json_of(formula.operands()[0]), json_of(formula.operands()[1])});
}

Json json_of(double number) {
  return number == std::trunc(number) && std::abs(number) < 1e15
             ? Json(static_cast<std::int64_t>(number))
             : Json(number);
}

Json json_of(const Size& size) {
  if (size.value) {
    return {{"name", size.name}, {"value", json_of(*size.value)}};
  }
  Json json = {{"name", size.name}, {"min", json_of(size.min)}, {"max", json_of(size.max)}};
  if (size.fallback) {
    json["default"] = json_of(*size.fallback);
  }
  return json;
}

std::string table_file(const Buffer& buffer) { return buffer.name + ".bin"; }

Json json_of(const Buffer& buffer) {
  constexpr std::array kRoles = {"input", "output", "table", "scratch"};
  Json json = {{"name", buffer.name},
               {"role", kRoles[static_cast<int>(buffer.role)]},
               {"bytes", json_of(buffer.bytes)}};
  if (buffer.role == Role::table) {
    json["file"] = table_file(buffer);
  } else if (buffer.role != Role::scratch) {
    json["type"] = buffer.type;
    for (const Axis& axis : buffer.axes) {
      json["axes"].push_back(axis.name);
      json["shape"].push_back(json_of(axis.length));
    }
  }
  return json;
}

Json json_of(const Step& step, const Target& target) {
  const ir::Kernel& kernel = step.kernel;
  Json json = {{"file", step.name + std::string(target.file_extension())},
               {"entry_point", target.entry_point(kernel)},
               {"threads", kernel.threads},
               {"groups", json_of(step.groups)},
               {"max_groups", step.max_groups}};
  if (target.language == Language::cuda) {
    json["dynamic_shared_bytes"] = gpu::dynamic_shared_bytes(kernel);
  }
  const auto bindings = kernel.bindings();
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const char* access = bindings[i]->is_read_only() ? "read" : "read_write";
    json["bindings"].push_back({{"buffer", step.buffers[i]}, {"access", access}});
  }
  for (std::size_t i = 0; i < step.parameters.size(); ++i) {
    json["parameters"].push_back(
        {{"name", kernel.parameters[i].name}, {"value", json_of(step.parameters[i])}});
  }
  return json;
}

std::string describe(const Buffer& buffer) {
  if (buffer.role == Role::table) {
    return table_file(buffer);
  }
  if (buffer.role == Role::scratch) {
    return fmt::format("scratch {}, of {} bytes", buffer.name, buffer.bytes.text());
  }
  std::string shape;
  for (const Axis& axis : buffer.axes) {
    const std::string length = axis.length.text();
    shape += fmt::format("[{}{}]", length == axis.name ? "" : axis.name + ": ", length);
  }
  return fmt::format("{} {}, {}{}", buffer.role == Role::input ? "input" : "output", buffer.name,
                     buffer.type, shape);
}

/// What the manifest says of one step, for whoever reads its source.
std::string comment(const Program& program, const Step& step) {
  const std::string_view notice = kLicense.substr(kLicense.find("Copyright"));
  std::string text = fmt::format("// {}\n// SPDX-License-Identifier: MIT\n//\n",
                                 notice.substr(0, notice.find('\n')));
  text += fmt::format(
      "// {}, step {} of {}. Exported by hopsize " HOPSIZE_VERSION "; see {}.\n//\n",
      program.operation, &step - program.steps.data() + 1, program.steps.size(), kManifestName);
  const auto add_line = [&](const std::string& name, const std::string& meaning) {
    text += fmt::format("//   {:<18} {}\n", name, meaning);
  };
  text += "// Sizes\n";
  for (const Size& size : program.sizes) {
    const std::string fallback = size.fallback ? "; by default " + size.fallback->text() : "";
    add_line(size.name, size.value ? size.value->text()
                                   : fmt::format("the caller's, from {} to {}{}", size.min.text(),
                                                 size.max.text(), fallback));
  }
  text += "// Bindings\n";
  const auto bindings = step.kernel.bindings();
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    add_line(bindings[i]->name,
             describe(*std::ranges::find(program.buffers, step.buffers[i], &Buffer::name)));
  }
  text += "// Parameters\n";
  for (std::size_t i = 0; i < step.parameters.size(); ++i) {
    const std::string& name = step.kernel.parameters[i].name;
    const std::string value = step.parameters[i].text();
    add_line(name, value == "first_group" ? "the groups of this step's earlier launches"
                   : value == name        ? "the size above"
                                          : value);
  }
  return text + fmt::format("// Launch\n//   {} groups of {} threads, at most {} at a time\n\n",
                            step.groups.text(), step.kernel.threads, step.max_groups);
}

}  // namespace

std::map<std::string, std::string> make_files(const Program& program) {
  const Target& target = program.target;
  std::map<std::string, std::string> files = {{kLicenseName, std::string(kLicense)}};
  Json manifest = {{"format", kFormat},
                   {"version", program.version},
                   {"generator", "hopsize " HOPSIZE_VERSION},
                   {"license_file", kLicenseName},
                   {"operation", program.operation},
                   {"language", target.language_name()},
                   {"compiler_options", target.compiler_options()},
                   {"device_features", target.device_features()},
                   {"max_shared_bytes", program.context.limits.max_shared_bytes},
                   {"properties", Json::object()}};
  for (const auto& [name, value] : program.properties) {
    const double* number = std::get_if<double>(&value);
    manifest["properties"][name] =
        number != nullptr ? json_of(*number) : Json(std::get<std::vector<double>>(value));
  }
  for (const Size& size : program.sizes) {
    manifest["sizes"].push_back(json_of(size));
  }
  for (const Buffer& buffer : program.buffers) {
    manifest["buffers"].push_back(json_of(buffer));
    if (buffer.role == Role::table) {
      files[table_file(buffer)].assign(reinterpret_cast<const char*>(buffer.contents.data()),
                                       4 * buffer.contents.size());
    }
  }
  for (const Step& step : program.steps) {
    const Json entry = json_of(step, target);
    manifest["steps"].push_back(entry);
    files[entry["file"]] = target.translate(step.kernel, comment(program, step));
  }
  files[kManifestName] = manifest.dump(2) + "\n";
  return files;
}

std::set<std::string> listed_files(const std::string& manifest) {
  try {
    const Json json = Json::parse(manifest);
    if (json.at("format") != kFormat) {
      return {};
    }
    std::set<std::string> names = {kManifestName, json.value("license_file", kManifestName)};
    for (const char* list : {"buffers", "steps"}) {
      for (const Json& entry : json.at(list)) {
        names.insert(entry.value("file", kManifestName));
      }
    }
    return names;
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace hopsize::exporting
