#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// Takes the outer loop out of quotients and remainders, and writes as a line what the inner one
// leaves of them, where it is one.
class Simplifier {
 public:
  Simplifier(std::string inner, int64_t count) : inner_(std::move(inner)), count_(count) {}

  Index operator()(const Index& index) const {
    Index sum = index.offset();
    for (const Index::Term& term : index.terms()) {
      Index product = term.coefficient;
      for (const auto& factor : term.factors) {
        product = product * (factor->operands.empty()
                                 ? Index(Index::Term{1, {factor}})
                                 : applied(factor->kind, (*this)(factor->operands[0]),
                                           (*this)(factor->operands[1])));
      }
      sum = sum + product;
    }
    return sum;
  }

  Access operator()(const Access& access) const {
    return {access.tensor,
            mapped(access.subscripts, [&](const Index& own) { return (*this)(own); })};
  }

 private:
  Index applied(Index::Kind kind, const Index& left, const Index& right) const {
    const bool is_quotient = kind == Index::Kind::FloorDiv;
    if ((!is_quotient && kind != Index::Kind::Mod) || !right.constant() || !left.uses(inner_))
      return Index::apply(kind, left, right);
    Index multiples;
    for (const Index::Term& term : left.terms()) {
      if (term.coefficient % right.offset() == 0) multiples = multiples + Index(term);
    }
    return (is_quotient ? floor_div(multiples, right) : 0) +
           as_line(Index::apply(kind, left - multiples, right));
  }

  Index as_line(const Index& value) const {
    const auto at = [&](int64_t point) { return value.substitute({{inner_, point}}); };
    const Index step = at(1) - at(0);
    for (int64_t point = 2; point < count_; ++point) {
      if (at(point) != at(0) + step * point) return value;
    }
    return step.constant() ? at(0) + step * Index::variable(inner_) : value;
  }

  std::string inner_;
  int64_t count_;
};

}  // namespace

void divide(Kernel& kernel, const OpPtr& op, const std::string& loop, int64_t by) {
  constexpr int64_t kLargestDivisor = 4096;
  constexpr size_t kMaxLoops = 16;
  Nest::Parts parts = as_nest(op).parts();
  const Statement& last = parts.statements.back();
  if (!is_as_written(as_nest(op)) || !contains(last.loops, loop))
    refuse(Reason::Form, "divide needs an untiled equation with the iterator '{}'", loop);
  if (by > kLargestDivisor || last.loops.size() >= kMaxLoops)
    refuse(Reason::Limit, "'by' can be at most {}, and an op can have {} iterators",
           kLargestDivisor, kMaxLoops);
  const Range range = last.range(loop);
  if (range.begin != 0 || mod(range.end, by) != 0)
    refuse(Reason::Form, "{} is not known to divide the extent {}", by, range.extent().text());
  // Ops that divide one iterator get the same names.
  const auto part_of = [&](const char* suffix) {
    std::string name = loop + suffix;
    while (kernel.tensors.contains(name) || contains(kernel.sizes, name) ||
           contains(last.loops, name) || contains(mapped(kernel.scalars, &Scalar::name), name))
      name += "_";
    kernel.names.reserve(name);
    return name;
  };
  const std::string outer = part_of("_outer");
  const std::string inner = part_of("_inner");
  const Simplifier simplified(inner, by);
  const std::map<std::string, Range> ranges = {{outer, {0, floor_div(range.end, by)}},
                                               {inner, {0, by}}};
  for (Statement& statement : parts.statements) {
    const auto place = static_cast<ptrdiff_t>(position_of(statement.loops, loop));
    if (place == std::ssize(statement.loops)) continue;
    if (statement.range(loop) != range) refuse(Reason::Form, "the ranges of '{}' differ", loop);
    statement.domain = poly::exists(statement.domain, {loop});
    statement =
        statement.substituted({{loop, Index::variable(outer) * by + Index::variable(inner)}});
    statement.loops[place] = inner;
    statement.loops.insert(statement.loops.begin() + place, outer);
    statement.ranks.insert(statement.ranks.begin() + place + 1, 0);
    for (const auto& [name, own] : ranges) {
      statement.declared_ranges[name] = own;
      statement.domain = statement.domain.intersect(inside(Index::variable(name), own));
    }
    statement.target = simplified(statement.target);
    statement.value = expr::with_accesses(statement.value, simplified);
  }
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
