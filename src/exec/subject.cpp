#include "exec/subject.h"

#include <filesystem>

#include "codegen/functions.h"
#include "driver/splice.h"

namespace tilewright::exec {
namespace {

using clang_c::Variable;
using Role = Variable::Role;

constexpr std::string_view kWrapper = R"(
{definitions}
static __attribute__((__noinline__)) int tilewright_region({parameters}) {{
  int tilewright_tiled = 0;
{locals}{body}
{write_backs}  return tilewright_tiled;
}}

extern void omp_set_num_threads(int);

__attribute__((__visibility__("default"))) int tilewright_run(
    const long long *tilewright_sizes, void *const *tilewright_data, int tilewright_threads) {{
  omp_set_num_threads(tilewright_threads);
  return tilewright_region({arguments});
}}
)";

constexpr std::string_view kScratch = R"(
__attribute__((__visibility__("default"))) size_t tilewright_scratch(
    const long long *tilewright_sizes, int tilewright_threads) {{
  omp_set_num_threads(tilewright_threads);
  return {}_workspace_size({});
}}
)";

// What the entry passes for one of the kernel's inputs.
std::string input(const Kernel& kernel, const std::string& name) {
  if (contains(kernel.sizes, name))
    return fmt::format("tilewright_sizes[{}]", position_of(kernel.sizes, name));
  const size_t scalar = position_of(mapped(kernel.scalars, &Scalar::name), name);
  if (scalar < kernel.scalars.size())
    return fmt::format("*({} *)tilewright_data[{}]", kernel.scalars[scalar].type.c_name(), scalar);
  if (!contains(kernel.arguments, name)) return "0";
  return fmt::format("tilewright_data[{}]", scalar + position_of(kernel.arguments, name));
}

// Declares the region's variables again, around a copy of it that follows its function. There the
// file's macros, types and functions mean what they meant in the region.
class Wrapper {
 public:
  explicit Wrapper(const clang_c::Lifted& lifted) : lifted_(lifted), kernel_(lifted.kernel) {
    for (const Variable& variable : lifted.variables) {
      if (variable.role == Role::Temporary && !variable.value.empty())
        pass(variable.c_type + " " + variable.spelling, first_value(variable));
    }
    for (const Variable& variable : lifted.variables) {
      if (variable.role == Role::Array) add_array(variable);
      if (variable.role == Role::Reference) add_reference(variable);
      if (variable.role == Role::Temporary && variable.value.empty())
        locals_ += fmt::format("  {} {};\n", variable.c_type, variable.spelling);
    }
  }

  std::string around(const std::string& definitions, const std::string& body) const {
    return fmt::format(kWrapper, fmt::arg("definitions", definitions), fmt::arg("body", body),
                       fmt::arg("parameters", parameters_.empty() ? "void" : joined(parameters_)),
                       fmt::arg("arguments", joined(arguments_)), fmt::arg("locals", locals_),
                       fmt::arg("write_backs", write_backs_));
  }

 private:
  void pass(const std::string& parameter, const std::string& argument) {
    parameters_.push_back(parameter);
    arguments_.push_back(argument);
  }

  std::string first_value(const Variable& variable) const {
    const auto fixed = lifted_.fixed_sizes.find(variable.value);
    return fixed == lifted_.fixed_sizes.end() ? input(kernel_, variable.value)
                                              : std::to_string(fixed->second);
  }

  void add_array(const Variable& variable) {
    std::string rows;
    for (const std::string& extent : variable.extents) {
      if (lifted_.fixed_sizes.contains(extent)) {
        rows += fmt::format("[{}]", lifted_.fixed_sizes.at(extent));
      } else {
        pass("long long tilewright_" + extent, input(kernel_, extent));
        rows += fmt::format("[tilewright_{}]", extent);
      }
    }
    pass(fmt::format("{} (*{}{}){}", variable.c_type, variable.is_unaliased ? "restrict " : "",
                     variable.spelling, rows),
         input(kernel_, variable.name));
  }

  void add_reference(const Variable& variable) {
    pass(fmt::format("{} *tilewright_{}", variable.c_type, variable.name),
         input(kernel_, variable.name));
    if (variable.value.empty()) {
      locals_ += fmt::format("  {} {} = *tilewright_{};\n", variable.c_type, variable.spelling,
                             variable.name);
    } else {
      pass(variable.c_type + " " + variable.spelling, first_value(variable));
    }
    write_backs_ += fmt::format("  *tilewright_{} = {};\n", variable.name, variable.spelling);
  }

  const clang_c::Lifted& lifted_;
  const Kernel& kernel_;
  Names parameters_;
  Names arguments_;
  std::string locals_;
  std::string write_backs_;
};

