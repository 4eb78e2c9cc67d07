#pragma once

#include "ir/core/irregular.h"
#include "ir/kernel/kernel.h"

// What a kernel needs for its gathers, exits and counts to stay valid.
namespace tilewright {

/// What a transform has done to the nest that these values do not survive, or nothing.
std::optional<std::string> why_not_kept(const Kernel& kernel, const Nest& nest);

/// Plans the search for the elements that `gather` reads in `statement`.
Inspection inspection_of(const Statement& statement, const Expr& gather);

/// For a kernel that keeps the source's loops: the gathered arrays that may overlap anything while
/// one thread runs it, since it then reads them just when the source does.
Names gathered_in_order(const Kernel& kernel);

/// The gather whose value is all the data in the subscript of this one, or null. A pass over the
/// elements that it reaches then bounds that subscript.
Expr table_of(const Inspection& inspection);

}  // namespace tilewright
