#include "frontend/text/equations.h"

#include "frontend/text/terms.h"
#include "frontend/text/values.h"
#include "ir/analysis/reductions.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

using Kind = Term::Kind;
using State = Scope::TensorSymbol::State;

constexpr size_t kMaxLoops = 16;

bool mentions(const Term& term, const std::string& name) {
  return (term.kind == Kind::Name && term.text == name) ||
         std::ranges::any_of(term.parts, [&](const Term& part) { return mentions(part, name); });
}

// The extent of each dimension in which `iterator` stands alone as the subscript.
void collect_extents(Scope& scope, const Term& term, const std::string& iterator,
                     std::vector<Index>& extents) {
  for (size_t index = 0; index < term.parts.size(); ++index) {
    const Term& part = term.parts[index];
    if (term.kind == Kind::Element && part.kind == Kind::Name && part.text == iterator) {
      const std::vector<Index> shape = scope.tensor(term).view.shape();
      if (index < shape.size()) add_once(extents, shape[index]);
    }
    collect_extents(scope, part, iterator, extents);
  }
}

// One result of a nest.
struct Output {
  Access target;
  Type type;
  const Term* value = nullptr;
  bool accumulates = false;
};

class NestBuilder {
 public:
  NestBuilder(Scope& scope, std::vector<Diagnostic>& warnings)
      : scope_(scope), warnings_(warnings) {}

  Loop new_loop(const Term& name, const Index& extent, const std::vector<Loop>& outer) const {
    if (name.kind != Kind::Name || contains(name.text, '.')) {
      fail_at(name.location, "expected the name of an iterator, found '{}'", print(name));
    }
    if (contains(scope_.all_names(), name.text))
      fail_at(name.location, "'{}' is declared already, and so cannot be an iterator", name.text);
    if (contains(mapped(outer, &Loop::spelling), name.text))
      fail_at(name.location, "the iterator '{}' is named twice", name.text);
    if (outer.size() == kMaxLoops)
      fail_at(name.location, "an op can have at most {} iterators", kMaxLoops);
    return {name.text, scope_.name_of(name.text), extent};
  }

  void add(const std::vector<Output>& outputs, const std::vector<Loop>& loops, const Location& at) {
    if (std::ranges::any_of(outputs, [](const Output& own) { return own.type.is_storage(); })) {
      add_rounded(outputs, loops, at);
      return;
    }
    std::vector<Loop> all = loops;
    const Term& first = *outputs.front().value;
    if (first.kind == Kind::Reduction) all = with_reduction_loops(first, loops);
    std::vector<Statement> initializers;
    std::vector<Statement> updates;
    for (const Output& output : outputs) {
      const bool reduces = output.value->kind == Kind::Reduction;
      const std::vector<Loop> own = reduces ? with_reduction_loops(*output.value, loops) : loops;
      if (mapped(own, &Loop::name) != mapped(all, &Loop::name) ||
          mapped(own, &Loop::extent) != mapped(all, &Loop::extent)) {
        fail_at(output.value->location,
                "the values of one equation must reduce over the same iterators, or none");
      }
      const std::string& name = output.target.tensor;
      const Combiner combiner = keeping_nan(
          static_cast<Combiner>(reduces ? position_of(reduction_names(), output.value->text) : 0),
          output.type);
      if (output.accumulates && combiner != Combiner::Sum)
        fail_at(output.value->location, "'+=' can only continue a sum");
      Expr value = values_in(all, name).of_type(
          output.type, reduces ? output.value->parts.back() : *output.value);
      require_in_place(value, outputs, reduces, output.value->location);
      if (reduces) warn_of_stray_terms(*output.value);
      if (reduces && !output.accumulates) {
        initializers.push_back(statement(name + std::string(kInitializerSuffix), loops,
                                         output.target, identity_of(combiner, output.type), at));
      }
      if (reduces || output.accumulates)
        value = combine(combiner, expr::load(output.type, output.target), value);
      updates.push_back(statement(name, all, output.target, value, at));
    }
    for (size_t index = 0; index < updates.size(); ++index) {
      if (index < initializers.size()) initializers[index].ranks.back() = static_cast<int>(index);
      updates[index].ranks.back() = static_cast<int>(index);
      if (!initializers.empty())
        updates[index].ranks[loops.size()] = static_cast<int>(initializers.size());
    }
    append(initializers, updates);
    scope_.kernel().body.nodes.push_back({Nest::make({.statements = initializers})});
  }

