#include "frontend/c/call_site/inputs.h"

#include <clang/Lex/Preprocessor.h>

#include "frontend/c/syntax/clauses.h"
#include "ir/core/index_text.h"
#include "ir/core/intervals.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

// A window or a channel count that is known to be this small gets its loops unrolled.
constexpr int64_t kSmallConstant = 16;

}  // namespace

Range values_of(Type type) {
  const bool is_signed = type.kind == Type::Kind::Signed;
  const int64_t end = int64_t{1} << std::min(is_signed ? type.bits - 1 : type.bits, 61);
  return {is_signed ? -end : 0, end};
}

void Inputs::assert_type_of(const Path& path) {
  const Syntax& syntax = lifting_.syntax;
  for (const std::string& word :
       syntax.directives.is_preprocessed ? Names{} : identifiers_in(path.text)) {
    const clang::MacroInfo* macro =
        syntax.preprocessor
            .getMacroDefinitionAtLoc(syntax.preprocessor.getIdentifierInfo(word),
                                     lifting_.scop.range.getBegin())
            .getMacroInfo();
    if (macro != nullptr && macro->isObjectLike() && !is_keyword(word))
      syntax.decline(path.root->getLocation(), "'{}' is a macro too; rename one of them", word);
  }
  const bool is_mentioned = contains(variables_.outer(), path.root);
  if (!is_mentioned && !lifting_.liveness.is_visible(path.root, lifting_.scop.range.getBegin())) {
    lifting_.syntax.decline(path.root->getLocation(),
                            "a called function reads '{}', which the loops' function cannot name; "
                            "pass it as an argument",
                            path.root->getNameAsString());
  }
  for (const Directives::Line& line : syntax.directives.lines_in(syntax.extent(
           {lifting_.scop.function->getBeginLoc(), lifting_.scop.range.getBegin()}))) {
    // The pragma of a shared loop stays around the call.
    const bool encloses = line.next_token < syntax.offset(lifting_.scop.range.getBegin()) ||
                          !lifting_.scop.shared_loops.empty();
    if (!is_mentioned && encloses && contains(arguments_of(line, "default"), "none")) {
      syntax.decline(line.place,
                     "a called function reads '{}', which cannot be named under this pragma; pass "
                     "it as an argument",
                     path.root->getNameAsString());
    }
  }
  lifting_.static_assertions.require_declared(path.root);
  lifting_.static_assertions.assert_object(path.text, path.type);
}

Expr Inputs::add(Input input, const std::string& hint) {
  const auto twin = std::ranges::find_if(inputs_, [&](const Input& other) {
    return other.text == input.text && other.type == input.type;
  });
  if (twin != inputs_.end()) return expr::scalar(twin->type, twin->name);
  input.name = lifting_.kernel().names.fresh(hint);
  lifting_.lifted.arguments[input.name] = lifting_.lifted.spellings[input.name] = input.text;
  if (input.type == kAddressType) lifting_.lifted.unsigned_inputs.push_back(input.name);
  inputs_.push_back(input);
  return expr::scalar(input.type, input.name);
}

Expr Inputs::value_of(const Path& path) {
  const Type type = lifting_.syntax.type_of(path.type, path.root->getLocation());
  assert_type_of(path);
  std::map<Path::Key, int64_t>& constants = lifting_.lessons.constants;
  const auto declared = path.is_variable ? constant_of(lifting_, path.root) : std::nullopt;
  if (declared && !type.is_float() && std::abs(*declared) <= kSmallConstant)
    constants[path.key()] = *declared;
  Expr scalar =
      add({"", type, path.text, path}, path.hint + (variables_.varies(path.root) ? "_first" : ""));
  if (!constants.contains(path.key())) return scalar;
  const int64_t value = constants.at(path.key());
  // The test must follow those that make the path safe to read, which a probe does not add.
  if (!lifting_.reach.is_probe || path.is_variable)
    add_once(lifting_.lifted.preconditions, fmt::format("{} == {}", path.text, value));
  if (!declared) add_once(lifting_.lifted.cases, fmt::format("{} is {}", path.text, value));
  lifting_.lifted.fixed_sizes[scalar->name] = value;
  return type.is_float() ? expr::real(type, static_cast<double>(value))
                         : expr::integer(type, value);
}

Expr Inputs::computed(Type type, const std::string& hint, const std::string& text) {
  return add({"", type, text}, hint);
}

Expr Inputs::computed(const Expr& value, const std::string& hint, const std::string& text) {
  for (const Expr& node : expr::nodes(value)) {
    if (node->kind == ExprKind::Scalar) add_once(operands_, node->name);
  }
  return computed(value->type, hint, text);
}

Index Inputs::size(const Expr& scalar) {
  add_once(lifting_.kernel().sizes, scalar->name);
  return Index::variable(scalar->name);
}

std::map<std::string, Range> Inputs::limits() const {
  std::map<std::string, Range> limits;
  for (const Input& input : inputs_) {
    if (!input.type.is_float() && input.type.bits < 64) limits[input.name] = values_of(input.type);
  }
  // The other arguments that are sizes are extents of rows.
  for (const std::string& size : without(lifting_.kernel().sizes, mapped(inputs_, &Input::name))) {
    if (lifting_.lifted.arguments.contains(size)) limits[size] = {0, kLargestSize + 1};
  }
  return limits;
}

std::optional<std::string> Inputs::spelled(const Index& index) const {
  Names terms;
  for (const Index::Term& term :
       terms_for_reading(index.substitute(lifting_.kernel().derived_sizes))) {
    Names factors;
    if (term.coefficient != 1 || term.factors.empty())
      factors.push_back(std::to_string(term.coefficient));
    for (const auto& factor : term.factors) {
      const auto input = std::ranges::find(inputs_, factor->text, &Input::name);
      const auto dividend =
          factor->kind == Index::Kind::Mod ? spelled(factor->operands[0]) : std::nullopt;
      if (dividend && factor->operands[1].constant()) {
        factors.push_back(
            fmt::format("((({0}) % {1} + {1}) % {1})", *dividend, factor->operands[1].offset()));
      } else if (input == inputs_.end()) {
        return std::nullopt;
      } else {
        const bool is_alone = index == Index::variable(input->name) && input->type == kInt;
        factors.push_back(is_alone ? input->text : "(long long)" + input->text);
      }
    }
    terms.push_back(joined(factors, " * "));
  }
  return terms.empty() ? "0" : joined(terms, " + ");
}

void Inputs::specialize(const std::string& size, bool may_guess, bool is_stride) {
  const auto input = std::ranges::find(inputs_, size, &Input::name);
  const std::optional<Path> source = input == inputs_.end() ? std::nullopt : input->path;
  if (!source) return;
  const Path& path = *source;
  const auto declared = path.is_variable ? constant_of(lifting_, path.root) : std::nullopt;
  if (!declared && (!may_guess || lifting_.lessons.keeps_strides)) return;
  lifting_.lessons.constants[path.key()] = declared.value_or(1);
  if (!declared) lifting_.lessons.guesses.insert(path.key());
  if (!declared && is_stride) lifting_.lessons.strides.insert(path.key());
  throw StartOver{};
}

void Inputs::finish(const std::vector<Statement>& statements) {
  Names used = operands_;
  for (const Statement& statement : statements) {
    for (const Expr& node : expr::nodes(statement.value)) {
      if (node->kind == ExprKind::Scalar) add_once(used, node->name);
    }
  }
  for (const Input& input : inputs_) {
    if (contains(used, input.name)) lifting_.kernel().scalars.push_back({input.name, input.type});
  }
}

}  // namespace tilewright::clang_c
