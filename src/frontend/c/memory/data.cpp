#include "frontend/c/memory/data.h"

#include "ir/analysis/errors.h"
#include "ir/core/conditions.h"
#include "ir/core/irregular.h"
#include "ir/core/math_functions.h"
#include "ir/core/ranges.h"

namespace tilewright::clang_c {
namespace {

constexpr std::string_view kUnknown = "#data";
// Each choice doubles the loads of a read.
constexpr size_t kMostChoices = 3;
constexpr int64_t kMostBins = 65536;

bool is_unknown(const std::string& name) {
  return name.starts_with(kUnknown);
}

bool has_unknown(const Index& index) {
  return std::ranges::any_of(index.variables(), is_unknown);
}

Address substituted(Address place, const IndexValues& values) {
  for (Index& subscript : place.subscripts) subscript = subscript.substitute(values);
  place.member = place.member.substitute(values);
  return place;
}

Expr without_casts(const Expr& value) {
  return value->kind == ExprKind::Cast && fits(range_of(value->operands[0]), value->type)
             ? without_casts(value->operands[0])
             : value;
}

}  // namespace

bool DataSubscripts::is_data(const Expr& value) const {
  return !expr::loads(value).empty() ||
         std::ranges::any_of(lifting_.reach.open_loops,
                             [&](const std::string& loop) { return expr::uses(value, loop); });
}

bool DataSubscripts::is_data(const Address& place) const {
  const auto is_open = [&](const Index& own) { return moves(own, lifting_.reach.open_loops); };
  return !unknowns_in(place).empty() || is_open(place.member) ||
         std::ranges::any_of(place.subscripts, is_open);
}

// Where no data is involved, what keeps a subscript from being affine says more.
void DataSubscripts::require_data(const Address& place, clang::SourceLocation at) const {
  for (const std::string& name : unknowns_in(place)) {
    if (const auto& obstacle = unknowns_.at(name).obstacle)
      throw obstacle->placed(lifting_.syntax.locate(at));
  }
}

void DataSubscripts::require_affine_store(const Address& place, clang::SourceLocation at) const {
  if (!is_data(place)) return;
  require_data(place, at);
  lifting_.syntax.decline(
      at, "{} the element of '{}' that is stored, so those stores stay in order",
      unknowns_in(place).empty() ? "a loop whose end is not affine picks" : "data picks",
      place.base.text);
}

void DataSubscripts::require_fixed_source(const Address& from, const Address& to,
                                          clang::SourceLocation at) const {
  for (const std::string& name : unknowns_in(from)) {
    for (const Access& read : expr::loads(unknowns_.at(name).value)) {
      const Path* path = tensors_.path_of(read.tensor);
      if (path != nullptr && path->root == to.base.root &&
          path->text.find(to.base.text) != std::string::npos)
        lifting_.syntax.decline(
            at, "this copy overwrites what picks its source; put that subscript in a variable");
    }
  }
}

Names DataSubscripts::unknowns_in(const Address& place) const {
  Names used = place.member.variables();
  for (const Index& subscript : place.subscripts) append(used, subscript.variables());
  return filtered(keys_of(unknowns_), [&](const std::string& own) { return contains(used, own); });
}

bool DataSubscripts::is_steady(const Expr& value, bool allows_flags) {
  std::vector<Path::Key> arrays;
  for (const Expr& node : expr::nodes(value)) {
    if (node->kind == ExprKind::Call && (sets_errno(node) || !is_exact_function(node->name)))
      return false;
    if (node->kind != ExprKind::Load ||
        (allows_flags && contains(lifting_.flags, node->access.tensor)))
      continue;
    const Path* path = tensors_.path_of(node->access.tensor);
    if (path == nullptr || variables_.is_inner(path->root) || variables_.is_written(*path))
      return false;
    arrays.push_back(path->key());
  }
  lifting_.read_ahead.insert(arrays.begin(), arrays.end());
  return true;
}

bool DataSubscripts::is_steady(const Address& place) {
  return std::ranges::all_of(unknowns_in(place), [&](const std::string& own) {
    return is_steady(unknowns_.at(own).value);
  });
}

void DataSubscripts::follow_variable(Declaration variable) {
  Lessons& lessons = lifting_.lessons;
  if (lifting_.reach.is_probe || !variable->getType()->isArithmeticType() ||
      !variables_.varies(variable) || !lessons.steering.insert(variable).second)
    return;
  lessons.untracked.erase(variable);
  throw StartOver{};
}

void DataSubscripts::follow_variables(const Expr& value) {
  for (const Access& read : expr::loads(value)) {
    const Path* path = read.subscripts.empty() ? tensors_.path_of(read.tensor) : nullptr;
    if (path == nullptr || variables_.is_shared(path->root)) continue;
    if (path->is_variable ||
        (path->root->getType()->isAnyComplexType() && variables_.is_inner(path->root)))
      follow_variable(path->root);
  }
}

Index DataSubscripts::unknown(const Expr& value, const Error& obstacle) {
  follow_variables(value);
  Unknown own{expr::cast(kIndexType, value)};
  if (!is_data(value)) own.obstacle = obstacle;
  if (value->kind == ExprKind::Select && is_data(value->operands[0]) &&
      is_steady(value->operands[0])) {
    const std::array arms = {subscript(value->operands[1]), subscript(value->operands[2])};
    const auto is_affine_choice = [&](const std::string& name) {
      return !is_unknown(name) || unknowns_.at(name).arms;
    };
    if (std::ranges::all_of(arms, [&](const Index& arm) {
          return std::ranges::all_of(arm.variables(), is_affine_choice);
        }))
      own.arms = arms;
  }
  // The arms are simplified for the domain in which they stand.
  for (const auto& [name, other] : unknowns_) {
    if (expr::same(other.value, own.value) && other.arms == own.arms) return Index::variable(name);
  }
  const std::string name = fmt::format("{}{}", kUnknown, unknowns_.size());
  unknowns_[name] = own;
  return Index::variable(name);
}

Index DataSubscripts::subscript(const Expr& value, bool is_modular) {
  if (const auto wide = exact_.find(value); wide != exact_.end()) return subscript(wide->second);
  Index affine;
  const auto obstacle = indices_.attempt(
      [&] { affine = is_modular ? indices_.congruent(value) : indices_.subscript(value); });
  if (!obstacle) return affine;
  // Outside any loop of the region, what is around that place may not be one.
  if (lifting_.reach.loops.empty() || lifting_.reach.is_probe) throw Error(*obstacle);

  const Type type = value->type;
  const bool is_exact = is_modular || type.bits == 64 || !indices_.wraps(type);
  const auto operand = [&](size_t side) { return subscript(value->operands[side], is_modular); };
  if (value->kind == ExprKind::IndexValue) return value->index;
  if (value->kind == ExprKind::Binary && is_exact) {
    if (value->name == "+") return operand(0) + operand(1);
    if (value->name == "-") return operand(0) - operand(1);
    if (value->name == "*") return operand(0) * operand(1);
  }
  if (value->kind == ExprKind::Cast && !value->operands[0]->type.is_float()) {
    const Type from = value->operands[0]->type;
    if (is_modular && from.bits >= type.bits) return operand(0);
    if (type.bits == 64 || fits(range_of(from), type)) return subscript(value->operands[0]);
  }
  return unknown(value, *obstacle);
}

Expr DataSubscripts::value_of(const Index& index) const {
  Index rest = index.offset();
  Expr sum;
  for (const Index::Term& term : index.terms()) {
    Index::Term known{term.coefficient, {}};
    Expr product;
    for (const auto& factor : term.factors) {
      if (is_unknown(factor->text)) {
        const Expr& own = unknowns_.at(factor->text).value;
        product = product ? expr::binary("*", product, own) : own;
      } else {
        known.factors.push_back(factor);
      }
    }
    if (!product) {
      rest = rest + Index(term);
      continue;
    }
    const Index scale = known.factors.empty() ? Index(known.coefficient) : Index(known);
    if (scale != 1)
      product = expr::binary("*", product,
                             scale.constant() ? expr::integer(kIndexType, scale.offset())
                                              : expr::index_value(kIndexType, scale));
    sum = sum ? expr::binary("+", sum, product) : product;
  }
  if (!sum) return expr::index_value(kIndexType, rest);
  return rest == 0 ? sum : expr::binary("+", sum, expr::index_value(kIndexType, rest));
}

std::optional<DataSubscripts::Choice> DataSubscripts::choice_in(const Address& place) const {
  const Names names = unknowns_in(place);
  const auto is_choice = [&](const std::string& own) { return unknowns_.at(own).arms.has_value(); };
  if (names.empty() || names.size() > kMostChoices || !std::ranges::all_of(names, is_choice))
    return std::nullopt;
  const Unknown& first = unknowns_.at(names.front());
  const Expr choice = first.value->kind == ExprKind::Cast ? first.value->operands[0] : first.value;
  const std::array<Index, 2> arms = first.arms.value_or(std::array<Index, 2>{});
  return Choice{choice->operands[0],
                {substituted(place, {{names.front(), arms[0]}}),
                 substituted(place, {{names.front(), arms[1]}})}};
}

Expr DataSubscripts::gather(const Address& place, clang::QualType type, clang::SourceLocation at) {
  const Syntax& syntax = lifting_.syntax;
  const Path& base = place.base;
  if (place.table_levels != 0)
    syntax.decline(at,
                   "data picks a row or an element of the table '{}'; keep its rows in one block, "
                   "as in 'a[i * n + j]'",
                   base.text);
  if (variables_.is_inner(base.root) || variables_.is_written(base)) {
    require_data(place, at);
    syntax.decline(at,
                   "data picks the element of '{}' that is read, and the loops change that array; "
                   "read from another array than they write",
                   base.text);
  }
  lifting_.read_ahead.insert(base.key());
  // From now on, a test on steady data keeps its condition, which an inspection can follow.
  if (!std::exchange(lifting_.lessons.has_gathers, true)) throw StartOver{};

  const Access element = tensors_.element(place, type, at);
  const Tensor& tensor = lifting_.kernel().tensors.at(element.tensor);
  const Index offset = tensor.offset_of(element.subscripts);
  IndexValues zeros;
  for (const std::string& name : unknowns_in(place)) zeros[name] = 0;
  const Index rest = offset.substitute(zeros);
  return Gather{expr::load(tensor.type, tensors_.any_element(element.tensor)),
                value_of(offset - rest), rest, lifting_.reach.guard}
      .value();
}

DataSubscripts::Bins DataSubscripts::bins_of(const Address& place, clang::SourceLocation at) {
  const Names names = unknowns_in(place);
  std::optional<Range> range;
  Expr picked;
  if (names.size() == 1 && place.table_levels == 0 && !variables_.is_inner(place.base.root)) {
    picked = unknowns_.at(names.front()).value;
    const Expr bare = without_casts(picked);
    const ValueRange values = range_of(bare);
    if (values.most - values.least < kMostBins)
      range = Range{static_cast<int64_t>(values.least), static_cast<int64_t>(values.most) + 1};
    const auto* array = lifting_.syntax.context.getAsConstantArrayType(place.base.type);
    if (array != nullptr && !place.base.is_indirect &&
        place.subscripts == std::vector{Index::variable(names.front())} &&
        array->getSize().getSExtValue() <= kMostBins) {
      const Range whole{0, array->getSize().getSExtValue()};
      lifting_.static_assertions.assert_rows(place.base.text, whole.end.offset());
      range = range ? intersection(*range, whole) : whole;
    }
  }
  if (!range) {
    lifting_.syntax.decline(at,
                            "data picks the element of '{}' that is changed, among more than {} or "
                            "an unknown number, so those stores stay in order",
                            place.base.text, kMostBins);
  }
  const std::string loop = lifting_.kernel().names.fresh("bin");
  const Address bin = substituted(place, {{names.front(), Index::variable(loop)}});
  if (is_data(bin))
    lifting_.syntax.decline(
        at, "data picks the element of '{}' that is changed, so those stores stay in order",
        place.base.text);
  return {loop, *range, picked, bin};
}

void require_no_unknowns(const std::vector<Statement>& statements) {
  for (const Statement& statement : statements) {
    const auto keeps_one = [](const Expr& node) {
      return has_unknown(node->index) || std::ranges::any_of(node->access.subscripts, has_unknown);
    };
    if (std::ranges::any_of(statement.target.subscripts, has_unknown) ||
        std::ranges::any_of(expr::nodes(statement.value), keeps_one))
      fail_at(statement.location, "data picks an address here that is no element of one array");
  }
}

}  // namespace tilewright::clang_c
