#include "transform/script/steps.h"

#include "ir/analysis/facts.h"
#include "ir/ops/pad.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

using Kind = Partition::Kind;

// A list gives each member of a handle its own value.
Term member(const Term& term, size_t index, size_t count) {
  if (term.kind != Term::Kind::List) return term;
  if (term.parts.size() != count) {
    fail_at(term.location, "this list has {} sizes for {} ops", term.parts.size(), count);
  }
  return term.parts[index];
}

MultiSizeOptions read_multisize(const Call& call, Arguments& arguments) {
  const Term* divisor = arguments.optional("divisor");
  return {divisor == nullptr ? 1 : call.size(*divisor, "a divisor"), arguments.flag("remainder"),
          arguments.flag("constant")};
}

Cut read_cut(const Call& call, const std::string& iterator, const Term& term) {
  static const std::map<std::string, Kind> rules = {{"count", Kind::Counted},
                                                    {"descending", Kind::Descending},
                                                    {"even", Kind::Even},
                                                    {"multisize", Kind::Fixed},
                                                    {"spread", Kind::Spread}};
  if (term.kind != Term::Kind::Call || !rules.contains(term.text)) {
    const std::string near =
        term.kind == Term::Kind::Call ? suggestion(term.text, keys_of(rules)) : "";
    if (!near.empty()) fail_at(term.location, "there is no tiling '{}'{}", term.text, near);
    return {iterator, {.size = call.size(term, "a tile size")}};
  }
  Arguments arguments(term);
  const Term& size = arguments.next("a size");
  Cut cut{iterator, {rules.at(term.text)}};
  Partition& partition = cut.partition;
  if (partition.kind == Kind::Counted && size.text == "threads" &&
      !contains(call.kernel().sizes, size.text)) {
    partition = {Kind::Spread, kLargestSize};
  } else {
    partition.size = call.size(size, partition.kind == Kind::Counted ? "a count" : "a tile size");
  }
  if (term.text == "multisize") {
    cut.multisize = read_multisize(call, arguments);
  } else if (partition.kind != Kind::Descending) {
    partition.divisor = arguments.constant("divisor", 1, 1);
  }
  if (const Term* overhead = term.text == "spread" ? arguments.optional("overhead") : nullptr) {
    partition.overhead = call.index(*overhead);
    if (partition.overhead.constant().value_or(0) < 0)
      fail_at(overhead->location, "'overhead' must not be negative");
  }
  arguments.finish();
  return cut;
}

Values tile_step(Call& call) {
  const Ops ops = call.next_ops();
  const bool is_pad = !ops.empty() && dynamic_cast<const Pad*>(ops.front().get()) != nullptr;
  const bool is_guarded = is_pad && call.flag("guard");
  const std::vector<Term> sizes = call.remaining_keywords();
  Loops loops;
  for (size_t index = 0; index < ops.size(); ++index) {
    OpPtr op = ops[index];
    if (const auto* pad = dynamic_cast<const Pad*>(op.get()); pad != nullptr && is_guarded) {
      op = pad->with_guard();
      replace_op(call.kernel(), ops[index], op);
    }
    append(loops, tile(call.kernel(), op, mapped(sizes, [&](const Term& size) {
                         return read_cut(call, size.keyword, member(size, index, ops.size()));
                       })));
  }
  return {loops};
}

Values scalarize_step(Call& call) {
  Loops loops;
  for (OpPtr op : call.next_ops()) {
    op = without_initializers(call.kernel(), op);
    std::vector<Cut> cuts;
    for (const std::string& iterator : op->iterators()) {
      if (!op->span(iterator).range.extent().constant()) cuts.push_back({iterator, {}});
    }
    if (!cuts.empty()) append(loops, tile(call.kernel(), op, cuts));
  }
  return {loops};
}

Values multisizes_step(Call& call) {
  const Ops ops = call.next_ops();
  if (ops.size() != 1) fail("multisizes needs one op, and this name stands for {}", ops.size());
  const std::string iterator = call.next_iterator();
  Kernel copy = call.kernel();
  const OpPtr op = with_iterators(copy, ops.front(), {iterator});
  const Facts facts(copy, find_op(copy, op).enclosing);
  const Index extent = op->span(iterator).range.extent();
  if (!facts.is_invariant(extent)) fail("the extent of '{}' differs from tile to tile", iterator);
  const Index target = call.size(call.next("a target size"), "a target size");
  const MultiSizeOptions options = read_multisize(call, call);
  const MultiSize sizes = checked(multisize(extent, target, options));
  if (!options.allows_remainder) {
    require(call.kernel(), sizes.leftover * -1,
            fmt::format("the divisor {} does not divide the extent {}", options.divisor.text(),
                        extent.text()));
  }
  return {max(sizes.low, 1), sizes.high, sizes.split};
}

