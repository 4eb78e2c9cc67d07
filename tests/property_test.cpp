// Random kernels and schedules, compiled with sanitizers and compared with the interpreter.
// TILEWRIGHT_FIRST_SEED draws other ones.

#include "codegen/functions.h"
#include "driver/pipeline.h"
#include "exec/call.h"
#include "exec/elements.h"
#include "exec/interpreter.h"
#include "kernels.h"
#include "random_kernels.h"
#include "support.h"

namespace tilewright::test {
namespace {

constexpr int kKernelsInBatch = 8;
constexpr int kCallsOfKernel = 8;

// Each array has an allocation of its own, and an empty one is null.
constexpr const char* kDriver = R"(
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <omp.h>
static FILE *input;
static void *take(size_t bytes) {
  void *data = bytes ? malloc(bytes) : NULL;
  if (bytes && fread(data, 1, bytes, input) != bytes) abort();
  return data;
}
static void give(void *data, size_t bytes) {
  if (bytes) fwrite(data, 1, bytes, stdout);
  free(data);
}
int main(int count, char **arguments) {
  input = fopen(arguments[count - 1], "rb");
  omp_set_num_threads(3);
)";

struct Trial {
  std::string description;
  std::string expected;
};

exec::HostArray random_array(const Tensor& tensor, const Sizes& sizes, Dice& dice) {
  exec::HostArray array{tensor.type, mapped(tensor.shape(), [&](const Index& extent) {
                          return evaluate(extent, sizes);
                        })};
  array.bytes.resize(exec::footprint_of({.dimensions = mapped(tensor.shape(),
                                                              [](const Index& extent) {
                                                                return Tensor::Dimension{0, extent};
                                                              })},
                                        tensor.ranges(), sizes)
                         .count *
                     tensor.type.bytes());
  exec::with_elements(tensor.type, array.bytes, [&]<typename Element>(std::span<Element> elements) {
    for (Element& element : elements) {
      const int number = dice.below(2001) - 1000;
      element = tensor.type.is_float() ? static_cast<Element>(number / 301.0)
                                       : static_cast<Element>(number * 1'000'003LL);
    }
  });
  return array;
}

// Nothing for a kernel whose constant shapes rule it out.
std::optional<Kernel> checked_kernel(const std::string& text) {
  try {
    return kernel_of(text);
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::ContainsRegex("empty tensor|is negative")) << text;
    return std::nullopt;
  }
}

class Properties : public WithFiles, public testing::WithParamInterface<unsigned> {
 protected:
  void add_kernel(const std::string& name, Dice& dice) {
    std::string text = random_kernel(name, dice);
    const std::optional<Kernel> valid = checked_kernel(text);
    if (!valid) return;
    const Kernel& kernel = *valid;
    const Machine machine = machines_for(dice.pick({"native", "aarch64"})).front();
    driver::Options options{.machines = {machine}, .ignores_thresholds = true};
    SCOPED_TRACE(text);
    if (!dice.one_in(5)) options.schedules = {random_schedule(kernel, machine.vector_bytes, dice)};
    if (!options.schedules.empty()) text += print(options.schedules.front());
    codegen::Versions versions;
    ASSERT_NO_THROW(versions = driver::make_variants(kernel, machine, options)) << text;
    files_.push_back(write(name + ".c", codegen::print_functions({versions})));
    headers_ += codegen::print_header({versions});
    for (int count = 0; count < kCallsOfKernel; ++count)
      add_call(kernel, versions.back().kernel, text, dice);
  }

