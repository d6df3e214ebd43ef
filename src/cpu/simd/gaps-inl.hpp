// Kernels that replace or skip missing and masked numbers, fill gaps, and add times.

#include "cpu/simd/extremes-inl.hpp"
#include "cpu/simd/gap_kernels.hpp"
#include "engine/gaps.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// Numbers are handled by their bits, as signed integers.
template <class T, class Tag>
HWY_INLINE hn::Mask<Tag> missing_lanes(Tag d, hn::Vec<Tag> bits) {
  if constexpr (real<T>) {
    return hn::Gt(hn::And(bits, hn::Set(d, highest<key_for<T>>)),
                  hn::Set(d, static_cast<key_for<T>>(infinity_bits<T>())));
  } else {
    return hn::Eq(bits, hn::Set(d, not_a_time));
  }
}

// Takes whole cache lines as vectors, and what is left one by one. Readers of this kind are hidden
// from the schedules, so they ask for their own memory.
template <class Lane, class Vectors, class Single>
HWY_INLINE void map_lanes(const void* from, void* to, std::int64_t count, const Vectors& vectors,
                          const Single& single) {
  const full_tag<Lane> d;
  const Lane* in = static_cast<const Lane*>(from);
  Lane* out = static_cast<Lane*>(to);
  constexpr std::int64_t line = cache_line / width_of<Lane>;
  std::int64_t i = 0;
  for (; i + line <= count; i += line) {
    prefetch_from(in + i, tuning::ordered_tile_lead);
    for (std::int64_t j = i; j < i + line; j += full_lane_count<Lane>)
      hn::StoreU(vectors(d, hn::LoadU(d, in + j)), d, out + j);
  }
  for (; i < count; ++i) out[i] = single(in[i]);
}

template <class T>
class codings {
  using key = key_for<T>;

  template <bool AsKeys, bool Skips>
  static HWY_INLINE void encode_as(const void* from, void* to, std::int64_t count, bool ties,
                                   key stand_in) {
    const auto vectors = [&](auto d, auto bits) UPSWEEP_SIMD_LAMBDA {
      auto coded = bits;
      if constexpr (AsKeys && real<T>) {
        coded = hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), hn::Set(d, highest<key>)));
        if (ties) coded = hn::IfThenZeroElse(hn::Eq(coded, hn::Set(d, -1)), coded);
      } else if constexpr (AsKeys) {
        coded = hn::Sub(bits, hn::Set(d, 1));
      }
      return Skips ? hn::IfThenElse(missing_lanes<T>(d, bits), hn::Set(d, stand_in), coded) : coded;
    };
    map_lanes<key>(from, to, count, vectors, [&](key bits) {
      const T x = bit_cast<T>(bits);
      return Skips && is_missing(x) ? stand_in : AsKeys ? key_of(x, ties) : bits;
    });
  }

 public:
  static void encode(const void* from, void* to, std::int64_t count, number_coding coding,
                     bool ties, std::uint64_t stand_in) {
    const key word = from_word<key>(stand_in);
    if (!coding.as_keys) return encode_as<false, true>(from, to, count, ties, word);
    // NaT's key is the identity wherever it is skipped.
    encode_as<true, real<T>>(from, to, count, ties, word);
  }

  static void decode_keys(const void* from, void* to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i)
      static_cast<T*>(to)[i] = from_key<T>(static_cast<const key*>(from)[i]);
  }
};

// NaNs have the keys at both ends. Turning the keys round like a dial, until the winning infinity
// is at its end, puts them all at the other.
template <class T, class Op>
class skipping_extreme {
  using key = key_for<T>;
  using ops = lanes<key, Op>;
  static constexpr bool is_least = std::same_as<Op, minimum>;
  static constexpr key infinity = static_cast<key>(infinity_bits<T>());
  static constexpr key turn = is_least ? infinity - highest<key> : highest<key> - infinity;

