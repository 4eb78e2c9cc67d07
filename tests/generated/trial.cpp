#include "generated/trial.h"

#include <set>

#include "frontend/text/syntax.h"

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
  ++tally["programs optimized"];
  for (size_t index = first; index < paths_.size(); ++index)
    paths_[index] = program + ": " + paths_[index];
}

std::variant<std::string, Fault> Trial::run(const Setup& setup, const Names& files) const {
  const std::string program = directory_.path() / "program";
  Names command = setup.compiler;
  append(command, {"-ffp-contract=off", "-include", kDriverHeader, "-o", program});
  append(command, files);
  append(command, {std::filesystem::path(kDriverHeader).replace_extension(".c"), "-lm"});
  const Outcome built = run_command(command);
  if (built.status != 0) return Fault{Fault::Stage::Compiler, built.err.substr(0, kLongestDetail)};
  command = {"env", "--chdir=" + directory_.path().string(), "OMP_WAIT_POLICY=passive", "timeout",
             "300"};
  append(command, setup.runner);
  command.push_back(program);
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
  for (const auto& [program, kind] : taken) ++tally["path " + kind];
}

}  // namespace tilewright::generated
