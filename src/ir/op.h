#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "poly/dependence.h"

namespace tilewright {

/// The values that one iterator takes in a tile.
struct Span {
  Range range;
  Index capacity;  ///< A bound on the extent that depends on the kernel's sizes alone.
};

/// Restricts some iterators, by name.
using Box = std::map<std::string, Span>;

enum class IteratorKind : std::uint8_t { Parallel, Reduction, Sequential };

/// The extents of a box of iterations. Their product estimates work.
using Volume = std::vector<Index>;

class Op;
using OpPtr = std::shared_ptr<const Op>;

/// The tiling interface. Ops are immutable, and a tile of an op is the same op on a smaller box.
class Op {
 public:
  virtual ~Op() = default;

  /// True when a schedule means this op by `name`.
  virtual bool answers_to(const std::string& name) const = 0;

  /// The iterators that a box may restrict, outermost first.
  virtual Names iterators() const = 0;
  virtual Span span(const std::string& iterator) const = 0;
  virtual IteratorKind kind(const std::string& iterator) const = 0;

  /// Assumes that each range of `box` is non-empty and lies within span().
  virtual OpPtr tile(const Box& box) const = 0;

  virtual std::vector<Access> reads() const = 0;
  virtual std::vector<Access> writes() const = 0;

  /// Every pair of iterations in this tile whose order matters.
  virtual const std::vector<poly::Dependence>& dependences() const = 0;

  virtual std::vector<Volume> work() const = 0;
  virtual Names print() const = 0;
};

}  // namespace tilewright
