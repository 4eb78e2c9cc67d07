// The part of Inputs that keeps the call site from evaluating what the source does not.
#include <span>

#include "frontend/c/call_site/inputs.h"

namespace tilewright::clang_c {
namespace {

// The margin of a violation that is best ruled out: one that usual sizes do not reach.
std::optional<Index> rarest(const std::vector<Index>& margins, const isl::set& known) {
  constexpr int64_t kSmall = 8;
  constexpr int64_t kLarge = 1024;
  std::optional<Index> best;
  int best_rank = 0;
  for (const Index& margin : margins) {
    const isl::set safe = less(margin, 0);
    isl::set usual = known;
    for (const std::string& size : margin.variables())
      usual = usual.intersect(inside(Index::variable(size), {kSmall, kLarge}));
    int rank = known.is_disjoint(safe) ? 0 : 1;
    if (!usual.is_disjoint(safe)) rank = usual.is_subset(safe) ? 3 : 2;
    if (rank <= best_rank) continue;
    best = margin;
    best_rank = rank;
  }
  return best;
}

}  // namespace

std::optional<Names> Inputs::tests_for(const Index& margin) const {
  const Index terms = margin - margin.offset();
  const auto left = spelled(terms);
  if (!left) return std::nullopt;
  Names tests;
  // Only sizes within the kernel's limit keep the sum from overflowing.
  const Index plain = terms.substitute(lifting_.kernel().derived_sizes);
  for (const Input& input : inputs_) {
    if (input.type.bits == 64 && plain.uses(input.name) && plain != Index::variable(input.name)) {
      tests.push_back(fmt::format("(unsigned long long){} + {}u <= {}u", input.text, kLargestSize,
                                  2 * kLargestSize));
      lifting_.lifted.spellings[tests.back()] = kNoHugeSize;
    }
  }
  tests.push_back(fmt::format("{} >= {}", *left, -margin.offset()));
  if (margin.offset() > kLargestSize) lifting_.lifted.spellings[tests.back()] = kNoHugeSize;
  return tests;
}

bool Inputs::may_evaluate(const std::string& text, const Reach& reach) {
  if (reach.is_probe || contains(mapped(lifting_.hoists, &Hoist::text), text)) return true;
  if (!reach.is_certain) return false;
  // A stricter test is as safe, so the simplest case of several will do.
  std::optional<std::vector<Index>> margins;
  Hoist hoist{.text = text, .inputs = inputs_.size()};
  poly::exists(reach.domain, reach.loops).coalesce().foreach_basic_set([&](const isl::set& piece) {
    const auto own = margins_of(piece);
    const auto is_large = [](const Index& margin) {
      return std::ranges::all_of(margin.terms(),
                                 [](const auto& term) { return term.coefficient < 0; });
    };
    if (!own || (margins && std::ranges::none_of(*margins, is_large))) return;
    margins = own;
    hoist.runs = piece;
  });
  if (!margins) return false;
  for (const Index& margin : *margins) {
    const auto tests = tests_for(margin);
    if (!tests) return false;
    for (const std::string& test : *tests) add_once(lifting_.lifted.preconditions, test);
  }
  hoist.preconditions = lifting_.lifted.preconditions.size();
  lifting_.hoists.push_back(hoist);
  return true;
}

Names Inputs::tests_before(const Hoist& hoist, const std::vector<isl::set>& violations,
                           isl::set& known) const {
  const Names earlier = mapped(std::span(inputs_).first(hoist.inputs), &Input::name);
  const auto is_earlier = [&](const Index& margin) {
    return without(margin.substitute(lifting_.kernel().derived_sizes).variables(), earlier).empty();
  };
  Names tests;
  for (const isl::set& violation :
       std::span(violations).first(hoist.violations.value_or(violations.size()))) {
    if (violation.is_disjoint(known)) continue;
    const auto margins = margins_of(isl::manage(isl_set_remove_divs(violation.copy())));
    if (margins && !std::ranges::all_of(*margins, is_earlier)) continue;
    const auto margin = margins ? rarest(*margins, known) : std::nullopt;
    const auto own = margin ? tests_for(-1 - *margin) : std::nullopt;
    if (!margin || !own)
      fail("'{}' follows a value that may wrap around; compute it before the loops", hoist.text);
    known = known.intersect(less(*margin, 0));
    for (const std::string& test : *own) add_once(tests, test);
  }
  return tests;
}

void Inputs::guard_hoists(const std::vector<isl::set>& violations) {
  if (lifting_.hoists.empty() || violations.empty()) return;
  isl::set known = poly::always();
  for (const auto& [size, range] : limits())
    known = known.intersect(inside(Index::variable(size), range));
  Names& preconditions = lifting_.lifted.preconditions;
  size_t added = 0;
  for (const Hoist& hoist : lifting_.hoists) {
    known = known.intersect(hoist.runs);
    const Names tests = tests_before(hoist, violations, known);
    preconditions.insert(
        preconditions.begin() + static_cast<ptrdiff_t>(hoist.preconditions + added), tests.begin(),
        tests.end());
    added += tests.size();
  }
}

}  // namespace tilewright::clang_c
