#include "random_kernels.h"

#include "frontend/text/syntax.h"
#include "support/error.h"
#include "transform/scheduler.h"

namespace tilewright::test {
namespace {

class Pipeline {
 public:
  explicit Pipeline(Dice& dice)
      : dice_(dice),
        type_(dice.pick({"f32", "f32", "f64", "i32", "i32", "i64", "i16", "i8", "u8"})),
        rows_(dice.pick({"H", "H", "H", "H", "1", "4", "13"})),
        columns_(dice.pick({"W", "W", "W", "W", "0", "1", "5", "24"})) {
    arguments_ = {fmt::format("x: {}{}", type(), dice.one_in(4) ? " strided" : ""), "a: index",
                  "b: index", "t: index", "v: " + type_};
  }

  std::string text(const std::string& name) {
    using Stage = void (Pipeline::*)();
    const std::vector<Stage> stages = {&Pipeline::pad,     &Pipeline::pad,       &Pipeline::stencil,
                                       &Pipeline::window,  &Pipeline::slice,     &Pipeline::mapped,
                                       &Pipeline::product, &Pipeline::product,   &Pipeline::by_rows,
                                       &Pipeline::blocks,  &Pipeline::two_values};
    for (int count = 1 + dice_.below(3); count > 0; --count)
      (this->*stages[dice_.below(stages.size())])();
    results_.push_back(fmt::format("y: {}{}", type(), dice_.one_in(6) ? " strided" : ""));
    add(dice_.one_in(5) ? "y = pad({0})" : "y[i, j] = {0}[i, j] * 2 + v", last_);
    return fmt::format("kernel {}({}) -> ({}) {{\n{}}}\n", name, joined(arguments_),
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

  Dice& dice_;
  std::string type_;
  std::string rows_;
  std::string columns_;
  std::string last_ = "x";
  std::string body_;
  Names arguments_;
  Names results_;
  int count_ = 0;
};

class Steps {
 public:
  Steps(const Kernel& kernel, int vector_bytes, Dice& dice)
      : dice_(dice), scheduler_(kernel, vector_bytes), schedule_{kernel.name} {
    for (const OpPtr& op : ops_in(scheduler_.kernel().body))
      append(defined_, tensors_written({op}));
    std::ranges::reverse(defined_);
    ops_ = defined_;
  }

  Schedule run() {
    constexpr size_t kEnoughOps = 24;
    for (const std::string& op : defined_) {
      if (dice_.one_in(6)) attempt("write_out({})", op);
      if (dice_.one_in(6)) attempt("inline({})", op);
    }
    for (int count = 1 + dice_.below(7);
         count > 0 && ops_in(scheduler_.kernel().body).size() < kEnoughOps; --count)
      step();
    if (dice_.one_in(2)) make_register_kernels();
    return schedule_;
  }

 private:
  template <typename... Parts>
  bool attempt(const std::string& pattern, const Parts&... parts) {
    const Step step = text::parse_step(fmt::format(fmt::runtime(pattern), parts...));
    try {
      scheduler_.apply(step);
    } catch (const Error&) {
      return false;
    }
    schedule_.steps.push_back(step);
    append(ops_, step.results);
    return true;
  }

  std::string handle() { return "h" + std::to_string(++handles_); }

  std::string size() {
    return dice_.pick({"1", "2", "3", "4", "8", "50", "t", "t", "even(5)", "even(6, divisor = 2)",
                       "count(3)", "count(t)", "count(threads)", "multisize(3)", "multisize(t)",
                       "multisize(6, divisor = 2, remainder = true)", "descending(5)",
                       "descending(t + 1)"});
  }

  void tile(const std::string& op, Names iterators) {
    Names cuts;
    for (int count = 1 + dice_.below(3); count > 0 && !iterators.empty(); --count) {
      const std::string iterator = dice_.pick(iterators);
      std::erase(iterators, iterator);
      cuts.push_back(iterator + " = " + size());
    }
    const std::string loop = handle();
    if (!attempt("let {} = tile({}, {})", loop, op, joined(cuts))) return;
    loops_.push_back(loop);
    if (dice_.one_in(4)) return;
    for (const std::string& other : defined_) {
      if (!dice_.one_in(8)) fuse(other, loop);
    }
    if (dice_.one_in(2)) attempt("parallel({}{})", loop, dice_.one_in(3) ? ", cyclic = true" : "");
  }

  void fuse(const std::string& op, const std::string& loop) {
    if (dice_.one_in(3) && attempt("fuse({}, into = {}, guard = true)", op, loop)) return;
    attempt("fuse({}, into = {})", op, loop);
    if (dice_.one_in(2)) attempt("fuse({}.init, into = {})", op, loop);
  }

  void make_register_kernel(const std::string& op, const Statement& sums) {
    const std::string panels = handle();
    attempt("let {} = tile({}, {} = {})", panels, op, sums.ignored_loops().front(), size());
    const Names results = without(sums.loops, sums.ignored_loops());
    if (dice_.one_in(3)) {
      attempt("tile({}, {} = even(8, divisor = 4))", op, results.back());
      attempt("unroll({}, {}, by = 3)", op, results.front());
    } else if (attempt("tile({}, {} = {}, {} = even(8, divisor = 4))", op, results.front(),
                       dice_.pick({"1", "even(3)"}), results.back())) {
      attempt("unroll({}, {})", op, results.front());
    }
    if (!dice_.one_in(6))
      attempt("vectorize({}, {}, lanes = 2)", op,
              dice_.one_in(6) ? sums.loops.back() : results.back());
    for (const Access& access : expr::loads(sums.value)) {
      if (dice_.one_in(2))
        attempt("promote({}, {}, into = {}{})", op, access.tensor, panels,
                dice_.pick({"", ", unless = t > 2", ", unless = a >= 0"}));
    }
  }

  void make_register_kernels() {
    for (const std::string& op : defined_) {
      const std::vector<OpPtr> ops = scheduler_.ops_named(op);
      const NestPtr nest = ops.empty() ? nullptr : nest_or_null(ops.front());
      if (!nest) continue;
      const Statement& sums = nest->statements().back();
      if (!sums.ignored_loops().empty() && sums.ignored_loops() != sums.loops)
        make_register_kernel(op, sums);
    }
    for (const std::string& op : defined_) {
      if (!dice_.one_in(4)) attempt("absorb({0}, {0}.init)", op);
      for (auto other = defined_.rbegin(); other != defined_.rend(); ++other)
        attempt("absorb({}, {})", op, *other);
    }
  }

  void step() {
    const std::string op = schedule_.steps.empty() && dice_.one_in(2) ? "y" : dice_.pick(ops_);
    const std::vector<OpPtr> ops = scheduler_.ops_named(op);
    if (ops.empty()) return;
    const NestPtr nest = nest_or_null(ops.front());
    const Names iterators = nest ? nest->statements().back().loops : ops.front()->iterators();
    if (iterators.empty()) return;
    const std::string first = dice_.pick(iterators);
    const std::string second = dice_.pick(iterators);
    const std::string loop = loops_.empty() ? "none" : dice_.pick(loops_);
    const std::string one = handle();
    const std::string other = handle();
    switch (dice_.below(loops_.empty() ? 7 : 16)) {
      case 0:
        attempt("let ({}, {}) = split({}, {}, at = {})", one, other, op, first,
                dice_.pick({"0", "2", "7", "a", "t - 2"}));
        break;
      case 1:
        attempt("let ({}, {}) = split_reduction({}, {}, {} = 3)", one, other, op, iterators.back(),
                dice_.pick({"parts", "size"})) ||
            attempt("skew({}, {}, by = {})", op, first, second) || attempt("scalarize({})", op);
        break;
      case 7:
        attempt("interchange({}, {}, {})", op, first, second);
        break;
      case 8:
        attempt("vectorize({}, {})", op, first);
        break;
      case 9:
        attempt("unroll({}, {})", op, first);
        break;
      case 10:
        attempt("pad_tile({}, {})", op, first) || attempt("pad_tile({}, {})", op, second);
        break;
      case 11:
        attempt("let ({}, {}) = peel({}, {})", one, other, loop, first);
        break;
      case 12:
        attempt("promote({}, {}, into = {})", op,
                dice_.pick(tensors_read({ops.front()}).empty() ? Names{"x"}
                                                               : tensors_read({ops.front()})),
                loop);
        break;
      case 13:
        attempt("wavefront({})", loop) || attempt("distribute({})", op);
        break;
      case 14:
        fuse(dice_.pick(defined_), loop);
        break;
      default:
        tile(op, iterators);
    }
  }

  Dice& dice_;
  transform::Scheduler scheduler_;
  Schedule schedule_;
  Names defined_;  // Last first.
  Names ops_;
  Names loops_;
  int handles_ = 0;
};

}  // namespace

std::string random_kernel(const std::string& name, Dice& dice) {
  return Pipeline(dice).text(name);
}

Schedule random_schedule(const Kernel& kernel, int vector_bytes, Dice& dice) {
  return Steps(kernel, vector_bytes, dice).run();
}

}  // namespace tilewright::test
