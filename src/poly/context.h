#pragma once

#include <functional>
#include <memory>

#include "poly/isl.h"
#include "support/error.h"

namespace tilewright::poly {

/// The isl context of the calling thread. isl objects must not outlive their context, or meet
/// those of another.
isl::ctx context();

using OwnContext = std::shared_ptr<isl_ctx>;

/// A context for objects that outlive the thread that makes them.
OwnContext new_context();

/// While it lives, `context()` gives this one, which no other thread may use then.
class InContext {
 public:
  explicit InContext(isl::ctx context);
  ~InContext();
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  InContext(InContext&&) = delete;
  InContext& operator=(InContext&&) = delete;

 private:
  isl_ctx* before_;
};

/// True once the budget is spent. No answer of isl's can be trusted then.
bool is_spent();

/// Throws then, and within_budget says why. Call it before keeping what isl has answered.
void require_budget();

inline constexpr unsigned long kDefaultBudget = 20'000'000;

struct OverBudget : Error {
  using Error::Error;
};

/// Runs `work` with a limit on isl's operations. Throws OverBudget past the limit.
void within_budget(const std::function<void()>& work, unsigned long operations = kDefaultBudget);

}  // namespace tilewright::poly
