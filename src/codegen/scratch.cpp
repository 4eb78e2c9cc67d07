#include "codegen/scratch.h"

#include "codegen/guards.h"
#include "codegen/scalars.h"

namespace tilewright::codegen {

Scratch::Scratch(Unit& unit, const std::string& threads)
    : unit_(unit),
      threads_(threads),
      shared_{unit.fresh("scratch"), {}},
      own_{unit.fresh("arena"), {}} {
  unit.describe(own_.base, "char *" + own_.base);
  lay_out(unit.kernel().body, shared_, c::number(0));
}

void Scratch::lay_out(const Block& block, Arena& arena, c::Expr offset) {
  const Scalars scalars{unit_.kernel()};
  for (const std::string& name : block.buffers) {
    const Tensor& buffer = unit_.kernel().tensors.at(name);
    const c::Expr base = c::variable(arena.base);
    addresses_[name] = offset.text == "0" ? base : c::binary("+", base, offset);
    std::vector<Index> factors = mapped(buffer.dimensions, &Tensor::Dimension::extent);
    factors.emplace_back(buffer.type.bytes());
    const std::string end = unit_.fresh(name + "_end");
    layout_.push_back(c::declare("const tw_index " + end, end,
                                 c::call("tw_reserve", {offset, scalars.index_list(factors)})));
    offset = c::variable(end);
  }
  if (!block.buffers.empty()) arena.ends.push_back(offset);
  for (const Node& node : block.nodes) {
    if (const auto* loop = std::get_if<TiledLoop>(&node.content)) {
      lay_out(loop->body, loop->grain ? own_ : arena, loop->grain ? c::number(0) : offset);
    }
  }
}

c::Expr Scratch::size_of(const Arena& arena) const {
  return c::variable(unit_.local(arena.base + "_bytes"));
}

c::Body Scratch::allocate() const {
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
  const c::Expr bytes = c::call(
      "tw_reserve", {size_of(shared_), c::call("TW_LIST", {c::variable(threads_), size_of(own_)})});
  const std::string allocation = unit_.local("allocation");
  body.push_back(c::declare("void *const " + allocation, allocation,
                            c::call("__builtin_malloc", {c::cast("__SIZE_TYPE__", bytes)})));
  body.push_back(give_up_if(c::unary("!", c::variable(allocation))));
  body.push_back(c::declare("char *const " + shared_.base, shared_.base,
                            c::call("tw_aligned", {c::variable(allocation)})));
  return body;
}

c::Body Scratch::release() const {
  if (addresses_.empty()) return {};
  return {c::evaluate(c::call("__builtin_free", {c::variable(unit_.local("allocation"))}))};
}

c::Stmt Scratch::claim_arena() const {
  return c::declare("char *const " + own_.base, own_.base,
                    c::compose("{} + {} + tw_thread() * {}", c::variable(shared_.base),
                               size_of(shared_), size_of(own_)));
}

c::Body Scratch::declare_buffers(const Block& block) const {
  return mapped(block.buffers, [&](const std::string& name) {
    return c::declare(unit_.pointer_type(name) + "const " + name, name,
                      c::cast("void *", addresses_.at(name)));
  });
}

}  // namespace tilewright::codegen
