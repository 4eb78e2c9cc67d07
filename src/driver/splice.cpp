#include "driver/splice.h"

#include <sstream>

#include "codegen/tree/printer.h"
#include "driver/call_sites.h"
#include "driver/line_markers.h"
#include "driver/probes.h"
#include "driver/shares.h"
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

// Whole lines that skip the next block where the tiles ran.
std::string test_of(const CallSites::Site& site, const std::string& indent) {
  const std::string test = site.assertions.empty()
                               ? c::wrapped("if (" + site.failure + ")", indent)
                               : c::wrapped("if (!(" + site.assertions + ") ||", indent) +
                                     c::wrapped(site.failure + ")", indent + "    ");
  return fmt::format("{}{}\n{}{}{}", indent, kCallSiteComment, site.before, test, site.after);
}

// Whole lines that take the place of some text, which may be empty.
struct Edit {
  Extent replaced;
  std::string text;
  Location origin;  // What the lines count as in preprocessed text.
  Extent copied;    // Of the user's text, which follows the lines.
};

// True where a build that takes the branch may give the region another meaning, or lack a name
// that its call site uses.
bool bears_on(const clang_c::SkippedBranch& branch, const clang_c::Lifted& lifted) {
  Names names = lifted.plain_names;
  for (const std::string& assertion : lifted.static_assertions) {
    map_identifiers(assertion, [&](const std::string& name) { return names.emplace_back(name); });
  }
  static const Names settings = {"optimize", "target", "weak", "Thread_local", "thread"};
  return std::ranges::any_of(branch.words, [&](const std::string& word) {
    const std::string bare = replaced(word.starts_with("_T") ? word.substr(1) : word, "__", "");
    return contains(settings, bare) || (contains(names, word) && !is_keyword(word));
  });
}

// A region's variants, in the order in which they are tried.
struct Site {
  const Region* region;
  std::vector<const Finding*> findings;
};

// The instantiations of a template may take different parts of its text, and then the outer one
// comes first.
std::vector<Site> optimized_sites(const Translation& translation) {
  std::vector<Site> sites;
  for (const Finding& nest : translation.findings) {
    if (!nest.region.lifted || nest.versions.empty()) continue;
    const bool is_shortcut = nest.region.lifted->is_shortcut;
    const Extent& own = nest.region.placement.whole;
    const bool is_cxx = translation.c_source().is_cxx;
    auto site = sites.end();
    bool is_covered = false;
    for (auto other = sites.begin(); other != sites.end(); ++other) {
      const clang_c::Placement& around = other->region->placement;
      if (own.begin >= around.whole.end) continue;
      const bool is_same = own.begin == around.whole.begin && own.end == around.whole.end &&
                           around.share.has_value() == nest.region.placement.share.has_value();
      if (is_same && (is_cxx || nest.region.is_variant)) {
        site = other;
      } else if (!is_cxx || own.begin <= around.whole.begin || own.end > around.whole.end) {
        // A region that was declined at first, and got steps later, takes in the nests inside it.
        is_covered = true;
      }
    }
    if (is_covered) continue;
    std::vector<const Finding*>& variants =
        (site == sites.end() ? sites.emplace_back(Site{&nest.region}) : *site).findings;
    variants.insert(is_shortcut ? variants.begin() : variants.end(), &nest);
  }
  return sites;
}

class Editor {
 public:
  // `top` is where definitions go.
  Editor(const Translation& translation, size_t top, bool profiles)
      : translation_(translation),
        source_(translation.c_source()),
        top_(top),
        profiles_(profiles),
        sites_(source_, profiles) {}

