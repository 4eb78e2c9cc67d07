#include "cli/commands.h"

#include <iostream>

#include "cli/reports.h"
#include "cli/tables.h"
#include "driver/compiler_command.h"
#include "exec/call.h"
#include "exec/interpreter.h"
#include "exec/launcher.h"
#include "exec/verify.h"
#include "frontend/c/database.h"
#include "frontend/text/syntax.h"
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

struct Input {
  std::string file;
  std::string text;
  Names compiler_flags;
};

Input read_input(const Request& request) {
  Input input = request.file == "-"
                    ? Input{"<stdin>", read_stream(std::cin, "<stdin>", kMaxSourceBytes)}
                    : Input{request.file, read_file(request.file, kMaxSourceBytes)};
  if (!request.build_directory.empty()) {
    const auto [directory, words] = clang_c::command_for(request.file, request.build_directory);
    input.compiler_flags = driver::CompilerCommand(words).parse_flags(directory);
  }
  append(input.compiler_flags, request.compiler_flags);
  return input;
}

enum class Purpose : std::uint8_t { Running, Verifying, Explaining };

std::optional<driver::Translation> load(const Request& request, const Input& input,
                                        Purpose purpose = Purpose::Running) {
  driver::Options options{machines_for(request.targets),
                          input.compiler_flags,
                          {},
                          request.strict,
                          request.reassociate,
                          request.approximate,
                          purpose == Purpose::Verifying};
  if (!request.schedule.empty()) {
    options.schedules =
        text::parse_schedules(request.schedule, read_file(request.schedule, kMaxSourceBytes));
  }
  std::vector<Diagnostic> diagnostics;
  auto translation = driver::translate(input.file, input.text, options, diagnostics);
  if (purpose == Purpose::Explaining && translation) return translation;
  for (const Diagnostic& diagnostic : diagnostics) std::cerr << render(diagnostic);
  return translation;
}

void write_results(const Request& request, const Input& input,
                   const driver::Translation& translation, const std::string& place,
                   const std::string& result) {
  std::map<std::string, std::string> files = {{place, result}};
  if (!request.report.empty())
    files[request.report] += report_json(input.file, driver::explain(translation));
  const auto printed = files.extract("-");
  write_files(files);
  if (printed) print_result(printed.mapped());
}

// Those that were asked for, which this CPU must be able to run.
std::vector<exec::Subject> chosen_subjects(const Request& request, const Input& input,
                                           const driver::Translation& translation) {
  if (!request.interpret && std::ranges::none_of(machines_for(request.targets), runs_here)) {
    fail("this CPU cannot run code for the target '{}'", request.targets);
  }
  for (const auto& [region, versions, has_nothing_to_gain, context] : translation.findings) {
    if (versions.empty() || !region.lifted || region.lifted->has_plain_variables) continue;
    std::cerr << render(
        {Severity::Note, region.location,
         fmt::format(
             "the region '{}' is left out: no data can be made for its structs, tables or casts",
             region.name)});
  }
  std::vector<exec::Subject> subjects = exec::subjects_of(translation, input.compiler_flags);
  if (subjects.empty())
    fail_at({input.file}, "no region was optimized, so there is nothing to compare");
  const Names names =
      mapped(subjects, [](const exec::Subject& subject) { return subject.kernel.name; });
  if (request.kernel.empty()) return subjects;
  if (!contains(names, request.kernel)) {
    fail_at({input.file}, "there is no kernel '{}'; there are {}{}", request.kernel, joined(names),
            suggestion(request.kernel, names));
  }
  return {subjects[position_of(names, request.kernel)]};
}

int supervised(const std::function<void(exec::Workspace&)>& job) {
  return exec::supervise([&](exec::Workspace& workspace) {
    return reporting_errors([&] {
      job(workspace);
      return kDone;
    });
  });
}

int threads_of(const Request& request) {
  return request.threads == 0 ? exec::default_threads() : request.threads;
}

std::vector<exec::Compiler> compilers_of(const Request& request) {
  if (request.compilers.empty()) return {exec::Compiler{}};
  return mapped(request.compilers, [](const Names& command) { return exec::Compiler{command}; });
}

using Job = std::function<void(const exec::Subject&, const exec::Sizes&, exec::Workspace&)>;

bool is_made_for(const exec::Subject& subject, const exec::Sizes::value_type& setting) {
  return contains(subject.fixed_sizes, setting);
}

// Of a region's versions for several strides, a stride that was set picks its own.
std::vector<exec::Subject> matching(const std::vector<exec::Subject>& all, const Request& request) {
  const auto fits = [&](const exec::Subject& subject) {
    return std::ranges::all_of(request.sizes, [&](const auto& setting) {
      return !subject.fixed_sizes.contains(setting.first) || is_made_for(subject, setting);
    });
  };
  return std::ranges::any_of(all, fits) ? filtered(all, fits) : all;
}

// A size that was set applies to the regions that have it, and is an error where none does.
exec::Sizes sizes_for(const exec::Subject& subject, const std::vector<exec::Subject>& all,
                      const Request& request) {
  exec::Sizes sizes;
  for (const auto& setting : request.sizes) {
    const auto has_it = [&](const exec::Subject& own) {
      return contains(own.kernel.sizes, setting.first);
    };
    if (is_made_for(subject, setting)) continue;
    if (has_it(subject) || std::ranges::none_of(all, has_it)) sizes[setting.first] = setting.second;
  }
  return sizes;
}

