#include "frontend/c/marks/shares.h"

#include <clang/Lex/Preprocessor.h>

#include "frontend/c/lift/loops.h"
#include "frontend/c/marks/placement.h"
#include "frontend/c/syntax/clauses.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

using Line = Directives::Line;

constexpr int64_t kMostCollapsed = 4;
// With fewer iterations at a time, the nests inside gain as much.
constexpr int64_t kLeastChunk = 8;

// Zero for anything but a short number, in any parentheses.
int64_t number_in(const Names& words) {
  const std::string digits = joined(without(words, {"(", ")"}), "");
  const bool is_number = !digits.empty() && digits.size() < 8 && digits.front() != '0' &&
                         digits.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? std::stoll(digits) : 0;
}

class Reader {
 public:
  Reader(const Syntax& syntax, const Line& pragma)
      : syntax_(syntax), pragma_(expanded(syntax, pragma)) {
    if (!syntax.directives.is_preprocessed && pragma_.words != pragma.words)
      syntax.decline(pragma.place,
                     "a macro may change how this pragma shares its loop out; write its value, or "
                     "build with 'tilewright cc'");
    share_.starts_team = pragma.starts({"pragma", "omp", "parallel"});
  }

  Share run(Scop& scop) {
    is_in_template_ = scop.function->isTemplateInstantiation();
    std::vector<Clause> clauses = clauses_of(pragma_);
    // With `simd`, the compiler may reorder a sum, and be faster than tiles that keep its order.
    if (without(arguments_of(pragma_, "reduction"), {"+", "-", "*"}) ==
        arguments_of(pragma_, "reduction"))
      std::erase_if(clauses, [](const Clause& own) { return own.name == "simd"; });
    for (const Clause& clause : clauses) read(clause);
    const clang::Stmt* next = scop.statements.front();
    const clang::ForStmt* loop = nullptr;
    for (int64_t level = 0; level < collapsed_; ++level) {
      loop = dyn_cast<clang::ForStmt>(next);
      if (loop == nullptr)
        syntax_.decline(next->getBeginLoc(), "these loops are collapsed, and not perfectly nested");
      scop.shared_loops.push_back(read(loop, scop.shared_loops));
      next = loop->getBody()->IgnoreContainers();
    }
    if (loop == nullptr || loop->getRParenLoc().isMacroID())
      syntax_.decline(pragma_.place,
                      "a macro writes the head of this loop; build with 'tilewright cc'");
    share_.body = {syntax_.offset(loop->getRParenLoc()) + 1, end_of(syntax_, loop->getBody())};
    if (!syntax_.directives
             .lines_in({syntax_.offset(scop.statements.front()->getBeginLoc()), share_.body.begin})
             .empty())
      syntax_.decline(
          pragma_.place,
          "a directive stands between the loops that it shares out; move that into their body");
    for (const SharedLoop& own : scop.shared_loops) {
      share_.loops.push_back(own);
      if (own.type.empty() && !contains(privates_, own.name))
        share_.clauses += fmt::format(" private({})", own.name);
    }
    return share_;
  }

 private:
  void read_schedule(const Names& words) {
    const auto comma = std::ranges::find(words, ",");
    const Names kind = without({words.begin(), comma}, {"monotonic", "nonmonotonic", ":"});
    const bool has_chunk = comma != words.end();
    if (kind == Names{"dynamic"} || kind == Names{"guided"} || kind == Names{"auto"}) {
      share_.kind = Share::Kind::Any;
      share_.chunk = has_chunk ? number_in({comma + 1, words.end()}) : 1;
      if (share_.chunk == 0)
        syntax_.decline(pragma_.place,
                        "the size of this schedule's chunks is not known; write it as a number");
    } else if (kind != Names{"static"} ||
               (has_chunk && number_in({comma + 1, words.end()}) < kLeastChunk)) {
      syntax_.decline(pragma_.place,
                      "under this schedule a thread may get fewer than {} iterations at a time; "
                      "write 'schedule(static)'",
                      kLeastChunk);
    } else if (has_chunk) {
      share_.kind = Share::Kind::Chunks;
      share_.chunk = number_in({comma + 1, words.end()});
    }
  }

  void read(const Clause& clause) {
    static const Names kept = {"private", "firstprivate", "reduction", "shared",
                               "default", "num_threads",  "proc_bind", "if"};
    const auto& [name, arguments] = clause;
    if (name == "schedule") {
      read_schedule(arguments);
    } else if (name == "collapse" && number_in(arguments) > 0 &&
               number_in(arguments) <= kMostCollapsed) {
      collapsed_ = number_in(arguments);
    } else if (name == "if" && (!share_.starts_team || contains(arguments, "simd"))) {
      syntax_.decline(pragma_.place, "tiles do not follow an 'if' for 'simd'; remove that clause");
    } else if (name == "nowait") {
      share_.waits = false;
    } else if (contains(kept, name) && !contains(arguments, "inscan") &&
               !contains(arguments, "task")) {
      share_.clauses += fmt::format(" {}({})", name, replaced(joined(arguments, " "), " ,", ","));
      if (name == "private") append(privates_, arguments);
    } else {
      syntax_.decline(pragma_.place, "tiles do not follow the clause '{}'", name);
    }
  }

