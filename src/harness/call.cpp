#include "harness/call.h"

#include <charconv>
#include <cstring>
#include <span>

#include "harness/data.h"
#include "interpreter/elements.h"
#include "support/memory.h"

namespace tilewright::harness {
namespace {

const Parameter& find_parameter(const Kernel& kernel, const std::string& spelling,
                                const std::function<bool(const Parameter&)>& fits,
                                const char* what) {
  const auto found = std::ranges::find(kernel.parameters, spelling, &Parameter::spelling);
  if (found != kernel.parameters.end() && fits(*found) && !kernel.stored.contains(found->name))
    return *found;
  const Names known = mapped(filtered(public_parameters(kernel), fits), &Parameter::spelling);
  fail("'{}' is no {} of the kernel '{}', which has {}{}", spelling, what, kernel.name,
       known.empty() ? "none" : joined(known), suggestion(spelling, known));
}

bool is_input(const Parameter& parameter) {
  return parameter.role == Parameter::Role::Input || parameter.role == Parameter::Role::InPlace;
}

template <typename Number>
void parse(const std::string& spelling, const std::string& text, Type type, Number& value) {
  const char* end = text.data() + text.size();
  const auto [last, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || last != end)
    fail("'{}' needs a value of type {}, and '{}' is none", spelling, type.name(), text);
}

std::string declared_type(const Kernel& kernel, const Tensor& tensor) {
  return type_text(tensor.type, mapped(tensor.shape(), [&](const Index& extent) {
                     return extent.substitute(kernel.derived_sizes);
                   }));
}

}  // namespace

Call::Call(const Kernel& kernel, const std::map<std::string, Input>& inputs,
           const std::map<std::string, std::string>& settings)
    : kernel_(kernel) {
  for (const auto& [spelling, input] : inputs) {
    const Tensor& tensor =
        kernel.tensors.at(find_parameter(kernel, spelling, is_input, "input tensor").name);
    // NumPy has no bfloat16, so its bits travel as uint16.
    const Type saved =
        tensor.type.kind == Type::Kind::Brain ? Type{Type::Kind::Unsigned, 16} : tensor.type;
    if (input.array.type != saved || input.array.shape.size() != tensor.dimensions.size()) {
      fail_at({input.file}, "this is {}, but '{}' is {}", input.array.type_text(), spelling,
              declared_type(kernel, tensor));
    }
  }
  for (const auto& [spelling, text] : settings) apply_setting(spelling, text);
  for (const Parameter& parameter : public_parameters(kernel)) {
    if (is_input(parameter) && !inputs.contains(parameter.spelling))
      fail("the tensor '{0}' is missing; add --in {0}=FILE.npy", parameter.spelling);
    if (parameter.role == Parameter::Role::Scalar && !storage_.contains(parameter.name))
      fail("the scalar '{0}' is missing; add --set {0}=VALUE", parameter.spelling);
  }
  read_shapes(inputs);
  complete_sizes();
  // A wrong shape says more than the requirement that it fails.
  for (const Parameter& parameter : filtered(public_parameters(kernel), is_input))
    store(parameter, &inputs.at(parameter.spelling));
  for (const std::string& name : keys_of(kernel.stored)) {
    const auto bytes = std::as_bytes(std::span(stored_bytes(kernel, name)));
    storage_[name].assign(bytes.begin(), bytes.end());
  }
  for (const auto& [value, message] : kernel.requirements)
    require_met({value.substitute(kernel.derived_sizes), message}, sizes_);
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.role == Parameter::Role::Result) store(parameter, nullptr);
  }
}

void Call::apply_setting(const std::string& spelling, const std::string& text) {
  const Parameter& parameter = find_parameter(kernel_, spelling, std::not_fn(&Parameter::is_tensor),
                                              "size, index or scalar");
  if (parameter.is_integer()) {
    int64_t& value = sizes_[parameter.name];
    parse(spelling, text, {Type::Kind::Signed, 64}, value);
    if (value < -kLargestSize || value > kLargestSize)
      fail("'{}' can be at most {} from zero", spelling, kLargestSize);
    return;
  }
  const Type type = std::ranges::find(kernel_.scalars, parameter.name, &Scalar::name)->type;
  storage_[parameter.name].resize(type.bytes());
  with_elements(type, storage_[parameter.name],
                [&](auto elements) { parse(spelling, text, type, elements.front()); });
}

