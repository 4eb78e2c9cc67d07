// The commands that translate a file, or call its kernel once.
#include <filesystem>
#include <iostream>

#include "api/state.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/reports.h"
#include "codegen/link/functions.h"
#include "harness/call.h"
#include "interpreter/interpreter.h"
#include "ir/kernel/call.h"
#include "ir/ops/assertion.h"
#include "launcher/launcher.h"
#include "report/pages.h"
#include "support/files.h"
#include "support/text.h"

namespace tilewright::cli {
namespace {

using Files = std::map<std::string, std::string>;

bool has_assertions(const Kernel& kernel) {
  return std::ranges::any_of(with_all_parts(kernel), [](const Kernel* part) {
    return std::ranges::any_of(ops_in(part->body), [](const OpPtr& op) {
      return dynamic_cast<const Assertion*>(op.get()) != nullptr;
    });
  });
}

void write_with_report(const Request& request, const Input& input, const Program& program,
                       Files files) {
  if (!request.report.empty())
    files[request.report] +=
        report_json(input.file, driver::explain(translation_of(program), request.sizes));
  write_results(std::move(files));
}

// Only C may replace its input, since it keeps all of that.
void require_own_files(const Request& request, const std::string& weights, bool may_replace_input) {
  std::map<std::filesystem::path, std::string> uses;
  for (const auto& [option, file] :
       {std::pair("the input", request.files.front()), std::pair("--schedule", request.schedule),
        std::pair("--output", request.output), std::pair("--helpers", request.helpers),
        std::pair("--weights", weights), std::pair("--depfile", request.depfile),
        std::pair("--report", request.report)}) {
    std::error_code error;
    const std::filesystem::path path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(file, error), error);
    if (file.empty() || file == "-" || error || std::filesystem::is_character_file(path, error))
      continue;
    const auto [other, is_new] = uses.emplace(path, option);
    const bool is_in_place =
        may_replace_input && other->second == "the input" && option == std::string("--output");
    if (!is_new && !is_in_place)
      fail("{} needs a file of its own, but '{}' is also {}", option, file, other->second);
  }
}

// A rule in Make's notation.
std::string depfile_of(const Request& request, const driver::Translation& translation) {
  std::set<std::string> files = {request.files.front(), request.schedule};
  // Ninja drops a `..` with the name before it, even where that is a symbolic link.
  for (const std::string& file :
       translation.source ? translation.source->includes : std::set<std::string>{})
    files.insert(file.find("/../") == std::string::npos
                     ? file
                     : std::filesystem::weakly_canonical(file).string());
  const auto escaped = [](const std::string& path) {
    return replaced(replaced(replaced(path, " ", "\\ "), "#", "\\#"), "$", "$$");
  };
  const Names read = without({files.begin(), files.end()}, {"", "-", "<stdin>"});
  return fmt::format("{}: {}\n", escaped(request.output), joined(mapped(read, escaped), " \\\n  "));
}

// The C file names the helpers by their path from itself.
Files with_helpers_apart(const Request& request, const driver::Translation& translation,
                         Files files) {
  if (translation.source || request.emit != "c")
    fail("--helpers is for the C that a .tw file gives");
  const std::filesystem::path output = std::filesystem::absolute(request.output);
  const std::filesystem::path header = std::filesystem::absolute(request.helpers);
  if (request.helpers == "-") fail("--helpers needs a file of its own");
  const auto [code, helpers] =
      codegen::print_apart(mapped(translation.functions, &driver::Function::versions),
                           std::filesystem::relative(header, output.parent_path()).string());
  files[request.output] = code;
  files[request.helpers] = helpers;
  return files;
}

// For the commands that take all kernels of a file in any other language than MLIR.
std::optional<Program> load_whole(const Request& request, const Input& input, Purpose purpose) {
  if (!request.kernel.empty() && !driver::is_mlir(input.file, input.text))
    fail("this command takes --kernel only for MLIR");
  return load(request, input, purpose);
}

// Empty where none are to be written. A `.tw` file has its own already.
std::string weights_path(const Request& request, const Input& input, const Program& program) {
  const Program::State& state = Program::State::of(program);
  if (!state.translation.weights) return "";
  if (request.weights == "-") fail("--weights needs a file of its own");
  if (!request.weights.empty() || !state.is_from_mlir ||
      (request.emit != "c" && request.emit != "tw"))
    return request.weights;
  std::error_code error;
  if (request.output == "-" || std::filesystem::is_character_file(request.output, error))
    fail_at({input.file},
            "this program has weights, which go to a file beside the output; name one with -o or "
            "--weights");
  return std::filesystem::path(request.output).replace_extension(".weights");
}

Result<std::string> printed(const Request& request, const std::string& weights,
                            const Program& program) {
  static const std::map<std::string, Result<std::string> (Program::*)() const> printers = {
      {"c", &Program::c},
      {"header", &Program::header},
      {"ir", &Program::ir},
      {"schedule", &Program::schedule}};
  if (printers.contains(request.emit)) return std::invoke(printers.at(request.emit), program);
  if (weights.empty()) return program.tw();
  const std::filesystem::path folder = std::filesystem::absolute(request.output).parent_path();
  return program.tw(std::filesystem::relative(std::filesystem::absolute(weights), folder));
}

std::string page_of(const Request& request, const Input& input,
                    const driver::Translation& translation) {
  const std::vector<harness::Subject> subjects = harness::subjects_of(translation, {});
  std::map<std::string, std::string> code;
  const auto add_code = [&](const codegen::Versions& versions) {
    for (const codegen::Version& version : versions)
      code[version.kernel.name] += version.code.functions + "\n";
  };
  for (const driver::Function& function : translation.functions) add_code(function.versions);
  for (const driver::Finding& finding : translation.findings) add_code(finding.versions);
  return report::explain_page(
      input.file, input.text,
      mapped(driver::explain(translation, request.sizes), [&](const driver::Explanation& own) {
        report::Section section{
            .explanation = own, .summary = region_text(own), .code = code[own.name]};
        for (const harness::Subject& subject : subjects) {
          if (subject.kernel.name != own.name) continue;
          section.subject = &subject;
          section.sizes = sizes_for(subject, subjects, request.sizes);
        }
        return section;
      }));
}

void call_and_save(const Request& request, const harness::Subject& subject,
                   harness::Workspace& workspace) {
  const poly::InContext in_context(subject.context);
  std::map<std::string, harness::Call::Input> inputs;
  for (const auto& [name, file] : request.inputs)
    inputs[name] = {file, harness::parse_npy(read_file(file), file)};
  harness::Call call(subject.kernel, std::exchange(inputs, {}), request.settings);
  for (const std::string& name : keys_of(request.outputs)) call.result_parameter(name);
  workspace.announce("the kernel '" + subject.kernel.name + "'");
  if (request.interpret) {
    harness::interpret(subject.kernel, call.sizes(), call.addresses());
  } else {
    const harness::Build build("the kernel", subject, subject.optimized,
                               only_compiler_of(request).without_contraction(), workspace);
    if (!build.run(call.sizes(), call.addresses(), threads_of(request))) {
      fail("{}", has_assertions(subject.kernel)
                     ? "an index in the data lies outside its tensor, an assertion fails, or there "
                       "is too little memory; --interpret names the cause"
                     : "the kernel refused to run: its tensors or its scratch memory are too "
                       "large, or a result's strides make elements overlap");
    }
  }
  std::map<std::string, std::string> files;
  for (const auto& [name, file] : request.outputs) files[file] = harness::to_npy(call.result(name));
  write_files(files);
}

}  // namespace

