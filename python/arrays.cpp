#include "arrays.h"

#include <vector>

#include "elements.h"
#include "errors.h"

namespace tilewright::python {
namespace {

namespace nb = nanobind;
using Code = nb::dlpack::dtype_code;

struct Imported {
  nb::ndarray<> tensor;
  bool is_writable = false;
};

Imported imported(nb::handle capsule, const std::string& name) {
  Imported own;
  own.is_writable = nb::try_cast(capsule, own.tensor, false);
  if (!own.is_writable) {
    nb::ndarray<nb::ro> read_only;
    if (!nb::try_cast(capsule, read_only, false)) refuse(name, "gives no DLPack capsule");
    own.tensor = nb::ndarray<>(read_only);
  }
  // Pinned memory is the CPU's too.
  const int device = own.tensor.device_type();
  if (device != nb::device::cpu::value && device != nb::device::cuda_host::value &&
      device != nb::device::rocm_host::value)
    refuse(name, "is not in the CPU's memory");
  return own;
}

bool has_code(const nb::ndarray<>& tensor, Code code) {
  return static_cast<Code>(tensor.dtype().code) == code;
}

[[noreturn]] void refuse_elements(const nb::ndarray<>& tensor, const std::string& name) {
  const std::string kind = has_code(tensor, Code::Complex)
                               ? "complex elements"
                               : "elements of DLPack's type " + std::to_string(tensor.dtype().code);
  refuse(name, "has " + std::to_string(tensor.dtype().bits) + "-bit " + kind +
                   ", which kernels do not take");
}

[[noreturn]] void refuse_object(nb::handle object, const std::string& name) {
  PyErr_Clear();
  std::string kind = Py_TYPE(object.ptr())->tp_name;
  const nb::object dtype = nb::getattr(object, "dtype", nb::none());
  if (!dtype.is_none()) kind += std::string(" of ") + nb::str(dtype).c_str();
  refuse(name, "must be an array of numbers, and is a " + kind);
}

template <typename... Traits>
nb::object exported(const nb::ndarray<>& tensor, nb::dlpack::dtype dtype) {
  const std::vector<size_t> shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
  const nb::capsule owner(new nb::ndarray<>(tensor),
                          [](void* own) noexcept { delete static_cast<nb::ndarray<>*>(own); });
  return nb::ndarray<nb::numpy, Traits...>(tensor.data(), shape.size(), shape.data(), owner,
                                           tensor.stride_ptr(), dtype)
      .cast();
}

}  // namespace

Array Memory::hold_buffer(nb::handle object, const std::string& name) {
  if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0)
    refuse_object(object, name);
  const std::optional<Type> type = type_of(buffer_.format, static_cast<int>(buffer_.itemsize));
  if (!type)
    refuse(name, std::string("has elements of the format '") + buffer_.format +
                     "', and the kernel takes plain numbers in this machine's byte order");
  Array array;
  array.data = buffer_.buf;
  array.type = *type;
  array.shape.assign(buffer_.shape, buffer_.shape + buffer_.ndim);
  array.is_writable = buffer_.readonly == 0;
  if (PyBuffer_IsContiguous(&buffer_, 'C') != 0) return array;
  array.strides.assign(buffer_.strides, buffer_.strides + buffer_.ndim);
  for (int64_t& stride : array.strides) {
    if (stride % buffer_.itemsize != 0)
      refuse(name, "has a stride that is no whole number of elements");
    stride /= buffer_.itemsize;
  }
  return array;
}

Array Memory::hold_capsule(nb::handle capsule, const std::string& name) {
  const auto [tensor, is_writable] = imported(capsule, name);
  const std::optional<Type> type = type_of(tensor.dtype());
  if (!type) refuse_elements(tensor, name);
  tensor_ = tensor;
  Array array;
  array.data = tensor.data();
  array.type = *type;
  array.shape.assign(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
  array.strides.assign(tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim());
  array.is_writable = is_writable;
  return array;
}

nb::tuple numpy_view(nb::handle capsule, const std::string& name) {
  const auto [tensor, is_writable] = imported(capsule, name);
  const bool is_complex = has_code(tensor, Code::Complex) && tensor.dtype().bits >= 64;
  if (!is_complex && !type_of(tensor.dtype())) refuse_elements(tensor, name);
  const bool is_brain = has_code(tensor, Code::Bfloat);
  const nb::dlpack::dtype dtype = is_brain ? nb::dtype<uint16_t>() : tensor.dtype();
  return nb::make_tuple(is_writable ? exported(tensor, dtype) : exported<nb::ro>(tensor, dtype),
                        is_brain);
}

}  // namespace tilewright::python
