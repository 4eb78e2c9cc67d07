#pragma once

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c::cxx {

/// Writes names as they are at the end of the file, or nothing where there is none.
class Speller {
 public:
  /// An explicit instantiation `sees_private` names too.
  explicit Speller(const clang::ASTContext& context, bool sees_private = false)
      : context_(context), sees_private_(sees_private) {}

  std::string type(clang::QualType type) const;

  /// `is_open` says that this one name may be private.
  std::string name(const clang::NamedDecl* named, bool is_open = false) const;

  /// In a tag, each number is wrapped in a type.
  Names arguments(llvm::ArrayRef<clang::TemplateArgument> given, bool is_for_tag) const;

 private:
  const clang::ASTContext& context_;
  bool sees_private_;
};

}  // namespace tilewright::clang_c::cxx
