#include "ir/ops/movement.h"

namespace tilewright {

Movement::Movement(View source, std::string result, const std::vector<Index>& shape)
    : source_(std::move(source)),
      result_(std::move(result)),
      spans_(mapped(shape, [](const Index& extent) { return Span({0, extent}, extent); })) {}

Names Movement::iterators() const {
  Names names;
  for (size_t index = 0; index < spans_.size(); ++index)
    names.push_back("d" + std::to_string(index));
  return names;
}

Span Movement::span(const std::string& iterator) const {
  return spans_.at(position_of(iterators(), iterator));
}

Result<Tile> Movement::tile(const Box& box) const {
  const std::shared_ptr<Movement> part = clone();
  const Names names = iterators();
  for (const auto& [iterator, span] : box) {
    if (!contains(names, iterator)) {
      return failure(
          fmt::format("'{}' is no iterator of this op, which has {}", iterator, joined(names)));
    }
    part->spans_[position_of(names, iterator)] = span;
  }
  return Tile{{part}, part->results()};
}

Result<Box> Movement::box_for(size_t /*result*/, const std::vector<Range>& elements) const {
  Box box;
  const Names names = iterators();
  for (size_t index = 0; index < names.size(); ++index) box[names[index]] = elements.at(index);
  return box;
}

std::vector<Assignment> Movement::point(const IndexValues& at) const {
  const std::vector<Index> subscripts =
      mapped(iterators(), [&](const std::string& name) { return at.at(name); });
  return {{{result_, subscripts}, element(subscripts)}};
}

Names Movement::new_variables(const NewVariable& new_variable) const {
  return mapped(iterators(), new_variable);
}

Piece Movement::piece(const Names& variables, const std::vector<Range>& box,
                      const Expr& value) const {
  Piece piece{.body = {{{result_, mapped(variables, Index::variable)}, value}}};
  for (size_t index = 0; index < box.size(); ++index)
    piece.loops.push_back({variables[index], box[index]});
  return piece;
}

}  // namespace tilewright
