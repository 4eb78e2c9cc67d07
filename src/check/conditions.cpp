#include "check/conditions.h"

#include <isl/lp.h>

#include <span>

#include "ir/core/affine.h"
#include "poly/memo.h"

namespace tilewright::check {
namespace {

using Pieces = std::vector<isl::basic_set>;

Pieces pieces_of(const isl::set& condition) {
  Pieces pieces;
  condition.foreach_basic_set([&](const isl::basic_set& piece) { pieces.push_back(piece); });
  return pieces;
}

isl::basic_set aligned(const isl::basic_set& piece, const isl::basic_set& model) {
  return isl::manage(
      isl_basic_set_align_params(piece.copy(), isl_basic_set_get_space(model.get())));
}

isl::basic_set meet_pieces(const isl::basic_set& first, const isl::basic_set& second) {
  const isl::basic_set right = aligned(second, first);
  return aligned(first, right).intersect(right);
}

bool has_rational_point(const isl::basic_set& piece) {
  const isl::aff zero =
      isl::manage(isl_aff_zero_on_domain_space(isl_basic_set_get_space(piece.get())));
  return !isl::manage(isl_basic_set_min_lp_val(piece.get(), zero.get())).is_nan();
}

bool any_within(const isl::basic_set& piece, std::span<const Pieces> rest,
                const std::function<bool(const isl::set&)>& accepts) {
  if (isl_basic_set_plain_is_empty(piece.get()) == isl_bool_true) return false;
  if ((rest.empty() || rest.front().size() > 1) && !has_rational_point(piece)) return false;
  if (rest.empty()) return accepts(piece);
  return std::ranges::any_of(rest.front(), [&](const isl::basic_set& next) {
    return any_within(meet_pieces(piece, next), rest.subspan(1), accepts);
  });
}

isl::set lexical_order(const Names& left, const Names& right, bool or_equal) {
  isl::set pairs = poly::never();
  isl::set same = poly::always();
  for (size_t level = 0; level < left.size(); ++level) {
    const Index own = Index::variable(left[level]);
    const Index other = Index::variable(right[level]);
    pairs = pairs.unite(meet(same, less(own, other)));
    same = meet(same, equal(own, other));
  }
  return or_equal ? pairs.unite(same) : pairs;
}

}  // namespace

std::string primed(const std::string& variable) {
  return variable + "'";
}

isl::set all_equal(const Names& variables) {
  isl::set pairs = poly::always();
  for (const std::string& variable : variables)
    pairs = meet(pairs, equal(Index::variable(variable), Index::variable(primed(variable))));
  return pairs;
}

isl::set lexically_less(const Names& left, const Names& right, bool or_equal) {
  return poly::Memo::answer([&] { return lexical_order(left, right, or_equal); },
                            or_equal ? "not after" : "before", left, right);
}

bool involves(const isl::set& condition, const std::string& variable) {
  const int position = isl_set_find_dim_by_name(condition.get(), isl_dim_param, variable.c_str());
  return position >= 0 &&
         isl_set_involves_dims(condition.get(), isl_dim_param, position, 1) == isl_bool_true;
}

isl::set meet(const isl::set& first, const isl::set& second) {
  if (first.n_basic_set() != 1 || second.n_basic_set() != 1) return first.intersect(second);
  return meet_pieces(pieces_of(first).front(), pieces_of(second).front());
}

bool any_piece(const std::vector<isl::set>& conditions,
               const std::function<bool(const isl::set&)>& accepts) {
  const std::vector<Pieces> pieces = mapped(conditions, pieces_of);
  return std::ranges::any_of(pieces.front(), [&](const isl::basic_set& first) {
    return any_within(first, std::span(pieces).subspan(1), accepts);
  });
}

}  // namespace tilewright::check
