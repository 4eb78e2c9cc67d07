#include "codegen/vector/register_kernel.h"

#include "codegen/tree/shared_parts.h"

#include "codegen/vector/nan_watch.h"
#include "codegen/vector/prefetch.h"
#include "codegen/vector/row_groups.h"
#include "codegen/vector/transposed_loads.h"
#include "ir/analysis/contraction.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/operands.h"
#include "ir/analysis/rows.h"
#include "ir/core/conditions.h"

namespace tilewright::codegen {
namespace {

constexpr int64_t kMaxPackedVectors = 4;

// The loops that the target ignores, and that come last, accumulate in registers: the block is
// loaded before them and stored after them. They run in the source's order, so no sum is split.
class RegisterKernel {
 public:
  RegisterKernel(Unit& unit, const Nest& nest, std::optional<Range> ragged)
      : unit_(unit),
        whole_(nest),
        nest_(nest.core()),
        statement_(nest_.statements().front()),
        registers_(nest.registers()),
        scalars_{unit.kernel()},
        vectors_{scalars_, registers_.vectorized, registers_.lanes, statement_.target,
                 [this](const Access& access) { return load(access); }},
        ragged_(std::move(ragged)) {
    for (const std::string& loop : statement_.loops) spans_[loop] = nest_.span(loop);
    sort_loops();
    if (registers_.group != 0) {
      add_group_axis();
    } else {
      for (const std::string& loop : registers_.unrolled) add_axis(loop, 1);
    }
    if (is_vector()) place_vector_loop();
    if (is_vector() && registers_.group == 0 && registers_.transposes) choose_transposed();
    if (transposed_.empty() && registers_.joins) join_reductions();
  }

  c::Body run() {
    c::Body body = hoist_rows();
    append(body, holds_results() ? wrap(outer_, accumulate()) : steps(outer_));
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      if (axis->count.constant()) continue;
      const c::Expr fills_vectors = c::binary("==", scalars_.index(range(axis->loop).extent()),
                                              c::number(axis->most * registers_.lanes));
      body = specialize(unit_, scalars_, statement_.name, *axis, fills_vectors, std::move(body));
    }
    // One copy for all specializations saves the C compiler a quarter of its time.
    c::Body all = is_long_sum() && outer_.empty() ? prefetch() : c::Body{};
    append(all, body);
    return all;
  }

 private:
  bool is_vector() const { return registers_.lanes != 0; }
  bool holds_results() const {
    return !inner_.empty() || whole_.has_absorbed() || statement_.stores_conditionally;
  }
  const Range& range(const std::string& loop) const { return spans_.at(loop).range; }
  Type type_of(const Access& access) const { return unit_.kernel().tensors.at(access.tensor).type; }

  Index step(const Access& access, const std::string& loop) const {
    return step_of(unit_.kernel(), access, loop);
  }

  void sort_loops() {
    for (const std::string& loop : statement_.loops) {
      if (contains(registers_.unrolled, loop)) continue;
      if (range(loop).extent() == 1 && loop != registers_.vectorized) {
        scalars_.indices[loop] = range(loop).begin;
      } else {
        outer_.push_back(loop);
      }
    }
    // While results sit in registers, no other load may expect to find them in memory.
    if (std::ranges::any_of(nest_.dependences(), [&](const poly::Dependence& dependence) {
          const std::string target = nest_.statements()[dependence.source.statement].target.text();
          return dependence.source.text != target || dependence.sink.text != target;
        })) {
      return;
    }
    const Names others = without(outer_, {registers_.vectorized});
    for (auto loop = others.rbegin(); loop != others.rend() && !statement_.target.uses(*loop);
         ++loop) {
      inner_.insert(inner_.begin(), *loop);
    }
    outer_ = without(outer_, inner_);
  }

  // Where each load goes on in the next row just where it ended, two loops run as one longer one.
  void join_reductions() {
    while (inner_.size() > 1) {
      const std::string outer = *(inner_.end() - 2);
      Range& last = spans_.at(inner_.back()).range;
      if (!nest_.is_rectangular() || last.extent().constant() ||
          !runs_on(unit_.kernel(), statement_, outer, inner_.back(), last.extent()))
        return;
      last.end = last.begin + last.extent() * range(outer).extent();
      scalars_.indices[outer] = range(outer).begin;
      joined_.push_back(outer);
      inner_.erase(inner_.end() - 2);
    }
  }

