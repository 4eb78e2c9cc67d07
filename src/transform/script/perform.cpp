// What each typed step does with the names that it is given.
#include "ir/analysis/inspections.h"
#include "support/error.h"
#include "transform/script/scheduler.h"
#include "transform/site.h"

namespace tilewright::transform {

class Scheduler::Performer {
 public:
  explicit Performer(Scheduler& scheduler) : scheduler_(scheduler), kernel_(scheduler.kernel_) {}

  Values operator()(const step::Absorb& own) const {
    const Ops ops = scheduler_.ops_of(own.ops);
    const Ops others = scheduler_.ops_of(own.others);
    if (ops.empty() || others.empty()) return {};
    if (ops.size() != others.size())
      refuse(Reason::Form, "these names stand for {} and {} ops, which do not pair up", ops.size(),
             others.size());
    for (size_t index = 0; index < ops.size(); ++index)
      absorb(kernel_, ops[index], others[index], scheduler_.vector_bytes_);
    return {};
  }

  Values operator()(const step::Align& own) const {
    const Ops ops = scheduler_.ops_of(own.ops);
    if (ops.empty()) return {};
    align(kernel_, ops, own.loops, [&](const Statement& statement) {
      if (own.values.contains(statement.name)) return own.values.at(statement.name);
      if (!without(own.loops, statement.loops).empty())
        refuse(Reason::Form, "{0} lacks one of these loops; give their values, as in '{0} = [...]'",
               statement.name);
      return mapped(own.loops, Index::variable);
    });
    return {};
  }

  Values operator()(const step::Distribute& own) const {
    for (const OpPtr& op : scheduler_.ops_of(own.ops))
      distribute(kernel_, without_initializers(kernel_, op), own.kept);
    return {};
  }

  Values operator()(const step::Divide& own) const {
    return each(own.ops, divide, own.loop, own.by);
  }

  Values operator()(const step::Trim& own) const { return each(own.ops, trim); }

  Values operator()(const step::Expand& own) const {
    expand(kernel_, own.tensor);
    return {};
  }

  Values operator()(const step::FactorOut& own) const { return each(own.ops, factor_out); }

  Values operator()(const step::Fallback& own) const {
    if (!kernel_.has_original_loops)
      refuse(Reason::Form, "only a C region has original loops to fall back to");
    kernel_.least_work = own.below;
    kernel_.least_threads = own.threads;
    kernel_.pays = own.unless.margin();
    return {};
  }

  Values operator()(const step::Fuse& own) const {
    // Reading through a view is reading its source, so a view is in every loop already.
    if (contains(kernel_.views, own.op) || scheduler_.ops_named(own.op).empty()) return {};
    const Loops loops = scheduler_.loops_of(own.into);
    std::map<int, Names> twins;
    for (const int loop : loops) {
      for (const std::string& twin : separate_reads(kernel_, own.op, loop)) {
        fuse(kernel_, twin, {loop}, own.is_guarded);
        twins[loop].push_back(twin);
      }
    }
    fuse(kernel_, own.op, loops, own.is_guarded);
    // From here on, the name means all its tiles.
    for (const auto& [loop, names] : twins) {
      for_each_node(find_loop(kernel_, loop).loop().body, [&](Node& node) {
        if (node.op() && without(names, tensors_written(node)) != names)
          node.handles.push_back(own.op);
      });
    }
    return {};
  }

  Values operator()(const step::Guard& own) const { return each(own.ops, guard); }

  Values operator()(const step::InPlace& own) const {
    in_place(kernel_, own.tensor);
    return {};
  }

  Values operator()(const step::Inline& own) const {
    const auto found = kernel_.tensors.find(own.tensor);
    const bool is_defined_once = found != kernel_.tensors.end() && found->second.is_defined_once;
    (is_defined_once || kernel_.is_function ? inline_tensor : inline_scalar)(kernel_, own.tensor);
    return {};
  }

  Values operator()(const step::Interchange& own) const {
    return each(own.ops, interchange, own.order);
  }

  Values operator()(const step::Isolate& own) const {
    return each(own.ops, isolate, own.loop, own.at, own.in_tile);
  }

