#include "poly/meter.h"

#include <gmp.h>

#include <cstdio>

namespace {

// A step handles one number.
constexpr int64_t kStepsInOperation = 24;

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

void tilewright_unmetered_isl_seq_cpy(void* to, void* from, unsigned length);
[[gnu::visibility("hidden")]] void tilewright_isl_seq_cpy(void* to, void* from, unsigned length) {
  meter.spend(length);
  tilewright_unmetered_isl_seq_cpy(to, from, length);
}

// A pivot ends each row with this, after a few operations on each of its numbers.
void tilewright_unmetered_isl_seq_normalize(isl_ctx* context, void* row, unsigned length);
[[gnu::visibility("hidden")]] void tilewright_isl_seq_normalize(isl_ctx* context, void* row,
                                                                unsigned length) {
  meter.spend(size_t{3} * length);
  tilewright_unmetered_isl_seq_normalize(context, row, length);
}

// Large numbers are GMP's in one build of isl, and imath's in the other.
[[gnu::visibility("hidden")]] void tilewright_isl_multiply(mpz_ptr to, mpz_srcptr left,
                                                           mpz_srcptr right) {
  meter.spend(mpz_size(left) * mpz_size(right));
  mpz_mul(to, left, right);
}

[[gnu::weak]] int tilewright_mp_int_count_bits(void* number);
[[gnu::weak]] int tilewright_unmetered_mp_int_mul(void* left, void* right, void* to);
[[gnu::visibility("hidden")]] int tilewright_mp_int_mul(void* left, void* right, void* to) {
  const auto digits = [](void* number) {
    return static_cast<size_t>(tilewright_mp_int_count_bits(number) / 32) + 1;
  };
  meter.spend(32 + (digits(left) * digits(right)));
  return tilewright_unmetered_mp_int_mul(left, right, to);
}
}

namespace tilewright::poly {

void start_meter(isl_ctx* context, unsigned long operations) {
  meter = {context, static_cast<int64_t>(operations) * kStepsInOperation};
}

}  // namespace tilewright::poly
