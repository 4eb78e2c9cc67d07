// The ops of a script that find payload ops, and pass handles on.
#include <mlir/Dialect/Linalg/IR/LinalgInterfaces.h>
#include <mlir/Interfaces/LoopLikeInterface.h>
#include <mlir/Interfaces/TilingInterface.h>

#include "frontend/mlir/script/interpreter.h"
#include "support/error.h"

namespace tilewright::from_mlir {
namespace {

std::string spelling_of(mlir::Operation* op) {
  return op->getName().getStringRef().str();
}

std::string spelling_of(const Item& item) {
  if (item.kind == Item::Kind::Loop) return item.is_parallel ? "scf.forall" : "scf.for";
  return item.op == nullptr ? "" : spelling_of(item.op);
}

bool lists(mlir::Attribute names, const Item& item) {
  return llvm::is_contained(llvm::cast<mlir::ArrayAttr>(names).getAsValueRange<mlir::StringAttr>(),
                            spelling_of(item));
}

// The filters of `transform.structured.match`.
bool passes(mlir::Operation* match, const Item& item) {
  const bool is_loop = item.kind == Item::Kind::Loop;
  if (const mlir::Attribute names = match->getAttr("ops"); names && !lists(names, item))
    return false;
  if (const auto kind = match->getAttrOfType<mlir::IntegerAttr>("interface")) {
    const std::array has = {!is_loop && llvm::isa<mlir::linalg::LinalgOp>(item.op),
                            !is_loop && llvm::isa<mlir::TilingInterface>(item.op),
                            is_loop || llvm::isa<mlir::LoopLikeOpInterface>(item.op)};
    if (!has.at(kind.getInt())) return false;
  }
  if (const auto wanted = match->getAttrOfType<mlir::DictionaryAttr>("op_attrs")) {
    const auto has = [&](mlir::NamedAttribute own) {
      return item.op->getAttr(own.getName()) == own.getValue();
    };
    if (is_loop || !llvm::all_of(wanted, has)) return false;
  }
  if (const auto type = match->getAttrOfType<mlir::TypeAttr>("filter_result_type")) {
    if (item.op->getNumResults() != 1 || item.op->getResult(0).getType() != type.getValue())
      return false;
  }
  const auto types = match->getAttrOfType<mlir::ArrayAttr>("filter_operand_types");
  if (!types) return true;
  const auto wanted = llvm::to_vector(types.getAsValueRange<mlir::TypeAttr>());
  if (wanted.size() != 1) return llvm::equal(wanted, item.op->getOperandTypes());
  return llvm::all_of(item.op->getOperandTypes(),
                      [&](mlir::Type own) { return own == wanted.front(); });
}

bool only_lowers(const std::string& name) {
  static const Names starts = {
      "affine.", "annotate",        "apply_",     "bufferization.", "debug.",
      "gpu.",    "loop.forall_to_", "loop.hoist", "loop.outline",   "loop.promote_if",
      "memref.", "print",           "verify"};
  static const Names structured = {"bufferize_to_allocation",
                                   "convert_to_loops",
                                   "decompose",
                                   "eliminate_empty_tensors",
                                   "generalize",
                                   "gpu.",
                                   "hoist_",
                                   "lower_",
                                   "rewrite_in_destination",
                                   "specialize"};
  return std::ranges::any_of(starts,
                             [&](const std::string& own) { return name.starts_with(own); }) ||
         std::ranges::any_of(structured, [&](const std::string& own) {
           return name.starts_with("structured." + own);
         });
}

void add_to(Handle& all, const Handle& more) {
  if (all && more) append(*all, *more);
  if (!more) all.reset();
}

}  // namespace

mlir::Operation* script_in(const Source& source) {
  mlir::Operation* entry = nullptr;
  source.module()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    const auto name = op->getAttrOfType<mlir::StringAttr>("sym_name");
    const bool starts = spelling_of(op) == "transform.named_sequence"
                            ? name == "__transform_main"
                            : spelling_of(op) == "transform.sequence" &&
                                  llvm::isa<mlir::ModuleOp>(op->getParentOp());
    if (starts && entry == nullptr && !op->getRegion(0).empty()) entry = op;
  });
  return entry;
}

