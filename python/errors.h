#pragma once

#include <nanobind/nanobind.h>

#include <stdexcept>
#include <string>

namespace tilewright::python {

/// These become Python's exceptions of the same names.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct ArgumentError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Raises an ArgumentError in place of any pending exception.
[[noreturn]] inline void refuse(const std::string& name, const std::string& fault) {
  PyErr_Clear();
  throw ArgumentError("'" + name + "' " + fault);
}

}  // namespace tilewright::python
