// Loops, and the tensors that they carry.
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include "frontend/mlir/read/reader.h"
#include "ir/core/affine.h"
#include "support/text.h"

namespace tilewright::from_mlir {
namespace {

// True for an op that is too much to have in several copies of a loop.
bool is_large(mlir::Operation* op) {
  return llvm::isa<mlir::func::CallOp>(op) ||
         (is_beyond_scalars(op) && !llvm::isa<mlir::memref::StoreOp, mlir::tensor::InsertOp>(op) &&
          !llvm::isa<mlir::scf::SCFDialect>(op->getDialect()));
}

// The values of `counter` at which a subscript that moves by `step` lies in its tensor.
Range where_inside(const Index& subscript, const Index& extent, const std::string& counter,
                   int64_t step) {
  const Index first = subscript.substitute({{counter, 0}});
  const Index before = step > 0 ? first : extent - 1 - first;
  return {ceil_div(0 - before, std::abs(step)), ceil_div(extent - before, std::abs(step))};
}

// The names and numbers in the value's text, once these counters are replaced.
size_t terms_in(const Value& value, const IndexValues& counters) {
  constexpr size_t kFarTooMany = 1'000'000;
  std::map<Value, size_t> terms;
  for (const Value& node : graph::nodes_of(value)) {
    size_t count = 1 + identifiers_in(node->index.substitute(counters).text()).size();
    for (const Value& operand : node->operands) count += terms.at(operand);
    terms[node] = std::min(count, kFarTooMany);
  }
  return terms.at(value);
}

// Each use of the counter spells where its piece starts, and a statement may have only so many
// terms.
bool has_room_for(graph::Block& body, const IndexValues& counters) {
  constexpr size_t kMostTerms = 900;
  bool has_room = true;
  graph::for_each_definition(body, [&](const Definition& own) {
    size_t terms = own.value ? terms_in(own.value, counters) : 0;
    for (const Value& subscript : own.subscripts) terms += 2 * terms_in(subscript, counters);
    has_room = has_room && terms <= kMostTerms;
  });
  return has_room;
}

}  // namespace

// The iterations of an `scf.forall` may run in any order, and so in this one.
void Reader::read_loops(mlir::Operation* op) {
  auto loop = llvm::cast<mlir::LoopLikeOpInterface>(op);
  auto forall = llvm::dyn_cast<mlir::scf::ForallOp>(op);
  const llvm::SmallVector<mlir::OpFoldResult> none;
  const Shape begins = sizes_of(loop.getLoopLowerBounds().value_or(none));
  const Shape ends = sizes_of(loop.getLoopUpperBounds().value_or(none));
  const Shape steps = sizes_of(loop.getLoopSteps().value_or(none));
  if (op->hasAttr("unsignedCmp") && !(graph_.is_natural(begins[0]) && graph_.is_natural(ends[0])))
    refuse(op, " with unsigned bounds");
  const size_t first_cell = cells_.size();
  const Bindings initial = bindings_of(loop.getInits());
  for (const Binding& own : initial) {
    const View* view = std::get_if<View>(&own);
    if (view != nullptr && view->cell)
      refuse(op, " that passes a memref from one iteration to the next");
    cells_.push_back(whole(own));
  }
  const auto carried = [&](size_t place) -> Binding {
    const std::string& tensor = cells_[first_cell + place];
    if (std::holds_alternative<Value>(initial[place])) return graph_.element(tensor, {});
    return View::of(tensor, graph_.tensors.at(tensor).shape);
  };
  const auto iteration = [&](Bindings arguments) {
    for (size_t place = 0; place < initial.size(); ++place) arguments.push_back(carried(place));
    const Bindings yielded = read(op->getRegion(0), arguments);
    for (size_t place = 0; place < yielded.size(); ++place)
      cells_[first_cell + place] = whole(yielded[place]);
    if (!forall) return;
    for (mlir::Operation& yield : forall.getTerminator().getYieldingOps()) {
      auto insert = llvm::dyn_cast<mlir::tensor::ParallelInsertSliceOp>(yield);
      if (!insert) refuse(&yield);
      const size_t place =
          llvm::cast<mlir::BlockArgument>(insert.getDest()).getArgNumber() - ends.size();
      cells_[first_cell + place] =
          insert_slice(insert, view_of(insert.getSource()), std::get<View>(carried(place))).tensor;
    }
  };
  const std::function<void(const Bindings&)> nest = [&](const Bindings& counters) {
    const size_t level = counters.size();
    if (level == ends.size()) return iteration(counters);
    const Index trips = ceil_div(ends[level] - begins[level], steps[level]);
    const auto body = [&](const Index& counter) {
      Bindings inner = counters;
      inner.emplace_back(
          graph::converted(element_type(op->getRegion(0).getArgument(level).getType()),
                           graph::index_value(begins[level] + counter * steps[level])));
      nest(inner);
    };
    if (may_split_loops_ && is_affine(trips) && !contains_op(op, is_large))
      return repeat_in_pieces(trips, body);
    repeat(trips, body);
  };
  nest({});
  for (unsigned place = 0; place < op->getNumResults(); ++place)
    bind(op->getResult(place), carried(place));
  cells_.resize(first_cell);
}

// It carries every cell. Those that do not change are left out later.
void Reader::repeat(const Index& trips, const std::function<void(const Index&)>& body) {
  constexpr size_t kDeepest = 8;
  if (counters_.size() == kDeepest) fail("loops nest deeper than {}", kDeepest);
  Definition loop{graph::Form::Loop, source_.locate(op_->getLoc())};
  loop.iterators = {{fmt::format("n{}", graph_.counts["n"]++), trips}};
  const auto like = [&](const std::string& tensor) {
    return graph_.add("t", {graph_.tensors.at(tensor).type, graph_.tensors.at(tensor).shape});
  };
  for (std::string& cell : cells_) {
    loop.carried.push_back({cell, like(cell)});
    cell = loop.carried.back().inner;
  }
  graph::Block* const outer = std::exchange(block_, &loop.body);
  counters_[loop.iterators.front().name] = {0, trips};
  body(loop.iterators.front().variable());
  cells_.resize(loop.carried.size());
  for (size_t place = 0; place < cells_.size(); ++place) {
    graph::Carried& own = loop.carried[place];
    own.next = std::exchange(cells_[place], like(own.initial));
    own.result = cells_[place];
    for (const auto& [before, after] :
         llvm::zip(graph_.tensors.at(own.inner).shape, graph_.tensors.at(own.next).shape))
      require_equal(before, after);
  }
  counters_.erase(loop.iterators.front().name);
  block_ = outer;
  block_->push_back(std::move(loop));
}

// A store under a test may have a subscript that leaves its tensor, and then needs a scatter. So
// the iterations in which all such subscripts stay inside get a loop of their own. A first reading
// finds them.
void Reader::repeat_in_pieces(const Index& trips, const std::function<void(const Index&)>& body) {
  const Names cells = cells_;
  const size_t definitions = block_->size();
  std::string counter;
  may_split_loops_ = false;
  doubts_.clear();
  repeat(trips, [&](const Index& own) {
    counter = own.text();
    body(own);
  });
  may_split_loops_ = true;
  if (doubts_.empty()) return;

  Names around = keys_of(counters_);
  around.push_back(counter);
  std::vector<Subscript> settled;
  bool are_tested = true;
  Range inside{0, trips};
  for (const auto& [own, counters, is_tested] : std::exchange(doubts_, {})) {
    const Names inner = without(counters, around);
    const int64_t step = own.value.step(counter).constant().value_or(0);
    if (step == 0 || own.extent.uses(counter) || moves(own.value, inner) ||
        moves(own.extent, inner))
      continue;
    are_tested = are_tested && is_tested;
    if (contains(settled, own)) continue;
    settled.push_back(own);
    const Range range = where_inside(own.value, own.extent, counter, step);
    if (!graph_.is_natural(0 - range.begin)) inside.begin = max(inside.begin, range.begin);
    if (!graph_.is_natural(range.end - trips)) inside.end = min(inside.end, range.end);
  }
  const Index rest =
      graph_.is_natural(inside.extent()) ? inside.end : max(inside.begin, inside.end);
  if (!has_room_for(block_->back().body, {{counter, rest + Index::variable(counter)}})) return;
  cells_ = cells;
  block_->resize(definitions);
  if (settled.empty()) return repeat(trips, body);

  // Where one subscript decides the pieces and is tested, the others have nothing to store.
  const std::vector<Subscript> skipped =
      settled.size() == 1 && are_tested ? settled : std::vector<Subscript>{};
  const auto piece = [&](const Range& range, bool is_inside) {
    std::vector<Subscript>& known = is_inside ? known_inside_ : known_outside_;
    const size_t known_before = known.size();
    may_split_loops_ = is_inside;
    repeat(range.extent(), [&](const Index& own) {
      // In these terms, what holds in the whole loop is still seen to hold.
      counters_[own.text()] = {0 - range.begin, trips - range.begin};
      for (const auto& [value, extent] : is_inside ? settled : skipped)
        known.push_back({value.substitute({{counter, range.begin + own}}), extent});
      body(range.begin + own);
    });
    known.resize(known_before);
    may_split_loops_ = true;
  };
  if (inside.begin != 0) piece({0, min(inside.begin, trips)}, false);
  piece(inside, true);
  if (inside.end != trips) piece({rest, trips}, false);
}

}  // namespace tilewright::from_mlir
