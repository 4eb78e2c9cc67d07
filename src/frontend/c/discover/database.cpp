#include "frontend/c/discover/database.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tilewright::clang_c {

BuildCommand command_for(const std::string& file, const std::filesystem::path& place) {
  namespace tooling = clang::tooling;
  const std::filesystem::path path =
      std::filesystem::is_regular_file(place) ? place : place / "compile_commands.json";
  if (!std::filesystem::exists(path))
    fail_at({path.string()},
            "there is no such file; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  const std::string text = read_file(path);
  std::string problem;
  auto database = tooling::JSONCompilationDatabase::loadFromBuffer(
      without_byte_order_mark(text), problem, tooling::JSONCommandLineSyntax::Gnu);
  if (!database) fail_at({path.string()}, "this is no compilation database: {}", problem);
  const std::vector<tooling::CompileCommand> commands =
      tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem())
          ->getCompileCommands(std::filesystem::absolute(file).lexically_normal().string());
  if (commands.empty())
    fail_at({path.string()},
            "it has no command for '{}'; give that file's flags after '--' instead", file);
  return {commands.front().Directory, commands.front().CommandLine};
}

Names with_response_files(const Names& command) {
  llvm::SmallVector<const char*> words;
  for (const std::string& word : command) words.push_back(word.c_str());
  llvm::BumpPtrAllocator memory;
  if (llvm::errorToBool(llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                            .expandResponseFiles(words)))
    return command;
  return {words.begin(), words.end()};
}

}  // namespace tilewright::clang_c
