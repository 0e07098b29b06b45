#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace remir {

struct Outcome {
  int exit = 0;  // 128 plus the signal, if one ended it
  std::string out;
  std::string err;
};

// A fresh folder in which a test runs `remir` as a user would. The test needs `//:remir` as data.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  std::filesystem::path path(std::string_view name) const { return root_ / "work" / name; }
  // Makes the folders above it too.
  void write(std::string_view name, std::string_view text) const;
  std::string read(std::string_view name) const;
  // Runs bash in the folder, with `remir` on the PATH and the test's data files under `$DATA`.
  Outcome run(std::string_view script) const;

 private:
  std::filesystem::path root_;
};

bool contains(std::string_view text, std::string_view part);

}  // namespace remir
