#pragma once

#include <set>

#include "ir/lanes/value_graph.h"

namespace tilewright {

/// A vector that has a name. Other values read it as `name[loop]`.
struct NamedValue {
  std::string name;
  Expr value;
};

/// Writes the nodes of a graph as expressions, with each integer in the narrowest type that gives
/// the results. A value is only narrowed where it is stored, since that takes instructions.
///
/// The expressions may call `saturated`, which takes the nearest value of a narrower type, and
/// `fitting`, which does the same for a value that is known to fit.
class LaneTypes {
 public:
  using Id = ValueGraph::Id;

  /// `results` tells how many low bits are needed of each. `names` are those of the source. The
  /// loads in `widened` come in lanes of that many bits.
  LaneTypes(const ValueGraph& graph, const std::vector<std::pair<Id, int>>& results,
            std::map<Id, std::string> names, std::string loop, const std::map<Id, int>& widened);

  Expr as(Id id, Type type);
  Expr condition(Id id);
  /// Of the lanes in which a node is computed.
  int bits_of(Id id) const { return choices_[id].bits; }
  /// A reference to `value`, which is computed once.
  Expr named(const std::string& hint, const Expr& value);

  /// In the order of their use.
  const std::vector<NamedValue>& definitions() const { return definitions_; }

 private:
  struct Choice {
    int uses = 0;
    int demanded = 0;  ///< The low bits that some user needs.
    int bits = 8;
    int valid = 64;  ///< The low bits that are right. With 64, the lanes hold the number itself.
  };

  enum class Role : std::uint8_t { Wraps, Exact, AsWritten };

  Role role_of(Id id) const;
  int demand_on(Id user, size_t operand) const;
  std::optional<int> bits_under_shift(Id id) const;
  int mask_bits(Id user, size_t operand) const;
  Type exact_type(Id id) const;
  void choose(Id id);
  Expr held(Id id);
  Expr compute(Id id);
  Expr wrapping(Id id);
  Expr narrowed(Id id, Type type);
  std::string hint_for(Id id) const;

  const ValueGraph& graph_;
  std::map<Id, std::string> names_;
  std::string loop_;
  std::vector<Choice> choices_;
  std::map<std::pair<Id, int>, Expr> known_;  // By the bits of the lanes.
  std::vector<NamedValue> definitions_;
};

/// True for the names of the calls that only these expressions have.
bool is_lane_function(const std::string& name);

}  // namespace tilewright
