// Random C regions, planned with tiny tiles so that small sizes run every path, against the source.
#include "random_regions.h"

#include "driver/pipeline.h"
#include "kernels.h"
#include "support.h"

namespace tilewright::test {
namespace {

constexpr int kRegionsInBatch = 10;

// Prints a hash of all arrays after each call.
constexpr const char* kMain = R"(
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#else
#define omp_set_num_threads(count)
#endif
int main(void) {
  static const int sizes[][3] = {{0, 0, 0}, {1, 1, 1}, {2, 0, 3}, {0, 5, 2}, {3, 2, 1}, {7, 7, 5},
      {13, 31, 2}, {32, 16, 9}, {LARGEST, 23, 11}, {37, LARGEST, 4}};
  static const int counts[] = {96 * 96, 96 * 96, 96 * 96, 96, 96, 48 * 48 * 48, 48 * 48 * 48};
  for (unsigned f = 0; f < sizeof regions / sizeof *regions; f++)
    for (unsigned s = 0; s < sizeof sizes / sizeof *sizes; s++) {
      void *arrays[7];
      unsigned long long state = s;
      for (int a = 0; a < 7; a++) {
        ELEMENT *array = arrays[a] = malloc(sizeof(ELEMENT) * counts[a]);
        for (int e = 0; e < counts[a]; e++) {
          state = state * 6364136223846793005u + 1;
          array[e] = (ELEMENT)0.5 ? (ELEMENT)((state >> 40) / 1e7 - 0.2) : (ELEMENT)(state >> 40);
        }
      }
      omp_set_num_threads(1 + s % 3);
      regions[f](sizes[s][0], sizes[s][1], sizes[s][2], arrays[0], arrays[1], arrays[2], arrays[3],
                 arrays[4], arrays[5], arrays[6]);
      for (int a = 0; a < 7; a++) {
        for (int e = 0; e < counts[a]; e++) {
          const ELEMENT value = ((ELEMENT *)arrays[a])[e];
          unsigned long long bits = 0;
          if (value == value) memcpy(&bits, &value, sizeof value);
          state = (state ^ bits ^ state >> 29) * 1099511628211u;
        }
        free(arrays[a]);
      }
      printf("r%u n=%d m=%d steps=%d %llx\n", f, sizes[s][0], sizes[s][1], sizes[s][2], state);
    }
}
)";

struct Batch {
  explicit Batch(unsigned seed) {
    Dice dice(seed);
    const std::string type = dice.pick({"double", "float", "unsigned"});
    Names names;
    for (int index = 0; index < kRegionsInBatch; ++index) {
      names.push_back(fmt::format("r{}", index));
      regions.push_back(random_region(names.back(), type, dice));
    }
    source = fmt::format(
        "{}#define ELEMENT {}\n#define LARGEST {}\nstatic __typeof__(r0) *regions[] = {{{}}};\n{}",
        joined(regions, ""), type, kLargestRandomSize, joined(names), kMain);
    options.machines = machines_for(dice.one_in(3) ? "aarch64" : "native");
    options.machines.front().has_tiny_tiles = true;
  }

  Names regions;
  std::string source;
  driver::Options options{.ignores_thresholds = true};
};

std::string schedules_of(driver::Translation translation, const std::string& function) {
  translation.findings.remove_if([&](const auto& own) { return own.region.function != function; });
  return driver::print_schedules(translation);
}

class RandomRegions : public WithFiles, public testing::WithParamInterface<unsigned> {};

TEST_P(RandomRegions, KeepTheirBits) {
  const char* first = std::getenv("TILEWRIGHT_FIRST_SEED");
  const Batch batch(GetParam() + (first == nullptr ? 0 : std::stoul(first)));
  std::vector<Diagnostic> diagnostics;
  const auto translation = translated("random.c", batch.source, batch.options, diagnostics);
  if (!translation) FAIL() << batch.source;

  std::istringstream expected(output_of(batch.source, {"gcc", "-O1"}));
  std::istringstream found(output_of(
      driver::print_c(*translation),
      {"gcc", "-O1", "-fopenmp", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}));
  for (std::string line, own; std::getline(expected, line);) {
    std::getline(found, own);
    const size_t index = std::stoul(line.substr(1));
    ASSERT_EQ(own, line) << batch.regions[index]
                         << schedules_of(*translation, fmt::format("r{}", index));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRegions, testing::Range(0U, 12U));

TEST(RandomRegionPlans, HoldEveryStepOfThePlanner) {
  Names missing = {"align(",    "distribute(", "expand(",   "inline(",          "isolate(",
                   "parallel(", "promote(",    "separate(", "split_reduction(", "stage(",
                   "unroll(",   "vectorize(",  "wavefront("};
  for (unsigned seed = 0; seed < 12 && !missing.empty(); ++seed) {
    const Batch batch(seed);
    std::vector<Diagnostic> diagnostics;
    const auto translation = translated("random.c", batch.source, batch.options, diagnostics);
    if (!translation) FAIL() << batch.source;
    const std::string schedules = driver::print_schedules(*translation);
    std::erase_if(missing, [&](const std::string& step) {
      return schedules.find(step) != std::string::npos;
    });
  }
  EXPECT_THAT(missing, testing::IsEmpty());
}

}  // namespace
}  // namespace tilewright::test
