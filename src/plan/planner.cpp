#include "plan/planner.h"

#include "frontend/text/schedule_parser.h"
#include "ir/operands.h"
#include "plan/blocking.h"
#include "plan/obstacle.h"
#include "support/error.h"
#include "transform/scheduler.h"

namespace tilewright::plan {
namespace {

// Below this many statement instances, setting up the tiles costs more than they save.
constexpr int64_t kLeastWork = 2048;

Names parallel_loops(const Op& op) {
  return filtered(open_loops(op),
                  [&](const std::string& loop) { return op.kind(loop) == IteratorKind::Parallel; });
}

const Statement& deepest(const std::vector<Statement>& statements) {
  return *std::ranges::max_element(
      statements, {}, [](const Statement& statement) { return statement.loops.size(); });
}

bool is_cheap(const Expr& value) {
  return std::ranges::none_of(expr::nodes(value), [](const Expr& node) {
    return node->kind == ExprKind::Call || node->name == "/" || node->name == "%";
  });
}

// Writes steps as a user would and applies each at once, so that it sees what they did.
// A copy of a planner is a checkpoint.
class Planner {
 public:
  Planner(const Kernel& kernel, const Machine& machine)
      : machine_(machine), scheduler_(kernel, machine.vector_bytes), handles_(kernel.names) {}

  std::vector<Step> run() {
    free_temporaries();
    for (const std::string& op : leaders(ops_in(kernel().body))) plan_nest(op, false);
    if (contractions_ == 0) {
      if (refusal_) throw Error(*refusal_);
      return {};
    }
    add(fmt::format("fallback(below = {})", kLeastWork));
    return steps_;
  }

 private:
  const Kernel& kernel() const { return scheduler_.kernel(); }

  NestPtr nest(const std::string& name) const {
    return std::dynamic_pointer_cast<const Nest>(scheduler_.ops_named(name).front());
  }

  static Names leaders(const std::vector<OpPtr>& ops) {
    return mapped(ops, [](const OpPtr& op) {
      return deepest(dynamic_cast<const Nest&>(*op).statements()).name;
    });
  }

  void restore(const Planner& checkpoint) {
    const std::optional<Error> refusal = refusal_;
    *this = checkpoint;
    refusal_ = refusal;
  }

  void add(const std::string& text) {
    const Step step = text::parse_step(text);
    scheduler_.apply(step);
    steps_.push_back(step);
  }

