// The commands that run kernels on generated data.
#include <iostream>

#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/results.h"
#include "cli/tables.h"
#include "frontend/text/syntax.h"
#include "harness/bench.h"
#include "report/pages.h"
#include "support/files.h"
#include "support/text.h"

namespace tilewright::cli {
namespace {

std::string for_a_shell(const std::string& word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || contains(std::string_view("_-+=,./:"), letter);
  });
  return is_plain ? word : "'" + replaced(word, "'", R"('\'')") + "'";
}

std::string command_for(const Request& request, const harness::Subject& subject,
                        const harness::Compiler& compiler, const Sizes& sizes, int threads) {
  Names words = {"tilewright",        "verify",    request.files.front(),  "--kernel",
                 subject.kernel.name, "--threads", std::to_string(threads)};
  const Names settings =
      mapped(sizes, [](const auto& own) { return fmt::format("{}={}", own.first, own.second); });
  for (const auto& [option, value] :
       {std::pair<std::string, std::string>("--set", joined(settings, ",")),
        {"--target", request.targets == "native" ? "" : request.targets},
        {"--schedule", request.schedule},
        {"-p", request.build_directory},
        {"--plan", request.plan == "best" ? "" : request.plan},
        {"--cc",
         request.compilers.empty() ? "" : joined(mapped(compiler.command, for_a_shell), " ")}}) {
    if (!value.empty()) append(words, {option, value});
  }
  for (const auto& [flag, is_set] : {std::pair("--reassociate", request.reassociate),
                                     {"--approximate", request.approximate},
                                     {"--no-threads", request.no_threads},
                                     {"--sanitize", request.sanitize},
                                     {"--", !request.compiler_flags.empty()}}) {
    if (is_set) words.emplace_back(flag);
  }
  append(words, request.compiler_flags);
  return joined(mapped(words, for_a_shell), " ");
}

std::function<void(const std::string&)> progress_of(const harness::Subject& subject) {
  return
      [name = subject.kernel.name](const std::string& text) { show_progress(name + ": " + text); };
}

using Rivals = decltype(harness::BenchOptions::rivals);

// For each subject, the code that those of the other schedules give which name it.
std::vector<Rivals> rivals_of(const Request& request,
                              const std::vector<harness::Subject>& subjects) {
  std::vector<Rivals> rivals(subjects.size());
  const Names kernels =
      mapped(subjects, [](const harness::Subject& own) { return own.kernel.name; });
  for (const std::string& file : request.rivals) {
    const std::vector<Schedule> schedules =
        text::parse_schedules(file, read_file(file, kMaxSourceBytes));
    const Names owners = mapped(schedules, &Schedule::kernel);
    if (without(kernels, owners) == kernels)
      fail_at({file}, "this has no schedule for {}", joined(kernels, " or "));
    for (size_t index = 0; index < subjects.size(); ++index) {
      if (contains(owners, kernels[index]))
        rivals[index].emplace_back(std::filesystem::path(file).filename(),
                                   subjects[index].with_schedules(schedules));
    }
  }
  return rivals;
}

harness::BenchOptions bench_options(const Request& request, const harness::Subject& subject,
                                    const std::vector<harness::Subject>& all) {
  Sizes swept;
  for (const std::string& size : request.swept) swept[size] = 0;
  harness::BenchOptions options{
      .sizes = sizes_for(subject, all, request.sizes),
      .sweep = {keys_of(sizes_for(subject, all, swept)), request.sweep},
      .thread_counts = request.threads.empty() ? std::vector{threads_of(request)} : request.threads,
      .runs = request.runs,
      .compilers = compilers_of(request),
      .peer_flags = request.peer_flags,
      .on_progress = progress_of(subject)};
  if (options.sweep.sizes.empty() && !request.swept.empty()) options.sweep = {};
  for (const auto& [name, statement] : request.peers) options.peers.push_back({name, statement});
  return options;
}

std::string format_of(const Request& request) {
  if (!request.format.empty()) return request.format;
  const std::string extension = std::filesystem::path(request.output).extension();
  return extension == ".json" || extension == ".csv" ? extension.substr(1) : "table";
}

int report_changes(const Request& request, const std::vector<harness::Benchmark>& old,
                   const std::vector<harness::Benchmark>& current) {
  const std::vector<harness::Change> changes = harness::compare(old, current);
  if (changes.empty())
    fail_at({request.baseline},
            "no result here has the file, kernel, sizes, threads and compiler of one in this run");
  for (const harness::Change& change : changes) {
    std::cerr << render({change.is_regression ? Severity::Error : Severity::Note,
                         {request.baseline},
                         fmt::format("{} takes {:.2f} times as long{}", change.what, change.ratio,
                                     change.is_regression ? ": a regression" : "")});
  }
  return std::ranges::any_of(changes, &harness::Change::is_regression) ? kFailed : kDone;
}