int compile(const Request& request) {
  return reporting_errors([&] {
    const Input input = read_input(request, request.files.front());
    const std::optional<Program> program = load_whole(request, input, Purpose::Running);
    if (!program) return kFailed;
    const std::string weights = weights_path(request, input, *program);
    require_own_files(request, weights,
                      Program::State::of(*program).translation.source && request.emit == "c");
    Files files = {{request.output, checked(printed(request, weights, *program))}};
    if (!weights.empty()) files[weights] = checked(program->weights());
    if (!request.helpers.empty())
      files = with_helpers_apart(request, translation_of(*program), std::move(files));
    if (!request.depfile.empty())
      files[request.depfile] = depfile_of(request, translation_of(*program));
    write_with_report(request, input, *program, std::move(files));
    return kDone;
  });
}

int explain(const Request& request) {
  return reporting_errors([&] {
    const Input input = read_input(request, request.files.front());
    const std::optional<Program> program = load_whole(request, input, Purpose::Explaining);
    if (!program) return kFailed;
    const driver::Translation& translation = translation_of(*program);
    Files files = {{"-", request.report == "-"
                             ? ""
                             : explanation_text(driver::explain(translation, request.sizes))}};
    if (!request.html.empty()) files[request.html] = page_of(request, input, translation);
    write_with_report(request, input, *program, files);
    return kDone;
  });
}

int launch(const Request& request) {
  return reporting_errors([&] {
    return launcher::launch(
        {request.launched, request.targets, request.plan, request.no_threads, request.strict,
         request.reassociate, request.approximate, request.explains, request.profiles,
         request.skips_cache,
         [&](const driver::Translation& translation) {
           if (request.explains && !translation.findings.empty())
             std::cerr << explanation_text(driver::explain(translation, request.sizes));
         },
         [](const Diagnostic& diagnostic) { std::cerr << render(diagnostic); }});
  });
}

int run(const Request& request) {
  return reporting_errors([&] {
    const Subjects subjects(request, Purpose::Running);
    if (!subjects) return kFailed;
    const harness::Subject& subject = subjects.all().front();
    if (!subject.kernel.is_function)
      fail_at({subject.location.file},
              "run takes a .tw or MLIR file; for C there are verify and bench");
    if (subjects.all().size() > 1)
      fail_at({subject.location.file},
              "the file has several kernels; pick one, as in '--kernel {}'", subject.kernel.name);
    return supervised([&](harness::Workspace& workspace) {
      call_and_save(request, subject, workspace);
      return kDone;
    });
  });
}

}  // namespace tilewright::cli
