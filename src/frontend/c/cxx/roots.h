#pragma once

#include "frontend/c/cxx/objects.h"
#include "frontend/c/syntax/liveness.h"

namespace tilewright::clang_c::cxx {

/// The variables that a region takes from outside. Each is declared twice under one name: in C, as
/// what tells the lifter who else can reach it, and in the C++ function that calls the kernel.
class Roots {
 public:
  Roots(const Syntax& syntax, const Scop& scop, const Liveness& liveness, Layouts& layouts,
        Objects& objects);

  /// Throws Error, without a place, for one that the call site cannot name.
  Place variable(const clang::ValueDecl* declared);
  /// What `this` points to.
  Place self(clang::QualType type);

  struct Declarations {
    std::string globals;
    Names parameters;
    std::string before;  ///< Statements before the region, at its start and after it.
    std::string inside;
    std::string after;
    Names references;  ///< The parameters that always point to an object.
  };
  const Declarations& in_c() const { return in_c_; }
  const std::vector<Glue::Root>& in_cxx() const { return in_cxx_; }

 private:
  Place add(const clang::ValueDecl* declared);
  Place add_reference(const std::string& name, clang::QualType type, const std::string& address);
  void add_object(const std::string& name, clang::QualType type, const std::string& spelled);
  std::optional<Place> constant(const clang::VarDecl* variable, const std::string& name);
  bool is_scratch(const clang::VarDecl* variable) const;
  Place closure(const clang::VarDecl* variable);
  std::string spelled(const clang::ValueDecl* declared) const;

  const Syntax& syntax_;
  const Scop& scop_;
  const Liveness& liveness_;
  Layouts& layouts_;
  Objects& objects_;
  std::map<const clang::ValueDecl*, std::string> names_;  // Of those that the region mentions.
  std::map<const clang::ValueDecl*, Place> places_;
  Declarations in_c_;
  std::vector<Glue::Root> in_cxx_;
};

}  // namespace tilewright::clang_c::cxx
