#include "ir/core/conditions.h"
#include "ir/core/intervals.h"
#include "support/error.h"
#include "transform/boxes.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

class Snapshots {
 public:
  Snapshots(Kernel& kernel, const Site& site, const Nest& nest, const std::string& tensor)
      : kernel_(kernel),
        block_(site.block()),
        facts_(kernel, site.enclosing),
        nest_(nest),
        tensor_(kernel.tensors.at(tensor)) {}

  // A copy takes a rank of its own, just before the loop that it leaves.
  std::vector<Statement> run() {
    std::vector<Statement> all;
    for (size_t index = 0; index < nest_.statements().size(); ++index) {
      Statement reader = nest_.statements()[index];
      for (int& rank : reader.ranks) rank = (rank + 1) * kRoom;
      for (const Access& read : expr::loads(reader.value)) {
        const auto loop = ignored_loop(index, read);
        if (loop) all.push_back(copy_for(reader, read, *loop));
      }
      all.push_back(reader);
    }
    std::ranges::stable_sort(all, {}, &Statement::ranks);
    return all;
  }

 private:
  static constexpr int kRoom = 256;

  // The one loop of the statement that reads the same unchanged value throughout.
  std::optional<std::string> ignored_loop(size_t index, const Access& read) const {
    const Statement& reader = nest_.statements()[index];
    const Names ignored = filtered(reader.loops, [&](const auto& own) { return !read.uses(own); });
    const auto is_guarded = [&](const Expr& own) { return own->access == read && guard_of(own); };
    if (read.tensor != tensor_.name || read == reader.target || ignored.size() != 1 ||
        std::ranges::any_of(expr::nodes(reader.value), is_guarded) || copies_ == kRoom - 1)
      return std::nullopt;
    const std::string& loop = ignored.front();
    const isl::set instances = nest_.instances(reader);
    if (!poly::exists(instances, {loop})
             .intersect(inside(Index::variable(loop), values_of(reader, loop)))
             .is_subset(instances))
      return std::nullopt;
    const size_t level = position_of(reader.loops, loop);
    for (poly::Dependence own : nest_.dependences()) {
      const auto is_read = [&](const poly::Reference& end) {
        return end.statement == index && end.text == read.text() && !end.writes;
      };
      if ((!is_read(own.source) && !is_read(own.sink)) ||
          shared_depth(nest_.statements()[own.source.statement],
                       nest_.statements()[own.sink.statement]) <= level)
        continue;
      for (size_t outer = 0; outer < level; ++outer)
        own = poly::with_equal(own, reader.loops[outer]);
      if (!own.pairs.is_empty()) return std::nullopt;
    }
    return loop;
  }

  Range values_of(const Statement& reader, const std::string& loop) const {
    return bounds_of(Index::variable(loop), nest_.instances(reader), {loop});
  }

  Statement copy_for(Statement& reader, const Access& read, const std::string& loop) {
    const Names loops = without(reader.loops, {loop});
    const Access element{kernel_.names.fresh(tensor_.name + "_snapshot"),
                         mapped(loops, Index::variable)};
    const Slice held{element.tensor, mapped(loops, [&](const std::string& own) {
                       return nest_.span(reader, own).range;
                     })};
    const std::vector<Range> whole =
        mapped(loops, [&](const std::string& own) { return reader.range(own); });
    kernel_.tensors[element.tensor] = {element.tensor, tensor_.type, tensor_.type.c_name(),
                                       buffer_for(held, whole, facts_).part.value_or(Dimensions{})};
    block_.buffers.push_back({element.tensor});

    Statement copy{.name = name_statement(kernel_.names, element.tensor),
                   .location = reader.location,
                   .loops = loops,
                   .ranks = reader.ranks,
                   .domain = poly::exists(reader.domain, {loop}),
                   .target = element,
                   .value = expr::load(tensor_.type, read),
                   .part = poly::exists(reader.domain.intersect(reader.part), {loop}),
                   .origin = reader.origin.for_all(loop, values_of(reader, loop))};
    copy.origin.is_ahead = true;
    const size_t level = position_of(reader.loops, loop);
    copy.ranks.resize(level + 1);
    copy.ranks.back() -= kRoom - ++copies_;
    copy.ranks.resize(loops.size() + 1);
    reader.value = expr::with_accesses(
        reader.value, [&](const Access& own) { return own == read ? element : own; });
    return copy;
  }

  using Dimensions = std::vector<Tensor::Dimension>;

  Kernel& kernel_;
  Block& block_;
  Facts facts_;
  const Nest& nest_;
  Tensor tensor_;
  int copies_ = 0;
};

}  // namespace

void snapshot(Kernel& kernel, const OpPtr& op, const std::string& tensor) {
  const Nest& nest = as_nest(op);
  if (nest.registers().is_set())
    refuse(Reason::Form, "snapshot must come before unroll and vectorize");
  if (!contains(mapped(nest.writes(), &Access::tensor), tensor) || !nest.has_affine_box())
    refuse(Reason::Form, "this op does not write '{}'", tensor);
  for (const Statement& own : nest.statements()) {
    if (!own.origin.copied_reads.empty() || !own.origin.copied_writes.empty() ||
        !own.origin.spans.empty() || !own.origin.echo.empty() || own.origin.statement.empty())
      refuse(Reason::Form, "snapshot must come before every other step that copies");
  }
  Nest::Parts parts = nest.parts();
  parts.statements = Snapshots(kernel, find_op(kernel, op), nest, tensor).run();
  if (parts.statements.size() == nest.statements().size())
    refuse(Reason::Form, "no loop reads one value of '{}' throughout", tensor);
  const auto lacks_a_tile = [&](const Statement& own) {
    return !without(keys_of(parts.box), own.loops).empty();
  };
  if (std::ranges::any_of(parts.statements, lacks_a_tile))
    refuse(Reason::Form, "a snapshot cannot leave a loop that is tiled");
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
