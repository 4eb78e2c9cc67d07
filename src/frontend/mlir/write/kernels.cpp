#include "frontend/mlir/write/kernels.h"

#include <cmath>
#include <span>

#include "frontend/mlir/graph/arithmetic.h"
#include "frontend/mlir/write/lifetimes.h"
#include "support/error.h"

namespace tilewright::graph {
namespace {

using Role = Parameter::Role;

std::string list_of(const Shape& shape) {
  return "[" + joined(mapped(shape, &Index::text)) + "]";
}

std::string type_of(const Tensor& tensor) {
  return type_name(tensor.type) + list_of(tensor.shape);
}

std::string ranges_of(const Iterators& iterators) {
  return joined(
      mapped(iterators, [](const Iterator& own) { return own.name + " < " + own.extent.text(); }));
}

std::string where(const Iterators& iterators) {
  return iterators.empty() ? "" : " where " + ranges_of(iterators);
}

std::optional<std::string> test_of_sizes(const Value& condition) {
  if (condition->kind != Kind::Operator || condition->operands.size() != 2 ||
      condition->name == "!=")
    return std::nullopt;
  if (const auto sides = indices_of(condition->operands))
    return fmt::format("{} {} {}", sides->front().text(), condition->name, sides->back().text());
  const auto left = test_of_sizes(condition->operands[0]);
  const auto right = test_of_sizes(condition->operands[1]);
  return left && right && condition->name == "&&" ? std::optional(*left + " && " + *right)
                                                  : std::nullopt;
}

std::string table_of(Type type, std::span<const Index> shape, const char*& next) {
  if (shape.empty())
    return spell_literal(type, read_element(type, std::exchange(next, next + element_bytes(type))));
  Names items;
  while (std::ssize(items) < shape.front().offset())
    items.push_back(table_of(type, shape.subspan(1), next));
  return "[" + joined(items) + "]";
}

// Each call builds a table anew, so only a few small constants stand in the text.
bool has_tables(const Graph& graph) {
  constexpr int64_t kLargestTable = 256;
  constexpr int64_t kAllTables = 1024;
  int64_t all = 0;
  for (const auto& [name, tensor] : graph.tensors) {
    const int64_t count = tensor.bytes ? tensor.count().value_or(0) : 0;
    all += count > kLargestTable ? kAllTables + 1 : count;
  }
  return all <= kAllTables;
}

class KernelWriter {
 public:
  KernelWriter(const Graph& graph, Shared& shared)
      : graph_(graph),
        shared_(shared),
        speller_(graph, kernel_.storage, shared.functions),
        at_(graph.location) {}

  WrittenKernel run() {
    Names arguments;
    Names results;
    Names given;
    std::vector<Delivery> deliveries;
    for (const Parameter& own : graph_.parameters) {
      const bool is_written = !own.value.empty() && own.value != own.name;
      const bool is_in_place = is_written && own.role != Role::Result;
      (is_written ? results : arguments)
          .push_back((is_in_place ? "inout " : "") + declaration_of(own));
      if (is_written) deliveries.push_back({own.value, own.name});
      if (is_in_place) given.push_back(own.name);
      if (own.role == Role::Input) hold(own.name, own.name);
    }
    if (results.empty()) fail_at(at_, "'{}' has no result, and writes no memref", graph_.name);
    line("kernel {}({}) -> ({}) {{", graph_.name, joined(arguments), joined(results));
    ++depth_;
    write_constants();
    write_block(graph_.body, given, deliveries);
    --depth_;
    line("}}");
    for (auto& [tensor, op] : kernel_.ops) {
      const std::string& storage = kernel_.storage.at(tensor);
      op.name = writers_.at(storage) == 1 ? storage : storage + "." + op.name;
    }
    return kernel_;
  }

 private:
  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    Names texts = speller_.take_declarations();
    texts.push_back(fmt::format(format, std::forward<Args>(args)...));
    for (const std::string& text : texts)
      kernel_.lines.push_back({std::string(2 * depth_, ' ') + text, at_});
  }

