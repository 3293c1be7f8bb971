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

}  // namespace

fs::path record_of(const fs::path& output) {
  // Not the output's own name, which a search for *.npy would find.
  return output.parent_path() / ".hopsize" / checksum_of(output.filename().string());
}

fs::path real_folder_of(const fs::path& file) {
  std::error_code unreachable;
  return fs::weakly_canonical(fs::absolute(file).parent_path(), unreachable);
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