  bool try_add(const std::string& text) {
    try {
      add(text);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  // Returns the handle, or nothing where there is no cut or `handle` is empty.
  std::string add_tile(const std::string& op, const Cuts& cuts, const std::string& handle = "") {
    if (cuts.empty()) return "";
    const std::string name = handle.empty() ? "" : handles_.fresh(handle);
    const Names sizes = mapped(cuts, [](const transform::Cut& cut) {
      return cut.iterator + " = " + cut.partition.text();
    });
    add(fmt::format("{}tile({}, {})", name.empty() ? "" : "let " + name + " = ", op,
                    joined(sizes)));
    return name;
  }

  size_t count_parallel_loops() const {
    size_t count = 0;
    for (const OpPtr& op : ops_in(kernel().body)) count += parallel_loops(*op).size();
    return count;
  }

  // A temporary that every iteration reuses ties the iterations together for no reason.
  void free_temporaries() {
    Names scalars;
    Names arrays;
    const std::vector<Statement> statements = statements_in(kernel().body);
    const size_t depth = deepest(statements).loops.size();
    for (const Statement& statement : statements) {
      const Access& target = statement.target;
      if (statement.loops.empty() || target.uses(statement.loops.front())) continue;
      add_once(target.subscripts.empty() ? scalars : arrays, target.tensor);
    }
    for (const std::string& scalar : scalars) {
      if (std::ranges::all_of(statements, [&](const Statement& statement) {
            return statement.target.tensor != scalar || statement.loops.size() == depth ||
                   is_cheap(statement.value);
          })) {
        try_add("inline(" + scalar + ")");
      }
    }
    for (const std::string& scalar : scalars) {
      const Planner before = *this;
      // A copy for each instance of the deepest statement would take more memory than any input.
      if (try_add("expand(" + scalar + ")") &&
          kernel().tensors.at(kernel().body.buffers.back()).dimensions.size() >= depth) {
        restore(before);
      }
    }
    if (arrays.empty()) return;
    const Planner before = *this;
    for (const std::string& array : arrays) try_add("expand(" + array + ")");
    if (count_parallel_loops() <= before.count_parallel_loops()) restore(before);
  }

  bool holds_buffer(const Nest& op) const {
    return std::ranges::any_of(op.writes(), [&](const Access& access) {
      return !access.subscripts.empty() && !contains(kernel().arguments, access.tensor);
    });
  }

  // The nest's costliest statement as a nest of its own.
  static NestPtr main_part(const Nest& op) {
    Nest::Parts parts = op.parts();
    parts.statements = {deepest(op.statements())};
    return Nest::make(parts);
  }

  // Shares the nest out to threads if all its statements can follow the costliest one's tiles.
  bool share_out(const std::string& op) {
    const NestPtr whole = nest(op);
    const NestPtr main = whole->statements().size() == 1 ? whole : main_part(*whole);
    if (why_not_rectangular(main->statements().front())) return false;
    const auto shape = shape_of(kernel(), *main, machine_);
    if (!shape) return false;
    const Names loops = parallel_loops(*whole);
    const bool buffered = holds_buffer(*whole);
    if (!without(shape->parallel, loops).empty() && !buffered) return false;
    const Cuts cuts = choose_thread_tiles(kernel(), *main, *shape, loops, buffered, machine_);
    if (cuts.empty()) return false;
    add(fmt::format("parallel({}, grain = {})", add_tile(op, cuts, "shares"),
                    choose_grain(*shape)));
    return true;
  }

  void plan_nest(const std::string& op, bool on_threads) {
    if (!on_threads) on_threads = share_out(op);
    const NestPtr whole = nest(op);
    if (whole->statements().size() == 1) {
      if (!plan_statement(op)) peel(op, on_threads);
      return;
    }
    // Split up, a nest would need its temporaries for all iterations at once.
    if (!on_threads && holds_buffer(*whole) && peel(op, false)) return;
    const Planner before = *this;
    add("distribute(" + op + ")");
    std::vector<OpPtr> pieces;
    for (const Statement& statement : whole->statements()) {
      add_once<OpPtr>(pieces, nest(statement.name));
    }
    if (pieces.size() == 1) {
      restore(before);
      peel(op, on_threads);
      return;
    }
    for (const std::string& piece : leaders(pieces)) plan_nest(piece, on_threads);
  }

  // Runs the outermost loop one iteration at a time, if that uncovers a contraction.
  bool peel(const std::string& op, bool on_threads) {
    const NestPtr whole = nest(op);
    const std::vector<Statement>& statements = whole->statements();
    const Names open = open_loops(*whole);
    if (open.empty() || deepest(statements).loops.size() < 3) return false;
    const size_t level = position_of(statements.front().loops, open.front());
    if (shared_depth(statements.front(), statements.back()) <= level) return false;
    const Planner before = *this;
    if (!try_add(fmt::format("tile({}, {} = 1)", op, open.front()))) return false;
    plan_nest(op, on_threads);
    if (contractions_ == before.contractions_) restore(before);
    return contractions_ != before.contractions_;
  }

  bool plan_statement(const std::string& op) {
    const NestPtr single = nest(op);
    const Statement& statement = single->statements().front();
    if (why_not_rectangular(statement)) return true;
    const auto shape = shape_of(kernel(), *single, machine_);
    if (!shape) return false;
    const Planner before = *this;
    try {
      if (shape->reductions.empty()) {
        plan_pointwise(op, statement, *shape);
      } else {
        plan_reduction(op, *shape, choose_blocking(kernel(), *single, *shape, machine_));
      }
      if (shape->is_contraction) ++contractions_;
    } catch (const Error& error) {
      restore(before);
      refusal_ = Error(error.what(), statement.location);
    }
    return true;
  }

  void add_vectorize(const std::string& op, const Shape& shape) {
    add(fmt::format("vectorize({}, {}, lanes = {})", op, shape.vector, shape.lanes));
  }

  void plan_pointwise(const std::string& op, const Statement& statement, const Shape& shape) {
    const auto is_open = [&](const std::string& loop) { return contains(shape.parallel, loop); };
    if (filtered(statement.loops, is_open) != shape.parallel) {
      add(fmt::format("interchange({}, {})", op, joined(shape.parallel)));
    }
    add_vectorize(op, shape);
  }

  void plan_reduction(const std::string& op, const Shape& shape, const Blocking& blocking) {
    const std::string depth =
        add_tile(op, blocking.depth, blocking.packed_per_depth.empty() ? "" : "depth");
    const std::string panels = add_tile(op, blocking.panels, "panels");
    add_tile(op, blocking.registers);
    for (const std::string& loop : blocking.unrolled) add(fmt::format("unroll({}, {})", op, loop));
    add_vectorize(op, shape);
    // An operand that cannot be packed is read where it is.
    for (const std::string& tensor : blocking.packed_per_panel) {
      const bool is_also_broadcast =
          std::ranges::any_of(shape.broadcast_operands, [&](const Expr& operand) {
            return contains(mapped(expr::loads(operand), &Access::tensor), tensor);
          });
      try_add(fmt::format("promote({}, {}, into = {}{})", op, tensor, panels,
                          is_also_broadcast ? ", along = " + shape.vector : ""));
    }
    for (const std::string& tensor : blocking.packed_per_depth) {
      try_add(fmt::format("promote({}, {}, into = {})", op, tensor, depth));
    }
  }

  Machine machine_;
  transform::Scheduler scheduler_;
  NameTable handles_;
  std::vector<Step> steps_;
  int contractions_ = 0;
  std::optional<Error> refusal_;
};

}  // namespace

Schedule plan(const Kernel& kernel, const Machine& machine) {
  require_work(kernel, kLeastWork);
  std::vector<Step> steps = Planner(kernel, machine).run();
  if (steps.empty()) throw obstacle_in(kernel);
  return {.kernel = kernel.name, .steps = std::move(steps)};
}

}  // namespace tilewright::plan
