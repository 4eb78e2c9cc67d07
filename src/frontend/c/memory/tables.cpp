#include "frontend/c/memory/tables.h"

namespace tilewright::clang_c {
namespace {

constexpr int64_t kMostElements = 64;

using Contents = std::map<std::vector<int64_t>, int64_t>;

// `value` is null for the zeros that an initializer leaves out.
bool add_elements(const clang::ASTContext& context, clang::QualType type, const clang::Expr* value,
                  std::vector<int64_t> at, Contents& contents) {
  if (value != nullptr && isa<clang::ImplicitValueInitExpr>(value)) value = nullptr;
  const auto* array = context.getAsConstantArrayType(type);
  if (array == nullptr) {
    clang::Expr::EvalResult result;
    if (value != nullptr && !value->EvaluateAsInt(result, context)) return false;
    contents[at] = value == nullptr ? 0 : result.Val.getInt().getExtValue();
    return std::ssize(contents) <= kMostElements;
  }
  const auto* list = dyn_cast_or_null<clang::InitListExpr>(value);
  if (value != nullptr && list == nullptr) return false;
  for (at.push_back(0); at.back() < array->getSize().getSExtValue(); ++at.back()) {
    const bool is_given = list != nullptr && at.back() < list->getNumInits();
    const clang::Expr* own = is_given ? list->getInit(static_cast<unsigned>(at.back())) : nullptr;
    if (!add_elements(context, array->getElementType(), own, at, contents)) return false;
  }
  return true;
}

}  // namespace

void read_table(Lifting& lifting, const Path& path, Tensor& tensor) {
  const clang::ASTContext& context = lifting.syntax.context;
  const clang::QualType element = context.getBaseElementType(path.type);
  const clang::Expr* initial = path.root->getAnyInitializer();
  Contents contents;
  if (!path.is_variable || !path.uncast.empty() || !path.type->isConstantArrayType() ||
      initial == nullptr || path.root->isWeak() || !element.isConstQualified() ||
      !element->isIntegerType() || tensor.type.bits > kInt.bits || tensor.c_type == "_Bool" ||
      tensor.is_strided() || !add_elements(context, path.type, initial, {}, contents) ||
      contents.empty())
    return;
  const std::vector<int64_t>& last = contents.rbegin()->first;
  const std::vector<Range> whole = mapped(last, [](int64_t own) { return Range{0, own + 1}; });
  if (lifting.kernel().touched.at(tensor.name) != whole) return;
  // The kernel reads all of it to test it, so it must be that large in every build.
  std::string row = path.text;
  for (const int64_t own : last) {
    lifting.static_assertions.assert_length(row, own + 1);
    row += "[0]";
  }
  tensor.contents = contents;
}

}  // namespace tilewright::clang_c
