#include "plan/strategies/stages.h"

#include "ir/ops/pad.h"

namespace tilewright::plan {
namespace {

// Past this, a copy of the pad costs less than the tests of a border's many loads.
constexpr int64_t kMostTaps = 27;
// So it does in rows of up to this many elements, which are mostly border.
constexpr int64_t kShortRow = 64;
constexpr int64_t kShortNarrowRow = 32;  // Of 8- and 16-bit elements.
constexpr size_t kMostNodes = 600;

int64_t terms_of(const Statement& statement) {
  int64_t terms = 1;
  for (const std::string& loop : statement.ignored_loops()) {
    const int64_t extent = statement.range(loop).extent().constant().value_or(INT32_MAX);
    terms = std::min<int64_t>(terms * std::min<int64_t>(extent, INT32_MAX), INT32_MAX);
  }
  return terms;
}

// The nests that read `tensor`, with null for any other op.
std::vector<NestPtr> readers_of(const Draft& draft, const std::string& tensor) {
  return mapped(filtered(ops_in(draft.kernel().body),
                         [&](const OpPtr& op) {
                           return contains(tensors_read({op}), tensor) &&
                                  !contains(tensors_written({op}), tensor);
                         }),
                nest_or_null);
}

// True for a small window, in which no register kernel would find operands to reuse.
bool is_small_stencil(const Draft& draft, const NestPtr& nest) {
  if (!nest || terms_of(deepest(nest->statements())) > kMostTaps) return false;
  const auto shape = shape_of(draft.kernel(), *main_part(*nest), draft.machine());
  return shape && (shape->rows.empty() || shape->reductions.empty()) &&
         std::ranges::none_of(nest->reads(), [&](const Access& access) {
           return is_strided(draft.kernel(), access, shape->vector);
         });
}

// A window that slides along the vector loop, or down a plain image, is best as one expression.
bool slides_in_a_plane(const Statement& statement) {
  const std::vector<Index>& subscripts = statement.target.subscripts;
  if (subscripts.empty()) return false;
  const auto slides = [&](const Index& subscript) {
    return without(subscript.variables(), statement.ignored_loops()) != subscript.variables();
  };
  return std::ranges::all_of(expr::loads(statement.value), [&](const Access& access) {
    const auto sliding = std::ranges::count_if(access.subscripts, slides);
    return !access.uses(subscripts.back().text()) || sliding <= 1 ||
           slides(access.subscripts.back());
  });
}

bool pads_short_rows(const Kernel& kernel, const Pad& pad) {
  const Tensor& padded = kernel.tensors.at(pad.result());
  const std::vector<Index> shape = padded.shape();
  if (shape.empty()) return false;
  const Index border = pad.options().low.back() + pad.options().high.back();
  const int64_t most = padded.type.bytes() < 4 ? kShortNarrowRow : kShortRow;
  return border != 0 && (shape.back() - border).constant().value_or(INT64_MAX) <= most;
}

// True where one statement reads each element once at most.
bool is_read_once(const Draft& draft, const Statement& definition) {
  const std::string& tensor = definition.target.tensor;
  const std::vector<NestPtr> readers = readers_of(draft, tensor);
  if (readers.size() != 1 || !readers.front() || readers.front()->statements().size() != 1)
    return false;
  const Statement& reader = readers.front()->statements().front();
  const std::vector<Expr> uses = filtered(
      expr::nodes(reader.value), [&](const Expr& node) { return node->access.tensor == tensor; });
  const Access& element = uses.front()->access;
  return !reader.loops.empty() &&
         reader.value->size + uses.size() * definition.value->size <= kMostNodes &&
         std::ranges::all_of(uses, [&](const Expr& use) { return use->access == element; }) &&
         std::ranges::all_of(reader.loops,
                             [&](const std::string& loop) { return element.uses(loop); }) &&
         element.subscripts.back().step(reader.loops.back()) == 1;
}

}  // namespace

void merge_stages(Draft& draft) {
  if (!draft.machine().choices.inlines) return;
  for (const std::string& tensor : draft.kernel().body.buffer_names()) {
    const std::vector<OpPtr> ops = draft.ops(tensor);
    const auto* pad = ops.empty() ? nullptr : dynamic_cast<const Pad*>(ops.front().get());
    const auto is_small = [&](const NestPtr& reader) { return is_small_stencil(draft, reader); };
    if (pad != nullptr && !pad->options().nofold && !pads_short_rows(draft.kernel(), *pad) &&
        std::ranges::all_of(readers_of(draft, tensor), is_small))
      draft.try_add(step::Inline{tensor});
  }
  for (const OpPtr& op : ops_in(draft.kernel().body)) {
    const NestPtr nest = nest_or_null(op);
    if (!nest || nest->statements().size() != 2) continue;
    const Statement& sums = nest->statements().back();
    // As one expression, the channels of a row's pixels make one long vector loop.
    const bool is_interleaved =
        terms_of(sums) <= kMostTaps && is_scattered(draft.kernel(), *nest) &&
        sums.target.subscripts.size() > long_loops(*nest, nest->statements().front()).size();
    if (is_interleaved || (is_small_stencil(draft, nest) && slides_in_a_plane(sums)))
      draft.try_add(step::WriteOut{name_of(op)});
  }
  for (const std::string& tensor : draft.kernel().body.buffer_names()) {
    const NestPtr nest = draft.nest(tensor);
    if (nest && nest->statements().size() == 1 && !nest->statements().front().loops.empty() &&
        is_read_once(draft, nest->statements().front()))
      draft.try_add(step::Inline{tensor});
  }
}

}  // namespace tilewright::plan
