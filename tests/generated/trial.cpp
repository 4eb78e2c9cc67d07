#include "generated/trial.h"

#include <set>

#include "frontend/text/syntax.h"
#include "support/text.h"

namespace tilewright::generated {
namespace {

constexpr size_t kLongestDetail = 3000;

}  // namespace

driver::Options options_for(const std::vector<Program>& programs, const Setup& setup) {
  driver::Options options{.machines = machines_for(setup.target), .adjust = [setup](Kernel& tiled) {
                            driver::drop_thresholds(tiled);
                            if (setup.sabotage) setup.sabotage(tiled);
                          }};
  options.machines.front().has_tiny_tiles = true;
  options.machines.front().choices.plan = setup.plan;
  for (const Program& program : programs) {
    if (!program.schedule.empty())
      append(options.schedules, text::parse_schedules("random.tws", program.schedule));
  }
  return options;
}

std::string Trial::write(const std::string& name, const std::string& content) const {
  write_file(directory_.path() / name, content);
  return directory_.path() / name;
}

void Trial::trace(const std::string& program, codegen::Versions& versions, Tally& tally) {
  const size_t first = paths_.size();
  std::set<std::string> steps;
  poly::within_budget([&] {
    for (codegen::Version& version : versions) {
      version.code = codegen::lower(version.kernel, version.machine, &paths_);
      for (const Step& step : version.schedule.steps) steps.insert(step.call.text);
    }
  });
  for (const std::string& step : steps) ++tally["step " + step];
  if (traced_.insert(program).second) ++tally["programs optimized"];
  for (size_t index = first; index < paths_.size(); ++index)
    paths_[index] = program + ": " + paths_[index];
}

std::optional<Fault> Trial::build(Names command, const Names& files, const char* arrays) const {
  const std::filesystem::path header = kDriverHeader;
  append(command, {"-fno-exceptions", "-include", header, "-o", directory_.path() / "program"});
  append(command, files);
  append(command,
         {header.parent_path() / "driver.c", header.parent_path() / arrays, "-lm", "-lc", "-lgcc"});
  const Outcome built = run_command(command);
  if (built.status == 0) return std::nullopt;
  return Fault{Fault::Stage::Compiler, built.err.substr(0, kLongestDetail)};
}

std::variant<std::string, Fault> Trial::run(const Setup& setup, const Names& files) const {
  Names command = setup.compiler;
  command.emplace_back("-ffp-contract=off");
  if (auto fault = build(command, files, "guarded.c")) return *fault;
  return start(setup.runner);
}

std::variant<std::string, Fault> Trial::record(const std::string& source) const {
  if (auto fault = build({"gcc", "-ffp-contract=off", "-fsanitize=thread", "-nodefaultlibs",
                          "--param=tsan-instrument-func-entry-exit=0", "-fno-builtin-memset",
                          "-fno-builtin-memcpy", "-fno-builtin-memmove",
                          "-Wl,--wrap=memset,--wrap=memcpy,--wrap=memmove"},
                         {source}, "recorded.c"))
    return *fault;
  return start({"timeout", "60"});
}

std::optional<Fault> Trial::compare_fused(const Setup& setup, const Names& files) const {
  if (!contains(setup.compiler, "-O2") && !contains(setup.compiler, "-O3")) return std::nullopt;
  Names command = setup.compiler;
  append(command, {"-O3", "-march=native", "-ffp-contract=fast"});
  if (auto fault = build(command, files, "guarded.c")) return fault;
  Names outputs;
  for (const Names& arguments : {Names{}, Names{"varied"}}) {
    const auto output = start(setup.runner, arguments);
    if (const auto* fault = std::get_if<Fault>(&output)) return *fault;
    outputs.push_back(std::get<std::string>(output));
  }
  if (outputs[0] == outputs[1]) return std::nullopt;
  const size_t at = std::ranges::mismatch(outputs[0], outputs[1]).in1 - outputs[0].begin();
  return Fault{Fault::Stage::Result,
               "with fused multiply-adds, they depend on the threads or the alignment: " +
                   outputs[0].substr(line_start(outputs[0], at), at - line_start(outputs[0], at))};
}

std::variant<std::string, Fault> Trial::start(const Names& runner, const Names& arguments) const {
  Names command = {"env", "--chdir=" + directory_.path().string(), "OMP_WAIT_POLICY=passive",
                   "timeout", "300"};
  append(command, runner);
  command.push_back(directory_.path() / "program");
  append(command, arguments);
  const Outcome ran = run_command(command);
  if (ran.status == 0) return ran.out;
  // Each call announces itself on a line that starts with `@`.
  const size_t last = ran.err.rfind("\n@");
  return Fault{Fault::Stage::Run,
               fmt::format("status {}{}", ran.status,
                           ran.err.substr(last == std::string::npos ? 0 : last, kLongestDetail))};
}

void Trial::count_paths(Tally& tally) const {
  const std::string reached = read_file(directory_.path() / "reached");
  std::set<std::pair<std::string, std::string>> taken;
  for (size_t index = 0; index < paths_.size(); ++index) {
    const std::string& path = paths_[index];
    if (reached.at(index) != 0)
      taken.emplace(path.substr(0, path.find(':')), path.substr(path.rfind(": ") + 2));
  }
  std::set<std::string> programs;
  for (const auto& [program, kind] : taken) {
    ++tally["path " + kind];
    if (programs.insert(program).second) ++tally["programs whose tiles ran"];
  }
}

}  // namespace tilewright::generated
