#include "calls.h"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <optional>
#include <string_view>

namespace tilewright::python {
namespace {

namespace nb = nanobind;
using Kind = Type::Kind;
using Parameter = Function::Parameter;
using Role = Parameter::Role;

[[noreturn]] void refuse(const std::string& name, const std::string& fault) {
  PyErr_Clear();
  throw ArgumentError("'" + name + "' " + fault);
}

template <typename Value>
Value checked(Result<Value> result) {
  if (!result) throw ArgumentError(result.failure().message);
  return std::move(*result);
}

bool is_result(const Parameter& parameter) {
  return parameter.role == Role::Result || parameter.role == Role::InPlace;
}

// NumPy has no bfloat16, so its bits travel as uint16.
std::string dtype_name(Type type) {
  const bool is_real = type.is_float() || type.kind == Kind::Half;
  const char* integer = type.kind == Kind::Signed ? "i" : "u";
  return (is_real ? "f" : integer) + std::to_string(type.bytes());
}

// By the codes of the struct module.
std::optional<Kind> kind_of(std::string_view format) {
  if (format.size() == 2 && format.find_first_of("<=@") == 0) format.remove_prefix(1);
  for (const auto& [codes, kind] : {std::pair<std::string_view, Kind>("fd", Kind::Float),
                                    {"bhilq", Kind::Signed},
                                    {"BHILQ", Kind::Unsigned},
                                    {"e", Kind::Half}}) {
    if (format.size() == 1 && codes.find(format.front()) != std::string_view::npos) return kind;
  }
  return std::nullopt;
}

// Keeps an object's memory in place. nanobind's ndarray would take most of a call's time.
class Buffer {
 public:
  Buffer() = default;
  ~Buffer() { PyBuffer_Release(&view_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  Array hold(nb::handle object, const std::string& name) {
    if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_RECORDS_RO) != 0)
      refuse(name, std::string("must be an array of numbers, and is a ") +
                       Py_TYPE(object.ptr())->tp_name);
    const std::optional<Kind> kind = kind_of(view_.format);
    if (!kind)
      refuse(name, std::string("has elements of the format '") + view_.format +
                       "', and the kernel takes plain numbers in this machine's byte order");
    Array array;
    array.data = view_.buf;
    array.type = {*kind, static_cast<int>(8 * view_.itemsize)};
    array.shape.assign(view_.shape, view_.shape + view_.ndim);
    array.is_writable = view_.readonly == 0;
    if (PyBuffer_IsContiguous(&view_, 'C') != 0) return array;
    array.strides.assign(view_.strides, view_.strides + view_.ndim);
    for (int64_t& stride : array.strides) {
      if (stride % view_.itemsize != 0)
        refuse(name, "has a stride that is no whole number of elements");
      stride /= view_.itemsize;
    }
    return array;
  }

 private:
  Py_buffer view_{};
};

int64_t integer_from(nb::handle object, const std::string& name) {
  const int64_t value = PyLong_AsLongLong(object.ptr());
  if (PyErr_Occurred() != nullptr) refuse(name, "must be an integer of at most 64 bits");
  return value;
}

Argument argument_from(nb::handle object, const Parameter& parameter, Buffer& buffer) {
  if (parameter.role != Role::Number) return buffer.hold(object, parameter.name);
  if (!parameter.type.is_float()) return integer_from(object, parameter.name);
  const double value = PyFloat_AsDouble(object.ptr());
  if (PyErr_Occurred() != nullptr) refuse(parameter.name, "must be a number");
  return value;
}

// The objects of one call, by parameter.
struct Given {
  Given(const std::vector<Parameter>& parameters, const nb::args& positional,
        const nb::kwargs& named)
      : objects(parameters.size()) {
    if (positional.size() > parameters.size())
      throw ArgumentError("the kernel takes at most " + std::to_string(parameters.size()) +
                          " arguments");
    for (size_t index = 0; index < positional.size(); ++index) objects[index] = positional[index];
    for (const auto& [key, value] : named) {
      const auto name = nb::cast<std::string>(key);
      const auto own = std::ranges::find(parameters, name, &Parameter::name);
      if (own != parameters.end()) {
        nb::object& object = objects[static_cast<size_t>(own - parameters.begin())];
        if (object) refuse(name, "is given twice");
        object = nb::borrow(value);
      } else if (name == "threads") {
        threads = static_cast<int>(std::clamp<int64_t>(integer_from(value, name), -1, INT32_MAX));
      } else {
        sizes[name] = integer_from(value, name);
      }
    }
  }

  std::vector<nb::object> objects;
  Sizes sizes;
  int threads = 0;
};

}  // namespace

Callable::Callable(Function function) : function_(std::move(function)) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  empty_ = numpy.attr("empty");
  for (const Parameter& parameter : function_.parameters())
    dtypes_.push_back(numpy.attr("dtype")(dtype_name(parameter.type)));
}

nb::object Callable::call(const nb::args& positional, const nb::kwargs& named) const {
  const std::vector<Parameter>& parameters = function_.parameters();
  Given given(parameters, positional, named);
  std::vector<Buffer> buffers(parameters.size());
  std::vector<Argument> arguments(parameters.size());
  std::vector<Extents> shapes;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const nb::object& object = given.objects[index];
    if (object && !object.is_none()) {
      arguments[index] = argument_from(object, parameters[index], buffers[index]);
    } else if (parameters[index].role != Role::Result) {
      refuse(parameters[index].name, "is missing");
    }
  }
  nb::list results;
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (arguments[index].index() == 0) {
      if (shapes.empty()) shapes = checked(function_.shapes(arguments, given.sizes));
      nb::list shape;
      for (const int64_t extent : shapes[index]) shape.append(extent);
      given.objects[index] = empty_(shape, dtypes_[index]);
      arguments[index] = buffers[index].hold(given.objects[index], parameters[index].name);
    }
    if (is_result(parameters[index])) results.append(given.objects[index]);
  }
  {
    const nb::gil_scoped_release others_may_run;
    checked(function_.call(arguments, given.sizes, given.threads));
  }
  if (results.size() == 1) return results[0];
  return nb::tuple(results);
}

}  // namespace tilewright::python
