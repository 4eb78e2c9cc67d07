#include "cli/inputs.h"

#include <iostream>

#include "api/state.h"
#include "cli/progress.h"
#include "driver/compiler_command.h"
#include "frontend/c/discover/database.h"
#include "harness/timing.h"
#include "support/files.h"

namespace tilewright::cli {
namespace {

bool is_made_for(const harness::Subject& subject, const Sizes::value_type& setting) {
  return contains(subject.fixed_sizes, setting);
}

// Of a region's versions for several strides, a stride that was set picks its own.
std::vector<harness::Subject> matching(const std::vector<harness::Subject>& all,
                                       const Request& request) {
  const auto fits = [&](const harness::Subject& subject) {
    return std::ranges::all_of(request.sizes, [&](const auto& setting) {
      return !subject.fixed_sizes.contains(setting.first) || is_made_for(subject, setting);
    });
  };
  return std::ranges::any_of(all, fits) ? filtered(all, fits) : all;
}

Result<Program> opened(const Input& input, const Options& options) {
  // read_input() leaves such a file where it is.
  if (driver::is_mlir(input.file)) return Program::read_mlir(input.file, options);
  if (driver::is_mlir(input.file, input.text)) return Program::parse_mlir(input.text, options);
  if (driver::holds_functions(input.file, input.text)) return Program::parse(input.text, options);
  return Program::parse_c(input.text, options);
}

}  // namespace

Input read_input(const Request& request, const std::string& file) {
  // A model is too large to be held twice.
  if (driver::is_mlir(file)) return {file};
  Input input = file == "-" ? Input{"<stdin>", read_stream(std::cin, "<stdin>", kMaxSourceBytes)}
                            : Input{file, read_file(file, kMaxSourceBytes)};
  if (!request.build_directory.empty()) {
    const auto [directory, words] = clang_c::command_for(file, request.build_directory);
    input.compiler_flags = driver::CompilerCommand(words).parse_flags(directory);
  }
  append(input.compiler_flags, request.compiler_flags);
  return input;
}

std::optional<Program> load(const Request& request, const Input& input, Purpose purpose) {
  std::string messages;
  const Options options{
      .file = input.file,
      .target = request.targets,
      .reassociate = request.reassociate,
      .approximate = request.approximate,
      .strict = request.strict,
      .compiler_flags = input.compiler_flags,
      .schedule = request.schedule.empty() ? "" : read_file(request.schedule, kMaxSourceBytes),
      .schedule_file = request.schedule,
      .on_diagnostic = [&](const Diagnostic& diagnostic) { messages += render(diagnostic); },
      .plan = request.plan,
      .no_threads = request.no_threads,
      .compiler = request.compiler,
      .kernel = request.kernel};
  Result<Program> program = opened(input, options);
  if (!program || purpose != Purpose::Explaining) std::cerr << messages;
  return program ? std::optional(std::move(*program)) : std::nullopt;
}

const driver::Translation& translation_of(const Program& program) {
  return Program::State::translation_of(program);
}

Subjects::Subjects(const Request& request, Purpose purpose) {
  if (!request.interpret && std::ranges::none_of(machines_for(request.targets), runs_here))
    fail("this CPU cannot run code for the target '{}'", request.targets);
  std::vector<harness::Subject> subjects;
  for (const std::string& file : request.files) {
    const Input input = read_input(request, file);
    std::optional<Program> program = load(request, input, purpose);
    if (!program) return;
    const std::vector<harness::Subject> own =
        harness::subjects_of(translation_of(programs_.emplace_back(std::move(*program))),
                             input.compiler_flags, purpose == Purpose::Verifying);
    if (own.empty())
      fail_at({input.file}, "no region was optimized, so there is nothing to compare");
    append(subjects, own);
  }
  const Names names =
      mapped(subjects, [](const harness::Subject& subject) { return subject.kernel.name; });
  if (!request.kernel.empty() && !contains(names, request.kernel)) {
    fail_at({subjects.front().location.file}, "there is no kernel '{}'; there are {}{}",
            request.kernel, joined(names), suggestion(request.kernel, names));
  }
  const auto can_run = [](const harness::Subject& own) {
    return own.surroundings.obstacle.empty();
  };
  if (request.kernel.empty() && std::ranges::any_of(subjects, can_run)) {
    for (const harness::Subject& own : filtered(subjects, std::not_fn(can_run))) {
      std::cerr << render(
          {Severity::Note, own.location,
           fmt::format("the region '{}' is left out, since no data can be generated for it: {}",
                       own.kernel.name, own.surroundings.obstacle)});
    }
    subjects = filtered(subjects, can_run);
  }
  chosen_ = matching(filtered(subjects,
                              [&](const harness::Subject& own) {
                                return request.kernel.empty() || own.kernel.name == request.kernel;
                              }),
                     request);
}

Sizes sizes_for(const harness::Subject& subject, const std::vector<harness::Subject>& all,
                const Sizes& settings) {
  Sizes sizes;
  for (const auto& setting : settings) {
    const auto has_it = [&](const harness::Subject& own) {
      return contains(own.kernel.sizes, setting.first);
    };
    if (is_made_for(subject, setting)) continue;
    if (has_it(subject) || std::ranges::none_of(all, has_it)) sizes[setting.first] = setting.second;
  }
  return sizes;
}

std::vector<harness::Compiler> compilers_of(const Request& request) {
  if (request.compilers.empty()) return {harness::Compiler{}};
  return mapped(request.compilers, [](const Names& command) { return harness::Compiler{command}; });
}

harness::Compiler only_compiler_of(const Request& request) {
  if (request.compilers.size() > 1) fail("this command takes one --cc");
  return compilers_of(request).front();
}

int threads_of(const Request& request) {
  return request.threads.empty() ? harness::default_threads() : request.threads.back();
}

}  // namespace tilewright::cli
