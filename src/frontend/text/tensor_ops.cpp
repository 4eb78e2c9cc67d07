#include "frontend/text/tensor_ops.h"

#include <numeric>

#include "frontend/text/bounds.h"
#include "frontend/text/nests.h"
#include "frontend/text/targets.h"
#include "frontend/text/values.h"
#include "ir/analysis/facts.h"
#include "ir/core/conditions.h"
#include "ir/kernel/arguments.h"
#include "ir/ops/pack.h"
#include "ir/ops/pad.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

const Names& own_ops() {
  static const Names names = {"concat", "pack", "pad", "reshape", "slice", "unpack"};
  return names;
}

class OpReader {
 public:
  OpReader(Scope& scope, const Equation& equation)
      : scope_(scope),
        kernel_(scope.kernel()),
        equation_(equation),
        arguments_(equation.values.front()) {}

  void run() {
    const Term& value = arguments_.call();
    const OpRegistry& registry = scope_.build().registry;
    const std::string& name = value.text;
    if (value.kind != Term::Kind::Call) return give(operand_of(scope_, value, scope_.read(value)));
    if (contains(own_ops(), name) && !registry.contains(name)) {
      if (equation_.targets.size() != 1) fail("{} gives one tensor", name);
      run_own(name);
    } else if (registry.contains(name)) {
      outside(registry.at(name));
    } else {
      Names known = own_ops();
      append(known, keys_of(registry));
      for (const KernelSyntax& own : scope_.build().file.kernels) known.push_back(own.name.text);
      fail("there is no op or kernel '{}'; there are {}{}", name, joined(known),
           suggestion(name, known));
    }
    arguments_.finish();
    for (const auto& [made, wanted] : copies_) copy_tensor(scope_, made, wanted, value.location);
  }

 private:
  const Term& target() const { return equation_.targets.front(); }
  const Location& location() const { return arguments_.call().location; }

  void run_own(const std::string& name) {
    static const std::map<std::string, void (OpReader::*)(const View&)> on_views = {
        {"pack", &OpReader::pack},
        {"pad", &OpReader::pad},
        {"slice", &OpReader::slice},
        {"unpack", &OpReader::unpack}};
    Operand source = next_tensor();
    type_ = source.type();
    if (name == "reshape") return reshape(source);
    if (name == "concat") return concat(source);
    if (source.view() == nullptr) source = copied(scope_, source, location());
    (this->*on_views.at(name))(*source.view());
  }

  Operand next_tensor() {
    const Term& term = arguments_.next("a tensor");
    return operand_of(scope_, term, scope_.read(term));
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
    Expr value = Values(scope_, {}, "pad").of_type(type_, *term);
    if (!expr::loads(value).empty())
      fail_at(term->location, "a pad value cannot read a tensor; pass it as a scalar argument");
    return value;
  }

  // Declares the target, or checks it.
  Operand destination(const Term& name, Type type, std::vector<Index> shape) {
    for (Index& extent : shape) {
      extent = with_derived_sizes(kernel_, extent);
      require(kernel_, extent, fmt::format("an extent of '{}' is negative", name.text));
    }
    Scope::TensorSymbol& symbol =
        equation_.declares ? scope_.declare(name, type, shape) : scope_.tensor(name);
    require_writable(name, symbol, !name.parts.empty());
    if (!name.parts.empty()) start_at_zero(scope_, symbol, name.location);
    Operand operand = operand_of(scope_, name, symbol.operand);
    require_type(scope_, name, operand, type, shape);
    mark_written(symbol);
    return operand;
  }

  // The tensor that an op is to define. One that has other writers gets a copy of that afterwards.
  Operand result(const Term& name, Type type, const std::vector<Index>& shape) {
    Operand made = destination(name, type, shape);
    if (!kernel_.tensors.at(made.tensor()).is_defined_once || !made.is_whole(kernel_) ||
        scope_.build().written.contains(made.tensor()) || scope_.tensor(name).is_variable) {
      copies_.emplace_back(scope_.add_temporary(made.tensor() + "_next", type, made.shape()), made);
      made = copies_.back().first;
    }
    name_writer(scope_, made.tensor(), false);
    return made;
  }