  // In the order of the text.
  std::vector<Edit> run() {
    const std::vector<Site> optimized = optimized_sites(translation_);
    std::set<size_t> probed;
    for (const Site& site : optimized) {
      add_call(site);
      if (source_.is_cxx) probed.insert(site.region->placement.whole.begin);
    }
    for (const Finding& own : translation_.findings) {
      // The instantiations of a template share a probe.
      if (profiles_ && own.versions.empty() && takes_probe(own.region) &&
          probed.insert(own.region.placement.whole.begin).second)
        add_block(own.region, add_probe({&own.region, {&own}}));
    }
    if (definitions_.empty()) return {};
    for (const clang_c::SkippedBranch& branch : source_.skipped) {
      const auto matters = [&](const Site& own) {
        const std::optional<clang_c::Lifted>& lifted = own.findings.front()->region.lifted;
        return branch.offset < own.region->offset && lifted && bears_on(branch, *lifted);
      };
      const std::string lines = !source_.is_cxx && std::ranges::any_of(optimized, matters)
                                    ? sites_.renunciation()
                                    : sites_.branch_mark();
      if (!lines.empty()) calls_.push_back({{branch.offset, branch.offset}, lines});
    }
    if (source_.names_places) restate_lines();
    std::vector<Edit> edits = {{{top_, top_}, sites_.opening(), definitions_.front().origin}};
    append(edits, definitions_);
    edits.push_back({{top_, top_}, sites_.closing(), definitions_.back().origin});
    // One region may start where another ends.
    ends_.insert(ends_.end(), calls_.begin(), calls_.end());
    std::ranges::stable_sort(ends_, {}, [](const Edit& edit) { return edit.replaced.begin; });
    append(edits, ends_);
    if (const std::string ending = sites_.ending(); !ending.empty())
      edits.push_back(
          {{source_.text.size(), source_.text.size()}, ending, definitions_.back().origin});
    return edits;
  }

 private:
  // A build that skips a branch counts the lines that were added to it, but not their `#line`.
  void restate_lines() {
    const size_t first =
        std::ranges::min(mapped(calls_, [](const Edit& own) { return own.replaced.begin; }));
    for (const size_t offset : source_.after_branches) {
      const auto removes_it = [&](const Edit& own) {
        return own.replaced.begin <= offset && offset < own.replaced.end;
      };
      if (offset > first && std::ranges::none_of(calls_, removes_it))
        calls_.push_back({{offset, offset}});
    }
  }

  void add_before(const Region& region, const std::string& text, Extent copied = {}) {
    const size_t begin = region.placement.whole.begin;
    calls_.push_back({{begin, begin}, text, region.location, copied});
  }

  // Opens a block with `start`, which ends after the region.
  void add_block(const Region& region, const std::string& start = "") {
    const auto [begin, end] = region.placement.whole;
    const std::string indent = indent_of(source_.text, begin);
    add_before(region, indent + "{\n" + start);
    ends_.push_back({{end, end}, indent + "}\n", {region.location.file, region.last_line}});
  }

  std::string add_probe(const Site& site) {
    const Probe probe = probe_of(site.findings, sites_, definitions_.size());
    definitions_.push_back({{top_, top_}, probe.definitions, site.region->location});
    return probe.start;
  }

  void add_call(const Site& site) {
    const Region& region = *site.region;
    const auto& [whole, removed, function_end, needs_braces, share, other_branches] =
        region.placement;
    std::vector<CallSites::Variant> variants;
    for (const Finding* own : site.findings) {
      if (own->region.lifted) variants.push_back({*own->region.lifted, own->versions});
    }
    const std::string indent = indent_of(source_.text, whole.begin);
    CallSites::Site call = sites_.add(variants, other_branches);
    const ShareText text = share ? share_text(*share, sites_, call, indent, source_.is_cxx)
                                 : ShareText{test_of(call, indent)};
    definitions_.push_back({{top_, top_}, call.definitions, region.location});
    const bool is_probed = profiles_ && !(source_.is_cxx && region.takes_no_probe);
    if (needs_braces || is_probed) add_block(region, is_probed ? add_probe(site) : "");
    add_before(region, text.before, share ? share->body : Extent{});
    add_before(region, text.after);
    add_block(region);
    for (const Extent directive : removed) calls_.push_back({directive});
  }

