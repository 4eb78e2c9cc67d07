// Function: checks a caller's arrays against a kernel's parameters.

#include <cstring>

#include "api/attempt.h"
#include "api/loaded.h"
#include "codegen/entry/status.h"
#include "ir/kernel/sizes.h"

namespace tilewright {
namespace {

using Role = Function::Parameter::Role;
using State = Function::State;

int64_t stride_of(const Array& array, size_t dimension) {
  if (!array.strides.empty()) return array.strides[dimension];
  uint64_t stride = 1;
  for (size_t inner = dimension + 1; inner < array.shape.size(); ++inner)
    stride *= static_cast<uint64_t>(array.shape[inner]);
  return static_cast<int64_t>(stride);
}

// A stride that leads to no element may be anything.
bool takes_steps(const Array& array, size_t dimension) {
  return array.shape[dimension] > 1 && !contains(array.shape, 0);
}

// The sizes and values of one call.
class Binding {
 public:
  Binding(const State& state, const std::vector<Argument>& arguments, const Sizes& given,
          bool lacks_results)
      : state_(state), arguments_(arguments) {
    if (state.entry == nullptr) fail("a function of a C file is called through its address");
    if (arguments.size() != state.parameters.size()) {
      fail("the kernel takes {} arguments ({}), and got {}", state.parameters.size(),
           joined(mapped(state.parameters, &Function::Parameter::name)), arguments.size());
    }
    for (const auto& [spelling, value] : given) set_size(spelling, value);
    std::vector<SizeEquation> equations;
    equations.reserve(4 * arguments.size());
    for (size_t index = 0; index < arguments.size(); ++index) {
      const bool is_left_out = lacks_results && state.parameters[index].role == Role::Result &&
                               arguments[index].index() == 0;
      if (!is_left_out) take(index, equations);
    }
    solve_sizes(equations, sizes_);
    for (const State::Size& size : state.sizes) {
      if (size.is_stride) sizes_.try_emplace(size.name, 0);
      if (!sizes_.contains(size.name))
        fail("no argument's shape gives the size '{}'; pass it by name", size.spelling);
    }
    for (size_t index = 0; index < arguments.size(); ++index) {
      if (const auto* array = std::get_if<Array>(&arguments[index])) check_layout(index, *array);
    }
  }

  Extents shape(size_t index) const {
    return mapped(state_.slots[index].shape,
                  [&](const Index& own) { return evaluate(own, sizes_); });
  }

  void check_requirements() const {
    for (const Requirement& requirement : state_.requirements) require_met(requirement, sizes_);
  }

  void run(int threads) const {
    std::vector<int64_t> words(state_.slots.size() + state_.sizes.size());
    for (const State::Size& size : state_.sizes) words[size.position] = sizes_.at(size.name);
    for (size_t index = 0; index < arguments_.size(); ++index)
      store(index, &words[state_.slots[index].position]);
    std::vector<void*> values(words.size());
    std::ranges::transform(words, values.begin(), [](int64_t& word) { return &word; });
    values.push_back(state_.weights.get());
    const int status = state_.entry(values.data(), threads);
    if (status != 0) explain(static_cast<codegen::Status>(status));
  }

 private:
  void set_size(const std::string& spelling, int64_t value) {
    const auto size = std::ranges::find(state_.sizes, spelling, &State::Size::spelling);
    if (size == state_.sizes.end()) {
      const Names known = mapped(state_.sizes, &State::Size::spelling);
      fail("the kernel has no size or parameter '{}'{}", spelling, suggestion(spelling, known));
    }
    sizes_[size->name] = value;
  }

  std::string declared(size_t index) const {
    return type_text(state_.parameters[index].type, state_.slots[index].shape);
  }

