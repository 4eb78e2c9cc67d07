// Element types, as Python's protocols and libraries name them.
#pragma once

#include <nanobind/ndarray.h>

#include <optional>
#include <string>
#include <string_view>

#include "tilewright/function.h"

namespace tilewright::python {

/// From a buffer's format, in the codes of the struct module.
std::optional<Type> type_of(std::string_view format, int bytes);

std::optional<Type> type_of(nanobind::dlpack::dtype dtype);

/// The dtype of a result that a call allocates, by the name that NumPy, PyTorch and JAX share.
std::string result_dtype(const Function::Parameter& result);

}  // namespace tilewright::python
