// The fuzzers' targets on their seeds, which include each input that once made one fail.
#include "fuzz/targets.h"
#include "support.h"

namespace tilewright::test {
namespace {

TEST(FuzzSeeds, AreAcceptedUnlessTheyAreCalledBad) {
  for (const auto& [name, target] : fuzz::targets()) {
    const Names seeds = project_files("tests/fuzz/" + name, ".seed");
    EXPECT_FALSE(seeds.empty()) << name;
    for (const std::string& seed : seeds)
      EXPECT_EQ(target(read_file(in_project(seed))), seed.find("/bad_") == std::string::npos)
          << seed;
  }
}

}  // namespace
}  // namespace tilewright::test
