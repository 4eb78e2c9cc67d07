#include "ir/core/schedule.h"

namespace tilewright {
namespace {

std::string term_text(const Term& term) {
  return term.kind == Term::Kind::Operator ? "(" + print(term) + ")" : print(term);
}

std::string parts_text(const Term& term) {
  return joined(mapped(term.parts, [](const Term& part) {
    return (part.keyword.empty() ? "" : part.keyword + " = ") + print(part);
  }));
}

}  // namespace

std::vector<Schedule> find_schedules(const std::vector<Schedule>& schedules,
                                     const std::string& kernel, const std::string& target) {
  const std::vector<Schedule> found = filtered(schedules, [&](const Schedule& schedule) {
    return schedule.kernel == kernel && schedule.target == target;
  });
  return found.empty() && !target.empty() ? find_schedules(schedules, kernel, "") : found;
}

std::string print(const Term& term) {
  if (term.kind == Term::Kind::Call) return term.text + "(" + parts_text(term) + ")";
  if (term.kind == Term::Kind::List) return "[" + parts_text(term) + "]";
  if (term.kind == Term::Kind::Element) return term.text + "[" + parts_text(term) + "]";
  if (term.kind != Term::Kind::Operator) return term.text;
  if (term.parts.size() == 1) return term.text + term_text(term.parts[0]);
  return joined(mapped(term.parts, term_text), " " + term.text + " ");
}

std::string print(const Schedule& schedule) {
  std::string text = "schedule " + schedule.kernel;
  if (!schedule.target.empty()) text += " for \"" + schedule.target + "\"";
  if (schedule.condition) text += " when " + print(*schedule.condition);
  text += " {\n";
  for (const Step& step : schedule.steps) {
    text += "  ";
    if (step.results.size() == 1) text += "let " + step.results[0] + " = ";
    if (step.results.size() > 1) text += "let (" + joined(step.results) + ") = ";
    text += print(step.call) + "\n";
  }
  return text + "}\n";
}

}  // namespace tilewright
