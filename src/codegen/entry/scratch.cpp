#include "codegen/entry/scratch.h"

#include "codegen/entry/guards.h"
#include "codegen/tree/scalars.h"
#include "ir/analysis/locals.h"

namespace tilewright::codegen {

Scratch::Scratch(Unit& unit, const std::string& threads)
    : unit_(unit),
      threads_(threads),
      shared_{unit.fresh("scratch"), {}},
      own_{unit.fresh("arena"), {}} {
  for (const Arena* arena : {&shared_, &own_}) unit.describe(arena->base, "char *" + arena->base);
  lay_out(unit.kernel().body, shared_, c::number(0));
  if (addresses_.empty() || !unit.kernel().is_function) return;
  workspace_ = {unit.fresh("workspace"), unit.fresh("workspace_bytes")};
  unit.describe(workspace_->memory, "void *" + workspace_->memory);
  unit.describe(workspace_->bytes, "size_t *" + workspace_->bytes);
}

void Scratch::lay_out(const Block& block, Arena& arena, c::Expr offset) {
  const Scalars scalars{unit_.kernel()};
  for (const Buffer& declared : block.buffers) {
    if (as_local(unit_.kernel(), block, declared)) continue;
    const Tensor buffer = storage_of(unit_.kernel(), declared);
    const c::Expr base = c::variable(arena.base);
    addresses_[&declared] = c::binary("+", base, offset);
    std::vector<Index> factors = mapped(buffer.dimensions, &Tensor::Dimension::extent);
    factors.emplace_back(buffer.type.bytes());
    const std::string end = unit_.fresh(buffer.name + "_end");
    layout_.push_back(c::declare_index(
        c::variable(end), c::call("tw_reserve", {offset, scalars.index_list(factors)})));
    offset = c::variable(end);
  }
  if (!block.buffers.empty()) arena.ends.push_back(offset);
  for (const Node& node : block.nodes) {
    if (const auto* loop = node.loop()) {
      lay_out(loop->body, loop->threads ? own_ : arena, loop->threads ? c::number(0) : offset);
    }
  }
}

c::Expr Scratch::size_of(const Arena& arena) const {
  return unit_.variable(arena.base + "_bytes");
}

c::Body Scratch::measure() const {
  if (addresses_.empty()) return {};
  c::Body body = layout_;
  for (const Arena* arena : {&shared_, &own_}) {
    c::Expr largest = arena->ends.empty() ? c::number(0) : arena->ends.front();
    for (size_t index = 1; index < arena->ends.size(); ++index) {
      largest = c::call("tw_max", {largest, arena->ends[index]});
    }
    body.push_back(c::declare_index(size_of(*arena), largest));
  }
  const c::Expr total = unit_.variable("total_bytes");
  const c::Expr bytes = c::call(
      "tw_reserve", {size_of(shared_), c::call("TW_LIST", {c::variable(threads_), size_of(own_)})});
  body.push_back(c::declare("const __SIZE_TYPE__", total, c::cast("__SIZE_TYPE__", bytes)));
  if (!workspace_) return body;
  const c::Expr memory = c::variable(workspace_->memory);
  const c::Expr room = c::variable(workspace_->bytes);
  body.push_back(c::if_then(c::binary("&&", room, c::unary("!", memory)),
                            {c::assign(c::unary("*", room), total), c::leave_with(c::number(0))}));
  body.push_back(give_up_if(c::binary("&&", memory, c::binary("<", c::unary("*", room), total)),
                            Status::NoMemory));
  return body;
}

c::Body Scratch::allocate() const {
  if (addresses_.empty()) return {};
  const c::Expr allocation = unit_.variable("allocation");
  c::Expr memory = c::call("tw_allocate", {c::number(0), unit_.variable("total_bytes")});
  if (workspace_)
    memory = c::ternary(c::variable(workspace_->memory), c::variable(workspace_->memory), memory);
  return {
      c::declare("void *const", allocation, memory),
      give_up_if(c::unary("!", allocation), Status::NoMemory),
      c::declare("char *const", c::variable(shared_.base), c::call("tw_aligned", {allocation}))};
}

c::Body Scratch::release() const {
  if (addresses_.empty()) return {};
  const c::Stmt release = c::evaluate(c::call("__builtin_free", {unit_.variable("allocation")}));
  return {workspace_ ? c::if_then(c::unary("!", c::variable(workspace_->memory)), {release})
                     : release};
}

c::Stmt Scratch::claim_arena(const c::Expr& thread) const {
  return c::declare("char *const", c::variable(own_.base),
                    c::binary("+", c::binary("+", c::variable(shared_.base), size_of(shared_)),
                              c::binary("*", thread, size_of(own_))));
}

}  // namespace tilewright::codegen
