#pragma once

#include <set>

#include "ir/kernel/kernel.h"
#include "plan/cost/amounts.h"
#include "target/machine.h"

// What the values of statements consist of, and what each part takes.
namespace tilewright::plan {

/// What the estimate of a nest needs to know of the code around it.
struct Surroundings {
  const Kernel& kernel;
  const Machine& machine;
  Names locals;     ///< The buffers that a C compiler keeps in registers.
  Amounts density;  ///< The share of the data that passes a test.
  /// The C compiler may choose the products that fuse. It cannot vectorize them otherwise.
  bool compiler_fuses = true;
  bool is_source = true;
};

/// One statement in one run of its nest.
struct Run {
  const Statement* statement = nullptr;
  std::string stepping_loop;  ///< The innermost one that a C compiler does not unroll whole.
  Bindings trips;             ///< The mean for each loop.
};

/// The cycles that each kind of unit is busy.
struct Slots {
  Amounts arithmetic;
  Amounts loads;
  Amounts stores;
  Amounts divider;
  Amounts calls;

  void add(const Slots& other, const Amounts& times);
  /// The busiest unit's time, and a share `friction` of that of the others.
  Amounts cycles(double friction) const;
};

/// A part of a value that is computed once, however often the value spells it.
struct Operation {
  Expr node;
  Names loops;  ///< Those along which it varies.
  /// The width that its values need, which a C compiler finds from their ranges.
  int bytes = 0;
  int converted_bytes = 0;      ///< For the operands of another width, the wider of the two.
  bool is_conditional = false;  ///< Only one branch of a choice on data needs it.
};

/// Finds the operations of a nest's statements. Each is given once.
class Operations {
 public:
  explicit Operations(std::vector<const Statement*> statements)
      : statements_(std::move(statements)) {}

  /// `value` stands for that of the statement.
  std::vector<Operation> of(const Statement& statement, const Expr& value);

  /// The loops of `statement` along which `value` may change, in their order.
  Names loops_of(const Statement& statement, const Expr& value) const;

 private:
  struct Known {
    size_t number = 0;
    Names loops;
    int bytes = 0;
  };

  Names loops_of(const Statement& statement, const Access& access) const;
  Known visit(const Statement& statement, const Expr& node, bool is_conditional,
              std::vector<Operation>& found);

  std::vector<const Statement*> statements_;
  std::map<std::string, Known> known_;
  std::set<std::pair<size_t, int>> conversions_;  // Of a known value to a width.
};

/// The test on data under which a statement runs at all, or null.
Expr skip_test(const Statement& statement);
/// The part of such a test that skips all of `loop`, or null.
Expr row_test(const Statement& statement, const std::string& loop);

bool is_library_call(const Surroundings& around, const Expr& node);

/// What one operation other than a load takes.
Slots scalar_cost(const Surroundings& around, const Expr& node);
/// The same for `lanes` values of `bytes` each.
Slots vector_cost(const Surroundings& around, const Expr& node, double lanes, int bytes);
double latency_of(const Surroundings& around, const Expr& node);

}  // namespace tilewright::plan
