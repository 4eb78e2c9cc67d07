#pragma once

#include <clang/Basic/SourceLocation.h>

#include <set>
#include <span>
#include <vector>

#include "frontend/c/source.h"

namespace clang {
class IdentifierInfo;
class MacroInfo;
class Preprocessor;
}  // namespace clang

namespace tilewright::clang_c {

/// What the preprocessor did, which the syntax tree no longer shows.
struct Directives {
  struct Mark {
    bool opens = false;
    bool is_operator = false;  ///< Written with `_Pragma`.
    clang::SourceLocation begin;
    clang::SourceLocation end;
  };

  struct Expansion {
    const clang::IdentifierInfo* name = nullptr;
    const clang::MacroInfo* macro = nullptr;
    clang::SourceLocation use;  ///< In a file, not in another macro.
    bool is_standard = false;   ///< C fixes its meaning, or that of a macro around it.
    std::vector<size_t> items;  ///< How many each argument is a list of, once it is expanded.
  };

  /// A directive of the main file, also one in a branch that is skipped.
  struct Line {
    Extent text;  ///< From its indent to its line break.
    Names words;  ///< The tokens after the `#`.
    std::vector<size_t> word_offsets;
    clang::SourceLocation place;
    size_t next_token = 0;  ///< The offset of the next token outside a directive.
    bool is_active = true;  ///< For a conditional, the text after it is.

    bool starts(const Names& first) const;
    bool opens() const { return !words.empty() && words[0].starts_with("if"); }
    bool closes() const { return starts({"endif"}); }
    bool is_conditional() const;
  };

  /// An identifier in the main file's code.
  struct Word {
    size_t offset = 0;
    llvm::StringRef text;
  };

  /// An identifier or a keyword that reaches the parser.
  struct Name {
    const clang::IdentifierInfo* name = nullptr;
    clang::SourceLocation place;
  };

  /// The condition of an `#if` or its like, which the preprocessor has evaluated.
  struct Test {
    clang::SourceRange range;
    std::vector<const clang::IdentifierInfo*> names;
    std::string text;  ///< Empty where it only asks whether a name is defined.
    bool holds = false;
    /// Outside system headers, what its names and those in their macros stood for. Null for
    /// nothing.
    std::vector<std::pair<const clang::IdentifierInfo*, const clang::MacroInfo*>> macros;
  };

  /// A pragma or an attribute that may change what code means, and that the tree does not show.
  struct Setting {
    std::string text;  ///< Without blanks, `__` and `#pragma`.
    bool is_pragma = false;
    bool is_in_braces = false;
    clang::SourceLocation place;
    clang::SourceRange declaration;       ///< The one at file scope that holds it.
    mutable std::optional<Names> owners;  ///< In C++, the functions that it is known to belong to.
  };

  bool is_preprocessed = false;
  std::vector<Name> names;  ///< Outside system headers.
  std::vector<Test> tests;  ///< In C++.
  std::vector<Setting> settings;
  std::vector<llvm::StringRef> skipped_text;  ///< Outside system headers.
  std::vector<Mark> marks;
  std::vector<Expansion> expansions;  ///< Outside system headers.
  std::vector<clang::SourceRange> conditionals;
  std::vector<Extent> skipped;
  std::vector<Line> lines;
  std::vector<Word> words;

  std::span<const Line> lines_in(Extent extent) const;
  std::span<const Word> words_in(Extent extent) const;
};

/// Fills in part of `directives` while the preprocessor runs.
void record(clang::Preprocessor& preprocessor, Directives& directives);

/// Fills in the rest, after it has run.
void read_main_file(const clang::Preprocessor& preprocessor, Directives& directives);

}  // namespace tilewright::clang_c
