#include "frontend/c/memory/describe.h"

#include "support/text.h"

namespace tilewright::clang_c {
namespace {

using Kind = Binding::Kind;
using Role = Variable::Role;

class Description {
 public:
  Description(Lifting& lifting, const Variables& variables, const Inputs& inputs,
              const Tensors& tensors)
      : lifting_(lifting),
        variables_(variables),
        result_(lifting.lifted.surroundings),
        inputs_(
            filtered(inputs.all(), [](const Inputs::Input& own) { return own.path.has_value(); })),
        arguments_(filtered(tensors.all(), [&](const Tensors::Entry& own) {
          return contains(lifting.kernel().arguments, own.name);
        })) {}

  void run() {
    add_local_types();
    std::vector<Declaration> roots = variables_.outer();
    for (const Inputs::Input& input : inputs_) add_once(roots, path_of(input).root);
    for (const Tensors::Entry& argument : arguments_) add_once(roots, argument.path.root);
    for (const Declaration root : roots) {
      if (is_plain(root)) {
        add_variable(root);
      } else {
        declare(root);
      }
    }
    for (const Inputs::Input& input : inputs_) bind_input(input);
    for (const SharedLoop& loop : lifting_.scop.shared_loops) {
      for (const std::string& bound : {loop.first_name, loop.count_name, loop.usual_name})
        result_.variables.push_back({Role::Temporary, bound, "", bound, "long long"});
    }
    for (const Tensors::Entry& argument : arguments_) bind_argument(argument);
    for (const auto& [name, pointer, origin] : lifting_.pointer_sizes) {
      if (origin) bind(Kind::Presence, "", *origin);
      bind(origin ? Kind::Distance : Kind::Presence, name, pointer);
      if (origin) result_.bindings.back().origin = origin->text;
    }
  }

 private:
  static Path path_of(const Inputs::Input& input) { return input.path.value_or(Path{}); }
  const Tensor& tensor_of(const Tensors::Entry& argument) const {
    return lifting_.kernel().tensors.at(argument.name);
  }

  // Those of the blocks around the region, as far as they come before it.
  void add_local_types() {
    const Syntax& syntax = lifting_.syntax;
    const clang::SourceLocation start = lifting_.scop.range.getBegin();
    for (const clang::Stmt* node = lifting_.scop.function->getBody(); node != nullptr;) {
      const clang::Stmt* around = nullptr;
      for (const clang::Stmt* child : node->children()) {
        if (child == nullptr) continue;
        if (syntax.within(start, child->getSourceRange())) around = child;
        const auto* declaration = dyn_cast<clang::DeclStmt>(child);
        if (declaration == nullptr || !isa<clang::CompoundStmt>(node) ||
            syntax.offset(child->getBeginLoc()) >= syntax.offset(start))
          continue;
        const auto [begin, end] = syntax.extent(declaration->getSourceRange());
        if (std::ranges::all_of(declaration->decls(), is_fixed_type))
          result_.declarations.emplace_back(syntax.main_text().substr(begin, end - begin));
      }
      node = around;
    }
  }

  static bool is_fixed_type(const clang::Decl* declared) {
    const auto* alias = dyn_cast<clang::TypedefNameDecl>(declared);
    return alias == nullptr ? isa<clang::TagDecl>(declared)
                            : !alias->getUnderlyingType()->isVariablyModifiedType();
  }

  // As a parameter, an array would lose its size.
  bool is_measured(Declaration root) const {
    const std::string name = root->getNameAsString();
    const auto measures = [&](std::string assertion) {
      std::ranges::replace_if(
          assertion, [](char letter) { return contains(std::string_view("(),"), letter); }, ' ');
      return replaced(assertion, "  ", " ").find("sizeof " + name + " ") != std::string::npos;
    };
    return root->getType()->isConstantArrayType() &&
           std::ranges::any_of(lifting_.static_assertions.assertions(), measures);
  }

  // Such a variable can be a parameter, and so keep what `restrict` tells the C compiler.
  bool is_plain(Declaration root) const {
    const auto is_other = [&](const Path& path) { return path.root != root; };
    return !variables_.is_shared(root) && !root->getType()->isRecordType() && !is_measured(root) &&
           std::ranges::all_of(inputs_,
                               [&](const Inputs::Input& input) {
                                 return is_other(path_of(input)) || path_of(input).is_variable;
                               }) &&
           std::ranges::all_of(arguments_,
                               [&](const Tensors::Entry& own) {
                                 const Tensor& tensor = tensor_of(own);
                                 return is_other(own.path) ||
                                        (own.path.is_variable && tensor.table_levels == 0 &&
                                         tensor.record.empty() &&
                                         (!own.is_final || !root->getType()->isPointerType()));
                               }) &&
           std::ranges::all_of(lifting_.pointer_sizes, [&](const PointerSize& own) {
             return is_other(own.pointer) && is_other(own.origin.value_or(own.pointer));
           });
  }

