// The part of Addresses for rows that know their own ends, as those of nested vectors do.
#include "frontend/c/lift/addresses.h"

namespace tilewright::clang_c {

// Such rows are nearly always equally long. The call site tests that, and measures the last one.
std::optional<Index> Addresses::row_length(const Address& end, const Address& start) {
  const Reach& reach = lifting_.reach;
  const auto is_row = [](const Address& own) {
    return own.table_levels == 1 && own.subscripts.size() == 2 && own.record.isNull();
  };
  if (!is_row(end) || !is_row(start) || end.base.key() != start.base.key() ||
      end.subscripts[0] != start.subscripts[0] || !is_affine(end.subscripts[0]) ||
      !moves(end.subscripts[0], reach.loops) || moves(end.subscripts[0], reach.open_loops) ||
      std::ranges::any_of(end.subscripts[0].variables(),
                          [](const std::string& own) { return own.starts_with("#data"); }))
    return std::nullopt;
  const Index row = end.subscripts[0];
  const Range rows = bounds_of(row, reach.domain, reach.loops);
  const isl::set runs = poly::exists(reach.domain, reach.loops);
  for (const Index& edge : {rows.begin, rows.end - 1}) {
    if (!is_affine(edge) ||
        !runs.is_subset(poly::exists(reach.domain.intersect(equal(row, edge)), reach.loops)))
      return std::nullopt;
  }
  const auto last = inputs_.spelled(rows.end - 1);
  const auto count = inputs_.spelled(rows.extent());
  if (!last || !count) return std::nullopt;

  const Path& table = start.base;
  const auto in_last_row = [&](const Address& own) {
    Path path = table;
    if (table.type->isPointerType()) path.pointers.push_back(table.object());
    path.text += fmt::format("[{}]{}", *last, own.row.substr((table.text + "[0]").size()));
    path.type = own.row_type;
    path.is_indirect = true;
    path.is_variable = false;
    lifting_.followed.emplace(path.text, path);
    return path;
  };
  const Path high = in_last_row(end);
  const Path low = in_last_row(start);
  const std::string length = fmt::format("({} - {})", high.text, low.text);
  if (!inputs_.may_evaluate(length, reach)) return std::nullopt;
  // The test comes before the kernel's own on the sizes, so it must be small beside the loops.
  const bool reuses_rows = std::ranges::any_of(
      lifting_.scop.statements, [](const clang::Stmt* own) { return loop_depth(own) > 2; });
  const std::string is_large =
      reuses_rows ? fmt::format("{} >= 16", length)
                  : fmt::format("{0} >= 32 && {0} * ({1}) >= 32768", length, *count);
  const std::string are_even = fmt::format("tw_has_even_rows(&{}, &{}, sizeof {}[0], {})", low.text,
                                           high.text, table.text, *count);
  Lifted& lifted = lifting_.lifted;
  if (!reach.is_probe) {
    add_once(lifted.preconditions, is_large);
    add_once(lifted.preconditions, are_even);
  }
  lifted.spellings[is_large] =
      fmt::format("the rows of {} repay a test of their lengths", table.text);
  lifted.spellings[are_even] = fmt::format("the rows of {} are equally long", table.text);
  Index size = inputs_.size(inputs_.computed(kIndexType, table.hint + "_row_length", length));
  lifting_.pointer_sizes.push_back({size.text(), high, low});
  lifted.spellings[size.text()] = fmt::format("row_length({})", table.text);
  lifted.surroundings.obstacle = fmt::format("the rows of '{}' hold their own lengths", table.text);
  return size;
}

}  // namespace tilewright::clang_c
