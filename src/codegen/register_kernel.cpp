#include "codegen/register_kernel.h"

#include "codegen/absorbed.h"
#include "codegen/row_groups.h"
#include "ir/borders.h"
#include "ir/operands.h"
#include "ir/rows.h"

namespace tilewright::codegen {
namespace {

// Wider vectors take more registers to transpose than there are.
constexpr int kMaxTransposedLanes = 16;
constexpr int64_t kCacheLineBytes = 64;
constexpr int64_t kMaxPackedVectors = 4;

// One dimension of the block of results: an unrolled loop, or the vectors of the vectorized one.
struct Axis {
  std::string loop;
  std::string counter;
  int64_t most = 1;
  Index count;         // A constant, or a variable that each specialization fixes.
  Index needed_count;  // What the count is for the current tile.
  std::string
      is_full;  // Where set, a variable that gives tiles of `most` whole vectors their own code.
};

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
        sums_(unit.local(statement_.target.tensor + "_block")),
        ragged_(std::move(ragged)) {
    for (const std::string& loop : statement_.loops) spans_[loop] = nest_.span(loop);
    sort_loops();
    if (registers_.group != 0) {
      add_group_axis();
    } else {
      for (const std::string& loop : registers_.unrolled) add_axis(loop, 1);
    }
    if (is_vector()) place_vector_loop();
    if (is_vector() && registers_.group == 0) choose_transposed();
    if (transposed_.empty()) join_reductions();
  }

  c::Body run() {
    c::Body body = holds_results() ? wrap(outer_, accumulate()) : steps(outer_);
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      if (!axis->count.constant()) body = specialize(*axis, std::move(body));
    }
    return body;
  }

