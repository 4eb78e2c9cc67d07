#include "codegen/link/linker.h"

#include "codegen/entry/guards.h"

namespace tilewright::codegen {
namespace {

std::string tag_of(const Machine& machine) {
  if (!machine.is_x86()) return "portable";
  return machine.isa == Machine::Isa::Avx2 ? "avx2" : "avx512";
}

Lowered with_fresh_names(Lowered code, NameTable& taken) {
  std::map<std::string, std::string> changes;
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
    const Lowered lowered = with_fresh_names(version.code, own.function_names);
    std::string entry = own.hygiene.apply(lowered.entry);
    std::string needed = own.hygiene.apply(own.runtime.helpers_for(lowered.functions));
    std::string code = own.hygiene.apply(lowered.functions);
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
