#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "tilewright/function.h"

namespace tilewright::python {

/// A loaded kernel, which Python calls on arrays.
class Callable {
 public:
  explicit Callable(Function function);

  const Function& function() const { return function_; }

  /// Allocates the results that are not given, and returns all results.
  nanobind::object call(const nanobind::args& positional, const nanobind::kwargs& named) const;

 private:
  class Call;

  Function function_;
  nanobind::object ndarray_;              // NumPy's type,
  nanobind::object empty_;                // and its function.
  nanobind::object libraries_;            // The module that knows PyTorch and JAX.
  std::vector<nanobind::object> dtypes_;  // NumPy's, for each parameter.
};

}  // namespace tilewright::python
