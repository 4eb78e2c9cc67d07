#include <span>

#include "ir/ops/pad.h"
#include "support/error.h"
#include "transform/boxes.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// A producer, and the loops of a handle that stand after it.
struct Group {
  OpPtr placed;  // As it stands in the kernel.
  OpPtr op;      // Before any fusion restricted it.
  size_t level = 0;
  size_t index = 0;
  std::vector<int> loops;
};

// The op called `name` whose results leave `node`, or null.
OpPtr exported_op(const Node& node, const std::string& name) {
  const Names exported = tensors_written(node);
  for (const OpPtr& op : ops_in(node)) {
    if (answers_to(op, name) && without(exported, tensors_written({op})) != exported) return op;
  }
  return nullptr;
}

std::optional<Group> find_producer(const Site& site, const std::string& name) {
  for (size_t level = site.levels.size(); level-- > 0;) {
    const auto [block, own] = site.levels[level];
    std::optional<Group> found;
    for (size_t index = 0; index < own; ++index) {
      const Node& node = block->nodes[index];
      const OpPtr placed = exported_op(node, name);
      if (!placed) continue;
      const TiledLoop* loop = node.loop();
      const bool is_wrapped = loop != nullptr && loop->is_wrapper() && loop->body.nodes.size() == 1;
      const OpPtr origin = (is_wrapped ? loop->body.nodes.front() : node).origin;
      if (found || (!origin && !node.op())) {
        refuse(
            Reason::Form,
            "'{}' is tiled or split already, or names several ops; fuse one op, and then tile it",
            name);
      }
      found = {placed, origin ? origin : placed, level, index, {}};
    }
    if (found) return found;
  }
  return std::nullopt;
}

std::optional<std::string> first_common(const Names& first, const Names& second) {
  const auto found = std::ranges::find_first_of(first, second);
  return found == first.end() ? std::nullopt : std::optional(*found);
}

// True when other tiles of the loops around the nest write the same elements, as with a scalar.
bool shares_elements(const Nest& nest, const Statement& writer) {
  const auto written_by = [&](const isl::set& instances) {
    return poly::exists(Statement::elements(writer.target, instances), writer.loops);
  };
  const isl::set own = nest.instances(writer);
  return !written_by(own).intersect(written_by(writer.domain.subtract(own))).is_empty();
}

// True when a tile that is computed anew holds all that the loop reads, with the same values.
bool can_recompute(const Kernel& kernel, const OpPtr& op, const Block& body) {
  const Names results = tensors_written({op});
  if (kernel.is_function) {
    const auto is_defined_once = [&](const std::string& own) {
      return kernel.tensors.at(own).is_defined_once;
    };
    return std::ranges::all_of(results, is_defined_once) &&
           std::ranges::none_of(kernel.parameters, [&](const Parameter& parameter) {
             return parameter.role == Parameter::Role::InPlace && contains(results, parameter.name);
           });
  }
  const Nest& nest = as_nest(op);
  for (const std::string& result : results) {
    if (!poly::trace_values(nest.references(), result).incoming_readers.empty()) return false;
  }
  // The final check could not tell which of an element's writes a tile needs.
  if (std::ranges::any_of(nest.statements(),
                          [&](const Statement& own) { return shares_elements(nest, own); }))
    return false;
  for (const Statement& reader : statements_in(body)) {
    for (const Access& access : expr::loads(reader.value)) {
      if (!contains(results, access.tensor)) continue;
      isl::set missing = reader.footprint(access);
      for (const Statement& writer : nest.statements()) {
        if (writer.target.tensor == access.tensor)
          missing = missing.subtract(writer.footprint(writer.target));
      }
      if (!missing.is_empty()) return false;
    }
  }
  return true;
}

// The iterations that produce what `body` needs, or nothing where it needs none.
std::optional<Intervals> needed_iterations(const OpPtr& op, const Block& body) {
  std::vector<Slice> touched = slices_read(body);
  for (const Node& node : body.nodes) {
    for (const Slice& slice : slices_written(node)) include(touched, slice);
  }
  std::optional<Intervals> needed;
  const std::vector<Slice> results = op->results();
  for (size_t result = 0; result < results.size(); ++result) {
    const auto slice = slice_of(touched, results[result].tensor);
    if (!slice) continue;
    Intervals both;
    for (const auto& [iterator, span] : granted(op->box_for(result, slice->ranges))) {
      if (!needed) {
        both[iterator] = span.range;
      } else if (needed->contains(iterator)) {
        both[iterator] = hull(span.range, needed->at(iterator));
      }
    }
    needed = both;
  }
  return needed;
}

