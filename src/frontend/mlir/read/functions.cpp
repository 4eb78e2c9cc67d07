// A function's arguments and results, and the walk over its ops.
#include <llvm/ADT/StringExtras.h>
#include <mlir/Interfaces/LoopLikeInterface.h>

#include "frontend/mlir/read/reader.h"

namespace tilewright::from_mlir {
namespace {

using Role = graph::Parameter::Role;

std::string name_of(mlir::Operation* function) {
  return llvm::cast<mlir::func::FuncOp>(function).getName().str();
}

std::string kernel_name(std::string name) {
  std::ranges::replace_if(name, [](char own) { return !llvm::isAlnum(own); }, '_');
  return name.empty() || llvm::isDigit(name.front()) ? "kernel_" + name : name;
}

}  // namespace

std::vector<mlir::Operation*> chosen_functions(const Source& source, const std::string& name) {
  std::vector<mlir::Operation*> all;
  source.module().walk([&](mlir::func::FuncOp own) {
    if (!own.isExternal()) all.push_back(own);
  });
  if (all.empty()) fail_at({source.name()}, "the file holds no 'func.func' with a body");
  const std::vector<mlir::Operation*> chosen = filtered(all, [&](mlir::Operation* own) {
    return name.empty() ? llvm::cast<mlir::func::FuncOp>(own).isPublic()
                        : name == name_of(own) || name == kernel_name(name_of(own));
  });
  if (chosen.empty() && !name.empty()) {
    const Names names = mapped(all, name_of);
    fail_at({source.name()}, "there is no function '{}'; there are {}{}", name, joined(names),
            suggestion(name, names));
  }
  return chosen.empty() ? all : chosen;
}

Function read_function(const Source& source, mlir::Operation* function) {
  for (Findings findings;;) {
    const Findings before = findings;
    Function read = Reader(source, findings).function(llvm::cast<mlir::func::FuncOp>(function));
    if (findings == before) return read;
  }
}

Function Reader::function(mlir::func::FuncOp function) {
  op_ = function;
  callers_ = {function};
  graph_.name = kernel_name(function.getName().str());
  graph_.location = source_.locate(function.getLoc());
  for (const mlir::BlockArgument argument : function.getArguments()) add_argument(argument);
  const Bindings arguments = bindings_of(function.getArguments());
  const Bindings results = read(function.getBody(), arguments);
  op_ = function.getBody().front().getTerminator();
  for (size_t place = 0; place < arguments.size(); ++place) {
    const View* view = std::get_if<View>(&arguments[place]);
    if (view != nullptr && view->cell) graph_.parameters[place].value = tensor_of(*view);
  }
  for (const Binding& result : results) {
    const std::string name = fmt::format("result{}", &result - results.data());
    const Value* scalar = std::get_if<Value>(&result);
    const Type type = element_type(function.getResultTypes()[&result - results.data()]);
    const std::string value =
        scalar == nullptr ? whole(result) : define(type, Iterators{}, *scalar).tensor;
    graph_.tensors[name] = {type, graph_.tensors.at(value).shape};
    graph_.parameters.push_back({Role::Result, name, type, {}, value});
  }
  return std::move(function_);
}

Index Reader::size_of_argument(const std::string& name) const {
  const auto found = findings_.equal_sizes.find(name);
  return found == findings_.equal_sizes.end() ? Index::variable(name) : found->second;
}

void Reader::add_argument(mlir::BlockArgument argument) {
  const std::string name = fmt::format("arg{}", argument.getArgNumber());
  const Type type = element_type(argument.getType());
  const auto shaped = llvm::dyn_cast<mlir::ShapedType>(argument.getType());
  if (!shaped) {
    const bool is_index = argument.getType().isIndex() || findings_.index_arguments.contains(name);
    graph_.parameters.push_back(
        {is_index ? Role::Index : Role::Scalar, name, graph::computed_as(type)});
    return bind(argument,
                graph::converted(type, is_index ? graph::index_value(Index::variable(name))
                                                : graph::scalar(type, name)));
  }
  if (!shaped.hasRank()) fail("{} has no rank; give its type one", name);
  const auto sizes = [&](llvm::ArrayRef<int64_t> given, const char* what) {
    Shape all;
    for (const int64_t size : given) {
      all.push_back(mlir::ShapedType::isDynamic(size)
                        ? size_of_argument(fmt::format("{}_{}{}", name, what, all.size()))
                        : size);
    }
    return all;
  };
  const View view = View::of(name, sizes(shaped.getShape(), "dim"));
  graph_.tensors[name] = {type, view.shape};
  graph_.parameters.push_back({Role::Input, name, type});
  auto memref = llvm::dyn_cast<mlir::MemRefType>(shaped);
  if (!memref) return bind(argument, view);
  if (!memref.isStrided()) fail("the layout of {} has no strides", name);
  if (!memref.getLayout().isIdentity())
    graph_.parameters.back().strides = sizes(memref.getStridesAndOffset().first, "stride");
  bind(argument, in_cell(view));
}

Reader::Bindings Reader::read(mlir::Region& region, const Bindings& arguments) {
  if (!region.hasOneBlock()) refuse(region.getParentOp(), " with branches between blocks");
  mlir::Block& block = region.front();
  bind(block.getArguments(), arguments);
  mlir::Operation* const outer = op_;
  for (mlir::Operation& op : block.without_terminator()) read(&op);
  op_ = outer;
  return bindings_of(block.getTerminator()->getOperands());
}

void Reader::read(mlir::Operation* op) {
  constexpr int64_t kMostOps = 200'000;
  op_ = op;
  try {
    if (++ops_ > kMostOps)
      fail("with all that it calls, the function has more than {} ops", kMostOps);
    if (body_ && is_beyond_scalars(op) && !llvm::isa<mlir::LoopLikeOpInterface>(op))
      refuse(op, " on tensors or memrefs inside scalar code");
    if (!read_control(op) && !read_tensor(op) && !read_shaping(op) && !read_memref(op) &&
        !read_linalg(op) && !read_affine(op) && !read_scalar(op))
      refuse(op);
  } catch (const Error& error) {
    throw error.placed(source_.locate(op->getLoc()));
  }
}

void Reader::refuse(mlir::Operation* op, std::string_view why) {
  fail("'{}'{} is not supported", op->getName().getStringRef().str(), why);
}

void Reader::bind(mlir::Value value, Binding binding) {
  constexpr int64_t kLargestValue = 2000;
  if (const View* view = std::get_if<View>(&binding)) {
    require_type(view->shape, value.getType());
  } else if (const Value scalar = std::get<Value>(binding);
             scalar->size > kLargestValue && std::ssize(graph::nodes_of(scalar)) > kLargestValue) {
    fail("this value takes more than {} operations", kLargestValue);
  } else if (const auto size = graph::index_of(scalar); size && !body_ && counters_.empty()) {
    function_.sizes[value] = *size;
  }
  bound_[value] = {std::move(binding), body_.has_value()};
}

void Reader::bind(mlir::ValueRange values, const Bindings& bindings) {
  for (size_t place = 0; place < values.size(); ++place) bind(values[place], bindings.at(place));
}

// What a body takes from outside is computed once.
Reader::Binding Reader::binding_of(mlir::Value value) {
  const auto [binding, is_in_body] = bound_.at(value);
  const Value* scalar = std::get_if<Value>(&binding);
  if (scalar == nullptr || !body_ || body_->empty() || is_in_body ||
      (*scalar)->kind == graph::Kind::Load || graph::nodes_of(*scalar, graph::Kind::Load).empty())
    return binding;
  return graph_.element(whole(binding), {});
}

Reader::Bindings Reader::bindings_of(mlir::ValueRange values) {
  Bindings all;
  for (const mlir::Value value : values) all.push_back(binding_of(value));
  return all;
}

Value Reader::scalar_of(mlir::Value value) {
  return std::get<Value>(binding_of(value));
}

Values Reader::scalars_of(mlir::ValueRange values) {
  return mapped(bindings_of(values), [](const Binding& own) { return std::get<Value>(own); });
}

Values Reader::read_body(mlir::Region& region, const Iterators& iterators,
                         const Values& arguments) {
  const std::optional<Iterators> outer = std::exchange(body_, iterators);
  const Bindings results = read(region, {arguments.begin(), arguments.end()});
  body_ = outer;
  return mapped(results, [](const Binding& own) { return std::get<Value>(own); });
}

Type element_type(mlir::Type type) {
  using Kind = Type::Kind;
  const auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(type);
  const bool is_dense =
      llvm::isa<mlir::TensorType, mlir::BaseMemRefType>(type) && (!tensor || !tensor.getEncoding());
  const mlir::Type own = is_dense ? llvm::cast<mlir::ShapedType>(type).getElementType() : type;
  if (own.isIndex()) return graph::kLong;
  if (own.isInteger(1)) return graph::kTruth;
  if (own.isF32() || own.isF64()) return own.isF32() ? kFloat : kDouble;
  if (own.isF16() || own.isBF16()) return {own.isF16() ? Kind::Half : Kind::Brain, 16};
  for (const int bits : {8, 16, 32, 64}) {
    if (own.isInteger(bits)) return {own.isUnsignedInteger() ? Kind::Unsigned : Kind::Signed, bits};
  }
  std::string text;
  llvm::raw_string_ostream(text) << own;
  fail("the type '{}' is not supported", text);
}

Value number_of(mlir::Attribute attribute) {
  if (const auto real = llvm::dyn_cast<mlir::FloatAttr>(attribute))
    return graph::real(element_type(real.getType()), real.getValueAsDouble());
  const auto whole = llvm::dyn_cast<mlir::IntegerAttr>(attribute);
  if (!whole) return nullptr;
  const Type type = element_type(whole.getType());
  return graph::integer(type, whole.getValue().getSExtValue());
}

}  // namespace tilewright::from_mlir
