#include "harness/npy.h"

#include <algorithm>
#include <cstring>
#include <regex>
#include <span>

#include "ir/core/tensor.h"
#include "support/error.h"
#include "support/lists.h"

namespace tilewright::harness {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLongestHeader = 4096;

std::string field(const std::string& header, const std::string& key, const std::string& value,
                  const std::string& path) {
  std::smatch match;
  if (!std::regex_search(header, match, std::regex("['\"]" + key + "['\"] *: *" + value))) {
    fail_at({path}, "its header has no usable '{}'", key);
  }
  return match[1];
}

Type element_type(const std::string& description, const std::string& path) {
  std::smatch match;
  if (!std::regex_match(description, match, std::regex("[<>|=]?(f[248]|[iu][1248]|b1)"))) {
    fail_at({path},
            "its elements are '{}', which is no bool, float or integer type of up to 64 bits",
            description);
  }
  const std::string code = match[1];
  if (code == "f2") return {Type::Kind::Half, 16};
  const Type::Kind integer = code[0] == 'i' ? Type::Kind::Signed : Type::Kind::Unsigned;
  return {code[0] == 'f' ? Type::Kind::Float : integer, 8 * (code[1] - '0')};
}

std::vector<int64_t> read_shape(const std::string& text) {
  std::vector<int64_t> shape;
  const std::regex number("[0-9]+");
  for (auto match = std::sregex_iterator(text.begin(), text.end(), number);
       match != std::sregex_iterator(); ++match) {
    shape.push_back(std::strtoll(match->str().c_str(), nullptr, 10));
  }
  return shape;
}

}  // namespace

std::string HostArray::type_text() const {
  return tilewright::type_text(type, shape);
}

void HostArray::for_each_offset(const std::vector<int64_t>& strides,
                                const std::function<void(size_t, int64_t)>& visit) const {
  std::vector<int64_t> position(shape.size());
  int64_t offset = 0;
  for (size_t index = 0; index < bytes.size() / type.bytes(); ++index) {
    visit(index, offset);
    for (size_t axis = shape.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++position[axis] < shape[axis]) break;
      offset -= strides[axis] * shape[axis];
      position[axis] = 0;
    }
  }
}

HostArray parse_npy(const std::string& content, const std::string& path) {
  if (!content.starts_with(kMagic)) {
    fail_at({path}, "{}",
            content.starts_with("PK") ? "this is an .npz archive; save one array with numpy.save"
                                      : "this is no .npy file");
  }
  const size_t length_at = kMagic.size() + 2;
  const size_t header_at =
      length_at + (content.size() > length_at && content[kMagic.size()] == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t at = std::min(header_at, content.size()); at-- > length_at;)
    length = (length * 256) + static_cast<unsigned char>(content[at]);
  if (content.size() < header_at + length) fail_at({path}, "the file is cut off in its header");
  if (length > kLongestHeader)
    fail_at({path}, "its header is longer than {} bytes", kLongestHeader);
  const std::string header = content.substr(header_at, length);
  const std::string description = field(header, "descr", "['\"]([^'\"]*)", path);
  HostArray array{element_type(description, path),
                  read_shape(field(header, "shape", R"(\(([0-9L, ]*)\))", path))};
  array.is_boolean = description.ends_with("b1");

  const auto element_bytes = static_cast<size_t>(array.type.bytes());
  auto needed = static_cast<double>(element_bytes);
  for (const int64_t extent : array.shape) needed *= static_cast<double>(extent);
  const auto data = std::as_bytes(std::span(content).subspan(header_at + length));
  if (needed != static_cast<double>(data.size())) {
    fail_at(
        {path}, "{}: {} takes {:.0f} bytes, and the file has {}",
        needed > static_cast<double>(data.size()) ? "the file is cut off" : "the file is too long",
        array.type_text(), needed, data.size());
  }
  array.bytes.assign(data.begin(), data.end());
  if (field(header, "fortran_order", "(True|False)", path) == "True" && !data.empty()) {
    std::vector<int64_t> strides = {1};
    for (const int64_t extent : array.shape) strides.push_back(strides.back() * extent);
    array.for_each_offset(strides, [&](size_t index, int64_t offset) {
      std::memcpy(&array.bytes[index * element_bytes], &data[offset * element_bytes],
                  element_bytes);
    });
  }
  for (size_t at = 0; description.starts_with('>') && at < array.bytes.size();
       at += element_bytes) {
    std::ranges::reverse(std::span(array.bytes).subspan(at, element_bytes));
  }
  return array;
}

std::string to_npy(const HostArray& array) {
  constexpr size_t kAlignment = 64;
  const char code = array.type.kind == Type::Kind::Brain ? 'u' : array.type.name().front();
  std::string header = fmt::format(
      "{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
      array.type.bytes() == 1 ? '|' : '<', array.is_boolean ? 'b' : code, array.type.bytes(),
      fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  header.append(kAlignment - 1 - ((kMagic.size() + 4 + header.size()) % kAlignment), ' ')
      .append("\n");
  std::string content = std::string(kMagic) +
                        std::string{1, 0, static_cast<char>(header.size() % 256),
                                    static_cast<char>(header.size() / 256)} +
                        header;
  return content.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
}

}  // namespace tilewright::harness
