#include "support/error.h"
#include "transform/boxes.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

OpPtr copy_over(const Names& loops, const std::vector<Range>& whole, const std::string& name,
                const isl::set& domain, const Tensor& from, const Tensor& to) {
  const std::vector<Index> element = mapped(loops, Index::variable);
  Statement statement{.name = name,
                      .loops = loops,
                      .ranks = std::vector<int>(loops.size() + 1),
                      .domain = domain,
                      .target = {to.name, element},
                      .value = expr::load(from.type, {from.name, element})};
  for (size_t index = 0; index < loops.size(); ++index) {
    if (domain.is_equal(poly::always())) statement.declared_ranges[loops[index]] = whole[index];
    statement.domain = statement.domain.intersect(inside(element[index], whole[index]));
  }
  return Nest::make({.statements = {statement}});
}

OpPtr redirected(const Nest& nest, const Access& result, const std::string& buffer) {
  Nest::Parts parts = nest.parts();
  for (Statement& statement : parts.statements) {
    for (const Access& access : statement.accesses()) {
      if (access.tensor == result.tensor && access != result)
        refuse(Reason::Form,
               "only a result that is read where it is written can be promoted, and {} is not",
               access.text());
    }
    if (statement.reads(result.tensor)) statement.origin.copied_reads.push_back(result);
    if (statement.target == result) {
      statement.origin.copied_writes.push_back(result);
      statement.target.tensor = buffer;
    }
    statement.value = expr::with_accesses(statement.value, [&](const Access& own) {
      return own == result ? Access{buffer, own.subscripts} : own;
    });
  }
  return Nest::make(parts);
}

}  // namespace

void promote_result(Kernel& kernel, const OpPtr& op, int loop) {
  const Nest& nest = as_nest(op);
  const Statement& statement = leading_statement(nest);
  const Access result = statement.target;
  const Tensor tensor = kernel.tensors.at(result.tensor);
  Names loops;
  for (const Index& subscript : result.subscripts) add_once(loops, subscript.text());
  require_unconditional(nest, tensor.name);
  if (!nest.is_rectangular() || loops.size() != result.subscripts.size() ||
      !without(loops, statement.loops).empty() || tensor.table_levels != 0)
    refuse(Reason::Form,
           "only a result on a box, with an iterator for each subscript, can be promoted");
  const Site site = find_op(kernel, op);
  const size_t level = position_of(mapped(site.enclosing, &TiledLoop::id), loop) + 1;
  const std::vector<TiledLoop*> around(site.enclosing.begin(),
                                       site.enclosing.begin() + static_cast<ptrdiff_t>(level));
  const Site::Level user = site.levels[level];
  for (const OpPtr& other : ops_in(user.node())) {
    if (other != op && touches({other}, tensor.name))
      refuse(Reason::Form, "{} also uses '{}' in these loops; promote it into an inner one",
             other->text(), tensor.name);
  }
  const std::vector<TiledLoop*> between(site.enclosing.begin() + static_cast<ptrdiff_t>(level),
                                        site.enclosing.end());
  Slice tile{tensor.name,
             mapped(loops, [&](const std::string& own) { return nest.span(own).range; })};
  for (auto inner = between.rbegin(); inner != between.rend(); ++inner)
    tile = over_all_tiles(tile, **inner);
  const std::vector<Range> whole =
      mapped(loops, [&](const std::string& own) { return statement.range(own); });
  const Tensor buffer{
      kernel.names.fresh(tensor.name + "_promoted"), tensor.type, tensor.c_type,
      buffer_for(tile, whole, Facts(kernel, around)).part.value_or(tensor.dimensions)};
  kernel.tensors[buffer.name] = buffer;
  Intervals ranges;
  for (const std::string& own : loops) ranges.emplace(own, tile.ranges[ranges.size()]);
  // An array of a C region need exist only where the source touches it.
  const isl::set touched = kernel.is_function
                               ? poly::always()
                               : poly::exists(statement.domain, without(statement.loops, loops));
  const auto copies = [&](const char* what, const Tensor& from, const Tensor& to) {
    return restrict_to(kernel, around,
                       copy_over(loops, whole, what + buffer.name, touched, from, to), ranges)
        .nodes;
  };
  const std::vector<Node> before = copies("fill ", tensor, buffer);
  const std::vector<Node> after = copies("drain ", buffer, tensor);
  replace_op(kernel, op, redirected(nest, result, buffer.name));
  user.block->buffers.push_back({buffer.name});
  insert_nodes(*user.block, user.index + 1, after);
  insert_nodes(*user.block, user.index, before);
}

}  // namespace tilewright::transform
