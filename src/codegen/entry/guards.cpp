#include "codegen/entry/guards.h"

#include "codegen/entry/data_tests.h"
#include "codegen/loops/caller.h"
#include "codegen/loops/isl_loops.h"
#include "codegen/tree/scalars.h"
#include "ir/analysis/contraction.h"
#include "ir/core/conditions.h"
#include "ir/core/intervals.h"
#include "support/error.h"

namespace tilewright::codegen {
namespace {

c::Stmt require_sizes(const Kernel& kernel, const char* test, const std::vector<Index>& values) {
  return give_up_if(c::unary("!", c::call(test, {Scalars{kernel}.index_list(values)})),
                    Status::BadSize);
}

// Only products can fuse otherwise in the original loops.
Index judged(const Kernel& kernel, const Index& index) {
  return !kernel.usual_sizes.empty() && has_products(kernel) ? index.substitute(kernel.usual_sizes)
                                                             : index;
}

// The factors of each product in `index`.
std::vector<std::vector<Index>> products_in(const Index& index) {
  std::vector<std::vector<Index>> products;
  for (const Index::Term& term : index.terms()) {
    for (const auto& factor : term.factors) {
      for (const Index& operand : factor->operands) append(products, products_in(operand));
    }
    if (term.factors.size() > 1)
      add_once(products, mapped(term.factors, [](const auto& factor) {
                 return Index(Index::Term{1, {factor}});
               }));
  }
  return products;
}

// Also declares the derived sizes, once their factors are known to be small enough.
c::Body overflow_tests(const Kernel& kernel) {
  const Names given = without(kernel.sizes, keys_of(kernel.derived_sizes));
  if (given.empty()) return {};
  c::Body body = {require_sizes(kernel, "tw_modest", mapped(given, Index::variable))};
  for (const std::string& size : without(kernel.sizes, given)) {
    const Index& product = kernel.derived_sizes.at(size);
    for (const std::vector<Index>& factors : products_in(product))
      body.push_back(require_sizes(kernel, "tw_modest_product", factors));
    body.push_back(c::declare_index(c::variable(size), Scalars{kernel}.index(product)));
  }
  for (const std::vector<Index>& factors : products_in(judged(kernel, kernel.pays))) {
    const auto is_of_sizes = [&](const Index& own) {
      return without(own.variables(), kernel.sizes).empty();
    };
    if (std::ranges::all_of(factors, is_of_sizes))
      body.push_back(require_sizes(kernel, "tw_modest_product", factors));
  }
  return body;
}

c::Body shape_tests(const Kernel& kernel) {
  c::Body body;
  std::vector<std::vector<Index>> products;
  for (const std::string& name : kernel.arguments) {
    const Tensor& tensor = kernel.tensors.at(name);
    if (!tensor.dimensions.empty()) add_once(products, tensor.shape());
    std::vector<Index> layout;
    for (const Tensor::Dimension& dimension : tensor.dimensions) {
      if (!dimension.stride) continue;
      add_once(products, {dimension.extent, *dimension.stride});
      append(layout, {dimension.extent, *dimension.stride});
    }
    if (!layout.empty() && writes_to(kernel.body, name))
      body.push_back(require_sizes(kernel, "tw_distinct", layout));
  }
  for (const std::vector<Index>& factors : products)
    body.insert(body.begin(), require_sizes(kernel, "tw_modest_product", factors));
  return body;
}

c::Body assumption_tests(const Kernel& kernel) {
  c::Body body;
  if (!poly::always().is_subset(kernel.assumptions)) {
    body.push_back(
        give_up_if(c::unary("!", test_for(kernel.assumptions, poly::always())), Status::BadSize));
  }
  for (const std::string& name : kernel.arguments) {
    const Tensor& tensor = kernel.tensors.at(name);
    if (!tensor.is_strided() || !writes_to(kernel.body, name)) continue;
    std::vector<Index> layout;
    for (size_t level = 0; level < tensor.dimensions.size(); ++level) {
      append(layout, {max(kernel.touched.at(name)[level].extent(), 1),
                      tensor.dimensions[level].stride.value_or(0)});
    }
    body.push_back(require_sizes(kernel, "tw_distinct", layout));
  }
  return body;
}

// The work and the condition by which a call is judged.
std::vector<Volume> judged_work(const Kernel& kernel) {
  return mapped(work_of(kernel.body), [&](const Volume& volume) {
    return mapped(volume, [&](const Index& extent) { return judged(kernel, extent); });
  });
}

Names sizes_of_work(const Kernel& kernel) {
  Names sizes;
  for (const Volume& volume : judged_work(kernel)) {
    for (const Index& extent : volume) {
      for (const std::string& size : extent.variables()) add_once(sizes, size);
    }
  }
  return sizes;
}

bool is_work_inlined(const Kernel& kernel) {
  const Names sizes = sizes_of_work(kernel);
  return without(sizes, keys_of(kernel.derived_sizes)) == sizes;
}

c::Stmt work_test(const Kernel& kernel) {
  return give_up_if(
      c::binary("<", Scalars{kernel}.work(judged_work(kernel)), c::number(kernel.least_work)),
      Status::LittleWork);
}

// What the sizes alone can tell of a condition.
Index at_best_density(const Index& margin) {
  return margin.uses(kDensity)
             ? max(margin.substitute({{kDensity, 0}}), margin.substitute({{kDensity, 100}}))
             : margin;
}

constexpr int64_t kLargestLimit = 4096;

// True where the original loops run if all `sizes` lie between zero and `most`. An extent may
// shrink as a size grows, as `last - first` does.
bool is_too_small(const Kernel& kernel, const Names& sizes, int64_t most) {
  std::map<std::string, Range> ranges;
  for (const std::string& size : sizes) ranges[size] = {0, most + 1};
  const auto greatest = [&](const Index& value) -> int64_t {
    try {
      return (values_of(value, ranges).end - 1).constant().value_or(INT32_MAX);
    } catch (const Refusal&) {
      return INT32_MAX;
    }
  };
  double work = 0;
  for (const Volume& volume : judged_work(kernel)) {
    double points = 1;
    for (const Index& extent : volume)
      points *= static_cast<double>(std::max<int64_t>(greatest(extent), 0));
    work += points;
  }
  return work < static_cast<double>(kernel.least_work) ||
         greatest(at_best_density(judged(kernel, kernel.pays))) < 0;
}

}  // namespace

c::Stmt give_up_if(const c::Expr& condition, Status status) {
  return c::if_then(condition, {c::leave_with(c::number(static_cast<int>(status)))});
}

c::Body size_guards(Unit& unit, const Machine& machine) {
  const Kernel& kernel = unit.kernel();
  const Scalars scalars{kernel};
  c::Body body = overflow_tests(kernel);
  const Scalars at_run_time{kernel,
                            {},
                            {{kThreads, c::cast("tw_index", c::call("tw_max_threads", {}))},
                             {kDensity, unit.variable("density")}}};
  const auto require = [&](bool reads_data) {
    for (const auto& [whole, status] : {std::pair(kernel.applies, Status::WrongCpu),
                                        {judged(kernel, kernel.pays), Status::NoGain}}) {
      const Index margin = reads_data ? whole : at_best_density(whole);
      if (margin.constant().value_or(-1) < 0 && (!reads_data || margin.uses(kDensity)))
        body.push_back(give_up_if(c::unary("!", at_run_time.value(test_of(margin))), status));
    }
  };
  // What this variant requires is nothing to a call that is meant for another.
  require(false);
  if (kernel.least_work > 0 && !is_work_inlined(kernel)) body.push_back(work_test(kernel));
  // The original loops might fuse otherwise, and the bits must not depend on the threads.
  if (kernel.least_threads > 1 && !has_products(kernel)) {
    body.push_back(
        give_up_if(c::binary("<", c::call("tw_max_threads", {}), c::number(kernel.least_threads)),
                   Status::FewThreads));
  }
  // Only the original loops trap just where the source does.
  if (!kernel.is_function && computes_floats(kernel))
    body.push_back(give_up_if(c::call("tw_has_traps", {}), Status::Traps));
  for (const Requirement& requirement : kernel.requirements) {
    const Index least = 0 - requirement.value.offset();
    const auto is_stricter = [&](const Requirement& other) {
      return (requirement.value - other.value).constant().value_or(0) > 0;
    };
    if (std::ranges::any_of(kernel.requirements, is_stricter)) continue;
    body.push_back(
        give_up_if(c::binary("<", scalars.index(requirement.value + least), scalars.index(least)),
                   Status::BadSize));
  }
  if (kernel.is_function) {
    append(body, shape_tests(kernel));
  } else {
    append(body, assumption_tests(kernel));
  }
  if (machine.is_x86())
    body.push_back(give_up_if(c::unary("!", c::call("tw_cpu_fits", {})), Status::WrongCpu));
  if (kernel.applies.uses(kDensity) || kernel.pays.uses(kDensity))
    append(body, sample_density(unit));
  require(true);
  append(body, table_tests(kernel));
  append(body, witness_tests(unit));
  return body;
}

c::Body inlined_guards(const Kernel& kernel) {
  if (kernel.least_work <= 0 || !is_work_inlined(kernel)) return {};
  const Names sizes = sizes_of_work(kernel);
  c::Body body = {work_test(kernel)};
  if (sizes.empty()) return body;
  body.insert(body.begin(), require_sizes(kernel, "tw_modest", mapped(sizes, Index::variable)));
  // One comparison turns a tiny call away.
  int64_t limit = 1;
  while (limit < kLargestLimit && is_too_small(kernel, sizes, (2 * limit) - 1)) limit *= 2;
  c::Expr bits = c::variable(sizes.front());
  for (const std::string& size : without(sizes, {sizes.front()}))
    bits = c::binary("|", bits, c::variable(size));
  if (limit > 1)
    body.insert(body.begin(),
                give_up_if(c::binary("<", c::cast("unsigned long long", bits), c::number(limit)),
                           Status::LittleWork));
  return body;
}

}  // namespace tilewright::codegen
