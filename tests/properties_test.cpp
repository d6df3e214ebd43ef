// Seeded property tests. CTest fixes the seed through RC_PARAMS.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <upsweep/upsweep.hpp>

#include "conformance/cases/user_operators.hpp"

namespace {

using namespace upsweep::conformance;
using std::int64_t;
namespace detail = upsweep::detail;

int64_t draw(int64_t least, int64_t most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

template <std::size_t Bytes>
struct blob {
  std::array<char, Bytes> bytes;
};

std::array<char, 8192> memory;

// A random array of up to three dimensions, and how many of its elements hold each byte.
template <class T>
struct scattered {
  detail::strided<T> first{reinterpret_cast<T*>(memory.data() + 4096 + draw(-150, 150)), 1, 1};
  detail::layout array;
  std::map<const char*, int> uses;

  scattered() {
    std::vector<const T*> elements{first.data};
    for (int64_t k = draw(1, 3); k > 0; --k) {
      const detail::dimension axis{draw(1, 5), draw(-19, 19)};
      array.append(axis);
      const std::vector<const T*> so_far = elements;
      for (int64_t i = 1; i < axis.extent; ++i) {
        for (const T* element : so_far) elements.push_back(element + i * axis.stride);
      }
    }
    for (const T* element : elements) {
      for (const char& byte : element->bytes) ++uses[&byte];
    }
  }
};

template <class In, class Out>
void overlap_matches_the_bytes() {
  const scattered<In> in;
  const scattered<Out> out;
  const bool shared =
      std::ranges::any_of(in.uses, [&](const auto& use) { return out.uses.contains(use.first); });
  const bool repeats =
      std::ranges::any_of(out.uses, [](const auto& use) { return use.second > 1; });
  RC_ASSERT((detail::overlap_between(in.first, in.array, out.first, out.array) !=
             detail::overlap::none) == shared);
  RC_ASSERT((detail::overlap_within(out.array) != detail::overlap::none) == repeats);
}

TEST(Property, OverlapIsExact) {
  EXPECT_TRUE(rc::check([] {
    for (int i = 0; i < 100; ++i) {
      overlap_matches_the_bytes<blob<4>, blob<4>>();
      overlap_matches_the_bytes<blob<1>, blob<8>>();
      overlap_matches_the_bytes<blob<6>, blob<2>>();
    }
  }));
}

TEST(Property, LargeInterleavedArraysAreDecided) {
  const detail::strided<blob<4>> even{reinterpret_cast<blob<4>*>(memory.data()), 1, 1};
  const detail::strided<blob<4>> odd{even.data + 1, 1, 1};
  detail::layout array;
  for (const int64_t stride : {int64_t{1} << 42, int64_t{1} << 22, int64_t{2}})
    array.append({1 << 18, stride});
  EXPECT_EQ(detail::overlap_between(even, array, odd, array), detail::overlap::none);
  EXPECT_EQ(detail::overlap_within(array), detail::overlap::none);
}

// The carry is all that a later piece needs, wherever the cuts fall.
template <class T, class Op>
void pieces_give_the_bits_of_one_call(const array<T>& in, Op op) {
  const int64_t n = draw(1, in.length());
  const array<T> whole(host(), n);
  const array<T> pieces(host(), n);
  const auto arithmetic = detail::make_arithmetic<T>(op);
  const bool exclusive = draw(0, 1) == 1;
  detail::carry_for<decltype(arithmetic)> before(arithmetic.lift(in[0], 0));
  for (int64_t at = 0, length = 0; at < n; at += length) {
    length = std::min(n - at, draw(0, int64_t{1} << draw(0, 20)));
    detail::backend<upsweep::cpu>::scan(
        {}, detail::strided<const T>{&in[at], length, 1},
        detail::strided<T>{&pieces[at], length, 1},
        exclusive ? detail::scan_kind::exclusive : detail::scan_kind::inclusive, arithmetic,
        before);
  }
  if (exclusive) {
    upsweep::exclusive_scan(upsweep::cpu{.threads = 1}, in.part(0, n), whole, op, in[0]);
  } else {
    upsweep::inclusive_scan(upsweep::cpu{.threads = 1}, in.part(0, n), whole, op, in[0]);
  }
  RC_ASSERT(before.position() == n);
  expect_each(pieces, [&](int64_t i) { return whole[i]; }, "in pieces");
}

template <class T, class Op>
bool carry_joins_pieces(Op op) {
  const array<T> in(host(), 700'000);
  if constexpr (std::is_arithmetic_v<T>) {
    fill_lively<Op>(in, 1);
  } else {
    in.generate(T::drawn);
  }
  return rc::check([&] { pieces_give_the_bits_of_one_call(in, op); });
}

TEST(Property, TheCarryJoinsPieces) {
  EXPECT_TRUE(carry_joins_pieces<float>(upsweep::plus{}));
  EXPECT_TRUE(carry_joins_pieces<double>(upsweep::multiplies{}));
  EXPECT_TRUE(carry_joins_pieces<std::int32_t>(upsweep::plus{}));
  EXPECT_TRUE(carry_joins_pieces<fingerprint<4>>(mix_fingerprints{}));
}

}  // namespace
