// Random kernels and schedules, against the interpreter.
#include <cmath>
#include <cstring>
#include "check/check.h"
#include "codegen/link/functions.h"
#include "generated/schedules.h"
#include "generated/trial.h"
#include "generated/tw_kernels.h"
#include "harness/call.h"
#include "interpreter/elements.h"
#include "interpreter/interpreter.h"
#include "ir/ops/assertion.h"

namespace tilewright::generated {
namespace {

constexpr int kCallsOfKernel = 8;
constexpr int kMostDraws = 200;
// What the interpreter and an emulator get through in a few seconds.
constexpr int64_t kMostElements = 8'000'000;

driver::Translation read(const std::string& text) {
  driver::Options options;
  std::vector<Diagnostic> warnings;
  return driver::read_functions("random.tw", text, options, warnings);
}

// Some kernels have constant shapes that rule them out.
bool is_valid(const std::string& text) {
  try {
    read(text);
    return true;
  } catch (const Error& error) {
    const std::string_view message = error.what();
    const auto is_named = [&](const std::string& cause) {
      return message.find(cause) != std::string::npos;
    };
    if (std::ranges::none_of(Names{"empty tensor", "is negative", "is empty", "divisor"}, is_named))
      throw;
    return false;
  }
}

std::vector<Program> draw_kernels(const std::vector<unsigned>& seeds, const Setup& setup,
                                  Tally& tally) {
  return mapped(seeds, [&](unsigned seed) {
    Dice dice(seed);
    Program program{seed};
    do {
      program.text = random_kernel(program.name(), dice);
    } while (!is_valid(program.text));
    if (dice.one_in(5)) return program;
    const driver::Translation translation = read(program.text);
    const driver::Function& function = translation.functions.front();
    const poly::InContext own(function.context);
    program.schedule =
        print(random_schedule(driver::structured(function.kernel, {Schedule{function.kernel.name}}),
                              machines_for(setup.target).front().vector_bytes, dice, tally));
    return program;
  });
}

// A test that fails ends the call, so data that a kernel takes as subscripts unchanged must be
// small.
bool holds_subscripts(const Kernel& kernel, const std::string& name) {
  return std::ranges::any_of(ops_in(kernel.body), [&](const OpPtr& op) {
    const auto* test = dynamic_cast<const Assertion*>(op.get());
    return test != nullptr && contains(mapped(test->operands(), &Slice::tensor), name) &&
           !contains(mapped(expr::nodes(test->fails()), &ExprNode::name), "%");
  });
}

int64_t elements_of(const Kernel& kernel, const Sizes& sizes) {
  int64_t count = 0;
  for (const std::string& name : kernel.arguments) {
    const Tensor& tensor = kernel.tensors.at(name);
    count += harness::footprint_of(tensor, tensor.ranges(), sizes).count;
  }
  return count;
}

harness::HostArray random_array(const Tensor& tensor, const Sizes& sizes, bool is_small,
                                Dice& dice) {
  harness::HostArray array{tensor.type, mapped(tensor.shape(), [&](const Index& extent) {
                             return evaluate(extent, sizes);
                           })};
  size_t bytes = tensor.type.bytes();
  for (const int64_t extent : array.shape) bytes *= extent;
  array.bytes.resize(bytes);
  harness::with_elements(tensor.type, array.bytes,
                         [&]<typename Element>(std::span<Element> elements) {
                           for (Element& element : elements) {
                             const int number = dice.below(2001) - 1000;
                             element = tensor.type.is_float() ? static_cast<Element>(number / 301.0)
                                       : is_small ? static_cast<Element>(std::abs(number) % 16)
                                                  : static_cast<Element>(number * 1'000'003LL);
                           }
                         });
  return array;
}

template <typename Real>
std::string with_one_nan(std::string bytes) {
  for (size_t at = 0; at + sizeof(Real) <= bytes.size(); at += sizeof(Real)) {
    Real value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    if (std::isnan(value)) bytes.replace(at, sizeof value, sizeof value, '\xFF');
  }
  return bytes;
}

// The NaN that an operation makes has one sign on x86, and the other on ARM.
std::string with_one_nan(const std::string& bytes, Type type) {
  if (type == kFloat) return with_one_nan<float>(bytes);
  return type == kDouble ? with_one_nan<double>(bytes) : bytes;
}

// The C that calls each kernel, with its data, and what the interpreter makes of that.
class Calls {
 public:
  // Returns false where the sizes that it drew do not suit the kernel.
  bool add(const Kernel& plain, const Kernel& kernel, Dice& dice) {
    Sizes sizes;
    std::string description = kernel.name;
    for (const auto& [role, size, spelling] : filtered(kernel.parameters, &Parameter::is_integer)) {
      if (size.find("_stride") != std::string::npos) continue;
      sizes[size] = std::stoi(size == "t" ? dice.pick({"1", "2", "3", "5", "40"})
                                          : dice.pick({"0", "1", "2", "3", "7", "8", "11", "19"}));
      description += fmt::format(" {}={}", size, sizes[size]);
    }
    derive_sizes(kernel, sizes);
    choose_strides(kernel, sizes, {}, dice.below(3));
    if (failed_requirement(kernel, sizes) != nullptr || elements_of(kernel, sizes) > kMostElements)
      return false;
    std::map<std::string, std::string> settings;
    std::map<std::string, harness::Call::Input> inputs;
    for (const Parameter& parameter : kernel.parameters) {
      if (parameter.is_integer())
        settings[parameter.name] = std::to_string(sizes.at(parameter.name));
      if (parameter.role == Parameter::Role::Scalar) settings[parameter.name] = "2";
      if (parameter.role == Parameter::Role::Input || parameter.role == Parameter::Role::InPlace)
        inputs[parameter.name] = {"", random_array(kernel.tensors.at(parameter.name), sizes,
                                                   holds_subscripts(plain, parameter.name), dice)};
    }
    harness::Call call(kernel, inputs, settings);
    const std::vector<void*> addresses = call.addresses();
    const auto bytes_of = [&](const std::string& name) {
      const Tensor& tensor = kernel.tensors.at(name);
      const int64_t count = harness::footprint_of(tensor, tensor.ranges(), sizes).count;
      const auto* first = static_cast<const char*>(
          addresses[kernel.scalars.size() + position_of(kernel.arguments, name)]);
      return std::string(first, first + (count * tensor.type.bytes()));
    };
    const auto is_input = [&](const std::string& name) {
      return std::ranges::find(kernel.parameters, name, &Parameter::name)->role ==
             Parameter::Role::Input;
    };
    code_ += "  {\n";
    for (const std::string& name : kernel.arguments) {
      data_ += bytes_of(name);
      code_ += fmt::format("    void *{} = read_array({});\n", name, bytes_of(name).size());
    }
    harness::interpret(plain, call.sizes(), addresses);
    const Names arguments = mapped(kernel.parameters, [&](const Parameter& own) {
      return own.is_tensor() ? own.name : settings.at(own.name);
    });
    code_ += fmt::format("    announce(\"{}\", {});\n    if ({}({}) != 0) __builtin_abort();\n",
                         description, 1 + dice.below(7), kernel.name, joined(arguments));
    for (const std::string& name : kernel.arguments) {
      results_.push_back(
          {description, bytes_of(name), kernel.tensors.at(name).type, is_input(name)});
      code_ += fmt::format("    print_array({}, {});\n", name, bytes_of(name).size());
    }
    code_ += "  }\n";
    return true;
  }

