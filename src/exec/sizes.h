#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "exec/subject.h"

namespace tilewright::exec {

using Sizes = std::map<std::string, int64_t>;

int64_t evaluate(const Index& index, const Sizes& sizes);

/// The elements of an argument that a run needs, as offsets from its pointer.
struct Footprint {
  int64_t first = 0;
  int64_t count = 0;
};

/// Finds sizes with which a subject is a valid program, and measures it at them.
class SizeChooser {
 public:
  /// Throws Error where `forced` names no size of the subject, or admits no valid program.
  SizeChooser(const Subject& subject, const Sizes& forced);

  /// The sizes that are not forced, and with which loops grow.
  const Names& free_sizes() const { return free_; }

  /// Every size. The free ones come as close to `wanted` as they can, and rows get up to `padding`
  /// elements more than they need.
  Sizes near(const Sizes& wanted, int64_t padding = 0) const;
  Sizes near(int64_t wanted) const;

  /// The number of statement instances.
  double work(const Sizes& sizes) const;

  /// The number of arithmetic operations, counting repeats within a statement once.
  double operations(const Sizes& sizes) const;

  Footprint footprint(const std::string& argument, const Sizes& sizes) const;
  double bytes(const Sizes& sizes) const;

  /// `n=100 m=7`, without the sizes that follow from these.
  std::string describe(const Sizes& sizes) const;

 private:
  const Kernel& kernel_;
  std::vector<Statement> statements_;
  std::map<std::string, std::vector<Range>> boxes_;
  isl::set valid_;
  Names free_;
  Names extents_;
  Names shown_;
};

}  // namespace tilewright::exec
