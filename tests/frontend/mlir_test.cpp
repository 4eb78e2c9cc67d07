// MLIR through the library and the commands. tests/generated compares far more with MLIR itself.
#include <cmath>
#include <numeric>

#include "generated/campaign.h"
#include "support.h"
#include "support/text.h"
#include "tilewright/program.h"

namespace tilewright::test {
namespace {

using Reals = std::vector<float>;

Reals counting(size_t count) {
  Reals all(count);
  std::iota(all.begin(), all.end(), 1);
  return all;
}

// y = x * w, where w[k][n] is k - n.
std::string layer_with_weights(int columns = 40) {
  Names rows;
  for (int k = 0; k < 8; ++k) {
    Names row;
    for (int n = 0; n < columns; ++n) row.push_back(fmt::format("{}.0", k - n));
    rows.push_back("[" + joined(row) + "]");
  }
  return fmt::format(R"(func.func @layer(%x: tensor<3x8xf32>) -> tensor<3x{1}xf32> {{
  %w = arith.constant dense<[{0}]> : tensor<8x{1}xf32>
  %zero = arith.constant dense<0.0> : tensor<3x{1}xf32>
  %y = linalg.matmul ins(%x, %w : tensor<3x8xf32>, tensor<8x{1}xf32>) outs(%zero : tensor<3x{1}xf32>) -> tensor<3x{1}xf32>
  return %y : tensor<3x{1}xf32>
}}
)",
                     joined(rows), columns);
}

Reals layer_of(const Reals& x) {
  Reals y(size_t{3} * 40);
  for (int at = 0; at < std::ssize(y); ++at) {
    for (int k = 0; k < 8; ++k) y[at] += x[(at / 40 * 8) + k] * static_cast<float>(k - (at % 40));
  }
  return y;
}

class Mlir : public WithFiles {
 protected:
  Function loaded(const std::string& text) const {
    const Result<Program> program = Program::parse_mlir(text);
    if (!program) throw std::runtime_error(render(program.failure()));
    return load(*program);
  }

  Function load(const Program& program) const {
    const Result<Function> function =
        program.load("", {{"gcc", "-O1", "-fopenmp", "-ffp-contract=off"}, path("cache")});
    if (!function) throw std::runtime_error(render(function.failure()));
    return *function;
  }

  static std::string failure_of(const Result<>& result) {
    return result ? "" : result.failure().message;
  }
};

TEST(MlirFunctions, MatchMlirsOwnLowering) {
  std::vector<generated::Program> programs;
  for (const std::string& file : project_files("tests/mlir", ".mlir")) {
    const unsigned number = std::size(programs);
    programs.push_back(
        {number, replaced(read_file(in_project(file)), "@main(", fmt::format("@p{}(", number))});
  }
  generated::Tally tally;
  const auto fault =
      generated::mlir_language().run(programs, {"native", {"gcc", "-O1", "-fopenmp"}}, tally);
  EXPECT_FALSE(fault) << fault.value_or(generated::Fault{}).detail;
  EXPECT_EQ(tally["programs optimized"], programs.size());
}

TEST_F(Mlir, WritesAStridedMemrefInPlace) {
  const Function function = loaded(R"(
    func.func @add_rows(%y: memref<?x?xf32, strided<[?, 1], offset: ?>>, %x: memref<?xf32>) {
      linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
          ins(%x : memref<?xf32>) outs(%y : memref<?x?xf32, strided<[?, 1], offset: ?>>) {
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        linalg.yield %c : f32
      }
      return
    })");
  Reals x = {10, 20};
  Reals y = counting(6);
  EXPECT_THAT(mapped(function.parameters(), &Function::Parameter::name),
              testing::ElementsAre("arg1", "arg0"));
  EXPECT_EQ(failure_of(function.call({Array(x.data(), {2}), Array(y.data(), {2, 2}, {3, 1})})), "");
  EXPECT_EQ(y, (Reals{11, 22, 3, 14, 25, 6}));
  EXPECT_THAT(failure_of(function.call({Array(x.data(), {1}), Array(y.data(), {2, 2}, {3, 1})})),
              HasSubstr("'arg0'"));
}

