// Kernels that change a number's type: conversions, and integer sums that widen in registers.

#include "cpu/simd/any_grouping-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// Mostly left to the compiler, which vectorises it for this instruction set.
template <class From, class To>
void convert_numbers(const void* HWY_RESTRICT from, void* HWY_RESTRICT to, std::int64_t count) {
  const From* in = static_cast<const From*>(from);
  To* out = static_cast<To*>(to);
  std::int64_t i = 0;
  if constexpr (one_of<float16, From, To> && converts_float16) {
    for (; i + lane_count<float> <= count; i += lane_count<float>) {
      if constexpr (std::same_as<From, float16>) {
        hn::StoreU(load_as<float>(in + i), tag<float>(), out + i);
      } else {
        store_halves<false>(hn::LoadU(tag<float>(), in + i), out + i);
      }
    }
  }
  for (; i < count; ++i) out[i] = convert<To>(element_at(in + i));
}

#if HWY_TARGET != HWY_SCALAR
// Neighbouring unsigned lanes, added into 64-bit lanes.
template <class Lane>
HWY_INLINE hn::Vec<tag<std::uint64_t>> widen_sums(hn::Vec<tag<Lane>> v) {
  if constexpr (sizeof(Lane) == 8) {
    return v;
  } else if constexpr (sizeof(Lane) == 1) {
    return hn::SumsOf8(v);
  } else {
    using wide = unsigned_of_size<2 * sizeof(Lane)>;
    const auto pairs = hn::BitCast(tag<wide>(), v);
    return widen_sums<wide>(hn::Add(hn::And(pairs, hn::Set(tag<wide>(), highest<Lane>)),
                                    hn::ShiftRight<8 * sizeof(Lane)>(pairs)));
  }
}
#endif

template <class T>
HWY_NOINLINE std::uint64_t wide_sum(const T* in, std::int64_t count) {
  std::uint64_t total = 0;
  std::int64_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  // Signed values are summed as unsigned ones, raised by half their range.
  using lane = bits_of<T>;
  constexpr lane raise = std::is_signed_v<T> ? highest<lane> / 2 + 1 : 0;
  const tag<lane> d;
  const tag<std::uint64_t> d64;
  auto sums = hn::Zero(d64);
  i = read_as_streams<lane_count<lane>>(
      reinterpret_cast<const lane*>(in), count, [&](auto... at) UPSWEEP_SIMD_LAMBDA {
        auto step = hn::Zero(d64);
        const auto raised = [&](const lane* from) UPSWEEP_SIMD_LAMBDA {
          if constexpr (std::same_as<T, bool>)
            return load_as<lane>(reinterpret_cast<const T*>(from));
          return hn::Xor(hn::LoadU(d, from), hn::Set(d, raise));
        };
        ((step = hn::Add(step, widen_sums<lane>(raised(at)))), ...);
        sums = hn::Add(sums, step);
      });
  total = hn::GetLane(hn::SumOfLanes(d64, sums)) - static_cast<std::uint64_t>(i) * raise;
#endif
  for (; i < count; ++i) total += convert<std::uint64_t>(element_at(in + i));
  return total;
}

// `Out` is unsigned, since sums wrap.
template <class In, class Out>
class widening_sum {
  static constexpr std::int64_t n = lane_count<Out>;
  static constexpr std::int64_t line = cache_line / width_of<Out>;

#if HWY_TARGET != HWY_SCALAR
  // Both take whole cache lines of output, give each vector to `put`, and return the total.

