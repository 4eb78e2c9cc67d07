#pragma once

#include <clang/AST/APValue.h>
#include <clang/AST/DeclCXX.h>

#include <deque>

#include "frontend/c/cxx/errno_calls.h"
#include "frontend/c/cxx/writer.h"

namespace tilewright::clang_c::cxx {

/// An object, or a part of one. It lies in a local object, or in memory, or a test picks it from
/// two.
struct Place {
  clang::QualType type;
  std::optional<size_t> local;
  std::string text;       ///< In memory, the object in C, or else the struct that holds it.
  clang::QualType whole;  ///< What that struct stands for.
  int64_t offset = 0;     ///< In bytes, from the start of that or of the local object.
  std::string hint;       ///< The user's names of the members that lead here.
  std::string owner;  ///< The C variable that it is a part of, where no other name reaches that.
  std::string condition;
  std::vector<Place> arms;
};

/// A number or a pointer.
struct Value {
  std::string text;
  std::optional<Place> target;  ///< Takes the place of the text, for an address that C may lack.
  clang::QualType pointee;      ///< What the text points to in C.
  std::string owner;
};

/// The numbers and pointers of local objects that have turned out to need a C variable, by what
/// creates their object and by their offset. They hold from one attempt to the next.
using Variables = std::map<const void*, std::map<int64_t, Place>>;

/// Ends an attempt that has added to those.
struct NeedsVariable {};

/// Loads and stores. A local object is taken apart, and each of its parts is just a value for as
/// long as it can be. So iterators, spans and temporaries leave no trace in the C. Methods throw
/// Error, without a place, for what C cannot say.
class Objects {
 public:
  Objects(const Syntax& syntax, Layouts& layouts, Writer& writer, Variables& variables)
      : syntax_(syntax), layouts_(layouts), writer_(writer), variables_(variables) {}

  /// `site` is what creates it. Where it is the user's own, its numbers get variables.
  Place create(const void* site, clang::QualType type, const std::string& name, bool is_users);
  size_t local_count() const { return locals_.size(); }
  /// Lets later variables have the names of the local objects from `first` on.
  void release_names(size_t first);
  /// A C name that nothing in sight has.
  std::string new_name(const std::string& wanted, bool is_for_good = true);

  Place member(const Place& object, const clang::FieldDecl* field) const;
  /// The part of this type that starts `offset` bytes further on.
  static Place part(Place object, clang::QualType type, int64_t offset);
  Place base(const Place& object, clang::QualType type) const;
  int64_t offset_of_base(clang::QualType derived, clang::QualType base) const;
  Place complex_part(const Place& number, bool is_imaginary) const;

  /// The object of this type that is `index` elements behind the pointer.
  Place element(const Value& pointer, clang::QualType type, const std::string& index = "0");
  Value first_element(const Place& array);
  static Value address(const Place& place) { return {.target = place, .pointee = place.type}; }
  std::string text(const Value& value);

  Value load(const Place& place);
  void store(const Place& place, const Value& value);
  /// For a number or a pointer that a C operator is to change.
  std::string modifiable(const Place& place);
  /// Adds a statement that changes just that number or pointer: its name, followed by `change`.
  void update(const Place& place, const std::string& change);
  /// True where it is a value without a variable, which a store can replace.
  bool is_held(const Place& place) const;

  void copy(const Place& to, const Place& from);
  void clear(const Place& place);

  std::string literal(const clang::APValue& value, clang::QualType type);

  /// What was read and written, by local part or by owner. All other memory has the empty name.
  struct Accesses {
    std::set<std::string> reads;
    std::set<std::string> writes;
  };
  Accesses accesses;

  ErrnoCalls errno_calls;
  std::set<std::string> copied_tables;  ///< Constant arrays whose address is not the source's.

 private:
  struct Leaf {
    std::optional<Value> held;
    std::string variable;
    bool is_set = false;
  };
  struct Local {
    const void* site;
    std::string name;
    bool is_users;
    int block;
    std::map<int64_t, Leaf> leaves;
  };

  std::string lvalue(const Place& place);
  Writer::Storage storage_of(const Place& place);
  Leaf& leaf_of(const Place& place) {
    return locals_[place.local.value_or(0)].leaves[place.offset];
  }
  void name_leaf(const Place& place);
  void require_own_block(const Place& place);
  void note(std::set<std::string>& keys, const Place& place) const;
  void for_each_leaf(const Place& first, const Place& second,
                     const std::function<void(const Place&, const Place&)>& visit);

  const Syntax& syntax_;
  Layouts& layouts_;
  Writer& writer_;
  Variables& variables_;
  std::deque<Local> locals_;
  int leaf_visits_ = 0;
  std::set<std::string> in_sight_;
  std::set<std::string> ever_used_;
};

}  // namespace tilewright::clang_c::cxx
