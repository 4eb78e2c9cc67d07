// The C tree's simplifier and printer, and how the output reads.
#include "codegen/tree/naming.h"
#include "codegen/tree/printer.h"
#include "codegen/tree/simplify.h"
#include "support.h"

namespace tilewright::test {
namespace {

using c::binary;
using c::call;
using c::number;
using c::variable;

std::string text_of(const c::Body& body) {
  return c::print_function({"", "void", "f", {}, body});
}

TEST(Simplifier, FoldsIndices) {
  const c::Expr n = variable("n");
  const auto folded = [](const c::Expr& own) { return c::print(c::simplified(own)); };
  EXPECT_EQ(folded(call("tw_max", {call("tw_max", {number(1), number(0)}), number(-1)})), "1");
  EXPECT_EQ(folded(call("tw_min", {call("tw_min", {binary("+", n, number(1)), variable("m")}), n})),
            "tw_min(n, m)");
  EXPECT_EQ(folded(binary("-", binary("+", n, number(1)), number(4))), "n - 3");
  EXPECT_EQ(folded(binary("-", binary("-", number(2), n), number(5))), "-3 - n");
  EXPECT_EQ(folded(binary("+", n, binary("*", number(0), variable("m")))), "n");
}

TEST(Simplifier, LeavesTheSourcesArithmetic) {
  const c::Expr sum = binary("+", binary("*", variable("x"), c::word("0.0f")), c::word("0"));
  EXPECT_EQ(c::simplified(sum), sum);
}

TEST(Simplifier, KeepsACopyOfWhatChanges) {
  const c::Stmt copy = c::declare_index(variable("first"), variable("x"));
  const c::Stmt use = c::evaluate(call("g", {variable("first")}));
  EXPECT_THAT(text_of(c::simplified({copy, use})), HasSubstr("{\n  g(x);\n}"));
  const c::Stmt loop = c::go_on_while(variable("x"), variable("more"), 1, {});
  EXPECT_THAT(text_of(c::simplified({copy, loop, use})), HasSubstr("g(first)"));
}

TEST(Naming, HoistsNoLoadOutOfAChoice) {
  const auto load = [](int64_t ahead) {
    const c::Expr at =
        binary("+", binary("+", variable("a_long_row"), variable("x")), number(ahead));
    return c::load("vector", "load", {c::unary("&", c::subscript(variable("image"), at, "float"))});
  };
  const c::Expr value =
      binary("+", binary("+", load(1), load(2)), c::ternary(variable("has"), load(3), load(4)));
  NameTable names;
  EXPECT_THAT(
      text_of(c::with_named_parts({c::assign(variable("y"), value)}, names)),
      testing::AllOf(HasSubstr("const float *const image_row = &image[a_long_row + x + 1];"),
                     HasSubstr("const vector image_2 = load(image_row + 1);"),
                     HasSubstr("has ? load(&image[a_long_row + x + 3])")));
}

class Output : public WithFiles {};

TEST_F(Output, OfTheBlurSampleIsShortWithItsHelpersApart) {
  const Outcome outcome =
      tilewright({"compile", in_project("samples/blur.tw"), "--target", "x86-64-v3", "-o",
                  path("blur.c"), "--helpers", path("my helpers.h")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::string code = read_file(path("blur.c"));
  EXPECT_LT(std::ranges::count(code, '\n'), 200);
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);)
    EXPECT_EQ(std::ranges::count(line, '['), std::ranges::count(line, ']')) << line;
  const Outcome built = run_command(
      {"gcc", "-Wall", "-Wextra", "-fopenmp", "-c", path("blur.c"), "-o", path("blur.o")});
  EXPECT_EQ(built.status, 0);
  EXPECT_EQ(built.err, "");
}

TEST_F(Output, RefusesHelpersThatCouldNotBeIncluded) {
  for (const auto& [input, header, cause] : {std::tuple("samples/blur.tw", "a\"b.h", "a quote"),
                                             {"samples/blur.tw", "out.c", "of its own"},
                                             {"samples/product.c", "out.h", ".tw file"}}) {
    const Outcome outcome =
        tilewright({"compile", in_project(input), "-o", path("out.c"), "--helpers", path(header)});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(path("out.c")));
  }
}

TEST_F(Output, NeverTakeThePlaceOfAnotherFile) {
  const std::string source = read_file(in_project("samples/blur.tw"));
  const std::string input = write("blur.tw", source);
  for (const Names& options :
       {Names{"-o", input}, Names{"-o", path("a.c"), "--helpers", input},
        Names{"-o", path("a.c"), "--helpers", path("a.h"), "--depfile", path("a.h")}}) {
    Names command = {"compile", input};
    append(command, options);
    EXPECT_THAT(tilewright(command).err, HasSubstr("needs a file of its own"));
    EXPECT_EQ(read_file(input), source);
  }
}

}  // namespace
}  // namespace tilewright::test
