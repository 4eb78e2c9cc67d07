#include "frontend/c/lift/stores.h"

#include "frontend/c/lift/definitions.h"

namespace tilewright::clang_c {
namespace {

constexpr size_t kMaxStatements = 256;

}  // namespace

Statement Stores::next(const Access& target, Expr value, clang::SourceLocation at) {
  const Reach& reach = lifting_.reach;
  Statement statement{"",
                      lifting_.syntax.locate(at),
                      reach.loops,
                      position_,
                      reach.domain,
                      target,
                      std::move(value)};
  ++position_.back();
  return statement;
}

void Stores::add(const Access& target, Expr value, clang::SourceLocation at) {
  if (statements_.size() == kMaxStatements)
    lifting_.syntax.decline(at, "it holds more than {} statements; split the region",
                            kMaxStatements);
  const Reach& reach = lifting_.reach;
  if (reach.domain.is_empty()) return;
  if (reach.guard) value = expr::select(reach.guard, value, expr::load(value->type, target));
  Statement& statement = statements_.emplace_back(next(target, value, at));
  statement.name = name_statement(lifting_.kernel().names, target.tensor);
  statement.stores_conditionally = reach.guard != nullptr;
}

Stores::Gap Stores::leave_gap(clang::SourceLocation at) {
  Gap gap{statements_.size(), next({}, nullptr, at)};
  position_.back() += kMaxStatements;
  return gap;
}

void Stores::fill(Gap& gap, const Access& target, Expr value) {
  Statement statement = gap.next;
  ++gap.next.ranks.back();
  statement.name = name_statement(lifting_.kernel().names, target.tensor);
  statement.target = target;
  const Expr guard = lifting_.reach.guard;
  statement.value =
      guard ? expr::select(guard, value, expr::load(value->type, target)) : std::move(value);
  statement.stores_conditionally = guard != nullptr;
  statements_.insert(statements_.begin() + static_cast<ptrdiff_t>(gap.index++), statement);
}

Expr Stores::take_back(const Access& target) {
  if (statements_.empty()) return nullptr;
  const Statement& last = statements_.back();
  std::vector<int> after = last.ranks;
  ++after.back();
  if (last.target != target || after != position_ || lifting_.reach.guard ||
      !expr::loads(last.value).empty() || !last.domain.is_equal(lifting_.reach.domain)) {
    return nullptr;
  }
  Expr value = last.value;
  statements_.pop_back();
  return value;
}

void Stores::settle() {
  assumptions_.exclude(indices_.take_violations(), lifting_.reach.loops);
  for (Hoist& hoist : lifting_.hoists)
    hoist.violations = hoist.violations.value_or(assumptions_.unsafe().size());
}

void Stores::in_loop(const std::string& name, const isl::set& domain,
                     const std::function<void()>& body) {
  Reach& reach = lifting_.reach;
  if (std::ssize(reach.loops) == kMaxLoopDepth)
    fail("loops nest deeper than {}; split the region", kMaxLoopDepth);
  settle();
  const Scoped outside(reach);
  reach.loops.push_back(name);
  reach.domain = reach.domain.intersect(domain).coalesce();
  position_.push_back(0);
  if (!reach.domain.is_empty()) body();
  settle();
  position_.pop_back();
  ++position_.back();
}

void Stores::make_scalars(const std::string& array, Tensors& tensors) {
  const std::vector<Range> ranges = lifting_.kernel().tensors.at(array).ranges();
  for (const Statement& statement : statements_) {
    for (const Access& access : statement.accesses()) {
      for (size_t level = 0; access.tensor == array && level < access.subscripts.size(); ++level) {
        // Past the end of its row, an element has a second name.
        const auto at = access.subscripts[level].constant();
        if (!at || (level > 0 && (*at < 0 || *at >= ranges[level].end.offset()))) return;
      }
    }
  }
  std::map<std::string, Access> scalars;
  const auto replaced = [&](const Access& access) {
    if (access.tensor != array || access.subscripts.empty()) return access;
    if (!scalars.contains(access.text())) {
      std::string name = array;
      for (const Index& subscript : access.subscripts)
        name += fmt::format("_{}", std::abs(subscript.offset()));
      scalars[access.text()] = tensors.temporary(name, lifting_.kernel().tensors.at(array).type);
    }
    return scalars.at(access.text());
  };
  for (Statement& statement : statements_) {
    statement.target = replaced(statement.target);
    statement.value = expr::with_accesses(statement.value, replaced);
  }
}

void Stores::tidy(Tensors& tensors) {
  const Block& body = lifting_.kernel().body;
  for (const std::string& buffer : body.buffer_names()) make_scalars(buffer, tensors);
  for (const std::string& buffer : body.buffer_names()) {
    if (lifting_.kernel().tensors.at(buffer).dimensions.empty()) start_afresh(buffer, statements_);
  }
  for (size_t before = 0; before != statements_.size();) {
    before = statements_.size();
    const Names unread = filtered(body.buffer_names(), [&](const std::string& buffer) {
      return !contains(lifting_.assertions, buffer) &&
             std::ranges::none_of(statements_,
                                  [&](const Statement& own) { return own.reads(buffer); });
    });
    std::erase_if(statements_,
                  [&](const Statement& own) { return contains(unread, own.target.tensor); });
  }
}

}  // namespace tilewright::clang_c
