#include "plan/temporaries.h"

namespace tilewright::plan {
namespace {

bool is_cheap(const Expr& value) {
  return std::ranges::none_of(expr::nodes(value), [](const Expr& node) {
    return node->kind == ExprKind::Call || node->name == "/" || node->name == "%";
  });
}

size_t count_parallel_loops(const Draft& draft) {
  size_t count = 0;
  for (const OpPtr& op : ops_in(draft.kernel().body)) count += parallel_loops(*op).size();
  return count;
}

}  // namespace

void free_temporaries(Draft& draft) {
  Names scalars;
  Names arrays;
  const std::vector<Statement> statements = statements_in(draft.kernel().body);
  const size_t depth = deepest(statements).loops.size();
  for (const Statement& statement : statements) {
    const Access& target = statement.target;
    if (statement.loops.empty() || target.uses(statement.loops.front())) continue;
    if (!target.subscripts.empty() && target.subscripts.size() + 1 >= depth) continue;
    add_once(target.subscripts.empty() ? scalars : arrays, target.tensor);
  }
  for (const std::string& scalar : scalars) {
    if (std::ranges::all_of(statements, [&](const Statement& statement) {
          return statement.target.tensor != scalar || statement.loops.size() == depth ||
                 is_cheap(statement.value);
        })) {
      draft.try_add("inline(" + scalar + ")");
    }
  }
  for (const std::string& scalar : scalars) {
    const Draft before = draft;
    // A copy for each instance of the deepest statement would take more memory than any input.
    if (draft.try_add("expand(" + scalar + ")") &&
        draft.kernel().tensors.at(draft.kernel().body.buffers.back().name).dimensions.size() >=
            depth) {
      draft = before;
    }
  }
  if (arrays.empty()) return;
  const Draft before = draft;
  for (const std::string& array : arrays) draft.try_add("expand(" + array + ")");
  if (count_parallel_loops(draft) <= count_parallel_loops(before)) draft = before;
}

}  // namespace tilewright::plan
