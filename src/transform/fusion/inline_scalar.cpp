#include "ir/analysis/errors.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The statements that read what statement `writer` assigns, provided that each reads nothing else,
// and does so in the same iteration of all the writer's loops.
std::optional<std::vector<size_t>> exclusive_readers(const Nest& nest, const poly::Flow& flow,
                                                     size_t writer) {
  const Statement& definition = nest.statements()[writer];
  std::vector<size_t> readers;
  for (const poly::Dependence& use : flow.from_last_write) {
    if (use.source.statement != writer) continue;
    const size_t reader = use.sink.statement;
    const auto crossed = [&](const std::string& loop) { return poly::crosses(use, loop); };
    if (reader <= writer || contains(flow.incoming_readers, reader) ||
        shared_depth(definition, nest.statements()[reader]) < definition.loops.size() ||
        std::ranges::any_of(definition.loops, crossed)) {
      return std::nullopt;
    }
    readers.push_back(reader);
  }
  for (const poly::Dependence& use : flow.from_last_write) {
    if (use.source.statement != writer && contains(readers, use.sink.statement))
      return std::nullopt;
  }
  return readers;
}

// True when a statement could change the definition's operands before `reader` has used them.
bool operands_change(const std::vector<Statement>& statements, size_t writer, size_t reader) {
  const Statement& definition = statements[writer];
  for (size_t index = writer; index < statements.size(); ++index) {
    const bool runs_between =
        index < reader ||
        shared_depth(statements[index], statements[reader]) > definition.loops.size();
    if (runs_between && definition.reads(statements[index].target.tensor)) return true;
  }
  return false;
}

// True where `reader` needs the value in each instance of the definition, whatever the data is.
bool always_reads(const Statement& reader, const Statement& definition) {
  const auto is_use = [&](const Expr& node) { return node->access == definition.target; };
  return std::ranges::any_of(certain_nodes(reader.value), is_use) &&
         reader.loops == definition.loops && definition.domain.is_subset(reader.domain);
}

// Asks isl about just the statements that touch the tensor, since a nest may have hundreds.
poly::Flow flow_of(const Nest& nest, const std::string& tensor) {
  Nest::Parts users{.box = nest.parts().box, .whole = nest.parts().whole};
  std::vector<size_t> positions;
  for (size_t index = 0; index < nest.statements().size(); ++index) {
    if (!nest.statements()[index].touches(tensor)) continue;
    users.statements.push_back(nest.statements()[index]);
    positions.push_back(index);
  }
  if (positions.empty()) return {};
  std::vector<poly::Reference> references = Nest(users).references();
  for (poly::Reference& reference : references)
    reference.statement = positions[reference.statement];
  return poly::trace_values(references, tensor);
}

// The nest without one assignment to `tensor`, where there is one that can go.
std::optional<Nest::Parts> inline_one(Kernel& kernel, const Nest& nest, const std::string& tensor) {
  const poly::Flow flow = flow_of(nest, tensor);
  for (size_t writer = 0; writer < nest.statements().size(); ++writer) {
    const Statement& definition = nest.statements()[writer];
    if (definition.target.tensor != tensor) continue;
    const auto readers = exclusive_readers(nest, flow, writer);
    if (!readers || std::ranges::any_of(*readers, [&](size_t reader) {
          return operands_change(nest.statements(), writer, reader);
        })) {
      continue;
    }
    if (may_set_errno(definition.value) && std::ranges::none_of(*readers, [&](size_t reader) {
          return always_reads(nest.statements()[reader], definition);
        })) {
      continue;
    }
    Nest::Parts parts = nest.parts();
    for (const size_t reader : *readers) {
      Expr& value = parts.statements[reader].value;
      value = expr::rewrite(value, [&](const Expr& node) {
        return node->access.tensor == tensor ? definition.value : nullptr;
      });
    }
    kernel.dissolved.push_back(definition.origin.statement);
    parts.statements.erase(parts.statements.begin() + static_cast<ptrdiff_t>(writer));
    return parts;
  }
  return std::nullopt;
}

}  // namespace

void inline_scalar(Kernel& kernel, const std::string& tensor) {
  bool changed = false;
  for (const OpPtr& op : untiled_writers(kernel, tensor)) {
    if (!kernel.tensors.at(tensor).dimensions.empty())
      refuse(Reason::Form, "'{}' is not a scalar", tensor);
    if (outlives(kernel, op, tensor)) continue;
    OpPtr current = op;
    while (as_nest(current).statements().size() > 1) {
      const auto parts = inline_one(kernel, as_nest(current), tensor);
      if (!parts) break;
      current = Nest::make(*parts);
      changed = true;
    }
    replace_op(kernel, op, current);
  }
  if (!changed) {
    refuse(Reason::Dependence,
           "'{}' cannot be inlined: its value is needed in a later iteration or after its nest, "
           "or its operands change before it is read",
           tensor);
  }
}

}  // namespace tilewright::transform
