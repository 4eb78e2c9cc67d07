#pragma once

#include <string>
#include <vector>

#include "ir/partition.h"
#include "ir/schedule.h"

namespace tilewright::transform {

/// Reads the arguments of one call in a schedule. Every method throws a located Error.
class Arguments {
 public:
  explicit Arguments(const Term& call);

  /// The next positional argument. `what` describes it for the error where it is missing.
  const Term& next(const std::string& what);
  std::string next_name(const std::string& what);
  Names remaining_names(const std::string& what);

  const Term& required(const std::string& keyword);
  std::string optional_name(const std::string& keyword);
  int64_t constant(const std::string& keyword, int64_t least, int64_t fallback);
  std::vector<Term> remaining_keywords();

  /// Rejects whatever no method asked for.
  void finish() const;

 private:
  const Term* take(const std::string& keyword);

  const Term& call_;
  std::vector<bool> used_;
};

/// An index expression over `sizes`.
Index read_index(const Term& term, const Names& sizes);

Partition read_partition(const Term& term, const Names& sizes);

}  // namespace tilewright::transform
