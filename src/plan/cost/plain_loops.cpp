#include <ranges>

#include "ir/analysis/contraction.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/narrowing.h"
#include "ir/analysis/operands.h"
#include "ir/analysis/roundings.h"
#include "ir/core/affine.h"
#include "ir/core/borders.h"
#include "ir/core/conditions.h"
#include "ir/core/irregular.h"
#include "ir/core/math_functions.h"
#include "ir/core/ranges.h"
#include "plan/cost/chains.h"
#include "plan/cost/loop_costs.h"
#include "plan/cost/unrolling.h"

namespace tilewright::plan {
namespace {

using Compiler = Machine::Compiler;

constexpr double kScalarFriction = 0.5;
constexpr double kVectorFriction = 0.3;
// Where just one of gcc and clang vectorizes, vector code that matches that one's must win.
constexpr double kDoubt = 1.5;
// The same where a compiler may or may not peel the iterations in which a subscript is clamped.
constexpr double kPeelingDoubt = 2;
// The cycles of a chain that pass while the next run of its loop starts already.
constexpr double kOverlap = 60;
// In cycles: to start a loop, and one in vectors, which first tests what may overlap.
constexpr double kScalarStart = 2;
constexpr double kVectorStart = 3;
constexpr double kLearnedBranches = 4096;
// Compilers shuffle the members of records of up to this many.
constexpr int64_t kMostInterleaved = 8;

Expr with_shorter_arms(const Expr& value) {
  return expr::rewrite(value, [](const Expr& node) -> Expr {
    if (node->kind != ExprKind::Select || has_only_tests(node->operands[0])) return nullptr;
    const std::vector<Expr>& parts = node->operands;
    const Expr arm = with_shorter_arms(parts[parts[1]->size < parts[2]->size ? 1 : 2]);
    return expr::select(with_shorter_arms(parts[0]), arm, arm);
  });
}

// Data may do anything, and the short window of a sum may cross a border in any step. Other tests
// of the counters change seldom.
bool is_hard_to_guess(const Statement* statement) {
  const auto changes_often = [&](const Expr& node) {
    return node->kind == ExprKind::Select &&
           (statement->is_update() || !expr::loads(node->operands[0]).empty());
  };
  return !skip_test(*statement) &&
         std::ranges::any_of(expr::nodes(statement->value), changes_often);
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
        chains_(is_innermost ? chains_of(around, body, loop_) : Chains{0, false}) {
    if (!chains_.allow_vectors) stop_vectors();
    for (const Statement* statement : body) {
      const Expr test = row_test(*statement, loop_);
      skips_whole_ =
          skips_whole_ && test && !contains(operations_.loops_of(*statement, test), loop_);
    }
    for (const Statement* statement : body) add(*statement);
    scalar_.arithmetic += 1.5 * costs_.operation;
    if (has_arms_) shortest_ = shortest_path();
    if (around.is_source) add_overlap_tests();
    if (!around.machine.compiler_vectorizes && constant_trips(*body.front(), loop_) == INT32_MAX)
      stop_vectors();
  }

  bool has_vectors() const {
    return (has_gcc_vectors_ && !is_for(Compiler::Clang)) ||
           (has_clang_vectors_ && !is_for(Compiler::Gcc));
  }

  // What each iteration takes beyond the source's.
  double surcharge() const { return has_vectors() ? surcharge_ : 0; }

  // One iteration in scalar code, apart from any chain.
  Amounts each() const {
    const Amounts& density = around_.density;
    Amounts work = scalar_.cycles(kScalarFriction);
    if (shortest_) work = min(work, *shortest_ + density * (work - *shortest_));
    return max(work, 1 + branches_ * (1 - density)) +
           min(density, 1 - density) * (branches_ * costs_.misprediction / 4);
  }

  // `ours` is what an iteration takes in the code generator's vectors, if it has any.
  Amounts cycles(const Amounts& trips, const Amounts& starts,
                 const std::optional<Amounts>& ours) const {
    // A CPU learns the branches of a small call that is made again and again.
    const Amounts unlearned = clamp(trips * starts / kLearnedBranches - 1, 0, 1);
    const Amounts each =
        this->each() + unlearned * (is_for(Compiler::Gcc) && has_arms_ &&
                                            std::ranges::any_of(body_, is_hard_to_guess)
                                        ? costs_.misprediction / 3
                                        : 0);
    const auto scalar = [&](const Amounts& count) {
      return max(count * each, count * chains_.latency - kOverlap);
    };
    Amounts all = scalar(trips);
    if (has_vectors()) {
      // A row of constant length takes vectors of just that length.
      const double lanes = std::min(
          least_lanes(),
          static_cast<double>(std::max(constant_trips(*body_.front(), loop_), kShortestRow)));
      const Amounts together = floor_div(trips, lanes) * lanes;
      const Amounts step =
          max(vector_cycles(ours) * (is_disputed() ? kDoubt : 1), chains_.latency / (2 * lanes));
      const Amounts in_vectors = together * step + scalar(trips - together);
      // The rows of a block are written out, and follow each other without a gap.
      if (constant_trips(*body_.front(), loop_) <= 2 * kShortestRow &&
          loop_ == body_.front()->loops.back())
        return max(min(all, in_vectors), 1.5);
      all = min(all, in_vectors) + kVectorStart;
    }
    if (constant_trips(*body_.front(), loop_) != INT32_MAX) all = max(all - kVectorStart, all / 2);
    return (skips_whole_ ? around_.density * all : all) + kScalarStart;
  }

 private:
  bool is_for(Compiler compiler) const { return around_.machine.compiler == compiler; }

  Amounts vector_cycles(const std::optional<Amounts>& ours) const {
    const Amounts counted = vector_.cycles(kVectorFriction);
    return (ours ? min(counted, *ours) : counted) * (has_clamps_ ? kPeelingDoubt : 1);
  }

  void stop_vectors(Compiler compiler = Compiler::Any) {
    has_gcc_vectors_ = has_gcc_vectors_ && compiler == Compiler::Clang;
    has_clang_vectors_ = has_clang_vectors_ && compiler == Compiler::Gcc;
  }

  bool is_disputed() const {
    return is_for(Compiler::Any) && has_gcc_vectors_ != has_clang_vectors_;
  }

  // The fewest iterations that run in vectors. gcc ends a row with half a vector, and clang only
  // where a vector has many lanes. Else it takes up to four at a time, as its registers allow.
  double least_lanes() const {
    constexpr double kManyLanes = 16;
    constexpr double kFewOperations = 12;
    const double bytes = around_.machine.compiler_vector_bytes();
    // The source may load in each step what our copy keeps in registers, and so take fewer.
    const bool may_differ = !around_.is_source && has_invariant_loads_;
    if (is_for(Compiler::Gcc) || (is_for(Compiler::Any) && !may_differ))
      return bytes / 2 / narrowest_;
    const double lanes = bytes / widest_;
    if (lanes >= kManyLanes) return std::max(lanes / 2, 8.0);
    return lanes * (operation_count_ <= kFewOperations || may_differ ? 4 : 1);
  }

  // The cycles of an iteration in which each branch takes its shorter arm. A compiler moves the
  // temporaries that only the other arm needs into that arm.
  Amounts shortest_path() const {
    std::vector<Access> read;
    std::vector<Access> needed;
    Operations operations(body_);
    Slots slots{.arithmetic = 1.5 * costs_.operation};
    for (const Statement* own : std::views::reverse(body_)) {
      const auto is_in_register = [&](const Access& access) {
        return access.subscripts.empty() || contains(around_.locals, access.tensor);
      };
      const bool is_moved = is_in_register(own->target) && contains(read, own->target) &&
                            !contains(needed, own->target);
      append(read, expr::loads(own->value));
      if (is_moved) continue;
      const Expr value = with_shorter_arms(without_exits(own->value));
      std::erase(needed, own->target);
      append(needed, expr::loads(value));
      for (const Operation& part : operations.of(*own, value)) {
        if (!contains(part.loops, loop_) || part.node->kind == ExprKind::Select) continue;
        const double count = copies(*own, part.loops);
        if (part.node->kind != ExprKind::Load)
          slots.add(scalar_cost(around_, part.node), count);
        else if (!is_in_register(part.node->access))
          slots.loads += count * costs_.load;
      }
      if (!is_in_register(own->target)) slots.stores += costs_.store;
    }
    return slots.cycles(kScalarFriction);
  }

  // Clang tests whole arrays against each other, unless all their elements have one size. And where
  // OpenMP shares the variables, a stored byte might be part of one.
  void add_overlap_tests() {
    for (const Statement* own : body_) {
      const Tensor& tensor = around_.kernel.tensors.at(own->target.tensor);
      if (!own->target.uses(loop_)) continue;
      const bool reads_other_rows = std::ranges::any_of(
          expr::loads(own->value),
          [&](const Access& read) { return read.tensor == tensor.name && read != own->target; });
      if ((reads_other_rows && narrowest_ != widest_) ||
          (around_.kernel.needs_threads && tensor.type.bytes() == 1))
        stop_vectors(Compiler::Clang);
    }
  }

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
    // A compiler cannot test what such a read overlaps.
    if (around_.kernel.is_irregular && is_irregular(statement)) stop_vectors();
    const bool has_own_test =
        statement.stores_conditionally &&
        !(skips_whole_ && expr::same(row_test(statement, loop_), statement.value->operands[0]));
    const bool skips = skip_test(statement) && !skips_whole_;
    const Amounts taken = skips ? around_.density : 1;
    if (skips || (has_own_test && statement.target.uses(loop_) &&
                  !contains(around_.locals, statement.target.tensor))) {
      branches_ = 1;
      const int bytes = around_.kernel.tensors.at(statement.target.tensor).type.bytes();
      if (bytes < around_.machine.facts->least_masked_bytes) stop_vectors();
    }
    for (const Operation& own :
         operations_.of(statement, narrowed(without_exits(forwarded(statement))))) {
      if (!contains(own.loops, loop_)) {
        has_invariant_loads_ =
            has_invariant_loads_ || contains(around_.kernel.arguments, own.node->access.tensor);
        continue;
      }
      const double count = copies(statement, own.loops);
      if (own.node->kind != ExprKind::Cast) operation_count_ += count;
      const bool is_call = is_library_call(around_, own.node);
      const Amounts share = is_call && !skips_whole_ ? around_.density : taken;
      const Amounts times = own.is_conditional ? share * count : count;
      if (own.node->kind == ExprKind::Load) {
        // A compiler has no masked load of one element for all lanes.
        const Expr guard = guard_of(own.node);
        if (guard && !own.node->access.uses(loop_) && !skips_whole_) stop_vectors();
        // Nor does it make good masks of tests on our 64-bit counters, such as those of a pad.
        if (guard && !around_.compiler_fuses && has_only_tests(guard) && expr::uses(guard, loop_))
          stop_vectors();
        add_access(statement, own.node->access, false, times, count);
        continue;
      }
      add_operation(is_dot_product(statement, own) ? Operation{own.node, own.loops, 2} : own, times,
                    count);
    }
    if (!around_.compiler_fuses &&
        std::ranges::any_of(expr::nodes(statement.value), acts_as_product))
      stop_vectors();
    const double stores = copies(statement, without(statement.loops, statement.ignored_loops()));
    add_access(statement, statement.target, true, taken * stores, stores);
  }

