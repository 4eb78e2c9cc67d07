#include "frontend/c/cxx/roots.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include "frontend/c/cxx/constants.h"
#include "frontend/c/cxx/instances.h"
#include "frontend/c/cxx/speller.h"
#include "frontend/c/lift/loops.h"
#include "frontend/c/syntax/clauses.h"

namespace tilewright::clang_c::cxx {
namespace {

constexpr int64_t kLargestTable = 2048;  // In bytes.

const clang::ValueDecl* canonical(const clang::ValueDecl* declared) {
  return cast<clang::ValueDecl>(declared->getCanonicalDecl());
}

// The pointer that is all of an object, as of most iterators. Null for any other type.
clang::QualType wrapped_pointer(const clang::ASTContext& context, clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || record->isUnion() || !record->isTriviallyCopyable() ||
      record->field_empty())
    return {};
  const clang::QualType first = record->field_begin()->getType();
  return first->isPointerType() && context.getTypeSize(first) == context.getTypeSize(type)
             ? first
             : clang::QualType();
}

// Each element of a pack has the pack's name.
bool is_in_pack(const clang::ValueDecl* declared) {
  const auto* function = dyn_cast<clang::FunctionDecl>(declared->getDeclContext());
  const clang::FunctionDecl* pattern =
      function == nullptr ? nullptr : function->getTemplateInstantiationPattern();
  return pattern != nullptr &&
         std::ranges::any_of(pattern->parameters(), [&](const clang::ParmVarDecl* own) {
           return own->isParameterPack() && own->getDeclName() == declared->getDeclName();
         });
}

// All instantiations of a function take the address of a structured binding.
bool may_be_bit_field(const Syntax& syntax, const clang::FunctionDecl* function,
                      const clang::ValueDecl* binding) {
  const auto is_one = [&](const clang::Stmt* node) {
    const auto* use = dyn_cast<clang::DeclRefExpr>(node);
    return use != nullptr && use->getDecl()->getLocation() == binding->getLocation() &&
           use->refersToBitField();
  };
  return std::ranges::any_of(syntax.functions, [&](const clang::FunctionDecl* other) {
    return other->getBody()->getBeginLoc() == function->getBody()->getBeginLoc() &&
           std::ranges::any_of(with_callees(other->getBody()), is_one);
  });
}

// A lambda may read a constant that it has not captured, but not take its address.
bool is_reachable(const clang::VarDecl* variable, const clang::FunctionDecl* function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  if (!variable->hasLocalStorage() || variable->getDeclContext() == function ||
      variable->isInitCapture())
    return true;
  return method != nullptr && method->getParent()->isLambda() &&
         std::ranges::any_of(method->getParent()->captures(), [&](const clang::LambdaCapture& own) {
           return own.capturesVariable() && own.getCapturedVar() == variable;
         });
}

std::string address_of(const std::string& spelled) {
  return fmt::format("{}({})", Glue::kAddressOf, spelled);
}

}  // namespace

// Pragmas name these variables, so they get their names before any other.
Roots::Roots(const Syntax& syntax, const Scop& scop, const Liveness& liveness, Layouts& layouts,
             Objects& objects)
    : syntax_(syntax), scop_(scop), liveness_(liveness), layouts_(layouts), objects_(objects) {
  for (const clang::Stmt* statement : scop.statements) {
    for (const clang::Stmt* node : descendants(statement)) {
      const auto* reference = dyn_cast<clang::DeclRefExpr>(node);
      if (reference == nullptr || !isa<clang::VarDecl, clang::BindingDecl>(reference->getDecl()))
        continue;
      const clang::ValueDecl* declared = canonical(reference->getDecl());
      if (!names_.contains(declared) && !syntax.within(declared->getLocation(), scop.range))
        names_[declared] = objects.new_name(declared->getNameAsString());
    }
  }
}

std::string Roots::spelled(const clang::ValueDecl* declared) const {
  std::string name = declared->getNameAsString();
  const bool is_mentioned = names_.contains(declared);
  const auto* variable = dyn_cast<clang::VarDecl>(declared);
  if (variable == nullptr && !declared->getDeclContext()->isFunctionOrMethod()) {
    name = Speller(syntax_.context).name(declared);
    if (name.empty())
      fail("the call of the tiles cannot name '{}'; copy it to a local variable",
           declared->getNameAsString());
  } else if (variable == nullptr || variable->isLocalVarDeclOrParm()) {
    const clang::FunctionDecl* function = scop_.function;
    const bool is_own = declared->getDeclContext() == function &&
                        !has_namesake(function, declared) &&
                        !syntax_.within(declared->getLocation(), scop_.range);
    if (is_in_pack(declared) ||
        (variable == nullptr && may_be_bit_field(syntax_, function, declared)) ||
        (variable != nullptr && !is_reachable(variable, function)))
      fail("the call of the tiles cannot name '{}'; copy it to a local variable", name);
    if ((!is_mentioned && !is_own) || name.empty())
      fail(
          "a called function reads '{}', which the loops' function cannot name; pass it as an "
          "argument",
          name);
  } else {
    name = name_in(syntax_, variable, scop_.function);
    if (name.empty() || !syntax_.sources().isBeforeInTranslationUnit(variable->getLocation(),
                                                                     scop_.range.getBegin()))
      fail("the call of the tiles cannot name '{}'; copy it to a local variable",
           declared->getNameAsString());
  }
  for (const Directives::Line& line :
       syntax_.directives.lines_in(syntax_.extent(scop_.function->getSourceRange()))) {
    const Names sharing = arguments_of(line, "default");
    if (!is_mentioned && !sharing.empty() && sharing != Names{"shared"})
      fail(
          "a called function reads '{}', which cannot be named under this function's pragmas; pass "
          "it as an argument",
          name);
  }
  return name;
}

