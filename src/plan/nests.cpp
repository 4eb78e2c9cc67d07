#include "plan/nests.h"

#include "ir/operands.h"
#include "plan/windows.h"

namespace tilewright::plan {
namespace {

class NestPlanner {
 public:
  NestPlanner(Draft& draft, Gains& gains) : draft_(draft), gains_(gains) {}

  void plan_nest(const std::string& op, bool on_threads) {
    if (draft_.ops(op).empty()) return;
    if (!on_threads) on_threads = share_out(op);
    if (draft_.ops(op).empty()) return;
    const NestPtr whole = nest(op);
    if (whole->statements().size() == 1) {
      fuse_pads(draft_, op);
      if (!draft_.ops(op).empty() && !plan_statement(op)) peel(op, on_threads);
      return;
    }
    // Split up, a nest would need its temporaries for all iterations at once.
    if (!on_threads && !kernel().is_function && holds_buffer(*whole) && peel(op, false)) return;
    const Draft before = draft_;
    draft_.add("distribute(" + op + ")");
    std::vector<OpPtr> pieces;
    for (const Statement& statement : whole->statements()) {
      for (const OpPtr& piece : draft_.ops(statement.name)) add_once(pieces, piece);
    }
    if (pieces.size() == 1) {
      draft_ = before;
      peel(op, on_threads);
      return;
    }
    for (const std::string& piece : mapped(pieces, name_of)) plan_nest(piece, on_threads);
  }

 private:
  const Kernel& kernel() const { return draft_.kernel(); }
  NestPtr nest(const std::string& name) const { return nest_or_null(draft_.ops(name).front()); }

  bool holds_buffer(const Nest& op) const {
    return std::ranges::any_of(op.writes(), [&](const Access& access) {
      return !access.subscripts.empty() && !contains(kernel().arguments, access.tensor);
    });
  }

  // Shares the nest out to threads if all its statements can follow the costliest one's tiles.
  bool share_out(const std::string& op) {
    const NestPtr whole = nest(op);
    const NestPtr main = whole->statements().size() == 1 ? whole : main_part(*whole);
    if (why_not_rectangular(main->statements().front())) return false;
    const auto shape = shape_of(kernel(), *main, draft_.machine());
    if (!shape) return false;
    const Names loops = parallel_loops(*whole);
    const bool buffered = holds_buffer(*whole);
    if (!without(shape->parallel, loops).empty() && !buffered) return false;
    const Cuts cuts =
        choose_thread_tiles(kernel(), *main, *shape, loops, buffered, draft_.machine());
    if (cuts.empty()) return false;
    const std::string shares = draft_.add_shares(op, cuts, choose_grain(*shape));
    // An initializer that was written as an equation of its own joins its update.
    const std::string initializer = op + std::string(kInitializerSuffix);
    if (whole->statements().size() == 1 && !draft_.ops(initializer).empty() &&
        draft_.try_add(fmt::format("fuse({}, into = {})", initializer, shares))) {
      plan_nest(initializer, true);
    }
    return true;
  }

  // Runs the outermost loop one iteration at a time, if that uncovers a contraction.
  bool peel(const std::string& op, bool on_threads) {
    const NestPtr whole = nest(op);
    const std::vector<Statement>& statements = whole->statements();
    const Names open = open_loops(*whole);
    if (open.empty() || deepest(statements).loops.size() < 3) return false;
    const size_t level = position_of(statements.front().loops, open.front());
    if (shared_depth(statements.front(), statements.back()) <= level) return false;
    const Draft before = draft_;
    const int found = gains_.contractions;
    if (!draft_.try_add(fmt::format("tile({}, {} = 1)", op, open.front()))) return false;
    plan_nest(op, on_threads);
    if (gains_.contractions == found) draft_ = before;
    return gains_.contractions != found;
  }

  bool plan_statement(const std::string& op) {
    const NestPtr single = nest(op);
    const Statement& statement = single->statements().front();
    if (why_not_rectangular(statement)) return true;
    const auto shape = shape_of(kernel(), *single, draft_.machine());
    if (!shape) return false;
    const Draft before = draft_;
    try {
      if (shape->reductions.empty()) {
        plan_pointwise(op, statement, *shape);
      } else {
        plan_reduction(op, *shape, choose_blocking(kernel(), *single, *shape, draft_.machine()));
      }
      if (shape->is_contraction) ++gains_.contractions;
    } catch (const Error& error) {
      draft_ = before;
      gains_.refusal = Error(error.what(), statement.location);
    }
    return true;
  }

  void add_vectorize(const std::string& op, const Shape& shape) {
    draft_.add(fmt::format("vectorize({}, {}, lanes = {})", op, shape.vector, shape.lanes));
  }

  void plan_pointwise(const std::string& op, const Statement& statement, const Shape& shape) {
    const auto is_open = [&](const std::string& loop) { return contains(shape.parallel, loop); };
    if (filtered(statement.loops, is_open) != shape.parallel) {
      draft_.add(fmt::format("interchange({}, {})", op, joined(shape.parallel)));
    }
    add_vectorize(op, shape);
  }

  void plan_reduction(const std::string& op, const Shape& shape, const Blocking& blocking) {
    const std::string depth =
        draft_.add_tile(op, blocking.depth, blocking.packed_per_depth.empty() ? "" : "depth");
    const std::string panels = draft_.add_tile(op, blocking.panels, "panels");
    draft_.add_tile(op, blocking.registers);
    for (const std::string& loop : blocking.unrolled)
      draft_.add(fmt::format("unroll({}, {})", op, loop));
    add_vectorize(op, shape);
    // An operand that cannot be packed is read where it is.
    for (const std::string& tensor : blocking.packed_per_panel) {
      const bool is_also_broadcast =
          std::ranges::any_of(shape.broadcast_operands, [&](const Expr& operand) {
            return contains(mapped(expr::loads(operand), &Access::tensor), tensor);
          });
      draft_.try_add(fmt::format("promote({}, {}, into = {}{})", op, tensor, panels,
                                 is_also_broadcast ? ", along = " + shape.vector : ""));
    }
    for (const std::string& tensor : blocking.packed_per_depth) {
      draft_.try_add(fmt::format("promote({}, {}, into = {})", op, tensor, depth));
    }
  }

  Draft& draft_;
  Gains& gains_;
};

}  // namespace

void plan_nest(Draft& draft, const std::string& op, bool on_threads, Gains& gains) {
  NestPlanner(draft, gains).plan_nest(op, on_threads);
}

}  // namespace tilewright::plan
