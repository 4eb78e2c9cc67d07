#pragma once

#include "frontend/mlir/graph/graph.h"

// What is done to a whole function before the planner sees its ops.
namespace tilewright::graph {

struct Choices {
  bool reassociates = false;
  int64_t panel_bytes = 0;  ///< The width of a register kernel.
};

/// Runs all passes but the next one.
void optimize(Graph& graph, const Choices& choices);

/// Lets a maximum or a minimum over zeros of both signs give either, so that it can be reordered.
void relax_extremes(Graph& graph);

/// Also stops a loop from carrying what it does not change.
void remove_unused(Graph& graph);

/// What reads a tensor comes before the update of that tensor where it can, so that the update
/// needs no copy.
void read_before_updates(Graph& graph);

/// Temporaries lose their dimensions of extent 1, and definitions such iterators.
void drop_unit_dimensions(Graph& graph);

/// Broadcasts, transposes and other equations that only move elements.
void inline_moves(Graph& graph);

/// Computes what depends on constants alone, unless the result would be far larger than they are.
void fold_constants(Graph& graph);

/// Element-wise equations whose one reader needs each element once.
void inline_chains(Graph& graph);

/// A loop around one update or equation becomes an iterator of that.
void collapse_loops(Graph& graph);

/// An update of a tensor of one value, as spreads out the input of a transposed convolution,
/// becomes an equation. That has a layout of its own.
void define_spreads(Graph& graph);

/// Gives a temporary the dimensions that it had before a reshape joined them.
void undo_reshapes(Graph& graph);

/// A product with weights whose result must keep its shape goes to a temporary, and is copied from
/// there.
void free_products(Graph& graph, const Choices& choices);

/// Orders each temporary's dimensions. A product with weights puts its output channels last, and
/// other ops follow their input.
void choose_layouts(Graph& graph, const Choices& choices);

/// Neighbouring dimensions that a reader takes as one become one.
void join_dimensions(Graph& graph);

/// Lays each constant out in the order in which it is read, and a product's weights in panels.
void pack_constants(Graph& graph, const Choices& choices);

}  // namespace tilewright::graph
