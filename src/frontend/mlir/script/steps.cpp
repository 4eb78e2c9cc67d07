// The ops of a script that become steps.
#include <mlir/IR/BuiltinTypes.h>

#include <bit>
#include <numeric>

#include "frontend/mlir/script/interpreter.h"
#include "support/error.h"

namespace tilewright::from_mlir {
namespace {

Item size_item(const Index& size) {
  return {.kind = Item::Kind::Size, .size = size};
}

Item named(Item item, const std::string& name) {
  item.name = name;
  return item;
}

}  // namespace

std::optional<Interpreter::Handles> Interpreter::transformed(const std::string& name,
                                                             const Handles& operands) {
  static const std::map<std::string, Transform> transforms = {
      {"loop.peel", &Interpreter::peel},
      {"structured.continuous_tile_sizes", &Interpreter::continuous_sizes},
      {"structured.fuse", &Interpreter::tile_and_fuse},
      {"structured.fuse_into_containing_op", &Interpreter::fuse_into},
      {"structured.interchange", &Interpreter::interchange},
      {"structured.multitile_sizes", &Interpreter::multitile_sizes},
      {"structured.pad", &Interpreter::pad},
      {"structured.pad_tiling_interface", &Interpreter::pad},
      {"structured.promote", &Interpreter::promote},
      {"structured.scalarize", &Interpreter::scalarize},
      {"structured.split", &Interpreter::split},
      {"structured.split_reduction", &Interpreter::split_reduction},
      {"structured.tile_reduction_using_for", &Interpreter::split_reduction},
      {"structured.tile_reduction_using_forall", &Interpreter::split_reduction},
      {"structured.tile_using_for", &Interpreter::tile_using_for},
      {"structured.tile_using_forall", &Interpreter::tile_using_forall},
      {"structured.vectorize", &Interpreter::vectorize},
      {"structured.vectorize_children_and_apply_patterns", &Interpreter::vectorize}};
  if (!transforms.contains(name)) return std::nullopt;
  Items targets = operands[0].value_or(Items{});
  // Readers are fused before what they read.
  if (name.ends_with("containing_op")) std::ranges::reverse(targets);
  std::vector<Items> all(op_->getNumResults() + 1);
  for (size_t place = 0; place < targets.size(); ++place) {
    const std::vector<Items> own = (this->*transforms.at(name))(targets[place], place);
    // What an op of another function gives only has to be counted.
    for (size_t result = 0; result < all.size(); ++result)
      append(all[result], result < own.size() ? own[result] : Items{{.op = targets[place].op}});
  }
  if (name == "structured.split") append(all[0], all[1]);
  if (name.ends_with("containing_op")) all[1] = operands[1].value_or(Items{});
  return Handles(all.begin(), all.end());
}

std::optional<Names> Interpreter::step(const std::string& call, const Names& results,
                                       bool is_optional) {
  const Names names = mapped(results, [&](const std::string& own) { return names_.fresh(own); });
  const std::string text =
      names.empty() ? call
                    : fmt::format(fmt::runtime(names.size() == 1 ? "let {} = {}" : "let ({}) = {}"),
                                  joined(names), call);
  const Result<Names> applied = subject_.program.apply(text);
  if (applied) steps_.push_back({"  " + text, script_.locate(op_->getLoc())});
  if (!applied && !is_optional)
    report(Severity::Warning,
           fmt::format("the step {} is left out: {}", call, applied.failure().message));
  return applied ? std::optional(names) : std::nullopt;
}

bool Interpreter::is_scheduled(const Item& item) {
  if (item.name.empty() && item.op != nullptr && subject_.op->isProperAncestor(item.op)) {
    report(
        Severity::Note,
        fmt::format("'{}' at line {} is no op of its own in '{}', so this step skips it",
                    item.op->getName().getStringRef().str(),
                    subject_.source.locate(item.op->getLoc()).line, subject_.function.graph.name));
  }
  return !item.name.empty();
}

// A parameter, or the result of a payload op.
Index Interpreter::size_in(const Item& item) const {
  if (item.kind == Item::Kind::Size) return item.size;
  const mlir::Value value = item.value || item.op == nullptr || item.op->getNumResults() != 1
                                ? item.value
                                : item.op->getResult(0);
  if (!subject_.function.sizes.contains(value))
    fail("a size here does not follow from the function's arguments");
  return subject_.function.sizes.at(value);
}

// Each size that the attribute leaves open comes from the next operand.
std::vector<Index> Interpreter::sizes(const char* attribute, size_t place,
                                      unsigned first_operand) const {
  return mapped(integers(attribute), [&](int64_t given) {
    if (!mlir::ShapedType::isDynamic(given)) return Index(given);
    const Items items = handles_.lookup(op_->getOperand(first_operand++)).value_or(Items{});
    if (items.size() != 1 && place >= items.size()) fail("there are fewer sizes than ops");
    return size_in(items[items.size() == 1 ? 0 : place]);
  });
}

const graph::Iterator& Interpreter::iterator_at(const Item& item, int64_t dimension) const {
  if (dimension < 0 || dimension >= std::ssize(item.iterators))
    fail("this names dimension {}, and '{}' has {}", dimension,
         item.op->getName().getStringRef().str(), item.iterators.size());
  return item.iterators[dimension];
}

void Interpreter::replace(const Item& old, const Items& parts) {
  Items all = items_of(old.op);
  const auto place = std::ranges::find(all, old.name, &Item::name);
  if (place != all.end()) all.insert(all.erase(place), parts.begin(), parts.end());
  current_[old.op] = all;
}

// One step makes all the loops, unless the script goes on with an outer one.
Interpreter::Items Interpreter::tile(const Item& item, const std::vector<Index>& sizes,
                                     std::vector<int64_t> order, bool is_counted) {
  for (int64_t dimension = 0; dimension < std::ssize(sizes); ++dimension)
    add_once(order, dimension);
  std::erase_if(
      order, [&](int64_t own) { return own < 0 || own >= std::ssize(sizes) || sizes[own] == 0; });
  const bool is_apart = order.size() > 1 && op_->getNumResults() == order.size() + 1 &&
                        op_->getName().getStringRef() != "transform.structured.tile_using_forall" &&
                        !op_->getResults().drop_front().drop_back().use_empty();
  Items made = {item};
  Names cuts;
  graph::Iterators cut;
  for (const int64_t dimension : order) {
    cut.push_back(iterator_at(item, dimension));
    cuts.push_back(fmt::format(fmt::runtime(is_counted ? "{} = count({})" : "{} = {}"),
                               cut.back().name, sizes[dimension].text()));
    if (!is_apart && dimension != order.back()) continue;
    const auto names =
        step(fmt::format("tile({}, {})", made[0].name, joined(std::exchange(cuts, {}))), {"tiles"});
    if (!names) break;
    for (const graph::Iterator& own : cut) {
      made.push_back({Item::Kind::Loop, item.op, {}, names->front(), {own}, made[0].around});
      const size_t place = position_of(mapped(item.iterators, &graph::Iterator::name), own.name);
      made[0].iterators[place].extent =
          is_counted ? ceil_div(own.extent, sizes[place]) : min(own.extent, sizes[place]);
    }
    loops_.push_back(made.back());
    cut.clear();
    made[0].name = made[0].around = names->front();
  }
  replace(item, {made[0]});
  const Names helpers = subject_.function.payloads.lookup(item.op).helpers;
  for (const std::string& helper : llvm::reverse(helpers)) {
    if (made.size() > 1) fuse({.name = subject_.kernel.ops.at(helper).name}, made.back(), true);
  }
  return made;
}

Item Interpreter::share_out(const Items& tiled) {
  if (tiled.size() == 1) return {.op = tiled[0].op};
  step(fmt::format("parallel({})", tiled.back().name));
  loops_.back().is_parallel = true;
  return loops_.back();
}

void Interpreter::fuse(const Item& producer, const Item& loop, bool is_optional) {
  if (!step(fmt::format("fuse({}, into = {})", producer.name, loop.name), {}, is_optional) ||
      producer.op == nullptr)
    return;
  Item inside = producer;
  inside.around = loop.name;
  replace(producer, {inside});
}

void Interpreter::fuse_all(mlir::Operation* reader, const Item& loop,
                           std::set<mlir::Operation*>& fused) {
  std::vector<mlir::Operation*> producers = {reader};
  // From the last one back, through slices and reshapes.
  while (!producers.empty()) {
    const auto last =
        std::ranges::max_element(producers, [](auto* a, auto* b) { return a->isBeforeInBlock(b); });
    mlir::Operation* const op = *last;
    producers.erase(last);
    for (const Item& own : op == reader ? Items{} : items_of(op)) {
      if (!own.name.empty()) fuse(own, loop, true);
    }
    for (const mlir::Value operand : op->getOperands()) {
      mlir::Operation* const producer = operand.getDefiningOp();
      if (producer != nullptr && producer->getBlock() == reader->getBlock() &&
          llvm::isa<mlir::TensorType>(operand.getType()) && fused.insert(producer).second)
        producers.push_back(producer);
    }
  }
}

std::vector<Interpreter::Items> Interpreter::tile_using_for(const Item& item, size_t place) {
  if (!is_scheduled(item)) return {};
  return mapped(tile(item, sizes("static_sizes", place), integers("interchange")),
                [](const Item& own) { return Items{own}; });
}

std::vector<Interpreter::Items> Interpreter::tile_using_forall(const Item& item, size_t place) {
  if (!is_scheduled(item)) return {};
  // The operands: the target, counts, sizes, and each of the two in one handle.
  const auto segments = op_->getAttrOfType<mlir::DenseI32ArrayAttr>("operandSegmentSizes");
  const bool is_counted = !integers("static_num_threads").empty() || segments[3] != 0;
  std::vector<Index> own = sizes(is_counted ? "static_num_threads" : "static_tile_sizes", place);
  if (segments[3] + segments[4] != 0)
    own = mapped(handles_.lookup(op_->getOperands().back()).value_or(Items{}),
                 [&](const Item& size) { return size_in(size); });
  const Items tiled = tile(item, own, {}, is_counted);
  return {{tiled[0]}, {share_out(tiled)}};
}

std::vector<Interpreter::Items> Interpreter::tile_and_fuse(const Item& item, size_t place) {
  if (!is_scheduled(item)) return {};
  const auto open = static_cast<unsigned>(
      std::ranges::count_if(integers("static_tile_sizes"), mlir::ShapedType::isDynamic));
  const Items tiled =
      tile(item, sizes("static_tile_sizes", place),
           mapped(sizes("static_tile_interchange", place, 1 + open), &Index::offset));
  std::set<mlir::Operation*> fused;
  if (tiled.size() > 1) fuse_all(item.op, tiled.back(), fused);
  if (op_->hasAttr("use_forall")) return {{tiled[0]}, {share_out(tiled)}};
  return mapped(tiled, [](const Item& own) { return Items{own}; });
}

std::vector<Interpreter::Items> Interpreter::fuse_into(const Item& item, size_t /*place*/) {
  for (const Item& loop : handles_.lookup(op_->getOperand(1)).value_or(Items{})) {
    if (is_scheduled(loop) && is_scheduled(item)) fuse(item, loop, false);
  }
  return {items_of(item.op)};
}

std::vector<Interpreter::Items> Interpreter::multitile_sizes(const Item& item, size_t /*place*/) {
  std::vector<Items> all(3, {size_item(0)});
  if (!is_scheduled(item)) return all;
  const auto names = step(fmt::format("multisizes({}, {}, {}, divisor = {}, remainder = true)",
                                      item.name, iterator_at(item, integer("dimension")).name,
                                      integer("target_size"), integer("divisor", 1)),
                          {"low", "high", "point"});
  return names
             ? mapped(*names,
                      [](const std::string& own) { return Items{size_item(Index::variable(own))}; })
             : all;
}

// The target size, and then falling powers of two, each with the part of the extent that it takes.
std::vector<Interpreter::Items> Interpreter::continuous_sizes(const Item& item, size_t /*place*/) {
  std::vector<Items> all(2);
  if (!is_scheduled(item)) return all;
  Index rest = iterator_at(item, integer("dimension")).extent;
  for (int64_t size = integer("target_size"); size > 0 && rest != 0;
       size = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size - 1)))) {
    const Index chunk = floor_div(rest, size) * size;
    rest = mod(rest, size);
    if (chunk == 0 && !all[0].empty()) continue;
    all[0].push_back(size_item(size));
    all[1].push_back(size_item(chunk));
  }
  return all;
}

