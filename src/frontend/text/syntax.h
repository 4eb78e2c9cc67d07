#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/schedule.h"
#include "support/weights.h"

// The grammar of `.tw` and `.tws` files, as docs/language.md and docs/schedules.md give it.
namespace tilewright::text {

/// `name: type[shape] strided[strides]`, of which all after the type is optional.
struct Declaration {
  Term name;
  Term type;  ///< A Name, or an Element whose parts are the shape.
  bool is_in_place = false;
  bool is_strided = false;
  std::optional<Term> strides;
};

/// `targets = values`, for elements, whole tensors or a scalar.
struct Equation {
  bool declares = false;     ///< It starts with `let`.
  bool accumulates = false;  ///< It has `+=`.
  std::vector<Term> targets;
  std::vector<Term> values;
  std::vector<Term> ranges;  ///< The iterators after `where`.
};

/// `assert condition where ranges else "message"`.
struct Claim {
  Term condition;
  std::vector<Term> ranges;
  std::string message;
};

/// A declaration, an equation, both, a loop, or an assertion.
struct Line {
  Location location;
  std::optional<Declaration> declaration;
  std::optional<Equation> equation;
  std::optional<Term> range;
  std::vector<Line> body;
  std::optional<Claim> claim;
};

/// `function name(arguments) -> type { lets return value }`, on scalars.
struct FunctionSyntax {
  Term name;
  std::vector<Declaration> arguments;
  Term type;
  std::vector<std::pair<Term, Term>> lets;
  Term value;
};

struct KernelSyntax {
  Term name;
  std::vector<Declaration> arguments;
  std::vector<Declaration> results;
  std::vector<Line> body;
};

struct FileSyntax {
  std::vector<KernelSyntax> kernels;
  std::vector<FunctionSyntax> functions;
  std::vector<Schedule> schedules;
  std::shared_ptr<const weights::File> weights;
};

/// These throw a located Error.
FileSyntax parse_file(const std::string& file, std::string_view text,
                      std::span<const Location> origins = {});
std::vector<Schedule> parse_schedules(const std::string& file, std::string_view text);

/// Parses one line of a schedule's body.
Step parse_step(std::string_view text, const std::string& file = "");
Term parse_term(std::string_view text);

/// True when the first word of `text` starts a kernel, a function, a schedule or the line of
/// weights.
bool is_tensor_language(std::string_view text);

}  // namespace tilewright::text
