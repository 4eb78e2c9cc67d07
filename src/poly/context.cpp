#include "poly/context.h"

#include <isl/options.h>

#include <memory>

namespace tilewright::poly {

isl::ctx context() {
  thread_local const std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> owner = [] {
    isl_ctx* created = isl_ctx_alloc();
    isl_options_set_on_error(created, ISL_ON_ERROR_CONTINUE);
    return std::unique_ptr<isl_ctx, void (*)(isl_ctx*)>(created, isl_ctx_free);
  }();
  return owner.get();
}

Budget::Budget(unsigned long operations) {
  isl_ctx_reset_error(context().get());
  isl_ctx_reset_operations(context().get());
  isl_ctx_set_max_operations(context().get(), operations);
}

Budget::~Budget() {
  isl_ctx_set_max_operations(context().get(), 0);
}

bool Budget::spent() {
  // isl has no getter for its counter, but every allocation fails once the budget is spent.
  isl_val* probe = isl_val_zero(context().get());
  const bool failed = probe == nullptr;
  isl_val_free(probe);
  return failed;
}

}  // namespace tilewright::poly
