#include "tilewright/op.h"

#include "support/lists.h"

namespace tilewright {

std::string Slice::text() const {
  const auto list = [&](const auto& part) {
    return joined(
        mapped(ranges, [&](const Range& range) { return std::invoke(part, range).text(); }));
  };
  return fmt::format("{}[{}][{}]", tensor, list(&Range::begin), list(&Range::extent));
}

std::vector<Piece> Op::pieces(const NewVariable& new_variable) const {
  Piece piece;
  IndexValues at;
  for (const std::string& iterator : iterators()) {
    piece.loops.push_back({new_variable(iterator), span(iterator).range});
    at[iterator] = Index::variable(piece.loops.back().variable);
  }
  piece.body = point(at);
  return {piece};
}

}  // namespace tilewright
