// Computes with constant tensors ahead of time.
#include "frontend/mlir/graph/constants.h"

#include <array>
#include <cstring>
#include <numeric>

#include "frontend/mlir/graph/arithmetic.h"
#include "frontend/mlir/graph/passes.h"
#include "ir/core/intervals.h"

namespace tilewright::graph {
namespace {

using Point = std::vector<int64_t>;

// Goes on in row-major order within the dimensions from `first` to `end`. False after the last.
bool advance(Point& at, const Point& extents, size_t first, size_t end) {
  while (end-- > first) {
    if (++at[end] < extents[end]) return true;
    at[end] = 0;
  }
  return false;
}

// Turns a value into closures over the point that its iterators are at.
class Evaluator {
 public:
  Evaluator(const Graph& graph, const Iterators& iterators)
      : at(iterators.size()), graph_(graph), names_(mapped(iterators, &Iterator::name)) {}

  std::function<Number()> compile(const Value& value) {
    if (const auto known = constant_of(value)) return [known] { return *known; };
    if (value->kind == Kind::Running) return [this] { return so_far; };
    if (value->kind == Kind::Index)
      return [index = compile(value->index)] { return Number{.integer = index()}; };
    if (value->kind == Kind::Load) {
      return [address = address_of(value), type = graph_.tensors.at(value->name).type] {
        return read_element(type, address());
      };
    }
    const auto parts = mapped(value->operands, [&](const Value& own) { return compile(own); });
    if (value->name == "select" && value->kind == Kind::Call)
      return [parts] { return parts[0]().integer != 0 ? parts[1]() : parts[2](); };
    const Operation operation = parts.empty() ? Operation() : operation_of(*value);
    has_failed = has_failed || !operation;
    return [parts, operation] {
      const Number left = parts.front()();
      return operation(left, parts.size() == 1 ? left : parts.back()());
    };
  }

  std::function<const char*()> address_of(const Value& load) {
    const Tensor& tensor = graph_.tensors.at(load->name);
    has_failed = has_failed || !tensor.bytes;
    return [this, parts = mapped(load->operands, [&](const Value& own) { return compile(own); }),
            extents = mapped(tensor.shape, &Index::offset), bytes = element_bytes(tensor.type),
            first = tensor.bytes.value_or("").data()]() -> const char* {
      int64_t offset = 0;
      for (size_t axis = 0; axis < parts.size(); ++axis) {
        const int64_t subscript = parts[axis]().integer;
        if (subscript < 0 || subscript >= extents[axis]) {
          has_failed = true;
          return nothing_.data();
        }
        offset = (offset * extents[axis]) + subscript;
      }
      return first + (offset * bytes);
    };
  }

  Point at;
  Number so_far;
  bool has_failed = false;

 private:
  std::function<int64_t()> compile(const Index& index) {
    std::vector<std::pair<int64_t, std::vector<std::function<int64_t()>>>> terms;
    for (const Index::Term& term : index.terms())
      terms.emplace_back(term.coefficient,
                         mapped(term.factors, [&](const auto& own) { return compile(*own); }));
    return [terms, offset = index.offset()] {
      auto sum = static_cast<uint64_t>(offset);
      for (const auto& [coefficient, factors] : terms) {
        auto product = static_cast<uint64_t>(coefficient);
        for (const auto& factor : factors) product *= static_cast<uint64_t>(factor());
        sum += product;
      }
      return static_cast<int64_t>(sum);
    };
  }

  std::function<int64_t()> compile(const Index::Factor& factor) {
    if (factor.operands.empty()) {
      has_failed = has_failed || !contains(names_, factor.text);
      return [this, place = position_of(names_, factor.text)] { return at[place]; };
    }
    const bool divides = factor.kind != Index::Kind::Min && factor.kind != Index::Kind::Max;
    has_failed = has_failed || (divides && !factor.operands[1].constant());
    return [kind = factor.kind, left = compile(factor.operands[0]),
            right = compile(factor.operands[1])] {
      return Index::apply(kind, left(), right()).offset();
    };
  }

