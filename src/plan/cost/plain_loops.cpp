#include "ir/analysis/affine.h"
#include "ir/analysis/conditions.h"
#include "ir/analysis/contraction.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/narrowing.h"
#include "plan/cost/chains.h"
#include "plan/cost/loop_costs.h"

namespace tilewright::plan {
namespace {

constexpr double kScalarFriction = 0.5;
constexpr double kVectorFriction = 0.25;
// Where just one of gcc and clang vectorizes, vector code that matches that one's must win.
constexpr double kDoubt = 1.5;
// The cycles of a chain that pass while the next run of its loop starts already.
constexpr double kOverlap = 60;
// Compilers shuffle the members of records of up to this many.
constexpr int64_t kMostInterleaved = 8;

int64_t constant_trips(const Statement& statement, const std::string& loop) {
  return statement.range(loop).extent().constant().value_or(INT32_MAX);
}

// The statements of one loop that holds no other, apart from those that are unrolled.
class InnerLoop {
 public:
  InnerLoop(const Surroundings& around, const std::vector<const Statement*>& body, std::string loop,
            bool is_innermost)
      : around_(around),
        costs_(around.machine.costs()),
        body_(body),
        loop_(std::move(loop)),
        operations_(body),
        chains_(is_innermost ? chains_of(around, body, loop_) : Chains{0, false}),
        has_vectors_(chains_.allow_vectors) {
    for (const Statement* statement : body) {
      const Expr test = skip_test(*statement);
      skips_whole_ =
          skips_whole_ && test && !contains(operations_.loops_of(*statement, test), loop_);
    }
    for (const Statement* statement : body) add(*statement);
    scalar_.arithmetic += 1.5 * costs_.operation;
  }

  // True where gcc and clang both vectorize it.
  bool has_sure_vectors() const { return has_vectors_ && !is_disputed_; }

  // What each iteration takes beyond the source's.
  double surcharge() const { return has_vectors_ ? counting_ : 0; }

  // One iteration in scalar code, apart from any chain.
  Amounts each() const {
    const Amounts& density = around_.density;
    return scalar_.cycles(kScalarFriction) +
           min(density, 1 - density) * (branches_ * costs_.misprediction / 4);
  }

  Amounts cycles(const Amounts& trips) const {
    const Amounts& density = around_.density;
    const Amounts each = this->each();
    const auto scalar = [&](const Amounts& count) {
      return max(count * each, count * chains_.latency - kOverlap);
    };
    Amounts all = scalar(trips);
    if (has_vectors_) {
      // What is left after whole vectors runs in half ones, and then one by one.
      const double lanes = around_.machine.facts->compiler_vector_bytes / 2.0 / narrowest_;
      const Amounts together = floor_div(trips, lanes) * lanes;
      const Amounts step = max(vector_.cycles(kVectorFriction) * (is_disputed_ ? kDoubt : 1),
                               chains_.latency / (2 * lanes));
      all = min(all, together * step + scalar(trips - together) + 3);
    }
    return (skips_whole_ ? density * all : all) + 2;
  }

 private:
  // How often one iteration computes what varies along `loops`.
  double copies(const Statement& statement, const Names& loops) const {
    double count = 1;
    for (const std::string& loop : loops) {
      if (position_of(statement.loops, loop) > position_of(statement.loops, loop_))
        count *= static_cast<double>(constant_trips(statement, loop));
    }
    return count;
  }

  // The value with the temporaries of this iteration in place, whose ranges a compiler follows.
  Expr forwarded(const Statement& statement) {
    constexpr size_t kMostNodes = 48;
    const Expr value = statement.value->size > kMostNodes
                           ? statement.value
                           : expr::rewrite(statement.value, [&](const Expr& node) {
                               const auto found = temporaries_.find(node->access.text());
                               return found == temporaries_.end() ? nullptr : found->second;
                             });
    const Access& target = statement.target;
    temporaries_.erase(target.text());
    if ((target.subscripts.empty() || contains(around_.locals, target.tensor)) &&
        statement.loops.back() == loop_ && !expr::loads(value).empty() && value->size <= kMostNodes)
      temporaries_[target.text()] = value;
    return value;
  }

