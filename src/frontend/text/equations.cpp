#include "frontend/text/equations.h"

#include "frontend/text/bounds.h"
#include "frontend/text/nests.h"
#include "frontend/text/ranges.h"
#include "frontend/text/targets.h"
#include "frontend/text/values.h"
#include "ir/analysis/reductions.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

// The names in a target's subscripts that are new, or their ranges.
void collect_iterators(const Scope& scope, const Term& term, std::vector<Term>& found) {
  const bool is_new = term.kind == Term::Kind::Name && !scope.has(term.text);
  if (is_new &&
      !contains(mapped(found, [](const Term& own) { return iterator_of(own).text; }), term.text))
    found.push_back(term);
  if (term.kind == Term::Kind::Reduction) return;
  for (const Term& part : term.parts) collect_iterators(scope, part, found);
}

// The definition that `+=` continues becomes its initializer.
bool make_initializer(Kernel& kernel, const std::string& name) {
  for (Node& node : kernel.body.nodes) {
    const NestPtr nest = nest_or_null(node.op());
    if (!nest || nest->statements().size() != 1 || nest->statements().front().name != name)
      continue;
    Nest::Parts parts = nest->parts();
    Statement& statement = parts.statements.front();
    const auto is_another = [&](const Access& own) {
      return own.tensor == statement.target.tensor && own != statement.target;
    };
    if (std::ranges::any_of(expr::loads(statement.value), is_another)) return false;
    statement.name += kInitializerSuffix;
    node.content = Nest::make(parts);
    return true;
  }
  return false;
}

class EquationReader {
 public:
  EquationReader(Scope& scope, const Equation& equation)
      : scope_(scope), equation_(equation), first_(equation.targets.front()) {}

  void run() {
    if (equation_.values.size() != equation_.targets.size()) {
      fail_at(first_.location, "this equation has {} values for {} targets",
              equation_.values.size(), equation_.targets.size());
    }
    read_loops();
    if (equation_.declares) declare_targets();
    std::vector<Output> outputs;
    for (const Term& target : equation_.targets) {
      require_alike(target);
      Scope::TensorSymbol& symbol = scope_.tensor(target);
      require_writable(target, symbol, is_partial_ || equation_.accumulates);
      if (is_partial_) start_at_zero(scope_, symbol, target.location);
      const Term& value = equation_.values[outputs.size()];
      const Place place = place_of(target, symbol.operand);
      if (is_partial_) require_plain_reads(target, place, value);
      if (add_as_indexed(target, place, value)) return mark_written(symbol);
      outputs.push_back({name_for(target, symbol), place.access, symbol.operand.type(), &value,
                         equation_.accumulates});
    }
    const bool is_written_once = !is_partial_ || is_injective(outputs.front().target, loops_);
    add_nest(scope_, outputs, loops_, {.is_written_once = is_written_once}, first_.location);
    for (size_t index = 0; index < outputs.size(); ++index) {
      Scope::TensorSymbol& symbol = scope_.tensor(equation_.targets[index]);
      mark_written(symbol);
      if (!equation_.accumulates && !is_partial_) symbol.continued = outputs[index].name;
    }
  }

 private:
  // An iterator that stands alone in the target runs over all of that dimension.
  void read_loops() {
    const std::vector<Index> shape =
        equation_.declares ? std::vector<Index>{} : scope_.tensor(first_).operand.shape();
    if (!equation_.declares && first_.parts.size() != shape.size()) {
      fail_at(first_.location, "'{}' has {}, and here {}", first_.text,
              plural(shape.size(), "dimension"), plural(first_.parts.size(), "subscript"));
    }
    std::vector<Term> users = equation_.values;
    append(users, first_.parts);
    if (!equation_.ranges.empty()) {
      users.push_back(first_);
      loops_ = loops_for(scope_, equation_.ranges, users);
      is_partial_ = true;
      return;
    }
    std::vector<Term> iterators;
    std::map<std::string, Index> alone;
    for (size_t index = 0; index < first_.parts.size(); ++index) {
      const Term& part = first_.parts[index];
      const bool is_name = part.kind == Term::Kind::Name && !scope_.has(part.text);
      const bool is_alone =
          is_name && !equation_.declares && alone.try_emplace(part.text, shape[index]).second;
      is_partial_ = is_partial_ || (!is_alone && !equation_.declares);
      if (is_range(part) || equation_.declares) {
        iterators.push_back(part);
      } else {
        collect_iterators(scope_, part, iterators);
      }
    }
    for (const Term& term : iterators) {
      loops_.push_back(alone.contains(term.text)
                           ? new_loop(scope_, term, alone.at(term.text), loops_)
                           : loop_for(scope_, term, users, loops_));
    }
  }

