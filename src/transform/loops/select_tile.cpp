#include "support/error.h"
#include "transform/boxes.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The new argument goes after the others, and before the results.
Index add_argument(Kernel& kernel, const std::string& wanted) {
  const std::string name = kernel.names.fresh(wanted);
  kernel.sizes.push_back(name);
  kernel.parameters.insert(std::ranges::find_if(kernel.parameters, &Parameter::is_written),
                           {Parameter::Role::Index, name, name});
  return Index::variable(name);
}

}  // namespace

int select_tile(Kernel& kernel, const OpPtr& op, const Names& iterators) {
  require_iterators(*op, iterators);
  const std::string crossing = crossing_dependence(op, iterators);
  if (!crossing.empty())
    refuse(Reason::Dependence, "such a tile cannot be computed on its own: {}", crossing);
  const Names results = tensors_written({op});
  const bool stands_alone = std::ranges::all_of(kernel.body.nodes, [&](const Node& node) {
    return node.op() == op || std::ranges::none_of(results, [&](const std::string& result) {
             return touches(node, result);
           });
  });
  if (results.empty() || !kernel.tensors.at(results.front()).is_defined_once || !stands_alone ||
      !without(results, kernel.arguments).empty()) {
    refuse(
        Reason::Form,
        "only an untiled op can be selected whose results leave the kernel, and serve no other op");
  }
  std::vector<Axis> axes;
  Box box;
  for (const std::string& iterator : iterators) {
    const Range whole = op->span(iterator).range;
    const Index begin = add_argument(kernel, iterator + "_begin");
    const Range chosen{begin, add_argument(kernel, iterator + "_end")};
    const std::string claim =
        fmt::format("the tile {} does not lie in {}", chosen.text(), whole.text());
    for (const Index& slack : {chosen.begin - whole.begin, chosen.extent(), whole.end - chosen.end})
      require(kernel, slack, claim);
    box[iterator] = {chosen, chosen.extent()};
    axes.push_back({iterator, box[iterator], {Partition::Kind::Whole}});
  }
  const TiledLoop loop = make_loop(kernel, op, axes, 0);
  for (const Slice& value : granted(op->tile(box)).values) {
    std::vector<Tensor::Dimension>& dimensions = kernel.tensors.at(value.tensor).dimensions;
    for (size_t index = 0; index < dimensions.size(); ++index) {
      dimensions[index].origin = value.ranges[index].begin;
      dimensions[index].extent = value.ranges[index].extent();
    }
  }
  replace_op(kernel, op, std::vector<Node>{{loop}});
  return loop.id;
}

}  // namespace tilewright::transform
