#include "ir/lanes/vector_body.h"

#include <bit>

#include "ir/analysis/locals.h"
#include "ir/analysis/operands.h"
#include "ir/core/conditions.h"
#include "ir/lanes/iteration.h"
#include "ir/lanes/phases.h"

namespace tilewright {
namespace {

using Records = VectorBody::Records;

class Layout {
 public:
  Layout(const Kernel& kernel, const std::string& loop) : kernel_(kernel), loop_(loop) {}

  // How many elements `second` lies after `first`.
  std::optional<int64_t> distance(const Access& first, const Access& second) const {
    const Tensor& tensor = kernel_.tensors.at(first.tensor);
    if (first.tensor != second.tensor ||
        !std::equal(first.subscripts.begin(),
                    first.subscripts.begin() + static_cast<ptrdiff_t>(tensor.table_levels),
                    second.subscripts.begin()))
      return std::nullopt;
    return (tensor.offset_of(second.subscripts) - tensor.offset_of(first.subscripts)).constant();
  }

  static Access moved(Access access, int64_t by) {
    access.subscripts.back() = access.subscripts.back() + by;
    return access;
  }

  // The records that start at `access`, unless it runs along memory or jumps far.
  std::optional<Records> records_at(const Access& access) const {
    const int64_t step = step_of(kernel_, access, loop_).constant().value_or(0);
    if (step == 0 || step == 1 || std::abs(step) > kMostFields ||
        distance(access, moved(access, 1)) != 1)
      return std::nullopt;
    return Records{access, std::abs(step), step < 0};
  }

 private:
  const Kernel& kernel_;
  const std::string& loop_;
};

class Builder {
 public:
  // Records that fill lanes of `word_bytes` are loaded as such.
  Builder(const Kernel& kernel, const Iteration& iteration, const std::string& loop, bool may_group,
          int word_bytes = 0)
      : kernel_(kernel),
        iteration_(iteration),
        loop_(loop),
        may_group_(may_group),
        word_bytes_(word_bytes),
        layout_(kernel, loop),
        types_(iteration.graph, results(), iteration.names, loop, words()) {}

  VectorBody run() {
    body_.margins = iteration_.margins;
    body_.period = iteration_.period;

    for (const Iteration::Sum& sum : iteration_.sums) add_sum(sum);
    for (const ValueGraph::Id id : iteration_.scans) {
      const Expr& shape = iteration_.graph[id].shape;
      body_.scans.push_back(
          {types_.as(id, shape->type)->access.tensor, shape->access, shape->type});
    }
    for (const auto& [search, candidate] : iteration_.searches) {
      const Type type = search.candidate->type;
      body_.searches.push_back({search.best,
                                types_.as(candidate, type.bits < kInt.bits ? kInt : type),
                                search.seeks_least, search.is_strict});
    }
    body_.may_repeat = !body_.keeps_state();
    for (const Iteration::Store& store : iteration_.stores) {
      for (const Access& load : iteration_.loads)
        body_.may_repeat = body_.may_repeat && are_apart(load, store.target);
    }
    std::vector<Access> done;
    for (const Iteration::Store& store : iteration_.stores) {
      if (!contains(done, store.target)) add_store(store, done);
    }
    body_.values = types_.definitions();
    for (NamedValue& own : body_.values) finish(own.value);
    for (VectorBody::Store& store : body_.stores) {
      for (Expr& value : store.values) finish(value);
      if (store.condition) finish(store.condition);
      body_.widest = std::max(body_.widest, store.values.front()->type.bytes());
    }
    for (VectorBody::Sum& sum : body_.sums) {
      for (Expr& term : sum.terms) finish(term);
      body_.widest = std::max(body_.widest, sum.terms.front()->type.bytes());
    }
    for (const VectorBody::Scan& scan : body_.scans)
      body_.widest = std::max(body_.widest, scan.lane.bytes());
    for (VectorBody::Search& search : body_.searches) {
      finish(search.candidate);
      body_.widest = std::max(body_.widest, search.candidate->type.bytes());
    }
    return std::move(body_);
  }

 private:
  Type type_of(const Access& access) const { return kernel_.tensors.at(access.tensor).type; }

