#include "driver/compiler_command.h"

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
  static const Names others = {"-L",     "-l",      "-T",        "-u",       "-z",
                               "-B",     "-target", "--param",   "-Xlinker", "-Xassembler",
                               "-mllvm", "-arch",   "-dumpbase", "-dumpdir", "-aux-info"};
  return contains(path_options(), word) || contains(joinable_options(), word) ||
         contains(others, word);
}

bool shapes_language(const std::string& word) {
  static const Names prefixes = {
      "-D",        "-U",         "-std=",        "--std=",        "-O",       "-march=",
      "--target=", "--sysroot=", "-fno-builtin", "-fpack-struct", "-fopenmp="};
  static const Names words = {"-target",
                              "-ansi",
                              "-m32",
                              "-m64",
                              "-mx32",
                              "-pthread",
                              "-nostdinc",
                              "-fopenmp",
                              "-fwrapv",
                              "-fno-wrapv",
                              "-fno-strict-overflow",
                              "-fsigned-char",
                              "-funsigned-char",
                              "-fno-signed-char",
                              "-fno-unsigned-char",
                              "-fshort-enums",
                              "-ffreestanding",
                              "-fms-extensions",
                              "-fgnu89-inline",
                              "-ffast-math",
                              "-trigraphs"};
  return starts_with_any(word, prefixes) || contains(words, word);
}

bool makes_no_code(const std::string& word) {
  return contains(Names{"-", "-E", "-M", "-MM", "-###", "-fsyntax-only"}, word);
}

bool is_beyond_kernels(const std::string& word) {
  static const Names prefixes = {"@",
                                 "-mno-sse",
                                 "-mfpmath=387",
                                 "-Xclang",
                                 "-Xpreprocessor",
                                 "-finput-charset",
                                 "-fexec-charset",
                                 "-save-temps"};
  static const Names words = {"-fpreprocessed",
                              "-m32",
                              "-mno-avx",
                              "-mno-avx2",
                              "-ftrapv",
                              "-frounding-math",
                              "-fsingle-precision-constant",
                              "-ffreestanding",
                              "-mgeneral-regs-only",
                              "-msoft-float",
                              "-ansi",
                              "-std=c89",
                              "-std=c90",
                              "-std=gnu89",
                              "-std=gnu90",
                              "-std=iso9899:1990",
                              "-std=iso9899:199409"};
  return starts_with_any(word, prefixes) || contains(words, word);
}

}  // namespace

CompilerCommand::CompilerCommand(const Names& words) {
  auto word = words.begin();
  const auto is_program = [](const std::string& own) {
    return !own.starts_with('-') && !own.starts_with('@') &&
           !contains(Names{".c", ".o", ".a", ".so", ".s", ".S"},
                     std::filesystem::path(own).extension().string());
  };
  for (; word != words.end() && (compiler_.empty() || is_program(*word)); ++word)
    compiler_.push_back(*word);
  for (; word != words.end(); ++word) {
    Argument& argument = arguments_.emplace_back(Argument{*word});
    if (takes_value(*word) && word + 1 != words.end()) argument.value = *++word;
    for (const std::string& option : joinable_options()) {
      if (!argument.value && argument.word.starts_with(option))
        argument = {option, word->substr(option.size())};
    }
  }
}

bool CompilerCommand::has(std::string_view flag) const {
  return std::ranges::any_of(arguments_,
                             [&](const Argument& own) { return own.word.starts_with(flag); });
}

std::optional<std::string> CompilerCommand::flag_beyond_kernels() const {
  const auto found = std::ranges::find_if(arguments_, is_beyond_kernels, &Argument::word);
  return found == arguments_.end() ? std::nullopt : std::optional(found->word);
}

Names CompilerCommand::sources() const {
  Names files;
  for (const auto& [word, value] : arguments_) {
    const bool is_stream =
        word == "-o" && (value == "-" || value.value_or("").starts_with("/dev/"));
    if (makes_no_code(word) || is_stream || (word == "-x" && value != "c" && value != "none"))
      return {};
    if (!word.starts_with('-') && word.ends_with(".c")) files.push_back(word);
  }
  const auto is_for_cpp = [](const std::string& program) {
    return std::filesystem::path(program).filename().string().find("++") != std::string::npos;
  };
  return std::ranges::any_of(compiler_, is_for_cpp) ? Names{} : files;
}

Names CompilerCommand::parse_flags(const std::filesystem::path& directory) const {
  Names flags;
  for (const auto& [word, value] : arguments_) {
    const bool is_path = contains(path_options(), word);
    if (word.starts_with("-Wp,-D") || word.starts_with("-Wp,-U")) flags.push_back(word);
    if (!is_path && !shapes_language(word)) continue;
    flags.push_back(word);
    // A forced header is looked for on the include path too.
    const bool is_moved = is_path && value && std::filesystem::exists(directory / *value);
    if (value) flags.push_back(is_moved ? (directory / *value).string() : *value);
  }
  return flags;
}

Names CompilerCommand::target_query() const {
  Names command = compiler_;
  for (const auto& [word, value] : arguments_) {
    if (!word.starts_with("-m") && !word.starts_with("--target=") && word != "-target") continue;
    command.push_back(word);
    if (value) command.push_back(*value);
  }
  append(command, {"-dM", "-E", "-x", "c", "/dev/null"});
  return command;
}

Names CompilerCommand::with_sources(const std::map<std::string, std::string>& replacements) const {
  Names command = compiler_;
  for (const auto& [word, value] : arguments_) {
    if (word.starts_with("-M") || word.starts_with("-Wp,-M")) continue;
    command.push_back(replacements.contains(word) ? replacements.at(word) : word);
    if (value) command.push_back(*value);
  }
  command.emplace_back("-w");
  return command;
}

}  // namespace tilewright::driver
