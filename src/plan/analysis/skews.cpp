#include "plan/analysis/skews.h"

#include "plan/analysis/shape.h"
#include "transform/legality.h"

namespace tilewright::plan {
namespace {

// Steeper tiles would hold little reuse.
constexpr int kSteepestSkew = 16;

// The loop of `statement` that runs through the same dimension of the data as `loop` of `main`.
std::optional<std::string> counterpart(const Nest& nest, const Statement& statement,
                                       const Statement& main, const std::string& outer,
                                       const std::string& loop) {
  const Names open = without(open_loops(nest, statement), {outer});
  const std::vector<Index>& own = statement.target.subscripts;
  const std::vector<Index>& mains = main.target.subscripts;
  for (size_t back = 1; back <= std::min(own.size(), mains.size()); ++back) {
    if (!mains[mains.size() - back].uses(loop)) continue;
    for (const std::string& candidate : open) {
      if (own[own.size() - back].uses(candidate)) return candidate;
    }
  }
  return contains(open, loop) ? std::optional(loop) : std::nullopt;
}

Index to_index(const isl::aff& value, const Names& loops) {
  Index sum = value.constant_val().num_si();
  const auto add = [&](isl_dim_type type, const Names& names) {
    for (size_t index = 0; index < names.size(); ++index) {
      const isl::val factor =
          isl::manage(isl_aff_get_coefficient_val(value.get(), type, static_cast<int>(index)));
      sum = sum + Index::variable(names[index]) * factor.num_si();
    }
  };
  add(isl_dim_in, loops);
  add(isl_dim_param,
      poly::variables_of(isl::set::universe(isl::manage(isl_aff_get_domain_space(value.get())))));
  return sum;
}

}  // namespace

// isl sees just these two loops, so that it mixes in no third.
std::optional<Hyperplane> find_skew(const Kernel& kernel, const Nest& nest,
                                    const std::string& outer, const std::string& inner) {
  const std::vector<Statement>& statements = nest.statements();
  const Statement& main = deepest(statements);
  const auto over_sizes = [&](isl::map pairs) {
    for (const std::string& name : without(poly::variables_of(pairs.wrap()), kernel.sizes))
      pairs = pairs.wrap().project_out_param(poly::identifier(name)).unwrap();
    return pairs;
  };

  std::vector<Names> kept;
  std::vector<isl::map> projections;
  isl::union_set points = isl::union_set::empty(poly::context());
  for (const Statement& statement : statements) {
    Names& loops = kept.emplace_back(Names{outer});
    if (const auto own = counterpart(nest, statement, main, outer, inner)) loops.push_back(*own);
    projections.push_back(iterations_to(statement, mapped(loops, Index::variable))
                              .set_range_tuple(poly::identifier(statement.name)));
    points = points.unite(poly::to_tuples(statement.domain, statement.name, statement.loops)
                              .apply(projections.back()));
  }
  isl::union_map order = isl::union_map::empty(poly::context());
  for (const auto& [source, sink, pairs] : transform::binding_dependences(kernel, nest)) {
    order = order.unite(over_sizes(pairs.apply_domain(projections[source.statement])
                                       .apply_range(projections[sink.statement])));
  }

  isl_ctx* context = poly::context().get();
  isl_options_set_schedule_whole_component(context, 1);
  isl_options_set_schedule_treat_coalescing(context, 0);
  isl_options_set_schedule_max_coefficient(context, kSteepestSkew);
  const isl::schedule_constraints constraints =
      isl::schedule_constraints::on_domain(points).set_validity(order.coalesce());
  // With loops left out, the dependences may have no order at all.
  isl_schedule* found = isl_schedule_constraints_compute_schedule(constraints.copy());
  isl_ctx_reset_error(context);
  if (found == nullptr) return std::nullopt;
  const isl::schedule_node top = isl::manage(found).root().child(0);
  if (!top.isa<isl::schedule_node_band>()) return std::nullopt;

  const auto band = top.as<isl::schedule_node_band>();
  for (unsigned member = 0; member < band.n_member(); ++member) {
    Hyperplane plane;
    const isl::union_pw_multi_aff values = band.partial_schedule().at(static_cast<int>(member));
    for (size_t index = 0; index < statements.size(); ++index) {
      values.extract_pw_multi_aff(projections[index].space().range().add_unnamed_tuple(1))
          .foreach_piece([&](const isl::set&, const isl::multi_aff& value) {
            plane[statements[index].name] = to_index(value.at(0), kept[index]);
          });
    }
    if (plane.size() == statements.size() && plane.at(main.name).uses(inner)) return plane;
  }
  return std::nullopt;
}

}  // namespace tilewright::plan
