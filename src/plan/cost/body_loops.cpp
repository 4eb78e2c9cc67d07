#include <cmath>

#include "ir/core/conditions.h"
#include "ir/lanes/phases.h"
#include "ir/lanes/vector_body.h"
#include "plan/cost/loop_costs.h"
#include "support/error.h"

namespace tilewright::plan {
namespace {

constexpr double kBodyFriction = 0.25;
// In cycles, to start a row and to add up the lanes of a sum.
constexpr double kRowStart = 4;
constexpr double kMerge = 5;

// True where each stored field comes from one field of each record, and all records have one size.
// A compiler then leaves them as they lie.
bool keeps_records(const VectorBody& body) {
  std::map<std::string, std::vector<Access>> fields;
  const auto fields_of = [&](const Expr& value) {
    std::vector<Access> all;
    for (const Access& read : expr::loads(value)) {
      for (const Access& own :
           fields.contains(read.tensor) ? fields.at(read.tensor) : std::vector{read})
        add_once(all, own);
    }
    return all;
  };
  for (const NamedValue& own : body.values) fields[own.name] = fields_of(own.value);
  return std::ranges::all_of(body.stores, [&](const VectorBody::Store& store) {
    const auto is_alike = [&](const VectorBody::Load& load) {
      return load.records.fields == store.records.fields &&
             std::ranges::all_of(store.values, [&](const Expr& value) {
               return std::ranges::count(fields_of(value), load.name, &Access::tensor) <= 1;
             });
    };
    return store.records.fields > 1 && std::ranges::all_of(body.loads, is_alike);
  });
}

// What one vector of a body takes.
class Step {
 public:
  Step(const Surroundings& around, const VectorBody& body, const std::string& loop, int lanes)
      : around_(around),
        costs_(around.machine.costs()),
        loop_(loop),
        lanes_(lanes),
        is_flat_(around.is_source && keeps_records(body)) {
    for (const VectorBody::Load& load : body.loads) {
      if (!load.words) {
        add_records(load.records, false);
        continue;
      }
      add_whole(load.words->bytes(), false, 1);
      slots_.arithmetic += static_cast<double>(load.records.fields) * costs_.vector_operation;
    }
    for (const NamedValue& own : body.values) add(own.value);
    for (const VectorBody::Store& store : body.stores) {
      for (const Expr& value : store.values) add(value);
      if (store.condition) add(store.condition);
      if (store.records.fields > 1 || store.records.is_reversed) {
        add_records(store.records, true);
      } else {
        add_access(store.records.first, true, store.condition != nullptr);
      }
    }
    for (const VectorBody::Sum& sum : body.sums) {
      for (const Expr& term : sum.terms) add(term);
      slots_.arithmetic += static_cast<double>(sum.terms.size()) * costs_.vector_operation *
                           vectors(sum.terms[0]->type.bytes());
    }
    for (const VectorBody::Search& search : body.searches) {
      add(search.candidate);
      slots_.arithmetic += 5 * costs_.vector_operation;
    }
    slots_.arithmetic += costs_.operation;
  }

  Amounts cycles() const { return max(slots_.cycles(kBodyFriction), 1); }

 private:
  int bytes_of(const Access& access) const {
    return around_.kernel.tensors.at(access.tensor).type.bytes();
  }

  // As a share of the target's. Half a vector takes as long as a whole one, or nearly.
  double vectors(int bytes) const {
    return std::max<double>(lanes_ * bytes, 24) / around_.machine.vector_bytes;
  }

  void add(const Expr& node) {
    if (!expr::uses(node, loop_) || !seen_.insert(expr::text(node) + node->type.name()).second)
      return;
    if (as_test(node)) {
      slots_.arithmetic += 4 * costs_.vector_operation;
      return;
    }
    if (pairs_neighbours(around_.kernel, node, loop_)) return add_whole(kInt.bytes(), false, 1);
    for (const Expr& operand : node->operands) add(operand);
    if (node->kind == ExprKind::Load) {
      if (around_.kernel.tensors.contains(node->access.tensor))
        add_access(node->access, false, guard_of(node) != nullptr);
      return;
    }
    if (node->fusing != ExprNode::Fusing::Never) return;
    // A C compiler keeps a vector of counters.
    if (node->kind == ExprKind::IndexValue && around_.is_source) {
      slots_.arithmetic += costs_.vector_operation;
      return;
    }
    // gcc widens both operands, clamps each half and narrows them again.
    if (around_.is_source && around_.machine.compiler != Machine::Compiler::Clang &&
        node->name.ends_with("_saturated"))
      slots_.arithmetic += 12 * costs_.vector_operation;

    const Type from = node->operands.empty() ? node->type : node->operands[0]->type;
    int bytes = node->type.bytes();
    if (expr::is_comparison(node)) bytes = from.bytes();
    if (expr::is_logical(node)) bytes = 1;
    if (node->kind == ExprKind::Call && bytes < from.bytes()) {
      slots_.arithmetic += 2 * costs_.shuffle * vectors(from.bytes());
      return;
    }
    slots_.add(vector_cost(around_, node, lanes_, bytes),
               vectors(bytes) * around_.machine.vector_bytes / (lanes_ * bytes));
  }

