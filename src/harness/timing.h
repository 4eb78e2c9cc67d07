#pragma once

#include <sched.h>

#include <functional>
#include <vector>

namespace tilewright::harness {

/// Gives this thread its CPUs back at the end of a scope. An OpenMP library pins the thread that
/// starts it, and a second library would then take that one CPU for the whole machine.
class KeptAffinity {
 public:
  KeptAffinity();
  ~KeptAffinity();
  KeptAffinity(const KeptAffinity&) = delete;
  KeptAffinity& operator=(const KeptAffinity&) = delete;

  void pin_to_first() const;

 private:
  cpu_set_t allowed_{};
};

/// Has the OpenMP libraries that are loaded later give each thread a core, unless the environment
/// says otherwise.
void request_pinned_threads();

/// The seconds that `work` takes, with this thread on the core that OpenMP leaves for it.
double seconds_of(const std::function<void()>& work);

/// How many calls of `call`, which has run before, take about `seconds`.
int calls_in(double seconds, const std::function<void()>& call);

/// Returns once no thread of this process spins any more, or after half a second.
void wait_until_idle();

/// Assumes that there are values.
double quantile(std::vector<double> values, double fraction);

/// The number of threads that OpenMP would use here.
int default_threads();

}  // namespace tilewright::harness