  void add_axis(const std::string& loop, int64_t stride) {
    const Index needed = ceil_div(range(loop).extent(), stride);
    Axis axis{loop, unit_.local("d" + loop), ceil_div(spans_.at(loop).capacity, stride).offset(),
              needed, needed};
    if (axis.most <= 1) {
      scalars_.indices[loop] = range(loop).begin;
      return;
    }
    if (!needed.constant()) {
      axis.count = Index::variable(unit_.local(loop + (stride == 1 ? "_count" : "_vectors")));
    }
    scalars_.indices[loop] = range(loop).begin + Index::variable(axis.counter) * stride;
    axes_.push_back(axis);
  }

  void add_group_axis() {
    const RowGroups groups(unit_, whole_);
    axes_.push_back({registers_.unrolled.back(), unit_.local("row"), registers_.group,
                     groups.count(), groups.count()});
    groups.bind(scalars_, c::variable(axes_.back().counter));
  }

  // A short loop that accumulates becomes an axis. Any other stays a loop, one vector at a time.
  void place_vector_loop() {
    const std::string& loop = registers_.vectorized;
    const int64_t lanes = registers_.lanes;
    const auto vectors = ceil_div(spans_.at(loop).capacity, lanes).constant();
    const int64_t most = is_packing() ? kMaxPackedVectors : 1;
    if (vectors && *vectors <= (holds_results() ? RegisterBlock::kMaxVectors : most)) {
      outer_ = without(outer_, {loop});
      add_axis(loop, lanes);
    }
    if (mod(range(loop).extent(), lanes) == 0) return;
    const Index left = range(loop).end - Index::variable(loop);
    vectors_.live_lanes = scalars_.index(vectors == 1 ? left : min(left, lanes));
    if (!axes_.empty() && axes_.back().loop == loop) {
      Axis& axis = axes_.back();
      c::Expr is_whole = c::binary("<", c::variable(axis.counter), scalars_.index(axis.count - 1));
      if (!axis.count.constant() && masks_each_step()) {
        axis.is_full = unit_.local("is_full");
        is_whole = c::binary("||", c::variable(axis.is_full), is_whole);
      }
      vectors_.live_lanes = c::ternary(is_whole, c::number(lanes), scalars_.index(left));
    }
  }

  bool is_packing() const {
    return unit_.kernel().tensors.at(statement_.target.tensor).has_vector_padding &&
           !has_guards(statement_.value) &&
           std::ranges::none_of(expr::loads(statement_.value), [&](const Access& access) {
             return is_strided(unit_.kernel(), access, registers_.vectorized);
           });
  }

  bool masks_each_step() const {
    return (!inner_.empty() || is_packing()) &&
           std::ranges::any_of(expr::loads(statement_.value), [&](const Access& access) {
             return access != statement_.target && access.uses(registers_.vectorized) &&
                    !unit_.kernel().tensors.at(access.tensor).has_vector_padding;
           });
  }

  // Where results accumulate, sort_loops() has shown that no load reads one.
  void choose_transposed() {
    const Names others = holds_results() ? inner_ : without(outer_, {registers_.vectorized});
    if (!others.empty()) transposed_.choose(statement_, others.back(), !inner_.empty());
  }

  c::Expr read_memory(const Access& access) const {
    if (!is_vector()) return scalars_.element(access);
    if (access != statement_.target || !ragged_) return vectors_.read(access);
    return c::call(vectors_.helper("load_lanes", type_of(access)), ragged_lanes());
  }

  // gcc looks for chains of stores up to eight steps of a loop apart. See TW_TOUCHES_MEMORY.
  bool has_near_rows() const {
    const int64_t reach = 8 * RegisterBlock::kMaxVectors * std::max<int64_t>(registers_.lanes, 1);
    return contains(unit_.kernel().arguments, statement_.target.tensor) &&
           std::ranges::any_of(registers_.unrolled, [&](const std::string& loop) {
             const int64_t apart = std::abs(step(statement_.target, loop).constant().value_or(0));
             return apart > 1 && apart <= reach;
           });
  }

