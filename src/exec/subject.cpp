#include "exec/subject.h"

#include <filesystem>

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

  std::string size(const std::string& name) const {
    return fmt::format("tilewright_sizes[{}]", position_of(kernel_.sizes, name));
  }

  std::string storage(const std::string& name) const {
    return fmt::format("tilewright_data[{}]",
                       kernel_.scalars.size() + position_of(kernel_.arguments, name));
  }

  void add_value(const Variable& variable) {
    const size_t scalar = position_of(mapped(kernel_.scalars, &Scalar::name), variable.name);
    std::string value = "0";
    if (scalar < kernel_.scalars.size())
      value = fmt::format("*({} *)tilewright_data[{}]", variable.c_type, scalar);
    pass(variable.c_type + " " + variable.spelling,
         contains(kernel_.sizes, variable.name) ? size(variable.name) : value);
  }

  void add_array(const Variable& variable) {
    std::string rows;
    for (const std::string& extent : variable.extents) {
      if (lifted_.declared_extents.contains(extent)) {
        rows += fmt::format("[{}]", lifted_.declared_extents.at(extent));
      } else {
        pass("long long tilewright_" + extent, size(extent));
        rows += fmt::format("[tilewright_{}]", extent);
      }
    }
    pass(fmt::format("{} (*{}{}){}", variable.c_type, variable.is_unaliased ? "restrict " : "",
                     variable.spelling, rows),
         storage(variable.name));
  }

  void add_reference(const Variable& variable) {
    pass(fmt::format("{} *tilewright_{}", variable.c_type, variable.name), storage(variable.name));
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
                   const clang_c::Lifted& lifted, const std::vector<driver::Version>& versions,
                   Names flags) {
  const auto file_with = [&](const std::string& definitions, const std::string& body) {
    return without_regions(source, {0, region.function.end}) +
           Wrapper(lifted).around(definitions, body) +
           without_regions(source, {region.function.end, source.text.size()});
  };
  const std::string body =
      source.text.substr(region.body.begin, region.body.end - region.body.begin);
  const driver::Addition addition = driver::Additions(source).add(lifted, versions);
  const std::string attempt =
      fmt::format("{}\n  tilewright_tiled = {};\n  if (!tilewright_tiled) {{\n{}}}",
                  joined(addition.pins, "\n"), joined(addition.calls, " || "), body);
  append(flags, {"-iquote", std::filesystem::absolute(source.file).parent_path().string()});
  return {lifted.kernel,
          region.location,
          lifted.declared_extents,
          flags,
          file_with("", body),
          file_with(addition.definitions, attempt),
          [file_with](const std::string& statement) { return file_with("", statement + ";"); }};
}

}  // namespace

std::vector<Subject> subjects_of(const driver::Program& program, const Names& compiler_flags) {
  std::vector<Subject> subjects;
  for (size_t index = 0; index < program.versions.size(); ++index) {
    const clang_c::Region& region = program.source.regions[index];
    if (!region.lifted || program.versions[index].empty()) continue;
    subjects.push_back(subject_of(program.source, region, *region.lifted, program.versions[index],
                                  compiler_flags));
  }
  return subjects;
}

}  // namespace tilewright::exec