  void add_call(const Kernel& plain, const Kernel& kernel, std::string description, Dice& dice) {
    Sizes sizes;
    std::map<std::string, std::string> settings = {{"v", "2"}};
    for (const std::string& size : Names{"H", "W", "K", "a", "b", "t"}) {
      if (!contains(kernel.sizes, size)) continue;
      settings[size] = size == "t" ? dice.pick({"1", "2", "3", "5", "40"})
                                   : dice.pick({"0", "1", "2", "3", "7", "8", "11", "19"});
      sizes[size] = std::stoi(settings[size]);
      description += fmt::format("{}={} ", size, settings[size]);
    }
    derive_sizes(kernel, sizes);
    choose_strides(kernel, sizes, {}, dice.below(3));
    if (failed_requirement(kernel, sizes) != nullptr) return;
    std::map<std::string, exec::Call::Input> inputs;
    for (const Parameter& parameter : kernel.parameters) {
      if (parameter.is_integer())
        settings[parameter.name] = std::to_string(sizes.at(parameter.name));
      if (parameter.role == Parameter::Role::Input)
        inputs[parameter.name] = {"", random_array(kernel.tensors.at(parameter.name), sizes, dice)};
    }
    exec::Call call(kernel, inputs, settings);
    const std::vector<void*> addresses = call.addresses();
    const auto bytes_of = [&](const std::string& name) {
      const Tensor& tensor = kernel.tensors.at(name);
      const int64_t count = exec::footprint_of(tensor, tensor.ranges(), sizes).count;
      const auto* first =
          static_cast<const char*>(addresses[1 + position_of(kernel.arguments, name)]);
      return std::string(first, first + (count * tensor.type.bytes()));
    };
    main_ += "  {\n";
    for (const std::string& name : kernel.arguments) {
      data_ += bytes_of(name);
      main_ += fmt::format("    void *{} = take({});\n", name, bytes_of(name).size());
    }
    exec::interpret(plain, call.sizes(), addresses);
    const Names arguments = mapped(kernel.parameters, [&](const Parameter& own) {
      return own.is_tensor() ? own.name : settings.at(own.name);
    });
    main_ += fmt::format("    fputs(\"\\n@{}\\n\", stderr);\n    if ({}({}) != 0) abort();\n",
                         trials_.size(), kernel.name, joined(arguments));
    trials_.push_back({description});
    for (const std::string& name : kernel.arguments) {
      trials_.back().expected += bytes_of(name);
      main_ += fmt::format("    give({}, {});\n", name, bytes_of(name).size());
    }
    main_ += "  }\n";
  }

  void expect_same() {
    Names command = {"gcc",
                     "-fopenmp",
                     "-ffp-contract=off",
                     "-fsanitize=address,undefined,float-cast-overflow",
                     "-fno-sanitize-recover=all",
                     "-Wall",
                     "-Wextra",
                     "-Werror",
                     write("main.c", headers_ + kDriver + main_ + "}\n"),
                     "-o",
                     path("main")};
    append(command, files_);
    command.emplace_back("-lm");
    const Outcome built = run_command(command);
    ASSERT_EQ(built.status, 0) << built.err.substr(0, 3000);
    const Outcome ran = run_command({path("main"), write("data", data_)});
    const size_t last = ran.err.rfind("\n@");
    ASSERT_EQ(ran.status, 0) << trials_.at(std::stoul(ran.err.substr(last + 2))).description
                             << ran.err.substr(last, 1500);
    size_t offset = 0;
    for (const auto& [description, expected] : trials_) {
      ASSERT_TRUE(ran.out.compare(offset, expected.size(), expected) == 0) << description;
      offset += expected.size();
    }
  }

  size_t trial_count() const { return trials_.size(); }

 private:
  Names files_;
  std::string headers_;
  std::string main_;
  std::string data_;
  std::vector<Trial> trials_;
};

TEST_P(Properties, CompiledCodeMatchesTheInterpreter) {
  const char* first = std::getenv("TILEWRIGHT_FIRST_SEED");
  Dice dice(GetParam() + (first == nullptr ? 0 : std::stoul(first)));
  for (int index = 0; index < kKernelsInBatch; ++index)
    ASSERT_NO_FATAL_FAILURE(add_kernel(fmt::format("k{}", index), dice));
  ASSERT_GT(trial_count(), 0);
  expect_same();
}

TEST(RandomSchedules, HoldEveryTransformOnTensorOps) {
  Names missing = {
      "absorb",   "inline",          "write_out", "distribute", "fuse",      "interchange",
      "pad_tile", "parallel",        "peel",      "promote",    "scalarize", "skew",
      "split",    "split_reduction", "tile",      "unroll",     "vectorize", "wavefront"};
  Dice dice(0);
  for (int count = 0; count < 400 && !missing.empty(); ++count) {
    const std::string text = random_kernel("k", dice);
    if (const auto kernel = checked_kernel(text)) {
      for (const Step& step : random_schedule(*kernel, 32, dice).steps)
        std::erase(missing, step.call.text);
    }
  }
  EXPECT_THAT(missing, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Seeds, Properties, testing::Range(0U, 24U));

}  // namespace
}  // namespace tilewright::test
