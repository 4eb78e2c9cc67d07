#include "transform/boxes.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {

std::array<std::vector<OpPtr>, 2> split(Kernel& kernel, OpPtr op, const std::string& iterator,
                                        const Index& at) {
  op = with_iterators(kernel, op, {iterator});
  require_order(kernel, op, {{iterator}}, "this split");
  const Site site = find_op(kernel, op);
  const auto [begin, end] = op->span(iterator).range;
  const Index point = Facts(kernel, site.enclosing).simplified(min(begin + max(at, 0), end));
  const Block lower{{},
                    restrict_to(kernel, site.enclosing, op, {{iterator, {begin, point}}}).nodes};
  const Block upper{{}, restrict_to(kernel, site.enclosing, op, {{iterator, {point, end}}}).nodes};
  std::vector<Node> both = lower.nodes;
  append(both, upper.nodes);
  replace_op(kernel, op, both);
  return {ops_in(lower), ops_in(upper)};
}

}  // namespace tilewright::transform