  void take_number(size_t index) {
    const auto& [name, role, type, is_boolean] = state_.parameters[index];
    const auto* whole = std::get_if<int64_t>(&arguments_[index]);
    if (type.is_float() && (whole != nullptr || std::holds_alternative<double>(arguments_[index])))
      return;
    if (whole == nullptr)
      fail("'{}' must be {}", name, type.is_float() ? "a number" : "an integer");
    const int64_t half = type.bits == 64 ? 0 : int64_t{1} << (type.bits - 1);
    const int64_t least = type.kind == Type::Kind::Signed ? -half : 0;
    if (half != 0 && (*whole < least || *whole >= least + (2 * half)))
      fail("'{}' is an {}, which cannot hold {}", name, type.name(), *whole);
    if (!state_.slots[index].size.empty()) sizes_[state_.slots[index].size] = *whole;
  }

  void take(size_t index, std::vector<SizeEquation>& equations) {
    const auto& [name, role, type, is_boolean] = state_.parameters[index];
    if (role == Role::Number) {
      take_number(index);
      return;
    }
    const State::Slot& slot = state_.slots[index];
    const auto* array = std::get_if<Array>(&arguments_[index]);
    if (array == nullptr) fail("'{}' must be an array of {}", name, declared(index));
    const bool is_bits = type.is_storage() && array->type == Type{Type::Kind::Unsigned, 16};
    if ((array->type != type && !is_bits) || array->shape.size() != slot.shape.size())
      fail("'{}' is {}, but the kernel takes {}", name, type_text(array->type, array->shape),
           declared(index));
    if (!array->strides.empty() && array->strides.size() != array->shape.size())
      fail("'{}' needs one stride for each dimension", name);
    if (role != Role::Input && !array->is_writable)
      fail("'{}' is a result, but is read-only", name);
    const auto address = reinterpret_cast<uintptr_t>(array->data);
    if (!contains(array->shape, 0) &&
        (address == 0 || address % static_cast<unsigned>(type.bytes()) != 0))
      fail("'{}' is null, or not aligned for its elements", name);
    for (size_t dimension = 0; dimension < slot.shape.size(); ++dimension) {
      if (array->shape[dimension] < 0) fail("'{}' has a negative extent", name);
      equations.push_back({&slot.shape[dimension], array->shape[dimension]});
      if (slot.strides.empty() || !takes_steps(*array, dimension)) continue;
      if (stride_of(*array, dimension) < 0) fail("'{}' has a negative stride", name);
      equations.push_back({&slot.strides[dimension], stride_of(*array, dimension)});
    }
  }

  void check_layout(size_t index, const Array& array) const {
    const auto& [name, role, type, is_boolean] = state_.parameters[index];
    const State::Slot& slot = state_.slots[index];
    uint64_t dense = 1;
    for (size_t dimension = array.shape.size(); dimension-- > 0;) {
      if (array.shape[dimension] != evaluate(slot.shape[dimension], sizes_)) {
        check_requirements();
        fail("'{}' is {}, but the kernel takes {}, which here is {}", name,
             type_text(array.type, array.shape), declared(index), type_text(type, shape(index)));
      }
      const int64_t wanted = slot.strides.empty() ? static_cast<int64_t>(dense)
                                                  : evaluate(slot.strides[dimension], sizes_);
      if (takes_steps(array, dimension) && stride_of(array, dimension) != wanted) {
        fail("'{}' has the stride {} in dimension {}, but the kernel takes {}{}", name,
             stride_of(array, dimension), dimension, wanted,
             slot.strides.empty() ? "; pass a dense copy, or declare it 'strided'" : "");
      }
      dense *= static_cast<uint64_t>(array.shape[dimension]);
    }
  }

  // Every target is little-endian, so a narrow integer is the start of a wide one.
  void store(size_t index, void* word) const {
    const auto put = [&](auto value) {
      std::memcpy(word, static_cast<const void*>(&value), sizeof value);
    };
    const Type type = state_.parameters[index].type;
    const auto* whole = std::get_if<int64_t>(&arguments_[index]);
    const auto put_as = [&]<typename Real>(Real) {
      put(whole != nullptr ? static_cast<Real>(*whole)
                           : static_cast<Real>(std::get<double>(arguments_[index])));
    };
    if (const auto* array = std::get_if<Array>(&arguments_[index])) {
      put(array->data);
    } else if (!type.is_float()) {
      put(*whole);
    } else if (type == kFloat) {
      put_as(float{});
    } else {
      put_as(double{});
    }
  }