graph::Lines schedule_of(const Source& script, const Subject& subject,
                         std::vector<Diagnostic>& diagnostics) {
  return Interpreter(script, subject, diagnostics).run(script_in(script));
}

graph::Lines Interpreter::run(mlir::Operation* entry) {
  op_ = entry;
  run_block(entry->getRegion(0).front(), {items_of(subject_.source.module())});
  // Vectors alone are better left to the planner.
  if (steps_.empty()) return {};
  for (const auto& [op, take] : last_steps_) {
    op_ = op;
    take();
  }
  return steps_;
}

// Gives nothing where a matcher fails.
std::optional<Interpreter::Handles> Interpreter::run_block(mlir::Block& block,
                                                           const Handles& arguments) {
  constexpr int kDeepest = 32;
  constexpr int64_t kMostOps = 1'000'000;
  if (++depth_ > kDeepest) fail("the script's sequences nest deeper than {}", kDeepest);
  const auto bind = [&](mlir::ValueRange values, Handles given) {
    given.resize(values.size());
    for (const auto& [value, handle] : llvm::zip(values, given)) handles_[value] = handle;
  };
  bind(block.getArguments(), arguments);
  mlir::Operation* const outer = op_;
  std::optional<Handles> results;
  for (mlir::Operation& op : block) {
    op_ = &op;
    results = at_place(script_.locate(op.getLoc()), [&] {
      if (++ops_ > kMostOps) fail("the script runs more than {} ops", kMostOps);
      const std::string name = spelling_of(&op);
      return run_op(name.substr(name.find('.') + 1), mapped(op.getOperands(), [&](mlir::Value own) {
                      return handles_.lookup(own);
                    }));
    });
    if (!results) break;
    bind(op.getResults(), *results);
  }
  op_ = outer;
  --depth_;
  return results;
}

std::optional<Interpreter::Handles> Interpreter::run_op(const std::string& name,
                                                        const Handles& operands) {
  if (name == "match.operation_name") {
    const Items items = operands[0].value_or(Items{});
    return items.size() == 1 && lists(op_->getAttr("op_names"), items[0]) ? std::optional(Handles{})
                                                                          : std::nullopt;
  }
  if (name.starts_with("match.")) {
    report(Severity::Warning,
           fmt::format("'{}' is not supported, so it matches nothing", spelling_of(op_)));
    return std::nullopt;
  }
  if (auto results = run_control(name, operands)) return results;
  if (std::ranges::any_of(operands, [](const Handle& own) { return !own; })) return Handles{};
  if (auto results = transformed(name, operands)) return results;
  const Items first = operands.empty() ? Items{} : operands[0].value_or(Items{});
  if (name == "split_handle") return split_handle(first);
  if (name == "foreach") return for_each(operands);
  if (name == "foreach_match" || name == "collect_matching") return for_each_match(first);
  if (name == "replicate") {
    Handles all(operands.size() - 1, Items{});
    for (size_t place = 0; place < all.size() * first.size(); ++place)
      add_to(all[place % all.size()], operands[(place % all.size()) + 1]);
    return all;
  }
  if (auto items = navigated(name, first)) return Handles{items};
  return skipped(name, operands);
}

std::optional<Interpreter::Handles> Interpreter::run_control(const std::string& name,
                                                             const Handles& operands) {
  if (name == "yield" || name == "cast") return operands;
  if (name == "include") return call(op_->getAttr("target"), operands).value_or(Handles{});
  if (name == "sequence" || name == "alternatives")
    return run_block(op_->getRegion(0).front(), operands).value_or(Handles{});
  if (name == "param.constant")
    return Handles{Items{{.kind = Item::Kind::Size, .size = integer("value")}}};
  if (name != "merge_handles") return std::nullopt;
  Handle all = Items{};
  for (const Handle& own : operands) add_to(all, own);
  return Handles{all};
}

