#include "harness/process.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>

#include "support/error.h"
#include "support/files.h"

namespace tilewright::harness {
namespace {

constexpr std::array<int, 3> kStopSignals = {SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t supervised = 0;

void pass_on(int signal) {
  kill(supervised, signal);
}

pid_t start_child(const std::function<int()>& work) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child < 0) fail("cannot start a process: {}", std::generic_category().message(errno));
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int status = work();
  static_cast<void>(std::fflush(nullptr));
  _exit(status);
}

}  // namespace

Child::Child(const std::function<int()>& work)
    : id_(start_child([&] {
        setpgid(0, 0);
        return work();
      })) {
  setpgid(id_, id_);
}

Child::~Child() {
  kill(-id_, SIGKILL);
  wait_for(id_);
}

// The child is left for the destructor to collect, so that its number stays its own.
std::optional<int> Child::wait(Clock::time_point deadline) const {
  pollfd ending{static_cast<int>(syscall(SYS_pidfd_open, id_, 0)), POLLIN, 0};
  if (ending.fd < 0) fail("cannot watch a process: {}", std::generic_category().message(errno));
  const auto left = std::chrono::duration_cast<std::chrono::milliseconds>(deadline - Clock::now());
  const int ready =
      poll(&ending, 1, static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT_MAX)));
  close(ending.fd);
  siginfo_t info{};
  if (ready <= 0 || waitid(P_PID, id_, &info, WEXITED | WNOWAIT) != 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? info.si_status : kSignalBase + info.si_status;
}

std::filesystem::path Workspace::new_file(const std::string& extension) {
  return directory_ / (std::to_string(++files_) + extension);
}

void Workspace::announce(const std::string& activity) {
  activity_[activity.copy(activity_.data(), activity_.size() - 1)] = '\0';
}

int supervise(const std::function<int(Workspace&)>& job) {
  constexpr size_t kActivityBytes = 4096;
  void* shared =
      mmap(nullptr, kActivityBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  const std::unique_ptr<char, void (*)(char*)> activity(
      static_cast<char*>(shared), [](char* page) { munmap(page, kActivityBytes); });
  const TemporaryDirectory directory;
  Workspace workspace(directory.path(), {activity.get(), kActivityBytes});
  // A compiler that outlives the job becomes a child of this process.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  supervised = start_child([&] {
    setenv("TMPDIR", directory.path().c_str(), 1);
    return job(workspace);
  });
  const auto handlers =
      mapped(kStopSignals, [](int signal) { return std::signal(signal, pass_on); });
  const int status = wait_for(supervised);
  for (const int signal : kStopSignals) static_cast<void>(std::signal(signal, SIG_IGN));
  const bool was_stopped = contains(kStopSignals, status - kSignalBase);
  while (status > kSignalBase && wait(nullptr) > 0) {
  }
  for (size_t index = 0; index < handlers.size(); ++index)
    static_cast<void>(std::signal(kStopSignals.at(index), handlers[index]));
  if (status <= kSignalBase || was_stopped || status == kSignalBase + SIGPIPE) return status;
  fail("{} while running {}", sigdescr_np(status - kSignalBase), activity.get());
}

}  // namespace tilewright::harness
