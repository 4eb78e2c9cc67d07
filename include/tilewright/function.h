#pragma once

#include <memory>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tilewright/index.h"
#include "tilewright/result.h"
#include "tilewright/type.h"

namespace tilewright {

using Extents = std::vector<int64_t>;

/// The caller's memory, as a tensor.
struct Array {
  Array() = default;

  /// `f16` and `bf16` elements may be given as `uint16_t`.
  template <typename Element>
    requires std::is_arithmetic_v<Element>
  Array(Element* first, Extents extents, Extents steps = {})
      : data(const_cast<std::remove_const_t<Element>*>(first)),
        type{std::is_signed_v<Element> ? Type::Kind::Signed : Type::Kind::Unsigned,
             static_cast<int>(8 * sizeof(Element))},
        shape(std::move(extents)),
        strides(std::move(steps)),
        is_writable(!std::is_const_v<Element>) {
    if (std::is_floating_point_v<Element>) type.kind = Type::Kind::Float;
  }

  void* data = nullptr;
  Type type;
  Extents shape;
  Extents strides;  ///< In elements. Empty where it is dense and row-major.
  bool is_writable = false;
};

using Argument = std::variant<std::monostate, Array, int64_t, double>;

/// A kernel whose code stays in this process for as long as any copy lives.
/// Several threads may call it at once.
class Function {
 public:
  struct Parameter {
    enum class Role : std::uint8_t { Number, Input, Result, InPlace };

    std::string name;
    Role role = Role::Number;
    Type type;
    bool is_boolean = false;  ///< A `bool` travels as `u8`, and is true unless it is zero.
  };

  /// The kernel's arguments, and then its results. A function of a C file lists none.
  const std::vector<Parameter>& parameters() const;

  /// Takes one argument for each parameter. Sizes come from the arrays, and else from `sizes`.
  /// With no `threads`, OpenMP's count holds. After a failure, nothing has been written, unless an
  /// index that the kernel computed lay outside its tensor.
  Result<> call(const std::vector<Argument>& arguments, const Sizes& sizes = {},
                int threads = 0) const;

  /// Each parameter's shape in such a call. Results may be left empty here.
  Result<std::vector<Extents>> shapes(const std::vector<Argument>& arguments,
                                      const Sizes& sizes = {}) const;

  /// The C function itself, to be cast to its signature.
  void* address() const;

  struct State;
  explicit Function(std::shared_ptr<const State> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace tilewright