// Lets the tiles of a pad that hold no padding stand for the source's own elements.
std::optional<Buffer::Alias> alias_for(const Kernel& kernel, const Pad& pad, const Slice& value,
                                       const Facts& facts) {
  if (pad.options().nofold || value.ranges.empty()) return std::nullopt;
  const Tile tile = granted(pad.tile(granted(pad.box_for(0, value.ranges))));
  Buffer::Alias alias{facts.simplified(dynamic_cast<const Pad&>(*tile.ops.front()).is_interior())};
  for (const std::string& iterator : pad.iterators()) alias.subscripts.push_back("#" + iterator);
  alias.element = pad.unpadded(mapped(alias.subscripts, Index::variable));
  const Index step = kernel.tensors.at(alias.element.tensor)
                         .offset_of(alias.element.subscripts)
                         .step(alias.subscripts.back());
  return step == 1 && !facts.at_most(alias.condition, 0) ? std::optional(alias) : std::nullopt;
}

class ProducerFusion {
 public:
  ProducerFusion(Kernel& kernel, std::string name, Group group, bool guard)
      : kernel_(kernel),
        name_(std::move(name)),
        group_(std::move(group)),
        results_(tensors_written({group_.op})) {
    const auto* pad = dynamic_cast<const Pad*>(group_.op.get());
    if (guard && pad == nullptr)
      refuse(Reason::Form, "only a pad has a guard, and '{}' is none", name_);
    if (guard) group_.op = pad->with_guard();
  }

  // Returns false where no loop needs the producer.
  bool run() {
    std::erase_if(group_.loops,
                  [&](int id) { return !needed_iterations(group_.op, site(id).loop().body); });
    if (group_.loops.empty()) return false;
    const bool is_destination = std::ranges::any_of(group_.loops, [&](int id) {
      return first_common(results_, tensors_written(site(id).node())).has_value();
    });
    for (const int id : group_.loops) {
      if (is_destination)
        move_reductions_inside(kernel_, site(id).loop(),
                               "an initializer must stay outside its reduction's tile loop");
      require_same_operands(site(id));
      tiles_.push_back(
          restrict_to(kernel_, site(id).loops_from(0), group_.op,
                      needed_iterations(group_.op, site(id).loop().body).value_or(Intervals{})));
    }
    const bool must_move = is_destination || std::ranges::any_of(group_.loops, [&](int id) {
                             return !can_recompute(kernel_, group_.op, site(id).loop().body);
                           });
    const bool moves =
        (must_move || is_needed_elsewhere()) && covers_results() && !is_used_meanwhile();
    if (must_move && !moves) {
      refuse(Reason::Dependence,
             "'{}' cannot be computed twice, so the tiles must cover it exactly, outside any "
             "reduction's tile loop, with no use of it in between",
             name_);
    }
    if (!moves) {
      require_last_writer();
      require_no_outer_copy();
    }
    for (size_t member = 0; member < tiles_.size(); ++member)
      insert(site(group_.loops[member]), tiles_[member], moves);
    // The number of threads goes by the work.
    for (const int id : group_.loops) {
      const Site loop = site(id);
      const Node& producer = loop.levels[group_.level].block->nodes[group_.index];
      append(loop.levels[group_.level].node().loop()->work, work_of(Block{{}, {producer}}));
    }
    if (moves) {
      Block& home = *site(group_.loops.front()).levels[group_.level].block;
      home.nodes.erase(home.nodes.begin() + static_cast<ptrdiff_t>(group_.index));
    } else {
      fuse_initializers();
    }
    return true;
  }

  // Fills the buffers that a fused update accumulates into.
  void run_as_initializer() {
    for (const int id : group_.loops) {
      require_same_operands(site(id));
      const auto needed = needed_iterations(group_.op, site(id).loop().body);
      if (needed)
        insert(site(id), restrict_to(kernel_, site(id).loops_from(0), group_.op, *needed), false);
    }
  }