  void declare_targets() {
    if (equation_.accumulates)
      fail_at(first_.location, "'{}' has no value to add to; use '='", first_.text);
    std::vector<Index> shape;
    for (const Loop& loop : loops_) {
      if (loop.offset != 0 || !loop.margins.empty())
        fail_at(first_.location,
                "the ranges of a new tensor must start at 0, and depend on no iterator");
      at_place(first_.location, [&] {
        require(scope_.kernel(), loop.extent,
                fmt::format("an extent of '{}' is negative", first_.text));
      });
      shape.push_back(loop.extent);
    }
    const Values values(scope_, loops_, "");
    const std::vector<Type> types = mapped(equation_.values, [&](const Term& value) {
      const auto type = values.natural_type(value);
      if (type) return *type;
      if (values.is_real(value) || value.kind != Term::Kind::Reduction)
        fail_at(value.location, "the type of this value is open; give it one, as in f32(...)");
      return kIndexType;
    });
    for (size_t index = 0; index < types.size(); ++index)
      scope_.declare(equation_.targets[index], types[index], shape);
  }

  void require_alike(const Term& target) const {
    const auto spelled = [](const Term& part) { return print(iterator_of(part)); };
    const bool is_repeated = std::ranges::count(equation_.targets, target.text, &Term::text) > 1;
    const auto has_other_range = [&](const Term& part) {
      return is_range(part) &&
             !contains(mapped(first_.parts, [](const Term& own) { return print(own); }),
                       print(part));
    };
    if (is_repeated || std::ranges::any_of(target.parts, has_other_range) ||
        scope_.tensor(target).operand.shape() != scope_.tensor(first_).operand.shape() ||
        mapped(target.parts, spelled) != mapped(first_.parts, spelled)) {
      fail_at(target.location,
              "the targets of one equation must be different tensors of one shape, with the same "
              "iterators and ranges");
    }
  }

  static Term without_ranges(Term target) {
    target.parts = mapped(target.parts, iterator_of);
    return target;
  }

  Place place_of(const Term& target, const Operand& operand) const {
    if (!is_partial_) return {operand.at(mapped(loops_, &Loop::variable))};
    return Values(scope_, loops_, operand.tensor()).place(without_ranges(target), operand);
  }

  std::string name_for(const Term& target, const Scope::TensorSymbol& symbol) const {
    const Operand& operand = symbol.operand;
    if (equation_.accumulates && !is_partial_) {
      if (symbol.state == Scope::TensorSymbol::State::Declared)
        fail_at(target.location, "'{}' has no value to add to; use '='", target.text);
      if (make_initializer(scope_.kernel(), symbol.continued)) return symbol.continued;
    }
    return name_writer(scope_, operand.tensor(), is_partial_ || !operand.is_whole(scope_.kernel()));
  }

