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
      if (variable.role == Role::Value) add_value(variable);
    }
    for (const Variable& variable : lifted.variables) {
      if (variable.role == Role::Array) add_array(variable);
      if (variable.role == Role::Reference) add_reference(variable);
      if (variable.role == Role::Temporary)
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

  void add_value(const Variable& variable) {
    pass(variable.c_type + " " + variable.spelling, input(kernel_, variable.name));
  }

  void add_array(const Variable& variable) {
    std::string rows;
    for (const std::string& extent : variable.extents) {
      if (lifted_.declared_extents.contains(extent)) {
        rows += fmt::format("[{}]", lifted_.declared_extents.at(extent));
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
    locals_ += fmt::format("  {} {} = *tilewright_{};\n", variable.c_type, variable.spelling,
                           variable.name);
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
std::string without_regions(const clang_c::Source& source, clang_c::Extent part) {
  std::string text;
  for (const clang_c::Region& region : source.regions) {
    if (!region.lifted || region.marked.begin < part.begin || region.marked.end > part.end)
      continue;
    text += source.text.substr(part.begin, region.marked.begin - part.begin) + ";\n";
    part.begin = region.marked.end;
  }
  return text + source.text.substr(part.begin, part.end - part.begin);
}

Subject subject_of(const clang_c::Source& source, const clang_c::Region& region,
                   const clang_c::Lifted& lifted, const codegen::Versions& versions, Names flags) {
  const auto file_with = [&](const std::string& definitions, const std::string& body) {
    return without_regions(source, {0, region.function.end}) +
           Wrapper(lifted).around(definitions, body) +
           without_regions(source, {region.function.end, source.text.size()});
  };
  const std::string body =
      source.text.substr(region.body.begin, region.body.end - region.body.begin);
  codegen::Linker linker(source.identifiers, source.macros);
  const driver::Addition addition = driver::addition_for(lifted, versions, linker);
  const std::string attempt =
      fmt::format("{}\n  tilewright_tiled = !({});\n  if (!tilewright_tiled) {{\n{}}}",
                  joined(addition.pins, "\n"), addition.failure, body);
  append(flags, {"-iquote", std::filesystem::absolute(source.file).parent_path().string()});
  return {lifted.kernel,
          region.location,
          lifted.declared_extents,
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
  Kernel& kernel = versions.front().kernel;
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
Subject subject_of(const driver::Function& function, const codegen::Versions& versions,
                   const Names& flags) {
  Schedule plain{function.kernel.name};
  plain.steps = filtered(versions.front().schedule.steps,
                         [](const Step& step) { return step.call.text == "select_tile"; });
  NameTable names;
  const codegen::Version original =
      driver::make_version(function.kernel, {}, {.schedules = {plain}}, names);
  Kernel kernel = original.kernel;
  kernel.assumptions = versions.front().kernel.assumptions;
  kernel.requirements = versions.front().kernel.requirements;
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
  for (size_t index = 0; index < translation.versions.size(); ++index) {
    const codegen::Versions& versions = translation.versions[index];
    if (!translation.source) {
      subjects.push_back(subject_of(translation.functions[index], versions, compiler_flags));
    } else if (const clang_c::Region& region = translation.source->regions[index];
               region.lifted && !versions.empty()) {
      subjects.push_back(
          subject_of(*translation.source, region, *region.lifted, versions, compiler_flags));
    }
    if (!versions.empty())
      subjects.back().kernel.reassociates = versions.front().kernel.reassociates;
  }
  return subjects;
}

}  // namespace tilewright::exec
