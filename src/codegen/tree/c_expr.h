#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "support/lists.h"

namespace tilewright::c {

/// An expression of the generated C. It is immutable, and cheap to copy.
class Expr {
 public:
  enum class Kind : std::uint8_t {
    Variable,
    Number,  ///< An index or a count. Only these are folded.
    Word,    ///< A literal of the source, a type or a macro: the tree does not look inside.
    Unary,
    Binary,
    Ternary,
    Cast,
    Subscript,
    Member,
    Call,
    Braces,  ///< An initializer, or with a type a compound literal.
    Let,     ///< Names its first operand for its second.
  };

  Expr() = default;
  Expr(Kind kind, std::string name, std::vector<Expr> operands = {}, std::string type = "");

  Kind kind() const { return node().kind; }
  /// The variable, operator, member or function, or the digits or the word itself.
  const std::string& name() const { return node().name; }
  const std::vector<Expr>& operands() const { return node().operands; }
  const Expr& operator[](size_t at) const { return operands()[at]; }
  /// Of a cast, a compound literal, a Let's variable, an array's element or a loaded vector.
  const std::string& type() const { return node().type; }

  bool is(Kind own, std::string_view called) const { return kind() == own && name() == called; }
  std::optional<int64_t> constant() const;
  Expr with_operands(std::vector<Expr> others) const;
  bool uses(const std::string& variable) const;
  void add_uses(std::set<std::string>& variables) const;
  bool operator==(const Expr& other) const;

 private:
  struct Node {
    Kind kind = Kind::Word;
    std::string name;
    std::vector<Expr> operands;
    std::string type;
  };

  const Node& node() const { return *node_; }

  std::shared_ptr<const Node> node_ = std::make_shared<const Node>();
};

Expr variable(const std::string& name);
Expr number(int64_t value);
Expr word(const std::string& text);
Expr unary(const std::string& op, const Expr& operand);
Expr binary(const std::string& op, const Expr& left, const Expr& right);
Expr ternary(const Expr& condition, const Expr& if_true, const Expr& if_false);
Expr cast(const std::string& type, const Expr& operand);
Expr subscript(const Expr& array, const Expr& index, const std::string& element = "");
Expr member(const Expr& record, const std::string& name);
Expr call(const std::string& function, const std::vector<Expr>& arguments);
/// A call that only reads a vector of `type` from the address that is its first argument.
Expr load(const std::string& type, const std::string& function, const std::vector<Expr>& arguments);
Expr braces(const std::vector<Expr>& items, const std::string& type = "");
Expr let(const std::string& type, const std::string& name, const Expr& value, const Expr& body);

/// Replaces each node by what `change` makes of it, from the leaves up.
Expr rewritten(const Expr& root, const std::function<Expr(const Expr&)>& change);

/// One addend of a chain of `+` and `-`.
struct Addend {
  Expr value;
  bool is_subtracted = false;

  bool operator==(const Addend&) const = default;
};

/// Such a chain, with its Numbers added up.
struct Sum {
  std::vector<Addend> addends;
  int64_t constant = 0;

  explicit Sum(const Expr& chain);
  Expr value() const;
};

}  // namespace tilewright::c
