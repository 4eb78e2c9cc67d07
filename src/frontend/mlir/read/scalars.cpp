// The ops of the `arith`, `math` and `affine` dialects.
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include "frontend/mlir/read/numbers.h"
#include "frontend/mlir/read/reader.h"

namespace tilewright::from_mlir {
namespace {

std::string predicate_of(mlir::Operation* op) {
  if (auto own = llvm::dyn_cast<mlir::arith::CmpFOp>(op))
    return stringifyEnum(own.getPredicate()).str();
  if (auto own = llvm::dyn_cast<mlir::arith::CmpIOp>(op))
    return stringifyEnum(own.getPredicate()).str();
  return "";
}

// On numbers that are not negative, these mean the same. Only the signed ones give sizes.
void drop_unsigned(Application& own) {
  if (own.predicate.starts_with('u')) own.predicate.front() = 's';
  if (own.op.ends_with("ui") && own.op != "arith.index_castui") own.op[own.op.size() - 2] = 's';
}

}  // namespace

Value Reader::compared(const std::string& op, const Value& left, const Value& right) const {
  const auto sides = graph::indices_of({left, right});
  if (sides && !graph::may_wrap(sides->front() - sides->back()) &&
      (op.starts_with('<') || op.starts_with('>'))) {
    const Index lead =
        op.starts_with('<') ? sides->back() - sides->front() : sides->front() - sides->back();
    const Index margin = lead - (op.size() == 1 ? 1 : 0);
    if (graph_.is_natural(margin) || graph_.is_natural(-1 - margin))
      return graph::integer(graph::kTruth, graph_.is_natural(margin) ? 1 : 0);
  }
  return graph::binary(op, left, right);
}

Value Reader::value_of(mlir::AffineExpr expression, const Values& operands, unsigned dimensions) {
  using Kind = mlir::AffineExprKind;
  if (const auto own = llvm::dyn_cast<mlir::AffineConstantExpr>(expression))
    return graph::index_value(own.getValue());
  if (const auto own = llvm::dyn_cast<mlir::AffineDimExpr>(expression))
    return operands.at(own.getPosition());
  if (const auto own = llvm::dyn_cast<mlir::AffineSymbolExpr>(expression)) {
    if (dimensions + own.getPosition() >= operands.size())
      refuse(op_, " with symbols in its indexing maps");
    return operands[dimensions + own.getPosition()];
  }
  const auto pair = llvm::cast<mlir::AffineBinaryOpExpr>(expression);
  const Value left = value_of(pair.getLHS(), operands, dimensions);
  const Value right = value_of(pair.getRHS(), operands, dimensions);
  const Kind kind = expression.getKind();
  const auto sides = graph::indices_of({left, right});
  if (sides && kind == Kind::Add) return graph::index_value(sides->front() + sides->back());
  if (sides && kind == Kind::Mul) return graph::index_value(sides->front() * sides->back());
  if (kind == Kind::Add || kind == Kind::Mul)
    return graph::binary(kind == Kind::Add ? "+" : "*", left, right);
  // An affine divisor is positive.
  if (sides) {
    const Index::Kind own = kind == Kind::Mod        ? Index::Kind::Mod
                            : kind == Kind::FloorDiv ? Index::Kind::FloorDiv
                                                     : Index::Kind::CeilDiv;
    return graph::index_value(Index::apply(own, sides->front(), sides->back()));
  }
  return graph::call(kind == Kind::Mod        ? "floor_mod"
                     : kind == Kind::FloorDiv ? "floor_div"
                                              : "ceil_div",
                     {left, right});
}

Values Reader::values_of(mlir::AffineMap map, const Values& operands) {
  return mapped(map.getResults(),
                [&](mlir::AffineExpr own) { return value_of(own, operands, map.getNumDims()); });
}

bool Reader::read_affine(mlir::Operation* op) {
  namespace affine = mlir::affine;
  const auto scalars = [&](llvm::ArrayRef<mlir::OpFoldResult> all) {
    return mapped(all, [&](mlir::OpFoldResult own) { return scalar_of(own); });
  };
  if (llvm::isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op)) {
    const Values all = values_of(op->getAttrOfType<mlir::AffineMapAttr>("map").getValue(),
                                 scalars_of(op->getOperands()));
    Value result = all.at(0);
    for (const Value& own : llvm::drop_begin(all))
      result = graph::call(llvm::isa<affine::AffineMinOp>(op) ? "min" : "max", {result, own});
    bind(op->getResult(0), result);
  } else if (auto own = llvm::dyn_cast<affine::AffineLinearizeIndexOp>(op)) {
    const Values digits = scalars_of(own.getMultiIndex());
    const Values bases = scalars(own.getEffectiveBasis());
    Value sum = digits.at(0);
    for (const auto& [base, digit] : llvm::zip(bases, llvm::drop_begin(digits)))
      sum = graph::binary("+", graph::binary("*", sum, base), digit);
    bind(own.getResult(), sum);
  } else if (auto own = llvm::dyn_cast<affine::AffineDelinearizeIndexOp>(op)) {
    const Values bases = scalars(own.getEffectiveBasis());
    Value rest = scalar_of(own.getLinearIndex());
    for (size_t place = bases.size(); place > 0; --place) {
      bind(op->getResult(place), settled(graph::call("floor_mod", {rest, bases[place - 1]})));
      rest = settled(graph::call("floor_div", {rest, bases[place - 1]}));
    }
    bind(op->getResult(0), rest);
  } else {
    return false;
  }
  return true;
}

