#include "driver/splice.h"

#include "codegen/c_tree.h"
#include "support/text.h"

namespace tilewright::driver {
namespace {

std::string indent_of(std::string_view body) {
  const size_t first = std::min(body.find_first_not_of(" \t\r\n"), body.size());
  const size_t start = line_start(body, first);
  return std::string(body.substr(start, first - start));
}

std::string call_site(const Addition& addition, const std::string& indent) {
  std::string text;
  for (const std::string& pin : addition.pins) text += indent + pin + "\n";
  text += indent + "/* The loops below run only where the tiles cannot. */\n";
  return text + c::wrapped("if (" + addition.failure + ") {", indent);
}

}  // namespace

Addition addition_for(const clang_c::Lifted& lifted, const codegen::Versions& versions,
                      codegen::Linker& linker) {
  Addition addition;
  // In `helper(...)` only the helper is generated. The arguments are the user's text.
  const auto with_helper = [&](const std::string& text) {
    const size_t open = text.find('(');
    if (open == std::string::npos) return text;
    return linker.define_helper(text.substr(0, open), versions.front().machine,
                                addition.definitions) +
           text.substr(open);
  };
  addition.pins = mapped(lifted.pins, with_helper);
  Names calls = mapped(versions, [&](const codegen::Version& version) {
    return joined(mapped(version.code.parameters, [&](const std::string& name) {
      return with_helper(lifted.arguments.at(name));
    }));
  });
  const Names entries = linker.define(versions, addition.definitions);
  for (size_t index = 0; index < calls.size(); ++index)
    calls[index] = fmt::format("{}({}) != 0", entries[index], calls[index]);
  addition.failure = joined(calls, " && ");
  return addition;
}

std::string splice(const clang_c::Source& source, const std::vector<codegen::Versions>& versions) {
  const std::string& text = source.text;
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
  codegen::Linker linker(source.identifiers, source.macros);
  for (size_t index = 0; index < versions.size(); ++index) {
    const clang_c::Region& region = source.regions[index];
    if (!region.lifted || versions[index].empty()) continue;
    const Addition addition = addition_for(*region.lifted, versions[index], linker);
    const size_t before = region.function.begin;
    edits[before].end = before;
    edits[before].text +=
        as_file((line_start(text, before) == before ? "" : "\n") + addition.definitions);
    const std::string body = text.substr(region.body.begin, region.body.end - region.body.begin);
    const std::string indent = indent_of(body);
    edits[region.marked.begin] = {
        region.marked.end, as_file(call_site(addition, indent)) + body + as_file(indent + "}\n")};
  }
  std::string out = source.byte_order_mark;
  size_t copied = 0;
  for (const auto& [begin, edit] : edits) {
    out += text.substr(copied, begin - copied) + edit.text;
    copied = edit.end;
  }
  return out + text.substr(copied);
}

}  // namespace tilewright::driver
