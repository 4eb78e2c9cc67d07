#pragma once

#include <list>

#include "frontend/c/syntax/syntax.h"
#include "support/names.h"

namespace tilewright::clang_c::cxx {

/// Starts the names that no user has written, and ends those of temporaries.
inline constexpr std::string_view kOwnName = "_tw";

/// C types for those of C++. A class becomes a struct of its size, which has just the members that
/// are used, at their offsets. Methods throw Error, without a place, for a type that C lacks.
class Layouts {
 public:
  explicit Layouts(const Syntax& syntax) : syntax_(syntax) {}

  /// Declares `name` in C, with a pointer for a reference. Without a name, that spells the type.
  std::string declarator(clang::QualType type, const std::string& name = "");

  /// The struct for an object of this type, which holds it as a member unless it is a class.
  std::string struct_of(clang::QualType type);

  /// The name of the number, pointer or array at `offset` bytes into that struct.
  std::string member(clang::QualType whole, int64_t offset, clang::QualType type,
                     const std::string& hint);

  /// Says that arrays of this class are used, whose struct therefore cannot grow.
  void note_array(clang::QualType element);

  int64_t size_of(clang::QualType type) const {
    return type->isReferenceType() ? size_of(syntax_.context.VoidPtrTy)
                                   : syntax_.context.getTypeSizeInChars(type).getQuantity();
  }

  /// Valid in C and in C++, once `_Bool` has its name there.
  std::string definitions() const;

  /// What the translation has relied on.
  struct Uses {
    std::set<const clang::CXXRecordDecl*> classes;  ///< Those whose sizes matter.
    std::set<const clang::FieldDecl*> fields;
    std::set<std::pair<const clang::CXXRecordDecl*, const clang::CXXRecordDecl*>> bases;
    /// A pointer or an array leads to scalars that have another type in C, as an enum has.
    bool renames_elements = false;
  };
  Uses uses;

 private:
  struct Member {
    clang::QualType type;
    std::string name;
    std::string declarator;
  };
  struct Struct {
    clang::QualType type;
    std::string name;
    std::map<int64_t, Member> members;
    NameTable names;
    bool is_element = false;
  };

  int64_t alignment_of(clang::QualType type) const;
  Struct& find(clang::QualType type);
  void define(const Struct& own, Names& defined, std::string& text) const;

  const Syntax& syntax_;
  std::list<Struct> structs_;
};

/// True for a class and for a complex number, whose parts are lifted one by one.
bool has_parts(clang::QualType type);

}  // namespace tilewright::clang_c::cxx
