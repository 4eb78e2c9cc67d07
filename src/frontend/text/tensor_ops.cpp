#include "frontend/text/tensor_ops.h"

#include <numeric>

#include "frontend/text/values.h"
#include "ir/core/arguments.h"
#include "ir/ops/pack.h"
#include "ir/ops/pad.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

using State = Scope::TensorSymbol::State;

class OpReader {
 public:
  OpReader(Scope& scope, const Equation& equation)
      : scope_(scope),
        kernel_(scope.kernel()),
        equation_(equation),
        arguments_(equation.values.front()) {}

  void run(const OpRegistry& registry) {
    static const std::map<std::string, void (OpReader::*)(const View&)> own = {
        {"pack", &OpReader::pack},
        {"pad", &OpReader::pad},
        {"slice", &OpReader::slice},
        {"unpack", &OpReader::unpack}};
    const std::string& name = arguments_.call().text;
    if (own.contains(name)) {
      if (equation_.targets.size() != 1) fail("{} gives one tensor", name);
      const View source = next_tensor();
      (this->*own.at(name))(source);
    } else if (registry.contains(name)) {
      outside(registry.at(name));
    } else {
      Names known = keys_of(own);
      append(known, keys_of(registry));
      fail("there is no op '{}'; there are {}{}", name, joined(known), suggestion(name, known));
    }
    arguments_.finish();
  }

 private:
  const Term& target() const { return equation_.targets.front(); }
  std::string result() const { return scope_.name_of(target().text); }

  View next_tensor() {
    const Term& term = arguments_.next("a tensor");
    if (term.kind != Term::Kind::Name) fail_at(term.location, "expected the name of a tensor");
    return scope_.read(term);
  }

  // One value for each of `count` dimensions. An absent list gives `least` for all.
  std::vector<Index> sizes(const Term* list, size_t count, int64_t least, const std::string& what) {
    if (list == nullptr) return std::vector<Index>(count, least);
    return mapped(read_list(*list, count),
                  [&](const Term& item) { return scope_.at_least(least, item, what); });
  }

  static std::vector<size_t> dimensions(const Term& list, size_t rank,
                                        std::optional<size_t> count = std::nullopt) {
    std::vector<size_t> all;
    for (const Term& item : read_list(list, count)) {
      const auto dimension = static_cast<size_t>(read_index(item, {}).offset());
      if (dimension >= rank || contains(all, dimension)) {
        fail_at(item.location, "expected a dimension below {} that is not listed yet", rank);
      }
      all.push_back(dimension);
    }
    return all;
  }

  Expr fill_value(Type type, const Term* term) {
    if (term == nullptr) return expr::number(type, 0);
    const auto no_reduction = [](const Term& reduction, Type) -> Expr {
      fail_at(reduction.location, "a pad value cannot be a reduction");
    };
    Expr value = Values(scope_, {}, no_reduction).of_type(type, *term);
    if (!expr::loads(value).empty())
      fail_at(term->location, "a pad value cannot read a tensor; pass it as a scalar argument");
    return value;
  }

  void define(const Term& name, Type type, std::vector<Index> shape) {
    for (Index& extent : shape) {
      extent = with_derived_sizes(kernel_, extent);
      require(kernel_, extent, fmt::format("an extent of '{}' is negative", name.text));
    }
    Scope::TensorSymbol& symbol =
        equation_.declares ? scope_.declare(name, type, shape) : scope_.tensor(name);
    if (symbol.state != State::Declared)
      fail_at(name.location, "'{}' has values already", name.text);
    const std::vector<Index> declared = symbol.view.shape();
    const auto is_equal = [&](const Index& left, const Index& right) {
      return kernel_.assumptions.is_subset(equal(left, right));
    };
    if (symbol.view.type != type || !std::ranges::equal(declared, shape, is_equal)) {
      fail_at(name.location, "'{}' is declared as {}, but this gives {}", name.text,
              type_text(symbol.view.type, declared), type_text(type, shape));
    }
    symbol.state = State::Final;
  }

  void add(const OpPtr& op, Type type) {
    const std::vector<Index> shape = mapped(op->results().front().ranges, &Range::end);
    define(target(), type, shape);
    kernel_.body.nodes.push_back({op});
  }

