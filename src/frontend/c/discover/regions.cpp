// Offers what is marked, and in a file without marks each nest that looks worth optimizing.
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/Lex/Preprocessor.h>

#include <mutex>
#include <regex>

#include "frontend/c/cxx/region.h"
#include "frontend/c/discover/weights.h"
#include "frontend/c/lift/lift.h"
#include "frontend/c/marks/marks.h"
#include "frontend/c/marks/parse.h"
#include "frontend/c/marks/placement.h"
#include "frontend/c/marks/pragmas.h"
#include "frontend/c/marks/shares.h"
#include "frontend/c/state/lifting.h"
#include "frontend/c/syntax/clauses.h"
#include "frontend/c/syntax/functions.h"

namespace tilewright::clang_c {
namespace {

using Line = Directives::Line;

// Neighbouring nests of depth two may share one pass over their arrays.
constexpr size_t kMostJoined = 4;
constexpr int kMaxDepth = 256;

// A statement, and what stands around it.
struct Spot {
  const clang::Stmt* statement = nullptr;  // Without attributes.
  size_t gap = 0;                          // Where the code before it ends.
  bool is_in_block = false;
  const Line* shared = nullptr;  // Its pragma, where just one thread's part of it is offered.
};

// What is offered without a pragma of its own.
enum class Offered : std::uint8_t { Nothing, Nests, Loops };

bool calls_costly_function(const clang::Stmt* loop) {
  return std::ranges::any_of(descendants(loop), [](const clang::Stmt* node) {
    static const Names costly = {"exp", "log", "pow",  "sin",  "cos",
                                 "tan", "erf", "asin", "acos", "atan"};
    const auto* call = dyn_cast<clang::CallExpr>(node);
    return call != nullptr &&
           (call->getBuiltinCallee() != 0 ||
            (call->getDirectCallee() != nullptr && call->getDirectCallee()->isInStdNamespace() &&
             contains(costly, call->getDirectCallee()->getNameAsString()))) &&
           std::ranges::any_of(costly, [&](const std::string& name) {
             return call->getDirectCallee()->getName().starts_with(name);
           });
  });
}

// As in `bins[a[i]]++`.
bool counts_in_bin(const clang::Stmt* node) {
  const clang::Expr* target = nullptr;
  if (const auto* step = dyn_cast<clang::UnaryOperator>(node);
      step != nullptr && step->isIncrementOp())
    target = step->getSubExpr();
  if (const auto* sum = dyn_cast<clang::CompoundAssignOperator>(node)) target = sum->getLHS();
  const auto* bin =
      target == nullptr ? nullptr : dyn_cast<clang::ArraySubscriptExpr>(target->IgnoreParens());
  return bin != nullptr && bin->getType()->isIntegerType() &&
         std::ranges::any_of(descendants(bin->getIdx()), llvm::IsaPred<clang::ArraySubscriptExpr>);
}

// One loop alone repays the code for its threads only where each iteration has much to do.
bool has_heavy_body(const clang::Stmt* loop) {
  constexpr int kLeastOperations = 12;
  const std::vector<const clang::Stmt*> nodes = descendants(loop);
  const auto computes = [](const clang::Stmt* node) {
    const auto* operation = dyn_cast<clang::BinaryOperator>(node);
    return operation != nullptr && operation->getType()->isRealFloatingType() &&
           operation->getOpcode() != clang::BO_Assign;
  };
  return calls_costly_function(loop) || std::ranges::any_of(nodes, counts_in_bin) ||
         std::ranges::count_if(nodes, computes) >= kLeastOperations;
}

// An operator or a constructor goes by the name of its class.
std::string plain_name(const clang::FunctionDecl* function) {
  if (function->getIdentifier() != nullptr) return function->getNameAsString();
  const auto* record = dyn_cast<clang::CXXRecordDecl>(function->getDeclContext());
  if (record == nullptr) return "operation";
  return record->getIdentifier() != nullptr ? record->getNameAsString() : "lambda";
}

class Finder {
 public:
  Finder(const Syntax& syntax, const std::vector<Marked>& marked, Weights& weights,
         const Optimizer& optimize)
      : syntax_(syntax), optimize_(optimize), marked_(marked), weights_(weights) {
    // Overloads and instantiations need names of their own, and those with loops choose first.
    std::vector<const clang::FunctionDecl*> in_turn = functions_;
    if (syntax.is_cxx()) {
      std::ranges::stable_partition(in_turn, [](const clang::FunctionDecl* own) {
        return std::ranges::any_of(descendants(own->getBody()), is_loop);
      });
    }
    for (const clang::FunctionDecl* function : in_turn) {
      const std::string plain = plain_name(function);
      own_names_[function] = syntax.is_cxx() ? function_names_.fresh(plain) : plain;
      function_names_.reserve(own_names_[function]);
    }
  }