 private:
  // A reduction runs in an f32 temporary, and is rounded once.
  void add_rounded(const std::vector<Output>& outputs, const std::vector<Loop>& loops,
                   const Location& at) {
    const Output& output = outputs.front();
    if (output.accumulates || outputs.size() > 1) {
      fail_at(at,
              "an f16 or bf16 tensor needs an equation of its own, with '='; compute in an f32 "
              "temporary, and then assign that");
    }
    const std::string& name = output.target.tensor;
    const Expr value = values_in(loops, name).of_type(output.type, *output.value);
    require_in_place(value, outputs, false, output.value->location);
    scope_.kernel().body.nodes.push_back(
        {Nest::make({.statements = {statement(name, loops, output.target, value, at)}})});
  }

  static Statement statement(const std::string& name, const std::vector<Loop>& loops,
                             const Access& target, const Expr& value, const Location& at) {
    Statement made{name,
                   at,
                   mapped(loops, &Loop::name),
                   std::vector<int>(loops.size() + 1),
                   domain_of(loops),
                   target,
                   value};
    for (const Loop& loop : loops) made.declared_ranges[loop.name] = {0, loop.extent};
    return made;
  }

  Values values_in(const std::vector<Loop>& loops, const std::string& owner) {
    return {scope_, loops, [this, loops, owner](const Term& reduction, Type type) {
              const std::vector<Loop> used = filtered(
                  loops, [&](const Loop& loop) { return mentions(reduction, loop.spelling); });
              const Tensor temporary = scope_.add_temporary(owner + "_" + reduction.text, type,
                                                            mapped(used, &Loop::extent));
              const Access element{temporary.name, mapped(used, [](const Loop& loop) {
                                     return Index::variable(loop.name);
                                   })};
              with_reduction_loops(reduction, loops);
              add({{element, type, &reduction}}, used, reduction.location);
              return expr::load(type, element);
            }};
  }

  Index inferred_extent(const Term& iterator, const Term& body) const {
    std::vector<Index> extents;
    collect_extents(scope_, body, iterator.text, extents);
    if (extents.empty()) {
      fail_at(iterator.location,
              "'{0}' stands alone in no subscript, so it needs a range, as in '{0} < 3'",
              iterator.text);
    }
    if (extents.size() > 1) {
      fail_at(
          iterator.location,
          "'{0}' runs over both {1} and {2}; make them equal, or give its range, as in '{0} < {1}'",
          iterator.text, extents[0].text(), extents[1].text());
    }
    return extents.front();
  }

  std::vector<Loop> with_reduction_loops(const Term& reduction, std::vector<Loop> loops) const {
    if (reduction.parts.size() == 1)
      fail_at(reduction.location, "{0} needs its iterators, as in '{0}(k) a[k]'", reduction.text);
    for (size_t index = 0; index + 1 < reduction.parts.size(); ++index) {
      const Term& part = reduction.parts[index];
      const bool has_range = part.kind == Kind::Operator && part.text == "<";
      Loop loop = new_loop(has_range ? part.parts[0] : part, 0, loops);
      loop.extent =
          has_range ? scope_.size(part.parts[1]) : inferred_extent(part, reduction.parts.back());
      loops.push_back(loop);
    }
    return loops;
  }

  // Values are those from before the equation, which holds in place only element by element.
  static void require_in_place(const Expr& value, const std::vector<Output>& outputs, bool reduces,
                               const Location& at) {
    for (const Access& access : expr::loads(value)) {
      for (const Output& output : outputs) {
        if (access.tensor == output.target.tensor &&
            (access != output.target || reduces || outputs.size() > 1)) {
          fail_at(at, "this reads {} while '{}' is being overwritten; copy it to a temporary first",
                  access.text(), access.tensor);
        }
      }
    }
  }

