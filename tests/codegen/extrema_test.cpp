// `maximum` and `minimum` of the tensor language, on terms that hold a NaN.
#include <cfenv>
#include <cmath>

#include "support.h"
#include "support/error.h"
#include "tilewright/program.h"

namespace tilewright::test {
namespace {

constexpr const char* kKernels = R"(
kernel rows(x: f32[M, N]) -> (y: f32[M]) { y[i] = maximum(j) x[i, j] }
kernel columns(x: f32[M, N]) -> (y: f32[N]) { y[j] = minimum(i) x[i, j] }
kernel parts(x: f32[M, N]) -> (y: f32[M]) { y[i] = maximum(j) x[i, j] }
kernel plain(x: f32[M, N]) -> (y: f32[M]) { y[i] = maximum(j) x[i, j] }
kernel chain(x: f32[M, N]) -> (y: f32[M]) {
  let top: f32[M]
  top[i] = maximum(j) f32(0) + x[i, j]
  y[i] = f32(minimum(j) f64(top[i]) + 0 * f64(max(x[i, j], 0)))
}
kernel paths(a: f32[M, K], b: f32[K, N]) -> (c: f32[M, N]) {
  c[i, j] = minimum(k) a[i, k] + b[k, j]
}
schedule plain {}
)";

struct Setting {
  std::string label;
  std::string target;
  Names compiler;
  bool reassociate = false;
};

class Extrema : public WithFiles, public testing::WithParamInterface<Setting> {
 protected:
  static constexpr int64_t kRows = 37;
  static constexpr int64_t kColumns = 83;

  Function loaded(const std::string& name) const {
    const Setting& setting = GetParam();
    const std::string parts =
        setting.reassociate ? "schedule parts { split_reduction(y, j, parts = 4) }" : "";
    return checked(checked(Program::parse(kKernels + parts, {.target = setting.target,
                                                             .reassociate = setting.reassociate}))
                       .load(name, {setting.compiler, path("cache")}));
  }

  static std::vector<float> numbers(int64_t count) {
    std::vector<float> all(count);
    for (int64_t at = 0; at < count; ++at) all[at] = static_cast<float>(at * 7919 % 1009);
    return all;
  }

  static float least(float a, float b) { return std::isnan(a) || a < b ? a : b; }

  static void expect_same(const std::vector<float>& found, const std::vector<float>& wanted) {
    ASSERT_THAT(found, testing::Pointwise(testing::NanSensitiveFloatEq(), wanted));
  }
};

TEST_P(Extrema, KeepANanFromAnyPlace) {
  for (const std::string name : {"rows", "columns", "parts", "plain", "chain"}) {
    SCOPED_TRACE(name);
    const Function function = loaded(name);
    const bool is_by_column = name == "columns";
    const float sign = is_by_column ? 1 : -1;
    for (int64_t place = 0; place < kRows * kColumns; place += 5) {
      std::vector<float> x = numbers(kRows * kColumns);
      x[place] = NAN;
      std::vector<float> wanted(is_by_column ? kColumns : kRows, sign * INFINITY);
      for (int64_t at = 0; at < kRows * kColumns; ++at) {
        float& result = wanted[is_by_column ? at % kColumns : at / kColumns];
        result = sign * least(sign * result, sign * x[at]);
      }
      std::vector<float> y(wanted.size());
      if (place % 2 == 0) std::feclearexcept(FE_INVALID);
      checked(
          function.call({Array(x.data(), {kRows, kColumns}), Array(y.data(), {std::ssize(y)})}));
      ASSERT_NO_FATAL_FAILURE(expect_same(y, wanted)) << place;
    }
  }
}

TEST_P(Extrema, KeepANanThroughTheTilesOfAProduct) {
  constexpr int64_t kSteps = 1500;
  const Function function = loaded("paths");
  std::vector<float> a = numbers(kRows * kSteps);
  std::vector<float> b = numbers(kSteps * kColumns);
  std::vector<float> c(kRows * kColumns);
  const auto check = [&] {
    checked(function.call({Array(a.data(), {kRows, kSteps}), Array(b.data(), {kSteps, kColumns}),
                           Array(c.data(), {kRows, kColumns})},
                          {}, 1));
    const bool is_raised = std::fetestexcept(FE_INVALID) != 0;
    std::vector<float> wanted(c.size(), INFINITY);
    for (int64_t at = 0; at < kRows * kColumns; ++at) {
      for (int64_t k = 0; k < kSteps; ++k) {
        wanted[at] = least(wanted[at],
                           a[(at / kColumns * kSteps) + k] + b[(k * kColumns) + (at % kColumns)]);
      }
    }
    expect_same(c, wanted);
    return is_raised;
  };
  std::feclearexcept(FE_INVALID);
  EXPECT_FALSE(check());
  // feraiseexcept may use the x87's flags, which kernels never touch.
  volatile float raises = 0;
  raises = raises * INFINITY;
  EXPECT_TRUE(check()) << "the caller's flag is lost";
  a[3] = NAN;
  a[(20 * kSteps) + 700] = INFINITY;
  b[(700 * kColumns) + 81] = -INFINITY;
  std::feclearexcept(FE_INVALID);
  check();
  EXPECT_EQ(std::ranges::count_if(c, [](float own) { return std::isnan(own); }), kColumns + 1);
}

INSTANTIATE_TEST_SUITE_P(All, Extrema,
                         testing::Values(Setting{"Gcc", "native", {"gcc", "-O2"}},
                                         Setting{"Lanes", "native", {"clang-19", "-O1"}, true},
                                         Setting{"Avx2", "x86-64-v3", {"gcc", "-O1"}, true},
                                         Setting{"Portable", "aarch64", {"gcc", "-O1"}, true}),
                         [](const auto& own) { return own.param.label; });

}  // namespace
}  // namespace tilewright::test
