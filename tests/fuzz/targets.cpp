#include "fuzz/targets.h"

#include <sstream>

#include "driver/line_markers.h"
#include "driver/pipeline.h"
#include "frontend/text/syntax.h"
#include "harness/npy.h"
#include "launcher/preprocessed.h"
#include "support/files.h"
#include "support/text.h"
#include "support/weights.h"
#include "transform/script/scheduler.h"

namespace tilewright::fuzz {
namespace {

constexpr int kVectorBytes = 32;

// Keeps the time in the parsers.
constexpr unsigned long kBudget = 200'000;

template <typename Read>
bool accepts(const Read& read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    if (error.location().file.empty())
      throw std::logic_error(fmt::format("this has no place: {}", error.what()));
    return false;
  }
}

driver::Translation functions_in(const std::string& text) {
  driver::Options options;
  std::vector<Diagnostic> warnings;
  return driver::read_functions("fuzz.tw", text, options, warnings);
}

void apply(const Schedule& schedule, const Kernel& kernel) {
  at_place({"fuzz"}, [&] {
    poly::within_budget([&] { transform::apply(schedule, kernel, kVectorBytes); }, kBudget);
  });
}

bool kernels(const std::string& input) {
  return accepts([&] { functions_in(input); });
}

// A schedule must print as text that reads back the same.
bool schedules(const std::string& input) {
  static const driver::Translation layer = functions_in(R"(
    kernel layer(x: f32[M, K], w: f32[K + 2, N], t: index) -> (y: f32[M, N]) {
      let p = pad(x, low = [0, 1], high = [0, 1], value = 1)
      let c: f32[M, N]
      c[i, j] = sum(k) p[i, k] * w[k, j]
      y[i, j] = max(c[i, j], 0)
    })");
  const poly::InContext own(layer.functions.front().context);
  return accepts([&] {
    for (const Schedule& schedule : text::parse_schedules("fuzz.tws", input)) {
      const std::string printed = print(schedule);
      if (print(text::parse_schedules("printed.tws", printed).at(0)) != printed)
        throw std::logic_error("this does not read back: " + printed);
      apply(schedule, layer.functions.front().kernel);
    }
  });
}

// Each line of the input becomes a pragma. A tab moves on to the inner loop.
bool pragmas(const std::string& input) {
  const size_t tab = std::min(input.find('\t'), input.size());
  const auto directives = [](const std::string& lines) {
    return "#pragma " + replaced(lines, "\n", "\n#pragma ") + "\n";
  };
  const std::string source = fmt::format(
      "#define T 8\nenum {{ U = 4 }};\n"
      "float f(int n, float A[n][n], float B[n][n]) {{\nfloat s = 0;\nint i, j;\n"
      "{}for (i = 0; i < n; i++)\n{}for (j = 0; j < n; j++)\nA[i][j] = s = B[j][i];\n"
      "return s;\n}}\n",
      directives(input.substr(0, tab)), directives(input.substr(tab)));
  bool is_accepted = false;
  const auto take = [&](const clang_c::Region& region) {
    is_accepted = region.lifted && accepts([&] {
                    apply(region.schedule.value_or(Schedule{}), region.lifted->kernel);
                  });
    return true;
  };
  std::vector<Diagnostic> diagnostics;
  return accepts([&] {
           clang_c::parse(
               "fuzz.c", source, {}, [&](const clang_c::Search& search) { search(0, 1, take); },
               diagnostics);
         }) &&
         is_accepted;
}

bool arrays(const std::string& input) {
  return accepts([&] {
    const harness::HostArray array = harness::parse_npy(input, "fuzz.npy");
    const harness::HostArray again = harness::parse_npy(harness::to_npy(array), "written.npy");
    if (again.type != array.type || again.shape != array.shape || again.bytes != array.bytes)
      throw std::logic_error("the array does not read back");
  });
}

// One word to a line. What is derived from a command must be a command again.
bool commands(const std::string& input) {
  Names words = {"cc"};
  std::istringstream lines(input);
  for (std::string line; std::getline(lines, line);) words.push_back(line);
  const driver::CompilerCommand command(words);
  std::map<std::string, std::string> copies;
  for (const std::string& file : command.sources())
    copies[file] = command.is_cxx(file) ? "copy.ii" : "copy.i";
  command.flag_against_rewriting();
  command.parse_flags("/build");
  command.plain_object();
  command.skips_vectorizer(false);
  for (const Names& derived : {command.bare(driver::CompilerCommand::Macros::Dropped),
                               command.with_preprocessed(copies)}) {
    if (derived.front() != "cc")
      throw std::logic_error("the compiler is lost: " + joined(derived, " "));
  }
  return !copies.empty();
}

// Nothing may take a line away, since the compiler's messages count them.
bool preprocessed(const std::string& input) {
  const launcher::Preprocessed source(input);
  const std::string& text = source.text();
  const std::string rest = source.for_compiler(source.without_own_pragmas().value_or(text));
  if (std::ranges::count(rest, '\n') < std::ranges::count(text, '\n'))
    throw std::logic_error("lines are lost");
  driver::LineCounter("fuzz.i", text).move_to(text.size());
  return source.may_have_regions();
}

// The file is taken to be the program's own, so that all of it is read.
bool weights_file(const std::string& input) {
  static const TemporaryDirectory folder;
  const std::string path = folder.path() / "fuzz.weights";
  write_file(path, input);
  const std::string checksum = input.substr(std::min(weights::kFormat.size(), input.size()), 16);
  return accepts([&] {
    if (weights::File(path, checksum).bytes() != input)
      throw std::logic_error("other bytes were read");
  });
}

}  // namespace

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all = {
      {"arrays", arrays},       {"commands", commands},         {"kernels", kernels},
      {"pragmas", pragmas},     {"preprocessed", preprocessed}, {"schedules", schedules},
      {"weights", weights_file}};
  return all;
}

}  // namespace tilewright::fuzz