  [[noreturn]] void explain(codegen::Status status) const {
    if (status == codegen::Status::NoMemory)
      fail("there is not enough memory for the kernel's scratch space");
    if (status == codegen::Status::BadIndex) fail("an index in the data lies outside its tensor");
    if (status == codegen::Status::FailedAssertion) fail("an assertion of the kernel fails");
    check_requirements();
    const Names results =
        mapped(filtered(state_.parameters,
                        [](const Function::Parameter& own) {
                          return own.role == Role::Result || own.role == Role::InPlace;
                        }),
               &Function::Parameter::name);
    if (status == codegen::Status::BadSize)
      fail("a size is past {}, or the strides of '{}' make its elements overlap", kLargestSize,
           joined(results, "' or '"));
    fail("'{}' overlaps another argument", joined(results, "' or '"));
  }

  const State& state_;
  const std::vector<Argument>& arguments_;
  Sizes sizes_;
};

}  // namespace

State::State(const Kernel& kernel) {
  using Given = tilewright::Parameter::Role;
  static const std::map<Given, Role> roles = {{Given::Index, Role::Number},
                                              {Given::Scalar, Role::Number},
                                              {Given::Input, Role::Input},
                                              {Given::Result, Role::Result},
                                              {Given::InPlace, Role::InPlace}};
  const auto plain = [&](const Index& index) { return index.substitute(kernel.derived_sizes); };
  const Names strides = stride_sizes(kernel);
  if (!kernel.stored.empty())
    weights = weights::loaded(kernel.weights->bytes(end_of_weights(kernel)));
  for (const tilewright::Parameter& own : public_parameters(kernel)) {
    const size_t position = sizes.size() + slots.size();
    if (own.role == Given::Size) {
      sizes.push_back({position, own.name, own.spelling, contains(strides, own.name)});
      continue;
    }
    Parameter& parameter =
        parameters.emplace_back(Parameter{own.spelling, roles.at(own.role), kIndexType});
    Slot& slot = slots.emplace_back(Slot{position, own.is_integer() ? own.name : ""});
    if (own.role == Given::Scalar)
      parameter.type = std::ranges::find(kernel.scalars, own.name, &Scalar::name)->type;
    if (!own.is_tensor()) continue;
    parameter.type = kernel.tensors.at(own.name).type;
    parameter.is_boolean = kernel.tensors.at(own.name).is_boolean;
    for (const Tensor::Dimension& dimension : kernel.tensors.at(own.name).dimensions) {
      slot.shape.push_back(plain(dimension.extent));
      if (dimension.stride) slot.strides.push_back(plain(*dimension.stride));
    }
  }
  for (const auto& [value, message] : kernel.requirements)
    requirements.push_back({plain(value), message});
}

const std::vector<Function::Parameter>& Function::parameters() const {
  return state_->parameters;
}

Result<> Function::call(const std::vector<Argument>& arguments, const Sizes& sizes,
                        int threads) const {
  return attempt([&] {
    constexpr int kMostThreads = 1024;
    if (threads < 0 || threads > kMostThreads) fail("'threads' must be from 0 to {}", kMostThreads);
    Binding(*state_, arguments, sizes, false).run(threads);
    return std::monostate();
  });
}

Result<std::vector<Extents>> Function::shapes(const std::vector<Argument>& arguments,
                                              const Sizes& sizes) const {
  return attempt([&] {
    const Binding binding(*state_, arguments, sizes, true);
    binding.check_requirements();
    std::vector<Extents> all(arguments.size());
    for (size_t index = 0; index < all.size(); ++index) all[index] = binding.shape(index);
    return all;
  });
}

void* Function::address() const {
  return state_->address;
}

}  // namespace tilewright
