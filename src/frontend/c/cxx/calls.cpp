// The part of Translator that writes calls out.
#include <clang/Basic/Builtins.h>
#include <clang/Lex/Lexer.h>

#include "frontend/c/cxx/translator.h"

#include "frontend/c/state/lifting.h"

namespace tilewright::clang_c::cxx {
namespace {

constexpr size_t kDeepestCall = 64;

bool is_trivial_assignment(const clang::CXXMethodDecl* method) {
  return method->isTrivial() &&
         (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator());
}

}  // namespace

const clang::FunctionDecl* Translator::definition(const clang::FunctionDecl* callee) {
  const clang::FunctionDecl* function = nullptr;
  const std::string name = callee->getNameAsString();
  if (!callee->hasBody(function) || function->isWeak() || callee->isMultiVersion() ||
      !isa_and_nonnull<clang::CompoundStmt>(function->getBody())) {
    // The user knows the function that was called in the loops, and none that this one calls.
    const auto library = std::ranges::find_if(frames_, [&](const Frame& own) {
      return syntax_.sources().isInSystemHeader(own.function->getLocation());
    });
    if (library != frames_.end())
      fail("the call of '{}' has unknown effects; move it to a loop of its own",
           library->function->getNameAsString());
    fail(
        "the call of '{}' has unknown effects; move it to a loop of its own, or define it in this "
        "file or a header",
        name);
  }
  if (function->isVariadic() || frames_.size() > kDeepestCall ||
      contains(mapped(frames_, &Frame::function), function))
    fail("'{}' calls itself, or takes any arguments; write its body in the loop", name);
  if (function->isInvalidDecl() || syntax_.holds_error(function))
    fail("'{}' has an error, or an extension that Clang cannot read; write its body in the loop",
         name);
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  const bool is_users = !syntax_.sources().isInSystemHeader(function->getLocation());
  const bool is_for_lambda =
      (method != nullptr && method->getParent()->isLambda()) ||
      std::ranges::any_of(function->parameters(),
                          [](const clang::ParmVarDecl* own) { return is_closure(own->getType()); });
  // One copy of a whole nest serves all its callers.
  if (is_users && !scop_.is_marked && !is_for_lambda && loop_depth(function->getBody()) > 1)
    fail("'{}' holds a nest of its own; mark the loops around the call to take them together",
         name);
  if ((is_users || is_for_lambda) &&
      std::ranges::any_of(syntax_.directives.lines, [&](const Directives::Line& line) {
        return line.starts({"pragma"}) && (!is_for_lambda || carried_pragma(line).empty()) &&
               syntax_.within(line.place, function->getBody()->getSourceRange());
      }))
    fail("'{}' holds a pragma; write its body in the loop", name);
  // Only the pragmas of the main file are known.
  const clang::SourceManager& sources = syntax_.sources();
  if (loop_depth(function->getBody()) > 0 &&
      !sources.isWrittenInMainFile(sources.getExpansionLoc(function->getLocation())) &&
      clang::Lexer::getSourceText(sources.getExpansionRange(function->getSourceRange()), sources,
                                  syntax_.context.getLangOpts())
          .contains("pragma omp"))
    fail("'{}' holds a pragma in an included file; build with 'tilewright cc'", name);
  add_once(inlined_, {function});
  return function;
}

std::map<const clang::ValueDecl*, Place> Translator::bind(
    const clang::FunctionDecl* function, llvm::ArrayRef<const clang::Expr*> arguments) {
  std::map<const clang::ValueDecl*, Place> parameters;
  in_any_order(arguments.size(), [&](size_t index) {
    const clang::ParmVarDecl* parameter = function->getParamDecl(static_cast<unsigned>(index));
    parameters[parameter] = initialized(parameter, arguments[index], false);
  });
  return parameters;
}

Value Translator::enter(Frame inner, const Goal& goal) {
  const clang::FunctionDecl* function = inner.function;
  const std::optional<Place> self = inner.self;
  const clang::SourceLocation origin = writer_.origin;
  frames_.push_back(std::move(inner));
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function);
      constructor != nullptr && self)
    initialize_members(constructor, *self);
  Value result = run_body({function->getBody()}, goal);
  frames_.pop_back();
  writer_.origin = origin;
  return result;
}

