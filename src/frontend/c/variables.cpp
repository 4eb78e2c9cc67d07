#include "frontend/c/variables.h"

#include <clang/Lex/Preprocessor.h>

namespace tilewright::clang_c {
namespace {

using Role = Variable::Role;

// Generated names own this prefix.
std::string kernel_name(const clang::VarDecl* variable) {
  const std::string name = variable->getNameAsString();
  return name.starts_with("tw_") || name.starts_with("TW_") ? "my_" + name : name;
}

std::vector<const clang::VarDecl*> mentioned_by(const clang::Stmt* node) {
  std::vector<const clang::VarDecl*> variables;
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(node)) {
    for (const clang::Decl* declared : declaration->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(declared)) variables.push_back(variable);
    }
  } else if (const clang::VarDecl* variable = named_variable(node)) {
    variables.push_back(variable);
  }
  return variables;
}

}  // namespace

const clang::VarDecl* iterator_of(const clang::ForStmt* loop) {
  return loop->getInc() == nullptr ? nullptr : modified_variable(loop->getInc()->IgnoreParens());
}

Variables::Variables(const Syntax& syntax, const Scop& scop, Pins& pins, Lifted& lifted)
    : syntax_(syntax),
      scop_(scop),
      pins_(pins),
      lifted_(lifted),
      kernel_(lifted.kernel),
      liveness_(syntax, scop) {
  std::vector<const clang::Stmt*> nodes;
  for (const clang::Stmt* statement : scop.statements) append(nodes, descendants(statement));
  for (const clang::Stmt* node : nodes) {
    if (const Declaration variable = modified_variable(node)) modified_.insert(variable);
    if (const auto* loop = dyn_cast<clang::ForStmt>(node)) iterators_.insert(iterator_of(loop));
  }
  name_variables(nodes);
  for (const clang::Stmt* node : descendants(scop.function->getBody())) {
    const Declaration variable = named_variable(node);
    if (variable != nullptr && is_inner(variable) &&
        !syntax.within(node->getBeginLoc(), scop.range)) {
      syntax.decline(variable->getLocation(),
                     "'{}' is used after the region; declare it before the region",
                     variable->getNameAsString());
    }
  }
}

// Loops that spell their iterator alike share a name, which is how a schedule finds them.
void Variables::name_variables(const std::vector<const clang::Stmt*>& nodes) {
  std::map<std::string, std::string> loop_names;
  for (const clang::Stmt* node : nodes) {
    for (const Declaration variable : mentioned_by(node)) {
      if (names_.contains(variable)) continue;
      const std::string wanted = kernel_name(variable);
      if (is_iterator(variable) && !loop_names.contains(wanted)) {
        loop_names[wanted] = kernel_.names.fresh(wanted);
      }
      names_[variable] = is_iterator(variable) ? loop_names[wanted] : kernel_.names.fresh(wanted);
    }
  }
}

bool Variables::is_inner(Declaration variable) const {
  return syntax_.within(variable->getLocation(), scop_.range);
}

bool Variables::varies(Declaration variable) const {
  return modified_.contains(variable) || is_inner(variable);
}

bool Variables::keeps_value(const clang::Expr* size) const {
  const std::vector<const clang::Stmt*> body = descendants(scop_.function->getBody());
  return std::ranges::all_of(descendants(size), [&](const clang::Stmt* part) {
    const Declaration variable = named_variable(part);
    if (variable == nullptr) return true;
    const auto hides = [&](Declaration other) {
      return other != variable && other->getName() == variable->getName();
    };
    return isa<clang::ParmVarDecl>(variable) && !liveness_.escapes(variable) &&
           std::ranges::none_of(body, [&](const clang::Stmt* node) {
             return modified_variable(node) == variable ||
                    std::ranges::any_of(mentioned_by(node), hides);
           });
  });
}