 private:
  bool is_vector() const { return registers_.lanes != 0; }
  bool holds_results() const { return !inner_.empty() || whole_.has_absorbed(); }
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
    const std::string target = statement_.target.text();
    if (std::ranges::any_of(nest_.dependences(), [&](const poly::Dependence& dependence) {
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

  // A load that is strided across the lanes but contiguous along the innermost loop is read a
  // square at a time and transposed in registers.
  void choose_transposed() {
    const Names others = holds_results() ? inner_ : without(outer_, {registers_.vectorized});
    if (others.empty() || registers_.lanes > kMaxTransposedLanes) return;
    for (const Access& access : expr::loads(statement_.value)) {
      const Index across = step(access, registers_.vectorized);
      // Where results accumulate, sort_loops() has shown that no load reads one.
      const bool may_read_early = !inner_.empty() || access.tensor != statement_.target.tensor;
      const bool is_near =
          across == 0 || across == 1 || (across == 2 && unit_.kernel().is_function);
      if (!is_near && step(access, others.back()) == 1 && may_read_early && is_plain(access)) {
        transposed_.push_back(access);
        chunked_ = others.back();
      }
    }
  }

  // True where the rows of a square lie evenly apart, and may all be read.
  bool is_plain(const Access& access) const {
    return !changes_row(unit_.kernel().tensors.at(access.tensor), access, registers_.vectorized) &&
           std::ranges::none_of(expr::nodes(statement_.value), [&](const Expr& node) {
             return node->access == access &&
                    (guard_of(node) || !moves_evenly(node, registers_.vectorized));
           });
  }

  c::Expr read_memory(const Access& access) const {
    if (!is_vector()) return scalars_.element(access);
    if (access != statement_.target || !ragged_) return vectors_.read(access);
    return c::call(vectors_.helper("load_lanes", type_of(access)), ragged_lanes());
  }

  c::Stmt write_memory(const c::Expr& value) const {
    const Access& target = statement_.target;
    if (!is_vector()) return c::assign(scalars_.element(target), value);
    if (!ragged_) return vectors_.write(target, value);
    std::vector<c::Expr> arguments = ragged_lanes();
    arguments.push_back(value);
    return c::evaluate(c::call(vectors_.helper("store_lanes", type_of(target)), arguments));
  }

  // The address of a vector of results, and the range of its lanes that lie in the domain.
  std::vector<c::Expr> ragged_lanes() const {
    const Index first = Index::variable(registers_.vectorized);
    const Range row = ragged_.value_or(Range{});
    return {vectors_.address(statement_.target), scalars_.index(row.begin - first),
            scalars_.index(min(row.end, range(registers_.vectorized).end) - first)};
  }

  c::Expr load(const Access& access) const {
    if (access == statement_.target && holds_results()) return entry(sums_, axes_);
    if (!contains(transposed_, access)) return read_memory(access);
    return c::subscript(entry(stage_name(access), axes_of(access)), c::variable(column_name()));
  }

  std::vector<Axis> axes_of(const Access& access) const {
    return filtered(axes_, [&](const Axis& axis) { return access.uses(axis.loop); });
  }

  std::string chunk_name() const { return unit_.local(chunked_ + "_chunk"); }

  std::string column_name() const { return unit_.local("column"); }

  std::string stage_name(const Access& access) const {
    const size_t number = position_of(transposed_, access);
    return unit_.local(access.tensor + "_columns" + (number == 0 ? "" : std::to_string(number)));
  }

  static c::Expr entry(const std::string& array, const std::vector<Axis>& axes) {
    c::Expr element = c::variable(array);
    for (const Axis& axis : axes) element = c::subscript(element, c::variable(axis.counter));
    return element;
  }

  c::Stmt declare_array(Type type, const std::string& name, const std::vector<Axis>& axes,
                        const std::string& last = "") const {
    std::string text = (is_vector() ? vectors_.type_name(type) : type.c_name()) + " " + name;
    for (const Axis& axis : axes) text += fmt::format("[{}]", axis.most);
    return {.head = {text + last + ";"}, .declares = name};
  }

  c::Body for_each(const std::vector<Axis>& axes, c::Body body) const {
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      body = {c::unrolled(axis->counter, scalars_.index(axis->count), body)};
    }
    return body;
  }

  c::Expr value_of(const Expr& value) const {
    if (is_vector()) return vectors_.value(value);
    Scalars with_sums = scalars_;
    with_sums.held = [this](const Access& access) { return load(access); };
    return with_sums.value(value);
  }

  // A test that skips all lanes alike stands outside the axes that it ignores.
  c::Body update_block() const {
    std::vector<Expr> tests =
        filtered(skip_tests(statement_.value, statement_.target),
                 [&](const Expr& test) { return !expr::uses(test, registers_.vectorized); });
    const c::Expr value = value_of(assuming(statement_.value, tests));
    c::Body body = {holds_results() ? c::assign(entry(sums_, axes_), value) : write_memory(value)};
    const auto test_here = [&](const auto& belongs) {
      Expr condition;
      for (const Expr& test : filtered(tests, belongs)) condition = conjunction(condition, test);
      std::erase_if(tests, belongs);
      if (condition) body = {c::if_then(scalars_.value(condition), body)};
    };
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      test_here([&](const Expr& test) { return expr::uses(test, axis->loop); });
      body = for_each({*axis}, body);
    }
    test_here([](const Expr&) { return true; });
    return body;
  }

  // One step of every result in the block, or a chunk of steps where loads are transposed.
  c::Body compute(bool is_whole_chunk) const {
    c::Body update = update_block();
    if (transposed_.empty()) return update;
    const Index chunk = Index::variable(chunk_name());
    const Index length = is_whole_chunk ? registers_.lanes : range(chunked_).end - chunk;
    Scalars at_chunk = scalars_;
    at_chunk.indices[chunked_] = chunk;
    c::Body body;
    for (const Access& access : transposed_) {
      const std::string stage = stage_name(access);
      body.push_back(declare_array(type_of(access), stage, axes_of(access),
                                   fmt::format("[{}]", registers_.lanes)));
      const c::Expr transpose =
          c::call(vectors_.helper(is_whole_chunk ? "transpose" : "transpose_part", type_of(access)),
                  {entry(stage, axes_of(access)), c::unary("&", at_chunk.element(access)),
                   scalars_.index(step(access, registers_.vectorized)), vectors_.lane_count(),
                   scalars_.index(length)});
      append(body, for_each(axes_of(access), {c::evaluate(transpose)}));
    }
    update.insert(update.begin(),
                  c::declare("const tw_index " + chunked_, chunked_,
                             scalars_.index(chunk + Index::variable(column_name()))));
    body.push_back(is_whole_chunk
                       ? c::unrolled(column_name(), scalars_.index(length), update)
                       : c::for_range(column_name(), c::number(0), scalars_.index(length), update));
    return body;
  }

  // A block would wait for its results' memory, so fetch the next one's meanwhile.
  c::Body prefetch(const Absorbed& absorbed) const {
    if (!is_vector() || !is_long_sum()) return {};
    const Expr is_last =
        absorbed.has(Statement::Turn::Last) ? absorbed.takes(Statement::Turn::Last) : nullptr;
    const auto fetch = [&](const Access& target) -> c::Body {
      const Index ahead = spans_.at(registers_.vectorized).capacity * type_of(target).bytes();
      if (!ahead.constant() || step(target, registers_.vectorized) != 1) return {};
      c::Body body = {
          c::evaluate(c::call("tw_prefetch", {vectors_.address(target), scalars_.index(ahead)}))};
      const int64_t in_a_line =
          kCacheLineBytes / (int64_t{registers_.lanes} * type_of(target).bytes());
      if (in_a_line > 1 && !axes_.empty() && axes_.back().loop == registers_.vectorized) {
        body = {c::if_then(
            c::compose("{} % {} == 0", c::variable(axes_.back().counter), c::number(in_a_line)),
            body)};
      }
      return for_each(axes_, body);
    };
    const Access& last = whole_.statements().back().target;
    if (!is_last || last == statement_.target || fetch(last).empty()) return fetch(last);
    return {c::if_then(scalars_.value(is_last), fetch(last), fetch(statement_.target))};
  }

  bool is_long_sum() const {
    constexpr int64_t kShort = 16;
    return !registers_.unrolled.empty() &&
           std::ranges::any_of(inner_, [&](const std::string& loop) {
             return spans_.at(loop).capacity.constant().value_or(INT64_MAX) > kShort;
           });
  }

  c::Body accumulate() const {
    using Turn = Statement::Turn;
    Names reductions = inner_;
    append(reductions, joined_);
    const Absorbed absorbed(unit_, whole_, vectors_, reductions);
    const auto in_turn = [&](Turn turn, const c::Body& special, const c::Body& usual) {
      const Expr condition = absorbed.takes(turn);
      return condition
                 ? c::Body{c::if_then(scalars_.value(condition), for_each(axes_, special), usual)}
                 : for_each(axes_, special);
    };
    const c::Expr sum = entry(sums_, axes_);
    c::Body start = for_each(axes_, {c::assign(sum, read_memory(statement_.target))});
    c::Body finish = for_each(axes_, {write_memory(sum)});
    if (absorbed.has(Turn::First))
      start = in_turn(Turn::First, {c::assign(sum, absorbed.first_value())}, start);
    if (absorbed.has(Turn::Last)) finish = in_turn(Turn::Last, absorbed.finish(sum), finish);

    c::Body body = {declare_array(type_of(statement_.target), sums_, axes_)};
    append(body, start);
    append(body, prefetch(absorbed));
    append(body, steps(inner_));
    append(body, finish);
    return body;
  }

  c::Body wrap(const Names& loops, c::Body body) const {
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
      body = {c::for_range(*loop, scalars_.index(range(*loop).begin),
                           scalars_.index(range(*loop).end), body,
                           *loop == registers_.vectorized ? registers_.lanes : 1)};
    }
    return body;
  }

