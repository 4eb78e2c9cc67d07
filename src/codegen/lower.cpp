#include "codegen/lower.h"

#include "codegen/entry/data_tests.h"
#include "codegen/entry/guards.h"
#include "codegen/entry/inspections.h"
#include "codegen/entry/overlap.h"
#include "codegen/entry/scratch.h"
#include "codegen/entry/stops.h"
#include "codegen/loops/caller.h"
#include "codegen/loops/isl_loops.h"
#include "codegen/loops/nests.h"
#include "codegen/loops/tile_loops.h"
#include "codegen/tree/printer.h"
#include "codegen/tree/scalars.h"
#include "codegen/vector/absorbed.h"
#include "codegen/vector/row_groups.h"
#include "ir/analysis/contraction.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/inspections.h"
#include "ir/analysis/locals.h"
#include "ir/ops/named.h"

namespace tilewright::codegen {
namespace {

c::Body picked_iteration(const Scalars& scalars, const Piece::Loop& loop, const c::Body& body) {
  const c::Expr at = c::variable(loop.variable);
  const c::Expr is_inside = c::binary("&&", c::binary(">=", at, scalars.index(loop.range.begin)),
                                      c::binary("<", at, scalars.index(loop.range.end)));
  return {c::block({c::declare_index(at, c::cast("tw_index", scalars.value(loop.picked))),
                    c::if_then(is_inside, body)})};
}

c::Body piece_code(Unit& unit, const Op& op) {
  const Scalars scalars{unit.kernel()};
  Names used;
  const auto new_variable = [&](const std::string& hint) {
    used.push_back(hint);
    const auto repeats = std::ranges::count(used, hint);
    return unit.local(repeats == 1 ? hint : fmt::format("{}_{}", hint, repeats));
  };
  c::Body code;
  for (const Piece& piece : op.pieces(new_variable)) {
    const auto is_empty = [](const Piece::Loop& loop) {
      return loop.range.extent().constant().value_or(1) <= 0;
    };
    if (piece.condition.constant().value_or(1) <= 0 || std::ranges::any_of(piece.loops, is_empty))
      continue;
    c::Body body = mapped(piece.body, [&](const Assignment& assignment) {
      return c::assign(scalars.element(assignment.target), scalars.value(assignment.value));
    });
    for (auto loop = piece.loops.rbegin(); loop != piece.loops.rend(); ++loop)
      body = loop->picked ? picked_iteration(scalars, *loop, body)
                          : c::Body{scalars.loop(loop->variable, loop->range, body)};
    if (!piece.condition.constant())
      body = {c::if_then(c::binary(">", scalars.index(piece.condition), c::number(0)), body)};
    if (!piece.condition.constant() && !code.empty() && code.back().kind == c::Stmt::Kind::If &&
        code.back().operands == body.front().operands) {
      append(code.back().body, body.front().body);
    } else {
      append(code, body);
    }
  }
  return code;
}

class Lowering {
 public:
  explicit Lowering(Unit& unit)
      : unit_(unit),
        scalars_{unit.kernel()},
        threads_(unit.fresh("threads")),
        scratch_(unit, threads_),
        caller_(unit),
        is_plain_(is_all_plain_loops(unit.kernel())) {}

  const Scratch& scratch() const { return scratch_; }

  c::Body entry(const Machine& machine) {
    c::Body body = size_guards(unit_, machine);
    const bool is_parallel = has_parallel_loop(unit_.kernel().body);
    // One thread needs no inspection, so the clock must show that a team repays it.
    const bool is_judged = is_parallel && unit_.kernel().keeps_source_loops &&
                           !gathered_in_order(unit_.kernel()).empty();
    const c::Expr threads = c::variable(threads_);
    const c::Expr history = unit_.variable("past_calls");
    const c::Expr inspected = unit_.variable("inspected");
    const c::Expr now = c::call("tw_ticks", {});
    c::Expr team = is_parallel ? most_threads() : c::number(1);
    if (is_judged) {
      body.push_back(c::declare("static __thread tw_history", history, std::nullopt));
      team = c::call("tw_choose_team",
                     {c::unary("&", history), team, scalars_.work(work_of(unit_.kernel().body)),
                      c::number(least_grain())});
    }
    body.push_back(c::declare("const int", threads, team));
    append(body, scratch_.measure());
    append(body, overlap_guards(unit_, threads));
    if (is_judged) body.push_back(c::declare_index(inspected, now));
    append(body, quad_tests(unit_.kernel()));
    append(body, scratch_.allocate());
    append(body, all_work(is_parallel));
    if (is_judged)
      body.push_back(c::evaluate(c::call(
          "tw_judge_team", {c::unary("&", history), c::binary("-", now, inspected), threads})));
    append(body, scratch_.release());
    body.push_back(c::leave_with(may_stop(unit_.kernel()) ? status() : c::number(0)));
    return body;
  }

