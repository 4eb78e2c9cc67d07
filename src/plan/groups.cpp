#include "plan/groups.h"

#include "ir/intervals.h"
#include "ir/pad.h"
#include "plan/nests.h"
#include "plan/windows.h"

namespace tilewright::plan {
namespace {

constexpr int64_t kGrain = 32768;
constexpr int64_t kLongestRow = 1024;
constexpr int64_t kWidestVector = 16;

// The tile of a root's loop, as symbols that show in whatever depends on it.
Range symbolic_tile(const std::string& loop) {
  return {Index::variable("#" + loop), Index::variable("#" + loop + "_end")};
}

bool follows(const Range& range, const std::string& loop) {
  return range.begin.uses("#" + loop) || range.end.uses("#" + loop + "_end");
}

// The shape of an op whose register kernel reuses both its operands.
std::optional<Shape> product_shape(const Draft& draft, const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  auto shape = nest ? shape_of(draft.kernel(), *main_part(*nest), draft.machine()) : std::nullopt;
  return shape && !shape->rows.empty() && !shape->reductions.empty() ? shape : std::nullopt;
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
  Group(const Draft& draft, const OpPtr& root)
      : draft_(draft), root_(root), shared_(parallel_loops(*root)) {
    Box box;
    for (const std::string& loop : shared_) box[loop] = symbolic_tile(loop);
    largest_ = checked(root->tile(box)).values.front();
    if (shared_.empty() || product_shape(draft, root)) return;
    add_reader(root, box);
    const std::vector<Node>& nodes = draft.kernel().body.nodes;
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      if (node->op() && node->op() != root) consider(node->op());
    }
  }

  const std::vector<OpPtr>& producers() const { return producers_; }

  Cuts cuts() const { return product_ ? product_cuts() : cache_cuts(); }

  int64_t grain() const {
    const auto shape = product_shape(draft_, product_);
    return shape ? choose_grain(*shape) : kGrain;
  }

 private:
  void add_reader(const OpPtr& op, const Box& box) {
    readers_.push_back(op);
    for (const OpPtr& part : checked(op->tile(box)).ops) {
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
    if (needed == results.end() || is_initializer ||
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
    const Slice value = checked(op->tile(*box)).values.front();
    const Names followed = filtered(shared_, [&](const std::string& loop) {
      return std::ranges::any_of(value.ranges,
                                 [&](const Range& range) { return follows(range, loop); });
    });
    const bool is_product = product_shape(draft_, op).has_value();
    if (has_other_readers || followed.empty() ||
        (is_product && (product_ || root_loops(*box).empty())))
      return;
    shared_ = followed;
    producers_.push_back(op);
    if (value.ranges.size() > largest_.ranges.size()) largest_ = value;
    // A product's operands are packed, and reused too often to be computed for each tile.
    if (is_product) {
      product_ = op;
      product_box_ = *box;
    } else {
      add_reader(op, *box);
    }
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
                                    keys_of(loops), true, draft_.machine());
    for (transform::Cut& cut : cuts) cut.iterator = loops.at(cut.iterator);
    return cuts;
  }

  // Tiles whose temporaries stay in L2 together.
  Cuts cache_cuts() const {
    const Tensor& tensor = draft_.kernel().tensors.at(largest_.tensor);
    Index budget = draft_.machine().l2_bytes / 2 / tensor.type.bytes() /
                   static_cast<int64_t>(producers_.size() + 2);
    for (size_t index = 0; index < largest_.ranges.size(); ++index) {
      const auto is_followed = [&](const std::string& loop) {
        return follows(largest_.ranges[index], loop);
      };
      if (std::ranges::none_of(shared_, is_followed))
        budget = floor_div(budget, max(tensor.dimensions[index].extent, 1));
    }
    Cuts cuts;
    for (auto loop = shared_.rbegin(); loop != shared_.rend(); ++loop) {
      const bool is_contiguous = follows(largest_.ranges.back(), *loop);
      const bool is_row = is_contiguous && shared_.size() > 1;
      cuts.insert(cuts.begin(),
                  {*loop,
                   {Partition::Kind::Spread, is_row ? kLongestRow : max(budget, 1),
                    is_contiguous ? kWidestVector : 1, is_contiguous ? 4 * kWidestVector : 1}});
      const Index extent = root_->span(*loop).range.extent();
      budget = floor_div(budget, max(is_row ? min(extent, kLongestRow) : extent, 1));
    }
    return cuts;
  }

  const Draft& draft_;
  OpPtr root_;
  Names shared_;                  // The root's loops that every producer follows.
  std::vector<OpPtr> producers_;  // Last first.
  std::vector<OpPtr> readers_;    // The ops whose operands are in `demand_`.
  std::vector<Slice> demand_;
  Slice largest_;
  OpPtr product_;
  Box product_box_;
};

void plan_together(Draft& draft, const OpPtr& root, const Group& group) {
  const Cuts cuts = group.cuts();
  const int64_t grain = group.grain();
  const std::string shares = draft.add_shares(name_of(root), cuts, grain);
  if (shares.empty()) return;
  std::vector<OpPtr> members = {root};
  for (const OpPtr& producer : group.producers()) {
    draft.add(fmt::format("fuse({}, into = {})", name_of(producer), shares));
    members.push_back(producer);
  }
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    const std::string name = name_of(*member);
    const std::string initializer = name + std::string(kInitializerSuffix);
    if (!nest_or_null(*member)) {
      for (const std::string& pad : whole_pads(draft, name))
        draft.try_add(fmt::format("fuse({}, into = {})", pad, shares));
      continue;
    }
    if (*member != root && draft.ops(initializer) != draft.ops(name))
      plan_nest(draft, initializer, {.on_threads = true});
    plan_nest(draft, name, {.on_threads = true});
  }
}

}  // namespace

void plan_group(Draft& draft, const OpPtr& root) {
  const Draft before = draft;
  const Group group(before, root);
  if (!group.producers().empty() || !nest_or_null(root)) {
    try {
      plan_together(draft, root, group);
      return;
    } catch (const Error&) {
      draft = before;
    }
  }
  if (nest_or_null(root)) plan_nest(draft, name_of(root), {});
}

}  // namespace tilewright::plan
