#include "codegen/entry/stops.h"

#include <ranges>

#include "codegen/entry/status.h"
#include "codegen/tree/scalars.h"
#include "ir/kernel/call.h"
#include "ir/ops/assertion.h"

namespace tilewright::codegen {
namespace {

// Without a branch, the C compiler tests a vector at a time.
c::Expr assertion_call(Unit& unit, const Assertion& assertion) {
  const Scalars scalars{unit.kernel()};
  const c::Expr failed = unit.variable("has_failed");
  c::Body body = {c::assign(failed, scalars.value(assertion.fails()), "|=")};
  for (const Piece::Loop& loop : std::views::reverse(assertion.loops()))
    body = {scalars.loop(loop.variable, loop.range, body)};
  body.insert(body.begin(), c::declare("int", failed, c::number(0)));
  const bool is_claim = assertion.subject() == Assertion::Subject::Claim;
  const Status status = is_claim ? Status::FailedAssertion : Status::BadIndex;
  body.push_back(
      c::leave_with(c::ternary(failed, c::number(static_cast<int>(status)), c::number(0))));
  return unit
      .outline("TW_FUNCTION int", is_claim ? "test_assertion" : "test_indices", assertion.text(),
               body)
      .call();
}

std::vector<c::Expr> passed(const CallOp& call, const Names& arguments) {
  return mapped(arguments, [&](const std::string& own) {
    const std::optional<int64_t> number = call.number(own);
    return number ? c::number(*number) : c::variable(own);
  });
}

}  // namespace

std::string part_symbol(size_t place) {
  return fmt::format("TW_PART_{}", place);
}

std::string part_size_symbol(size_t place) {
  return part_symbol(place) + "_BYTES";
}

bool may_stop(const Kernel& kernel) {
  return std::ranges::any_of(ops_in(kernel.body), is_whole_op);
}

c::Body measure_parts(Unit& unit, const c::Expr& bytes) {
  const std::vector<KernelPtr> parts = parts_of(unit.kernel());
  c::Body body = {c::declare("tw_index", bytes, c::number(0))};
  std::vector<c::Expr> asked;
  for (const OpPtr& op : ops_in(unit.kernel().body)) {
    const CallOp* call = as_call(op);
    if (call == nullptr) continue;
    Names sizes;
    for (size_t index = 0; index < call->arguments().size(); ++index) {
      if (call->part()->parameters[index].is_integer()) sizes.push_back(call->arguments()[index]);
    }
    const c::Expr own =
        c::cast("tw_index",
                c::call(part_size_symbol(position_of(parts, call->part())), passed(*call, sizes)));
    const c::Stmt widen = c::assign(bytes, c::call("tw_max", {bytes, own}));
    const std::optional<Piece::Loop>& loop = call->loop();
    if (loop && contains(sizes, loop->variable)) {
      body.push_back(Scalars{unit.kernel()}.loop(loop->variable, loop->range, {widen}));
    } else if (!contains(asked, own)) {
      asked.push_back(own);
      body.push_back(widen);
    }
  }
  return body;
}

c::Body run_or_stop(Unit& unit, const OpPtr& op, const c::Expr& status, const c::Expr& workspace,
                    const c::Expr& bytes) {
  const CallOp* call = as_call(op);
  if (call == nullptr)
    return {c::assign(status, assertion_call(unit, dynamic_cast<const Assertion&>(*op)))};
  std::vector<c::Expr> arguments = passed(*call, call->arguments());
  append(arguments, {workspace, c::cast("size_t", bytes)});
  const size_t place = position_of(parts_of(unit.kernel()), call->part());
  const c::Stmt once = c::assign(status, c::call(part_symbol(place), arguments));
  const std::optional<Piece::Loop>& loop = call->loop();
  if (!loop) return {once};
  const Scalars scalars{unit.kernel()};
  const c::Expr is_left =
      c::binary("<", c::variable(loop->variable), scalars.index(loop->range.end));
  return {c::for_while(loop->variable, scalars.index(loop->range.begin),
                       c::binary("&&", c::unary("!", status), is_left), c::number(1), {once})};
}

}  // namespace tilewright::codegen