  // A target that is written more than once passes its element on, which only one statement can do.
  void require_plain_reads(const Term& target, const Place& place, const Term& value) const {
    const std::string spelled = print(without_ranges(target));
    bool reads_own = false;
    bool is_tangled = false;
    const std::function<void(const Term&, bool)> visit = [&](const Term& term, bool is_apart) {
      const bool is_element = term.kind == Term::Kind::Element;
      if (is_element && print(term) == spelled) {
        reads_own = true;
        is_tangled = is_tangled || is_apart;
        return;
      }
      if (is_element && contains(mapped(equation_.targets, &Term::text), term.text))
        is_tangled = true;
      for (const Term& part : term.parts)
        visit(part, is_apart || is_element || term.kind == Term::Kind::Reduction);
    };
    visit(value, false);
    if (reads_own && is_tangled && (!place.picks.empty() || !is_injective(place.access, loops_))) {
      fail_at(value.location,
              "{} may be written more than once, so it can be read only outside reductions and "
              "subscripts, and with no other element of a target; copy '{}' to a temporary first",
              spelled, target.text);
    }
  }

  // A scatter, or a gather that needs no temporary.
  bool add_as_indexed(const Term& target, const Place& place, const Term& value) const {
    const Scope::TensorSymbol& symbol = scope_.tensor(target);
    const Operand& operand = symbol.operand;
    Values values(scope_, loops_, operand.tensor());
    if (!place.picks.empty() || !std::ranges::all_of(place.access.subscripts, is_affine)) {
      if (equation_.targets.size() > 1)
        fail_at(target.location, "a target with such subscripts needs an equation of its own");
      add_scatter(target, place, value, values);
      return true;
    }
    if (equation_.targets.size() > 1 || equation_.accumulates || !values.has_data_subscript(value))
      return false;
    const Operand source = scope_.read(value);
    if (source.type() != operand.type() || source.tensor() == operand.tensor() ||
        source.type() == kBool || is_partial_ || !operand.is_whole(scope_.kernel()))
      return false;
    const Place from = values.place(value, source);
    if (reads(from.picks, operand.tensor())) return false;
    const std::string name = name_for(target, symbol);
    scope_.kernel().body.nodes.push_back({indexed_op(
        name, loops_, from.picks, {place.access, expr::load(source.type(), from.access)}, true)});
    return true;
  }

  static bool reads(const std::vector<Indexed::Pick>& picks, const std::string& tensor) {
    return std::ranges::any_of(picks, [&](const Indexed::Pick& pick) {
      return contains(mapped(expr::loads(pick.value), &Access::tensor), tensor);
    });
  }

  void add_scatter(const Term& target, Place place, const Term& term, Values& values) const {
    const Type type = scope_.tensor(target).operand.type();
    const std::string& tensor = place.access.tensor;
    if (equation_.accumulates && (type.is_storage() || type == kBool))
      fail_at(target.location, "a tensor of {} cannot take '+='", type.name());
    const Expr old = expr::load(stored_type(type), place.access);
    values.bind_target(without_ranges(target), old);
    Expr value = values.of_type(type, term);
    const std::vector<Access> read = expr::loads(value);
    const bool reads_others = std::ranges::any_of(
        read, [&](const Access& own) { return own.tensor == tensor && own != place.access; });
    const bool reads_own = contains(read, place.access);
    // Calls run in vectors only in a nest.
    const bool has_calls = contains(mapped(expr::nodes(value), &ExprNode::kind), ExprKind::Call);
    if (reads_others || (has_calls && !reads_own))
      value = add_copy(scope_, tensor + "_next", loops_, value, term.location);
    for (Indexed::Pick& pick : place.picks) {
      if (reads({pick}, tensor))
        pick.value = add_copy(scope_, tensor + "_index", loops_, pick.value, target.location);
    }
    if (equation_.accumulates) value = combine(Combiner::Sum, old, value);
    const std::string name = name_writer(scope_, tensor, true);
    scope_.kernel().body.nodes.push_back(
        {indexed_op(name, loops_, place.picks, {place.access, value}, false)});
  }

  Scope& scope_;
  const Equation& equation_;
  const Term& first_;
  Loops loops_;
  bool is_partial_ = false;
};

}  // namespace

void add_equation(Scope& scope, const Equation& equation) {
  EquationReader(scope, equation).run();
}

}  // namespace tilewright::text
