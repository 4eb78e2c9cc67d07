#include "support/error.h"
#include "transform/boxes.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The one dimension of `tensor` whose subscripts use `loop`.
size_t dimension_along(const std::vector<Access>& accesses, const std::string& loop) {
  std::vector<size_t> found;
  for (const Access& access : accesses) {
    for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension) {
      if (access.subscripts[dimension].uses(loop)) add_once(found, dimension);
    }
  }
  if (found.size() != 1)
    refuse(Reason::Form, "'{}' must run through exactly one dimension of '{}'", loop,
           accesses.front().tensor);
  return found.front();
}

class Stage {
 public:
  Stage(Kernel& kernel, const Nest& nest, const std::string& tensor, const std::string& along,
        int vector_bytes)
      : nest_(nest), tensor_(kernel.tensors.at(tensor)) {
    std::vector<Access> accesses = nest.reads();
    append(accesses, nest.writes());
    std::erase_if(accesses, [&](const Access& access) { return access.tensor != tensor; });
    if (tensor_.has_vector_padding) refuse(Reason::Form, "'{}' is a packed buffer already", tensor);
    contiguous_ = dimension_along(accesses, along);
    lanes_ = vector_bytes / tensor_.type.bytes();
    name_ = kernel.names.fresh(tensor + "_staged");
    while (loops_.size() < tensor_.dimensions.size())
      loops_.push_back(kernel.names.fresh(fmt::format("{}_{}", tensor, loops_.size())));
  }

  Tensor buffer(const Facts& facts) const {
    std::vector<Slice> slices = nest_.operands();
    for (const Slice& slice : nest_.results()) include(slices, slice);
    const Slice held = slice_of(slices, tensor_.name).value_or(Slice{});
    std::vector<Tensor::Dimension> dimensions =
        reordered(buffer_for(held, touched_box(nest_.statements(), tensor_), facts)
                      .part.value_or(tensor_.dimensions));
    dimensions.back().extent = ceil_div(dimensions.back().extent, lanes_) * lanes_;
    return {name_, tensor_.type, tensor_.c_type, dimensions};
  }

  OpPtr redirected() const {
    Nest::Parts parts = nest_.parts();
    for (Statement& statement : parts.statements) {
      append(statement.origin.copied_reads,
             filtered(expr::loads(statement.value),
                      [&](const Access& load) { return load.tensor == tensor_.name; }));
      if (statement.target.tensor == tensor_.name) {
        statement.origin.copied_writes.push_back(statement.target);
        statement.target = staged(statement.target);
      }
      statement.value = expr::with_accesses(statement.value, [&](const Access& access) {
        return access.tensor == tensor_.name ? staged(access) : access;
      });
    }
    return Nest::make(parts);
  }

  // The elements that the tile reads before it writes them, or else those that it writes.
  isl::set elements(bool incoming) const {
    const std::vector<poly::Reference> references = nest_.references();
    if (incoming && contains(mapped(references, &poly::Reference::tensor), tensor_.name))
      return poly::to_condition(poly::incoming_elements(references, tensor_.name), loops_);
    isl::set all = poly::never();
    for (const Statement& statement : nest_.statements()) {
      for (const Access& access :
           incoming ? expr::loads(statement.value) : std::vector{statement.target}) {
        if (access.tensor != tensor_.name) continue;
        const isl::set own = Statement::elements(access, nest_.instances(statement));
        all = all.unite(poly::to_condition(poly::exists(own, statement.loops), loops_));
      }
    }
    return all;
  }

  // A nest for each convex piece, since a box can be copied in vectors.
  std::vector<Node> copies(bool incoming, const Facts& facts) const {
    const isl::set all = elements(incoming);
    const isl::set known = facts.about(poly::variables_of(all)).intersect(nest_.box_facts());
    const isl::set simple = all.intersect(known).coalesce().gist(known).coalesce();
    std::vector<Node> nodes;
    isl::manage(isl_set_make_disjoint(simple.copy())).foreach_basic_set([&](const isl::set& piece) {
      if (!piece.is_disjoint(known)) nodes.push_back({copy(incoming, piece)});
    });
    return nodes;
  }

 private:
  template <typename Item>
  std::vector<Item> reordered(std::vector<Item> items) const {
    items.push_back(items[contiguous_]);
    items.erase(items.begin() + static_cast<ptrdiff_t>(contiguous_));
    return items;
  }

  Access staged(const Access& access) const { return {name_, reordered(access.subscripts)}; }

  OpPtr copy(bool incoming, const isl::set& elements) const {
    const Access own{tensor_.name, mapped(loops_, Index::variable)};
    const std::vector<Range> box = touched_box(nest_.statements(), tensor_);
    Statement statement{.name = (incoming ? "fill " : "drain ") + name_,
                        .location = nest_.statements().front().location,
                        .loops = loops_,
                        .ranks = std::vector<int>(loops_.size() + 1),
                        .domain = poly::always(),
                        .target = incoming ? staged(own) : own,
                        .value = expr::load(tensor_.type, incoming ? own : staged(own)),
                        .part = elements};
    for (size_t dimension = 0; dimension < box.size(); ++dimension)
      statement.domain =
          statement.domain.intersect(inside(own.subscripts[dimension], box[dimension]));
    return Nest::make({.statements = {statement},
                       .registers = {.vectorized = incoming ? loops_[contiguous_] : loops_.back(),
                                     .lanes = lanes_,
                                     .is_loop = contiguous_ + 1 == loops_.size()}});
  }

  const Nest& nest_;
  Tensor tensor_;
  size_t contiguous_ = 0;
  int lanes_ = 0;
  std::string name_;
  Names loops_;  // Those of the copies, one for each dimension.
};

}  // namespace

void stage(Kernel& kernel, const OpPtr& op, const std::string& tensor, const std::string& along,
           int vector_bytes) {
  const Nest& nest = as_nest(op);
  if (nest.registers().is_set())
    refuse(Reason::Form, "stage must come before unroll and vectorize");
  if (!touches({op}, tensor)) refuse(Reason::Form, "this op does not touch '{}'", tensor);
  require_unconditional(nest, tensor);
  if (kernel.tensors.at(tensor).table_levels != 0)
    refuse(Reason::Form, "the rows of '{}' lie in a table", tensor);
  const Site site = find_op(kernel, op);
  const Facts facts(kernel, site.enclosing);
  const Stage stage(kernel, nest, tensor, along, vector_bytes);
  const Tensor buffer = stage.buffer(facts);
  kernel.tensors[buffer.name] = buffer;
  site.block().buffers.push_back({buffer.name});

  const auto [block, index] = site.levels.back();
  insert_nodes(*block, index + 1, stage.copies(false, facts));
  insert_nodes(*block, index, stage.copies(true, facts));
  replace_op(kernel, op, stage.redirected());
}

}  // namespace tilewright::transform
