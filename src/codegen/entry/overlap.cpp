#include "codegen/entry/overlap.h"

#include "codegen/entry/guards.h"
#include "codegen/entry/inspections.h"
#include "codegen/tree/scalars.h"
#include "ir/analysis/errors.h"

namespace tilewright::codegen {
namespace {

class OverlapTests {
 public:
  explicit OverlapTests(Unit& unit) : unit_(unit), kernel_(unit.kernel()), scalars_{kernel_} {
    for (const std::string& name : kernel_.arguments) {
      const Tensor& tensor = kernel_.tensors.at(name);
      if (!tensor.is_gathered || !kernel_.touched.at(name).empty())
        (tensor.table_levels == 0 ? arrays_ : tables_).push_back(name);
    }
  }

  c::Body run(const c::Expr& threads) const {
    c::Body body = mapped(arrays_, [&](const std::string& name) {
      return c::declare("const tw_memory", memory(name), elements_from(c::variable(name), name));
    });
    Names tested;
    for (const std::string& written : arrays_) {
      if (!writes_to(kernel_.body, written)) continue;
      tested.push_back(written);
      const std::string& record = kernel_.tensors.at(written).record;
      std::optional<c::Expr> any;
      for (const std::string& other : without(arrays_, tested)) {
        if (!record.empty() && kernel_.tensors.at(other).record == record) continue;
        const c::Expr test = overlap(written, other);
        any = any ? c::binary("||", *any, test) : test;
      }
      if (any) body.push_back(give_up_if(*any, Status::Overlap));
    }
    for (const std::string& name : arrays_) append(body, test_errno(name, memory(name)));
    if (!tables_.empty()) append(body, test_rows(tested));
    append(body,
           inspect_gathers(unit_, threads, [&](const std::string& tensor, const c::Expr& read) {
             c::Body tests = test_apart(tested, read);
             append(tests, test_errno(tensor, read));
             return tests;
           }));
    return body;
  }

 private:
  c::Expr memory(const std::string& tensor) const { return unit_.variable(tensor + "_memory"); }

  c::Body test_apart(const Names& arrays, const c::Expr& span) const {
    return mapped(arrays, [&](const std::string& array) {
      return give_up_if(c::call("tw_overlap", {memory(array), span}), Status::Overlap);
    });
  }

  // The tiles keep errno aside while they run, and a pointer to it would see that.
  c::Body test_errno(const std::string& tensor, const c::Expr& span) const {
    const Type type = kernel_.tensors.at(tensor).type;
    if (kernel_.is_function || type.is_float() || (type.bits != 8 && type.bits != kInt.bits) ||
        !(has_parallel_loop(kernel_.body) || may_set_errno(kernel_)))
      return {};
    return {give_up_if(c::call("tw_holds_errno", {span}), Status::Overlap)};
  }

  // Each extent, and then its stride in bytes.
  static std::vector<Index> layout_of(const Tensor& tensor) {
    std::vector<Index> layout;
    Index elements = 1;
    for (const auto& [origin, extent, stride] : tensor.dimensions) {
      if (stride) {
        append(layout, {extent, *stride * tensor.type.bytes()});
      } else {
        elements = elements * extent;
      }
    }
    return tensor.is_strided() ? layout : std::vector<Index>{elements, tensor.type.bytes()};
  }

  // A function has no loops to fall back on, so it must take views that only interleave.
  c::Expr overlap(const std::string& first, const std::string& second) const {
    const Tensor& one = kernel_.tensors.at(first);
    const Tensor& other = kernel_.tensors.at(second);
    if (!kernel_.is_function || (!one.is_strided() && !other.is_strided()))
      return c::call("tw_overlap", {memory(first), memory(second)});
    std::vector<Index> layout = layout_of(one);
    append(layout, layout_of(other));
    return c::call("TW_SHARE",
                   {memory(first), memory(second), c::number(one.type.bytes() + other.type.bytes()),
                    c::number(std::ssize(layout) / 2), scalars_.index_list(layout)});
  }

  c::Expr is_written(const std::string& tensor) const {
    return c::number(writes_to(kernel_.body, tensor) ? 1 : 0);
  }

