#include "generated/tw_kernels.h"

#include <utility>

#include "support/lists.h"

namespace tilewright::generated {
namespace {

class Pipeline {
 public:
  explicit Pipeline(Dice& dice)
      : dice_(dice),
        type_(dice.pick(
            {"f32", "f32", "f64", "i32", "i32", "i64", "i16", "i8", "u8", "u16", "u32", "u64"})),
        rows_(dice.pick({"H", "H", "H", "H", "1", "4", "13"})),
        columns_(dice.pick({"W", "W", "W", "W", "0", "1", "5", "24"})) {
    arguments_ = {fmt::format("x: {}{}", type(), dice.one_in(4) ? " strided" : ""), "a: index",
                  "b: index", "t: index", "v: " + type_};
  }

  std::string text(const std::string& name) {
    name_ = name;
    using Stage = void (Pipeline::*)();
    const std::vector<Stage> stages = {
        &Pipeline::pad,      &Pipeline::pad,    &Pipeline::stencil,    &Pipeline::window,
        &Pipeline::slice,    &Pipeline::mapped, &Pipeline::product,    &Pipeline::product,
        &Pipeline::by_rows,  &Pipeline::blocks, &Pipeline::two_values, &Pipeline::gather,
        &Pipeline::scatter,  &Pipeline::update, &Pipeline::scan,       &Pipeline::range,
        &Pipeline::reshape,  &Pipeline::concat, &Pipeline::resize,     &Pipeline::masked,
        &Pipeline::grouped,  &Pipeline::loop,   &Pipeline::chain,      &Pipeline::far_reads,
        &Pipeline::from_zero};
    for (int count = 1 + dice_.below(3); count > 0; --count)
      (this->*stages[dice_.below(stages.size())])();
    results_.push_back(fmt::format("y: {}{}", type(), dice_.one_in(6) ? " strided" : ""));
    add(dice_.one_in(5) ? "y = pad({0})" : "y[i, j] = {0}[i, j] * 2 + v", last_);
    return functions_ + fmt::format("kernel {}({}) -> ({}) {{\n{}}}\n", name, joined(arguments_),
                                    joined(results_), body_);
  }

 private:
  std::string type() const { return fmt::format("{}[{}, {}]", type_, rows_, columns_); }
  std::string fresh() { return "t" + std::to_string(++count_); }

  template <typename... Parts>
  void add(const std::string& pattern, const Parts&... parts) {
    body_ += "  " + fmt::format(fmt::runtime(pattern), parts...) + "\n";
  }

  // Declares the next tensor, which some kernels also return, and gives the one before it.
  std::string next() {
    const std::string name = fresh();
    if (dice_.one_in(6)) {
      results_.push_back(name + ": " + type());
    } else {
      add("let {}: {}", name, type());
    }
    return std::exchange(last_, name);
  }

  void pad_by(const Names& amounts) {
    const std::string mode = dice_.pick(
        {"value = 3", "value = v", "value = 0", "mode = edge", "mode = reflect", "mode = wrap"});
    const std::string source = std::exchange(last_, fresh());
    add("let {} = pad({}, low = [{}, {}], high = [{}, {}], {}{})", last_, source, amounts[0],
        amounts[1], amounts[2], amounts[3], mode, dice_.one_in(6) ? ", nofold = true" : "");
    rows_ += " + " + amounts[0] + " + " + amounts[2];
    columns_ += " + " + amounts[1] + " + " + amounts[3];
  }

  void pad() {
    Names amounts(4);
    for (std::string& amount : amounts) amount = dice_.pick({"0", "0", "1", "3", "9", "a", "b"});
    pad_by(amounts);
  }

  void with_halo(const std::string& value) {
    pad_by({"1", "1", "0", "1"});
    rows_ += " - 1";
    columns_ += " - 2";
    const std::string source = next();
    add("{1}[i, j] = " + value, source, last_);
  }

