// Prints the keyword table as TypeScript.

#include <iostream>
#include <string>

#include "hopsize/hopsize.hpp"
#include "plan/keywords.hpp"
#include "plan/recipes.hpp"

namespace {

using hopsize::detail::Keyword;
using hopsize::detail::KeywordType;

std::string one_of(const auto& names) {
  std::string text;
  for (const auto& name : names) {
    text.append(text.empty() ? "\"" : " | \"").append(name).append("\"");
  }
  return text;
}

std::string type_of(const Keyword& keyword) {
  switch (keyword.type) {
    case KeywordType::flag:
      return keyword.choices.empty() ? "boolean" : "boolean | " + one_of(keyword.choices);
    case KeywordType::choice:
      return one_of(keyword.choices);
    case KeywordType::window:
      return "`${" + one_of(keyword.choices) + "}${\"\" | \"_symmetric\"}` | Numbers";
    case KeywordType::vector:
      return "Numbers | number | null";
    case KeywordType::matrix:
      return "readonly Numbers[]";
    default:
      return "number";
  }
}

template <class Options>
void print(const char* name) {
  std::cout << "\nexport interface " << name << " {\n";
  for (const Keyword& keyword : hopsize::detail::keywords_of<Options>()) {
    std::cout << "  /** " << keyword.help << ". */\n  " << keyword.name << "?: " << type_of(keyword)
              << (keyword.is_optional ? " | null;\n" : ";\n");
  }
  std::cout << "}\n";
}

}  // namespace

int main() {
  std::cout << "// Generated from hopsize's keyword table.\n\n"
               "type Numbers = readonly number[] | Float32Array | Float64Array;\n\n"
               "export type PresetName = "
            << one_of(hopsize::presets()) << ";\n";
  print<hopsize::AnalysisOptions>("AnalysisOptions");
  print<hopsize::BandOptions>("BandOptions");
  print<hopsize::Col2ImOptions>("Col2ImOptions");
  print<hopsize::DecibelOptions>("DecibelOptions");
  print<hopsize::GriffinLimOptions>("GriffinLimOptions");
  print<hopsize::detail::MfccOptions>("MfccOptions");
  print<hopsize::PeakOptions>("PeakOptions");
  print<hopsize::ResampleOptions>("ResampleOptions");
  print<hopsize::SynthesisOptions>("SynthesisOptions");
  print<hopsize::WelchOptions>("WelchOptions");
}
