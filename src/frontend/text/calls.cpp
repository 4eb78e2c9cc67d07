#include "frontend/text/bounds.h"
#include "frontend/text/lets.h"
#include "frontend/text/ranges.h"
#include "frontend/text/statements.h"
#include "frontend/text/targets.h"
#include "ir/kernel/arguments.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

class CallReader {
 public:
  CallReader(Scope& scope, const Equation& equation, const KernelSyntax& callee)
      : scope_(scope),
        equation_(equation),
        call_(equation.values.front()),
        callee_(callee),
        inner_(Scope::of_call(scope.build(), callee)) {}

  void run() {
    if (equation_.values.size() != 1 || equation_.accumulates)
      fail_at(call_.location, "a call of a kernel stands alone, after '='");
    if (equation_.targets.size() != callee_.results.size()) {
      fail_at(
          call_.location, "{} gives {}, and {} named here", call_.text,
          plural(callee_.results.size(), "result"),
          equation_.targets.size() == 1 ? "1 is" : fmt::format("{} are", equation_.targets.size()));
    }
    for (size_t index = 0; index < callee_.results.size(); ++index) bind_result(index);
    bind_arguments();
    solve_sizes();
    for (const Given& own : given_) require_shape(own);
    for (size_t index = 0; index < callee_.results.size(); ++index) declare_result(index);
    add_body(inner_, callee_);
    for (const Term& target : equation_.targets) mark_written(scope_.tensor(target));
  }

 private:
  using State = Scope::TensorSymbol::State;

  // A tensor that the caller has, for a parameter.
  struct Given {
    const Declaration* parameter;
    const Term* term;
    Operand operand;
  };

  bool is_new(size_t result) const {
    return equation_.declares && !callee_.results[result].is_in_place &&
           equation_.targets[result].kind == Term::Kind::Name;
  }

  void bind_result(size_t index) {
    if (is_new(index)) return;
    const Declaration& result = callee_.results[index];
    const Term& target = equation_.targets[index];
    Scope::TensorSymbol& symbol = scope_.tensor(target);
    require_writable(target, symbol, result.is_in_place || !target.parts.empty());
    if (result.is_in_place || !target.parts.empty()) start_at_zero(scope_, symbol, target.location);
    const Operand operand = operand_of(scope_, target, symbol.operand);
    if (contains(written_, operand.tensor()))
      fail_at(target.location, "two results of one call cannot lie in '{}'", target.text);
    written_.push_back(operand.tensor());
    given_.push_back({&result, &target, operand});
    inner_.tensors()[result.name.text] = {
        operand, result.is_in_place ? State::Defined : State::Declared, result.is_in_place};
  }

  void bind_arguments() {
    Arguments arguments(call_);
    for (const Declaration& parameter : callee_.arguments) {
      const std::string& name = parameter.name.text;
      const Term* named = arguments.optional(name);
      const Term& term =
          named != nullptr ? *named : arguments.next("an argument for '" + name + "'");
      if (parameter.type.kind == Term::Kind::Element) {
        // Results must not overlap arguments.
        Operand operand = operand_of(scope_, term, scope_.read(term));
        if (contains(written_, operand.tensor())) operand = copied(scope_, operand, term.location);
        given_.push_back({&parameter, &term, operand});
        inner_.tensors()[name] = {operand, State::Input};
      } else if (parameter.type.text == "index") {
        inner_.bind(name, scope_.size(term));
      } else {
        inner_.bind(name,
                    named_value(scope_, call_.text + "_" + name, term, read_type(parameter.type)));
      }
    }
    for (const std::string& size : open_sizes()) {
      if (const Term* term = arguments.optional(size))
        inner_.bind(size, scope_.at_least(0, *term, "a size"));
    }
    arguments.finish();
  }

  Names open_sizes() const {
    Names open;
    for (const std::vector<Declaration>* list : {&callee_.arguments, &callee_.results}) {
      for (Declaration parameter : *list) {
        parameter.strides.reset();
        for (const std::string& name : names_in_type(parameter)) {
          if (!inner_.has(name)) add_once(open, name);
        }
      }
    }
    return open;
  }

  // Binds the one size that is open in `term`, if that grows in step with it.
  bool solve(const Term& term, const Index& extent, bool only_names) {
    const Names open =
        filtered(open_sizes(), [&](const std::string& own) { return mentions(term, own); });
    if (open.size() != 1 || (only_names && term.kind != Term::Kind::Name)) return false;
    IndexValues known = inner_.sizes();
    const std::string unknown = "#size";
    known[open.front()] = Index::variable(unknown);
    const Index spelled = read_index(term, known);
    const Index step = spelled.step(unknown);
    if (step.uses(unknown) || step.constant().value_or(1) < 1) return false;
    const Index size = with_derived_sizes(
        scope_.kernel(), floor_div(extent - spelled.substitute({{unknown, 0}}), max(step, 1)));
    require(scope_.kernel(), size,
            fmt::format("the size {} of {} is negative", open.front(), call_.text));
    inner_.bind(open.front(), size);
    return true;
  }

  bool solve_any(bool only_names) {
    return std::ranges::any_of(given_, [&](const Given& own) {
      const std::vector<Term>& terms = own.parameter->type.parts;
      const std::vector<Index> shape = own.operand.shape();
      for (size_t index = 0; index < std::min(terms.size(), shape.size()); ++index) {
        if (solve(terms[index], shape[index], only_names)) return true;
      }
      return false;
    });
  }

  // The arguments decide before the results.
  void solve_sizes() {
    std::ranges::rotate(given_, given_.begin() + std::ssize(written_));
    for (const Given& own : given_) {
      if (own.parameter->type.parts.size() != own.operand.shape().size()) throw mismatch(own);
    }
    while (solve_any(true) || solve_any(false)) {
    }
    for (const std::string& size : open_sizes())
      fail_at(call_.location, "no shape gives the size '{0}' of {1}; pass '{0} = ...'", size,
              call_.text);
  }

  Error mismatch(const Given& own) const {
    return Error(fmt::format("'{}' is {}, but '{}' of {} is {}", print(*own.term),
                             type_text(own.operand.type(), own.operand.shape()),
                             own.parameter->name.text, call_.text, print(own.parameter->type)),
                 own.term->location);
  }

  void require_shape(const Given& own) {
    if (read_type(own.parameter->type) != own.operand.type()) throw mismatch(own);
    const std::vector<Index> wanted = inner_.shape_of(*own.parameter);
    const std::vector<Index> shape = own.operand.shape();
    for (size_t index = 0; index < shape.size(); ++index) {
      if (wanted[index] == shape[index]) continue;
      at_place(own.term->location, [&] {
        require_equal(scope_.kernel(), wanted[index], shape[index], mismatch(own).what());
      });
    }
  }

  void declare_result(size_t index) {
    if (!is_new(index)) return;
    const Declaration& result = callee_.results[index];
    inner_.tensors()[result.name.text] =
        scope_.declare(equation_.targets[index], read_type(result.type), inner_.shape_of(result));
  }

  Scope& scope_;
  const Equation& equation_;
  const Term& call_;
  const KernelSyntax& callee_;
  Scope inner_;
  std::vector<Given> given_;
  Names written_;  // The caller's tensors that hold results.
};

}  // namespace

void add_call(Scope& scope, const Equation& equation, const KernelSyntax& callee) {
  at_place(equation.values.front().location, [&] { CallReader(scope, equation, callee).run(); });
}

}  // namespace tilewright::text