// The file's own copies of its regions never run here, and can take a compiler long.
std::string without_regions(const driver::Translation& translation, clang_c::Extent part) {
  const std::string& source = translation.c_source().text;
  std::string text;
  for (const driver::Finding& finding : translation.findings) {
    const clang_c::Extent whole = finding.region.placement.whole;
    if (finding.versions.empty() || whole.begin < part.begin || whole.end > part.end) continue;
    text += source.substr(part.begin, whole.begin - part.begin) + ";\n";
    part.begin = whole.end;
  }
  return text + source.substr(part.begin, part.end - part.begin);
}

Subject subject_of(const driver::Translation& translation, const clang_c::Region& region,
                   const clang_c::Lifted& lifted, const codegen::Versions& versions, Names flags) {
  const clang_c::Source& source = translation.c_source();
  const auto file_with = [&](const std::string& definitions, const std::string& body) {
    const size_t end = region.placement.function.end;
    return without_regions(translation, {0, end}) + Wrapper(lifted).around(definitions, body) +
           without_regions(translation, {end, source.text.size()});
  };
  const std::string body = driver::body_of(source, region);
  codegen::Linker linker(source.identifiers, source.macros);
  const driver::Addition addition = driver::addition_for(lifted, versions, linker);
  const std::string attempt =
      fmt::format("{}\n  tilewright_tiled = !({});\n  if (!tilewright_tiled) {{\n{}}}",
                  joined(addition.pins, "\n"), addition.failure, body);
  append(flags, {"-iquote", std::filesystem::absolute(source.file).parent_path().string()});
  return {lifted.kernel,
          region.location,
          lifted.fixed_sizes,
          flags,
          file_with("", body),
          file_with(addition.definitions, attempt),
          [file_with](const std::string& statement) { return file_with("", statement + ";"); }};
}

std::string function_source(const Kernel& kernel, const std::string& definitions,
                            const std::string& body) {
  const Names parameters = mapped(
      kernel.parameters, [&](const Parameter& own) { return codegen::declarator(kernel, own); });
  const Names arguments =
      mapped(kernel.parameters, [&](const Parameter& own) { return input(kernel, own.name); });
  return fmt::format(kWrapper, fmt::arg("definitions", definitions), fmt::arg("body", body),
                     fmt::arg("parameters", joined(parameters)),
                     fmt::arg("arguments", joined(arguments)), fmt::arg("locals", ""),
                     fmt::arg("write_backs", ""));
}

// Under a name of the harness's, since a parameter may have the function's own.
std::string function_source(codegen::Versions versions) {
  Kernel& kernel = versions.back().kernel;
  kernel.function_name = "tilewright_function";
  const std::string call = fmt::format("  tilewright_tiled = {}({}) == 0;", kernel.function_name,
                                       joined(mapped(kernel.parameters, &Parameter::name)));
  std::string source = function_source(kernel, codegen::print_functions({versions}), call);
  if (!codegen::has_workspace(versions)) return source;
  const Names sizes = mapped(filtered(kernel.parameters, &Parameter::is_integer),
                             [&](const Parameter& own) { return input(kernel, own.name); });
  return source + fmt::format(kScratch, kernel.function_name, joined(sizes));
}

// A function's original is its ops in plain loops, and with the parameters that its schedule adds.
Subject subject_of(const driver::Function& function, const Names& flags) {
  const codegen::Versions& versions = function.versions;
  Schedule plain{function.kernel.name};
  plain.steps = filtered(versions.back().schedule.steps,
                         [](const Step& step) { return step.call.text == "select_tile"; });
  const codegen::Version original =
      driver::make_variants(function.kernel, {}, {.schedules = {plain}}).front();
  Kernel kernel = original.kernel;
  kernel.assumptions = versions.back().kernel.assumptions;
  kernel.requirements = versions.back().kernel.requirements;
  return {kernel,
          function.location,
          {},
          flags,
          function_source({original}),
          function_source(versions),
          [kernel](const std::string& statement) {
            return function_source(kernel, "#include <stdint.h>", statement + ";");
          }};
}

}  // namespace

std::vector<Subject> subjects_of(const driver::Translation& translation,
                                 const Names& compiler_flags) {
  std::vector<Subject> subjects;
  const auto allow_as_in = [&](const Kernel& optimized) {
    subjects.back().kernel.reassociates = optimized.reassociates;
    subjects.back().kernel.approximates = optimized.approximates;
  };
  for (const driver::Function& function : translation.functions) {
    subjects.push_back(subject_of(function, compiler_flags));
    allow_as_in(function.versions.front().kernel);
  }
  for (const auto& [region, versions, has_nothing_to_gain, context] : translation.findings) {
    if (!region.lifted || versions.empty() || !region.lifted->has_plain_variables) continue;
    subjects.push_back(subject_of(translation, region, *region.lifted, versions, compiler_flags));
    subjects.back().context = context;
    allow_as_in(versions.front().kernel);
  }
  return subjects;
}

}  // namespace tilewright::exec