  void run(size_t first, size_t count) {
    const Names names = mapped(marked_, [&](const Marked& own) {
      return fresh_name(own.function, own.function == nullptr ? "region" : name_of(own.function));
    });
    for (size_t index = 0; index < marked_.size(); ++index) {
      if (position_of(functions_, marked_[index].function) % count == first)
        offer_marked(marked_[index], names[index]);
    }
    for (size_t index = first; index < functions_.size(); index += count) {
      enter(functions_[index]);
      if (!is_generated(function_) && !is_idle(syntax_, function_) &&
          !is_switched_off(syntax_, function_) && is_readable())
        visit_children(function_->getBody(), marked_.empty() ? Offered::Nests : Offered::Nothing,
                       0);
    }
    if (first == 0 && marked_.empty()) report_included();
  }

 private:
  std::string name_of(const clang::FunctionDecl* function) const {
    return own_names_.contains(function) ? own_names_.at(function) : plain_name(function);
  }

  // Never another function's name, so that it does not matter which of the two is searched first.
  std::string fresh_name(const clang::FunctionDecl* function, const std::string& wanted) {
    const auto is_free = [&](const std::string& name) {
      return !names_.has(name) &&
             (!function_names_.has(name) || (function != nullptr && name_of(function) == name));
    };
    std::string name = wanted;
    for (int number = 2; !is_free(name); ++number) name = fmt::format("{}_{}", wanted, number);
    return names_.fresh(name);
  }

  void enter(const clang::FunctionDecl* function) {
    if (function != function_) liveness_.reset();
    function_ = function;
  }

  static bool is_generated(const clang::FunctionDecl* function) {
    static const std::regex prefix(R"(tw\d*_.*)");
    return function->hasAttr<clang::UnusedAttr>() && !function->isExternallyVisible() &&
           std::regex_match(function->getNameAsString(), prefix);
  }

  // The loops under it are those that an earlier run has tiled.
  static bool is_call_site(const clang::Stmt* statement) {
    const auto* branch = dyn_cast<clang::IfStmt>(statement);
    return branch != nullptr &&
           std::ranges::any_of(descendants(branch->getCond()), [](const clang::Stmt* node) {
             const auto* call = dyn_cast<clang::CallExpr>(node);
             return call != nullptr && call->getDirectCallee() != nullptr &&
                    is_generated(call->getDirectCallee());
           });
  }

  void report_included() {
    for (const clang::FunctionDecl* function : included_functions(syntax_)) {
      const std::vector<const clang::Stmt*> nodes = descendants(function->getBody());
      const auto nest = std::ranges::find_if(
          nodes, [](const clang::Stmt* node) { return is_loop(node) && loop_depth(node) > 1; });
      if (nest == nodes.end()) continue;
      enter(function);
      Region region = region_at((*nest)->getSourceRange(), fresh_name(function, name_of(function)));
      region.offset = region.end = syntax_.main_text().size();
      region.obstacle =
          Error("it lies in an included file, which is not rewritten; build with 'tilewright cc'");
      optimize_(region);
    }
  }

  // Where it is not, and has a nest, that is reported as a region.
  bool is_readable() {
    try {
      require_readable(syntax_, function_);
      return true;
    } catch (const Error& error) {
      if (marked_.empty() && loop_depth(function_->getBody()) > 1) {
        Region region = region_at({function_->getLocation(), function_->getLocation()},
                                  fresh_name(function_, name_of(function_)));
        region.obstacle = error;
        optimize_(region);
      }
      return false;
    }
  }

  Extent gap_of(const Spot& spot) const {
    return {spot.gap, syntax_.offset(spot.statement->getBeginLoc())};
  }

  static bool has(std::span<const Line> lines, Pragma kind) {
    return std::ranges::any_of(lines, [&](const Line& line) { return pragma_of(line) == kind; });
  }

