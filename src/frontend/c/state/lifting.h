#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "frontend/c/source.h"
#include "frontend/c/state/errors.h"
#include "frontend/c/state/static_assertions.h"
#include "frontend/c/syntax/liveness.h"

// What the parts of the lifter share while they walk one region.
namespace tilewright::clang_c {

using Declaration = const clang::VarDecl*;

/// An object that has one name throughout the region, such as `n`, `p->size.rows` or `w[layer]`.
struct Path {
  using Key = std::tuple<Declaration, Declaration, std::string>;

  Declaration root = nullptr;
  std::string text;  ///< In C.
  std::string hint;  ///< For its name in the kernel.
  clang::QualType type;
  bool is_variable = true;
  bool is_indirect = false;    ///< A pointer leads to it.
  Declaration copy = nullptr;  ///< The struct variable that was copied from it, and stands for it.

  Names pointers;      ///< Those that are followed on the way to it, outermost first.
  std::string uncast;  ///< Where `text` casts a pointer, that pointer.

  Key key() const { return {root, copy, text}; }
  const std::string& object() const { return uncast.empty() ? text : uncast; }
};

/// An object, or the address of one.
struct Address {
  /// The object itself where there is no subscript. Otherwise an array, or a pointer to follow.
  Path base;
  std::vector<Index> subscripts;
  size_t table_levels = 0;
  std::vector<Tensor::Spacing> table_spacing;
  /// Behind a table, the last pointer that is followed, with zero for each subscript.
  std::string row;
  clang::QualType row_type;

  /// Where the subscripts pick a struct: its type, and the bytes from its start to the object.
  clang::QualType record;
  Index member;
  std::string member_text;  ///< The same way in C, with zero for each subscript.

  bool is_object() const { return subscripts.empty(); }
  /// True where the two differ at most in their subscripts.
  bool has_array_of(const Address& other) const {
    return base.key() == other.base.key() && row == other.row && member == other.member;
  }
};

/// The value of an integer or of a pointer, where it follows from the loops and the inputs.
struct Known {
  Expr value;
  std::optional<Address> place;
  Expr imaginary;  ///< Of a complex number, whose real part is the value.

  bool is_set() const { return value || place; }
};

/// A variable without an entry still has the value with which it entered the region.
using Knowledge = std::map<Declaration, Known>;

/// When the source runs the code that is being lifted.
struct Reach {
  Names loops;
  isl::set domain = poly::always();
  Expr guard;                  ///< What must hold besides the statement's own domain, or null.
  bool is_certain = true;      ///< It runs throughout `domain`, whatever the data is.
  bool is_in_operand = false;  ///< It is a part of an expression that not every run evaluates.
  bool is_in_test = false;     ///< It is a loop's test, whose effects are lifted later.
  bool is_probe = false;       ///< It is only being measured, and will be lifted later.
  Names open_loops;  ///< Those of `loops` that only data ends. No affine index may use them.
  /// The loads that the tests around it have made, which need no further guard.
  std::vector<Expr> made;
};

/// What an attempt to lift a region found out too late. The next one knows it from the start.
struct Lessons {
  std::set<Declaration> untracked;  ///< Variables that need memory, as their values are data.
  std::set<Path::Key> written;
  std::set<Path::Key> walked;  ///< Arrays of structs or pointers through which a loop runs.
  std::map<Path::Key, int64_t> constants;  ///< Inputs for whose one value the kernel is made.
  std::set<Path::Key> guesses;             ///< Those of them that are only likely to be 1.
  std::set<Path::Key> strides;             ///< Those guesses that are as often 2.
  std::set<Path::Key> steps;   ///< Other inputs, for whose value 1 a kernel of its own pays.
  bool keeps_strides = false;  ///< The kernel makes no such guess.
  /// Variables whose data steers a subscript or a loop, and that are followed without memory if
  /// that data does not change.
  std::set<Declaration> steering;
  bool has_gathers = false;
};

/// Ends an attempt that has added to the lessons.
struct StartOver {};

/// A size that the call site works out from pointers.
struct PointerSize {
  std::string name;
  Path pointer;
  std::optional<Path> origin;  ///< Set for a distance, and absent for a test against null.
};

/// A read or a division that the call site makes ahead of the loops.
struct Hoist {
  std::string text;
  isl::set runs;             ///< Sizes for which the model says that the source makes it too.
  size_t preconditions = 0;  ///< How many of these come before it, and likewise below.
  size_t inputs = 0;
  std::optional<size_t> violations;  ///< Known once they are settled.
};

/// A loop that runs over all the blocks into which the source cuts it.
struct MergedLoop {
  std::string name;
  Names outer;  ///< The loops around the one over the blocks.
  Names statements;
  Location location;
};

struct Lifting {
  const Syntax& syntax;
  const Scop& scop;
  const Liveness& liveness;
  Lessons& lessons;
  Lifted& lifted;
  StaticAssertions static_assertions{syntax, scop, liveness};
  Reach reach;
  Knowledge known;
  std::set<Path::Key> read_ahead;  ///< Arrays from which the call site reads a size.
  std::vector<PointerSize> pointer_sizes;
  std::vector<Hoist> hoists;
  std::vector<MergedLoop> merged_loops;
  Names flags;       ///< Temporaries that hold the outcome of a test for as long as it matters.
  Names assertions;  ///< Temporaries that stand for a test of the inputs, which must hold.
  LibraryCalls library_calls;
  std::map<std::string, Path> followed;  ///< The pointers from outside, by their text.

  Kernel& kernel() { return lifted.kernel; }
};

/// Sets a variable until the end of a scope.
template <typename Value>
class Scoped {
 public:
  explicit Scoped(Value& variable) : variable_(variable), before_(variable) {}
  Scoped(Value& variable, const Value& value) : Scoped(variable) { variable = value; }
  ~Scoped() { variable_ = std::move(before_); }
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;

 private:
  Value& variable_;
  Value before_;
};

}  // namespace tilewright::clang_c
