// Bad kernels, and what the error says.
#include "kernels.h"
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

struct BadText {
  const char* name;
  const char* body;
  const char* message;
};

class BadKernel : public testing::TestWithParam<BadText> {};

TEST_P(BadKernel, GetsALocatedError) {
  const std::string message = refusal_of(
      std::string("kernel k(image: f32[H, W], n: i32[W], shift: index) -> (y: f32[H, W]) {\n") +
      GetParam().body + "\n}");
  EXPECT_THAT(message, testing::ContainsRegex("^k.tw:[1-3]:[0-9]+: error: "));
  EXPECT_THAT(message, HasSubstr(GetParam().message));
}

INSTANTIATE_TEST_SUITE_P(
    All, BadKernel,
    testing::Values(
        BadText{"UnknownTensor", "y[i, j] = imgae[i, j]", "did you mean 'image'?"},
        BadText{"WhereWithLet", "let t[i] = n[i] where i < 2", "'where' is for the elements"},
        BadText{"WhereLacksAnIterator", "y[i, j] = 1 where i < H", "'j' is no iterator"},
        BadText{"AssertOfANumber", "assert image[0, 0]", "expected a comparison"},
        BadText{"AssertNeverHolds", "assert H < 0 else \"no way\"", "no way"},
        BadText{"UnknownFunction", "y[i, j] = sqr(image[i, j])", "did you mean 'sqrt'?"},
        BadText{"UnknownIterator", "y[i, j] = image[i, q]", "write 'sum(q)' before the value"},
        BadText{"UnknownMode", "y = pad(image, mode = relfect)", "did you mean 'reflect'?"},
        BadText{"UnknownArgument", "y = pad(image, hihg = [0, 0])", "did you mean 'high'?"},
        BadText{"UnknownType", "let t: float[H]", "did you mean 'f32'?"},
        BadText{"DotInAName", "let t: f32[a.b]", "since it has a '.'"},
        BadText{"TimesSign", "y[i, j] = H×W", "'×' cannot stand in a name"},
        BadText{"MinusSign", "y[i, j] = H−W", "'−' cannot stand in a name"},
        BadText{"WrongRank", "y[i, j] = image[i]", "has 2 dimensions, and here 1 subscript"},
        BadText{"WrongType", "y[i, j] = image[i, j] + n[j]", "write f32(n[j])"},
        BadText{"IteratorAsValue", "y[i, j] = i", "write f32(i)"},
        BadText{"PastTheEnd", "y[i, j] = image[i, j + 1]",
                "at j = 0, W = 1 it is 1, and the extent is 1"},
        BadText{"Stretched", "y[i, j] = image[2 * i, j]", "can leave its tensor"},
        BadText{"DividedByAnIterator", "y[i, j] = image[H / (i + 1), j]", "divides by an iterator"},
        BadText{"RealSubscript", "y[i, j] = image[image[i, j], j]", "must be an integer"},
        BadText{"BitsOfAFloat", "y[i, j] = image[i, j] & 1", "'&' needs integers"},
        BadText{"BoolAsNumber", "let m[j] = n[j] > 0 y[i, j] = m[j]", "a bool is no number"},
        BadText{"ClosedRange", "y[i, j] = sum(k <= j) image[i, k]", "write a range as"},
        BadText{"NoRunningValue", "y[i, j] = reduce(k) image[i, k]", "needs one running value"},
        BadText{"ShortTable", "let w: f32[3] = [1, 2]", "2 items, where 3 are needed"},
        BadText{"OpenType", "let t[i < 3] = 1", "the type of this value is open"},
        BadText{"CallsItself", "y = k(image, n, shift)", "'k' calls itself"},
        BadText{"WrongArgument", "y = k(n, n, shift)", "'n' is i32[W], but 'image' of k is"},
        BadText{"PastTheLastLayer", "for l < H { y[i, j] = image[l + 1, j] }", "leaves its tensor"},
        BadText{"ScatterInAReduction", "y[n[i], j] = sum(k < 2) y[n[i], j]", "more than once"},
        BadText{"RepeatedTarget", "y[i / 2, j] = y[i / 2, j] + image[i, j] * y[0, 0]",
                "more than once"},
        BadText{"ChangedScalar", "let s = 0.5 s = s + 1", "'s' cannot change"},
        BadText{"NestedCall", "y = pad(pad(image))", "name this first"},
        BadText{"WrongReshape", "let r = reshape(n, shape = [W + 1])", "cannot be reshaped"},
        BadText{"NoRange", "y[i, j] = sum(r) image[i, j]", "needs a range"},
        BadText{"TwoRanges", "let p = pad(n, low = [1]) y[i, j] = sum(r) f32(n[r] * p[r])",
                "runs over both W and W + 1"},
        BadText{"NeverDefined", "", "the result 'y' is never defined"},
        BadText{"DefinedTwice", "y[i, j] = 0 y[i, j] = 1", "defined already"},
        BadText{"ReadEarly", "y[i, j] = y[i, j]", "read before it is defined"},
        BadText{"WritesAnArgument", "image[i, j] = 0", "'inout image'"},
        BadText{"NegativePad", "let p = pad(image, low = [-1, 0])",
                "a pad amount, -1, is negative"},
        BadText{"ShortList", "let p = pad(image, low = [1])", "1 items, where 2 are needed"},
        BadText{"WrongShape", "y = pad(image, low = [1, 0])",
                "declared as f32[H, W], but this gives f32[H + 1, W]"},
        BadText{"SliceTooLong", "let s = slice(n, offset = [1], size = [W])",
                "the slice ends at W + 1"},
        BadText{"EmptyMode", "let s = slice(n, size = [0]) let p = pad(s, low = [1], mode = edge)",
                "cannot pad an empty tensor"},
        BadText{"LiteralTooLarge", "let t: u8[H] t[i] = 256", "256 does not fit in u8"},
        BadText{"Truncated", "y[i, j] = image[i,", "expected a value"}),
    [](const auto& info) { return info.param.name; });

using Files = WithFiles;

TEST_F(Files, GiveTheSameCHoweverTheyAreSaved) {
  const std::string clean = read_file(in_project("samples/blur.tw"));
  const std::string saved =
      std::string(kByteOrderMark) + replaced(replaced(clean, "\n", "\r\n"), "  ", "\t");
  EXPECT_EQ(tilewright({"compile", write("é b.tw", saved)}).out, optimized(clean));
}

TEST_F(Files, EveryTruncationIsAnError) {
  const std::string whole = read_file(in_project("samples/convolution.tw"));
  for (size_t length = whole.find("kernel") + 1; length + 2 < whole.size(); ++length) {
    EXPECT_THAT(refusal_of(whole.substr(0, length)), HasSubstr(": error: ")) << length;
  }
}

TEST_F(Files, ATermOutsideItsIteratorsGetsAWarning) {
  const Outcome outcome = tilewright(
      {"compile", "-"}, "kernel k(x: f32[N], b: f32) -> (y: f32[]) { y[] = sum(i) x[i] + b }");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("warning: this term is inside the sum"));
}

TEST(KernelNames, AvoidWhatCompilersCall) {
  for (const std::string name :
       {"sincos", "sincosf", "exp10", "memcmp", "va_start", "GOMP_barrier"}) {
    EXPECT_NE(
        kernel_of("kernel " + name + "(x: f32[N]) -> (y: f32[N]) { y[i] = x[i] }").function_name,
        name);
  }
}

}  // namespace
}  // namespace tilewright::test
