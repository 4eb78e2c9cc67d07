#pragma once

#include <optional>
#include <vector>

#include "poly/sets.h"
#include "tilewright/index.h"

namespace tilewright::clang_c {

/// The sizes by which flat subscripts such as `i * n + j` multiply their loops.
class Strides {
 public:
  struct Subscript {
    Index value;
    Names loops;
    isl::set domain;
  };

  /// Those of a row-major array, where each stride is a multiple of the next.
  static std::optional<Strides> nested(const std::vector<Subscript>& subscripts);

  /// One for each product of sizes.
  static Strides separate(const std::vector<Subscript>& subscripts);

  /// Largest first. The last is 1.
  const std::vector<Index>& all() const { return strides_; }

  /// How often the stride of `level` goes into the one before it, where it does.
  std::optional<Index> extent(size_t level) const;

  /// One subscript for each stride. Together they give the same offset as `subscript`.
  std::vector<Index> split(const Index& subscript) const;
  /// The same, where no part lies just outside its row throughout the subscript's domain.
  std::vector<Index> split_into_rows(const Subscript& subscript) const;

 private:
  void add_sections(const std::vector<Subscript>& subscripts);
  void keep_common_factors(const std::vector<Subscript>& subscripts);

  std::vector<Index> strides_;
};

/// The greatest number that divides every coefficient and the offset.
int64_t content_of(const Index& index);

}  // namespace tilewright::clang_c