TEST_F(Mlir, PacksAndUnpacks) {
  const Function function = loaded(R"(
    func.func @blocks(%x: tensor<3x5xf32>) -> (tensor<2x3x2x1x4xf32>, tensor<3x5xf32>) {
      %fill = arith.constant -1.0 : f32
      %room = tensor.empty() : tensor<2x2x2x4xf32>
      %p = linalg.pack %x padding_value(%fill : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4]
          into %room : tensor<3x5xf32> -> tensor<2x2x2x4xf32>
      %u = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %x : tensor<2x2x2x4xf32> -> tensor<3x5xf32>
      %wide = tensor.expand_shape %p [[0], [1], [2, 3], [4]] output_shape [2, 2, 2, 1, 4] : tensor<2x2x2x4xf32> into tensor<2x2x2x1x4xf32>
      %more = tensor.pad %wide low[0, 0, 0, 0, 0] high[0, 1, 0, 0, 0] {
      ^bb0(%a: index, %b: index, %c: index, %d: index, %e: index):
        tensor.yield %fill : f32
      } : tensor<2x2x2x1x4xf32> to tensor<2x3x2x1x4xf32>
      return %more, %u : tensor<2x3x2x1x4xf32>, tensor<3x5xf32>
    })");
  Reals x = counting(15);
  Reals packed(48);
  Reals back(15);
  ASSERT_EQ(
      failure_of(function.call({Array(x.data(), {3, 5}), Array(packed.data(), {2, 3, 2, 1, 4}),
                                Array(back.data(), {3, 5})})),
      "");
  EXPECT_EQ(back, x);
  for (int at = 0; at < 48; ++at) {
    const int row = at % 24 / 4;
    const int column = (at / 24 * 4) + (at % 4);
    EXPECT_EQ(packed[at], row < 3 && column < 5 ? x[(row * 5) + column] : -1) << at;
  }
}

TEST_F(Mlir, ComputesSoftmaxAlongItsDimension) {
  const Function function = loaded(R"(
    func.func @softmax(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
      %y = linalg.softmax dimension(0) ins(%x : tensor<?x2xf32>) outs(%x : tensor<?x2xf32>) -> tensor<?x2xf32>
      return %y : tensor<?x2xf32>
    })");
  Reals x = {1000, -INFINITY, 1000, 0};
  Reals y(4);
  ASSERT_EQ(failure_of(function.call({Array(x.data(), {2, 2}), Array(y.data(), {2, 2})})), "");
  EXPECT_EQ(y, (Reals{0.5, 0, 0.5, 1}));
  EXPECT_EQ(failure_of(function.call({Array(x.data(), {0, 2}), Array(y.data(), {0, 2})})), "");
}

TEST_F(Mlir, RoundsADoubleToHalfOnce) {
  const Function function = loaded(R"(
    func.func @narrow(%x: tensor<4xf64>) -> tensor<4xf64> {
      %half = arith.truncf %x : tensor<4xf64> to tensor<4xf16>
      %y = arith.extf %half : tensor<4xf16> to tensor<4xf64>
      return %y : tensor<4xf64>
    })");
  std::vector<double> x = {2049.0000001, -2050.9999999, 65519.99999, 2049};
  std::vector<double> y(4);
  ASSERT_EQ(failure_of(function.call({Array(x.data(), {4}), Array(y.data(), {4})})), "");
  EXPECT_THAT(y, testing::ElementsAre(2050, -2050, 65504, 2048));
}

TEST_F(Mlir, TestsAssertionsAndIndices) {
  const Function function = loaded(R"(
    func.func @pick(%x: tensor<?xf32>, %at: i32, %count: i32) -> f32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %none = arith.constant 0.0 : f32
      %place = arith.index_cast %at : i32 to index
      %value = tensor.extract %x[%place] : tensor<?xf32>
      %fine = arith.cmpf one, %value, %none : f32
      cf.assert %fine, "the \"value\" is zero"
      %sum = scf.for %i = %zero to %count step %one iter_args(%so_far = %none) -> f32 : i32 {
        %next = arith.addf %so_far, %value : f32
        scf.yield %next : f32
      }
      return %sum : f32
    })");
  Reals x = {0, 2.5};
  float y = 0;
  const auto call = [&](int64_t at) {
    return failure_of(function.call({Array(x.data(), {2}), at, int64_t{3}, Array(&y, {})}));
  };
  EXPECT_EQ(call(1), "");
  EXPECT_EQ(y, 7.5);
  EXPECT_THAT(call(0), HasSubstr("an assertion"));
  EXPECT_THAT(call(2), HasSubstr("outside its tensor"));
}