  std::optional<int64_t> step_of(const clang::Expr* step, const clang::VarDecl* counter) const {
    if (step == nullptr || modified_variable(step->IgnoreParens()) != counter) return std::nullopt;
    const std::optional<Increment> change = increment_of(step->IgnoreParens());
    if (!change) return std::nullopt;
    if (change->amount == nullptr) return change->sign;
    clang::Expr::EvalResult amount;
    if ((is_in_template_ && !isa<clang::IntegerLiteral>(change->amount->IgnoreImpCasts())) ||
        !change->amount->EvaluateAsInt(amount, syntax_.context) ||
        !amount.Val.getInt().isSignedIntN(31))
      return std::nullopt;
    return amount.Val.getInt().getExtValue() * change->sign;
  }

  std::string type_name(const clang::VarDecl* counter) const {
    if (!is_in_template_) return syntax_.c_name(counter->getType());
    const size_t begin = syntax_.offset(counter->getBeginLoc());
    if (counter->getType()->getContainedAutoType() != nullptr)
      syntax_.decline(counter->getLocation(),
                      "each instantiation may give this counter another type; name its type");
    return std::string(
        syntax_.main_text().substr(begin, syntax_.offset(counter->getLocation()) - begin));
  }

  std::string unused_name(const std::string& wanted) const {
    const clang::IdentifierTable& names = syntax_.preprocessor.getIdentifierTable();
    const bool is_taken =
        names.find(wanted) != names.end() ||
        contains(mapped(syntax_.directives.words, &Directives::Word::text), wanted);
    return is_taken ? unused_name(wanted + "_") : wanted;
  }

  SharedLoop read(const clang::ForStmt* loop, const std::vector<SharedLoop>& outer) const {
    const auto* declaration = dyn_cast_or_null<clang::DeclStmt>(loop->getInit());
    const auto* assignment = dyn_cast_or_null<clang::BinaryOperator>(loop->getInit());
    const clang::VarDecl* counter = nullptr;
    const clang::Expr* first = nullptr;
    if (declaration != nullptr && declaration->isSingleDecl()) {
      counter = dyn_cast<clang::VarDecl>(declaration->getSingleDecl());
      first = counter == nullptr ? nullptr : counter->getInit();
    } else if (assignment != nullptr && assignment->getOpcode() == clang::BO_Assign) {
      counter = named_variable(assignment->getLHS());
      first = assignment->getRHS();
    }
    const auto* test = dyn_cast_or_null<clang::BinaryOperator>(
        loop->getCond() == nullptr ? nullptr : loop->getCond()->IgnoreImplicit()->IgnoreParens());
    const int64_t step = step_of(loop->getInc(), counter).value_or(0);
    if (counter == nullptr || first == nullptr || test == nullptr || step == 0 ||
        !is_plain(counter, first, test, step) ||
        std::ranges::any_of(outer, [&](const SharedLoop& own) {
          return mentions(first, own.counter) || mentions(test, own.counter);
        })) {
      syntax_.decline(loop->getBeginLoc(),
                      "the threads' parts of this loop are not known; count it, as in 'for (i = 0; "
                      "i < n; i++)'");
    }
    const std::string name = counter->getNameAsString();
    const std::string type = declaration == nullptr ? "" : type_name(counter);
    const std::string start = fmt::format(
        "({})({})", type.empty() ? "__typeof__(" + name + ")" : type, syntax_.text_of(first));
    const std::string end = "(" + syntax_.text_of(test->getRHS()) + ")";
    const bool takes_end = test->getOpcode() == clang::BO_LE || test->getOpcode() == clang::BO_GE;
    const std::string distance = fmt::format("(long long){} - (long long){}",
                                             step > 0 ? end : start, step > 0 ? start : end);
    const std::string trips =
        std::abs(step) == 1
            ? distance + (takes_end ? " + 1" : "")
            : fmt::format("({}{}) / {} + 1", distance, takes_end ? "" : " - 1", std::abs(step));
    return {
        {name, type, "(long long)" + start,
         fmt::format("{} {} {} ? {} : 0", start, test->getOpcodeStr().str(), end, trips), step,
         unused_name(name + "_from"), unused_name(name + "_count"), unused_name(name + "_usual")},
        loop,
        counter};
  }

  // Compilers differ on a negative counter that is compared without its sign.
  bool is_plain(const clang::VarDecl* counter, const clang::Expr* first,
                const clang::BinaryOperator* test, int64_t step) const {
    const clang::ASTContext& context = syntax_.context;
    const bool rises = test->getOpcode() == clang::BO_LT || test->getOpcode() == clang::BO_LE;
    clang::Expr::EvalResult start;
    const bool keeps_sign =
        counter->getType()->isUnsignedIntegerType() ||
        test->getLHS()->getType()->isSignedIntegerType() ||
        (rises && first->EvaluateAsInt(start, context) && !start.Val.getInt().isNegative());
    return counter->getType()->isIntegerType() && test->isRelationalOp() &&
           named_variable(test->getLHS()) == counter &&
           test->getRHS()->getType()->isIntegerType() && rises == (step > 0) && keeps_sign &&
           // OpenMP leaves open how often a call such as `v.size()` is made.
           !first->HasSideEffects(context, !syntax_.is_cxx()) &&
           !test->HasSideEffects(context, !syntax_.is_cxx());
  }

  const Syntax& syntax_;
  Line pragma_;
  Share share_;
  int64_t collapsed_ = 1;
  Names privates_;
  bool is_in_template_ = false;
};

}  // namespace

bool shares_loop(const Line& line) {
  return line.is_active && (line.starts({"pragma", "omp", "for"}) ||
                            line.starts({"pragma", "omp", "parallel", "for"}));
}

Share read_share(const Syntax& syntax, const Line& pragma, Scop& scop) {
  return Reader(syntax, pragma).run(scop);
}

}  // namespace tilewright::clang_c
