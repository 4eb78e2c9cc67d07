// Random functions and scripts, against MLIR's own lowering to loops.
#include <regex>

#include "generated/mlir_functions.h"
#include "generated/trial.h"
#include "ir/kernel/sizes.h"

namespace tilewright::generated {
namespace {

// A memref's descriptor is two addresses, an offset, the extents and the strides.
constexpr const char* kMlirHelpers = R"(
static float *random_reals(long count, unsigned seed) {
  static const float special[] = {0.0f, -0.0f, 1.0f, __builtin_inff(), __builtin_nanf(""), 2.5f};
  float *reals = __builtin_malloc((size_t)count * sizeof(float) + 1);
  for (long index = 0; index < count; index++) {
    seed = seed * 1664525u + 1013904223u;
    const unsigned kind = (seed >> 8) % 400;
    reals[index] = kind < 6 ? special[kind] : (float)(seed >> 20) / 1024 - 2;
  }
  return reals;
}

static void print_reals(const float *reals, long count) {
  for (long index = 0; index < count; index++)
    __builtin_printf("%a ", reals[index] == reals[index] ? reals[index] : 1e300);
  __builtin_printf("\n");
}
)";

std::vector<Program> draw_functions(const std::vector<unsigned>& seeds, const Setup& setup,
                                    Tally& /*tally*/) {
  return mapped(seeds, [&](unsigned seed) {
    Program program = random_mlir_function(seed);
    // The reference runs on the host, and ARM's C library rounds tanh otherwise.
    if (contains(setup.runner, "qemu-aarch64"))
      program.text = replaced(program.text, "math.tanh", "math.absf");
    return program;
  });
}

void run_llvm_tool(const std::string& tool, const Names& arguments) {
  Names command = {TILEWRIGHT_MLIR_TOOLS "/" + tool};
  append(command, arguments);
  const Outcome outcome = run_command(command);
  if (outcome.status != 0) fail("{}: {}", tool, outcome.err);
}

// Gives the object file.
std::string lowered_by_mlir(const Trial& trial, const std::string& file) {
  const std::string object = trial.write("reference.o", "");
  const std::string bufferize =
      "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops "
      "copy-before-write function-boundary-type-conversion=identity-layout-map";
  run_llvm_tool("mlir-opt",
                {file, "-o", object + ".mlir", "--convert-elementwise-to-linalg",
                 "--convert-tensor-to-linalg", "--empty-tensor-to-alloc-tensor", bufferize,
                 "--convert-bufferization-to-memref", "--convert-linalg-to-loops",
                 "--expand-strided-metadata", "--lower-affine", "--convert-math-to-llvm",
                 "--convert-math-to-libm", "--convert-arith-to-llvm", "--convert-scf-to-cf",
                 "--convert-to-llvm", "--reconcile-unrealized-casts"});
  run_llvm_tool("mlir-translate", {"--mlir-to-llvmir", object + ".mlir", "-o", object + ".ll"});
  run_llvm_tool("llc",
                {"-O0", "-filetype=obj", "-relocation-model=pic", object + ".ll", "-o", object});
  return object;
}

// The same call of one function, in both programs.
class MlirCall {
 public:
  MlirCall(const Program& program, const Kernel& kernel) : program_(program), kernel_(kernel) {
    const std::regex setting(R"((arg\d_dim\d)=(\d+))");
    const std::string comment = program.text.substr(0, program.text.find('\n'));
    for (std::sregex_iterator own(comment.begin(), comment.end(), setting), end; own != end; ++own)
      sizes_[own->str(1)] = std::stoi(own->str(2));
    derive_sizes(kernel, sizes_);
  }

  std::string reference() const {
    const Extents shape = shape_of("arg0");
    Extents strides(shape.size(), 1);
    for (size_t axis = shape.size() - 1; axis-- > 0;)
      strides[axis] = strides[axis + 1] * shape[axis + 1];
    return fmt::format(
        "  {{\n{0}    long x[] = {{(long)a, (long)a, 0, {1}, {2}}}, y[] = {{(long)b, (long)b, 0, "
        "{1}, {2}}}, z[32];\n"
        "    extern void _mlir_ciface_{3}(long *, long *, long *);\n    _mlir_ciface_{3}(z, x, "
        "y);\n"
        "    long count = 1;\n    for (int axis = 0; axis < {4}; axis++) count *= z[3 + axis];\n"
        "    print_reals((float *)z[1] + z[2], count);\n  }}\n",
        start(), fmt::join(shape, ", "), fmt::join(strides, ", "), program_.name(),
        shape_of("result0").size());
  }

