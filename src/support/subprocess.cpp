#include "support/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

#include "support/error.h"
#include "support/files.h"

namespace tilewright {
namespace {

// Takes over `actions`, which may be null.
int spawn_and_wait(Names words, posix_spawn_file_actions_t* actions) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words.at(0).c_str(), actions, nullptr, arguments.data(), environ);
  if (actions != nullptr) posix_spawn_file_actions_destroy(actions);
  if (error != 0) fail("cannot run '{}': {}", words[0], std::generic_category().message(error));
  return wait_for(child);
}

}  // namespace

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) ? kSignalBase + WTERMSIG(status) : WEXITSTATUS(status);
}

int run_attached(const Names& command) {
  return spawn_and_wait(command, nullptr);
}

Outcome run_command(const Names& command, const std::string& input) {
  const TemporaryDirectory streams;
  const auto stream = [&](const char* name) { return (streams.path() / name).string(); };
  write_file(stream("in"), input);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, stream("in").c_str(), O_RDONLY, 0);
  for (const auto& [descriptor, name] : {std::pair(STDOUT_FILENO, "out"), {STDERR_FILENO, "err"}}) {
    posix_spawn_file_actions_addopen(&actions, descriptor, stream(name).c_str(), O_WRONLY | O_CREAT,
                                     S_IRUSR | S_IWUSR);
  }
  const int status = spawn_and_wait(command, &actions);
  return {status, read_file(stream("out")), read_file(stream("err"))};
}

Outcome run_compiler(const Names& command, const std::string& input, std::string_view option) {
  try {
    return run_command(command, input);
  } catch (const Error& error) {
    fail("{}; install a C compiler, or name one with {}", error.what(), option);
  }
}

}  // namespace tilewright