// The library may copy with `memmove` where the standard says that it copies from first to last.
Value Translator::copy_bytes(const clang::CallExpr* source) {
  const auto is_within = [&](const char* name) {
    return std::ranges::any_of(frames_, [&](const Frame& own) {
      return own.function->isInStdNamespace() && own.function->getNameAsString() == name;
    });
  };
  const bool is_in_order = (is_within("copy") || is_within("copy_n")) &&
                           syntax_.sources().isInSystemHeader(frame().function->getLocation());
  const unsigned kind = source->getDirectCallee()->getMemoryFunctionKind();
  const Value to = value(source->getArg(0));
  const Value from = value(source->getArg(1));
  const std::string bytes = text(source->getArg(2));
  const clang::QualType type = to.pointee;
  if (type.isNull() || type->isIncompleteType() || !type->isArithmeticType() || has_parts(type) ||
      (kind == clang::Builtin::BImemmove && !is_in_order))
    fail("this call neither clears nor copies one row of numbers; write it as loops");
  objects_.accesses.writes.insert(to.owner);
  if (kind != clang::Builtin::BImemmove) {
    writer_.add_statement(fmt::format("__builtin_{}({}, {}, {})",
                                      kind == clang::Builtin::BImemset ? "memset" : "memcpy",
                                      objects_.text(to), objects_.text(from), bytes));
    return to;
  }
  const std::string counter = objects_.new_name("element");
  const std::array ends = {objects_.text(to), objects_.text(from)};
  // Only `copy_n` allows a target that starts within the source.
  if (is_within("copy_n"))
    writer_.add_assertion(fmt::format("{0} <= {1} || {0} >= {1} + (long){2} / {3}", ends[0],
                                      ends[1], bytes, layouts_.size_of(type)));
  writer_.settle();
  writer_.add({.kind = Line::Kind::For,
               .text = fmt::format("{} < (long){} / {}", counter, bytes, layouts_.size_of(type)),
               .start = {{.kind = Line::Kind::Declaration,
                          .text = "0",
                          .declarator = "long " + counter,
                          .name = counter}},
               .step = {{.text = counter + "++"}},
               .body = {{.text = fmt::format("{1}[{0}] = {2}[{0}]", counter, ends[0], ends[1]),
                         .origin = writer_.origin}}});
  return to;
}

// The library would search the list with a pointer. The standard says that the first one wins.
std::optional<Value> Translator::extremum_of_list(const clang::CallExpr* source) {
  const clang::FunctionDecl* callee = source->getDirectCallee();
  const std::string name = callee->getNameAsString();
  if (!callee->isInStdNamespace() || (name != "min" && name != "max") ||
      source->getNumArgs() != 1 || !source->getType()->isRealType() ||
      source->getType()->isEnumeralType())
    return std::nullopt;
  const auto* list =
      dyn_cast<clang::CXXStdInitializerListExpr>(source->getArg(0)->IgnoreImplicit());
  const auto* items = list == nullptr
                          ? nullptr
                          : dyn_cast<clang::InitListExpr>(list->getSubExpr()->IgnoreImplicit());
  if (items == nullptr || items->getNumInits() == 0) return std::nullopt;
  std::string best = text(items->getInit(0));
  for (const clang::Expr* item : items->inits().drop_front()) {
    const std::string next = text(item);
    best = writer_.read(source->getType(), "chosen",
                        fmt::format("({} < {} ? {} : {})", name == "min" ? next : best,
                                    name == "min" ? best : next, next, best),
                        {Writer::Storage::Kind::Variable});
  }
  return Value{best};
}