  // A macro before the statement, or the one that it starts in, may hold any pragma.
  bool may_hide_pragma(const Spot& spot) const {
    if (syntax_.directives.is_preprocessed) return false;
    const clang::SourceLocation first = spot.statement->getBeginLoc();
    return (first.isMacroID() && !clang::Lexer::isAtStartOfMacroExpansion(
                                     first, syntax_.sources(), syntax_.context.getLangOpts())) ||
           !syntax_.sources().isWrittenInMainFile(syntax_.sources().getExpansionLoc(first)) ||
           std::ranges::any_of(syntax_.directives.words_in(gap_of(spot)), [&](const auto& word) {
             return syntax_.preprocessor.getIdentifierInfo(word.text)->hadMacroDefinition() &&
                    std::ranges::none_of(syntax_.directives.skipped, [&](Extent own) {
                      return own.begin <= word.offset && word.offset < own.end;
                    });
           });
  }

  std::vector<Spot> spots_in(const clang::Stmt* parent) const {
    std::vector<Spot> spots;
    size_t gap = syntax_.offset(parent->getBeginLoc()) + 1;
    for (const clang::Stmt* child : parent->children()) {
      if (child == nullptr) continue;
      spots.push_back({without_attributes(child), gap, isa<clang::CompoundStmt>(parent)});
      gap = syntax_.extent(child->getSourceRange()).end;
    }
    return spots;
  }

  Region region_at(clang::SourceRange range, const std::string& name) const {
    return {
        .name = name,
        .function = function_ == nullptr ? "" : function_->getNameAsString(),
        .location = locate(syntax_.sources(), syntax_.sources().getExpansionLoc(range.getBegin())),
        .last_line =
            locate(syntax_.sources(), syntax_.sources().getExpansionLoc(range.getEnd())).line,
        .offset = syntax_.offset(range.getBegin()),
        .end = syntax_.extent(range).end};
  }

  std::vector<Lifted> lift_region(Region& region, Scop scop, const Spot& first,
                                  std::optional<Extent> marks) {
    require_plain_function(syntax_, function_);
    if (may_hide_pragma(first))
      syntax_.decline(first.statement->getBeginLoc(),
                      "a macro writes it or stands before it, and may hold a pragma; build with "
                      "'tilewright cc'");
    if (!liveness_) liveness_.emplace(syntax_, function_);
    region.placement = place(syntax_, scop, first.gap, marks);
    region.placement.needs_braces = !first.is_in_block;
    bool needs_threads = read_pragmas(syntax_, *liveness_, scop, region.placement, first.shared);
    std::vector<Lifted> variants;
    poly::within_budget(
        [&] {
          variants = syntax_.is_cxx()
                         ? cxx::lift_as_c(syntax_, scop, region.placement, *liveness_, region.name)
                         : lift(syntax_, scop, *liveness_, region.name);
        },
        region.budget());
    // In C++, a called function may start the team.
    needs_threads = needs_threads || variants.front().kernel.needs_threads;
    if (needs_threads && thread_variables_ != nullptr) {
      syntax_.decline(thread_variables_->place,
                      "a team of another size would lose these variables' values; move the loops "
                      "to a file without them");
    }
    for (Lifted& variant : variants) {
      variant.kernel.needs_threads = needs_threads;
      variant.kernel.may_start_threads =
          needs_threads ||
          (first.shared == nullptr && !is_in_team_ && thread_variables_ == nullptr);
      variant.kernel.has_original_loops = true;
    }
    return variants;
  }

  // False where the nests inside should be offered.
  bool offer(Region region, std::span<const Spot> spots, clang::SourceRange range,
             std::optional<Extent> marks) {
    for (const Line& line : syntax_.directives.lines_in(gap_of(spots.front()))) {
      const auto steps =
          pragma_of(line) == Pragma::Schedule ? schedule_steps(syntax_, line) : std::vector<Step>{};
      if (steps.empty()) continue;
      if (!region.schedule)
        region.schedule = {.kernel = region.name, .location = steps.front().call.location};
      append(region.schedule->steps, steps);
    }
    for (const Spot& spot : spots) {
      region.weight += weights_.of(function_, spot.statement);
      region.takes_no_probe =
          region.takes_no_probe ||
          (function_->isConstexpr() && !clang::isLambdaCallOperator(function_)) ||
          holds<clang::LabelStmt>(spot.statement) ||
          holds<clang::IndirectGotoStmt>(spot.statement) ||
          (holds<clang::SwitchCase>(spot.statement) && !holds<clang::SwitchStmt>(spot.statement));
    }
    std::vector<Lifted> variants;
    try {
      variants =
          lift_region(region, {function_, mapped(spots, &Spot::statement), range, region.is_marked},
                      spots.front(), marks);
    } catch (const Error& error) {
      region.obstacle = error;
      return optimize_(region);
    }
    for (Lifted& variant : variants) {
      if (region.is_variant)
        region.name = variant.kernel.name = fresh_name(function_, variant.kernel.name);
      region.lifted = std::move(variant);
      if (!optimize_(region) && !region.is_variant) return false;
      region.is_variant = true;
    }
    return true;
  }

