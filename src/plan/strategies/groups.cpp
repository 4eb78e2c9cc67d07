#include "plan/strategies/groups.h"

#include "ir/core/intervals.h"
#include "ir/ops/pad.h"
#include "plan/cost/blocking.h"
#include "plan/strategies/nests.h"
#include "plan/strategies/windows.h"

namespace tilewright::plan {
namespace {

// With fewer rows, a thread would spend much of its time packing a product's other operand.
constexpr int64_t kChainRows = 144;

// The tile of a root's loop, as symbols that show in whatever depends on it.
Range symbolic_tile(const std::string& loop) {
  return {Index::variable("#" + loop), Index::variable("#" + loop + "_end")};
}

bool follows(const Range& range, const std::string& loop) {
  return range.begin.uses("#" + loop) || range.end.uses("#" + loop + "_end");
}

// Lower tiles leave out more of a triangle, and pack the other operand more often.
constexpr int64_t kMaskedRows = 96;

std::vector<Index> mask_of(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  return nest ? nest->statements().back().mask : std::vector<Index>{};
}

bool has_long_reduction(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  return nest && std::ranges::any_of(nest->statements(), [](const Statement& statement) {
           return std::ranges::any_of(statement.loops, [&](const std::string& loop) {
             return !statement.target.uses(loop) && !is_short(statement, loop);
           });
         });
}

// A root, and the producers whose tiles can follow its own without being computed many times over.
class Group {
 public:
  // With `chains`, it also takes what a product reads row by row.
  Group(const Draft& draft, const OpPtr& root, bool chains)
      : draft_(draft), root_(root), chains_(chains), shared_(parallel_loops(*root)) {
    Box box;
    for (const std::string& loop : shared_) box[loop] = symbolic_tile(loop);
    largest_ = granted(root->tile(box)).values.front();
    if (product_shape(draft, root)) {
      product_ = root;
      product_box_ = box;
    }
    note_masks(root, box);
    if (shared_.empty() || (product_ && !chains) || !draft.machine().choices.fuses) return;
    add_reader(root, box);
    const std::vector<Node>& nodes = draft.kernel().body.nodes;
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      if (node->op() && node->op() != root) consider(node->op());
    }
  }

  const std::vector<OpPtr>& producers() const { return producers_; }

  bool is_chain() const { return !chain_.empty(); }

  bool is_masked() const { return !masked_.empty(); }

  Cuts cuts() const {
    Cuts all = product_ ? product_cuts() : cache_cuts();
    for (transform::Cut& cut : all) {
      if (contains(masked_, cut.iterator))
        cut.partition.size = min(cut.partition.size, kMaskedRows);
    }
    // A loop of one vector or two keeps its constant length.
    if (all.size() > 1 &&
        root_->span(all.back().iterator).range.extent().constant().value_or(INT64_MAX) <=
            all.back().partition.divisor)
      all.pop_back();
    return all;
  }

  // The rows that the threads can share out. Nothing where batches give them enough to do.
  std::optional<Index> rows() const {
    const auto shape = product_shape(draft_, product_);
    Index rows = 1;
    for (const auto& [iterator, loop] : root_loops(product_box_)) {
      if (shape && contains(shape->batch, iterator)) return std::nullopt;
      rows = rows * root_->span(loop).range.extent();
    }
    return rows;
  }

 private:
  void note_masks(const OpPtr& op, const Box& box) {
    for (const auto& [iterator, loop] : root_loops(box)) {
      for (const Index& margin : mask_of(op)) {
        if (margin.uses(iterator)) add_once(masked_, loop);
      }
    }
  }

  void add_reader(const OpPtr& op, const Box& box) {
    readers_.push_back(op);
    note_masks(op, box);
    for (const OpPtr& part : granted(op->tile(box)).ops) {
      for (const Slice& slice : part->operands()) include(demand_, slice);
    }
  }

  bool is_read_by(const Names& tensors,
                  const std::function<bool(const Node&)>& is_candidate) const {
    return std::ranges::any_of(draft_.kernel().body.nodes, [&](const Node& node) {
      return is_candidate(node) && without(tensors, tensors_read(node)) != tensors;
    });
  }

