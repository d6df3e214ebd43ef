// The competition. It is compiled apart, with -O3 -march=native; calls to Upsweep get neither.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

// y -> slope * y + offset
struct affine {
  double slope = 1;
  double offset = 0;
};

inline affine operator+(const affine& first, const affine& then) {
  return {then.slope * first.slope, then.slope * first.offset + then.offset};
}

template <class T>
struct scan_peer {
  const char* name;
  bool threaded;
  void (*scan)(const T* in, T* out, std::size_t count);
};

// The plain loop comes first.
template <class T>
std::vector<scan_peer<T>> scan_peers(bool exclusive);

template <class T, class Total>
Total plain_sum(const T* in, std::size_t count);

template <class T>
std::size_t plain_argmax(const T* in, std::size_t count);

void plain_widening_scan(const std::uint8_t* in, std::uint64_t* out, std::size_t count);
void plain_widening_scan(const std::int32_t* in, std::int64_t* out, std::size_t count);

template <class T>
void add_to_each(T* data, std::size_t count, T offset);

void threaded_copy(const void* in, void* out, std::size_t bytes);

// The XOR of all 64-bit words of a large array.
std::uint64_t threaded_read(const void* in, std::size_t bytes);

}  // namespace bench
