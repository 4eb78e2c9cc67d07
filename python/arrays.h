// The memory of Python's arrays, through the buffer protocol or DLPack.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string>

#include "tilewright/function.h"

namespace tilewright::python {

/// Keeps one array's memory in place.
class Memory {
 public:
  Memory() = default;
  ~Memory() { PyBuffer_Release(&buffer_); }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  /// The way for NumPy's arrays, since DLPack would take most of a call's time.
  Array hold_buffer(nanobind::handle object, const std::string& name);

  Array hold_capsule(nanobind::handle capsule, const std::string& name);

 private:
  Py_buffer buffer_{};
  nanobind::ndarray<> tensor_;
};

/// A NumPy array over a DLPack capsule's memory, and whether its uint16 stands for bfloat16.
nanobind::tuple numpy_view(nanobind::handle capsule, const std::string& name);

}  // namespace tilewright::python