Values split_step(Call& call) {
  const Ops ops = call.next_ops();
  const std::string iterator = call.next_iterator();
  const Term& at = call.required("at");
  Ops lower;
  Ops upper;
  for (size_t index = 0; index < ops.size(); ++index) {
    const auto parts =
        split(call.kernel(), ops[index], iterator, call.index(member(at, index, ops.size())));
    append(lower, parts[0]);
    append(upper, parts[1]);
  }
  return {lower, upper};
}

Values split_reduction_step(Call& call) {
  const Names ops = call.next_op_names();
  const std::string iterator = call.next_iterator();
  const int64_t parts = call.constant("parts", 1, 0);
  const int64_t size = call.constant("size", 1, 0);
  if ((parts == 0) == (size == 0))
    fail("split_reduction needs either 'parts = ...' or 'size = ...'");
  return call.perform(step::SplitReduction{ops, iterator, parts + size, size != 0});
}

Values peel_step(Call& call) {
  const Loops full = call.loops(call.next("a handle"));
  const std::string iterator = call.next_iterator();
  Loops rest;
  for (const int loop : full) {
    if (const auto added = peel(call.kernel(), loop, iterator)) rest.push_back(*added);
  }
  return {full, rest};
}

Values select_tile_step(Call& call) {
  const Ops ops = call.next_ops();
  if (ops.size() != 1) fail("select_tile needs one op, and this name stands for {}", ops.size());
  return {Loops{
      select_tile(call.kernel(), ops.front(), call.remaining_names("the name of an iterator"))}};
}

// Producers go from the last to the first, and then consumers from the first to the last.
Values fuse_step(Call& call) {
  const Term& argument = call.next("the name of an op");
  const Names into = call.handles(call.required("into"));
  const bool is_guarded = call.flag("guard");
  std::vector<OpPtr> order;
  ptrdiff_t loop = -1;
  for_each_node(call.kernel().body, [&](const Node& node) {
    if (node.op()) order.push_back(node.op());
    if (loop < 0 && node.loop() != nullptr && without(node.handles, into) != node.handles)
      loop = std::ssize(order);
  });
  std::multimap<ptrdiff_t, std::string> turns;
  for (const Term& term :
       argument.kind == Term::Kind::List ? argument.parts : std::vector{argument}) {
    const Ops ops = contains(call.kernel().views, term.text) ? Ops{} : call.ops_named(term);
    const auto place = static_cast<ptrdiff_t>(ops.empty() ? 0 : position_of(order, ops.front()));
    turns.emplace(place < loop ? -place - 1 : place, term.text);
  }
  for (const auto& [turn, name] : turns) call.perform(step::Fuse{name, into, is_guarded});
  return {};
}

Values divide_step(Call& call) {
  step::Divide own{call.next_op_names(), call.next_iterator(), call.constant("by", 2, 0)};
  if (own.by == 0) fail("divide needs 'by = ...'");
  return call.perform(own);
}

Values parallel_step(Call& call) {
  return call.perform(
      step::Parallel{call.handles(call.next("a handle")),
                     {call.constant("grain", 0, 0), call.flag("cyclic"), call.flag("dynamic")}});
}

Values wavefront_step(Call& call) {
  return call.perform(
      step::Wavefront{call.handles(call.next("a handle")), call.constant("grain", 0, 0)});
}

Values distribute_step(Call& call) {
  const Names ops = call.next_op_names();
  const Term* kept = call.optional("keep");
  return call.perform(
      step::Distribute{ops, kept == nullptr ? Names{} : mapped(read_list(*kept), &Term::text)});
}

Values align_step(Call& call) {
  step::Align own{call.next_op_names(), call.remaining_names("the name of a loop")};
  for (const OpPtr& op : call.ops_of(own.ops)) {
    const NestPtr nest = nest_or_null(op);
    for (const Statement& statement : nest ? nest->statements() : std::vector<Statement>{}) {
      if (const Term* values = call.optional(statement.name)) {
        own.values[statement.name] =
            mapped(read_list(*values, own.loops.size()),
                   [&](const Term& value) { return call.index(value, statement.loops); });
      }
    }
  }
  return call.perform(own);
}

Values separate_step(Call& call) {
  return call.perform(step::Separate{call.next_op_names(), call.next_iterator()});
}

Values isolate_step(Call& call) {
  step::Isolate own{call.next_op_names(), call.next_iterator()};
  const Term& at = call.required("at");
  for (const OpPtr& op : call.ops_of(own.ops)) own.at = call.index(at, op->iterators());
  own.in_tile = call.flag("tile");
  return call.perform(own);
}

template <typename Typed>
Values step_on_ops(Call& call) {
  return call.perform(Typed{call.next_op_names()});
}

template <typename Typed>
Values step_on_iterators(Call& call) {
  return call.perform(Typed{call.next_op_names(), call.remaining_names("the name of an iterator")});
}

template <typename Typed>
Values step_on_temporary(Call& call) {
  return call.perform(Typed{call.next_name("the name of a temporary")});
}