  c::Stmt write_memory(const Access& target, const c::Expr& value) const {
    const c::Stmt stored = store(target, value);
    return has_near_rows() ? c::block({stored, c::evaluate(c::word("TW_TOUCHES_MEMORY"))}) : stored;
  }

  c::Stmt store(const Access& target, const c::Expr& value) const {
    if (!is_vector()) return c::assign(scalars_.element(target), value);
    if (!ragged_) return vectors_.write(target, value);
    std::vector<c::Expr> arguments = ragged_lanes();
    arguments.push_back(value);
    return c::evaluate(c::call(vectors_.helper("store_lanes", type_of(target)), arguments));
  }

  // A result whose bits have changed is one that the source stores.
  c::Stmt write_changes(const c::Expr& value, const c::Expr& before) const {
    if (!is_vector()) return scalars_.store_if_changed(statement_.target, value, before);
    return vectors_.write_changes(statement_.target, value, before,
                                  ragged_ ? std::optional(lanes_in_domain()) : std::nullopt);
  }

  Range lanes_in_domain() const {
    const Index first = Index::variable(registers_.vectorized);
    const Range row = ragged_.value_or(Range{});
    return {row.begin - first, min(row.end, range(registers_.vectorized).end) - first};
  }

  // The address of a vector of results, and the range of its lanes that lie in the domain.
  std::vector<c::Expr> ragged_lanes() const {
    const auto [begin, end] = lanes_in_domain();
    return {vectors_.address(statement_.target), scalars_.index(begin), scalars_.index(end)};
  }

  c::Expr load(const Access& access) const {
    if (contains(targets_, access) && holds_results()) return entry(block_name(access), axes_);
    const std::optional<c::Expr> staged = transposed_.vector_of(access);
    return staged ? *staged : read_memory(access);
  }

  std::string block_name(const Access& target) const {
    return unit_.local(target.tensor + (target == statement_.target ? "_block" : "_twin_block"));
  }

  std::string type_name(Type type) const {
    return is_vector() ? vectors_.type_name(type) : type.c_name();
  }

  c::Body for_each(const Axes& axes, c::Body body) const {
    return codegen::for_each(scalars_, axes, std::move(body));
  }

  // Clang would compute each row's address from the one before it, in every step of the sums.
  c::Body hoist_rows() {
    if (!is_vector() || !is_long_sum() || registers_.group != 0 || !transposed_.empty()) return {};
    const auto rows = std::ranges::max_element(axes_, {}, [&](const Axis& axis) {
      return axis.loop == registers_.vectorized ? 0 : axis.most;
    });
    if (rows == axes_.end() || rows->loop == registers_.vectorized) return {};
    c::Body body;
    std::vector<std::pair<Access, std::string>> arrays;
    for (const Access& access : expr::loads(statement_.value)) {
      if (access == statement_.target || access.uses(registers_.vectorized) ||
          !reads_evenly(unit_.kernel(), statement_, access, rows->loop) ||
          step(access, rows->loop).constant())
        continue;
      const std::string name = unit_.local(fmt::format("{}_rows{}", access.tensor, arrays.size()));
      const Index offset = step(access, rows->loop) * Index::variable(rows->counter);
      body.push_back(declare_array("tw_index", name, {*rows}));
      append(body, for_each({*rows}, {c::assign(entry(name, {*rows}),
                                                c::call("tw_opaque", {scalars_.index(offset)}))}));
      arrays.emplace_back(access, name);
    }
    Scalars first_row = scalars_;
    first_row.indices[rows->loop] = range(rows->loop).begin;
    scalars_.placed = [arrays, first_row, rows = *rows](const Access& access) {
      const auto found = std::ranges::find(arrays, access, &std::pair<Access, std::string>::first);
      return found == arrays.end() ? std::nullopt
                                   : std::optional(c::binary("+", entry(found->second, {rows}),
                                                             first_row.offset(access)));
    };
    return body;
  }

