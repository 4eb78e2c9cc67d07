#include "codegen/entry/scratch.h"

#include "codegen/entry/guards.h"
#include "codegen/entry/stops.h"
#include "codegen/tree/scalars.h"
#include "ir/analysis/locals.h"
#include "ir/kernel/call.h"

namespace tilewright::codegen {
namespace {

using Sharers = std::vector<const Buffer*>;

std::vector<Index> factors_of(const Kernel& kernel, const Buffer& buffer) {
  const Tensor storage = storage_of(kernel, buffer);
  std::vector<Index> factors = storage.shape();
  factors.emplace_back(storage.type.bytes());
  return factors;
}

c::Expr largest(const std::vector<c::Expr>& values) {
  c::Expr most = values.empty() ? c::number(0) : values.front();
  for (size_t index = 1; index < values.size(); ++index)
    most = c::call("tw_max", {most, values[index]});
  return most;
}

// The kernel's own nodes run once, so a buffer is in use from its first to its last.
std::vector<Sharers> by_lifetimes(const Kernel& kernel, Sharers buffers) {
  std::map<std::string, std::pair<size_t, size_t>> lifetimes;
  for (size_t index = 0; index < kernel.body.nodes.size(); ++index) {
    Names touched = tensors_read(kernel.body.nodes[index]);
    append(touched, tensors_written(kernel.body.nodes[index]));
    for (const std::string& name : touched)
      lifetimes.try_emplace(name, index, index).first->second.second = index;
  }
  std::ranges::stable_sort(buffers, {},
                           [&](const Buffer* own) { return lifetimes[own->name].first; });
  std::vector<Sharers> places;
  for (const Buffer* buffer : buffers) {
    const auto is_free = [&](const Sharers& place) {
      return lifetimes[place.back()->name].second < lifetimes[buffer->name].first;
    };
    auto place = std::ranges::find_if(places, [&](const Sharers& own) {
      return is_free(own) && std::ranges::any_of(own, [&](const Buffer* other) {
               return factors_of(kernel, *other) == factors_of(kernel, *buffer);
             });
    });
    if (place == places.end()) place = std::ranges::find_if(places, is_free);
    (place == places.end() ? places.emplace_back() : *place).push_back(buffer);
  }
  return places;
}

}  // namespace

Scratch::Scratch(Unit& unit, const std::string& threads)
    : unit_(unit),
      threads_(threads),
      shared_{unit.fresh("scratch"), {}},
      own_{unit.fresh("arena"), {}} {
  for (const Arena* arena : {&shared_, &own_}) unit.describe(arena->base, "char *" + arena->base);
  lay_out(unit.kernel().body, shared_, c::number(0));
  if (is_empty() || !unit.kernel().is_function) return;
  workspace_ = {unit.fresh("workspace"), unit.fresh("workspace_bytes")};
  unit.describe(workspace_->memory, "void *" + workspace_->memory);
  unit.describe(workspace_->bytes, "size_t *" + workspace_->bytes);
}

c::Expr Scratch::reserve(const Sharers& buffers, const Arena& arena, const c::Expr& offset) {
  std::vector<c::Expr> ends;
  for (const Buffer* buffer : buffers) {
    addresses_[buffer] = c::binary("+", c::variable(arena.base), offset);
    const c::Expr factors = Scalars{unit_.kernel()}.index_list(factors_of(unit_.kernel(), *buffer));
    add_once(ends, c::call("tw_reserve", {offset, factors}));
  }
  const c::Expr end = c::variable(unit_.fresh(buffers.front()->name + "_end"));
  layout_.push_back(c::declare_index(end, largest(ends)));
  return end;
}

void Scratch::lay_out(const Block& block, Arena& arena, c::Expr offset) {
  const Kernel& kernel = unit_.kernel();
  Sharers buffers;
  for (const Buffer& buffer : block.buffers) {
    if (!as_local(kernel, block, buffer)) buffers.push_back(&buffer);
  }
  const bool is_outermost = &block == &kernel.body;
  for (const Sharers& place : is_outermost
                                  ? by_lifetimes(kernel, buffers)
                                  : mapped(buffers, [](const Buffer* own) { return Sharers{own}; }))
    offset = reserve(place, arena, offset);
  if (!block.buffers.empty()) arena.ends.push_back(offset);
  if (is_outermost && !parts_of(kernel).empty()) {
    for_parts_ = c::binary("+", c::variable(arena.base), offset);
    append(layout_, measure_parts(unit_, bytes_for_parts()));
    arena.ends.push_back(c::call("tw_reserve", {offset, c::call("TW_LIST", {bytes_for_parts()})}));
  }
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
  if (is_empty()) return {};
  c::Body body = layout_;
  for (const Arena* arena : {&shared_, &own_}) {
    body.push_back(c::declare_index(size_of(*arena), largest(arena->ends)));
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
  if (is_empty()) return {};
  const c::Expr base = c::variable(shared_.base);
  const c::Expr own = unit_.variable("memory");
  c::Expr memory = c::call("tw_take_scratch", {c::unary("&", own), unit_.variable("total_bytes")});
  if (workspace_)
    memory = c::ternary(c::variable(workspace_->memory), c::variable(workspace_->memory), memory);
  return {c::declare("tw_scratch", own, std::nullopt),
          c::declare("char *const", base, c::call("tw_aligned", {memory})),
          give_up_if(c::unary("!", base), Status::NoMemory)};
}

c::Body Scratch::release() const {
  if (is_empty()) return {};
  const c::Stmt release =
      c::evaluate(c::call("tw_release_scratch", {c::unary("&", unit_.variable("memory"))}));
  return {workspace_ ? c::if_then(c::unary("!", c::variable(workspace_->memory)), {release})
                     : release};
}

c::Stmt Scratch::claim_arena(const c::Expr& thread) const {
  return c::declare("char *const", c::variable(own_.base),
                    c::binary("+", c::binary("+", c::variable(shared_.base), size_of(shared_)),
                              c::binary("*", thread, size_of(own_))));
}

}  // namespace tilewright::codegen