 private:
  c::Expr status() const { return unit_.variable("status"); }

  c::Body all_work(bool is_parallel) {
    const bool stops = may_stop(unit_.kernel());
    c::Body work = caller_.enter();
    if (stops) work.push_back(c::declare("int", status(), c::number(0)));
    append(work, block(unit_.kernel().body));
    append(work, caller_.leave());
    if (!is_parallel) return work;
    // Clang sets OpenMP up as a function with a parallel region starts, which may change errno.
    unit_.describe(threads_, "int " + threads_);
    if (stops) work.push_back(c::leave_with(status()));
    const c::Expr call = unit_
                             .outline(stops ? "TW_ENTRY int" : "TW_ENTRY void", "all_tiles",
                                      "Shares the tiles out.", work)
                             .call();
    if (!stops) return {c::evaluate(call)};
    return {c::declare("int", status(), std::nullopt), c::assign(status(), call)};
  }

  int64_t least_grain() const {
    int64_t grain = INT32_MAX;
    for_each_node(unit_.kernel().body, [&](const Node& node) {
      if (node.loop() != nullptr && node.loop()->threads)
        grain = std::min(grain, node.loop()->threads->grain);
    });
    return grain;
  }

  // A small call of a C region is spared the questions to OpenMP.
  c::Expr most_threads() const {
    const Kernel& kernel = unit_.kernel();
    const int64_t grain = least_grain();
    c::Expr all = c::call("tw_max_threads", {});
    if (grain == 0 || !kernel.has_original_loops) return all;
    return c::ternary(c::binary("<", scalars_.work(work_of(kernel.body)), c::number(2 * grain)),
                      c::number(1), all);
  }

  const char* specifiers() const {
    return is_plain_ ? "TW_PLAIN_FUNCTION void" : "TW_FUNCTION void";
  }

  // Gives the buffer strides and an address that are the source's where it stands for that.
  c::Body declare_alias(const Buffer& buffer, const Buffer::Alias& alias, Tensor& storage) {
    const c::Expr is_source = unit_.variable(buffer.name + "_is_source");
    c::Body body = {c::declare("const int", is_source,
                               c::binary(">", scalars_.index(alias.condition), c::number(0)))};
    const Index offset =
        unit_.kernel().tensors.at(alias.element.tensor).offset_of(alias.element.subscripts);
    IndexValues origin;
    Index dense = 1;
    // Where both layouts go on without a gap, a stride is the span of the dimension inside it.
    Index inner_step;
    std::optional<Index> inner_stride;
    for (size_t index = storage.dimensions.size(); index-- > 0;) {
      Tensor::Dimension& dimension = storage.dimensions[index];
      origin[alias.subscripts[index]] = dimension.origin;
      const Index step = offset.step(alias.subscripts[index]);
      const std::string name = unit_.local(fmt::format("{}_stride{}", buffer.name, index));
      const Index own = dimension.extent == 1 && index + 1 < storage.dimensions.size() ? 0 : dense;
      body.push_back(c::declare_index(
          c::variable(name), c::ternary(is_source, scalars_.index(step), scalars_.index(own))));
      const bool follows_on = inner_stride && step == inner_step && own == dense;
      Index stride = follows_on ? *inner_stride : Index::variable(name);
      if (step == own) stride = step;
      dimension.stride = stride;
      inner_step = step * dimension.extent;
      inner_stride = own == dense ? std::optional(stride * dimension.extent) : std::nullopt;
      dense = dense * dimension.extent;
    }
    const c::Expr first = c::unary("&", scalars_.element(expr::substitute(alias.element, origin)));
    body.push_back(
        declare_pointer(buffer, c::ternary(is_source, as_pointer(buffer, first),
                                           as_pointer(buffer, scratch_.address(buffer)))));
    return body;
  }

  // Through `void *`, so that no compiler warns of the alignment.
  c::Expr as_pointer(const Buffer& buffer, const c::Expr& address) const {
    return c::cast(unit_.pointer_type(buffer.name), c::cast("void *", address));
  }