  c::Expr value_of(const Expr& value, bool may_skip_barrier) const {
    Vectors vectors = vectors_;
    vectors.may_skip_barrier = may_skip_barrier;
    if (is_vector()) {
      c::Expr code = with_shared_parts(vectors, value);
      // A branch anywhere in it parts each sum of the block from the others.
      return may_skip_barrier && has_branch(code) ? value_of(value, false) : code;
    }
    Scalars with_sums = scalars_;
    with_sums.held = [this](const Access& access) { return load(access); };
    return with_shared_parts(with_sums, value);
  }

  std::vector<Expr> tests_that_skip() const {
    const Expr on_data = data_test(statement_.value, statement_.target);
    const auto is_written = [&](const Access& own) {
      return own.tensor == statement_.target.tensor;
    };
    if (on_data && holds_results() && !expr::uses(on_data, registers_.vectorized) &&
        !has_guards(on_data) && !may_set_errno(on_data) &&
        std::ranges::none_of(expr::loads(on_data), is_written))
      return {on_data};
    return skip_tests(statement_.value, statement_.target);
  }

  // A test that skips all lanes alike stands outside the axes that it ignores.
  c::Body update_block() const {
    std::vector<Expr> tests = filtered(tests_that_skip(), [&](const Expr& test) {
      return !expr::uses(test, registers_.vectorized);
    });
    const bool is_block = is_vector() && holds_results() && !axes_.empty() && tests.empty() &&
                          fused_operand(statement_.value);
    c::Body body = mapped(nest_.statements(), [&](const Statement& own) {
      const c::Expr value = value_of(assuming(own.value, tests), is_block);
      return holds_results() ? c::assign(load(own.target), value) : write_memory(own.target, value);
    });
    if (is_block && targets_.size() == 1) {
      Index sums = 1;
      for (const Axis& axis : axes_) sums = sums * axis.count;
      const c::Expr end = c::call("TW_END_CHAIN", {load(statement_.target)});
      if (!sums.constant())
        body.push_back(
            c::if_then(c::binary("==", scalars_.index(sums), c::number(1)), {c::evaluate(end)}));
    }
    const auto test_here = [&](const auto& belongs) {
      Expr condition;
      for (const Expr& test : filtered(tests, belongs)) condition = conjunction(condition, test);
      std::erase_if(tests, belongs);
      if (condition) body = {c::if_then(scalars_.value(condition), body)};
    };
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      const bool is_group = registers_.group != 0 && axis->loop != registers_.vectorized;
      test_here([&](const Expr& test) {
        return std::ranges::any_of(is_group ? registers_.unrolled : Names{axis->loop},
                                   [&](const std::string& own) { return expr::uses(test, own); });
      });
      body = for_each({*axis}, body);
    }
    test_here([](const Expr&) { return true; });
    return body;
  }

  // One step of every result in the block, or a chunk of steps where loads are transposed.
  c::Body compute(bool is_whole_chunk) const {
    if (transposed_.empty()) return update_block();
    return transposed_.around(update_block(), range(transposed_.loop()).end, is_whole_chunk);
  }

  Absorbed absorbed() const {
    Names reductions = inner_;
    append(reductions, joined_);
    return {unit_, whole_, vectors_, reductions};
  }

  c::Body prefetch() const {
    if (!is_vector() || !registers_.prefetches_next) return {};
    const Prefetcher prefetcher{whole_, statement_, vectors_, axes_};
    return is_long_sum() ? prefetcher.next_results(absorbed()) : prefetcher.next_window(inner_);
  }

  bool is_long_sum() const {
    constexpr int64_t kShort = 16;
    return !registers_.unrolled.empty() &&
           std::ranges::any_of(inner_, [&](const std::string& loop) {
             return spans_.at(loop).capacity.constant().value_or(INT64_MAX) > kShort;
           });
  }

