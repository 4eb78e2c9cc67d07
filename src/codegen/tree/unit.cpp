#include "codegen/tree/unit.h"

#include "codegen/helpers/runtime.h"
#include "codegen/tree/masked_loads.h"
#include "codegen/tree/naming.h"
#include "codegen/tree/simplify.h"
#include "ir/analysis/locals.h"
#include "support/text.h"

namespace tilewright::codegen {

Unit::Unit(const Kernel& kernel, Names* paths)
    : kernel_(kernel), paths_(paths), names_(kernel.names) {
  for (const std::string& size : kernel.sizes) describe(size, "tw_index " + size);
  for (const auto& [name, type] : kernel.scalars) {
    if (!contains(kernel.sizes, name)) describe(name, type.c_name() + " " + name);
  }
  Names tensors = kernel.arguments;
  for (const auto& [name, tensor] : kernel.tensors) add_once(tensors, name);
  for (const std::string& name : tensors) describe(name, pointer_type(name) + "restrict " + name);
}

std::string Unit::local(const std::string& wanted) {
  if (!locals_.contains(wanted)) locals_[wanted] = fresh(wanted);
  return locals_.at(wanted);
}

void Unit::describe(const std::string& name, const std::string& declarator) {
  add_once(order_, name);
  declarators_[name] = declarator;
}

std::string Unit::pointer_type(const std::string& tensor) const {
  return kernel_.tensors.at(tensor).pointer_type(writes_to(kernel_.body, tensor));
}

c::Body Unit::reach(const std::string& path, c::Body body) {
  if (paths_ == nullptr) return body;
  add_once(*paths_, path);
  const c::Expr flag = c::subscript(c::word("tilewright_reached"),
                                    c::number(static_cast<int64_t>(position_of(*paths_, path))));
  body.insert(body.begin(),
              c::evaluate(c::call("__atomic_store_n", {c::unary("&", flag), c::number(1),
                                                       c::word("__ATOMIC_RELAXED")})));
  return body;
}

c::Expr Unit::Outlined::call(const std::map<std::string, c::Expr>& overrides) const {
  return c::call(name, mapped(parameters, [&](const std::string& parameter) {
                   return overrides.contains(parameter) ? overrides.at(parameter)
                                                        : c::variable(parameter);
                 }));
}

Unit::Outlined Unit::outline(const std::string& specifiers, const std::string& suffix,
                             const std::string& comment, c::Body body) {
  NameTable own_names = names_;
  body = c::with_named_parts(c::with_ungrouped_masked_loads(c::simplified(std::move(body))),
                             own_names);
  if (!specifiers.starts_with("TW_INLINE") && !specifiers.starts_with("TW_FRONT"))
    body.insert(body.begin(), c::evaluate(c::word("TW_TOUCHES_MEMORY")));
  const std::set<std::string> needed = c::close_over(body);
  const std::string ending = replaced(replaced(suffix, ".", "_"), " ", "_");
  const std::string wanted = fmt::format("tw_{}_{}", replaced(kernel_.name, ".", "_"), ending);
  // The runtime's helpers have the same prefix.
  if (Runtime::has_name(wanted)) function_names_.reserve(wanted);
  Outlined outlined{function_names_.fresh(wanted), {needed.begin(), needed.end()}};
  std::ranges::stable_sort(outlined.parameters, {},
                           [&](const std::string& name) { return position_of(order_, name); });
  const Names parameters = mapped(outlined.parameters, [&](const std::string& name) {
    const auto tensor = kernel_.tensors.find(name);
    if (tensor != kernel_.tensors.end() && is_variable(tensor->second))
      return fmt::format("const {} {}", tensor->second.c_type, name);
    return declarators_.contains(name) ? declarators_.at(name) : "tw_index " + name;
  });
  functions_.push_back({comment, specifiers, outlined.name, parameters, std::move(body)});
  return outlined;
}

}  // namespace tilewright::codegen
