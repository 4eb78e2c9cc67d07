#include "poly/sets.h"

#include <algorithm>
#include <sstream>

#include "poly/memo.h"

namespace tilewright::poly {
namespace {

isl::multi_id tuple(const std::string& name, const Names& variables) {
  isl::id_list ids(context(), static_cast<int>(variables.size()));
  for (const std::string& variable : variables) ids = ids.add(identifier(variable));
  return isl::multi_id(
      isl::space::unit(context()).add_named_tuple(identifier(name), variables.size()), ids);
}

std::optional<int64_t> finite(const isl::val& value) {
  const bool fits = value.is_int() && value.abs().lt(INT64_MAX);
  return fits ? std::optional<int64_t>(value.num_si()) : std::nullopt;
}

double box_volume(const isl::set& tuples) {
  double volume = 1;
  for (int dimension = 0; dimension < static_cast<int>(tuples.tuple_dim()); ++dimension) {
    const isl::val span = tuples.dim_max_val(dimension).sub(tuples.dim_min_val(dimension));
    volume *= static_cast<double>(span.num_si() + 1);
  }
  return volume;
}

isl::set without_first(const isl::set& tuples) {
  return isl::manage(isl_set_project_out(tuples.copy(), isl_dim_set, 0, 1));
}

// Each further dimension that shapes the rest gets fewer samples, since their counts multiply.
double sampled_points(const isl::set& tuples, int64_t most) {
  if (tuples.is_empty()) return 0;
  if (tuples.tuple_dim() <= 1 || isl_set_is_box(tuples.get()) == isl_bool_true) {
    return box_volume(tuples);
  }
  const int64_t first = tuples.dim_min_val(0).num_si();
  const int64_t extent = tuples.dim_max_val(0).num_si() - first + 1;
  const auto slice = [&](int64_t offset) {
    isl::val at(context(), first + offset);
    return without_first(isl::manage(isl_set_fix_val(tuples.copy(), isl_dim_set, 0, at.release())));
  };
  const isl::set rest = without_first(tuples);
  if (rest.is_subset(slice(0)) && rest.is_subset(slice(extent - 1)))
    return static_cast<double>(extent) * sampled_points(rest, most);
  const int64_t samples = std::min(extent, most);
  double total = 0;
  for (int64_t sample = 0; sample < samples; ++sample) {
    total += sampled_points(slice((2 * sample + 1) * extent / (2 * samples)),
                            std::max<int64_t>(most / 2, 3));
  }
  return total * static_cast<double>(extent) / static_cast<double>(samples);
}

}  // namespace

isl::id identifier(const std::string& name) {
  return isl::manage(isl_id_alloc(context().get(), name.c_str(), nullptr));
}

isl::set always() {
  return Memo::answer([] { return isl::set::universe(isl::space::unit(context())); }, "always");
}

isl::set never() {
  return isl::set::empty(isl::space::unit(context()));
}

isl::pw_aff constant(int64_t value) {
  return always().pw_aff_on_domain(isl::val(context(), value));
}

isl::pw_aff variable(const std::string& name) {
  return always().param_pw_aff_on_domain(identifier(name));
}

isl::set both(const isl::set& first, const isl::set& second) {
  return Memo::answer([&] { return first.intersect(second); }, "both", first, second);
}

isl::set exists(isl::set condition, const Names& variables) {
  // To isl, one name in two contexts is two variables, so it would answer wrongly in silence.
  if (condition.ctx().get() != context().get())
    throw std::logic_error("an isl set is used outside its context");
  for (const std::string& name : variables) {
    condition = condition.project_out_param(identifier(name));
  }
  return condition;
}

isl::set renamed(const isl::set& condition, const std::string& from, const std::string& to) {
  const int position = isl_set_find_dim_by_name(condition.get(), isl_dim_param, from.c_str());
  if (position < 0) return condition;
  return isl::manage(
      isl_set_set_dim_id(condition.copy(), isl_dim_param, position, identifier(to).release()));
}

isl::set to_tuples(const isl::set& condition, const std::string& name, const Names& variables) {
  return condition.unbind_params(tuple(name, variables));
}

isl::set to_condition(const isl::set& tuples, const Names& variables) {
  return tuples.bind(isl::multi_id(tuples.space(), tuple("", variables).list()));
}

isl::map to_relation(const isl::set& tuples, const std::string& name, const Names& variables) {
  return tuples.unbind_params_insert_domain(tuple(name, variables));
}

Names variables_of(const isl::set& condition) {
  Names names;
  for (int index = 0; index < isl_set_dim(condition.get(), isl_dim_param); ++index) {
    names.emplace_back(isl_set_get_dim_name(condition.get(), isl_dim_param, index));
  }
  return names;
}

std::pair<std::optional<int64_t>, std::optional<int64_t>> extremes(const isl::set& condition,
                                                                   const std::string& name) {
  const isl::set values = to_tuples(condition, "value", {name}).project_out_all_params();
  return {finite(values.dim_min_val(0)), finite(values.dim_max_val(0))};
}

std::vector<int64_t> small_example(isl::set condition, const Names& variables) {
  std::vector<int64_t> example(variables.size());
  // The last ones are sizes, and bound the first.
  for (size_t index = variables.size(); index-- > 0;) {
    const isl::pw_aff value = variable(variables[index]);
    const isl::set positive = condition.intersect(value.ge_set(constant(1)));
    const bool prefers_zero = positive.is_empty();
    example[index] = prefers_zero ? extremes(condition, variables[index]).second.value_or(0)
                                  : extremes(positive, variables[index]).first.value_or(1);
    condition = condition.intersect(value.eq_set(constant(example[index])));
  }
  return example;
}

double estimate_points(const isl::set& tuples) {
  return sampled_points(tuples, 16);
}

std::string describe(const isl::set& condition) {
  std::ostringstream stream;
  stream << condition.coalesce();
  const std::string text = stream.str();
  const size_t begin = text.find(" : ", text.find('{')) + 3;
  const size_t end = text.rfind(" }");
  return begin < end ? text.substr(begin, end - begin) : "true";
}

}  // namespace tilewright::poly
