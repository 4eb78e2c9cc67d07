#pragma once

#include <fmt/format.h>

#include <any>
#include <string>
#include <unordered_map>

#include "poly/context.h"
#include "support/lists.h"

namespace tilewright::poly {

/// While one lives, its thread remembers isl's answers. The planner asks the same of each draft,
/// and a file's nests are much alike. One that is made while another lives does nothing.
class Memo {
 public:
  Memo();
  ~Memo();
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  Memo(Memo&&) = delete;
  Memo& operator=(Memo&&) = delete;

  /// What `compute` gives, which must depend on the parts of the question alone.
  template <typename Compute, typename... Parts>
  static auto answer(const Compute& compute, const Parts&... question) {
    using Answer = decltype(compute());
    Memo* memo = current();
    if (memo == nullptr) return compute();
    std::string key;
    ((key += memo->key_of(question), key += '|'), ...);
    const auto known = memo->answers_.find(key);
    if (known != memo->answers_.end()) return std::any_cast<Answer>(known->second);
    Answer found = compute();
    memo->keep(std::move(key), found);
    return found;
  }

 private:
  static Memo*& current();
  void keep(std::string key, std::any answer);

  static std::string key_of(std::string_view text) { return std::string(text); }
  static std::string key_of(size_t number) { return std::to_string(number); }
  std::string key_of(const isl::set& set);
  std::string key_of(const isl::map& map);
  template <typename Item>
  std::string key_of(const std::vector<Item>& items) {
    return joined(mapped(items, [&](const Item& item) { return key_of(item); }));
  }
  template <typename Object>
  std::string number_of(const Object& object);

  std::unordered_map<std::string, std::any> answers_;
  // Printing is slow, so each object is printed once. It is held, to keep its address taken.
  std::unordered_map<const void*, std::pair<std::any, size_t>> numbers_by_address_;
  std::unordered_map<std::string, size_t> numbers_by_text_;
  size_t numbers_given_ = 0;
};

}  // namespace tilewright::poly