 private:
  Site site(int id) const { return find_loop(kernel_, id); }

  // The nodes of the producer's block that follow it, up to and with the one that holds the loop.
  std::span<const Node> nodes_up_to(const Site& loop) const {
    const auto [block, index] = loop.levels[group_.level];
    return std::span(block->nodes).subspan(group_.index + 1, index - group_.index);
  }

  void require_same_operands(const Site& loop) const {
    const Names operands = without(tensors_read({group_.op}), results_);
    // The op is taken as it was before it was tiled, and its tiles may since hold an operand.
    const Node& placed = loop.levels[group_.level].block->nodes[group_.index];
    for (const OpPtr& op : ops_in(placed)) {
      if (const auto held = first_common(operands, tensors_written({op})))
        refuse(Reason::Form, "'{0}' is fused into the tiles of '{1}' already; fuse '{1}' first",
               *held, name_);
    }
    for (const Node& node : nodes_up_to(loop)) {
      Names written = tensors_written(node);
      append(written, tensors_copied(node, &Origin::copied_writes));
      if (const auto changed = first_common(operands, written)) {
        refuse(Reason::Dependence, "'{}' cannot run later, since '{}' is written meanwhile", name_,
               *changed);
      }
    }
    for (const TiledLoop* inner : loop.loops_from(group_.level)) {
      if (const auto hidden = first_common(operands, inner->body.buffer_names())) {
        refuse(Reason::Form,
               "'{}' is fused into this loop already; fuse '{}', which reads it, first", *hidden,
               name_);
      }
    }
  }

  void require_last_writer() const {
    for (const Node& node : nodes_up_to(site(group_.loops.back()))) {
      if (const auto changed = first_common(results_, tensors_written(node))) {
        refuse(Reason::Dependence, "'{}' is written again before the loop; fuse its last writer",
               *changed);
      }
    }
  }

  // The final check would look for what such a copy holds in the tile's own buffer.
  void require_no_outer_copy() const {
    for (const int id : group_.loops) {
      const auto copied =
          first_common(results_, tensors_copied(site(id).node(), &Origin::copied_reads));
      if (copied && is_used_meanwhile())
        refuse(Reason::Form,
               "this loop reads a copy of '{}' from outside; fuse it before copying it", *copied);
    }
  }

  // True when `node` touches a result anywhere but in the group's loops.
  bool uses_results(const Node& node) const {
    const TiledLoop* loop = node.loop();
    if (loop != nullptr && contains(group_.loops, loop->id)) return false;
    if (std::ranges::none_of(results_,
                             [&](const std::string& result) { return touches(node, result); }))
      return false;
    return loop == nullptr || std::ranges::any_of(loop->body.nodes, [&](const Node& inner) {
             return uses_results(inner);
           });
  }

  bool is_used_meanwhile() const {
    return std::ranges::any_of(nodes_up_to(site(group_.loops.back())),
                               [&](const Node& node) { return uses_results(node); });
  }

  bool is_needed_elsewhere() const {
    const Block& home = *site(group_.loops.front()).levels[group_.level].block;
    return !without(results_, home.buffer_names()).empty() ||
           std::ranges::any_of(std::span(home.nodes).subspan(group_.index + 1),
                               [&](const Node& node) { return uses_results(node); });
  }

  bool covers_results() const {
    const std::vector<Slice> wholes =
        slices_written(site(group_.loops.front()).levels[group_.level].block->nodes[group_.index]);
    return std::ranges::all_of(wholes, [&](const Slice& whole) {
      std::vector<std::vector<Range>> boxes;
      for (size_t member = 0; member < tiles_.size(); ++member) {
        const auto value = slice_of(tiles_[member].values, whole.tensor);
        const auto box =
            value ? swept(value->ranges, site(group_.loops[member]).loops_from(group_.level))
                  : std::nullopt;
        if (!box) return false;
        boxes.push_back(*box);
      }
      return fill_exactly(boxes, whole.ranges);
    });
  }

