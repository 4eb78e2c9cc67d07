#include "codegen/vector/body_loop.h"

#include "codegen/vector/inside.h"
#include "codegen/vector/lane_state.h"
#include "codegen/vector/prefetch.h"
#include "codegen/vector/vectors.h"
#include "ir/analysis/contraction.h"
#include "ir/lanes/vector_body.h"
#include "support/error.h"
#include "support/text.h"

namespace tilewright::codegen {
namespace {

// From this many vectors on, aligned stores repay one more vector at the start.
constexpr int64_t kLongBodyRow = 24;

c::Stmt loop_while(const c::Expr& at, const char* op, const c::Expr& limit, int64_t step,
                   c::Body body) {
  return c::go_on_while(at, c::binary(op, at, limit), step, std::move(body));
}

class BodyLoop {
 public:
  BodyLoop(Unit& unit, const Nest& nest, std::span<const Statement> statements,
           const VectorBody& body, Scalars scalars)
      : unit_(unit),
        nest_(nest),
        statements_(statements),
        body_(body),
        scalars_(std::move(scalars)),
        loop_(nest.registers().vectorized),
        at_(body.period == 1 ? c::variable(loop_) : unit.variable(loop_ + "_group")) {
    scalars_.bindings[loop_] = at_;
  }

  c::Body run(const Range& range, c::Body plain) {
    const c::Expr stop = unit_.variable(loop_ + "_stop");
    c::Body code = {c::declare_index(stop, scalars_.index(range.end)),
                    c::declare("tw_index", c::variable(loop_), scalars_.index(range.begin))};
    plain.insert(plain.begin(), c::evaluate(c::word("TW_KEEP_SCALAR")));
    const c::Expr own = c::variable(loop_);
    const c::Expr period = c::number(body_.period);
    c::Expr end = stop;
    if (body_.period > 1) {
      const Index first = ceil_div(range.begin, body_.period);
      end = unit_.variable(loop_ + "_groups");
      append(code, {c::declare("tw_index", at_, scalars_.index(first)),
                    c::declare_index(
                        end, scalars_.index(max(floor_div(range.end, body_.period), first)))});
    }
    if (!body_.margins.empty()) {
      Inside inside;
      for (const Index& margin : body_.margins) inside.narrow(margin, loop_, scalars_);
      const c::Expr first = unit_.variable(loop_ + "_inside");
      const c::Expr last = unit_.variable(loop_ + "_outside");
      append(code, inside.declare(first, last, at_, std::exchange(end, last)));
      code.push_back(body_.period > 1 ? c::assign(at_, first)
                                      : loop_while(at_, "<", first, 1, plain));
    }
    const c::Expr reached = c::binary("*", at_, period);
    if (body_.period > 1 && (!body_.margins.empty() || mod(range.begin, body_.period) != 0))
      code.push_back(loop_while(own, "<", c::call("tw_min", {reached, stop}), 1, plain));
    const int lanes = nest_.registers().lanes;
    const int few = short_lanes(body_, lanes);
    if (!body_.searches.empty()) {
      // A lane holds a place in 32 bits.
      const c::Expr limit = unit_.variable(loop_ + "_limit");
      code.push_back(c::declare_index(
          limit, c::call("tw_min", {end, c::binary("+", at_, c::number(INT32_MAX))})));
      end = limit;
    }
    const c::Body rest = few == 0 ? c::Body{} : in_vectors(few, end, {}, plain);
    append(code, in_vectors(lanes, end, rest, plain));
    if (body_.period > 1) code.push_back(c::assign(own, reached));
    code.push_back(loop_while(own, "<", stop, 1, plain));
    return code;
  }

 private:
  std::string name_of(const std::string& name) const {
    return unit_.local(replaced(name, "#", "_"));
  }

  int64_t steps() const { return nest_.registers().steps; }

