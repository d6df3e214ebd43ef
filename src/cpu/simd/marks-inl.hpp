// Makes a bit of each flag or key. They are read as integers, so no floating-point mode can show.

#include "cpu/simd/compaction_kernels.hpp"
#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// `Infinity` is its bits, or 0 for integers.
template <class Lane, Lane Infinity>
class marks {
  using tag_type = full_tag<Lane>;
  static constexpr std::int64_t n = full_lane_count<Lane>;
  static constexpr Lane magnitude = Infinity != 0 ? highest<Lane> : Lane{-1};

  // Where the element is not marked.
  template <bool Keys, class Tag>
  static HWY_INLINE auto unmarked(Tag d, const Lane* at) {
    const auto here = hn::LoadU(d, at);
    const auto size = hn::And(here, hn::Set(d, magnitude));
    if constexpr (!Keys) {
      return hn::Eq(size, hn::Zero(d));
    } else if constexpr (Infinity == 0) {
      return hn::Eq(here, hn::LoadU(d, at - 1));
    } else {
      const auto before = hn::LoadU(d, at - 1);
      const auto are_zeros =
          hn::Eq(hn::Or(size, hn::And(before, hn::Set(d, magnitude))), hn::Zero(d));
      return hn::AndNot(hn::Gt(size, hn::Set(d, Infinity)),
                        hn::Or(hn::Eq(here, before), are_zeros));
    }
  }

 public:
  template <bool Keys>
  static std::int64_t mark(const void* given, std::int64_t count, std::uint64_t* words) {
    const auto* in = static_cast<const Lane*>(given);
    std::size_t marked = 0;
    for (; count >= word_bits; count -= word_bits, in += word_bits) {
#pragma GCC unroll 8
      for (std::int64_t byte = 0; byte < word_bits * width_of<Lane>; byte += cache_line)
        prefetch_from(in, tuning::tile_lead + byte);
      std::uint64_t word = 0;
#pragma GCC unroll 8
      for (std::int64_t i = 0; i < word_bits; i += n) {
        std::uint64_t bits = 0;
        hn::StoreMaskBits(tag_type(), unmarked<Keys>(tag_type(), in + i),
                          reinterpret_cast<std::uint8_t*>(&bits));
        word |= bits << i;
      }
      marked += hwy::PopCount(*words++ = ~word);
    }
    if (count > 0) {
      const hn::CappedTag<Lane, 1> one;
      std::uint64_t word = 0;
#pragma GCC unroll 1
      for (std::int64_t i = 0; i < count; ++i)
        word |= std::uint64_t{hn::AllFalse(one, unmarked<Keys>(one, in + i))} << i;
      marked += hwy::PopCount(*words = word);
    }
    return static_cast<std::int64_t>(marked);
  }
};

template <class T>
using marks_of = marks<std::make_signed_t<bits_of<T>>,
                       static_cast<std::make_signed_t<bits_of<T>>>(infinity_bits<T>())>;

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
