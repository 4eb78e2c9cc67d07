// The final check, on plans that are broken by hand.
#include "check/check.h"

#include <regex>

#include "frontend/text/syntax.h"
#include "kernels.h"
#include "support.h"

namespace tilewright::test {
namespace {

using Damage = std::function<void(Kernel&)>;

constexpr const char* kStencil =
    "for (int i = 1; i < m; i++)\n"
    "  for (int j = 0; j < n - 1; j++)\n"
    "    C[i][j] = C[i - 1][j + 1] + 1;\n";

constexpr const char* kRecurrence =
    "for (int i = 1; i < m; i++)\n"
    "  for (int j = 1; j < n; j++)\n"
    "    C[i][j] = C[i - 1][j] + C[i][j - 1];\n";

constexpr const char* kBlur = R"(kernel f(x: f32[H, W]) -> (y: f32[H, W]) {
  let p = pad(x, low = [1, 0], high = [1, 0], value = 0)
  let q: f32[H + 2, W]
  q[i, j] = p[i, j] * 2
  y[i, j] = q[i, j] + q[i + 2, j]
})";

// What the user is told, or nothing where the plan passes.
std::string verdict(const std::string& text, const std::string& steps, const Damage& damage) {
  const bool is_c = !text.starts_with("kernel");
  const driver::Options options{
      .machines = machines_for("x86-64-v3"),
      .schedules = text::parse_schedules("s.tws", "schedule f {" + steps + "}"),
      .adjust = damage};
  std::vector<Diagnostic> diagnostics;
  try {
    translated(is_c ? "f.c" : "f.tw", is_c ? region(text) : text, options, diagnostics);
  } catch (const Error& error) {
    return error.what();
  }
  return joined(mapped(diagnostics, &Diagnostic::message));
}

void expect_caught(const std::string& text, const std::string& steps, const Damage& damage,
                   const std::string& finding) {
  EXPECT_EQ(verdict(text, steps, {}), "");
  EXPECT_THAT(verdict(text, steps, damage),
              testing::AllOf(HasSubstr(finding), HasSubstr("please report")));
}

TiledLoop& first_loop(Kernel& kernel) {
  return *std::ranges::find_if(kernel.body.nodes, [](Node& node) { return node.loop(); })->loop();
}

Damage in_nests(const std::function<void(Nest::Parts&)>& change) {
  return [change](Kernel& kernel) {
    for_each_node(kernel.body, [&](Node& node) {
      const NestPtr nest = nest_or_null(node.op());
      if (!nest) return;
      Nest::Parts parts = nest->parts();
      change(parts);
      node.content = Nest::make(parts);
    });
  };
}

void swap_tile_loops(Kernel& kernel) {
  std::ranges::reverse(first_loop(kernel).iterators);
}

void share_all_tiles(Kernel& kernel) {
  first_loop(kernel).threads = TiledLoop::Threads{};
  for (TileIterator& iterator : first_loop(kernel).iterators)
    iterator.kind = IteratorKind::Parallel;
}

TEST(FinalCheck, FindsLoopsInTheWrongOrder) {
  expect_caught(kStencil, "", in_nests([](Nest::Parts& parts) {
                  std::ranges::reverse(parts.statements.front().loops);
                }),
                "would be swapped");
  expect_caught(kStencil, "tile(C, i = 1, j = 8)", swap_tile_loops, "would be swapped");
  expect_caught(kProduct, "", in_nests([](Nest::Parts& parts) {
                  Statement& sum = parts.statements.front();
                  sum = sum.substituted({{"p", Index::variable("p") * -1}});
                }),
                "would be swapped");
}

TEST(FinalCheck, FindsStatementsAndOpsInTheWrongOrder) {
  const std::string two =
      "for (int i = 0; i < m; i++) {\n  A[i][0] = 1;\n  C[i][0] = A[i][0];\n}\n";
  expect_caught(two, "",
                in_nests([](Nest::Parts& parts) { std::ranges::reverse(parts.statements); }),
                "a read of 'A' by C.1 and a write of 'A' by A.1");
  const auto reverse = [](Kernel& kernel) { std::ranges::reverse(kernel.body.nodes); };
  expect_caught(two, "distribute(A)", reverse, "would be swapped");
  expect_caught(kBlur, "", reverse, "would be swapped");
  expect_caught(kProduct, "split(C, p, at = 3)", reverse, "would be swapped");
}

