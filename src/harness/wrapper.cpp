#include "harness/wrapper.h"

#include "codegen/link/functions.h"

namespace tilewright::harness {
namespace {

using clang_c::Binding;
using clang_c::Variable;
using Kind = Binding::Kind;

constexpr std::string_view kWrapper = R"(
{definitions}
static __attribute__((__noinline__)) int tilewright_region(const long long *tilewright_sizes,
    void *const *tilewright_data, int tilewright_copies{parameters}) {{
  int tilewright_tiled = 0;
{locals}{body}
{write_backs}  return tilewright_tiled;
}}

extern void omp_set_num_threads(int);

__attribute__((__visibility__("default"))) int tilewright_run(
    const long long *tilewright_sizes, void *const *tilewright_data, int tilewright_threads,
    int tilewright_copies) {{
  omp_set_num_threads(tilewright_threads);
  return tilewright_region(tilewright_sizes, tilewright_data, tilewright_copies{arguments});
}}
)";

constexpr std::string_view kScratch = R"(
__attribute__((__visibility__("default"))) size_t tilewright_scratch(
    const long long *tilewright_sizes, int tilewright_threads) {{
  omp_set_num_threads(tilewright_threads);
  return {}_workspace_size({});
}}
)";

// What the entry passes for one of the kernel's inputs.
std::string input(const Kernel& kernel, const std::string& name) {
  if (contains(kernel.sizes, name))
    return fmt::format("tilewright_sizes[{}]", position_of(kernel.sizes, name));
  const size_t scalar = position_of(mapped(kernel.scalars, &Scalar::name), name);
  if (scalar < kernel.scalars.size())
    return fmt::format("*({} *)tilewright_data[{}]", kernel.scalars[scalar].type.c_name(), scalar);
  if (!contains(kernel.arguments, name)) return "0";
  return fmt::format("tilewright_data[{}]", scalar + position_of(kernel.arguments, name));
}

// An object may be const, and a pointer that leads to one needs memory with room for any subscript.
constexpr std::string_view kSetters = R"(
#define TILEWRIGHT_SET(object, value) { \
  __typeof__(object) tilewright_new = (value); \
  __builtin_memcpy((void *)&(object), (const void *)&tilewright_new, sizeof tilewright_new); }
#define TILEWRIGHT_BACK(pointer, bytes) { \
  static void *tilewright_block; \
  if (!tilewright_block) tilewright_block = __builtin_calloc((bytes) + (16 << 20), 1); \
  TILEWRIGHT_SET(pointer, tilewright_block) }
)";

class Wrapper {
 public:
  void pass(const std::string& parameter, const std::string& argument) {
    parameters_ += ", " + parameter;
    arguments_ += ", " + argument;
  }

  void before(const std::string& statement) { locals_ += "  " + statement + "\n"; }
  void after(const std::string& statement) { write_backs_ += "  " + statement + "\n"; }

  std::string around(const std::string& definitions, const std::string& body) const {
    return fmt::format(kWrapper, fmt::arg("definitions", definitions), fmt::arg("body", body),
                       fmt::arg("parameters", parameters_), fmt::arg("arguments", arguments_),
                       fmt::arg("locals", locals_), fmt::arg("write_backs", write_backs_));
  }

 private:
  std::string parameters_;
  std::string arguments_;
  std::string locals_;
  std::string write_backs_;
};

class RegionWrapper : public Wrapper {
 public:
  explicit RegionWrapper(const Subject& subject)
      : subject_(subject), kernel_(subject.kernel), bindings_(subject.surroundings.bindings) {
    const std::vector<Variable>& variables = subject.surroundings.variables;
    for (const Variable& variable : variables) {
      if (variable.role != Variable::Role::Temporary || variable.value.empty()) continue;
      const std::string declarator = variable.c_type + " " + variable.spelling;
      // The compiler must know the constants that the tiles were made for.
      if (subject.fixed_sizes.contains(variable.value)) {
        before(fmt::format("{} = {};", declarator, first_value(variable.value)));
      } else {
        pass(declarator, first_value(variable.value));
      }
    }
    for (const std::string& declaration : subject.surroundings.declarations) before(declaration);
    for (const Variable& variable : variables) {
      if (variable.role == Variable::Role::Array) add_array(variable);
      if (variable.role == Variable::Role::Reference) add_reference(variable);
      if (variable.role == Variable::Role::Temporary && variable.value.empty())
        before(fmt::format("{} {};", variable.c_type, variable.spelling));
    }
    for (const Binding& binding : bindings_) bind(binding);
  }

