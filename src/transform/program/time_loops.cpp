#include "ir/analysis/outline.h"
#include "ir/ops/pad.h"
#include "support/error.h"
#include "transform/program/parts.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// isl takes long to skew more.
constexpr size_t kMostSweeps = 8;

void try_on(Kernel& kernel, const std::function<void(Kernel&)>& change) {
  Kernel changed = kernel;
  try {
    change(changed);
  } catch (const Refusal&) {
    return;
  }
  fold(changed);
  kernel = changed;
}

// A product uses its operands for several rows or columns, and is better off in a register kernel.
bool is_window(const Kernel& body, const OpPtr& op) {
  const auto changes = [&](const std::string& tensor) { return writes_to(body.body, tensor); };
  const NestPtr nest = nest_or_null(op);
  return nest && std::ranges::all_of(nest->reads(), [&](const Access& access) {
           const Names loops = nest->iterators();
           const Names used =
               filtered(loops, [&](const std::string& loop) { return access.uses(loop); });
           return used == loops || (used.empty() && !changes(access.tensor));
         });
}

// Without the pads and the short sums, as far as they can go.
Kernel as_plain_sweeps(Kernel body) {
  for (const OpPtr& op : ops_in(body.body)) {
    if (const auto* pad = dynamic_cast<const Pad*>(op.get()))
      try_on(body, [&](Kernel& own) { inline_tensor(own, pad->result()); });
  }
  for (const OpPtr& op : ops_in(body.body)) {
    if (is_window(body, op)) try_on(body, [&](Kernel& own) { write_out(own, op); });
  }
  return body;
}

Statement sweep_over(const Pad& pad) {
  Statement statement{.name = pad.result(), .loops = pad.iterators(), .domain = poly::always()};
  for (const std::string& loop : statement.loops) {
    const Range& range = statement.declared_ranges[loop] = pad.span(loop).range;
    statement.domain = statement.domain.intersect(inside(Index::variable(loop), range));
  }
  statement.target = {pad.result(), mapped(statement.loops, Index::variable)};
  statement.value = padded_element(pad, statement.target);
  return statement;
}

std::optional<Statement> as_sweep(const Kernel& body, const OpPtr& op) {
  if (const NestPtr nest = nest_or_null(op)) {
    const Statement& first = nest->statements().front();
    const bool is_sweep = nest->statements().size() == 1 && first.ignored_loops().empty() &&
                          first.written_margins.empty() && !first.is_initializer();
    return is_sweep ? std::optional(first) : std::nullopt;
  }
  const auto* pad = dynamic_cast<const Pad*>(op.get());
  if (pad == nullptr || pad->options().mode > Pad::Mode::Edge) return std::nullopt;
  const Statement statement = sweep_over(*pad);
  const auto is_taken = [&](const Parameter& own) { return contains(statement.loops, own.name); };
  const bool clashes = std::ranges::any_of(body.parameters, is_taken) ||
                       without(statement.loops, keys_of(body.tensors)) != statement.loops;
  return clashes ? std::nullopt : std::optional(statement);
}

bool has_affine_accesses(const Statement& statement) {
  return std::ranges::all_of(statement.accesses(), [](const Access& access) {
    return std::ranges::all_of(access.subscripts, is_affine);
  });
}

// Null where the body is more than sweeps.
OpPtr as_time_loop(const Kernel& kernel, const CallOp& call, const Piece::Loop& loop) {
  if (call.part()->body.nodes.size() > 2 * kMostSweeps) return nullptr;
  Kernel body = as_plain_sweeps(*call.part());
  fold(body);
  const auto grows = [&](const Index& size) { return size.uses(loop.variable); };
  std::vector<Statement> sweeps;
  for (const OpPtr& op : ops_in(body.body)) {
    std::optional<Statement> sweep = as_sweep(body, op);
    if (!sweep || !has_affine_accesses(*sweep)) return nullptr;
    for (const auto& [name, range] : sweep->declared_ranges) {
      if (grows(range.begin) || grows(range.end)) return nullptr;
    }
    sweep->loops.insert(sweep->loops.begin(), loop.variable);
    sweep->domain = sweep->domain.intersect(inside(Index::variable(loop.variable), loop.range));
    sweep->declared_ranges[loop.variable] = loop.range;
    sweeps.push_back(*sweep);
  }
  if (sweeps.empty() || sweeps.size() > kMostSweeps ||
      std::ranges::any_of(body.derived_sizes, [&](const auto& own) { return grows(own.second); }))
    return nullptr;
  assign_ranks(sweeps, std::vector<size_t>(sweeps.size(), 1));
  Kernel frame = kernel;
  frame.tensors.merge(body.tensors);
  // The body may be alone in using a product of sizes.
  append(frame.sizes,
         without(filtered(body.sizes,
                          [&](const std::string& own) { return body.derived_sizes.contains(own); }),
                 frame.sizes));
  frame.derived_sizes.merge(body.derived_sizes);
  Kernel part =
      outlined(frame, body.name, {body.body.buffers, {{Nest::make({.statements = sweeps})}}});
  for (const Statement& sweep : sweeps)
    part.tensors.at(sweep.target.tensor).is_defined_once = false;
  const Names arguments = mapped(part.parameters, &Parameter::name);
  return std::make_shared<CallOp>(kernel, call.name(), std::make_shared<const Kernel>(part),
                                  arguments);
}

}  // namespace

Kernel with_time_loops(Kernel kernel) {
  for (Node& node : kernel.body.nodes) {
    const CallOp* call = as_call(node.op());
    if (call == nullptr || !call->loop()) continue;
    if (const OpPtr merged = as_time_loop(kernel, *call, call->loop().value_or(Piece::Loop{})))
      node.content = merged;
  }
  return kernel;
}

}  // namespace tilewright::transform
