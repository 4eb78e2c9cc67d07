#include "codegen/vector/lane_reduction.h"

#include "codegen/tree/shared_parts.h"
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
    c::Body body = {
        c::declare(fmt::format("{} {}[{}]", vectors_.type_name(type_), parts_, kVectors), parts_,
                   c::compose("{{{}}}", c::list(std::vector<c::Expr>(kVectors, identity))))};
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
    c::Body body = {c::declare("tw_index " + loop_, loop_, scalars_.index(range.begin))};
    for (const int64_t count : {kVectors, int64_t{1}}) {
      body.push_back(
          {c::compose("for (; {0} <= {1}; {0} += {2})", at,
                      scalars_.index(range.end - count * lanes_), c::number(count * lanes_)),
           "", true});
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
    const Access other{parts_, {Index::variable(loop_)}};
    const Expr both = combine(reduction_.combiner, expr::load(type_, statement_.target),
                              expr::load(type_, other));
    c::Body body;
    const auto fold = [&](const c::Expr& into, const c::Expr& from) {
      Vectors vectors = vectors_;
      vectors.load = [&](const Access& access) { return access == other ? from : into; };
      body.push_back(c::assign(into, vectors.value(both)));
    };
    for (int64_t half = kVectors / 2; half >= 1; half /= 2) {
      for (int64_t number = 0; number < half; ++number) fold(part(number), part(number + half));
    }
    for (int half = lanes_ / 2; half >= 1; half /= 2)
      fold(part(0), c::call(vectors_.helper("slide", type_), {part(0), part(0), c::number(half)}));
    const std::string total = unit_.local(statement_.target.tensor + "_total");
    body.push_back(c::declare("const " + type_.c_name() + " " + total, total,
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
    const std::string type = "const " + type_.c_name() + " ";
    append(body,
           {c::declare(type + before, before, element),
            c::declare(type + after, after, with_total(expr::scalar(type_, before))),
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

c::Body lane_reduction(Unit& unit, const Nest& nest) {
  const auto reduction = as_reduction(nest.statements().front());
  if (!reduction) throw std::logic_error("the lanes hold parts of what is no reduction");
  return LaneReduction(unit, nest, *reduction).run();
}

}  // namespace tilewright::codegen
