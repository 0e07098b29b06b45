#include "tools/remir/io/output_file.h"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tools/remir/testing/sandbox.h"

namespace remir {

TEST_CASE("a file that is not committed leaves no trace, even if the process is killed") {
  const Sandbox sandbox;
  sandbox.write("kept", "old");
  OutputFile(sandbox.path("kept")).write("new");
  OutputFile(sandbox.path("absent")).write("new");

  const pid_t child = fork();
  if (child == 0) {
    OutputFile file(sandbox.path("kept"));
    file.write("half");
    raise(SIGKILL);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WTERMSIG(status) == SIGKILL);
  CHECK(sandbox.run("ls; cat kept").out == "kept\nold");
}

TEST_CASE("links are followed, even to a file that is yet to be, and permissions are kept") {
  const Sandbox sandbox;
  sandbox.run(
      "mkdir d; echo old >d/real; chmod 640 d/real; ln -s real d/near; ln -s d/near far; ln -s d/new "
      "dangling");
  write_file(sandbox.path("far"), "new\n");
  write_file(sandbox.path("dangling"), "made\n");
  CHECK(sandbox.run("cat d/real d/new; stat -c %a d/real; readlink far dangling; ls -A d").out ==
        "new\nmade\n640\nd/near\nd/new\nnear\nnew\nreal\n");
}

TEST_CASE("a path that cannot be written names the cause") {
  const Sandbox sandbox;
  sandbox.run("ln -s loop loop");
  CHECK_THROWS_WITH(write_file(sandbox.path("no/file"), ""), doctest::Contains("No such file or directory"));
  CHECK_THROWS_WITH(write_file(sandbox.path("loop"), ""), doctest::Contains("symbolic links"));
  CHECK_THROWS_WITH(write_file(sandbox.path("."), ""), doctest::Contains("Is a directory"));
  CHECK_THROWS_WITH(write_file("/dev/full", "x"), doctest::Contains("No space left"));
}

}  // namespace remir
