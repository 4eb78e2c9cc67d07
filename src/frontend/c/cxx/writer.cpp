#include "frontend/c/cxx/writer.h"

#include "support/text.h"

namespace tilewright::clang_c::cxx {
namespace {

using Line = Writer::Line;
using Lines = Writer::Lines;
using Kind = Line::Kind;

// It stands on both sides of a read's name.
constexpr char kMark = '@';
constexpr size_t kLongestValue = 100'000;

// OpenMP takes none around a loop's test.
std::string without_outer_parentheses(const std::string& text) {
  int depth = 0;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    depth += (text[at] == '(' ? 1 : 0) - (text[at] == ')' ? 1 : 0);
    if (depth == 0) return text;
  }
  return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

template <typename Replace>
std::string with_reads(const std::string& text, const Replace& replace) {
  std::string result;
  size_t at = 0;
  for (size_t open = 0; (open = text.find(kMark, at)) != std::string::npos;) {
    result += text.substr(at, open - at);
    at = text.find(kMark, open + 1) + 1;
    result += replace(text.substr(open, at - open));
  }
  return result + text.substr(at);
}

void drop_unused(Lines& lines, std::set<std::string>& used) {
  for (size_t index = lines.size(); index-- > 0;) {
    Line& line = lines[index];
    if (line.kind == Kind::Read && !used.contains(line.name)) {
      lines.erase(lines.begin() + static_cast<ptrdiff_t>(index));
      continue;
    }
    with_reads(line.text, [&](const std::string& name) { return *used.insert(name).first; });
    for (Lines* part : {&line.otherwise, &line.body, &line.step, &line.start})
      drop_unused(*part, used);
  }
}

bool declares(const Line& line) {
  return line.kind == Kind::Declaration || line.kind == Kind::Read;
}

class Printer {
 public:
  explicit Printer(std::vector<clang::SourceLocation>& origins) : origins_(origins) {}

  const std::string& text() const { return text_; }

  void print(const Lines& lines) {
    for (const Line& line : lines) {
      if (line.kind == Kind::For) {
        print_loop(line);
        continue;
      }
      print_pragmas(line);
      if (line.kind == Kind::Statement || declares(line)) {
        add(line, simple(line) + ";");
        continue;
      }
      add(line, line.kind == Kind::If   ? "if (" + line.text + ") {"
                : line.kind == Kind::Do ? "do {"
                                        : "{");
      print(line.body);
      if (!line.otherwise.empty()) add(line, "} else {");
      print(line.otherwise);
      add(line, line.kind == Kind::Do ? "} while (" + line.text + ");" : "}");
    }
  }

 private:
  static std::string simple(const Line& line) {
    if (!declares(line)) return line.text;
    return line.text.empty() ? line.declarator : line.declarator + " = " + line.text;
  }

  void add(const Line& line, std::string text) {
    std::erase(text, kMark);
    text_ += text + "\n";
    origins_.push_back(line.origin);
  }

  void print_pragmas(const Line& line) {
    for (const std::string& pragma : line.pragmas) add(line, pragma);
  }

  // The lifter looks for a counter's first value in the head of its loop.
  void print_loop(const Line& loop) {
    const auto is_simple = [](const Line& own) {
      return own.kind == Kind::Statement || declares(own);
    };
    Lines before;
    Names start;
    if (!std::ranges::all_of(loop.start, is_simple)) {
      before = loop.start;
    } else if (loop.start.size() == 1) {
      start = {simple(loop.start.front())};
    } else {
      for (Line own : loop.start) {
        if (!own.text.empty())
          start.push_back(declares(own) ? own.name + " = " + own.text : own.text);
        own.text.clear();
        if (declares(own)) before.push_back(own);
      }
    }
    if (!before.empty()) add(loop, "{");
    print(before);
    print_pragmas(loop);
    add(loop,
        fmt::format("for ({}; {}; {}) {{", joined(start), without_outer_parentheses(loop.text),
                    joined(mapped(loop.step, &Line::text))));
    print(loop.body);
    add(loop, before.empty() ? "}" : "}}");
  }