  template <class Tag = tag<key>>
  static HWY_INLINE hn::Vec<Tag> turned(const key* at) {
    const Tag d;
    const auto bits = hn::LoadU(d, at);
    return hn::Add(hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), hn::Set(d, highest<key>))),
                   hn::Set(d, turn));
  }

  static HWY_INLINE typename ops::vector best_of(const key* a, const key* b, const key* c,
                                                 const key* d) {
    return ops::apply(ops::apply(turned(a), turned(b)), ops::apply(turned(c), turned(d)));
  }

  static HWY_INLINE key turned_back(key found) {
    found = plus{}(found, static_cast<key>(-turn));
    return is_missing(from_key<T>(found)) ? ops::neutral() : found;
  }

  static void reduce(const void* from, std::int64_t count, word_carry& before) {
    const key* in = static_cast<const key*>(from);
    key found = ops::neutral();
    if (count >= full_lane_count<key>) {
      found = ops::first_of(ops::spread_total(fold_extremes<key, Op>(
          in, count, way_to_read<key>(count),
          [](const key* at) UPSWEEP_SIMD_LAMBDA { return turned<full_tag<key>>(at); })));
    } else {
      for (std::int64_t i = 0; i < count; ++i)
        found = Op{}(found, plus{}(key_of(bit_cast<T>(in[i]), false), turn));
    }
    before.append(to_word(turned_back(found)), count, combine);
  }

  static std::uint64_t combine(std::uint64_t a, std::uint64_t b) {
    return to_word(Op{}(from_word<key>(a), from_word<key>(b)));
  }

 public:
  // An element may count twice, so the last vector and the last rows overlap those before.
  static void columns(const row_block& given) {
    const row_block block = given;
    key* const best = static_cast<key*>(block.out);
    const std::int64_t last = block.columns - ops::count;
    auto last_best = ops::broadcast(ops::neutral());
    std::fill_n(best, block.columns, ops::neutral());
    // Four streams that lie far apart come from memory faster than neighbouring rows do.
    const std::int64_t quarter = divided_up(block.rows, 4);
    for (std::int64_t row = 0; row < quarter; ++row) {
      const auto stream = [&](std::int64_t k) UPSWEEP_SIMD_LAMBDA {
        return static_cast<const key*>(block.in) +
               std::min(row + k * quarter, block.rows - 1) * block.in_pitch;
      };
      const auto [a, b, c, d] = std::array{stream(0), stream(1), stream(2), stream(3)};
      for (std::int64_t k = 0; k < last; k += ops::count)
        ops::store(ops::apply(ops::load(best + k), best_of(a + k, b + k, c + k, d + k)), best + k);
      last_best = ops::apply(last_best, best_of(a + last, b + last, c + last, d + last));
    }
    ops::store(last_best, best + last);
    for (std::int64_t k = 0; k < block.columns; ++k) best[k] = turned_back(best[k]);
  }

  static constexpr kernel_set<word_carry> kernels{0, nullptr, reduce, nullptr, combine};
};

// The compiler vectorises it.
template <class Bits>
void apply_mask(const void* from, const void* HWY_RESTRICT mask, void* to, std::int64_t count,
                std::uint64_t stand_in) {
  const Bits* in = static_cast<const Bits*>(from);
  const auto* kept = static_cast<const std::uint8_t*>(mask);
  Bits* out = static_cast<Bits*>(to);
  const auto take = [&](std::int64_t begin, std::int64_t end) UPSWEEP_SIMD_LAMBDA {
#if !defined(__clang__)
#pragma GCC ivdep
#endif
    for (std::int64_t i = begin; i < end; ++i) {
      const Bits x = in[i];
      out[i] = kept[i] != 0 ? x : static_cast<Bits>(stand_in);
    }
  };
  std::int64_t i = 0;
  for (; i + cache_line <= count; i += cache_line) {
    for (std::int64_t k = 0; k < width_of<Bits>; ++k)
      prefetch_from(in + i, tuning::ordered_tile_lead + k * cache_line);
    take(i, i + cache_line);
  }
  take(i, count);
}

// What the two operators' kernels share. Their carries are never short of an init, but for those of
// tiles.
template <class T, class Op, int Index>
struct gap_operator {
  static T start(const word_carry& before) {
    return from_word<T>(before.level(0) ? *before.level(0) : identity_word(type_of<T>, Index));
  }
  static std::uint64_t combine(std::uint64_t a, std::uint64_t b) {
    return to_word(Op{}(from_word<T>(a), from_word<T>(b)));
  }
  static void write_prefix(const word_carry& before, void* out) {
    *static_cast<T*>(out) = start(before);
  }
  static constexpr std::int64_t tile_size = tuning::scanned_tile_bytes / width_of<T>;
};

template <class T>
class fills : gap_operator<T, latest_present, latest_present_index> {
  using base = gap_operator<T, latest_present, latest_present_index>;
  using lane = key_for<T>;
  static constexpr std::int64_t n = lane_count<T>;

  // For each set of missing lanes, the last lane up to each that is not missing, or else lane 0.
  alignas(cache_line) static constexpr auto sources = [] {
    std::array<lane, static_cast<std::size_t>(n << n)> all{};
    for (std::int64_t missing = 0; missing < 1 << n; ++missing) {
      for (lane k = 0, last = 0; k < n; ++k)
        entry(all, missing * n + k) = last = (missing >> k & 1) != 0 ? last : k;
    }
    return all;
  }();