  // Takes the loop as far towards `end` as vectors of these lanes can, and then runs `rest`.
  c::Body in_vectors(int lanes, const c::Expr& end, const c::Body& rest, const c::Body& plain) {
    Vectors vectors{scalars_, loop_, lanes};
    vectors.load = [&](const Access& access) { return read(vectors, access); };
    const LaneState state(unit_, body_, vectors);
    const c::Body parts = state.start();
    const c::Stmt step = c::evaluate(one_step(vectors, state).call());
    const c::Expr last = c::binary("-", end, c::number(lanes + (body_.needs_next ? 1 : 0)));
    const bool is_main = lanes == nest_.registers().lanes && steps() > 1;
    if (!body_.may_repeat) {
      c::Body code = parts;
      if (is_main) {
        code.push_back(unrolled(lanes, last, step, steps()));
        code.back().body = state.apart(code.back().body);
      }
      code.push_back(loop_while(at_, "<=", last, lanes, {step}));
      append(code, state.finish(plain));
      if (!parts.empty()) code = {c::if_then(c::binary("<=", at_, last), code)};
      append(code, rest);
      return code;
    }
    // To compute some elements twice costs less than a partial vector.
    c::Body whole;
    if (!is_main) {
      whole = {loop_while(at_, "<", c::binary("+", last, c::number(lanes)), lanes,
                          {c::assign(at_, c::call("tw_min", {at_, last})), step})};
    } else {
      whole = {long_row(lanes, last, step)};
      append(whole, {loop_while(at_, "<", last, lanes, {step}), c::assign(at_, last), step,
                     c::assign(at_, c::number(lanes), "+=")});
    }
    return {c::if_then(c::binary("<=", at_, last), whole, rest)};
  }

  // It stops short of the end.
  c::Stmt unrolled(int lanes, const c::Expr& last, const c::Stmt& step, int64_t times) const {
    c::Body steps = {step};
    for (int64_t done = 1; done < times; ++done)
      append(steps, {c::assign(at_, c::number(lanes), "+="), step});
    return loop_while(at_, "<", c::binary("-", last, c::number((times - 1) * lanes)), lanes, steps);
  }

  // A long row gets aligned stores, and several vectors in each step.
  c::Stmt long_row(int lanes, const c::Expr& last, const c::Stmt& step) const {
    const VectorBody::Store& store = body_.stores.front();
    c::Body code;
    if (step_of(unit_.kernel(), store.records.first, loop_) == 1) {
      const c::Expr distance =
          c::call("tw_to_boundary", {c::unary("&", scalars_.element(store.records.first)),
                                     c::number(lanes), c::number(store.values[0]->type.bytes())});
      code = {step, c::assign(at_, distance, "+=")};
    }
    code.push_back(unrolled(lanes, last, step, steps()));
    return c::if_then(c::binary(">=", c::binary("-", last, at_), c::number(kLongBodyRow * lanes)),
                      code);
  }

  c::Expr start_of(const Vectors& vectors, const VectorBody::Records& records) const {
    const Index last = Index::variable(loop_) + (vectors.lanes - 1);
    return vectors.address(records.is_reversed ? expr::substitute(records.first, {{loop_, last}})
                                               : records.first);
  }

  c::Stmt declare_fields(const Vectors& vectors, const VectorBody::Load& load) const {
    const Type type = unit_.kernel().tensors.at(load.records.first.tensor).type;
    const std::string name = name_of(load.name);
    if (load.words) {
      const Type word{Type::Kind::Unsigned, load.words->bits};
      const char* helper = load.records.fields == 3 ? "load_triples" : "load";
      return c::declare("const " + vectors.type_name(word), c::variable(name),
                        c::call(vectors.helper(helper, word), {start_of(vectors, load.records)}));
    }
    const std::string fields = std::to_string(load.records.fields);
    return c::declare(
        "const " + vectors.helper("fields" + fields, type), c::variable(name),
        c::call(vectors.helper("split" + fields, type), {start_of(vectors, load.records)}));
  }

  c::Expr read(const Vectors& vectors, const Access& access) const {
    if (unit_.kernel().tensors.contains(access.tensor)) return vectors.read(access);
    c::Expr name = c::variable(name_of(access.tensor));
    const auto load = std::ranges::find(body_.loads, access.tensor, &VectorBody::Load::name);
    if (load == body_.loads.end()) return name;
    const Type type = unit_.kernel().tensors.at(load->records.first.tensor).type;
    const c::Expr number = scalars_.index(access.subscripts[1]);
    const c::Expr field = load->words ? c::call(vectors.helper("field", *load->words),
                                                {name, number, c::number(type.bits)})
                                      : c::subscript(c::member(name, "field"), number);
    return in_order(vectors, load->records, load->words.value_or(type), field);
  }

