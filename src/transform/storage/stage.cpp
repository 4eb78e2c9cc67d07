#include "ir/core/intervals.h"
#include "support/error.h"
#include "target/hardware.h"
#include "transform/boxes.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The order of a staged copy, in which a step of one loop moves only the last subscript.
class Layout {
 public:
  Layout(const std::vector<Access>& accesses, const std::string& loop) {
    std::vector<std::vector<Index>> motions;
    std::vector<size_t> moving;
    for (const Access& access : accesses) {
      if (!access.uses(loop)) continue;
      add_once(motions,
               mapped(access.subscripts, [&](const Index& own) { return own.step(loop); }));
      for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension) {
        if (access.subscripts[dimension].uses(loop)) add_once(moving, dimension);
      }
    }
    slopes_.resize(accesses.front().subscripts.size());
    const auto leads = [&](size_t own) { return motions[0][own] == 1 || motions[0][own] == -1; };
    const bool is_diagonal =
        moving.size() > 1 && motions.size() == 1 && std::ranges::any_of(moving, leads) &&
        std::ranges::all_of(motions[0],
                            [](const Index& own) { return own.constant().has_value(); });
    if (moving.size() != 1 && !is_diagonal)
      refuse(Reason::Form, "'{}' must run through one dimension of '{}', or along one diagonal",
             loop, accesses.front().tensor);
    contiguous_ = is_diagonal ? *std::ranges::find_if(moving, leads) : moving.front();
    for (const size_t own : moving) {
      if (own != contiguous_) slopes_[own] = motions[0][own] * motions[0][contiguous_];
    }
  }

  size_t contiguous() const { return contiguous_; }
  bool is_diagonal() const {
    return std::ranges::any_of(slopes_, [](const Index& own) { return own != 0; });
  }

  template <typename Item>
  std::vector<Item> reordered(std::vector<Item> items) const {
    items.push_back(items[contiguous_]);
    items.erase(items.begin() + static_cast<ptrdiff_t>(contiguous_));
    return items;
  }

  std::vector<Index> straightened(std::vector<Index> subscripts) const {
    for (size_t own = 0; own < subscripts.size(); ++own)
      subscripts[own] = subscripts[own] - slopes_[own] * subscripts[contiguous_];
    return subscripts;
  }

  /// A box around a straightened box.
  std::vector<Range> straightened(std::vector<Range> box) const {
    for (size_t own = 0; own < box.size(); ++own) {
      const Range lead = box[contiguous_];
      const Range shift = values_of(Index::variable("#lead") * slopes_[own], {{"#lead", lead}});
      box[own] = {box[own].begin - shift.end + 1, box[own].end - shift.begin};
    }
    return box;
  }

 private:
  size_t contiguous_ = 0;
  std::vector<Index> slopes_;  // How far each other subscript moves with the contiguous one.
};

std::vector<Access> accesses_to(const Nest& nest, const std::string& tensor) {
  std::vector<Access> accesses = nest.reads();
  append(accesses, nest.writes());
  return filtered(accesses, [&](const Access& access) { return access.tensor == tensor; });
}

class Stage {
 public:
  Stage(Kernel& kernel, const Nest& nest, const std::string& tensor, const std::string& along,
        int vector_bytes)
      : nest_(nest), tensor_(kernel.tensors.at(tensor)), layout_(accesses_to(nest, tensor), along) {
    if (tensor_.has_vector_padding) refuse(Reason::Form, "'{}' is a packed buffer already", tensor);

    lanes_ = vector_bytes / tensor_.type.bytes();
    name_ = kernel.names.fresh(tensor + "_staged");
    while (loops_.size() < tensor_.dimensions.size())
      loops_.push_back(kernel.names.fresh(fmt::format("{}_{}", tensor, loops_.size())));
  }

  Tensor buffer(const Facts& facts) const {
    std::vector<Tensor::Dimension> dimensions = layout_.reordered(
        buffer_for(held(facts), layout_.straightened(touched_box(nest_.statements(), tensor_)),
                   facts)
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
    // A stencil in place reads all that it writes, and isl would take long to see that.
    if (incoming && contains(mapped(references, &poly::Reference::tensor), tensor_.name) &&
        !std::ranges::all_of(nest_.statements(), &Statement::is_update))
      return poly::to_condition(poly::incoming_elements(references, tensor_.name), loops_);
    return touched(incoming);
  }

  isl::set touched(bool by_reads) const {
    isl::set all = poly::never();
    for (const Statement& statement : nest_.statements()) {
      for (const Access& access :
           by_reads ? expr::loads(statement.value) : std::vector{statement.target}) {
        if (access.tensor != tensor_.name) continue;
        const isl::set own = Statement::elements(access, nest_.instances(statement));
        all = all.unite(poly::to_condition(poly::exists(own, statement.loops), loops_)).coalesce();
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
  // Intervals are quick, but on a skewed tile they may span a whole row.
  Slice held(const Facts& facts) const {
    std::vector<Slice> slices = nest_.operands();
    for (const Slice& slice : nest_.results()) include(slices, slice);
    Slice held = slice_of(slices, tensor_.name).value_or(Slice{});
    held.ranges = layout_.straightened(held.ranges);
    if (nest_.is_rectangular() || !nest_.has_affine_box()) return held;
    const isl::set all = touched(true).unite(touched(false));
    const isl::set known = facts.about(poly::variables_of(all)).intersect(nest_.box_facts());
    const isl::set hull = all.intersect(known).unshifted_simple_hull();
    held.ranges = mapped(layout_.straightened(mapped(loops_, Index::variable)),
                         [&](const Index& own) { return bounds_of(own, hull, loops_); });
    return held;
  }

  Access staged(const Access& access) const {
    return {name_, layout_.reordered(layout_.straightened(access.subscripts))};
  }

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
    if (layout_.is_diagonal()) return Nest::make({.statements = {statement}});
    const size_t contiguous = layout_.contiguous();
    RegisterBlock registers{.vectorized = incoming ? loops_[contiguous] : loops_.back(),
                            .lanes = lanes_,
                            .is_loop = contiguous + 1 == loops_.size()};
    // A panel's rows are too short for the hardware to see a stream.
    if (registers.is_loop && contiguous > 0)
      registers.prefetches = {{tensor_.name, loops_[contiguous - 1], kStreams}};
    return Nest::make({.statements = {statement}, .registers = registers});
  }

  const Nest& nest_;
  Tensor tensor_;
  Layout layout_;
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