  Values operator()(const step::Pair& own) const {
    return each(own.ops, pair, own.loop, own.terms);
  }

  Values operator()(const step::Prefetch& own) const { return each(own.ops, prefetch, own.wanted); }

  Values operator()(const step::Snapshot& own) const { return each(own.ops, snapshot, own.tensor); }

  Values operator()(const step::UnrollLoop& own) const {
    return each(own.ops, unroll_loop, own.steps);
  }

  Values operator()(const step::Parallel& own) const {
    for (const int loop : scheduler_.loops_of(own.loops)) parallel(kernel_, loop, own.threads);
    return {};
  }

  Values operator()(const step::Promote& own) const {
    const Loops loops = scheduler_.loops_of(own.into);
    const Index in_place = own.unless.bounds.empty() ? -1 : own.unless.margin();
    for (const OpPtr& op : scheduler_.ops_of(own.ops)) {
      const Loops around = mapped(find_op(kernel_, op).enclosing, &TiledLoop::id);
      const auto loop = std::ranges::find_first_of(around, loops);
      if (loop == around.end())
        refuse(Reason::Form, "no loop of this handle encloses {}", op->text());
      promote(kernel_, op, own.tensor, own.along, in_place, *loop, scheduler_.vector_bytes_);
    }
    return {};
  }

  Values operator()(const step::Separate& own) const { return each(own.ops, separate, own.loop); }

  Values operator()(const step::Speculate& own) const { return each(own.ops, speculate); }

  Values operator()(const step::SplitReduction& own) const {
    Ops partials;
    Ops merges;
    for (const OpPtr& op : scheduler_.ops_of(own.ops)) {
      const auto [partial, merge] =
          split_reduction(kernel_, op, own.loop, own.count, own.is_chunked);
      partials.push_back(partial);
      merges.push_back(merge);
    }
    return {partials, merges};
  }

  Values operator()(const step::Stage& own) const {
    return each(own.ops, stage, own.tensor, own.along, scheduler_.vector_bytes_);
  }

  Values operator()(const step::Tile& own) const {
    Loops loops;
    for (const OpPtr& op : scheduler_.ops_of(own.ops)) append(loops, tile(kernel_, op, own.cuts));
    return {loops};
  }

  Values operator()(const step::Transpose& own) const {
    return each(own.ops, transpose, own.loops);
  }

  Values operator()(const step::Unroll& own) const {
    return own.group == 0 ? each(own.ops, unroll, own.loops.front())
                          : each(own.ops, unroll_in_groups, own.loops, own.group);
  }

  Values operator()(const step::Untile& own) const { return each(own.ops, untile, own.loops); }

  Values operator()(const step::Vectorize& own) const {
    return each(own.ops, vectorize, own.loop, own.lanes, scheduler_.vector_bytes_, own.transposes,
                own.joins);
  }

  Values operator()(const step::VectorizeBody& own) const {
    return each(own.ops, vectorize_body, own.loops, own.lanes, scheduler_.vector_bytes_);
  }

  Values operator()(const step::Wavefront& own) const {
    for (const int loop : scheduler_.loops_of(own.loops)) wavefront(kernel_, loop, own.grain);
    return {};
  }

  Values operator()(const step::WriteOut& own) const { return each(own.ops, write_out); }

 private:
  template <typename Transform, typename... Rest>
  Values each(const Names& names, const Transform& transform, const Rest&... rest) const {
    for (const OpPtr& op : scheduler_.ops_of(names)) transform(kernel_, op, rest...);
    return {};
  }

  Scheduler& scheduler_;
  Kernel& kernel_;
};

Values Scheduler::perform(const step::Any& step) {
  Values values = std::visit(Performer(*this), step);
  for (const OpPtr& op : kernel_.is_irregular ? ops_in(kernel_.body) : std::vector<OpPtr>{}) {
    if (const auto lost = why_not_kept(kernel_, as_nest(op))) refuse(Reason::Form, "{}", *lost);
  }
  return values;
}

}  // namespace tilewright::transform