  // One instruction multiplies pairs of 16-bit integers and adds their products.
  static bool is_dot_product(const Statement& statement, const Operation& own) {
    const auto is_narrow_product = [](const Expr& node) {
      return node->name == "*" && node->type == kInt &&
             std::ranges::all_of(node->operands, [](const Expr& factor) {
               return narrowest_type(range_of(factor)) == Type{Type::Kind::Signed, 16};
             });
    };
    const Expr& sum = statement.value;
    if (sum->name != "+" || !statement.is_update()) return false;
    const Expr& term = sum->operands[1];
    const bool only_drops_sign =
        term->kind == ExprKind::Cast && !term->type.is_float() && term->type.bits == kInt.bits;
    if (!is_narrow_product(only_drops_sign ? term->operands[0] : term)) return false;
    return own.node->kind == ExprKind::Cast || own.node->name == "+" || is_narrow_product(own.node);
  }

  // False where -ffast-math gives the source no cheaper vector code for it than ours.
  bool add_fast_math(const Operation& own, double count) {
    const double vectors = count * own.bytes / around_.machine.vector_bytes;
    // gcc finds the C library's functions on vectors.
    if (is_library_call(around_, own.node)) {
      vector_.add(scalar_cost(around_, own.node), vectors);
      stop_vectors(Compiler::Clang);
      return true;
    }
    // Both compilers refine an estimate, where we divide or take a root.
    if (own.node->type != kFloat || (own.node->name != "/" && own.node->name != "sqrt"))
      return false;
    vector_.arithmetic += vectors * 2 * costs_.vector_operation;
    return true;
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
    const bool has_fast_math = around_.machine.has_fast_math;
    if (has_fast_math && around_.is_source && add_fast_math(own, count)) return;
    if (!only_resizes && !counts) vector_.add(vector_cost(around_, own.node, 1, own.bytes), count);
    vector_.arithmetic +=
        count * own.converted_bytes / around_.machine.vector_bytes *
        (costs_.widening + (is_for(Compiler::Gcc) ? costs_.widening : costs_.shuffle)) / 2;
    if (is_library_call(around_, own.node) || sets_errno(own.node) ||
        is_complex_product(own.node->name))
      stop_vectors();
    // gcc tests even a square root of squares for errno, and branches around what could raise a
    // flag.
    if (own.node->name == "sqrt" && !has_fast_math) stop_vectors(Compiler::Gcc);
    if (own.is_conditional && !has_fast_math && !skips_whole_ && own.node->type.is_float() &&
        own.node->kind != ExprKind::Select && own.node->kind != ExprKind::Unary &&
        around_.machine.facts->least_masked_bytes > 1) {
      stop_vectors(Compiler::Gcc);
      if (branches_ == 0) has_arms_ = true;
    }
    if (around_.is_source) return;
    // Generated loops count in 64 bits, and note when each call sets errno.
    if (counts && !is_linear(own.node->index)) stop_vectors();
    if (counts && own.bytes < 8)
      surcharge_ +=
          count * 8 / around_.machine.vector_bytes * (costs_.vector_operation + costs_.shuffle);
    // As tw_double_again computes it.
    if (!is_for(Compiler::Clang) && widens_rounded_double(around_.kernel, own.node)) {
      const double cycles = (3 * costs_.vector_operation) + (2 * costs_.widening);
      surcharge_ += count * sizeof(double) / around_.machine.vector_bytes * cycles;
      scalar_.arithmetic += times * (4 * costs_.operation);
    }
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
    widest_ = std::max(widest_, tensor.type.bytes());
    for (const Index& subscript : access.subscripts) {
      if (!subscript.step(loop_).uses(loop_)) continue;
      // Clamped or wrapped.
      scalar_.arithmetic += times * (2 * costs_.operation);
      has_clamps_ = true;
      const Expr inside = interior_of(expr::load(tensor.type, access), {loop_}).value;
      if (!around_.is_source || !moves_evenly(inside, loop_)) stop_vectors();
    }
    const double share = count * tensor.type.bytes() / around_.machine.vector_bytes;
    const int64_t stride = stride_of(statement, tensor, access);
    if (is_store && std::abs(stride) <= kMostInterleaved && leaves_gaps(access, stride))
      stop_vectors();
    // Clang cannot tell that our 64-bit subscript in a row does not wrap, and reads lane by lane.
    if (!is_store && !around_.is_source && skips_fields(statement, access, stride))
      stop_vectors(Compiler::Clang);
    if (std::abs(stride) > kMostInterleaved) {
      // Each touches a line of its own.
      scalar_.*unit += times * single;
      vector_.*unit += count * 2 * single;
      vector_.arithmetic += count * costs_.shuffle;
      return;
    }
    // Few rows start at a multiple of a vector's size.
    const bool is_masked = is_store && branches_ > 0;
    vector_.*unit += share * (is_masked ? costs_.masked_store : 1.3) *
                     (is_store ? costs_.vector_store : costs_.vector_load);
    // The unrolled loops fill its records, in another pattern than those of other accesses.
    if (stride == 1 && step_of(around_.kernel, access, loop_).constant().value_or(1) > 1)
      vector_.arithmetic += share * costs_.shuffle * 2;
    if (stride != 1)
      vector_.arithmetic += share * costs_.shuffle *
                            (stride == -1 || stride == 2 ? 1.5
                                                         : std::abs(static_cast<double>(stride)) *
                                                               (tensor.type.bytes() < 4 ? 1.6 : 1));
  }

