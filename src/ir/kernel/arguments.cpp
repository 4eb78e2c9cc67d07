#include "ir/kernel/arguments.h"

#include <charconv>

#include "ir/kernel/kernel.h"
#include "support/error.h"
#include "support/names.h"

namespace tilewright {
namespace {

int64_t read_number(const Term& term) {
  int64_t value = 0;
  const auto [end, error] =
      std::from_chars(term.text.data(), term.text.data() + term.text.size(), value);
  if (error != std::errc() || value > kLargestSize) {
    fail_at(term.location, "a size can be at most {}", kLargestSize);
  }
  return value;
}

// Sizes are derived before require_divisors() has its say, and must not fault meanwhile.
Index positive(const Index& value, const Term& term, const std::string& what) {
  if (value.constant().value_or(1) < 1) fail_at(term.location, "{} must be at least 1", what);
  return max(value, 1);
}

// True for a product of values such as max(n, 1), which is what the planner divides by.
bool is_positive(const Index& value) {
  const auto is_clamped = [](const Index& own) { return max(own, 1) == own; };
  return is_clamped(value) ||
         (value.offset() == 0 && value.terms().size() == 1 && value.terms()[0].coefficient > 0 &&
          std::ranges::all_of(value.terms()[0].factors, [&](const auto& factor) {
            return is_clamped(Index(Index::Term{1, {factor}}));
          }));
}

Index read_operation(const Term& term, const IndexValues& sizes) {
  const Index left = read_index(term.parts[0], sizes);
  if (term.parts.size() == 1) return left * -1;
  const Index right = read_index(term.parts[1], sizes);
  if (term.text == "+") return left + right;
  if (term.text == "-") return left - right;
  if (term.text == "*") return left * right;
  if (term.text == "min") return min(left, right);
  if (term.text == "max") return max(left, right);
  const Index divisor = positive(right, term.parts[1], "a divisor");
  if (term.text == "ceildiv") return ceil_div(left, divisor);
  return term.text == "/" ? floor_div(left, divisor) : mod(left, divisor);
}

}  // namespace

Arguments::Arguments(const Term& call) : call_(call), used_(call.parts.size()) {}

const Term* Arguments::take(const std::string& keyword) {
  if (!keyword.empty()) add_once(keywords_, keyword);
  for (size_t index = 0; index < used_.size(); ++index) {
    if (!used_[index] && call_.parts[index].keyword == keyword) {
      used_[index] = true;
      return &call_.parts[index];
    }
  }
  return nullptr;
}

const Term& Arguments::next(const std::string& what) {
  const Term* term = take("");
  if (term == nullptr) fail_at(call_.location, "{} needs {}", call_.text, what);
  return *term;
}

std::string Arguments::next_name(const std::string& what) {
  const Term& term = next(what);
  if (term.kind != Term::Kind::Name) fail_at(term.location, "expected {}", what);
  return term.text;
}

Names Arguments::remaining_names(const std::string& what) {
  Names names = {next_name(what)};
  for (size_t index = 0; index < used_.size(); ++index) {
    if (!used_[index] && call_.parts[index].keyword.empty()) names.push_back(next_name(what));
  }
  return names;
}

const Term& Arguments::required(const std::string& keyword) {
  const Term* term = take(keyword);
  if (term == nullptr) fail_at(call_.location, "{} needs '{} = ...'", call_.text, keyword);
  return *term;
}

bool Arguments::flag(const std::string& keyword) {
  const Term* term = take(keyword);
  if (term != nullptr && term->text != "true" && term->text != "false") {
    fail_at(term->location, "'{}' must be true or false", keyword);
  }
  return term != nullptr && term->text == "true";
}

std::string Arguments::optional_name(const std::string& keyword) {
  const Term* term = take(keyword);
  if (term == nullptr) return "";
  if (term->kind != Term::Kind::Name) fail_at(term->location, "'{}' must be a name", keyword);
  return term->text;
}

int64_t Arguments::constant(const std::string& keyword, int64_t least, int64_t fallback) {
  const Term* term = take(keyword);
  if (term == nullptr) return fallback;
  const int64_t value = read_index(*term, {}).offset();
  if (value < least || value > kLargestSize) {
    fail_at(term->location, "'{}' must be from {} to {}", keyword, least, kLargestSize);
  }
  return value;
}

std::vector<Term> Arguments::remaining_keywords() {
  std::vector<Term> terms;
  for (size_t index = 0; index < used_.size(); ++index) {
    if (used_[index] || call_.parts[index].keyword.empty()) continue;
    used_[index] = true;
    terms.push_back(call_.parts[index]);
  }
  return terms;
}

void Arguments::finish() const {
  const size_t index = position_of(used_, false);
  if (index == used_.size()) return;
  const Term& extra = call_.parts[index];
  fail_at(extra.location, "{} has no use for the argument '{}'{}", call_.text,
          extra.keyword.empty() ? print(extra) : extra.keyword,
          suggestion(extra.keyword, keywords_));
}

Index read_index(const Term& term, const IndexValues& sizes) {
  if (term.kind == Term::Kind::Number) return read_number(term);
  if (term.kind == Term::Kind::Name) {
    if (sizes.contains(term.text)) return sizes.at(term.text);
    if (sizes.empty()) fail_at(term.location, "expected a constant, found '{}'", term.text);
    const Names known = keys_of(sizes);
    fail_at(term.location, "'{}' is no size or index here; there are {}{}", term.text,
            joined(known), suggestion(term.text, known));
  }
  static const Names functions = {"min", "max", "ceildiv"};
  static const Names operators = {"+", "-", "*", "/", "%"};
  const bool is_function =
      term.kind == Term::Kind::Call && contains(functions, term.text) && term.parts.size() == 2;
  if (!is_function && (term.kind != Term::Kind::Operator || !contains(operators, term.text))) {
    fail_at(term.location, "expected a size, found '{}'", print(term));
  }
  return at_place(term.location, [&] { return read_operation(term, sizes); });
}

void require_divisors(Kernel& kernel, const Term& term, const IndexValues& sizes,
                      const Names& tested) {
  for (const Term& part : term.parts) require_divisors(kernel, part, sizes, tested);
  if (term.parts.size() != 2 || !contains(Names{"/", "%", "ceildiv"}, term.text)) return;
  const Term& spelled = term.parts[1];
  const Index divisor = read_index(spelled, sizes);
  const Names used = divisor.variables();
  if (is_positive(divisor) || without(used, tested) == used || !without(used, kernel.sizes).empty())
    return;
  at_place(spelled.location, [&] {
    require(kernel, divisor - 1, fmt::format("the divisor {} is less than 1", print(spelled)));
  });
}

Index read_margin(const Term& term, const IndexValues& sizes) {
  static const Names operators = {"<", "<=", ">", ">=", "==", "!=", "&&", "||", "!"};
  const std::string& op = term.text;
  if (term.kind != Term::Kind::Operator || !contains(operators, op))
    fail_at(term.location, "expected a comparison of sizes, found '{}'", print(term));
  if (op == "!") return read_margin(term.parts[0], sizes) * -1 - 1;
  if (op == "&&" || op == "||") {
    const Index first = read_margin(term.parts[0], sizes);
    return Index::apply(op == "&&" ? Index::Kind::Min : Index::Kind::Max, first,
                        read_margin(term.parts[1], sizes));
  }
  const Index left = read_index(term.parts[0], sizes);
  const Index excess = left - read_index(term.parts[1], sizes);
  if (op == "==") return min(excess, excess * -1);
  if (op == "!=") return max(excess, excess * -1) - 1;
  return excess * (op.starts_with('<') ? -1 : 1) - (op.ends_with('=') ? 0 : 1);
}

const std::vector<Term>& read_list(const Term& term, std::optional<size_t> count) {
  if (term.kind != Term::Kind::List) fail_at(term.location, "expected a list, such as [0, 1]");
  if (count && term.parts.size() != *count) {
    fail_at(term.location, "this list has {} items, where {} are needed", term.parts.size(),
            *count);
  }
  return term.parts;
}

}  // namespace tilewright
