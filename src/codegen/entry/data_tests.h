#pragma once

#include "codegen/tree/unit.h"

// What a call finds out about its data. All assume sizes for which the kernel is right.
namespace tilewright::codegen {

/// Declares the unit's local `density`. The sample depends on the sizes alone, so that the same
/// data always takes the same path.
c::Body sample_density(Unit& unit);

/// Gives up unless the source touches all the memory that `speculate` has let the kernel touch.
c::Body witness_tests(Unit& unit);

/// Gives up where a constant table is not as the kernel was made for.
c::Body table_tests(const Kernel& kernel);

/// Leaves the call to the next variant where `when fits_quads(...)` fails.
c::Body quad_tests(const Kernel& kernel);

}  // namespace tilewright::codegen
