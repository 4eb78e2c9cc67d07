#include "codegen/vector/body_loop.h"

#include <ranges>

#include "codegen/vector/inside.h"
#include "codegen/vector/vectors.h"
#include "ir/lanes/vector_body.h"
#include "support/error.h"
#include "support/text.h"

namespace tilewright::codegen {
namespace {

// From this many vectors on, aligned stores repay one more vector at the start.
constexpr int64_t kLongRow = 24;
// A body of up to this many operations gets copies for the ends of a row.
constexpr size_t kLightBody = 24;

c::Stmt loop_while(const c::Expr& at, const char* op, const c::Expr& limit, int64_t step,
                   c::Body body) {
  const c::Expr advance =
      step == 1 ? c::compose("{}++", at) : c::compose("{} += {}", at, c::number(step));
  return {c::compose("for (; {}; {})", c::binary(op, at, limit), advance), "", true,
          std::move(body)};
}

class BodyLoop {
 public:
  BodyLoop(Unit& unit, const Nest& nest, const VectorBody& body, const Scalars& scalars)
      : unit_(unit),
        nest_(nest),
        body_(body),
        scalars_(scalars),
        loop_(nest.registers().vectorized),
        at_(c::variable(loop_)) {}

  c::Body run(const Range& range, c::Body plain) {
    const c::Expr stop = c::variable(unit_.local(loop_ + "_stop"));
    c::Body code = {c::declare("const tw_index " + stop.text, stop.text, scalars_.index(range.end)),
                    c::declare("tw_index " + loop_, loop_, scalars_.index(range.begin))};
    plain.insert(plain.begin(), {{"TW_KEEP_SCALAR;"}});
    c::Expr end = stop;
    if (!body_.margins.empty()) {
      Inside inside;
      for (const Index& margin : body_.margins) inside.narrow(margin, loop_, scalars_);
      const c::Expr first = c::variable(unit_.local(loop_ + "_inside"));
      end = c::variable(unit_.local(loop_ + "_outside"));
      append(code, inside.declare(first, end, at_, stop));
      code.push_back(loop_while(at_, "<", first, 1, plain));
    }
    const int lanes = nest_.registers().lanes;
    const int few = short_lanes(body_, lanes);
    append(code, in_vectors(lanes, end, few == 0 ? c::Body{} : in_vectors(few, end, {})));
    code.push_back(loop_while(at_, "<", stop, 1, plain));
    return code;
  }

 private:
  std::string name_of(const std::string& name) const {
    return unit_.local(replaced(name, "#", "_"));
  }

  bool is_light() const {
    size_t nodes = 0;
    for (const NamedValue& own : body_.values) nodes += own.value->size;
    for (const VectorBody::Store& store : body_.stores) {
      for (const Expr& value : store.values) nodes += value->size;
    }
    return nodes <= kLightBody;
  }

  // Takes the loop as far towards `end` as vectors of these lanes can, and then runs `rest`.
  c::Body in_vectors(int lanes, const c::Expr& end, const c::Body& rest) {
    const c::Stmt step = c::evaluate(one_step(lanes).call());
    const c::Expr last = c::binary("-", end, c::number(lanes + (body_.needs_next ? 1 : 0)));
    if (!body_.may_repeat) {
      c::Body code = {loop_while(at_, "<=", last, lanes, {step})};
      append(code, rest);
      return code;
    }
    // To compute some elements twice costs less than a partial vector.
    c::Body whole;
    if (lanes != nest_.registers().lanes || !is_light()) {
      whole = {loop_while(at_, "<", c::binary("+", last, c::number(lanes)), lanes,
                          {c::assign(at_, c::call("tw_min", {at_, last})), step})};
    } else {
      whole = {long_row(lanes, last, step)};
      append(whole, {loop_while(at_, "<", last, lanes, {step}),
                     c::assign(at_, last),
                     step,
                     {c::compose("{} += {};", at_, c::number(lanes))}});
    }
    return {c::if_then(c::binary("<=", at_, last), whole, rest)};
  }

