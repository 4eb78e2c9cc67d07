#pragma once

#include "frontend/mlir/script/script.h"

namespace tilewright::from_mlir {

/// One of the things that a handle stands for.
struct Item {
  enum class Kind : std::uint8_t { Op, Loop, Size };

  Kind kind = Kind::Op;
  mlir::Operation* op = nullptr;  ///< For a loop of tiles, the op that was tiled.
  mlir::Value value;              ///< Where the handle is one of values.
  /// In the schedule. Empty for what lies in another function, or has become no op.
  std::string name;
  /// Those of an op, in their present order, and those that a loop has tiled.
  graph::Iterators iterators;
  std::string around;  ///< The loop in which it stands.
  bool is_parallel = false;
  Index size;
};

/// Nothing where it comes from a step that was left out.
using Handle = std::optional<std::vector<Item>>;

class Interpreter {
 public:
  Interpreter(const Source& script, const Subject& subject, std::vector<Diagnostic>& diagnostics)
      : script_(script), subject_(subject), diagnostics_(diagnostics) {}

  graph::Lines run(mlir::Operation* entry);

 private:
  using Handles = std::vector<Handle>;
  using Items = std::vector<Item>;
  /// Gives each result's items for one item of the target, which has this place there.
  using Transform = std::vector<Items> (Interpreter::*)(const Item&, size_t);

  // handles.cpp. The op in hand is `op_`.
  std::optional<Handles> run_block(mlir::Block& block, const Handles& arguments);
  std::optional<Handles> run_op(const std::string& name, const Handles& operands);
  std::optional<Handles> run_control(const std::string& name, const Handles& operands);
  std::optional<Handles> call(mlir::Attribute sequence, const Handles& arguments);
  Handles for_each(const Handles& operands);
  Handles for_each_match(const Items& roots);
  std::optional<Items> navigated(const std::string& name, const Items& items);
  Items matched(const Items& roots);
  Items parents_of(const Items& items);
  Handles split_handle(const Items& items);
  Handles skipped(const std::string& name, const Handles& operands);
  Items items_of(mlir::Operation* op);
  void report(Severity severity, const std::string& message);
  int64_t integer(const char* attribute, int64_t otherwise = 0) const;
  std::vector<int64_t> integers(const char* attribute) const;

  // steps.cpp
  std::optional<Handles> transformed(const std::string& name, const Handles& operands);
  /// Returns the names of its results, or nothing where the step is refused.
  std::optional<Names> step(const std::string& call, const Names& results = {},
                            bool is_optional = false);
  bool is_scheduled(const Item& item);
  Index size_in(const Item& item) const;
  std::vector<Index> sizes(const char* attribute, size_t place, unsigned first_operand = 1) const;
  const graph::Iterator& iterator_at(const Item& item, int64_t dimension) const;
  void replace(const Item& old, const Items& parts);
  /// The tile, and then the loop for each size but zero.
  Items tile(const Item& item, const std::vector<Index>& sizes, std::vector<int64_t> order,
             bool is_counted = false);
  Item share_out(const Items& tiled);
  void fuse(const Item& producer, const Item& loop, bool is_optional);
  void fuse_all(mlir::Operation* reader, const Item& loop, std::set<mlir::Operation*>& fused);
  std::vector<Items> tile_using_for(const Item& item, size_t place);
  std::vector<Items> tile_using_forall(const Item& item, size_t place);
  std::vector<Items> tile_and_fuse(const Item& item, size_t place);
  std::vector<Items> fuse_into(const Item& item, size_t place);
  std::vector<Items> multitile_sizes(const Item& item, size_t place);
  std::vector<Items> continuous_sizes(const Item& item, size_t place);
  std::vector<Items> split(const Item& item, size_t place);
  std::vector<Items> interchange(const Item& item, size_t place);
  std::vector<Items> split_reduction(const Item& item, size_t place);
  std::vector<Items> scalarize(const Item& item, size_t place);
  std::vector<Items> peel(const Item& item, size_t place);
  std::vector<Items> pad(const Item& item, size_t place);
  std::vector<Items> promote(const Item& item, size_t place);
  std::vector<Items> vectorize(const Item& item, size_t place);

  const Source& script_;
  const Subject& subject_;
  std::vector<Diagnostic>& diagnostics_;
  mlir::Operation* op_ = nullptr;
  llvm::DenseMap<mlir::Value, Handle> handles_;
  std::map<mlir::Operation*, Items> current_;  ///< What the steps so far have made of an op.
  Items loops_;
  graph::Lines steps_;
  /// The steps for registers come last in a schedule.
  std::vector<std::pair<mlir::Operation*, std::function<void()>>> last_steps_;
  std::set<std::string> vectorized_;
  NameTable names_;
  int depth_ = 0;
  int64_t ops_ = 0;
};

}  // namespace tilewright::from_mlir