const clang::Expr* Variables::definition(Declaration variable) const {
  return is_inner(variable) && !modified_.contains(variable) ? variable->getInit() : nullptr;
}

Variable& Variables::note_outer(Declaration variable, Role role, clang::QualType element) {
  if (!contains(outer_, variable)) {
    const clang::MacroInfo* macro =
        syntax_.preprocessor
            .getMacroDefinitionAtLoc(variable->getIdentifier(), scop_.range.getBegin())
            .getMacroInfo();
    if (macro != nullptr && macro->isObjectLike()) {
      syntax_.decline(variable->getLocation(), "'{}' is a macro too", variable->getNameAsString());
    }
    if (!names_.contains(variable)) names_[variable] = kernel_.names.fresh(kernel_name(variable));
    pins_.pin_variable(variable);
    outer_.push_back(variable);
    lifted_.variables.push_back(
        {role, variable->getNameAsString(), names_.at(variable), syntax_.c_name(element)});
  }
  return lifted_.variables[position_of(outer_, variable)];
}

std::string Variables::start_loop(Declaration iterator, const Names& enclosing,
                                  clang::SourceLocation at) {
  if (iterations.contains(iterator)) {
    syntax_.decline(at, "'{}' already counts an outer loop", iterator->getNameAsString());
  }
  if (!is_inner(iterator) && !contains(outer_, iterator)) {
    if (liveness_.is_live_after(iterator)) {
      syntax_.decline(at, "the iterator '{}' may be read after the region; declare it in its loop",
                      iterator->getNameAsString());
    }
    note_outer(iterator, Role::Temporary, iterator->getType());
  }
  const std::string& name = names_.at(iterator);
  return contains(enclosing, name) ? kernel_.names.fresh(name) : name;
}

Index Variables::size(Declaration variable) {
  const Variable& outer = note_outer(variable, Role::Value, variable->getType());
  add_once(kernel_.sizes, outer.name);
  const Type type = syntax_.type_of(variable->getType(), variable->getLocation());
  if (type.bits < 64) limits_[outer.name] = values_of(type);
  lifted_.arguments[outer.name] = outer.spelling;
  return Index::variable(outer.name);
}

Expr Variables::scalar(Declaration variable) {
  const Type type = syntax_.type_of(variable->getType(), variable->getLocation());
  const Variable& outer = note_outer(variable, Role::Value, variable->getType());
  if (!contains(mapped(kernel_.scalars, &Scalar::name), outer.name)) {
    kernel_.scalars.push_back({outer.name, type});
  }
  lifted_.arguments[outer.name] = outer.spelling;
  return expr::scalar(type, outer.name);
}

void Variables::add_argument(const Tensor& tensor, const std::string& expression) {
  kernel_.arguments.push_back(tensor.name);
  lifted_.arguments[tensor.name] = expression;
}

void Variables::add_scalar_tensor(Declaration variable, Tensor& tensor, clang::SourceLocation at) {
  if (is_iterator(variable)) {
    syntax_.decline(
        at, "the iterator '{}' is {}", variable->getNameAsString(),
        iterations.contains(variable) ? "changed inside its loop" : "used outside its loop");
  }
  const bool crosses = !is_inner(variable) &&
                       (liveness_.is_live_before(variable) || liveness_.is_live_after(variable));
  if (!is_inner(variable)) {
    note_outer(variable, crosses ? Role::Reference : Role::Temporary, variable->getType());
  }
  if (!crosses) {
    kernel_.body.buffers.push_back({tensor.name});
  } else if (variable->getStorageClass() == clang::SC_Register) {
    syntax_.decline(variable->getLocation(), "'{}' has no address; remove 'register'", tensor.name);
  } else {
    add_argument(tensor, "&" + variable->getNameAsString());
  }
}

