#include "frontend/c/marks/pragmas.h"

#include "frontend/c/marks/shares.h"
#include "frontend/c/marks/teams.h"
#include "frontend/c/syntax/clauses.h"
#include "frontend/text/syntax.h"

namespace tilewright::clang_c {
namespace {

using Line = Directives::Line;

Pragma openmp_pragma(const Line& line) {
  const std::string& first = line.words[2];
  if (first == "tile") return line.is_active ? Pragma::Tile : Pragma::Hint;
  if (first == "simd" || first == "unroll") return Pragma::Hint;
  if (has_any(line, {"sections", "copyin", "copyprivate", "inscan"})) return Pragma::Unknown;
  if (!arguments_of(line, "linear").empty()) return Pragma::Unknown;
  if (first == "parallel") return Pragma::Parallel;
  if (contains(Names{"for", "single", "master"}, first)) return Pragma::Team;
  return contains(Names{"barrier", "flush", "taskwait"}, first) ? Pragma::Standalone
                                                                : Pragma::Unknown;
}

Names tile_sizes(const Syntax& syntax, const Line& line, const clang::Stmt* statement) {
  Names sizes = {""};
  for (const std::string& word : arguments_of(expanded(syntax, line), "sizes")) {
    if (word == ",") {
      sizes.emplace_back();
    } else {
      sizes.back() += word;
    }
  }
  if (contains(sizes, ""))
    syntax.decline(line.place, "this directive lacks a size; write 'sizes(32, 32)'");
  for (size_t level = 0; level < sizes.size(); ++level) {
    const auto* loop = dyn_cast_or_null<clang::ForStmt>(statement);
    if (loop == nullptr)
      syntax.decline(line.place,
                     "this directive needs {} perfectly nested 'for' loops; give it fewer sizes",
                     sizes.size());
    statement = loop->getBody()->IgnoreContainers();
  }
  return sizes;
}

void relocate(Term& term, const Location& location) {
  term.location = location;
  for (Term& part : term.parts) relocate(part, location);
}

void require_known(const Syntax& syntax, const Line& line) {
  if (!line.starts({"pragma"}) && !line.is_conditional() && !line.words.empty())
    syntax.decline(line.place, "it holds a preprocessor directive; move that out of the region");
  if (pragma_of(line) == Pragma::Unknown)
    syntax.decline(
        line.place,
        "the meaning of this pragma is not known; remove it, or move it out of the loops");
}

std::map<size_t, const clang::Stmt*> statements_by_offset(const Syntax& syntax, const Scop& scop) {
  std::map<size_t, const clang::Stmt*> found;
  for (const clang::Stmt* statement : scop.statements) {
    for (const clang::Stmt* node : descendants(statement)) {
      if (without_attributes(node) == node)
        found.try_emplace(syntax.offset(node->getBeginLoc()), node);
    }
  }
  return found;
}

}  // namespace

Pragma pragma_of(const Line& line) {
  if (!line.starts({"pragma"}) || line.words.size() < 2) return Pragma::None;
  const std::string& first = line.words[1];
  const std::string second = line.words.size() > 2 ? line.words[2] : "";
  if (first == "tilewright") {
    if (!line.is_active) return Pragma::None;
    return second == "off" && line.words.size() == 3 ? Pragma::Off : Pragma::Schedule;
  }
  if (first == "omp" && !second.empty()) return openmp_pragma(line);
  const bool is_compilers = first == "GCC" || first == "clang";
  const std::string& word = is_compilers ? second : first;
  static const Names idle = {"scop",    "endscop", "diagnostic", "message",
                             "warning", "mark",    "region",     "endregion"};
  static const Names hints = {"ivdep",          "unroll",   "nounroll",
                              "unroll_and_jam", "loop",     "loop_count",
                              "vector",         "novector", "simd"};
  if (contains(idle, word)) return Pragma::None;
  return contains(hints, word) ? Pragma::Hint : Pragma::Unknown;
}

bool is_own_pragma(const Line& line) {
  return line.starts({"pragma", "tilewright"}) || line.starts({"pragma", "scop"}) ||
         line.starts({"pragma", "endscop"}) || line.starts({"pragma", "omp", "tile"});
}

bool binds(const Line& line) {
  const Pragma kind = pragma_of(line);
  return kind != Pragma::None && kind != Pragma::Standalone;
}

std::optional<size_t> loops_bound_by(const Line& line) {
  if (!binds(line)) return 0;
  if (has_any(line, {"simd", "target", "teams", "acc", "ordered", "interchange", "unroll_and_jam"}))
    return std::nullopt;
  if (has_any(line, {"sizes"})) return std::ranges::count(arguments_of(line, "sizes"), ",") + 1;
  const Names collapsed = arguments_of(line, "collapse");
  if (collapsed.empty()) return 1;
  const std::string count = joined(collapsed, "");
  return count.size() == 1 && std::isdigit(count[0]) != 0 ? std::optional<size_t>(count[0] - '0')
                                                          : std::nullopt;
}

std::vector<Step> schedule_steps(const Syntax& syntax, const Line& line) {
  std::vector<Step> steps;
  for (size_t index = 2; index < line.words.size(); ++index) {
    const clang::SourceManager& sources = syntax.sources();
    const Location location =
        locate(sources, sources.getComposedLoc(sources.getMainFileID(), line.word_offsets[index]));
    std::string text;
    for (; index < line.words.size() && line.words[index] != ";"; ++index) {
      const bool is_joined =
          line.word_offsets[index] == line.word_offsets[index - 1] + line.words[index - 1].size();
      text += (is_joined ? "" : " ") + line.words[index];
    }
    if (text.empty()) continue;
    try {
      relocate(steps.emplace_back(text::parse_step(text)).call, location);
    } catch (const Error& error) {
      fail_at(location,
              "{}; '#pragma tilewright' takes 'off', or steps of a schedule with ';' between them",
              error.what());
    }
  }
  return steps;
}

bool read_pragmas(const Syntax& syntax, const Liveness& liveness, Scop& scop, Placement& placement,
                  const Line* shared) {
  const std::span<const Line> lines = syntax.directives.lines_in(placement.whole);
  if (lines.empty()) return false;
  const auto starting_at = statements_by_offset(syntax, scop);
  std::optional<size_t> team_end;
  std::vector<Construct> constructs;
  for (const Line& line : lines) {
    const Pragma kind = pragma_of(line);
    const auto next = starting_at.find(line.next_token);
    const clang::Stmt* statement = next == starting_at.end() ? nullptr : next->second;
    if (&line == shared) {
      placement.share = read_share(syntax, line, scop);
      constructs.push_back({expanded(syntax, line), scop.statements.front(), false, true, true});
      continue;
    }
    if (shared != nullptr && kind != Pragma::None &&
        (kind != Pragma::Hint ||
         line.text.begin < syntax.offset(scop.statements.front()->getBeginLoc())))
      syntax.decline(
          line.place,
          "this pragma stands in a loop that threads share, and speaks of more than vectors");
    require_known(syntax, line);
    if ((kind == Pragma::Team || kind == Pragma::Standalone) &&
        line.text.begin >= team_end.value_or(0)) {
      syntax.decline(line.place, "this pragma belongs to threads that start elsewhere");
    }
    if (kind == Pragma::Tile) {
      if (scop.tiles.contains(statement))
        syntax.decline(line.place, "the loop has a tile directive already; keep one");
      scop.tiles[statement] = tile_sizes(syntax, line, statement);
    }
    if (kind == Pragma::Tile || kind == Pragma::Schedule || line.starts({"pragma", "scop"}) ||
        line.starts({"pragma", "endscop"}))
      placement.removed.push_back(line.text);
    if (statement == nullptr || !line.starts({"pragma", "omp"}) || kind == Pragma::Tile) continue;
    if (kind == Pragma::Parallel)
      team_end = std::max(team_end.value_or(0), syntax.extent(statement->getSourceRange()).end);
    const bool shares_work =
        kind == Pragma::Team ||
        (kind == Pragma::Parallel && has_any(line, {"for", "loop", "master", "masked"}));
    constructs.push_back(
        {expanded(syntax, line), statement, kind == Pragma::Parallel, shares_work});
  }
  // C++ hides what its statements change, so its translation is asked.
  if (!syntax.is_cxx()) require_like_one_thread(syntax, liveness, constructs);
  return team_end.has_value();
}

}  // namespace tilewright::clang_c
