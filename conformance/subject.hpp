// A back end under test, and arrays that it can reach.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "conformance/environment.hpp"
#include "conformance/report.hpp"
#include "upsweep/algorithm/all.hpp"
#include "upsweep/backend/serial/backend.hpp"

namespace upsweep::conformance {

// clang-tidy takes minutes over each instantiation of the suite, so it is shown only one.
template <class Where>
inline constexpr bool compiles_the_suite =
#ifdef __clang_analyzer__
    std::same_as<Where, serial>;
#else
    true;
#endif

// Such a place has no users' operators, types or functions, and their cases are left out.
template <class Where>
inline constexpr bool takes_only_numbers = false;

template <class Where>
struct subject : environment {
  explicit subject(Where place, environment around = {})
      : environment(std::move(around)), where(place) {}

  Where where;
};

// Bytes between sentinels.
class guarded_bytes {
 public:
  guarded_bytes(const environment& around, std::int64_t length, std::size_t width,
                std::int64_t misalignment)
      : around_(around),
        front_(guard + static_cast<std::size_t>(misalignment) * width),
        bytes_(static_cast<std::size_t>(length) * width) {
    if (length - 1 > around.max_length) {
      throw cannot_run("needs " + std::to_string(length) + " elements; this run stops at " +
                       std::to_string(around.max_length));
    }
    if (bytes_ <= static_cast<std::size_t>(around.max_bytes)) {
      memory_ = static_cast<unsigned char*>(around.allocate(front_ + bytes_ + guard));
    }
    if (memory_ == nullptr) throw cannot_run("needs " + std::to_string(bytes_ >> 20) + " MiB");
    std::memset(memory_, sentinel, front_ + bytes_ + guard);
  }
  guarded_bytes(const guarded_bytes&) = delete;
  guarded_bytes& operator=(const guarded_bytes&) = delete;
  ~guarded_bytes() { around_.release(memory_); }

  [[nodiscard]] void* bytes() const { return memory_ + front_; }

  // Waits for the back end, then checks that it stayed inside.
  void settle(const std::string& what) const {
    around_.wait();
    require(pristine(0, front_) && pristine(front_ + bytes_, guard),
            what + ": wrote outside the output");
  }

  [[nodiscard]] bool untouched() const { return pristine(front_, bytes_); }

 private:
  static constexpr std::size_t guard = 256;
  static constexpr unsigned char sentinel = 0xA5;

  [[nodiscard]] bool pristine(std::size_t begin, std::size_t count) const {
    return std::all_of(memory_ + begin, memory_ + begin + count,
                       [](unsigned char byte) { return byte == sentinel; });
  }

  const environment& around_;
  std::size_t front_;
  std::size_t bytes_;
  unsigned char* memory_ = nullptr;
};

// A contiguous range that starts `misalignment` elements past an aligned address.
template <class T>
class array : public guarded_bytes {
 public:
  using value_type = T;

  array(const environment& around, std::int64_t length, std::int64_t misalignment = 0)
      : guarded_bytes(around, length, sizeof(T), misalignment), length_(length) {}

  array(const environment& around, std::initializer_list<T> values)
      : array(around, std::ssize(values)) {
    std::copy(values.begin(), values.end(), begin());
  }

  [[nodiscard]] T* begin() const { return static_cast<T*>(bytes()); }
  [[nodiscard]] T* end() const { return begin() + length_; }
  [[nodiscard]] std::int64_t length() const { return length_; }
  T& operator[](std::int64_t i) const { return begin()[i]; }

  [[nodiscard]] std::span<T> part(std::int64_t first, std::int64_t count) const {
    return {begin() + first, static_cast<std::size_t>(count)};
  }

  void fill(const T& value) const { std::fill(begin(), end(), value); }

  template <class Generate>
  void generate(Generate value_at) const {
    for (std::int64_t i = 0; i < length_; ++i) begin()[i] = static_cast<T>(value_at(i));
  }

 private:
  std::int64_t length_;
};

}  // namespace upsweep::conformance
