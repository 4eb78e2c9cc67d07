#include "ir/kernel/sizes.h"

#include "support/error.h"

namespace tilewright {
namespace {

// Unlike Index::substitute it allocates nothing, since each call of a loaded kernel comes here.
std::optional<int64_t> value_of(const Index& index, const Sizes& sizes) {
  int64_t sum = index.offset();
  bool overflows = false;
  for (const Index::Term& term : index.terms()) {
    int64_t product = term.coefficient;
    for (const auto& factor : term.factors) {
      std::optional<int64_t> own;
      if (factor->kind != Index::Kind::Variable) {
        const auto left = value_of(factor->operands[0], sizes);
        const auto right = value_of(factor->operands[1], sizes);
        if (left && right) own = Index::apply(factor->kind, *left, *right).offset();
      } else if (const auto known = sizes.find(factor->text); known != sizes.end()) {
        own = known->second;
      }
      if (!own) return std::nullopt;
      overflows = __builtin_mul_overflow(product, *own, &product) || overflows;
    }
    overflows = __builtin_add_overflow(sum, product, &sum) || overflows;
  }
  if (overflows) fail("an index expression does not fit in 64 bits");
  return sum;
}

const std::string* name_of(const Index& index) {
  if (index.offset() != 0 || index.terms().size() != 1) return nullptr;
  const auto& [coefficient, factors] = index.terms().front();
  const bool is_name =
      coefficient == 1 && factors.size() == 1 && factors[0]->kind == Index::Kind::Variable;
  return is_name ? &factors[0]->text : nullptr;
}

// Finds the least value of the one unknown that makes the expression large enough.
bool solve(const SizeEquation& equation, Sizes& sizes) {
  if (value_of(*equation.expression, sizes)) return false;
  const Names unknowns = filtered(equation.expression->variables(),
                                  [&](const std::string& own) { return !sizes.contains(own); });
  if (unknowns.size() != 1) return false;
  int64_t& unknown = sizes[unknowns.front()];
  const auto at = [&](int64_t value) {
    unknown = value;
    return evaluate(*equation.expression, sizes);
  };
  int64_t high = 1;
  while (at(high) < equation.value && high < kLargestSize) high *= 2;
  int64_t low = 0;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (at(middle) < equation.value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  // An extent such as `(n + 7) / 8` leaves its size open.
  const int64_t next = at(low + 1);
  if (next != at(low)) return true;
  sizes.erase(unknowns.front());
  return false;
}

}  // namespace

int64_t evaluate(const Index& index, const Sizes& sizes) {
  const std::optional<int64_t> value = value_of(index, sizes);
  return value ? *value : index.substitute({sizes.begin(), sizes.end()}).offset();
}

void derive_sizes(const Kernel& kernel, Sizes& sizes) {
  for (const std::string& size : kernel.sizes) {
    const auto derived = kernel.derived_sizes.find(size);
    if (derived == kernel.derived_sizes.end()) continue;
    if (const auto value = derived->second.substitute({sizes.begin(), sizes.end()}).constant())
      sizes[size] = *value;
  }
}

void choose_strides(const Kernel& kernel, Sizes& sizes, const Names& fixed, int64_t padding) {
  for (const std::string& name : kernel.arguments) {
    const std::vector<Tensor::Dimension>& dimensions = kernel.tensors.at(name).dimensions;
    int64_t reach = 1;
    for (auto dimension = dimensions.rbegin(); dimension != dimensions.rend(); ++dimension) {
      if (!dimension->stride) continue;
      const Index& stride = *dimension->stride;
      for (const std::string& size : without(stride.variables(), fixed)) {
        sizes[size] = std::max(sizes[size], reach + padding);
      }
      derive_sizes(kernel, sizes);
      reach = std::max(reach, evaluate(stride * dimension->extent, sizes));
    }
  }
}

const Requirement* failed_requirement(const Kernel& kernel, const Sizes& sizes) {
  const auto failed = std::ranges::find_if(
      kernel.requirements, [&](const Requirement& own) { return evaluate(own.value, sizes) < 0; });
  return failed == kernel.requirements.end() ? nullptr : &*failed;
}

void require_met(const Requirement& requirement, const Sizes& sizes) {
  if (evaluate(requirement.value, sizes) >= 0) return;
  const Names values = mapped(requirement.value.variables(), [&](const std::string& size) {
    return fmt::format("{} = {}", size, sizes.at(size));
  });
  fail("with {}, {}", joined(values), requirement.message);
}

Names stride_sizes(const Kernel& kernel) {
  Names strides;
  Names extents;
  for (const std::string& name : kernel.arguments) {
    for (const Tensor::Dimension& dimension : kernel.tensors.at(name).dimensions) {
      append(strides, dimension.stride.value_or(0).substitute(kernel.derived_sizes).variables());
      append(extents, dimension.extent.substitute(kernel.derived_sizes).variables());
    }
  }
  return without(strides, extents);
}

// Bare names go first, so that a mismatch is blamed on the other expression.
void solve_sizes(const std::vector<SizeEquation>& equations, Sizes& sizes) {
  for (const auto& [expression, value] : equations) {
    if (const std::string* name = name_of(*expression)) sizes.try_emplace(*name, value);
  }
  while (
      std::ranges::any_of(equations, [&](const SizeEquation& own) { return solve(own, sizes); })) {
  }
}

}  // namespace tilewright