// The types of the call site are not the user's, and so must alias them.
void Roots::add_object(const std::string& name, clang::QualType type, const std::string& spelled) {
  const std::string alias = fmt::format("{}{}_type", name, kOwnName);
  in_cxx_.push_back(
      {name, address_of(spelled),
       fmt::format(
           "typedef {}{};\n  {} &{} = *({} *)$;", layouts_.declarator(type, alias),
           type->isScalarType() && !has_parts(type) ? " __attribute__((__may_alias__))" : "", alias,
           name, alias)});
}

Place Roots::add_reference(const std::string& name, clang::QualType type,
                           const std::string& address) {
  const std::string pointer = layouts_.struct_of(type) + " *";
  in_c_.parameters.push_back(pointer + name);
  in_c_.references.push_back(name);
  in_cxx_.push_back({name, address, fmt::format("{0}const {1} = ({0})$;", pointer, name)});
  return {.type = type, .text = name + "[0]", .whole = type};
}

std::optional<Place> Roots::constant(const clang::VarDecl* variable, const std::string& name) {
  const clang::ASTContext& context = syntax_.context;
  const clang::QualType type = variable->getType();
  const clang::QualType element = context.getBaseElementType(type);
  const clang::VarDecl* definition = nullptr;
  const clang::Expr* initial = variable->getAnyInitializer(definition);
  if (initial == nullptr || initial->isValueDependent() || isa<clang::ParmVarDecl>(variable) ||
      variable->isWeak() || !element.isConstQualified() || element.isVolatileQualified() ||
      has_parts(element) || !(element->isArithmeticType() || element->isEnumeralType()) ||
      type->isIncompleteType() || type->isVariablyModifiedType() ||
      layouts_.size_of(type) > kLargestTable)
    return std::nullopt;
  const clang::APValue* value = definition->evaluateValue();
  if (value == nullptr || !folds_alike(initial)) return std::nullopt;
  const std::string text = objects_.literal(*value, type);
  if (!type->isArrayType()) {
    Place place = objects_.create(variable, type, name, false);
    objects_.store(place, {text});
    return place;
  }
  const std::string declaration =
      fmt::format("static const {} = {};", layouts_.declarator(type, name), text);
  in_c_.before += declaration + " ";
  in_cxx_.push_back({name, "", declaration});
  objects_.copied_tables.insert(name);
  return Place{.type = type, .text = name, .owner = name};
}

// Its captures stand for the variables themselves.
Place Roots::closure(const clang::VarDecl* variable) {
  const auto* lambda =
      variable->hasInit()
          ? dyn_cast<clang::LambdaExpr>(variable->getInit()->IgnoreUnlessSpelledInSource())
          : nullptr;
  const clang::CXXRecordDecl* record = variable->getType()->getAsCXXRecordDecl();
  const Place place =
      objects_.create(variable, variable->getType(), variable->getNameAsString(), false);
  auto field = record->field_begin();
  for (const clang::LambdaCapture& capture : record->captures()) {
    const auto* captured =
        capture.capturesVariable() ? dyn_cast<clang::VarDecl>(capture.getCapturedVar()) : nullptr;
    const bool is_copy = capture.getCaptureKind() == clang::LCK_ByCopy;
    const bool is_fixed = captured != nullptr && captured->getDeclContext() == scop_.function &&
                          !captured->isInitCapture() && liveness_.is_fixed(captured);
    if (lambda == nullptr || !variable->hasLocalStorage() ||
        variable->getDeclContext() != scop_.function || lambda->isInitCapture(&capture) ||
        (captured == nullptr && capture.getCaptureKind() != clang::LCK_This) ||
        (is_copy && (lambda->isMutable() || !is_fixed || !captured->getType()->isScalarType())))
      fail("'{}' holds copies that the call site cannot reach; let it capture by reference",
           variable->getNameAsString());
    // Under a pragma, the name may mean a thread's own copy.
    const auto makes_private = [&](const Directives::Line& line) {
      return line.starts({"pragma", "omp"}) &&
             (has_any(expanded(syntax_, line), {captured->getNameAsString(), "default"}) ||
              changes(scop_.function->getBody(), captured));
    };
    if (captured != nullptr &&
        std::ranges::any_of(syntax_.directives.lines_in({syntax_.offset(variable->getLocation()),
                                                         syntax_.extent(scop_.range).end}),
                            makes_private))
      fail("'{}' captures '{}', of which a thread may have its own; pass that as an argument",
           variable->getNameAsString(), captured->getNameAsString());
    if (captured != nullptr && has_namesake(scop_.function, captured))
      fail("'{}' captures one of several variables named '{}'; rename it",
           variable->getNameAsString(), captured->getNameAsString());
    const Place source = captured == nullptr ? self((*field)->getType()->getPointeeType())
                                             : this->variable(captured);
    objects_.store(objects_.member(place, *field++),
                   is_copy ? objects_.load(source) : Objects::address(source));
  }
  return place;
}

