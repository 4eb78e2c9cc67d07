#pragma once

#include "codegen/link/linker.h"
#include "frontend/c/source.h"

namespace tilewright::driver {

/// One instantiation of a region of C++, or the region itself where it is in no template.
struct Instance {
  const clang_c::Glue* glue;
  std::string failure;  ///< In C, in terms of the glue's variables.
};

struct GlueText {
  std::string definitions;  ///< For the top of the file.
  std::string overloads;    ///< For its end.
  std::string failure;      ///< For the region.
};

/// The C++ that hands a region's variables to its kernels. `name` is unique to the region.
///
/// All instantiations of a template share one call site. It passes their arguments as a tag, and
/// the compiler picks an overload for that. Those stand at the end of the file, where all types
/// have names. An instantiation that has none, or that comes before it, runs its original loops.
GlueText glue_text(const std::vector<Instance>& instances, const std::string& name,
                   const codegen::Linker& linker);

/// The macro that a branch defines which the front end did not see.
constexpr const char* kUnseenBranch = "TW_UNSEEN_BRANCH";

/// The function that tests these. Its constant part is an explicit instantiation, which may name
/// private members.
std::string premises_text(const clang_c::Glue::Premises& premises, const codegen::Linker& linker);

/// Generated C as C++ must have it.
std::string as_cxx(const std::string& code);

/// `#if` with a condition that also needs each of `names` to be no macro.
std::string conditional(const std::string& condition, const Names& names);

}  // namespace tilewright::driver
