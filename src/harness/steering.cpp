#include "harness/steering.h"

#include "ir/core/intervals.h"
#include "ir/core/irregular.h"
#include "ir/core/ranges.h"
#include "ir/kernel/call.h"
#include "ir/ops/indexed.h"

namespace tilewright::harness {
namespace {

constexpr double kMostValues = 65536;

class Steering {
 public:
  Steering(Subject& subject, const Statement& statement)
      : subject_(subject), kernel_(subject.kernel), statement_(statement) {}

  void run() {
    for (const std::string& loop : statement_.loops) {
      loops_[loop] = statement_.range(loop);
      const auto exit = exit_of(statement_, loop);
      if (!exit || !exit->is_open) continue;
      if (!exit->trips()) fail("a loop in it may never end on random data");
      loops_[loop] = {0, max(values(exit->trips()).end - 1, 1)};
    }
    for (const Expr& node : expr::nodes(statement_.value)) {
      if (node->kind == ExprKind::Gather) add(Gather::of(node));
    }
    const auto count = Count::of(statement_);
    if (!count) return;
    const Range bins = loops_.at(statement_.loops.back());
    const ValueRange typed = range_of(count->bin);
    if (typed.least < static_cast<double>(bins.begin.offset()) ||
        typed.most >= static_cast<double>(bins.end.offset()))
      require_within(values(count->bin), bins);
  }

 private:
  void add(const Gather& gather) {
    const std::vector<Range>& known = subject_.untiled.touched.at(gather.tensor());
    const bool is_declared = subject_.surroundings.rows.contains(gather.tensor());
    if (!known.empty() && !is_declared) return;
    const Range data = values(gather.data);
    const Range rest = values_of(gather.rest, loops_);
    const Range reach{data.begin + rest.begin, data.end + rest.end - 1};
    if (is_declared) return require_within(reach, known.front());
    std::vector<Range>& box = kernel_.touched.at(gather.tensor());
    box = {box.empty() ? reach : hull(box.front(), reach)};
  }

  void require_within(const Range& values, const Range& array) {
    if (!is_affine(values.begin) || !is_affine(values.end))
      fail("random subscripts may leave an array of a fixed size");
    kernel_.assumptions = kernel_.assumptions.intersect(at_most(array.begin, values.begin))
                              .intersect(at_most(values.end, array.end));
    if (kernel_.assumptions.is_empty())
      fail("random subscripts may leave an array of a fixed size");
  }

  // Assumes that no size is negative.
  Range values(const Expr& node) {
    const auto operand = [&](size_t side) { return values(node->operands[side]); };
    if (node->kind == ExprKind::IndexValue) return values_of(node->index, loops_);
    if (node->kind == ExprKind::Select) return hull(operand(1), operand(2));
    if (node->kind == ExprKind::Cast && !node->operands[0]->type.is_float() &&
        node->type.bits >= kInt.bits)
      return operand(0);
    if (node->kind == ExprKind::Scalar) {
      add_once(kernel_.sizes, node->name);
      kernel_.assumptions = kernel_.assumptions.intersect(at_most(0, Index::variable(node->name)));
      return {Index::variable(node->name), Index::variable(node->name) + 1};
    }
    const Expr load = node->kind == ExprKind::Gather ? Gather::of(node).array : node;
    if (load->kind == ExprKind::Load && contains(kernel_.arguments, load->access.tensor) &&
        !writes_to(kernel_.body, load->access.tensor)) {
      add_once(subject_.steering, load->access.tensor);
      return {0, kSteeringLimit};
    }
    if (node->kind == ExprKind::Binary && contains(Names{"+", "-", "*"}, node->name)) {
      const Range left = operand(0);
      const Range right = operand(1);
      if (node->name == "+") return {left.begin + right.begin, left.end + right.end - 1};
      if (node->name == "-") return {left.begin - right.end + 1, left.end - right.begin};
      const std::array corners = {left.begin * right.begin, left.begin * (right.end - 1),
                                  (left.end - 1) * right.begin, (left.end - 1) * (right.end - 1)};
      return {min(min(corners[0], corners[1]), min(corners[2], corners[3])),
              max(max(corners[0], corners[1]), max(corners[2], corners[3])) + 1};
    }
    const ValueRange typed = range_of(node);
    if (typed.most - typed.least > kMostValues)
      fail("a subscript that is computed from random data may lead anywhere");
    return {static_cast<int64_t>(typed.least), static_cast<int64_t>(typed.most) + 1};
  }

  Subject& subject_;
  Kernel& kernel_;
  const Statement& statement_;
  Intervals loops_;
};

// The tensor whose elements a gather has copied to this one, or else this one.
std::string source_of(const Kernel& kernel, const std::string& tensor) {
  for (const OpPtr& op : ops_in(kernel.body)) {
    const auto* gather = dynamic_cast<const Indexed*>(op.get());
    if (gather != nullptr && gather->parts().defines_all && gather->name() == tensor)
      return gather->parts().assignment.value->access.tensor;
  }
  return tensor;
}

}  // namespace

void limit_steering(Subject& subject) {
  try {
    for (const Statement& statement : filtered(statements_in(subject.kernel.body), is_irregular))
      Steering(subject, statement).run();
  } catch (const Error& obstacle) {
    subject.surroundings.obstacle = obstacle.what();
  }
  for (auto& [name, tensor] : subject.kernel.tensors) {
    if (tensor.is_gathered) tensor.dimensions.resize(1);
  }
}

std::map<std::string, int64_t> index_limits(const Subject& subject, const Sizes& sizes) {
  std::map<std::string, int64_t> limits;
  for (const std::string& name : subject.steering) limits[name] = kSteeringLimit;
  const auto limit = [&](const std::string& name, int64_t extent) {
    int64_t& known = limits.try_emplace(name, INT64_MAX).first->second;
    known = std::min(known, std::max<int64_t>(extent, 1));
  };
  for (const Kernel* kernel : with_all_parts(subject.untiled)) {
    for (const OpPtr& op : ops_in(kernel->body)) {
      const auto* indexed = dynamic_cast<const Indexed*>(op.get());
      for (const Indexed::Pick& pick :
           indexed != nullptr ? indexed->parts().picks : std::vector<Indexed::Pick>{}) {
        const int64_t extent =
            pick.extent.substitute({sizes.begin(), sizes.end()}).constant().value_or(1);
        for (const Expr& node : expr::nodes(pick.value)) {
          if (node->type.is_float()) continue;
          if (node->kind == ExprKind::Scalar) limit(node->name, extent);
          if (node->kind == ExprKind::Load) limit(source_of(*kernel, node->access.tensor), extent);
        }
      }
    }
  }
  return limits;
}

}  // namespace tilewright::harness
