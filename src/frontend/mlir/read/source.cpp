#include "frontend/mlir/read/source.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Diagnostics.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/Parser/Parser.h>
#include <sys/mman.h>

#include <thread>

#include "support/error.h"
#include "support/text.h"

namespace tilewright::from_mlir {
namespace {

// A line may hold a whole tensor.
Names starts_of_lines(std::string_view text) {
  constexpr size_t kShown = 200;
  constexpr size_t kMostLines = 1'000'000;
  Names lines;
  while (!text.empty() && lines.size() < kMostLines) {
    const size_t end = std::min(text.find('\n'), text.size() - 1);
    const std::string_view start = text.substr(0, std::min(end + 1, kShown));
    lines.emplace_back(start.substr(0, start.find_first_of(std::string_view("\r\n\0", 3))));
    text.remove_prefix(end + 1);
  }
  return lines;
}

// Weights make strings of gigabytes, so this goes from quote to quote.
size_t end_of_string(std::string_view text, size_t at) {
  do {
    at = text.find('"', at + 1);
  } while (at != std::string_view::npos && (at - text.find_last_not_of('\\', at - 1)) % 2 == 0);
  return at;
}

// MLIR's parser calls itself for each level, until its stack ends.
void require_shallow(const std::string& file, std::string_view text) {
  constexpr int kDeepest = 500;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') {
      at = end_of_string(text, at);
    } else if (text.substr(at).starts_with("//")) {
      at = text.find('\n', at);
    } else if (byte == '}' || byte == ']' || byte == ')') {
      --depth;
    } else if ((byte == '{' || byte == '[' || byte == '(') && ++depth > kDeepest) {
      const auto line = static_cast<int>(std::ranges::count(text.substr(0, at), '\n'));
      fail_at(locate_on_line(file, text, at, line + 1), "brackets nest deeper than {}", kDeepest);
    }
    if (at == std::string_view::npos) return;
  }
}

}  // namespace

std::unique_ptr<mlir::MLIRContext> new_context() {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  auto context =
      std::make_unique<mlir::MLIRContext>(registry, mlir::MLIRContext::Threading::DISABLED);
  // Exporters leave attributes of their own. An unknown op is refused where it is needed.
  context->allowUnregisteredDialects();
  context->loadDialect<mlir::scf::SCFDialect>();
  return context;
}

Source::Source(mlir::MLIRContext& context, const std::string& path, std::string name)
    : name_(std::move(name)) {
  constexpr size_t kMostBytes = size_t{8} << 30U;
  const auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer) fail_at({name_}, "cannot read the file: {}", buffer.getError().message());
  const std::string_view text = without_byte_order_mark((*buffer)->getBuffer());
  if (text.size() > kMostBytes)
    fail_at({name_}, "the file is larger than the limit of {} GiB", kMostBytes >> 30U);
  const bool is_bytecode = mlir::isBytecode(**buffer);
  if (!is_bytecode && text.substr(0, 2 * sizeof(char32_t)).find('\0') != std::string_view::npos)
    fail_at({name_}, "the file holds NUL bytes; save it as UTF-8 text");
  // A model's text is twice as large as its weights, and is read once. So its pages can go.
  const std::jthread releaser([&](const std::stop_token& done) {
    constexpr auto kPause = std::chrono::milliseconds(5);
    if ((*buffer)->getBufferKind() != llvm::MemoryBuffer::MemoryBuffer_MMap) return;
    for (; !done.stop_requested(); std::this_thread::sleep_for(kPause))
      madvise(const_cast<char*>((*buffer)->getBufferStart()), (*buffer)->getBufferSize(),
              MADV_DONTNEED);
  });
  if (!is_bytecode) {
    lines_ = starts_of_lines(text);
    require_shallow(name_, text);
  }

  std::optional<Error> first;
  const mlir::ScopedDiagnosticHandler handler(&context, [&](const mlir::Diagnostic& own) {
    constexpr size_t kLongest = 1000;
    if (own.getSeverity() == mlir::DiagnosticSeverity::Error && !first)
      first.emplace(own.str().substr(0, kLongest), locate(own.getLocation()));
  });
  llvm::SourceMgr manager;
  manager.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, name_), {});
  module_ = mlir::parseSourceFile<mlir::ModuleOp>(manager, &context);
  if (!module_) throw first.value_or(Error("MLIR cannot read this file", {name_}));
  decompose_winograd_ops(*module_);
}

Location Source::locate(mlir::Location location) const {
  const auto place = location->findInstanceOf<mlir::FileLineColRange>();
  if (!place) return {name_};
  Location found{place.getFilename().str(), static_cast<int>(place.getStartLine()),
                 static_cast<int>(place.getStartColumn())};
  if (found.file == name_ && found.line >= 1 && found.line <= std::ssize(lines_))
    found.line_text = lines_[found.line - 1];
  return found;
}

}  // namespace tilewright::from_mlir
