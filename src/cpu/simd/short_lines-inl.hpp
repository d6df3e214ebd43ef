// Short contiguous lines of one length: each lane takes a line, and transposes carry the values
// between memory and lanes.

#include "cpu/simd/column_searches-inl.hpp"
#include "cpu/simd/transposes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T, class Op>
class short_lines {
  using ops = lanes<T, Op>;
  using vector = typename ops::vector;
  using turn = transposes<T>;
  static constexpr std::int64_t n = ops::count;
  static constexpr std::int64_t step = turn::columns;

  // Calls take(x) for each of `length` elements of n lines, and pause(at) when it has taken the
  // `step` from `at` on. The last step overlaps the one before.
  template <class Take, class Pause>
  static HWY_INLINE void walk(const T* in, std::int64_t pitch, std::int64_t length,
                              const Take& take, const Pause& pause) {
    std::int64_t at = 0;
#pragma GCC unroll 1
    for (; at + step <= length; at += step) {
      turn::read(in + at, pitch, take);
      pause(at);
    }
    if (at == length) return;
    const std::int64_t last = std::max<std::int64_t>(length - step, 0);
    std::int64_t next = last;
    turn::read(in + last, pitch, [&](vector x) UPSWEEP_SIMD_LAMBDA {
      if (at <= next && next < length) take(x);
      ++next;
    });
    pause(last);
  }

  // The last lines overlap those before.
  template <class Visit>
  static HWY_INLINE void for_each_group(const row_block& block, const Visit& visit) {
    for (std::int64_t next = 0; next < block.rows; next += n) {
      const std::int64_t line = std::min(next, block.rows - n);
      visit(static_cast<const T*>(block.in) + line * block.in_pitch, line);
    }
  }

  // Only levels 0 and 1 of the carry are in play.
  static HWY_INLINE void close_run(std::int64_t taken, vector& base, vector& run) {
    if (!ops::ordered || taken % radix != 0) return;
    base = ops::apply(base, run);
    run = ops::broadcast(ops::neutral());
  }

  static HWY_INLINE void scan_lines(const row_block block, const line_start from,
                                    std::int64_t length) {
    const auto wants_earlier = hn::FirstN(tag<T>(), from.exclusive ? n : 0);
    for_each_group(block, [&](const T* in, std::int64_t line) UPSWEEP_SIMD_LAMBDA {
      T* const out = static_cast<T*>(block.out) + line * block.out_pitch;
      vector run = ops::broadcast(from_word<T>(from.start));
      vector base = ops::broadcast(ops::neutral());
      vector earlier = ops::broadcast(from_word<T>(from.first_output));
      // The latest outputs, oldest first.
      vector a = run;
      vector b = run;
      vector c = run;
      vector d = run;
      walk(
          in, block.in_pitch, length,
          [&](vector x) UPSWEEP_SIMD_LAMBDA {
            run = ops::apply(run, ops::encode(x));
            const vector result = ops::ordered ? ops::apply(base, run) : run;
            a = b, b = c, c = d, d = ops::decode(hn::IfThenElse(wants_earlier, earlier, result));
            earlier = result;
          },
          [&](std::int64_t at) UPSWEEP_SIMD_LAMBDA {
            std::int64_t left = step;
            turn::write(out + at, block.out_pitch, [&]() UPSWEEP_SIMD_LAMBDA {
              --left;
              return left == 3 ? a : left == 2 ? b : left == 1 ? c : d;
            });
            close_run(at + step, base, run);
          });
    });
  }

 public:
  static void scan(const row_block& block, const line_start& from) {
    // Rows of three are common, and the loop over a row would cost more than they do.
    constexpr std::int64_t tiny = std::max<std::int64_t>(3, step);
    const std::int64_t length = std::max(block.columns, step);
    length == tiny ? scan_lines(block, from, tiny) : scan_lines(block, from, length);
  }

  static void reduce(const row_block& given, const line_start& from) {
    const row_block block = given;
    const vector start = ops::broadcast(from_word<T>(from.start));
    for_each_group(block, [&](const T* in, std::int64_t line) UPSWEEP_SIMD_LAMBDA {
      vector run = start;
      vector base = ops::broadcast(ops::neutral());
      walk(
          in, block.in_pitch, block.columns,
          [&](vector x) UPSWEEP_SIMD_LAMBDA { run = ops::apply(run, ops::encode(x)); },
          [&](std::int64_t at) UPSWEEP_SIMD_LAMBDA { close_run(at + step, base, run); });
      ops::store(ops::ordered ? ops::apply(base, run) : run, static_cast<T*>(block.out) + line);
    });
  }

  static void search(const row_block& given, const line_start& /*from*/) {
    using index = std::make_signed_t<bits_of<T>>;
    const row_block block = given;
    const tag<index> di;
    for_each_group(block, [&](const T* in, std::int64_t line) UPSWEEP_SIMD_LAMBDA {
      vector best = hn::Set(tag<T>(), ops::neutral());
      auto best_at = hn::Zero(di);
      auto at = best_at;
      walk(
          in, block.in_pitch, block.columns,
          [&](vector x) UPSWEEP_SIMD_LAMBDA {
            const auto stands = column_searches<T, Op>::stands(best, x);
            best = hn::IfThenElse(stands, best, x);
            best_at = hn::IfThenElse(hn::RebindMask(di, stands), best_at, at);
            at = hn::Add(at, hn::Set(di, 1));
          },
          [](std::int64_t /*at*/) {});
      std::array<index, static_cast<std::size_t>(n)> found;
      hn::StoreU(best_at, di, found.data());
      for (std::int64_t k = 0; k < n; k += lane_count<std::int64_t>) {
        hn::StoreU(load_as<std::int64_t>(found.data() + k), tag<std::int64_t>(),
                   static_cast<std::int64_t*>(block.out) + line + k);
      }
    });
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
