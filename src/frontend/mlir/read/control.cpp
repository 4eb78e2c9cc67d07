// Calls, conditions and assertions.
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include "frontend/mlir/read/reader.h"

namespace tilewright::from_mlir {
namespace {

mlir::Value base_of(mlir::OpResult result);

// The tensor from outside `op` that `value` is, apart from single elements. Null for none.
mlir::Value base_within(mlir::Operation* op, mlir::Value value) {
  while (value && op->isAncestor(value.getParentRegion()->getParentOp())) {
    auto insert = value.getDefiningOp<mlir::tensor::InsertOp>();
    if (!insert && !value.getDefiningOp<mlir::scf::IfOp>()) return nullptr;
    value = insert ? insert.getDest() : base_of(llvm::cast<mlir::OpResult>(value));
  }
  return value;
}

// The same for both branches of an `scf.if`.
mlir::Value base_of(mlir::OpResult result) {
  auto choice = llvm::cast<mlir::scf::IfOp>(result.getOwner());
  const mlir::Value base =
      base_within(choice, choice.thenYield().getOperand(result.getResultNumber()));
  return base == base_within(choice, choice.elseYield().getOperand(result.getResultNumber()))
             ? base
             : nullptr;
}

// True for an op that a test on data cannot turn into a choice between values.
bool defies_guard(mlir::Operation* op) {
  if (!llvm::isa<mlir::scf::IfOp>(op))
    return llvm::isa<mlir::func::CallOp>(op) ||
           (is_beyond_scalars(op) &&
            !llvm::isa<mlir::memref::StoreOp, mlir::tensor::InsertOp, mlir::scf::YieldOp>(op));
  llvm::DenseSet<mlir::Value> bases;
  return llvm::any_of(op->getResults(), [&](mlir::OpResult own) {
    return llvm::isa<mlir::ShapedType>(own.getType()) &&
           (!llvm::isa<mlir::TensorType>(own.getType()) || !base_of(own) ||
            !bases.insert(base_of(own)).second);
  });
}

// No divisor is below 1, as it might be in the branch that is not taken.
Index with_safe_divisors(const Index& index) {
  Index sum = index.offset();
  for (const Index::Term& term : index.terms()) {
    Index product = term.coefficient;
    for (const auto& factor : term.factors) {
      const std::vector<Index> sides = mapped(factor->operands, with_safe_divisors);
      const bool divides = factor->kind == Index::Kind::FloorDiv ||
                           factor->kind == Index::Kind::CeilDiv || factor->kind == Index::Kind::Mod;
      product = product * (sides.empty() ? Index(Index::Term{1, {factor}})
                                         : Index::apply(factor->kind, sides[0],
                                                        divides ? max(sides[1], 1) : sides[1]));
    }
    sum = sum + product;
  }
  return sum;
}

}  // namespace

bool contains_op(mlir::Operation* op, llvm::function_ref<bool(mlir::Operation*)> test) {
  const auto visit = [&](mlir::Operation* inner) {
    return test(inner) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return op->walk(visit).wasInterrupted();
}

bool is_beyond_scalars(mlir::Operation* op) {
  const auto is_shaped = [](mlir::Type own) { return llvm::isa<mlir::ShapedType>(own); };
  const bool writes = op->getNumResults() == 0 && llvm::any_of(op->getOperandTypes(), is_shaped);
  return writes || llvm::isa<mlir::LoopLikeOpInterface>(op) ||
         llvm::any_of(op->getResultTypes(), is_shaped);
}

bool Reader::read_control(mlir::Operation* op) {
  if (auto call = llvm::dyn_cast<mlir::func::CallOp>(op)) {
    read_call(call);
  } else if (auto test = llvm::dyn_cast<mlir::cf::AssertOp>(op)) {
    add_assertion(scalar_of(test.getArg()), test.getMsg().str());
  } else if (llvm::isa<mlir::scf::IfOp>(op)) {
    read_if(op);
  } else if (llvm::isa<mlir::scf::ForOp, mlir::scf::ForallOp>(op)) {
    if (body_) refuse(op, " inside scalar code");
    read_loops(op);
  } else if (llvm::isa<mlir::scf::ExecuteRegionOp>(op)) {
    bind(op->getResults(), read(op->getRegion(0), {}));
  } else {
    return false;
  }
  return true;
}

void Reader::read_call(mlir::func::CallOp call) {
  constexpr size_t kDeepest = 32;
  auto callee =
      mlir::SymbolTable::lookupNearestSymbolFrom<mlir::func::FuncOp>(call, call.getCalleeAttr());
  const std::string name = call.getCallee().str();
  if (callee.isExternal()) refuse(call, fmt::format(" of '{}', which has no body here,", name));
  if (contains(callers_, callee.getOperation())) fail("'{}' calls itself", name);
  if (callers_.size() == kDeepest) fail("calls nest deeper than {}", kDeepest);
  callers_.push_back(callee);
  bind(call.getResults(), read(callee.getBody(), bindings_of(call.getOperands())));
  callers_.pop_back();
}

void Reader::read_if(mlir::Operation* op) {
  const Value condition = scalar_of(op->getOperand(0));
  if (const auto truth = graph::constant_of(condition)) {
    mlir::Region& taken = op->getRegion(truth->integer != 0 ? 0 : 1);
    if (!taken.empty()) bind(op->getResults(), read(taken, {}));
    return;
  }
  const bool stores = contains_op(op, is_beyond_scalars);
  if (!stores || !contains_op(op, defies_guard)) return read_guarded(op, condition, stores);
  const auto holds = as_index(condition, Need::Size);
  if (!holds)
    refuse(op,
           " around loops or ops on tensors or memrefs, with a condition that comes from data,");
  read_branches(op, *holds);
}

// Scalar code becomes a choice between values, and so does a store.
void Reader::read_guarded(mlir::Operation* op, const Value& condition, bool stores) {
  const Value outer = guard_;
  const auto branch = [&](unsigned number, const Value& holds) {
    guard_ = outer ? graph::binary("&&", outer, holds) : holds;
    mlir::Region& region = op->getRegion(number);
    if (region.empty()) return Bindings{};
    if (stores) return read(region, {});
    return mapped(read_body(region, body_.value_or(Iterators{}), {}),
                  [](const Value& own) { return Binding(own); });
  };
  const Bindings if_true = branch(0, condition);
  // Where the condition fails, that branch has left its tensors as they were. So the other goes on
  // from those.
  std::vector<std::pair<mlir::Value, Binding>> bases;
  for (const mlir::OpResult result : op->getResults()) {
    if (!llvm::isa<mlir::ShapedType>(result.getType())) continue;
    bases.emplace_back(base_of(result), binding_of(base_of(result)));
    bind(base_of(result), if_true[result.getResultNumber()]);
  }
  const Bindings if_false = branch(1, graph::unary("!", condition));
  for (const auto& [base, before] : bases) bind(base, before);
  guard_ = outer;
  for (unsigned place = 0; place < op->getNumResults(); ++place) {
    if (std::holds_alternative<View>(if_false[place])) {
      bind(op->getResult(place), if_false[place]);
      continue;
    }
    const Value chosen =
        graph::branch(condition, std::get<Value>(if_true[place]), std::get<Value>(if_false[place]));
    const bool loads = !graph::nodes_of(chosen, graph::Kind::Load).empty();
    bind(op->getResult(place), !body_ && loads ? snapshot(chosen) : chosen);
  }
}

// Each branch is a loop of one iteration or none. A first reading finds the shapes of its results.
void Reader::read_branches(mlir::Operation* op, const Index& holds) {
  if (body_) refuse(op, " around ops on tensors or memrefs, inside scalar code,");
  const auto results_of = [&](unsigned branch) {
    mlir::Region& region = op->getRegion(branch);
    const Bindings all = region.empty() ? Bindings{} : read(region, {});
    return mapped(all, [&](const Binding& own) {
      if (const View* view = std::get_if<View>(&own); view != nullptr && view->cell)
        refuse(op, " that yields a memref");
      return whole(own);
    });
  };
  const Names cells = cells_;
  const size_t definitions = block_->size();
  std::array<Names, 2> found;
  for (unsigned branch = 0; branch < found.size() && op->getNumResults() != 0; ++branch)
    repeat(1, [&](const Index&) { found.at(branch) = results_of(branch); });
  cells_ = cells;
  block_->resize(definitions);
  for (const auto& [first, second] : llvm::zip(found[0], found[1])) {
    graph::Tensor either = graph_.tensors.at(first);
    for (const auto& [own, other] : llvm::zip(either.shape, graph_.tensors.at(second).shape))
      own = with_safe_divisors(other + (own - other) * holds);
    cells_.push_back(filled(either.type, either.shape, graph::integer(either.type, 0)).tensor);
  }
  for (unsigned branch = 0; branch < found.size(); ++branch) {
    repeat(branch == 0 ? holds : 1 - holds, [&](const Index&) {
      const Names results = results_of(branch);
      std::ranges::copy(results, cells_.begin() + std::ssize(cells));
    });
  }
  for (const mlir::OpResult result : op->getResults()) {
    const std::string& tensor = cells_[cells.size() + result.getResultNumber()];
    const View view = View::of(tensor, graph_.tensors.at(tensor).shape);
    bind(result, llvm::isa<mlir::ShapedType>(result.getType()) ? Binding(view)
                                                               : graph_.element(tensor, {}));
  }
  cells_.resize(cells.size());
}

void Reader::add_assertion(Value condition, const std::string& message) {
  if (guard_) condition = graph::binary("||", graph::unary("!", guard_), condition);
  if (graph::constant_of(condition).value_or(graph::Number{}).integer != 0) return;
  if (!graph::nodes_of(condition, graph::Kind::Running).empty())
    refuse(op_, " on the value of an 'outs' operand");
  block_->push_back({.form = graph::Form::Assertion,
                     .location = source_.locate(op_->getLoc()),
                     .iterators = body_.value_or(Iterators{}),
                     .value = condition,
                     .text = message});
}

}  // namespace tilewright::from_mlir
