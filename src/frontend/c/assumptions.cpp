#include "frontend/c/assumptions.h"

#include "frontend/c/strides.h"
#include "support/error.h"

namespace tilewright::clang_c {
namespace {

void collect_certain_loads(const Expr& value, std::vector<Access>& loads) {
  if (value->kind == ExprKind::Load) loads.push_back(value->access);
  for (const Expr& operand : value->operands) {
    collect_certain_loads(operand, loads);
    if (value->kind == ExprKind::Select || expr::is_logical(value)) return;
  }
}

// The accesses that the source makes whatever the data is.
std::vector<Access> certain_accesses(const Statement& statement, const Names& conditional_stores) {
  std::vector<Access> certain;
  if (!contains(conditional_stores, statement.name)) certain.push_back(statement.target);
  collect_certain_loads(statement.value, certain);
  return certain;
}

bool is_touched_anyway(const Statement& statement, const Access& access,
                       const std::vector<Statement>& statements, const Names& conditional_stores) {
  if (contains(certain_accesses(statement, conditional_stores), access)) return true;
  isl::set rest = statement.footprint(access);
  for (const Statement& other : statements) {
    for (const Access& certain : certain_accesses(other, conditional_stores)) {
      if (certain.tensor == access.tensor) rest = rest.subtract(other.footprint(certain));
    }
  }
  return rest.is_empty();
}

// A buffer has as many rows as the statements touch.
void size_buffer(Tensor& buffer, const std::vector<Statement>& statements) {
  const std::vector<Range> box = touched_box(statements, buffer);
  if (!box.empty()) buffer.dimensions[0] = {box[0].begin, max(box[0].extent(), 0)};
}

}  // namespace

Range values_of(Type type) {
  const bool is_signed = type.kind == Type::Kind::Signed;
  const int64_t end = int64_t{1} << std::min(is_signed ? type.bits - 1 : type.bits, 61);
  return {is_signed ? -end : 0, end};
}

void Assumptions::exclude(const isl::set& where, const Names& loops) {
  kernel_.assumptions = kernel_.assumptions.subtract(poly::exists(where, loops)).coalesce();
}

void Assumptions::exclude(const Hazards& hazards, const isl::set& domain, const Names& loops) {
  if (domain.is_empty()) return;
  exclude(hazards.where.intersect(domain), loops);
  for (const Hazards::Polynomial& polynomial : hazards.polynomials)
    require_within(polynomial, domain, loops);
}

// With strides that are not negative, a flat subscript is extreme at the corners of its box.
void Assumptions::require_within(const Hazards::Polynomial& polynomial, const isl::set& domain,
                                 const Names& loops) {
  Strides strides;
  strides.observe(polynomial.value, loops);
  const auto extents = strides.extents();
  const std::vector<Index> parts = strides.split(polynomial.value);
  Index least;
  Index greatest;
  for (size_t level = 0; level < parts.size(); ++level) {
    const Index part = with_derived_sizes(kernel_, parts[level]);
    if (!extents || !is_affine(part)) fail("'{}' is not affine", polynomial.value.text());
    const Index extent = level == 0 ? 0 : (*extents)[level - 1];
    const Range range = bounds_of(part, domain, loops);
    least = least * extent + range.begin;
    greatest = greatest * extent + range.end - 1;
    exclude(less(with_derived_sizes(kernel_, extent), 0).intersect(domain), loops);
  }
  const isl::set fits =
      at_most(polynomial.limits.begin, with_derived_sizes(kernel_, least))
          .intersect(less(with_derived_sizes(kernel_, greatest), polynomial.limits.end));
  exclude(domain.subtract(fits), loops);
}

void Assumptions::recover_dimensions(std::vector<Statement>& statements, Tensor& tensor) {
  if (tensor.dimensions.empty()) return;
  Strides strides;
  for (const Statement& statement : statements) {
    for (const Access& access : statement.accesses()) {
      if (access.tensor == tensor.name && tensor.dimensions.size() == 1) {
        strides.observe(access.subscripts[0], statement.loops);
      }
    }
  }
  const std::vector<Index> extents = strides.extents().value_or(std::vector<Index>{});
  for (const Index& extent : extents) {
    tensor.dimensions.push_back({0, with_derived_sizes(kernel_, extent)});
    // The test for overlap takes the first and the last element from the corners.
    exclude(less(tensor.dimensions.back().extent, 0), {});
    add_once(flat_, tensor.name);
  }
  for (Statement& statement : statements) {
    const auto recovered = [&](Access access) {
      if (access.tensor != tensor.name) return access;
      const std::string written = access.text();
      if (!extents.empty()) access.subscripts = strides.split(access.subscripts[0]);
      for (Index& subscript : access.subscripts) {
        subscript = with_derived_sizes(kernel_, subscript);
        if (!is_affine(subscript)) {
          fail_at(statement.location, "{} is neither affine nor a row-major subscript", written);
        }
      }
      return access;
    };
    statement.target = recovered(statement.target);
    statement.value = expr::rewrite(statement.value, [&](const Expr& node) {
      return node->access.tensor == tensor.name ? expr::load(node->type, recovered(node->access))
                                                : nullptr;
    });
  }
}

// Subscripts that stay in their rows name the same element only where they are equal.
void Assumptions::require_rows(const Statement& statement, const Access& access) {
  exclude(leaves_row(kernel_, statement, access), statement.loops);
}

void Assumptions::require_declared(const Statement& statement, const Access& access,
                                   const std::optional<Index>& rows) {
  if (rows) {
    require_rows(statement, access);
    const Tensor& tensor = kernel_.tensors.at(access.tensor);
    const Range declared{0, *rows};
    if (contains(flat_, tensor.name)) {
      require_within({tensor.offset_of(access.subscripts), declared}, statement.domain,
                     statement.loops);
    } else {
      exclude(statement.domain.subtract(inside(access.subscripts[0], declared)), statement.loops);
    }
  }
  if (!rows || kernel_.assumptions.is_disjoint(statement.domain)) {
    fail_at(statement.location,
            "{} is accessed only under a condition, and may lie outside its array otherwise; "
            "declare the array with its extents, or read the element before the condition",
            access.text());
  }
}

void Assumptions::complete(std::vector<Statement>& statements, const Names& conditional_stores,
                           const DeclaredRows& declared_rows) {
  for (auto& [name, tensor] : kernel_.tensors) recover_dimensions(statements, tensor);
  for (const std::string& buffer : kernel_.body.buffer_names())
    size_buffer(kernel_.tensors.at(buffer), statements);
  const Names written = mapped(statements, [](const Statement& own) { return own.target.tensor; });
  for (const Statement& statement : statements) {
    for (const Access& access : statement.accesses()) {
      if (access.subscripts.empty()) continue;
      const bool is_buffer = contains(kernel_.body.buffer_names(), access.tensor);
      if (is_buffer || contains(written, access.tensor)) require_rows(statement, access);
      // Vector code and packing make a conditional access regardless of its condition.
      if (!is_buffer && !is_touched_anyway(statement, access, statements, conditional_stores)) {
        require_declared(statement, access, declared_rows(access.tensor));
      }
    }
    if (kernel_.assumptions.is_disjoint(statement.domain)) {
      fail_at(statement.location,
              "wherever this statement runs, a bound or subscript wraps around, divides a "
              "negative number or leaves its row");
    }
  }
}

void Assumptions::simplify(const std::map<std::string, Range>& limits) {
  isl::set known = poly::always();
  for (const std::string& size : kernel_.sizes) {
    const Index value = Index::variable(size);
    known = known.intersect(inside(value, {-kLargestSize, kLargestSize + 1}));
    if (limits.contains(size)) known = known.intersect(inside(value, limits.at(size)));
  }
  kernel_.assumptions = kernel_.assumptions.intersect(known).coalesce().gist(known).coalesce();
  // A stricter test is as safe, and much shorter once it stops excusing loops that do not run.
  isl::set busy = known;
  for (const Statement& statement : statements_in(kernel_.body)) {
    const isl::set narrower = busy.intersect(poly::exists(statement.domain, statement.loops));
    if (!narrower.is_disjoint(kernel_.assumptions)) busy = narrower.coalesce();
  }
  const isl::set shorter = kernel_.assumptions.intersect(busy).coalesce().gist(busy);
  if (shorter.intersect(known).is_subset(kernel_.assumptions)) kernel_.assumptions = shorter;
}

}  // namespace tilewright::clang_c
