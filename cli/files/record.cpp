#include "files/record.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "io/file_error.hpp"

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

}  // namespace

fs::path record_of(const fs::path& output) {
  // Not the output's own name, which a search for *.npy would find.
  return output.parent_path() / ".hopsize" / checksum_of(output.filename().native());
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

RecordWriter::RecordWriter(const fs::path& output) : path_(record_of(output)) {
  if (mkdir(path_.parent_path().c_str(), 0777) != 0 && errno != EEXIST) {
    throw io::FileError::from_errno(path_.parent_path(), "write");
  }
  file_.number = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (file_.number < 0) {
    throw io::FileError::from_errno(path_, "write");
  }
  flock(file_.number, LOCK_EX);
}

void RecordWriter::write(const std::vector<Origin>& origins) {
  std::ostringstream record;
  record << kHeader << '\n';
  for (const Origin& origin : origins) {
    for (const std::string* field : fields_of(origin)) {
      record << std::quoted(*field) << '\n';
    }
  }
  const std::string text = record.str();
  // A short write sets no error.
  errno = ENOSPC;
  if (pwrite(file_.number, text.data(), text.size(), 0) != std::ssize(text) ||
      ftruncate(file_.number, std::ssize(text)) != 0) {
    throw io::FileError::from_errno(path_, "write");
  }
}

}  // namespace hopsize::cli
