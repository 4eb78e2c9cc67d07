#include "codegen/register_kernel.h"

#include "codegen/vectors.h"
#include "ir/borders.h"
#include "ir/operands.h"

namespace tilewright::codegen {
namespace {

// Wider vectors take more registers to transpose than there are.
constexpr int kMaxTransposedLanes = 16;

// One dimension of the block of results: an unrolled loop, or the vectors of the vectorized one.
struct Axis {
  std::string loop;
  std::string counter;
  int64_t most = 1;
  Index count;         // A constant, or a variable that each specialization fixes.
  Index needed_count;  // What the count is for the current tile.
};

// The loops that the target ignores, and that come last, accumulate in registers: the block is
// loaded before them and stored after them. They run in the source's order, so no sum is split.
class RegisterKernel {
 public:
  RegisterKernel(Unit& unit, const Nest& nest, std::optional<Range> ragged)
      : unit_(unit),
        nest_(nest),
        statement_(nest.statements().front()),
        registers_(nest.registers()),
        scalars_{unit.kernel()},
        vectors_{scalars_, registers_.vectorized, registers_.lanes, statement_.target,
                 [this](const Access& access) { return load(access); }},
        sums_(unit.local(statement_.target.tensor + "_block")),
        ragged_(std::move(ragged)) {
    for (const std::string& loop : statement_.loops) spans_[loop] = nest.span(loop);
    sort_loops();
    for (const std::string& loop : registers_.unrolled) add_axis(loop, 1);
    if (is_vector()) place_vector_loop();
    if (is_vector()) choose_transposed();
  }

  c::Body run() {
    c::Body body = inner_.empty() ? steps(outer_) : accumulate();
    if (!inner_.empty()) body = wrap(outer_, body);
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      if (!axis->count.constant()) body = specialize(*axis, std::move(body));
    }
    return body;
  }

 private:
  bool is_vector() const { return registers_.lanes != 0; }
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

  // A short loop that accumulates becomes an axis. Any other stays a loop, one vector at a time.
  void place_vector_loop() {
    const std::string& loop = registers_.vectorized;
    const int64_t lanes = registers_.lanes;
    const auto vectors = ceil_div(spans_.at(loop).capacity, lanes).constant();
    if (vectors && *vectors <= (inner_.empty() ? 1 : RegisterBlock::kMaxVectors)) {
      outer_ = without(outer_, {loop});
      add_axis(loop, lanes);
    }
    if (mod(range(loop).extent(), lanes) == 0) return;
    const Index left = range(loop).end - Index::variable(loop);
    vectors_.live_lanes = scalars_.index(vectors == 1 ? left : min(left, lanes));
    if (!axes_.empty() && axes_.back().loop == loop) {
      const Axis& axis = axes_.back();
      vectors_.live_lanes =
          c::ternary(c::binary("<", c::variable(axis.counter), scalars_.index(axis.count - 1)),
                     c::number(lanes), scalars_.index(left));
    }
  }

  // A load that is strided across the lanes but contiguous along the innermost loop is read a
  // square at a time and transposed in registers.
  void choose_transposed() {
    const Names others = inner_.empty() ? without(outer_, {registers_.vectorized}) : inner_;
    if (others.empty() || registers_.lanes > kMaxTransposedLanes) return;
    for (const Access& access : expr::loads(statement_.value)) {
      const Index across = step(access, registers_.vectorized);
      // Where results accumulate, sort_loops() has shown that no load reads one.
      const bool may_read_early = !inner_.empty() || access.tensor != statement_.target.tensor;
      if (across != 0 && across != 1 && step(access, others.back()) == 1 && may_read_early &&
          is_plain(access)) {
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
    if (access == statement_.target && !inner_.empty()) return entry(sums_, axes_);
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
    c::Body body = {inner_.empty() ? write_memory(value) : c::assign(entry(sums_, axes_), value)};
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

  c::Body accumulate() const {
    const Access& target = statement_.target;
    c::Body start = {c::assign(entry(sums_, axes_), read_memory(target))};
    // Each sum starts from memory and would wait for it, so fetch the next block's meanwhile.
    if (is_vector() && !registers_.unrolled.empty() && step(target, registers_.vectorized) == 1) {
      const Index ahead = spans_.at(registers_.vectorized).capacity * type_of(target).bytes();
      if (ahead.constant()) {
        start.push_back(
            c::evaluate(c::call("tw_prefetch", {vectors_.address(target), scalars_.index(ahead)})));
      }
    }
    c::Body body = {declare_array(type_of(target), sums_, axes_)};
    append(body, for_each(axes_, start));
    append(body, steps(inner_));
    append(body, for_each(axes_, {write_memory(entry(sums_, axes_))}));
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
    if (chunked == loops.end()) return wrap(loops, compute(false));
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
      choice.body.push_back({c::compose("case {}: {}; break;", c::number(value),
                                        block.call({{count, c::number(value)}}))});
    }
    return {choice};
  }

  Unit& unit_;
  const Nest& nest_;
  const Statement& statement_;
  const RegisterBlock& registers_;
  Scalars scalars_;
  Vectors vectors_;
  std::string sums_;
  std::optional<Range> ragged_;
  std::map<std::string, Span> spans_;
  Names outer_;
  Names inner_;
  std::vector<Axis> axes_;

  std::vector<Access> transposed_;
  std::string chunked_;  // The loop along which the transposed loads are contiguous.
};

}  // namespace

c::Body register_kernel(Unit& unit, const Nest& nest, const std::optional<Range>& ragged) {
  return RegisterKernel(unit, nest, ragged).run();
}

}  // namespace tilewright::codegen
