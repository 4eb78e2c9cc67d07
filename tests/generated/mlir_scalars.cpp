#include "generated/mlir_scalars.h"

#include "support/lists.h"

namespace tilewright::generated {
namespace {

class ScalarCode {
 public:
  ScalarCode(Names reals, Names indices, Dice& dice)
      : reals_(std::move(reals)), indices_(std::move(indices)), dice_(dice) {}

  std::string run() {
    std::string last = reals_.front();
    for (const std::string& other : Names(reals_.begin() + 1, reals_.end()))
      last = reals_.emplace_back(
          add("arith.$0 $1, $2 : f32", {dice_.pick({"addf", "subf", "mulf"}), last, other}));
    for (int count = dice_.below(3); count >= 0; --count) last = reals_.emplace_back(step(last));
    return text_ + fill("    %result = arith.negf $0 : f32\n", {last});
  }

 private:
  std::string add(const std::string& pattern, const Names& parts) {
    std::string name = fmt::format("%s{}", count_++);
    text_ += fmt::format("    {} = {}\n", name, fill(pattern, parts));
    return name;
  }

  std::string real() {
    if (!dice_.one_in(3)) return dice_.pick(reals_);
    return add("arith.constant $0 : f32",
               {dice_.pick({"0.0", "-0.0", "0.5", "-3.25", "1.0e-3", "0x7F800000", "0x7FC00000"})});
  }

  std::string number(const std::string& value, const std::string& type) {
    return add("arith.constant $0 : $1",
               {type == "i1" ? std::to_string(std::stoi(value) % 2 != 0 ? 1 : 0) : value, type});
  }

  std::string truth(const std::string& value) {
    return add("arith.cmpf $0, $1, $2 : f32",
               {dice_.pick({"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge",
                            "ult", "ule", "une", "uno"}),
                value, real()});
  }

  std::string integer(const std::string& value, const std::string& type) {
    if (type == "i1") return truth(value);
    if (!indices_.empty() && dice_.one_in(4))
      return add("arith.index_cast $0 : index to $1", {dice_.pick(indices_), type});
    const std::string fits =
        add("arith.cmpf olt, $0, $1 : f32",
            {add("math.absf $0 : f32", {value}), add("arith.constant 1.0e6 : f32", {})});
    const std::string safe =
        add("arith.select $0, $1, $2 : f32", {fits, value, add("arith.constant 1.0 : f32", {})});
    const std::string wide =
        add("arith.fptosi $0 : f32 to i64",
            {add("arith.mulf $0, $1 : f32", {safe, add("arith.constant 7919.0 : f32", {})})});
    return type == "i64" ? wide : add("arith.trunci $0 : i64 to $1", {wide, type});
  }

  std::string on_integers(const std::string& a, std::string b, const std::string& type) {
    const int kind = dice_.below(type == "i1" ? 4 : 6);
    if (kind == 0) {
      const std::string test =
          add("arith.cmpi $0, $1, $2 : $3",
              {dice_.pick({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"}), a,
               b, type});
      return add("arith.select $0, $1, $2 : $3", {test, a, b, type});
    }
    if (kind == 1)
      return add("math.$0 $1 : $2", {dice_.pick({"ctlz", "cttz", "ctpop", "absi"}), a, type});
    if (kind == 2 && type != "i1") {
      text_ += fill(
          "    %p$0:2 = arith.$1 $2, $3 : $4\n",
          {std::to_string(count_), dice_.pick({"mulsi_extended", "mului_extended"}), a, b, type});
      return fmt::format("%p{}#1", count_++);
    }
    if (kind <= 3)
      return add("arith.$0 $1, $2 : $3", {dice_.pick({"addi", "subi", "muli", "andi", "ori", "xori",
                                                      "maxsi", "maxui", "minsi", "minui"}),
                                          a, b, type});
    b = add("arith.andi $0, $1 : $2", {b, number(kind == 4 ? "7" : "-2", type), type});
    if (kind == 4)
      return add("arith.$0 $1, $2 : $3", {dice_.pick({"shli", "shrsi", "shrui"}), a, b, type});
    b = add("arith.ori $0, $1 : $2", {b, number("2", type), type});
    return add(
        "arith.$0 $1, $2 : $3",
        {dice_.pick({"divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"}),
         a, b, type});
  }

  std::string step(const std::string& last) {
    switch (dice_.below(8)) {
      case 0:
        return add("arith.select $0, $1, $2 : f32", {truth(last), last, real()});
      case 1:
        return add("arith.$0 $1, $2 : f32", {dice_.pick({"maximumf", "minimumf"}), last, real()});
      case 2:
        return add("math.$0 $1 : f32", {dice_.pick({"absf", "floor", "ceil", "round", "roundeven",
                                                    "trunc", "sqrt", "rsqrt", "tanh"}),
                                        last});
      case 3: {
        const std::string half = add("arith.truncf $0 : f32 to f16", {last});
        return add("arith.extf $0 : f16 to f32", {add("arith.mulf $0, $0 : f16", {half})});
      }
      case 4:
      case 5: {
        const std::string type = dice_.pick({"i1", "i8", "i16", "i32", "i64"});
        const std::string a = integer(last, type);
        const std::string result = on_integers(a, integer(real(), type), type);
        return add("arith.$0 $1 : $2 to f32", {dice_.pick({"sitofp", "uitofp"}), result, type});
      }
      default:
        return add("arith.$0 $1, $2 : f32",
                   {dice_.pick({"addf", "subf", "mulf", "divf"}), last, dice_.pick(reals_)});
    }
  }

  Names reals_;
  Names indices_;
  Dice& dice_;
  std::string text_;
  int count_ = 0;
};

}  // namespace

std::string random_scalar_code(Names reals, const Names& indices, Dice& dice) {
  return ScalarCode(std::move(reals), indices, dice).run();
}

}  // namespace tilewright::generated
