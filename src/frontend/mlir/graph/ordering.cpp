// The order of definitions, which decides whether a tensor can change in place.
#include <ranges>
#include <span>

#include "frontend/mlir/graph/passes.h"

namespace tilewright::graph {
namespace {

// A definition with the tensors that it reads.
struct Entry {
  Definition definition;
  std::set<std::string> reads;
  bool moves = false;
};

// Moves the later readers of `source` before the update, with what they need. Returns their number.
ptrdiff_t hoist_readers(std::span<Entry> entries, const std::string& source) {
  std::set<std::string> needed;
  const auto is_needed = [&](const Entry& own) {
    return std::ranges::any_of(own.definition.results(),
                               [&](const std::string& name) { return needed.contains(name); });
  };
  for (Entry& own : std::views::reverse(entries.subspan(1))) {
    const bool is_reader = own.reads.contains(source);
    // Two updates need a copy in any order, and an assertion may keep a later read inside.
    if ((is_reader && contains(own.definition.sources(), source)) ||
        (own.definition.form == Form::Assertion && !needed.empty()))
      return 0;
    own.moves = is_reader || (!needed.empty() && is_needed(own));
    if (own.moves) needed.insert(own.reads.begin(), own.reads.end());
  }
  if (needed.empty() || is_needed(entries.front())) return 0;
  entries.front().moves = false;
  return std::ranges::stable_partition(entries, &Entry::moves).begin() - entries.begin();
}

void reorder(Block& block) {
  std::vector<Entry> entries;
  for (Definition& own : block) {
    reorder(own.body);
    std::set<std::string> reads = own.reads();
    entries.push_back({std::move(own), std::move(reads)});
  }
  for (size_t place = 0; place < entries.size(); ++place) {
    const Definition& own = entries[place].definition;
    if (own.form != Form::Update && own.form != Form::Loop) continue;
    const Names sources =
        own.form == Form::Update ? Names{own.source} : mapped(own.carried, &Carried::initial);
    for (const std::string& source : sources)
      place += hoist_readers(std::span(entries).subspan(place), source);
  }
  for (size_t place = 0; place < entries.size(); ++place)
    block[place] = std::move(entries[place].definition);
}

}  // namespace

void read_before_updates(Graph& graph) {
  reorder(graph.body);
}

}  // namespace tilewright::graph
