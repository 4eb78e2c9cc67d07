#include "generated/campaign.h"

#include <numeric>
#include <sstream>

#include "support/error.h"
#include "support/files.h"

namespace tilewright::generated {
namespace {

Names lines_of(const std::string& text) {
  Names lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line + "\n");
  return lines;
}

// Takes out runs of lines for as long as `fails` accepts what is left.
std::string without_needless_lines(const std::string& text,
                                   const std::function<bool(const std::string&)>& fails) {
  Names lines = lines_of(text);
  for (const ptrdiff_t length : {8, 6, 5, 4, 3, 2, 1}) {
    for (ptrdiff_t first = std::ssize(lines) - length; first >= 0; --first) {
      if (first + length > std::ssize(lines)) continue;
      Names rest = lines;
      rest.erase(rest.begin() + first, rest.begin() + first + length);
      const std::string shorter = joined(rest, "");
      if (std::ranges::count(shorter, '{') == std::ranges::count(shorter, '}') && fails(shorter))
        lines = rest;
    }
  }
  return joined(lines, "");
}

Finding shrunk(const Language& language, Finding finding, const Setup& setup) {
  for (std::string Program::* part : {&Program::schedule, &Program::text, &Program::schedule}) {
    finding.program.*part = without_needless_lines(finding.program.*part, [&](const auto& text) {
      Program program = finding.program;
      program.*part = text;
      Tally unused;
      const std::optional<Fault> fault = fault_of(language, {program}, setup, unused);
      if (!fault || fault->stage != finding.fault.stage) return false;
      finding.fault = *fault;
      return true;
    });
  }
  return finding;
}

}  // namespace

// Clang is left at -O0 under sanitizers, where it would take minutes over a register kernel. Its
// OpenMP runtime leaks.
const std::vector<Setup>& setups() {
  const std::string sanitize = "-fsanitize=address,undefined,float-cast-overflow";
  const std::string stop = "-fno-sanitize-recover=all";
  static const std::vector<Setup> all = {
      {"native", {"gcc", "-fopenmp", sanitize, stop}},
      {"native", {"clang-19", "-O2", "-march=native", "-fopenmp"}},
      {"aarch64", {"clang-19", "-fopenmp", sanitize, stop}, {"env", "ASAN_OPTIONS=detect_leaks=0"}},
      {"x86-64-v3", {"gcc", "-O3", "-fopenmp", "-Werror=int-conversion"}},
      {"x86-64-v3",
       {"clang-19", "-fopenmp", "-fsanitize=thread"},
       {"env", "OMP_TOOL_LIBRARIES=" TILEWRIGHT_ARCHER,
        "TSAN_OPTIONS=ignore_noninstrumented_modules=1:halt_on_error=1"}},
      {"native", {"gcc", "-O3", "-march=native", "-fopenmp"}},
      {"native", {"gcc", "-O2", "-fopenmp"}},
      {"aarch64", {"aarch64-linux-gnu-gcc", "-O1", "-fopenmp", "-static"}, {"qemu-aarch64"}}};
  return all;
}

Setup setup_of(unsigned batch) {
  // Five shares no factor with the number of setups.
  using enum Machine::Plan;
  const std::array plans = {Tiles, Tiles, Tiles, Best, Threads};
  Setup setup = setups()[batch % setups().size()];
  setup.plan = plans.at(batch % plans.size());
  return setup;
}

std::optional<Fault> fault_of(const Language& language, const std::vector<Program>& programs,
                              const Setup& setup, Tally& tally) {
  try {
    return language.run(programs, setup, tally);
  } catch (const Error& error) {
    return Fault{Fault::Stage::Source, error.what()};
  } catch (const std::exception& fault) {
    return Fault{Fault::Stage::Tilewright, fault.what()};
  }
}

std::vector<Finding> run_batch(const Language& language, unsigned batch, const Setup& setup,
                               Tally& tally) {
  std::vector<unsigned> seeds(kProgramsInBatch);
  std::iota(seeds.begin(), seeds.end(), batch * kProgramsInBatch);
  const std::vector<Program> programs = language.draw(seeds, setup, tally);
  tally["programs"] += std::ssize(programs);
  const std::optional<Fault> together = fault_of(language, programs, setup, tally);
  if (!together) return {};
  std::vector<Finding> findings;
  for (const Program& program : programs) {
    Tally unused;
    const std::optional<Fault> fault = fault_of(language, {program}, setup, unused);
    if (!fault) continue;
    findings.push_back({program, *fault});
    if (findings.size() == 1 && fault->stage != Fault::Stage::Source)
      findings.front() = shrunk(language, findings.front(), setup);
  }
  if (findings.empty())
    findings.push_back(
        {{.seed = seeds.front(), .text = joined(mapped(programs, &Program::text), "")}, *together});
  return findings;
}

Program read_program(const std::filesystem::path& file) {
  const std::string text = read_file(file);
  // Only the lines of a transform script start with a value's name.
  const size_t script = text.find("\n%");
  const size_t schedule =
      std::min(script == std::string::npos ? text.find("schedule p") : script + 1, text.size());
  return {static_cast<unsigned>(std::stoul(file.stem().string().substr(1))),
          text.substr(0, schedule), text.substr(schedule)};
}

std::string report_of(const Finding& finding, const Setup& setup) {
  static const Names stages = {"the program was refused", "Tilewright failed",
                               "the C compiler failed", "the code failed", "the results differ"};
  static const Names plans = {"the best plan", "tiles", "threads"};
  return fmt::format("{}{}\nFor {} with {} under `{}`, {}: {}\n", finding.program.text,
                     finding.program.schedule, setup.target, plans[static_cast<size_t>(setup.plan)],
                     joined(setup.compiler, " "), stages[static_cast<size_t>(finding.fault.stage)],
                     finding.fault.detail);
}

}  // namespace tilewright::generated