std::optional<Value> Translator::builtin(const clang::CallExpr* source, const Goal& goal) {
  namespace ids = clang::Builtin;
  const clang::FunctionDecl* callee = source->getDirectCallee();
  switch (callee->getBuiltinID()) {
    case 0:
      return std::nullopt;
    case ids::BImove:
    case ids::BImove_if_noexcept:
    case ids::BIforward:
    case ids::BIas_const:
    case ids::BI__builtin_launder:
    case ids::BI__builtin_assume_aligned:
    case ids::BI__builtin_expect:
      if (std::any_of(source->arg_begin() + 1, source->arg_end(),
                      [&](const clang::Expr* own) { return own->HasSideEffects(syntax_.context); }))
        fail("a hint has an operand with effects; give it a statement of its own");
      return evaluate(source->getArg(0), goal);
    case ids::BIaddressof:
    case ids::BI__addressof:
    case ids::BI__builtin_addressof:
      return Objects::address(place(source->getArg(0)));
    case ids::BI__builtin_complex:
      store_complex(goal.place, {text(source->getArg(0)), text(source->getArg(1))});
      return Value{};
    case ids::BI__builtin_assume:
      return Value{};
    case ids::BI__builtin_is_constant_evaluated:
    case ids::BI__builtin_constant_p:
      return Value{"0"};
    default:
      break;
  }
  const unsigned kind = callee->getMemoryFunctionKind();
  if (source->getNumArgs() == 3 &&
      (kind == ids::BImemset || kind == ids::BImemcpy || kind == ids::BImemmove))
    return copy_bytes(source);
  const auto is_number = [](const clang::Expr* own) { return own->getType()->isArithmeticType(); };
  if (!source->getType()->isRealType() ||
      !std::all_of(source->arg_begin(), source->arg_end(), is_number) ||
      callee->hasAttr<clang::AsmLabelAttr>() ||
      (callee->hasBody() &&
       !syntax_.sources().isInSystemHeader(callee->getDefinition()->getLocation())))
    return std::nullopt;
  const std::vector<const clang::Expr*> operands(source->arg_begin(), source->arg_end());
  Names arguments;
  in_any_order(operands.size(),
               [&](size_t index) { arguments.push_back(complex(operands[index]).text()); });
  const llvm::StringRef name = callee->getName();
  const bool sets_errno =
      syntax_.context.BuiltinInfo.isConstWithoutErrnoAndExceptions(callee->getBuiltinID());
  const std::string made = fmt::format(
      "{}{}{}({})", name.starts_with("__builtin_") ? "" : "__builtin_", name.str(),
      sets_errno ? objects_.errno_calls.add(source->getBeginLoc()) : "", joined(arguments));
  // It may set errno, though nothing uses its value.
  if (goal.kind == Goal::Kind::Nothing) writer_.add_statement(made);
  return Value{writer_.read(source->getType(), "result", made, {Writer::Storage::Kind::Variable})};
}

Value Translator::call(const clang::CallExpr* source, const Goal& goal) {
  const clang::FunctionDecl* callee = source->getDirectCallee();
  if (callee == nullptr)
    fail("a call through a pointer has unknown effects; move it to a loop of its own");
  const Scoped testing(is_in_test_, false);
  if (auto known = builtin(source, goal)) return *known;
  if (auto known = extremum_of_list(source)) return *known;
  llvm::ArrayRef<const clang::Expr*> arguments(source->getArgs(), source->getNumArgs());
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const auto* access = dyn_cast<clang::MemberExpr>(source->getCallee()->IgnoreParenImpCasts());
  const clang::Expr* object = access == nullptr ? nullptr : access->getBase();
  if (method != nullptr && isa<clang::CXXOperatorCallExpr>(source) &&
      !method->isExplicitObjectMemberFunction()) {
    object = arguments.front();
    arguments = arguments.drop_front();
  }
  if (method == nullptr || !method->isImplicitObjectMemberFunction()) {
    if (object != nullptr) discard(object);
    const clang::FunctionDecl* function = definition(callee);
    return enter({function, std::nullopt, bind(function, arguments)}, goal);
  }
  if (object == nullptr || isa<clang::CXXDestructorDecl>(method))
    fail("a call through a pointer has unknown effects; move it to a loop of its own");
  if (method->isVirtual() && (access == nullptr || !access->hasQualifier()) &&
      method->getDevirtualizedMethod(object, false) != method)
    fail("'{}' is virtual, so any function may run; make it 'final'", method->getNameAsString());
  std::optional<Place> self;
  const auto find_self = [&] {
    self = object->getType()->isPointerType()
               ? objects_.element(value(object), object->getType()->getPointeeType())
               : place(object);
  };
  // The right side of an assignment comes first.
  const auto* written = dyn_cast<clang::CXXOperatorCallExpr>(source);
  const bool assigns = written != nullptr && written->isAssignmentOp();
  if (is_trivial_assignment(method)) {
    if (!assigns) find_self();
    const Place from = place(arguments.front());
    if (assigns) find_self();
    objects_.copy(self.value_or(Place{}), from);
    return deliver(self.value_or(Place{}), goal);
  }
  const clang::FunctionDecl* function = definition(callee);
  std::map<const clang::ValueDecl*, Place> parameters;
  in_any_order(2, [&](size_t turn) {
    if ((turn == 0) != assigns) return find_self();
    parameters = bind(function, arguments);
  });
  return enter({function, self, parameters}, goal);
}

}  // namespace tilewright::clang_c::cxx
