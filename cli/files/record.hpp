#pragma once

// What made an output. Each output has a record of its own, in the folder .hopsize beside it, so a
// run reads only those that it needs, and they move with the outputs.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "files/fingerprint.hpp"

namespace hopsize::cli {

struct Origin {
  std::string command;
  std::string settings;
  /// The input's path from the output's real folder.
  std::string source;
  Fingerprint input;
  Fingerprint output;
};

std::filesystem::path record_of(const std::filesystem::path& output);

/// An Origin's `source`, and back to the input's absolute name.
std::string source_of(const std::filesystem::path& input, const std::filesystem::path& output);
std::filesystem::path input_of(const Origin& origin, const std::filesystem::path& output);

/// Nothing if the record is absent, damaged, of another version, or tells of other bytes.
std::optional<Origin> origin_of(Fingerprinter& output);

/// While this lives, no other run changes the output or its record.
class RecordWriter {
 public:
  explicit RecordWriter(const std::filesystem::path& output);

  /// The output is one of these.
  void write(const std::vector<Origin>& origins);

 private:
  detail::File file_;
};

}  // namespace hopsize::cli