  bool fills_words(const Expr& node) const {
    if (node->kind != ExprKind::Load || guard_of(node) || node->type.is_float() ||
        !kernel_.tensors.contains(node->access.tensor))
      return false;
    const auto records = layout_.records_at(node->access);
    return records && records->fields > 1 && records->fields <= 4 &&
           std::cmp_equal(
               std::bit_ceil(static_cast<uint64_t>(records->fields * node->type.bytes())),
               word_bytes_);
  }

  std::map<ValueGraph::Id, int> words() const {
    std::map<ValueGraph::Id, int> widened;
    for (ValueGraph::Id id = 0; id < iteration_.graph.size(); ++id) {
      if (fills_words(iteration_.graph[id].shape)) widened[id] = 8 * word_bytes_;
    }
    return widened;
  }

  std::vector<std::pair<ValueGraph::Id, int>> results() const {
    std::vector<std::pair<ValueGraph::Id, int>> all;
    for (const Iteration::Store& store : iteration_.stores) {
      all.emplace_back(store.value, type_of(store.target).bits);
      if (store.condition) all.emplace_back(*store.condition, kIndexType.bits);
    }
    for (const ValueGraph::Id id : iteration_.scans) all.emplace_back(id, kIndexType.bits);
    for (const auto& search : iteration_.searches) all.emplace_back(search.second, kIndexType.bits);
    for (const Iteration::Sum& sum : iteration_.sums)
      all.emplace_back(sum.term,
                       sum.combiner == Combiner::Sum ? type_of(sum.target).bits : kIndexType.bits);
    return all;
  }

  // The two whose distances or products are the terms, in lanes for which there is an instruction.
  std::vector<Expr> grouped_terms(ValueGraph::Id term, int bits) {
    constexpr Type kBytes{Type::Kind::Unsigned, 8};
    constexpr Type kShorts{Type::Kind::Signed, 16};
    const ValueGraph& graph = iteration_.graph;
    const auto all_as = [&](const std::vector<ValueGraph::Id>& ids, Type type) {
      const bool all_fit = std::ranges::all_of(ids, [&](ValueGraph::Id id) {
        return fits(graph[id].range, type) && types_.bits_of(id) <= type.bits;
      });
      return all_fit ? mapped(ids, [&](ValueGraph::Id id) { return types_.as(id, type); })
                     : std::vector<Expr>{};
    };
    const std::vector<ValueGraph::Id>& operands = graph[term].operands;
    if (graph[term].is("-") && operands.size() == 2 && graph[operands[0]].is("greater") &&
        graph[operands[1]].is("lesser") &&
        graph[operands[0]].operands == graph[operands[1]].operands) {
      if (auto both = all_as(graph[operands[0]].operands, kBytes); !both.empty()) return both;
    }
    if (const auto one = all_as({term}, kBytes); !one.empty())
      return {one[0], expr::integer(kBytes, 0)};
    if (bits != kInt.bits) return {};
    if (graph[term].is("*") && graph[term].shape->type.bits >= bits) {
      if (auto both = all_as(operands, kShorts); !both.empty()) return both;
    }
    const auto one = all_as({term}, kShorts);
    return one.empty() ? one : std::vector{one[0], expr::integer(kShorts, 1)};
  }

  void add_sum(const Iteration::Sum& sum) {
    const int bits = type_of(sum.target).bits;
    const int own = types_.bits_of(sum.term);
    VectorBody::Sum parts{sum.target, sum.combiner, sum.statement->stores_conditionally};
    if (sum.combiner == Combiner::Sum && may_group_) parts.terms = grouped_terms(sum.term, bits);
    if (!parts.terms.empty()) {
      parts.lane = {Type::Kind::Unsigned, parts.terms[0]->type.bits == 8 ? 64 : 32};
    } else {
      parts.lane = sum.combiner == Combiner::Sum
                       ? Type{Type::Kind::Unsigned, std::max(bits, own)}
                       : narrowest_type(iteration_.graph[sum.term].range, own);
      parts.terms = {types_.as(sum.term, parts.lane)};
    }
    body_.sums.push_back(parts);
  }

