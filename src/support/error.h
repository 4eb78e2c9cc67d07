#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "tilewright/result.h"

namespace tilewright {

/// A fault in the user's input. Faults of the program itself are std::logic_error.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Location location = {})
      : std::runtime_error(message), location_(std::move(location)) {}

  const Location& location() const { return location_; }
  /// The same error, at `fallback` if it has no line of its own.
  Error placed(const Location& fallback) const {
    return Error(what(), location_.line == 0 ? fallback : location_);
  }
  Diagnostic diagnostic() const { return {Severity::Error, location_, what()}; }

 private:
  Location location_;
};

/// A change of a kernel that was asked for properly, and cannot be made. A planner tries another.
class Refusal : public Error {
 public:
  enum class Reason : std::uint8_t {
    Dependence,  ///< It would change the result.
    Form,        ///< The op does not have the form that it needs.
    Limit,       ///< The outcome would be too large to handle.
  };

  Refusal(Reason reason, const std::string& message) : Error(message), reason_(reason) {}

  Reason reason() const { return reason_; }

 private:
  Reason reason_;
};

using Reason = Refusal::Reason;

template <typename... Args>
[[noreturn]] void refuse(Reason reason, fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal(reason, fmt::format(format, std::forward<Args>(args)...));
}

/// What to tell the user of any exception.
inline Diagnostic diagnostic_for(const std::exception& fault) {
  if (const auto* error = dynamic_cast<const Error*>(&fault)) return error->diagnostic();
  if (dynamic_cast<const std::bad_alloc*>(&fault) != nullptr) return failure("out of memory");
  return failure(std::string("internal fault, please report it: ") + fault.what());
}

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void fail_at(const Location& location, fmt::format_string<Args...> format,
                          Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...), location);
}

/// Runs `work`, and gives `location` to any Error from it that has none.
template <typename Work>
auto at_place(const Location& location, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.placed(location);
  }
}

/// The same as checked(), for what an op may refuse.
template <typename Value>
Value granted(Result<Value> result) {
  if (!result) throw Refusal(Reason::Form, result.failure().message);
  return std::move(*result);
}

/// Crosses from the public interface, where failures are values, to the inside, where they throw.
template <typename Value>
Value checked(Result<Value> result) {
  if (!result) throw Error(result.failure().message, result.failure().location);
  return std::move(*result);
}

}  // namespace tilewright
