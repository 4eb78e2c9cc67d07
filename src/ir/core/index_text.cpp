#include "ir/core/index_text.h"

#include "support/lists.h"

namespace tilewright {
namespace {

using Kind = Index::Kind;

std::string factor_text(const Index& index) {
  const bool is_name = index.terms().size() == 1 && index.offset() == 0 &&
                       index.terms()[0].coefficient == 1 && index.terms()[0].factors.size() == 1;
  return is_name || index.constant() ? index.text() : "(" + index.text() + ")";
}

}  // namespace

std::vector<Index::Term> terms_for_reading(const Index& index) {
  std::vector<Index::Term> terms = index.terms();
  if (index.offset() != 0) terms.push_back({index.offset(), {}});
  std::ranges::stable_partition(terms, [](const auto& term) { return term.coefficient > 0; });
  return terms;
}

std::string operation_text(Kind kind, const Index& left, const Index& right) {
  if (kind == Kind::FloorDiv || kind == Kind::Mod) {
    return fmt::format("({} {} {})", factor_text(left), kind == Kind::Mod ? '%' : '/',
                       factor_text(right));
  }
  if (kind == Kind::Gate) return fmt::format("({} >= 0 ? {} : 0)", left.text(), right.text());
  const char* extremum = kind == Kind::Min ? "min" : "max";
  return fmt::format("{}({}, {})", kind == Kind::CeilDiv ? "ceildiv" : extremum, left.text(),
                     right.text());
}

std::string Index::text() const {
  std::string text;
  for (const Term& term : terms_for_reading(*this)) {
    Names parts = mapped(term.factors, [](const auto& factor) { return factor->text; });
    const int64_t magnitude = std::abs(term.coefficient);
    if (magnitude != 1 || parts.empty()) parts.insert(parts.begin(), std::to_string(magnitude));
    if (!text.empty()) {
      text += term.coefficient < 0 ? " - " : " + ";
    } else if (term.coefficient < 0) {
      text = "-";
    }
    text += joined(parts, " * ");
  }
  return text.empty() ? "0" : text;
}

std::string Range::text() const {
  return fmt::format("[{}, {})", begin.text(), end.text());
}

}  // namespace tilewright