  c::Stmt declare_pointer(const Buffer& buffer, const c::Expr& address) const {
    return c::declare(unit_.pointer_type(buffer.name) + "const", c::variable(buffer.name), address);
  }

  // An extent that takes some computing would be spelled out in every subscript.
  c::Body declare_buffer(const Buffer& buffer, Tensor& storage) {
    c::Body body = {declare_pointer(buffer, as_pointer(buffer, scratch_.address(buffer)))};
    for (size_t index = 1; index < storage.dimensions.size(); ++index) {
      Index& extent = storage.dimensions[index].extent;
      if (is_linear(extent)) continue;
      const std::string name = unit_.local(fmt::format("{}_extent{}", buffer.name, index));
      body.push_back(c::declare_index(c::variable(name), scalars_.index(extent)));
      extent = Index::variable(name);
    }
    return body;
  }

  c::Body block(const Block& block) {
    c::Body body;
    std::vector<Tensor> hidden;
    Names locals;
    for (const Buffer& buffer : block.buffers) {
      if (const auto local = as_local(unit_.kernel(), block, buffer)) {
        locals.push_back(buffer.name);
        hidden.push_back(unit_.rebind(*local));
        continue;
      }
      Tensor storage = storage_of(unit_.kernel(), buffer);
      append(body, buffer.alias ? declare_alias(buffer, *buffer.alias, storage)
                                : declare_buffer(buffer, storage));
      hidden.push_back(unit_.rebind(storage));
    }
    bool may_have_stopped = false;
    for (const Node& node : block.nodes) {
      c::Body code = code_of(node, locals);
      const NestPtr nest = node.op() ? nest_or_null(node.op()) : groups_around(*node.loop());
      if (nest && nest->registers().group != 0 &&
          (node.loop() != nullptr || nest != inside_groups_))
        code = RowGroups(unit_, *nest).around(code);
      const auto filled = std::ranges::find_if(block.buffers, [&](const Buffer& buffer) {
        return buffer.alias && contains(tensors_written(node), buffer.name);
      });
      if (filled != block.buffers.end()) {
        code = {c::if_then(c::unary("!", unit_.variable(filled->name + "_is_source")), code,
                           unit_.reach(filled->name + ": read in place"))};
      }
      if (may_have_stopped) code = {c::if_then(c::unary("!", status()), code)};
      may_have_stopped = may_have_stopped || is_whole_op(node.op());
      // Loops that mirror each other use the same names.
      append(body, block.nodes.size() == 1 || code.size() == 1 ? code : c::Body{c::block(code)});
    }
    for (const Tensor& tensor : hidden) unit_.rebind(tensor);
    return body;
  }

  c::Body code_of(const Node& node, const Names& locals) {
    if (!node.op()) return loop(*node.loop());
    if (!is_whole_op(node.op())) return {op(node.op(), locals)};
    return run_or_stop(unit_, node.op(), status(), scratch_.for_parts(),
                       scratch_.bytes_for_parts());
  }

  c::Stmt declare_local(const std::string& name) const {
    const Tensor& tensor = unit_.kernel().tensors.at(name);
    // Its readers may have no iterations, and so no code.
    const bool is_read = std::ranges::any_of(
        statements_in(unit_.kernel().body),
        [&](const Statement& own) { return own.reads(name) && !own.domain.is_empty(); });
    const std::string type = (is_read ? "" : "__attribute__((__unused__)) ") + tensor.c_type;
    if (is_variable(tensor)) return c::declare(type, c::variable(name), c::number(0));
    Index elements = 1;
    for (const Index& extent : tensor.shape()) elements = elements * max(extent, 1);

    return c::declare(type, c::variable(name), c::braces({c::number(0)}),
                      {c::number(elements.offset())});
  }

