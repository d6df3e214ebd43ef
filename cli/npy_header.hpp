// The start of a .npy file, as numpy.lib.format defines it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/element_type.hpp"

namespace upsweep::cli {

inline constexpr std::size_t max_header_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_dimensions = 64;  // NumPy's own limit

// Bounds the product of a shape's non-zero lengths, so that no count of bytes overflows.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 58;

struct npy_header {
  element_type type{};
  std::vector<std::int64_t> shape;
  bool column_major = false;  // false wherever the two orders are the same
  bool byte_swapped = false;
  std::string unit{};  // of times, with its brackets

  [[nodiscard]] std::int64_t elements() const;
};

// Fills the buffer and returns its size, or less where the file ends.
using byte_source = std::function<std::size_t(char* buffer, std::size_t size)>;

// Takes no byte of the data. What cannot be read is a std::runtime_error that names the cause.
npy_header read_npy_header(const byte_source& read);

// The bytes that numpy.save would write.
std::string format_npy_header(const npy_header& header);

}  // namespace upsweep::cli
