#include "driver/shares.h"

#include "codegen/tree/printer.h"

namespace tilewright::driver {
namespace {

using clang_c::Share;

// `list` makes an array of braces.
std::string cutting(const Share& share, const std::string& list) {
  const std::string trips = fmt::format(
      "{}, {}", share.loops.size(),
      fmt::format(fmt::runtime(list), joined(mapped(share.loops, &Share::Loop::trips))));
  if (share.kind == Share::Kind::Blocks) return fmt::format("tw_share_blocks({})", trips);
  return fmt::format("tw_share_{}({}, {})", share.kind == Share::Kind::Chunks ? "chunks" : "freely",
                     share.chunk, trips);
}

std::string times(int64_t step, const std::string& value) {
  return std::abs(step) == 1 ? fmt::format("{} {}", step < 0 ? '-' : '+', value)
                             : fmt::format("+ {} * {}", step, value);
}

}  // namespace

std::string box_loops(const Share& share, const std::string& indent) {
  std::string text;
  for (const Share::Loop& loop : share.loops) {
    const std::string type = loop.type.empty() ? "__typeof__(" + loop.name + ")" : loop.type;
    text += c::wrapped(
        fmt::format("for ({0}{1} = ({2}){3}; {1} {4} ({2})({3} {5}); {1} = ({2})({1} + {6}))",
                    loop.type.empty() ? "" : type + " ", loop.name, type, loop.first_name,
                    loop.step > 0 ? '<' : '>', times(loop.step, loop.count_name), loop.step),
        indent);
  }
  return text;
}

ShareText share_text(const Share& share, CallSites& sites, CallSites::Site& site,
                     const std::string& indent, bool is_cxx) {
  const auto helper = [&](const std::string& call) {
    return sites.with_helper(call, site.definitions);
  };
  const std::string own = sites.name_of("tw_own");
  const std::string piece = sites.name_of("tw_piece");
  const std::string inner = indent + "  ";
  std::string text = fmt::format(
      "{}/* Each thread runs its part of the loops below in tiles, where it can. */\n{}", indent,
      site.before);
  text += c::wrapped(
      fmt::format("if ({})", helper("tw_takes_shares(" +
                                    (site.assertions.empty() ? "1" : site.assertions) + ")")),
      indent);
  // A build without OpenMP must not warn of more pragmas than the source has.
  const auto pragma = [](const std::string& words) {
    return fmt::format("#ifdef _OPENMP\n#pragma omp {}\n#endif\n", words);
  };
  if (share.starts_team) text += pragma("parallel" + share.clauses);
  text += indent + "{\n";
  text += c::wrapped(fmt::format("{} {} = {};", sites.name_of("tw_share"), own,
                                 helper(cutting(share, is_cxx ? helper("tw_items({{{}}})")
                                                              : "(const long long[]){{{}}}"))),
                     inner);
  Names starts;
  for (const Share::Loop& loop : share.loops) {
    starts.push_back(sites.name_of(fmt::format("tw_start{}", starts.size())));
    text += c::wrapped(fmt::format("const long long {} = {};", starts.back(), loop.first), inner);
  }
  text += pragma(fmt::format(
      "for schedule({}){}{}", share.kind == Share::Kind::Any ? "monotonic: dynamic" : "static, 1",
      share.starts_team ? "" : share.clauses, share.starts_team || !share.waits ? " nowait" : ""));
  text += fmt::format("{0}for (long long {1} = 0; {1} < {2}.pieces; {1}++)\n", inner, piece, own);
  text += fmt::format("{}  for ({}; {};) {{\n", inner,
                      helper(fmt::format("tw_start_piece(&{}, {})", own, piece)),
                      helper(fmt::format("tw_next_box(&{})", own)));
  const std::string deepest = inner + "    ";
  for (size_t level = 0; level < share.loops.size(); ++level) {
    const Share::Loop& loop = share.loops[level];
    text += c::wrapped(fmt::format("const long long {0} = {1} {2}, {3} = {4}.count[{5}], {6} "
                                   "__attribute__((__unused__)) = {4}.usual[{5}];",
                                   loop.first_name, starts[level],
                                   times(loop.step, fmt::format("{}.first[{}]", own, level)),
                                   loop.count_name, own, level, loop.usual_name),
                       deepest);
  }
  text += c::wrapped("if (" + site.failure + ") {", deepest) + box_loops(share, deepest);
  return {text, fmt::format("{0}}}\n{1}  }}\n{2}}} else\n{3}", deepest, inner, indent, site.after)};
}

}  // namespace tilewright::driver
