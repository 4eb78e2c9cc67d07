#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tilewright {

/// Hands out identifiers that differ from each other and from every reserved one and from C's
/// keywords.
class NameTable {
 public:
  void reserve(const std::string& name) { taken_.insert(name); }
  bool has(const std::string& name) const { return taken_.contains(name); }
  std::vector<std::string> all() const { return {taken_.begin(), taken_.end()}; }

  /// `wanted` if it is free, and otherwise `wanted` with the first free numeric suffix.
  std::string fresh(const std::string& wanted);

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> last_suffixes_;
};

/// "; did you mean 'x'?" where one of `known` is close to `name`, and otherwise nothing.
std::string suggestion(const std::string& name, const std::vector<std::string>& known);

/// True for a word that some dialect of C keeps for itself.
bool is_keyword(const std::string& name);

/// Letters, `_`, `$`, and the bytes of non-ASCII characters.
bool starts_identifier(char byte);
bool continues_identifier(char byte);

/// Replaces each identifier of generated text by what `rename` returns. Skips comments and strings.
std::string map_identifiers(std::string_view text,
                            const std::function<std::string(const std::string&)>& rename);

}  // namespace tilewright
