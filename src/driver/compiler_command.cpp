#include "driver/compiler_command.h"
#include "support/compilers.h"

namespace tilewright::driver {
namespace {

bool starts_with_any(const std::string& word, const Names& prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](const std::string& prefix) { return word.starts_with(prefix); });
}

const Names& path_options() {
  static const Names options = {"-I",        "-isystem",  "-iquote",  "-idirafter",
                                "-isysroot", "--sysroot", "-include", "-imacros"};
  return options;
}

// Their values may follow in the same word.
const Names& joinable_options() {
  static const Names options = {"-I", "-isystem", "-iquote", "-idirafter", "-D",  "-U",
                                "-o", "-x",       "-MF",     "-MT",        "-MQ", "-MJ"};
  return options;
}

bool takes_value(const std::string& word) {
  static const Names others = {"-L",
                               "-l",
                               "-T",
                               "-u",
                               "-z",
                               "-B",
                               "-target",
                               "--param",
                               "-Xlinker",
                               "-Xassembler",
                               "-mllvm",
                               "-arch",
                               "-dumpbase",
                               "-dumpdir",
                               "-aux-info",
                               "-include-pch",
                               "-iprefix",
                               "-iwithprefix",
                               "-iwithprefixbefore",
                               "-imultilib",
                               "-e",
                               "-Xpreprocessor",
                               "-specs",
                               "-wrapper",
                               "--serialize-diagnostics"};
  return contains(path_options(), word) || contains(joinable_options(), word) ||
         contains(others, word);
}

bool shapes_language(const std::string& word) {
  static const Names prefixes = {"-std=", "--std=", "-fno-builtin", "-fpack-struct", "-stdlib="};
  static const Names words = {"-fwrapv",          "-fno-wrapv",         "-fno-strict-overflow",
                              "-fsigned-char",    "-funsigned-char",    "-fno-signed-char",
                              "-fshort-enums",    "-fno-unsigned-char", "-fshort-wchar",
                              "-fms-extensions",  "-fgnu89-inline",     "-fchar8_t",
                              "-fno-char8_t",     "-fplan9-extensions", "-fno-short-enums",
                              "-fno-short-wchar", "-fno-pack-struct",   "-fstrict-overflow"};
  return starts_with_any(word, prefixes) || contains(words, word) || is_beyond_kernels(word);
}

bool defines_macros(const std::string& word) {
  static const Names prefixes = {"-Wp,", "-include", "-imacros", "-Xpreprocessor"};
  return word == "-D" || word == "-U" || starts_with_any(word, prefixes);
}

bool shapes_preprocessing(const std::string& word) {
  static const Names prefixes = {"-O",         "-march=",   "--target=", "-Wp,-D", "-Wp,-U",
                                 "--sysroot=", "-fopenmp=", "-fPI",      "-fpi"};
  static const Names words = {"-D",       "-U",          "-target",    "-pthread",
                              "-fopenmp", "-ffast-math", "-trigraphs", "-nostdinc"};
  const bool is_feature =
      word.starts_with("-m") && word.find('=') == std::string::npos && !takes_value(word);
  return is_feature || starts_with_any(word, prefixes) || contains(words, word);
}

bool writes_dependencies(const std::string& word) {
  return word.starts_with("-M") || word.starts_with("-Wp,-M");
}

bool makes_no_code(const std::string& word) {
  return contains(Names{"-", "-E", "-M", "-MM", "-###", "-fsyntax-only"}, word);
}

// A word that may name an output or a stage, or hide other flags, in a way that is not known here.
bool is_opaque(const std::string& word) {
  static const Names known = {"--param",    "--sysroot",
                              "--std",      "--target",
                              "--pedantic", "--pedantic-errors",
                              "--static",   "--shared",
                              "--verbose",  "--gcc-toolchain",
                              "--rtlib",    "--specs",
                              "--coverage", "--serialize-diagnostics"};
  const bool is_mixed = word.starts_with("-Wp,") && word.find(",-M") != std::string::npos &&
                        (std::ranges::count(word, ',') > 2 || !word.starts_with("-Wp,-M"));
  return word.starts_with('@') || is_mixed ||
         (word.starts_with("--") && !contains(known, word.substr(0, word.find('='))));
}

