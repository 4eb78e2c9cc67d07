#include <cmath>

#include "frontend/text/syntax.h"
#include "ir/kernel/arguments.h"
#include "support/error.h"
#include "tune/alternatives.h"

namespace tilewright::harness {
namespace {

bool is_rule(const Term& size) {
  static const Names rules = {"even", "spread", "multisize", "descending", "count"};
  return size.kind == Term::Kind::Call && contains(rules, size.text);
}

const Term* keyword_of(const Term& call, const std::string& keyword) {
  const auto found = std::ranges::find(call.parts, keyword, &Term::keyword);
  return found == call.parts.end() ? nullptr : &*found;
}

Term argument(const std::string& keyword, const std::string& text) {
  Term term = text::parse_term(text);
  term.keyword = keyword;
  return term;
}

void drop_keyword(Term& call, const std::string& keyword) {
  std::erase_if(call.parts, [&](const Term& part) { return part.keyword == keyword; });
}

class Editor {
 public:
  Editor(const Schedule& schedule, const Kernel& kernel, const IndexValues& sizes)
      : schedule_(schedule), statements_(statements_in(kernel.body)), sizes_(sizes) {}

  std::vector<Alternative> run() {
    for (at_ = 0; at_ < schedule_.steps.size(); ++at_) {
      const std::string& name = call().text;
      if (name == "tile") edit_tile();
      if (name == "promote") edit_packing();
      if (name == "parallel") edit_threads();
      if (contains(Names{"absorb", "stage", "prefetch", "unroll_loop"}, name)) drop(2);
      if (name == "vectorize") edit_vectors();
      if (name == "fallback")
        replace("no fallback", 2, [](Term& own) { own.parts = {argument("below", "0")}; });
    }
    return alternatives_;
  }

 private:
  using Steps = std::vector<Step>;

  const Term& call() const { return schedule_.steps[at_].call; }

  void add(const std::string& change, int tier, const std::function<void(Steps&)>& edit) {
    Schedule changed = schedule_;
    edit(changed.steps);
    alternatives_.push_back({change, tier, [changed] { return changed; }});
  }

  void replace(const std::string& change, int tier, const std::function<void(Term&)>& edit) {
    add(change, tier, [&](Steps& steps) { edit(steps[at_].call); });
  }

  void drop(int tier) {
    add("no " + print(call()), tier,
        [&](Steps& steps) { steps.erase(steps.begin() + static_cast<ptrdiff_t>(at_)); });
  }