  void add(const Statement& statement) {
    const bool skips = skip_test(statement) && !skips_whole_;
    const Amounts taken = skips ? around_.density : 1;
    if (skips) {
      branches_ = 1;
      const int bytes = around_.kernel.tensors.at(statement.target.tensor).type.bytes();
      if (bytes < around_.machine.facts->least_masked_bytes) has_vectors_ = false;
    }
    for (const Operation& own : operations_.of(statement, narrowed(forwarded(statement)))) {
      if (!contains(own.loops, loop_)) continue;
      const double count = copies(statement, own.loops);
      const bool is_call = is_library_call(around_, own.node);
      const Amounts share = is_call && !skips_whole_ ? around_.density : taken;
      const Amounts times = own.is_conditional ? share * count : count;
      if (own.node->kind == ExprKind::Load) {
        add_access(statement, own.node->access, false, times, count);
        continue;
      }
      add_operation(own, times, count);
    }
    if (!around_.compiler_fuses &&
        std::ranges::any_of(expr::nodes(statement.value), acts_as_product))
      has_vectors_ = false;
    const double stores = copies(statement, without(statement.loops, statement.ignored_loops()));
    add_access(statement, statement.target, true, taken * stores, stores);
  }

  // A branch runs it `times`, and vector code `count` times.
  void add_operation(const Operation& own, const Amounts& times, double count) {
    scalar_.add(scalar_cost(around_, own.node), times);
    const bool only_resizes = own.node->kind == ExprKind::Cast &&
                              own.node->type.is_float() == own.node->operands[0]->type.is_float();
    const bool counts = own.node->kind == ExprKind::IndexValue;
    if (counts)
      vector_.arithmetic +=
          count * own.bytes / around_.machine.vector_bytes * costs_.vector_operation;
    if (!only_resizes && !counts) vector_.add(vector_cost(around_, own.node, 1, own.bytes), count);
    vector_.arithmetic +=
        count * own.converted_bytes / around_.machine.vector_bytes * costs_.widening;
    if (is_library_call(around_, own.node) || sets_errno(own.node)) has_vectors_ = false;
    // gcc keeps a branch around what could raise a flag.
    if (own.is_conditional && own.node->type.is_float() && own.node->kind != ExprKind::Select)
      is_disputed_ = true;
    if (around_.is_source) return;
    // Generated loops count in 64 bits, and note when each call sets errno.
    if (counts && own.bytes < 8)
      counting_ +=
          count * 8 / around_.machine.vector_bytes * (costs_.vector_operation + costs_.shuffle);
    if (!date_of(own.node).empty()) scalar_.calls += times * costs_.load;
  }

  void add_access(const Statement& statement, const Access& access, bool is_store,
                  const Amounts& times, double count) {
    if (!access.uses(loop_) || contains(around_.locals, access.tensor)) return;
    const Tensor& tensor = around_.kernel.tensors.at(access.tensor);
    const auto unit = is_store ? &Slots::stores : &Slots::loads;
    const double single = is_store ? costs_.store : costs_.load;
    scalar_.*unit += times * single;
    narrowest_ = std::min(narrowest_, tensor.type.bytes());
    for (const Index& subscript : access.subscripts) {
      if (!subscript.step(loop_).uses(loop_)) continue;
      // Clamped or wrapped.
      scalar_.arithmetic += times * (4 * costs_.operation);
      has_vectors_ = false;
    }
    const double share = count * tensor.type.bytes() / around_.machine.vector_bytes;
    const int64_t stride = stride_of(statement, tensor, access);
    if (std::abs(stride) > kMostInterleaved || (is_store && leaves_gaps(access, stride))) {
      vector_.*unit += count * single;
      vector_.arithmetic += count * costs_.shuffle;
      return;
    }
    // Few rows start at a multiple of a vector's size.
    const bool is_masked = is_store && branches_ > 0;
    vector_.*unit +=
        share * (is_masked ? 5 : 1.3) * (is_store ? costs_.vector_store : costs_.vector_load);
    if (stride != 1)
      vector_.arithmetic += share * costs_.shuffle *
                            (stride == -1 || stride == 2 ? 1.5
                                                         : std::abs(static_cast<double>(stride)) *
                                                               (tensor.type.bytes() < 4 ? 1.6 : 1));
  }

  // Compilers interleave stores only where those fill whole records.
  bool leaves_gaps(const Access& target, int64_t stride) const {
    return std::ranges::count_if(body_, [&](const Statement* own) {
             return own->target.tensor == target.tensor;
           }) < std::abs(stride);
  }

