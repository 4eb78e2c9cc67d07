#include "frontend/c/memory/tensors.h"

#include <clang/AST/Attr.h>

namespace tilewright::clang_c {
namespace {

bool may_alias(clang::QualType type) {
  const auto* alias = type->getAs<clang::TypedefType>();
  return alias != nullptr &&
         (alias->getDecl()->hasAttr<clang::MayAliasAttr>() || may_alias(alias->desugar()));
}

}  // namespace

void Tensors::add_scalar(const Path& path, const Tensor& tensor) {
  const Liveness& liveness = lifting_.liveness;
  const bool is_outer = !variables_.is_inner(path.root);
  const bool crosses =
      is_outer && (!path.is_variable || liveness.is_live_before(path.root, lifting_.scop.range) ||
                   liveness.is_live_after(path.root, lifting_.scop.range));
  if (is_outer) inputs_.assert_type_of(path);
  if (!crosses) {
    lifting_.kernel().body.buffers.push_back({tensor.name});
    return;
  }
  if (!path.is_indirect && path.root->getStorageClass() == clang::SC_Register) {
    lifting_.syntax.decline(path.root->getLocation(), "'{}' has no address; remove 'register'",
                            path.text);
  }
  lifting_.kernel().arguments.push_back(tensor.name);
}

void Tensors::add_dimensions(Entry& entry, const Address& place, Tensor& tensor,
                             clang::SourceLocation at) {
  const Syntax& syntax = lifting_.syntax;
  constexpr int64_t kLongestRecord = 32;
  const Path& path = entry.path;
  const bool is_inner = variables_.is_inner(path.root);
  if (path.type.isVolatileQualified()) syntax.type_of(path.type, at);
  clang::QualType row = syntax.subscripted(place.table_levels == 0 ? path.type : place.row_type);
  std::string first = (place.table_levels == 0 ? path.text : place.row) + "[0]";
  tensor.dimensions.resize(tensor.table_levels + 1);
  while (const clang::ArrayType* array = syntax.context.getAsArrayType(row)) {
    const auto* fixed = dyn_cast<clang::ConstantArrayType>(array);
    row = array->getElementType();
    if (is_inner) {
      if (fixed == nullptr)
        syntax.decline(at, "the rows of '{}' have no fixed length; declare it before the loops",
                       path.text);
      tensor.dimensions.push_back({0, fixed->getSize().getSExtValue()});
      continue;
    }

    const std::string extent = lifting_.kernel().names.fresh(
        row->isArrayType() ? fmt::format("{}_extent{}", tensor.name, entry.extents.size() + 1)
                           : tensor.name + "_columns");
    const int64_t length = fixed == nullptr ? 0 : fixed->getSize().getSExtValue();
    if (fixed != nullptr) lifting_.lifted.fixed_sizes[extent] = length;
    // A short row is a record. Other extents stay symbolic, so the tiles also run with other ones.
    if (length > 0 && length <= kLongestRecord) {
      lifting_.static_assertions.assert_rows(first, length);
      tensor.dimensions.push_back({0, length});
    } else {
      lifting_.lifted.arguments[extent] =
          fmt::format("tw_extent(sizeof {0}, sizeof {0}[0])", first);
      lifting_.kernel().sizes.push_back(extent);
      tensor.dimensions.push_back({0, Index::variable(extent)});
    }
    entry.extents.push_back(extent);
    first += "[0]";
  }
  if (is_inner) {
    lifting_.kernel().body.buffers.push_back({tensor.name});
  } else {
    inputs_.assert_type_of(path);
    lifting_.kernel().arguments.push_back(tensor.name);
  }
}

// The members of one type in an array of structs are one tensor, with a dimension for the struct.
Access Tensors::element(const Address& place, clang::QualType type, clang::SourceLocation at) {
  const Syntax& syntax = lifting_.syntax;
  Kernel& kernel = lifting_.kernel();
  if (may_alias(type))
    syntax.decline(at, "tiles would lose this type's 'may_alias'; use a plain type");
  Tensor tensor{"", syntax.type_of(type, at), syntax.c_name(type)};
  if (type->isFloat16Type()) tensor = {"", kHalf, kHalf.c_name()};
  tensor.table_levels = place.table_levels;
  tensor.table_spacing = place.table_spacing;
  Access access{"", place.subscripts};
  const bool is_member = !place.record.isNull();
  const int64_t stride =
      is_member ? syntax.context.getTypeSizeInChars(place.record).getQuantity() : 0;
  if (is_member) {
    if (stride % tensor.type.bytes() != 0 || mod(place.member, tensor.type.bytes()) != 0)
      syntax.decline(at, "this member is not aligned; do not pack the struct");
    access.subscripts.push_back(floor_div(place.member, tensor.type.bytes()));
  }
  const auto known = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.path.key() == place.base.key() && entry.row == place.row &&
           kernel.tensors.at(entry.name).table_spacing == place.table_spacing && !entry.is_final &&
           !kernel.tensors.at(entry.name).is_gathered &&
           kernel.tensors.at(entry.name).c_type == tensor.c_type;
  });
  if (known != entries_.end()) {
    access.tensor = known->name;
    return access;
  }

  Entry entry{.name = kernel.names.fresh(place.base.hint), .path = place.base, .row = place.row};
  access.tensor = tensor.name = entry.name;
  if (place.is_object()) {
    add_scalar(place.base, tensor);
  } else {
    add_dimensions(entry, place, tensor, at);
  }
  if (is_member) {
    tensor.dimensions.push_back({0, stride / tensor.type.bytes()});
    tensor.record = place.base.text + (place.base.copy == nullptr ? "" : " copied");
  }
  lifting_.lifted.spellings[tensor.name] = place.base.text;
  kernel.tensors[tensor.name] = tensor;
  entries_.push_back(entry);
  return access;
}