  // Compilers interleave stores only where those fill whole records.
  bool leaves_gaps(const Access& target, int64_t stride) const {
    const int64_t step = step_of(around_.kernel, target, loop_).constant().value_or(stride);
    double stores = 0;
    for (const Statement* own : body_) {
      if (own->target.tensor == target.tensor)
        stores += copies(*own, without(own->loops, own->ignored_loops()));
    }
    return stores < static_cast<double>(std::min(std::abs(step), kMostInterleaved));
  }

  bool skips_fields(const Statement& statement, const Access& read, int64_t stride) const {
    if (stride > kMostInterleaved || std::ranges::none_of(statement.loops, [&](const auto& loop) {
          return loop != loop_ && read.uses(loop);
        }))
      return false;
    std::set<std::string> fields;
    for (const Statement* own : body_) {
      for (const Access& other : expr::loads(own->value)) {
        if (other.tensor == read.tensor) fields.insert(other.text());
      }
    }
    return std::ssize(fields) < stride;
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
    return *step > 0 ? std::max<int64_t>(*step / std::max<int64_t>(filled, 1), 1) : *step;
  }

  const Surroundings& around_;
  const Costs& costs_;
  const std::vector<const Statement*>& body_;
  std::string loop_;
  Operations operations_;
  std::map<std::string, Expr> temporaries_;
  Chains chains_;
  bool has_gcc_vectors_ = true;
  bool has_clang_vectors_ = true;
  bool has_invariant_loads_ = false;
  bool has_clamps_ = false;
  bool skips_whole_ = true;
  double surcharge_ = 0;
  double operation_count_ = 0;
  double branches_ = 0;    // On a test that the density is known of.
  bool has_arms_ = false;  // gcc makes other branches too.
  int narrowest_ = 8;
  int widest_ = 1;
  Slots scalar_;  // For one iteration, as is the next.
  Slots vector_;
  std::optional<Amounts> shortest_;
};

}  // namespace