// True for an array that nothing but one run of the region uses, though it is declared before it.
bool Roots::is_scratch(const clang::VarDecl* variable) const {
  const clang::QualType type = variable->getType();
  if (!type->isConstantArrayType() || !syntax_.subscripted(type)->isRealType() ||
      !variable->hasLocalStorage() || variable->hasInit() ||
      !syntax_.directives.lines_in(syntax_.extent(scop_.function->getSourceRange())).empty() ||
      liveness_.is_named_outside(variable, scop_.range))
    return false;
  return std::ranges::none_of(descendants(scop_.function->getBody()), [&](const clang::Stmt* node) {
    return isa<clang::LabelStmt>(node) ||
           (is_loop(node) && !syntax_.within(node->getBeginLoc(), scop_.range) &&
            syntax_.within(scop_.range.getBegin(), node->getSourceRange()));
  });
}

Place Roots::add(const clang::ValueDecl* declared) {
  const auto* variable = dyn_cast<clang::VarDecl>(declared);
  const clang::QualType type = declared->getType().getNonReferenceType();
  if (declared->isInvalidDecl()) fail("Clang cannot read '{}'", declared->getNameAsString());
  if (variable != nullptr && !declared->getType()->isReferenceType() && is_closure(type))
    return closure(variable);
  const std::string name =
      names_.contains(declared)
          ? names_.at(declared)
          : objects_.new_name(llvm::StringRef(declared->getNameAsString()).ltrim('_').str());
  if (const auto known = variable == nullptr ? std::nullopt : constant(variable, name))
    return *known;
  if (variable != nullptr && variable->getTLSKind() != clang::VarDecl::TLS_None)
    fail("each thread has its own '{}'; use a local variable", declared->getNameAsString());

  const std::string source = spelled(declared);
  const bool is_captured =
      variable != nullptr && variable->hasLocalStorage() &&
      (variable->getDeclContext() != scop_.function || variable->isInitCapture());
  if (variable == nullptr || is_captured || declared->getType()->isReferenceType()) {
    if (type->isIncompleteType()) fail("the size of '{}' is not known here", source);
    return add_reference(name, type, address_of(source));
  }
  if (is_scratch(variable)) {
    in_c_.inside += layouts_.declarator(type, name) + "; ";
    return {.type = type, .text = name, .owner = name};
  }
  // The lifter follows a pointer that moves only where it is a variable.
  if (const clang::QualType pointer = wrapped_pointer(syntax_.context, type); !pointer.isNull()) {
    add_object(name, pointer, source);
    in_c_.globals += "extern " + layouts_.declarator(pointer, name) + ";\n";
    return {.type = type, .text = name};
  }
  add_object(name, type, source);
  const std::string declarator = layouts_.declarator(type, name);
  if (has_parts(type) || type->isArrayType() || liveness_.escapes(variable)) {
    in_c_.globals += "extern " + declarator + ";\n";
    return {.type = type, .text = name, .whole = has_parts(type) ? type : clang::QualType()};
  }
  clang::Expr::EvalResult first;
  if (!isa<clang::ParmVarDecl>(variable) && liveness_.is_fixed(variable) && variable->hasInit() &&
      type->isArithmeticType() && variable->getInit()->EvaluateAsRValue(first, syntax_.context) &&
      !first.HasSideEffects && folds_alike(variable->getInit())) {
    in_c_.before += declarator + " = " + objects_.literal(first.Val, type) + "; ";
  } else {
    in_c_.parameters.push_back(declarator);
  }
  if (liveness_.is_live_after(variable, scop_.range)) in_c_.after += "(void)" + name + "; ";
  return {.type = type, .text = name, .owner = name};
}

// A local object belongs to the block in which it was made, so those are made anew.
Place Roots::variable(const clang::ValueDecl* declared) {
  declared = canonical(declared);
  if (const auto known = places_.find(declared); known != places_.end()) return known->second;
  Place place = add(declared);
  if (!place.local) places_[declared] = place;
  return place;
}

Place Roots::self(clang::QualType type) {
  if (!places_.contains(nullptr))
    places_[nullptr] = add_reference(objects_.new_name("self"), type, "this");
  return places_.at(nullptr);
}

}  // namespace tilewright::clang_c::cxx
