// CPUs that lack one feature of their x86-64 level, as QEMU shows them.
#include "support.h"

namespace tilewright::test {
namespace {

using EmulatedCpu = WithFiles;

constexpr const char* kHalves = "kernel k(x: f16[N]) -> (y: f32[N]) { y[i] = x[i] }";

TEST_F(EmulatedCpu, MustHaveTheWholeLevelToRunCodeThatIsBuiltForIt) {
  const auto errors_on = [&](const std::string& cpu) {
    return run_command({"qemu-x86_64", "-cpu", cpu, TILEWRIGHT_PROGRAM, "verify",
                        write("k.tw", kHalves), "--target", "x86-64-v3", "--cc", "false"})
        .err;
  };
  EXPECT_THAT(errors_on("max"), HasSubstr("'false' cannot build"));
  for (const std::string feature : {"f16c", "movbe", "abm", "popcnt"})
    EXPECT_THAT(errors_on("max,-" + feature), HasSubstr("this CPU")) << feature;
}

TEST_F(EmulatedCpu, WithoutF16cGetsAStatus) {
  const std::string source = optimized(kHalves, {"--target", "x86-64-v3"}) +
                             "int main(void) { uint16_t x = 0; float y; return k(1, &x, &y); }";
  for (const char* compiler : {"gcc", "clang-19"}) {
    ASSERT_EQ(run_command({compiler, write("k.c", source), "-o", path("k")}).status, 0);
    EXPECT_EQ(run_command({"qemu-x86_64", "-cpu", "max", path("k")}).status, 0);
    EXPECT_EQ(run_command({"qemu-x86_64", "-cpu", "max,-f16c", path("k")}).status, 4);
  }
}

}  // namespace
}  // namespace tilewright::test