  // The stores that fill the record of `store`, in their order. Else none.
  std::vector<Iteration::Store> record_of(const Iteration::Store& store, int64_t fields) const {
    std::map<int64_t, Iteration::Store> near;
    for (const Iteration::Store& other : iteration_.stores) {
      const int64_t distance = layout_.distance(store.target, other.target).value_or(fields);
      if (std::abs(distance) < fields && !other.condition &&
          step_of(kernel_, other.target, loop_) == step_of(kernel_, store.target, loop_))
        near.emplace(distance, other);
    }
    if (std::ssize(near) != fields || near.rbegin()->first - near.begin()->first >= fields)
      return {};
    return mapped(near, [](const auto& own) { return own.second; });
  }

  void add_store(const Iteration::Store& store, std::vector<Access>& done) {
    const Type type = type_of(store.target);
    const auto records = layout_.records_at(store.target);
    std::vector<Iteration::Store> fields =
        records ? record_of(store, records->fields) : std::vector<Iteration::Store>{};
    VectorBody::Store& own = body_.stores.emplace_back();
    own.records = {store.target};
    if (fields.empty()) {
      fields = {store};
    } else if (records) {
      own.records = {fields.front().target, records->fields, records->is_reversed};
    }
    // What a store needs is loaded before the one ahead of it.
    const bool goes_first = !body_.may_repeat && fields.size() < iteration_.stores.size();
    for (const Iteration::Store& field : fields) {
      const Expr value = types_.as(field.value, type);
      own.values.push_back(goes_first ? types_.named(field.target.tensor, value) : value);
      done.push_back(field.target);
    }
    if (!store.condition) return;
    own.condition = types_.condition(*store.condition);
    if (!goes_first) return;
    const Type flag{Type::Kind::Signed, type.bits};
    const Expr zero = expr::integer(flag, 0);
    own.condition = expr::binary(
        "!=", types_.named("stores", expr::select(own.condition, expr::integer(flag, -1), zero)),
        zero);
  }

  // Another thread may be writing the fields that the loop skips.
  bool may_load(const Records& records) const {
    const auto is_touched = [&](int64_t field) {
      return std::ranges::any_of(iteration_.certain, [&](const Access& own) {
        return layout_.distance(records.first, own) == field;
      });
    };
    bool is_whole = true;
    for (int64_t field = 0; field < records.fields; ++field)
      is_whole = is_whole && is_touched(field);
    return is_whole || !writes_to(kernel_.body, records.first.tensor);
  }

  // Records are laid from the end at which the loop starts, so only the next iteration has to
  // exist.
  Access field_of(const Access& access, Records records, const std::optional<Type>& words) {
    const int64_t direction = records.is_reversed ? -1 : 1;
    int64_t behind = 0;
    int64_t ahead = 0;
    for (const Access& other : iteration_.certain) {
      const auto distance = layout_.distance(access, other);
      if (!distance || step_of(kernel_, other, loop_) != direction * records.fields) continue;
      behind = std::max(behind, -direction * *distance);
      ahead = std::max(ahead, direction * *distance);
    }
    const int64_t passed = behind % records.fields;
    const int64_t field = records.is_reversed ? records.fields - 1 - passed : passed;
    records.first = Layout::moved(access, -field);
    if (!may_load(records)) return access;
    body_.needs_next = body_.needs_next || passed + ahead + 1 < records.fields;
    auto load = std::ranges::find_if(body_.loads, [&](const VectorBody::Load& own) {
      return layout_.distance(own.records.first, records.first) == 0 && own.words == words &&
             own.records.fields == records.fields && own.records.is_reversed == records.is_reversed;
    });
    if (load == body_.loads.end()) {
      load = body_.loads.insert(
          load, {fmt::format("{}_fields#{}", access.tensor, body_.loads.size()), records, words});
    }
    return {load->name, {Index::variable(loop_), field}};
  }

  void measure(const Expr& value) {
    if (!expr::uses(value, loop_) || as_test(value)) return;
    if (!expr::is_comparison(value) && !expr::is_logical(value))
      body_.widest = std::max(body_.widest, value->type.bytes());
    for (const Expr& operand : value->operands) measure(operand);
  }