  // With no branch, which random gaps would defeat.
  static HWY_INLINE lane filled(lane given, lane last) {
    const auto keeps_last = static_cast<lane>(-lane{is_missing(bit_cast<T>(given))});
    return given ^ ((given ^ last) & keeps_last);
  }

  static void inclusive_scan(const void* from, void* to, std::int64_t count, word_carry& before) {
    const lane* in = static_cast<const lane*>(from);
    lane* out = static_cast<lane*>(to);
    auto last = bit_cast<lane>(base::start(before));
    std::int64_t i = 0;
    if constexpr (n > 1) {
      const tag<lane> d;
      const auto last_lane = hn::IndicesFromVec(d, hn::Set(d, n - 1));
      auto carried = hn::Set(d, last);
#pragma GCC unroll 2
      for (; i + n <= count; i += n) {
        const auto given = hn::LoadU(d, in + i);
        std::array<std::uint8_t, 8> missing;
        hn::StoreMaskBits(d, missing_lanes<T>(d, given), missing.data());
        const auto own =
            hn::TableLookupLanes(given, hn::SetTableIndices(d, sources.data() + missing[0] * n));
        hn::StoreU(hn::IfThenElse(missing_lanes<T>(d, own), carried, own), d, out + i);
        // Not from the output, which would put the shuffle in the chain.
        const auto own_last = hn::TableLookupLanes(own, last_lane);
        carried = hn::IfThenElse(missing_lanes<T>(d, own_last), carried, own_last);
      }
      last = hn::GetLane(carried);
    }
    for (; i < count; ++i) out[i] = last = filled(in[i], last);
    before.advance(0, to_word(last), count, base::combine);
  }

  static void reduce(const void* from, std::int64_t count, word_carry& before) {
    const T* in = static_cast<const T*>(from);
    std::int64_t i = count - 1;
    while (i >= 0 && is_missing(in[i])) --i;
    before.advance(0, to_word(i >= 0 ? in[i] : base::start(before)), count, base::combine);
  }

 public:
  static void columns(const row_block& block, std::uint64_t start) {
    const lane* in = static_cast<const lane*>(block.in);
    lane* out = static_cast<lane*>(block.out);
    for (std::int64_t k = 0; k < block.columns; ++k) out[k] = filled(in[k], from_word<lane>(start));
    const tag<lane> d;
    const std::int64_t whole = block.columns & -n;
    for (std::int64_t row = 1; row < block.rows; ++row) {
      const lane* above = std::exchange(out, out + block.out_pitch);
      in += block.in_pitch;
      for (std::int64_t k = 0; k < whole; k += n) {
        const auto given = hn::LoadU(d, in + k);
        hn::StoreU(hn::IfThenElse(missing_lanes<T>(d, given), hn::LoadU(d, above + k), given), d,
                   out + k);
      }
      for (std::int64_t k = whole; k < block.columns; ++k) out[k] = filled(in[k], above[k]);
    }
  }

  static constexpr kernel_set<word_carry> kernels{base::tile_size, inclusive_scan, reduce,
                                                  base::write_prefix, base::combine};
};

class time_sums : gap_operator<std::int64_t, time_sum, time_sum_index> {
  template <bool Write>
  static HWY_INLINE void take(const void* from, void* to, std::int64_t count, word_carry& before) {
    std::int64_t total = start(before);
    for (std::int64_t i = 0; i < count;) {
      // Plain addition serves until NaT or the end of the range is met.
      for (std::int64_t sum = 0; i < count && total != not_a_time; ++i) {
        const std::int64_t x = static_cast<const std::int64_t*>(from)[i];
        if (__builtin_add_overflow(total, x, &sum) || x == not_a_time || sum == not_a_time) break;
        total = sum;
        if constexpr (Write) static_cast<std::int64_t*>(to)[i] = total;
      }
      if (i < count) total = time_sum{}(total, static_cast<const std::int64_t*>(from)[i]);
      const std::int64_t end = total == not_a_time ? count : std::min(i + 1, count);
      if constexpr (Write) std::fill_n(static_cast<std::int64_t*>(to) + i, end - i, total);
      i = end;
    }
    before.advance(0, to_word(total), count, combine);
  }

  static void inclusive_scan(const void* in, void* out, std::int64_t count, word_carry& before) {
    take<true>(in, out, count, before);
  }
  static void reduce(const void* in, std::int64_t count, word_carry& before) {
    take<false>(in, nullptr, count, before);
  }

 public:
  static constexpr kernel_set<word_carry> kernels{tile_size, inclusive_scan, reduce, write_prefix,
                                                  combine};
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
