// The ops of the `linalg` dialect that have indexing maps and a body.
#include <mlir/Dialect/Linalg/IR/Linalg.h>

#include "frontend/mlir/read/reader.h"
#include "ir/core/intervals.h"

namespace tilewright::from_mlir {

class StructuredReader {
 public:
  StructuredReader(Reader& reader, mlir::linalg::LinalgOp op) : reader_(reader), op_(op) {}

  void run() {
    read_extents();
    const size_t cells = reader_.cells_.size();
    for (mlir::OpOperand& operand : op_.getDpsInitsMutable())
      outputs_.push_back({reader_.view_of(operand.get()), op_.getMatchingIndexingMap(&operand)});
    Payload payload{.iterators = all_};
    for (const Reader::Binding& own : reader_.bindings_of(op_->getOperands())) {
      const View* view = std::get_if<View>(&own);
      payload.operands.push_back(view == nullptr ? "" : reader_.tensor_of(*view));
    }
    for (const auto& [own, kind] : llvm::zip(all_, op_.getIteratorTypesArray())) {
      if (kind == mlir::utils::IteratorType::reduction) payload.reductions.push_back(own.name);
    }
    read(graph::variables_of(all_), all_);
    for (size_t place = 0; place < outputs_.size(); ++place) {
      const View result = reader_.contents(outputs_[place].view);
      payload.targets.push_back(outputs_[place].defined);
      if (place < op_->getNumResults()) reader_.bind(op_->getResult(place), result);
    }
    reader_.cells_.resize(cells);
    reader_.function_.payloads[op_] = payload;
  }

 private:
  struct Output {
    View view;
    mlir::AffineMap map;
    std::string defined;
    Values subscripts;
    Value value;
  };

  void read_extents() {
    std::vector<std::optional<Index>> extents(op_.getNumLoops());
    for (mlir::OpOperand& operand : op_->getOpOperands()) {
      if (!llvm::isa<mlir::ShapedType>(operand.get().getType())) continue;
      element_type(operand.get().getType());
      const Shape shape = reader_.view_of(operand.get()).shape;
      for (const auto& [extent, subscript] :
           llvm::zip(shape, op_.getMatchingIndexingMap(&operand).getResults())) {
        const auto loop = llvm::dyn_cast<mlir::AffineDimExpr>(subscript);
        if (!loop) continue;
        std::optional<Index>& known = extents[loop.getPosition()];
        if (known) reader_.require_equal(*known, extent);
        known = known.value_or(extent);
      }
    }
    all_ = graph::iterators_over(mapped(extents, [](const auto& own) { return own.value_or(0); }));
  }

  // `loops` has the value of each of the op's loops, of which `open` are still iterators.
  void read(const Values& loops, const Iterators& open) {
    const size_t definitions = reader_.block_->size();
    read_values(loops, open);
    const Iterators in_turn = ordered(open);
    const Values firsts =
        mapped(outputs_, [&](const Output& own) { return first_of(own, !open.empty()); });
    if (in_turn.empty()) {
      for (size_t place = 0; place < outputs_.size(); ++place) write(place, open, firsts);
      return;
    }
    // The body's assertions would see a memref as it was before the loops.
    if (op_.hasPureBufferSemantics()) reader_.block_->resize(definitions);
    // A result that needs no other gets an equation as well. Where it is the only one in use, as
    // the maximum often is beside its position, the loops then vanish.
    std::map<size_t, Output> alone;
    for (size_t place = 0; place < outputs_.size() && open.size() == all_.size(); ++place) {
      const auto is_own = [&](const Value& node) { return node->name == std::to_string(place); };
      const Output before = outputs_[place];
      if (before.view.cell || graph::needs_loop(before.value) ||
          !std::ranges::all_of(graph::nodes_of(before.value, graph::Kind::Running), is_own))
        continue;
      write(place, open, firsts);
      alone[place] = std::exchange(outputs_[place], before);
    }
    for (Output& own : outputs_) {
      if (!own.view.cell) own.view = reader_.in_cell(own.view);
    }
    const std::string name = in_turn.front().name;
    reader_.repeat(in_turn.front().extent, [&](const Index& counter) {
      read(mapped(loops,
                  [&](const Value& own) { return graph::substituted(own, {{name, counter}}); }),
           filtered(open, [&](const graph::Iterator& own) { return own.name != name; }));
    });
    for (Output& own : outputs_) own.defined.clear();
    for (const auto& [place, own] : alone) outputs_[place] = own;
  }