std::optional<Interpreter::Handles> Interpreter::call(mlir::Attribute sequence,
                                                      const Handles& arguments) {
  mlir::Operation* const callee =
      mlir::SymbolTable::lookupNearestSymbolFrom(op_, llvm::cast<mlir::SymbolRefAttr>(sequence));
  if (callee == nullptr || callee->getRegion(0).empty())
    fail("the sequence that this calls has no body in this file");
  return run_block(callee->getRegion(0).front(), arguments);
}

Interpreter::Handles Interpreter::for_each(const Handles& operands) {
  const std::vector<Items> lists =
      mapped(operands, [](const Handle& own) { return own.value_or(Items{}); });
  Handles all(op_->getNumResults(), Items{});
  for (size_t place = 0; place < std::ranges::min(mapped(lists, &Items::size)); ++place) {
    const Handles own =
        run_block(op_->getRegion(0).front(),
                  mapped(lists, [&](const Items& items) { return Handle(Items{items[place]}); }))
            .value_or(Handles(all.size()));
    for (const auto& [result, more] : llvm::zip(all, own)) add_to(result, more);
  }
  return all;
}

// The first matcher that takes an op decides its action.
Interpreter::Handles Interpreter::for_each_match(const Items& roots) {
  const auto matchers = op_->getAttrOfType<mlir::ArrayAttr>("matchers");
  Handles all(op_->getNumResults(), Items{});
  if (matchers) all[0] = roots;
  for (const Item& item : matched(roots)) {
    for (size_t place = 0; place < (matchers ? matchers.size() : 1); ++place) {
      auto found = call(matchers ? matchers[place] : op_->getAttr("matcher"), {Items{item}});
      if (!found) continue;
      if (matchers) found = call(op_->getAttrOfType<mlir::ArrayAttr>("actions")[place], *found);
      for (const auto& [result, more] :
           llvm::zip(llvm::drop_begin(all, matchers ? 1 : 0), found.value_or(Handles{})))
        add_to(result, more);
      break;
    }
  }
  return all;
}

std::optional<Interpreter::Items> Interpreter::navigated(const std::string& name,
                                                         const Items& items) {
  if (name == "structured.match") return matched(items);
  if (name == "get_parent_op") return parents_of(items);
  if (name == "num_associations")
    return Items{{.kind = Item::Kind::Size, .size = std::ssize(items)}};
  if (name == "select")
    return filtered(items, [&](const Item& own) {
      return op_->getAttrOfType<mlir::StringAttr>("op_name") == spelling_of(own);
    });
  if (!contains(Names{"get_producer_of_operand", "get_consumers_of_result", "get_operand",
                      "get_result", "get_defining_op"},
                name))
    return std::nullopt;
  const std::vector<int64_t> listed = integers("raw_position_list");
  const int64_t place =
      integer("operand_number", integer("result_number", listed.empty() ? 0 : listed.front()));
  Items found;
  for (const Item& item : items) {
    if (item.op == nullptr) continue;
    const mlir::ValueRange values = item.value ? mlir::ValueRange(item.value)
                                    : name.ends_with("result")
                                        ? mlir::ValueRange(item.op->getResults())
                                        : item.op->getOperands();
    if (place < 0 || place >= std::ssize(values))
      fail("'{}' has nothing at position {}", spelling_of(item), place);
    if (name == "get_operand" || name == "get_result") {
      found.push_back({.op = item.op, .value = values[place]});
    } else if (name == "get_consumers_of_result") {
      for (mlir::Operation* user : values[place].getUsers()) append(found, items_of(user));
    } else if (values[place].getDefiningOp() != nullptr) {
      append(found, items_of(values[place].getDefiningOp()));
    }
  }
  return found;
}

// Inner ops come before those around them.
Interpreter::Items Interpreter::matched(const Items& roots) {
  Items found;
  for (const Item& root : roots) {
    if (root.op == nullptr) continue;
    root.op->walk([&](mlir::Operation* op) {
      Items own = items_of(op);
      for (const Item& loop : llvm::reverse(loops_)) {
        if (loop.op == op) own.push_back(loop);
      }
      append(found, filtered(own, [&](const Item& item) { return passes(op_, item); }));
    });
  }
  return found;
}