  // The computation in these loops. Whole chunks get code of their own, with constant counts.
  c::Body steps(const Names& loops) const {
    const auto chunked = std::ranges::find(loops, chunked_);
    if (chunked == loops.end()) {
      c::Body body = compute(false);
      if (loops.empty()) return body;
      body = wrap({loops.back()}, body);
      // A short loop's speed would depend on where its code happens to lie.
      if (loops == inner_ && is_long_sum() && !range(loops.back()).extent().constant() &&
          !has_guards(statement_.value))
        body.front().head.text.insert(0, "TW_TWICE ");
      return wrap({loops.begin(), loops.end() - 1}, body);
    }
    const Names inside(chunked + 1, loops.end());
    const c::Expr chunk = c::variable(chunk_name());
    const auto& [begin, end] = range(chunked_);
    const c::Body chunks = {
        c::declare("tw_index " + chunk.text, chunk.text, scalars_.index(begin)),
        {c::compose("for (; {0} <= {1}; {0} += {2})", chunk, scalars_.index(end - registers_.lanes),
                    c::number(registers_.lanes)),
         "", true, wrap(inside, compute(true))},
        c::if_then(c::binary("<", chunk, scalars_.index(end)), wrap(inside, compute(false)))};
    return wrap({loops.begin(), chunked}, chunks);
  }

  // Registers cannot be indexed at run time, so the body is inlined once for each count.
  c::Body specialize(const Axis& axis, c::Body body) {
    const std::string count = axis.count.text();
    const Unit::Outlined block =
        unit_.outline("TW_INLINE void", statement_.name + "_with_" + count,
                      fmt::format("{} on a tile whose {} is a constant.", statement_.name, count),
                      std::move(body));
    c::Stmt choice{c::compose("switch ({})", scalars_.index(axis.needed_count)), "", true};
    for (int64_t value = axis.most; value >= 1; --value) {
      choice.body.push_back(
          {c::compose("case {}: {}; break;", c::number(value),
                      block.call({{count, c::number(value)}, {axis.is_full, c::number(0)}}))});
    }
    if (axis.is_full.empty()) return {choice};
    return {c::if_then(
        c::binary("==", scalars_.index(range(axis.loop).extent()),
                  c::number(axis.most * registers_.lanes)),
        {c::evaluate(block.call({{count, c::number(axis.most)}, {axis.is_full, c::number(1)}}))},
        {choice})};
  }

  Unit& unit_;
  const Nest& whole_;
  Nest nest_;
  const Statement& statement_;
  const RegisterBlock& registers_;
  Scalars scalars_;
  Vectors vectors_;
  std::string sums_;
  std::optional<Range> ragged_;
  std::map<std::string, Span> spans_;
  Names outer_;
  Names inner_;
  Names joined_;  // Reductions that the last of `inner_` runs through too.
  std::vector<Axis> axes_;

  std::vector<Access> transposed_;
  std::string chunked_;  // The loop along which the transposed loads are contiguous.
};

}  // namespace

c::Body register_kernel(Unit& unit, const Nest& nest, const std::optional<Range>& ragged) {
  return RegisterKernel(unit, nest, ragged).run();
}

}  // namespace tilewright::codegen
