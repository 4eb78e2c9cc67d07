#include "transform/script/steps.h"

#include "ir/analysis/facts.h"
#include "ir/ops/pad.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

using Values = std::vector<Value>;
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
  const Ops ops = call.next_ops();
  const std::string iterator = call.next_iterator();
  const int64_t parts = call.constant("parts", 1, 0);
  const int64_t size = call.constant("size", 1, 0);
  if ((parts == 0) == (size == 0))
    fail("split_reduction needs either 'parts = ...' or 'size = ...'");
  Ops partials;
  Ops merges;
  for (const OpPtr& op : ops) {
    const auto [partial, merge] =
        split_reduction(call.kernel(), op, iterator, parts + size, size != 0);
    partials.push_back(partial);
    merges.push_back(merge);
  }
  return {partials, merges};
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

Values fuse_step(Call& call) {
  const Term& term = call.next("the name of an op");
  const Loops loops = call.loops(call.required("into"));
  const bool is_guarded = call.flag("guard");
  // Reading through a view is reading its source, so a view is in every loop already.
  if (contains(call.kernel().views, term.text)) return {};
  if (!call.ops_named(term).empty()) fuse(call.kernel(), term.text, loops, is_guarded);
  return {};
}

Values parallel_step(Call& call) {
  const Loops loops = call.loops(call.next("a handle"));
  const TiledLoop::Threads threads{call.constant("grain", 0, 0), call.flag("cyclic"),
                                   call.flag("dynamic")};
  for (const int loop : loops) parallel(call.kernel(), loop, threads);
  return {};
}

Values wavefront_step(Call& call) {
  const Loops loops = call.loops(call.next("a handle"));
  const int64_t grain = call.constant("grain", 0, 0);
  for (const int loop : loops) wavefront(call.kernel(), loop, grain);
  return {};
}

Values distribute_step(Call& call) {
  const Ops ops = call.next_ops();
  const Term* kept = call.optional("keep");
  const Names names = kept == nullptr ? Names{} : mapped(read_list(*kept), &Term::text);
  for (const OpPtr& op : ops)
    distribute(call.kernel(), without_initializers(call.kernel(), op), names);
  return {};
}

Values align_step(Call& call) {
  const Ops ops = call.next_ops();
  const Names loops = call.remaining_names("the name of a loop");
  if (ops.empty()) return {};
  align(call.kernel(), ops, loops, [&](const Statement& statement) {
    if (const Term* values = call.optional(statement.name)) {
      return mapped(read_list(*values, loops.size()),
                    [&](const Term& value) { return call.index(value, statement.loops); });
    }
    if (!without(loops, statement.loops).empty()) {
      fail("{0} lacks one of these loops; give their values, as in '{0} = [...]'", statement.name);
    }
    return mapped(loops, Index::variable);
  });
  return {};
}

Values separate_step(Call& call) {
  const Ops ops = call.next_ops();
  const std::string loop = call.next_iterator();
  for (const OpPtr& op : ops) separate(call.kernel(), op, loop);
  return {};
}

Values guard_step(Call& call) {
  for (const OpPtr& op : call.next_ops()) guard(call.kernel(), op);
  return {};
}

Values isolate_step(Call& call) {
  const Ops ops = call.next_ops();
  const std::string iterator = call.next_iterator();
  const Term& at = call.required("at");
  for (const OpPtr& op : ops) isolate(call.kernel(), op, iterator, call.index(at, op->iterators()));
  return {};
}

// For the transforms that take an op and then only iterators.
template <void (*Transform)(Kernel&, OpPtr, const Names&)>
Values step_on_iterators(Call& call) {
  const Ops ops = call.next_ops();
  const Names iterators = call.remaining_names("the name of an iterator");
  for (const OpPtr& op : ops) Transform(call.kernel(), op, iterators);
  return {};
}