std::vector<Interpreter::Items> Interpreter::split(const Item& item, size_t place) {
  const bool is_multiway = op_->hasAttr("multiway");
  Items chunks = {size_item(integer("static_chunk_sizes", 0) == mlir::ShapedType::kDynamic
                                ? 0
                                : integer("static_chunk_sizes"))};
  if (op_->getNumOperands() > 1) chunks = handles_.lookup(op_->getOperand(1)).value_or(Items{});
  if (!is_multiway && chunks.size() > 1) chunks = {chunks.at(std::min(place, chunks.size() - 1))};
  if (!is_scheduled(item)) return {Items(chunks.size(), item), is_multiway ? Items{} : Items{item}};
  const int64_t dimension = integer("dimension");
  Items parts = {item};
  for (const Item& chunk : chunks) {
    Item rest = parts.back();
    const auto [iterator, extent] = iterator_at(rest, dimension);
    const Index at = size_in(chunk);
    // MLIR makes no part that is known to be empty.
    if ((extent - at).constant().value_or(1) <= 0) break;
    const auto names = step(fmt::format("split({}, {}, at = {})", rest.name, iterator, at.text()),
                            {"first", "rest"});
    parts.back() = named(rest, names ? (*names)[0] : rest.name);
    parts.back().iterators[dimension].extent = min(at, extent);
    rest.iterators[dimension].extent = max(extent - at, 0);
    parts.push_back(named(rest, names ? (*names)[1] : ""));
  }
  replace(item, parts);
  if (is_multiway) return {parts, {}};
  return {{parts.front()}, {parts.begin() + 1, parts.end()}};
}

