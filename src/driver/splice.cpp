#include "driver/splice.h"

#include <ranges>

#include "codegen/c_tree.h"
#include "support/text.h"

namespace tilewright::driver {
namespace {

using clang_c::Extent;
using clang_c::Region;

// That of the first line that is no directive.
std::string indent_of(std::string_view text, size_t at) {
  at = line_start(text, at);
  size_t first = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
  while (text.substr(first).starts_with('#'))
    first = std::min(text.find_first_not_of(" \t\r\n", text.find('\n', first)), text.size());
  const size_t start = line_start(text, first);
  return std::string(text.substr(start, first - start));
}

std::string call_site(const Addition& addition, const Region& region, const std::string& indent) {
  std::string text = region.placement.needs_braces ? indent + "{\n" : "";
  for (const std::string& pin : addition.pins) text += indent + pin + "\n";
  text += fmt::format("{}{}\n", indent, clang_c::kCallSiteComment);
  const std::string& branches = region.placement.other_branches;
  if (branches.empty()) return text + c::wrapped("if (" + addition.failure + ") {", indent);
  return text + indent + "if (\n" + branches +
         c::wrapped("(" + addition.failure + ")) {", indent + "    ");
}

// Copies the user's text, and puts generated text in between.
class Writer {
 public:
  Writer(const clang_c::Source& source, bool keeps_lines)
      : text_(source.text), keeps_lines_(keeps_lines), out_(source.byte_order_mark) {
    const size_t first_break = text_.find('\n');
    is_crlf_ =
        first_break != std::string::npos && first_break > 0 && text_[first_break - 1] == '\r';
    if (keeps_lines) out_ += fmt::format("#line 1 {:?}\n", source.file);
  }

  void copy_to(size_t end) {
    if (keeps_lines_ && is_displaced_ && end > at_) {
      start_line();
      // Blanks keep the columns too.
      out_ += fmt::format("#line {}\n{:{}}", line_, "", at_ - line_start(text_, at_));
      is_displaced_ = false;
    }
    out_ += text_.substr(at_, end - at_);
    advance(end);
  }

  void skip_to(size_t end) {
    advance(end);
    is_displaced_ = true;
  }

  void insert(std::string generated, int line) {
    start_line();
    if (keeps_lines_) {
      const std::string mark = fmt::format("#line {}\n", line);
      for (const char* ending : {"\n\n", ";\n", "{\n", "}\n"})
        generated = replaced(generated, ending, fmt::format("{}{}", ending, mark));
      generated.insert(0, mark);
    }
    out_ += is_crlf_ ? replaced(generated, "\n", "\r\n") : generated;
    is_displaced_ = true;
  }

  std::string finish() {
    copy_to(text_.size());
    return out_;
  }

 private:
  void advance(size_t end) {
    line_ += std::ranges::count(text_.substr(at_, end - at_), '\n');
    at_ = end;
  }

  void start_line() {
    if (!without_byte_order_mark(out_).empty() && !out_.ends_with('\n'))
      out_ += is_crlf_ ? "\r\n" : "\n";
  }

  std::string_view text_;
  bool keeps_lines_;
  std::string out_;
  bool is_crlf_ = false;
  bool is_displaced_ = false;
  size_t at_ = 0;
  ptrdiff_t line_ = 1;
};

}  // namespace

Addition addition_for(const clang_c::Lifted& lifted, const codegen::Versions& versions,
                      codegen::Linker& linker) {
  Addition addition;
  // In `helper(...)` only the helper is generated. The arguments are the user's text.
  const auto with_helper = [&](const std::string& text) {
    const size_t open = text.find('(');
    return linker.define_helper(text.substr(0, open), versions.front().machine,
                                addition.definitions) +
           text.substr(open);
  };
  addition.pins = mapped(lifted.pins, with_helper);
  Names calls = mapped(versions, [&](const codegen::Version& version) {
    return joined(mapped(version.code.parameters, [&](const std::string& name) {
      const std::string& argument = lifted.arguments.at(name);
      return argument.starts_with("tw_extent(") ? with_helper(argument) : argument;
    }));
  });
  const Names entries = linker.define(versions, addition.definitions);
  for (size_t index = 0; index < calls.size(); ++index)
    calls[index] = fmt::format("{}({}) != 0", entries[index], calls[index]);
  addition.failure = joined(calls, " && ");
  if (!lifted.preconditions.empty()) {
    addition.failure =
        fmt::format(fmt::runtime(calls.size() == 1 ? "!({}) || {}" : "!({}) || ({})"),
                    joined(lifted.preconditions, " && "), addition.failure);
  }
  return addition;
}

std::string body_of(const clang_c::Source& source, const Region& region) {
  Extent rest = region.placement.whole;
  std::string text;
  for (const Extent removed : region.placement.removed) {
    text += source.text.substr(rest.begin, removed.begin - rest.begin);
    rest.begin = removed.end;
  }
  return text + source.text.substr(rest.begin, rest.end - rest.begin);
}

std::string splice(const Translation& translation, bool keeps_lines) {
  const clang_c::Source& source = translation.c_source();
  struct Site {
    const Region* region;
    std::vector<Addition> variants;
  };
  std::vector<Site> sites;
  codegen::Linker linker(source.identifiers, source.macros);
  for (const Finding& nest : translation.findings) {
    if (!nest.region.lifted || nest.versions.empty()) continue;
    // A region that was declined at first, and got steps later, takes in the nests inside it.
    const clang_c::Region* last = sites.empty() ? nullptr : sites.back().region;
    const Extent& own = nest.region.placement.whole;
    if (last != nullptr && own.begin < last->placement.whole.end &&
        (own.begin > last->placement.whole.begin || !nest.region.is_variant))
      continue;
    if (!nest.region.is_variant) sites.push_back({&nest.region});
    sites.back().variants.push_back(addition_for(*nest.region.lifted, nest.versions, linker));
  }
  Writer out(source, keeps_lines);
  for (auto site = sites.begin(); site != sites.end(); ++site) {
    const Region& region = *site->region;
    const clang_c::Placement& placement = region.placement;
    if (site == sites.begin() ||
        (site - 1)->region->placement.function.begin != placement.function.begin) {
      out.copy_to(placement.function.begin);
      for (auto own = site;
           own != sites.end() && own->region->placement.function.begin == placement.function.begin;
           ++own)
        out.insert(joined(mapped(own->variants, &Addition::definitions), ""),
                   own->region->location.line);
    }
    Addition all = site->variants.front();
    for (const Addition& variant : site->variants | std::views::drop(1)) {
      for (const std::string& pin : variant.pins) add_once(all.pins, pin);
      all.failure = fmt::format("({}) && ({})", all.failure, variant.failure);
    }
    const std::string indent = indent_of(source.text, placement.whole.begin);
    out.copy_to(placement.whole.begin);
    out.insert(call_site(all, region, indent), region.location.line);
    for (const Extent removed : placement.removed) {
      out.copy_to(removed.begin);
      out.skip_to(removed.end);
    }
    out.copy_to(placement.whole.end);
    const std::string brace = indent + "}\n";
    out.insert(placement.needs_braces ? brace + brace : brace, region.last_line);
  }
  return out.finish();
}

}  // namespace tilewright::driver
