// tilewright-mlir, which translates MLIR into the tensor language for the library. It is a program
// of its own because two versions of LLVM cannot share a process, and a host may have one already.
#include <iostream>

#include "driver/mlir.h"
#include "frontend/mlir/graph/passes.h"
#include "frontend/mlir/script/script.h"
#include "support/error.h"

namespace tilewright::from_mlir {
namespace {

using driver::MlirRequest;
using graph::Lines;

class Translator {
 public:
  explicit Translator(MlirRequest request)
      : request_(std::move(request)), source_(*context_, request_.path, request_.file) {
    if (request_.script_path.empty()) return;
    const Source& script = beside_.emplace(*context_, request_.script_path, request_.script_file);
    if (script_in(script) == nullptr)
      fail_at({request_.script_file},
              "the file has no 'transform.named_sequence @__transform_main'");
  }

  void run(std::vector<Diagnostic>& diagnostics) {
    NameTable names;
    const std::vector<mlir::Operation*> chosen = chosen_functions(source_, request_.kernel);
    for (mlir::Operation* op : chosen)
      shared_.functions.kernels.push_back(mlir::SymbolTable::getSymbolName(op).str());
    for (mlir::Operation* op : chosen) {
      try {
        Function function = read_function(source_, op);
        function.graph.name = names.fresh(function.graph.name);
        add(op, function, diagnostics);
      } catch (const Error& error) {
        throw Error(
            error.what() + std::string(chosen.size() > 1
                                           ? "; --kernel takes just one of the file's functions"
                                           : ""),
            error.placed(source_.locate(op->getLoc())).location());
      }
    }
  }

  void print(std::ostream& out) const {
    for (const graph::Line& line : graph::whole_file(shared_, lines_))
      driver::print_line(out, line.text, line.location);
    if (shared_.weights.is_empty()) return;
    driver::announce_weights(out, shared_.weights.checksum());
    shared_.weights.write(out);
  }

 private:
  // A script speaks of the ops as they stand, so only without one may they be joined and
  // rearranged.
  void add(mlir::Operation* op, Function& function, std::vector<Diagnostic>& diagnostics) {
    graph::Graph& graph = function.graph;
    graph::remove_unused(graph);
    if (request_.reassociate) graph::relax_extremes(graph);
    const Lines steps = steps_for(op, function, diagnostics);
    if (steps.empty()) graph::optimize(graph, {request_.reassociate, request_.panel_bytes});
    if (!lines_.empty()) lines_.emplace_back();
    append(lines_, graph::write_kernel(graph, shared_).lines);
    if (steps.empty()) return;
    append(lines_, {{}, {fmt::format("schedule {} {{", graph.name), steps.front().location}});
    append(lines_, steps);
    lines_.push_back({"}", steps.back().location});
  }

  Lines steps_for(mlir::Operation* op, const Function& function,
                  std::vector<Diagnostic>& diagnostics) const {
    const Source& script = beside_ ? *beside_ : source_;
    if (script_in(script) == nullptr) return {};
    graph::Shared alone{{.kernels = shared_.functions.kernels}};
    const graph::WrittenKernel kernel = graph::write_kernel(function.graph, alone);
    const std::string text =
        driver::weights_line("", weights::Checksum().text()) +
        joined(mapped(graph::whole_file(alone, kernel.lines), &graph::Line::text), "\n");
    Result<Program> program =
        Program::parse(text, {.target = request_.target, .reassociate = request_.reassociate});
    // The library will find the same fault, and say where it lies.
    if (!program) return {};
    return schedule_of(script, {source_, op, function, kernel, *program}, diagnostics);
  }

  MlirRequest request_;
  std::unique_ptr<mlir::MLIRContext> context_ = new_context();
  Source source_;
  std::optional<Source> beside_;
  graph::Shared shared_;
  Lines lines_;
};

}  // namespace
}  // namespace tilewright::from_mlir

int main(int count, char** arguments) {
  using namespace tilewright;  // NOLINT(google-build-using-namespace)
  const auto request = driver::MlirRequest::from_words({arguments + 1, arguments + count});
  if (!request) {
    std::cerr << "This program serves Tilewright " TILEWRIGHT_VERSION
                 ". Run 'tilewright compile FILE.mlir --emit tw' to see what it writes.\n";
    return 2;
  }
  std::ios::sync_with_stdio(false);
  std::vector<Diagnostic> diagnostics;
  std::optional<from_mlir::Translator> translator;
  try {
    translator.emplace(*request).run(diagnostics);
  } catch (const std::exception& fault) {
    diagnostics.push_back(diagnostic_for(fault));
    translator.reset();
  }
  for (const Diagnostic& own : diagnostics) driver::print_diagnostic(std::cout, own);
  if (translator) translator->print(std::cout);
  return std::cout.flush() ? 0 : 1;
}
