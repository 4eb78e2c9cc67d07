#include "check/coverage.h"

#include "check/check.h"

namespace tilewright::check {
namespace {

// The step's instances, with the element that each writes.
isl::set writes_of(const Step& step, Position& place) {
  return step.statement
             ? step.statement->domain.intersect(element_at(step.statement->target, place))
             : elements_in(step.result, place);
}

void require_run(const Step& step, isl::set needed, const Runs& runs, Position& place) {
  for (const Index& margin : step.statement ? step.statement->mask : std::vector<Index>{})
    needed = meet(needed, at_most(0, margin));
  const auto found = runs.find(step.position);
  if (place.allows({found == runs.end() ? needed : needed.subtract(found->second)}))
    throw Failure(fmt::format("some instances of {} would never run", step.name), step.location());
}

// A split reduction runs into partial results, which may lie outside the block that merges them.
bool is_merged_in(const Step& step, const Kernel& tiled) {
  return std::ranges::any_of(statements_in(tiled.body), [&](const Statement& own) {
    return own.origin.statement == step.name && own.target.tensor != step.tensor &&
           !contains(mapped(own.origin.copied_writes, &Access::tensor), step.tensor);
  });
}

bool is_read_later(const Step& step, const Touches& touches, Position& place) {
  return std::ranges::any_of(touches, [&](const Touch& read) {
    return !read.writes && read.step != nullptr && read.tensor == step.tensor &&
           place.allows({read.points, place.second(writes_of(step, place)),
                         runs_before(step, *read.step, step.position < read.step->position)});
  });
}

// The step's instances whose element no later one assigns anew.
isl::set lasting_writes(const Source& source, const Step& step, Position& place) {
  isl::set lasting = place.second(writes_of(step, place));
  for (const Step& later : source.steps()) {
    if (later.tensor != step.tensor || !later.statement || later.statement->is_update()) continue;
    const isl::set pairs =
        meet(writes_of(later, place), runs_before(step, later, step.position < later.position));
    lasting = lasting.subtract(place.eliminated(pairs, later.statement->loops));
  }
  return lasting;
}

// A buffer starts without the values that the caller gave to the argument of its name.
void require_defined(const Source& source, const Kernel& tiled, const Touch& read,
                     Position& place) {
  // A read through a copy has lost the guard that kept it inside.
  isl::set unset =
      meet(read.points, elements_in({read.tensor, argument_box(tiled, read.tensor)}, place));
  for (const Step& step : source.steps()) {
    if (step.tensor != read.tensor || (step.statement && step.statement->is_update())) continue;
    unset = unset.subtract(
        place.eliminated(writes_of(step, place), step.statement ? step.statement->loops : Names{}));
  }
  if (place.allows({unset}))
    throw Failure(fmt::format("{} would read a buffer in place of '{}'", read.name, read.tensor),
                  read.step->location());
}

}  // namespace

// An instance always runs if some point of the range makes every tile that holds it run it. The
// tile of just that point tells which point it could be.
isl::set over_any_tiles(const isl::set& instances, const TileIterator& iterator,
                        const isl::set& tile, Position& place) {
  const Partition::Kind kind = iterator.partition.kind;
  const Names variables = iterator.variables();
  if (kind == Partition::Kind::Whole || kind == Partition::Kind::Exact || iterator.has_known_cuts())
    return place.eliminated(meet(instances, tile), variables);
  const std::string name = "#point";
  const Index point = Index::variable(name);
  const Range bounds{iterator.tile.range.begin, Index::variable(iterator.end)};
  const isl::set is_point = meet(equal(bounds.begin, point), equal(bounds.end, point + 1));
  isl::set anchored = place.eliminated(meet(instances, meet(tile, is_point)), variables);
  const isl::set missed = meet(anchored, meet(tile, inside(point, bounds))).subtract(instances);
  if (place.allows({missed})) anchored = anchored.subtract(place.eliminated(missed, variables));
  return place.eliminated(anchored, {name});
}

void require_operands(const Source& source, const Kernel& tiled, const Names& buffers,
                      const Touches& touches, const Runs& runs, Position& place) {
  for (const Touch& touch : touches) {
    if (touch.writes || touch.step == nullptr || !contains(buffers, touch.tensor)) continue;
    if (contains(tiled.arguments, touch.tensor)) require_defined(source, tiled, touch, place);
    const isl::set read = place.second(touch.points);
    for (const Step& step : source.steps()) {
      if (step.tensor == touch.tensor && !contains(tiled.dissolved, step.name) &&
          (!tiled.is_function || step.node <= touch.step->node) && !is_merged_in(step, tiled))
        require_run(step, meet(writes_of(step, place), read), runs, place);
    }
  }
}

void require_complete(const Source& source, const Kernel& tiled, const Touches& touches,
                      const Runs& runs, Position& place) {
  for (const Step& step : source.steps()) {
    if (contains(tiled.dissolved, step.name)) continue;
    const bool is_result = contains(tiled.arguments, step.tensor);
    if (tiled.is_function && !is_result) continue;
    if (step.statement && !runs.contains(step.position) && !is_read_later(step, touches, place) &&
        !(is_result && place.allows({lasting_writes(source, step, place)})))
      continue;
    if (tiled.is_function) {
      // A result may have shrunk to the tile that the caller selects.
      const Slice whole{step.tensor, tiled.tensors.at(step.tensor).ranges()};
      require_run(step, writes_of(step, place).intersect(elements_in(whole, place)), runs, place);
    } else if (step.statement) {
      require_run(step, step.statement->domain, runs, place);
    }
  }
}

}  // namespace tilewright::check