  // A view of a tensor that changes later would change with it.
  bool can_be_view(const std::string& tensor) const {
    return equation_.declares && !scope_.will_change(tensor);
  }

  void give(const Operand& source) {
    if (equation_.targets.size() != 1) fail("this gives one tensor");
    if (can_be_view(source.tensor())) return scope_.declare_view(target(), source);
    copy_tensor(scope_, source, destination(target(), source.type(), source.shape()), location());
  }

  std::vector<Index> wanted_shape(const char* op) {
    const Term* wanted = arguments_.optional("shape");
    if (wanted != nullptr) return sizes(wanted, read_list(*wanted).size(), 0, "an extent");
    if (equation_.declares)
      fail("{} needs 'shape = [...]', or a tensor that is declared before", op);
    return operand_of(scope_, target(), scope_.tensor(target()).operand).shape();
  }

  void reshape(const Operand& source) { give(source.reshaped(kernel_, wanted_shape("reshape"))); }

  void concat(const Operand& first) {
    std::vector<Operand> parts = {first};
    const auto is_positional = [](const Term& part) { return part.keyword.empty(); };
    while (std::ssize(parts) < std::ranges::count_if(arguments_.call().parts, is_positional))
      parts.push_back(next_tensor());
    const auto along = static_cast<size_t>(arguments_.constant("dim", 0, 0));
    std::vector<Index> shape = first.shape();
    if (along >= shape.size()) fail("'dim' must be below {}", shape.size());
    shape[along] = 0;
    for (const Operand& part : parts) {
      const std::vector<Index> own = part.shape();
      const std::string message =
          fmt::format("{} and {} cannot be joined along dimension {}",
                      type_text(type_, first.shape()), type_text(part.type(), own), along);
      if (part.type() != type_ || own.size() != shape.size()) throw Error(message);
      for (size_t index = 0; index < own.size(); ++index) {
        if (index != along) require_equal(kernel_, own[index], shape[index], message);
      }
      shape[along] = shape[along] + own[along];
    }
    const Operand whole = result(target(), type_, shape);
    const Loops loops = loops_over(scope_, whole.shape());
    const std::vector<Index> at = mapped(loops, &Loop::variable);
    Expr value;
    Index begin;
    for (const Operand& part : parts) {
      std::vector<Index> own = at;
      own[along] = own[along] - begin;
      const Expr is_later = value ? test_of(own[along]) : nullptr;
      const Expr is_before_end =
          &part == &parts.back() ? nullptr : test_of(part.shape()[along] - 1 - own[along]);
      Expr load = expr::load(stored_type(type_), part.at(own));
      if (const Expr guard = conjunction(is_later, is_before_end))
        load = expr::with_operands(load, {guard});
      value = value ? expr::select(is_later, load, value) : load;
      begin = begin + part.shape()[along];
    }
    add_assignment(scope_, whole.tensor(), loops, {whole.at(at), value}, location());
  }

  void add_pad(const View& source, const Pad::Options& options) {
    const std::vector<Index> shape =
        mapped(Pad(source, "", options).results().front().ranges, &Range::end);
    const std::string name = result(target(), type_, shape).tensor();
    kernel_.body.nodes.push_back({std::make_shared<Pad>(source, name, options)});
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
    if (pads_nothing && !options.nofold && can_be_view(source.tensor)) {
      scope_.declare_view(target(), {source, type_});
    } else {
      add_pad(source, options);
    }
  }

  // The constant pad whose whole result this is, if the pad's source still has the same values.
  const Pad* pad_behind(const View& view) const {
    if (!Operand(view, type_).is_whole(kernel_) || !kernel_.tensors.at(view.tensor).is_defined_once)
      return nullptr;
    const Pad* found = nullptr;
    for (const Node& node : kernel_.body.nodes) {
      const auto* pad = dynamic_cast<const Pad*>(node.op().get());
      if (pad != nullptr && pad->result() == view.tensor &&
          pad->options().mode == Pad::Mode::Constant)
        found = pad;
      if (found != nullptr && contains(tensors_written(node), found->source().tensor))
        return nullptr;
    }
    return found;
  }