  void consider(const OpPtr& op) {
    const Names results = tensors_written({op});
    const auto needed = std::ranges::find_if(
        results, [&](const std::string& result) { return slice_of(demand_, result).has_value(); });
    const bool is_initializer = name_of(op).ends_with(kInitializerSuffix);
    if (needed == results.end() || is_initializer || !defines_once(draft_.kernel(), op) ||
        without(results, draft_.kernel().arguments) != results)
      return;
    const bool has_other_readers = is_read_by(results, [&](const Node& node) {
      return node.op() != op && !contains(readers_, node.op());
    });
    const Result<Box> box = op->box_for(static_cast<size_t>(needed - results.begin()),
                                        slice_of(demand_, *needed).value_or(Slice{}).ranges);
    if (!box) return;
    if (const auto* pad = dynamic_cast<const Pad*>(op.get())) {
      // A long reduction takes its pad in windows of its own.
      if (is_read_by(results, [&](const Node& node) {
            return contains(readers_, node.op()) && has_long_reduction(node.op());
          }))
        return;
      producers_.push_back(op);
      const bool is_local =
          pad->options().mode == Pad::Mode::Constant || pad->options().mode == Pad::Mode::Edge;
      if (is_local && !has_other_readers) add_reader(op, *box);
      return;
    }
    const Slice value = granted(op->tile(*box)).values.front();
    const bool feeds_product = product_ && chains_ && is_read_by(results, [&](const Node& node) {
                                 return contains(chain_, node.op()) || node.op() == product_;
                               });
    const Names followed = filtered(shared_, [&](const std::string& loop) {
      return std::ranges::any_of(value.ranges, [&](const Range& range) {
        return feeds_product ? range == symbolic_tile(loop) : follows(range, loop);
      });
    });
    const bool is_product = product_shape(draft_, op).has_value();
    // Reads far apart would each need a tile of their own.
    const bool is_read_apart = std::ranges::any_of(value.ranges, [&](const Range& range) {
      return !is_linear(range.begin) &&
             std::ranges::count_if(
                 shared_, [&](const std::string& loop) { return follows(range, loop); }) > 1;
    });
    if (has_other_readers || is_read_apart || followed.empty() ||
        (feeds_product && !keeps_rows(followed)) ||
        (is_product && ((product_ && !feeds_product) || root_loops(*box).empty())))
      return;
    if (feeds_product) chain_.push_back(op);
    shared_ = followed;
    producers_.push_back(op);
    if (value.ranges.size() > largest_.ranges.size()) largest_ = value;
    if (is_product && !product_) {
      product_ = op;
      product_box_ = *box;
    }
    // A product's operands are reused too often to be computed for each tile of its columns.
    if (!is_product || chains_) add_reader(op, *box);
  }

  bool keeps_rows(const Names& followed) const {
    const auto shape = product_shape(draft_, product_);
    return shape && std::ranges::any_of(root_loops(product_box_), [&](const auto& entry) {
             return contains(shape->rows, entry.first) && contains(followed, entry.second);
           });
  }

  // A chain's temporaries stay in L2, unless that leaves too few rows to repay the packing.
  ShareSize share_size() const {
    ShareSize size = ShareSize::buffered();
    if (chain_.empty()) return size;
    const Slice value = chain_.front()->results().front();
    const int64_t elements =
        draft_.machine().l2_bytes / 2 / draft_.kernel().tensors.at(value.tensor).type.bytes();
    size.rows =
        min(max(floor_div(elements, max(value.ranges.back().extent(), 1)), kChainRows), size.rows);
    return size;
  }

  // For each iterator in `box` that takes just the tile of a root's loop, that loop.
  std::map<std::string, std::string> root_loops(const Box& box) const {
    std::map<std::string, std::string> loops;
    for (const auto& [iterator, span] : box) {
      for (const std::string& loop : shared_) {
        if (span.range == symbolic_tile(loop)) loops[iterator] = loop;
      }
    }
    return loops;
  }

  Cuts product_cuts() const {
    const auto loops = root_loops(product_box_);
    const auto shape = product_shape(draft_, product_);
    if (loops.empty() || !shape) return cache_cuts();
    Cuts cuts = choose_thread_tiles(draft_.kernel(), *main_part(*nest_or_null(product_)), *shape,
                                    keys_of(loops), share_size(), draft_.machine().blocks());
    for (transform::Cut& cut : cuts) cut.iterator = loops.at(cut.iterator);
    return cuts;
  }

  bool is_followed(const Range& range) const {
    return std::ranges::any_of(shared_,
                               [&](const std::string& loop) { return follows(range, loop); });
  }

  // The elements of the largest temporary that a tile may hold, along the loops that it follows.
  Index cache_budget(const Tensor& tensor, bool sums_rows) const {
    // Rows that are read several times stay in L1. Else all temporaries stay in L2 together.
    Index budget = sums_rows && !is_followed(largest_.ranges.back())
                       ? draft_.machine().l1_bytes / 4 / tensor.type.bytes()
                       : draft_.machine().l2_bytes / 2 / tensor.type.bytes() /
                             static_cast<int64_t>(producers_.size() + 2);
    for (size_t index = 0; index < largest_.ranges.size(); ++index) {
      if (!is_followed(largest_.ranges[index]))
        budget = floor_div(budget, max(tensor.dimensions[index].extent, 1));
    }
    return budget;
  }