 private:
  std::string first_value(const std::string& name) const {
    const auto fixed = subject_.fixed_sizes.find(name);
    return fixed == subject_.fixed_sizes.end() ? input(kernel_, name)
                                               : std::to_string(fixed->second);
  }

  void add_array(const Variable& variable) {
    std::string rows;
    for (const std::string& extent : variable.extents) {
      if (subject_.fixed_sizes.contains(extent)) {
        rows += fmt::format("[{}]", subject_.fixed_sizes.at(extent));
      } else {
        pass("long long tilewright_" + extent, input(kernel_, extent));
        rows += fmt::format("[tilewright_{}]", extent);
      }
    }
    pass(fmt::format("{} (*{}{}){}", variable.c_type,
                     contains(subject_.surroundings.aliasable, variable.name) ? "" : "restrict ",
                     variable.spelling, rows),
         input(kernel_, variable.name));
  }

  void add_reference(const Variable& variable) {
    pass(fmt::format("{} *tilewright_{}", variable.c_type, variable.name),
         input(kernel_, variable.name));
    if (variable.value.empty()) {
      before(fmt::format("{} {} = *tilewright_{};", variable.c_type, variable.spelling,
                         variable.name));
    } else {
      pass(variable.c_type + " " + variable.spelling, first_value(variable.value));
    }
    after(fmt::format("*tilewright_{} = {};", variable.name, variable.spelling));
  }

  void set(const std::string& object, const std::string& value) {
    before(fmt::format("TILEWRIGHT_SET({}, {})", object, value));
  }

  const Binding* tensor_at(const std::string& pointer) const {
    const auto found = std::ranges::find_if(bindings_, [&](const Binding& own) {
      return own.kind == Kind::Pointer && own.object == pointer;
    });
    return found == bindings_.end() ? nullptr : &*found;
  }

  // Gives a pointer its tensor, or else some memory.
  void point(const std::string& pointer, const std::string& bytes = "0") {
    if (contains(pointers_, pointer)) return;
    pointers_.push_back(pointer);
    if (const Binding* tensor = tensor_at(pointer)) {
      set(pointer, input(kernel_, tensor->name));
    } else {
      before(fmt::format("TILEWRIGHT_BACK({}, {})", pointer, bytes));
    }
  }

  void copy(const Binding& binding) {
    const std::string data = input(kernel_, binding.name);
    const size_t number = kernel_.sizes.size() + position_of(kernel_.arguments, binding.name);
    constexpr std::string_view kCopy =
        "if (tilewright_copies) __builtin_memcpy((void *){}, (const void *){}, "
        "tilewright_sizes[{}]);";
    if (binding.kind == Kind::Storage)
      before(fmt::format(kCopy, "&" + binding.object, data, number));
    if (writes_to(kernel_.body, binding.name))
      after(fmt::format(kCopy, data, "&" + binding.object, number));
  }

  void bind(const Binding& binding) {
    const auto& [kind, name, object, pointers, origin] = binding;
    for (const std::string& pointer : pointers) point(pointer, "sizeof *" + pointer);
    if (kind == Kind::Value) {
      set(object, first_value(name));
    } else if (kind == Kind::Storage || kind == Kind::Final) {
      copy(binding);
    } else {
      point(object);
    }
    if (kind == Kind::Presence && !name.empty())
      before(fmt::format("if ({} <= 0) TILEWRIGHT_SET({}, 0)", first_value(name), object));
    if (kind != Kind::Distance) return;
    if (tensor_at(object) == nullptr) {
      set(object, fmt::format("{} + {}", origin, first_value(name)));
    } else {
      set(origin, fmt::format("{} - {}", object, first_value(name)));
    }
  }

  const Subject& subject_;
  const Kernel& kernel_;
  const std::vector<Binding>& bindings_;
  Names pointers_;  // Those that are set.
};

}  // namespace

std::string wrap_region(const Subject& subject, const std::string& definitions,
                        const std::string& body) {
  return RegionWrapper(subject).around(
      joined(subject.surroundings.globals, "\n") + std::string(kSetters) + definitions, body);
}

std::string wrap_function(const Kernel& kernel, const std::string& definitions,
                          const std::string& body) {
  Wrapper wrapper;
  for (const Parameter& parameter : kernel.parameters)
    wrapper.pass(codegen::declarator(kernel, parameter), input(kernel, parameter.name));
  return wrapper.around(definitions, body);
}

std::string wrap_workspace_size(const Kernel& kernel) {
  const Names sizes = mapped(filtered(kernel.parameters, &Parameter::is_integer),
                             [&](const Parameter& own) { return input(kernel, own.name); });
  return fmt::format(kScratch, kernel.function_name, joined(sizes));
}

}  // namespace tilewright::harness
