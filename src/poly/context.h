#pragma once

#include <isl/cpp.h>

namespace tilewright::poly {

/// The isl context of the calling thread. isl objects must not outlive or leave their thread.
isl::ctx context();

/// Limits isl's work while it lives. Past the limit, isl calls throw isl::exception.
class Budget {
 public:
  static constexpr unsigned long kDefaultOperations = 20'000'000;

  explicit Budget(unsigned long operations = kDefaultOperations);
  ~Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;

  /// Tells a spent budget from the other causes of an isl exception.
  static bool spent();
};

}  // namespace tilewright::poly