template <void (*Transform)(Kernel&, const std::string&)>
Values step_on_temporary(Call& call) {
  Transform(call.kernel(), call.next_name("the name of a temporary"));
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
  const Ops ops = call.next_ops();
  if (const int64_t group = call.constant("by", 2, 0); group != 0) {
    const Names iterators = call.remaining_names("the name of an iterator");
    for (const OpPtr& op : ops) unroll_in_groups(call.kernel(), op, iterators, group);
    return {};
  }
  const std::string iterator = call.next_iterator();
  for (const OpPtr& op : ops) unroll(call.kernel(), op, iterator);
  return {};
}

Values vectorize_step(Call& call) {
  const Ops ops = call.next_ops();
  const std::string iterator = call.next_iterator();
  const int64_t lanes = call.constant("lanes", 2, 0);
  for (const OpPtr& op : ops) vectorize(call.kernel(), op, iterator, lanes, call.vector_bytes());
  return {};
}

Values promote_step(Call& call) {
  const Ops ops = call.next_ops();
  const std::string tensor = call.next_name("the name of an array");
  const std::string along = call.optional_name("along");
  const Loops loops = call.loops(call.required("into"));
  const Term* unless = call.optional("unless");
  const Index in_place = unless == nullptr ? -1 : call.margin(*unless);
  for (const OpPtr& op : ops) {
    const Loops around = mapped(find_op(call.kernel(), op).enclosing, &TiledLoop::id);
    const auto loop = std::ranges::find_first_of(around, loops);
    if (loop == around.end()) fail("no loop of this handle encloses {}", op->text());
    promote(call.kernel(), op, tensor, along, in_place, *loop, call.vector_bytes());
  }
  return {};
}

Values absorb_step(Call& call) {
  const Ops ops = call.next_ops();
  const Ops neighbours = call.next_ops();
  if (ops.empty() || neighbours.empty()) return {};
  if (ops.size() != neighbours.size())
    fail("these names stand for {} and {} ops, which do not pair up", ops.size(),
         neighbours.size());
  for (size_t index = 0; index < ops.size(); ++index)
    absorb(call.kernel(), ops[index], neighbours[index], call.vector_bytes());
  return {};
}

Values inline_step(Call& call) {
  return call.kernel().is_function ? step_on_temporary<inline_tensor>(call)
                                   : step_on_temporary<inline_scalar>(call);
}

Values write_out_step(Call& call) {
  for (const OpPtr& op : call.next_ops()) write_out(call.kernel(), op);
  return {};
}

Values stage_step(Call& call) {
  const Ops ops = call.next_ops();
  const std::string tensor = call.next_name("the name of an array");
  const std::string along = call.required("along").text;
  for (const OpPtr& op : ops) stage(call.kernel(), op, tensor, along, call.vector_bytes());
  return {};
}

Values fallback_step(Call& call) {
  if (call.kernel().is_function) fail("only a C region has original loops to fall back to");
  call.kernel().least_work = read_index(call.required("below"), {}).offset();
  call.kernel().least_threads = call.constant("threads", 1, 1);
  return {};
}

}  // namespace

const std::map<std::string, std::vector<Value> (*)(Call&)>& steps() {
  static const std::map<std::string, Values (*)(Call&)> table = {
      {"absorb", absorb_step},
      {"align", align_step},
      {"distribute", distribute_step},
      {"expand", step_on_temporary<expand>},
      {"fallback", fallback_step},
      {"fuse", fuse_step},
      {"guard", guard_step},
      {"in_place", step_on_temporary<in_place>},
      {"inline", inline_step},
      {"interchange", step_on_iterators<interchange>},
      {"isolate", isolate_step},
      {"multisizes", multisizes_step},
      {"pad_tile", step_on_iterators<pad_tile>},
      {"parallel", parallel_step},
      {"peel", peel_step},
      {"promote", promote_step},
      {"scalarize", scalarize_step},
      {"select_tile", select_tile_step},
      {"separate", separate_step},
      {"skew", skew_step},
      {"split", split_step},
      {"split_reduction", split_reduction_step},
      {"stage", stage_step},
      {"tile", tile_step},
      {"untile", step_on_iterators<untile>},
      {"unroll", unroll_step},
      {"vectorize", vectorize_step},
      {"wavefront", wavefront_step},
      {"write_out", write_out_step}};
  return table;
}

}  // namespace tilewright::transform
