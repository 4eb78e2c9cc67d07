// What stands around the kernels: their functions and their weights.
#include <ostream>

#include "frontend/mlir/write/kernels.h"
#include "support/weights.h"

namespace tilewright::graph {
namespace {

void add_broken(const Line& line, Lines& lines) {
  constexpr size_t kWidth = 100;
  const std::string indent(std::min(line.text.find_first_not_of(' '), kWidth) + 4, ' ');
  std::string rest = line.text;
  while (rest.size() > kWidth) {
    // The last space that no bracket and no string encloses.
    size_t place = 0;
    int depth = 0;
    for (size_t at = indent.size();
         at < rest.size() && rest[at] != '"' && (at < kWidth || place == 0); ++at) {
      depth += rest[at] == '[' ? 1 : 0;
      depth -= rest[at] == ']' && depth > 0 ? 1 : 0;
      const bool is_in_range = rest[at - 1] == '<' || rest[at - 1] == ':' || rest[at + 1] == '<';
      if (rest[at] == ' ' && ((depth == 0 && !is_in_range) || at >= kWidth) && at > indent.size())
        place = at;
    }
    place = std::min(place, rest.find(" where ", indent.size()));
    if (place == 0) break;
    lines.push_back({rest.substr(0, place), line.location});
    rest.replace(0, place + 1, indent);
  }
  lines.push_back({rest, line.location});
}

}  // namespace

int64_t WeightsFile::add(const Tensor& tensor) {
  tensors_.push_back(tensor);
  const auto own = static_cast<int64_t>(weights::padded(tensor.bytes.value_or("").size()));
  return static_cast<int64_t>(weights::kLineBytes) + std::exchange(bytes_, bytes_ + own);
}

std::string WeightsFile::checksum() const {
  weights::Checksum sum;
  for (const Tensor& tensor : tensors_) sum.add(tensor.bytes.value_or(""));
  return sum.text();
}

void WeightsFile::write(std::ostream& out) const {
  out << weights::header(checksum());
  for (const Tensor& tensor : tensors_) {
    const std::string_view bytes = tensor.bytes.value_or("");
    out << bytes << std::string(weights::padded(bytes.size()) - bytes.size(), '\0');
  }
}

Lines whole_file(const Shared& shared, const Lines& kernels) {
  Lines lines;
  for (const auto& [name, texts] : shared.functions.lines) {
    for (const std::string& text : texts) add_broken({text}, lines);
    lines.emplace_back();
  }
  for (const Line& line : kernels) add_broken(line, lines);
  return lines;
}

}  // namespace tilewright::graph
