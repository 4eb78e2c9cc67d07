#include "transform/script/typed_steps.h"

#include <span>

namespace tilewright::step {
namespace {

std::string list(const Names& names) {
  return "[" + joined(names) + "]";
}

std::string named(const Subjects& names) {
  return names.size() == 1 ? names.front() : list(names);
}

// Empty arguments are left out.
std::string call(const std::string& name, const Names& arguments) {
  return name + "(" + joined(without(arguments, {""})) + ")";
}

std::string option(const std::string& keyword, const std::string& value) {
  return value.empty() ? "" : keyword + " = " + value;
}

std::string option(const std::string& keyword, int64_t value, int64_t usual) {
  return value == usual ? "" : option(keyword, std::to_string(value));
}

std::string flag(const std::string& keyword, bool is_set) {
  return option(keyword, is_set ? "true" : "");
}

std::string spelled(const Absorb& own) {
  return call("absorb", {named(own.ops), named(own.others)});
}

std::string spelled(const Align& own) {
  Names arguments = {named(own.ops), joined(own.loops)};
  for (const auto& [statement, values] : own.values) {
    if (values != mapped(own.loops, Index::variable))
      arguments.push_back(option(statement, list(mapped(values, &Index::text))));
  }
  return call("align", arguments);
}

std::string spelled(const Distribute& own) {
  return call("distribute",
              {named(own.ops), option("keep", own.kept.empty() ? "" : list(own.kept))});
}

std::string spelled(const Divide& own) {
  return call("divide", {named(own.ops), own.loop, option("by", own.by, 0)});
}

std::string spelled(const Expand& own) {
  return call("expand", {own.tensor});
}

std::string spelled(const FactorOut& own) {
  return call("factor_out", {named(own.ops)});
}

std::string spelled(const Fallback& own) {
  return call("fallback", {option("below", own.below, -1), option("threads", own.threads, 1),
                           option("unless", own.unless.text())});
}

std::string spelled(const Fuse& own) {
  return call("fuse", {own.op, option("into", named(own.into)), flag("guard", own.is_guarded)});
}

std::string spelled(const Guard& own) {
  return call("guard", {named(own.ops)});
}

std::string spelled(const InPlace& own) {
  return call("in_place", {own.tensor});
}

std::string spelled(const Inline& own) {
  return call("inline", {own.tensor});
}

std::string spelled(const Interchange& own) {
  return call("interchange", {named(own.ops), joined(own.order)});
}

std::string spelled(const Isolate& own) {
  return call("isolate",
              {named(own.ops), own.loop, option("at", own.at.text()), flag("tile", own.in_tile)});
}

std::string spelled(const Pair& own) {
  return call("pair", {named(own.ops), own.loop, option("terms", own.terms, 2)});
}

std::string spelled(const Prefetch& own) {
  const auto& [tensor, loop, ahead] = own.wanted;
  return call("prefetch", {named(own.ops), option("array", tensor), option("along", loop),
                           option("ahead", ahead, 0)});
}

std::string spelled(const Parallel& own) {
  return call("parallel",
              {named(own.loops), option("grain", own.threads.grain, 0),
               flag("cyclic", own.threads.is_cyclic), flag("dynamic", own.threads.is_dynamic)});
}

std::string spelled(const Promote& own) {
  return call("promote", {named(own.ops), own.tensor, option("into", named(own.into)),
                          option("along", own.along), option("unless", own.unless.text())});
}

std::string spelled(const Separate& own) {
  return call("separate", {named(own.ops), own.loop});
}

std::string spelled(const Snapshot& own) {
  return call("snapshot", {named(own.ops), own.tensor});
}

std::string spelled(const Speculate& own) {
  return call("speculate", {named(own.ops)});
}

std::string spelled(const SplitReduction& own) {
  return call("split_reduction",
              {named(own.ops), own.loop, option(own.is_chunked ? "size" : "parts", own.count, 0)});
}

std::string spelled(const Stage& own) {
  return call("stage", {named(own.ops), own.tensor, option("along", own.along)});
}

std::string spelled(const Tile& own) {
  const Names sizes = mapped(own.cuts, [](const transform::Cut& cut) {
    return option(cut.iterator, cut.partition.text());
  });
  return (own.handle.empty() ? "" : "let " + own.handle + " = ") +
         call("tile", {named(own.ops), joined(sizes)});
}

std::string spelled(const Transpose& own) {
  return call("transpose", {named(own.ops), joined(own.loops)});
}

std::string spelled(const Trim& own) {
  return call("trim", {named(own.ops)});
}

std::string spelled(const Unroll& own) {
  return call("unroll", {named(own.ops), joined(own.loops), option("by", own.group, 0)});
}

std::string spelled(const UnrollLoop& own) {
  return call("unroll_loop", {named(own.ops), option("by", own.steps, 0)});
}

std::string spelled(const Untile& own) {
  return call("untile", {named(own.ops), joined(own.loops)});
}

std::string spelled(const Vectorize& own) {
  return call("vectorize", {named(own.ops), own.loop, option("lanes", own.lanes, 0),
                            flag("gather", !own.transposes), flag("apart", !own.joins)});
}

std::string spelled(const VectorizeBody& own) {
  return call("vectorize_body", {named(own.ops), joined(own.loops), option("lanes", own.lanes, 0)});
}

std::string spelled(const Wavefront& own) {
  return call("wavefront", {named(own.loops), option("grain", own.grain, 0)});
}

std::string spelled(const WriteOut& own) {
  return call("write_out", {named(own.ops)});
}

}  // namespace

Index Condition::margin() const {
  if (bounds.empty()) return is_any ? -1 : 0;
  Index all = bounds.front().margin();
  for (const Bound& bound : std::span(bounds).subspan(1))
    all = is_any ? max(all, bound.margin()) : min(all, bound.margin());
  return all;
}

Condition Condition::negated() const {
  return {mapped(bounds, &Bound::negated), !is_any};
}

std::string Condition::text() const {
  const auto comparison = [](const Bound& bound) {
    const Index value = bound.value.substitute(
        {{kDensity, Index::variable("density")}, {kThreads, Index::variable("threads")}});
    // What is taken away goes to the other side.
    Index taken = 0 - value.offset();
    for (const Index::Term& term : value.terms()) {
      if (term.coefficient < 0) taken = taken - Index(term);
    }
    return fmt::format("{} {} {}", (value + taken).text(),
                       bound.is_upper ? "<=" : ">=", (taken + bound.limit).text());
  };
  return joined(mapped(bounds, comparison), is_any ? " || " : " && ");
}

std::string text(const Any& step) {
  return std::visit([](const auto& own) { return spelled(own); }, step);
}

}  // namespace tilewright::step