  void finish(Expr& value) {
    value = expr::rewrite(value, [&](const Expr& node) -> Expr {
      if (pairs_neighbours(kernel_, node, loop_)) return node;
      const bool is_word = node->kind == ExprKind::Cast && !node->type.is_float() &&
                           node->type.bytes() == word_bytes_ && fills_words(node->operands[0]);
      const Expr& read = is_word ? node->operands[0] : node;
      if (read->kind != ExprKind::Load || guard_of(read) ||
          !kernel_.tensors.contains(read->access.tensor))
        return nullptr;
      const auto records = layout_.records_at(read->access);
      if (!records) return node;
      const Type type{read->type.kind, node->type.bits};
      const Access field =
          field_of(read->access, *records, is_word ? std::optional(type) : std::nullopt);
      return field == read->access ? node : expr::cast(node->type, expr::load(type, field));
    });
    measure(value);
  }

  const Kernel& kernel_;
  const Iteration& iteration_;
  const std::string& loop_;
  bool may_group_;  // A lane of a sum may take several terms.
  int word_bytes_;
  Layout layout_;
  LaneTypes types_;
  VectorBody body_;
};

}  // namespace

size_t VectorBody::size() const {
  size_t nodes = 0;
  for (const NamedValue& own : values) nodes += own.value->size;
  for (const Store& store : stores) {
    for (const Expr& value : store.values) nodes += value->size;
  }
  for (const Sum& sum : sums) {
    for (const Expr& term : sum.terms) nodes += term->size;
  }
  for (const Search& search : searches) nodes += search.candidate->size;
  return nodes;
}

VectorBody vector_body(const Kernel& kernel, const Nest& nest,
                       std::span<const Statement> statements, const std::string& loop,
                       const Names& locals) {
  const Iteration iteration = iteration_of(kernel, nest, statements, loop, locals);
  VectorBody body = Builder(kernel, iteration, loop, true).run();
  // Those instructions take whole vectors.
  const bool has_partial_terms = std::ranges::any_of(body.sums, [&](const VectorBody::Sum& sum) {
    return sum.terms.size() == 2 && sum.terms[0]->type.bytes() < body.widest;
  });
  if (has_partial_terms) body = Builder(kernel, iteration, loop, false).run();
  // Where the lanes are as wide as a record anyway, shifts take its fields apart, and widen them
  // too.
  const auto fills_a_lane = [&](const VectorBody::Load& own) {
    const int64_t bytes =
        own.records.fields * kernel.tensors.at(own.records.first.tensor).type.bytes();
    return own.records.fields > 1 && bytes <= body.widest && 2 * bytes > body.widest;
  };
  if (std::ranges::none_of(body.loads, fills_a_lane)) return body;
  VectorBody in_words = Builder(kernel, iteration, loop, false, body.widest).run();
  return in_words.widest == body.widest ? in_words : body;
}

int short_lanes(const VectorBody& body, int lanes) {
  constexpr int kShortestVector = 16;
  const int few = kShortestVector / body.widest;
  // A search would take longer to merge those lanes than they save.
  return few < lanes && few >= 4 && body.searches.empty() ? few : 0;
}

bool rows_run_on(const Kernel& kernel, const Nest& nest, const std::string& outer,
                 const std::string& inner, const Names& locals) {
  const Names temporaries = temporaries_in(kernel, nest, inner, locals);
  return std::ranges::all_of(nest.statements(), [&](const Statement& statement) {
    const Names& loops = statement.loops;
    const size_t level = position_of(loops, outer);
    if (level == loops.size()) return true;
    if (level + 1 == loops.size() || loops[level + 1] != inner ||
        shared_depth(statement, nest.statements().back()) <= level + 1)
      return false;
    const Index extent = nest.span(statement, inner).range.extent();
    std::vector<Expr> nodes = expr::nodes(statement.value);
    nodes.push_back(expr::load(statement.value->type, statement.target));
    return std::ranges::all_of(nodes, [&](const Expr& node) {
      const Access& access = node->access;
      if (node->kind != ExprKind::Load) return !node->index.uses(outer) && !node->index.uses(inner);
      if (contains(temporaries, access.tensor)) {
        // Its first subscripts only say whose it is.
        return std::ranges::none_of(
            std::span(access.subscripts).subspan(std::min(level + 2, access.subscripts.size())),
            [&](const Index& own) { return own.uses(outer) || own.uses(inner); });
      }
      return !changes_row(kernel.tensors.at(access.tensor), access, outer) &&
             moves_evenly(node, outer) && moves_evenly(node, inner) &&
             step_of(kernel, access, outer) == step_of(kernel, access, inner) * extent;
    });
  });
}

}  // namespace tilewright
