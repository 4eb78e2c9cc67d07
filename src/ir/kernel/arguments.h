#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/core/schedule.h"

namespace tilewright {

struct Kernel;

/// Reads the arguments of one call in a schedule or a kernel. Every method throws a located Error.
class Arguments {
 public:
  explicit Arguments(const Term& call);

  /// The next positional argument. `what` describes it for the error where it is missing.
  const Term& next(const std::string& what);
  std::string next_name(const std::string& what);
  Names remaining_names(const std::string& what);

  const Term& required(const std::string& keyword);
  const Term* optional(const std::string& keyword) { return take(keyword); }
  bool flag(const std::string& keyword);
  std::string optional_name(const std::string& keyword);
  int64_t constant(const std::string& keyword, int64_t least, int64_t fallback);
  std::vector<Term> remaining_keywords();

  const Term& call() const { return call_; }

  /// Rejects whatever no method asked for.
  void finish() const;

 private:
  const Term* take(const std::string& keyword);

  const Term& call_;
  std::vector<bool> used_;
  Names keywords_;  // Those that were asked for.
};

/// An index expression over `sizes`.
Index read_index(const Term& term, const IndexValues& sizes);

/// Makes the kernel test that each divisor in `term` is at least 1, if it uses one of `tested`.
void require_divisors(Kernel& kernel, const Term& term, const IndexValues& sizes,
                      const Names& tested);

/// An index that is at least zero just where the condition over `sizes` holds.
Index read_margin(const Term& term, const IndexValues& sizes);

/// The items of a list, which must have `count` of them unless that is absent.
const std::vector<Term>& read_list(const Term& term, std::optional<size_t> count = std::nullopt);

}  // namespace tilewright
