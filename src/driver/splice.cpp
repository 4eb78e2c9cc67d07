#include "driver/splice.h"

#include "codegen/c_tree.h"
#include "support/text.h"

namespace tilewright::driver {
namespace {

std::string tag_of(const Machine& machine) {
  if (machine.isa == Machine::Isa::Portable) return "portable";
  return machine.isa == Machine::Isa::Avx2 ? "avx2" : "avx512";
}

std::string indent_of(std::string_view body) {
  const size_t first = std::min(body.find_first_not_of(" \t\r\n"), body.size());
  const size_t start = line_start(body, first);
  return std::string(body.substr(start, first - start));
}

std::string call_site(const Addition& addition, const std::string& indent) {
  std::string text;
  for (const std::string& pin : addition.pins) text += indent + pin + "\n";
  text += indent + "/* The loops below run only where the tiles cannot. */\n";
  return text + c::wrapped("if (!" + joined(addition.calls, " && !") + ") {", indent);
}

}  // namespace

Additions::Library& Additions::library(const Machine& machine, const std::string& tag) {
  if (!libraries_.contains(tag)) {
    libraries_.emplace(
        tag, Library{codegen::Runtime(machine), {source_.identifiers, source_.macros, tag}});
  }
  return libraries_.at(tag);
}

// In `helper(...)` only the helper is generated. The arguments are the user's text.
std::string Additions::with_own_callee(const std::string& text, Library& library,
                                       Addition& addition) {
  const size_t open = text.find('(');
  if (open == std::string::npos) return text;
  const std::string callee = text.substr(0, open);
  addition.definitions += library.hygiene.apply(library.runtime.helpers_for(callee));
  return library.hygiene.apply(callee) + text.substr(open);
}

Addition Additions::add(const clang_c::Lifted& lifted, const std::vector<Version>& versions) {
  Addition addition;
  Library& common = library(versions.front().machine, "");
  for (const std::string& pin : lifted.pins)
    addition.pins.push_back(with_own_callee(pin, common, addition));
  const bool runs_anywhere = versions.back().machine.isa == Machine::Isa::Portable;
  for (const Version& version : versions) {
    Library& own = library(version.machine, versions.size() == 1 ? "" : tag_of(version.machine));
    const std::string entry = own.hygiene.apply(version.code.entry);
    std::string code =
        own.hygiene.apply(own.runtime.helpers_for(version.code.functions) + version.code.functions);
    if (runs_anywhere && &version != &versions.back()) {
      code = fmt::format("#ifdef __x86_64__\n{}#else\n#define {}(...) 0\n#endif\n", code, entry);
    }
    addition.definitions += code + "\n";
    const Names arguments = mapped(version.code.parameters, [&](const std::string& parameter) {
      return with_own_callee(lifted.arguments.at(parameter), common, addition);
    });
    addition.calls.push_back(fmt::format("{}({})", entry, joined(arguments)));
  }
  return addition;
}

std::string print_c(const Program& program) {
  const std::string& text = program.source.text;
  const size_t first_break = text.find('\n');
  const bool is_crlf =
      first_break != std::string::npos && first_break > 0 && text[first_break - 1] == '\r';
  const auto as_file = [&](const std::string& own) {
    return is_crlf ? replaced(own, "\n", "\r\n") : own;
  };

  struct Edit {
    size_t end = 0;
    std::string text;
  };
  std::map<size_t, Edit> edits;
  Additions additions(program.source);
  for (size_t index = 0; index < program.versions.size(); ++index) {
    const clang_c::Region& region = program.source.regions[index];
    if (!region.lifted || program.versions[index].empty()) continue;
    const Addition addition = additions.add(*region.lifted, program.versions[index]);
    const size_t before = region.function.begin;
    edits[before].end = before;
    edits[before].text +=
        as_file((line_start(text, before) == before ? "" : "\n") + addition.definitions);
    const std::string body = text.substr(region.body.begin, region.body.end - region.body.begin);
    const std::string indent = indent_of(body);
    edits[region.marked.begin] = {
        region.marked.end, as_file(call_site(addition, indent)) + body + as_file(indent + "}\n")};
  }
  std::string out = program.source.byte_order_mark;
  size_t copied = 0;
  for (const auto& [begin, edit] : edits) {
    out += text.substr(copied, begin - copied) + edit.text;
    copied = edit.end;
  }
  return out + text.substr(copied);
}

}  // namespace tilewright::driver