void Variables::add_array(Declaration variable, Tensor& tensor, clang::SourceLocation at) {
  const clang::QualType type = variable->getType();
  if (type.isVolatileQualified()) syntax_.type_of(type, at);
  if (modified_.contains(variable)) {
    syntax_.decline(at, "the pointer '{}' changes inside the region; use subscripts", tensor.name);
  }
  const std::string spelling = variable->getNameAsString();
  clang::QualType row = type->isPointerType()
                            ? type->getPointeeType()
                            : syntax_.context.getAsArrayType(type)->getElementType();
  const clang::QualType element = syntax_.context.getBaseElementType(row);
  tensor.dimensions.emplace_back();
  Names extents;
  std::string first = spelling + "[0]";
  while (const clang::ArrayType* array = syntax_.context.getAsArrayType(row)) {
    const auto* fixed = dyn_cast<clang::ConstantArrayType>(array);
    row = array->getElementType();
    if (is_inner(variable)) {
      if (fixed == nullptr)
        syntax_.decline(at, "declare the array '{}' before the region", spelling);
      tensor.dimensions.push_back({0, fixed->getSize().getSExtValue()});
      continue;
    }
    // Extents stay symbolic, so the output also builds with other ones.
    const std::string extent = kernel_.names.fresh(
        row->isArrayType() ? fmt::format("{}_extent{}", tensor.name, extents.size() + 1)
                           : tensor.name + "_columns");
    kernel_.sizes.push_back(extent);
    limits_[extent] = values_of({Type::Kind::Unsigned, 64});
    lifted_.arguments[extent] = fmt::format("tw_extent(sizeof {0}, sizeof {0}[0])", first);
    if (fixed != nullptr) lifted_.declared_extents[extent] = fixed->getSize().getSExtValue();
    tensor.dimensions.push_back({0, Index::variable(extent)});
    extents.push_back(extent);
    first += "[0]";
  }
  if (is_inner(variable)) {
    kernel_.body.buffers.push_back({tensor.name});
    return;
  }
  Variable& outer = note_outer(variable, Role::Array, element);
  outer.extents = extents;
  outer.is_unaliased = type->isArrayType() || type.isRestrictQualified();
  const std::string pointer = (element.isConstQualified() ? "const " : "") + tensor.c_type + " *";
  add_argument(tensor, extents.empty() ? spelling : fmt::format("({}){}", pointer, spelling));
}

const Tensor& Variables::tensor(Declaration variable, clang::SourceLocation at) {
  const std::string& name = names_.at(variable);
  if (tensors_.contains(name)) return kernel_.tensors.at(name);
  const clang::QualType type = variable->getType();
  const clang::QualType element =
      syntax_.context.getBaseElementType(type->isPointerType() ? type->getPointeeType() : type);
  Tensor tensor{name, syntax_.type_of(element, at), syntax_.c_name(element)};
  if (type->isPointerType() || type->isArrayType()) {
    add_array(variable, tensor, at);
  } else {
    add_scalar_tensor(variable, tensor, at);
  }
  tensors_[name] = variable;
  return kernel_.tensors[name] = tensor;
}

// A store through a pointer could change an input that the kernel takes by value. Its address
// becomes an argument that nothing reads, and so takes part in the test for overlap.
void Variables::finish() {
  if (std::ranges::none_of(tensors_, [&](const auto& entry) {
        return entry.second->getType()->isPointerType() && writes_to(kernel_.body, entry.first);
      })) {
    return;
  }
  for (size_t index = 0; index < outer_.size(); ++index) {
    const Variable& outer = lifted_.variables[index];
    const clang::QualType type = outer_[index]->getType();
    if (outer.role != Role::Value || type.isConstQualified() || !liveness_.escapes(outer_[index])) {
      continue;
    }
    const Tensor address{kernel_.names.fresh(outer.name + "_address"), syntax_.type_of(type, {}),
                         outer.c_type};
    kernel_.tensors[address.name] = address;
    add_argument(address, "&" + outer.spelling);
  }
}

}  // namespace tilewright::clang_c
