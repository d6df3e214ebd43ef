// Writes a scanned tile out with its carry applied, in small steps that a scan of the next tile
// takes between its own. Reads, arithmetic and writes then all stay in flight.

#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

inline constexpr std::int64_t drain_step_bytes = 4 * cache_line;

HWY_INLINE void prefetch_step(const void* now, std::int64_t bytes_ahead) {
#pragma GCC unroll 4
  for (std::int64_t line = 0; line < drain_step_bytes; line += cache_line)
    prefetch_from(now, bytes_ahead + line);
}

// Applies each carry in turn to all the vectors, then writes them one after another.
template <class Lanes, bool Stream, class Out, class T, class... Vectors>
HWY_INLINE void write_carried(Out* to, const T* carries, std::size_t carry_count, Vectors... v) {
#pragma GCC unroll 1
  for (std::size_t k = 0; k < carry_count; ++k) {
    const auto carry = Lanes::broadcast(carries[k]);
    ((v = Lanes::apply(carry, v)), ...);
  }
  if constexpr (std::same_as<Out, T>) {
    constexpr auto put = Stream ? &Lanes::stream : &Lanes::store;
    ((put(v, to), to += Lanes::count), ...);
  } else {
    ((store_halves<Stream>(v, to), to += Lanes::count), ...);
  }
}

template <class Lanes, class Carry, std::int64_t Parts, std::int64_t PartSize,
          bool MayNarrow = false>
class tile_drain {
  using T = typename Lanes::value;
  static constexpr std::int64_t step_size = drain_step_bytes / width_of<T>;

 public:
  static constexpr std::int64_t part_stride = PartSize + part_padding / width_of<T>;
  static constexpr std::int64_t steps = Parts * PartSize / step_size;

  // With nothing held, or nothing left, steps do nothing.
  explicit tile_drain(const tile_output<Carry>* held) : held_(held) {
    if (held == nullptr) return;
    stream_ = held->stream;
    narrows_ = held->narrows;
    with_output_type([&]<class Out>() {
      lag_ = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(held->out) % cache_line) /
             width_of<Out>;
    });
    for (int k = 0; k < held->before->depth(); ++k) {
      if (const auto& level = held->before->level(k)) carries_[carry_count_++] = value_of(*level);
    }
  }

  template <bool Unrolled = true>
  HWY_INLINE void step() {
    if (from_ == part_end_) [[unlikely]] {
      if (held_ != nullptr) start_part();
      return;
    }
    write_step<Unrolled>(within_part{this});
  }

  // After the last step. A step too many does it too.
  void finish() {
    if (std::exchange(held_, nullptr) != nullptr) write_elements(lag_);
    part_end_ = from_;
  }

  static void drain_all(const tile_output<Carry>& held) {
    tile_drain drain(&held);
    for (std::int64_t i = 0; i < steps; ++i) drain.template step<Carry::ordered>();
    drain.finish();
    if (held.stream) hwy::FlushStream();  // for all of this thread's tiles: this is its last
  }

 private:
  static T value_of(typename Carry::state state) {
    if constexpr (Carry::ordered) {
      return state;
    } else {
      return from_word<T>(state);
    }
  }

  template <class Use>
  HWY_INLINE void with_output_type(const Use& use) const {
    if constexpr (MayNarrow) {
      if (narrows_) return use.template operator()<float16>();
    }
    use.template operator()<T>();
  }

  struct within_part {
    const tile_drain* drain;

    HWY_INLINE auto operator()(const T* from, std::int64_t i) const {
      return Lanes::apply(Lanes::broadcast(drain->inner_), Lanes::load(from + i));
    }
  };

  // Steps write whole cache lines, so they trail the parts by `lag_` elements: a part's first
  // step begins with the end of the part before. The two are blended in registers, because
  // reloading a mix of fresh stores would wait for every streaming store ahead of them.
  struct across_parts {
    const tile_drain* drain;
    T earlier_inner;

    HWY_INLINE auto operator()(const T* from, std::int64_t i) const {
      const auto later = within_part{drain}(from, i);
      if (i >= drain->lag_) return later;
      const auto earlier = Lanes::apply(Lanes::broadcast(earlier_inner),
                                        Lanes::load(from + i - (part_stride - PartSize)));
      const auto lanes_left = static_cast<std::size_t>(drain->lag_ - i);
      return hn::IfThenElse(hn::FirstN(typename Lanes::tag_type(), lanes_left), earlier, later);
    }
  };

  // Unrolling is for the steps that set the pace, since each costs build time.
  template <bool Unrolled, class Read>
  HWY_INLINE void write_step(Read read) {
    constexpr std::int64_t n = Lanes::count;
    const T* from = from_;
    const auto write = [&](auto* to, auto stream) UPSWEEP_SIMD_LAMBDA {
      to_ = to + step_size;
      // An ordinary store must fetch its cache line, and would hold up those behind it meanwhile.
      if constexpr (!stream) prefetch_step(to, tuning::store_lead);
#pragma GCC unroll 1
      for (std::int64_t i = 0; i < step_size; i += (Unrolled ? 8 : 1) * n) {
        if constexpr (Unrolled) {
          write_carried<Lanes, stream>(to + i, carries_.data(), Carry::ordered ? carry_count_ : 0,
                                       read(from, i), read(from, i + n), read(from, i + 2 * n),
                                       read(from, i + 3 * n), read(from, i + 4 * n),
                                       read(from, i + 5 * n), read(from, i + 6 * n),
                                       read(from, i + 7 * n));
        } else {
          write_carried<Lanes, stream>(to + i, carries_.data(), 0, read(from, i));
        }
      }
    };
    with_output_type([&]<class Out>() UPSWEEP_SIMD_LAMBDA {
      Out* const to = static_cast<Out*>(to_);
      stream_ ? write(to, std::true_type()) : write(to, std::false_type());
    });
    from_ = from + step_size;
  }

  // For a tile's two ends, whose cache lines it shares with other tiles.
  HWY_NOINLINE void write_elements(std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      T value = Lanes::combine(inner_, from_[i]);
      for (std::size_t k = 0; Carry::ordered && k < carry_count_; ++k) {
        value = Lanes::combine(carries_[k], value);
      }
      with_output_type([&]<class Out>() {
        Out* const to = static_cast<Out*>(to_);
        *to = convert<Out>(value), to_ = to + 1;
      });
    }
    from_ += count;
  }

  HWY_NOINLINE void start_part() {
    if (part_ == Parts) return finish();
    const across_parts seam{this, inner_};
    inner_ = value_of(held_->tile->before_part[static_cast<std::size_t>(part_)]);
    if (!Carry::ordered && carry_count_ > 0) inner_ = Lanes::combine(carries_[0], inner_);
    from_ =
        reinterpret_cast<const T*>(held_->tile->first_part) + part_ * part_stride + held_->shift;
    part_end_ = from_ + PartSize - lag_;
    if (part_++ == 0) {
      to_ = held_->out;
      if (lag_ > 0) return write_elements(step_size - lag_);
    }
    from_ -= lag_;
    write_step<Carry::ordered>(seam);
  }

  const tile_output<Carry>* held_;
  const T* from_ = nullptr;
  const T* part_end_ = nullptr;
  void* to_ = nullptr;
  std::int64_t part_ = 0;
  std::int64_t lag_ = 0;
  bool stream_ = false;
  bool narrows_ = false;
  T inner_{};
  std::size_t carry_count_ = 0;
  std::array<T, max_levels> carries_{};
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