  const Translation& translation_;
  const clang_c::Source& source_;
  size_t top_;
  bool profiles_;
  CallSites sites_;
  std::vector<Edit> definitions_;
  std::vector<Edit> calls_;
  std::vector<Edit> ends_;
};

// `marker` gives the line that puts the user's text back in its place, or nothing.
std::string edited(const clang_c::Source& source, const std::vector<Edit>& edits,
                   const std::function<std::string(const LineCounter&)>& marker) {
  const std::string_view text = source.text;
  const size_t first_break = text.find('\n');
  const bool is_crlf =
      first_break != std::string::npos && first_break > 0 && text[first_break - 1] == '\r';
  std::string out;
  const auto add_lines = [&](const std::string& lines) {
    if (lines.empty()) return;
    const std::string own = (out.empty() || out.ends_with('\n') ? "" : "\n") + lines;
    out += is_crlf ? replaced(own, "\n", "\r\n") : own;
  };
  LineCounter counter(source.file, text);
  size_t at = 0;
  bool is_displaced = false;
  const auto copy_to = [&](size_t end) {
    if (end <= at) return;
    counter.move_to(at);
    if (is_displaced) add_lines(marker(counter));
    out += text.substr(at, end - at);
  };
  for (const Edit& edit : edits) {
    copy_to(edit.replaced.begin);
    add_lines(edit.text);
    if (edit.copied.end > edit.copied.begin) {
      LineCounter ahead = counter;
      ahead.move_to(edit.copied.begin);
      add_lines(marker(ahead));
      out += text.substr(edit.copied.begin, edit.copied.end - edit.copied.begin);
    }
    at = edit.replaced.end;
    is_displaced = true;
  }
  copy_to(text.size());
  return source.byte_order_mark + out;
}

}  // namespace

std::string body_of(const clang_c::Source& source, const Region& region) {
  if (const std::optional<clang_c::Share>& share = region.placement.share)
    return box_loops(*share, "  ") +
           source.text.substr(share->body.begin, share->body.end - share->body.begin) + "\n";
  Extent rest = region.placement.whole;
  std::string text;
  for (const Extent removed : region.placement.removed) {
    text += source.text.substr(rest.begin, removed.begin - rest.begin);
    rest.begin = removed.end;
  }
  return text + source.text.substr(rest.begin, rest.end - rest.begin);
}

std::string splice(const Translation& translation) {
  const clang_c::Source& source = translation.c_source();
  return edited(source, Editor(translation, 0, false).run(), [&](const LineCounter& counter) {
    return source.names_places ? fmt::format("#line {} {}\n", counter.line(), counter.file()) : "";
  });
}

std::optional<std::string> splice_preprocessed(const Translation& translation,
                                               const Preprocessor& preprocess, bool profiles) {
  constexpr std::string_view kGap = "__tilewright_gap";
  const clang_c::Source& source = translation.c_source();
  std::vector<Edit> edits = Editor(translation, after_first_markers(source.text), profiles).run();
  // The user's text must not be expanded a second time, so the edits go through on their own.
  std::string skeleton;
  for (Edit& edit : edits) skeleton += fmt::format("{}{}\n", std::exchange(edit.text, {}), kGap);
  std::istringstream lines(preprocess(skeleton));
  auto edit = edits.begin();
  for (std::string line; edit != edits.end() && std::getline(lines, line);) {
    if (line.find(kGap) != std::string::npos) {
      ++edit;
    } else if (!line.empty()) {
      edit->text +=
          fmt::format("# {} {}\n{}\n", edit->origin.line, quoted_name(edit->origin.file), line);
    }
  }
  if (edit != edits.end()) return std::nullopt;
  return edited(source, edits, [](const LineCounter& counter) {
    return fmt::format("# {} {}\n", counter.line(), counter.file());
  });
}

}  // namespace tilewright::driver
