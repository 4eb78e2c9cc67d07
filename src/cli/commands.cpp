#include "cli/commands.h"

#include <iostream>

#include "cli/tables.h"
#include "driver/splice.h"
#include "exec/verify.h"
#include "frontend/text/schedule_parser.h"
#include "support/files.h"

namespace tilewright::cli {
namespace {

int reporting_errors(const std::function<int()>& work) {
  Diagnostic failure;
  try {
    return work();
  } catch (const Error& error) {
    failure = error.diagnostic();
  } catch (const std::bad_alloc&) {
    failure.message = "out of memory";
  } catch (const std::exception& fault) {
    failure.message = fmt::format("internal fault, please report it: {}", fault.what());
  }
  std::cerr << render(failure);
  return kFailed;
}

void print_result(const std::string& text) {
  if (!(std::cout << text << std::flush)) fail("cannot write to standard output");
}

std::optional<driver::Program> load(const Request& request, bool ignores_thresholds) {
  driver::Options options{machines_for(request.targets),
                          request.compiler_flags,
                          {},
                          request.strict,
                          ignores_thresholds};
  if (!request.schedule.empty()) {
    options.schedules =
        text::parse_schedules(request.schedule, read_file(request.schedule, kMaxSourceBytes));
  }
  const bool is_piped = request.file == "-";
  const std::string file = is_piped ? "<stdin>" : request.file;
  const std::string text =
      is_piped ? read_stream(std::cin, file, kMaxSourceBytes) : read_file(file, kMaxSourceBytes);
  std::vector<Diagnostic> diagnostics;
  std::optional<driver::Program> program = driver::optimize(file, text, options, diagnostics);
  for (const Diagnostic& diagnostic : diagnostics) std::cerr << render(diagnostic);
  return program;
}

std::vector<exec::Compiler> compilers_of(const Request& request) {
  if (request.compilers.empty()) return {exec::Compiler{}};
  return mapped(request.compilers, [](const Names& command) { return exec::Compiler{command}; });
}

using Job = std::function<void(const exec::Subject&, const exec::Sizes&, exec::Workspace&)>;

// A size that was set applies to the regions that have it, and is an error where none does.
exec::Sizes sizes_for(const exec::Subject& subject, const std::vector<exec::Subject>& all,
                      const Request& request) {
  exec::Sizes sizes;
  for (const auto& setting : request.sizes) {
    const auto has_it = [&](const exec::Subject& own) {
      return contains(own.kernel.sizes, setting.first);
    };
    if (has_it(subject) || std::ranges::none_of(all, has_it)) sizes[setting.first] = setting.second;
  }
  return sizes;
}

int run_each_region(const Request& request, bool ignores_thresholds, const Job& job) {
  const auto program = load(request, ignores_thresholds);
  if (!program) return kFailed;
  if (std::ranges::none_of(machines_for(request.targets), runs_here)) {
    fail("this CPU cannot run code for the target '{}'", request.targets);
  }
  const std::vector<exec::Subject> subjects = exec::subjects_of(*program, request.compiler_flags);
  if (subjects.empty())
    fail_at({program->source.file}, "no region was optimized, so there is nothing to compare");
  // Each region starts in a process without threads.
  for (const exec::Subject& subject : subjects) {
    const int status = exec::supervise([&](exec::Workspace& workspace) {
      return reporting_errors([&] {
        job(subject, sizes_for(subject, subjects, request), workspace);
        return kDone;
      });
    });
    if (status != kDone) return status;
  }
  return kDone;
}

}  // namespace

int compile(const Request& request) {
  return reporting_errors([&] {
    const auto program = load(request, false);
    if (!program) return kFailed;
    static const std::map<std::string, std::string (*)(const driver::Program&)> printers = {
        {"c", driver::print_c}, {"ir", driver::print_ir}, {"schedule", driver::print_schedules}};
    const std::string result = printers.at(request.emit)(*program);
    if (request.output == "-") {
      print_result(result);
    } else {
      write_file(request.output, result);
    }
    return kDone;
  });
}

int verify(const Request& request) {
  const Job job = [&](const exec::Subject& subject, const exec::Sizes& sizes,
                      exec::Workspace& workspace) {
    for (const exec::Compiler& compiler : compilers_of(request)) {
      print_result(summary(subject, compiler, exec::verify(subject, sizes, compiler, workspace)));
    }
  };
  return reporting_errors([&] { return run_each_region(request, true, job); });
}

int bench(const Request& request) {
  exec::BenchOptions options{
      .threads = request.threads == 0 ? exec::default_threads() : request.threads,
      .runs = request.runs,
      .compilers = compilers_of(request),
      .peer_flags = request.peer_flags};
  for (const auto& [name, statement] : request.peers) options.peers.push_back({name, statement});
  const Job job = [&](const exec::Subject& subject, const exec::Sizes& sizes,
                      exec::Workspace& workspace) {
    options.sizes = sizes;
    print_result(table(subject, options.threads, exec::bench(subject, options, workspace)));
  };
  return reporting_errors([&] { return run_each_region(request, false, job); });
}

}  // namespace tilewright::cli