Access Tensors::final_value(Declaration variable) {
  const auto known = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.is_final && entry.path.root == variable; });
  if (known != entries_.end()) return {known->name, {}};
  const Path path = variables_.path_of(variable);
  Tensor tensor{lifting_.kernel().names.fresh(path.hint + "_last"), kAddressType, "tw_address"};
  if (!path.type->isPointerType()) {
    tensor.type = lifting_.syntax.type_of(path.type, variable->getLocation());
    tensor.c_type = lifting_.syntax.c_name(path.type);
  }
  add_scalar(path, tensor);
  lifting_.lifted.spellings[tensor.name] = path.text;
  lifting_.kernel().tensors[tensor.name] = tensor;
  entries_.push_back({tensor.name, path, {}, true});
  return {tensor.name, {}};
}

Access Tensors::temporary(const std::string& hint, Type type) {
  Kernel& kernel = lifting_.kernel();
  const std::string name = kernel.names.fresh(hint);
  kernel.tensors[name] = {name, type, type.c_name()};
  kernel.body.buffers.push_back({name});
  return {name, {}};
}

std::string Tensors::twin_of(const std::string& tensor) {
  Kernel& kernel = lifting_.kernel();
  Entry entry = *std::ranges::find(entries_, tensor, &Entry::name);
  entry.name = kernel.names.fresh(tensor);
  (kernel.tensors[entry.name] = kernel.tensors.at(tensor)).name = entry.name;
  kernel.arguments.push_back(entry.name);
  lifting_.lifted.spellings[entry.name] = entry.path.text;
  entries_.push_back(entry);
  return entry.name;
}

Access Tensors::any_element(const std::string& tensor) {
  Kernel& kernel = lifting_.kernel();
  const Tensor whole = kernel.tensors.at(tensor);
  const Entry source = *std::ranges::find(entries_, tensor, &Entry::name);
  for (const Entry& entry : entries_) {
    const Tensor& own = kernel.tensors.at(entry.name);
    if (own.is_gathered && own.c_type == whole.c_type && entry.path.key() == source.path.key())
      return {entry.name, {}};
  }
  const std::string name = kernel.names.fresh(tensor + "_any");
  kernel.tensors[name] = {
      .name = name, .type = whole.type, .c_type = whole.c_type, .is_gathered = true};
  kernel.arguments.push_back(name);
  lifting_.lifted.spellings[name] = source.path.text;
  entries_.push_back({name, source.path, source.extents});
  return {name, {}};
}

const Path* Tensors::path_of(const std::string& tensor) const {
  const auto entry = std::ranges::find(entries_, tensor, &Entry::name);
  return entry == entries_.end() ? nullptr : &entry->path;
}

void Tensors::drop_unused(const std::vector<Statement>& statements) {
  const auto is_unused = [&](const std::string& name) {
    return std::ranges::none_of(statements,
                                [&](const Statement& own) { return own.touches(name); });
  };
  Kernel& kernel = lifting_.kernel();
  std::erase_if(kernel.arguments, is_unused);
  std::erase_if(kernel.body.buffers, [&](const Buffer& buffer) { return is_unused(buffer.name); });
  std::erase_if(kernel.tensors, [&](const auto& entry) { return is_unused(entry.first); });
  std::erase_if(entries_, [&](const Entry& entry) { return is_unused(entry.name); });
}