  // In elements, and 1 where the unrolled loops fill the gaps or the compiler tests for it.
  int64_t stride_of(const Statement& statement, const Tensor& tensor, const Access& access) const {
    if (changes_row(tensor, access, loop_)) return INT32_MAX;
    const auto step = step_of(around_.kernel, access, loop_).constant();
    if (!step) {
      const bool is_in_row = std::none_of(access.subscripts.begin(), access.subscripts.end() - 1,
                                          [&](const Index& own) { return own.uses(loop_); });
      // An increment that is given at run time makes rows of one element.
      return is_in_row || access.subscripts.back().constant() ? 1 : INT32_MAX;
    }
    const Names used =
        filtered(statement.loops, [&](const std::string& loop) { return access.uses(loop); });
    const auto filled = static_cast<int64_t>(copies(statement, used));
    return *step > 0 ? std::max<int64_t>(*step / filled, 1) : *step;
  }

  const Surroundings& around_;
  const Costs& costs_;
  const std::vector<const Statement*>& body_;
  std::string loop_;
  Operations operations_;
  std::map<std::string, Expr> temporaries_;
  Chains chains_;
  bool has_vectors_;
  bool is_disputed_ = false;
  bool skips_whole_ = true;
  double counting_ = 0;
  double branches_ = 0;
  int narrowest_ = 8;
  Slots scalar_;  // For one iteration, as is the next.
  Slots vector_;
};

// A compiler's vector loop is no slower than the code generator's for the same loop.
Amounts at_most_our_own(const Surroundings& around, const std::vector<Run>& runs,
                        const std::string& loop, const Amounts& cycles) {
  RegisterBlock registers{
      .vectorized = loop, .lanes = around.machine.vector_bytes, .is_loop = true};
  for (const Run& run : runs) {
    const Statement& statement = *run.statement;
    if (statement.loops.back() != loop) return cycles;
    registers.lanes = std::min(registers.lanes, around.machine.vector_bytes /
                                                    widest_along(narrowed(statement.value), loop));
  }
  return min(cycles, vector_cycles(around, registers, runs));
}

}  // namespace

std::string stepping_loop(const Statement& statement) {
  constexpr int64_t kMostTrips = 16;
  constexpr int64_t kMostCopies = 50;
  int64_t copies = 1;
  for (auto loop = statement.loops.rbegin(); loop != statement.loops.rend(); ++loop) {
    const int64_t trips = constant_trips(statement, *loop);
    copies *= std::min(trips, kMostCopies + 1);
    if (trips > kMostTrips || copies > kMostCopies) return *loop;
  }
  return statement.loops.empty() ? "" : statement.loops.front();
}

Amounts scalar_cycles(const Surroundings& around, const std::vector<const Statement*>& body,
                      const std::string& loop) {
  return InnerLoop(around, body, loop, false).each();
}

Amounts plain_cycles(const Surroundings& around, const std::vector<Run>& runs) {
  const Names stepping = mapped(runs, [](const Run& run) { return stepping_loop(*run.statement); });
  Amounts cycles;
  std::vector<bool> is_done(runs.size());
  for (size_t first = 0; first < runs.size(); ++first) {
    const Statement& statement = *runs[first].statement;
    const std::string& loop = stepping[first];
    if (loop.empty())
      cycles += around.machine.costs().operation * static_cast<double>(statement.value->size);
    if (is_done[first] || loop.empty()) continue;
    const size_t level = position_of(statement.loops, loop);
    std::vector<const Statement*> body;
    std::vector<Run> members;
    bool is_innermost = true;
    Amounts trips;
    Amounts starts;
    for (size_t other = 0; other < runs.size(); ++other) {
      if (shared_depth(statement, *runs[other].statement) <= level) continue;
      is_innermost = is_innermost && stepping[other] == loop;
      if (stepping[other] != loop) continue;
      is_done[other] = true;
      body.push_back(runs[other].statement);
      members.push_back(runs[other]);
      Amounts own = 1;
      for (size_t outer = 0; outer < level; ++outer)
        own *= runs[other].trips.at(statement.loops[outer]);
      starts = max(starts, own);
      trips = max(trips, runs[other].trips.at(loop));
    }
    const InnerLoop inner(around, body, loop, is_innermost);
    Amounts own = starts * inner.cycles(trips);
    if (inner.has_sure_vectors()) own = at_most_our_own(around, members, loop, own);
    cycles += own + starts * trips * inner.surcharge();
  }
  return cycles;
}

}  // namespace tilewright::plan
