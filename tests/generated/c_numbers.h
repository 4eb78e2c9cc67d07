#pragma once

#include "generated/dice.h"

namespace tilewright::generated {

/// The types and the arithmetic of one function. Nothing in it overflows a signed type.
class Numbers {
 public:
  /// `owner` starts the names of its helpers. With `is_exact`, no sum depends on its order.
  Numbers(Dice& dice, std::string owner, bool is_exact);

  std::string element_type();
  bool has_one_type() const { return !mixes_types_; }

  /// The macro of driver.h that fills an array.
  std::string filler() const { return kind_ == Kind::Whole ? "TAKE_WHOLE" : "TAKE"; }

  /// A statement that adds a product to `target`, or takes a minimum.
  std::string update(const std::string& target, const std::string& a, const std::string& b);

  /// A value that is about as large as its terms.
  std::string blend(const Names& terms);

  /// The functions that those call.
  std::string helpers() const;

 private:
  enum class Kind : std::uint8_t { Real, Wrapping, Whole };

  Dice& dice_;
  std::string owner_;
  Kind kind_;
  bool mixes_types_;
  bool calls_;
  std::string type_;
};

}  // namespace tilewright::generated
