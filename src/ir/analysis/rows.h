#pragma once

#include "ir/kernel/kernel.h"

namespace tilewright {

/// True where, after `extent` steps of `inner`, each access goes on just where the next step of
/// `outer` begins, and no value depends on either. The two can then run as one longer loop.
bool runs_on(const Kernel& kernel, const Statement& statement, const std::string& outer,
             const std::string& inner, const Index& extent);

/// True for a statement on a box whose innermost loop is a few elements long, as the channels of a
/// pixel are, and runs on into the loop around it.
bool has_joined_rows(const Kernel& kernel, const Nest& nest);

/// Wider vectors take more registers to transpose than there are.
inline constexpr int kMaxTransposedLanes = 16;

/// True where a step of `loop` takes the access to the same place in the next row of a table.
bool walks_table(const Kernel& kernel, const Access& access, const std::string& loop);

}  // namespace tilewright
