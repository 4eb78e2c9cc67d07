#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tilewright/index.h"

namespace tilewright {

template <typename List, typename Value>
bool contains(const List& list, const Value& value) {
  return std::find(std::begin(list), std::end(list), value) != std::end(list);
}

/// The index of `value`, or the list's size when it is absent.
template <typename List, typename Value>
size_t position_of(const List& list, const Value& value) {
  return static_cast<size_t>(std::find(list.begin(), list.end(), value) - list.begin());
}

template <typename Value>
void add_once(std::vector<Value>& list, const Value& value) {
  if (!contains(list, value)) list.push_back(value);
}

template <typename Value>
void append(std::vector<Value>& list, const std::vector<Value>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

template <typename List, typename Function>
auto mapped(const List& list, const Function& function) {
  std::vector<std::decay_t<std::invoke_result_t<Function, decltype(*std::begin(list))>>> result;
  result.reserve(std::size(list));
  for (const auto& item : list) result.push_back(std::invoke(function, item));
  return result;
}

template <typename Value, typename Predicate>
std::vector<Value> filtered(std::vector<Value> list, Predicate keep) {
  std::erase_if(list, [&](const Value& item) { return !std::invoke(keep, item); });
  return list;
}

template <typename Map>
Names keys_of(const Map& map) {
  return mapped(map, [](const auto& entry) { return entry.first; });
}

inline Names without(const Names& names, const Names& dropped) {
  return filtered(names, [&](const std::string& name) { return !contains(dropped, name); });
}

inline std::string joined(const Names& parts, std::string_view separator = ", ") {
  return fmt::format("{}", fmt::join(parts, separator));
}

/// `1 thread`, `2 threads`.
inline std::string plural(auto count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tilewright
