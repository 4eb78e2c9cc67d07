#include "frontend/c/memory/speculation.h"

#include "ir/core/conditions.h"

namespace tilewright::clang_c {

Speculation::Speculation(Kernel& kernel, Assumptions& assumptions,
                         const std::map<std::string, Layout>& layouts, Declared declared,
                         std::vector<Statement>& statements)
    : kernel_(kernel),
      assumptions_(assumptions),
      layouts_(layouts),
      declared_(std::move(declared)),
      statements_(statements) {
  for (const Statement& statement : statements) {
    std::vector<Expr> values = {statement.value};
    if (statement.stores_conditionally) {
      values = {statement.value->operands[0], statement.value->operands[1]};
    } else {
      certain_.push_back({statement.target, statement.domain, statement.loops, true});
    }
    for (const Expr& value : values) {
      for (const Expr& node : expr::nodes(value)) {
        const Expr guard = guard_of(node);
        if (node->kind != ExprKind::Load || node->access.subscripts.empty() ||
            (guard && !has_only_tests(guard)))
          continue;
        certain_.push_back(
            {node->access,
             guard ? statement.domain.intersect(where_possible(guard)) : statement.domain,
             statement.loops});
      }
    }
  }
}

isl::set Speculation::certain_elements(const std::string& tensor, size_t levels,
                                       bool only_written) const {
  isl::set elements = Statement::elements({tensor, std::vector<Index>(levels)}, poly::never());
  for (auto [access, instances, loops, writes] : certain_) {
    if (access.tensor != tensor || (only_written && !writes)) continue;
    access.subscripts.resize(levels);
    elements = elements.unite(poly::exists(Statement::elements(access, instances), loops));
  }
  return elements.coalesce();
}

bool Speculation::is_touched(const Access& access, const isl::set& instances, const Names& loops,
                             bool only_written) const {
  return poly::exists(Statement::elements(access, instances), loops)
      .is_subset(certain_elements(access.tensor, access.subscripts.size(), only_written));
}

bool Speculation::is_declared(const Access& access, const isl::set& instances, const Names& loops) {
  const Tensor& tensor = kernel_.tensors.at(access.tensor);
  const std::optional<Index> rows = tensor.table_levels == 0 && !tensor.is_strided()
                                        ? declared_.rows(access.tensor)
                                        : std::nullopt;
  if (!rows) return false;
  Violations outside;
  for (size_t level = 1; level < access.subscripts.size(); ++level) {
    outside.where = outside.where.unite(
        instances.subtract(inside(access.subscripts[level], {0, tensor.dimensions[level].extent})));
  }
  const Index row = layouts_.at(access.tensor).flat_subscript(access);
  if (is_affine(row)) {
    outside.where = outside.where.unite(instances.subtract(inside(row, {0, *rows})));
  } else {
    outside.polynomials.push_back({row, {0, *rows}, instances});
  }
  return assumptions_.try_exclude(outside, instances, loops);
}

// A buffer is made as large as its accesses need.
bool Speculation::is_harmless(const Access& access) const {
  return access.subscripts.empty() || !contains(kernel_.arguments, access.tensor);
}

Expr Speculation::with_fewer_guards(const Statement& statement, const Expr& value) {
  return expr::rewrite(value, [&](const Expr& node) -> Expr {
    const Expr guard = guard_of(node);
    if (!guard) return nullptr;
    const Access& access = node->access;
    if (access.subscripts.empty() || is_touched(access, statement.domain, statement.loops, false))
      return expr::with_operands(node, {});
    Expr tests;
    for (const Expr& part : filtered(conjuncts(guard), has_only_tests))
      tests = conjunction(tests, part);
    const isl::set instances =
        tests ? statement.domain.intersect(where_possible(tests)) : statement.domain;
    if (has_only_tests(guard) || is_harmless(access) ||
        is_touched(access, instances, statement.loops, false) ||
        is_declared(access, instances, statement.loops)) {
      return expr::with_operands(node, tests ? std::vector{tests} : std::vector<Expr>{});
    }
    return expr::with_operands(node, {with_fewer_guards(statement, guard)});
  });
}

void Speculation::drop_guards() {
  for (Statement& statement : statements_) {
    statement.value = with_fewer_guards(statement, statement.value);
    if (!statement.stores_conditionally) continue;
    const Access& target = statement.target;
    // Another thread may own an element that the source never stores.
    if (!contains(kernel_.arguments, target.tensor) ||
        (target.subscripts.empty() && declared_.is_private(target.tensor)) ||
        is_touched(target, statement.domain, statement.loops, true)) {
      statement.stores_conditionally = false;
    } else if (!statement.ignored_loops().empty()) {
      statement.may_read_target = is_harmless(target) ||
                                  is_touched(target, statement.domain, statement.loops, false) ||
                                  is_declared(target, statement.domain, statement.loops);
    }
  }
}

void Speculation::require_readable_table(const Tensor& table) {
  const std::vector<Range>& box = kernel_.touched.at(table.name);
  Access slot{table.name, {}};
  Names counters;
  isl::set is_read = poly::always();
  for (size_t level = 0; level < table.table_levels; ++level) {
    counters.push_back(fmt::format("#slot{}", level));
    slot.subscripts.push_back(Index::variable(counters.back()));
    is_read = is_read.intersect(inside(slot.subscripts.back(), box[level]));
    assumptions_.exclude(at_most(box[level].end, box[level].begin), {});
  }
  // What lies between two elements of an array is part of it.
  if (table.table_levels == 1)
    is_read =
        equal(slot.subscripts[0], box[0].begin).unite(equal(slot.subscripts[0], box[0].end - 1));
  const isl::set unsafe = poly::exists(Statement::elements(slot, is_read), counters)
                              .subtract(certain_elements(table.name, table.table_levels, false))
                              .params();
  const Statement& user = *std::ranges::find_if(
      statements_, [&](const Statement& own) { return own.touches(table.name); });
  if (!assumptions_.try_exclude({unsafe}, user.domain, {})) {
    fail_at(user.location,
            "the rows of '{}' are reached only for some data; keep them in one block, as in 'a[i * "
            "n + j]'",
            table.name);
  }
}

}  // namespace tilewright::clang_c
