// tilewright._core, which _core.pyi describes.
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "calls.h"
#include "errors.h"
#include "tilewright/program.h"

namespace tilewright::python {
namespace {

namespace nb = nanobind;

std::string text_of(const Diagnostic& diagnostic) {
  std::string text = render(diagnostic);
  text.pop_back();
  return text;
}

template <typename Value>
Value checked(Result<Value> result) {
  if (!result) throw Error(text_of(result.failure()));
  return std::move(*result);
}

// `form` is "tw" or "mlir" for a text, and "mlir file" where `file` is to be read.
std::pair<Program, Names> parse(const std::string& form, const std::string& text,
                                const std::string& file, const std::string& target,
                                bool reassociate, bool approximate, const std::string& schedule,
                                const std::string& kernel) {
  Names warnings;
  const Options options{.file = file,
                        .target = target,
                        .reassociate = reassociate,
                        .approximate = approximate,
                        .schedule = schedule,
                        .on_diagnostic =
                            [&](const Diagnostic& own) {
                              if (own.severity == Severity::Warning)
                                warnings.push_back(text_of(own));
                            },
                        .kernel = kernel};
  Program program = checked(form == "tw"     ? Program::parse(text, options)
                            : form == "mlir" ? Program::parse_mlir(text, options)
                                             : Program::read_mlir(file, options));
  return {std::move(program), warnings};
}

int64_t value(const Program& program, const std::string& name, const std::string& kernel,
              const Sizes& sizes) {
  const Index index = checked(program.value(name, kernel)).substitute({sizes.begin(), sizes.end()});
  if (!index.constant())
    throw Error("'" + name + "' depends on the size " + index.variables().front());
  return index.offset();
}

void define(nb::module_& module) {
  // torch.compile keeps a program's globals past its exit, and with them its kernels.
  nb::set_leak_warnings(false);
  const nb::exception<Error> error(module, "Error", PyExc_ValueError);
  const nb::exception<ArgumentError> argument_error(
      module, "ArgumentError", nb::make_tuple(error, nb::handle(PyExc_TypeError)));
  const nb::call_guard<nb::gil_scoped_release> unlocked;

  nb::class_<Callable>(module, "Function", "A compiled kernel.")
      .def("__call__", &Callable::call)
      .def_prop_ro("parameters", [](const Callable& self) {
        Names names;
        for (const Function::Parameter& own : self.function().parameters())
          names.push_back(own.name);
        return names;
      });

  nb::class_<Program>(module, "Program")
      .def("kernels", &Program::kernels)
      .def(
          "apply",
          [](Program& self, const std::string& step, const std::string& kernel) {
            return checked(self.apply(step, kernel));
          },
          unlocked)
      .def(
          "plan", [](Program& self, const std::string& kernel) { checked(self.plan(kernel)); },
          unlocked)
      .def("value", value, unlocked)
      .def(
          "c", [](const Program& self) { return checked(self.c()); }, unlocked)
      .def(
          "header", [](const Program& self) { return checked(self.header()); }, unlocked)
      .def(
          "ir", [](const Program& self) { return checked(self.ir()); }, unlocked)
      .def(
          "schedule", [](const Program& self) { return checked(self.schedule()); }, unlocked)
      .def("tw",
           [](const Program& self, const std::string& file) { return checked(self.tw(file)); })
      .def("weights",
           [](const Program& self) {
             const std::string_view bytes = checked(self.weights());
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("load", [](const Program& self, const std::string& kernel, const Names& compiler,
                      const std::string& cache) {
        const auto load = [&] {
          const nb::gil_scoped_release others_may_run;
          return checked(self.load(kernel, {compiler, cache}));
        };
        return Callable(load());
      });

  module.def("parse", parse, unlocked);
  module.def("numpy_view", numpy_view);
  module.attr("TRANSFORMS") = Program::transforms();
  module.attr("COMPILER") = LoadOptions{}.compiler;
}

}  // namespace
}  // namespace tilewright::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  tilewright::python::define(module);
}
