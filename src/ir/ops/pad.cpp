#include "ir/ops/pad.h"

#include "ir/core/affine.h"

namespace tilewright {
namespace {

std::vector<Index> padded_shape(std::vector<Index> shape, const Pad::Options& options) {
  for (size_t index = 0; index < shape.size(); ++index) {
    shape[index] = options.low[index] + shape[index] + options.high[index];
  }
  return shape;
}

Index clamp(const Index& value, const Index& least, const Index& greatest) {
  return min(max(value, least), greatest);
}

}  // namespace

Pad::Pad(const View& source, const std::string& result, Options options)
    : Movement(source, result, padded_shape(source.shape(), options)),
      options_(std::move(options)) {}

const Names& Pad::mode_names() {
  static const Names names = {"constant", "edge", "reflect", "wrap"};
  return names;
}

std::shared_ptr<const Pad> Pad::with_guard() const {
  const auto guarded = std::make_shared<Pad>(*this);
  guarded->options_.guard = true;
  return guarded;
}

bool Pad::pads(size_t dimension) const {
  return options_.low[dimension] != 0 || options_.high[dimension] != 0;
}

std::vector<Pad::Parts> Pad::parts() const {
  std::vector<Parts> all;
  for (const Range& tile : ranges()) {
    const size_t dimension = all.size();
    const Index& low = options_.low[dimension];
    const Index& size = source().axes[dimension].extent;
    Parts parts{0, tile, 0};
    if (pads(dimension)) {
      parts.low = clamp(low - tile.begin, 0, tile.extent());
      parts.data = {clamp(tile.begin - low, 0, size), clamp(tile.end - low, 0, size)};
      parts.high = tile.extent() - parts.data.extent() - parts.low;
    }
    all.push_back(parts);
  }
  return all;
}

Index Pad::has_data() const {
  Index least = 1;
  for (const Parts& part : parts()) {
    // One empty dimension decides it, whatever the others are.
    if (part.data.extent().constant().value_or(1) <= 0) return 0;
    least = min(least, part.data.extent());
  }
  return least;
}

Index Pad::is_interior() const {
  Index least = 1;
  const std::vector<Range> tile = ranges();
  for (size_t dimension = 0; dimension < tile.size(); ++dimension) {
    const Index& low = options_.low[dimension];
    std::vector<Index> tests = {tile[dimension].extent()};
    if (low != 0) tests.push_back(tile[dimension].begin - low + 1);
    if (options_.high[dimension] != 0)
      tests.push_back(low + source().axes[dimension].extent - tile[dimension].end + 1);
    for (const Index& test : tests) {
      if (test.constant().value_or(1) <= 0) return 0;
      least = min(least, test);
    }
  }
  return least;
}

Access Pad::unpadded(std::vector<Index> subscripts) const {
  std::ranges::transform(subscripts, options_.low, subscripts.begin(), std::minus{});
  return source().at(subscripts);
}

Index Pad::source_subscript(size_t dimension, const Index& subscript) const {
  Index position = subscript - options_.low[dimension];
  const Index last = source().axes[dimension].extent - 1;
  if (!pads(dimension) || options_.mode == Mode::Constant) return position;
  if (options_.mode == Mode::Edge) return clamp(position, 0, last);
  if (options_.mode == Mode::Wrap) return mod(position, last + 1);
  const Index phase = mod(position, max(last * 2, 1));
  return min(phase, last * 2 - phase);
}

Range Pad::source_range(size_t dimension) const {
  if (!pads(dimension) || options_.mode == Mode::Constant) return parts()[dimension].data;
  const Index first = ranges()[dimension].begin - options_.low[dimension];
  const Index final = ranges()[dimension].end - 1 - options_.low[dimension];
  const Index size = source().axes[dimension].extent;
  const Index last = size - 1;
  if (options_.mode == Mode::Edge) return {clamp(first, 0, last), clamp(final, 0, last) + 1};
  if (options_.mode == Mode::Reflect) {
    return {max(min(first, last * 2 - final), 0), min(max(final, first * -1), last) + 1};
  }
  // A tile that wraps around reads both ends, and so all that lies between them.
  const Index wraps = clamp(max(first * -1, final - last), 0, 1);
  return {max(min(first, size) - size * wraps, 0), min(max(final + 1, 0) + size * wraps, size)};
}

std::vector<Slice> Pad::operands() const {
  std::vector<Range> read;
  read.reserve(source().axes.size());
  for (size_t dimension = 0; dimension < source().axes.size(); ++dimension)
    read.push_back(source_range(dimension));
  return {source().slice(read)};
}

Expr Pad::element(const std::vector<Index>& subscripts) const {
  std::vector<Index> from;
  Index margin = 1;
  for (size_t dimension = 0; dimension < subscripts.size(); ++dimension) {
    from.push_back(source_subscript(dimension, subscripts[dimension]));
    if (pads(dimension))
      margin = min(margin, min(from.back() + 1, source().axes[dimension].extent - from.back()));
  }
  if (options_.mode != Mode::Constant) return source().load(from);
  const Expr is_inside =
      expr::binary(">", expr::index_value(kIndexType, margin), expr::integer(kIndexType, 0));
  return expr::select(is_inside, source().load(from), options_.value);
}

std::vector<Piece> Pad::pieces(const NewVariable& new_variable) const {
  const Names variables = new_variables(new_variable);
  const std::vector<Index> at = mapped(variables, Index::variable);
  const bool is_constant = options_.mode == Mode::Constant;
  const Expr padding = is_constant ? options_.value : element(at);

  // Each dimension in turn sheds the padding at both its ends, until only the data is left.
  std::vector<Piece> pieces;
  std::vector<Range> box = ranges();
  for (size_t dimension = 0; dimension < box.size(); ++dimension) {
    const Range tile = box[dimension];
    const Index& low = options_.low[dimension];
    const Range data{low, low + source().axes[dimension].extent};
    box[dimension] = {tile.begin, min(tile.end, data.begin)};
    if (low != 0) pieces.push_back(piece(variables, box, padding));
    box[dimension] = {max(tile.begin, data.end), tile.end};
    if (options_.high[dimension] != 0) pieces.push_back(piece(variables, box, padding));
    box[dimension] = pads(dimension) ? intersection(tile, data) : tile;
  }
  pieces.push_back(piece(variables, box, expr::load(source().type, unpadded(at))));
  if (!options_.guard || !is_constant) return pieces;

  for (Piece& part : pieces) part.condition = has_data();
  pieces.push_back(piece(variables, ranges(), padding));
  pieces.back().condition = Index(1) - has_data();
  return pieces;
}

std::string Pad::text() const {
  const std::string tile = results().front().text();
  const std::string padding = options_.mode == Mode::Constant
                                  ? "value = " + expr::text(options_.value)
                                  : "mode = " + mode_names()[static_cast<size_t>(options_.mode)];
  const bool guards = options_.guard && options_.mode == Mode::Constant;
  if (guards && has_data() == 0) return fmt::format("{} = fill({})", tile, padding);
  // The formulas say less than the amounts that they come from.
  const std::vector<Parts> own = parts();
  const bool is_known = std::ranges::all_of(
      own, [](const Parts& part) { return part.low.constant() && part.high.constant(); });
  const bool is_whole = ranges() == mapped(padded_shape(source().shape(), options_),
                                           [](const Index& extent) { return Range{0, extent}; });
  const auto list = [](const std::vector<Index>& amounts) {
    return joined(mapped(amounts, &Index::text));
  };
  const std::string flags = std::string(options_.nofold ? ", nofold" : "") +
                            (guards && !has_data().constant() ? ", guard" : "");
  const auto is_fixed = [](const Range& range) { return range.begin.constant().has_value(); };
  if ((is_known || (std::ranges::all_of(ranges(), is_fixed) && !is_whole)) &&
      options_.mode == Mode::Constant) {
    return fmt::format("{} = pad({}, low = [{}], high = [{}], {}{})", tile,
                       operands().front().text(), list(mapped(own, &Parts::low)),
                       list(mapped(own, &Parts::high)), padding, flags);
  }
  const bool is_sliced = source().offsets != std::vector<Index>(source().offsets.size()) ||
                         !std::ranges::all_of(source().shape(), is_linear);
  const auto from_zero = [](const Index& extent) { return Range{0, extent}; };
  return fmt::format(
      "{} of pad({}, low = [{}], high = [{}], {}{})", tile,
      is_sliced ? source().slice(mapped(source().shape(), from_zero)).text() : source().tensor,
      list(options_.low), list(options_.high), padding, flags);
}

}  // namespace tilewright
