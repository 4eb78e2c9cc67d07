#include "ir/kernel/call.h"

namespace tilewright {

CallOp::CallOp(const Kernel& caller, std::string name, KernelPtr part, Names arguments,
               std::optional<Piece::Loop> loop, Numbers numbers)
    : WholeOp(std::move(name)),
      part_(std::move(part)),
      arguments_(std::move(arguments)),
      loop_(std::move(loop)),
      numbers_(std::move(numbers)) {
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const Parameter& parameter = part_->parameters[index];
    if (!parameter.is_tensor()) continue;
    const Slice whole{arguments_[index], caller.tensors.at(arguments_[index]).ranges()};
    if (parameter.is_written()) results_.push_back(whole);
    if (parameter.role != Parameter::Role::Result) operands_.push_back(whole);
  }
}

std::optional<int64_t> CallOp::number(const std::string& argument) const {
  const auto found = numbers_.find(argument);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::string CallOp::text() const {
  const Names shown = mapped(arguments_, [&](const std::string& own) {
    return numbers_.contains(own) ? std::to_string(numbers_.at(own)) : own;
  });
  return fmt::format(
      "call {}({}){}", part_->name, joined(shown),
      loop_ ? fmt::format(" for {} in {}", loop_->variable, loop_->range.text()) : "");
}

const CallOp* as_call(const OpPtr& op) {
  return dynamic_cast<const CallOp*>(op.get());
}

std::vector<KernelPtr> parts_of(const Kernel& kernel) {
  std::vector<KernelPtr> parts;
  for (const Node& node : kernel.body.nodes) {
    if (const CallOp* call = as_call(node.op())) add_once(parts, call->part());
  }
  return parts;
}

std::vector<const Kernel*> with_all_parts(const Kernel& kernel) {
  std::vector<const Kernel*> all = {&kernel};
  for (const KernelPtr& part : parts_of(kernel)) append(all, with_all_parts(*part));
  return all;
}

}  // namespace tilewright
