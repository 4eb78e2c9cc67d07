#include "frontend/text/safe_names.h"

#include <regex>

#include "support/names.h"

namespace tilewright::text {

bool is_safe_in_c(const std::string& name) {
  // C++'s keywords, for the header, and the macros and types of <stdint.h> and of compilers.
  static const std::regex taken(
      "and|and_eq|bitand|bitor|catch|class|compl|concept|consteval|constinit|const_cast|co_await|"
      "co_return|co_yield|"
      "decltype|delete|dynamic_cast|explicit|export|friend|mutable|namespace|new|noexcept|not|not_"
      "eq|operator|or|or_eq|"
      "private|protected|public|reinterpret_cast|requires|static_cast|template|this|throw|try|"
      "typeid|typename|using|"
      "virtual|xor|xor_eq|linux|unix|i386|NULL|offsetof|va_(start|end|arg|copy)|"
      "(tw_|TW_|omp_|GOMP_|__|_[A-Z]).*|.*_t|"
      "(U?INT|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC).*_(MAX|MIN|WIDTH|C)");
  return !is_keyword(name) && !std::regex_match(name, taken);
}

std::string safe_name(const std::string& name) {
  if (is_safe_in_c(name)) return name;
  return is_safe_in_c(name + "_") ? name + "_" : "my_" + name + "_";
}

}  // namespace tilewright::text