bool writes_reports(const std::string& word) {
  return starts_with_any(word, {"-ftime-trace", "-fdump-", "-fsave-optimization-record",
                                "-fopt-info", "-fstack-usage", "-fcallgraph-info"});
}

// The compiler proper heeds these too, but not once the text is preprocessed.
bool hides_code_flag(const std::string& word, const std::optional<std::string>& value) {
  const std::string flags = word == "-Xpreprocessor"   ? "," + value.value_or("")
                            : word.starts_with("-Wp,") ? word
                                                       : "";
  return std::ranges::any_of(
      Names{",-f", ",-m", ",-O", ",-g", ",-std"},
      [&](const std::string& start) { return flags.find(start) != std::string::npos; });
}

// These count what the source runs, or bring its counts, or need its text as it is.
bool needs_source(const std::string& word) {
  static const Names prefixes = {"-save-temps",
                                 "--coverage",
                                 "-coverage",
                                 "-ftest-coverage",
                                 "-fcoverage-mapping",
                                 "-fprofile-arcs",
                                 "-fprofile-generate",
                                 "-fprofile-use",
                                 "-fprofile-instr",
                                 "-fprofile-sample",
                                 "-fcs-profile",
                                 "-fauto-profile",
                                 "-fbranch-probabilities",
                                 "-finstrument-function",
                                 "-fpreprocessed",
                                 "-fdirectives-only",
                                 "-traditional",
                                 "-finput-charset",
                                 "-fmodules",
                                 "-nostdlib",
                                 "-nodefaultlibs"};
  return starts_with_any(word, prefixes);
}

}  // namespace

bool is_beyond_kernels(const std::string& flag) {
  static const Names prefixes = {"-mfpmath=387",
                                 "-mfpmath=both",
                                 "-mfpmath=sse+",
                                 "-mfpmath=sse,",
                                 "-Xclang",
                                 "-fexec-charset",
                                 "-fsso-struct",
                                 "-mbig-endian",
                                 "-ffp-eval-method=double",
                                 "-ffp-eval-method=extended",
                                 "-ffp-model=strict",
                                 "-ffp-exception-behavior=strict",
                                 "-mabi=ilp32",
                                 "-mlong-double-",
                                 "-mms-bitfields",
                                 "-mno-sse"};
  static const Names words = {"-m16",
                              "-m32",
                              "-mx32",
                              "-mno-avx",
                              "-mno-avx2",
                              "-ftrapv",
                              "-frounding-math",
                              "-fsignaling-nans",
                              "-fsingle-precision-constant",
                              "-ffreestanding",
                              "-mgeneral-regs-only",
                              "-msoft-float",
                              "-ansi",
                              "-std=c++98",
                              "-std=c++03",
                              "-std=gnu++98",
                              "-std=gnu++03",
                              "-std=c89",
                              "-std=c90",
                              "-std=gnu89",
                              "-std=gnu90",
                              "-std=iso9899:1990",
                              "-std=iso9899:199409"};
  return starts_with_any(flag, prefixes) || contains(words, flag);
}

Names CompilerCommand::Argument::words() const {
  Names all = {word};
  if (value) all.push_back(*value);
  if (!is_forwarded) return all;
  Names forwarded;
  for (const std::string& own : all) append(forwarded, {"-Xclang", own});
  return forwarded;
}

