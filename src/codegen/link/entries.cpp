#include "codegen/link/entries.h"

#include "codegen/entry/guards.h"
#include "codegen/link/functions.h"

namespace tilewright::codegen {
namespace {

c::Stmt unused(const std::string& name) {
  return c::evaluate(c::cast("void", c::variable(name)));
}

class Entries {
 public:
  explicit Entries(const Versions& versions)
      : versions_(versions), kernel_(versions.back().kernel) {
    NameTable names = kernel_.names;
    workspace_ = names.fresh("workspace");
    bytes_ = names.fresh("workspace_bytes");
    status_ = names.fresh("status");
    weights_ = names.fresh("weights");
  }

  std::vector<c::Function> functions(const Names& entries) const {
    const std::string& name = kernel_.function_name;
    Names all = declarators(public_parameters(kernel_));
    if (!kernel_.stored.empty()) all.insert(all.begin(), "const void *" + weights_);
    std::vector<c::Function> functions = {
        {description(), "int", name, all, run(entries, {c::word("NULL"), c::word("NULL")})}};
    if (!has_workspace(versions_)) return functions;
    const Names sizes = declarators(filtered(kernel_.parameters, &Parameter::is_integer));
    functions.push_back(
        {"The scratch memory for these sizes and OpenMP's current thread count, or 0 for bad "
         "sizes.",
         "size_t", name + "_workspace_size", sizes, measure(entries)});
    functions.push_back(
        {"Like " + name + ", but allocates nothing. The workspace needs no alignment.", "int",
         name + "_with_workspace", all,
         run(entries, {c::variable(workspace_), c::unary("&", c::variable(bytes_))})});
    append(functions.back().parameters, {"void *" + workspace_, "size_t " + bytes_});
    functions.back().body.insert(
        functions.back().body.begin(),
        give_up_if(c::unary("!", c::variable(workspace_)), Status::NoMemory));
    return functions;
  }

  std::vector<c::Function> of_part(const Names& entries, const std::string& name,
                                   const std::string& size_name) const {
    c::Function call{description(), "static int", name, declarators(kernel_.parameters),
                     run(entries, {c::variable(workspace_), c::unary("&", c::variable(bytes_))})};
    append(call.parameters, {"void *" + workspace_, "size_t " + bytes_});
    for (const std::string& own : {workspace_, bytes_})
      call.body.insert(call.body.begin(), unused(own));
    const std::vector<Parameter> sizes = filtered(kernel_.parameters, &Parameter::is_integer);
    c::Function size{"Its scratch memory.", "static size_t", size_name, declarators(sizes),
                     measure(entries)};
    if (!has_workspace(versions_)) {
      size.body = mapped(sizes, [](const Parameter& own) { return unused(own.name); });
      size.body.push_back(c::leave_with(c::number(0)));
    }
    return {call, size};
  }

 private:
  Names declarators(const std::vector<Parameter>& parameters) const {
    return mapped(parameters, [&](const Parameter& own) { return declarator(kernel_, own); });
  }

  std::string description() const {
    const Names tensors = mapped(
        filtered(public_parameters(kernel_), &Parameter::is_tensor),
        [&](const Parameter& parameter) {
          return fmt::format(
              "{}[{}]", parameter.name,
              joined(mapped(kernel_.tensors.at(parameter.name).shape(), [&](const Index& extent) {
                return extent.substitute(kernel_.derived_sizes).text();
              })));
        });
    return "Tensors: " + joined(tensors) + ".";
  }

  static c::Expr call(const std::string& entry, const Version& version, const Names& absent,
                      const std::vector<c::Expr>& workspace) {
    std::vector<c::Expr> arguments = mapped(version.code.parameters, [&](const std::string& name) {
      return contains(absent, name) ? c::number(0) : c::variable(name);
    });
    if (version.code.takes_workspace) append(arguments, workspace);
    return c::call(entry, arguments);
  }

  c::Body mark_unused(const std::vector<Parameter>& parameters) const {
    c::Body body;
    for (const Parameter& parameter : parameters) {
      if (!contains(versions_.back().code.parameters, parameter.name))
        body.push_back(unused(parameter.name));
    }
    return body;
  }

  c::Body run(const Names& entries, const std::vector<c::Expr>& workspace) const {
    c::Body body;
    for (const auto& [name, offset] : kernel_.stored) {
      const std::string type = kernel_.tensors.at(name).pointer_type(false);
      const c::Expr address =
          c::binary("+", c::cast("const char *", c::variable(weights_)), c::number(offset));
      body.push_back(c::declare(type + "const", c::variable(name),
                                c::cast(type, c::cast("const void *", address))));
    }
    append(body, mark_unused(kernel_.parameters));
    const c::Expr status = c::variable(status_);
    for (size_t index = 0; index < entries.size(); ++index) {
      const c::Expr attempt = call(entries[index], versions_[index], {}, workspace);
      if (index + 1 == entries.size()) {
        body.push_back(c::leave_with(attempt));
      } else {
        body.push_back(index == 0 ? c::declare("int", status, attempt)
                                  : c::assign(status, attempt));
        body.push_back(
            c::if_then(c::binary("!=", status, c::number(static_cast<int>(Status::WrongCpu))),
                       {c::leave_with(status)}));
      }
    }
    return body;
  }

  // A version without scratch memory could not be asked without running it.
  c::Body measure(const Names& entries) const {
    c::Body body = mark_unused(filtered(kernel_.parameters, &Parameter::is_integer));
    const c::Expr bytes = c::variable(bytes_);
    body.push_back(c::declare("size_t", bytes, c::number(0)));
    c::Expr most = bytes;
    NameTable names = kernel_.names;
    const Names absent =
        mapped(filtered(kernel_.parameters, std::not_fn(&Parameter::is_integer)), &Parameter::name);
    for (size_t index = 0; index < entries.size(); ++index) {
      if (!versions_[index].code.takes_workspace) continue;
      const c::Expr status =
          call(entries[index], versions_[index], absent, {c::word("NULL"), c::unary("&", bytes)});
      // The data decides between this version and a later one.
      if (!versions_[index].kernel.quad_factors.empty()) {
        const c::Expr own = c::variable(names.fresh("quads_bytes"));
        append(body,
               {c::evaluate(c::cast("void", status)), c::declare("const size_t", own, bytes)});
        most = c::ternary(c::binary(">", own, most), own, most);
        continue;
      }
      body.push_back(c::if_then(c::binary("==", status, c::number(0)), {c::leave_with(most)}));
    }
    body.push_back(c::leave_with(bytes));
    return body;
  }

  const Versions& versions_;
  const Kernel& kernel_;
  std::string workspace_;
  std::string bytes_;
  std::string status_;
  std::string weights_;
};

}  // namespace

std::vector<c::Function> public_functions(const Versions& versions, const Names& entries) {
  return Entries(versions).functions(entries);
}

std::vector<c::Function> part_functions(const Versions& versions, const Names& entries,
                                        const std::string& name, const std::string& size_name) {
  return Entries(versions).of_part(entries, name, size_name);
}

}  // namespace tilewright::codegen