  void read_values(const Values& loops, const Iterators& open) {
    reader_.loops_ = loops;
    Values arguments;
    for (Output& own : outputs_) own.subscripts = reader_.values_of(own.map, loops);
    for (mlir::OpOperand* operand : op_.getOpOperandsMatchingBBargs()) {
      const Reader::Binding binding = reader_.binding_of(operand->get());
      const View* view = std::get_if<View>(&binding);
      if (view != nullptr && !op_.isDpsInit(operand) && !open.empty() && needs_copy(*view, open)) {
        arguments.push_back(
            reader_.element(View::of(reader_.whole(*view), view->shape),
                            reader_.values_of(op_.getMatchingIndexingMap(operand), loops)));
      } else if (op_.isDpsInit(operand)) {
        const size_t place = operand->getOperandNumber() - op_.getNumDpsInputs();
        arguments.push_back(graph::running(reader_.type_of(*view), std::to_string(place)));
      } else {
        arguments.push_back(
            view == nullptr
                ? std::get<Value>(binding)
                : reader_.element(*view,
                                  reader_.values_of(op_.getMatchingIndexingMap(operand), loops)));
      }
    }
    const Values values = reader_.read_body(op_->getRegion(0), open, arguments);
    for (size_t place = 0; place < outputs_.size(); ++place) outputs_[place].value = values[place];
  }

  // A copy of such a part lets the rest of its memref change in place.
  bool needs_copy(const View& view, const Iterators& open) const {
    return view.cell && std::ranges::any_of(outputs_, [&](const Output& output) {
             return output.view.cell == view.cell &&
                    (outputs_.size() > 1 || !std::ranges::all_of(open, [&](const auto& own) {
                       return stands_alone(own, output);
                     }));
           });
  }

  static bool stands_alone(const graph::Iterator& iterator, const Output& output) {
    return std::ranges::any_of(output.subscripts, [&](const Value& own) {
      return graph::index_of(own) == iterator.variable();
    });
  }

  // The iterators whose iterations depend on each other in ways that one equation cannot say.
  Iterators ordered(const Iterators& open) const {
    Iterators moving = filtered(open, [](const graph::Iterator& own) { return own.extent != 1; });
    if (reads_what_it_writes(moving)) return moving;
    for (size_t place = 0; place < outputs_.size(); ++place) {
      const bool needs_loop = graph::needs_loop(outputs_[place].value);
      for (const Value& node : graph::nodes_of(outputs_[place].value, graph::Kind::Running)) {
        const Output& other = outputs_[std::stoul(node->name)];
        if ((&other == &outputs_[place] && !needs_loop) ||
            std::ranges::all_of(moving, [&](const auto& own) { return stands_alone(own, other); }))
          continue;
        return filtered(moving, [&](const graph::Iterator& own) {
          return !std::ranges::all_of(
              outputs_, [&](const Output& output) { return stands_alone(own, output); });
        });
      }
    }
    return {};
  }

  // Memrefs may overlap. Tensors never do, so this asks the operands and not the graph.
  bool reads_what_it_writes(const Iterators& moving) const {
    bool overlaps = false;
    for (const Output& output : outputs_) {
      const auto meets = [&](const View& view, const Values& subscripts) {
        overlaps = overlaps || (view.cell && view.cell == output.view.cell &&
                                !are_independent(output, view, subscripts, moving));
      };
      for (mlir::OpOperand& operand : op_->getOpOperands()) {
        if (!llvm::isa<mlir::BaseMemRefType>(operand.get().getType()) ||
            operand.getOperandNumber() == op_.getNumDpsInputs() + (&output - outputs_.data()))
          continue;
        meets(reader_.view_of(operand.get()),
              reader_.values_of(op_.getMatchingIndexingMap(&operand), reader_.loops_));
      }
      op_->getRegion(0).walk([&](mlir::Operation* inner) {
        for (const mlir::Value used : inner->getOperands()) {
          const auto found = reader_.bound_.find(used);
          const View* view =
              found == reader_.bound_.end() ? nullptr : std::get_if<View>(&found->second.binding);
          overlaps = overlaps || (view != nullptr && view->cell && view->cell == output.view.cell &&
                                  inner->getName().getStringRef() != "memref.dim");
        }
      });
    }
    return overlaps;
  }