  std::string optimized() const {
    Names arguments =
        mapped(filtered(kernel_.parameters, &Parameter::is_integer),
               [&](const Parameter& own) { return std::to_string(sizes_.at(own.name)); });
    append(arguments, {"a", "b", "c"});
    if (!kernel_.stored.empty()) arguments.insert(arguments.begin(), "weights");
    return fmt::format(
        "  {{\n{0}    float *c = random_reals({1}, 3);\n    void *weights = {2};\n"
        "    if ({3}({4}) != 0) __builtin_abort();\n    print_reals(c, {1});\n"
        "    __builtin_free(a), __builtin_free(b), __builtin_free(c), __builtin_free(weights);\n  "
        "}}\n",
        start(), count_of("result0"),
        kernel_.stored.empty() ? "NULL" : kernel_.name + "_load_weights(\"weights\", NULL)",
        kernel_.name, joined(arguments));
  }

 private:
  using Extents = std::vector<int64_t>;

  Extents shape_of(const std::string& tensor) const {
    return mapped(kernel_.tensors.at(tensor).shape(),
                  [&](const Index& own) { return evaluate(own, sizes_); });
  }
  int64_t count_of(const std::string& tensor) const {
    return evaluate(kernel_.tensors.at(tensor).bytes(), sizes_) / kFloat.bytes();
  }

  std::string start() const {
    return fmt::format(
        "    announce(\"{0}\", {1});\n    float *a = random_reals({2}, 1), *b = random_reals({2}, "
        "2);\n",
        program_.name(), 1 + (program_.seed % 4), count_of("arg0"));
  }

  const Program& program_;
  const Kernel& kernel_;
  Sizes sizes_;
};

std::optional<Fault> run_functions(const std::vector<Program>& programs, const Setup& setup,
                                   Tally& tally) {
  Trial trial;
  const std::string file = trial.write("random.mlir", joined(mapped(programs, &Program::text), ""));
  const std::string object = lowered_by_mlir(trial, file);
  const std::string script = trial.write(
      "script.mlir",
      fill("!op = !transform.any_op\nmodule attributes {transform.with_named_sequence} {\n"
           "transform.named_sequence @__transform_main(%root: !op) {\n$0transform.yield\n}\n}\n",
           {joined(mapped(programs, &Program::schedule), "")}));
  driver::Options options = options_for({}, setup);
  std::vector<Diagnostic> diagnostics;
  constexpr int64_t kPanelBytes = 64;
  const auto mlir = driver::translate_mlir(
      {file, file, script, script, "", setup.target, false, kPanelBytes}, "", diagnostics);
  if (!mlir) throw Error(render(diagnostics.back()));
  tally["steps refused"] +=
      std::ranges::count(diagnostics, Severity::Warning, &Diagnostic::severity);
  driver::Translation translation;
  try {
    translation = driver::read_functions(file, *mlir, options, diagnostics);
    driver::complete(translation, options);
  } catch (const Error& error) {
    return Fault{Fault::Stage::Tilewright, render(error.diagnostic())};
  }
  std::string reference;
  std::string optimized;
  for (size_t place = 0; place < programs.size(); ++place) {
    driver::Function& function = translation.functions.at(place);
    const poly::InContext own(function.context);
    trial.trace(function.kernel.name, function.versions, tally);
    const MlirCall call(programs[place], function.kernel);
    reference += call.reference();
    optimized += call.optimized();
    tally["programs with weights"] += function.kernel.stored.empty() ? 0 : 1;
  }
  if (mlir->weights) trial.write("weights", std::string(mlir->weights->bytes()));
  const auto whole = [](const std::string& calls) {
    return kMlirHelpers + ("void run_all(void) {\n" + calls + "}\n");
  };
  const std::string libraries = TILEWRIGHT_MLIR_TOOLS "/../lib";
  const auto expected =
      trial.run({.compiler = {"gcc"}},
                {trial.write("reference.c", whole(reference)), object, "-L" + libraries,
                 "-Wl,-rpath," + libraries, "-lmlir_c_runner_utils"});
  if (const auto* fault = std::get_if<Fault>(&expected))
    throw Error("the reference failed: " + fault->detail);
  const auto found =
      trial.run(setup, {"-Wall", "-Wextra", "-Werror",
                        trial.write("tiled.c", driver::print_c(translation) + whole(optimized))});
  if (const auto* fault = std::get_if<Fault>(&found)) return *fault;
  trial.count_paths(tally);
  const auto& [ours, theirs] =
      std::tie(std::get<std::string>(found), std::get<std::string>(expected));
  if (ours == theirs) return std::nullopt;
  constexpr size_t kShown = 60;
  const size_t at =
      ours.find_last_of(" \n", std::ranges::mismatch(ours, theirs).in1 - ours.begin()) + 1;
  return Fault{Fault::Stage::Result,
               fmt::format("{}, where MLIR gives {}", ours.substr(at, kShown),
                           theirs.substr(std::min(at, theirs.size()), kShown))};
}

}  // namespace

const Language& mlir_language() {
  static const Language language{".mlir", draw_functions, run_functions};
  return language;
}

}  // namespace tilewright::generated
