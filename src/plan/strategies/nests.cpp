#include "plan/strategies/nests.h"

#include "ir/analysis/twin_sums.h"
#include "plan/strategies/strategies.h"
#include "plan/strategies/windows.h"

namespace tilewright::plan {
namespace {

// As the logarithm of a ratio.
constexpr double kTie = 0.02;
constexpr double kNarrowTie = 0.6;

class NestPlanner {
 public:
  NestPlanner(Draft& draft, std::string op, const Enclosure& enclosure)
      : draft_(draft), op_(std::move(op)), enclosure_(enclosure) {}

  void run() {
    if (apply(plan_squares)) return;
    if (enclosure_.is_blocked || !has_vector_body(kernel(), *nest())) return restructure();
    Draft whole_body = draft_;
    const bool is_better =
        whole_body.attempt([&] { plan_vector_body(whole_body, op_, enclosure_); });
    // Outside products, the other vector code takes narrow data less well than its estimate says.
    const bool is_narrow = !product_shape(draft_, nest()) &&
                           std::ranges::any_of(nest()->reads(), [&](const Access& access) {
                             return kernel().tensors.at(access.tensor).type.bytes() < 4;
                           });
    const Draft before = draft_;
    restructure();
    if (is_better && (!draft_.changes_loops_since(before) ||
                      whole_body.gain_over(before) >
                          draft_.gain_over(before) + (is_narrow ? -kNarrowTie : kTie)))
      draft_ = whole_body;
  }

 private:
  void restructure() {
    if (nest()->statements().size() > 1 && split_siblings()) return;
    if (apply(plan_lanes)) return;
    share_out();
    if (nest() && nest()->statements().size() == 1) fuse_pads(draft_, op_);
    if (!nest()) return;
    if (nest()->statements().size() == 1 ? plan_alone() : plan_several()) return;
    const auto alternative = [&](Strategy strategy) -> std::function<void()> {
      return [this, strategy] { strategy(draft_, op_, enclosure_); };
    };
    if (draft_.machine().choices.effort == Machine::Choices::Effort::Full &&
        draft_.take_best(
            mapped(std::array{plan_blocks, plan_pivot_blocks, plan_pivots, plan_diagonal_tiles,
                              plan_time_tiles, plan_rows_in_flight},
                   alternative)))
      return;
    // Apart, the statements would need their temporaries for all steps at once.
    if (!privatizable_buffers(kernel(), *nest()).empty() && peel()) return;
    if (!plan_pieces({})) peel();
  }

  using Strategy = void (*)(Draft&, const std::string&, const Enclosure&);

  const Kernel& kernel() const { return draft_.kernel(); }
  NestPtr nest() const { return draft_.nest(op_); }
  bool apply(Strategy strategy) {
    return draft_.attempt([&] { strategy(draft_, op_, enclosure_); });
  }

  // Where the C compiler's loops are as good as those of the strategy, they stay.
  bool applies(Strategy strategy) {
    // The sums in a block are judged with the whole, since most blocks have only some of them.
    if (enclosure_.is_blocked && has_product(*nest())) {
      const Draft before = draft_;
      return draft_.try_steps([&] { strategy(draft_, op_, enclosure_); }) &&
             draft_.changes_loops_since(before);
    }
    return draft_.compare([&] { strategy(draft_, op_, enclosure_); }) != Draft::Outcome::DoNotApply;
  }

  // Its temporaries that have an element for many iterations.
  Names buffers() const {
    Names names;
    for (const Access& access : nest()->writes()) {
      if (!access.subscripts.empty() && !contains(kernel().arguments, access.tensor))
        add_once(names, access.tensor);
    }
    return names;
  }

  // An array that keeps twin sums together, and no other statement with them.
  Names array_of_twins() const {
    const NestPtr whole = nest();
    const std::vector<Statement>& all = whole->statements();
    const auto twins = std::ranges::adjacent_find(all, are_twins);
    if (twins == all.end() || all.size() == 2 || enclosure_.is_blocked || !whole->is_rectangular())
      return {};
    for (const Access& read : expr::loads(twins->value->operands[1])) {
      if (std::ranges::count_if(
              all, [&](const Statement& own) { return own.touches(read.tensor); }) == 2)
        return {read.tensor};
    }
    return {};
  }