  std::vector<clang::SourceLocation>& origins_;
  std::string text_;
};

}  // namespace

bool Writer::Storage::may_overlap(const Storage& other) const {
  if (kind == Kind::Anything || other.kind == Kind::Anything) return true;
  if (kind == Kind::Variable || other.kind == Kind::Variable)
    return kind == other.kind && name == other.name;
  if (type != other.type) return false;
  return kind != Kind::Member || other.kind != Kind::Member || name != other.name ||
         offset == other.offset;
}

std::string Writer::read(clang::QualType type, const std::string& hint,
                         const std::string& expression, const Storage& storage) {
  std::vector<Storage> sources = {storage};
  for (const Pending& own : pending_) {
    if (expression.find(own.declaration.name) != std::string::npos) append(sources, own.sources);
  }
  // Chains of reads would double the list each time.
  constexpr size_t kMostSources = 64;
  if (sources.size() > kMostSources) sources = {Storage{}};
  const std::string name = fmt::format("{0}{1}{2}{3}{0}", kMark, hint, kOwnName, ++read_count_);
  pending_.push_back({{.kind = Kind::Read,
                       .text = expanded(expression),
                       .declarator = layouts_.declarator(type, name),
                       .name = name,
                       .origin = origin},
                      sources});
  return name;
}

std::string Writer::expanded(const std::string& value) const {
  std::string text = with_reads(value, [&](const std::string& name) {
    const auto read = std::find_if(pending_.rbegin(), pending_.rend(), [&](const Pending& own) {
      return own.declaration.name == name;
    });
    return read == pending_.rend() ? name : read->declaration.text;
  });
  if (text.size() > kLongestValue)
    fail("this value is too large once its calls are written out; split it");
  return text;
}

void Writer::declare_reads() {
  for (Pending& read : pending_) {
    if (!std::exchange(read.is_declared, true)) lines_.push_back(read.declaration);
  }
}

void Writer::settle() {
  declare_reads();
  pending_.clear();
}

void Writer::add(Line line) {
  settle();
  if (line.origin.isInvalid()) line.origin = origin;
  lines_.push_back(std::move(line));
}

void Writer::add_store(const std::string& text, const Storage& target) {
  const Line store{.text = expanded(text), .origin = origin};
  const auto is_changed = [&](const Pending& read) {
    return std::ranges::any_of(read.sources,
                               [&](const Storage& own) { return own.may_overlap(target); });
  };
  for (const Pending& read : pending_) {
    if (is_changed(read) && !read.is_declared) lines_.push_back(read.declaration);
  }
  std::erase_if(pending_, is_changed);
  lines_.push_back(store);
}

void Writer::add_assertion(const std::string& condition) {
  lines_.push_back(
      {.text = expanded(condition) + " ? (void)0 : __builtin_trap()", .origin = origin});
}

void Writer::declare(clang::QualType type, const std::string& name, const std::string& value) {
  std::erase_if(lines_, [&](const Line& own) { return own.name == name; });
  lines_.push_back({.kind = Kind::Declaration,
                    .text = expanded(value),
                    .declarator = layouts_.declarator(type, name),
                    .name = name,
                    .origin = origin});
}

Lines Writer::nested(const std::function<void()>& work) {
  declare_reads();
  const std::vector<Pending> pending = pending_;
  Lines outside = std::exchange(lines_, {});
  const int block = std::exchange(block_, ++block_count_);
  work();
  block_ = block;
  pending_ = pending;
  return std::exchange(lines_, std::move(outside));
}

bool Writer::is_pure(const Lines& lines) {
  return std::ranges::all_of(lines, [](const Line& own) { return own.kind == Kind::Read; });
}

void Writer::prune(Lines& lines) {
  std::set<std::string> used;
  drop_unused(lines, used);
}

std::string Writer::print(Lines lines, std::vector<clang::SourceLocation>& origins) {
  prune(lines);
  Printer printer(origins);
  printer.print(lines);
  return printer.text();
}

}  // namespace tilewright::clang_c::cxx