std::vector<Interpreter::Items> Interpreter::interchange(const Item& item, size_t /*place*/) {
  const std::vector<int64_t> order = integers("iterator_interchange");
  if (!is_scheduled(item) || order.empty()) return {{item}};
  Item turned = item;
  turned.iterators = mapped(order, [&](int64_t own) { return iterator_at(item, own); });
  step(fmt::format("interchange({}, {})", item.name,
                   joined(mapped(turned.iterators, &graph::Iterator::name))));
  replace(item, {turned});
  return {{turned}};
}

// All three forms keep partial results, which a second op joins.
std::vector<Interpreter::Items> Interpreter::split_reduction(const Item& item, size_t /*place*/) {
  if (!is_scheduled(item)) return {};
  const Names reductions = subject_.function.payloads.lookup(item.op).reductions;
  const std::vector<int64_t> counts = integers("num_threads");
  const std::vector<int64_t> given = counts.empty() ? integers("tile_sizes") : counts;
  const auto sum = std::ranges::find_if(item.iterators, [&](const graph::Iterator& own) {
    const auto place = static_cast<size_t>(&own - item.iterators.data());
    return contains(reductions, own.name) &&
           (given.empty() || (place < given.size() && given[place] != 0));
  });
  if (sum == item.iterators.end()) {
    report(Severity::Warning, "this step names no reduction of its op, and is left out");
    return {};
  }
  const bool is_tiling = !given.empty();
  const bool is_parallel = op_->getName().getStringRef().ends_with("forall");
  const int64_t number = is_tiling ? given[sum - item.iterators.begin()] : integer("split_factor");
  const bool has_runs = is_tiling ? is_parallel : !op_->hasAttr("inner_parallel");
  const Index run =
      is_parallel && counts.empty() ? number : ceil_div(sum->extent, std::max<int64_t>(number, 1));
  const auto names =
      step(fmt::format("split_reduction({}, {}, {})", item.name, sum->name,
                       has_runs && run.constant() ? "size = " + run.text()
                                                  : fmt::format("parts = {}", number)),
           {"partial", "merge"});
  if (!names) return {};
  Item partial = named(item, (*names)[0]);
  Item merge = named(item, (*names)[1]);
  const graph::Iterator part{sum->name + "_part", number};
  const auto place =
      std::min<ptrdiff_t>(integer("insert_split_dimension"), std::ssize(item.iterators));
  partial.iterators.insert(partial.iterators.begin() + std::max<ptrdiff_t>(place, 0), part);
  std::erase_if(merge.iterators,
                [&](const graph::Iterator& own) { return contains(reductions, own.name); });
  merge.iterators.push_back(part);
  replace(item, {partial, merge});
  if (!is_tiling) return {{Item{}}, {Item{}}, {partial}, {merge}};
  std::vector<Items> all(op_->getNumResults() - 3, {Item{}});
  const Item loop = is_parallel ? share_out(tile(partial, {1}, {})) : Item{};
  append(all, {{partial}, {merge}, {loop}});
  return all;
}

