#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace hopsize::cli {

/// Takes an option's text. It refuses by throwing std::invalid_argument with the rule alone, such
/// as "must be a number"; the option's name and the text are added.
using Reader = std::function<void(const std::string& text)>;

struct Option {
  /// "--n-fft" or "-o,--output". A long name is also accepted with underscores.
  std::string names;
  /// What stands for the value in the help.
  std::string placeholder;
  std::string help;
  Reader read;
  bool required = false;
  /// The reader's errors are whole sentences, as the library's are.
  bool errors_name_it = false;
};

/// The text of each option that was given, by its long name. A flag's is empty.
using GivenOptions = std::map<std::string, std::string>;

/// A CLI11 command. Only command.cpp includes CLI11, which takes long to compile and to lint.
/// Options are read in the order of their declaration, whatever their order on the command line.
class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  /// `footer` ends the help, with an example. `action` runs once the options are read, and fails
  /// by throwing: std::invalid_argument for a bad option, DeviceError for a device, anything else
  /// for a file. A command without an action needs one of its own commands.
  Command add_command(const std::string& name, const std::string& summary,
                      const std::string& footer, std::function<void()> action = {});

  /// The heading in the help of the options that follow.
  void heading(const std::string& title);
  void add(const Option& option);
  void add_flag(const std::string& name, const std::string& help, std::function<void()> set);
  /// One or more arguments without a name.
  void add_list(const std::string& placeholder, const std::string& help,
                std::vector<std::string>& values);

  [[nodiscard]] std::string name() const;
  /// Complete when the action runs.
  [[nodiscard]] std::shared_ptr<const GivenOptions> given() const { return given_; }

 private:
  using Declaration = std::function<void(CLI::App&)>;

  /// They run only if this command is chosen: all commands' would take longer than a short file.
  std::shared_ptr<std::vector<Declaration>> declarations_ =
      std::make_shared<std::vector<Declaration>>();
  CLI::App* app_;
  std::shared_ptr<GivenOptions> given_ = std::make_shared<GivenOptions>();
};

/// Runs the command that the arguments name, or prints the help or the version that they ask for.
/// Throws std::invalid_argument for arguments that fit no command.
void run_program(const std::string& summary, const std::string& footer,
                 const std::function<void(Command&)>& add_commands,
                 std::vector<std::string> arguments);

}  // namespace hopsize::cli