  void stencil() { with_halo("{0}[i, j] - {0}[i + 1, j + 2] * {0}[i, j + 1]"); }
  void window() { with_halo(dice_.pick({"sum", "maximum"}) + "(r < 2, s < 3) {0}[i + r, j + s]"); }

  void slice() {
    const std::string source = std::exchange(last_, fresh());
    rows_ = fmt::format("({} + 1) / 2", rows_);
    const bool skips = dice_.one_in(2);
    if (skips) columns_ += " - 1";
    add("let {} = slice({}, offset = [0, {:d}], size = [{}, {}], stride = [2, 1])", last_, source,
        skips, rows_, columns_);
  }

  void mapped() {
    const bool transposes = dice_.one_in(2);
    if (transposes) std::swap(rows_, columns_);
    const std::string source = next();
    const std::string element = source + (transposes ? "[j, i]" : "[i, j]");
    add("{1}[i, j] = " +
            dice_.pick({"{0} + {2}(i) * {2}(j + a)", "select({0} > 1 && j != 2, abs({0}), 5)",
                        "min({0}, v) / 3", "{2}(f32({0}) * 40.5)", "{2}(i16({0}) - i16(i))"}),
        element, last_, type_);
  }

  void product() {
    const std::string weights = fresh();
    const std::string inner = std::exchange(columns_, dice_.pick({"K", "K", "3", "17"}));
    arguments_.push_back(fmt::format("{}: {}[{}, {}]", weights, type_, inner, columns_));
    const std::string source = next();
    const bool continues = dice_.one_in(3);
    if (continues) add("{}[i, j] = {}(j)", last_, type_);
    add("{}[i, j] {} sum(k < {}) {}[i, k] * {}[k, j]", last_, continues ? "+=" : "=", inner, source,
        weights);
  }

  void by_rows() {
    const std::string source = next();
    add("{1}[i, j] = {0}[i, j] - ({2}(k) {0}[i, k])", source, last_,
        dice_.pick({"sum", "minimum"}));
  }

  void blocks() {
    const std::string layout =
        dice_.pick({"dims = [0]", "dims = [1], perm = [1, 0]", "dims = [1, 0]"});
    const std::string sizes =
        dice_.pick({"3", "8", "t"}) + (layout.ends_with("dims = [1, 0]") ? ", 2" : "");
    const std::string packed = fresh();
    add("let {} = pack({}, tiles = [{}], {}, value = v)", packed, last_, sizes, layout);
    next();
    add("{} = unpack({}, {})", last_, packed, layout);
  }

  void two_values() {
    const std::string source = next();
    const std::string first = next();
    add("{1}[i, j], {2}[i, j] = {0}[i, j] + 1, {0}[i, j] * 3", source, first, last_);
  }

  // Indices that data decides, and that stay below `extent` or are not selected.
  std::string index_from(const std::string& element, const std::string& extent) {
    return fmt::format("{}(u32({}) % u32({}))", dice_.pick({"i64", "u16", "i32"}), element, extent);
  }

  void gather() {
    const std::string source = next();
    add("{1}[i, j] = " +
            dice_.pick({"{0}[{2}, j]", "{0}[i, {3}] + v", "select(i + 1 < {4}, {0}[i + 1, {3}], 1)",
                        "select(u8({0}[i, j]) < u8({4}), {0}[u8({0}[i, j]), j], v)",
                        "sum(r < 2) {0}[{2}, {3}]"}),
        source, last_, index_from(source + "[i, j]", rows_),
        index_from(source + "[i, j]", columns_), rows_);
  }

  void scatter() {
    const std::string source = next();
    if (dice_.one_in(2)) add("{}[i, j] = {}(j)", last_, type_);
    add(dice_.pick({"{1}[{2}, j] += {0}[i, j]", "{1}[i, {3}] = {0}[i, j] * v",
                    "{1}[{2}, {3}] = max({1}[{2}, {3}], {0}[i, j])"}),
        source, last_, index_from(source + "[i, j]", rows_),
        index_from(source + "[i, j]", columns_));
  }

