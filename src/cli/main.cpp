#include <malloc.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "cli/commands.h"
#include "support/error.h"
#include "target/machine.h"

namespace tilewright::cli {
namespace {

std::string target_problem(const std::string& targets) {
  try {
    machines_for(targets);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::pair<std::string, std::string> split_setting(const std::string& option,
                                                  const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw CLI::ValidationError(option, "'" + text + "' is not NAME=VALUE");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

// Each use of the option takes one value.
CLI::Option* add_repeated(CLI::App& command, const std::string& name,
                          const std::string& placeholder, const std::string& help,
                          const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const Names& values) { std::ranges::for_each(values, take); };
  return command.add_option_function<Names>(name, take_all, help)
      ->allow_extra_args(false)
      ->option_text(placeholder);
}

void add_translation_options(CLI::App& command, Request& request) {
  command
      .add_option("--target", request.targets, joined(target_names()) + ", or several with commas")
      ->check(target_problem)
      ->option_text("NAME");
  command
      .add_option("--plan", request.plan,
                  "Take tiles, or only threads, whatever the estimates say [best]")
      ->check(CLI::IsMember(plan_names()))
      ->option_text("KIND");
  command.add_flag("--no-threads", request.no_threads,
                   "Start no threads but those that the source does");
  command.add_flag("--strict", request.strict, "Fail where a marked region would stay as written");
  command.add_flag("--reassociate", request.reassociate,
                   "Allow floating-point reductions to be reordered");
  command.add_flag("--approximate", request.approximate,
                   "Compute exp, tanh and erf in vectors, within 3 units in the last place");
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help,
                      Request& request, int most_files = 1) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("FILE", request.files, "A C, C++, .tw or MLIR file, or - for standard input")
      ->required()
      ->expected(1, most_files)
      ->allow_extra_args(most_files > 1);
  add_translation_options(command, request);
  command
      .add_option("--compiler", request.compiler,
                  "Plan against the loops of just gcc or clang, at -O3 [any]")
      ->check(CLI::IsMember(compiler_names()))
      ->option_text("NAME");
  command
      .add_option("--schedule", request.schedule,
                  "Use these schedules, or this transform script, instead of the planner's")
      ->option_text("FILE");
  command
      .add_option("-p", request.build_directory,
                  "Take the file's flags from the compile_commands.json here")
      ->option_text("BUILD_DIR");
  command.footer("Compiler flags such as -I and -D follow a '--'.");
  return command;
}

CLI::App& add_launcher(CLI::App& app, Request& request) {
  CLI::App& command =
      *app.add_subcommand("cc", "Run a C compiler, on optimized copies of its files");
  add_translation_options(command, request);
  command.add_flag("--explain", request.explains,
                   "Say on standard error what was done to each nest");
  command.add_flag("--profile", request.profiles,
                   "Make the program report, as it ends, what ran in each nest and for how long");
  command.add_flag("--no-cache", request.skips_cache,
                   "Neither use nor keep the results of other builds");
  command.add_option("COMPILER", request.launched, "The compiler, and then its arguments")
      ->required();
  command.footer(
      "The target follows from the compiler's flags. For threads, compile and link with -fopenmp:\n"
      "this command never adds it, and without it the tiles run on one thread.");
  return command;
}

// Where the words end that are Tilewright's own.
Names::const_iterator end_of_options(const Names& words) {
  if (words.empty() || words.front() != "cc") return std::ranges::find(words, "--");
  auto word = words.begin() + 1;
  while (word != words.end() &&
         (word->starts_with('-') || contains(Names{"--target", "--plan"}, *(word - 1))))
    ++word;
  return word == words.end() ? word : word + 1;
}

int64_t read_size(const std::string& option, const std::string& digits) {
  int64_t value = 0;
  if (!CLI::detail::lexical_cast(digits, value) || value < INT32_MIN || value > INT32_MAX)
    throw CLI::ValidationError(option, "'" + digits + "' is not a 32-bit integer");
  return value;
}

void read_sweep(const std::string& text, Request& request) {
  constexpr size_t kMostSizes = 256;
  const size_t equals = text.find('=');
  if (equals != std::string::npos) request.swept = CLI::detail::split(text.substr(0, equals), ',');
  for (const std::string& item : CLI::detail::split(text.substr(equals + 1), ',')) {
    const size_t dots = item.find("..");
    const int64_t first = read_size("--sweep", item.substr(0, dots));
    const int64_t last =
        dots == std::string::npos ? first : read_size("--sweep", item.substr(dots + 2));
    if (first < 1 || last < first)
      throw CLI::ValidationError("--sweep",
                                 "'" + item + "' is no size, and no rising range of sizes");
    for (int64_t value = first; value <= last; value *= 2) add_once(request.sweep, value);
  }
  if (request.sweep.empty() || request.sweep.size() > kMostSizes)
    throw CLI::ValidationError("--sweep", fmt::format("it takes from 1 to {} sizes", kMostSizes));
}

void add_size_option(CLI::App& command, Request& request) {
  add_repeated(command, "--set", "NAME=VALUE", "Fix a size", [&](const std::string& text) {
    const auto [name, digits] = split_setting("--set", text);
    request.sizes[name] = read_size("--set", digits);
  })->delimiter(',');
}

void add_build_options(CLI::App& command, Request& request) {
  command.add_option("--kernel", request.kernel, "Take only this kernel or region")
      ->option_text("NAME");
  add_repeated(command, "--cc", "COMMAND",
               "A compiler and its flags; verify and bench take several [gcc -O3 -march=native]",
               [&](const std::string& text) {
                 request.compilers.push_back(CLI::detail::split_up(text));
                 if (request.compilers.back().empty())
                   throw CLI::ValidationError("--cc", "it is empty");
               });
}

void add_thread_option(CLI::App& command, Request& request, const std::string& help,
                       bool takes_list) {
  CLI::Option* option = command.add_option("--threads", request.threads, help)
                            ->check(CLI::Range(1, 1024))
                            ->allow_extra_args(false)
                            ->option_text(takes_list ? "N,..." : "N");
  if (takes_list) {
    option->delimiter(',');
  } else {
    option->expected(1);
  }
}

void add_output_option(CLI::App& command, Request& request) {
  command.add_option("-o,--output", request.output, "Where to write [standard output]")
      ->option_text("OUT");
}

void add_run_options(CLI::App& command, Request& request) {
  command.get_option("FILE")->description("A .tw or MLIR file, or - for standard input");
  for (const char* for_c : {"-p", "--strict"}) command.get_option(for_c)->group("");
  command.footer("");
  const auto add_map = [&](const std::string& option, const char* placeholder, const char* help,
                           std::map<std::string, std::string>& map) {
    return add_repeated(
        command, option, placeholder, help, [option, &map](const std::string& text) {
          const auto setting = split_setting(option, text);
          if (!map.insert(setting).second)
            throw CLI::ValidationError(option, "'" + setting.first + "' is given twice");
        });
  };
  add_map("--in", "NAME=FILE", "Read a tensor from an .npy file", request.inputs);
  add_map("--out", "NAME=FILE", "Write a result to an .npy file", request.outputs)->required();
  add_map("--set", "NAME=VALUE", "A scalar, an index, or a size that no shape gives",
          request.settings)
      ->delimiter(',');
  command.add_flag("--interpret", request.interpret,
                   "Use the reference interpreter, which needs no compiler");
}

void add_bench_options(CLI::App& command, Request& request) {
  add_repeated(command, "--against", "FILE", "Also time the code that these schedules give",
               [&](const std::string& file) { request.rivals.push_back(file); });
  command.add_option("--runs", request.runs, "Timed runs of each variant [9]")
      ->check(CLI::Range(1, 10'000))
      ->option_text("N");
  add_repeated(
      command, "--peer", "NAME=CODE", "Also time this C statement in the region's place",
      [&](const std::string& text) { request.peers.push_back(split_setting("--peer", text)); });
  add_repeated(command, "--peer-flag", "FLAG",
               "A compiler flag for the peers, as in --peer-flag=-lblas",
               [&](const std::string& flag) { request.peer_flags.push_back(flag); });
  command
      .add_option_function<std::string>(
          "--sweep", [&](const std::string& text) { read_sweep(text, request); },
          "Time at several sizes: n=100,300 or m,n=64..1024, which doubles. Without names, all "
          "sizes that are not set.")
      ->option_text("SIZES");
  command
      .add_option("--format", request.format,
                  "What to write [by the output's extension, else table]")
      ->check(CLI::IsMember({"table", "json", "csv"}));
  command
      .add_option("--compare", request.baseline,
                  "Fail where the code has become slower than in this run")
      ->option_text("OLD.json");
}

void add_tune_options(CLI::App& command, Request& request) {
  constexpr double kWeek = 7 * 24 * 3600;
  command.add_option("--budget", request.budget, "How long to search, as in 90s, 5m or 1h [60s]")
      ->transform(
          CLI::AsNumberWithUnit(std::map<std::string, double>{{"s", 1}, {"m", 60}, {"h", 3600}}))
      ->check(CLI::Range(1.0, kWeek))
      ->option_text("TIME");
}

int dispatch(const Names& words) {
  Request request;
  const auto separator = end_of_options(words);
  CLI::App app(
      "Tilewright turns plain C loops and tensor ops into tiled, vectorized OpenMP C that gives "
      "the same bits.",
      "tilewright");
  app.set_version_flag("--version", "tilewright " TILEWRIGHT_VERSION);
  app.require_subcommand(1);
  CLI::App& compiling = add_command(
      app, "compile",
      "Write a C file back with its regions optimized, or the functions of a .tw or MLIR file",
      request);
  compiling.add_option("--emit", request.emit, "What to write [c]")
      ->check(CLI::IsMember({"c", "header", "ir", "schedule", "tw"}));
  compiling
      .add_option("--weights", request.weights,
                  "Where to write a model's weights [beside the output]")
      ->option_text("OUT");
  compiling
      .add_option("--depfile", request.depfile,
                  "Write a Make rule that lists the files which were read")
      ->option_text("OUT.d");
  compiling
      .add_option("--helpers", request.helpers,
                  "For a .tw file, write the helpers to a header that the C includes")
      ->option_text("OUT.h");
  CLI::App& explaining = add_command(
      app, "explain", "Say what was done to each loop nest, or what is in the way", request);
  for (CLI::App* command : {&compiling, &explaining}) {
    command->add_option("--report", request.report, "Write the explanation as JSON")
        ->option_text("OUT.json");
    command->add_option("--kernel", request.kernel, "Take only this function of an MLIR file")
        ->option_text("NAME");
  }
  const CLI::App& launching = add_launcher(app, request);
  CLI::App& running = add_command(app, "run", "Run a .tw or MLIR kernel on .npy files", request);
  add_run_options(running, request);
  CLI::App& verifying = add_command(
      app, "verify", "Compare the original and the optimized code on generated data", request);
  verifying.add_flag("--sanitize", request.sanitize,
                     "Also run the optimized code under ASan and UBSan");
  add_thread_option(verifying, request, "The thread counts to try [1,2,3,7]", true);
  constexpr int kMostFiles = 1024;
  CLI::App& benching =
      add_command(app, "bench", "Time the original, Polly and the optimized code side by side",
                  request, kMostFiles);
  add_bench_options(benching, request);
  add_thread_option(benching, request, "The thread counts to time [OpenMP's default]", true);
  CLI::App& tuning =
      add_command(app, "tune", "Search for a faster schedule than the planner's", request);
  add_tune_options(tuning, request);
  for (CLI::App* command : {&compiling, &benching, &tuning}) add_output_option(*command, request);
  compiling.get_option("--depfile")->needs("--output");
  for (CLI::App* command : {&explaining, &benching})
    command->add_option("--html", request.html, "Write a page with pictures")
        ->option_text("OUT.html");
  for (CLI::App* command : {&explaining, &verifying, &benching, &tuning})
    add_size_option(*command, request);
  for (CLI::App* command : {&running, &verifying, &benching, &tuning})
    add_build_options(*command, request);
  for (CLI::App* command : {&running, &tuning})
    add_thread_option(*command, request, "The number of threads [OpenMP's default]", false);
  try {
    Names reversed(std::make_reverse_iterator(separator), words.rend());
    app.parse(reversed);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    std::cerr << render({.message = error.what()})
              << "Run 'tilewright --help' for the commands and their options.\n";
    return kWrongUsage;
  }
  if (launching) {
    request.launched.insert(request.launched.end(), separator, words.end());
    if (launching.count("--target") == 0) request.targets.clear();
    return launch(request);
  }
  if (separator != words.end()) request.compiler_flags.assign(separator + 1, words.end());
  if (compiling) return compile(request);
  if (explaining) return explain(request);
  if (running) return run(request);
  if (tuning) return tune(request);
  return verifying ? verify(request) : bench(request);
}

}  // namespace
}  // namespace tilewright::cli

int main(int count, char** arguments) {
  // isl frees millions of small blocks, which the fast bins only sort again. This saves an eighth.
  mallopt(M_MXFAST, 0);
  // Where the caller left this ignored, the system would drop each child's status.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  return tilewright::cli::dispatch({arguments + 1, arguments + count});
}