// A long run must not end in a typing error.
void require_directories(const Names& outputs) {
  for (const std::string& output : without(outputs, {"", "-"})) {
    if (!std::filesystem::is_directory(std::filesystem::absolute(output).parent_path()))
      fail("cannot write '{}': its directory does not exist", output);
  }
}

}  // namespace

int verify(const Request& request) {
  return reporting_errors([&] {
    const Subjects subjects(request, Purpose::Verifying);
    if (!subjects) return kFailed;
    int worst = kDone;
    // Each starts in a process without threads. One that fails does not stop the others.
    for (const harness::Subject& subject : subjects.all()) {
      const auto job = [&](harness::Workspace& workspace) {
        for (const harness::Compiler& compiler : compilers_of(request)) {
          harness::VerifyOptions options{
              .sizes = sizes_for(subject, subjects.all(), request.sizes),
              .compiler = compiler,
              .sanitizes = request.sanitize,
              .command_for = std::bind_front(command_for, request, std::cref(subject), compiler)};
          if (!request.threads.empty()) options.thread_counts = request.threads;
          progress_of(subject)("verifying");
          print_result(summary(subject, options, harness::verify(subject, options, workspace)));
        }
        return kDone;
      };
      worst = std::max(worst, reporting_errors([&] { return supervised(job); }));
      if (worst > kFailed) break;
    }
    return worst;
  });
}

int bench(const Request& request) {
  return reporting_errors([&] {
    require_directories({request.output, request.html});
    const std::vector<harness::Benchmark> old =
        request.baseline.empty()
            ? std::vector<harness::Benchmark>{}
            : from_json(request.baseline, read_file(request.baseline, kMaxSourceBytes));
    const Subjects subjects(request, Purpose::Running);
    if (!subjects) return kFailed;
    const std::vector<Rivals> rivals = rivals_of(request, subjects.all());
    const std::string format = format_of(request);
    const bool prints_tables = format == "table" || request.output != "-";
    const TemporaryDirectory handover;
    const std::string file = handover.path() / "results.json";
    std::vector<harness::Benchmark> results;
    for (size_t index = 0; index < rivals.size(); ++index) {
      const harness::Subject& subject = subjects.all()[index];
      harness::BenchOptions options = bench_options(request, subject, subjects.all());
      options.rivals = rivals[index];
      if (prints_tables)
        options.on_result = [](const harness::Benchmark& own) { print_result(table(own)); };
      const int status = supervised([&](harness::Workspace& workspace) {
        write_file(file, to_json(harness::bench(subject, options, workspace)));
        return kDone;
      });
      if (status != kDone) return status;
      append(results, from_json(file, read_file(file)));
    }
    std::map<std::string, std::string> files = {{"-", prints_tables ? overview(results) : ""}};
    if (format != "table")
      files[request.output] += format == "json" ? to_json(results) : to_csv(results);
    if (format == "table" && request.output != "-")
      files[request.output] = joined(mapped(results, table), "") + overview(results);
    if (!request.html.empty()) files[request.html] = report::bench_page(results);
    const int status = request.baseline.empty() ? kDone : reporting_errors([&] {
      return report_changes(request, old, results);
    });
    // A regression must not become the next run's baseline.
    std::erase_if(files, [&](const auto& file) {
      std::error_code is_absent;
      return status != kDone &&
             std::filesystem::equivalent(file.first, request.baseline, is_absent);
    });
    write_results(files);
    return status;
  });
}

int tune(const Request& request) {
  return reporting_errors([&] {
    const harness::Clock::time_point end =
        harness::Clock::now() + std::chrono::duration_cast<harness::Clock::duration>(
                                    std::chrono::duration<double>(request.budget));
    require_directories({request.output});
    if (machines_for(request.targets).size() > 1) fail("tune takes one target at a time");
    const Subjects subjects(request, Purpose::Running);
    if (!subjects) return kFailed;
    return supervised([&](harness::Workspace& workspace) {
      Names schedules;
      const auto count = static_cast<int>(subjects.all().size());
      for (const harness::Subject& subject : subjects.all()) {
        const harness::TuneOptions options{
            sizes_for(subject, subjects.all(), request.sizes), threads_of(request),
            only_compiler_of(request),
            (end - harness::Clock::now()) / (count - static_cast<int>(schedules.size())),
            progress_of(subject)};
        const harness::Tuned tuned = harness::tune(subject, options, workspace);
        show_progress("");
        std::cerr << summary(subject, tuned);
        schedules.push_back(schedule_text(tuned, options.threads));
      }
      write_results({{request.output, joined(schedules, "\n")}});
      return kDone;
    });
  });
}

}  // namespace tilewright::cli
