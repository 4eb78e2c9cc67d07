// Every `tw` or `mlir` block of the manual is a file that must verify, and every `tws` block a
// schedule for the `tw` block before it.
#include "support.h"

namespace tilewright::test {
namespace {

class Manual : public WithFiles, public testing::WithParamInterface<std::string> {};

TEST_P(Manual, ExamplesRun) {
  const std::string page = read_file(in_project(GetParam()));
  std::string kernel;
  int examples = 0;
  const auto next = [&](size_t from) {
    return std::min(page.find("```tw", from), page.find("```mlir", from));
  };
  for (size_t at = next(0); at != std::string::npos; at = next(at + 1), ++examples) {
    const size_t begin = page.find('\n', at) + 1;
    const std::string block = page.substr(begin, page.find("```", begin) - begin);
    Names arguments = {"verify", "-", "--cc", "gcc -O1"};
    if (page.substr(at).starts_with("```tws")) {
      append(arguments, {"--schedule", write("example.tws", block)});
    } else {
      kernel = block;
    }
    if (block.find("--reassociate") != std::string::npos) arguments.emplace_back("--reassociate");
    const Outcome outcome = tilewright(arguments, kernel);
    EXPECT_EQ(outcome.status, 0) << block << outcome.err;
  }
  EXPECT_GT(examples, 0);
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual,
                         testing::Values("README.md", "docs/tutorial.md", "docs/language.md",
                                         "docs/programs.md", "docs/mlir.md", "docs/schedules.md"),
                         file_label);

}  // namespace
}  // namespace tilewright::test