  void add_variable(Declaration root) {
    const clang::QualType type = root->getType();
    Variable described{Role::Temporary, root->getNameAsString()};
    described.c_type = "__typeof__(" + lifting_.syntax.c_name(type) + ")";
    if (type->isVariablyModifiedType()) described.c_type = "void *";
    for (const Inputs::Input& input : inputs_) {
      if (path_of(input).root == root) described.value = input.name;
    }
    for (const Tensors::Entry& argument : arguments_) {
      if (argument.path.root != root) continue;
      described.role = tensor_of(argument).dimensions.empty() && !tensor_of(argument).is_gathered
                           ? Role::Reference
                           : Role::Array;
      described.name = argument.name;
      described.c_type =
          tensor_of(argument).type == kHalf ? "_Float16" : tensor_of(argument).c_type;
      described.extents = argument.extents;
    }
    result_.variables.push_back(described);
  }

  // A called function sees no other variable than the file's own.
  bool stays_global(Declaration root) const {
    return root->isFileVarDecl() && (variables_.is_shared(root) ||
                                     root->getType()->getBaseElementTypeUnsafe()->isRecordType());
  }

  bool is_constant(const Path& path) const {
    return stays_global(path.root) && !path.is_indirect &&
           path.root->getType().isConstant(lifting_.syntax.context);
  }

  void declare(Declaration root) {
    const std::string name = root->getNameAsString();
    bound_.insert(root);
    clang::Qualifiers dropped;
    const clang::QualType type =
        lifting_.syntax.context.getUnqualifiedArrayType(root->getType(), dropped);
    if (type->isVariablyModifiedType() || type->isIncompleteType()) {
      result_.obstacle = fmt::format("the size of '{}' is not fixed by its type", name);
    } else if (!stays_global(root)) {
      std::string text = type->isScalarType() ? "" : "static ";
      llvm::raw_string_ostream stream(text);
      type.print(stream, lifting_.syntax.context.getPrintingPolicy(), name);
      if (text.find("(unnamed") != std::string::npos)
        result_.obstacle = fmt::format("the type of '{}' has no name", name);
      result_.declarations.push_back(text + (type->isScalarType() ? " = 0;" : ";"));
    } else if (root->hasDefinition() == clang::VarDecl::DeclarationOnly) {
      result_.globals.push_back(fmt::format("__typeof__({0}) {0};", name));
    }
  }

  void bind(Kind kind, const std::string& name, const Path& path) {
    if (!is_constant(path)) result_.bindings.push_back({kind, name, path.object(), path.pointers});
  }

  void bind_input(const Inputs::Input& input) {
    const Path path = path_of(input);
    if (!bound_.contains(path.root)) return;
    bind(Kind::Value, input.name, path);
    if (!is_constant(path) || !contains(lifting_.kernel().sizes, input.name)) return;
    if (const auto value = path.is_variable ? constant_of(lifting_, path.root) : std::nullopt) {
      result_.computed[input.name] = expr::integer(input.type, *value);
    } else {
      result_.obstacle = fmt::format("the size '{}' is a constant that cannot be set", path.text);
    }
  }

  void bind_argument(const Tensors::Entry& argument) {
    const Path& path = argument.path;
    const bool is_pointer = path.type->isPointerType() && !argument.is_final;
    if (!argument.is_final) result_.bases[argument.name] = path.object();
    if (is_pointer && !path.type.isRestrictQualified()) result_.aliasable.push_back(argument.name);
    if (!bound_.contains(path.root)) return;
    const Kind held = argument.is_final ? Kind::Final : Kind::Storage;
    bind(is_pointer ? Kind::Pointer : held, argument.name, path);
    if (const auto* array = lifting_.syntax.context.getAsConstantArrayType(path.type))
      result_.rows[argument.name] = array->getSize().getSExtValue();
    if (!is_pointer && path.type->isIncompleteArrayType())
      result_.obstacle = fmt::format("the size of '{}' is not fixed by its type", path.text);
  }

  Lifting& lifting_;
  const Variables& variables_;
  Surroundings& result_;
  std::vector<Inputs::Input> inputs_;
  std::vector<Tensors::Entry> arguments_;
  std::set<Declaration> bound_;
};

}  // namespace

void describe_surroundings(Lifting& lifting, const Variables& variables, const Inputs& inputs,
                           const Tensors& tensors) {
  Description(lifting, variables, inputs, tensors).run();
}

}  // namespace tilewright::clang_c
