#include "files/record.hpp"

#include <array>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace hopsize::cli {
namespace {

namespace fs = std::filesystem;

/// The first line. Each origin follows as its fields, quoted, one to a line.
constexpr std::string_view kHeader = "hopsize-record 1";

auto fields_of(auto& origin) {
  return std::array{&origin.command,        &origin.settings,    &origin.source,
                    &origin.input.checksum, &origin.input.stamp, &origin.output.checksum,
                    &origin.output.stamp};
}

detail::File open_record(const fs::path& path) {
  if (std::error_code error; !fs::create_directory(path.parent_path(), error) && error) {
    throw FileError(path.parent_path(), "cannot write: " + error.message());
  }
  return {path, detail::File::Mode::update};
}

fs::path real_folder_of(const fs::path& file) {
  return detail::real_path("." / file.parent_path());
}

}  // namespace

fs::path record_of(const fs::path& output) {
  // Not the output's own name, which a search for *.npy would find.
  return output.parent_path() / ".hopsize" / checksum_of(output.filename().string());
}

std::string source_of(const fs::path& input, const fs::path& output) {
  const fs::path real = real_folder_of(input) / input.filename();
  const fs::path relative = real.lexically_relative(real_folder_of(output));
  // There is no way from one drive to another.
  return relative.empty() ? real.string() : relative.generic_string();
}

fs::path input_of(const Origin& origin, const fs::path& output) {
  const fs::path source = detail::path_of(origin.source);
  return detail::full_path(source.has_root_directory() ? source : real_folder_of(output) / source);
}

std::optional<Origin> origin_of(Fingerprinter& output) {
  std::ifstream record(record_of(output.path()));
  std::string header;
  std::getline(record, header);
  while (record && header == kHeader) {
    Origin origin;
    for (std::string* field : fields_of(origin)) {
      record >> std::quoted(*field);
    }
    if (record && output.matches(origin.output)) {
      return origin;
    }
  }
  return std::nullopt;
}

RecordWriter::RecordWriter(const fs::path& output) : file_(open_record(record_of(output))) {
  file_.lock();
}

void RecordWriter::write(const std::vector<Origin>& origins) {
  std::ostringstream record;
  record << kHeader << '\n';
  for (const Origin& origin : origins) {
    for (const std::string* field : fields_of(origin)) {
      record << std::quoted(*field) << '\n';
    }
  }
  file_.write_at(0, record.view());
  file_.resize(std::ssize(record.view()));
}

}  // namespace hopsize::cli
