// Kernels for operators whose grouping cannot show, or has been waived.

#include "cpu/simd/line_totals-inl.hpp"
#include "cpu/simd/ordered_fold-inl.hpp"
#include "cpu/simd/vector_scan-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T, class Op>
class any_grouping {
  using ops = lanes<T, Op>;
  using vector = typename ops::vector;
  static constexpr std::int64_t n = ops::count;
  static constexpr std::int64_t parts = 2;
  static constexpr std::int64_t part_size = tuning::scanned_tile_bytes / parts / width_of<T>;
  static constexpr bool is_quicker_singly = scans_quicker_singly<T, Op> && HWY_TARGET != HWY_SCALAR;
  static constexpr bool can_be_final =
      real<T> ? extremum_operator<Op> : std::same_as<T, bool> && !std::same_as<Op, bit_xor>;
  using drain_type = tile_drain<ops, word_carry, parts, part_size>;

#if HWY_TARGET != HWY_SCALAR
  template <bool Backwards>
  static HWY_INLINE vector in_scan_order(vector v) {
    if constexpr (Backwards) {
      return hn::Reverse(typename ops::tag_type(), v);
    } else {
      return v;
    }
  }

  // `count` is a positive multiple of the vector's length. Returns the last output.
  template <bool Backwards = false>
  static HWY_INLINE T scan_vectors(const T* in, T* out, std::int64_t count, T before) {
    vector base = ops::broadcast(before);
    vector totals = ops::broadcast(ops::neutral());
    std::int64_t done = 0;
    if constexpr (extremum_operator<Op>) {
      // Most stretches hold no new extreme.
      for (; done + 4 * n <= count; done += 4 * n) {
        const auto at = [&](std::int64_t k)
                            UPSWEEP_SIMD_LAMBDA { return ops::load(in + done + k * n); };
        const vector best =
            ops::apply(base, ops::apply(ops::apply(at(0), at(1)), ops::apply(at(2), at(3))));
        const tag<bits_of<T>> bits;
        if (hn::AllTrue(bits, hn::Eq(hn::BitCast(bits, best), hn::BitCast(bits, base)))) {
#pragma GCC unroll 4
          for (std::int64_t k = 0; k < 4; ++k) ops::store(base, out + done + k * n);
          continue;
        }
#pragma GCC unroll 4
        for (std::int64_t k = 0; k < 4; ++k)
          ops::store(vector_scan<T, Op>::next(at(k), base, totals), out + done + k * n);
        base = ops::spread_total(best);
      }
    }
#pragma GCC unroll 4
    for (; done < count; done += n) {
      const std::int64_t i = Backwards ? count - n - done : done;
      const vector scanned =
          vector_scan<T, Op>::next(in_scan_order<Backwards>(ops::load(in + i)), base, totals);
      ops::store(in_scan_order<Backwards>(scanned), out + i);
    }
    return out[Backwards ? 0 : count - 1];
  }
#else
  template <bool Backwards = false>
  static HWY_INLINE T scan_vectors(const T* in, T* out, std::int64_t count, T before) {
    for (std::int64_t done = 0; done < count; ++done) {
      const std::int64_t i = Backwards ? count - 1 - done : done;
      out[i] = before = ops::combine(before, element_at(in + i));
    }
    return before;
  }
#endif

  static T start(const word_carry& before) {
    return before.level(0) ? from_word<T>(*before.level(0)) : ops::neutral();
  }

  static std::uint64_t combine(std::uint64_t a, std::uint64_t b) {
    return to_word(ops::combine(from_word<T>(a), from_word<T>(b)));
  }

  static void write_prefix(const word_carry& before, void* out) {
    *static_cast<T*>(out) = before.empty() ? identity<Op, T>() : start(before);
  }

  static void inclusive_scan(const void* from, void* to, std::int64_t count, word_carry& before) {
    const T* in = static_cast<const T*>(from);
    T* out = static_cast<T*>(to);
    T total = start(before);
    std::int64_t i = 0;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    if constexpr (std::same_as<Op, plus> && integer<T> && sizeof(T) >= 4) {
      if (count >= tuning::least_in_full_vectors) i = sum_in_full_vectors(in, out, count, total);
    }
#endif
    if (const std::int64_t whole = is_quicker_singly ? 0 : (count - i) & -n; whole > 0) {
      total = scan_vectors(in + i, out + i, whole, total);
      i += whole;
    }
    // Pairs halve the chain of multiplications.
    if constexpr (is_quicker_singly) {
      for (; i + 2 <= count; i += 2) {
        const T first = in[i];
        T pair = ops::combine(first, in[i + 1]);
        asm("" : "+r"(pair));  // or the compiler makes one chain again
        out[i] = ops::combine(total, first);
        out[i + 1] = total = ops::combine(total, pair);
      }
    }
    for (; i < count; ++i) out[i] = total = ops::combine(total, element_at(in + i));
    before.advance(0, to_word(total), count, combine);
  }

