#pragma once

#include <string>
#include <vector>

#include "ir/kernel.h"

// The mechanisms behind a schedule's steps, one file each. None judges profit. Each throws Error
// where it would change the result, and may then leave the kernel half changed: Scheduler
// (scheduler.h) works on a copy.
namespace tilewright::transform {

struct Cut {
  std::string iterator;
  Partition partition;
};

/// Puts `op` in a loop over tiles, with the first cut outermost. Returns the loop's id.
int tile(Kernel& kernel, const OpPtr& op, const std::vector<Cut>& cuts);

/// Runs a loop's tiles on threads, each of which gets at least `grain` statement instances.
void parallel(Kernel& kernel, int loop_id, int64_t grain);

/// Splits a nest into as many nests as its dependences allow.
void distribute(Kernel& kernel, const OpPtr& op);

/// Gives the places of the named loops of a one-statement nest to them in the order listed.
void interchange(Kernel& kernel, const OpPtr& op, const Names& order);

/// Replaces the reads of a scalar temporary by the value that was assigned to it.
void inline_scalar(Kernel& kernel, const std::string& tensor);

/// Gives each iteration of the loops that reuse `tensor` as scratch space its own copy.
void expand(Kernel& kernel, const std::string& tensor);

/// Computes a tile's iterations along `iterator` side by side.
void unroll(Kernel& kernel, const OpPtr& op, const std::string& iterator);

/// Computes `iterator` in vectors. With `lanes` zero they are `vector_bytes` wide.
void vectorize(Kernel& kernel, const OpPtr& op, const std::string& iterator, int64_t lanes,
               int vector_bytes);

/// Copies the operands that read `tensor` to buffers, once in each iteration of a loop around
/// `op`, in the order in which the tiles inside that loop read them. Unless `along` is empty,
/// only the operands that vary along that iterator are copied.
void promote(Kernel& kernel, const OpPtr& op, const std::string& tensor, const std::string& along,
             int loop_id, int vector_bytes);

}  // namespace tilewright::transform