  bool offer(std::span<const Spot> spots, bool is_marked, bool is_trial = false) {
    const clang::SourceRange range(spots.front().statement->getBeginLoc(),
                                   spots.back().statement->getEndLoc());
    const NameTable before = names_;
    Region region = region_at(range, fresh_name(function_, name_of(function_)));
    region.is_marked = is_marked;
    region.is_trial = is_trial;
    const bool is_settled = offer(std::move(region), spots, range, std::nullopt);
    if (!is_settled && is_trial) names_ = before;
    return is_settled;
  }

  // Threads of its own suit a `parallel for` best, unless they would have to keep the order of a
  // sum that the user's team splits.
  bool offer_alone(Spot spot, std::span<const Line> above, bool is_marked) {
    const auto pragma = std::ranges::find_if(above, shares_loop);
    if (pragma == above.end() || !isa<clang::ForStmt>(spot.statement))
      return offer({&spot, 1}, is_marked);
    if (pragma_of(*pragma) == Pragma::Parallel) {
      if (is_marked || (thread_variables_ == nullptr && !has_any(*pragma, {"reduction"})))
        return offer({&spot, 1}, is_marked);
      if (offer({&spot, 1}, false, true)) return true;
    }
    spot.shared = &*pragma;
    return offer({&spot, 1}, is_marked);
  }

  // A pragma of Tilewright's own inside a nest speaks of its statement alone.
  bool is_divided(Extent extent) const {
    const std::span<const Line> lines = syntax_.directives.lines_in(extent);
    return has(lines, Pragma::Off) || has(lines, Pragma::Schedule);
  }

  void offer_marked(const Marked& marked, const std::string& name) {
    enter(marked.function);
    Region region = region_at(marked.range, name);
    region.is_marked = true;
    if (marked.obstacle) {
      region.obstacle = marked.obstacle;
      optimize_(region);
      return;
    }
    if (is_switched_off(syntax_, function_)) return;
    const std::vector<Spot> spots = filtered(spots_in(marked.block), [&](const Spot& own) {
      return syntax_.within(own.statement->getBeginLoc(), marked.range);
    });
    if (spots.empty()) {
      region.lifted = {.kernel = {.name = name, .has_original_loops = true}};
      optimize_(region);
      return;
    }
    const Extent gap = gap_of(spots.front());
    if (!has(syntax_.directives.lines_in(gap), Pragma::Off) &&
        !is_divided({gap.end, marked.lines.end})) {
      if (offer(std::move(region), spots, marked.range, marked.lines)) return;
      if (spots.size() == 1) whole_region_ = spots.front().statement;
    }
    visit_all(spots, Offered::Loops, 0);
  }

  bool is_joinable(const Spot& spot) const {
    return spot.is_in_block && is_loop(spot.statement) && loop_depth(spot.statement) == 2 &&
           !may_hide_pragma(spot) &&
           syntax_.directives
               .lines_in({spot.gap, syntax_.extent(spot.statement->getSourceRange()).end})
               .empty();
  }

  // How many of the first spots are joinable nests with no other statement between them.
  size_t count_neighbours(std::span<const Spot> spots) const {
    size_t count = 0;
    size_t end = spots.front().gap;
    for (const Spot& spot : spots.first(std::min(spots.size(), kMostJoined))) {
      if (spot.gap != end || !is_joinable(spot)) break;
      end = syntax_.extent(spot.statement->getSourceRange()).end;
      ++count;
    }
    return count;
  }

  void visit_all(std::span<const Spot> spots, Offered reach, size_t bound) {
    while (!spots.empty()) {
      size_t count = reach != Offered::Nothing && bound == 0 ? count_neighbours(spots) : 0;
      const bool is_settled = count > 1 && offer(spots.first(count), false, true);
      count = std::max<size_t>(count, 1);
      for (const Spot& spot : spots.first(is_settled ? 0 : count)) visit(spot, reach, bound);
      spots = spots.subspan(count);
    }
  }

