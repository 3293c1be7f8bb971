#pragma once

#include <optional>
#include <string>

#include "files/record.hpp"
#include "files/tasks.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"

namespace hopsize::cli {

/// Decides whether a task may keep or replace the file under its output's name, and records what
/// it puts there. It is made before the input is opened, so that it notices a change to it.
class Claim {
 public:
  Claim(const Task& task, const FileArguments& files, bool replaces_anything = false);

  /// Whether the output is what the task would make. If it took reading the files to find that out,
  /// the record spares the next run the same.
  bool confirm_current();
  /// What `commit` would refuse too, but can be told before the work.
  void refuse_result_of_another_input();
  /// Takes the input's checksum from what is read of it anyway.
  void watch(io::InputFile& input);
  /// Throws, and changes nothing, if that would lose a file that was not made from this input.
  void commit(io::OutputFile& result);

 private:
  bool has_same_input(const Origin& origin);
  void require_own(const Origin& origin);
  /// Returns the origin of the file that `fresh` would replace.
  std::optional<Origin> require_replaceable(const Fingerprint& fresh);

  const Task& task_;
  const FileArguments& files_;
  bool replaces_anything_;
  std::string source_;
  Fingerprinter input_;
};

}  // namespace hopsize::cli
