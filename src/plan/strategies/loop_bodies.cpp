#include "ir/analysis/operands.h"
#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

// The temporaries of a tile stay in L1.
constexpr int64_t kVectors = 32;

bool is_one_body(const Nest& nest) {
  const Statement& first = nest.statements().front();
  return std::ranges::all_of(nest.statements(), [&](const Statement& statement) {
    return statement.loops == first.loops && shared_depth(first, statement) == first.loops.size();
  });
}

// The loop along which the fewest accesses jump, and the innermost of equals.
std::string most_contiguous(const Kernel& kernel, const std::vector<Access>& accesses,
                            const Names& loops) {
  return *std::ranges::min_element(loops.rbegin(), loops.rend(), {}, [&](const std::string& loop) {
    return std::ranges::count_if(
        accesses, [&](const Access& access) { return is_strided(kernel, access, loop); });
  });
}

}  // namespace

void plan_loop_body(Draft& draft, const std::string& op, const Enclosure& /*enclosure*/) {
  const NestPtr nest = draft.nest(op);
  const Names parallel = parallel_loops(*nest);
  if (!is_one_body(*nest) || parallel.empty()) return;
  const Names privatizable = privatizable_buffers(draft.kernel(), *nest);
  const Names sequential = without(open_loops(*nest), parallel);
  std::vector<Access> accesses = nest->reads();
  append(accesses, nest->writes());
  std::erase_if(accesses,
                [&](const Access& access) { return contains(privatizable, access.tensor); });
  const std::string along = most_contiguous(draft.kernel(), accesses, parallel);
  const auto jumps = [&](const Access& access) {
    return is_strided(draft.kernel(), access, along);
  };
  // Apart, such statements get register kernels.
  if (privatizable.empty() && (!sequential.empty() || std::ranges::any_of(accesses, jumps))) return;

  if (!privatizable.empty()) {
    const int64_t lanes =
        draft.machine().vector_bytes / nest->statements().front().value->type.bytes();
    Cuts cuts = one_at_a_time(without(parallel, {along}));
    cuts.push_back({along, {Partition::Kind::Even, kVectors * lanes, lanes}});
    append(cuts, one_at_a_time(sequential));
    draft.add_tile(op, cuts);
  }
  draft.add(step::Vectorize{op, along});
}

}  // namespace tilewright::plan
