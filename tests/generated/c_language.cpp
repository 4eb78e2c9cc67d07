// Random C regions, against their source.
#include <sstream>

#include "check/check.h"
#include "generated/c_everyday.h"
#include "generated/c_pixels.h"
#include "generated/c_regions.h"
#include "generated/c_style.h"
#include "generated/cxx_forms.h"
#include "generated/schedules.h"
#include "generated/trial.h"

namespace tilewright::generated {
namespace {

// A batch whose programs all have this line is compiled with that option.
constexpr const char* kReassociates = "// --reassociate\n";

bool reassociates(const std::vector<Program>& programs) {
  return std::ranges::all_of(
      programs, [](const Program& own) { return own.text.starts_with(kReassociates); });
}

std::string source_of(const std::vector<Program>& programs, const std::string& library = "") {
  // n, m and steps.
  static const std::vector<std::array<int, 3>> sizes = {{0, 0, 0},
                                                        {1, 1, 1},
                                                        {2, 0, 4},
                                                        {0, 5, 2},
                                                        {3, 2, 2},
                                                        {7, 7, 5},
                                                        {17, 5, 3},
                                                        {13, 31, 2},
                                                        {32, 16, 8},
                                                        {19, 20, 1},
                                                        {1, 19, 3},
                                                        {23, 1, 2},
                                                        {kLargestSize, 23, 10},
                                                        {37, kLargestSize, 4}};
  std::string calls;
  for (const Program& program : programs) {
    unsigned turn = program.seed;
    // The source's own threads would keep the mode that they started with.
    const bool has_team = program.text.find("omp parallel") != std::string::npos;
    // On AArch64, gcc's OpenMP leaves EAGAIN at random where those threads wait, tiled or not.
    const char* waits = has_team ? "if (errno == EAGAIN) errno = EBUSY;\n" : "";
    for (const auto& size : sizes) {
      const char* mode = turn % 3 == 0 && !has_team ? "round_toward_zero();\n" : "";
      calls += fmt::format("announce(\"{0}\", {1});\n{2}{0};\n{3}finish(\"{0}\");\n",
                           fmt::format("{}({})", program.name(), fmt::join(size, ", ")),
                           1 + (turn++ % 7), mode, waits);
    }
  }
  return fmt::format(
      "#include <errno.h>\n#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n{}{}void "
      "run_all(void) "
      "{{\n{}}}\n",
      library, joined(mapped(programs, &Program::text), ""), calls);
}

// Both Tilewright and the C compiler treat short loops of a known length in ways of their own.
std::string with_some_constant_sizes(const std::string& text, unsigned seed) {
  Dice dice(~seed);
  if (!dice.one_in(5)) return text;
  const auto size = [&] { return dice.pick({"1", "2", "3", "4", "5", "8", "12", "16", "17"}); };
  return replaced(
      text, "(int n, int m, int steps) {\n",
      fill("(int any_n, int any_m, int steps) {\nconst int n = $0, m = $1;\n", {size(), size()}));
}

std::vector<Program> draw(const std::vector<unsigned>& seeds, const Setup& setup, Tally& tally) {
  std::vector<Program> programs;
  std::map<std::string, Dice> scheduled;
  // Seven shares no factor with the number of setups.
  const bool is_exact = seeds.front() / seeds.size() % 7 == 6;
  for (const unsigned seed : seeds) {
    Dice dice(seed);
    Program& program = programs.emplace_back(Program{seed});
    program.text = (is_exact ? kReassociates : "") +
                   with_some_constant_sizes(random_region(program.name(), dice, is_exact), seed);
    if (dice.one_in(4)) scheduled.emplace(program.name(), dice);
  }
  const auto schedule = [&](const clang_c::Region& region) {
    if (!region.lifted || !scheduled.contains(region.name)) return true;
    std::ranges::find(programs, region.name, &Program::name)->schedule = print(random_schedule(
        driver::with_options(region.lifted->kernel, {.reassociate = is_exact}),
        machines_for(setup.target).front().vector_bytes, scheduled.at(region.name), tally));
    return true;
  };
  std::vector<Diagnostic> diagnostics;
  clang_c::parse(
      "random.c", source_of(programs), {"-include", kDriverHeader},
      [&](const clang_c::Search& search) { search(0, 1, schedule); }, diagnostics);
  return programs;
}

template <std::string (*function)(const std::string&, Dice&)>
std::vector<Program> draw_unscheduled(const std::vector<unsigned>& seeds, const Setup& /*setup*/,
                                      Tally& /*tally*/) {
  return mapped(seeds, [](unsigned seed) {
    Dice dice(seed);
    Program program{seed};
    program.text = with_some_constant_sizes(function(program.name(), dice), seed);
    return program;
  });
}

// Each call must give what one of the two builds of the source gives.
std::optional<Fault> first_difference(const std::string& expected, const std::string& second,
                                      const std::string& found) {
  std::istringstream lines(found);
  std::istringstream wanted(expected);
  std::istringstream others(second);
  for (std::string line, own, other; std::getline(wanted, line);) {
    if (!std::getline(others, other)) other = line;
    if (!std::getline(lines, own) || (own != line && own != other))
      return Fault{Fault::Stage::Result, line.substr(0, line.find(':'))};
  }
  return std::nullopt;
}

// The program that a region counts for. Each instance of a library's template stands for its
// caller.
std::string owner_of(const clang_c::Region& region, const std::vector<Program>& programs,
                     const std::string& source) {
  std::string owner = region.name;
  for (const Program& program : programs) {
    if (source.find(program.text) <= region.offset) owner = program.name();
  }
  return owner;
}

template <bool is_cxx>
std::optional<Fault> run(const std::vector<Program>& programs, const Setup& setup, Tally& tally) {
  Trial trial;
  const std::string extension = is_cxx ? ".cpp" : ".c";
  const std::string source = source_of(programs, is_cxx ? kCxxLibrary : "");
  // Shrinking may take away a bound, which only a sanitizer would notice, or a loop's step.
  const std::string file = trial.write("source" + extension, source);
  if (programs.size() == 1) {
    const auto checked =
        trial.run({.compiler = {"gcc", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"},
                   .runner = {"timeout", "3"}},
                  {file});
    if (const auto* fault = std::get_if<Fault>(&checked))
      return Fault{Fault::Stage::Source, fault->detail};
  }
  const auto expected = trial.record(file);
  if (const auto* fault = std::get_if<Fault>(&expected))
    return Fault{Fault::Stage::Source, fault->detail};

  const auto run_each = [&]() -> std::optional<Fault> {
    for (const Program& program : programs) {
      if (auto fault = run<is_cxx>({program}, setup, tally)) return fault;
    }
    return std::nullopt;
  };
  driver::Options options = options_for(programs, setup);
  options.compiler_flags = {"-include", kDriverHeader};
  options.reassociate = reassociates(programs);
  std::vector<Diagnostic> diagnostics;
  auto translation =
      driver::translate_regions(clang_c::parse, "random" + extension, source, options, diagnostics);
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.message.find(check::kRequest) != std::string::npos)
      return Fault{Fault::Stage::Tilewright, diagnostic.message};
    if (diagnostic.severity != Severity::Error) continue;
    if (diagnostic.message.find("isl operations") == std::string::npos)
      return Fault{Fault::Stage::Source, diagnostic.message};
    // A schedule that goes over the budget stops its whole file.
    if (programs.size() == 1) {
      ++tally["programs over the budget"];
      return std::nullopt;
    }
    return run_each();
  }
  if (!translation) return Fault{Fault::Stage::Source, "no translation"};
  for (driver::Finding& finding : translation->findings) {
    const poly::InContext own(finding.context);
    if (!finding.versions.empty())
      trial.trace(owner_of(finding.region, programs, source), finding.versions, tally);
    if (!finding.region.lifted) ++tally["regions declined"];
  }
  const Names tiled = {trial.write("tiled" + extension, driver::print_c(*translation))};
  const auto found = trial.run(setup, tiled);
  if (const auto* fault = std::get_if<Fault>(&found)) {
    // With AVX-512, gcc 12 may turn a guarded read of the source into one of a whole vector.
    if (fault->stage != Fault::Stage::Run ||
        !std::holds_alternative<Fault>(trial.run(setup, {file})))
      return *fault;
    if (programs.size() > 1) return run_each();
    ++tally["batches whose source the compiler gets wrong"];
    return std::nullopt;
  }
  trial.count_paths(tally);
  const auto& [wanted, output] =
      std::tie(std::get<std::string>(expected), std::get<std::string>(found));
  if (output == wanted) return trial.compare_fused(setup, tiled);
  // gcc 12 gets a few loops wrong by itself, and those still run where a test of the call fails.
  const auto plain = trial.run(setup, {file});
  const auto* second = std::get_if<std::string>(&plain);
  auto fault = first_difference(wanted, second == nullptr ? wanted : *second, output);
  if (!fault) ++tally["batches whose source the compiler gets wrong"];
  return fault;
}

}  // namespace

const Language& c_language() {
  static const Language language{".c", draw, run<false>};
  return language;
}

const Language& pixel_language() {
  static const Language language{".c", draw_unscheduled<random_pixels>, run<false>};
  return language;
}

const Language& cxx_language() {
  static const Language language{".cpp", draw_unscheduled<random_cxx>, run<true>};
  return language;
}

const Language& everyday_language() {
  static const Language language{".c", draw_unscheduled<random_everyday>, run<false>};
  return language;
}

}  // namespace tilewright::generated
