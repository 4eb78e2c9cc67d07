// The work and the memory of a subject at given sizes.
#include <span>

#include "harness/sizes.h"
#include "ir/core/conditions.h"
#include "ir/kernel/call.h"

namespace tilewright::harness {
namespace {

double instances(const Statement& statement, const Sizes& sizes) {
  isl::set domain = statement.domain;
  for (const auto& [size, value] : sizes)
    domain = domain.intersect(equal(Index::variable(size), value));
  return poly::estimate_points(
      poly::to_tuples(domain, "instance", statement.loops).project_out_all_params());
}

// The source's loops also run where a test skips the statement. 0 where a loop has no bounds of its
// own.
double iterations(const Statement& statement, Sizes sizes) {
  const std::vector<Index> margins = margins_of(statement.domain).value_or(std::vector<Index>{});
  for (const std::string& loop : statement.loops) sizes[loop] = 0;
  double count = 1;
  for (const std::string& loop : statement.loops) {
    const Names others = without(statement.loops, {loop});
    const auto room = [&](int64_t step) {
      return mapped(filtered(margins,
                             [&](const Index& own) {
                               return own.step(loop) == step &&
                                      without(others, own.variables()) == others;
                             }),
                    [&](const Index& own) { return evaluate(own, sizes); });
    };
    const std::vector<int64_t> below = room(1);
    const std::vector<int64_t> above = room(-1);
    if (below.empty() || above.empty()) return 0;
    count *= static_cast<double>(
        std::max<int64_t>(std::ranges::min(below) + std::ranges::min(above) + 1, 1));
  }
  return count;
}

int operations_in(const Expr& value) {
  std::vector<Expr> distinct;
  for (const Expr& node : expr::nodes(value)) {
    // Tests of bounds, and the integers that they compare, are no arithmetic on data.
    if (as_test(node) || expr::is_logical(node) ||
        (!node->type.is_float() && expr::loads(node).empty()))
      continue;
    // Nor is the test for NaN in a maximum.
    if (node->name == "!=" && expr::same(node->operands[0], node->operands[1])) continue;
    const auto is_twin = [&](const Expr& other) { return expr::same(node, other); };
    const bool computes = node->kind == ExprKind::Binary || node->kind == ExprKind::Call;
    if (computes && std::ranges::none_of(distinct, is_twin)) distinct.push_back(node);
  }
  return static_cast<int>(distinct.size());
}

// Adds what the kernel's parts count for. A loop's middle iteration stands for all.
double with_parts(const Kernel& kernel, const Sizes& sizes,
                  double (*count)(const Kernel&, const Sizes&)) {
  double total = count(kernel, sizes);
  for (const OpPtr& op : ops_in(kernel.body)) {
    const CallOp* call = as_call(op);
    if (call == nullptr) continue;
    Sizes known = sizes;
    int64_t trips = 1;
    if (const auto& loop = call->loop()) {
      trips = evaluate(loop->range.extent(), sizes);
      known[loop->variable] = evaluate(loop->range.begin, sizes) + (trips / 2);
    }
    if (trips <= 0) continue;
    Sizes inner;
    for (size_t place = 0; place < call->arguments().size(); ++place) {
      const Parameter& parameter = call->part()->parameters[place];
      const std::string& argument = call->arguments()[place];
      if (parameter.is_integer())
        inner[parameter.name] = call->number(argument).value_or(known[argument]);
    }
    derive_sizes(*call->part(), inner);
    total += static_cast<double>(trips) * with_parts(*call->part(), inner, count);
  }
  return total;
}

}  // namespace

Footprint footprint_of(const Tensor& tensor, const std::vector<Range>& box, const Sizes& sizes) {
  if (std::ranges::any_of(box,
                          [&](const Range& range) { return evaluate(range.extent(), sizes) <= 0; }))
    return {};
  const int64_t first =
      std::min<int64_t>(evaluate(tensor.offset_of(mapped(box, &Range::begin)), sizes), 0);
  const Index last =
      tensor.offset_of(mapped(box, [](const Range& range) { return range.end - 1; }));
  return {first, std::max<int64_t>(evaluate(last, sizes) + 1 - first, 0)};
}

double SizeChooser::work(const Sizes& sizes) const {
  return with_parts(kernel_, sizes, [](const Kernel& kernel, const Sizes& own) {
    double total = 0;
    for (const Statement& statement : statements_in(kernel.body))
      total += std::max(instances(statement, own), iterations(statement, own));
    for (const OpPtr& op : ops_in(kernel.body)) {
      double points = nest_or_null(op) ? 0 : 1;
      const Volume volume = work_of(op).front();
      for (const Index& extent : volume) points *= static_cast<double>(evaluate(extent, own));
      total += points;
    }
    return total;
  });
}

double SizeChooser::operations(const Sizes& sizes) const {
  return with_parts(kernel_, sizes, [](const Kernel& kernel, const Sizes& own) {
    double total = 0;
    for (const Statement& statement : statements_in(kernel.body))
      total += instances(statement, own) * operations_in(statement.value);
    return total;
  });
}

Footprint SizeChooser::footprint(const std::string& argument, const Sizes& sizes) const {
  return footprint_of(kernel_.tensors.at(argument), boxes_.at(argument), sizes);
}

std::vector<Footprint> SizeChooser::table_rows(const std::string& argument,
                                               const Sizes& sizes) const {
  const std::span levels(boxes_.at(argument).data(), kernel_.tensors.at(argument).table_levels);
  return mapped(levels, [&](const Range& rows) {
    const int64_t first = std::min<int64_t>(evaluate(rows.begin, sizes), 0);
    return Footprint{first, std::max<int64_t>(evaluate(rows.end, sizes) - first, 0)};
  });
}

double SizeChooser::bytes(const std::string& argument, const Sizes& sizes) const {
  double total = static_cast<double>(footprint(argument, sizes).count) *
                 kernel_.tensors.at(argument).type.bytes();
  for (const Footprint& rows : table_rows(argument, sizes))
    total *= static_cast<double>(rows.count);
  return total;
}

double SizeChooser::bytes(const Sizes& sizes) const {
  double total = 0;
  for (const std::string& name : kernel_.arguments) total += bytes(name, sizes);
  return total;
}

}  // namespace tilewright::harness
