#pragma once

#include <nanobind/nanobind.h>

#include <stdexcept>

#include "tilewright/function.h"

namespace tilewright::python {

/// These become Python's exceptions of the same names.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct ArgumentError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A loaded kernel, which Python calls on buffers.
class Callable {
 public:
  explicit Callable(Function function);

  const Function& function() const { return function_; }

  /// Allocates the results that are not given, and returns all results.
  nanobind::object call(const nanobind::args& positional, const nanobind::kwargs& named) const;

 private:
  Function function_;
  nanobind::object empty_;                // NumPy's function.
  std::vector<nanobind::object> dtypes_;  // For each parameter.
};

}  // namespace tilewright::python
