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
    addresses_[&declared] = offset.text == "0" ? base : c::binary("+", base, offset);
    std::vector<Index> factors = mapped(buffer.dimensions, &Tensor::Dimension::extent);
    factors.emplace_back(buffer.type.bytes());
    const std::string end = unit_.fresh(buffer.name + "_end");
    layout_.push_back(c::declare("const tw_index " + end, end,
                                 c::call("tw_reserve", {offset, scalars.index_list(factors)})));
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
  return c::variable(unit_.local(arena.base + "_bytes"));
}

c::Body Scratch::measure() const {
  if (addresses_.empty()) return {};
  c::Body body = layout_;
  for (const Arena* arena : {&shared_, &own_}) {
    c::Expr largest = arena->ends.empty() ? c::number(0) : arena->ends.front();
    for (size_t index = 1; index < arena->ends.size(); ++index) {
      largest = c::call("tw_max", {largest, arena->ends[index]});
    }
    body.push_back(
        c::declare("const tw_index " + size_of(*arena).text, size_of(*arena).text, largest));
  }
  const c::Expr total = c::variable(unit_.local("total_bytes"));
  const c::Expr bytes = c::call(
      "tw_reserve", {size_of(shared_), c::call("TW_LIST", {c::variable(threads_), size_of(own_)})});
  body.push_back(
      c::declare("const __SIZE_TYPE__ " + total.text, total.text, c::cast("__SIZE_TYPE__", bytes)));
  if (!workspace_) return body;
  const c::Expr memory = c::variable(workspace_->memory);
  const c::Expr room = c::variable(workspace_->bytes);
  body.push_back(c::if_then(c::compose("{} && !{}", room, memory),
                            {c::assign(c::unary("*", room), total), {{"return 0;"}}}));
  body.push_back(give_up_if(c::compose("{} && *{} < {}", memory, room, total), Status::NoMemory));
  return body;
}

c::Body Scratch::allocate() const {
  if (addresses_.empty()) return {};
  const c::Expr allocation = c::variable(unit_.local("allocation"));
  c::Expr memory = c::call("tw_allocate", {c::number(0), c::variable(unit_.local("total_bytes"))});
  if (workspace_)
    memory = c::ternary(c::variable(workspace_->memory), c::variable(workspace_->memory), memory);
  return {
      c::declare("void *const " + allocation.text, allocation.text, memory),
      give_up_if(c::unary("!", allocation), Status::NoMemory),
      c::declare("char *const " + shared_.base, shared_.base, c::call("tw_aligned", {allocation}))};
}

c::Body Scratch::release() const {
  if (addresses_.empty()) return {};
  const c::Stmt release =
      c::evaluate(c::call("__builtin_free", {c::variable(unit_.local("allocation"))}));
  return {workspace_ ? c::if_then(c::unary("!", c::variable(workspace_->memory)), {release})
                     : release};
}

c::Stmt Scratch::claim_arena(const c::Expr& thread) const {
  return c::declare("char *const " + own_.base, own_.base,
                    c::compose("{} + {} + {} * {}", c::variable(shared_.base), size_of(shared_),
                               thread, size_of(own_)));
}

}  // namespace tilewright::codegen
