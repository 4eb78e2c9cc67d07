#include "frontend/text/statements.h"

#include "frontend/text/assertions.h"
#include "frontend/text/equations.h"
#include "frontend/text/lets.h"
#include "frontend/text/numbers.h"
#include "frontend/text/tensor_ops.h"
#include "ir/kernel/arguments.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

// True for a tensor's name, and for one with fewer subscripts than dimensions.
bool is_tensor(Scope& scope, const Term& term) {
  const auto found = scope.tensors().find(term.text);
  return found != scope.tensors().end() &&
         (term.kind == Term::Kind::Name ||
          (term.kind == Term::Kind::Element &&
           term.parts.size() < found->second.operand.shape().size()));
}

// A kernel may have the name of a function, which takes no tensors.
bool is_tensor_call(Scope& scope, const Term& term) {
  if (term.kind != Term::Kind::Call) return false;
  const bool takes_tensors =
      std::ranges::any_of(term.parts, [&](const Term& part) { return is_tensor(scope, part); });
  const bool is_function = arity_of(term.text) || term.text == "select" || element_type(term.text);
  return gives_tensors(scope.build(), term.text) && (takes_tensors || !is_function);
}

void add_statement(Scope& scope, const Equation& equation) {
  const Term& target = equation.targets.front();
  const Term& value = equation.values.front();
  const bool is_single =
      equation.targets.size() == 1 && equation.values.size() == 1 && !equation.accumulates;
  const bool has_elements = target.kind == Term::Kind::Element && !is_tensor(scope, target);
  if (!equation.ranges.empty() && (!has_elements || equation.declares))
    fail_at(equation.ranges.front().location,
            "'where' is for the elements of a tensor that is declared already");
  if (!equation.declares && target.kind == Term::Kind::Name &&
      scope.scalars().contains(target.text))
    fail_at(target.location,
            "the scalar '{0}' cannot change; use a tensor of one value, as in 'let {0}: f32[]' and "
            "'{0}[] = ...'",
            target.text);
  if (!has_elements && is_tensor_call(scope, value) && !is_op(scope.build(), value.text)) {
    const std::vector<KernelSyntax>& kernels = scope.build().file.kernels;
    add_call(scope, equation, *std::ranges::find(kernels, value.text, [](const KernelSyntax& own) {
               return own.name.text;
             }));
  } else if (target.kind == Term::Kind::Element &&
             (has_elements || !(is_tensor(scope, value) || is_tensor_call(scope, value)))) {
    add_equation(scope, equation);
  } else if (is_single && value.kind == Term::Kind::List && !equation.declares) {
    add_table(scope, target, value);
  } else if (is_single && equation.declares && !is_tensor(scope, value) &&
             !is_tensor_call(scope, value) &&
             (value.kind != Term::Kind::Call ||
              std::ranges::none_of(value.parts,
                                   [&](const Term& part) { return is_tensor(scope, part); }))) {
    if (value.kind == Term::Kind::List)
      fail_at(value.location, "a table needs a type, as in 'let {}: f32[3] = [1, 2, 1]'",
              target.text);
    add_scalar(scope, target, value, std::nullopt);
  } else {
    add_tensor_op(scope, equation);
  }
}

void add_declaration(Scope& scope, const Declaration& declaration,
                     const std::optional<Equation>& equation) {
  const Type type = read_type(declaration.type);
  const Term* value = equation ? &equation->values.front() : nullptr;
  if (value != nullptr && value->kind == Term::Kind::Call && value->text == "stored" &&
      scope.build().file.weights) {
    if (value->parts.size() != 1) fail_at(value->location, "stored takes an offset in bytes");
    scope.declare_stored(declaration.name, type, scope.shape_of(declaration),
                         read_index(value->parts[0], {}).offset());
  } else if (declaration.type.kind == Term::Kind::Element) {
    scope.require_new(declaration.name);
    scope.declare(declaration.name, type, scope.shape_of(declaration));
    if (equation) add_statement(scope, *equation);
  } else if (equation) {
    add_scalar(scope, declaration.name, equation->values.front(), type);
  } else {
    fail_at(declaration.type.location,
            "expected a tensor type, such as {0}[N], or {0}[] for one value",
            declaration.type.text);
  }
}

}  // namespace

void add_lines(Scope& scope, const std::vector<Line>& lines) {
  for (const Line& line : lines) {
    at_place(line.location, [&] {
      scope.build().count_step();
      if (line.range) {
        add_loop(scope, *line.range, line.body);
      } else if (line.claim) {
        add_assert(scope, *line.claim);
      } else if (line.declaration) {
        add_declaration(scope, *line.declaration, line.equation);
      } else if (line.equation) {
        add_statement(scope, *line.equation);
      }
      scope.reach(line);
    });
  }
}

void add_body(Scope& scope, const KernelSyntax& syntax) {
  scope.build().enter(syntax.name.text);
  add_lines(scope, syntax.body);
  for (const Declaration& result : syntax.results) {
    if (!scope.tensor(result.name).is_written)
      fail_at(result.name.location, "the result '{}' is never defined", result.name.text);
  }
  scope.build().callers.pop_back();
}

}  // namespace tilewright::text