  // True where no iteration touches an element of the view that another iteration writes.
  static bool are_independent(const Output& output, const View& view, const Values& subscripts,
                              const Iterators& moving) {
    const auto own = graph::indices_of(output.subscripts);
    const auto other = graph::indices_of(subscripts);
    if (!own || !other) return false;
    const std::vector<Index> written = output.view.at(*own);
    const std::vector<Index> touched = view.at(*other);
    if (written == touched)
      return std::ranges::all_of(
          moving, [&](const auto& iterator) { return stands_alone(iterator, output); });
    Intervals ranges;
    for (const graph::Iterator& iterator : moving) ranges[iterator.name] = {0, iterator.extent};
    return llvm::any_of(llvm::zip(written, touched), [&](const auto& pair) {
      const Range first = tilewright::values_of(std::get<0>(pair), ranges);
      const Range second = tilewright::values_of(std::get<1>(pair), ranges);
      return (second.begin - first.end).constant().value_or(-1) >= 0 ||
             (first.begin - second.end).constant().value_or(-1) >= 0;
    });
  }

  Value first_of(const Output& output, bool has_iterators) const {
    const auto fill = reader_.fills_.find(reader_.tensor_of(output.view));
    if (fill != reader_.fills_.end()) return fill->second;
    const bool is_copied = outputs_.size() > 1 && output.view.cell && has_iterators;
    return reader_.element(
        is_copied ? View::of(reader_.whole(output.view), output.view.shape) : output.view,
        output.subscripts);
  }

  // The target's iterators, where each element has one iteration of them.
  static std::optional<Iterators> covering(const Output& output, const Iterators& open) {
    Iterators all;
    for (const auto& [subscript, extent] : llvm::zip(output.subscripts, output.view.shape)) {
      const auto index = graph::index_of(subscript);
      const auto found = std::ranges::find(open, index, &graph::Iterator::variable);
      if (index == 0 && extent == 1) {
        all.push_back({fmt::format("unit{}", all.size()), 1});
      } else if (found == open.end() ||
                 contains(mapped(all, &graph::Iterator::name), found->name)) {
        return std::nullopt;
      } else {
        all.push_back({found->name, extent});
      }
    }
    return all;
  }

  void write(size_t place, const Iterators& open, const Values& firsts) {
    Output& output = outputs_[place];
    const Type type = reader_.type_of(output.view);
    const auto iterators =
        output.view.cell && !reader_.is_whole(output.view) ? std::nullopt : covering(output, open);
    const Iterators reductions =
        filtered(open, [&](const graph::Iterator& own) { return !stands_alone(own, output); });
    const Value value =
        with_running_first(graph::rewritten(output.value, [&](const Value& node) -> Value {
          if (node->kind != graph::Kind::Running) return nullptr;
          const size_t owner = std::stoul(node->name);
          return owner == place && !reductions.empty() ? graph::running(type) : firsts[owner];
        }));
    if (!iterators) {
      output.view = reader_.update(output.view, open, output.subscripts, value);
      reader_.block_->back().may_repeat = !reductions.empty();
    } else {
      Definition definition = graph::equation("", *iterators, value, {});
      definition.reductions = reductions;
      if (!reductions.empty()) definition.first = firsts[place];
      const View defined = reader_.define(type, definition, output.view.shape);
      if (reductions.empty() && value->operands.empty() &&
          std::ranges::none_of(open, [&](const auto& own) { return graph::uses(value, own.name); }))
        reader_.fills_[defined.tensor] = value;
      output.view = reader_.store(output.view, defined);
    }
    output.defined = reader_.tensor_of(output.view);
  }

  // The planner knows a reduction by that form.
  static Value with_running_first(const Value& step) {
    static const Names commutative = {"+",  "*",        "&",        "|",    "^",   "&&",
                                      "||", "maximumf", "minimumf", "fmax", "fmin"};
    const Values& parts = step->operands;
    const bool commutes = contains(commutative, step->name) ||
                          (!step->type.is_float() && (step->name == "max" || step->name == "min"));
    if (step->kind == graph::Kind::Load || !commutes || parts[1]->kind != graph::Kind::Running)
      return step;
    return step->kind == graph::Kind::Call ? graph::call(step->name, {parts[1], parts[0]})
                                           : graph::binary(step->name, parts[1], parts[0]);
  }

  Reader& reader_;
  mutable mlir::linalg::LinalgOp op_;
  Iterators all_;
  std::vector<Output> outputs_;
};

bool Reader::read_linalg(mlir::Operation* op) {
  if (auto index = llvm::dyn_cast<mlir::linalg::IndexOp>(op)) {
    bind(index.getResult(), loops_.at(index.getDim()));
  } else if (auto structured = llvm::dyn_cast<mlir::linalg::LinalgOp>(op)) {
    StructuredReader(*this, structured).run();
  } else if (llvm::isa<mlir::linalg::PackOp, mlir::linalg::UnPackOp>(op)) {
    read_blocks(op);
  } else if (llvm::isa<mlir::linalg::SoftmaxOp>(op)) {
    read_softmax(op);
  } else {
    return false;
  }
  return true;
}

}  // namespace tilewright::from_mlir