  c::Body accumulate() {
    using Turn = Statement::Turn;
    const Absorbed absorbed = this->absorbed();
    const auto in_turn = [&](Turn turn, const c::Body& special, const c::Body& usual) {
      const Expr condition = absorbed.takes(turn);
      return condition
                 ? c::Body{c::if_then(scalars_.value(condition), for_each(axes_, special), usual)}
                 : for_each(axes_, special);
    };
    const c::Expr sum = load(statement_.target);
    c::Body start = for_each(axes_, mapped(targets_, [&](const Access& own) {
                               return c::assign(load(own), read_memory(own));
                             }));
    c::Body finish = for_each(
        axes_, mapped(targets_, [&](const Access& own) { return write_memory(own, load(own)); }));
    if (absorbed.has(Turn::First))
      start = in_turn(Turn::First, {c::assign(sum, absorbed.first_value())}, start);
    if (absorbed.has(Turn::Last)) finish = in_turn(Turn::Last, absorbed.finish(sum), finish);

    c::Body body = mapped(targets_, [&](const Access& own) {
      return declare_array(type_name(type_of(own)), block_name(own), axes_);
    });
    if (statement_.stores_conditionally) {
      const std::string before = unit_.local(statement_.target.tensor + "_before");
      // In memory, they take no registers from the sums.
      body.push_back(declare_array(
          (is_vector() ? "volatile " : "") + type_name(type_of(statement_.target)), before, axes_));
      append(start, for_each(axes_, {c::assign(entry(before, axes_), sum)}));
      finish = for_each(axes_, {write_changes(sum, entry(before, axes_))});
    }
    append(body, start);
    if (!is_long_sum() || !outer_.empty()) append(body, prefetch());
    const Prefetcher::Share share =
        is_vector() && transposed_.loop().empty()
            ? Prefetcher{whole_, statement_, vectors_, axes_}.later_panels(unit_, inner_)
            : Prefetcher::Share{};
    append(body, share.before);
    const auto all_steps = [&] { return steps(inner_, share.in_each_step); };
    append(body, is_vector() && !inner_.empty()
                     ? with_nan_watch(unit_, vectors_, statement_, start, all_steps)
                     : all_steps());
    append(body, finish);
    return body;
  }

  c::Body wrap(const Names& loops, c::Body body) const {
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
      body = {scalars_.loop(*loop, range(*loop), body,
                            *loop == registers_.vectorized ? registers_.lanes : 1)};
    }
    return body;
  }

  // The computation in these loops. Whole chunks get code of their own, with constant counts.
  c::Body steps(const Names& loops, const c::Body& in_each = {}) const {
    const auto chunked = std::ranges::find(loops, transposed_.loop());
    if (chunked == loops.end()) {
      c::Body body = in_each;
      append(body, compute(false));
      if (loops.empty()) return body;
      body = wrap({loops.back()}, body);
      // The copies at a border are too rare to repay their code.
      if (registers_.steps > 1 && (loops == inner_ || !holds_results()) &&
          !has_guards(statement_.value))
        body.front().label = fmt::format("TW_TIMES({})", registers_.steps);
      return wrap({loops.begin(), loops.end() - 1}, body);
    }
    const Names inside(chunked + 1, loops.end());
    const c::Expr chunk = c::variable(transposed_.chunk_name());
    const auto& [begin, end] = range(transposed_.loop());
    const c::Body chunks = {
        c::declare("tw_index", chunk, scalars_.index(begin)),
        c::go_on_while(chunk, c::binary("<=", chunk, scalars_.index(end - registers_.lanes)),
                       registers_.lanes, wrap(inside, compute(true))),
        c::if_then(c::binary("<", chunk, scalars_.index(end)), wrap(inside, compute(false)))};
    return wrap({loops.begin(), chunked}, chunks);
  }

  Unit& unit_;
  const Nest& whole_;
  Nest nest_;
  const Statement& statement_;
  std::vector<Access> targets_ = mapped(nest_.statements(), &Statement::target);  // Of twin sums.
  const RegisterBlock& registers_;
  Scalars scalars_;
  Vectors vectors_;
  std::optional<Range> ragged_;
  std::map<std::string, Span> spans_;
  Names outer_;
  Names inner_;
  Names joined_;  // Reductions that the last of `inner_` runs through too.
  Axes axes_;
  TransposedLoads transposed_{unit_, vectors_, axes_};
};

}  // namespace

c::Body register_kernel(Unit& unit, const Nest& nest, const std::optional<Range>& ragged) {
  return RegisterKernel(unit, nest, ragged).run();
}

}  // namespace tilewright::codegen