  void pad(const View& source) {
    const size_t rank = source.axes.size();
    Pad::Options options{sizes(arguments_.optional("low"), rank, 0, "a pad amount"),
                         sizes(arguments_.optional("high"), rank, 0, "a pad amount")};
    const Term* value = arguments_.optional("value");
    if (const Term* mode = arguments_.optional("mode")) {
      const Names& modes = Pad::mode_names();
      if (!contains(modes, mode->text)) {
        fail_at(mode->location, "there is no mode '{}'; there are {}{}", mode->text, joined(modes),
                suggestion(mode->text, modes));
      }
      options.mode = static_cast<Pad::Mode>(position_of(modes, mode->text));
      for (const Index& extent :
           options.mode == Pad::Mode::Constant ? std::vector<Index>{} : source.shape()) {
        if (value != nullptr) fail_at(value->location, "the mode '{}' takes no value", mode->text);
        require(kernel_, extent - 1,
                fmt::format("the mode '{}' cannot pad an empty tensor", mode->text));
      }
    }
    options.value = fill_value(source.type, value);
    options.nofold = arguments_.flag("nofold");
    const bool pads_nothing =
        options.low == options.high && options.low == std::vector<Index>(rank);
    if (pads_nothing && !options.nofold && can_be_view(source)) {
      scope_.declare_view(target(), source);
    } else {
      add(std::make_shared<Pad>(source, result(), options), source.type);
    }
  }

  // A view of a tensor that changes later would change with it.
  bool can_be_view(const View& source) const {
    return equation_.declares && std::ranges::none_of(scope_.tensors(), [&](const auto& entry) {
             return entry.second.view.tensor == source.tensor &&
                    entry.second.state == State::InPlace;
           });
  }

  void slice(const View& source) {
    const size_t rank = source.axes.size();
    const std::vector<Index> offsets =
        sizes(arguments_.optional("offset"), rank, 0, "a slice's offset");
    const std::vector<Index> extents =
        sizes(&arguments_.required("size"), rank, 0, "a slice's size");
    const std::vector<Index> strides =
        sizes(arguments_.optional("stride"), rank, 1, "a slice's stride");
    const Term* drop = arguments_.optional("drop");
    const std::vector<size_t> dropped =
        drop == nullptr ? std::vector<size_t>{} : dimensions(*drop, rank);
    View view{source.tensor, source.type, source.at(offsets).subscripts};
    for (size_t index = 0; index < rank; ++index) {
      const View::Axis& axis = source.axes[index];
      if (!strides[index].constant()) fail("a slice's strides must be constants");
      const int64_t stride = strides[index].offset();
      const Index end =
          offsets[index] + max((extents[index] - 1) * stride + 1, stride == 1 ? extents[index] : 0);
      require(kernel_, axis.extent - end,
              fmt::format("the slice ends at {} in dimension {}, where '{}' has the extent {}",
                          end.text(), index, source.tensor, axis.extent.text()));
      if (!contains(dropped, index)) {
        view.axes.push_back(
            {axis.dimension, (Index(axis.stride) * stride).offset(), extents[index]});
      } else if (extents[index] != 1) {
        fail("only a dimension of size 1 can be dropped, and dimension {} has {}", index,
             extents[index].text());
      }
    }
    if (can_be_view(source)) {
      scope_.declare_view(target(), view);
      return;
    }
    const std::vector<Index> nothing(view.axes.size());
    add(std::make_shared<Pad>(
            view, result(),
            Pad::Options{nothing, nothing, Pad::Mode::Constant, expr::number(view.type, 0), true}),
        view.type);
  }

  // Without `dims`, the last dimensions are the blocked ones.
  Blocks read_layout(size_t rank, size_t blocked) {
    if (blocked > rank) fail("there are {} block sizes for {} dimensions", blocked, rank);
    Blocks blocks;
    blocks.order.resize(rank);
    std::iota(blocks.order.begin(), blocks.order.end(), 0);
    blocks.dimensions.assign(blocks.order.end() - static_cast<ptrdiff_t>(blocked),
                             blocks.order.end());
    if (const Term* list = arguments_.optional("dims"))
      blocks.dimensions = dimensions(*list, rank, blocked);
    if (const Term* list = arguments_.optional("perm"))
      blocks.order = dimensions(*list, rank, rank);
    return blocks;
  }