  void update() {
    const std::string source = next();
    add("{}[i, j] = {}[i, j] + 1", last_, source);
    const auto for_each_pivot = [](const std::string& step) {
      return "for p < min({2}, {3}) {{\n    " + step + "\n  }}";
    };
    const std::string corner = "{1}[p <= i < {2}, p <= j < min(i + 1, {3})]";
    add(dice_.pick({"{1}[1 <= i < {2}, j] = {1}[i - 1, j] + {0}[i, j]",
                    "{1}[i, j < min(a, {3})] += sum(k) {0}[i, k]",
                    "{1}[i, 0 <= j < min(i, {3})] = v", "{1}[i / 2, j] += {0}[i, j]",
                    "{1}[2 <= i < {2}, j] = sum(r < 2) {1}[r, j]",
                    "{1}[2 <= i < {2}, j] += {1}[1, j] * {1}[0, j]",
                    "{1}[i < {2}, j] = {1}[i, j] - {1}[i, 0] * {1}[{2} - 1, j]",
                    for_each_pivot("{1}[i, j] = min({1}[i, j], {1}[i, p] + {1}[p, j])"),
                    for_each_pivot(corner + " = {1}[i, j] - {1}[i, p] * {1}[p, j] / 4")}),
        source, last_, rows_, columns_);
  }

  // The zeros that the tensor starts with stay at a border, or are read.
  void from_zero() {
    const std::string source = next();
    const auto for_each = [](const char* range, const std::string& step) {
      return fmt::format("for {} {{{{ {} }}}}", range, step);
    };
    const std::string twice = "{1}[1 <= i < {2}, j] = 2\n {1}[1 <= i < {2}, j] = {1}[0, j] + v";
    const std::string best = "max({1}[p - 1, j], {1}[p - 1, j - 1] + {0}[p, j])";
    const std::string window = "sum(r < 2) {1}[p, j + r] + {0}[p, j]";
    for (int count = 1 + dice_.below(2); count > 0; --count) {
      add(dice_.pick({"{1}[1 <= i < {2} - 1, 1 <= j < {3} - 1] = {0}[i, j]",
                      "{1}[i, 0 <= j < min(i + 1, {3})] = {0}[i, j] + 1",
                      "{1}[1 <= i < {2}, j] = {0}[i - 1, j] * 3",
                      for_each("1 <= p < {2}", "{1}[p, 1 <= j < {3}] = " + best),
                      "for p < {2} {{ {1}[p, j] = {0}[p, j] + select(p > 1, {1}[p - 2, j], 1) }}",
                      "for p < {2} - 1 {{ {1}[p, j] = {1}[p + 1, j] + {0}[p, j] }}",
                      for_each("p < {2} - 1", "{1}[p + 1, j < {3} - 1] = " + window),
                      "{1}[2 <= i < {2}, j] = sum(r < 2) {1}[r, j] + {0}[i, j]",
                      for_each("p < b", twice)}),
          source, last_, rows_, columns_);
    }
  }

  void scan() {
    const std::string source = next();
    add("{1}[i, j] = " + dice_.pick({"{2}(k < j + 1) {0}[i, k]", "{2}(k < i) {0}[k, j]",
                                     "reduce(k < j + 1, s = v) s / 2 + {0}[i, k]",
                                     "{3}(argmax(k < j + 1) {0}[i, k])",
                                     "{3}(argmin(k) {0}[k, j] * v) + {0}[i, j]"}),
        source, last_, dice_.pick({"sum", "maximum", "minimum"}), type_);
  }

  void range() {
    const std::string source = next();
    add("{1}[i, j] = " +
            dice_.pick({"sum(j <= k < {3}) {0}[i, k]", "sum(k < i + 1) {0}[k, j] * {0}[i, j]",
                        "maximum(max(j - 2, 0) <= k < min(j + a, {3})) {0}[i, k]",
                        "reduce(k < min(i, {3}), s = {0}[i, j]) {0}[i, k] - s"}),
        source, last_, rows_, columns_);
  }

