// Moves the elements, or the positions, whose bits are set.

#include "cpu/simd/compaction_kernels.hpp"
#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

HWY_INLINE std::int64_t bits_in(std::uint64_t word) {
  return static_cast<std::int64_t>(hwy::PopCount(word));
}

// Calls put(k, bit) for the `k`th bit that is set. To spare the branch on how many there are, it
// goes on with bit 63 up to a multiple of `Step`.
template <int Step, class Put>
HWY_INLINE void for_each_bit(std::uint64_t word, const Put& put) {
#pragma GCC unroll 1
  for (std::int64_t k = 0; word != 0;) {
#pragma GCC unroll 12
    for (int j = 0; j < Step; ++j, word &= word - 1)
      put(k++, static_cast<std::int64_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(word | 1ULL << 63)));
  }
}

template <class T>
class picks {
  // A table for more than 8 lanes would leave the cache, and AVX-512 needs none.
  static constexpr std::int64_t n =
      sizeof(T) < 4 ? std::min<std::int64_t>(8, lane_count<T>) : full_lane_count<T>;
  using tag_type = hn::CappedTag<T, static_cast<std::size_t>(n)>;
  using vector_type = hn::Vec<tag_type>;
  static constexpr int sparse_step = 8;

  // For each set of kept lanes, their `Parts` in order.
  template <int Parts>
  alignas(cache_line) static constexpr auto sources = [] {
    std::array<std::array<std::uint8_t, std::size_t{n * Parts}>, std::size_t{1} << n> all{};
    for (int kept = 0; kept < 1 << n; ++kept) {
      for (int part = 0, next = 0; part < n * Parts; ++part) {
        if ((kept >> part / Parts & 1) != 0)
          entry(entry(all, kept), next++) = static_cast<std::uint8_t>(part);
      }
    }
    return all;
  }();

  // Highway has this, but under GCC some of its versions copy their table on every call.
  static HWY_INLINE vector_type compress(vector_type v, [[maybe_unused]] std::int64_t kept) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    if constexpr (sizeof(T) == 4)
      return {_mm512_mask_compress_epi32(v.raw, static_cast<__mmask16>(kept), v.raw)};
    if constexpr (sizeof(T) == 8)
      return {_mm512_mask_compress_epi64(v.raw, static_cast<__mmask8>(kept), v.raw)};
#endif
#if HWY_TARGET != HWY_SCALAR
    if constexpr (n * sizeof(T) <= 16) {
      const hn::Repartition<std::uint8_t, tag_type> bytes;
      const auto order = hn::LoadU(bytes, entry(sources<sizeof(T)>, kept).data());
      return hn::BitCast(tag_type(), hn::TableLookupBytes(hn::BitCast(bytes, v), order));
    } else if constexpr (n * sizeof(T) == 32) {
      const hn::Repartition<std::uint32_t, tag_type> words;
      const auto order =
          hn::PromoteTo(words, hn::LoadU(hn::Rebind<std::uint8_t, decltype(words)>(),
                                         entry(sources<sizeof(T) / 4>, kept).data()));
      return hn::BitCast(tag_type(), hn::TableLookupLanes(hn::BitCast(words, v),
                                                          hn::IndicesFromVec(words, order)));
    }
#endif
    return v;
  }

  // `one(i)` and `vector(i)` give the elements at i. Both kinds of step write past what they keep.
  template <class One, class Vector>
  static HWY_INLINE void pick_with(const kept_bits& bits, std::int64_t wanted, T* out,
                                   const One& one, const Vector& vector) {
    const std::uint64_t* const words = bits.words;
    const std::int64_t whole = bits.count / word_bits;
    T* const end = out + wanted;
    const auto has_room = [&](std::int64_t w) UPSWEEP_SIMD_LAMBDA {
      return w < whole && bits_in(words[w]) + std::max<std::int64_t>(n, sparse_step) <= end - out;
    };
    const auto put = [](T* to, T value) UPSWEEP_SIMD_LAMBDA { std::memcpy(to, &value, sizeof(T)); };
    std::int64_t w = 0;
    if (n == 1 || bits.kept * tuning::sparse_selection * 8 < bits.count * n) {
      for (; has_room(w); out += bits_in(words[w++])) {
        for_each_bit<sparse_step>(
            words[w], [&](std::int64_t k, std::int64_t bit)
                          UPSWEEP_SIMD_LAMBDA { put(out + k, one(w * word_bits + bit)); });
      }
    } else if constexpr (n > 1) {
      for (; has_room(w); ++w) {
        const std::uint64_t word = words[w];
#pragma GCC unroll 8
        for (std::int64_t i = 0; i < word_bits; i += n) {
          const std::uint64_t some = word >> i & ((1U << n) - 1);
          hn::StoreU(compress(vector(w * word_bits, i), static_cast<std::int64_t>(some)),
                     tag_type(), out);
          out += bits_in(some);
        }
      }
    }
    for (; out < end; ++w) {
      for (std::uint64_t word = words[w]; word != 0 && out < end; word &= word - 1) {
        put(out++, one(w * word_bits +
                       static_cast<std::int64_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(word))));
      }
    }
  }

 public:
  static void elements(const kept_bits& bits, std::int64_t wanted, const void* from, void* out) {
    const auto* const in = static_cast<const T*>(from);
    pick_with(
        bits, wanted, static_cast<T*>(out),
        [&](std::int64_t i) UPSWEEP_SIMD_LAMBDA {
          T value;
          std::memcpy(&value, in + i, sizeof(T));
          return value;
        },
        [&](std::int64_t first, std::int64_t i) UPSWEEP_SIMD_LAMBDA {
          if (i * width_of<T> % cache_line == 0) prefetch_from(in + first + i, tuning::tile_lead);
          return hn::LoadU(tag_type(), in + first + i);
        });
  }

  static void positions(const kept_bits& bits, std::int64_t wanted, std::int64_t origin,
                        void* out) {
    // Once, since Highway builds it through memory, which would stall each step.
    const vector_type lane_numbers = hn::Iota(tag_type(), 0);
    pick_with(
        bits, wanted, static_cast<T*>(out),
        [&](std::int64_t i) UPSWEEP_SIMD_LAMBDA { return static_cast<T>(origin + i); },
        [&](std::int64_t first, std::int64_t i) UPSWEEP_SIMD_LAMBDA {
          return hn::Add(hn::Set(tag_type(), static_cast<T>(origin + first)),
                         hn::Add(lane_numbers, hn::Set(tag_type(), static_cast<T>(i))));
        });
  }
};

inline void list_positions(const std::uint64_t* words, std::int64_t& word, std::int64_t word_count,
                           std::int64_t first, std::int64_t*& next, const std::int64_t* limit) {
  constexpr int step = 12;  // nearly always enough for runs of 10
  std::int64_t* out = next;
  std::int64_t w = word;
  for (; w < word_count && limit - out >= word_bits + step; ++w) {
    const std::uint64_t bits = words[w];
    for_each_bit<step>(bits, [&](std::int64_t k, std::int64_t bit)
                                 UPSWEEP_SIMD_LAMBDA { out[k] = first + w * word_bits + bit; });
    out += bits_in(bits);
  }
  word = w, next = out;
}

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
