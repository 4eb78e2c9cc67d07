#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <set>

#include "frontend/c/cxx/roots.h"
#include "frontend/c/syntax/halves.h"

namespace tilewright::clang_c::cxx {

/// Writes a region of C++ as C, with every call written out. It knows no library: a container is
/// whatever its inline functions do. Methods throw Error for what C cannot say.
class Translator {
 public:
  Translator(const Syntax& syntax, const Scop& scop, const Extent& whole, Layouts& layouts,
             Writer& writer, Objects& objects, Roots& roots)
      : syntax_(syntax),
        scop_(scop),
        whole_(whole),
        layouts_(layouts),
        writer_(writer),
        objects_(objects),
        roots_(roots) {}

  Writer::Lines run();

  /// The functions that the C stands for, besides the region's own.
  const std::vector<const clang::FunctionDecl*>& inlined() const { return inlined_; }

  /// Those that the C takes as rounded.
  const std::vector<HalfUse>& half_uses() const { return half_uses_; }

 private:
  using Line = Writer::Line;
  using Pending = std::vector<const clang::Stmt*>;
  using Arm = std::function<Value()>;

  /// What is wanted of an expression.
  struct Goal {
    enum class Kind : std::uint8_t { Nothing, Value, Address, Construction };

    Kind kind = Kind::Nothing;
    clang::QualType type;
    Place place;  ///< Where an object is to be made.
  };

  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    std::optional<Place> self;
    std::map<const clang::ValueDecl*, Place> variables;
  };

  struct Complex {
    std::string real;
    std::string imaginary;  ///< Empty for a real number.

    std::string text() const {
      return imaginary.empty() ? real : fmt::format("__builtin_complex({}, {})", real, imaginary);
    }
  };

  // statements.cpp
  void statement(const clang::Stmt* source);
  void plain_statement(const clang::Stmt* source);
  Writer::Lines block(const clang::Stmt* source);
  void declare(const clang::Decl* declared);
  void loop(const clang::Stmt* source, const Names& pragmas);
  std::string loop_test(const clang::Expr* test);
  Value branch(const clang::IfStmt* choice, const std::optional<Pending>& rest, const Goal& goal);
  Value run_body(Pending pending, const Goal& goal);
  Value choose(const std::string& condition, const Arm& if_true, const Arm& if_false,
               const Goal& goal);
  Value pick(const clang::Expr* test, const std::array<const clang::Stmt*, 2>& arms,
             const Arm& if_true, const Arm& if_false, const Goal& goal);
  Names pragmas_before(const clang::Stmt* source);
  void take_step(const clang::Stmt* source);

  // expressions.cpp
  Value evaluate(const clang::Expr* source, const Goal& goal);
  /// The same for what is neither a constant nor a wrapper.
  Value evaluate_by_form(const clang::Expr* source, const Goal& goal);
  Value value(const clang::Expr* source) {
    return evaluate(source, {Goal::Kind::Value, source->getType()});
  }
  std::string text(const clang::Expr* source) { return objects_.text(value(source)); }
  Place place(const clang::Expr* source);
  void discard(const clang::Expr* source) { evaluate(source, {}); }
  Value deliver(const Place& object, const Goal& goal);
  const clang::APValue* folded(const clang::Expr* source);
  void require_one_rounding(const clang::Expr* source);
  void note_halves(const clang::Expr* source);
  Value scalar(const clang::Expr* source);
  Place object(const clang::Expr* source);
  Place variable(const clang::ValueDecl* declared);
  Place self(clang::QualType type);
  Place referent(const Place& place);
  Value conversion(const clang::CastExpr* cast);
  Value pointer_conversion(const clang::CastExpr* cast);
  Place related_class(Place object, const clang::CastExpr* cast);
  std::string converted(const std::string& number, clang::QualType from, clang::QualType to);
  Value binary(const clang::BinaryOperator* operation);
  Place assign(const clang::BinaryOperator* assignment);
  Value step(const clang::UnaryOperator* operation, const Place& place);
  void in_any_order(size_t operands, const std::function<void(size_t)>& evaluate_one);

  // calls.cpp
  Value call(const clang::CallExpr* source, const Goal& goal);
  std::optional<Value> builtin(const clang::CallExpr* source, const Goal& goal);
  std::optional<Value> extremum_of_list(const clang::CallExpr* source);
  Value copy_bytes(const clang::CallExpr* source);
  const clang::FunctionDecl* definition(const clang::FunctionDecl* callee);
  std::map<const clang::ValueDecl*, Place> bind(const clang::FunctionDecl* function,
                                                llvm::ArrayRef<const clang::Expr*> arguments);
  Value enter(Frame inner, const Goal& goal);

  // construction.cpp
  Place temporary(const clang::Expr* source);
  Place initialized(const clang::ValueDecl* declared, const clang::Expr* source, bool is_users);
  void initialize(const Place& target, const clang::Expr* source);
  void construct(const Place& target, const clang::Expr* source);
  void construct_from_list(const Place& target, llvm::ArrayRef<const clang::Expr*> parts,
                           const clang::Expr* filler);
  void run_constructor(const Place& target, const clang::CXXConstructExpr* source);
  void initialize_members(const clang::CXXConstructorDecl* constructor, const Place& target);
  void require_idle_destructor(clang::QualType type);

  // complex.cpp
  Complex complex(const clang::Expr* source);
  Complex load_complex(const Place& number);
  void store_complex(const Place& target, const Complex& number);
  static void require_no_integer(const clang::BinaryOperator* operation);
  Complex complex_operation(const clang::Expr* source);
  static Complex complex_arithmetic(clang::BinaryOperatorKind op, const Complex& left,
                                    const Complex& right, clang::QualType type);

  Frame& frame() { return frames_.back(); }
  bool is_in_region() const { return frames_.size() == 1; }

  const Syntax& syntax_;
  const Scop& scop_;
  Extent whole_;
  Layouts& layouts_;
  Writer& writer_;
  Objects& objects_;
  Roots& roots_;
  std::deque<Frame> frames_;
  std::vector<const clang::FunctionDecl*> inlined_;
  std::map<const clang::Expr*, clang::APValue> constants_;
  std::set<const clang::Expr*> rounded_alike_;
  Descent::Counters counters_;
  size_t pragmas_end_ = 0;   // Those before this offset have been written.
  bool is_in_test_ = false;  // Of a loop, and in no call.
  std::vector<HalfUse> half_uses_;
};

/// The pragma in the translation for one in a called function. Empty where there can be none.
std::string carried_pragma(const Directives::Line& line);

/// True where running it always ends in an exception, or in a call that never returns.
bool never_ends(const clang::Stmt* source);

}  // namespace tilewright::clang_c::cxx
