// What `explain` and `--report` say.
#include <nlohmann/json.hpp>
#include <regex>

#include "support.h"

namespace tilewright::test {
namespace {

using Explain = WithFiles;
using testing::ContainsRegex;

constexpr const char* kSource = R"(struct matrix { int rows, columns; float *data; };
void note(float);

void multiply(const struct matrix *a, const struct matrix *b, struct matrix *c) {
  for (int row = 0; row < a->rows; row++)
    for (int col = 0; col < b->columns; col++)
      for (int k = 0; k < a->columns; k++)
        c->data[row * c->columns + col] += a->data[row * a->columns + k] * b->data[k * b->columns + col];
}

void report(int n, float x[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) note(x[i][j]);
}

float total(int n, float x[n][n]) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += x[i][j];
  return sum;
}
)";

TEST_F(Explain, SaysWhatWasDoneInTheUsersNames) {
  const Outcome outcome = tilewright({"explain", "-", "--target", "x86-64-v3"}, kSource);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  for (const char* line :
       {"<stdin>:5: multiply: optimized\n", "tiles +c->data: row by ",
        "threads +c->data: tiles of row, col\n",
        "vectors +c->data: 8 lanes along col, with a block of row", "packing +b->data\n",
        "c->data overlaps none of [^\n]*a->data", "1 of 3 optimized. [^\n]*link with -fopenmp"}) {
    EXPECT_THAT(outcome.out, ContainsRegex(line));
  }
}

TEST_F(Explain, SaysWhatIsInTheWayAndWhatWouldHelp) {
  const std::string text = tilewright({"explain", "-"}, kSource).out;
  EXPECT_THAT(text, ContainsRegex("because +the call of 'note' has unknown effects\n"
                                  " +at +<stdin>:13:33: for [^\n]*\n +help +move it"));
  EXPECT_THAT(text, ContainsRegex("help +[^\n]*--reassociate"));
  EXPECT_THAT(tilewright({"explain", "-", "--reassociate"}, kSource).out,
              HasSubstr("total: optimized"));
}

TEST_F(Explain, ReportsTheSameAsJson) {
  const std::string input = write("\"größe\".c", kSource);
  ASSERT_EQ(tilewright({"compile", input, "-o", path("out.c"), "--report", path("report.json"),
                        "--target", "x86-64-v3"})
                .status,
            0);
  const std::string text = read_file(path("report.json"));
  EXPECT_EQ(tilewright({"explain", input, "--report", "-", "--target", "x86-64-v3"}).out, text);
  const nlohmann::json report = nlohmann::json::parse(text);
  EXPECT_EQ(report["format"], "tilewright-report");
  EXPECT_EQ(report["version"], 1);
  EXPECT_EQ(report["file"], input);
  const nlohmann::json& regions = report["regions"];
  ASSERT_EQ(regions.size(), 3);
  EXPECT_EQ(regions[0]["status"], "optimized");
  EXPECT_EQ(regions[0]["last_line"], 8);
  EXPECT_EQ(regions[1]["status"], "declined");
  EXPECT_EQ(regions[1]["obstacle"]["line"], 13);
  EXPECT_EQ(regions[2]["status"], "nothing to gain");

  const nlohmann::json& plans = regions[0]["plans"];
  EXPECT_EQ(plans.back()["vectors"][0]["loop"], "col");
  std::string schedules;
  for (const nlohmann::json& plan : plans) schedules += plan["schedule"];
  EXPECT_EQ(tilewright({"compile", input, "--target", "x86-64-v3", "--schedule",
                        write("plan.tws", schedules)})
                .out,
            read_file(path("out.c")));
}

TEST_F(Explain, StartsWithTheDeepestNest) {
  const std::string source = std::string(R"(void halve(int n, float x[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) x[i][j] /= 2;
}
)") + kSource;
  EXPECT_THAT(tilewright({"explain", "-"}, source).out, testing::StartsWith("<stdin>:9: multiply"));
}

// Each function `NAME_followed` there does what the help for `NAME` says.
TEST_F(Explain, GivesHelpThatWorks) {
  const std::string file = in_project("tests/cli/help.c");
  const nlohmann::json report = nlohmann::json::parse(
      tilewright({"explain", file, "--plan", "tiles", "--report", "-", "--", "-fopenmp"}).out);
  std::map<std::string, nlohmann::json> regions;
  for (const nlohmann::json& own : report["regions"]) regions[own["name"]] = own;
  const std::string source = read_file(file);
  const std::regex comment(R"(// Help: (.*)\nvoid (\w+))");
  int count = 0;
  for (std::sregex_iterator at(source.begin(), source.end(), comment); at != std::sregex_iterator();
       ++at, ++count) {
    const std::string name = at->str(2);
    EXPECT_THAT(regions.at(name).dump(), HasSubstr(at->str(1))) << name;
    EXPECT_EQ(regions.at(name + "_followed")["status"], "optimized")
        << regions.at(name + "_followed");
  }
  EXPECT_GE(count, 20);
}

TEST_F(Explain, CoversTensorKernels) {
  EXPECT_THAT(tilewright({"explain", in_project("samples/convolution.tw")}).out,
              ContainsRegex("optimized\n(.|\n)*lanes along"));
}

TEST_F(Explain, ASyntaxErrorIsStillAnError) {
  const Outcome outcome = tilewright({"explain", "-"}, "void f(void) { for }");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("<stdin>:1:20: error: "));
}

}  // namespace
}  // namespace tilewright::test