Values pad_tile_step(Call& call) {
  const Ops ops = call.next_ops();
  const Names iterators = call.remaining_names("the name of an iterator");
  for (const OpPtr& op : ops) pad_tile(call.kernel(), op, iterators);
  return {};
}

Values skew_step(Call& call) {
  constexpr int64_t kLargestFactor = 1024;
  const Ops ops = call.next_ops();
  const std::string iterator = call.next_iterator();
  const std::string by = call.required("by").text;
  const int64_t factor = call.constant("factor", -kLargestFactor, 1);
  if (factor > kLargestFactor) fail("'factor' can be at most {}", kLargestFactor);
  for (const OpPtr& op : ops) skew(call.kernel(), op, iterator, by, factor);
  return {};
}

Values unroll_step(Call& call) {
  const Names ops = call.next_op_names();
  const int64_t group = call.constant("by", 2, 0);
  return call.perform(step::Unroll{
      ops,
      group == 0 ? Names{call.next_iterator()} : call.remaining_names("the name of an iterator"),
      group});
}

Values vectorize_step(Call& call) {
  return call.perform(step::Vectorize{call.next_op_names(), call.next_iterator(),
                                      call.constant("lanes", 2, 0), !call.flag("gather"),
                                      !call.flag("apart")});
}

Values vectorize_body_step(Call& call) {
  return call.perform(step::VectorizeBody{call.next_op_names(),
                                          call.remaining_names("the name of an iterator"),
                                          call.constant("lanes", 2, 0)});
}

Values promote_step(Call& call) {
  return call.perform(step::Promote{call.next_op_names(), call.next_name("the name of an array"),
                                    call.handles(call.required("into")),
                                    call.optional_name("along"), call.condition("unless")});
}

Values pair_step(Call& call) {
  return call.perform(
      step::Pair{call.next_op_names(), call.next_iterator(), call.constant("terms", 2, 2)});
}

Values prefetch_step(Call& call) {
  step::Prefetch own{call.next_op_names(), {call.optional_name("array")}};
  if (!own.wanted.tensor.empty()) {
    own.wanted.loop = call.required("along").text;
    own.wanted.ahead = call.constant("ahead", 1, 0);
  }
  return call.perform(own);
}

Values snapshot_step(Call& call) {
  return call.perform(step::Snapshot{call.next_op_names(), call.next_name("the name of an array")});
}

Values unroll_loop_step(Call& call) {
  return call.perform(step::UnrollLoop{call.next_op_names(), call.constant("by", 1, 4)});
}

Values absorb_step(Call& call) {
  return call.perform(step::Absorb{call.next_op_names(), call.next_op_names()});
}

Values stage_step(Call& call) {
  return call.perform(step::Stage{call.next_op_names(), call.next_name("the name of an array"),
                                  call.required("along").text});
}

Values fallback_step(Call& call) {
  return call.perform(step::Fallback{
      read_index(call.required("below"), {}).offset(), call.constant("threads", 1, 1),
      call.condition("unless", {{"density", Index::variable(kDensity)}})});
}

}  // namespace

const std::map<std::string, Values (*)(Call&)>& steps() {
  static const std::map<std::string, Values (*)(Call&)> table = {
      {"absorb", absorb_step},
      {"align", align_step},
      {"distribute", distribute_step},
      {"divide", divide_step},
      {"expand", step_on_temporary<step::Expand>},
      {"factor_out", step_on_ops<step::FactorOut>},
      {"fallback", fallback_step},
      {"fuse", fuse_step},
      {"guard", step_on_ops<step::Guard>},
      {"in_place", step_on_temporary<step::InPlace>},
      {"inline", step_on_temporary<step::Inline>},
      {"interchange", step_on_iterators<step::Interchange>},
      {"isolate", isolate_step},
      {"multisizes", multisizes_step},
      {"pad_tile", pad_tile_step},
      {"pair", pair_step},
      {"parallel", parallel_step},
      {"peel", peel_step},
      {"prefetch", prefetch_step},
      {"promote", promote_step},
      {"scalarize", scalarize_step},
      {"select_tile", select_tile_step},
      {"separate", separate_step},
      {"skew", skew_step},
      {"snapshot", snapshot_step},
      {"speculate", step_on_ops<step::Speculate>},
      {"split", split_step},
      {"split_reduction", split_reduction_step},
      {"stage", stage_step},
      {"tile", tile_step},
      {"transpose", step_on_iterators<step::Transpose>},
      {"trim", step_on_ops<step::Trim>},
      {"untile", step_on_iterators<step::Untile>},
      {"unroll", unroll_step},
      {"unroll_loop", unroll_loop_step},
      {"vectorize", vectorize_step},
      {"vectorize_body", vectorize_body_step},
      {"wavefront", wavefront_step},
      {"write_out", step_on_ops<step::WriteOut>}};
  return table;
}

}  // namespace tilewright::transform