  void warn_of_stray_terms(const Term& reduction) const {
    const Term& body = reduction.parts.back();
    if (reduction.text != "sum" || body.kind != Kind::Operator || body.parts.size() != 2 ||
        (body.text != "+" && body.text != "-"))
      return;
    for (size_t index = 0; index + 1 < reduction.parts.size(); ++index) {
      const Term& part = reduction.parts[index];
      if (mentions(body.parts[1], part.parts.empty() ? part.text : part.parts[0].text)) return;
    }
    warnings_.push_back({Severity::Warning, body.parts[1].location,
                         "this term is inside the sum, and counts in every step; to add it once, "
                         "put the sum in parentheses"});
  }

  Scope& scope_;
  std::vector<Diagnostic>& warnings_;
};

// The definition that `+=` continues becomes its initializer.
void make_initializer(Kernel& kernel, const Term& target, const Scope::TensorSymbol& symbol) {
  for (Node& node : kernel.body.nodes) {
    if (!contains(tensors_written(node), symbol.view.tensor)) continue;
    const NestPtr nest = nest_or_null(node.op());
    if (symbol.is_read || !nest || nest->statements().size() != 1) {
      fail_at(target.location,
              "'+=' continues a plain element-wise definition, before anything reads it; define a "
              "new tensor instead");
    }
    Nest::Parts parts = nest->parts();
    parts.statements.front().name += kInitializerSuffix;
    node.content = Nest::make(parts);
  }
}

void require_writable(const Term& target, State state, bool accumulates) {
  if (state == State::Input)
    fail_at(target.location,
            "'{0}' is an argument; to change it in place, make it the result 'inout {0}'",
            target.text);
  if (state == State::Declared && accumulates)
    fail_at(target.location, "'{}' has no value to add to; use '='", target.text);
  if (state == State::Final || (state == State::Defined && !accumulates))
    fail_at(target.location, "'{}' is defined already", target.text);
}

}  // namespace

void add_equation(Scope& scope, const Equation& equation, std::vector<Diagnostic>& warnings) {
  const Term& first = equation.targets.front();
  if (equation.declares) {
    fail_at(first.location,
            "declare the tensor first, as in 'let {}: f32[M, N]', and then define its elements",
            first.text);
  }
  if (equation.values.size() != equation.targets.size()) {
    fail_at(first.location, "this equation has {} values for {} targets", equation.values.size(),
            equation.targets.size());
  }
  NestBuilder builder(scope, warnings);
  const std::vector<Index> shape = scope.tensor(first).view.shape();
  if (first.parts.size() != shape.size()) {
    fail_at(first.location, "'{}' has {}, and here {}", first.text,
            plural(shape.size(), "dimension"), plural(first.parts.size(), "subscript"));
  }
  std::vector<Loop> loops;
  loops.reserve(first.parts.size());
  for (const Term& subscript : first.parts)
    loops.push_back(builder.new_loop(subscript, shape[loops.size()], loops));
  std::vector<Output> outputs;
  for (const Term& target : equation.targets) {
    const Scope::TensorSymbol& symbol = scope.tensor(target);
    require_writable(target, symbol.state, equation.accumulates);
    const bool is_repeated = std::ranges::count(equation.targets, target.text, &Term::text) > 1;
    if (is_repeated || symbol.view.shape() != shape ||
        mapped(target.parts, &Term::text) != mapped(first.parts, &Term::text)) {
      fail_at(target.location,
              "the targets of one equation must be different tensors of one shape, with the same "
              "iterators");
    }
    if (symbol.state == State::Defined) make_initializer(scope.kernel(), target, symbol);
    const Access element =
        symbol.view.at(mapped(loops, [](const Loop& loop) { return Index::variable(loop.name); }));
    outputs.push_back(
        {element, symbol.view.type, &equation.values[outputs.size()], equation.accumulates});
  }
  builder.add(outputs, loops, first.location);
  for (const Term& target : equation.targets) {
    scope.tensor(target).state = equation.accumulates ? State::Final : State::Defined;
    scope.tensor(target).is_read = false;
  }
}

}  // namespace tilewright::text
