#include "plan/strategies/temporaries.h"

#include "ir/analysis/locals.h"

namespace tilewright::plan {
namespace {

// A chain of temporaries doubles in size with each one that is read twice.
constexpr size_t kMostInlinedNodes = 64;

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

size_t depth_of(const Draft& draft) {
  return deepest(statements_in(draft.kernel().body)).loops.size();
}

// The scalars, or else the small arrays, that the iterations of an outermost loop all write.
Names temporaries(const Draft& draft, bool are_scalars) {
  const size_t depth = depth_of(draft);
  Names names;
  for (const Statement& statement : statements_in(draft.kernel().body)) {
    const Access& target = statement.target;
    if (!statement.loops.empty() && !statement.runs_once && !target.uses(statement.loops.front()) &&
        target.subscripts.empty() == are_scalars &&
        (are_scalars || target.subscripts.size() + 1 < depth)) {
      add_once(names, target.tensor);
    }
  }
  return names;
}

// True where one vector loop can run all statements, with their scalars in registers.
bool is_pointwise(const std::vector<Statement>& statements) {
  const Names loops = deepest(statements).loops;
  return std::ranges::all_of(statements, [&](const Statement& own) {
    return own.runs_once ||
           (own.loops == loops &&
            (own.target.subscripts.empty() ? !own.is_update() : own.ignored_loops().empty()));
  });
}

// Inlines each scalar that is never assigned a costly value, except in the deepest loops where at
// most `readers` statements would then compute it.
void inline_for(Draft& draft, size_t readers) {
  const size_t depth = depth_of(draft);
  for (const std::string& scalar : temporaries(draft, true)) {
    const std::vector<Statement> statements = statements_in(draft.kernel().body);
    const auto reads = [&](const Statement& statement) { return statement.reads(scalar); };
    const bool has_few_readers = filtered(statements, reads).size() <= readers;
    const auto is_worth_repeating = [&](const Expr& value) {
      return is_cheap(value) && (value->operands.empty() || !is_pointwise(statements));
    };
    if (std::ranges::all_of(statements, [&](const Statement& statement) {
          return statement.target.tensor != scalar ||
                 (expr::nodes(statement.value).size() <= kMostInlinedNodes &&
                  (is_worth_repeating(statement.value) ||
                   (statement.loops.size() == depth && has_few_readers)));
        })) {
      draft.try_add(step::Inline{scalar});
    }
  }
}

// The new buffers that have a dimension for each of the deepest loops.
Names expand(Draft& draft, const std::string& temporary) {
  const Names before = draft.kernel().body.buffer_names();
  draft.try_add(step::Expand{temporary});
  return filtered(without(draft.kernel().body.buffer_names(), before),
                  [&](const std::string& name) {
                    return draft.kernel().tensors.at(name).dimensions.size() >= depth_of(draft);
                  });
}

}  // namespace

Names scratch_arrays(const Draft& draft) {
  return temporaries(draft, false);
}

void inline_cheap_scalars(Draft& draft) {
  inline_for(draft, 1);
}

void expand_outer_scalars(Draft& draft) {
  for (const std::string& scalar : temporaries(draft, true)) {
    const Draft before = draft;
    if (!expand(draft, scalar).empty()) draft = before;
  }
}

void expand_arrays(Draft& draft, const Names& arrays) {
  if (arrays.empty()) return;
  const Draft before = draft;
  for (const std::string& array : arrays) expand(draft, array);
  if (count_parallel_loops(draft) <= count_parallel_loops(before)) draft = before;
}

Names expand_refilled_arrays(Draft& draft) {
  const Names before = draft.kernel().body.buffer_names();
  Names arrays;
  for (const Statement& own : statements_in(draft.kernel().body)) {
    const Access& target = own.target;
    const auto is_neighbour = [&](const Access& read) {
      return read.tensor == target.tensor && read != target;
    };
    if (!own.loops.empty() && own.loops.size() == depth_of(draft) && target.subscripts.size() > 1 &&
        own.ignored_loops() == Names{own.loops.front()} && !own.is_update() &&
        std::ranges::any_of(expr::loads(own.value), is_neighbour))
      add_once(arrays, target.tensor);
  }
  // One that passes values between two sweeps would need a whole matrix.
  const auto stays_in_a_sweep = [&](const std::string& buffer) {
    const std::vector<Statement> users =
        filtered(statements_in(draft.kernel().body),
                 [&](const Statement& own) { return own.touches(buffer); });
    return shared_depth(users.front(), users.back()) > 1;
  };
  for (const std::string& array : arrays) {
    const Draft without_it = draft;
    draft.try_add(step::Expand{array});
    if (!std::ranges::all_of(without(draft.kernel().body.buffer_names(), before), stays_in_a_sweep))
      draft = without_it;
  }
  return without(draft.kernel().body.buffer_names(), before);
}

Names expand_scalars(Draft& draft) {
  Names buffers;
  for (const std::string& scalar : temporaries(draft, true)) append(buffers, expand(draft, scalar));
  return buffers;
}

void require_tiled(const Draft& draft, const Names& buffers) {
  const Block& body = draft.kernel().body;
  for (const Buffer& buffer : body.buffers) {
    if (contains(buffers, buffer.name) && !as_local(draft.kernel(), body, buffer))
      refuse(Reason::Limit, "a temporary does not fit in a tile");
  }
}

void inline_scalars(Draft& draft) {
  inline_for(draft, SIZE_MAX);
}

}  // namespace tilewright::plan
