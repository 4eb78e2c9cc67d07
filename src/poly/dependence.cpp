#include "poly/dependence.h"

#include <fmt/format.h>
#include "poly/memo.h"

namespace tilewright::poly {
namespace {

isl::map conflicts(const Reference& source, const Reference& sink) {
  return Memo::answer(
      [&] {
        const isl::map same_element = source.elements.apply_range(sink.elements.reverse());
        if (same_element.is_empty()) return same_element;
        return same_element.intersect(
            isl::manage(isl_map_lex_lt_map(source.time.copy(), sink.time.copy())));
      },
      "conflicts", source.elements, source.time, sink.elements, sink.time);
}

using Relation = isl_map* (*)(isl_map*, isl_dim_type, int, isl_dim_type, int);

isl::map related(const Dependence& dependence, const std::string& loop, Relation relation) {
  return isl::manage(relation(dependence.pairs.copy(), isl_dim_in,
                              static_cast<int>(position_of(dependence.source.loops, loop)),
                              isl_dim_out,
                              static_cast<int>(position_of(dependence.sink.loops, loop))));
}

std::string iteration(const isl::point& point, const Names& loops, size_t first) {
  Names values;
  for (size_t index = 0; index < loops.size(); ++index) {
    const isl::val value = isl::manage(
        isl_point_get_coordinate_val(point.get(), isl_dim_set, static_cast<int>(first + index)));
    values.push_back(fmt::format("{} = {}", loops[index], value.num_si()));
  }
  return loops.empty() ? "" : fmt::format(" at ({})", joined(values));
}

std::vector<Reference> references_to(const std::vector<Reference>& all, const std::string& tensor) {
  return filtered(all, [&](const Reference& reference) { return reference.tensor == tensor; });
}

isl::union_flow find_sources(const Reference& read, const std::vector<Reference>& references) {
  isl::union_map writes = isl::union_map::empty(context());
  isl::union_map times = writes;
  for (const Reference& reference : references) {
    if (reference.writes) writes = writes.unite(reference.elements);
    times = times.unite(reference.time);
  }
  return isl::union_access_info(read.elements)
      .set_must_source(writes)
      .set_schedule_map(times)
      .compute_flow();
}

isl::union_flow sources_of(const Reference& read, const std::vector<Reference>& references) {
  const auto writes = filtered(references, std::mem_fn(&Reference::writes));
  return Memo::answer([&] { return find_sources(read, references); }, "sources", read.elements,
                      mapped(writes, &Reference::elements), mapped(references, &Reference::time));
}

}  // namespace

std::vector<Dependence> find_dependences(const std::vector<Reference>& references) {
  std::vector<Dependence> dependences;
  for (const Reference& source : references) {
    for (const Reference& sink : references) {
      if (source.tensor != sink.tensor || (!source.writes && !sink.writes)) continue;
      const isl::map pairs = conflicts(source, sink);
      if (!pairs.is_empty()) dependences.push_back({source, sink, pairs});
    }
  }
  return dependences;
}

Dependence with_equal(Dependence dependence, const std::string& loop) {
  dependence.pairs = related(dependence, loop, isl_map_equate);
  return dependence;
}

Dependence with_decreasing(Dependence dependence, const std::string& loop) {
  dependence.pairs = Memo::answer(
      [&] { return related(dependence, loop, isl_map_order_gt); }, "decreasing", dependence.pairs,
      position_of(dependence.source.loops, loop), position_of(dependence.sink.loops, loop));
  return dependence;
}

bool crosses(const Dependence& dependence, const std::string& loop) {
  return Memo::answer(
      [&] {
        return !related(dependence, loop, isl_map_order_lt).is_empty() ||
               !related(dependence, loop, isl_map_order_gt).is_empty();
      },
      "crosses", dependence.pairs, position_of(dependence.source.loops, loop),
      position_of(dependence.sink.loops, loop));
}

std::optional<Dependence> first_crossing(const std::vector<Dependence>& dependences,
                                         const std::string& loop) {
  for (const Dependence& dependence : dependences) {
    if (!crosses(dependence, loop)) continue;
    const isl::map within = related(dependence, loop, isl_map_equate);
    return Dependence{dependence.source, dependence.sink, dependence.pairs.subtract(within)};
  }
  return std::nullopt;
}

std::string describe(const Dependence& dependence) {
  const isl::set pairs = dependence.pairs.wrap().project_out_all_params();
  // Small non-negative iterations make the clearest example.
  const isl::set natural =
      pairs.intersect(isl::manage(isl_set_nat_universe(pairs.space().release())));
  const isl::point point = (natural.is_empty() ? pairs : natural.lexmin()).sample_point();
  const auto& [source, sink, unused] = dependence;
  return fmt::format("the {} of {}{} must come before the {} of {}{}",
                     source.writes ? "write" : "read", source.text,
                     iteration(point, source.loops, 0), sink.writes ? "write" : "read", sink.text,
                     iteration(point, sink.loops, source.loops.size()));
}

isl::set incoming_elements(const std::vector<Reference>& all, const std::string& tensor) {
  const std::vector<Reference> references = references_to(all, tensor);
  isl::set elements = isl::set::empty(references.front().elements.range().space());
  for (const Reference& read : references) {
    if (read.writes) continue;
    sources_of(read, references).may_no_source().foreach_map([&](const isl::map& unwritten) {
      elements = elements.unite(unwritten.range());
    });
  }
  return elements;
}

Flow trace_values(const std::vector<Reference>& all, const std::string& tensor) {
  const std::vector<Reference> references = references_to(all, tensor);
  Flow flow;
  for (const Reference& read : references) {
    if (read.writes) continue;
    const isl::union_flow sources = sources_of(read, references);
    if (!sources.may_no_source().is_empty()) flow.incoming_readers.push_back(read.statement);
    for (const Reference& write : references) {
      if (!write.writes) continue;
      const isl::union_map pairs =
          sources.may_dependence().intersect_domain(isl::union_set(write.elements.domain()));
      if (!pairs.is_empty()) flow.from_last_write.push_back({write, read, pairs.as_map()});
    }
  }
  return flow;
}

isl::set final_writes(const Reference& write, const std::vector<Reference>& references) {
  isl::set instances = write.elements.domain();
  for (const Reference& later : references) {
    if (later.writes && later.tensor == write.tensor) {
      instances = instances.subtract(conflicts(write, later).domain());
    }
  }
  return instances.coalesce();
}

}  // namespace tilewright::poly
