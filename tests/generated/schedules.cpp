#include "generated/schedules.h"

#include "frontend/text/syntax.h"
#include "support/error.h"
#include "transform/script/scheduler.h"

namespace tilewright::generated {
namespace {

class Steps {
 public:
  Steps(const Kernel& kernel, int vector_bytes, Dice& dice, Tally& tally)
      : dice_(dice), tally_(tally), scheduler_(kernel, vector_bytes), schedule_{kernel.name} {
    for (const OpPtr& op : ops_in(scheduler_.kernel().body))
      append(defined_, tensors_written({op}));
    std::ranges::reverse(defined_);
    ops_ = defined_;
    if (kernel.is_function) return;
    ops_ = mapped(statements_in(kernel.body), &Statement::name);
  }

  Schedule run() {
    constexpr size_t kEnoughOps = 24;
    if (ops_.empty()) return schedule_;
    for (const std::string& op : defined_) {
      if (dice_.one_in(6)) attempt("write_out({})", op);
      if (dice_.one_in(6)) attempt("inline({})", op);
      if (is_function() && dice_.one_in(8))
        attempt("divide({}, j, by = {})", op, dice_.pick({"2", "4"}));
      if (!is_function() && dice_.one_in(3))
        attempt("{}({})", dice_.pick({"expand", "in_place"}), op);
    }
    for (int count = 1 + dice_.below(7);
         count > 0 && ops_in(scheduler_.kernel().body).size() < kEnoughOps; --count) {
      if (!is_function()) reshape_loops();
      step();
    }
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
      ++tally_["steps refused"];
      return false;
    }
    schedule_.steps.push_back(step);
    append(ops_, step.results);
    return true;
  }

  bool is_function() const { return scheduler_.kernel().is_function; }
  std::string handle() { return "h" + std::to_string(++handles_); }

  std::string size() {
    if (!is_function())
      return dice_.pick({"1", "2", "3", "8", "even(5)", "count(3)", "spread(4)", "multisize(3)"});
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
    if (dice_.one_in(2) && !attempt("parallel({}{})", loop,
                                    dice_.pick({"", "", ", cyclic = true", ", dynamic = true"})))
      attempt("wavefront({})", loop);
  }

  void fuse(const std::string& op, const std::string& loop) {
    if (dice_.one_in(3) && attempt("fuse({}, into = {}, guard = true)", op, loop)) return;
    attempt("fuse({}, into = {})", op, loop);
    if (is_function()) attempt("trim({})", op);
    if (dice_.one_in(2)) attempt("fuse({}.init, into = {})", op, loop);
  }

  void make_register_kernel(const std::string& op, const Statement& sums) {
    if (dice_.one_in(2))
      attempt("pair({}, {}, terms = {})", op, sums.ignored_loops().back(), dice_.pick({"2", "4"}));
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
    if (dice_.one_in(2)) attempt("prefetch({})", op);
    if (dice_.one_in(2)) attempt("unroll_loop({}, by = 3)", op);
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

  // The steps that matter where statements depend on each other.
  void reshape_loops() {
    const std::vector<Statement> statements = statements_in(scheduler_.kernel().body);
    if (statements.empty()) return;
    const Statement& statement = statements[dice_.below(statements.size())];
    if (statement.loops.empty() || statement.name.find(' ') != std::string::npos) return;
    attempt(
        "{}",
        fill(dice_.pick({"distribute($0)", "interchange($0, $1, $2)",
                         "skew($0, $1, by = $2, factor = $3)", "isolate($0, $1, at = $2)",
                         "separate($0, $1)", "stage($0, $4, along = $1)",
                         "align($0, $1, $0 = [$1 + $3])", "align($0, $1, $0 = [-$1])",
                         "vectorize($0, $1)", "vectorize_body($0, $1)",
                         "vectorize_body($0, $1, $2)", "isolate($0, $1, at = $2, tile = true)",
                         "snapshot($0, $4)", "pair($0, $1)", "transpose($0, $1, $2)"}),
             {statement.name, dice_.pick(statement.loops), dice_.pick(statement.loops),
              dice_.pick({"1", "2"}), dice_.pick(mapped(statement.accesses(), &Access::tensor))}));
  }

  void step() {
    const bool takes_last = is_function() && schedule_.steps.empty() && dice_.one_in(2);
    const std::string op = takes_last ? "y" : dice_.pick(ops_);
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
        attempt("vectorize({}, {}{})", op, first,
                dice_.pick({"", "", ", gather = true", ", apart = true"}));
        if (dice_.one_in(2)) attempt("unroll_loop({}, by = 2)", op);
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
  Tally& tally_;
  transform::Scheduler scheduler_;
  Schedule schedule_;
  Names defined_;  // Last first.
  Names ops_;
  Names loops_;
  int handles_ = 0;
};

}  // namespace

Schedule random_schedule(const Kernel& kernel, int vector_bytes, Dice& dice, Tally& tally) {
  Schedule schedule;
  try {
    poly::within_budget([&] { schedule = Steps(kernel, vector_bytes, dice, tally).run(); },
                        poly::kDefaultBudget / 4);
  } catch (const Error&) {
    ++tally["schedules over the budget"];
    return {kernel.name};
  }
  return schedule;
}

}  // namespace tilewright::generated
