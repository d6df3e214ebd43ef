// What a user would write by hand, in the best order of loops. Sizes are known only at run time.

#include <algorithm>

#include "bench/grid/kinds.hpp"

namespace bench::grid {
namespace {

// The compiler's own type, which it converts with one instruction.
#ifdef __FLT16_MANT_DIG__
template <class T>
using native = std::conditional_t<std::same_as<T, upsweep::float16>, _Float16, T>;
#else
template <class T>
using native = T;
#endif

template <class Kind>
struct loops {
  using In = native<typename Kind::input>;
  using Out = native<typename Kind::output>;
  using Op = typename Kind::operation;
  using T = upsweep::detail::promoted<typename Kind::output>;

  // With no care for NaN, signed zeros or a product's range.
  static T apply(T a, T b) {
    if constexpr (std::same_as<Op, maximum>) {
      return std::max(a, b);
    } else if constexpr (std::same_as<Op, minimum>) {
      return std::min(a, b);
    } else if constexpr (std::is_floating_point_v<T>) {
      return std::same_as<Op, plus> ? a + b : a * b;
    } else {
      return Op{}(a, b);
    }
  }

  static bool beats(In later, In earlier) {
    return std::same_as<Op, maximum> ? T(later) > T(earlier) : T(later) < T(earlier);
  }

  static void scan(const In* in, int64_t stride, Out* out, int64_t out_stride, int64_t n) {
    T run = T(in[0]);
    out[0] = Out(run);
    for (int64_t i = 1; i < n; ++i) out[i * out_stride] = Out(run = apply(run, T(in[i * stride])));
  }

  static T reduce(const In* in, int64_t stride, int64_t n) {
    T run = T(in[0]);
    for (int64_t i = 1; i < n; ++i) run = apply(run, T(in[i * stride]));
    return run;
  }

  static int64_t search(const In* in, int64_t stride, int64_t n) {
    In best = in[0];
    int64_t at = 0;
    for (int64_t i = 1; i < n; ++i) {
      if (beats(in[i * stride], best)) best = in[i * stride], at = i;
    }
    return at;
  }

  // line(k) gives the first element, the first output and the length of line k.
  template <class Line>
  [[gnu::flatten]] static void each_line(algorithm what, int64_t lines, const In* in,
                                         int64_t stride, void* out, Line line) {
    auto* const values = static_cast<Out*>(out);
    for (int64_t k = 0; what == algorithm::scan && k < lines; ++k) {
      const auto [from, to, n] = line(k);
      scan(in + from, stride, values + to, stride == -1 ? -1 : 1, n);
    }
    for (int64_t k = 0; what == algorithm::reduce && k < lines; ++k)
      values[k] = Out(reduce(in + line(k)[0], stride, line(k)[2]));
    for (int64_t k = 0; what == algorithm::search && k < lines; ++k)
      static_cast<int64_t*>(out)[k] = search(in + line(k)[0], stride, line(k)[2]);
  }

  static void down(const work row, const In* __restrict in, Out* __restrict out) {
    const int64_t n = row.inner;
    const bool scans = row.what == algorithm::scan;
    if constexpr (std::same_as<Out, T>) {
      for (int64_t j = 0; j < n; ++j) out[j] = T(in[j]);
      for (int64_t i = 1; scans && i < row.length; ++i) {
        for (int64_t j = 0; j < n; ++j)
          out[i * n + j] = apply(out[(i - 1) * n + j], T(in[i * row.in_pitch + j]));
      }
      for (int64_t i = 1; !scans && i < row.length; ++i) {
        for (int64_t j = 0; j < n; ++j) out[j] = apply(out[j], T(in[i * row.in_pitch + j]));
      }
    } else {
      std::vector<T> space(static_cast<std::size_t>(n));
      T* const runs = space.data();
      for (int64_t i = 0; i < row.length; ++i) {
        for (int64_t j = 0; j < n; ++j) runs[j] = apply(runs[j], T(in[i * row.in_pitch + j]));
        for (int64_t j = 0; scans && j < n; ++j) out[i * n + j] = Out(runs[j]);
      }
      for (int64_t j = 0; !scans && j < n; ++j) out[j] = Out(runs[j]);
    }
  }

  static void search_down(const work row, const In* __restrict in, int64_t* __restrict out) {
    std::vector<T> space(in, in + row.inner);
    auto* const best = space.data();
    std::fill_n(out, row.inner, 0);
    for (int64_t i = 1; i < row.length; ++i) {
      for (int64_t j = 0; j < row.inner; ++j) {
        if (beats(in[i * row.in_pitch + j], best[j]))
          best[j] = in[i * row.in_pitch + j], out[j] = i;
      }
    }
  }

  static void run(const work& given, const void* from, void* to) {
    const work row = given;
    const auto* const in = static_cast<const In*>(from);
    auto* const out = static_cast<Out*>(to);
    const int64_t n = row.length;
    using place = std::array<int64_t, 3>;
    switch (row.layout) {
      case form::flat:
      case form::rows:
        return each_line(row.what, row.outer, in, 1, to,
                         [&](int64_t k) { return place{k * row.in_pitch, k * n, n}; });
      case form::reversed:
        return each_line(row.what, 1, in, -1, to, [&](int64_t) { return place{n - 1, n - 1, n}; });
      case form::strided:
      case form::turned:
        return each_line(row.what, row.outer, in, row.in_pitch, to,
                         [&](int64_t k) { return place{k, k * n, n}; });
      case form::offsets:
        return each_line(row.what, std::ssize(row.segments->offsets) - 1, in, 1, to,
                         [at = row.segments->offsets.data()](int64_t k) {
                           return place{at[k], at[k], at[k + 1] - at[k]};
                         });
      case form::columns:
        for (int64_t k = 0; k < row.outer; ++k) {
          const In* const table = in + k * n * row.in_pitch;
          if (row.what != algorithm::search) {
            down(row, table, out + k * row.inner * (row.what == algorithm::scan ? n : 1));
          } else if constexpr (upsweep::detail::extremum_operator<Op>) {
            search_down(row, table, static_cast<int64_t*>(to) + k * row.inner);
          }
        }
        return;
      case form::whole: {
        T run = reduce(in, 1, n);
        for (int64_t k = 1; k < row.outer; ++k)
          run = apply(run, reduce(in + k * row.in_pitch, 1, n));
        *out = Out(run);
        return;
      }
      case form::whole_turned:
        *out = Out(reduce(in, 1, row.elements()));
        return;
      case form::flags: {
        const uint8_t* const flags = row.segments->flags.data();
        T run{};
        for (int64_t i = 0; i < n; ++i)
          out[i] = Out(run = flags[i] != 0 ? T(in[i]) : apply(run, T(in[i])));
        return;
      }
      case form::keys: {
        const int32_t* const keys = row.segments->keys.data();
        T run = T(in[0]);
        out[0] = Out(run);
        for (int64_t i = 1; i < n; ++i)
          out[i] = Out(run = keys[i] != keys[i - 1] ? T(in[i]) : apply(run, T(in[i])));
      }
    }
  }
};

}  // namespace

routine plain_loop(int kind) {
  static constexpr auto all = kinds::table([]<class Kind>() { return &loops<Kind>::run; });
  return upsweep::detail::entry(all, kind);
}

}  // namespace bench::grid
