#include "harness/roof.h"

#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "harness/timing.h"

namespace tilewright::harness {
namespace {

// `sizes` holds the job and its length. Twelve chains fill two units with a latency of up to six.
constexpr const char* kSource = R"(
#if defined __AVX512F__
#define BYTES 64
#elif defined __AVX__
#define BYTES 32
#else
#define BYTES 16
#endif
typedef float vector __attribute__((vector_size(BYTES)));
static volatile vector kept, result;

#ifdef __clang__
__attribute__((min_vector_width(512)))
#endif
__attribute__((noinline)) static void multiply_add(long long steps) {
  const vector factor = kept + 0.5f, term = kept + 0.25f;
  vector sums[12];
  _Pragma("GCC unroll 12") for (int n = 0; n < 12; n++) sums[n] = kept + (float)n;
  for (long long step = 0; step < steps; step++)
    _Pragma("GCC unroll 12") for (int n = 0; n < 12; n++) sums[n] = sums[n] * factor + term;
  _Pragma("GCC unroll 12") for (int n = 0; n < 12; n++) result = sums[n];
}

__attribute__((visibility("default")))
int tilewright_run(const long long *sizes, void *const *data, int threads, int copies) {
  const long long job = sizes[0], length = sizes[1];
  if (job == 0) {
#pragma omp parallel num_threads(threads)
    multiply_add(length);
    *(double *)data[0] = 24.0 * (BYTES / 4) * length * threads;
    return 1;
  }
  float *restrict from = data[0], *restrict to = from + length;
#pragma omp parallel for simd num_threads(threads) schedule(static)
  for (long long n = 0; n < length; n++)
    if (job == 1) from[n] = to[n] = 1; else to[n] += from[n];
  return 1;
}
)";

}  // namespace

Roof::Roof(const Compiler& compiler, Workspace& workspace)
    : build_("the loops that measure this machine", {}, kSource,
             Compiler{compiler.program()}.with({"-O3", "-march=native", "-ffp-contract=fast"}),
             workspace) {}

double Roof::peak(int threads) const {
  constexpr long long kSteps = 4'000'000;
  double operations = 0;
  {
    const KeptAffinity kept;
    build_.run({0, kSteps / 8}, {&operations}, threads);
  }
  const double seconds = seconds_of([&] { build_.run({0, kSteps}, {&operations}, threads); });
  return operations / seconds;
}

double Roof::bandwidth(int threads) const {
  constexpr int kPasses = 3;
  // Far more than the caches hold. Each thread is the first to touch its part.
  const long long bytes = std::min(std::max(4 * sysconf(_SC_LEVEL3_CACHE_SIZE), 128L << 20U),
                                   sysconf(_SC_PHYS_PAGES) / 8 * sysconf(_SC_PAGESIZE));
  const long long length = bytes / 2 / static_cast<long long>(sizeof(float));
  const std::unique_ptr<void, void (*)(void*)> memory(std::malloc(static_cast<size_t>(bytes)),
                                                      std::free);
  if (!memory) throw std::bad_alloc();
  {
    const KeptAffinity kept;
    build_.run({1, length}, {memory.get()}, threads);
  }
  double least = HUGE_VAL;
  for (int pass = 0; pass < kPasses; ++pass)
    least = std::min(least, seconds_of([&] { build_.run({2, length}, {memory.get()}, threads); }));
  return 1.5 * static_cast<double>(bytes) / least;
}

}  // namespace tilewright::harness
