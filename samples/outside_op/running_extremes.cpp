// An op from outside the library. It sees only include/tilewright/.
#include "running_extremes.h"

#include <utility>

namespace sample {
namespace {

using namespace tilewright;

class RunningExtremes final : public Op {
 public:
  RunningExtremes(TensorType source, Names results)
      : source_(std::move(source)),
        results_(std::move(results)),
        box_{{"row", Range{0, source_.shape[0]}}, {"column", Range{0, source_.shape[1]}}} {}

  std::string text() const override { return "running extremes of " + source_.name; }
  Names iterators() const override { return {"row", "column"}; }
  Span span(const std::string& iterator) const override { return box_.at(iterator); }

  IteratorKind kind(const std::string& iterator) const override {
    return iterator == "row" ? IteratorKind::Parallel : IteratorKind::Sequential;
  }

  Result<Tile> tile(const Box& box) const override {
    const auto part = std::make_shared<RunningExtremes>(*this);
    for (const auto& [iterator, span] : box) part->box_[iterator] = span;
    return Tile{{part}, part->results()};
  }

  std::vector<Slice> results() const override {
    return {{results_[0], ranges()}, {results_[1], ranges()}};
  }

  // A tile also reads its own results in the column before it.
  std::vector<Slice> operands() const override {
    std::vector<Range> earlier = ranges();
    earlier[1].begin = max(earlier[1].begin - 1, 0);
    return {{source_.name, ranges()}, {results_[0], earlier}, {results_[1], earlier}};
  }

  // On its own, a tile must start at the first column.
  Result<Box> box_for(size_t /*result*/, const std::vector<Range>& elements) const override {
    return Box{{"row", elements[0]}, {"column", Range{0, elements[1].end}}};
  }

  std::vector<Assignment> point(const IndexValues& at) const override {
    constexpr Type kIndex{Type::Kind::Signed, 64};
    const Index& row = at.at("row");
    const Index& column = at.at("column");
    const Expr next = expr::load(source_.element, {source_.name, {row, column}});
    const Expr is_first =
        expr::binary("==", expr::index_value(kIndex, column), expr::integer(kIndex, 0));
    const auto extreme = [&](const std::string& result, const std::string& beats) {
      const Expr so_far = expr::load(source_.element, {result, {row, column - 1}});
      return Assignment{
          {result, {row, column}},
          expr::select(is_first, next,
                       expr::select(expr::binary(beats, next, so_far), next, so_far))};
    };
    return {extreme(results_[0], "<"), extreme(results_[1], ">")};
  }

 private:
  std::vector<Range> ranges() const { return {box_.at("row").range, box_.at("column").range}; }

  TensorType source_;
  Names results_;
  Box box_;
};

}  // namespace

Result<Definition> running_extremes(const std::vector<TensorType>& operands, const Names& results) {
  if (operands.size() != 1 || operands[0].shape.size() != 2 || results.size() != 2) {
    return failure("running_extremes takes one matrix and gives two");
  }
  const TensorType& source = operands[0];
  return Definition{
      std::make_shared<RunningExtremes>(source, results),
      {{results[0], source.element, source.shape}, {results[1], source.element, source.shape}}};
}

}  // namespace sample