  static c::Expr in_order(const Vectors& vectors, const VectorBody::Records& records, Type type,
                          const c::Expr& value) {
    return records.is_reversed ? c::call(vectors.helper("reversed", type), {value}) : value;
  }

  c::Stmt write(const Vectors& vectors, const VectorBody::Store& store) const {
    const auto& [records, values, condition] = store;
    const Type type = values.front()->type;
    if (condition) return vectors.write_where(records.first, condition, values.front());
    if (records.fields == 1 && !records.is_reversed)
      return vectors.write(records.first, vectors.value(values.front()));
    std::vector<c::Expr> arguments = {start_of(vectors, records)};
    for (const Expr& value : values)
      arguments.push_back(in_order(vectors, records, type, vectors.value(value)));
    const std::string name = records.fields == 1 ? "store" : fmt::format("join{}", records.fields);
    return c::evaluate(c::call(vectors.helper(name, type), arguments));
  }

  // Only the last sum of a chain needs its barrier, across which Clang moves no load out of the
  // loop.
  bool is_added_to(const std::string& name) const {
    return std::ranges::any_of(body_.values, [&](const NamedValue& own) {
      const auto side = fused_operand(own.value);
      return side && own.value->operands[1 - *side]->access.tensor == name;
    });
  }

  Unit::Outlined one_step(const Vectors& vectors, const LaneState& state) {
    const int lanes = vectors.lanes;
    c::Body code =
        mapped(body_.loads, [&](const auto& load) { return declare_fields(vectors, load); });
    Names fetched;
    for (const Statement& own : statements_) {
      if (own.loops.back() != loop_) continue;
      append(code, prefetch_ahead(nest_, own, scalars_, fetched));
      append(fetched, mapped(own.accesses(), &Access::tensor));
    }
    for (const auto& [own, value] : body_.values) {
      const std::string name = name_of(own);
      if (const auto scan = std::ranges::find(body_.scans, own, &VectorBody::Scan::name);
          scan != body_.scans.end()) {
        append(code, state.scan(*scan, c::variable(name), value->operands[0]));
        continue;
      }
      Vectors in_chain = vectors;
      in_chain.may_skip_barrier = is_added_to(own);
      code.push_back(c::declare("const " + vectors.type_name(value->type), c::variable(name),
                                in_chain.value(value)));
    }
    append(code, state.update());
    for (const VectorBody::Store& store : body_.stores) code.push_back(write(vectors, store));
    code = unit_.reach(nest_.statements().back().name + ": whole body in vectors", code);
    return unit_.outline("TW_INLINE void", fmt::format("{}_by_{}", loop_, lanes * body_.period),
                         fmt::format("{} iterations of {}.", lanes * body_.period, loop_), code);
  }

  Unit& unit_;
  const Nest& nest_;
  std::span<const Statement> statements_;
  const VectorBody& body_;
  Scalars scalars_;
  const std::string& loop_;
  c::Expr at_;
};

}  // namespace

std::optional<c::Stmt> body_loop(Unit& unit, const Nest& nest,
                                 std::span<const Statement> statements,
                                 const std::vector<std::pair<std::string, Range>>& loops,
                                 const Scalars& scalars,
                                 const std::function<c::Body(const Scalars&)>& plain) {
  const Kernel& kernel = unit.kernel();
  const Names locals = filtered(keys_of(kernel.tensors), [&](const std::string& name) {
    return kernel.tensors.at(name).is_local;
  });
  Scalars inner = scalars;
  auto [loop, range] = loops.back();
  for (size_t level = loops.size() - 1; level-- > 0;) {
    const auto& [outer, own] = loops[level];
    const auto& [next, row] = loops[level + 1];
    if (row != nest.span(statements.front(), next).range ||
        !rows_run_on(kernel, nest, outer, next, locals))
      return std::nullopt;
    inner.bindings[outer] = scalars.index(own.begin);
    range.end = range.begin + max(range.extent(), 0) * own.extent();
  }
  inner.bindings[loop] = c::variable(loop);
  try {
    const VectorBody body = vector_body(kernel, nest, statements, loop, locals);
    if (loops.size() > 1 && !body.margins.empty()) return std::nullopt;
    return c::block(BodyLoop(unit, nest, statements, body, inner).run(range, plain(inner)));
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace tilewright::codegen
