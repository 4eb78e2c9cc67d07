// Runs many batches of generated programs. docs/guarantees.md describes it.
#include <CLI/CLI.hpp>
#include <iostream>

#include "generated/campaign.h"
#include "support/files.h"

int main(int count, char** arguments) {
  using namespace tilewright;
  CLI::App app("Compares generated programs with their plain meaning, and shrinks what fails.");
  const std::map<std::string, const generated::Language*> languages = {
      {"c", &generated::c_language()},
      {"pixels", &generated::pixel_language()},
      {"everyday", &generated::everyday_language()},
      {"cxx", &generated::cxx_language()},
      {"mlir", &generated::mlir_language()},
      {"tw", &generated::tensor_language()}};
  std::string kind;
  unsigned first = 0;
  unsigned batches = 1;
  std::filesystem::path directory = ".";
  std::filesystem::path again;
  app.add_option("kind", kind)->required()->check(CLI::IsMember(languages));
  app.add_option("--first", first, "The first batch of ten programs");
  app.add_option("--batches", batches, "How many to run");
  app.add_option("--failures", directory, "Where failures go")->check(CLI::ExistingDirectory);
  app.add_option("--replay", again, "Just run this failure again")->check(CLI::ExistingFile);
  CLI11_PARSE(app, count, arguments);

  const generated::Language& language = *languages.at(kind);
  generated::Tally tally;
  if (!again.empty()) {
    const generated::Program program = generated::read_program(again);
    const generated::Setup setup = generated::setup_of(program.seed / generated::kProgramsInBatch);
    const auto fault = fault_of(language, {program}, setup, tally);
    if (fault) std::cerr << report_of({program, *fault}, setup);
    return fault ? 1 : 0;
  }
  for (unsigned batch = first; batch < first + batches; ++batch) {
    std::cerr << "batch " << batch << '\n';
    const generated::Setup setup = generated::setup_of(batch);
    for (const generated::Finding& finding : run_batch(language, batch, setup, tally)) {
      const std::filesystem::path file = directory / (finding.program.name() + language.extension);
      write_file(file, finding.program.text + finding.program.schedule);
      std::cerr << "failed: " << file.string() << '\n' << report_of(finding, setup);
      ++tally["programs failed"];
    }
  }
  for (const auto& [name, times] : tally) std::cout << times << '\t' << name << '\n';
  return tally.contains("programs failed") ? 1 : 0;
}
