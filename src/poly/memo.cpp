#include "poly/memo.h"

#include <sstream>

namespace tilewright::poly {
namespace {

constexpr size_t kMostEntries = 20'000;

}  // namespace

Memo*& Memo::current() {
  thread_local Memo* outermost = nullptr;
  return outermost;
}

Memo::Memo() {
  if (current() == nullptr) current() = this;
}

Memo::~Memo() {
  if (current() == this) current() = nullptr;
}

void Memo::keep(std::string key, std::any answer) {
  if (is_spent()) return;
  if (answers_.size() == kMostEntries) answers_.clear();
  answers_.emplace(std::move(key), std::move(answer));
}

template <typename Object>
std::string Memo::number_of(const Object& object) {
  auto known = numbers_by_address_.find(object.get());
  if (known == numbers_by_address_.end()) {
    std::ostringstream text;
    if (!(text << object) || is_spent()) return std::to_string(numbers_given_++);
    if (numbers_by_address_.size() == kMostEntries) numbers_by_address_.clear();
    if (numbers_by_text_.size() == kMostEntries) numbers_by_text_.clear();
    const size_t number = numbers_by_text_.try_emplace(text.str(), numbers_given_++).first->second;
    known = numbers_by_address_.try_emplace(object.get(), object, number).first;
  }
  return std::to_string(known->second.second);
}

std::string Memo::key_of(const isl::set& set) {
  return number_of(set);
}

std::string Memo::key_of(const isl::map& map) {
  return number_of(map);
}

}  // namespace tilewright::poly
