#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/c/surroundings.h"
#include "ir/core/schedule.h"
#include "ir/kernel/kernel.h"
#include "support/error.h"

// What the C front end finds in a file. No Clang type leaves this directory.
namespace tilewright::clang_c {

/// Byte offsets in the file.
struct Extent {
  size_t begin = 0;
  size_t end = 0;
};

/// How the user's team shares out the first loops of a region, whose kernel runs one box of them.
struct Share {
  struct Loop {
    std::string name;   ///< Of its counter.
    std::string type;   ///< Empty unless the loop declares it.
    std::string first;  ///< In C, as is the next.
    std::string trips;
    int64_t step = 1;
    /// The variables that tell the kernel the box, and how large boxes mostly are.
    std::string first_name;
    std::string count_name;
    std::string usual_name;
  };

  /// Which thread runs which iterations.
  enum class Kind : std::uint8_t { Blocks, Chunks, Any };

  std::vector<Loop> loops;
  Extent body;  ///< Of the innermost of those.
  Kind kind = Kind::Blocks;
  int64_t chunk = 0;
  std::string clauses;  ///< Those that do not speak of the loops.
  bool starts_team = false;
  bool waits = true;  ///< At a barrier after the loops.
};

/// What stands between a region of C++ and its kernel, whose call is written in C.
struct Glue {
  /// Conditions for the preprocessor at the top of the file.
  struct Environment {
    Names macros;
    /// Of the user's own conditions. Each may be valid only where all before it hold.
    Names outcomes;
    std::optional<Location> test_of_compiler;  ///< The first that asks which compiler it is.
  };

  /// In a list of types, this template stands for its number.
  static constexpr const char* kNumber = "tw_number";

  /// It gives the address of any variable.
  static constexpr const char* kAddressOf = "tw_address_of";

  /// A variable that the call may name.
  struct Root {
    std::string name;
    std::string address;      ///< At the region. Empty for a constant.
    std::string declaration;  ///< In C++, with `$` for that address.
  };

  /// What the kernel takes for granted of the file's declarations, as tests for its end.
  struct Premises {
    std::set<std::string> constant;
    std::set<std::string> folded;  ///< These are no constant expressions.

    /// For the preprocessor, as in an `Environment`. By now it knows the macros of each header.
    std::set<std::string> macros;
    Names outcomes;

    /// A condition whose macros have changed by then, with each one's name and old `#define`.
    struct Retest {
      std::string outcome;
      std::map<std::string, std::string> definitions;
      bool operator==(const Retest&) const = default;
    };
    std::vector<Retest> retests;
    /// Only the branch that a build takes shows what some macro of the main file's tests was.
    bool marks_branches = false;

    bool empty() const {
      return constant.empty() && folded.empty() && macros.empty() && outcomes.empty() &&
             retests.empty() && !marks_branches;
    }
  };

  std::string types;  ///< The structs that stand for classes.
  std::vector<Root> roots;
  Names tag;       ///< In a template, types that tell its instantiations apart.
  Names instance;  ///< What they are in this one, as the end of the file names them.
  bool is_constexpr = false;
  /// It reads memory through other types than the user's, so the compiler must not move stores past
  /// it.
  bool renames_elements = false;
  Environment environment;
  Premises premises;

  /// The region as C, for the harness.
  std::string c_declarations;
  std::string c_text;
  Extent c_body;
  std::optional<Share> c_share;
  std::set<std::string> c_identifiers;

  /// True where the top of the file can name the instantiation too.
  bool has_builtin_instance() const { return joined(instance).find("::") == std::string::npos; }
};

/// What users read in place of the tests that only keep a size within its type.
inline constexpr const char* kNoHugeSize = "no size is so large that an index could wrap";

/// A region as a kernel, and how the surrounding C calls it.
struct Lifted {
  Kernel kernel;
  std::map<std::string, std::string> arguments;  ///< The C expression for each input.
  /// The local variables among them that go to the kernel as a copy, by their inputs' names.
  std::map<std::string, std::string> copied;
  Names unsigned_inputs;    ///< The inputs that have 64 bits and no sign.
  Names static_assertions;  ///< Constant C tests that the macros and types are still what was
                            ///< modelled.
  Names plain_names;        ///< Identifiers that were modelled as no macros.
  Names preconditions;  ///< C tests that must pass, in order, before the arguments are evaluated.
  Names cases;          ///< The guesses among them, as in "stride is 2".
  bool is_shortcut = false;  ///< An earlier variant takes these cases too, but less well.
  /// The user's words for names in the kernel, and for preconditions.
  std::map<std::string, std::string> spellings;

