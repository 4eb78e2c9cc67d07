#pragma once

#include <utility>
#include <variant>

#include "tilewright/diagnostic.h"

namespace tilewright {

/// A value, or the reason why there is none.
template <typename Value = std::monostate>
class [[nodiscard]] Result {
 public:
  Result(Value value = {}) : content_(std::move(value)) {}
  Result(Diagnostic failure) : content_(std::move(failure)) {}

  explicit operator bool() const { return content_.index() == 0; }
  const Value& operator*() const { return std::get<0>(content_); }
  Value& operator*() { return std::get<0>(content_); }
  const Value* operator->() const { return &**this; }
  Value* operator->() { return &**this; }
  const Diagnostic& failure() const { return std::get<1>(content_); }

 private:
  std::variant<Value, Diagnostic> content_;
};

/// A failure that the caller will place.
inline Diagnostic failure(std::string reason) {
  return {Severity::Error, {}, std::move(reason)};
}

}  // namespace tilewright
