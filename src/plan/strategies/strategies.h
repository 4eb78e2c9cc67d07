#pragma once

#include "plan/strategies/nests.h"

// The ways to plan a nest, one file each. The planner tries them on a draft that it can take back.
// So each returns early where it does not apply, and may throw Refusal halfway.
namespace tilewright::plan {

/// One statement whose loops are parallel or reductions: a register kernel, or a vector loop.
void plan_statement(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// Statements that share all their loops: one vector loop, with their temporaries in a small tile.
void plan_loop_body(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// Integers, records or short inner loops: the whole body in vectors, in lanes that follow the
/// data.
void plan_vector_body(Draft& draft, const std::string& op, const Enclosure& enclosure);
/// Its last step alone.
void add_vector_body(Draft& draft, const std::string& op);
bool has_vector_body(const Kernel& kernel, const Nest& nest);

/// Transposes and rotations of whole pixels: square tiles, and squares in registers.
void plan_squares(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// One statement that may be reordered, and that has no parallel loop: partial results.
void plan_partial_results(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// Products on a triangle, factorizations and dynamic programs: blocks of results, in which most of
/// the reduction is a rectangular product.
void plan_blocks(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// Stencils and other sweeps: skewed tiles over several steps of the outer loop.
void plan_time_tiles(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// Sweeps in place, in which each point needs its neighbours: time tiles, with a diagonal in the
/// lanes.
void plan_diagonal_tiles(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// True for a value that a deepest statement passes to a later iteration of `loop`, with the loops
/// around that one equal. A plain accumulator is left to the register kernel.
bool has_recurrence(const Nest& nest, const std::string& loop);

/// Recurrences that are independent of each other: one in each vector lane.
void plan_lanes(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// Recurrences in which each row needs the one before: several rows at once, each lagging.
void plan_rows_in_flight(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// Loops whose dependences all pass through one iteration: cut out that iteration.
void plan_pivots(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// The same in a loop that passes over a whole matrix for each pivot: several pivots in one pass.
void plan_pivot_blocks(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// Threads around the loops as they are written, for each nest of the kernel.
void plan_threads(Draft& draft);

/// Threads for the outermost parallel loop of one nest, if it has any.
void share_outermost(Draft& draft, const std::string& op);

/// A region with `#pragma omp tile`: those tiles first, and then whatever suits their inside.
void plan_requested_tiles(Draft& draft);

/// Moves into each register kernel what sets its results, and what cheaply finishes them.
void absorb_prologues_and_epilogues(Draft& draft);

/// Lets vector code prefetch, and unrolls its short loops. This comes last.
void add_hints(Draft& draft);

/// How many of the nests at the front of `ops` stream through one matrix.
size_t count_streams(const Draft& draft, const Names& ops);
/// Such nests: one pass, a few rows at a time.
void plan_one_pass(Draft& draft, const Names& ops, const Enclosure& enclosure);

}  // namespace tilewright::plan