  // Nothing where it uses a value of the schedule's own.
  std::optional<int64_t> value_of(const Term& term) const {
    try {
      return read_index(term, sizes_).constant();
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  int64_t extent_of(const std::string& loop) const {
    int64_t extent = 0;
    for (const Statement& statement : statements_) {
      if (contains(statement.loops, loop))
        extent = std::max(extent, statement.range(loop).extent().substitute(sizes_).offset());
    }
    return extent == 0 ? INT32_MAX : extent;
  }

  // How many steps before this one cut the same loop of the same op.
  std::string level_of(const std::string& loop) const {
    const auto count =
        std::count_if(schedule_.steps.begin(),
                      schedule_.steps.begin() + static_cast<ptrdiff_t>(at_), [&](const Step& step) {
                        return step.call.text == "tile" &&
                               print(step.call.parts.front()) == print(call().parts.front()) &&
                               keyword_of(step.call, loop) != nullptr;
                      });
    return fmt::format("{} of {}{}", loop, print(call().parts.front()),
                       count == 0 ? "" : fmt::format(", level {}", count + 1));
  }

  bool is_followed_by(const std::string& name) const {
    return at_ + 1 < schedule_.steps.size() && schedule_.steps[at_ + 1].call.text == name;
  }

  void edit_tile() {
    for (size_t part = 1; part < call().parts.size(); ++part) edit_size(part);
    const std::vector<Term>& parts = call().parts;
    for (size_t part = 2; part < parts.size() && !is_followed_by("wavefront"); ++part) {
      replace(fmt::format("{} outside {}", level_of(parts[part].keyword), parts[part - 1].keyword),
              1, [&](Term& own) { std::swap(own.parts[part - 1], own.parts[part]); });
    }
    if (is_followed_by("tile") && parts.size() > 1) {
      add(level_of(parts[1].keyword) + " inside the next level", 2,
          [&](Steps& steps) { std::swap(steps[at_], steps[at_ + 1]); });
    }
    if (is_followed_by("parallel") && parts.size() > 2) {
      for (size_t part = 1; part < parts.size(); ++part) {
        if (parts[part].text != "spread") continue;
        replace("no more threads along " + parts[part].keyword, 1, [&](Term& own) {
          own.parts[part].text = "even";
          drop_keyword(own.parts[part], "overhead");
        });
      }
    }
  }

  void edit_size(size_t part) {
    const Term& rule = call().parts[part];
    const auto size = value_of(is_rule(rule) ? rule.parts.front() : rule);
    if (!size || rule.text == "count") return;
    const Term* unit = is_rule(rule) ? keyword_of(rule, "divisor") : nullptr;
    const int64_t divisor = unit == nullptr ? 1 : value_of(*unit).value_or(1);
    const int64_t extent = extent_of(rule.keyword);
    const int64_t effective = std::min(*size, extent);
    // The cost model has ranked the register blocks already.
    const int first_tier = is_followed_by("unroll") || *size == 1 ? 2 : 0;
    for (const auto& [factor, tier] :
         {std::pair(2.0, 0), {0.5, 0}, {4.0, 1}, {0.25, 1}, {1.4, 2}, {0.7, 2}}) {
      const int64_t next =
          divisor * std::max<int64_t>(std::llround(static_cast<double>(effective) * factor /
                                                   static_cast<double>(divisor)),
                                      1);
      if (std::min(next, extent) == effective) continue;
      replace(fmt::format("tiles of {} times {}", level_of(rule.keyword), factor),
              first_tier + tier, [&](Term& own) {
                Term& number = is_rule(rule) ? own.parts[part].parts.front() : own.parts[part];
                number = argument(number.keyword, std::to_string(next));
              });
    }
    if (*size == 1 || effective == extent) return;
    const int64_t rounded = (*size + divisor - 1) / divisor * divisor;
    const std::map<std::string, std::string> kinds = {
        {"fixed", std::to_string(rounded)},
        {"even", fmt::format("even({}, divisor = {})", rounded, divisor)},
        {"multisize",
         fmt::format("multisize({}, divisor = {}, remainder = true)", rounded, divisor)}};
    for (const auto& kind : kinds) {
      if (kind.first == (is_rule(rule) ? rule.text : "fixed") || rule.text == "spread") continue;
      replace(fmt::format("{} tiles of {}", kind.first, level_of(rule.keyword)),
              kind.first == "multisize" ? 3 : 2,
              [&](Term& own) { own.parts[part] = argument(rule.keyword, kind.second); });
    }
  }

  void edit_packing() {
    drop(1);
    const std::string op = print(call().parts.at(0));
    const std::string tensor = print(call().parts.at(1));
    if (keyword_of(call(), "unless") != nullptr)
      replace(tensor + " packed at every size", 1, [](Term& own) { drop_keyword(own, "unless"); });
    const auto main = std::ranges::find(statements_, op, &Statement::name);
    const auto outer = std::ranges::find_if(schedule_.steps, [&](const Step& step) {
      return main != statements_.end() && step.call.text == "tile" &&
             print(step.call.parts.front()) == op &&
             std::ranges::any_of(main->ignored_loops(), [&](const std::string& loop) {
               return keyword_of(step.call, loop) != nullptr;
             });
    });
    if (outer == schedule_.steps.end()) return;
    const auto depth = outer - schedule_.steps.begin();
    for (const Access& access : expr::loads(main->value)) {
      if (access.tensor == tensor || access == main->target) continue;
      add(access.tensor + " packed too", 1, [&](Steps& steps) {
        Names& handles = (steps.begin() + depth)->results;
        if (handles.empty()) handles = {"steps"};
        const Step step = text::parse_step(
            fmt::format("promote({}, {}, into = {})", op, access.tensor, handles.front()));
        steps.insert(steps.begin() + static_cast<ptrdiff_t>(at_) + 1, step);
      });
    }
  }

  void edit_vectors() {
    const std::string op = print(call().parts.front());
    add("two steps of " + op + " at a time", 3, [&](Steps& steps) {
      const bool has_fallback = steps.back().call.text == "fallback";
      steps.insert(steps.end() - (has_fallback ? 1 : 0),
                   text::parse_step("unroll_loop(" + op + ", by = 2)"));
    });
  }

  void edit_threads() {
    const std::string loops = print(call().parts.front());
    const bool is_dynamic = keyword_of(call(), "dynamic") != nullptr;
    replace(fmt::format("{} taken {}", loops, is_dynamic ? "in turn" : "as threads come free"), 1,
            [&](Term& own) {
              drop_keyword(own, "dynamic");
              drop_keyword(own, "cyclic");
              own.parts.push_back(argument(is_dynamic ? "cyclic" : "dynamic", "true"));
            });
    replace(loops + " on threads at every size", 3, [](Term& own) { drop_keyword(own, "grain"); });
    drop(3);
  }

  const Schedule& schedule_;
  std::vector<Statement> statements_;
  const IndexValues& sizes_;
  size_t at_ = 0;
  std::vector<Alternative> alternatives_;
};

}  // namespace

std::vector<Alternative> edits_of(const Schedule& schedule, const Kernel& kernel,
                                  const IndexValues& sizes) {
  return Editor(schedule, kernel, sizes).run();
}

}  // namespace tilewright::harness
