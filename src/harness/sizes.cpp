#include "harness/sizes.h"

#include "interpreter/arithmetic.h"

namespace tilewright::harness {
namespace {

isl::set with_value(const isl::set& condition, const std::string& size, int64_t value) {
  return condition.intersect(equal(Index::variable(size), value));
}

// Those of the sizes at which subscripts stay in their rows.
isl::set within_rows(const Kernel& kernel, const std::vector<Statement>& statements,
                     isl::set sizes) {
  for (const Statement& statement : statements) {
    for (const Access& access : statement.accesses()) {
      const isl::set in_rows =
          sizes.subtract(poly::exists(leaves_row(kernel, statement, access), statement.loops));
      // Rows that overlap on purpose, as in a sliding window, are only ever read.
      if (!in_rows.is_disjoint(statement.domain)) sizes = in_rows.coalesce();
    }
  }
  return sizes;
}

bool is_flat_stride(const Subject& subject, const std::string& size) {
  return !subject.kernel.is_function && !subject.fixed_sizes.contains(size) &&
         std::ranges::none_of(subject.surroundings.variables,
                              [&](const auto& own) { return contains(own.extents, size); });
}

bool lengthens_loops(const Kernel& kernel, const std::string& size) {
  const auto total_length = [&](int64_t value) {
    Sizes sizes;
    for (const std::string& other : kernel.sizes) sizes[other] = other == size ? value : 64;
    derive_sizes(kernel, sizes);
    int64_t total = 0;
    for (const std::string& name : kernel.is_function ? kernel.arguments : Names{}) {
      for (const Index& extent : kernel.tensors.at(name).shape()) total += evaluate(extent, sizes);
    }
    for (const Volume& volume : work_of(kernel.body)) {
      for (const Index& extent : volume) total += evaluate(extent, sizes);
    }
    return total;
  };
  return total_length(128) > total_length(32);
}

// Nothing where an input is not known yet, or where C gives the expression no value.
std::optional<Number> computed(const Expr& formula, const Sizes& sizes) {
  for (const Expr& node : expr::nodes(formula)) {
    const bool is_shift = node->name == "<<" || node->name == ">>";
    if (!is_shift && !expr::may_trap(node)) continue;
    const auto right = computed(node->operands[1], sizes);
    if (!right || (is_shift ? right->integer < 0 || right->integer > 16 : right->integer == 0))
      return std::nullopt;
  }
  const auto index_of = [&](const Expr& leaf) {
    const Index index = leaf->kind == ExprKind::Scalar ? Index::variable(leaf->name) : leaf->index;
    return index.substitute({sizes.begin(), sizes.end()});
  };
  if (!std::ranges::all_of(expr::nodes(formula),
                           [&](const Expr& node) { return index_of(node).constant().has_value(); }))
    return std::nullopt;
  return value_of(formula, [&](const Expr& leaf) {
    return converted(leaf->type, {kIndexType, 0, index_of(leaf).offset()});
  });
}

// Of the ways to meet a requirement, the later ones are that some loop is empty.
Index first_choice(const Index& value) {
  if (value.terms().size() != 1 || value.terms().front().coefficient != 1) return value;
  const auto& factors = value.terms().front().factors;
  const bool is_choice = factors.size() == 1 && factors.front()->kind == Index::Kind::Max;
  return is_choice ? first_choice(factors.front()->operands.front()) + value.offset() : value;
}

// The largest valid value from zero to `wanted`, or else the valid one that is nearest.
int64_t nearest(const isl::set& valid, const std::string& size, int64_t wanted) {
  const Index value = Index::variable(size);
  const isl::set below = valid.intersect(inside(value, {0, wanted + 1}));
  if (!below.is_empty()) return poly::extremes(below, size).second.value_or(wanted);
  const isl::set above = valid.intersect(less(wanted, value));
  if (!above.is_empty()) return poly::extremes(above, size).first.value_or(wanted);
  return poly::extremes(valid, size).second.value_or(wanted);
}

isl::set meeting_requirements(const Kernel& function, isl::set valid) {
  for (const Requirement& requirement : function.requirements) {
    if (is_affine(requirement.value)) valid = valid.intersect(at_most(0, requirement.value));
  }
  return valid;
}

}  // namespace

SizeChooser::SizeChooser(const Subject& subject, const Sizes& forced)
    : subject_(subject),
      kernel_(subject.kernel),
      forced_(keys_of(forced)),
      statements_(statements_in(kernel_.body)),
      valid_(kernel_.assumptions) {
  if (!subject.surroundings.obstacle.empty())
    fail_at(subject.location, "no data can be generated for the region '{}': {}", kernel_.name,
            subject.surroundings.obstacle);
  for (const auto& [size, value] : subject.surroundings.computed) {
    for (const Expr& node : expr::nodes(value))
      append(sources_,
             node->kind == ExprKind::Scalar ? Names{node->name} : node->index.variables());
  }
  for (const std::string& name : kernel_.arguments) {
    const Tensor& tensor = kernel_.tensors.at(name);
    boxes_[name] = argument_box(kernel_, name);
    for (const Tensor::Dimension& dimension : tensor.dimensions) {
      append(extents_,
             (kernel_.is_function ? dimension.stride.value_or(0) : dimension.extent).variables());
    }
  }
  for (const auto& [size, value] : subject.fixed_sizes) {
    if (contains(kernel_.sizes, size)) valid_ = with_value(valid_, size, value);
  }
  // A stride that is set may make rows overlap, as those of a sliding window do.
  for (const auto& [size, value] : forced) {
    if (contains(extents_, size) && is_flat_stride(subject, size))
      valid_ = with_value(valid_, size, value);
  }
  valid_ = kernel_.is_function ? meeting_requirements(kernel_, valid_)
                               : within_rows(kernel_, statements_, valid_);
  for (const std::string& size : kernel_.sizes) {
    if (kernel_.derived_sizes.contains(size) || subject.fixed_sizes.contains(size) ||
        subject.surroundings.computed.contains(size))
      continue;
    const bool is_free = !forced.contains(size) && !contains(switches(), size) &&
                         (contains(sources_, size) || lengthens_loops(kernel_, size));
    if (is_free) free_.push_back(size);
    if (is_free || forced.contains(size) || !contains(extents_, size)) shown_.push_back(size);
  }
  for (const auto& [size, value] : forced) force(size, value);
}

void SizeChooser::force(const std::string& size, int64_t value) {
  if (subject_.fixed_sizes.contains(size)) {
    fail_at(subject_.location, "the optimized code is for {}={}, and not for {}", size,
            subject_.fixed_sizes.at(size), value);
  }
  if (!contains(shown_, size)) {
    fail_at(subject_.location, "'{}' is no size of this region, which has {}", size,
            shown_.empty() ? "none" : joined(shown_));
  }
  valid_ = with_value(valid_, size, value);
  if (valid_.is_empty()) {
    fail_at(subject_.location, "with {}={}, a subscript leaves its array or a size is out of range",
            size, value);
  }
}

// What isl cannot express, such as divisibility by a size, is met by trying larger sizes.
Sizes SizeChooser::near(Sizes wanted, int64_t padding) const {
  constexpr int kMaxTries = 300;
  for (int tries = 0;; ++tries) {
    Sizes sizes = computable(wanted, padding);
    const Requirement* failed = failed_requirement(kernel_, sizes);
    if (failed == nullptr) return sizes;
    const Index value = first_choice(failed->value);
    const Names involved = value.substitute(kernel_.derived_sizes).variables();
    const auto gain = [&](const std::string& size, int64_t step) {
      Sizes other = sizes;
      other[size] += step;
      derive_sizes(kernel_, other);
      return evaluate(value, other) - evaluate(value, sizes);
    };
    const Names candidates =
        filtered(free_, [&](const std::string& size) { return contains(involved, size); });
    auto growing = std::ranges::find_if(candidates,
                                        [&](const std::string& size) { return gain(size, 1) > 0; });
    if (growing == candidates.end()) {
      growing = std::ranges::find_if(candidates, [&](const std::string& size) {
        return value.terms().size() == 1 || gain(size, 1) == 0;
      });
    }
    if (growing == candidates.end() || tries == kMaxTries)
      fail("at {}, {}", describe(sizes), failed->message);
    // A size that the value grows in step with gets there at once.
    const int64_t slope = gain(*growing, 1);
    const int64_t steps = slope > 0 ? (slope - 1 - evaluate(value, sizes)) / slope : 1;
    wanted[*growing] = std::max(wanted[*growing], sizes[*growing]) +
                       (gain(*growing, steps) == slope * steps ? steps : 1);
  }
}

bool SizeChooser::is_valid(const Sizes& sizes) const {
  isl::set valid = valid_;
  for (const auto& [size, value] : sizes) valid = with_value(valid, size, value);
  return !valid.is_empty() && without(kernel_.sizes, keys_of(sizes)).empty();
}

// Small inputs may do where the wanted ones give a computed size no valid value.
Sizes SizeChooser::computable(Sizes wanted, int64_t padding) const {
  constexpr int64_t kMostTries = 16;
  for (int64_t tries = 1; tries <= kMostTries; ++tries) {
    Sizes sizes = nearest_valid(wanted, padding);
    if (subject_.surroundings.computed.empty() || is_valid(sizes)) return sizes;
    for (const std::string& size : tries > kMostTries / 2 ? free_ : sources_)
      wanted[size] = 1 + ((tries + wanted[size]) % (kMostTries / 2));
  }
  fail_at(subject_.location,
          "no data can be generated for the region '{}': no values of {} were found that keep its "
          "subscripts in range; give some with --set",
          kernel_.name, joined(shown_));
}

Sizes SizeChooser::nearest_valid(const Sizes& wanted, int64_t padding) const {
  Sizes sizes;
  isl::set valid = valid_;
  const auto fix = [&](const std::string& size, int64_t value) {
    sizes[size] = value;
    const isl::set narrower = with_value(valid, size, value);
    if (!narrower.is_empty()) valid = narrower;
  };
  const std::map<std::string, Expr>& formulas = subject_.surroundings.computed;
  const auto follow = [&] {
    for (const auto& [size, formula] : formulas) {
      if (const auto value = computed(formula, sizes)) fix(size, value->integer);
    }
    derive_sizes(kernel_, sizes);
    for (const std::string& derived : keys_of(kernel_.derived_sizes)) {
      if (sizes.contains(derived)) fix(derived, sizes.at(derived));
    }
  };
  follow();
  Names order = without(kernel_.sizes, free_);
  std::ranges::stable_partition(order,
                                [&](const std::string& size) { return !contains(extents_, size); });
  order.insert(order.begin(), free_.begin(), free_.end());
  for (const std::string& size : order) {
    if (kernel_.derived_sizes.contains(size) || formulas.contains(size)) continue;
    const int64_t least =
        nearest(valid, size, wanted.contains(size) ? wanted.at(size) : 1 + padding);
    const bool is_pitch = contains(extents_, size) && !contains(free_, size);
    fix(size, is_pitch ? nearest(valid, size, std::max<int64_t>(least, 1) + padding) : least);
    follow();
  }
  Names fixed = forced_;
  append(fixed, free_);
  append(fixed, keys_of(formulas));
  choose_strides(kernel_, sizes, fixed, padding);
  return sizes;
}

Sizes SizeChooser::near(int64_t wanted) const {
  Sizes all;
  for (const std::string& size : free_) all[size] = wanted;
  return near(all);
}

Sizes SizeChooser::large() const {
  constexpr double kWork = 5e8;
  constexpr double kBytes = 128e6;
  int64_t value = 7;
  for (int64_t next = value; next < INT32_MAX / 4; next = (next + (next / 8) + 2) | 1) {
    const Sizes sizes = near(next);
    if (work(sizes) > kWork || bytes(sizes) > kBytes) break;
    value = next;
  }
  return near(value);
}

Names SizeChooser::switches() const {
  Names names;
  for (const clang_c::Binding& binding : subject_.surroundings.bindings) {
    if (binding.kind == clang_c::Binding::Kind::Presence && !binding.name.empty())
      add_once(names, binding.name);
  }
  return names;
}

Sizes SizeChooser::shown(const Sizes& sizes) const {
  Sizes part;
  for (const std::string& size : shown_) part[size] = sizes.at(size);
  return part;
}

std::string SizeChooser::describe(const Sizes& sizes) const {
  if (shown_.empty()) return "its constant sizes";
  return joined(
      mapped(shown_,
             [&](const std::string& size) { return fmt::format("{}={}", size, sizes.at(size)); }),
      " ");
}

}  // namespace tilewright::harness
