#include "plan/search/variants.h"

#include "transform/script/fixed_size.h"

namespace tilewright::plan {

Names unit_sizes(const Draft& draft) {
  std::vector<Names> products;  // The sizes of each: that of its rows first.
  for (const OpPtr& op : ops_in(draft.kernel().body)) {
    const auto shape = product_shape(draft, op);
    if (!shape) continue;
    if (!nest_or_null(op)->is_rectangular() || shape->rows.size() != 1 ||
        (shape->columns.size() != 1 && !op->span(shape->vector).range.extent().constant()))
      return {};
    products.push_back(mapped(Names{shape->rows.front(), shape->vector}, [&](const auto& loop) {
      return op->span(loop).range.extent().text();
    }));
  }
  if (products.empty()) return {};
  Names sizes;
  for (const std::string& size : products.front()) {
    const auto shares_it = [&](const Names& own) { return contains(own, size); };
    if (std::ranges::all_of(products, shares_it) && transform::can_fix(draft.kernel(), size) &&
        !draft.kernel().usual_sizes.contains(size) &&
        (products.size() == 1 || size == products.front().front()) &&
        products.front().front() != products.front().back())
      sizes.push_back(size);
  }
  return sizes;
}

}  // namespace tilewright::plan