std::vector<Interpreter::Items> Interpreter::scalarize(const Item& item, size_t /*place*/) {
  if (is_scheduled(item)) step(fmt::format("scalarize({})", item.name));
  return {{item}};
}

std::vector<Interpreter::Items> Interpreter::peel(const Item& item, size_t /*place*/) {
  if (!is_scheduled(item) || item.kind != Item::Kind::Loop) return {};
  if (op_->getAttr("peel_front") == mlir::BoolAttr::get(op_->getContext(), true)) {
    report(Severity::Warning, "a schedule peels only the last tile, so this step is left out");
    return {{item}};
  }
  const auto names =
      step(fmt::format("peel({}, {})", item.name, item.iterators.front().name), {"full", "rest"});
  return {{names ? named(item, (*names)[0]) : item}, {names ? named(item, (*names)[1]) : Item{}}};
}

// Only a tile has a size to be padded to.
std::vector<Interpreter::Items> Interpreter::pad(const Item& item, size_t /*place*/) {
  std::vector<Items> all = {{item}, {}, {}};
  if (!is_scheduled(item)) return all;
  Names padded;
  for (const Item& loop : loops_) {
    if (loop.op == item.op) add_once(padded, loop.iterators.front().name);
  }
  const Payload payload = subject_.function.payloads.lookup(item.op);
  for (const graph::Iterator& own : payload.iterators) {
    const auto now = std::ranges::find(item.iterators, own.name, &graph::Iterator::name);
    if (now != item.iterators.end() && now->extent != own.extent) add_once(padded, own.name);
  }
  const Names listed = mapped(integers("padding_dimensions"),
                              [&](int64_t own) { return iterator_at(item, own).name; });
  if (!listed.empty())
    padded = filtered(padded, [&](const std::string& own) { return contains(listed, own); });
  if (padded.empty()) {
    report(Severity::Note, "this op has no tiles to pad, so the step is skipped");
  } else {
    step(fmt::format("pad_tile({}, {})", item.name, joined(padded)));
  }
  return all;
}

