#pragma once

#include "frontend/c/memory/layout.h"

namespace tilewright::clang_c {

/// Finds the accesses that may be made regardless of the conditions around them. Those need no
/// mask, and can be packed or held in registers.
class Speculation {
 public:
  /// What the declaration of an argument tells.
  struct Declared {
    std::function<std::optional<Index>(const std::string& tensor)> rows;  ///< Its first extent.
    std::function<bool(const std::string& scalar)> is_private;
  };

  Speculation(Kernel& kernel, Assumptions& assumptions,
              const std::map<std::string, Layout>& layouts, Declared declared,
              std::vector<Statement>& statements);

  void drop_guards();

  /// The test for overlap reads every pointer of a table that lies in the box of its subscripts.
  /// Rules out the sizes for which that could fault.
  void require_readable_table(const Tensor& table);

 private:
  struct Certain {
    Access access;
    isl::set instances;
    Names loops;
    bool writes = false;
  };

  isl::set certain_elements(const std::string& tensor, size_t levels, bool only_written) const;
  bool is_touched(const Access& access, const isl::set& instances, const Names& loops,
                  bool only_written) const;
  bool is_declared(const Access& access, const isl::set& instances, const Names& loops);
  bool is_harmless(const Access& access) const;
  Expr with_fewer_guards(const Statement& statement, const Expr& value);

  Kernel& kernel_;
  Assumptions& assumptions_;
  const std::map<std::string, Layout>& layouts_;
  Declared declared_;
  std::vector<Statement>& statements_;
  std::vector<Certain> certain_;  // What the source touches whatever the data is.
};

}  // namespace tilewright::clang_c
