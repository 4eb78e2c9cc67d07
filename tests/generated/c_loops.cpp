#include "generated/c_loops.h"

namespace tilewright::generated {
namespace {

// The end of the line that ends the statement at `begin`.
size_t end_of_statement(const std::string& text, size_t begin) {
  int depth = 0;
  for (size_t at = begin;; ++at) {
    const char own = text.at(at);
    if (own == '(' || own == '{') ++depth;
    if (own == ')' || own == '}') --depth;
    if (depth == 0 && (own == ';' || own == '}') && text.compare(at + 2, 4, "else") != 0)
      return at + 2;
  }
}

}  // namespace

std::string with_while_loops(std::string statements, Dice& dice) {
  const std::string keyword = "for (";
  const std::string ending = "++)\n";
  // Inner loops come first, so that each body is final when it moves.
  for (size_t head = statements.size(); head-- > 0;) {
    if (statements.compare(head, keyword.size(), keyword) != 0) continue;
    const size_t begin = statements.find('\n', head) + 1;
    const size_t end = end_of_statement(statements, begin);
    const auto part = [&](size_t from, size_t to) { return statements.substr(from, to - from); };
    const std::string body = part(begin, end);
    if (!part(head, begin).ends_with(ending) || body.find("continue") != std::string::npos ||
        dice.one_in(2))
      continue;
    const size_t test = statements.find(';', head);
    const size_t step = statements.find(';', test + 1);
    const std::string loop =
        fill(dice.pick({"{\n$0;\nwhile ($1) {\n$3$2++;\n}\n}\n",
                        "{\n$0;\nif ($1) do {\n$3$2 += 1;\n} while ($1);\n}\n"}),
             {part(head + keyword.size(), test), part(test + 2, step),
              part(step + 2, begin - ending.size()), body});
    statements.replace(head, end - head, loop);
  }
  return statements;
}

}  // namespace tilewright::generated
