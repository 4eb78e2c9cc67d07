#include "calls.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "arrays.h"
#include "elements.h"
#include "errors.h"

namespace tilewright::python {
namespace {

namespace nb = nanobind;
using Parameter = Function::Parameter;
using Role = Parameter::Role;

template <typename Value>
Value checked(Result<Value> result) {
  if (!result) throw ArgumentError(result.failure().message);
  return std::move(*result);
}

bool is_result(const Parameter& parameter) {
  return parameter.role == Role::Result || parameter.role == Role::InPlace;
}

int64_t integer_from(nb::handle object, const std::string& name) {
  const int64_t value = PyLong_AsLongLong(object.ptr());
  if (PyErr_Occurred() != nullptr) refuse(name, "must be an integer of at most 64 bits");
  return value;
}

Argument number_from(nb::handle object, const Parameter& parameter) {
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

// One call's arguments, whose memory stays in place for as long as this lives.
class Callable::Call {
 public:
  Call(const Callable& callable, const nb::args& positional, const nb::kwargs& named)
      : callable_(callable),
        parameters_(callable.function_.parameters()),
        given_(parameters_, positional, named),
        memories_(parameters_.size()),
        arguments_(parameters_.size()) {
    for (size_t index = 0; index < parameters_.size(); ++index) take(index);
  }

  nb::object run() {
    allocate_results();
    {
      const nb::gil_scoped_release others_may_run;
      checked(callable_.function_.call(arguments_, given_.sizes, given_.threads));
    }
    for (const size_t index : to_adopt_) {
      nb::object& result = given_.objects[index];
      result = library_.attr("adopt")(result, result_dtype(parameters_[index]));
    }
    nb::list results;
    for (size_t index = 0; index < parameters_.size(); ++index) {
      if (is_result(parameters_[index])) results.append(given_.objects[index]);
    }
    if (results.size() == 1) return results[0];
    return nb::tuple(results);
  }

 private:
  void take(size_t index) {
    const nb::object& object = given_.objects[index];
    const Parameter& parameter = parameters_[index];
    if (!object || object.is_none()) {
      if (parameter.role != Role::Result) refuse(parameter.name, "is missing");
    } else if (parameter.role == Role::Number) {
      arguments_[index] = number_from(object, parameter);
    } else if (nb::isinstance(object, callable_.ndarray_) || !nb::hasattr(object, "__dlpack__")) {
      arguments_[index] = memories_[index].hold_buffer(object, parameter.name);
    } else {
      const nb::object capsule =
          callable_.libraries_.attr("capsule_of")(object, parameter.name, is_result(parameter));
      arguments_[index] = memories_[index].hold_capsule(capsule, parameter.name);
      exporters_.push_back(object);
    }
  }

  void allocate_results() {
    std::vector<Extents> shapes;
    for (size_t index = 0; index < parameters_.size(); ++index) {
      if (arguments_[index].index() != 0) continue;
      if (shapes.empty()) shapes = checked(callable_.function_.shapes(arguments_, given_.sizes));
      nb::list shape;
      for (const int64_t extent : shapes[index]) shape.append(extent);
      nb::object& result = given_.objects[index];
      result = exporters_.empty() ? callable_.empty_(shape, callable_.dtypes_[index])
                                  : empty_for_library(index, shape);
      arguments_[index] = memories_[index].hold_buffer(result, parameters_[index].name);
    }
  }

  nb::object empty_for_library(size_t index, const nb::list& shape) {
    if (!library_) library_ = callable_.libraries_.attr("library_of")(exporters_);
    to_adopt_.push_back(index);
    return library_.attr("empty")(shape, callable_.dtypes_[index], parameters_[index].name);
  }

  const Callable& callable_;
  const std::vector<Parameter>& parameters_;
  Given given_;
  std::vector<Memory> memories_;
  std::vector<Argument> arguments_;
  std::vector<nb::handle> exporters_;  // The arguments that came through DLPack.
  nb::object library_;                 // Theirs, which gets the new results.
  std::vector<size_t> to_adopt_;
};

Callable::Callable(Function function)
    : function_(std::move(function)),
      ndarray_(nb::module_::import_("numpy").attr("ndarray")),
      empty_(nb::module_::import_("numpy").attr("empty")),
      libraries_(nb::module_::import_("tilewright._libraries")) {
  for (const Parameter& parameter : function_.parameters())
    dtypes_.push_back(libraries_.attr("numpy_dtype")(result_dtype(parameter)));
}

nb::object Callable::call(const nb::args& positional, const nb::kwargs& named) const {
  return Call(*this, positional, named).run();
}

}  // namespace tilewright::python
