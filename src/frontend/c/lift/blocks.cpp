#include "frontend/c/lift/blocks.h"

#include "ir/analysis/errors.h"
#include "ir/ops/nest.h"

namespace tilewright::clang_c {
namespace {

// True for a temporary whose values stay within one iteration of `loop`.
bool is_private(const Nest& nest, const std::string& tensor, const std::string& loop) {
  const poly::Flow flow = poly::trace_values(nest.references(), tensor);
  for (const std::string& outer : nest.statements().front().loops) {
    if (poly::first_crossing(flow.from_last_write, outer)) return false;
    if (outer == loop) break;
  }
  return flow.incoming_readers.empty();
}

class Blocks {
 public:
  Blocks(const Loop& loop, Index size)
      : loop_(loop),
        start_(Index::variable(loop.name)),
        size_(std::move(size)),
        end_(loop.first + loop.trips.value_or(0)) {}

  // The statement without the loop over blocks, where `inner` runs through one block.
  std::optional<Statement> merged(Statement statement, const std::string& inner) {
    const Index point = Index::variable(inner);
    // It may count from the block's beginning.
    if (uses_start(statement)) statement = statement.substituted({{inner, point - start_}});
    if (uses_start(statement)) return std::nullopt;
    const isl::set has_points = at_most(1, size_);
    const isl::set domain = statement.domain.intersect(has_points);
    const isl::set points = poly::exists(domain.intersect(equal(start_, point)), {loop_.name});
    const isl::set in_block =
        inside(point, {start_, start_ + size_}).intersect(at_most(loop_.first, start_));
    const isl::set within = domain.intersect(less(point, end_));
    if (!within.is_equal(points.intersect(in_block))) return std::nullopt;
    overshoots_ = overshoots_ || !domain.is_subset(within);
    statement.domain = points.gist(has_points).coalesce();
    const auto level = static_cast<ptrdiff_t>(position_of(statement.loops, loop_.name));
    statement.loops.erase(statement.loops.begin() + level);
    statement.ranks.erase(statement.ranks.begin() + level + 1);
    return statement;
  }

  // A last block that is not cut short must end where the loop does.
  void require_whole(Kernel& kernel) const {
    if (overshoots_)
      require(kernel, 0 - mod(end_ - loop_.first, max(size_, 1)), "the last block is not whole");
  }

 private:
  bool uses_start(const Statement& statement) const {
    return statement.target.uses(loop_.name) || expr::uses(statement.value, loop_.name);
  }

  const Loop& loop_;
  Index start_;
  Index size_;
  Index end_;
  bool overshoots_ = false;
};

}  // namespace

MergedLoop merge_blocks(Kernel& kernel, const Loop& loop, std::span<Statement> statements) {
  const Statement first = statements.front();
  const size_t level = position_of(first.loops, loop.name);
  for (size_t inner = level + 1; inner < shared_depth(first, statements.back()); ++inner) {
    Blocks blocks(loop, loop.block.value_or(1));
    std::vector<Statement> merged;
    for (const Statement& statement : statements) {
      if (const auto own = blocks.merged(statement, first.loops[inner])) merged.push_back(*own);
    }
    if (merged.size() < statements.size()) continue;
    std::ranges::copy(merged, statements.begin());
    blocks.require_whole(kernel);
    return {first.loops[inner],
            {first.loops.begin(), first.loops.begin() + static_cast<ptrdiff_t>(level)},
            mapped(statements, &Statement::name),
            first.location};
  }
  fail(
      "this loop steps through blocks of '{}', and no one loop inside it runs through a block; "
      "make that size a constant",
      loop.block.value_or(0).text());
}

void require_any_blocks(const Kernel& kernel, const MergedLoop& loop,
                        const std::vector<Statement>& statements) {
  const auto is_inside = [&](const Statement& own) { return contains(loop.statements, own.name); };
  const Nest nest({.statements = filtered(statements, is_inside)});
  const auto is_temporary = [&](const std::string& tensor) {
    return !contains(kernel.arguments, tensor) &&
           std::ranges::all_of(
               statements,
               [&](const Statement& own) { return is_inside(own) || !own.touches(tensor); }) &&
           is_private(nest, tensor, loop.name);
  };
  for (poly::Dependence dependence :
       nest.statements().empty() ? std::vector<poly::Dependence>{} : nest.dependences()) {
    for (const std::string& outer : loop.outer) {
      // Loops over blocks further out are gone.
      if (contains(dependence.source.loops, outer))
        dependence = poly::with_equal(dependence, outer);
    }
    if (!poly::with_decreasing(dependence, loop.name).pairs.is_empty() &&
        !is_temporary(dependence.source.tensor))
      fail_at(loop.location,
              "the result depends on the size of the blocks of '{}'; make that size a constant",
              loop.name);
  }
}

void require_no_dates(const std::vector<Statement>& statements) {
  for (const Statement& statement : statements) {
    if (std::ranges::any_of(expr::nodes(statement.value), [](const Expr& node) {
          return sets_errno(node) && !date_of(node).empty();
        }))
      fail_at(
          statement.location,
          "the errno that is left depends on the size of the blocks; make that size a constant");
  }
}

}  // namespace tilewright::clang_c
