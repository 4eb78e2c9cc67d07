#include "ir/ops/pack.h"

namespace tilewright {

Index Blocks::size_of(size_t plain) const {
  return contains(dimensions, plain) ? sizes[position_of(dimensions, plain)] : 1;
}

// Shapes are computed before the block sizes are tested, so they must not divide by zero.
std::vector<Index> Blocks::packed_shape(const std::vector<Index>& plain) const {
  std::vector<Index> shape = mapped(order, [&](size_t dimension) {
    return ceil_div(plain[dimension], max(size_of(dimension), 1));
  });
  append(shape, sizes);
  return shape;
}

std::vector<Index> Blocks::to_plain(const std::vector<Index>& packed) const {
  std::vector<Index> plain;
  for (size_t dimension = 0; dimension < order.size(); ++dimension) {
    const Index within = contains(dimensions, dimension) ? packed[inner(dimension)] : 0;
    plain.push_back(packed[outer(dimension)] * size_of(dimension) + within);
  }
  return plain;
}

std::string Blocks::text() const {
  return fmt::format("dims = [{}], tiles = [{}], perm = [{}]", fmt::join(dimensions, ", "),
                     joined(mapped(sizes, &Index::text)), fmt::join(order, ", "));
}

std::string Pack::text() const {
  return fmt::format("{} of pack({}, {})", results().front().text(), source().tensor,
                     blocks_.text());
}

std::vector<Slice> Pack::operands() const {
  const std::vector<Index> first = blocks_.to_plain(mapped(ranges(), &Range::begin));
  const std::vector<Index> last =
      blocks_.to_plain(mapped(ranges(), [](const Range& range) { return range.end - 1; }));
  std::vector<Range> read;
  for (size_t plain = 0; plain < first.size(); ++plain) {
    const Index end = last[plain] + 1;
    read.push_back({first[plain], contains(blocks_.dimensions, plain)
                                      ? min(end, source().axes[plain].extent)
                                      : end});
  }
  return {source().slice(read)};
}

Expr Pack::element(const std::vector<Index>& subscripts) const {
  const std::vector<Index> from = blocks_.to_plain(subscripts);
  Index margin = 1;
  for (const size_t plain : blocks_.dimensions)
    margin = min(margin, source().axes[plain].extent - from[plain]);
  return expr::select(
      expr::binary(">", expr::index_value(kIndexType, margin), expr::integer(kIndexType, 0)),
      source().load(from), value_);
}

std::vector<Piece> Pack::pieces(const NewVariable& new_variable) const {
  const Names variables = new_variables(new_variable);
  std::vector<Piece> pieces;
  std::vector<Range> box = ranges();
  for (const size_t plain : blocks_.dimensions) {
    const size_t outer = blocks_.outer(plain);
    const size_t inner = blocks_.inner(plain);
    const Index& extent = source().axes[plain].extent;
    const Index filled = extent - Index::variable(variables[outer]) * blocks_.size_of(plain);
    if (mod(extent, blocks_.size_of(plain)) == 0) continue;
    std::vector<Range> rest = box;
    rest[outer].begin = max(rest[outer].begin, floor_div(extent, blocks_.size_of(plain)));
    rest[inner].begin = max(rest[inner].begin, filled);
    pieces.push_back(piece(variables, rest, value_));
    box[inner].end = min(box[inner].end, filled);
  }
  pieces.push_back(
      piece(variables, box, source().load(blocks_.to_plain(mapped(variables, Index::variable)))));
  return pieces;
}

std::string Unpack::text() const {
  return fmt::format("{} of unpack({}, {})", results().front().text(), source().tensor,
                     blocks_.text());
}

std::vector<Range> Unpack::source_ranges() const {
  const std::vector<Range> tile = ranges();
  std::vector<Range> read = mapped(blocks_.order, [&](size_t plain) {
    return Range{floor_div(tile[plain].begin, blocks_.size_of(plain)),
                 ceil_div(tile[plain].end, blocks_.size_of(plain))};
  });
  for (const Index& size : blocks_.sizes) read.push_back({0, size});
  return read;
}

std::vector<Slice> Unpack::operands() const {
  return {source().slice(source_ranges())};
}

Expr Unpack::element(const std::vector<Index>& subscripts) const {
  std::vector<Index> from = mapped(blocks_.order, [&](size_t plain) {
    return floor_div(subscripts[plain], blocks_.size_of(plain));
  });
  for (const size_t plain : blocks_.dimensions)
    from.push_back(mod(subscripts[plain], blocks_.size_of(plain)));
  return source().load(from);
}

// Walks the source's blocks, and of each the part that lies in the tile. No element needs a
// division.
std::vector<Piece> Unpack::pieces(const NewVariable& new_variable) const {
  Piece piece;
  for (const Range& range : source_ranges()) {
    piece.loops.push_back({new_variable("d" + std::to_string(piece.loops.size())), range});
  }
  const std::vector<Index> at =
      mapped(piece.loops, [](const Piece::Loop& loop) { return Index::variable(loop.variable); });
  for (const size_t plain : blocks_.dimensions) {
    const Index start = at[blocks_.outer(plain)] * blocks_.size_of(plain);
    Range& within = piece.loops[blocks_.inner(plain)].range;
    within = intersection(within, {ranges()[plain].begin - start, ranges()[plain].end - start});
  }
  piece.body = {{{result(), blocks_.to_plain(at)}, source().load(at)}};
  return {piece};
}

}  // namespace tilewright
