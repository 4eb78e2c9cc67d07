#include "plan/cost/chains.h"

#include "ir/analysis/reductions.h"
#include "ir/core/conditions.h"

namespace tilewright::plan {
namespace {

// A value from further back than this is ready in time, and a vector fits before it.
constexpr int64_t kFurthest = 7;

// How many iterations of `loop` ago `written` was the element that `read` is now.
std::optional<int64_t> distance(const Access& written, const Access& read, const std::string& loop,
                                const Names& inner) {
  if (written.tensor != read.tensor) return std::nullopt;
  int64_t iterations = 0;
  for (size_t level = 0; level < read.subscripts.size(); ++level) {
    const Index& subscript = written.subscripts[level];
    const auto apart = (subscript - read.subscripts[level]).constant();
    const bool is_unrolled =
        without(subscript.variables(), inner) != subscript.variables() ||
        without(read.subscripts[level].variables(), inner) != read.subscripts[level].variables();
    if (is_unrolled && !subscript.uses(loop)) continue;
    const int64_t step = subscript.step(loop).constant().value_or(0);
    if (!apart || (step == 0 ? *apart != 0 : *apart % step != 0)) return std::nullopt;
    if (step != 0) iterations = *apart / step;
  }
  return iterations >= 0 && iterations <= kFurthest ? std::optional(iterations) : std::nullopt;
}

class Simulation {
 public:
  Simulation(const Surroundings& around, const std::vector<const Statement*>& body,
             const std::string& loop)
      : around_(around), body_(body), loop_(loop) {
    for (const Statement* statement : body) {
      const Names& loops = statement->loops;
      append(inner_, Names(std::ranges::find(loops, loop) + 1, loops.end()));
    }
    for (size_t reader = 0; reader < body.size(); ++reader) {
      sources_.emplace_back();
      for (const Access& access : expr::loads(body[reader]->value)) add_source(reader, access);
    }
  }

  Chains run() {
    Chains chains{.allow_vectors = !overwrites_an_invariant()};
    bool has_any = false;
    for (size_t reader = 0; reader < body_.size(); ++reader) {
      for (const Source& source : sources_[reader]) {
        if (source.iterations == 0) continue;
        has_any = true;
        chains.allow_vectors = chains.allow_vectors && is_reduction(reader, source);
      }
    }
    if (!has_any) return chains;
    constexpr size_t kSteps = 4;
    for (size_t step = 0; step < 2 * kSteps; ++step) iterate();
    for (size_t index = 0; index < body_.size(); ++index) {
      chains.latency =
          std::max(chains.latency, (ready_.back()[index] - ready_[kSteps - 1][index]) / kSteps);
    }
    return chains;
  }

 private:
  // The statement whose value a load gives.
  struct Source {
    Access access;
    size_t writer;
    size_t iterations;
  };

  void add_source(size_t reader, const Access& access) {
    std::optional<Source> nearest;
    for (size_t writer = 0; writer < body_.size(); ++writer) {
      const Access& target = body_[writer]->target;
      auto iterations = distance(target, access, loop_, inner_);
      if (iterations == 0 && writer >= reader)
        iterations = target.uses(loop_) ? std::nullopt : std::optional(1);
      if (iterations && (!nearest || static_cast<size_t>(*iterations) <= nearest->iterations))
        nearest = {access, writer, static_cast<size_t>(*iterations)};
    }
    if (nearest) sources_[reader].push_back(*nearest);
  }

  // True where the loop passes over an element that all its iterations read.
  bool overwrites_an_invariant() const {
    return std::ranges::any_of(body_, [&](const Statement* own) {
      return std::ranges::any_of(expr::loads(own->value), [&](const Access& read) {
        const Access& target = own->target;
        if (read.tensor != target.tensor || read.uses(loop_) || !target.uses(loop_)) return false;
        isl::set meets = own->domain.intersect(own->part);
        for (size_t level = 0; level < read.subscripts.size(); ++level) {
          const Index apart = read.subscripts[level] - target.subscripts[level];
          if (is_affine(apart)) meets = meets.intersect(equal(apart, 0));
        }
        return !meets.is_empty();
      });
    });
  }

  bool is_reduction(size_t reader, const Source& source) const {
    Statement statement = *body_[reader];
    if (statement.target != source.access || statement.target.uses(loop_) ||
        (statement.value->type.is_float() &&
         !(around_.machine.has_fast_math && around_.compiler_fuses)))
      return false;
    if (!as_reduction(statement) && data_test(statement.value, statement.target))
      statement.value = statement.value->operands[1];
    return as_reduction(statement) && std::ranges::none_of(body_, [&](const Statement* other) {
             return other->target != source.access &&
                    contains(expr::loads(other->value), source.access);
           });
  }

  // When a value is ready. What no chain leads to is ready from the start.
  double ready(size_t reader, const Expr& node) const {
    double time = -1;
    for (const Expr& operand : node->operands) time = std::max(time, ready(reader, operand));
    if (node->kind != ExprKind::Load) return time < 0 ? time : time + latency_of(around_, node);
    const auto source = std::ranges::find(sources_[reader], node->access, &Source::access);
    if (source == sources_[reader].end()) return time;
    if (source->iterations >= ready_.size()) return 0;
    // What is loaded only under a test comes back through memory.
    const double forwarding = guard_of(node) && !node->access.subscripts.empty() ? 4 : 0;
    return ready_[ready_.size() - 1 - source->iterations][source->writer] + forwarding;
  }

  void iterate() {
    ready_.emplace_back(body_.size(), -1);
    for (size_t index = 0; index < body_.size(); ++index) {
      const Statement& statement = *body_[index];
      double time = ready(index, statement.value);
      // Each step of an unrolled sum waits for the one before.
      double terms = 1;
      for (const std::string& loop : statement.ignored_loops()) {
        if (contains(inner_, loop))
          terms *= static_cast<double>(statement.range(loop).extent().constant().value_or(1));
      }
      if (time >= 0 && statement.is_update())
        time += (terms - 1) * latency_of(around_, statement.value);
      ready_.back()[index] = time;
    }
  }

  const Surroundings& around_;
  const std::vector<const Statement*>& body_;
  const std::string& loop_;
  Names inner_;
  std::vector<std::vector<Source>> sources_;  // For each statement.
  std::vector<std::vector<double>> ready_;    // For each iteration and statement.
};

}  // namespace

Chains chains_of(const Surroundings& around, const std::vector<const Statement*>& body,
                 const std::string& loop) {
  return Simulation(around, body, loop).run();
}

}  // namespace tilewright::plan
