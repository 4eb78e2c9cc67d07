#pragma once

#include "ir/core/expr.h"
#include "tilewright/op.h"

namespace tilewright {

/// A tensor whose elements are listed. It has no iterators, so each tile is all of it.
class Constant final : public Op {
 public:
  Constant(Slice whole, std::vector<Assignment> elements)
      : whole_(std::move(whole)), elements_(std::move(elements)) {}

  std::string text() const override {
    const auto spelled = [](const Assignment& own) { return expr::text(own.value); };
    return fmt::format("{} = [{}]", whole_.text(), joined(mapped(elements_, spelled)));
  }
  Names iterators() const override { return {}; }
  Span span(const std::string& /*iterator*/) const override { return {}; }
  IteratorKind kind(const std::string& /*iterator*/) const override {
    return IteratorKind::Parallel;
  }
  Result<Tile> tile(const Box& /*box*/) const override {
    return Tile{{std::make_shared<Constant>(*this)}, results()};
  }
  std::vector<Slice> results() const override { return {whole_}; }
  std::vector<Slice> operands() const override { return {}; }
  Result<Box> box_for(size_t /*result*/, const std::vector<Range>& /*elements*/) const override {
    return Box{};
  }
  std::vector<Assignment> point(const IndexValues& /*at*/) const override { return elements_; }

 private:
  Slice whole_;
  std::vector<Assignment> elements_;
};

}  // namespace tilewright