TEST(FinalCheck, FindsASumThatSkipsTermsOfItsPairs) {
  expect_caught(
      "kernel f(a: u8[M, K], b: i8[K, N]) -> (c: i32[M, N]) { c[i, j] = sum(k) i32(a[i, k]) * "
      "i32(b[k, j]) }",
      "distribute(c) pair(c, k, terms = 4)", in_nests([](Nest::Parts& parts) {
        Statement& sum = parts.statements.front();
        if (contains(sum.loops, "k")) sum = sum.substituted({{"k", Index::variable("k") * 2}});
      }),
      "never");
}

TEST(FinalCheck, FindsThreadsAndLanesThatRace) {
  expect_caught(kProduct, "tile(C, i = 8, p = 8)", share_all_tiles, "at the same time");
  expect_caught(kRecurrence, "let t = tile(C, i = 8, j = 8) wavefront(t)", share_all_tiles,
                "at the same time");
  expect_caught(
      kStencil, "tile(C, i = 1, j = 8)",
      [](Kernel& kernel) {
        first_loop(kernel).threads = TiledLoop::Threads{};
        for (TileIterator& own : first_loop(kernel).iterators) own.kind = IteratorKind::Wavefront;
      },
      "at the same time");
  for (const bool is_innermost : {false, true}) {
    expect_caught(kRecurrence, "", in_nests([&](Nest::Parts& parts) {
                    parts.registers = {.vectorized = "j", .lanes = 4, .is_loop = is_innermost};
                  }),
                  "at the same time");
  }
  expect_caught(kProduct, "", in_nests([](Nest::Parts& parts) {
                  parts.registers = {.vectorized = "p", .lanes = 4, .reduces = true};
                }),
                "swapped by the lanes");
}

TEST(FinalCheck, FindsABufferThatThreadsShare) {
  expect_caught(
      kProduct, "let t = tile(C, j = 16) parallel(t) promote(C, B, into = t)",
      [](Kernel& kernel) { std::swap(kernel.body.buffers, first_loop(kernel).body.buffers); },
      "a write of 'B_packed' by pack B_packed");
}

TEST(FinalCheck, FindsInstancesThatAreLost) {
  const auto shorten = [](Kernel& kernel) {
    Index& end = first_loop(kernel).iterators.front().whole.range.end;
    end = end - 1;
  };
  for (const char* size : {"8", "1", "even(n)", "count(threads)", "multisize(5)"})
    expect_caught(kProduct, fmt::format("tile(C, i = {})", size), shorten, "would never run");
  expect_caught(kProduct, "tile(C, i = 8)", in_nests([](Nest::Parts& parts) {
                  Range& tile = parts.box.at("i").range;
                  tile.end = min(tile.end, tile.begin + 7);
                }),
                "would never run");
  expect_caught(
      kProduct, "split(C, i, at = 3)", [](Kernel& kernel) { kernel.body.nodes.pop_back(); },
      "some instances of C.1 would never run");
}

TEST(FinalCheck, FindsALostValueThatTheNextIterationReads) {
  expect_caught("double t = 0;\nfor (int i = 0; i < m; i++) {\n  C[i][0] = t;\n  t = A[i][0];\n}\n",
                "", in_nests([](Nest::Parts& parts) {
                  if (parts.statements.size() == 2) parts.statements.pop_back();
                }),
                "would never run");
}

TEST(FinalCheck, LetsAStoreGoOnlyIfAllOfItIsOverwritten) {
  const auto twice = [](const std::string& second) {
    return "for (int i = 0; i < m; i++) {\n  C[i][0] = A[i][0];\n  " + second + "\n}\n";
  };
  const Damage drop_first =
      in_nests([](Nest::Parts& parts) { parts.statements.erase(parts.statements.begin()); });
  EXPECT_EQ(verdict(twice("C[i][0] = 1;"), "", drop_first), "");
  for (const char* second : {"if (i > 0) C[i][0] = 1;", "C[i][0] += 1;", "C[0][0] = 1;",
                             "if (A[i][1] > 0) C[i][0] = 1;", "A[i][1] = C[i][0];\nC[i][0] = 1;"})
    expect_caught(twice(second), "", drop_first, "some instances of C.1 would never run");
}

