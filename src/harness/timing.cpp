#include "harness/timing.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <thread>

namespace tilewright::harness {

KeptAffinity::KeptAffinity() {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
}

KeptAffinity::~KeptAffinity() {
  sched_setaffinity(0, sizeof allowed_, &allowed_);
}

void KeptAffinity::pin_to_first() const {
  cpu_set_t first{};
  for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&first) == 0; ++cpu) {
    if (CPU_ISSET(cpu, &allowed_)) CPU_SET(cpu, &first);
  }
  sched_setaffinity(0, sizeof first, &first);
}

void request_pinned_threads() {
  if (std::getenv("OMP_PROC_BIND") == nullptr) setenv("OMP_PLACES", "cores", 0);
  setenv("OMP_PROC_BIND", "spread", 0);
  // LLVM's threads would otherwise spin for 200 ms after each run.
  setenv("KMP_BLOCKTIME", "5", 0);
}

double seconds_of(const std::function<void()>& work) {
  const KeptAffinity kept;
  const char* binding = std::getenv("OMP_PROC_BIND");
  if (binding != nullptr && std::string_view(binding) == "spread") kept.pin_to_first();
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int calls_in(double seconds, const std::function<void()>& call) {
  for (int calls = 1;;) {
    const double taken = seconds_of([&] {
      for (int count = 0; count < calls; ++count) call();
    });
    if (taken >= seconds / 2) return calls;
    calls = static_cast<int>(std::ceil(calls * std::min(seconds / taken, 100.0)));
  }
}

void wait_until_idle() {
  constexpr int kMostNaps = 25;
  for (int nap = 0; nap < kMostNaps; ++nap) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (std::clock() - before < CLOCKS_PER_SEC / 100) return;
  }
}

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double place = fraction * static_cast<double>(values.size() - 1);
  return std::lerp(values[static_cast<size_t>(std::floor(place))],
                   values[static_cast<size_t>(std::ceil(place))], place - std::floor(place));
}

int default_threads() {
  const char* wanted = std::getenv("OMP_NUM_THREADS");
  const long count = wanted == nullptr ? 0 : std::strtol(wanted, nullptr, 10);
  if (count > 0 && count <= CPU_SETSIZE) return static_cast<int>(count);
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace tilewright::harness
