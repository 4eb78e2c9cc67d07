#pragma once

#include "poly/isl.h"

namespace tilewright::poly {

/// isl counts a pivot as one operation, whatever the size of the tableau and of its numbers. This
/// counts the calling thread's arithmetic too, and aborts `context`, unless that is null, past the
/// worth of so many operations. That bounds the time, with the same outcome on every machine.
void start_meter(isl_ctx* context, unsigned long operations);

}  // namespace tilewright::poly
