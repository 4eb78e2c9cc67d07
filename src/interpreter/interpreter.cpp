#include "interpreter/interpreter.h"

#include <span>

#include "interpreter/arithmetic.h"
#include "interpreter/elements.h"
#include "ir/kernel/call.h"
#include "ir/kernel/sizes.h"
#include "ir/ops/assertion.h"
#include "ir/ops/indexed.h"
#include "ir/ops/pack.h"
#include "ir/ops/pad.h"
#include "support/error.h"
#include "support/memory.h"

namespace tilewright::harness {
namespace {

using Point = std::vector<int64_t>;

int64_t rounded_down(int64_t dividend, int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

// Where NumPy's modes find the element at `position`, which may lie outside [0, size).
int64_t folded(Pad::Mode mode, int64_t position, int64_t size) {
  while (position < 0 || position >= size) {
    const bool is_before = position < 0;
    if (mode == Pad::Mode::Edge || size == 1) {
      position = is_before ? 0 : size - 1;
    } else if (mode == Pad::Mode::Wrap) {
      position += is_before ? size : -size;
    } else {
      position = is_before ? -position : (2 * (size - 1)) - position;
    }
  }
  return position;
}

class Interpreter {
 public:
  Interpreter(const Kernel& kernel, const std::vector<long long>& sizes,
              const std::vector<void*>& addresses)
      : kernel_(kernel) {
    for (size_t index = 0; index < sizes.size(); ++index)
      variables_[kernel.sizes[index]] = sizes[index];
    auto address = addresses.begin();
    for (const Scalar& scalar : kernel.scalars)
      memory_[scalar.name] = static_cast<std::byte*>(*address++);
    for (const std::string& name : kernel.arguments)
      memory_[name] = static_cast<std::byte*>(*address++);
    for (const std::string& name : kernel.body.buffer_names()) {
      const Tensor& tensor = kernel.tensors.at(name);
      double bytes = tensor.type.bytes();
      for (const int64_t extent : point(tensor.shape())) bytes *= static_cast<double>(extent);
      require_memory(bytes, fmt::format("'{}', which the interpreter builds whole,", name));
      memory_[name] = buffers_.emplace_back(static_cast<size_t>(bytes)).data();
    }
  }

  void run(const OpPtr& op) {
    if (const NestPtr nest = nest_or_null(op)) {
      run_statements(nest->statements(), *nest, 0);
    } else if (const auto* indexed = dynamic_cast<const Indexed*>(op.get())) {
      run_indexed(indexed->parts());
    } else if (const auto* assertion = dynamic_cast<const Assertion*>(op.get())) {
      in_loops(assertion->loops(), [&] {
        if (value(assertion->fails()).integer != 0) fail("{}", assertion->message());
      });
    } else if (const CallOp* call = as_call(op)) {
      std::vector<Piece::Loop> loops;
      if (const auto& loop = call->loop()) loops.push_back(*loop);
      in_loops(loops, [&] { run_part(*call); });
    } else {
      run_points(op);
    }
  }

 private:
  void in_loops(std::span<const Piece::Loop> loops, const std::function<void()>& visit) {
    if (loops.empty()) return visit();
    const Piece::Loop& loop = loops.front();
    for (int64_t at = index(loop.range.begin); at < index(loop.range.end); ++at) {
      variables_[loop.variable] = at;
      in_loops(loops.subspan(1), visit);
    }
  }

  void run_indexed(const Indexed::Parts& parts) {
    const auto is_inside = [&](const Indexed::Pick& pick) {
      const int64_t at = variables_[pick.variable] = value(pick.value).integer;
      return at >= 0 && at < index(pick.extent);
    };
    const auto loops = mapped(parts.loops, [](const Indexed::Loop& own) {
      return Piece::Loop{own.name, own.span.range};
    });
    in_loops(loops, [&] {
      const Access& target = parts.assignment.target;
      if (std::ranges::all_of(parts.picks, is_inside))
        store(target.tensor, point(target.subscripts), value(parts.assignment.value));
    });
  }

  void run_part(const CallOp& call) const {
    const Kernel& part = *call.part();
    Sizes sizes;
    std::vector<void*> addresses;
    for (size_t place = 0; place < part.parameters.size(); ++place) {
      const std::string& argument = call.arguments()[place];
      if (part.parameters[place].is_integer()) {
        const std::optional<int64_t> number = call.number(argument);
        sizes[part.parameters[place].name] = number ? *number : variables_.at(argument);
      } else {
        addresses.push_back(memory_.at(argument));
      }
    }
    derive_sizes(part, sizes);
    interpret(
        part,
        mapped(part.sizes, [&](const std::string& own) -> long long { return sizes.at(own); }),
        addresses);
  }

  void run_points(const OpPtr& op) {
    const Names iterators = op->iterators();
    IndexValues names;
    for (const std::string& iterator : iterators) names[iterator] = Index::variable("#" + iterator);
    const std::vector<Assignment> assignments = op->point(names);
    const auto* movement = dynamic_cast<const Movement*>(op.get());
    Point at;
    for_each_point(
        mapped(iterators, [&](const std::string& iterator) { return op->span(iterator).range; }),
        at, [&] {
          if (movement != nullptr) {
            store(movement->result(), at, moved(*movement, at));
            return;
          }
          for (size_t index = 0; index < at.size(); ++index)
            variables_["#" + iterators[index]] = at[index];
          for (const auto& [target, source] : assignments)
            store(target.tensor, point(target.subscripts), value(source));
        });
  }

  int64_t factor(const Index::Factor& factor) const {
    using Kind = Index::Kind;
    if (factor.kind == Kind::Variable) return variables_.at(factor.text);
    const int64_t left = index(factor.operands[0]);
    const int64_t right = index(factor.operands[1]);
    if (factor.kind == Kind::Min) return std::min(left, right);
    if (factor.kind == Kind::Max) return std::max(left, right);
    if (factor.kind == Kind::Gate) return left >= 0 ? right : 0;
    if (factor.kind == Kind::Mod) return left - (rounded_down(left, right) * right);
    return factor.kind == Kind::FloorDiv ? rounded_down(left, right) : -rounded_down(-left, right);
  }

  int64_t index(const Index& polynomial) const {
    int64_t sum = polynomial.offset();
    for (const Index::Term& term : polynomial.terms()) {
      int64_t product = term.coefficient;
      for (const auto& part : term.factors) product *= factor(*part);
      sum += product;
    }
    return sum;
  }

  Point point(const std::vector<Index>& indices) const {
    return mapped(indices, [&](const Index& own) { return index(own); });
  }

  void for_each_point(const std::vector<Range>& box, Point& at,
                      const std::function<void()>& visit) const {
    if (at.size() == box.size()) {
      visit();
      return;
    }
    const Range& range = box[at.size()];
    for (at.push_back(index(range.begin)); at.back() < index(range.end); ++at.back())
      for_each_point(box, at, visit);
    at.pop_back();
  }

  std::span<std::byte> cell(const std::string& name, const Point& at) const {
    const Tensor& tensor = kernel_.tensors.at(name);
    const bool runs_on = !tensor.is_strided() && contains(kernel_.arguments, name);
    bool is_inside = true;
    int64_t elements = 1;
    int64_t offset = 0;
    for (size_t axis = 0; axis < at.size(); ++axis) {
      const Tensor::Dimension& dimension = tensor.dimensions[axis];
      const int64_t extent = index(dimension.extent);
      // A read of a dense input may run on into later rows, as in `x[0][e]`.
      is_inside = is_inside && at[axis] >= 0 && (at[axis] < extent || (axis > 0 && runs_on));
      elements *= extent;
      offset = dimension.stride ? offset + (at[axis] * index(*dimension.stride))
                                : (offset * extent) + at[axis];
    }
    if (!is_inside || (runs_on && offset >= elements))
      fail("{}[{}] is outside its tensor", name, fmt::join(at, ", "));
    return {memory_.at(name) + (offset * tensor.type.bytes()),
            static_cast<size_t>(tensor.type.bytes())};
  }

  static Number read(Type type, std::span<std::byte> bytes) {
    return with_elements(type, bytes, [&](auto elements) {
      return type.is_float() ? Number{type, static_cast<double>(elements.front())}
                             : Number{type, 0, static_cast<int64_t>(elements.front())};
    });
  }

  void store(const std::string& name, const Point& at, const Number& number) const {
    with_elements(number.type, cell(name, at), [&]<typename Element>(std::span<Element> elements) {
      elements.front() = number.type.is_float() ? static_cast<Element>(number.real)
                                                : static_cast<Element>(number.integer);
    });
  }

  Number value(const Expr& node) const {
    return value_of(node, [&](const Expr& leaf) {
      const Type type = leaf->type;
      if (leaf->kind == ExprKind::IndexValue)
        return converted(type, {kIndexType, 0, index(leaf->index)});
      if (leaf->kind == ExprKind::Scalar)
        return read(type, {memory_.at(leaf->name), static_cast<size_t>(type.bytes())});
      if (!leaf->operands.empty() && !value(leaf->operands[0]).is_true()) return Number{type};
      return read(type, cell(leaf->access.tensor, point(leaf->access.subscripts)));
    });
  }

  // The statements share their first `depth` loops, which are running.
  void run_statements(std::span<const Statement> statements, const Nest& nest, size_t depth) {
    while (!statements.empty()) {
      const Statement& first = statements.front();
      size_t count = 1;
      while (count < statements.size() && shared_depth(first, statements[count]) > depth) ++count;
      if (first.loops.size() == depth) {
        if (std::ranges::all_of(point(first.written_margins), [](int64_t own) { return own >= 0; }))
          store(first.target.tensor, point(first.target.subscripts), value(first.value));
      } else {
        const Range range = nest.span(first, first.loops[depth]).range;
        for (int64_t at = index(range.begin); at < index(range.end); ++at) {
          variables_[first.loops[depth]] = at;
          run_statements(statements.first(count), nest, depth + 1);
        }
      }
      statements = statements.subspan(count);
    }
  }

  // Nothing where `at` lies outside the view.
  std::optional<Number> viewed(const View& view, const Point& at) const {
    Point element = point(view.offsets);
    for (size_t axis = 0; axis < at.size(); ++axis) {
      if (at[axis] < 0 || at[axis] >= index(view.axes[axis].extent)) return std::nullopt;
      element[view.axes[axis].dimension] += at[axis] * view.axes[axis].stride;
    }
    return read(view.type, cell(view.tensor, element));
  }

  Number moved(const Movement& op, const Point& at) const {
    const View& source = op.source();
    Point from(source.axes.size());
    Expr outside;
    if (const auto* pad = dynamic_cast<const Pad*>(&op)) {
      const Pad::Options& options = pad->options();
      for (size_t axis = 0; axis < at.size(); ++axis) {
        from[axis] = at[axis] - index(options.low[axis]);
        if (options.mode != Pad::Mode::Constant)
          from[axis] = folded(options.mode, from[axis], index(source.axes[axis].extent));
      }
      outside = options.value;
    } else if (const auto* pack = dynamic_cast<const Pack*>(&op)) {
      const Blocks& blocks = pack->blocks();
      for (size_t axis = 0; axis < from.size(); ++axis) from[blocks.order[axis]] = at[axis];
      for (size_t block = 0; block < blocks.sizes.size(); ++block) {
        int64_t& position = from[blocks.dimensions[block]];
        position = (position * index(blocks.sizes[block])) + at[from.size() + block];
      }
      outside = pack->value();
    } else {
      const Blocks& blocks = dynamic_cast<const Unpack&>(op).blocks();
      Point outer = at;
      for (size_t block = 0; block < blocks.sizes.size(); ++block) {
        int64_t& position = outer[blocks.dimensions[block]];
        from[at.size() + block] = position % index(blocks.sizes[block]);
        position /= index(blocks.sizes[block]);
      }
      for (size_t axis = 0; axis < at.size(); ++axis) from[axis] = outer[blocks.order[axis]];
    }
    const auto element = viewed(source, from);
    if (!element && !outside) fail("{} reads outside its source", op.text());
    return element ? *element : value(outside);
  }

  const Kernel& kernel_;
  std::map<std::string, int64_t> variables_;
  std::map<std::string, std::byte*> memory_;
  std::vector<std::vector<std::byte>> buffers_;
};

}  // namespace

void interpret(const Kernel& kernel, const std::vector<long long>& sizes,
               const std::vector<void*>& addresses) {
  Interpreter interpreter(kernel, sizes, addresses);
  for (const Node& node : kernel.body.nodes) {
    if (!node.op()) fail("the interpreter computes whole results, and no selected tile");
    interpreter.run(node.op());
  }
}

}  // namespace tilewright::harness
