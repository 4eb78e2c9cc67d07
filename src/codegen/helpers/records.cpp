#include "codegen/helpers/records.h"

#include <bit>
#include <functional>
#include <regex>

#include "support/lists.h"
#include "support/text.h"

namespace tilewright::codegen {
namespace {

// x86 shuffles fast only within 16 bytes. So each such block of a vector gets whole records of its
// own, and every block is shuffled alike.
constexpr int kBlockBytes = 16;

// The element that each place of a block takes. Those of a second vector follow the first one's.
using Pattern = std::function<int(int)>;

class Shuffles {
 public:
  Shuffles(Type type, int lanes, int fields)
      : element_(type.bytes()),
        bytes_(lanes * type.bytes()),
        block_(std::min(bytes_, kBlockBytes)),
        fields_(fields),
        // Narrow elements first move into runs of one field, which then move as wide ones.
        run_(std::has_single_bit(static_cast<unsigned>(fields)) && element_ < 4
                 ? std::max(block_ / fields, element_)
                 : element_) {}

  std::string split() {
    Names vectors;
    for (int part = 0; part < fields_; ++part) {
      const std::string loaded =
          bytes_ == block_ ? fmt::format("tw_load_$V((const char *)from + {})", part * block_)
                           : fmt::format("tw_load_blocks_$V((const char *)from + {}, {})",
                                         part * block_, fields_ * block_);
      vectors.push_back(into_runs(define(loaded)));
    }
    const std::string fields = joined(taken_apart(vectors));
    return fmt::format(
        "/* Loads {0} elements for each lane, and gives a vector of each. */\n"
        "TW_INLINE tw_fields{0}_$V tw_split{0}_$V(const void *from) {{\n{1}"
        "  return (tw_fields{0}_$V){{{{{2}}}}};\n}}\n",
        fields_, text_, fields);
  }

  std::string join() {
    Names fields;
    for (int field = 0; field < fields_; ++field) fields.push_back(fmt::format("field{}", field));
    const Names vectors =
        mapped(put_together(fields), [&](const std::string& own) { return out_of_runs(own); });
    for (int at = 0; at < bytes_; at += block_) {
      for (int part = 0; part < fields_; ++part) {
        text_ += fmt::format("  __builtin_memcpy((char *)to + {}, (const char *)&{} + {}, {});\n",
                             (at * fields_) + (part * block_), vectors[part], at, block_);
      }
    }
    return fmt::format(
        "/* Stores one element of each vector in turn. */\n"
        "TW_INLINE void tw_join{}_$V(void *to, tw_$V {}) {{\n{}}}\n",
        fields_, joined(fields, ", tw_$V "), text_);
  }

 private:
  std::string define(const std::string& value) {
    std::string name = fmt::format("v{}", count_++);
    text_ += fmt::format("  const tw_$V {} = {};\n", name, value);
    return name;
  }

  // Compilers find x86's shuffles of two vectors for floats.
  std::string shuffle(const std::string& first, const std::string& second, int size,
                      const Pattern& pattern) {
    const int places = block_ / size;
    const int lanes = bytes_ / size;
    Names indices;
    for (int lane = 0; lane < lanes; ++lane) {
      const int taken = pattern(lane % places);
      indices.push_back(
          std::to_string((lane / places * places) + (taken % places) + (taken / places * lanes)));
    }
    const Type type{size >= 4 ? Type::Kind::Float : Type::Kind::Unsigned, 8 * size};
    return define(
        fmt::format("(tw_$V)TW_SHUFFLE(tw_i{0}x{1}, (tw_{2}x{1}){3}, (tw_{2}x{1}){4}, {5})",
                    type.bits, lanes, type.name(), first, second, joined(indices)));
  }

  std::string into_runs(const std::string& vector) {
    const int length = run_ / element_;
    if (length == 1) return vector;
    return shuffle(vector, vector, element_,
                   [&](int at) { return (at % length * fields_) + (at / length); });
  }

  std::string out_of_runs(const std::string& vector) {
    const int length = run_ / element_;
    if (length == 1) return vector;
    return shuffle(vector, vector, element_,
                   [&](int at) { return (at % fields_ * length) + (at / fields_); });
  }

