#pragma once

#include "frontend/c/memory/data.h"

namespace tilewright::clang_c {

/// Tells the kernel which elements its gathers may read: as `touched`, where a declaration or the
/// types settle that, and else by inspections. Throws a located Error where neither can.
void bound_gathers(Lifting& lifting, const Tensors& tensors, DataSubscripts& data,
                   const std::vector<Statement>& statements);

/// Throws a located Error where data steers only loops that lie around a whole regular nest, which
/// gains more as a region of its own.
void require_steering_inside(const std::vector<Statement>& statements);

}  // namespace tilewright::clang_c
