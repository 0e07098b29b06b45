#include "tools/remir/testing/sandbox.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "tools/remir/io/output_file.h"

namespace remir {

namespace fs = std::filesystem;

Sandbox::Sandbox() {
  const char* scratch = std::getenv("TEST_TMPDIR");
  std::string name = (scratch != nullptr ? scratch : fs::temp_directory_path()) / "sandbox-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
  fs::create_directory(path(""));
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Sandbox::write(std::string_view name, std::string_view text) const {
  fs::create_directories(path(name).parent_path());
  write_file(path(name), text, Content::kEdit);
}

// Not through SourceFile, which would guard the file against the test's own writes.
std::string Sandbox::read(std::string_view name) const {
  std::ifstream file(path(name), std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path(name).native());
  return {std::istreambuf_iterator<char>(file), {}};
}

Outcome Sandbox::run(std::string_view script) const {
  write("../script", script);
  setenv("SANDBOX", path("").c_str(), 1);
  // NOLINTNEXTLINE(bugprone-command-processor): a shell is what the test asks for.
  const int status = std::system(
      R"(export DATA="$PWD" PATH="$PWD:$PATH"; cd "$SANDBOX" && bash ../script </dev/null >../out 2>../err)");
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read("../out"), read("../err")};
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace remir