TEST_F(Mlir, TruncatesAnArgumentThatIsAlsoASize) {
  const Function function = loaded(R"(
    func.func @low_byte(%n: i64) -> i64 {
      %size = arith.index_cast %n : i64 to index
      %room = tensor.empty(%size) : tensor<?xf32>
      %low = arith.trunci %n : i64 to i8
      %wide = arith.extsi %low : i8 to i64
      return %wide : i64
    })");
  int64_t y = 0;
  EXPECT_EQ(failure_of(function.call({int64_t{456}, Array(&y, {})})), "");
  EXPECT_EQ(y, -56);
}

TEST_F(Mlir, TakesEmptyTensors) {
  const Function function = loaded(R"(
    func.func @product(%a: tensor<2x0xf32>, %b: tensor<0x1xf32>, %c: tensor<2x1xf32>) -> (tensor<2x1xf32>, tensor<0xf32>) {
      %y = linalg.matmul ins(%a, %b : tensor<2x0xf32>, tensor<0x1xf32>) outs(%c : tensor<2x1xf32>) -> tensor<2x1xf32>
      %flat = tensor.collapse_shape %a [[0, 1]] : tensor<2x0xf32> into tensor<0xf32>
      return %y, %flat : tensor<2x1xf32>, tensor<0xf32>
    })");
  Reals c = {3, 4};
  Reals y(2);
  float* const none = nullptr;
  EXPECT_EQ(
      failure_of(function.call({Array(none, {2, 0}), Array(none, {0, 1}), Array(c.data(), {2, 1}),
                                Array(y.data(), {2, 1}), Array(none, {0})})),
      "");
  EXPECT_EQ(y, c);
}

TEST_F(Mlir, PassesItsWeightsAlsoThroughTheTensorLanguage) {
  const std::string source = write("my layer.mlir", layer_with_weights());
  ASSERT_EQ(tilewright({"compile", source, "--emit", "tw", "-o", path("again.tw")}).err, "");
  const Result<Program> again =
      Program::parse(read_file(path("again.tw")), {.file = path("again.tw")});
  const Result<Program> direct = Program::read_mlir(source);
  ASSERT_TRUE(again && direct);
  EXPECT_EQ(*again->c(), *direct->c());
  EXPECT_EQ(*direct->weights(), read_file(path("again.weights")));
  Reals x = counting(24);
  for (const Function& function : {load(*again), load(*direct)}) {
    Reals y(120);
    EXPECT_EQ(failure_of(function.call({Array(x.data(), {3, 8}), Array(y.data(), {3, 40})})), "");
    EXPECT_EQ(y, layer_of(x));
  }
  EXPECT_EQ(tilewright({"verify", source, "--cc", "gcc -O1"}).status, 0);
}

TEST_F(Mlir, RefusesWeightsThatAreNotItsOwn) {
  const std::string source = write("layer.mlir", layer_with_weights());
  ASSERT_EQ(tilewright({"compile", source, "-o", path("layer.c")}).err, "");
  ASSERT_EQ(tilewright({"compile", source, "--emit", "header", "-o", path("layer.h")}).err, "");
  ASSERT_EQ(tilewright({"compile", source, "--emit", "tw", "-o", path("layer.tw")}).err, "");
  ASSERT_EQ(
      tilewright({"compile", write("other.mlir", layer_with_weights(41)), "-o", path("other.c")})
          .err,
      "");
  const std::string main = write("main.c", R"(#include <stdio.h>
    #include <stdlib.h>
    #include "layer.h"
    int main(int count, char **words) {
      const char *why;
      float x[24] = {[9] = 2}, y[120];
      void *weights = layer_load_weights(words[count - 1], &why);
      if (!weights) return puts(why) < 0;
      if (layer(weights, x, y) == 0) printf("%g\n", y[79]);
      free(weights);
    })");
  ASSERT_EQ(run_command({"gcc", "-std=c99", "-Wall", "-Wextra", "-fsanitize=address", main,
                         path("layer.c"), "-o", path("main")})
                .err,
            "");
  const std::string good = read_file(path("layer.weights"));
  EXPECT_EQ(run_command({path("main"), path("layer.weights")}).out, "-76\n");
  EXPECT_EQ(run_command({path("main"), path("missing")}).out, "the file cannot be read\n");
  std::string flipped = good;
  flipped[700] ^= 1;
  for (const auto& [bytes, message] : std::vector<std::pair<std::string, std::string>>{
           {flipped, "the weights are damaged or cut short"},
           {good.substr(0, good.size() - 64), "the weights are damaged or cut short"},
           {good + std::string(64, '\0'), "the weights are damaged or cut short"},
           {read_file(path("other.weights")), "these are the weights of another program"},
           {"", "this is no file of weights"}}) {
    const Outcome ran = run_command({path("main"), write("layer.weights", bytes)});
    EXPECT_EQ(ran.out + ran.err, message + "\n");
    EXPECT_THAT(tilewright({"verify", path("layer.tw"), "--cc", "gcc"}).err,
                HasSubstr("layer.weights: error: " + message));
  }
}