  c::Expr elements_from(const c::Expr& pointer, const std::string& tensor) const {
    const std::vector<Range> box = argument_box(kernel_, tensor);
    const Access first{tensor, mapped(box, &Range::begin)};
    const Access last{tensor, mapped(box, [](const Range& range) { return range.end - 1; })};
    const auto offset = [&](const Access& own) {
      return kernel_.tensors.at(tensor).is_gathered ? scalars_.index(own.subscripts.front())
                                                    : scalars_.offset(own);
    };
    return c::call("tw_memory_of", {pointer, c::number(kernel_.tensors.at(tensor).type.bytes()),
                                    offset(first), offset(last)});
  }

  using RowVisitor = std::function<c::Body(const c::Expr& span, const c::Expr& is_written)>;

  // Visits what `row` points to: more pointers, or at last elements.
  c::Body visit_rows(Access row, const RowVisitor& visit) const {
    const size_t level = row.subscripts.size();
    const c::Expr pointer = scalars_.row(row, level);
    const Tensor& table = kernel_.tensors.at(row.tensor);
    if (level == table.table_levels)
      return visit(elements_from(pointer, row.tensor), is_written(row.tensor));
    const auto [begin, end] = argument_box(kernel_, row.tensor)[level];
    const std::string counter = unit_.local(fmt::format("row{}", level));
    row.subscripts.push_back(Index::variable(counter));
    c::Body body = visit(c::call("tw_memory_of", {pointer, c::word("sizeof(void *)"),
                                                  scalars_.index(table.slot_of(level, begin)),
                                                  scalars_.index(table.slot_of(level, end - 1))}),
                         c::number(0));
    body.push_back(scalars_.loop(counter, {begin, end}, visit_rows(row, visit)));
    return body;
  }

  c::Body visit_tables(const RowVisitor& visit) const {
    c::Body body;
    for (const std::string& name : tables_) append(body, visit_rows({name, {}}, visit));
    return body;
  }

  // Rows that are written must be apart from all others, which takes a sorted list of them.
  c::Body test_written_rows() const {
    const std::string rows = unit_.local("rows");
    const c::Expr list = c::unary("&", c::variable(rows));
    c::Body body{c::declare("tw_rows", c::variable(rows), c::braces(std::vector(4, c::number(0))))};
    append(body, visit_tables([&](const c::Expr& span, const c::Expr& written) {
             return c::Body{c::evaluate(c::call("tw_add_row", {list, span, written}))};
           }));
    for (const std::string& name : arrays_)
      body.push_back(c::evaluate(c::call("tw_test_rows", {list, memory(name), is_written(name)})));
    body.push_back(give_up_if(c::call("tw_rows_overlap", {list}), Status::Overlap));
    return body;
  }

  c::Body test_rows(const Names& written_arrays) const {
    const bool writes_rows = std::ranges::any_of(
        tables_, [&](const std::string& name) { return writes_to(kernel_.body, name); });
    // A row's test costs as much as this many statement instances.
    const int64_t row_cost = writes_rows ? 128 : 32;
    c::Body body;
    if (kernel_.least_work > 0) {
      const std::vector<Volume> cost = mapped(tables_, [&](const std::string& name) {
        Volume rows = mapped(argument_box(kernel_, name), &Range::extent);
        rows.resize(kernel_.tensors.at(name).table_levels);
        rows.emplace_back(row_cost);
        return rows;
      });
      body.push_back(
          give_up_if(c::binary("<", scalars_.work(work_of(kernel_.body)), scalars_.work(cost)),
                     Status::LittleWork));
    }
    append(body, writes_rows ? test_written_rows()
                             : visit_tables([&](const c::Expr& span, const c::Expr&) {
                                 return test_apart(written_arrays, span);
                               }));
    return body;
  }

  Unit& unit_;
  const Kernel& kernel_;
  Scalars scalars_;
  Names arrays_;
  Names tables_;
};

}  // namespace

c::Body overlap_guards(Unit& unit, const c::Expr& threads) {
  return OverlapTests(unit).run(threads);
}

}  // namespace tilewright::codegen
