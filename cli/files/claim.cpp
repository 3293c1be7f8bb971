#include "files/claim.hpp"

#include <fmt/core.h>

#include <functional>
#include <vector>

#include "base/file.hpp"

namespace hopsize::cli {

namespace fs = std::filesystem;

Claim::Claim(const Task& task, const FileArguments& files, bool replaces_anything)
    : task_(task),
      files_(files),
      replaces_anything_(replaces_anything),
      source_(source_of(task.input, task.output)),
      input_(task.input) {}

bool Claim::confirm_current() {
  Fingerprinter output(task_.output);
  std::optional<Origin> origin = origin_of(output);
  // A picture shows its input's name.
  if (!origin || origin->command != files_.command || origin->settings != settings_of(files_) ||
      detail::path_of(origin->source).filename() != task_.input.filename() ||
      !has_same_input(*origin)) {
    return false;
  }
  if (origin->input.stamp != input_.stamp() || origin->output.stamp != output.stamp() ||
      origin->source != source_) {
    origin->source = source_;
    origin->input.stamp = input_.stamp();
    origin->output.stamp = output.stamp();
    try {
      RecordWriter record(task_.output);
      if (Fingerprinter(task_.output).matches(origin->output)) {
        record.write({*origin});
      }
    } catch (const FileError&) {
      // An output in a read-only folder is current all the same.
      return true;
    }
  }
  return true;
}

void Claim::refuse_result_of_another_input() {
  Fingerprinter output(task_.output);
  if (const auto origin = replaces_anything_ ? std::nullopt : origin_of(output)) {
    require_own(*origin);
  }
}

void Claim::watch(io::InputFile& input) {
  input.watcher = std::bind_front(&Fingerprinter::add, &input_);
}

void Claim::commit(io::OutputFile& result) {
  Origin fresh = {files_.command,
                  settings_of(files_),
                  source_,
                  input_.take(),
                  {Fingerprinter(result.temporary()).take().checksum, ""}};
  // The lock is the record, which a refusal should not leave behind.
  if (!fs::exists(record_of(task_.output))) {
    require_replaceable(fresh.output);
  }
  RecordWriter record(task_.output);
  std::vector<Origin> origins = {fresh};
  if (const std::optional<Origin> old = require_replaceable(fresh.output)) {
    origins.push_back(*old);
  }
  // Wherever the process is killed, the record tells of the file that is there.
  record.write(origins);
  result.commit();
  fresh.output.stamp = Fingerprinter(task_.output).stamp();
  record.write({fresh});
}

bool Claim::has_same_input(const Origin& origin) {
  // Two disk images can give different files the same stamp.
  return input_.matches(
      {origin.input.checksum, origin.source == source_ ? origin.input.stamp : ""});
}

void Claim::require_own(const Origin& origin) {
  if (origin.source != source_ && !has_same_input(origin)) {
    const fs::path other = input_of(origin, task_.output);
    throw FileError(task_.output,
                    fmt::format("was made from \"{}\", not \"{}\"; choose another folder, or "
                                "give --overwrite",
                                other.string(), task_.input.string()));
  }
}

std::optional<Origin> Claim::require_replaceable(const Fingerprint& fresh) {
  if (!fs::exists(fs::symlink_status(task_.output))) {
    return std::nullopt;
  }
  Fingerprinter output(task_.output);
  std::optional<Origin> origin = origin_of(output);
  if (replaces_anything_) {
    return origin;
  }
  if (origin) {
    require_own(*origin);
  } else if (!output.matches(fresh)) {
    throw FileError(task_.output,
                    fmt::format("exists, and no record shows that it is the result of \"{}\"; "
                                "choose another folder, or give --overwrite",
                                task_.input.string()));
  }
  return origin;
}

}  // namespace hopsize::cli
