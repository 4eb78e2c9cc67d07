// The manual's examples. Each `c`, `tw` or `mlir` block is a file that must verify, and each `tws`
// block a schedule for the file before it. A comment in a block may say otherwise:
//
//   Stays as written       `explain` must say so.
//   Refused                The schedule must be an error.
//   Needs --reassociate    It is verified with that option.
//
// tests/package runs the tutorial's commands, and the examples that are whole programs.
#include <regex>

#include "support.h"
#include "support/text.h"
#include "transform/script/steps.h"

namespace tilewright::test {
namespace {

struct Example {
  std::string language;
  std::string text;

  bool says(const char* words) const { return text.find(words) != std::string::npos; }
};

std::vector<Example> examples_in(const std::string& page) {
  std::vector<Example> all;
  for (size_t at = 0; (at = page.find("\n```", at)) != std::string::npos;) {
    const size_t begin = page.find('\n', at + 1);
    const size_t end = page.find("\n```", begin);
    all.push_back({page.substr(at + 4, begin - at - 4), page.substr(begin + 1, end - begin)});
    at = end + 4;
  }
  return all;
}

Names pages() {
  Names all = project_files("docs", ".md");
  append(all, {"README.md", "CHANGELOG.md"});
  return all;
}

class Manual : public WithFiles, public testing::WithParamInterface<std::string> {};

TEST_P(Manual, ExamplesRun) {
  std::string file;
  int count = 0;
  for (const Example& example : examples_in(read_file(in_project(GetParam())))) {
    if (!contains(Names{"c", "cpp", "tw", "tws", "mlir"}, example.language) ||
        example.says(" main("))
      continue;
    SCOPED_TRACE(example.text);
    ++count;
    Names options;
    if (example.language == "tws") {
      options = {"--schedule", write("example.tws", example.text)};
    } else {
      file = write("example." + example.language, example.text);
    }
    if (example.says("Needs --reassociate")) options.emplace_back("--reassociate");
    append(options, {"--plan", "tiles", file});
    const auto run = [&](Names command) {
      append(command, options);
      return tilewright(command);
    };
    if (example.language.starts_with('c')) {
      const std::string explanation = run({"explain"}).out;
      EXPECT_THAT(explanation, HasSubstr(example.says("Stays as written") ? ": stays as written"
                                                                          : ": optimized"));
      EXPECT_TRUE(example.language == "cpp" || example.says("Stays as written") ||
                  explanation.find("as written") == std::string::npos)
          << explanation;
    }
    if (example.says("Stays as written")) continue;
    const Outcome outcome = run({"verify", "--cc", "gcc -O0", "--threads", "3"});
    EXPECT_EQ(outcome.status, example.says("Refused") ? 1 : 0) << outcome.out << outcome.err;
    if (example.says("Refused")) {
      EXPECT_THAT(outcome.err, HasSubstr("example.tws:"));
    }
  }
  EXPECT_GT(count, 0);
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual,
                         testing::Values("README.md", "docs/c-input.md", "docs/cxx.md",
                                         "docs/glossary.md", "docs/irregular.md",
                                         "docs/language.md", "docs/mlir.md", "docs/numbers.md",
                                         "docs/openmp.md", "docs/output.md", "docs/planner.md",
                                         "docs/programs.md", "docs/schedules.md", "docs/steps.md",
                                         "tests/released/examples.md"),
                         file_label);

TEST(Manuals, HaveAnExampleOfEachStep) {
  const std::string code =
      joined(mapped(examples_in(read_file(in_project("docs/steps.md"))), &Example::text), "");
  for (const std::string& step : keys_of(transform::steps()))
    EXPECT_THAT(code, HasSubstr(" " + step + "("));
}

// The names that GitHub gives to a page's headings.
Names anchors_in(const std::string& page) {
  const std::regex heading(R"(\n#+ (.*))");
  Names all;
  for (std::sregex_iterator own(page.begin(), page.end(), heading), end; own != end; ++own) {
    std::string& anchor = all.emplace_back();
    for (const unsigned char letter : own->str(1)) {
      if (std::isalnum(letter) != 0 || letter == '_')
        anchor += static_cast<char>(std::tolower(letter));
      if (letter == ' ' || letter == '-') anchor += '-';
    }
  }
  return all;
}

TEST(Manuals, HaveNoBrokenLink) {
  const std::regex link(R"(\]\(([\w./-]*)(?:#([\w-]+))?\)(?=[\s.,:;)|]))");
  for (const std::string& name : pages()) {
    const std::filesystem::path path = in_project(name);
    std::string page = read_file(path);
    for (const Example& example : examples_in(page)) page = replaced(page, example.text, "");
    for (std::sregex_iterator own(page.begin(), page.end(), link), end; own != end; ++own) {
      const std::filesystem::path target =
          own->length(1) == 0 ? path : path.parent_path() / own->str(1);
      ASSERT_TRUE(std::filesystem::exists(target)) << name << ": " << own->str();
      EXPECT_TRUE(!(*own)[2].matched || contains(anchors_in(read_file(target)), own->str(2)))
          << name << ": " << own->str();
    }
  }
}

}  // namespace
}  // namespace tilewright::test
