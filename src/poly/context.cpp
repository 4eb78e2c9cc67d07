#include "poly/context.h"

#include <utility>

#include "poly/memo.h"
#include "poly/meter.h"
#include "support/error.h"

namespace tilewright::poly {
namespace {

thread_local isl_ctx* borrowed = nullptr;

}  // namespace

// isl has no getter for its counter, but every allocation fails once the budget is spent.
bool is_spent() {
  isl_val* probe = isl_val_zero(context().get());
  const bool failed = probe == nullptr;
  isl_val_free(probe);
  return failed;
}

void require_budget() {
  if (is_spent()) fail("the budget is spent");
}

isl::ctx context() {
  if (borrowed != nullptr) return borrowed;
  thread_local const OwnContext own = new_context();
  return own.get();
}

OwnContext new_context() {
  OwnContext created(isl_ctx_alloc(), isl_ctx_free);
  isl_options_set_on_error(created.get(), ISL_ON_ERROR_CONTINUE);
  return created;
}

InContext::InContext(isl::ctx context) : before_(std::exchange(borrowed, context.get())) {}

InContext::~InContext() {
  borrowed = before_;
}

void within_budget(const std::function<void()>& work, unsigned long operations) {
  const Memo memo;
  isl_ctx_reset_error(context().get());
  isl_ctx_reset_operations(context().get());
  isl_ctx_set_max_operations(context().get(), operations);
  start_meter(context().get(), operations);
  const auto lift = [](isl_ctx* limited) {
    start_meter(nullptr, 0);
    isl_ctx_resume(limited);
    isl_ctx_set_max_operations(limited, 0);
  };
  const std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> lift_limit(context().get(), lift);
  try {
    work();
  } catch (...) {
    if (!is_spent()) throw;
  }
  // A C call that ran out gives an error value, which the work may have taken for an answer.
  if (is_spent())
    throw OverBudget(fmt::format("its analysis takes more than {} isl operations", operations));
}

}  // namespace tilewright::poly