  // A long row gets aligned stores, and two vectors in each step.
  c::Stmt long_row(int lanes, const c::Expr& last, const c::Stmt& step) const {
    const VectorBody::Store& store = body_.stores.front();
    c::Body code;
    if (step_of(unit_.kernel(), store.records.first, loop_) == 1) {
      const c::Expr distance =
          c::call("tw_to_boundary", {c::unary("&", scalars_.element(store.records.first)),
                                     c::number(lanes), c::number(store.values[0]->type.bytes())});
      code = {step, {c::compose("{} += {};", at_, distance)}};
    }
    code.push_back(loop_while(at_, "<", c::binary("-", last, c::number(lanes)), lanes,
                              {step, {c::compose("{} += {};", at_, c::number(lanes))}, step}));
    return c::if_then(c::binary(">=", c::binary("-", last, at_), c::number(kLongRow * lanes)),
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
    const std::string fields = std::to_string(load.records.fields);
    return c::declare(
        "const " + vectors.helper("fields" + fields, type) + " " + name, name,
        c::call(vectors.helper("split" + fields, type), {start_of(vectors, load.records)}));
  }

  c::Expr read(const Vectors& vectors, const Access& access) const {
    if (unit_.kernel().tensors.contains(access.tensor)) return vectors.read(access);
    const c::Expr name = c::variable(name_of(access.tensor));
    const auto load = std::ranges::find(body_.loads, access.tensor, &VectorBody::Load::name);
    if (load == body_.loads.end()) return name;
    const c::Expr field =
        c::subscript(c::compose("{}.field", name), scalars_.index(access.subscripts[1]));
    return in_order(vectors, load->records, field);
  }

  c::Expr in_order(const Vectors& vectors, const VectorBody::Records& records,
                   const c::Expr& value) const {
    const Type type = unit_.kernel().tensors.at(records.first.tensor).type;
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
      arguments.push_back(in_order(vectors, records, vectors.value(value)));
    const std::string name = records.fields == 1 ? "store" : fmt::format("join{}", records.fields);
    return c::evaluate(c::call(vectors.helper(name, type), arguments));
  }

  Unit::Outlined one_step(int lanes) {
    Vectors vectors{scalars_, loop_, lanes};
    vectors.load = [&](const Access& access) { return read(vectors, access); };
    c::Body code =
        mapped(body_.loads, [&](const auto& load) { return declare_fields(vectors, load); });
    for (const auto& [own, value] : body_.values) {
      const std::string name = name_of(own);
      code.push_back(c::declare("const " + vectors.type_name(value->type) + " " + name, name,
                                vectors.value(value)));
    }
    for (const VectorBody::Store& store : body_.stores) code.push_back(write(vectors, store));
    code = unit_.reach(body_.stores.front().records.first.tensor + ": whole body in vectors", code);
    return unit_.outline("TW_INLINE void", fmt::format("{}_by_{}", loop_, lanes),
                         fmt::format("{} iterations of {}.", lanes, loop_), code);
  }

  Unit& unit_;
  const Nest& nest_;
  const VectorBody& body_;
  const Scalars& scalars_;
  const std::string& loop_;
  c::Expr at_;
};

}  // namespace

std::optional<c::Stmt> body_loop(Unit& unit, const Nest& nest,
                                 std::span<const Statement> statements, const Scalars& scalars,
                                 const std::function<c::Body(const Scalars&)>& plain) {
  const Kernel& kernel = unit.kernel();
  const RegisterBlock& registers = nest.registers();
  const Names locals = filtered(keys_of(kernel.tensors), [&](const std::string& name) {
    return kernel.tensors.at(name).is_local;
  });
  Scalars inner = scalars;
  Range range = nest.span(statements.front(), registers.vectorized).range;
  std::string next = registers.vectorized;
  for (const std::string& loop : std::views::reverse(registers.joined)) {
    if (!rows_run_on(kernel, nest, loop, std::exchange(next, loop), locals)) return std::nullopt;
    const Range own = nest.span(statements.front(), loop).range;
    inner.bindings[loop] = scalars.index(own.begin);
    range.end = range.begin + max(range.extent(), 0) * own.extent();
  }
  inner.bindings[registers.vectorized] = c::variable(registers.vectorized);
  try {
    const VectorBody body = vector_body(kernel, nest, statements, registers.vectorized, locals);
    if (!registers.joined.empty() && !body.margins.empty()) return std::nullopt;
    return c::Stmt{{}, "", true, BodyLoop(unit, nest, body, inner).run(range, plain(inner))};
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace tilewright::codegen
