#include <span>

#include "ir/analysis/narrowing.h"
#include "ir/analysis/operands.h"
#include "ir/core/conditions.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

using Turn = Statement::Turn;

// Sinks the neighbour's statement into the first or the last step of the kernel's reductions.
class Absorption {
 public:
  Absorption(Kernel& kernel, const OpPtr& op, const OpPtr& neighbour)
      : kernel_(kernel),
        op_(op),
        nest_(as_nest(op)),
        core_(nest_.core()),
        main_(only_statement(core_)),
        neighbour_(as_nest(neighbour)),
        other_(only_statement(neighbour_)),
        site_(find_op(kernel, op)),
        home_(find_op(kernel, neighbour)),
        level_(home_.enclosing.size()) {
    if (level_ >= site_.levels.size() || site_.levels[level_].block != &home_.block() ||
        op == neighbour)
      refuse(Reason::Form, "'{}' must stand untiled beside '{}' or its loops", other_.name,
             main_.name);
    is_before_ = home_.levels.back().index < site_.levels[level_].index;
    require_plain_sums();
    pair_loops();
    require_same_results();
    require_free_way();
  }

  OpPtr merged(int vector_bytes) const {
    Statement sunk = main_;
    sunk.name = other_.name;
    sunk.location = other_.location;
    sunk.origin = other_.origin.substituted(loops_);
    sunk.target = expr::substitute(other_.target, loops_);
    sunk.value = narrowed(expr::substitute(other_.value, loops_));
    sunk.turn = is_before_ ? Turn::First : Turn::Last;
    for (const std::string& loop : reductions_) {
      const Range whole = main_.range(loop);
      sunk.domain = sunk.domain.intersect(
          equal(Index::variable(loop), is_before_ ? whole.begin : whole.end - 1));
    }
    require_own_elements(sunk);
    require_held(sunk);
    const RegisterBlock& registers = nest_.registers();
    if (registers.lanes != 0) require_vector_form(kernel_, sunk, registers.vectorized);
    if (registers.lanes * widest_along(sunk.value, registers.vectorized) > vector_bytes)
      refuse(Reason::Limit, "the values of '{}' are too wide for {} lanes", sunk.name,
             registers.lanes);

    Nest::Parts parts = nest_.parts();
    parts.statements.insert(is_before_ ? parts.statements.begin() : parts.statements.end(), sunk);
    assign_ranks(parts.statements,
                 std::vector<size_t>(parts.statements.size(), main_.loops.size()));
    return Nest::make(parts);
  }

  // The neighbour where the kernel has no instance, if that can be.
  std::vector<Node> rest() const {
    Nest::Parts parts = neighbour_.parts();
    parts.registers = {};
    isl::set& domain = parts.statements.front().domain;
    domain = domain.subtract(with_steps_).coalesce();
    if (domain.is_disjoint(kernel_.assumptions)) return {};
    return {{Nest::make(parts)}};
  }

 private:
  void require_plain_sums() const {
    const RegisterBlock& registers = nest_.registers();
    const auto accumulates = [&](const poly::Dependence& own) { return core_.accumulates(own); };
    if (!registers.is_set() || registers.is_loop || registers.reduces || !main_.is_update() ||
        !core_.is_rectangular() || !std::ranges::all_of(core_.dependences(), accumulates))
      refuse(Reason::Form, "'{}' is no register kernel that accumulates on a box", main_.name);
    if (main_.stores_conditionally)
      refuse(Reason::Form, "'{}' stores only under a condition", main_.name);
    if (!neighbour_.is_rectangular() || !neighbour_.dependences().empty() ||
        other_.stores_conditionally)
      refuse(Reason::Form, "'{}' does not set each element of a box once", other_.name);
    if (is_before_ && nest_.statements().front().turn == Turn::First)
      refuse(Reason::Form, "'{}' has its first values already", main_.name);
  }

  // The element through which the neighbour meets the kernel, as each of them spells it.
  std::pair<Access, Access> meeting() const {
    for (const Access& own : is_before_ ? std::vector{main_.target} : nest_.writes()) {
      for (const Access& theirs :
           is_before_ ? std::vector{other_.target} : expr::loads(other_.value)) {
        if (own.tensor == theirs.tensor) return {own, theirs};
      }
    }
    refuse(Reason::Form, "'{}' {} the results of '{}'", other_.name,
           is_before_ ? "does not set" : "does not read", main_.name);
  }

  void pair_loops() {
    const auto [own, theirs] = meeting();
    Names paired;
    for (const std::string& loop : other_.loops) {
      const size_t dimension = position_of(theirs.subscripts, Index::variable(loop));
      const bool is_alone = dimension < theirs.subscripts.size();
      // Where both spell the element alike, as after `divide`, their loops pair by name.
      const bool is_closed = !is_alone && (own != theirs || !own.uses(loop));
      paired.push_back(!is_alone ? loop : own.subscripts[dimension].text());
      if (!contains(main_.loops, paired.back()) || std::ranges::count(paired, paired.back()) > 1 ||
          (is_closed && neighbour_.span(loop).range.extent() != 1))
        refuse(Reason::Form, "'{}' has no counterpart in '{}'", loop, main_.name);
      loops_[loop] = Index::variable(paired.back());
    }
    reductions_ = without(main_.loops, paired);
    if (!without(reductions_, main_.ignored_loops()).empty())
      refuse(Reason::Form, "'{}' does not have an instance for each result of '{}'", other_.name,
             main_.name);
  }

