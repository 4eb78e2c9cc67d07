#include "check/touches.h"

#include "check/check.h"

namespace tilewright::check {

void include(Touches& touches, const Touch& touch) {
  const auto key = [](const Touch& own) {
    return std::tie(own.step, own.turn, own.tensor, own.writes, own.is_direct, own.combiner);
  };
  const auto same =
      std::ranges::find_if(touches, [&](const Touch& own) { return key(own) == key(touch); });
  if (same == touches.end()) {
    touches.push_back(touch);
  } else {
    same->points = same->points.unite(touch.points).coalesce();
  }
}

void include(Runs& runs, const Runs& more) {
  for (const auto& [step, instances] : more) {
    const auto [entry, is_new] = runs.emplace(step, instances);
    if (!is_new) entry->second = entry->second.unite(instances).coalesce();
  }
}

isl::set element_at(const Access& access, Position& place) {
  isl::set element = poly::always();
  for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension) {
    element = meet(element, place.equal(Index::variable(element_variable(dimension)),
                                        access.subscripts[dimension]));
  }
  return element;
}

isl::set elements_in(const Slice& slice, Position& place) {
  isl::set elements = poly::always();
  for (size_t dimension = 0; dimension < slice.ranges.size(); ++dimension) {
    elements = meet(elements, place.inside(Index::variable(element_variable(dimension)),
                                           slice.ranges[dimension]));
  }
  return elements;
}

Reader::Reader(const Source& source, const Kernel& tiled, Position& place)
    : source_(source), tiled_(tiled), place_(place) {
  for (const Step& step : source.steps()) add_once(written_, step.tensor);
  for (const Statement& statement : statements_in(tiled.body))
    add_once(written_, statement.target.tensor);
  const auto note_packed = [&](const Block& block) {
    for (const std::string& buffer : block.buffer_names()) {
      if (tiled.tensors.at(buffer).has_vector_padding && has_parallel_loop(block))
        shared_copies_.push_back(buffer);
    }
  };
  note_packed(tiled.body);
  for_each_node(tiled.body, [&](const Node& node) {
    if (node.loop() != nullptr) note_packed(node.loop()->body);
  });
}

Touches Reader::touches(const Op& op) const {
  Touches all;
  isl::set has_results = poly::never();
  const Step* first = nullptr;
  for (const Slice& result : op.results()) {
    const Step* step = source_.definition(op, result.tensor);
    all.push_back({.step = step,
                   .name = result.tensor,
                   .tensor = result.tensor,
                   .writes = true,
                   .points = elements_in(result, place_)});
    isl::set is_filled = poly::always();
    for (const Range& range : result.ranges)
      is_filled = meet(is_filled, place_.at_most(range.begin + 1, range.end));
    has_results = has_results.unite(is_filled);
    if (first == nullptr) first = step;
  }
  for (const Slice& operand : op.operands()) {
    if (!contains(written_, operand.tensor)) continue;
    include(all, {.step = first,
                  .name = op.text(),
                  .tensor = operand.tensor,
                  .points = meet(elements_in(operand, place_), has_results)});
  }
  return all;
}

// What ties the statement's loops to its tile, and to the loop variables of its origin. Where it
// stands for several instances, `is_first` picks one.
isl::set Reader::in_box(const Nest& nest, const Statement& statement, bool is_first) const {
  isl::set points = statement.part;
  for (const auto& [loop, span] : nest.parts().box)
    points = meet(points, place_.inside(Index::variable(loop), span.range));
  const Origin& origin = statement.origin;
  const Step* step = source_.statement(origin.statement);
  if (step == nullptr) return points;
  for (const Index& margin : origin.margins) points = meet(points, place_.at_most(0, margin));
  for (const auto& [loop, value] : origin.loops) {
    const Index variable = Index::variable(loop_variable(position_of(step->loops, loop)));
    points = meet(points, place_.equal(variable, value));
  }
  for (const auto& [name, range] : origin.spans) {
    const Range values{range.begin, is_first ? range.begin + 1 : range.end};
    points = place_.hidden(meet(points, place_.inside(Index::variable(name), values)), {name});
  }
  if (origin.loops.size() == step->loops.size() || !step->statement) return points;
  // The other loops decide the value of one that only counted blocks.
  return points.intersect(step->statement->domain);
}

Touches Reader::touches(const Nest& nest, const Statement& statement,
                        const std::vector<Access>& skipped) const {
  const Origin& origin = statement.origin;
  const Step* step = source_.statement(origin.statement);
  const isl::set box = in_box(nest, statement);
  // The first instance that needs a value hands it on to the others.
  const isl::set writers = origin.is_ahead ? in_box(nest, statement, true) : box;
  std::vector<int> turn = {origin.is_ahead ? 0 : 1};
  append(turn, origin.echo);
  std::optional<Combiner> combiner;
  if (const auto reduction = as_reduction(statement);
      reduction && (tiled_.reassociates || !statement.value->type.is_float()))
    combiner = reduction->combiner;

  Touches all;
  const auto add = [&](const Access& access, bool writes, bool is_direct) {
    if (!contains(written_, access.tensor) || contains(skipped, access)) return;
    // Which elements of a packed copy it touches bears on races alone.
    const bool is_moot = tiled_.tensors.at(access.tensor).has_vector_padding &&
                         !contains(shared_copies_, access.tensor);
    const isl::set instances = is_direct ? statement.instances_with(access) : statement.domain;
    include(all,
            {step, turn, step == nullptr ? statement.name : step->name, access.tensor, writes,
             is_direct, writes ? combiner : std::nullopt,
             is_moot ? poly::never()
                     : meet(meet(instances, writes ? writers : box), element_at(access, place_))});
  };
  // A write conflicts with all that a read of its element would.
  add(statement.target, true, true);
  for (const Access& load : expr::loads(statement.value)) {
    if (load != statement.target) add(load, false, true);
  }
  for (const Access& copied : origin.copied_writes) add(copied, true, false);
  for (const Access& copied : origin.copied_reads) {
    if (!contains(origin.copied_writes, copied)) add(copied, false, false);
  }
  return all;
}

Runs Reader::runs(const OpPtr& op) const {
  Runs all;
  const NestPtr nest = nest_or_null(op);
  if (!nest) {
    for (const Slice& result : op->results()) {
      if (const Step* step = source_.definition(*op, result.tensor))
        all.emplace(step->position, elements_in(result, place_));
    }
    return all;
  }
  for (const Statement& statement : nest->statements()) {
    const Step* step = source_.statement(statement.origin.statement);
    if (step == nullptr || !step->statement) continue;
    const isl::set instances =
        place_.eliminated(meet(statement.domain, in_box(*nest, statement)), statement.loops);
    if (place_.allows({instances.subtract(step->statement->domain)}))
      throw Failure(fmt::format("{} would run outside its loops", step->name), step->location());
    if (statement.origin.echo.empty() && !statement.origin.is_ahead)
      include(all, {{step->position, instances}});
  }
  return all;
}

}  // namespace tilewright::check