TEST(FinalCheck, FindsABufferThatHidesAnArgumentsValues) {
  expect_caught(
      "for (int i = 0; i < m; i++) {\n  A[i][0] += 1;\n  C[i][0] = A[i][0];\n}\n", "tile(C, i = 8)",
      [](Kernel& kernel) { first_loop(kernel).body.buffers.push_back({"A"}); },
      "a buffer in place of 'A'");
}

TEST(FinalCheck, FindsInstancesThatAreRepeatedOrInvented) {
  expect_caught(kProduct, "tile(C, i = 8)", in_nests([](Nest::Parts& parts) {
                  Index& end = parts.box.at("i").range.end;
                  end = end + 1;
                }),
                "swapped or repeated");
  expect_caught(
      kProduct, "", [](Kernel& kernel) { kernel.body.nodes.push_back(kernel.body.nodes.front()); },
      "swapped or repeated");
  expect_caught(kProduct, "", in_nests([](Nest::Parts& parts) {
                  isl::set& domain = parts.statements.front().domain;
                  domain = poly::exists(domain, {"m"});
                }),
                "outside its loops");
}

TEST(FinalCheck, FindsAFusedTileThatIsTooSmall) {
  const std::string fused = "let t = tile(y, i = 8) fuse(q, into = t) fuse(p, into = t)";
  expect_caught(kBlur, fused, in_nests([](Nest::Parts& parts) {
                  Index& end = parts.box.at("i").range.end;
                  if (parts.statements.front().target.tensor == "q") end = end - 1;
                }),
                "some instances of q");
  expect_caught(
      kBlur, fused,
      [](Kernel& kernel) {
        std::vector<Node>& nodes = first_loop(kernel).body.nodes;
        nodes.erase(nodes.begin());
      },
      "some instances of p");
}

TEST(FinalCheck, FindsABufferThatNoBlockHolds) {
  expect_caught(
      kBlur, "", [](Kernel& kernel) { kernel.body.buffers.clear(); },
      "would be used outside its tile");
}

TEST(FinalCheck, FindsACopyThatIsMadeTooEarly) {
  expect_caught(
      std::string("for (int p = 0; p < k; p++) for (int j = 0; j < n; j++) B[p][j] = j;\n") +
          kProduct,
      "let t = tile(C, j = 16) promote(C, B, into = t)",
      [](Kernel& kernel) {
        std::vector<Node>& inside = first_loop(kernel).body.nodes;
        inside.insert(inside.begin() + 1, kernel.body.nodes.front());
        kernel.body.nodes.erase(kernel.body.nodes.begin());
      },
      "stale copy");
}

TEST(FinalCheck, LeavesARegionAsWrittenAndAsksForAReport) {
  const std::string source = fmt::format(
      "void f(int m, int n, int k, double A[m][k], double B[k][n], double C[m][n]) {{\n{}}}\n",
      kProduct);
  std::vector<Diagnostic> diagnostics;
  const auto translation = translated("f.c", source,
                                      {.machines = machines_for("x86-64-v3"),
                                       .adjust = [](Kernel& own) { own.body.nodes.clear(); }},
                                      diagnostics);
  if (!translation) FAIL();
  EXPECT_EQ(driver::print_c(*translation), source);
  ASSERT_EQ(diagnostics.size(), 1);
  EXPECT_THAT(render(diagnostics.front()),
              testing::ContainsRegex("f.c:5:.*warning.*stays as written.*please report"));
}

TEST(FinalCheck, IncludesNothingOfThePlanner) {
  const std::regex foreign(
      R"(#include "(plan|transform|codegen)/|[dD]ependences?\(|\bFacts\b|\.kind\()");
  for (const char* extension : {".cpp", ".h"}) {
    for (const std::string& file : project_files("src/check", extension))
      EXPECT_FALSE(std::regex_search(read_file(in_project(file)), foreign)) << file;
  }
}

}  // namespace
}  // namespace tilewright::test
