#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ir/kernel/kernel.h"
#include "ir/ops/pad.h"
#include "tilewright/multisize.h"

// The mechanisms behind a schedule's steps, one file each. None judges profit. Each throws Error
// where it would change the result, and may then leave the kernel half changed: Scheduler
// (scheduler.h) works on a copy. Loops go by their ids.
namespace tilewright::transform {

struct Cut {
  std::string iterator;
  Partition partition;
  std::optional<MultiSizeOptions> multisize;  ///< Where set, the partition's size is the target.
};

/// Puts `op` in loops over tiles, with the first cut outermost. There is one loop for each
/// combination of tile sizes that a multi-size or a static descending cut gives.
std::vector<int> tile(Kernel& kernel, OpPtr op, const std::vector<Cut>& cuts);

/// Cuts `op` where `at` iterations of `iterator` have run. Returns the ops of both parts.
std::array<std::vector<OpPtr>, 2> split(Kernel& kernel, OpPtr op, const std::string& iterator,
                                        const Index& at);

/// Leaves the full tiles along `iterator` in the loop, and returns a new loop for the last one.
std::optional<int> peel(Kernel& kernel, int loop, const std::string& iterator);

/// Makes the kernel compute just the tile of a result that its caller names, into a buffer of the
/// tile's size. Returns the loop that names the tile.
int select_tile(Kernel& kernel, const OpPtr& op, const Names& iterators);

/// Moves or copies the op called `name` into the loops, as a producer or as a consumer.
void fuse(Kernel& kernel, const std::string& name, const std::vector<int>& loops, bool guard);
void fuse_consumer(Kernel& kernel, const OpPtr& consumer, const std::vector<int>& loops);

/// Gives each read of a temporary in the loop that lies far from the first a twin of the temporary,
/// with an op of its own. Returns the twins.
Names separate_reads(Kernel& kernel, const std::string& tensor, int loop);

/// Replaces `loop` by two, of which the inner one has `by` iterations, and so clears quotients and
/// remainders out of the subscripts.
void divide(Kernel& kernel, const OpPtr& op, const std::string& loop, int64_t by);

/// Takes offsets such as zero points out of an integer sum of products, and into its first value.
void factor_out(Kernel& kernel, const OpPtr& op);

/// Leaves out the steps of a reduction that its mask rules out for the whole tile.
void trim(Kernel& kernel, const OpPtr& op);

/// Makes each pad of which only a slice is read a pad of a slice.
void shrink_pads(Kernel& kernel);

/// Keeps what `op` writes in one iteration of `loop` in a buffer, which is copied in and out.
void promote_result(Kernel& kernel, const OpPtr& op, int loop);

/// The value of an element of a constant or an edge pad, in terms of its source.
Expr padded_element(const Pad& pad, const Access& element);

/// Runs a loop's parallel iterators on threads.
void parallel(Kernel& kernel, int loop, TiledLoop::Threads threads);

/// Gives the threads a row of tiles each, which follows the row before it.
void wavefront(Kernel& kernel, int loop, int64_t grain);

/// Splits a nest into as many nests as its dependences allow. Statements that share a loop or a
/// tensor in `kept` stay together.
void distribute(Kernel& kernel, const OpPtr& op, const Names& kept);

/// Joins neighbouring nests under new outermost loops, whose values for each statement are affine
/// in its old loops. That fuses, shifts, skews, reverses and interchanges.
void align(Kernel& kernel, const std::vector<OpPtr>& ops, const Names& loops,
           const std::function<std::vector<Index>(const Statement&)>& values_for);

/// Gives a statement of their own to the steps of a reduction `loop` that are alike for the whole
/// tile, and that read nothing which the tile writes.
void separate(Kernel& kernel, const OpPtr& op, const std::string& loop);

/// Cuts a loop in three: before the point `at`, the point, and after it. With `in_tile`, the middle
/// part holds all that the point can be in this tile.
void isolate(Kernel& kernel, const OpPtr& op, const std::string& iterator, const Index& at,
             bool in_tile);

/// Where a loop reads one value of `tensor` throughout, copies that to a buffer before the loop.
/// Later writes then need not wait for the loop.
void snapshot(Kernel& kernel, const OpPtr& op, const std::string& tensor);

/// Takes two or four steps of an integer sum of products in one. See ir/analysis/pairs.h.
void pair(Kernel& kernel, OpPtr op, const std::string& iterator, int64_t terms);

/// Leaves a call to the next variant unless the signed bytes of `tensor` suit the target's quads.
void require_fitting_quads(Kernel& kernel, const std::string& tensor);

/// Without a tensor, a register kernel fetches for its next block.
void prefetch(Kernel& kernel, const OpPtr& op, const RegisterBlock::Prefetch& wanted);

/// Writes out this many steps of the innermost loop of vector code.
void unroll_loop(Kernel& kernel, const OpPtr& op, int64_t steps);

/// Moves the bounds tests of a sliding window from each statement's domain into its value, so that
/// its loops form a box. The statement still skips what it skipped.
void guard(Kernel& kernel, const OpPtr& op);

/// Lets the statements that a test on data skips touch their memory regardless, and still keep the
/// old value. The kernel first looks at the data, to see that the source touches all of that
/// memory.
void speculate(Kernel& kernel, const OpPtr& op);

/// Removes loops over blocks that the source was tiled with by hand.
void untile(Kernel& kernel, OpPtr op, const Names& loops);

/// Gives the places of the named loops of a perfect nest to them in the order listed.
void interchange(Kernel& kernel, OpPtr op, const Names& order);

/// Adds `factor` times the outer iterator `by` to `iterator`.
void skew(Kernel& kernel, OpPtr op, const std::string& iterator, const std::string& by,
          int64_t factor);

/// Reduces `iterator` into partial results, and then merges those. There are `count` of them that
/// take turns, or where `is_chunked` one for each `count` iterations. Returns both ops.
std::array<OpPtr, 2> split_reduction(Kernel& kernel, OpPtr op, const std::string& iterator,
                                     int64_t count, bool is_chunked);

/// Rounds a tile up to its largest extent along `iterators`, by way of zero-filled copies.
void pad_tile(Kernel& kernel, OpPtr op, const Names& iterators);

/// Replaces the reads of a scalar temporary by the value that was assigned to it.
void inline_scalar(Kernel& kernel, const std::string& tensor);

/// Replaces the reads of a function's tensor by its definition.
void inline_tensor(Kernel& kernel, const std::string& tensor);

/// Turns a function's reduction of a few terms into one expression.
void write_out(Kernel& kernel, const OpPtr& op);

/// Gives each iteration of the loops that reuse `tensor` as scratch space its own copy.
void expand(Kernel& kernel, const std::string& tensor);

/// Keeps a temporary in the element that its last reader writes.
void in_place(Kernel& kernel, const std::string& tensor);

/// Computes a tile's iterations along `iterator` side by side.
void unroll(Kernel& kernel, OpPtr op, const std::string& iterator);

/// The same for `group` iterations at a time, which run on from one row of `iterators` to the next.
void unroll_in_groups(Kernel& kernel, OpPtr op, const Names& iterators, int64_t group);

/// Computes `iterator` in vectors. With `lanes` zero they are `vector_bytes` wide. Along a
/// reduction, each lane holds a partial result.
void vectorize(Kernel& kernel, OpPtr op, const std::string& iterator, int64_t lanes,
               int vector_bytes, bool transposes, bool joins);

/// Computes the last of `loops` in vectors where it stands, with all that is inside it written out.
/// The others run on as one loop with it.
void vectorize_body(Kernel& kernel, const OpPtr& op, const Names& loops, int64_t lanes,
                    int vector_bytes);

/// Runs a copy that swaps two loops a square of whole records at a time.
void transpose(Kernel& kernel, const OpPtr& op, const Names& loops);

/// `lanes`, or `most` for zero. Refuses a count that no vector has.
int lanes_up_to(int most, int64_t lanes);

/// Vector code evaluates every arm of a condition, and lanes past the end of the data.
void require_no_trap(const Expr& value, const std::string& iterator, bool conditional = false);

/// Moves a neighbour into a register kernel: a nest before it that sets its results, or one after
/// it that reads them element by element. The neighbour stays for where the reduction is empty.
void absorb(Kernel& kernel, const OpPtr& op, const OpPtr& neighbour, int vector_bytes);

/// True for a box without bounds tests, which is what can be unrolled in groups.
bool is_plain_box(const Nest& nest);

/// Throws Error unless the statement can run in vectors along `iterator`.
void require_vector_form(const Kernel& kernel, const Statement& statement,
                         const std::string& iterator);

/// Copies the operands that read `tensor` to buffers, once in each iteration of a loop around
/// `op`, in the order in which the tiles inside that loop read them. Unless `along` is empty,
/// only the operands that vary along that iterator are copied. Where `in_place` is not negative,
/// and the rows are whole vectors, the operands are read where they are instead.
void promote(Kernel& kernel, OpPtr op, const std::string& tensor, const std::string& along,
             const Index& in_place, int loop, int vector_bytes);

/// Gives a tile its own copy of what it touches of `tensor`, contiguous along the loop `along`, and
/// copies back what it writes.
void stage(Kernel& kernel, const OpPtr& op, const std::string& tensor, const std::string& along,
           int vector_bytes);

/// Removes what nothing reads, shrinks temporaries that never leave a tile, and brings each loop's
/// inputs, outputs and yields up to date.
void fold(Kernel& kernel);

}  // namespace tilewright::transform