  // Takes each place from the vector that `source` names for it.
  std::string blend(const Names& vectors, const Pattern& source) {
    const int places = block_ / run_;
    std::string all;
    for (int own = 0; own < std::ssize(vectors); ++own) {
      bool is_used = false;
      for (int at = 0; at < places; ++at) is_used = is_used || source(at) == own;
      if (!is_used) continue;
      all = all.empty() ? vectors[own] : shuffle(all, vectors[own], run_, [&](int at) {
        return source(at) == own ? at + places : at;
      });
    }
    return all;
  }

  // With an odd count of fields, those of one kind all lie in different places of their vectors.
  int record_at(int place, int field, int count) const {
    int record = 0;
    while (((record * count) + field) % (block_ / run_) != place) ++record;
    return record;
  }

  Names taken_apart(const Names& vectors) {
    const auto count = static_cast<int>(vectors.size());
    const int places = block_ / run_;
    Names fields = vectors;
    for (int odd = 0; count % 2 == 0 && odd < 2; ++odd) {
      Names half;
      for (int pair = 0; pair < count; pair += 2)
        half.push_back(shuffle(vectors[pair], vectors[pair + 1], run_,
                               [&](int at) { return (2 * at) + odd; }));
      half = taken_apart(half);
      for (int field = odd; field < count; field += 2) fields[field] = half[field / 2];
    }
    for (int field = 0; count % 2 == 1 && count > 1 && field < count; ++field) {
      const std::string mixed = blend(vectors, [&](int at) {
        return ((record_at(at, field, count) * count) + field) / places;
      });
      fields[field] =
          shuffle(mixed, mixed, run_, [&](int at) { return ((at * count) + field) % places; });
    }
    return fields;
  }

  Names put_together(const Names& fields) {
    const auto count = static_cast<int>(fields.size());
    const int places = block_ / run_;
    if (count == 1) return fields;
    Names vectors;
    if (count % 2 == 0) {
      std::array<Names, 2> halves;
      for (int field = 0; field < count; ++field) halves.at(field % 2).push_back(fields[field]);
      for (Names& half : halves) half = put_together(half);
      for (int part = 0; part < count; ++part) {
        vectors.push_back(shuffle(halves[0][part / 2], halves[1][part / 2], run_, [&](int at) {
          return (part % 2 * places / 2) + (at / 2) + (at % 2 * places);
        }));
      }
      return vectors;
    }
    Names placed;
    for (int field = 0; field < count; ++field)
      placed.push_back(shuffle(fields[field], fields[field], run_,
                               [&](int at) { return record_at(at, field, count); }));
    for (int part = 0; part < count; ++part)
      vectors.push_back(blend(placed, [&](int at) { return ((part * places) + at) % count; }));
    return vectors;
  }

  int element_;  // In bytes, as are the next two and the last.
  int bytes_;
  int block_;
  int fields_;
  int run_;
  int count_ = 0;
  std::string text_;
};

}  // namespace

std::map<std::string, std::string> triple_patterns(Type type, int lanes) {
  const int lane = type.bytes();
  const int record = std::max(lane / 4 * 3, 1);
  const auto each_byte = [&](const Pattern& taken) {
    Names indices;
    for (int at = 0; at < lanes * lane; ++at) indices.push_back(std::to_string(taken(at)));
    return joined(indices);
  };
  const auto opened = [&](int at) {
    return (at / lane * record) + std::min(at % lane, record - 1);
  };
  // Every other block is loaded so that it ends with its records.
  const auto in_blocks = [&](int at) {
    const int block = at / kBlockBytes;
    return (block * kBlockBytes) + (block % 2 * 4) + (opened(at % kBlockBytes) % 12);
  };
  return {{"TRIPLES", each_byte(opened)},
          {"BLOCKED", each_byte(in_blocks)},
          {"CLOSED", each_byte([&](int at) {
             return ((at / record * lane) + (at % record)) % kBlockBytes;
           })}};
}

std::string record_snippet(const std::string& name, Type type, int lanes) {
  static const std::regex pattern("(fields|split|join)([1-8])");
  std::smatch match;
  if (!std::regex_match(name, match, pattern)) return "";
  const int fields = std::stoi(match[2]);
  if (match[1] == "fields")
    return fmt::format("typedef struct {{ tw_$V field[{0}]; }} tw_fields{0}_$V;\n", fields);
  Shuffles shuffles(type, lanes, fields);
  return match[1] == "split" ? shuffles.split() : shuffles.join();
}

}  // namespace tilewright::codegen
