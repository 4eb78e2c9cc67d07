// Strided tensors that lie in one array, with or without a common element.
#include <numeric>
#include <random>

#include "support.h"
#include "support/error.h"
#include "tilewright/program.h"

namespace tilewright::test {
namespace {

struct View {
  int64_t first = 0;
  Extents shape;
  Extents strides;

  std::vector<int64_t> offsets() const {
    std::vector<int64_t> all;
    for (int64_t i = 0; i < shape[0]; ++i) {
      for (int64_t j = 0; j < shape[1]; ++j)
        all.push_back(first + (i * strides[0]) + (j * strides[1]));
    }
    return all;
  }

  template <typename Element>
  Array in(void* memory) const {
    return {static_cast<Element*>(memory) + first, shape, strides};
  }
};

class Views : public WithFiles {
 protected:
  Function loaded(const std::string& text) const {
    return checked(checked(Program::parse(text)).load("", {{"gcc", "-O1"}, path("cache")}));
  }
};

TEST_F(Views, ThatOnlyInterleaveAreTakenAtAnySize) {
  const Function function =
      loaded("kernel k(x: i32[M, N] strided) -> (y: i32[M, N] strided) { y[i, j] = x[i, j] + 1 }");
  constexpr int64_t kPitch = 1202;
  std::vector<int32_t> memory(kPitch * kPitch);
  const Extents half = {kPitch, kPitch / 2};
  const Extents block = {400, 400};
  const std::vector<std::pair<View, View>> pairs = {
      {{0, half, {kPitch, 1}}, {kPitch / 2, half, {kPitch, 1}}},
      {{1, half, {kPitch, 2}}, {0, half, {kPitch, 2}}},
      {{0, block, {1200, 3}}, {2, block, {1200, 3}}},
      {{0, block, {kPitch, 1}}, {(7 * kPitch) + 400, block, {1, kPitch}}},
      {{0, block, {2 * kPitch, 1}}, {500, block, {3 * kPitch, 1}}},
      {{0, {600, 1}, {kPitch + 1, 1}}, {700, {600, 1}, {kPitch, 1}}}};
  for (const auto& [x, y] : pairs) {
    std::iota(memory.begin(), memory.end(), 0);
    std::vector<int32_t> wanted = memory;
    const std::vector<int64_t> from = x.offsets();
    const std::vector<int64_t> to = y.offsets();
    for (size_t at = 0; at < to.size(); ++at) wanted[to[at]] = memory[from[at]] + 1;
    ASSERT_TRUE(function.call({x.in<int32_t>(memory.data()), y.in<int32_t>(memory.data())}));
    EXPECT_TRUE(memory == wanted) << y.first;
  }
}

TEST_F(Views, AreRefusedJustWhereTheyShareAByte) {
  const Function function =
      loaded("kernel k(x: u8[A, B] strided) -> (y: i32[M, N] strided) { y[i, j] = 1 }");
  const Function dense = loaded("kernel k(x: u8[A, B] strided) -> (y: i32[M, N]) { y[i, j] = 1 }");
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % end); };
  std::array<int, 2> verdicts{};
  for (int round = 0; round < 20000; ++round) {
    const View x{below(60), {below(6), below(6)}, {below(50), below(20)}};
    const bool is_dense = round % 4 == 0;
    View y{below(30), {below(5), below(5)}, {0, is_dense ? 1 : 1 + below(5)}};
    y.strides[0] = (y.shape[1] * y.strides[1]) + (is_dense ? 0 : below(7));
    const std::vector<int64_t> written = y.offsets();
    const bool shares =
        std::ranges::any_of(x.offsets(), [&](int64_t byte) { return contains(written, byte / 4); });
    std::vector<int32_t> memory(256);
    const Result<> result = (is_dense ? dense : function)
                                .call({x.in<uint8_t>(memory.data()), y.in<int32_t>(memory.data())});
    ASSERT_EQ(result ? "" : result.failure().message, shares ? "'y' overlaps another argument" : "")
        << round;
    ASSERT_EQ(std::ranges::count(memory, 1), shares ? 0 : std::ssize(written));
    ++verdicts.at(shares ? 1 : 0);
  }
  EXPECT_GT(std::ranges::min(verdicts), 2000);
}

}  // namespace
}  // namespace tilewright::test