bool Reader::read_scalar(mlir::Operation* op) {
  if (op->getName().getStringRef() == "ub.poison" &&
      op->getResult(0).getType().isIntOrIndexOrFloat()) {
    bind(op->getResult(0), graph::integer(element_type(op->getResult(0).getType()), 0));
    return true;
  }
  if (auto own = llvm::dyn_cast<mlir::arith::ConstantOp>(op)) {
    element_type(own.getType());
    const Value number = number_of(own.getValue());
    bind(own.getResult(), number ? Binding(number) : in_cell(constant(own.getValue())));
    return true;
  }
  const llvm::StringRef dialect = op->getName().getDialectNamespace();
  if ((dialect != "arith" && dialect != "math" && dialect != "builtin") ||
      op->getNumOperands() == 0 || op->getNumResults() == 0 || op->hasAttr("roundingmode") ||
      llvm::any_of(op->getOperandTypes(),
                   [](mlir::Type own) { return llvm::isa<mlir::BaseMemRefType>(own); }))
    return false;

  const mlir::Type given = op->getOperand(0).getType();
  const mlir::Type wanted = op->getResult(0).getType();
  if (dialect == "builtin" &&
      (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
       llvm::isa<mlir::BaseMemRefType>(wanted) ||
       llvm::isa<mlir::ShapedType>(wanted) != llvm::isa<mlir::ShapedType>(given)))
    return false;

  // These ops also take whole tensors.
  const Bindings operands = bindings_of(op->getOperands());
  std::optional<Iterators> iterators;
  Application application{op->getName().getStringRef().str(),
                          element_type(op->getResult(0).getType()),
                          element_type(op->getOperand(0).getType()),
                          {},
                          predicate_of(op)};
  for (const Binding& own : operands) {
    const View* view = std::get_if<View>(&own);
    if (view == nullptr) {
      application.operands.push_back(std::get<Value>(own));
      continue;
    }
    const Iterators all = iterators.emplace(iterators.value_or(graph::iterators_over(view->shape)));
    for (const auto& [iterator, extent] : llvm::zip(all, view->shape))
      require_equal(iterator.extent, extent);
    application.operands.push_back(element(*view, graph::variables_of(all)));
  }
  const auto sizes = graph::indices_of(application.operands);
  if (sizes && std::ranges::all_of(*sizes, [&](const Index& own) {
        return graph_.is_natural(own) && !graph::may_wrap(own);
      }))
    drop_unsigned(application);
  const Values results = apply(application);
  for (size_t place = 0; place < results.size(); ++place) {
    Value result = settled(results[place]);
    if (result->kind == graph::Kind::Operator && result->type == graph::kTruth &&
        result->operands.size() == 2)
      result = compared(result->name, result->operands[0], result->operands[1]);
    const mlir::Value bound = op->getResult(place);
    bind(bound,
         iterators ? Binding(define(element_type(bound.getType()), *iterators, result)) : result);
  }
  return !results.empty();
}

}  // namespace tilewright::from_mlir
