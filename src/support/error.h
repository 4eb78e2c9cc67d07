#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "tilewright/diagnostic.h"

namespace tilewright {

/// A fault in the user's input. Faults of the program itself are std::logic_error.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Location location = {})
      : std::runtime_error(message), location_(std::move(location)) {}

  const Location& location() const { return location_; }
  Diagnostic diagnostic() const { return {Severity::Error, location_, what()}; }

 private:
  Location location_;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void fail_at(const Location& location, fmt::format_string<Args...> format,
                          Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...), location);
}

}  // namespace tilewright