  void pack(const View& source) {
    const Term& tiles = arguments_.required("tiles");
    const size_t blocked = read_list(tiles).size();
    Blocks blocks = read_layout(source.axes.size(), blocked);
    blocks.sizes = sizes(&tiles, blocked, 1, "a block size");
    define(target(), source.type, blocks.packed_shape(source.shape()));
    kernel_.body.nodes.push_back({std::make_shared<Pack>(
        source, result(), blocks, fill_value(source.type, arguments_.optional("value")),
        scope_.tensor(target()).view.shape())});
  }

  void unpack(const View& source) {
    const Term* wanted = arguments_.optional("shape");
    if (wanted == nullptr && equation_.declares)
      fail("unpack needs 'shape = [...]', or a tensor that is declared before");
    const std::vector<Index> shape = wanted == nullptr
                                         ? scope_.tensor(target()).view.shape()
                                         : sizes(wanted, read_list(*wanted).size(), 0, "an extent");
    const std::vector<Index> packed = source.shape();
    if (shape.size() > packed.size())
      fail("a tensor of {} dimensions cannot be unpacked to {}", packed.size(), shape.size());
    Blocks blocks = read_layout(shape.size(), packed.size() - shape.size());
    blocks.sizes.assign(packed.begin() + static_cast<ptrdiff_t>(shape.size()), packed.end());
    if (const Term* tiles = arguments_.optional("tiles");
        tiles != nullptr && sizes(tiles, blocks.sizes.size(), 1, "a block size") != blocks.sizes) {
      fail_at(tiles->location, "the blocks of '{}' are [{}]", source.tensor,
              joined(mapped(blocks.sizes, &Index::text)));
    }
    for (size_t plain = 0; plain < shape.size(); ++plain) {
      require(kernel_, blocks.size_of(plain) - 1, "a block size is less than 1");
      require(kernel_, packed[blocks.outer(plain)] * blocks.size_of(plain) - shape[plain],
              fmt::format("the blocks of '{}' hold fewer than {} elements in dimension {}",
                          source.tensor, shape[plain].text(), plain));
    }
    add(std::make_shared<Unpack>(source, result(), blocks, shape), source.type);
  }

  void outside(const OpFactory& factory) {
    std::vector<TensorType> operands;
    for (size_t index = 0; index < arguments_.call().parts.size(); ++index) {
      const View view = next_tensor();
      if (contains(kernel_.views, scope_.name_of(arguments_.call().parts[index].text)))
        fail("an op from outside takes whole tensors, and no views");
      operands.push_back({view.tensor, view.type, view.shape()});
    }
    const Names names =
        mapped(equation_.targets, [&](const Term& name) { return scope_.name_of(name.text); });
    const Definition definition = checked(factory(operands, names));
    if (!definition.op || mapped(definition.results, &TensorType::name) != names ||
        tensors_written({definition.op}) != names) {
      fail("{} gives {} results, and {} are named here", arguments_.call().text,
           definition.results.size(), names.size());
    }
    for (size_t index = 0; index < names.size(); ++index) {
      define(equation_.targets[index], definition.results[index].element,
             definition.results[index].shape);
    }
    kernel_.body.nodes.push_back({definition.op});
  }

  Scope& scope_;
  Kernel& kernel_;
  const Equation& equation_;
  Arguments arguments_;
};

}  // namespace

void add_tensor_op(Scope& scope, const Equation& equation, const OpRegistry& registry) {
  const Term& call = equation.values.front();
  const auto is_name = [](const Term& target) { return target.kind == Term::Kind::Name; };
  if (equation.values.size() != 1 || call.kind != Term::Kind::Call || equation.accumulates ||
      !std::ranges::all_of(equation.targets, is_name)) {
    fail_at(equation.targets.front().location,
            "a whole tensor is defined by pad, slice, pack or unpack; for its elements write "
            "'{}[i, j] = ...'",
            equation.targets.front().text);
  }
  at_place(call.location, [&] { OpReader(scope, equation).run(registry); });
}

}  // namespace tilewright::text
