#include "driver/call_sites.h"

#include "codegen/tree/identifiers.h"
#include "driver/glue.h"
#include "support/text.h"

namespace tilewright::driver {
namespace {

std::string all_of(const Names& failures) {
  return failures.size() == 1 ? failures.front() : "(" + joined(failures, ") && (") + ")";
}

bool could_be_a_macro(const std::string& name) {
  static const Names directives = {"define", "defined", "elif",   "endif", "error",
                                   "ifdef",  "ifndef",  "pragma", "undef"};
  static const Names types = {"char", "short", "int", "long", "float", "double"};
  return !name.starts_with('_') && !name.starts_with("TILEWRIGHT_") &&
         !contains(directives, name) && (!is_keyword(name) || contains(types, name));
}

}  // namespace

CallSites::CallSites(const clang_c::Source& source, bool profiles)
    : source_(source), linker_(source.identifiers, source.macros), profiles_(profiles) {}

void CallSites::define_platform() {
  for (const char* helper : {"TW_HAS_TILES", "TW_QUIET"})
    linker_.define_helper(helper, machine_, platform_);
}

std::string CallSites::with_helper(const std::string& text, std::string& definitions) {
  define_platform();
  const size_t open = text.find('(');
  std::string own;
  const std::string name = linker_.define_helper(text.substr(0, open), machine_, own);
  definitions += source_.is_cxx ? as_cxx(own) : own;
  return name + text.substr(open);
}

std::string CallSites::failure_of(const Variant& variant, int& plans, std::string& definitions) {
  const auto& [lifted, versions] = variant;
  const auto linked = [&](const std::string& text) {
    static const Names helpers = {"tw_extent", "tw_has_even_rows", "TW_IS_QUIET"};
    // A variable of the user's may have such a name.
    const auto is_called = [&](const std::string& helper) {
      return text.starts_with(helper + "(");
    };
    return std::ranges::any_of(helpers, is_called) ? with_helper(text, definitions) : text;
  };
  const Names entries = linker_.define(versions, definitions, definitions);
  Names calls;
  for (const codegen::Version& version : versions) {
    const auto copy_of = [&](const std::string& name) {
      return linker_.name_of("tw_copy_of_" + name);
    };
    const Names arguments = mapped(version.code.parameters, [&](const std::string& name) {
      const std::string argument = linked(lifted.arguments.at(name));
      if (lifted.copied.contains(name))
        return argument.substr(0, argument.rfind('&') + 1) + copy_of(name);
      const bool is_unsigned =
          contains(version.kernel.sizes, name) && contains(lifted.unsigned_inputs, name);
      return is_unsigned ? "(long long)" + argument : argument;
    });
    std::string call = fmt::format("{}({})", entries[calls.size()], joined(arguments));
    for (const auto& [name, variable] : lifted.copied) {
      if (contains(version.code.parameters, name))
        call = with_helper(fmt::format("TW_WITH_COPY({}, {}, {})", variable, copy_of(name), call),
                           definitions);
    }
    if (profiles_)
      call = with_helper(fmt::format("tw_note_status({}, {})", 1 + (kStatuses * plans++), call),
                         definitions);
    calls.push_back(call + " != 0");
  }
  if (lifted.preconditions.empty()) return joined(calls, " && ");
  return fmt::format(fmt::runtime(calls.size() == 1 ? "!({}) || {}" : "!({}) || ({})"),
                     joined(mapped(lifted.preconditions, linked), " && "), joined(calls, " && "));
}

std::string CallSites::through_glue(const std::vector<Variant>& variants, const Names& failures,
                                    std::string& definitions) {
  std::map<Names, std::pair<const clang_c::Glue*, Names>> by_instance;
  for (size_t index = 0; index < variants.size(); ++index) {
    const std::optional<clang_c::Glue>& glue = variants[index].lifted.glue;
    if (!glue) continue;
    auto& [own, calls] = by_instance[glue->instance];
    own = &*glue;
    calls.push_back(failures[index]);
    environment_.insert(glue->environment.macros.begin(), glue->environment.macros.end());
    for (const std::string& outcome : glue->environment.outcomes) add_once(outcomes_, outcome);
    premises_.constant.insert(glue->premises.constant.begin(), glue->premises.constant.end());
    premises_.folded.insert(glue->premises.folded.begin(), glue->premises.folded.end());
    premises_.macros.insert(glue->premises.macros.begin(), glue->premises.macros.end());
    for (const std::string& outcome : glue->premises.outcomes)
      add_once(premises_.outcomes, outcome);
    for (const auto& retest : glue->premises.retests) add_once(premises_.retests, retest);
    premises_.marks_branches = premises_.marks_branches || glue->premises.marks_branches;
  }
  const std::vector<Instance> instances = mapped(by_instance, [](const auto& own) {
    return Instance{own.second.first, all_of(own.second.second)};
  });
  linker_.define_helper("TW_GLUE", machine_, definitions);
  const GlueText text = glue_text(instances, variants.front().lifted.kernel.name, linker_);
  definitions = as_cxx(definitions + text.definitions);
  overloads_ += text.overloads;
  return text.failure;
}

CallSites::Site CallSites::add(const std::vector<Variant>& variants,
                               const std::string& other_branches) {
  const codegen::Versions& versions = variants.front().versions;
  machine_ = versions.front().machine;
  needs_x86_ = versions.back().machine.is_x86();
  define_platform();

  Site site;
  Names static_assertions;
  Names plain_names;
  Names failures;
  int plans = 0;
  if (std::ranges::any_of(variants, [](const Variant& own) {
        return own.lifted.glue && own.lifted.glue->is_constexpr;
      }))
    static_assertions.emplace_back("!__builtin_is_constant_evaluated()");
  for (const Variant& variant : variants) {
    for (const std::string& assertion : variant.lifted.static_assertions)
      add_once(static_assertions, with_helper(assertion, site.definitions));
    for (const std::string& name : variant.lifted.plain_names) add_once(plain_names, name);
    failures.push_back(failure_of(variant, plans, site.definitions));
  }
  site.failure =
      source_.is_cxx ? through_glue(variants, failures, site.definitions) : all_of(failures);
  map_identifiers(site.definitions, [&](const std::string& name) {
    if (could_be_a_macro(name) && !linker_.is_own(name) && !source_.macros.contains(name))
      names_.insert(name);
    return name;
  });

  const std::string other = linker_.name_of("TW_OTHER_BRANCH");
  if (!other_branches.empty()) plain_names.push_back(other);

  site.assertions = joined(static_assertions, " && ");
  if (!static_assertions.empty() && (failures.size() > 1 || versions.size() > 1))
    site.failure = "(" + site.failure + ")";
  site.before =
      replaced(other_branches, clang_c::Placement::kOtherBranch, "#define " + other + "\n") +
      conditional("defined " + linker_.name_of("TW_TILES"), plain_names);
  site.after = other_branches.empty() ? "#endif\n" : "#endif\n#undef " + other + "\n";
  return site;
}

std::string CallSites::opening() const {
  std::string condition =
      linker_.name_of("TW_HAS_TILES") + (needs_x86_ ? " && defined __x86_64__" : "");
  condition += source_.is_cxx ? " && defined __cplusplus" : " && !defined __cplusplus";
  for (const std::string& own : environment_) condition += " && " + own;
  std::string first = platform_;
  if (!outcomes_.empty()) {
    const std::string same = linker_.name_of("TW_HAS_SAME_BRANCHES");
    first += fmt::format(
        "/* Your own conditions must go as they did for the tiles. */\n{}{}#define "
        "{}\n#endif\n#endif\n\n",
        conditional(condition, {}), conditional(joined(outcomes_, " && "), {}), same);
    condition = "defined " + same;
  }
  return fmt::format(
      "/* Tilewright wrote all down to \"The end of the tiles\". */\n\n{}{}#define {}\n"
      "#pragma GCC diagnostic push\n{}\n\n",
      first, conditional(condition, {names_.begin(), names_.end()}), linker_.name_of("TW_TILES"),
      linker_.name_of("TW_QUIET"));
}

std::string CallSites::branch_mark() const {
  return premises_.marks_branches ? "#define " + linker_.name_of(kUnseenBranch) + "\n" : "";
}

std::string CallSites::ending() const {
  const std::string text = overloads_ + premises_text(premises_, linker_);
  if (text.empty()) return "";
  return fmt::format(
      "/* Tilewright wrote the rest, which needs the names of your types. */\n#ifdef {}\n"
      "#pragma GCC diagnostic push\n{}\n{}{}\n#pragma GCC diagnostic pop\n#endif\n",
      linker_.name_of("TW_TILES"), linker_.name_of("TW_QUIET"), text, linker_.name_of("TW_RESUME"));
}

std::string CallSites::closing() const {
  const char* allowance =
      source_.has_own_pragmas
          ? "#ifdef __GNUC__\n#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"\n#endif\n"
          : "";
  return fmt::format("{}\n#pragma GCC diagnostic pop\n#endif\n{}/* The end of the tiles. */\n\n",
                     linker_.name_of("TW_RESUME"), allowance);
}

}  // namespace tilewright::driver
