#include <span>

#include "ir/core/conditions.h"
#include "ir/ops/pad.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
Expr padded_element(const Pad& pad, const Access& element) {
  const Pad::Options& options = pad.options();
  IndexValues at;
  for (const std::string& iterator : pad.iterators())
    at.emplace(iterator, element.subscripts[at.size()]);
  if (options.mode == Pad::Mode::Edge) return pad.point(at).front().value;
  if (options.mode != Pad::Mode::Constant)
    refuse(Reason::Form, "only a constant or an edge pad can be inlined");
  if (contains(pad.source().shape(), Index(0))) return options.value;
  Expr is_inside;
  for (size_t dimension = 0; dimension < element.subscripts.size(); ++dimension) {
    const Index position = element.subscripts[dimension] - options.low[dimension];
    if (options.low[dimension] != 0) is_inside = conjunction(is_inside, test_of(position));
    if (options.high[dimension] != 0)
      is_inside =
          conjunction(is_inside, test_of(pad.source().axes[dimension].extent - 1 - position));
  }
  Expr load = expr::load(pad.source().type, pad.unpadded(element.subscripts));
  if (!is_inside) return load;
  load = expr::with_operands(load, {is_inside});
  return expr::same(options.value, expr::number(load->type, 0))
             ? load
             : expr::select(is_inside, load, options.value);
}

namespace {

Expr element_of(const Statement& definition, const Access& element) {
  IndexValues at;
  for (const Index& subscript : definition.target.subscripts)
    at.emplace(subscript.text(), element.subscripts[at.size()]);
  return expr::substitute(definition.value, at);
}

bool is_element_wise(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  return nest && is_as_written(*nest) && nest->statements().size() == 1 &&
         !contains(nest->tensors_read(), nest->writes().front().tensor) &&
         nest->statements().front().ignored_loops().empty() &&
         without(mapped(nest->writes().front().subscripts, &Index::text), nest->iterators())
             .empty();
}

}  // namespace

void inline_tensor(Kernel& kernel, const std::string& tensor) {
  const std::vector<OpPtr> ops = ops_in(kernel.body);
  const std::vector<OpPtr> writers =
      filtered(ops, [&](const OpPtr& op) { return contains(tensors_written({op}), tensor); });
  const OpPtr writer = writers.size() == 1 ? writers.front() : nullptr;
  const auto* pad = dynamic_cast<const Pad*>(writer.get());
  if (!writer || !kernel.tensors.at(tensor).is_defined_once ||
      (pad == nullptr && !is_element_wise(writer)) || !find_op(kernel, writer).enclosing.empty())
    refuse(Reason::Form, "'{}' is not defined by one untiled pad, or equation without a reduction",
           tensor);
  const Names operands = without(tensors_read({writer}), {tensor});
  bool is_stale = false;
  for (const OpPtr& op : std::span(ops).subspan(position_of(ops, writer) + 1)) {
    is_stale = is_stale || without(operands, tensors_written({op})) != operands;
    if (!contains(tensors_read({op}), tensor)) continue;
    if (is_stale)
      refuse(Reason::Dependence, "an operand of '{}' changes before {} has read it", tensor,
             op->text());
    Nest::Parts parts = as_nest(op).parts();
    if (!parts.box.empty() || parts.registers.is_set() || !find_op(kernel, op).enclosing.empty())
      refuse(Reason::Form, "inline must come before the readers of '{}' are tiled or vectorized",
             tensor);
    for (Statement& statement : parts.statements) {
      statement.value = expr::rewrite(statement.value, [&](const Expr& node) -> Expr {
        if (node->access.tensor != tensor) return nullptr;
        if (guard_of(node))
          refuse(Reason::Form, "'{}' is read through a pad that is inlined already", tensor);
        return pad != nullptr ? padded_element(*pad, node->access)
                              : element_of(only_statement(as_nest(writer)), node->access);
      });
    }
    replace_op(kernel, op, Nest::make(parts));
  }
}

}  // namespace tilewright::transform
