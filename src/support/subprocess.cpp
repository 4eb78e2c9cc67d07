#include "support/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <optional>
#include <system_error>

#include "support/error.h"
#include "support/files.h"

namespace tilewright {
namespace {

// Nothing where the host has taken the status, or has told the system to drop it.
std::optional<int> status_of(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return std::nullopt;
  }
  return WIFSIGNALED(status) ? kSignalBase + WTERMSIG(status) : WEXITSTATUS(status);
}

bool host_handles_children() {
  struct sigaction action{};
  sigaction(SIGCHLD, nullptr, &action);
  return action.sa_handler != SIG_DFL || (action.sa_flags & SA_NOCLDWAIT) != 0;
}

struct Ending {
  int start_error = 0;
  std::optional<int> status;
};

class Launch {
 public:
  explicit Launch(Names command) : words_(std::move(command)) {
    for (std::string& word : words_) arguments_.push_back(word.data());
    arguments_.push_back(nullptr);
    posix_spawn_file_actions_init(&actions_);
  }
  ~Launch() { posix_spawn_file_actions_destroy(&actions_); }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  void redirect(int descriptor, const std::string& file, int flags) {
    posix_spawn_file_actions_addopen(&actions_, descriptor, file.c_str(), flags, S_IRUSR | S_IWUSR);
  }

  // Copying a large host takes long, so the direct way comes first where it may work. A thread
  // that waits for any child can still take the status, and the command then runs again.
  int run() const {
    Ending ending = host_handles_children() ? Ending{} : run_directly();
    if (ending.start_error == 0 && !ending.status) ending = run_as_grandchild();
    if (ending.start_error != 0)
      fail("cannot run '{}': {}", words_[0], std::generic_category().message(ending.start_error));
    if (!ending.status) fail("cannot tell how '{}' ended", words_[0]);
    return *ending.status;
  }

 private:
  Ending run_directly(const posix_spawnattr_t* attributes = nullptr) const {
    pid_t child = 0;
    const int error = posix_spawnp(&child, words_.at(0).c_str(), &actions_, attributes,
                                   arguments_.data(), environ);
    return error != 0 ? Ending{error} : Ending{0, status_of(child)};
  }

  // The process in between has signal settings of its own, and reports through shared memory. It
  // runs none of the host's handlers, and only calls what is safe in a copy of a threaded process.
  Ending run_as_grandchild() const {
    void* page =
        mmap(nullptr, sizeof(Ending), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return {errno};
    const std::unique_ptr<Ending, void (*)(Ending*)> report(
        new (page) Ending, [](Ending* own) { munmap(own, sizeof *own); });
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t between = _Fork();
    const int error = errno;
    if (between == 0) {
      static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
      posix_spawnattr_t attributes;
      posix_spawnattr_init(&attributes);
      posix_spawnattr_setsigmask(&attributes, &before);
      posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
      *report = run_directly(&attributes);
      _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (between < 0) return {error};
    status_of(between);
    return *report;
  }

  Names words_;
  std::vector<char*> arguments_;
  posix_spawn_file_actions_t actions_{};
};

}  // namespace

int wait_for(pid_t child) {
  return status_of(child).value_or(EXIT_FAILURE);
}

int run_attached(const Names& command) {
  return Launch(command).run();
}

Outcome run_command(const Names& command, const std::string& input) {
  const TemporaryDirectory streams;
  const auto stream = [&](const char* name) { return (streams.path() / name).string(); };
  write_file(stream("in"), input);
  Launch launch(command);
  launch.redirect(STDIN_FILENO, stream("in"), O_RDONLY);
  launch.redirect(STDOUT_FILENO, stream("out"), O_WRONLY | O_CREAT | O_TRUNC);
  launch.redirect(STDERR_FILENO, stream("err"), O_WRONLY | O_CREAT | O_TRUNC);
  const int status = launch.run();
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