  void add_records(const VectorBody::Records& records, bool is_store) {
    const int bytes = bytes_of(records.first);
    const auto fields = static_cast<double>(records.fields);
    if (is_flat_)
      return add_whole(bytes, is_store,
                       fields * lanes_ * bytes / (vectors(bytes) * around_.machine.vector_bytes));
    const double blocks = std::max(lanes_ * bytes / 16.0, 1.0);
    if (records.fields == 1) {
      add_whole(bytes, is_store, 1);
    } else if (is_store) {
      slots_.stores += fields * blocks * std::max(costs_.store, 1.0);
    } else {
      slots_.loads += fields * blocks * 1.3 * costs_.load;
    }
    double shuffles = records.fields % 2 == 0 ? std::log2(fields) + (bytes < 4 ? 1 : 0) : fields;
    if (records.fields == 1) shuffles = 0;
    shuffles += (blocks - 1) / 2 + (records.is_reversed ? 2 : 0);
    slots_.arithmetic += fields * shuffles * costs_.shuffle * vectors(bytes);
  }

  // Few rows start at a multiple of a vector's size.
  void add_whole(int bytes, bool is_store, double times) {
    slots_.*(is_store ? &Slots::stores : &Slots::loads) +=
        times * 1.2 * vectors(bytes) * (is_store ? costs_.vector_store : costs_.vector_load);
  }

  void add_access(const Access& access, bool is_store, bool is_masked) {
    const int bytes = bytes_of(access);
    if (step_of(around_.kernel, access, loop_).constant() != 1) {
      slots_.*(is_store ? &Slots::stores : &Slots::loads) +=
          lanes_ * (is_store ? std::max(costs_.store, 1.0) : costs_.load);
      slots_.arithmetic += lanes_ * costs_.shuffle;
    } else if (!is_masked || bytes >= around_.machine.facts->least_masked_bytes) {
      add_whole(bytes, is_store, is_masked && is_store ? costs_.masked_store : 1);
    } else {
      // All lanes or none are quick. Between, each picked lane moves alone.
      const Amounts& density = around_.density;
      const Amounts is_mixed = min(min(density, 1 - density) * lanes_, 1);
      add_whole(bytes, is_store, 1);
      slots_.calls += 1 + is_mixed * (costs_.misprediction / 2 + density * lanes_ * 1.5);
    }
  }

