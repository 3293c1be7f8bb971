#include "base/process.hpp"

#include <fcntl.h>
#include <io.h>
#include <windows.h>
// After windows.h, which it needs.
#include <shellapi.h>

#include <clocale>
#include <cstdio>
#include <cstring>

#include "base/paths.hpp"

namespace hopsize::detail {

bool standard_error_is_terminal() {
  DWORD mode = 0;
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  // A progress bar needs escape sequences.
  return GetConsoleMode(console, &mode) != 0 &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void clean_up_on_signals(void (*clean_up)()) {
  static void (*const kCleanUp)() = clean_up;
  SetConsoleCtrlHandler(
      [](DWORD /*event*/) -> BOOL {
        kCleanUp();
        // At once: other threads are waiting for what the clean-up holds.
        return TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
      },
      TRUE);
}

std::vector<std::string> start_program(int /*count*/, char** /*arguments*/) {
  // With MSVC's library, this makes path::string() give UTF-8.
  std::setlocale(LC_CTYPE, ".UTF8");
  static const UINT kCodePage = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(kCodePage); });
  // Tables have the same bytes whether they are printed or saved.
  _setmode(_fileno(stdout), _O_BINARY);

  // main's own arguments have lost what the system's code page lacks.
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int index = 1; index < count; ++index) {
    arguments.push_back(text_of(words[index]));
  }
  LocalFree(static_cast<void*>(words));
  return arguments;
}

std::optional<std::filesystem::path> path_in(const char* variable) {
  const std::wstring name(variable, variable + std::strlen(variable));
  const DWORD size = GetEnvironmentVariableW(name.c_str(), nullptr, 0);
  if (size == 0) {
    return std::nullopt;
  }
  std::wstring value(size, L'\0');
  value.resize(GetEnvironmentVariableW(name.c_str(), value.data(), size));
  return value;
}

}  // namespace hopsize::detail
