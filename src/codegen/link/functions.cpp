#include "codegen/link/functions.h"

#include "codegen/entry/guards.h"
#include "support/error.h"

namespace tilewright::codegen {
namespace {

constexpr const char* kIncludes = "#include <stddef.h>\n#include <stdint.h>\n\n";

constexpr const char* kStatuses =
    R"(/* Each kernel returns 0, or one of these before it has written anything:
 *   1  a size, stride or index argument is out of range
 *   2  there is not enough memory, or the workspace is too small
 *   3  a result overlaps another tensor
 *   4  this CPU lacks the instructions that the kernel was made for
 */

)";

// The public functions of one kernel.
class Entries {
 public:
  explicit Entries(const Versions& versions)
      : versions_(versions), kernel_(versions.back().kernel) {
    NameTable names = kernel_.names;
    workspace_ = names.fresh("workspace");
    bytes_ = names.fresh("workspace_bytes");
    status_ = names.fresh("status");
  }

  // Without bodies, unless the names of the versions' entries are given.
  std::vector<c::Function> functions(const Names& entries = {}) const {
    const std::string& name = kernel_.function_name;
    const Names all =
        mapped(kernel_.parameters, [&](const Parameter& own) { return declarator(kernel_, own); });
    std::vector<c::Function> functions = {
        {description(), "int " + name, all, run(entries, "NULL", "NULL")}};
    if (!has_workspace(versions_)) return functions;
    const Names sizes = mapped(filtered(kernel_.parameters, &Parameter::is_integer),
                               [&](const Parameter& own) { return declarator(kernel_, own); });
    functions.push_back(
        {"The scratch memory for these sizes and OpenMP's current thread count, or 0 for bad "
         "sizes.",
         "size_t " + name + "_workspace_size", sizes, measure(entries)});
    functions.push_back(
        {"Like " + name + ", but allocates nothing. The workspace needs no alignment.",
         "int " + name + "_with_workspace", all, run(entries, workspace_, "&" + bytes_)});
    append(functions.back().parameters, {"void *" + workspace_, "size_t " + bytes_});
    functions.back().body.insert(functions.back().body.begin(),
                                 give_up_if(c::unary("!", {workspace_}), Status::NoMemory));
    return functions;
  }

 private:
  std::string description() const {
    const Names tensors = mapped(
        filtered(kernel_.parameters, &Parameter::is_tensor), [&](const Parameter& parameter) {
          return fmt::format(
              "{}[{}]", parameter.name,
              joined(mapped(kernel_.tensors.at(parameter.name).shape(), [&](const Index& extent) {
                return extent.substitute(kernel_.derived_sizes).text();
              })));
        });
    return "Tensors: " + joined(tensors) + ".";
  }

  std::string call(const std::string& entry, const Version& version, const Names& absent,
                   const Names& workspace) const {
    Names arguments = mapped(version.code.parameters, [&](const std::string& name) {
      return contains(absent, name) ? "0" : name;
    });
    if (version.code.takes_workspace) append(arguments, workspace);
    return fmt::format("{}({})", entry, joined(arguments));
  }

  c::Body mark_unused(const std::vector<Parameter>& parameters) const {
    c::Body body;
    for (const Parameter& parameter : parameters) {
      if (!contains(versions_.back().code.parameters, parameter.name))
        body.push_back({{"(void)" + parameter.name + ";"}});
    }
    return body;
  }

  c::Body run(const Names& entries, const std::string& workspace, const std::string& bytes) const {
    c::Body body = mark_unused(kernel_.parameters);
    for (size_t index = 0; index < entries.size(); ++index) {
      const std::string attempt = call(entries[index], versions_[index], {}, {workspace, bytes});
      if (index + 1 == entries.size()) {
        body.push_back({{"return " + attempt + ";"}});
      } else {
        body.push_back({{fmt::format("{}{} = {};", index == 0 ? "int " : "", status_, attempt)}});
        body.push_back({{fmt::format("if ({0} != {1}) return {0};", status_,
                                     static_cast<int>(Status::WrongCpu))}});
      }
    }
    return body;
  }

  // A version without scratch memory could not be asked without running it.
  c::Body measure(const Names& entries) const {
    c::Body body = mark_unused(filtered(kernel_.parameters, &Parameter::is_integer));
    body.push_back({{fmt::format("size_t {} = 0;", bytes_)}});
    const Names absent =
        mapped(filtered(kernel_.parameters, std::not_fn(&Parameter::is_integer)), &Parameter::name);
    for (size_t index = 0; index < entries.size(); ++index) {
      if (!versions_[index].code.takes_workspace) continue;
      body.push_back({{fmt::format(
          "if ({} == 0) return {};",
          call(entries[index], versions_[index], absent, {"NULL", "&" + bytes_}), bytes_)}});
    }
    body.push_back({{"return 0;"}});
    return body;
  }

  const Versions& versions_;
  const Kernel& kernel_;
  std::string workspace_;
  std::string bytes_;
  std::string status_;
};

std::set<std::string> public_names(const std::vector<Versions>& kernels) {
  std::set<std::string> names;
  for (const Versions& versions : kernels) {
    for (const c::Function& function : Entries(versions).functions()) {
      const std::string name = function.head.substr(function.head.find(' ') + 1);
      if (!names.insert(name).second)
        fail("two kernels would define the function '{}'; rename one", name);
    }
  }
  return names;
}

}  // namespace

std::string declarator(const Kernel& kernel, const Parameter& parameter) {
  if (parameter.is_integer()) return "int64_t " + parameter.name;
  if (parameter.is_tensor()) {
    return fmt::format("{}{} *{}", parameter.is_written() ? "" : "const ",
                       kernel.tensors.at(parameter.name).c_type, parameter.name);
  }
  return std::ranges::find(kernel.scalars, parameter.name, &Scalar::name)->type.stdint_name() +
         " " + parameter.name;
}

bool has_workspace(const Versions& versions) {
  return std::ranges::any_of(versions,
                             [](const Version& version) { return version.code.takes_workspace; });
}

std::string print_functions(const std::vector<Versions>& kernels) {
  std::string out = std::string("/* Generated by Tilewright. */\n") + kIncludes;
  Linker linker(public_names(kernels), {});
  Names entries;
  for (const Versions& versions : kernels) {
    append(entries, mapped(Entries(versions).functions(linker.define(versions, out)), c::print));
  }
  return out + kStatuses + joined(entries, "\n");
}

std::string print_header(const std::vector<Versions>& kernels) {
  const std::string guard = "TILEWRIGHT_" + *public_names(kernels).begin() + "_H";
  std::string out = fmt::format("/* Generated by Tilewright. */\n#ifndef {0}\n#define {0}\n\n{1}",
                                guard, kIncludes);
  out += std::string("#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n") + kStatuses;
  for (const Versions& versions : kernels) {
    for (const c::Function& function : Entries(versions).functions())
      out += c::print_prototype(function) + "\n";
  }
  return out + "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}

}  // namespace tilewright::codegen
