#include "codegen/link/linker.h"

#include "codegen/entry/guards.h"
#include "codegen/entry/stops.h"
#include "codegen/link/entries.h"
#include "codegen/tree/printer.h"
#include "support/text.h"

namespace tilewright::codegen {
namespace {

std::string tag_of(const Machine& machine) {
  if (!machine.is_x86()) return "portable";
  return machine.isa == Machine::Isa::Avx2 ? "avx2" : "avx512";
}

using Changes = std::map<std::string, std::string>;

Lowered with_fresh_names(Lowered code, NameTable& taken, Changes changes) {
  for (const std::string& name : code.function_names) {
    const std::string fresh = taken.fresh(name);
    if (fresh != name) changes[name] = fresh;
  }
  if (changes.empty()) return code;
  for (std::string* text : {&code.functions, &code.entry}) {
    *text = map_identifiers(*text, [&](const std::string& name) {
      return changes.contains(name) ? changes.at(name) : name;
    });
  }
  return code;
}

}  // namespace

std::string Linker::Library::add(const Version& version, std::string& code) {
  Changes symbols;
  for (size_t place = 0; place < version.parts.size(); ++place) {
    const Versions& part = *version.parts[place];
    if (!parts.contains(&part)) {
      const Names entries = mapped(part, [&](const Version& own) { return add(own, code); });
      const std::string name =
          function_names.fresh("tw_" + replaced(part.back().kernel.name, ".", "_") + "_part");
      const std::string size_name = function_names.fresh(name + "_bytes");
      parts[&part] = {name, size_name};
      for (const c::Function& function : part_functions(part, entries, name, size_name))
        code += "\n" + c::print_function(function);
    }
    std::tie(symbols[part_symbol(place)], symbols[part_size_symbol(place)]) = parts.at(&part);
  }
  const Lowered lowered = with_fresh_names(version.code, function_names, symbols);
  code += (code.empty() ? "" : "\n") + lowered.functions;
  return lowered.entry;
}

Linker::Library& Linker::library(const Machine& machine, const std::string& tag) {
  if (!libraries_.contains(tag))
    libraries_.emplace(tag, Library{Runtime(machine), {identifiers_, macros_, tag}});
  return libraries_.at(tag);
}

Names Linker::define(const Versions& versions, std::string& out, std::string& helpers) {
  const bool runs_anywhere = !versions.back().machine.is_x86();
  const bool has_one_target = versions.front().machine.isa == versions.back().machine.isa;
  return mapped(versions, [&](const Version& version) {
    Library& own = library(version.machine, has_one_target ? "" : tag_of(version.machine));
    std::string functions;
    std::string entry = own.hygiene.apply(own.add(version, functions));
    std::string needed = own.hygiene.apply(own.runtime.helpers_for(functions));
    std::string code = own.hygiene.apply(functions);
    if (runs_anywhere && version.machine.is_x86()) {
      needed = "#ifdef __x86_64__\n" + needed + "#endif\n";
      code = fmt::format("#ifdef __x86_64__\n{}#else\n#define {}(...) {}\n#endif\n", code, entry,
                         static_cast<int>(Status::WrongCpu));
    }
    helpers += own.hygiene.shielded(needed);
    out += own.hygiene.shielded(code) + "\n";
    return entry;
  });
}

std::string Linker::define_helper(const std::string& name, const Machine& machine,
                                  std::string& out) {
  Library& common = library(machine, "");
  out += common.hygiene.shielded(common.hygiene.apply(common.runtime.helpers_for(name)));
  return common.hygiene.apply(name);
}

}  // namespace tilewright::codegen
