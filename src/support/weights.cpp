#include "support/weights.h"

#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "support/error.h"
#include "support/files.h"

namespace tilewright::weights {

size_t padded(size_t bytes) {
  return (bytes + kLineBytes - 1) / kLineBytes * kLineBytes;
}

std::string header(const std::string& checksum) {
  std::string line = std::string(kFormat) + checksum + "\n";
  line.resize(kLineBytes);
  return line;
}

std::shared_ptr<void> loaded(std::string_view bytes) {
  const size_t page = bytes.size() > kHugePageBytes ? kHugePageBytes : kLineBytes;
  const size_t room = (bytes.size() + page - 1) / page * page;
  std::shared_ptr<void> copy(std::aligned_alloc(page, room), std::free);
  if (!copy) throw std::bad_alloc();
  if (page == kHugePageBytes) madvise(copy.get(), room, MADV_HUGEPAGE);
  std::memcpy(copy.get(), bytes.data(), bytes.size());
  return copy;
}

void Checksum::add(std::string_view bytes) {
  for (size_t at = 0; at < padded(bytes.size()); at += sizeof sum_) {
    uint64_t word = 0;
    if (at + sizeof word <= bytes.size()) {
      std::memcpy(&word, &bytes[at], sizeof word);
    } else if (at < bytes.size()) {
      std::memcpy(&word, &bytes[at], bytes.size() - at);
    }
    sum_ = (std::rotl(sum_, 32) ^ word) * kMultiplier;
  }
}

std::string Checksum::text() const {
  return fmt::format("{:016x}", sum_);
}

std::string_view File::bytes(size_t needed) const {
  const std::scoped_lock lock(mutex_);
  if (bytes_.empty()) {
    // The header alone can turn a huge file away.
    std::string first(kLineBytes, '\0');
    std::ifstream stream(path_, std::ios::binary);
    stream.read(first.data(), std::ssize(first));
    if (stream.is_open() && !first.starts_with(kFormat))
      fail_at({path_}, "this is no file of weights");
    if (stream.is_open() && first != header(checksum_))
      fail_at({path_}, "these are the weights of another program");
    std::string all = read_file(path_);
    Checksum sum;
    sum.add(std::string_view(all).substr(std::min(kLineBytes, all.size())));
    if (all.size() % kLineBytes != 0 || sum.text() != checksum_)
      fail_at({path_}, "the weights are damaged or cut short");
    bytes_ = std::move(all);
  }
  if (bytes_.size() < needed) fail_at({path_}, "the program reads past the end of these weights");
  return bytes_;
}

}  // namespace tilewright::weights