void Call::read_shapes(const std::map<std::string, Input>& inputs) {
  std::list<Index> extents;
  std::vector<SizeEquation> equations;
  for (const Parameter& parameter : filtered(public_parameters(kernel_), is_input)) {
    const std::vector<Index> shape = kernel_.tensors.at(parameter.name).shape();
    for (size_t index = 0; index < shape.size(); ++index) {
      equations.push_back({&extents.emplace_back(shape[index].substitute(kernel_.derived_sizes)),
                           inputs.at(parameter.spelling).array.shape[index]});
    }
  }
  solve_sizes(equations, sizes_);
}

void Call::complete_sizes() {
  for (const Parameter& parameter : filtered(kernel_.parameters, &Parameter::is_integer)) {
    if (sizes_.contains(parameter.name) || contains(stride_sizes(kernel_), parameter.name))
      continue;
    fail("no input's shape gives '{0}'; add --set {0}=VALUE", parameter.spelling);
  }
  derive_sizes(kernel_, sizes_);
  choose_strides(kernel_, sizes_, keys_of(sizes_), 0);
}

HostArray Call::empty_array(const Tensor& tensor) const {
  return {tensor.type,
          mapped(tensor.shape(), [&](const Index& extent) { return evaluate(extent, sizes_); }),
          {},
          tensor.is_boolean};
}

std::vector<int64_t> Call::strides_of(const Tensor& tensor) const {
  std::vector<int64_t> strides;
  for (size_t index = 0; index < tensor.dimensions.size(); ++index) {
    std::vector<Index> next = mapped(tensor.dimensions, &Tensor::Dimension::origin);
    next[index] = next[index] + 1;
    strides.push_back(evaluate(tensor.offset_of(next), sizes_));
    if (strides.back() < 0) fail("a stride of '{}' is negative", tensor.name);
  }
  return strides;
}

void Call::store(const Parameter& parameter, const Input* input) {
  const Tensor& tensor = kernel_.tensors.at(parameter.name);
  const HostArray expected = empty_array(tensor);
  if (input != nullptr && input->array.shape != expected.shape) {
    fail_at({input->file}, "this is {}, but '{}' is {}, which here is {}", input->array.type_text(),
            parameter.spelling, declared_type(kernel_, tensor), expected.type_text());
  }
  const std::vector<int64_t> strides = strides_of(tensor);
  const auto element_bytes = static_cast<size_t>(tensor.type.bytes());
  const int64_t count = footprint_of(tensor, tensor.ranges(), sizes_).count;
  require_memory(static_cast<double>(count) * static_cast<double>(element_bytes),
                 fmt::format("'{}'", parameter.spelling));
  std::vector<std::byte>& bytes = storage_[parameter.name];
  bytes.resize(static_cast<size_t>(count) * element_bytes);
  if (input == nullptr) return;
  input->array.for_each_offset(strides, [&](size_t index, int64_t offset) {
    std::memcpy(&bytes[offset * element_bytes], &input->array.bytes[index * element_bytes],
                element_bytes);
  });
}

std::vector<long long> Call::sizes() const {
  return mapped(kernel_.sizes,
                [&](const std::string& size) { return static_cast<long long>(sizes_.at(size)); });
}

std::vector<void*> Call::addresses() {
  Names names = mapped(kernel_.scalars, &Scalar::name);
  append(names, kernel_.arguments);
  return mapped(
      names, [&](const std::string& name) { return static_cast<void*>(storage_.at(name).data()); });
}

const Parameter& Call::result_parameter(const std::string& spelling) const {
  return find_parameter(kernel_, spelling, &Parameter::is_written, "result");
}

HostArray Call::result(const std::string& spelling) const {
  const Tensor& tensor = kernel_.tensors.at(result_parameter(spelling).name);
  const auto element_bytes = static_cast<size_t>(tensor.type.bytes());
  HostArray array = empty_array(tensor);
  size_t total = element_bytes;
  for (const int64_t extent : array.shape) total *= static_cast<size_t>(extent);
  array.bytes.resize(total);
  const std::vector<std::byte>& bytes = storage_.at(tensor.name);
  array.for_each_offset(strides_of(tensor), [&](size_t index, int64_t offset) {
    std::memcpy(&array.bytes[index * element_bytes], &bytes[offset * element_bytes], element_bytes);
  });
  return array;
}

}  // namespace tilewright::harness