// Flags may let a store of any type overwrite it.
bool Tensors::may_change(const Path& path, const Names& written) const {
  if (!path.is_indirect && path.root->getStorageClass() == clang::SC_Register) return false;
  const Kernel& kernel = lifting_.kernel();
  const bool is_exposed =
      path.is_indirect || (lifting_.liveness.escapes(path.root) && !path.type.isConstQualified());
  return std::ranges::any_of(entries_, [&](const Entry& store) {
    if (!contains(written, store.name) || !contains(kernel.arguments, store.name)) return false;
    if (store.path.is_indirect || (store.path.type->isPointerType() && !store.is_final))
      return is_exposed;
    return path.is_indirect || (store.path.root == path.root && !path.is_variable);
  });
}

// A store could change an input that the kernel takes by value. Its address becomes an argument
// that nothing reads, and so takes part in the test for overlap.
void Tensors::add_addresses(const Names& written) {
  Kernel& kernel = lifting_.kernel();
  const auto protect = [&](const Path& path, Type type) {
    if (!may_change(path, written) || (path.is_variable && variables_.varies(path.root))) return;
    const Tensor address{kernel.names.fresh(path.hint + "_address"), type, "void"};
    kernel.tensors[address.name] = address;
    kernel.arguments.push_back(address.name);
    lifting_.lifted.arguments[address.name] = "&" + path.text;
    lifting_.lifted.spellings[address.name] = path.text;
  };
  Names pointers;
  const auto add_pointers = [&](const Path& path) {
    for (const std::string& pointer : path.pointers) add_once(pointers, pointer);
  };
  for (const Inputs::Input& input : inputs_.all()) {
    if (!input.path) continue;
    protect(*input.path, input.type);
    if (contains(kernel.sizes, input.name) ||
        contains(mapped(kernel.scalars, &Scalar::name), input.name))
      add_pointers(*input.path);
  }
  for (const Entry& entry : entries_) {
    add_pointers(entry.path);
    if (entry.path.type->isPointerType() && !entry.is_final)
      add_once(pointers, entry.path.object());
  }
  for (const auto& [size, pointer, origin] : lifting_.pointer_sizes) {
    for (const Path& tested : {pointer, origin.value_or(pointer)}) {
      add_pointers(tested);
      add_once(pointers, tested.object());
    }
  }
  for (const std::string& pointer : pointers) {
    const auto path = lifting_.followed.find(pointer);
    if (path != lifting_.followed.end()) protect(path->second, kAddressType);
  }
}

// Once its address is out, a variable stays in memory, and the original loops lose their vectors.
// A compiler would warn of a copy of one that has no value yet.
bool Tensors::may_be_copied(const Entry& entry, const std::vector<Statement>& statements) const {
  const Declaration variable = entry.path.root;
  if (!entry.path.is_variable || lifting_.liveness.escapes(variable)) return false;
  if (variable->hasInit() || isa<clang::ParmVarDecl>(variable)) return true;
  const Statement& first = *std::ranges::find_if(
      statements, [&](const Statement& own) { return own.touches(entry.name); });
  const Expr used = first.stores_conditionally ? first.value->operands[0] : first.value;
  return contains(mapped(expr::loads(used), &Access::tensor), entry.name);
}

void Tensors::finish(const std::vector<Statement>& statements) {
  const Names written = mapped(statements, [](const Statement& own) { return own.target.tensor; });
  for (const Entry& entry : entries_) {
    const Tensor& tensor = lifting_.kernel().tensors.at(entry.name);
    std::string& argument = lifting_.lifted.arguments[entry.name] = entry.path.text;
    if (tensor.dimensions.empty() && !tensor.is_gathered) {
      argument.insert(0, "&");
      if (contains(written, entry.name) && may_be_copied(entry, statements))
        lifting_.lifted.copied[entry.name] = entry.path.text;
    }
    // Another build may give it another type, and must still compile.
    argument.insert(0, entry.is_final && entry.path.type->isPointerType()
                           ? "(__UINTPTR_TYPE__ *)(void *)"
                           : "(" + tensor.pointer_type(contains(written, entry.name)) + ")");
  }
  add_addresses(written);
}

}  // namespace tilewright::clang_c
