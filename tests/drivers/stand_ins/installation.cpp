#include "drivers/stand_ins/installation.hpp"

#include <cstdlib>
#include <fstream>
#include <string>

namespace hopsize::gpu::test {

namespace fs = std::filesystem;

void Installation::SetUp() {
  std::string name = fs::temp_directory_path() / "hopsize-installation-XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  root_ = name;
  std::string path;
  for (const char* folder : {"venv/bin/", "pyenv/shims", "usr/bin"}) {
    fs::create_directories(root_ / folder);
    std::ofstream(root_ / folder / "python3").put('\n');
    path += (root_ / folder).string() + ":";
  }
  setenv("PATH", (path + name + "/no-python/bin").c_str(), 1);
  setenv("HOME", (root_ / "home").c_str(), 1);
  setenv("PYTHONPATH", (root_ / "target").c_str(), 1);
  setenv("CUDA_HOME", (root_ / "toolkit").c_str(), 1);
  setenv("HOPSIZE_CACHE_DIR", "", 1);
  for (const char* variable : {"PYTHONUSERBASE", "HOPSIZE_WGPU_LIBRARY"}) {
    unsetenv(variable);
  }
}

void Installation::install(const char* file, const fs::path& place) const {
  fs::create_directories((root_ / place).parent_path());
  fs::copy_file(file, root_ / place);
}

}  // namespace hopsize::gpu::test