  std::string code() const { return "void run_all(void) {\n" + code_ + "}\n"; }
  const std::string& data() const { return data_; }

  std::optional<Fault> first_difference(const std::string& output, bool is_other_cpu) const {
    size_t offset = 0;
    for (const auto& [description, bytes, type, is_input] : results_) {
      const std::string found = output.substr(std::min(offset, output.size()), bytes.size());
      if (is_other_cpu && !is_input ? with_one_nan(found, type) != with_one_nan(bytes, type)
                                    : found != bytes)
        return Fault{Fault::Stage::Result, description};
      offset += bytes.size();
    }
    return std::nullopt;
  }

 private:
  struct Expected {
    std::string description;
    std::string bytes;
    Type type;
    bool is_input;
  };

  std::string code_;
  std::string data_;
  std::vector<Expected> results_;
};

std::optional<Fault> run(const std::vector<Program>& programs, const Setup& setup, Tally& tally) {
  Trial trial;
  driver::Options options = options_for(programs, setup);
  std::vector<Diagnostic> warnings;
  driver::Translation translation = driver::read_functions(
      "random.tw", joined(mapped(programs, &Program::text), ""), options, warnings);
  for (const driver::Function& function : translation.functions) {
    try {
      driver::complete(translation, options, function.kernel.name);
    } catch (const Error& error) {
      const std::string_view message = error.what();
      if (message.find(check::kRequest) != std::string::npos)
        return Fault{Fault::Stage::Tilewright, error.what()};
      if (message.find("isl operations") == std::string::npos) throw;
      ++tally["programs over the budget"];
    }
  }
  std::erase_if(translation.functions,
                [](const driver::Function& own) { return own.versions.empty(); });
  Calls calls;
  for (driver::Function& function : translation.functions) {
    const poly::InContext own(function.context);
    trial.trace(function.kernel.name, function.versions, tally);
    Dice dice(static_cast<unsigned>(std::hash<std::string>{}(function.kernel.name)));
    int made = 0;
    for (int count = 0; count < kCallsOfKernel || (made == 0 && count < kMostDraws); ++count)
      made += calls.add(function.kernel, function.versions.back().kernel, dice) ? 1 : 0;
    if (made == 0) ++tally["programs never called"];
  }
  trial.write("data", calls.data());
  const Names tiled = {"-Wall", "-Wextra", "-Werror",
                       trial.write("tiled.c", driver::print_c(translation) + calls.code())};
  const auto found = trial.run(setup, tiled);
  if (const auto* fault = std::get_if<Fault>(&found)) return *fault;
  trial.count_paths(tally);
  const auto fault =
      calls.first_difference(std::get<std::string>(found), contains(setup.runner, "qemu-aarch64"));
  return fault ? fault : trial.compare_fused(setup, tiled);
}

}  // namespace

const Language& tensor_language() {
  static const Language language{".tw", draw_kernels, run};
  return language;
}

}  // namespace tilewright::generated
