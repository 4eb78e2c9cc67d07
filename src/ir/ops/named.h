#pragma once

#include "support/lists.h"
#include "tilewright/op.h"

namespace tilewright {

/// An op that its results do not name: it has none, or other ops write them too.
class NamedOp : public Op {
 public:
  explicit NamedOp(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

/// An op without iterators, which runs whole where it stands. It may end the kernel with a status.
class WholeOp : public NamedOp {
 public:
  using NamedOp::NamedOp;

  Names iterators() const final { return {}; }
  Span span(const std::string& /*iterator*/) const final { return {}; }
  IteratorKind kind(const std::string& /*iterator*/) const final {
    return IteratorKind::Sequential;
  }
  Result<Tile> tile(const Box& /*box*/) const final { return stays(); }
  Result<Box> box_for(size_t /*result*/, const std::vector<Range>& /*elements*/) const final {
    return stays();
  }
  std::vector<Assignment> point(const IndexValues& /*at*/) const final { return {}; }

 private:
  Diagnostic stays() const { return failure(fmt::format("'{}' can only run whole", text())); }
};

inline bool is_whole_op(const OpPtr& op) {
  return dynamic_cast<const WholeOp*>(op.get()) != nullptr;
}

}  // namespace tilewright