  void visit_children(const clang::Stmt* parent, Offered reach, size_t bound) {
    if (depth_ == kMaxDepth) return;
    const Scoped deeper(depth_, depth_ + 1);
    visit_all(filtered(spots_in(parent),
                       [&](const Spot& own) {
                         return (!isa<clang::Expr, clang::DeclStmt>(own.statement) ||
                                 runs_lambda_in_loops(own.statement)) &&
                                (reach == Offered::Loops ||
                                 std::ranges::none_of(marked_, [&](const Marked& marked) {
                                   return syntax_.within(own.statement->getBeginLoc(),
                                                         marked.range);
                                 }));
                       }),
              reach, bound);
  }

  // `bound` loops, from here inwards, belong to a pragma further out.
  void visit(const Spot& spot, Offered reach, size_t bound) {
    const clang::Stmt* statement = spot.statement;
    const Extent gap = gap_of(spot);
    const std::span<const Line> above = syntax_.directives.lines_in(gap);
    if (is_call_site(statement) || has(above, Pragma::Off)) return;
    const bool is_marked = has(above, Pragma::Schedule) || has(above, Pragma::Tile);
    const bool is_call = isa<clang::Expr>(statement);
    const int depth =
        is_loop(statement) || is_call || has(above, Pragma::Parallel) ? loop_depth(statement) : 0;
    const bool is_found = reach != Offered::Nothing && depth > 0 &&
                          (reach == Offered::Loops || depth > 1 || has_heavy_body(statement));
    const bool was_offered = statement == std::exchange(whole_region_, nullptr);
    if ((is_marked || is_found) && bound == 0 && !was_offered &&
        !is_divided(syntax_.extent(statement->getSourceRange())) &&
        offer_alone(spot, above, is_marked)) {
      return;
    }
    if (is_call || (may_hide_pragma(spot) && is_loop(statement))) return;
    for (const Line& line : above) {
      const std::optional<size_t> own = loops_bound_by(line);
      if (!own) return;
      if (is_loop(statement)) bound = std::max(bound, *own);
    }
    const Scoped team(is_in_team_,
                      is_in_team_ || has(above, Pragma::Parallel) || has(above, Pragma::Team));
    visit_children(statement, is_marked ? std::max(reach, Offered::Nests) : reach,
                   bound > 0 && is_loop(statement) ? bound - 1 : bound);
  }

  const Syntax& syntax_;
  const Optimizer& optimize_;
  const std::vector<Marked>& marked_;
  Weights& weights_;
  const std::vector<const clang::FunctionDecl*>& functions_ = syntax_.functions;
  std::map<const clang::FunctionDecl*, std::string> own_names_;
  NameTable function_names_;
  NameTable names_;
  const Line* thread_variables_ = thread_variables(syntax_);
  bool is_in_team_ = false;
  int depth_ = 0;
  const clang::FunctionDecl* function_ = nullptr;
  const clang::Stmt* whole_region_ =
      nullptr;  // The only statement of a marked region that was declined.
  std::optional<Liveness> liveness_;
};

Search search_in(const Syntax& syntax) {
  const std::vector<Marked> marked = marked_regions(syntax);
  require_own_pragmas_placed(syntax);
  // Clang fills caches as it is read, so one thread reads at a time.
  const auto reading = std::make_shared<std::mutex>();
  const auto weights = std::make_shared<Weights>(syntax, syntax.functions);
  return
      [&syntax, marked, reading, weights](size_t first, size_t count, const Optimizer& optimize) {
        std::unique_lock lock(*reading);
        const Optimizer optimize_unlocked = [&](const Region& region) {
          lock.unlock();
          const bool is_settled = optimize(region);
          lock.lock();
          return is_settled;
        };
        Finder(syntax, marked, *weights, optimize_unlocked).run(first, count);
      };
}

}  // namespace

std::optional<Source> parse(const std::string& file, const std::string& text, const Names& flags,
                            const std::function<void(const Search&)>& use,
                            std::vector<Diagnostic>& diagnostics) {
  return read_syntax(
      file, text, flags, [&](const Syntax& syntax) { use(search_in(syntax)); }, diagnostics);
}

}  // namespace tilewright::clang_c