  void insert(const Site& loop, const Restriction& tile, bool is_in_place) const {
    Block& body = loop.loop().body;
    const Facts facts(kernel_, loop.loops_from(0));
    Block added{{}, tile.nodes};
    // A scan's tile reads results that lie before its own.
    std::vector<Slice> touched = tile.values;
    for (const Slice& slice : slices_read(added)) {
      if (slice_of(tile.values, slice.tensor)) include(touched, slice);
    }
    for (const Slice& value : touched) {
      if (is_in_place || contains(body.buffer_names(), value.tensor)) continue;
      const std::vector<Range> whole =
          kernel_.is_function ? kernel_.tensors.at(value.tensor).ranges()
                              : slice_of(group_.op->results(), value.tensor).value_or(value).ranges;
      Buffer buffer = buffer_for(value, whole, facts);
      if (const auto* pad = dynamic_cast<const Pad*>(group_.op.get()))
        buffer.alias = alias_for(kernel_, *pad, value, facts);
      body.buffers.insert(body.buffers.begin(), buffer);
    }
    if (ops_in(added).size() == 1)
      for_each_node(added, [&](Node& node) { node.origin = group_.op; });
    insert_nodes(body, 0, added.nodes);
  }

  void fuse_initializers() const {
    const NestPtr nest = nest_or_null(group_.op);
    if (!nest || !kernel_.is_function) return;
    for (const Statement& statement : nest->statements()) {
      const std::string initializer = statement.target.tensor + std::string(kInitializerSuffix);
      for (const int id : group_.loops) {
        const auto is_initializer = [&](const OpPtr& op) { return answers_to(op, initializer); };
        if (!statement.reads(statement.target.tensor) ||
            std::ranges::any_of(ops_in(site(id).node()), is_initializer))
          continue;
        std::optional<Group> group = find_producer(site(id), initializer);
        if (!group)
          refuse(Reason::Dependence,
                 "'{}' accumulates onto values that cannot be computed again here", name_);
        group->loops = {id};
        ProducerFusion(kernel_, initializer, *group, false).run_as_initializer();
      }
    }
  }

  Kernel& kernel_;
  std::string name_;
  Group group_;
  Names results_;
  std::vector<Restriction> tiles_;  // One for each loop of the group.
};

// The op called `name` that follows the loop, or null.
OpPtr find_consumer(const Site& site, const std::string& name) {
  for (auto level = site.levels.rbegin(); level != site.levels.rend(); ++level) {
    for (const Node& node : std::span(level->block->nodes).subspan(level->index + 1)) {
      const OpPtr op = exported_op(node, name);
      if (op && !node.op())
        refuse(Reason::Form, "'{}' is tiled or split already; fuse it, and then tile it", name);
      if (op) return op;
    }
  }
  return nullptr;
}

}  // namespace

void fuse(Kernel& kernel, const std::string& name, const std::vector<int>& loops, bool guard) {
  std::vector<int> waiting = filtered(loops, [&](int id) {
    return std::ranges::none_of(ops_in(find_loop(kernel, id).node()),
                                [&](const OpPtr& op) { return answers_to(op, name); });
  });
  if (waiting.empty() && !loops.empty() && !name.ends_with(kInitializerSuffix))
    refuse(Reason::Form, "'{}' is in this loop already", name);
  // What moves in may have work where the tiles had none.
  for (const int id : waiting) {
    for (TiledLoop* loop : find_loop(kernel, id).loops_from(0)) loop->occupied.reset();
  }
  bool is_fused = waiting.empty();
  while (!waiting.empty()) {
    const auto relative_of = [&](int id) {
      const auto producer = find_producer(find_loop(kernel, id), name);
      return producer ? producer->placed : find_consumer(find_loop(kernel, id), name);
    };
    const OpPtr relative = relative_of(waiting.front());
    const std::vector<int> members =
        filtered(waiting, [&](int id) { return relative_of(id) == relative; });
    std::erase_if(waiting, [&](int id) { return contains(members, id); });
    if (auto group = find_producer(find_loop(kernel, members.front()), name)) {
      group->loops = members;
      is_fused = ProducerFusion(kernel, name, *group, guard).run() || is_fused;
    } else if (relative) {
      if (guard) refuse(Reason::Form, "only a pad that the loop reads has a guard");
      fuse_consumer(kernel, relative, members);
      is_fused = true;
    }
  }
  if (!is_fused)
    refuse(Reason::Form, "nothing in this loop reads '{}'; fuse the ops that read it first", name);
}

}  // namespace tilewright::transform
