// Program::load: from a program's C to code in this process.
#include <dlfcn.h>

#include "api/attempt.h"
#include "api/cache.h"
#include "api/loaded.h"
#include "api/state.h"
#include "codegen/link/functions.h"
#include "support/cache.h"
#include "support/compilers.h"
#include "support/files.h"
#include "support/subprocess.h"

namespace tilewright {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCompilerOption = "LoadOptions::compiler";

constexpr std::string_view kEntry = R"(
#ifdef _OPENMP
extern int omp_get_max_threads(void);
extern void omp_set_num_threads(int);
#else
#define omp_get_max_threads() 1
#define omp_set_num_threads(count) (void)(count)
#endif

int {0}_by_address(void *const *{0}_values, int {0}_threads) {{
  const int {0}_before = omp_get_max_threads();
  if ({0}_threads > 0) omp_set_num_threads({0}_threads);
  const int {0}_status = {0}({1});
  if ({0}_threads > 0) omp_set_num_threads({0}_before);
  return {0}_status;
}}
)";

std::string source_with_entry(const codegen::Versions& versions) {
  const Kernel& kernel = versions.back().kernel;
  Names arguments;
  for (const Parameter& parameter : public_parameters(kernel)) {
    const std::string declarator = codegen::declarator(kernel, parameter);
    arguments.push_back(fmt::format("*({} *){}_values[{}]",
                                    declarator.substr(0, declarator.size() - parameter.name.size()),
                                    kernel.function_name, arguments.size()));
  }
  if (!kernel.stored.empty())
    arguments.insert(arguments.begin(),
                     fmt::format("{}_values[{}]", kernel.function_name, arguments.size()));
  return codegen::print_functions({versions}) +
         fmt::format(kEntry, kernel.function_name, joined(arguments));
}

// Under a named level, the cache can serve each machine that has the target.
Names command_for(const driver::Options& options, const Names& compiler) {
  if (compiler.empty()) fail("the compiler's command is empty");
  if (std::ranges::none_of(options.machines, runs_here))
    fail("this CPU cannot run code for the target '{}'", options.machines.back().name);
  Names command = compiler;
  const std::string least = options.machines.back().facts->architecture;
  const bool has_march = std::ranges::any_of(
      compiler, [](const std::string& own) { return own.starts_with("-march="); });
  if (!least.empty() && !has_march) command.emplace_back("-march=" + least);
  return command;
}

std::string output_of(Names command, const Names& flags, const std::string& source) {
  append(command, {"-w", "-"});
  append(command, flags);
  const Outcome outcome = run_compiler(command, source, kCompilerOption);
  if (outcome.status != 0)
    fail("'{}' cannot build the code:\n{}", joined(program_of(command), " "), outcome.err);
  return outcome.out;
}

std::shared_ptr<void> cached(const LoadOptions& options, const Names& command, Names key,
                             const std::function<std::string()>& source,
                             const Names& libraries = {}) {
  append(key, command);
  key.push_back(identity_of_compiler(command, kCompilerOption));
  // That flag means another thing on each machine that shares the cache.
  if (contains(command, "-march=native")) key.push_back(output_of(command, {"-dM", "-E"}, ""));
  return load_cached(options.cache, key, [&](const fs::path& library) {
    Names flags = {"-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", library, "-lm"};
    append(flags, libraries);
    output_of(command, flags, source());
  });
}

// All that decides a kernel's C, which takes far longer to write than to load. Empty where that
// includes an op from outside, or this library's own file cannot be told from another build's.
Names recipe_of(const Program::State& state, const std::string& kernel) {
  const std::string build = build_of(reinterpret_cast<void*>(&recipe_of));
  if (build.empty() || !state.options.ops.empty()) return {};
  Names recipe = {
      state.text, kernel,
      fmt::format("{} {} {}", build, state.options.reassociate, state.options.approximate)};
  for (const Machine& machine : state.options.machines) {
    recipe.push_back(fmt::format("{} {} {} {} {} {} {}", static_cast<int>(machine.choices.plan),
                                 machine.choices.starts_threads, machine.name, machine.vector_bytes,
                                 machine.vector_registers, machine.l1_bytes, machine.l2_bytes));
  }
  for (const Schedule& schedule : state.options.schedules) {
    if (schedule.kernel == kernel || schedule.kernel.starts_with(kernel + "."))
      recipe.push_back(print(schedule));
  }
  return recipe;
}

Function load_kernel(Program::State& state, const std::string& name, const LoadOptions& options) {
  const Program::State::Part part = state.part(name);
  const poly::InContext in_context(part.context);
  const Kernel* kernel = nullptr;
  poly::within_budget([&] { kernel = &state.schedulers_of(part).back().kernel(); });
  const auto source = [&] {
    driver::complete(state.translation, state.options, kernel->name);
    return source_with_entry(
        state.translation.functions.at(position_of(state.names(), kernel->name)).versions);
  };
  Names command = command_for(state.options, options.compiler);
  append(command, {"-x", "c"});
  const Names recipe = recipe_of(state, kernel->name);
  const auto loaded = std::make_shared<Function::State>(*kernel);
  loaded->library = cached(options, command, recipe.empty() ? Names{source()} : recipe, source);
  loaded->address = dlsym(loaded->library.get(), kernel->function_name.c_str());
  loaded->entry = reinterpret_cast<decltype(loaded->entry)>(
      dlsym(loaded->library.get(), (kernel->function_name + "_by_address").c_str()));
  if (loaded->entry == nullptr) fail("the compiler's flags hide the kernel '{}'", kernel->name);
  return Function(loaded);
}

// The key is the file with its headers in it.
Function load_from_c(Program::State& state, const std::string& name, const LoadOptions& options) {
  driver::complete(state.translation, state.options);
  Names command = command_for(state.options, options.compiler);
  append(command, state.options.compiler_flags);
  append(command, {"-iquote", fs::absolute(state.translation.c_source().file).parent_path()});
  const bool is_cxx = state.translation.c_source().is_cxx;
  append(command, {"-x", is_cxx ? "c++" : "c"});
  const std::string source = driver::print_c(state.translation);
  const std::string symbol = name.empty() ? state.part("").kernel->name : name;
  const auto loaded = std::make_shared<Function::State>();
  // Clang takes this for the library that -stdlib names.
  const Names libraries = is_cxx ? Names{"-lstdc++"} : Names{};
  loaded->library = cached(
      options, command, {output_of(command, {"-E"}, source)},
      [&]() -> const std::string& { return source; }, libraries);
  loaded->address = dlsym(loaded->library.get(), symbol.c_str());
  if (loaded->address == nullptr)
    fail("the file has no {} function '{}'", is_cxx ? "extern \"C\"" : "external", symbol);
  return Function(loaded);
}

}  // namespace

Result<Function> Program::load(const std::string& name, const LoadOptions& options) const {
  return attempt([&] {
    const std::scoped_lock lock(state_->mutex);
    return (state_->translation.source ? load_from_c : load_kernel)(*state_, name, options);
  });
}

}  // namespace tilewright