  bool plan_pieces(Names kept) {
    append(kept, array_of_twins());
    const Draft whole = draft_;
    const Names pieces = draft_.add_distribute(op_, kept);
    if (pieces.size() == 1) return false;
    plan_nests(draft_, pieces, enclosure_);
    // Apart, the statements pass over their data once each.
    if (outer_loop(*whole.nest(op_)) && !draft_.improves_on(whole)) draft_ = whole;
    return true;
  }

  // Loops that stand side by side get plans of their own.
  bool split_siblings() {
    const NestPtr whole = nest();
    return !outer_loop(*whole) && plan_pieces(outermost_loops(*whole));
  }

  bool plan_alone() { return apply(plan_partial_results) || applies(plan_statement); }

  bool plan_several() {
    if (holds_twin_sums(*nest()) && product_shape(draft_, nest()) && applies(plan_statement))
      return true;
    // Other sums side by side may each get a register kernel.
    const auto is_sum = [](const Statement& own) {
      return own.is_update() && !own.ignored_loops().empty();
    };
    if (enclosure_.on_threads && !enclosure_.is_blocked && has_product(*nest()) &&
        std::ranges::all_of(nest()->statements(), is_sum) &&
        draft_.take_best(
            {[&] { plan_loop_body(draft_, op_, enclosure_); }, [&] { plan_pieces({}); }}))
      return true;
    if (applies(plan_loop_body)) return true;
    if (enclosure_.is_blocked) return plan_pieces({});
    // Split up, a nest would need its temporaries for all iterations at once.
    if (enclosure_.on_threads) return plan_pieces(privatizable_buffers(kernel(), *nest()));
    const Names kept = filtered(buffers(), [&](const std::string& own) {
      return !kernel().tensors.at(own).is_defined_once;
    });
    if (!kept.empty() && nest()->is_rectangular() && has_product(*nest()) && peel()) return true;
    return plan_pieces(kept);
  }

  // Shares the nest out to threads if all its statements can follow the costliest one's tiles.
  void share_out() {
    const NestPtr whole = nest();
    NestPtr main = whole->statements().size() == 1 ? whole : main_part(*whole);
    if (enclosure_.on_threads || (enclosure_.is_repeated && open_loops(*main).size() < 2)) return;
    const auto outer = outer_sum(kernel(), *whole);
    for (const std::string& loop : outer ? outer->loops : Names{}) {
      const Index first = main->span(loop).range.begin;
      main = main->restricted({{loop, Range{first, first + 1}}});
    }
    const auto shape = shape_of(kernel(), *main, draft_.machine());
    if (!shape || (!shape->reductions.empty() && !is_box(*main))) return;
    const Names loops = parallel_loops(*whole);
    const bool buffered = !buffers().empty();
    if (!without(shape->parallel, loops).empty() && !buffered) return;
    const bool is_even = is_box(*main);
    const Access& sums = main->statements().front().target;
    const bool is_staged = !shape->reductions.empty() && !shape->rows.empty() &&
                           is_strided(kernel(), sums, shape->vector);
    Cuts cuts =
        is_even ? choose_thread_tiles(kernel(), *main, *shape, loops,
                                      buffered || is_staged ? ShareSize::buffered() : ShareSize{},
                                      draft_.machine().blocks())
                : choose_uneven_tiles(*shape, loops);
    if (cuts.empty()) return;
    if (whole->statements().size() == 1 && shape->reductions.empty())
      keep_records_whole(*main, cuts);
    std::string shares;
    if (!draft_.try_steps([&] { shares = draft_.add_shares(op_, cuts, !is_even); })) return;
    enclosure_.on_threads = true;
    if (outer) run_outer_sum(*outer, *shape, is_staged);
    if (is_staged) draft_.try_add(step::Stage{op_, sums.tensor, shape->vector});
    // An initializer that was written as an equation of its own joins its update.
    const std::string initializer = op_ + std::string(kInitializerSuffix);
    if (whole->statements().size() == 1 && !draft_.ops(initializer).empty() &&
        draft_.try_add(step::Fuse{initializer, shares})) {
      plan_nest(draft_, initializer, enclosure_);
    }
  }