  const Graph& graph_;
  Names names_;
  std::array<char, sizeof(int64_t)> nothing_{};
};

// Most of a model's weights only move, by constant strides.
bool copy_strided(const Graph& graph, const Definition& own, const Point& extents,
                  std::string& out) {
  const auto subscripts = indices_of(own.value->operands);
  if (!subscripts || extents.empty()) return false;
  const Tensor& source = graph.tensors.at(own.value->name);
  Intervals ranges;
  for (const Iterator& iterator : own.iterators) ranges[iterator.name] = {0, iterator.extent};
  Index offset;
  for (size_t axis = 0; axis < subscripts->size(); ++axis) {
    const Range values = values_of((*subscripts)[axis], ranges);
    if (values.begin.offset() < 0 || values.end.offset() > source.shape[axis].offset())
      return false;
    offset = offset * source.shape[axis] + (*subscripts)[axis];
  }
  const int64_t bytes = element_bytes(source.type);
  Point steps;
  Index rest = offset;
  for (const Iterator& iterator : own.iterators) {
    steps.push_back(offset.step(iterator.name).offset());
    rest = rest - iterator.variable() * steps.back();
  }
  if (!rest.constant()) return false;
  Point at(extents.size());
  char* next = out.data();
  do {
    const char* row =
        source.bytes.value_or("").data() +
        (std::inner_product(at.begin(), at.end(), steps.begin(), rest.offset()) * bytes);
    for (int64_t column = 0; column < extents.back(); ++column, next += bytes) {
      const char* element = row + (column * steps.back() * bytes);
      // A constant size makes one move of it.
      bytes == sizeof(float) ? std::memcpy(next, element, sizeof(float))
                             : std::memcpy(next, element, bytes);
    }
  } while (advance(at, extents, 0, extents.size() - 1));
  return true;
}

void fold_block(Graph& graph, Block& block) {
  constexpr int64_t kSmallTensor = 1024;
  std::erase_if(block, [&](Definition& own) {
    fold_block(graph, own.body);
    if (own.form != Form::Loop) {
      own.change_values([&](const Value& value) {
        return rewritten(value, [&](const Value& node) { return known_element(graph, node); });
      });
    }
    int64_t given = kSmallTensor;
    for (const Value& load : own.loads()) given += graph.tensors.at(load->name).count().value_or(0);
    if (own.form == Form::Assertion) {
      const auto truths = computed_ahead(graph, equation("", own.iterators, own.value, {}), kTruth);
      return truths && !contains(*truths, '\0');
    }
    if (!own.is_plain() || own.loads().empty()) return false;
    Tensor& target = graph.tensors.at(own.target);
    auto bytes = target.count().value_or(INT64_MAX) <= given
                     ? computed_ahead(graph, own, target.type)
                     : std::nullopt;
    if (bytes) set_bytes(target, std::move(*bytes));
    return target.bytes.has_value();
  });
}

}  // namespace

std::optional<std::string> computed_ahead(const Graph& graph, const Definition& definition,
                                          Type type) {
  constexpr double kMostSteps = 4e8;
  const Iterators all = definition.all_iterators();
  const auto is_open = [](const Iterator& own) { return own.extent.constant().value_or(0) <= 0; };
  double steps = static_cast<double>(definition.value->size);
  for (const Iterator& own : all) steps *= static_cast<double>(own.extent.offset());
  const bool moves = !definition.first && definition.value->kind == Kind::Load &&
                     graph.tensors.at(definition.value->name).type == type;
  if (std::ranges::any_of(all, is_open) || (!moves && (steps > kMostSteps || type.is_storage())) ||
      definition.value->size > 1000)
    return std::nullopt;
  Evaluator evaluator(graph, all);
  const auto value = evaluator.compile(definition.value);
  const auto first = definition.first ? evaluator.compile(definition.first) : nullptr;
  const auto address = moves ? evaluator.address_of(definition.value) : nullptr;
  if (evaluator.has_failed) return std::nullopt;

  const Point extents = mapped(all, [](const Iterator& own) { return own.extent.offset(); });
  const size_t rank = definition.iterators.size();
  const size_t bytes = element_bytes(type);
  std::string out(
      std::accumulate(extents.begin(), extents.begin() + std::ssize(definition.iterators), bytes,
                      std::multiplies()),
      '\0');
  if (moves && copy_strided(graph, definition, extents, out)) return out;
  for (size_t offset = 0; offset < out.size() && !evaluator.has_failed; offset += bytes) {
    if (first) evaluator.so_far = first();
    if (moves) {
      std::memcpy(&out[offset], address(), bytes);
    } else {
      do {
        evaluator.so_far = value();
      } while (advance(evaluator.at, extents, rank, extents.size()));
      write_element(type, evaluator.so_far, &out[offset]);
    }
    advance(evaluator.at, extents, 0, rank);
  }
  return evaluator.has_failed ? std::nullopt : std::optional(std::move(out));
}

void set_bytes(Tensor& tensor, std::string bytes) {
  tensor.owner = std::make_shared<const std::string>(std::move(bytes));
  tensor.bytes = *tensor.owner;
}

Value known_element(const Graph& graph, const Value& load) {
  if (load->kind != Kind::Load || !graph.is_constant(load->name) ||
      !std::ranges::all_of(load->operands,
                           [](const Value& own) { return constant_of(own).has_value(); }))
    return nullptr;
  Evaluator evaluator(graph, {});
  const Number number = evaluator.compile(load)();
  return evaluator.has_failed ? nullptr : literal(load->type, number);
}

void fold_constants(Graph& graph) {
  fold_block(graph, graph.body);
}

}  // namespace tilewright::graph
