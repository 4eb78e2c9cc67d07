#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tilewright {

using Names = std::vector<std::string>;

/// A 64-bit integer expression over sizes and loop variables, kept as a polynomial so that equal
/// sums cancel and constants fold. Folding that overflows throws std::runtime_error.
/// Kind, Factor, Term and the members that use them serve the library, and may change.
class Index {
 public:
  /// A gate gives its second operand where its first is not negative, and zero elsewhere.
  enum class Kind : std::uint8_t { Variable, FloorDiv, CeilDiv, Mod, Min, Max, Gate };

  /// A variable, or an operation that a polynomial cannot express.
  struct Factor {
    Kind kind;
    std::string text;  ///< The name of a variable. Factors with one text are equal.
    std::vector<Index> operands;
  };

  struct Term {
    int64_t coefficient;
    std::vector<std::shared_ptr<const Factor>> factors;
  };

  Index(int64_t value = 0) : offset_(value) {}
  explicit Index(const Term& term);
  static Index variable(const std::string& name);
  static Index apply(Kind kind, const Index& left, const Index& right);

  int64_t offset() const { return offset_; }
  const std::vector<Term>& terms() const;
  std::optional<int64_t> constant() const;
  Names variables() const;
  bool uses(const std::string& name) const;

  Index substitute(const std::map<std::string, Index>& values) const;

  /// How much the value grows when `name` grows by one.
  Index step(const std::string& name) const;

  /// The notation of schedules, in which `/` rounds down.
  std::string text() const;

  friend Index operator+(const Index& left, const Index& right);
  friend Index operator*(const Index& left, const Index& right);
  friend Index operator-(const Index& left, const Index& right) { return left + right * -1; }
  friend bool operator==(const Index& left, const Index& right);

 private:
  Index(int64_t offset, std::vector<Term> terms);

  int64_t offset_ = 0;
  std::shared_ptr<const std::vector<Term>> terms_;  // Null for none. Copies share it.
};

using IndexValues = std::map<std::string, Index>;
using Sizes = std::map<std::string, int64_t>;

Index floor_div(const Index& dividend, const Index& divisor);
Index ceil_div(const Index& dividend, const Index& divisor);
Index mod(const Index& dividend, const Index& divisor);
Index min(const Index& left, const Index& right);
Index max(const Index& left, const Index& right);

/// The half-open interval [begin, end). It is empty where end <= begin.
struct Range {
  Index begin;
  Index end;

  Index extent() const { return end - begin; }
  std::string text() const;
  friend bool operator==(const Range&, const Range&) = default;
};

/// The values that both hold. Its end may lie before its begin.
Range intersection(const Range& first, const Range& second);

/// The smallest range that holds both.
Range hull(const Range& first, const Range& second);

}  // namespace tilewright
