#include "command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "hopsize/version.h"

namespace hopsize::cli {
namespace {

/// CLI11 would split a name such as "[2020] Live [FLAC]" as a list. No argument can end in this.
constexpr char kGuard = '\0';

std::string unguarded(std::string text) {
  std::erase(text, kGuard);
  return text;
}

std::string long_name(const std::string& names) { return names.substr(names.rfind("--")); }

/// "--n_fft" for "--n-fft", or nothing if there is no second spelling.
std::string with_underscores(const std::string& names) {
  std::string name = long_name(names);
  std::replace(name.begin() + 2, name.end(), '-', '_');
  return names.ends_with(name) ? "" : name;
}

/// "hopsize export mel".
std::string chosen_command(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return app.get_name() + (chosen.empty() ? "" : " " + chosen_command(*chosen.front()));
}

}  // namespace

Command Command::add_command(const std::string& name, const std::string& summary,
                             const std::string& footer, std::function<void()> action) {
  CLI::App& command = *app_->add_subcommand(name, summary)->footer(footer)->group("Commands");
  if (action) {
    command.callback(std::move(action));
  } else {
    command.require_subcommand(1);
  }
  Command added(command);
  command.preparse_callback([&command, all = added.declarations_](std::size_t /*arguments*/) {
    for (const Declaration& declare : *all) {
      declare(command);
    }
  });
  return added;
}

void Command::heading(const std::string& title) {
  declarations_->emplace_back([=](CLI::App& app) { app.option_defaults()->group(title); });
}

void Command::add(const Option& option) {
  const auto read = [option, given = given_](const CLI::results_t& values) {
    const std::string text = unguarded(values.front());
    try {
      option.read(text);
    } catch (const std::invalid_argument& rule) {
      const std::string subject = long_name(option.names) + " \"" + text + "\" ";
      throw CLI::ValidationError((option.errors_name_it ? "" : subject) + rule.what());
    }
    (*given)[long_name(option.names)] = text;
    return true;
  };
  declarations_->emplace_back([=](CLI::App& app) {
    CLI::Option* added = app.add_option(option.names, read, option.help);
    added->option_text(option.placeholder + (option.required ? " (required)" : ""));
    if (const std::string other = with_underscores(option.names); !other.empty()) {
      app.add_option(other, read)->group("");
    }
    added->required(option.required);
  });
}

void Command::add_flag(const std::string& name, const std::string& help,
                       std::function<void()> set) {
  const auto read = [name, set = std::move(set), given = given_] {
    set();
    given->try_emplace(name);
  };
  declarations_->emplace_back([=](CLI::App& app) {
    app.add_flag_callback(name, read, help);
    if (const std::string other = with_underscores(name); !other.empty()) {
      app.add_flag_callback(other, read)->group("");
    }
  });
}

void Command::add_list(const std::string& placeholder, const std::string& help,
                       std::vector<std::string>& values) {
  const auto read = [&values](const CLI::results_t& texts) {
    std::ranges::transform(texts, std::back_inserter(values), unguarded);
    return true;
  };
  declarations_->emplace_back([=](CLI::App& app) {
    app.add_option(placeholder, read, help)
        ->expected(1, -1)
        ->allow_extra_args()
        ->required()
        ->option_text("...");
  });
}

std::string Command::name() const { return app_->get_name(); }

void run_program(const std::string& summary, const std::string& footer,
                 const std::function<void(Command&)>& add_commands,
                 std::vector<std::string> arguments) {
  CLI::App app(summary, "hopsize");
  app.set_version_flag("--version", "hopsize " HOPSIZE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(footer);
  app.get_formatter()->label("Positionals", "Input");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  Command program(app);
  add_commands(program);

  for (std::string& argument : arguments) {
    if (argument.starts_with('[') && argument.ends_with(']')) {
      argument += kGuard;
    }
  }
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(error.what() + ("\nSee `" + chosen_command(app) + " --help`."));
  }
  if (app.get_subcommands().empty()) {
    throw std::invalid_argument("a command is needed\n\n" + app.help());
  }
}

}  // namespace hopsize::cli