  // What the loops between the two cover of `loop`.
  Range covered(const std::string& loop) const {
    Range range = core_.span(loop).range;
    for (size_t level = site_.enclosing.size(); level-- > level_;) {
      for (const TileIterator& iterator : site_.enclosing[level]->iterators) {
        if (!contains(main_.loops, iterator.name) ||
            (iterator.name == loop && iterator.tile.range != range))
          refuse(Reason::Form, "the loop over '{}' is not one of '{}' alone", iterator.name,
                 main_.name);
        if (iterator.name == loop) range = iterator.whole.range;
      }
    }
    return range;
  }

  void require_same_results() {
    for (const std::string& loop : reductions_) {
      if (covered(loop) != main_.range(loop))
        refuse(Reason::Form, "'{}' runs over only a part of '{}' beside '{}'", main_.name, loop,
               other_.name);
    }
    IndexValues back;
    for (const auto& [theirs, own] : loops_) {
      if (covered(own.text()) != neighbour_.span(theirs).range)
        refuse(Reason::Form, "'{}' and '{}' cover different ranges of '{}'", main_.name,
               other_.name, theirs);
      back[own.text()] = Index::variable(theirs);
    }
    Statement results = main_;
    results.domain = poly::exists(main_.domain, reductions_);
    with_steps_ = results.substituted(back).domain;
    if (!with_steps_.is_subset(other_.domain))
      refuse(Reason::Form, "'{}' does not run for all results of '{}'", other_.name, main_.name);
  }

  // The neighbour may touch what the kernel writes only at the element that is in a register.
  void require_own_elements(const Statement& sunk) const {
    for (const Expr& node : expr::nodes(sunk.value)) {
      if (guard_of(node) && contains(nest_.writes(), node->access))
        refuse(Reason::Form, "'{}' reads {} only under a condition", sunk.name,
               node->access.text());
    }
    for (const Statement& own : nest_.statements()) {
      for (const auto& [writer, user] : {std::pair(&own, &sunk), std::pair(&sunk, &own)}) {
        for (const Access& access : user->accesses()) {
          if (access.tensor == writer->target.tensor && access != writer->target)
            refuse(Reason::Form, "'{}' touches {}, while '{}' sets {}", user->name, access.text(),
                   writer->name, writer->target.text());
        }
      }
    }
  }

  // A loop of one step may give the lanes or the rows, even where the results do not run along it.
  void require_held(const Statement& sunk) const {
    const RegisterBlock& registers = nest_.registers();
    const auto require_use = [&](const Access& result, const std::string& loop) {
      if (!result.uses(loop))
        refuse(Reason::Form, "the registers of '{}' run along '{}', and {} does not", main_.name,
               loop, result.text());
    };
    for (const std::string& loop : registers.group == 0 ? Names{} : registers.unrolled)
      require_use(main_.target, loop);
    if (registers.lanes == 0) return;
    require_use(main_.target, registers.vectorized);
    require_use(sunk.target, registers.vectorized);
  }

  bool is_rest_of_absorbed(const OpPtr& op) const {
    const NestPtr nest = nest_or_null(op);
    return nest && nest->statements().size() == 1 &&
           std::ranges::any_of(nest_.statements(), [&](const Statement& own) {
             return own.turn != Turn::Every && own.name == nest->statements().front().name &&
                    nest->statements().front().domain.is_disjoint(
                        poly::exists(with_steps_, other_.loops));
           });
  }

  void require_free_way() const {
    const auto [low, high] = std::minmax(home_.levels.back().index, site_.levels[level_].index);
    const Names used = mapped(other_.accesses(), &Access::tensor);
    for (const Node& node : std::span(home_.block().nodes).subspan(low, high - low + 1)) {
      for (const OpPtr& op : ops_in(node)) {
        if (op == op_ || op.get() == &neighbour_ || is_rest_of_absorbed(op)) continue;
        if (touches({op}, other_.target.tensor) || without(used, tensors_written({op})) != used)
          refuse(Reason::Dependence, "'{}' cannot move past {}", other_.name, op->text());
      }
    }
    for (const TiledLoop* loop : std::span(site_.enclosing).subspan(level_)) {
      if (without(used, loop->body.buffer_names()) != used)
        refuse(Reason::Form, "a loop of '{}' has its own copy of a tensor that '{}' uses",
               main_.name, other_.name);
    }
  }

  const Kernel& kernel_;
  OpPtr op_;
  const Nest& nest_;
  Nest core_;
  const Statement& main_;
  const Nest& neighbour_;
  const Statement& other_;
  Site site_;
  Site home_;
  size_t level_;  // That of the block which holds both.
  bool is_before_ = false;
  IndexValues loops_;  // The kernel's loop for each of the neighbour's.
  Names reductions_;
  isl::set with_steps_;  // The neighbour's instances whose reduction is not empty.
};

}  // namespace

void absorb(Kernel& kernel, const OpPtr& op, const OpPtr& neighbour, int vector_bytes) {
  const Absorption absorption(kernel, op, neighbour);
  const OpPtr merged = absorption.merged(vector_bytes);
  const std::vector<Node> rest = absorption.rest();
  replace_op(kernel, op, merged);
  replace_op(kernel, neighbour, rest);
}

}  // namespace tilewright::transform