  // With one term of the outer sum at a time, the inner one needs a buffer for just that term.
  void run_outer_sum(const OuterSum& sum, const Shape& shape, bool is_staged) {
    if (is_staged && is_strided(kernel(), sum.total, shape.vector))
      draft_.try_add(step::Stage{op_, sum.total.tensor, shape.vector});
    draft_.try_steps([&] {
      const Names pieces = draft_.add_distribute(op_, sum.loops);
      const Names others =
          filtered(pieces, [&](const std::string& own) { return draft_.nest(own) != nest(); });
      draft_.add_tile(op_, one_at_a_time(sum.loops));
      plan_nests(draft_, others, enclosure_);
    });
  }

  // Runs the outermost loop one iteration at a time, if what is inside it then gains.
  bool peel() {
    const NestPtr whole = nest();
    const auto loop = outer_loop(*whole);
    if (!loop) return false;
    Enclosure inner = enclosure_;
    return draft_.attempt([&] {
      if (!inner.on_threads && whole->kind(*loop) == IteratorKind::Parallel) {
        const Partition shares = whole->is_rectangular()
                                     ? Partition{Partition::Kind::Spread, kLargestSize}
                                     : Partition{};
        draft_.add_shares(op_, {{*loop, shares}}, !whole->is_rectangular());
        inner.on_threads = true;
      }
      if (open_loops(*whole, deepest(whole->statements())).size() < 2) return;
      if (outer_loop(*nest()) == loop) draft_.add_tile(op_, {{*loop, {}}});
      inner.is_repeated = true;
      plan_nest(draft_, op_, inner);
    });
  }

  Draft& draft_;
  std::string op_;
  Enclosure enclosure_;
};

// True where the nests from `first` to before `end` only finish the sums of the one before them,
// whose register kernel can absorb them one by one.
bool finish_sums(const Draft& draft, const Names& ops, Names::const_iterator first,
                 Names::const_iterator end) {
  if (first == ops.begin()) return false;
  const NestPtr sums = draft.nest(*(first - 1));
  return sums && !sums->registers().unrolled.empty() && sums->is_rectangular() &&
         draft.nest(*first)->statements().front().reads(sums->statements().front().target.tensor) &&
         std::all_of(first, end,
                     [&](const std::string& op) { return draft.nest(op)->dependences().empty(); });
}

}  // namespace

Names outermost_loops(const Nest& nest) {
  Names outermost;
  for (const Statement& statement : nest.statements()) {
    const Names open = open_loops(nest, statement);
    if (!open.empty()) add_once(outermost, open.front());
  }
  return outermost;
}

void plan_nest(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  const NestPtr nest = draft.nest(op);
  if (nest && !nest->statements().front().runs_once) NestPlanner(draft, op, enclosure).run();
}

void plan_nests(Draft& draft, const Names& ops, const Enclosure& enclosure) {
  for (auto next = ops.begin(); next != ops.end();) {
    auto count = static_cast<ptrdiff_t>(enclosure.is_blocked || !draft.machine().choices.fuses
                                            ? 0
                                            : count_streams(draft, {next, ops.end()}));
    if (count > 1 && enclosure.on_threads && finish_sums(draft, ops, next, next + count)) {
      for (; count > 0; --count) plan_nest(draft, *next++, enclosure);
      continue;
    }
    while (count > 1 &&
           !draft.attempt([&] { plan_one_pass(draft, {next, next + count}, enclosure); }))
      --count;
    if (count <= 1) plan_nest(draft, *next, enclosure);
    next += std::max<ptrdiff_t>(count, 1);
  }
}

}  // namespace tilewright::plan