Amounts scalar_cycles(const Surroundings& around, const std::vector<const Statement*>& body,
                      const std::string& loop) {
  return InnerLoop(around, body, loop, false).each();
}

Amounts plain_cycles(const Surroundings& around, const Nest& nest, const std::vector<Run>& runs) {
  Amounts cycles;
  std::vector<bool> is_done(runs.size());
  for (size_t first = 0; first < runs.size(); ++first) {
    const Statement& statement = *runs[first].statement;
    const std::string& loop = runs[first].stepping_loop;
    if (loop.empty())
      cycles += around.machine.costs().operation * static_cast<double>(statement.value->size);
    if (is_done[first] || loop.empty()) continue;
    const size_t level = position_of(statement.loops, loop);
    std::vector<const Statement*> body;
    bool is_innermost = true;
    Amounts trips;
    Amounts starts;
    for (size_t other = 0; other < runs.size(); ++other) {
      if (shared_depth(statement, *runs[other].statement) <= level) continue;
      is_innermost = is_innermost && runs[other].stepping_loop == loop;
      if (runs[other].stepping_loop != loop) continue;
      is_done[other] = true;
      body.push_back(runs[other].statement);
      Amounts own = 1;
      for (size_t outer = 0; outer < level; ++outer)
        own *= runs[other].trips.at(statement.loops[outer]);
      starts = max(starts, own);
      trips = max(trips, runs[other].trips.at(loop));
    }
    const InnerLoop inner(around, body, loop, is_innermost);
    const auto ours =
        inner.has_vectors() ? iteration_cycles(around, nest, body, loop) : std::nullopt;
    cycles += starts * (inner.cycles(trips, starts, ours) + trips * inner.surcharge());
  }
  return cycles;
}

}  // namespace tilewright::plan
