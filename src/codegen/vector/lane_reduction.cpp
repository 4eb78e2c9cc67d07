#include "codegen/vector/lane_reduction.h"

#include "codegen/vector/nan_watch.h"
#include "ir/analysis/reductions.h"

namespace tilewright::codegen {
namespace {

// Enough to hide the latency of an addition.
constexpr int64_t kVectors = 4;

class LaneReduction {
 public:
  LaneReduction(Unit& unit, const Nest& nest, const Reduction& reduction)
      : unit_(unit),
        nest_(nest),
        statement_(nest.statements().front()),
        reduction_(reduction),
        type_(statement_.value->type),
        loop_(nest.registers().vectorized),
        lanes_(nest.registers().lanes),
        scalars_{unit.kernel()},
        vectors_{scalars_, loop_, lanes_, statement_.target},
        parts_(unit.local(statement_.target.tensor + "_parts")) {}

  c::Body run() {
    const c::Expr identity = vectors_.value(identity_of(reduction_.combiner, type_));
    c::Body body = {c::declare(vectors_.type_name(type_), c::variable(parts_),
                               c::braces(std::vector<c::Expr>(kVectors, identity)),
                               {c::number(kVectors)})};
    c::Body restart;
    for (int64_t at = 0; at < kVectors; ++at) restart.push_back(c::assign(part(at), identity));
    append(body, with_nan_watch(unit_, vectors_, statement_, restart, [&] {
             return wrap(without(statement_.ignored_loops(), {loop_}), row());
           }));
    append(body, merge());
    return wrap(without(statement_.loops, statement_.ignored_loops()), body);
  }

 private:
  c::Expr part(int64_t number) const {
    return c::subscript(c::variable(parts_), c::number(number));
  }

  c::Body wrap(const Names& loops, c::Body body) const {
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop)
      body = {scalars_.loop(*loop, nest_.span(*loop).range, body)};
    return body;
  }

  // The statement's value for vector `number` from the loop's variable on.
  c::Expr step(int64_t number, const std::optional<c::Expr>& live_lanes = std::nullopt) const {
    const Scalars ahead{unit_.kernel(), {{loop_, Index::variable(loop_) + number * lanes_}}};
    Vectors vectors{ahead, loop_, lanes_, statement_.target, nullptr, live_lanes};
    vectors.watches_nan = vectors_.watches_nan;
    vectors.load = [&](const Access& access) {
      return access == statement_.target ? part(number) : vectors.read(access);
    };
    return with_shared_parts(vectors, statement_.value);
  }

  c::Body row() const {
    const Range range = nest_.span(loop_).range;
    const c::Expr at = c::variable(loop_);
    c::Body body = {c::declare("tw_index", c::variable(loop_), scalars_.index(range.begin))};
    for (const int64_t count : {kVectors, int64_t{1}}) {
      body.push_back(c::go_on_while(
          at, c::binary("<=", at, scalars_.index(range.end - count * lanes_)), count * lanes_, {}));
      for (int64_t number = 0; number < count; ++number)
        body.back().body.push_back(c::assign(part(number), step(number)));
    }
    const c::Expr left = scalars_.index(range.end - Index::variable(loop_));
    const c::Expr live =
        c::call(vectors_.helper("between", {Type::Kind::Signed, type_.bits}), {c::number(0), left});
    body.push_back(c::if_then(c::binary("<", at, scalars_.index(range.end)),
                              {c::assign(part(0), c::call(vectors_.helper("select", type_),
                                                          {live, step(0, left), part(0)}))}));
    return body;
  }

  // A tree over the vectors, and then over the lanes.
  c::Body merge() const {
    c::Body body;
    for (int64_t half = kVectors / 2; half >= 1; half /= 2) {
      for (int64_t number = 0; number < half; ++number)
        body.push_back(c::assign(part(number), combined(vectors_, reduction_.combiner, type_,
                                                        part(number), part(number + half))));
    }
    append(body, merge_lanes(vectors_, reduction_.combiner, type_, part(0)));
    const std::string total = unit_.local(statement_.target.tensor + "_total");
    body.push_back(c::declare("const " + type_.c_name(), c::variable(total),
                              c::subscript(part(0), c::number(0))));
    const auto with_total = [&](const Expr& running) {
      return scalars_.value(combine(reduction_.combiner, running, expr::scalar(type_, total)));
    };
    const c::Expr element = scalars_.element(statement_.target);
    if (!statement_.stores_conditionally) {
      body.push_back(c::assign(element, with_total(expr::load(type_, statement_.target))));
      return body;
    }
    const std::string before = unit_.local(statement_.target.tensor + "_before");
    const std::string after = unit_.local(statement_.target.tensor + "_after");
    const std::string type = "const " + type_.c_name();
    append(body,
           {c::declare(type, c::variable(before), element),
            c::declare(type, c::variable(after), with_total(expr::scalar(type_, before))),
            scalars_.store_if_changed(statement_.target, c::variable(after), c::variable(before))});
    return body;
  }

  Unit& unit_;
  const Nest& nest_;
  const Statement& statement_;
  Reduction reduction_;
  Type type_;
  std::string loop_;
  int lanes_;
  Scalars scalars_;
  Vectors vectors_;
  std::string parts_;
};

}  // namespace

c::Expr combined(Vectors vectors, Combiner combiner, Type type, const c::Expr& running,
                 const c::Expr& next) {
  const auto named = [&](const char* name) {
    return expr::load(type, {name, {Index::variable(vectors.loop)}});
  };
  vectors.load = [&](const Access& access) { return access.tensor == "#running" ? running : next; };
  return vectors.value(combine(combiner, named("#running"), named("#next")));
}

c::Body merge_lanes(const Vectors& vectors, Combiner combiner, Type type, const c::Expr& parts) {
  c::Body code;
  for (int half = vectors.lanes / 2; half >= 1; half /= 2) {
    const c::Expr others = c::call(vectors.helper("slide", type), {parts, parts, c::number(half)});
    code.push_back(c::assign(parts, combined(vectors, combiner, type, parts, others)));
  }
  return code;
}

c::Body lane_reduction(Unit& unit, const Nest& nest) {
  const auto reduction = as_reduction(nest.statements().front());
  if (!reduction) throw std::logic_error("the lanes hold parts of what is no reduction");
  return LaneReduction(unit, nest, *reduction).run();
}

}  // namespace tilewright::codegen
