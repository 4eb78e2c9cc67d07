#include "codegen/vector/row_groups.h"

#include "ir/analysis/operands.h"

namespace tilewright::codegen {

RowGroups::RowGroups(Unit& unit, const Nest& nest)
    : unit_(unit), core_(nest.core()), rows_(unit.local("rows")), count_(unit.local("row_count")) {
  unit.describe(rows_, "const tw_index *restrict " + rows_);
  for (const Statement& statement : nest.statements()) {
    for (const Access& access : statement.accesses()) {
      const auto offset = row_offset(access);
      if (!offset || contains(offsets_, *offset)) continue;
      arrays_.push_back(unit.local(fmt::format("{}_rows{}", access.tensor, offsets_.size())));
      offsets_.push_back(*offset);
      unit.describe(arrays_.back(), "const tw_index *restrict " + arrays_.back());
    }
  }
}

std::optional<Index> RowGroups::row_offset(const Access& access) const {
  const Tensor& tensor = unit_.kernel().tensors.at(access.tensor);
  Index offset;
  for (const std::string& loop : core_.registers().unrolled) {
    if (tensor.table_levels != 0 || !moves_evenly(expr::load(tensor.type, access), loop))
      return std::nullopt;
    offset = offset + step_of(unit_.kernel(), access, loop) * Index::variable(loop);
  }
  return offset == 0 ? std::nullopt : std::optional(offset);
}

void RowGroups::bind(Scalars& scalars, const c::Expr& row) const {
  IndexValues origin;
  for (const std::string& loop : core_.registers().unrolled) {
    scalars.bindings[loop] = value(row, loop);
    origin[loop] = 0;
  }
  scalars.placed = [groups = *this, &scalars, row,
                    origin](const Access& access) -> std::optional<c::Expr> {
    const size_t number = position_of(groups.offsets_, groups.row_offset(access));
    if (number == groups.offsets_.size()) return std::nullopt;
    return c::binary("+", c::subscript(c::variable(groups.arrays_[number]), row),
                     scalars.offset(expr::substitute(access, origin)));
  };
}

std::pair<Range, Range> RowGroups::place() const {
  const Index group = Index::variable(unit_.local("group"));
  return {{group, group + 1}, {0, Index::variable(unit_.local("group_count"))}};
}

c::Expr RowGroups::value(const c::Expr& row, const std::string& loop) const {
  const Names& loops = core_.registers().unrolled;
  return c::subscript(
      c::variable(rows_),
      c::binary("+", c::binary("*", c::number(static_cast<int64_t>(loops.size())), row),
                c::number(static_cast<int64_t>(position_of(loops, loop)))));
}

c::Body RowGroups::around(c::Body body) const {
  const Scalars scalars{unit_.kernel()};
  const RegisterBlock& registers = core_.registers();
  const auto rank = static_cast<int64_t>(registers.unrolled.size());
  const auto array = [&](const std::string& name, Index Range::* end) {
    const std::vector<c::Expr> values = mapped(registers.unrolled, [&](const std::string& loop) {
      return scalars.index(core_.span(loop).range.*end);
    });
    return c::declare("tw_index", c::variable(name), c::braces(values), {c::number(rank)});
  };
  const c::Expr first = unit_.variable("first_row");
  const c::Expr end = unit_.variable("row_ends");
  const c::Expr next = unit_.variable("next_row");
  const c::Expr groups = unit_.variable("groups");
  const std::string group = unit_.local("group");
  const auto start = [&](int64_t ahead) {
    return c::call("tw_start", {groups, scalars.index(Index::variable(group) + ahead)});
  };
  // Without the minimum, gcc may warn that the loops over the rows pass the ends of their arrays.
  const c::Expr count =
      c::call("tw_min", {c::binary("-", start(1), start(0)), c::number(registers.group)});
  c::Body step = {c::declare_index(c::variable(count_), count),
                  c::evaluate(c::call("tw_take_rows", {c::variable(rows_), c::variable(count_),
                                                       c::number(rank), next, first, end}))};
  // Without first values, gcc may warn of the rows that a short group leaves out.
  const auto table = [](const std::string& name, int64_t length) {
    return c::declare("tw_index", c::variable(name), c::braces({c::number(0)}),
                      {c::number(length)});
  };
  c::Body code = {table(rows_, registers.group * rank)};
  const c::Expr row = unit_.variable("row");
  Scalars of_row = scalars;
  bind(of_row, row);
  const std::set<std::string> needed = c::close_over(body);
  for (size_t number = 0; number < arrays_.size(); ++number) {
    const std::string& name = arrays_[number];
    if (!needed.contains(name)) continue;
    code.push_back(table(name, registers.group));
    step.push_back(c::for_range(
        row.name(), c::number(0), c::variable(count_),
        {c::assign(c::subscript(c::variable(name), row), of_row.index(offsets_[number]))}));
  }
  if (const std::string name = unit_.local("group_count"); needed.contains(name))
    step.push_back(c::declare_index(c::variable(name), c::member(groups, "count")));
  append(step, body);
  const c::Expr total = c::call("tw_count_rows", {c::number(rank), first, end});
  append(code, {array(first.name(), &Range::begin), array(next.name(), &Range::begin),
                array(end.name(), &Range::end),
                c::declare("const tw_tiles", groups,
                           c::call("tw_even", {c::number(0), total, c::number(registers.group),
                                               c::number(1)})),
                c::for_range(group, c::number(0), c::member(groups, "count"), step)});
  return code;
}

NestPtr groups_around(const TiledLoop& loop) {
  NestPtr nest = loop.body.nodes.size() == 1 ? nest_or_null(loop.body.nodes.front().op()) : nullptr;
  if (!nest || nest->registers().group == 0 || loop.threads || !loop.body.buffers.empty())
    return nullptr;
  const Nest core = nest->core();
  for (const TileIterator& iterator : loop.iterators) {
    for (const std::string& row : core.registers().unrolled) {
      const Range range = core.span(row).range;
      for (const std::string& variable : iterator.variables()) {
        if (range.begin.uses(variable) || range.end.uses(variable)) return nullptr;
      }
    }
    if (iterator.kind != IteratorKind::Parallel) return nullptr;
  }
  return nest;
}

}  // namespace tilewright::codegen