CompilerCommand::CompilerCommand(const Names& words) {
  auto word = words.begin();
  const auto is_program = [](const std::string& own) {
    return !own.starts_with('-') && !own.starts_with('@') && !is_cxx_file(own) &&
           !contains(Names{".c", ".o", ".a", ".so", ".s", ".S"},
                     std::filesystem::path(own).extension().string());
  };
  for (; word != words.end() && (compiler_.empty() || is_program(*word)); ++word)
    compiler_.push_back(*word);
  for (; word != words.end(); ++word) {
    // This is how CMake gives clang a precompiled header.
    if (words.end() - word >= 4 && word[0] == "-Xclang" && word[1].starts_with("-include") &&
        word[2] == "-Xclang") {
      arguments_.push_back({word[1], word[3], true});
      word += 3;
      continue;
    }
    Argument& argument = arguments_.emplace_back(Argument{*word});
    if ((takes_value(*word) || *word == "-Xclang") && word + 1 != words.end())
      argument.value = *++word;
    for (const std::string& option : joinable_options()) {
      if (!argument.value && argument.word.starts_with(option))
        argument = {option, word->substr(option.size())};
    }
  }
}

bool CompilerCommand::skips_vectorizer(bool is_clang) const {
  static const Names on = {"-ftree-vectorize", "-ftree-loop-vectorize", "-fvectorize"};
  static const Names off = {"-fno-tree-vectorize", "-fno-tree-loop-vectorize", "-fno-vectorize"};
  std::string level = "-O0";
  std::optional<bool> is_asked;
  for (const Argument& own : arguments_) {
    if (own.word.starts_with("-O")) level = own.word;
    if (contains(on, own.word) || contains(off, own.word)) is_asked = contains(on, own.word);
  }
  const Names scalar =
      is_clang ? Names{"-O", "-O1", "-Og", "-Oz"} : Names{"-O", "-O1", "-O2", "-Og", "-Os", "-Oz"};
  return level != "-O0" && !is_asked.value_or(!contains(scalar, level));
}

bool CompilerCommand::has(std::string_view flag) const {
  return std::ranges::any_of(arguments_,
                             [&](const Argument& own) { return own.word.starts_with(flag); });
}

std::optional<std::string> CompilerCommand::flag_against_rewriting() const {
  const auto found = std::ranges::find_if(arguments_, [&](const Argument& own) {
    return needs_source(own.word) || hides_code_flag(own.word, own.value) ||
           (own.is_forwarded && sources().size() > 1);
  });
  return found == arguments_.end() ? std::nullopt : std::optional(found->word);
}

Names CompilerCommand::sources() const {
  Names files;
  for (const auto& [word, value, is_forwarded] : arguments_) {
    const bool is_stream =
        word == "-o" && (value == "-" || value.value_or("").starts_with("/dev/"));
    if (makes_no_code(word) || is_opaque(word) || is_stream ||
        (word == "-x" && value != "c" && value != "c++" && value != "none"))
      return {};
    if (!word.starts_with('-') && (word.ends_with(".c") || is_cxx_file(word)))
      files.push_back(word);
  }
  return files;
}

bool CompilerCommand::is_cxx(const std::string& source) const {
  std::string language = "none";
  for (auto own = arguments_.begin(); own != arguments_.end() && own->word != source; ++own) {
    if (own->word == "-x") language = own->value.value_or(language);
  }
  const std::string driver = std::filesystem::path(compiler_.back()).filename();
  const bool is_for_cxx = std::ranges::any_of(
      Names{"++", "cxx", "CC"},
      [&](const std::string& sign) { return driver.find(sign) != std::string::npos; });
  return language == "none" ? is_cxx_file(source) || is_for_cxx : language == "c++";
}

std::optional<std::string> CompilerCommand::plain_object() const {
  // These read or write further files.
  static const Names others = {"-gsplit-dwarf",
                               "-fplugin",
                               "-fpass-plugin",
                               "-specs",
                               "--specs",
                               "-B",
                               "-Wa,",
                               "-Xassembler",
                               "-wrapper",
                               "-fsanitize-ignorelist",
                               "-fsanitize-blacklist",
                               "-fsanitize-coverage",
                               "-aux-info",
                               "-dump",
                               "-MJ",
                               "--serialize-diagnostics",
                               "-fdiagnostics-format",
                               "-mllvm",
                               "-R",
                               "-frecord",
                               "-fembed"};
  const Names files = sources();
  std::string object =
      files.empty() ? "" : std::filesystem::path(files.front()).filename().replace_extension(".o");
  bool stops = false;
  for (const auto& [word, value, is_forwarded] : arguments_) {
    const bool is_other_input = !word.starts_with('-') && !contains(files, word);
    if (is_other_input || is_forwarded || writes_reports(word) || starts_with_any(word, others) ||
        contains(Names{"-S", "-v", "-H"}, word))
      return std::nullopt;
    if (word == "-o") object = value.value_or("");
    stops = stops || word == "-c";
  }
  return stops && files.size() == 1 && !object.empty() ? std::optional(object) : std::nullopt;
}

