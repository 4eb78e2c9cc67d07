#pragma once

#include "frontend/text/loop.h"
#include "ir/kernel/kernel.h"

// What must hold of sizes and subscripts. Where that cannot be proved the kernel tests it, and
// where it cannot hold these throw Error.
namespace tilewright::text {

/// The condition that each loop is within its range.
isl::set domain_of(const Loops& loops);

/// True where each iteration is known to touch an element of its own.
bool is_injective(const Access& access, const Loops& loops);

/// False where the two never are one element, in whichever iterations.
bool may_meet(const Kernel& kernel, const Access& first, const Access& second, const Loops& loops);

void require_equal(Kernel& kernel, const Index& left, const Index& right,
                   const std::string& message);

/// That `margin` is not negative in any iteration. For one that is not affine, it may ask for more.
void require_throughout(Kernel& kernel, const Index& margin, const Loops& loops,
                        const std::string& message);

/// That the factors of each product with an iterator are not negative, as intervals assume.
void require_signs(Kernel& kernel, const Index& index, const Loops& loops,
                   const std::string& spelled);

/// That a subscript lies below `extent` in each iteration in which none of `known` is negative.
/// Returns the condition that keeps it there in the others, or null where it needs none.
Expr require_inside(Kernel& kernel, const Loops& loops, const std::vector<Index>& known,
                    const std::string& spelled, const Index& subscript, const Index& extent);

}  // namespace tilewright::text