  const Surroundings& around_;
  const Costs& costs_;
  const std::string& loop_;
  double lanes_;
  bool is_flat_;
  std::set<std::string> seen_;
  Slots slots_;
};

}  // namespace

// A compiler's vectors for floats are as good as ours. For narrow integers and for records, each
// misses some of the instructions that there are.
std::optional<Amounts> iteration_cycles(const Surroundings& around, const Nest& nest,
                                        const std::vector<const Statement*>& body,
                                        const std::string& loop) {
  Names locals = around.locals;
  bool is_plain = body.size() == 1;
  bool has_narrow_data = false;
  for (const Statement* own : body) {
    for (const Access& access : own->accesses())
      has_narrow_data = has_narrow_data || around.kernel.tensors.at(access.tensor).type.bytes() < 4;
    if (own->target.subscripts.empty()) locals.push_back(own->target.tensor);
    is_plain = is_plain &&
               std::ranges::all_of(own->accesses(),
                                   [&](const Access& access) {
                                     return around.kernel.tensors.at(access.tensor).type.is_float();
                                   }) &&
               own->loops.back() == loop;
  }
  // Plain floats are counted as well without.
  if (is_plain) return std::nullopt;
  Surroundings as_source = around;
  as_source.is_source = true;
  try {
    const VectorBody whole = vector_body(
        around.kernel, nest, mapped(body, [](const Statement* own) { return *own; }), loop, locals);
    const int lanes = around.machine.compiler_vector_bytes() / whole.widest;
    // Compilers know the instructions that add up distances and products, too.
    const auto is_of_pairs = [&](const VectorBody::Sum& sum) {
      return sum.terms.size() == 2 && expr::uses(sum.terms[1], loop);
    };
    if (!whole.scans.empty() || !whole.searches.empty() ||
        !std::ranges::all_of(whole.sums, is_of_pairs) || whole.period > 1)
      return std::nullopt;
    if (whole.stores.empty()) {
      // Clang's loops take half a vector at a time, and widen their sums in each step.
      using enum Machine::Compiler;
      const std::map<Machine::Compiler, double> lags = {{Gcc, 1}, {Any, 1.5}, {Clang, 2.5}};
      const bool is_loop =
          body.front()->range(loop).extent().constant().value_or(INT32_MAX) > lanes;
      return Step(as_source, whole, loop, lanes).cycles() / lanes *
             (is_loop ? lags.at(around.machine.compiler) : 1);
    }
    const bool has_records = !whole.loads.empty() || whole.stores.front().records.fields > 1;
    const bool lags = (has_records || has_narrow_data) && !keeps_records(whole);
    const double lag = around.machine.compiler == Machine::Compiler::Gcc ? 1.8 : 1.3;
    return Step(as_source, whole, loop, lanes).cycles() / lanes * (lags ? lag : 1);
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

Amounts body_cycles(const Surroundings& around, const Nest& nest, const std::vector<Run>& runs) {
  const RegisterBlock& registers = nest.registers();
  const std::string& loop = registers.vectorized;
  const auto is_inside = [&](const Run& own) { return contains(own.statement->loops, loop); };
  const std::vector<Run> inside = filtered(runs, is_inside);
  if (registers.moves_squares) {
    // Each row of a square is loaded, shuffled a few times and stored.
    const Costs& costs = around.machine.costs();
    Amounts rows = 1.0 / registers.lanes;
    for (const std::string& own : inside.front().statement->loops) {
      rows *= inside.front().trips.at(own);
      if (own == loop) break;
    }
    return kRowStart + rows * (2 * costs.store + costs.shuffle * (2 + std::log2(registers.lanes)));
  }
  VectorBody body;
  try {
    body = vector_body(around.kernel, nest,
                       mapped(inside, [](const Run& own) { return *own.statement; }), loop,
                       around.locals);
  } catch (const Refusal&) {
    return plain_cycles(around, nest, runs);
  }
  const auto& [first, stepping_loop, trips] = inside.front();
  Amounts rows = 1;
  Amounts length = trips.at(loop);
  for (size_t level = 0; first->loops[level] != loop; ++level)
    (contains(registers.joined, first->loops[level]) ? length : rows) *=
        trips.at(first->loops[level]);

  // About one iteration for each margin is a border.
  const double apart = static_cast<double>(body.margins.size()) + (body.needs_next ? 1 : 0);
  const auto period = static_cast<double>(body.period);
  Amounts left = max(floor_div(length, period) - apart, 0);
  const Amounts scalars = length - left * period;
  Amounts row = kRowStart;
  for (const int lanes : {registers.lanes, short_lanes(body, registers.lanes)}) {
    if (lanes == 0) continue;
    const Amounts steps =
        body.may_repeat ? at_least(left, lanes) * ceil_div(left, lanes) : floor_div(left, lanes);
    row += steps * Step(around, body, loop, lanes).cycles();
    row += min(steps, 1) * (kMerge * static_cast<double>(body.sums.size() + body.scans.size() +
                                                         (10 * body.searches.size())));
    left = max(left - steps * lanes, 0);
  }
  row += (scalars + left * period) * scalar_cycles(around, mapped(inside, &Run::statement), loop);
  const auto reads_result = [&](const Run& own) {
    return std::ranges::any_of(body.stores, [&](const VectorBody::Store& store) {
      return own.statement->reads(store.records.first.tensor);
    });
  };
  if (!body.scans.empty() && std::ranges::any_of(inside, reads_result))
    row = max(row, kRowAfterRow);
  return rows * row + plain_cycles(around, nest, filtered(runs, std::not_fn(is_inside)));
}

}  // namespace tilewright::plan
