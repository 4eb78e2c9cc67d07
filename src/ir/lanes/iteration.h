#pragma once

#include <span>

#include "ir/analysis/reductions.h"
#include "ir/kernel/kernel.h"
#include "ir/lanes/recurrences.h"
#include "ir/lanes/value_graph.h"

namespace tilewright {

/// What one iteration of a loop computes and stores, away from any border.
struct Iteration {
  struct Store {
    Access target;
    ValueGraph::Id value;
    std::optional<ValueGraph::Id> condition;
  };

  /// One term of an integer reduction over the loop.
  struct Sum {
    const Statement* statement;
    Access target;
    Combiner combiner;
    ValueGraph::Id term;
  };

  ValueGraph graph;
  std::vector<Sum> sums;
  std::vector<ValueGraph::Id> scans;
  std::vector<std::pair<Search, ValueGraph::Id>> searches;  ///< With their candidates.
  std::vector<Store> stores;                                ///< Each to another element.
  std::vector<Access> loads;                    ///< Of values from before the iteration.
  std::vector<Access> certain;                  ///< Touched whatever the data is.
  std::map<ValueGraph::Id, std::string> names;  ///< Of the temporaries that held them.
  std::vector<Index> margins;
  /// It is this many of the loop's iterations, and its variable counts such groups. See phases.h.
  int64_t period = 1;
};

/// Runs the statements in `loop` symbolically. See vector_body() for the rest. Throws Refusal.
Iteration iteration_of(const Kernel& kernel, const Nest& nest,
                       std::span<const Statement> statements, const std::string& loop,
                       const Names& locals);

/// True where two accesses of one iteration are known to be different elements.
bool are_apart(const Access& first, const Access& second);

}  // namespace tilewright
