#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

#include <vector>

#include "frontend/c/syntax/directives.h"
#include "support/error.h"
#include "tilewright/type.h"

// Small questions about Clang's syntax tree.
namespace tilewright::clang_c {

/// In preprocessed text, it follows the line markers.
Location locate(const clang::SourceManager& sources, clang::SourceLocation place);

/// The name under which Clang reads preprocessed text.
inline constexpr std::string_view kPreprocessedName = "preprocessed by the compiler.i";

/// A parsed file.
struct Syntax {
  clang::ASTContext& context;
  clang::Preprocessor& preprocessor;
  const Directives& directives;
  /// In preprocessed text, the functions that hold what only the real compiler can read.
  std::set<const clang::FunctionDecl*> unread;
  std::vector<clang::SourceLocation> errors;  ///< Where it could not, also in system headers.
  std::vector<const clang::FunctionDecl*> functions;  ///< Those that the main file defines.
  /// For C that stands for C++, where each of its lines comes from.
  std::vector<Location> origins;

  bool is_cxx() const { return context.getLangOpts().CPlusPlus; }
  Location locate(clang::SourceLocation place) const;
  bool holds_error(const clang::FunctionDecl* function) const;

  /// The number that the real compiler defines a macro as, which only preprocessed text tells.
  std::optional<int> compilers_macro(const std::string& name) const;

  const clang::SourceManager& sources() const { return context.getSourceManager(); }

  /// True when `place`, or the macro use that it comes from, lies in `range`.
  bool within(clang::SourceLocation place, clang::SourceRange range) const;

  /// The byte offset of `place`, or of the macro use that it comes from, in its file.
  size_t offset(clang::SourceLocation place) const;

  /// From the first token of `range` to the end of its last, with whole macro uses.
  Extent extent(clang::SourceRange range) const;

  std::string_view main_text() const { return sources().getBufferData(sources().getMainFileID()); }

  /// C with its macros expanded, and C++ as it is written.
  std::string text_of(const clang::Expr* value) const;

  /// What subscripting a value of this type gives, or a null type.
  clang::QualType subscripted(clang::QualType type) const;

  /// That of its values, which is float for `_Float16`. Throws Error for a type that kernels
  /// cannot hold.
  Type type_of(clang::QualType type, clang::SourceLocation at) const;
  Type type_of(const clang::Expr* value) const {
    return type_of(value->getType(), value->getExprLoc());
  }

  /// The name of a built-in type, without qualifiers.
  std::string c_name(clang::QualType type) const;

  /// Runs `work`, and gives the place of `node` to any Error from it that has none.
  template <typename Work>
  auto at(const clang::Stmt* node, const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw error.placed(locate(node->getBeginLoc()));
    }
  }

  template <typename... Args>
  [[noreturn]] void decline(clang::SourceLocation at, fmt::format_string<Args...> format,
                            Args&&... args) const {
    fail_at(locate(at), format, std::forward<Args>(args)...);
  }
};

/// A loop of which each thread of the user's team runs a part.
struct SharedLoop : Share::Loop {
  const clang::Stmt* loop = nullptr;
  const clang::VarDecl* counter = nullptr;
};

/// Consecutive statements of one block.
struct Scop {
  const clang::FunctionDecl* function = nullptr;
  std::vector<const clang::Stmt*> statements;
  clang::SourceRange range;
  bool is_marked = false;

  /// The sizes that `#pragma omp tile` gives, for each loop that has one.
  std::map<const clang::Stmt*, Names> tiles;
  std::vector<SharedLoop> shared_loops;        ///< Where the region is one such part.
  std::set<const clang::VarDecl*> references;  ///< Pointers that are known to point to an object.
};

/// `root` and everything under it, parents first and in source order.
std::vector<const clang::Stmt*> descendants(const clang::Stmt* root);

/// The same, and then the bodies of all functions and constructors that those call.
std::vector<const clang::Stmt*> with_callees(const clang::Stmt* root);

/// The variable that `value` names, apart from parentheses and implicit conversions.
const clang::VarDecl* named_variable(const clang::Stmt* value);

/// The variable of which `object` is a part.
const clang::VarDecl* owner_of(const clang::Expr* object);

template <typename... Kinds>
bool holds(const clang::Stmt* root) {
  return std::ranges::any_of(descendants(root),
                             [](const clang::Stmt* node) { return isa<Kinds...>(node); });
}

/// False for `do { } while (0)`.
bool is_loop(const clang::Stmt* node);

/// The statement under any attributes, such as those of `#pragma unroll`.
const clang::Stmt* without_attributes(const clang::Stmt* statement);

/// How deep the loops under `root` nest, with those of the functions that it calls.
int loop_depth(const clang::Stmt* root);

/// True for a class that a lambda has made, and for a reference to one.
bool is_closure(clang::QualType type);

/// True for a call that is given a lambda, and runs it in loops of its own.
bool runs_lambda_in_loops(const clang::Stmt* statement);

bool declares(const clang::Stmt* root, const clang::VarDecl* variable);

/// What `node` assigns, increments or decrements.
const clang::Expr* changed_object(const clang::Stmt* node);

/// The variable that `node` assigns, increments or decrements.
const clang::VarDecl* modified_variable(const clang::Stmt* node);

struct Increment {
  int sign = 1;
  const clang::Expr* amount = nullptr;  ///< Null for `++` and `--`.
};

/// What `change`, which modifies a variable, adds to it: as in `i--`, `i += n` and `i = n + i`.
std::optional<Increment> increment_of(const clang::Expr* change);

/// Bounds the recursion of one walk over an expression, and its total work.
class Descent {
 public:
  struct Counters {
    int depth = 0;
    int steps = 0;
  };

  Descent(const Syntax& syntax, Counters& counters, const clang::Stmt* node);
  ~Descent() { --counters_.depth; }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;

 private:
  Counters& counters_;
};

}  // namespace tilewright::clang_c
