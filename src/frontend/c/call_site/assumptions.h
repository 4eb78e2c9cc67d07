#pragma once

#include <vector>

#include "ir/kernel/kernel.h"

namespace tilewright::clang_c {

/// Where C's arithmetic would part from the mathematical model. The kernel must not run there.
struct Violations {
  /// A value that isl cannot express, and that must stay within its type.
  struct Polynomial {
    Index value;
    Range limits;
    isl::set domain;
  };

  isl::set where = poly::never();  ///< A condition on the loops and the sizes.
  std::vector<Polynomial> polynomials;
};

/// Works out the condition on the sizes under which a kernel means what its C source does.
class Assumptions {
 public:
  explicit Assumptions(Kernel& kernel) : kernel_(kernel) {}

  /// Rules out the sizes for which a violation arises in some iteration of `loops`.
  void exclude(const Violations& violations, const Names& loops);
  void exclude(const isl::set& where, const Names& loops);

  /// The same, unless `domain` could then never run.
  bool try_exclude(const Violations& violations, const isl::set& domain, const Names& loops);

  /// Gives the kernel its assumptions, less what follows from each size's range in `limits`.
  /// Throws Error for a statement that runs for none of the remaining sizes.
  void finish(const std::vector<Statement>& statements, const std::map<std::string, Range>& limits);

  /// The sizes that are ruled out so far, in the order in which they were found.
  const std::vector<isl::set>& unsafe() const { return unsafe_; }

 private:
  void require_within(const Violations::Polynomial& polynomial, const Names& loops);
  isl::set safe_part(isl::set sizes) const;

  Kernel& kernel_;
  // Kept apart, since the complement of their union has a case for each loop that may not run.
  std::vector<isl::set> unsafe_;
};

}  // namespace tilewright::clang_c
