#include "driver/glue.h"

#include "codegen/tree/identifiers.h"
#include "codegen/tree/printer.h"
#include "support/text.h"

namespace tilewright::driver {
namespace {

using clang_c::Glue;

std::vector<Glue::Root> roots_of(const Instance& instance) {
  const Names used = identifiers_in(instance.failure);
  return filtered(instance.glue->roots,
                  [&](const Glue::Root& own) { return contains(used, own.name); });
}

}  // namespace

GlueText glue_text(const std::vector<Instance>& instances, const std::string& name,
                   const codegen::Linker& linker) {
  Names addresses;
  for (const Instance& instance : instances) {
    for (const Glue::Root& root : roots_of(instance)) {
      if (!root.address.empty()) add_once(addresses, root.address);
    }
  }
  const auto parameter = [&](const std::string& address) {
    return linker.name_of(fmt::format("tw_at{}", position_of(addresses, address)));
  };
  const Names arguments = mapped(addresses, parameter);
  const auto head = [&](const std::string& function, const std::string& tag) {
    Names parameters =
        mapped(arguments, [](const std::string& own) { return "const void *" + own; });
    if (!tag.empty()) parameters.insert(parameters.begin(), tag);
    return fmt::format("{} {}({})", linker.name_of("TW_GLUE"), function, joined(parameters));
  };
  const auto tag_of = [&](const Names& types) {
    return fmt::format("{}< {} >", linker.name_of("tw_tag"),
                       replaced(joined(types), Glue::kNumber, linker.name_of(Glue::kNumber)));
  };
  const Glue& first = *instances.front().glue;
  const std::string entry = linker.name_of("tw_" + name + "_site");
  GlueText text;
  if (!first.tag.empty())
    text.definitions = head(entry, linker.name_of("tw_any_tag")) + " { return 1; }\n";
  for (size_t index = 0; index < instances.size(); ++index) {
    const Instance& instance = instances[index];
    const std::string own = first.tag.empty() ? entry : fmt::format("{}{}", entry, index + 1);
    text.definitions += head(own, "") + " {\n" + instance.glue->types;
    for (Glue::Root root : roots_of(instance)) {
      if (!root.address.empty())
        root.declaration.replace(root.declaration.rfind('$'), 1, parameter(root.address));
      text.definitions += "  " + root.declaration + "\n";
    }
    if (instance.glue->renames_elements)
      text.definitions += "  __asm__ __volatile__(\"\" ::: \"memory\");\n";
    text.definitions += "  return " + instance.failure + ";\n}\n\n";
    if (!first.tag.empty())
      (instance.glue->has_builtin_instance() ? text.definitions : text.overloads) +=
          fmt::format("{} {{ return {}({}); }}\n", head(entry, tag_of(instance.glue->instance)),
                      own, joined(arguments));
  }
  if (!first.tag.empty()) addresses.insert(addresses.begin(), tag_of(first.tag) + "()");
  text.failure = fmt::format("{}({}) != 0", entry,
                             replaced(joined(addresses), std::string(Glue::kAddressOf) + "(",
                                      linker.name_of(Glue::kAddressOf) + "("));

  return text;
}

std::string conditional(const std::string& condition, const Names& names) {
  std::string line = "#if " + condition;
  if (!names.empty()) line += " && !(defined " + joined(names, " || defined ") + ")";
  line = c::wrapped(line, "");
  line.pop_back();
  return replaced(line, "\n", " \\\n") + "\n";
}

std::string premises_text(const Glue::Premises& premises, const codegen::Linker& linker) {
  if (premises.empty()) return "";
  const auto all_of = [](const std::set<std::string>& tests) {
    return tests.empty() ? "true" : joined(Names(tests.begin(), tests.end()), " &&\n    ");
  };
  std::string body = fmt::format("  return {}() && {};\n", linker.name_of("tw_has_constants"),
                                 all_of(premises.folded));
  for (const auto& [outcome, definitions] : premises.retests) {
    std::string test = conditional("!(" + outcome + ")", {}) + "  return false;\n#endif\n";
    for (const auto& [name, line] : definitions)
      test =
          fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}{2}#pragma pop_macro(\"{0}\")\n",
                      name, line, test);
    body.insert(0, test);
  }
  Names macros(premises.macros.begin(), premises.macros.end());
  if (premises.marks_branches) macros.push_back("!defined " + linker.name_of(kUnseenBranch));
  for (const Names& tests : {premises.outcomes, macros}) {
    if (!tests.empty())
      body = fmt::format("{}{}#else\n  return false;\n#endif\n",
                         conditional(joined(tests, " && "), {}), body);
  }
  return fmt::format(
      "namespace {{\ntemplate struct {}<(\n    {})>;\ninline bool {}() {{\n{}}}\n}}\n",
      linker.name_of("tw_constants"), all_of(premises.constant), linker.name_of("tw_has_premises"),
      body);
}

std::string as_cxx(const std::string& code) {
  return map_identifiers(code, [](const std::string& name) -> std::string {
    if (name == "_Bool") return "bool";
    if (name == "__auto_type") return "auto";
    return name == "restrict" ? "__restrict" : name;
  });
}

}  // namespace tilewright::driver
