#include "poly/context.h"

#include <gmp.h>

#include <cstdio>
#include <utility>

#include "poly/memo.h"
#include "support/error.h"

namespace {

// isl counts a pivot as one operation, whatever the size of the tableau and of its numbers. So its
// arithmetic is counted too. That bounds the time, and gives the same outcome on every machine.
constexpr int64_t kStepsInOperation = 6;

struct Meter {
  isl_ctx* context = nullptr;
  int64_t steps_left = 0;

  void spend(size_t steps) {
    steps_left -= static_cast<int64_t>(steps);
    if (steps_left < 0 && context != nullptr) isl_ctx_abort(context);
  }
};

[[gnu::tls_model("initial-exec")]] thread_local Meter meter;

}  // namespace

// cmake/PrivateIsl.cmake points isl here.
extern "C" {
// Debian's libisl.a reaches `stderr` in a way that a shared library allows only for its own data.
[[gnu::visibility("hidden")]] std::FILE* tilewright_isl_stderr = stderr;

[[gnu::visibility("hidden")]] void tilewright_isl_copy(mpz_ptr to, mpz_srcptr from) {
  meter.spend(1);
  mpz_set(to, from);
}

[[gnu::visibility("hidden")]] void tilewright_isl_multiply(mpz_ptr to, mpz_srcptr left,
                                                           mpz_srcptr right) {
  meter.spend(1 + (mpz_size(left) * mpz_size(right)));
  mpz_mul(to, left, right);
}
}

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
  meter = {context().get(), static_cast<int64_t>(operations) * kStepsInOperation};
  const auto lift = [](isl_ctx* limited) {
    meter = {};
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
    fail("its analysis takes more than {} isl operations; {}", operations,
         operations < kDefaultBudget ? "mark it with '#pragma scop' to allow more" : "split it");
}

}  // namespace tilewright::poly