  std::string declaration_of(const Parameter& own) const {
    if (own.role == Role::Index) return own.name + ": index";
    if (own.role == Role::Scalar) return own.name + ": " + type_name(own.type);
    return own.name + ": " + type_of(graph_.tensors.at(own.name)) +
           (own.strides.empty() ? "" : " strided" + list_of(own.strides));
  }

  void write_constants() {
    const bool as_tables = has_tables(graph_);
    for (const auto& [name, tensor] : graph_.tensors) {
      if (!tensor.bytes) continue;
      hold(name, name);
      const char* next = tensor.bytes->data();
      if (!as_tables) {
        line("let {}: {} = stored({})", name, type_of(tensor), shared_.weights.add(tensor));
      } else if (tensor.shape.empty()) {
        line("let {0}: {1}; {0}[] = {2}", name, type_of(tensor), table_of(tensor.type, {}, next));
      } else {
        line("let {}: {} = {}", name, type_of(tensor), table_of(tensor.type, tensor.shape, next));
      }
    }
  }

  void hold(const std::string& tensor, const std::string& storage) {
    kernel_.storage[tensor] = storage;
    holders_[storage] = tensor;
  }

  void copy(const std::string& from, const std::string& to) {
    line("{} = {}", to, from);
    writers_[to] += depth_ == 1 ? 1 : 0;
  }

  // The storage for a tensor that is defined at `step`, whose old content nothing needs from then
  // on.
  std::string storage_for(const std::string& tensor, const Lifetimes& lifetimes, size_t step) {
    std::string wanted = lifetimes.wanted_for(tensor);
    if (!wanted.empty() &&
        (!holders_.contains(wanted) || lifetimes.is_dead(holders_.at(wanted), step)))
      return wanted;
    line("let {}: {}", tensor, type_of(graph_.tensors.at(tensor)));
    return tensor;
  }

  // The storage in which the source's values are changed into the tensor's.
  std::string storage_from(const std::string& source, const std::string& tensor,
                           const Lifetimes& lifetimes, size_t step) {
    if (lifetimes.can_take_over(source, step)) return kernel_.storage.at(source);
    std::string storage = storage_for(tensor, lifetimes, step);
    copy(kernel_.storage.at(source), storage);
    return storage;
  }

  void write_block(const Block& block, const Names& given, std::vector<Delivery> deliveries) {
    const Lifetimes lifetimes(block, given, deliveries);
    for (size_t step = 0; step < block.size(); ++step) {
      const Definition& own = block[step];
      at_ = own.location;
      speller_.enter(own.all_iterators());
      if (own.form == Form::Loop) {
        write_loop(own, lifetimes, step);
      } else if (own.form == Form::Assertion) {
        write_assertion(own);
      } else {
        const std::string storage = own.form == Form::Update
                                        ? storage_from(own.source, own.target, lifetimes, step)
                                        : storage_for(own.target, lifetimes, step + 1);
        write_definition(own, storage);
        hold(own.target, storage);
        if (depth_ == 1)
          kernel_.ops[own.target] = {std::to_string(++writers_[storage]),
                                     mapped(own.iterators, &Iterator::name)};
      }
    }
    std::erase_if(deliveries, [&](const Delivery& own) {
      return kernel_.storage.at(own.tensor) == own.storage;
    });
    // Tensors may have changed places.
    for (const Delivery& own : deliveries) {
      const std::string from = kernel_.storage.at(own.tensor);
      if (!contains(mapped(deliveries, &Delivery::storage), from)) continue;
      const std::string saved = fmt::format("saved{}", saved_++);
      line("let {}: {}", saved, type_of(graph_.tensors.at(own.tensor)));
      copy(from, saved);
      hold(own.tensor, saved);
    }
    for (const Delivery& own : deliveries) copy(kernel_.storage.at(own.tensor), own.storage);
  }

  void write_loop(const Definition& loop, const Lifetimes& lifetimes, size_t step) {
    std::vector<Delivery> deliveries;
    for (const Carried& own : loop.carried) {
      deliveries.push_back({own.next, storage_from(own.initial, own.result, lifetimes, step)});
      hold(own.inner, deliveries.back().storage);
    }
    line("for {} {{", ranges_of(loop.iterators));
    ++depth_;
    write_block(loop.body, mapped(loop.carried, &Carried::inner), deliveries);
    --depth_;
    line("}}");
    for (size_t place = 0; place < deliveries.size(); ++place)
      hold(loop.carried[place].result, deliveries[place].storage);
  }

