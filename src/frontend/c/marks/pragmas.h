#pragma once

#include "frontend/c/syntax/liveness.h"

// What the pragmas around and in a loop nest mean for it.
namespace tilewright::clang_c {

enum class Pragma : std::uint8_t {
  None,        ///< Another directive, or a pragma without effect on the code.
  Off,         ///< `tilewright off`
  Schedule,    ///< Any other `tilewright`.
  Tile,        ///< `omp tile`
  Hint,        ///< It only says how to vectorize or unroll.
  Parallel,    ///< It starts threads, of which one alone gives a valid result.
  Team,        ///< It shares out work among threads that are running.
  Standalone,  ///< The same, but it belongs to no statement.
  Unknown,
};

Pragma pragma_of(const Directives::Line& line);

/// True for a pragma that Tilewright reads, and that a compiler may not know.
bool is_own_pragma(const Directives::Line& line);

/// True for a pragma that must stay in front of its statement.
bool binds(const Directives::Line& line);

/// How many nested loops must stay as they are under the pragma. Nothing where all that is inside
/// must.
std::optional<size_t> loops_bound_by(const Directives::Line& line);

/// Throws a located Error.
std::vector<Step> schedule_steps(const Syntax& syntax, const Directives::Line& line);

/// Takes in the directives within the region's placement. Returns true where they start threads.
/// `shared` is null, or the pragma of whose loop the region is just one thread's part.
/// Throws a located Error for one that a kernel cannot stand for.
bool read_pragmas(const Syntax& syntax, const Liveness& liveness, Scop& scop, Placement& placement,
                  const Directives::Line* shared);

}  // namespace tilewright::clang_c
