#include "frontend/c/lift.h"

#include <clang/AST/Attr.h>

#include "frontend/c/describe.h"
#include "frontend/c/speculation.h"
#include "frontend/c/statements.h"

namespace tilewright::clang_c {
namespace {

constexpr int kMaxAttempts = 256;
constexpr int kMaxNests = 64;

bool has_loops(const Node& node) {
  return !nest_or_null(node.op())->statements().front().loops.empty();
}

// One walk over the region, which may end in StartOver.
class Attempt {
 public:
  explicit Attempt(Lifting& lifting) : lifting_(lifting), kernel_(lifting.kernel()) {}

  void run() {
    lifting_.pins.pin_macros(lifting_.scop.range);
    walker_.lift_region();
    stores_.tidy(tensors_);
    std::vector<Statement>& statements = stores_.statements();
    tensors_.drop_unused(statements);
    make_affine(statements);
    for (auto first = statements.begin(); first != statements.end();) {
      const auto last = std::find_if(first, statements.end(), [&](const Statement& other) {
        return other.ranks.front() != first->ranks.front();
      });
      kernel_.body.nodes.push_back({Nest::make({.statements = {first, last}})});
      first = last;
    }
    if (std::ranges::count_if(kernel_.body.nodes, has_loops) > kMaxNests)
      fail("it holds more than {} nests side by side; split the region", kMaxNests);
    inputs_.guard_hoists(assumptions_.unsafe());
    inputs_.finish(statements);
    tensors_.finish(statements);
    describe_surroundings(lifting_, variables_, inputs_, tensors_);
    for (const std::string& name : kernel_.arguments) kernel_.touched.try_emplace(name);
    assumptions_.finish(statements, inputs_.limits());
    lifting_.lifted.pins = lifting_.pins.assertions();
  }

 private:
  void make_affine(std::vector<Statement>& statements) {
    std::map<std::string, Layout> layouts;
    for (const std::string& name : keys_of(kernel_.tensors))
      layouts.try_emplace(name, kernel_, statements, name).first->second.recover(inputs_, indices_);
    Speculation speculation(
        kernel_, assumptions_, layouts,
        [this](const std::string& tensor) { return declared_rows(tensor); }, statements);
    speculation.drop_guards();
    for (auto& [name, tensor] : kernel_.tensors) {
      const std::vector<Range> box = touched_box(statements, tensor);
      if (contains(kernel_.arguments, name)) {
        kernel_.touched[name] = box;
      } else if (!box.empty()) {
        tensor.dimensions[0] = {box[0].begin, max(box[0].extent(), 0)};
      }
      layouts.at(name).require_distinct(assumptions_);
      if (tensor.table_levels != 0) speculation.require_readable_table(tensor);
    }
  }

  std::optional<Index> declared_rows(const std::string& tensor) {
    const Syntax& syntax = lifting_.syntax;
    const Path& path = *tensors_.path_of(tensor);
    const auto* parameter = path.is_variable ? dyn_cast<clang::ParmVarDecl>(path.root) : nullptr;
    if (parameter != nullptr && !lifting_.liveness.is_fixed(parameter)) return std::nullopt;
    const clang::QualType type = parameter != nullptr ? parameter->getOriginalType() : path.type;
    const clang::ArrayType* declared = syntax.context.getAsArrayType(type);
    // A caller may pass null for an array that its other arguments leave unused.
    if (parameter != nullptr && declared != nullptr && !parameter->hasAttr<clang::NonNullAttr>() &&
        declared->getSizeModifier() != clang::ArraySizeModifier::Static)
      add_once(lifting_.lifted.preconditions, path.text + " != 0");
    if (const auto* fixed = syntax.context.getAsConstantArrayType(type)) {
      if (parameter != nullptr) {
        lifting_.pins.pin_macros(parameter->getSourceRange());
      } else {
        lifting_.pins.pin_length(path.text, fixed->getSize().getSExtValue());
      }
      return fixed->getSize().getSExtValue();
    }
    const auto* array = syntax.context.getAsVariableArrayType(type);
    if (array == nullptr || array->getSizeExpr() == nullptr ||
        !variables_.keeps_value(array->getSizeExpr()))
      return std::nullopt;
    lifting_.pins.pin_macros(array->getSizeExpr()->getSourceRange());
    Index rows = indices_.affine(walker_.values().value(array->getSizeExpr()));
    stores_.settle();
    return rows;
  }

  Lifting& lifting_;
  Kernel& kernel_;
  Variables variables_{lifting_};
  Inputs inputs_{lifting_, variables_};
  Tensors tensors_{lifting_, variables_, inputs_};
  Indices indices_{lifting_, inputs_};
  Assumptions assumptions_{kernel_};
  Stores stores_{lifting_, indices_, assumptions_};
  Statements walker_{lifting_, variables_, inputs_, tensors_, indices_, stores_};
};

Lifted lift_with(const Syntax& syntax, const Scop& scop, const Liveness& liveness, Lessons& lessons,
                 const std::string& name) {
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    Lifted lifted{.kernel = {.name = name}};
    Lifting lifting{syntax, scop, liveness, lessons, lifted};
    try {
      Attempt(lifting).run();
      return lifted;
    } catch (const StartOver&) {
      continue;
    }
  }
  fail("it has more than {} variables that depend on data; split the region", kMaxAttempts);
}

}  // namespace

std::vector<Lifted> lift(const Syntax& syntax, const Scop& scop, const Liveness& liveness,
                         const std::string& name) {
  // The walk would take long to find this out, at each level of such a nest.
  for (const clang::Stmt* statement : scop.statements) {
    if (loop_depth(statement) > 2 * kMaxLoopDepth)
      syntax.decline(statement->getBeginLoc(), "loops nest deeper than {}; split the region",
                     kMaxLoopDepth);
  }
  Lessons lessons;
  std::vector<Lifted> variants = {lift_with(syntax, scop, liveness, lessons, name)};
  if (lessons.strides.empty()) return variants;
  for (const Path::Key& stride : lessons.strides) lessons.constants[stride] = 2;
  try {
    variants.push_back(lift_with(syntax, scop, liveness, lessons, name + "_stride2"));
  } catch (const Error&) {
    return variants;
  }
  return variants;
}

}  // namespace tilewright::clang_c