  void reshape() {
    const std::string source = std::exchange(last_, fresh());
    std::swap(rows_, columns_);
    add("let {} = reshape({}, shape = [{}, {}])", last_, source, rows_, columns_);
  }

  void concat() {
    const std::string first = next();
    add("{}[i, j] = {}[i, j] * 3", last_, first);
    const std::string second = std::exchange(last_, fresh());
    const bool is_wider = dice_.one_in(2);
    std::string& extent = is_wider ? columns_ : rows_;
    extent = fmt::format("2 * ({})", extent);
    add("let {} = concat({}, {}, dim = {:d})", last_, first, second, is_wider);
  }

  void resize() {
    // With no columns at all, the reads would be a mistake.
    if (columns_.find('W') == std::string::npos) return masked();
    const std::string old = std::exchange(columns_, "K");
    arguments_.push_back(fmt::format("{}: {}[K]", fresh(), type_));
    const std::string source = next();
    add("{1}[i, j] = " +
            dice_.pick({"{0}[i, j * ({2}) / K]", "select(a * j < {2}, {0}[i, a * j], 2)",
                        "{0}[i, (j + b) % ({2})]"}),
        source, last_, old);
  }

  void masked() {
    const std::string source = next();
    add("{1}[i, j] = {0}[i, j] + (sum(k) select({2}, {0}[k, j], 0))", source, last_,
        dice_.pick({"k <= i", "k > i + a", "k < i && i - k < 3"}));
  }

  void grouped() {
    const std::string source = next();
    const std::string weights = fresh();
    add("let {}: {}[2, 2] = [[1, 2], [3, v]]", weights, type_);
    add("let {}_wide[i, j < 4 * ({})] = sum(r) {}[i, j / 4] * {}[r, j % 2]", last_, columns_,
        source, weights);
    add("{0}[i, j] = {0}_wide[i, 4 * j + 1] - {0}_wide[i, 4 * j + 2]", last_);
  }

  void loop() {
    const std::string source = next();
    add("{} = {}", last_, source);
    const std::string own = fresh();
    add("for n{3} < b {{ " +
            dice_.pick({"{1}[i, 1 <= j < {2}] = {1}[i, j - 1] - {1}[i, j] / 2",
                        "let {3} = pad({1}, low = [1, 0], high = [0, 1]) {1}[i, j] = {3}[i, j] - "
                        "{3}[i + 1, j + 1]",
                        "{1}[i, j] = {0}[i, j] + (maximum(k) {1}[i, k]) - {4}(n{3})"}) +
            " }}",
        source, last_, columns_, own, type_);
  }

  // Long enough to be cut into parts.
  void chain() {
    const std::string function = name_ + "_" + fresh();
    functions_ += fmt::format(
        "function {0}(x: {1}) -> {1} {{ let half = x / 2 return half + 1 }}\n", function, type_);
    for (int count = 0; count < 9; ++count) {
      const std::string source = std::exchange(last_, fresh());
      add("let {1}[i, j] = {2}({0}[i, j]) - (minimum(k) {0}[k, j])", source, last_, function);
    }
  }

  void far_reads() {
    const std::string first = next();
    add("{}[i, j] = {}[i, j] * 3", last_, first);
    const std::string source = next();
    add("{1}[i, j] = {0}[i, j] - {0}[{2} - 1 - i, j]", source, last_, rows_);
  }

  Dice& dice_;
  std::string name_;
  std::string functions_;
  std::string type_;
  std::string rows_;
  std::string columns_;
  std::string last_ = "x";
  std::string body_;
  Names arguments_;
  Names results_;
  int count_ = 0;
};

}  // namespace

std::string random_kernel(const std::string& name, Dice& dice) {
  return Pipeline(dice).text(name);
}

}  // namespace tilewright::generated
