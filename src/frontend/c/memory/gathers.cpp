#include "frontend/c/memory/gathers.h"

#include "ir/analysis/inspections.h"
#include "ir/core/ranges.h"

namespace tilewright::clang_c {
namespace {

// A wider guess would often take in the next array on the heap.
constexpr double kMostGuessed = 1024;

struct Use {
  const Statement* statement;
  Expr gather;
};

size_t depth_of(const Expr& gather) {
  return filtered(expr::nodes(gather),
                  [](const Expr& node) { return node->kind == ExprKind::Gather; })
      .size();
}

// All of an array that is an object of its own.
std::optional<Range> declared_reach(Lifting& lifting, const Path& path, Type element) {
  const clang::ASTContext& context = lifting.syntax.context;
  if (!path.type->isConstantArrayType() || !path.type->isConstantSizeType() || path.is_indirect ||
      path.root->isWeak())
    return std::nullopt;
  const int64_t bytes = context.getTypeSizeInChars(path.type).getQuantity();
  lifting.static_assertions.assert_bytes(path.text, bytes);
  return Range{0, (bytes + element.bytes() - 1) / element.bytes()};
}

// What the types of its data allow.
std::optional<Range> typed_reach(const Use& use) {
  const Gather gather = Gather::of(use.gather);
  const ValueRange values = range_of(gather.data);
  const Statement& statement = *use.statement;
  const auto is_open = [&](const std::string& loop) {
    return gather.rest.uses(loop) && exit_of(statement, loop);
  };
  if (values.most - values.least >= kMostGuessed || !is_affine(gather.rest) ||
      std::ranges::any_of(statement.loops, is_open))
    return std::nullopt;
  const Range rest = bounds_of(gather.rest, statement.domain, statement.loops);
  return Range{rest.begin + static_cast<int64_t>(values.least),
               rest.end + static_cast<int64_t>(values.most)};
}

std::optional<Range> typed_reach(const std::vector<Use>& uses) {
  std::optional<Range> all;
  for (const Use& use : uses) {
    const std::optional<Range> own = typed_reach(use);
    if (!own) return std::nullopt;
    all = all ? hull(*all, *own) : *own;
  }
  return all;
}

void add_inspection(Kernel& kernel, DataSubscripts& data, const Use& use) {
  const Statement& statement = *use.statement;

  data.follow_variables(use.gather);
  if (!data.is_steady(use.gather, false)) {
    fail_at(statement.location, "which elements of '{}' are read depends on what the loops compute",
            Gather::of(use.gather).tensor());
  }
  const Inspection inspection = inspection_of(statement, use.gather);
  const auto is_same = [&](const Inspection& other) {
    return expr::same(other.gather, inspection.gather) &&
           other.domain.is_equal(inspection.domain) &&
           std::ranges::equal(other.loops, inspection.loops, [](const auto& one, const auto& own) {
             return one.name == own.name &&
                    (one.exit && own.exit ? expr::same(one.exit, own.exit) : one.exit == own.exit);
           });
  };
  if (std::ranges::none_of(kernel.inspections, is_same)) kernel.inspections.push_back(inspection);
}

}  // namespace

void bound_gathers(Lifting& lifting, const Tensors& tensors, DataSubscripts& data,
                   const std::vector<Statement>& statements) {
  Kernel& kernel = lifting.kernel();
  std::vector<Use> uses;
  for (const Statement& statement : statements) {
    for (const Expr& node : expr::nodes(statement.value)) {
      if (node->kind == ExprKind::Gather) uses.push_back({&statement, node});
    }
  }
  for (const auto& [name, tensor] : kernel.tensors) {
    if (!tensor.is_gathered) continue;
    const std::string& own = name;
    auto reach = declared_reach(lifting, *tensors.path_of(name), tensor.type);
    if (!reach)
      reach = typed_reach(
          filtered(uses, [&](const Use& use) { return Gather::of(use.gather).tensor() == own; }));
    kernel.touched[name] = reach ? std::vector{*reach} : std::vector<Range>{};
  }
  std::ranges::stable_sort(uses, {}, [](const Use& use) { return depth_of(use.gather); });
  for (const Use& use : uses) {
    if (kernel.touched.at(Gather::of(use.gather).tensor()).empty())
      add_inspection(kernel, data, use);
  }
  for (const Statement& statement :
       kernel.inspections.empty() ? std::vector<Statement>{} : statements) {
    if (kernel.tensors.at(statement.target.tensor).table_levels != 0)
      fail_at(statement.location,
              "it writes the rows of a table, and data picks what it reads; keep those rows in one "
              "block, as in 'a[i * n + j]'");
  }
}

void require_steering_inside(const std::vector<Statement>& statements) {
  const Statement& main = *std::ranges::max_element(
      statements, {}, [](const Statement& own) { return own.loops.size(); });
  const auto is_steered = [&](const std::string& loop) {
    return exit_of(main, loop) ||
           std::ranges::any_of(expr::nodes(main.value), [&](const Expr& node) {
             return (node->kind == ExprKind::Gather && expr::uses(Gather::of(node).data, loop)) ||
                    node->name == expr::kPick;
           });
  };
  const auto is_long = [&](const std::string& loop) {
    return main.range(loop).extent().constant().value_or(INT64_MAX) > 16;
  };
  const auto regular = std::find_if(main.loops.rbegin(), main.loops.rend(), is_steered);
  if (std::count_if(main.loops.rbegin(), regular, is_long) < 2) return;
  fail_at(std::ranges::find_if(statements, is_irregular)->location,
          "data steers this, and the regular nests inside gain more on their own");
}

}  // namespace tilewright::clang_c