  static void strided_scan(const void* from, std::int64_t in_stride, void* to,
                           std::int64_t out_stride, std::int64_t count, word_carry& before) {
    const T* in = static_cast<const T*>(from);
    T* out = static_cast<T*>(to);
    T total = start(before);
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; ++i) {
      const T x = in[i * in_stride];
      // The rules for NaN and zeros are dear, and most elements plainly lose.
      const bool loses = real<T> && (std::same_as<Op, maximum> ? x < total : x > total);
      if (!loses) total = ops::combine(total, x);
      out[i * out_stride] = total;
    }
    before.advance(0, to_word(total), count, combine);
  }

  // Lanes that each take every nth element would swap operands, which rounding would show.
  static void reduce_adjacent(const void* in, std::int64_t count, word_carry& before) {
    carry<T, true> sum;
    ordered_fold<T, plus>::reduce(in, count, sum);
    before.append(to_word(sum.prefix(plus{})), count, combine);
  }

  static bool is_final(std::uint64_t word) {
    return real<T> ? is_nan(from_word<T>(word)) : from_word<T>(word) != ops::neutral();
  }

  static void reduce(const void* from, std::int64_t count, word_carry& before) {
    const T* in = static_cast<const T*>(from);
    T total = start(before);
    std::int64_t most = can_be_final ? tuning::first_look_bytes / width_of<T> : count;
    for (std::int64_t left = count; left > 0 && !(can_be_final && is_final(to_word(total)));) {
      const std::int64_t length = left < 2 * most ? left : std::exchange(most, 8 * most);
      total = ops::combine(total, line_totals<T, Op>::of_any_line(in, length));
      in += length, left -= length;
    }
    before.advance(0, to_word(total), count, combine);
  }

  template <bool Backwards>
  static std::uint64_t fill(const tile_input& from, scanned_tile<word_carry>& into,
                            const tile_output<word_carry>* held) {
    constexpr std::int64_t step = drain_step_bytes / parts / width_of<T>;
    constexpr std::int64_t lead = tuning::tile_lead;
    constexpr std::int64_t onward = Backwards ? -1 : 1;
    const T* in = static_cast<const T*>(from.first);
    T* out = reinterpret_cast<T*>(into.first_part);
    const std::int64_t stride = from.part_stride / width_of<T>;
    const std::int64_t hop = from.next_tile - onward * part_size * width_of<T>;
    drain_type drain(held);
    for (std::int64_t p = 0; p < parts; ++p)
      out[p * drain_type::part_stride + (Backwards ? part_size : -1)] = ops::neutral();
    for (std::int64_t done = 0; done < part_size; done += step) {
      const std::int64_t i = Backwards ? part_size - step - done : done;
      const std::int64_t ahead = onward * lead + (done + lead / width_of<T> < part_size ? 0 : hop);
      drain.step();
#pragma GCC unroll 2
      for (std::int64_t p = 0; p < parts; ++p) {
        T* to = out + p * drain_type::part_stride + i;
        // Two streams are too few for the hardware's prefetcher to hide each new page.
        prefetch_from(in + p * stride + i, ahead);
        prefetch_from(in + p * stride + i, ahead + cache_line);
        scan_vectors<Backwards>(in + p * stride + i, to, step, to[Backwards ? step : -1]);
      }
    }
    drain.finish();
    T total = ops::neutral();
    for (std::int64_t done = 0; done < parts; ++done) {
      const std::int64_t p = Backwards ? parts - 1 - done : done;
      into.before_part[static_cast<std::size_t>(p)] = to_word(total);
      total =
          ops::combine(total, out[p * drain_type::part_stride + (Backwards ? 0 : part_size - 1)]);
    }
    return to_word(total);
  }

 public:
  static constexpr kernel_set<word_carry> kernels = [] {
    kernel_set<word_carry> all{parts * part_size, inclusive_scan, reduce, write_prefix, combine};
    if constexpr (real<T> && std::same_as<Op, plus>) {
      all.reduce = reduce_adjacent;
    } else if constexpr (can_be_final) {
      all.is_final = is_final;
      all.final_word = real<T> ? highest<bits_of<T>> : std::same_as<Op, bit_or> ? 1 : 0;
    }
    if constexpr (!ops::ordered && sizeof(T) == 8) all.strided_scan = strided_scan;
    // Each costs build time on every instruction set, so rarer kinds read tiles twice instead.
    if constexpr (HWY_TARGET != HWY_SCALAR && !is_quicker_singly && !std::same_as<T, bool>) {
      all.parts = parts;
      all.fill = fill<false>;
      all.drain = drain_type::drain_all;
      if constexpr (std::same_as<Op, plus> && sizeof(T) >= 4) all.fill_backwards = fill<true>;
    }
    return all;
  }();
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
