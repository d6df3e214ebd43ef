// Reads the elements of a .npy file or pipe.
#pragma once

#include <sys/stat.h>

#include "cli/descriptor.hpp"
#include "cli/npy_header.hpp"

namespace upsweep::cli {

class input_file {
 public:
  // Reads the header, and refuses a regular file that is shorter than that says.
  explicit input_file(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const npy_header& header() const { return header_; }
  [[nodiscard]] bool seekable() const { return S_ISREG(status_.st_mode); }

  // Refuses to have `output` replace this file if more follows the array, as after a second save.
  void check_replaceable_by(const std::string& output) const;

  // Elements in the file's order, as the library takes them. A pipe must be read in sequence.
  void read(std::int64_t first, std::int64_t count, std::byte* elements);

 private:
  std::size_t read_up_to(void* buffer, std::size_t size);
  [[nodiscard]] std::int64_t data_bytes() const { return header_.elements() * header_.type.width; }
  [[noreturn]] void refuse_as_truncated(std::int64_t file_bytes) const;

  std::string path_;
  descriptor file_;
  struct stat status_{};
  npy_header header_;
  std::int64_t array_start_ = 0;
  std::int64_t data_start_ = 0;
  std::int64_t position_ = 0;
};

}  // namespace upsweep::cli