  Cuts cache_cuts() const {
    if (shared_.empty()) return {};
    const Tensor& tensor = draft_.kernel().tensors.at(largest_.tensor);
    const bool sums_rows = std::ranges::any_of(readers_, has_long_reduction);
    Index budget = cache_budget(tensor, sums_rows);
    // The sums of a tile's rows fill a vector, unless each row's sum can have the lanes to itself.
    const bool fills_lanes =
        sums_rows && (!draft_.kernel().reassociates || is_followed(largest_.ranges.back()));
    const int64_t lanes = fills_lanes ? draft_.machine().vector_bytes / tensor.type.bytes() : 1;
    // The channels of a pixel stay together.
    Names loops = shared_;
    const int64_t channels =
        root_->span(loops.back()).range.extent().constant().value_or(kWidestVector);
    const bool has_channels = loops.size() > 1 && channels < kWidestVector / 2 &&
                              follows(largest_.ranges.back(), loops.back());
    if (has_channels) loops.pop_back();
    const int64_t longest_row = kLongestRow / (has_channels ? channels : 1);
    if (has_channels) budget = floor_div(budget, channels);
    Cuts cuts;
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
      const bool is_last = loop == loops.rbegin();
      const bool is_contiguous =
          follows(largest_.ranges.back(), *loop) || (has_channels && is_last);
      const bool is_row = is_contiguous && loops.size() > 1;
      const int64_t divisor = is_last ? lanes : 1;
      cuts.insert(cuts.begin(), {*loop,
                                 {Partition::Kind::Spread, is_row ? longest_row : max(budget, 1),
                                  is_contiguous ? kWidestVector : divisor,
                                  is_contiguous ? 4 * kWidestVector : 1}});
      const Index extent = root_->span(*loop).range.extent();
      budget = floor_div(budget, max(is_row ? min(extent, longest_row) : extent, 1));
    }
    return cuts;
  }

  const Draft& draft_;
  OpPtr root_;
  bool chains_;
  Names shared_;                  // The root's loops that every producer follows.
  std::vector<OpPtr> producers_;  // Last first.
  std::vector<OpPtr> readers_;    // The ops whose operands are in `demand_`.
  std::vector<OpPtr> chain_;      // The producers that lead to the product.
  Names masked_;                  // The root's loops whose tiles let a reduction leave out steps.
  std::vector<Slice> demand_;
  Slice largest_;
  OpPtr product_;
  Box product_box_;
};

void plan_together(Draft& draft, const OpPtr& root, const Group& group) {
  const Cuts cuts = group.cuts();
  const std::string shares = draft.add_shares(name_of(root), cuts, group.is_masked());
  if (shares.empty()) return;
  // Before its producers are fused, which then compute less too.
  const auto trim = [&](const OpPtr& op) {
    if (!mask_of(op).empty()) draft.try_add(step::Trim{name_of(op)});
  };
  trim(root);
  std::vector<OpPtr> members = {root};
  for (const OpPtr& producer : group.producers()) {
    draft.add(step::Fuse{name_of(producer), shares});
    trim(producer);
    members.push_back(producer);
  }
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    const std::string name = name_of(*member);
    const std::string initializer = name + std::string(kInitializerSuffix);
    if (!nest_or_null(*member)) {
      for (const std::string& pad : whole_pads(draft, name)) draft.try_add(step::Fuse{pad, shares});
      continue;
    }
    if (*member != root && draft.ops(initializer) != draft.ops(name))
      plan_nest(draft, initializer, {.on_threads = true});
    plan_nest(draft, name, {.on_threads = true});
  }
}

}  // namespace

step::Condition chain_condition(const Draft& draft) {
  const int64_t least = draft.machine().has_tiny_tiles ? 9 : kChainRows;
  std::vector<Index> margins;
  for (const OpPtr& op : ops_in(draft.kernel().body)) {
    if (op->iterators().empty() || !defines_once(draft.kernel(), op) ||
        without(tensors_written({op}), draft.kernel().arguments) == tensors_written({op}))
      continue;
    const Group group(draft, op, true);
    if (const auto rows = group.is_chain() ? group.rows() : std::nullopt)
      add_once(margins, *rows - least * Index::variable(kThreads));
  }
  return {mapped(margins, [](const Index& margin) { return step::Bound{margin}; })};
}

void plan_group(Draft& draft, const OpPtr& root, bool has_many_rows) {
  const Draft before = draft;
  const Group chained(before, root, true);
  const bool keeps_chain = chained.is_chain() && (has_many_rows || !chained.rows());
  const Group group = keeps_chain ? chained : Group(before, root, false);
  if ((!group.producers().empty() || !mask_of(root).empty() || !nest_or_null(root)) &&
      draft.try_steps([&] { plan_together(draft, root, group); }))
    return;
  if (nest_or_null(root)) plan_nest(draft, name_of(root), {});
}

}  // namespace tilewright::plan
