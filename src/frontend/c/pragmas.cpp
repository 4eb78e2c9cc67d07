#include "frontend/c/pragmas.h"

#include <clang/Lex/Preprocessor.h>

#include "frontend/c/loops.h"
#include "frontend/text/syntax.h"

namespace tilewright::clang_c {
namespace {

using Line = Directives::Line;

// The words in the parentheses after each use of `clause`.
Names arguments_of(const Line& line, const std::string& clause) {
  Names arguments;
  for (size_t index = 0; index + 1 < line.words.size(); ++index) {
    if (line.words[index] != clause || line.words[index + 1] != "(") continue;
    int open = 1;
    for (index += 2; index < line.words.size(); ++index) {
      const std::string& word = line.words[index];
      open += static_cast<int>(word == "(") - static_cast<int>(word == ")");
      if (open == 0) break;
      arguments.push_back(word);
    }
  }
  return arguments;
}

bool has_any(const Line& line, const Names& words) {
  return without(words, line.words) != words;
}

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

// With macros and the file's constants replaced by their values.
std::string expanded(const Syntax& syntax, const std::string& word, clang::SourceLocation at,
                     int levels = 8) {
  const clang::IdentifierInfo* name = syntax.preprocessor.getIdentifierInfo(word);
  const clang::MacroInfo* macro =
      syntax.preprocessor.getMacroDefinitionAtLoc(name, at).getMacroInfo();
  if (macro != nullptr && macro->isObjectLike() && levels > 0) {
    return joined(mapped(macro->tokens(),
                         [&](const clang::Token& token) {
                           return expanded(syntax, syntax.preprocessor.getSpelling(token), at,
                                           levels - 1);
                         }),
                  " ");
  }
  for (const clang::NamedDecl* found : syntax.context.getTranslationUnitDecl()->lookup(name)) {
    if (const auto* enumerator = dyn_cast<clang::EnumConstantDecl>(found))
      return std::to_string(enumerator->getInitVal().getExtValue());
  }
  return word;
}

Names tile_sizes(const Syntax& syntax, const Line& line, const clang::Stmt* statement) {
  Names sizes = {""};
  for (const std::string& word : arguments_of(line, "sizes")) {
    if (word == ",") {
      sizes.emplace_back();
    } else {
      sizes.back() += expanded(syntax, word, line.place);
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

// Under OpenMP these keep the values that they had, and without it they do not.
void require_private_dead(const Syntax& syntax, const Liveness& liveness, const Line& line,
                          const clang::Stmt* statement) {
  Names names = arguments_of(line, "private");
  append(names, arguments_of(line, "firstprivate"));
  const Names kept = arguments_of(line, "lastprivate");
  for (const clang::Stmt* node : descendants(statement)) {
    if (const auto* loop = dyn_cast<clang::ForStmt>(node);
        loop != nullptr && (node == statement || has_any(line, {"collapse"}))) {
      const clang::VarDecl* iterator = modified_variable(loop->getInit());
      if (iterator != nullptr) names.push_back(iterator->getNameAsString());
    }
  }
  std::set<const clang::VarDecl*> seen;
  for (const clang::Stmt* node : descendants(statement)) {
    const clang::VarDecl* variable = named_variable(node);
    if (variable == nullptr || !seen.insert(variable).second ||
        !contains(without(names, kept), variable->getNameAsString()))
      continue;
    const bool may_change = changes(statement, variable) || !variable->getType()->isScalarType();
    if (may_change && !syntax.within(variable->getLocation(), statement->getSourceRange()) &&
        liveness.is_live_after(variable, statement->getSourceRange())) {
      syntax.decline(line.place,
                     "'{}' is private here, and may be read later; declare it inside the loop",
                     variable->getNameAsString());
    }
  }
}

void relocate(Term& term, const Location& location) {
  term.location = location;
  for (Term& part : term.parts) relocate(part, location);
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

bool read_pragmas(const Syntax& syntax, const Liveness& liveness, Scop& scop,
                  Placement& placement) {
  const std::span<const Line> lines = syntax.directives.lines_in(placement.whole);
  if (lines.empty()) return false;
  std::map<size_t, const clang::Stmt*> starting_at;
  for (const clang::Stmt* statement : scop.statements) {
    for (const clang::Stmt* node : descendants(statement)) {
      if (without_attributes(node) == node)
        starting_at.try_emplace(syntax.offset(node->getBeginLoc()), node);
    }
  }
  std::optional<size_t> team_end;
  for (const Line& line : lines) {
    const Pragma kind = pragma_of(line);
    const auto next = starting_at.find(line.next_token);
    const clang::Stmt* statement = next == starting_at.end() ? nullptr : next->second;
    if (!line.starts({"pragma"}) && !line.is_conditional() && !line.words.empty())
      syntax.decline(line.place, "it holds a preprocessor directive; move that out of the region");
    if (kind == Pragma::Unknown)
      syntax.decline(
          line.place,
          "the meaning of this pragma is not known; remove it, or move it out of the loops");
    if ((kind == Pragma::Team || kind == Pragma::Standalone) &&
        line.text.begin >= team_end.value_or(0)) {
      syntax.decline(line.place,
                     "this pragma belongs to threads that start elsewhere; write 'omp parallel "
                     "for' on the loop");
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
    require_private_dead(syntax, liveness, line, statement);
  }
  return team_end.has_value();
}

}  // namespace tilewright::clang_c
