#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/kernel.h"

namespace tilewright::clang_c {

/// Where C's arithmetic would part from the mathematical model. The kernel must not run there.
struct Hazards {
  /// A value that isl cannot express, and that must stay within its type.
  struct Polynomial {
    Index value;
    Range limits;
  };

  isl::set where = poly::never();  ///< A condition on the loops and the sizes.
  std::vector<Polynomial> polynomials;
};

/// The values of an integer type that the model can hold.
Range values_of(Type type);

/// Works out the condition on the sizes under which a kernel means what its C source does.
class Assumptions {
 public:
  using DeclaredRows = std::function<std::optional<Index>(const std::string& tensor)>;

  explicit Assumptions(Kernel& kernel) : kernel_(kernel) {}

  /// Rules out the sizes for which a hazard arises somewhere in `domain`.
  void exclude(const Hazards& hazards, const isl::set& domain, const Names& loops);

  /// Makes every subscript affine, and rules out the sizes for which two subscripts could name one
  /// element, or for which a conditional access could not be made regardless of its condition.
  void complete(std::vector<Statement>& statements, const Names& conditional_stores,
                const DeclaredRows& declared_rows);

  /// Drops what follows from the range that each size in `limits` has anyway.
  void simplify(const std::map<std::string, Range>& limits);

 private:
  void exclude(const isl::set& where, const Names& loops);
  void require_within(const Hazards::Polynomial& polynomial, const isl::set& domain,
                      const Names& loops);
  void recover_dimensions(std::vector<Statement>& statements, Tensor& tensor);
  void require_rows(const Statement& statement, const Access& access);
  void require_declared(const Statement& statement, const Access& access,
                        const std::optional<Index>& rows);

  Kernel& kernel_;
  Names flat_;  // The tensors whose dimensions were recovered from flat subscripts.
};

}  // namespace tilewright::clang_c