int run_each(const Request& request, const Input& input, Purpose purpose, const Job& job) {
  const auto translation = load(request, input, purpose);
  if (!translation) return kFailed;
  const std::vector<exec::Subject> subjects =
      matching(chosen_subjects(request, input, *translation), request);
  // Each one starts in a process without threads.
  for (const exec::Subject& subject : subjects) {
    const int status = supervised([&](exec::Workspace& workspace) {
      job(subject, sizes_for(subject, subjects, request), workspace);
    });
    if (status != kDone) return status;
  }
  return kDone;
}

void call_and_save(const Request& request, const exec::Subject& subject,
                   exec::Workspace& workspace) {
  std::map<std::string, exec::Call::Input> inputs;
  for (const auto& [name, file] : request.inputs) inputs[name] = {file, exec::read_npy(file)};
  exec::Call call(subject.kernel, std::exchange(inputs, {}), request.settings);
  for (const std::string& name : keys_of(request.outputs)) call.result_parameter(name);
  workspace.announce("the kernel '" + subject.kernel.name + "'");
  if (request.interpret) {
    exec::interpret(subject.kernel, call.sizes(), call.addresses());
  } else {
    const exec::Build build("the kernel", subject, subject.optimized,
                            compilers_of(request).front().without_contraction(), workspace);
    if (!build.run(call.sizes(), call.addresses(), threads_of(request))) {
      fail(
          "the kernel refused to run: its tensors or its scratch memory are too large, or a "
          "result's strides make elements overlap");
    }
  }
  std::map<std::string, std::string> files;
  for (const auto& [name, file] : request.outputs) files[file] = exec::to_npy(call.result(name));
  write_files(files);
}

}  // namespace

int compile(const Request& request) {
  return reporting_errors([&] {
    const Input input = read_input(request);
    const auto translation = load(request, input);
    if (!translation) return kFailed;
    static const std::map<std::string, std::string (*)(const driver::Translation&)> printers = {
        {"c", driver::print_c},
        {"header", driver::print_header},
        {"ir", driver::print_ir},
        {"schedule", driver::print_schedules}};
    const std::string result = printers.at(request.emit)(*translation);
    write_results(request, input, *translation, request.output, result);
    return kDone;
  });
}

int explain(const Request& request) {
  return reporting_errors([&] {
    const Input input = read_input(request);
    const auto translation = load(request, input, Purpose::Explaining);
    if (!translation) return kFailed;
    write_results(request, input, *translation, "-",
                  request.report == "-" ? "" : explanation_text(driver::explain(*translation)));
    return kDone;
  });
}

int launch(const Request& request) {
  return reporting_errors([&] {
    return exec::launch({request.launched, request.targets, request.strict, request.reassociate,
                         request.approximate,
                         [&](const driver::Translation& translation) {
                           if (request.explains && !translation.findings.empty())
                             std::cerr << explanation_text(driver::explain(translation));
                         },
                         [](const Diagnostic& diagnostic) { std::cerr << render(diagnostic); }});
  });
}

int run(const Request& request) {
  return reporting_errors([&] {
    const Input input = read_input(request);
    const auto translation = load(request, input);
    if (!translation) return kFailed;
    if (translation->source)
      fail_at({input.file}, "run takes a .tw file; for C there are verify and bench");
    const std::vector<exec::Subject> subjects = chosen_subjects(request, input, *translation);
    if (subjects.size() > 1)
      fail_at({input.file}, "the file has several kernels; pick one, as in '--kernel {}'",
              subjects.front().kernel.name);
    return supervised(
        [&](exec::Workspace& workspace) { call_and_save(request, subjects.front(), workspace); });
  });
}

int verify(const Request& request) {
  const Job job = [&](const exec::Subject& subject, const exec::Sizes& sizes,
                      exec::Workspace& workspace) {
    for (const exec::Compiler& compiler : compilers_of(request)) {
      print_result(summary(subject, compiler, exec::verify(subject, sizes, compiler, workspace)));
    }
  };
  return reporting_errors(
      [&] { return run_each(request, read_input(request), Purpose::Verifying, job); });
}

int bench(const Request& request) {
  return reporting_errors([&] {
    const Input input = read_input(request);
    exec::BenchOptions options{.threads = threads_of(request),
                               .runs = request.runs,
                               .compilers = compilers_of(request),
                               .peer_flags = request.peer_flags};
    for (const auto& [name, statement] : request.peers) options.peers.push_back({name, statement});
    std::map<std::string, decltype(options.rivals)> rivals;
    for (const std::string& schedule : request.rivals) {
      Request other = request;
      other.schedule = schedule;
      const auto translation = load(other, input);
      if (!translation) return kFailed;
      for (const exec::Subject& subject : chosen_subjects(other, input, *translation)) {
        rivals[subject.kernel.name].emplace_back(std::filesystem::path(schedule).filename(),
                                                 subject.optimized);
      }
    }
    return run_each(
        request, input, Purpose::Running,
        [&](const exec::Subject& subject, const exec::Sizes& sizes, exec::Workspace& workspace) {
          options.sizes = sizes;
          options.rivals = rivals[subject.kernel.name];
          print_result(table(subject, options.threads, exec::bench(subject, options, workspace)));
        });
  });
}

}  // namespace tilewright::cli
