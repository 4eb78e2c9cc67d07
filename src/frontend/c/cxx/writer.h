#pragma once

#include "frontend/c/cxx/layouts.h"

namespace tilewright::clang_c::cxx {

/// Collects C statements.
///
/// The text of a value never reads memory itself. It names reads, each of which stands for what its
/// expression gave when it was made. Until a store may change it, that is the expression itself, so
/// most reads never become variables, and a store cannot change a value that was computed before
/// it.
class Writer {
 public:
  struct Line {
    enum class Kind : std::uint8_t { Statement, Declaration, Read, Block, If, For, Do };

    Kind kind = Kind::Statement;
    std::string text;  ///< A statement, a first value or a test.
    std::string declarator;
    std::string name;  ///< What it declares.
    std::vector<Line> start;
    std::vector<Line> step;
    std::vector<Line> body;
    std::vector<Line> otherwise;
    Names pragmas;
    clang::SourceLocation origin;
  };
  using Lines = std::vector<Line>;

  /// What is read or stored, as far as that tells two accesses apart.
  struct Storage {
    enum class Kind : std::uint8_t { Anything, Memory, Member, Variable };

    Kind kind = Kind::Anything;
    std::string name;  ///< Of the variable, or of the struct.
    int64_t offset = 0;
    /// Memory of two types is two arrays to the lifter, which tests them for overlap.
    std::string type;

    bool may_overlap(const Storage& other) const;
  };

  explicit Writer(Layouts& layouts) : layouts_(layouts) {}

  /// A name for what `expression` gives now.
  std::string read(clang::QualType type, const std::string& hint, const std::string& expression,
                   const Storage& storage);
  size_t read_count() const { return read_count_; }

  /// `value` for a statement that comes next.
  std::string expanded(const std::string& value) const;

  /// Adds what may store. Its text must be expanded.
  void add(Line line);
  void add_statement(const std::string& text) { add({.text = expanded(text)}); }
  /// The same for one that changes nothing but this.
  void add_store(const std::string& text, const Storage& target);
  /// The original loops run unless `condition` holds whenever the source comes here.
  void add_assertion(const std::string& condition);

  /// A later declaration with a value takes the place of one without, in the same block.
  void declare(clang::QualType type, const std::string& name, const std::string& value = "");

  /// Ends the life of all reads as expressions, as the start of a loop must.
  void settle();

  /// What `work` adds, as a block of its own.
  Lines nested(const std::function<void()>& work);
  int block() const { return block_; }

  /// True where the lines compute nothing that an expanded value could need.
  static bool is_pure(const Lines& lines);
  /// Drops the reads that nothing uses.
  static void prune(Lines& lines);

  /// Gives one statement on each line, and where each comes from.
  static std::string print(Lines lines, std::vector<clang::SourceLocation>& origins);

  clang::SourceLocation origin;  ///< Of the user's statement that is being translated.

 private:
  struct Pending {
    Line declaration;
    std::vector<Storage> sources;
    bool is_declared = false;
  };

  void declare_reads();

  Layouts& layouts_;
  Lines lines_;
  std::vector<Pending> pending_;
  size_t read_count_ = 0;
  int block_ = 0;
  int block_count_ = 0;
};

}  // namespace tilewright::clang_c::cxx