  Surroundings surroundings;
  std::map<std::string, int64_t> fixed_sizes;  ///< Declared extents, and inputs taken as constant.
  std::optional<Glue> glue;                    ///< For C++.
};

/// Where a region stands in the file's text.
struct Placement {
  Extent whole;                 ///< With its marks, and with the pragmas of its first loop.
  std::vector<Extent> removed;  ///< The directives in it that Tilewright carries out.
  size_t function_end = 0;
  bool needs_braces = false;  ///< It is no statement of a block.
  std::optional<Share> share;

  /// The region's `#if` lines, with the line kOtherBranch in each branch that was not taken.
  std::string other_branches;
  static constexpr std::string_view kOtherBranch = "#define TW_OTHER_BRANCH\n";
};

/// Statements that are marked, or a loop nest that looks worth optimizing.
struct Region {
  std::string name;  ///< Its function's, with a suffix from the second region on.
  std::string function;
  Location location;
  int last_line = 0;
  size_t offset = 0;  ///< Of `location` in the text, which line markers do not move.
  Placement placement;
  /// A guess at its share of the file's time, from its operations and the loops around them.
  double weight = 0;
  size_t end = 0;               ///< The offset after it.
  bool takes_no_probe = false;  ///< A jump may enter it, or the compiler may evaluate it.
  bool is_marked = false;       ///< A pragma asks for it.
  bool is_trial = false;        ///< Its nests are offered one by one unless it is optimized.
  bool is_variant = false;      ///< It has the statements of the one before, for other `cases`.
  std::optional<Schedule> schedule;  ///< From `#pragma tilewright`.

  std::optional<Lifted> lifted;
  std::optional<Error> obstacle;  ///< Why it was not lifted.

  /// In isl operations for each stage. What nobody asked for must not hold up a build.
  unsigned long budget() const { return poly::kDefaultBudget / (is_marked ? 1 : 10); }
};

/// Takes each region as it is found. Returns false to be offered the nests inside it too.
using Optimizer = std::function<bool(const Region&)>;

/// Offers the regions of every `count`th function, from `first` on. Several threads may call it at
/// once, each with an isl context of its own, and their optimizers run side by side.
using Search = std::function<void(size_t first, size_t count, const Optimizer&)>;

/// Text outside any function that the preprocessor skipped, and another build may not.
struct SkippedBranch {
  size_t offset = 0;  ///< Of its first line.
  Names words;
};

struct Source {
  std::string file;
  std::string byte_order_mark;        ///< Empty where the file has none.
  std::string text;                   ///< What follows it.
  std::set<std::string> identifiers;  ///< Every name in the file and its headers.
  std::set<std::string> macros;       ///< Those that are defined before the file's first line.
  std::set<std::string> includes;     ///< The files that it read.
  std::vector<SkippedBranch> skipped;
  std::vector<size_t> after_branches;  ///< The lines that follow an `#elif`, `#else` or `#endif`.
  bool is_cxx = false;
  bool names_places = false;     ///< It expands `__LINE__` or `__FILE__`.
  bool has_own_pragmas = false;  ///< Some that only Tilewright knows.
};

/// This flag says that the text is what a compiler's `-E -dD` gave. Its macros are then expanded
/// only in pragmas, and what Clang cannot read in it keeps only its own function as written.
inline constexpr const char* kPreprocessed = "-fpreprocessed";

/// This one says that it is C++, whatever its name.
inline constexpr const char* kCxx = "-xc++";

/// Parses C or C++ as Clang would with `flags`, and lets `use` search it for regions. Gives nothing
/// where the file has errors, which go to `diagnostics`.
std::optional<Source> parse(const std::string& file, const std::string& text, const Names& flags,
                            const std::function<void(const Search&)>& use,
                            std::vector<Diagnostic>& diagnostics);

/// The core library gets parse() as an argument, so that it links without Clang.
using Parser = decltype(&parse);

}  // namespace tilewright::clang_c
