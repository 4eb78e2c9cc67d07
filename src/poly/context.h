#pragma once

#include <isl/cpp.h>

#include <functional>

namespace tilewright::poly {

/// The isl context of the calling thread. isl objects must not outlive or leave their thread.
isl::ctx context();

/// True once the budget is spent. No answer of isl's can be trusted then.
bool is_spent();

inline constexpr unsigned long kDefaultBudget = 20'000'000;

/// Runs `work` with a limit on isl's operations. Throws Error past the limit.
void within_budget(const std::function<void()>& work, unsigned long operations = kDefaultBudget);

}  // namespace tilewright::poly
