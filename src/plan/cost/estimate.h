#pragma once

#include "plan/cost/calls.h"
#include "target/machine.h"

namespace tilewright::plan {

/// How long a kernel takes in each of some calls, where its data is as near as the caches allow.
struct Estimate {
  Amounts cycles;
  /// For each loop on threads, what one statement instance in it takes on one thread.
  std::map<int, Amounts> instance_cycles;
};

enum class Stage : std::uint8_t {
  Source,   ///< The loops as they were written, with any OpenMP of their own.
  Drafted,  ///< A plan that may get more vector code yet.
  Finished,
};

/// Where `counts` is given, the nodes at any depth for which it is false take no time.
Estimate estimate(const Kernel& kernel, const Machine& machine, const Calls& calls, Stage stage,
                  const std::function<bool(const Node&)>& counts = nullptr);

/// The statement instances, as generated code counts them before it starts.
Amounts count_work(const std::vector<Volume>& volumes, const Bindings& values);

/// How many times as fast a team of this many threads is as one of them.
Amounts speedup_of(const Amounts& team);

}  // namespace tilewright::plan