  void write_assertion(const Definition& own) {
    constexpr size_t kLongestMessage = 200;
    std::string message = own.text.substr(0, kLongestMessage);
    std::ranges::replace(message, '"', '\'');
    std::ranges::replace_if(message, [](char byte) { return byte < ' ' || byte > '~'; }, ' ');
    const auto test = own.iterators.empty() ? test_of_sizes(own.value) : std::nullopt;
    // As a value, it is not taken for a test of sizes, whose quotients round down.
    const bool might_be = own.iterators.empty() && own.loads().empty();
    line("assert {}{} else \"{}\"",
         test       ? *test
         : might_be ? "bool(" + speller_.text(own.value) + ")"
                    : speller_.text(own.value),
         where(own.iterators), message);
  }

  void write_definition(const Definition& own, const std::string& storage) {
    if (own.form == Form::Pad || own.form == Form::Blocks) {
      Names arguments = {kernel_.storage.at(own.source)};
      if (own.form == Form::Pad)
        append(arguments, {"low = " + list_of(own.low), "high = " + list_of(own.high)});
      append(arguments, own.arguments);
      if (own.value) arguments.push_back("value = " + speller_.text(own.value));
      return line("{} = {}({})", storage, own.form == Form::Pad ? "pad" : own.text,
                  joined(arguments));
    }
    const std::string element = fmt::format("{}[{}]", storage, speller_.subscripts(own.subscripts));
    if (own.form == Form::Update || continues(own, storage))
      return line("{} = {}{}", element, speller_.text(own.value, element),
                  where(own.all_iterators()));
    line("{} = {}{}", element, own.first ? reduction_of(own) : speller_.text(own.value),
         own.is_plain() ? "" : where(own.iterators));
  }

  // True for a reduction that starts from the values which its storage holds.
  bool continues(const Definition& own, const std::string& storage) const {
    const auto is_there = [&](const Value& load) {
      return kernel_.storage.at(load->name) == storage;
    };
    return own.first && own.first->kind == Kind::Load && is_there(own.first) &&
           same(own.first->operands, own.subscripts) &&
           std::ranges::none_of(nodes_of(own.value, Kind::Load), is_there);
  }

  std::string reduction_of(const Definition& own) {
    const std::string ranges = ranges_of(own.reductions);
    const Values& parts = own.value->operands;
    const std::string& op = own.value->name;
    const auto first = constant_of(own.first);
    if (first && own.value->kind != Kind::Load && parts.size() == 2 &&
        parts[0]->kind == Kind::Running && nodes_of(parts[1], Kind::Running).empty()) {
      const bool is_zero = first->integer == 0 && first->real == 0 && !std::signbit(first->real);
      const bool is_maximum = first->real == -HUGE_VAL && op == "greatest";
      const bool is_minimum = first->real == HUGE_VAL && op == "least";
      const bool has_terms = parts[1]->name == "+" || parts[1]->name == "-";
      if (op == "+" && is_zero && !has_terms)
        return fmt::format("sum({}) {}", ranges, speller_.text(parts[1]));
      if (is_maximum || is_minimum)
        return fmt::format("{}({}) {}", is_maximum ? "maximum" : "minimum", ranges,
                           speller_.text(parts[1]));
    }
    const std::string start = speller_.text(own.first);
    return fmt::format("reduce({}, so_far = {}) {}", ranges, start,
                       speller_.text(own.value, "so_far"));
  }

  const Graph& graph_;
  Shared& shared_;
  WrittenKernel kernel_;
  Speller speller_;
  Location at_;
  size_t depth_ = 0;
  int saved_ = 0;
  std::map<std::string, std::string> holders_;  // The tensor that each storage holds now.
  std::map<std::string, int> writers_;
};

}  // namespace

WrittenKernel write_kernel(const Graph& graph, Shared& shared) {
  return KernelWriter(graph, shared).run();
}

}  // namespace tilewright::graph
