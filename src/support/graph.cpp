#include "support/graph.h"

#include <numeric>

#include "support/lists.h"

namespace tilewright {

std::vector<std::vector<size_t>> ordered_components(size_t count, const Edges& edges) {
  std::vector<std::vector<bool>> reaches(count, std::vector<bool>(count));
  for (size_t node = 0; node < count; ++node) reaches[node][node] = true;
  for (const auto& [from, to] : edges) reaches[from][to] = true;
  for (size_t via = 0; via < count; ++via) {
    for (size_t from = 0; from < count; ++from) {
      for (size_t to = 0; to < count && reaches[from][via]; ++to) {
        if (reaches[via][to]) reaches[from][to] = true;
      }
    }
  }

  std::vector<size_t> waiting(count);
  std::iota(waiting.begin(), waiting.end(), 0);
  std::vector<std::vector<size_t>> components;
  while (!waiting.empty()) {
    // The first node that waits for nothing outside its own cycle leads the next component.
    const size_t leader = *std::ranges::find_if(waiting, [&](size_t candidate) {
      return std::ranges::all_of(waiting, [&](size_t other) {
        return !reaches[other][candidate] || reaches[candidate][other];
      });
    });
    const auto joins = [&](size_t other) -> bool { return reaches[other][leader]; };
    components.push_back(filtered(waiting, joins));
    std::erase_if(waiting, joins);
  }
  return components;
}

}  // namespace tilewright
