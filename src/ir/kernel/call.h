#pragma once

#include <optional>

#include "ir/kernel/kernel.h"
#include "ir/ops/named.h"

namespace tilewright {

using KernelPtr = std::shared_ptr<const Kernel>;

/// Runs a part: a kernel with a plan and code of its own, which several calls may share.
class CallOp final : public WholeOp {
 public:
  using Numbers = std::map<std::string, int64_t>;

  /// `arguments` holds the caller's name for each parameter, or a key of `numbers`. With a `loop`,
  /// the part runs once for each value of that variable.
  CallOp(const Kernel& caller, std::string name, KernelPtr part, Names arguments,
         std::optional<Piece::Loop> loop = std::nullopt, Numbers numbers = {});

  const KernelPtr& part() const { return part_; }
  const Names& arguments() const { return arguments_; }
  /// The value of an argument that is a constant.
  std::optional<int64_t> number(const std::string& argument) const;
  const std::optional<Piece::Loop>& loop() const { return loop_; }

  std::string text() const override;
  std::vector<Slice> results() const override { return results_; }
  std::vector<Slice> operands() const override { return operands_; }

 private:
  KernelPtr part_;
  Names arguments_;
  std::optional<Piece::Loop> loop_;
  Numbers numbers_;
  std::vector<Slice> results_;
  std::vector<Slice> operands_;
};

/// Null for any other op.
const CallOp* as_call(const OpPtr& op);

/// The distinct parts that the kernel itself calls, in order.
std::vector<KernelPtr> parts_of(const Kernel& kernel);

/// The kernel, and then its parts at any depth.
std::vector<const Kernel*> with_all_parts(const Kernel& kernel);

}  // namespace tilewright