Interpreter::Items Interpreter::parents_of(const Items& items) {
  const auto wanted = op_->getAttrOfType<mlir::StringAttr>("op_name");
  const auto parent_of = [&](const Item& item) -> Item {
    const auto loop = std::ranges::find(loops_, item.around, &Item::name);
    return item.around.empty() || loop == loops_.end()
               ? Item{.op = item.op == nullptr ? nullptr : item.op->getParentOp()}
               : *loop;
  };
  const auto fits = [&](const Item& own) {
    return (!wanted || wanted == spelling_of(own)) &&
           (!op_->hasAttr("isolated_from_above") ||
            own.op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>());
  };
  Items found;
  for (Item item : items) {
    for (int64_t left = integer("nth_parent", 1); left > 0 && item.op != nullptr;) {
      item = parent_of(item);
      left -= item.op != nullptr && fits(item) ? 1 : 0;
    }
    const auto is_same = [&](const Item& own) {
      return own.op == item.op && own.name == item.name;
    };
    if (item.op != nullptr &&
        (!op_->hasAttr("deduplicate") || std::ranges::none_of(found, is_same)))
      found.push_back(item);
  }
  return found;
}

Interpreter::Handles Interpreter::split_handle(const Items& items) {
  const int64_t overflow = integer("overflow_result", -1);
  Handles all(op_->getNumResults(), Items{});
  const bool may_lack = items.empty() || op_->getAttr("fail_on_payload_too_small") ==
                                             mlir::BoolAttr::get(op_->getContext(), false);
  if ((items.size() > all.size() && overflow < 0) || (items.size() < all.size() && !may_lack)) {
    report(Severity::Warning,
           fmt::format("this handle has {}, and not {}, so the steps on them are left out",
                       plural(items.size(), "op"), all.size()));
    return {};
  }
  for (size_t place = 0; place < items.size(); ++place)
    add_to(all[place < all.size() ? place : overflow], Items{items[place]});
  return all;
}

Interpreter::Handles Interpreter::skipped(const std::string& name, const Handles& operands) {
  if (!only_lowers(name)) {
    report(Severity::Warning,
           fmt::format("'{}' has no counterpart in a schedule, and is left out", spelling_of(op_)));
    return {};
  }
  report(Severity::Note,
         fmt::format("'{}' only lowers or cleans up, and is skipped", spelling_of(op_)));
  return op_->getNumResults() == 1 ? operands : Handles{};
}

Interpreter::Items Interpreter::items_of(mlir::Operation* op) {
  if (current_.contains(op)) return current_.at(op);
  Item item{.op = op};
  const Payload payload = subject_.function.payloads.lookup(op);
  Names names;
  for (const std::string& target : payload.targets) {
    if (subject_.kernel.ops.contains(target)) names.push_back(subject_.kernel.ops.at(target).name);
  }
  item.name = names.size() > 1 ? "[" + joined(names) + "]" : joined(names);
  item.iterators = payload.iterators;
  return {item};
}

void Interpreter::report(Severity severity, const std::string& message) {
  const Location at = script_.locate(op_->getLoc());
  const auto is_same = [&](const Diagnostic& own) {
    return own.message == message && own.location.line == at.line &&
           own.location.column == at.column;
  };
  if (std::ranges::none_of(diagnostics_, is_same)) diagnostics_.push_back({severity, at, message});
}

int64_t Interpreter::integer(const char* attribute, int64_t otherwise) const {
  const auto own = op_->getAttrOfType<mlir::IntegerAttr>(attribute);
  return own ? own.getValue().getSExtValue() : otherwise;
}

std::vector<int64_t> Interpreter::integers(const char* attribute) const {
  if (const auto dense = op_->getAttrOfType<mlir::DenseI64ArrayAttr>(attribute))
    return dense.asArrayRef().vec();
  const auto list = op_->getAttrOfType<mlir::ArrayAttr>(attribute);
  if (!list) return {};
  return mapped(list,
                [](mlir::Attribute own) { return llvm::cast<mlir::IntegerAttr>(own).getInt(); });
}

}  // namespace tilewright::from_mlir