  c::Stmt op(const OpPtr& op, const Names& locals) {
    const NestPtr nest = nest_or_null(op);
    const std::string name = nest ? nest->core().statements().back().name : own_name(*op);
    const std::vector<Scalar> parked =
        nest ? parked_scalars(unit_.kernel(), *nest) : std::vector<Scalar>{};
    for (const auto& [scalar, type] : parked)
      unit_.describe(scalar, "volatile " + type.c_name() + " " + scalar);
    c::Body body;
    const auto sets_errno = [](const Statement& own) { return may_set_errno(own.value); };
    if (nest && std::ranges::any_of(nest->statements(), sets_errno))
      body.push_back(c::evaluate(c::call("tw_find_errno", {})));
    for (const std::string& local : locals) {
      if (touches({op}, local)) body.push_back(declare_local(local));
    }
    append(body, nest ? nest_code(unit_, *nest, facts_)
                      : unit_.reach(name + ": built", piece_code(unit_, *op)));
    const Unit::Outlined function = unit_.outline(
        parked.empty() ? specifiers() : "TW_FUNCTION __attribute__((__noinline__)) void", name,
        op->text(), body);
    for (const auto& [scalar, type] : parked) unit_.describe(scalar, type.c_name() + " " + scalar);
    return c::evaluate(function.call());
  }

  c::Body body_of(const TiledLoop& loop) {
    const Facts outside = facts_;
    facts_.enter(loop);
    c::Body body = block(loop.body);
    // A lone op has a test of its own.
    if (loop.occupied && (loop.body.nodes.size() != 1 || !loop.body.nodes.front().op())) {
      const isl::set known = facts_.about(poly::variables_of(*loop.occupied));
      if (!known.is_subset(*loop.occupied))
        body = {c::if_then(test_for(*loop.occupied, known), body)};
    }
    facts_ = outside;
    return body;
  }

  c::Body loop(const TiledLoop& loop) {
    const TileLoops loops(unit_);
    inside_groups_ = groups_around(loop);
    if (!loop.threads) return loops.in_order(loop.iterators, body_of(loop));

    const bool is_wavefront = loop.is_wavefront();
    const auto is_shared = [&](const TileIterator& iterator) { return loop.shares(iterator); };
    const std::vector<TileIterator> shared = filtered(loop.iterators, is_shared);
    const c::Body tiles =
        is_wavefront
            ? loops.row_of_wavefront(loop.iterators, body_of(loop))
            : loops.in_order(filtered(loop.iterators, std::not_fn(is_shared)), body_of(loop));
    // The body is a function of its own, so that it states its target and the OpenMP region does
    // not.
    const Unit::Outlined share = unit_.outline(
        specifiers(), "share",
        "One thread's tile of " + joined(mapped(shared, &TileIterator::name)) + ".", tiles);
    TileLoops::Team members{c::variable(threads_), scalars_.work(loop.work), caller_};
    if (unit_.kernel().compiler_fuses) {
      members.shares = c::call("tw_threads_for", {c::number(kFixedShares), members.work,
                                                  c::number(loop.threads->grain / kSharesInGrain)});
    }
    return loops.on_threads(
        shared, members, *loop.threads,
        unit_.reach(is_wavefront ? "a wavefront" : "threads",
                    {scratch_.claim_arena(c::call("tw_thread", {})), c::evaluate(share.call())}),
        {scratch_.claim_arena(c::number(0)), c::evaluate(share.call())});
  }

  Facts facts_;
  NestPtr inside_groups_;  // The nest whose groups run around the latest loop.
  Unit& unit_;
  Scalars scalars_;
  std::string threads_;
  Scratch scratch_;
  Caller caller_;
  bool is_plain_;
};

}  // namespace

Lowered lower(const Kernel& kernel, const Machine& machine, Names* paths) {
  Unit unit(kernel, paths);
  const auto allow_overlap = [&] {
    for (const std::string& name : kernel.arguments)
      unit.describe(name, unit.pointer_type(name) + name);
  };
  if (kernel.keeps_source_loops && !gathered_in_order(kernel).empty()) allow_overlap();
  Lowering lowering(unit);
  const c::Body body = lowering.entry(machine);
  // The arguments may overlap until the guards have said otherwise.
  allow_overlap();
  Unit::Outlined entry = unit.outline(
      "TW_ENTRY int", "tiled",
      "Runs the tiles and returns 0, or writes nothing and returns another status.", body);
  if (const c::Body tests = inlined_guards(kernel); !tests.empty()) {
    c::Body front = tests;
    front.push_back(c::leave_with(entry.call()));
    entry = unit.outline("TW_FRONT int", "if_large", "Spares a small problem the call.", front);
  }
  const std::string text = joined(mapped(unit.functions(), c::print_function), "\n");
  const auto workspace = lowering.scratch().workspace();
  if (workspace)
    entry.parameters = without(entry.parameters, {workspace->memory, workspace->bytes});
  return {text, unit.function_names(), entry.name, entry.parameters, workspace.has_value()};
}

}  // namespace tilewright::codegen