  template <class Put>
  static HWY_INLINE Out scan_lines(const In* in, std::int64_t count, bool exclusive, Out before,
                                   const Put& put) {
    const tag<Out> d;
    const auto own_share = hn::Set(d, exclusive ? ~Out{0} : 0);
    auto base = hn::Set(d, before);
    auto totals = hn::Zero(d);
    auto sums = base;
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; i += n) {
      const auto given = load_as<Out>(in + i);
      sums = vector_scan<Out, plus>::next(given, base, totals);
      put(hn::Sub(sums, hn::And(given, own_share)), i);
    }
    return hn::GetLane(hn::Reverse(d, sums));
  }

  // One instruction sums a lane's eight bytes. Each lane is given all eight with the later ones
  // masked, so nothing is shuffled.
  template <class Put>
    requires(one_of<In, bool, std::uint8_t> && sizeof(Out) == 8)
  static HWY_INLINE Out scan_lines(const In* in, std::int64_t count, bool exclusive, Out before,
                                   const Put& put) {
    static constexpr auto first_bytes = [] {
      std::array<Out, 9> masks{};
      for (std::size_t i = 1; i <= 8; ++i) masks[i] = ~Out{0} >> (64 - 8 * i);
      return masks;
    }();
    const Out* const masks = first_bytes.data() + (exclusive ? 0 : 1);
    const tag<Out> d;
    const auto sums = [](auto eights) UPSWEEP_SIMD_LAMBDA {
      return hn::SumsOf8(hn::BitCast(tag<std::uint8_t>(), eights));
    };
    auto base = hn::Set(d, before);
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; i += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, in + i, sizeof(word));
      auto eight = hn::Set(d, word);
      if constexpr (std::same_as<In, bool>) {
        const tag<std::uint8_t> bytes;
        eight = hn::BitCast(d, hn::Min(hn::BitCast(bytes, eight), hn::Set(bytes, 1)));
      }
#pragma GCC unroll 4
      for (std::int64_t j = 0; j < 8; j += n)
        put(hn::Add(base, sums(hn::And(eight, hn::LoadU(d, masks + j)))), i + j);
      base = hn::Add(base, sums(eight));
    }
    return hn::GetLane(base);
  }
#endif

  template <bool Stream>
  static HWY_INLINE void scan(const void* from, void* to, std::int64_t count, bool exclusive,
                              word_carry& before) {
    const In* in = static_cast<const In*>(from);
    Out* out = static_cast<Out*>(to);
    auto total = static_cast<Out>(before.level(0).value_or(0));
    std::int64_t i = 0;
    const auto scan_singly = [&](std::int64_t end) {
      for (; i < end; ++i) {
        const Out earlier = std::exchange(total, total + convert<Out>(element_at(in + i)));
        out[i] = exclusive ? earlier : total;
      }
    };
#if HWY_TARGET != HWY_SCALAR
    // Stores set the pace, and one across two cache lines costs double.
    scan_singly(std::min(count, bytes_to_line(out) / width_of<Out>));
    const std::int64_t whole = (count - i) & -line;
    total = scan_lines(in + i, whole, exclusive, total,
                       [first = out + i](auto sums, std::int64_t at) UPSWEEP_SIMD_LAMBDA {
                         Stream ? hn::Stream(sums, tag<Out>(), first + at)
                                : hn::StoreU(sums, tag<Out>(), first + at);
                       });
    i += whole;
#endif
    scan_singly(count);
    before.advance(0, total, count, plus{});
  }

  static void inclusive_scan(const void* in, void* out, std::int64_t count, word_carry& before) {
    scan<false>(in, out, count, false, before);
  }

  static void streamed_scan(const void* in, void* out, std::int64_t count, bool exclusive,
                            word_carry& before) {
    scan<true>(in, out, count, exclusive, before);
  }

  static void reduce(const void* in, std::int64_t count, word_carry& before) {
    before.append(wide_sum(static_cast<const In*>(in), count), count, plus{});
  }

  static void write_prefix(const word_carry& before, void* out) {
    *static_cast<Out*>(out) = static_cast<Out>(before.level(0).value_or(0));
  }

  static std::uint64_t combine(std::uint64_t a, std::uint64_t b) { return a + b; }

 public:
  static constexpr kernel_set<word_carry> kernels{
      .tile_size = tuning::widened_tile_bytes / width_of<Out>,
      .inclusive_scan = inclusive_scan,
      .reduce = reduce,
      .write_prefix = write_prefix,
      .combine = combine,
      .streamed_scan = streamed_scan};
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
