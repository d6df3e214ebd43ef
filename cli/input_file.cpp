#include "cli/input_file.hpp"

#include <fcntl.h>

#include <cstring>

namespace upsweep::cli {
namespace {

template <class Word>
void swap_bytes(std::byte* words, std::size_t bytes) {
  for (std::size_t i = 0; i < bytes; i += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, words + i, sizeof(Word));
    word = static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof(Word)));
    std::memcpy(words + i, &word, sizeof(Word));
  }
}

void make_native(const npy_header& header, std::byte* elements, std::size_t bytes) {
  if (header.type.kind == 'b') {  // a view of bytes as bool may hold any value
    for (std::size_t i = 0; i < bytes; ++i) elements[i] = std::byte{elements[i] != std::byte{}};
  }
  if (!header.byte_swapped) return;
  const int part = header.type.width / (header.type.kind == 'c' ? 2 : 1);
  if (part == 2) swap_bytes<std::uint16_t>(elements, bytes);
  if (part == 4) swap_bytes<std::uint32_t>(elements, bytes);
  if (part == 8) swap_bytes<std::uint64_t>(elements, bytes);
}

}  // namespace

input_file::input_file(std::string path) : path_(std::move(path)) {
  // To open it again would lose its position, and fail for a socket or another user's pipe.
  const bool is_standard_input = path_ == "/dev/stdin" || path_ == "/dev/fd/0";
  if (!file_.adopt(is_standard_input ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : ::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) ||
      ::fstat(file_.get(), &status_) != 0) {
    throw_system_error(path_, "cannot open");
  }
  if (seekable()) array_start_ = position_ = ::lseek(file_.get(), 0, SEEK_CUR);
  try {
    header_ = read_npy_header([&](char* to, std::size_t size) { return read_up_to(to, size); });
  } catch (const std::system_error&) {
    throw;  // it has the path already
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path_ + ": " + error.what());
  }
  data_start_ = position_;
  if (seekable() && status_.st_size < data_start_ + data_bytes()) {
    refuse_as_truncated(status_.st_size);
  }
  // Whoever shares the descriptor finds the next array.
  if (seekable()) ::lseek(file_.get(), data_start_ + data_bytes(), SEEK_SET);
}

void input_file::check_replaceable_by(const std::string& output) const {
  const std::int64_t surplus = status_.st_size - data_start_ - data_bytes() + array_start_;
  struct stat other{};
  if (seekable() && surplus > 0 && ::stat(output.c_str(), &other) == 0 &&
      other.st_dev == status_.st_dev && other.st_ino == status_.st_ino) {
    throw std::runtime_error(path_ + ": " + std::to_string(surplus) +
                             (array_start_ > 0 ? " bytes lie around" : " bytes follow") +
                             " the array and would be lost; name another output");
  }
}

void input_file::read(std::int64_t first, std::int64_t count, std::byte* elements) {
  position_ = data_start_ + first * header_.type.width;
  const auto bytes = static_cast<std::size_t>(count * header_.type.width);
  if (read_up_to(elements, bytes) < bytes) refuse_as_truncated(position_);
  make_native(header_, elements, bytes);
}

std::size_t input_file::read_up_to(void* buffer, std::size_t size) {
  std::size_t done = 0;
  while (done < size) {
    char* const to = static_cast<char*>(buffer) + done;
    const ssize_t got = seekable() ? ::pread(file_.get(), to, size - done, position_)
                                   : ::read(file_.get(), to, size - done);
    if (got == 0) break;
    if (got < 0 && file_.is_worth_retrying(POLLIN)) continue;
    if (got < 0) throw_system_error(path_, "cannot read");
    done += static_cast<std::size_t>(got);
    position_ += got;
  }
  return done;
}

void input_file::refuse_as_truncated(std::int64_t file_bytes) const {
  throw std::runtime_error(path_ + ": truncated: its shape needs " + std::to_string(data_bytes()) +
                           " bytes of data, but it has " +
                           std::to_string(file_bytes - data_start_));
}

}  // namespace upsweep::cli
