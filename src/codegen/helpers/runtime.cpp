#include "codegen/helpers/runtime.h"

#include <map>
#include <regex>

#include "codegen/helpers/embedded_runtime.h"
#include "codegen/helpers/neon.h"
#include "codegen/helpers/placeholders.h"
#include "codegen/helpers/records.h"
#include "ir/core/math_functions.h"
#include "support/names.h"
#include "support/text.h"
#include "tilewright/type.h"

namespace tilewright::codegen {
namespace {

using Isa = Machine::Isa;
using Values = std::map<std::string, std::string>;

bool is_x86(Isa isa) {
  return Machine{.isa = isa}.is_x86();
}

// The first snippet called `name` in `files`, or nothing.
std::string find_snippet(const Names& files, const std::string& name) {
  const std::string marker = "//@ " + name + "\n";
  for (const std::string& file : files) {
    std::string_view text = runtime_file(file);
    const size_t at = text.find(marker);
    if (at == std::string_view::npos) continue;
    text.remove_prefix(at + marker.size());
    return std::string(text.substr(0, text.find("\n//@ "))) + "\n";
  }
  return "";
}

std::string filled(std::string text, const Values& values) {
  // Backwards, so that a placeholder goes before any other that its name starts with.
  for (auto value = values.rbegin(); value != values.rend(); ++value) {
    text = replaced(text, "$" + value->first, value->second);
  }
  return text;
}

Values target_values(Isa isa) {
  Names features = {"avx2", "fma", "f16c"};
  if (isa == Isa::Avx512) append(features, {"avx512f", "avx512vl", "avx512bw", "avx512dq"});
  const Names macros = mapped(features, [](std::string feature) {
    for (char& letter : feature) letter = static_cast<char>(std::toupper(letter));
    return "defined(__" + feature + "__)";
  });
  const Names tests = mapped(without(features, {"f16c"}), [](const std::string& feature) {
    return "__builtin_cpu_supports(\"" + feature + "\")";
  });
  return {{"FEATURES", joined(features, ",")},
          {"WIDTH", isa == Isa::Avx512 ? "512" : "256"},
          {"GUARANTEED", joined(macros, " && \\\n    ")},
          {"SUPPORTED", joined(tests, " &&\n         ")}};
}

// For `tw_rounded_f32`, `tw_shielded_add_product_f64x4` and the like.
std::string contraction_snippet(const std::string& name) {
  static const std::regex pattern(
      R"(tw_(rounded|(shielded_|block_|branching_)?(add_product|subtract_product|product_minus))_(f(32|64)(x\d+)?))");
  std::smatch match;
  if (!std::regex_match(name, match, pattern)) return "";
  const std::string vector = match[4];
  const std::string type =
      match[6].matched ? "tw_" + vector : Type{Type::Kind::Float, std::stoi(match[5])}.c_name();
  const bool is_first = match[3] == "product_minus";
  const auto sum = [&](const std::string& product) {
    return is_first ? product + " - c" : (match[3] == "add_product" ? "c + " : "c - ") + product;
  };
  // What stands before and after the sum. TW_END_SUM may make a block of registers spill, and would
  // hide a scalar sum from Clang's vectorizer.
  struct Barriers {
    std::string before, after_scalar, after_vector;
  };
  const std::string chain = "  TW_END_CHAIN(result);\n";
  const std::string end = "  TW_END_SUM(result);\n";
  const std::map<std::string, Barriers> forms = {
      {"", {"", chain + end, chain + end}},
      {"shielded_", {"  TW_HIDE_AFTER(b, c);\n", chain + end, chain + end}},
      {"block_", {}},
      {"branching_", {"", "", chain + end}}};
  const Barriers& barriers = forms.at(match[2]);
  return filled(
      find_snippet({"contraction.c.in"}, match[1] == "rounded" ? "tw_rounded_$V" : "tw_$F_$V"),
      {{"F", match[1]},
       {"INLINE", match[6].matched ? "TW_INLINE" : "TW_SCALAR"},
       {"V", vector},
       {"X", type},
       {"PARAMETERS",
        fmt::format(fmt::runtime(is_first ? "{0} a, {0} b, {0} c" : "{0} c, {0} a, {0} b"), type)},
       {"END", match[6].matched ? barriers.after_vector : barriers.after_scalar},
       {"SHIELD", barriers.before},
       {"FUSED", sum("a * b")},
       {"UNFUSED", sum(fmt::format("tw_rounded_{}(a * b)", vector))}});
}

// For `tw_real_of_product_f64x4`, `tw_times_f32` and the like.
std::string complex_snippet(const std::string& name) {
  static const std::regex pattern(
      R"(tw_(times|over|plain_product|(real|imag)_of_(product|quotient))_(f(32|64))(x(\d+))?)");
  std::smatch match;
  if (!std::regex_match(name, match, pattern)) return "";
  const std::string snippet = match[2].matched
                                  ? match[3].str() + (match[6].matched ? " in lanes" : "")
                                  : "tw_" + match[1].str() + "_$V";
  const std::string rounded = "tw_rounded_" + match[4].str() + match[6].str();
  return filled(find_snippet({"complex.c.in"}, snippet),
                {{"F", match[1]},
                 {"FORMULA", match[2] == "real" ? fmt::format("{0}(a * c) - {0}(b * d)", rounded)
                                                : fmt::format("{0}(a * d) + {0}(b * c)", rounded)},
                 {"PART", "__" + match[2].str() + "__"},
                 {"S", match[4]},
                 {"V", match[4].str() + match[6].str()},
                 {"M", "i" + match[5].str() + match[6].str()},
                 {"LANES", match[7]},
                 {"T", Type{Type::Kind::Float, std::stoi(match[5])}.c_name()}});
}

// For `saturated_i16`, `fitting_i32` and the like.
std::string narrowing_snippet(Isa isa, const std::string& name, Type type, int lanes,
                              Values values) {
  static const std::regex pattern("(saturated|fitting)_(i(16|32|64))");
  std::smatch match;
  if (!std::regex_match(name, match, pattern)) return "";
  const int bits = std::stoi(match[3]);
  values["FROM"] = match[2];
  values["W"] = fmt::format("{}x{}", match[2].str(), lanes);
  for (int own = bits; own > type.bits; own /= 2) {
    const bool is_unsigned = own / 2 == type.bits && type.kind == Type::Kind::Unsigned;
    values["PACKS"] +=
        fmt::format("  TW_BINARY(\"vpack{}s{}{}\", low, {});\n", is_unsigned ? 'u' : 's',
                    width_letter(own), width_letter(own / 2), own == bits ? "high" : "low");
  }
  const bool packs = is_x86(isa) && bits <= 32 && (lanes * bits == 128 || lanes * bits == 256);
  return filled(
      find_snippet({packs ? "packs_x86.c.in" : "integers.c.in"}, "tw_" + match[1].str() + "_$V"),
      values);
}

// For `scalar_to_f16`, `scalar_near_exp` and the like.
std::string scalar_snippet(const std::string& name, Type type, int lanes) {
  const std::string function = name.substr(name.find('_') + 1);
  const Type bits{Type::Kind::Unsigned, 16};
  const Type given = function.starts_with("from_") ? bits : type;
  return filled(find_snippet({"vectors.c.in"}, "tw_scalar_$F_$V"),
                {{"F", function},
                 {"V", fmt::format("{}x{}", type.name(), lanes)},
                 {"W", fmt::format("{}x{}", given.name(), lanes)},
                 {"GIVEN", given.c_name()},
                 {"RESULT", (function.starts_with("to_") ? bits : type).c_name()}});
}

std::string vector_snippet(Isa isa, const std::string& name) {
  static const std::regex pattern(R"(tw_((\w+)_)?([fiu])(8|16|32|64)x(\d\d?))");
  std::smatch match;
  if (!std::regex_match(name, match, pattern)) return "";
  const Type::Kind integer = match[3] == "i" ? Type::Kind::Signed : Type::Kind::Unsigned;
  const Type type{match[3] == "f" ? Type::Kind::Float : integer, std::stoi(match[4])};
  const int lanes = std::stoi(match[5]);
  Names files = {"vectors.c.in",
                 "integers.c.in",
                 "records.c.in",
                 "extrema.c.in",
                 "approximate.c.in",
                 "halves.c.in",
                 type.bits == 32 ? "approximate_f32.c.in" : "approximate_f64.c.in"};
  if (lanes * type.bits >= 128 && is_x86(isa)) {
    files.insert(files.begin(), "math_x86.c.in");
    if (lanes * type.bits == 512) files.insert(files.begin(), "math_x86_512.c.in");
    if (lanes * type.bits > 128)
      files.insert(files.begin(),
                   lanes * type.bits == 256 ? "records_avx2.c.in" : "records_avx512.c.in");
    files.insert(files.begin(), "halves_x86.c.in");
    const bool has_instructions = isa == Isa::Avx512 || type.is_float() || type.bits < 64;
    if (has_instructions) files.insert(files.begin(), "extrema_x86.c.in");
    files.insert(has_instructions ? files.begin() : files.end(), "integers_x86.c.in");
    if (isa == Isa::Avx512) files.insert(files.begin(), "masks_avx512.c.in");
    if (isa == Isa::Avx2)
      files.insert(files.begin(), type.bits >= 32 ? "masks_avx2.c.in" : "bytes_avx2.c.in");
  }
  Values values = vector_values(isa, type, lanes);
  values.merge(triple_patterns(type, lanes));
  values["F"] = match[2];
  values["LIBM"] = library_function(match[2], type);
  if (match[2].str().starts_with("scalar_")) return scalar_snippet(match[2], type, lanes);
  std::string own = find_snippet(files, "tw_" + match[1].str() + "$V");
  if (own.empty()) own = record_snippet(match[2], type, lanes);
  if (own.empty()) own = narrowing_snippet(isa, match[2], type, lanes, values);
  const auto arity = math_function_arity(match[2]);
  if (isa == Isa::Neon && !own.empty()) {
    const std::string neon =
        find_snippet({"neon.c.in"}, neon_snippet_name(match[2], type, lanes, values));
    if (!neon.empty())
      own =
          "#if defined __AARCH64EL__ && defined __ARM_NEON\n" + neon + "#else\n" + own + "#endif\n";
  }
  if (!own.empty() || !arity) return filled(own, values);
  // A function of the C library that has no instruction is called for each lane.
  return filled(find_snippet(files, fmt::format("each{}", *arity)), values);
}

Names common_files(Isa isa) {
  const char* target = is_x86(isa) ? "target_x86.c.in" : "target_portable.c";
  return {"tiles.c",          "system.c",     "overlap.c",        "wavefront.c",
          "platform.c",       "caller.c",     "threads.c",        "teams.c",
          "shares.c",         "profile.c",    "call_site.c",      target,
          "contraction.c.in", "vectors.c.in", "extrema_x86.c.in", "integers_x86.c.in",
          "integers.c.in",    "records.c.in", "neon.c.in",        "complex.c.in"};
}

}  // namespace

bool Runtime::has_name(const std::string& name) {
  static const std::set<std::string> spelled = [] {
    std::set<std::string> all;
    for (const std::string& file : common_files(Isa::Avx512)) {
      for (const std::string& own : identifiers_in(runtime_file(file))) all.insert(own);
    }
    return all;
  }();
  return spelled.contains(name) || !Runtime({.isa = Isa::Avx512}).snippet(name).empty();
}

std::string Runtime::snippet(const std::string& name) const {
  const std::string text = find_snippet(common_files(machine_.isa), name);
  if (!text.empty()) return filled(text, target_values(machine_.isa));
  const std::string own = contraction_snippet(name) + complex_snippet(name);
  return own.empty() ? vector_snippet(machine_.isa, name) : own;
}

std::string Runtime::helpers_for(std::string_view code) {
  std::string helpers;
  map_identifiers(code, [&](const std::string& name) {
    if ((name.starts_with("tw_") || name.starts_with("TW_")) && seen_.insert(name).second) {
      const std::string text = snippet(name);
      helpers += helpers_for(text);
      if (!text.empty()) helpers += text.ends_with("\n\n") ? text : text + "\n";
    }
    return name;
  });
  return helpers;
}

}  // namespace tilewright::codegen
