#include "frontend/text/targets.h"

#include "frontend/text/bounds.h"
#include "frontend/text/nests.h"
#include "ir/kernel/call.h"
#include "ir/ops/indexed.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

OpPtr as_first_of_several(const OpPtr& op, const std::string& tensor) {
  if (const auto* indexed = dynamic_cast<const Indexed*>(op.get()))
    return indexed->name() == tensor ? std::make_shared<Indexed>(tensor + ".1", indexed->parts())
                                     : op;
  const NestPtr nest = nest_or_null(op);
  if (!nest) return op;
  Nest::Parts parts = nest->parts();
  for (Statement& statement : parts.statements) {
    if (statement.name == tensor || statement.name == tensor + std::string(kInitializerSuffix))
      statement.name.insert(tensor.size(), ".1");
  }
  return Nest::make(parts);
}

}  // namespace

void require_writable(const Term& target, const Scope::TensorSymbol& symbol, bool is_changed) {
  using State = Scope::TensorSymbol::State;
  if (symbol.state == State::Input)
    fail_at(target.location,
            "'{0}' is an argument; to change it in place, make it the result 'inout {0}'",
            target.text);
  if (symbol.state == State::View)
    fail_at(target.location, "'{}' is defined already, as a view; write to its source",
            target.text);
  if (symbol.state == State::Defined && !symbol.is_variable && !is_changed)
    fail_at(target.location, "'{}' is defined already", target.text);
}

std::string name_writer(Scope& scope, const std::string& tensor, bool is_partial) {
  Kernel& kernel = scope.kernel();
  const bool is_first = scope.build().written.insert(tensor).second;
  if (is_partial || !is_first) kernel.tensors.at(tensor).is_defined_once = false;
  if (is_first) return tensor;
  int writers = 0;
  for (Node& node : kernel.body.nodes) {
    if (as_call(node.op()) != nullptr || !contains(tensors_written(node), tensor)) continue;
    node.content = as_first_of_several(node.op(), tensor);
    ++writers;
  }
  if (writers == 0) return tensor;
  // Steps number the statements that they add in the same way.
  for (const int number : {1, writers + 1})
    kernel.names.reserve(fmt::format("{}.{}", tensor, number));
  return fmt::format("{}.{}", tensor, writers + 1);
}

void mark_written(Scope::TensorSymbol& symbol) {
  symbol.state = Scope::TensorSymbol::State::Defined;
  symbol.is_written = true;
  symbol.continued.clear();
}

Loops loops_over(Scope& scope, const std::vector<Index>& shape) {
  Loops loops;
  for (const Index& extent : shape) {
    const std::string name =
        scope.name_own_iterator(fmt::format("d{}", loops.size()), mapped(loops, &Loop::name));
    loops.push_back({name, name, extent});
  }
  return loops;
}

void start_at_zero(Scope& scope, Scope::TensorSymbol& symbol, const Location& at) {
  if (symbol.state != Scope::TensorSymbol::State::Declared) return;
  const Operand& target = symbol.operand;
  const Loops loops = loops_over(scope, target.shape());
  add_assignment(
      scope, name_writer(scope, target.tensor(), !target.is_whole(scope.kernel())), loops,
      {target.at(mapped(loops, &Loop::variable)), expr::number(stored_type(target.type()), 0)}, at);
  mark_written(symbol);
}

void copy_tensor(Scope& scope, const Operand& source, const Operand& target, const Location& at) {
  if (source.tensor() == target.tensor())
    return copy_tensor(scope, copied(scope, source, at), target, at);
  const Loops loops = loops_over(scope, target.shape());
  const std::vector<Index> element = mapped(loops, &Loop::variable);
  add_assignment(
      scope, name_writer(scope, target.tensor(), !target.is_whole(scope.kernel())), loops,
      {target.at(element), expr::load(stored_type(source.type()), source.at(element))}, at);
}

Operand copied(Scope& scope, const Operand& source, const Location& at) {
  Operand copy = scope.add_temporary(source.tensor() + "_copy", source.type(), source.shape());
  copy_tensor(scope, source, copy, at);
  return copy;
}

Operand operand_of(Scope& scope, const Term& term, const Operand& whole) {
  const std::vector<Index> shape = whole.shape();
  if (term.parts.size() > shape.size()) {
    fail_at(term.location, "'{}' has {}, and here {}", term.text, plural(shape.size(), "dimension"),
            plural(term.parts.size(), "subscript"));
  }
  std::vector<Index> first;
  for (const Term& part : term.parts) {
    first.push_back(scope.size(part));
    at_place(part.location, [&] {
      require_inside(scope.kernel(), {}, {}, print(part), first.back(), shape[first.size() - 1]);
    });
  }
  return whole.rest(first);
}

void require_type(Scope& scope, const Term& name, const Operand& target, Type type,
                  const std::vector<Index>& shape) {
  const std::vector<Index> declared = target.shape();
  const std::string message =
      fmt::format("'{}' is declared as {}, but this gives {}", print(name),
                  type_text(target.type(), declared), type_text(type, shape));
  if (target.type() != type || declared.size() != shape.size()) throw Error(message, name.location);
  for (size_t index = 0; index < shape.size(); ++index)
    at_place(name.location,
             [&] { require_equal(scope.kernel(), declared[index], shape[index], message); });
}

}  // namespace tilewright::text
