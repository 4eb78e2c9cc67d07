#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "harness/subject.h"
#include "ir/kernel/sizes.h"

namespace tilewright::harness {

/// The elements of an argument that a run needs, as offsets from its pointer.
struct Footprint {
  int64_t first = 0;
  int64_t count = 0;
};

Footprint footprint_of(const Tensor& tensor, const std::vector<Range>& box, const Sizes& sizes);

/// Finds sizes with which a subject is a valid program, and measures it at them.
class SizeChooser {
 public:
  /// Throws Error where `forced` names no size of the subject, or admits no valid program.
  SizeChooser(const Subject& subject, const Sizes& forced);

  /// The sizes that are not forced, and with which loops grow.
  const Names& free_sizes() const { return free_; }

  /// Every size. The free ones come as close to `wanted` as they can, and rows get up to `padding`
  /// elements more than they need.
  Sizes near(Sizes wanted, int64_t padding = 0) const;
  Sizes near(int64_t wanted) const;

  /// Sizes with enough work to time.
  Sizes large() const;

  /// The sizes that say whether a pointer is null.
  Names switches() const;

  /// The number of statement instances, with those that a test skips.
  double work(const Sizes& sizes) const;

  /// The number of arithmetic operations, counting repeats within a statement once.
  double operations(const Sizes& sizes) const;

  /// For a table, that of one row.
  Footprint footprint(const std::string& argument, const Sizes& sizes) const;
  /// The pointers that a run needs at each level of a table.
  std::vector<Footprint> table_rows(const std::string& argument, const Sizes& sizes) const;
  double bytes(const std::string& argument, const Sizes& sizes) const;
  double bytes(const Sizes& sizes) const;

  /// `n=100 m=7`, without the sizes that follow from these.
  std::string describe(const Sizes& sizes) const;
  Sizes shown(const Sizes& sizes) const;

 private:
  void force(const std::string& size, int64_t value);
  Sizes nearest_valid(const Sizes& wanted, int64_t padding) const;

  bool is_valid(const Sizes& sizes) const;
  Sizes computable(Sizes wanted, int64_t padding) const;

  const Subject& subject_;
  const Kernel& kernel_;
  Names forced_;
  std::vector<Statement> statements_;
  std::map<std::string, std::vector<Range>> boxes_;
  isl::set valid_;
  Names free_;
  Names sources_;  // The inputs of computed sizes.
  Names extents_;
  Names shown_;
};

}  // namespace tilewright::harness