std::vector<Interpreter::Items> Interpreter::promote(const Item& item, size_t /*place*/) {
  if (!is_scheduled(item)) return {{item}};
  if (item.around.empty()) {
    report(Severity::Note, "this op has no tiles to copy, so the step is skipped");
    return {{item}};
  }
  const std::vector<int64_t> listed = integers("operands_to_promote");
  const Payload payload = subject_.function.payloads.lookup(item.op);
  for (int64_t place = 0; place < std::ssize(payload.operands); ++place) {
    const bool is_result = place + std::ssize(payload.targets) >= std::ssize(payload.operands);
    const auto storage =
        subject_.kernel.storage.find(is_result ? payload.targets.front() : payload.operands[place]);
    if (storage == subject_.kernel.storage.end() || (!listed.empty() && !contains(listed, place)))
      continue;
    last_steps_.emplace_back(op_, [this, item, tensor = storage->second] {
      step(fmt::format("promote({}, {}, into = {})", item.name, tensor, item.around));
    });
  }
  return {{item}};
}

// The last dimension of the result goes into the lanes, and a reduction's rows side by side.
std::vector<Interpreter::Items> Interpreter::vectorize(const Item& item, size_t /*place*/) {
  const bool is_all = op_->getName().getStringRef().contains("children");
  for (const Item& own : is_all ? matched({item}) : Items{item}) {
    const Payload payload = subject_.function.payloads.lookup(own.op);
    if (own.name.empty() || own.kind != Item::Kind::Op || payload.targets.empty() ||
        !subject_.kernel.ops.contains(payload.targets.front()))
      continue;
    const Names results = filtered(
        subject_.kernel.ops.at(payload.targets.front()).iterators, [&](const std::string& name) {
          const auto found = std::ranges::find(own.iterators, name, &graph::Iterator::name);
          return found != own.iterators.end() && found->extent != 1 &&
                 !contains(payload.reductions, name);
        });
    // A peeled loop and its remainder hold the same op.
    if (results.empty() || !vectorized_.insert(own.name).second) continue;
    const auto take = [this, own, results, reduces = !payload.reductions.empty()] {
      if (reduces && results.size() > 1)
        step(fmt::format("unroll({}, {})", own.name, *(results.end() - 2)), {}, true);
      step(fmt::format("vectorize({}, {})", own.name, results.back()));
    };
    last_steps_.emplace(last_steps_.begin(), op_, take);
  }
  return {{item}};
}

}  // namespace tilewright::from_mlir