  // A slice of a pad is a pad of a slice.
  void add_slice_of(const Pad& pad, const std::vector<Index>& offsets,
                    const std::vector<Index>& extents) {
    Box box;
    for (const std::string& iterator : pad.iterators())
      box.emplace(iterator, Range{offsets[box.size()], offsets[box.size()] + extents[box.size()]});
    const OpPtr tile = granted(pad.tile(box)).ops.front();
    const Facts facts(kernel_, {});
    View source = pad.source();
    Pad::Options options = pad.options();
    std::vector<Index> first;
    for (const Pad::Parts& part : dynamic_cast<const Pad&>(*tile).parts()) {
      const size_t index = first.size();
      const Range data = facts.simplified(part.data);
      first.push_back(data.begin);
      source.axes[index].extent = data.extent();
      options.low[index] = facts.simplified(part.low);
      options.high[index] = extents[index] - data.extent() - options.low[index];
    }
    source.offsets = source.at(first).subscripts;
    add_pad(source, options);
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
    if (can_be_view(source.tensor)) return scope_.declare_view(target(), {view, type_});
    if (const Pad* pad = pad_behind(source);
        pad != nullptr && dropped.empty() && strides == std::vector<Index>(rank, 1))
      return add_slice_of(*pad, offsets, extents);
    const std::vector<Index> nothing(view.axes.size());
    add_pad(view, {nothing, nothing, Pad::Mode::Constant, expr::number(view.type, 0), true});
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
    const Expr value = fill_value(source.type, arguments_.optional("value"));
    const Operand packed = result(target(), type_, blocks.packed_shape(source.shape()));
    kernel_.body.nodes.push_back(
        {std::make_shared<Pack>(source, packed.tensor(), blocks, value, packed.shape())});
  }

  void unpack(const View& source) {
    const std::vector<Index> shape = wanted_shape("unpack");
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
    const std::string name = result(target(), type_, shape).tensor();
    kernel_.body.nodes.push_back({std::make_shared<Unpack>(source, name, blocks, shape)});
  }

  void outside(const OpFactory& factory) {
    std::vector<TensorType> operands;
    for (size_t index = 0; index < arguments_.call().parts.size(); ++index) {
      Operand operand = next_tensor();
      if (!operand.is_whole(kernel_)) operand = copied(scope_, operand, location());
      operands.push_back({operand.tensor(), stored_type(operand.type()), operand.shape()});
    }
    // The first answer gives the results' types, which their names in the kernel depend on.
    const auto defined = [&](const Names& names) {
      Definition definition = checked(factory(operands, names));
      if (!definition.op || mapped(definition.results, &TensorType::name) != names ||
          tensors_written({definition.op}) != names) {
        fail("{} gives {} results, and {} are named here", arguments_.call().text,
             definition.results.size(), names.size());
      }
      return definition;
    };
    const Names spellings = mapped(equation_.targets, &Term::text);
    const Definition first = defined(spellings);
    Names names;
    for (const TensorType& own : first.results)
      names.push_back(result(equation_.targets[names.size()], own.element, own.shape).tensor());
    kernel_.body.nodes.push_back({names == spellings ? first.op : defined(names).op});
  }

  Scope& scope_;
  Kernel& kernel_;
  const Equation& equation_;
  Arguments arguments_;
  Type type_;  // Of the first operand.
  std::vector<std::pair<Operand, Operand>> copies_;
};

}  // namespace

bool is_op(const Build& build, const std::string& name) {
  return contains(own_ops(), name) || build.registry.contains(name);
}

bool gives_tensors(const Build& build, const std::string& name) {
  return is_op(build, name) ||
         std::ranges::any_of(build.file.kernels,
                             [&](const KernelSyntax& own) { return own.name.text == name; });
}

void add_tensor_op(Scope& scope, const Equation& equation) {
  const Term& value = equation.values.front();
  const bool is_tensor = scope.tensors().contains(value.text) && value.kind != Term::Kind::Call;
  if (equation.values.size() != 1 || equation.accumulates ||
      (value.kind != Term::Kind::Call && !is_tensor)) {
    fail_at(equation.targets.front().location,
            "a whole tensor is defined by another, by a kernel, or by an op such as pad; for its "
            "elements write "
            "'{}[i, j] = ...'",
            equation.targets.front().text);
  }
  at_place(value.location, [&] { OpReader(scope, equation).run(); });
}

}  // namespace tilewright::text