bool CompilerCommand::asks_for_warnings() const {
  const auto asks = [](const Argument& own) {
    return own.word == "-fanalyzer" ||
           (own.word.starts_with("-W") && !starts_with_any(own.word, {"-Wno-", "-Wl,", "-Wp,"}));
  };
  return std::ranges::any_of(arguments_, asks) &&
         !contains(mapped(arguments_, &Argument::word), "-w");
}

bool CompilerCommand::writes_depfile() const {
  return std::ranges::any_of(arguments_,
                             [](const Argument& own) { return writes_dependencies(own.word); });
}

Names CompilerCommand::language_flags() const {
  Names flags;
  for (const Argument& argument : arguments_) {
    if (shapes_language(argument.word)) append(flags, argument.words());
  }
  return flags;
}

Names CompilerCommand::parse_flags(const std::filesystem::path& directory) const {
  Names flags = language_flags();
  // A cross compiler is named after its target.
  const std::string program = std::filesystem::path(compiler_.back()).filename();
  if (program.starts_with("aarch64-linux")) flags.emplace_back("--target=aarch64-linux-gnu");
  for (const Argument& argument : arguments_) {
    const bool is_path = contains(path_options(), argument.word);
    if ((!is_path && !shapes_preprocessing(argument.word)) || is_beyond_kernels(argument.word))
      continue;
    Argument own{argument.word, argument.value};
    // A forced header is looked for on the include path too.
    const std::filesystem::path beside = directory / own.value.value_or("");
    std::error_code ignored;
    if (is_path && own.value && std::filesystem::exists(beside, ignored))
      own.value = beside.string();
    append(flags, own.words());
  }
  return flags;
}

Names CompilerCommand::bare(Macros macros) const {
  static const Names dropped = {"-o",  "-x",  "-c",  "-S", "-P",
                                "-C",  "-CC", "-H",  "-v", "-dM",
                                "-dN", "-dI", "-dU", "-l", "--serialize-diagnostics"};
  Names command = compiler_;
  for (const Argument& argument : arguments_) {
    const std::string& word = argument.word;
    // Any other word is the value of an option that is not known here.
    std::error_code ignored;
    const bool is_input = !word.starts_with('-') && std::filesystem::is_regular_file(word, ignored);
    if (!is_input && !contains(dropped, word) && !writes_dependencies(word) &&
        !writes_reports(word) && (macros == Macros::Kept || !defines_macros(word)))
      append(command, argument.words());
  }
  return command;
}

Names CompilerCommand::with_preprocessed(
    const std::map<std::string, std::string>& replacements) const {
  Names command = compiler_;
  std::string language = "none";
  for (const Argument& argument : arguments_) {
    const bool is_dump = argument.word.starts_with("-fdump-") ||
                         argument.word.starts_with("-fsave-optimization-record");
    if (writes_dependencies(argument.word) || is_dump || argument.is_forwarded) continue;
    if (argument.word == "-x") language = argument.value.value_or(language);
    const auto copy = replacements.find(argument.word);
    if (copy == replacements.end()) {
      append(command, argument.words());
    } else if (language == "none") {
      command.push_back(copy->second);
    } else {
      append(command, {"-x", is_cxx(argument.word) ? "c++-cpp-output" : "cpp-output", copy->second,
                       "-x", language});
    }
  }
  return command;
}

}  // namespace tilewright::driver