TEST_F(Mlir, LosesNoWeightsAndNoFile) {
  const std::string source = write("layer.mlir", layer_with_weights());
  EXPECT_THAT(tilewright({"compile", source}).err, HasSubstr("name one with -o or --weights"));
  EXPECT_THAT(tilewright({"compile", source, "-o", path("layer.weights")}).err,
              HasSubstr("needs a file of its own"));
  EXPECT_THAT(tilewright({"compile", source, "--weights", source}).err,
              HasSubstr("needs a file of its own"));
  EXPECT_EQ(read_file(source), layer_with_weights());
}

TEST_F(Mlir, ReadsEachFormOfAFileAlike) {
  const std::string text = layer_with_weights(4);
  const std::string expected = tilewright({"compile", write("plain.mlir", text)}).out;
  ASSERT_THAT(expected, HasSubstr("int layer(const float *arg0, float *result0)"));
  const std::string tool = TILEWRIGHT_MLIR_TOOLS "/mlir-opt";
  ASSERT_EQ(
      run_command({tool, path("plain.mlir"), "--emit-bytecode", "-o", path("bytes.mlirbc")}).err,
      "");
  const std::string saved = std::string(kByteOrderMark) + "// café\r\n" +
                            replaced(replaced(text, "\n", "\r\n"), "  ", "\t");
  EXPECT_EQ(tilewright({"compile", write("größer als.mlir", saved)}).out, expected);
  EXPECT_EQ(tilewright({"compile", path("bytes.mlirbc")}).out, expected);
  EXPECT_EQ(tilewright({"compile", "-"}, text).out, expected);
  EXPECT_EQ(tilewright({"compile", "-"}, read_file(path("bytes.mlirbc"))).out, expected);

  const std::string bytes = read_file(path("bytes.mlirbc"));
  for (const std::string& damaged :
       {text.substr(0, text.size() / 2), bytes.substr(0, bytes.size() / 2),
        std::string("\xFF\xFE"
                    "f\0u\0",
                    6),
        "#a = " + std::string(3'000'000, '['), std::string()}) {
    const Outcome outcome = tilewright({"compile", write("damaged.mlir", damaged)});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("damaged.mlir(:[0-9]+:[0-9]+)?: error: "));
  }
}

TEST_F(Mlir, TakesAScriptBesideTheFile) {
  const std::string script = write("script.mlir", R"(!op = !transform.any_op
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !op) {
        %product = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
        %tile, %loop = transform.structured.tile_using_for %product tile_sizes [0, 7] : (!op) -> (!op, !op)
        transform.yield
      }
    })");
  const Result<Program> program = Program::parse_mlir(
      layer_with_weights(), {.schedule = read_file(script), .schedule_file = script});
  ASSERT_TRUE(program);
  EXPECT_EQ(*program->schedule(), "schedule layer {\n  let tiles = tile(result0, d1 = 7)\n}\n");
  Reals x = counting(24);
  Reals y(120);
  EXPECT_EQ(failure_of(load(*program).call({Array(x.data(), {3, 8}), Array(y.data(), {3, 40})})),
            "");
  EXPECT_EQ(y, layer_of(x));
}

}  // namespace
}  // namespace tilewright::test
