// The kinds of row. Each takes the places to run on, which are `gpu` alone but for the sweep.
#pragma once

#include <bit>
#include <tuple>

#include "bench/gpu/peers.hpp"

namespace bench {

template <class Where>
struct named {
  std::string name;
  Where where;
};

inline const std::tuple shipped{named<upsweep::gpu>{"upsweep", {}}};

template <class Places, class Work>
std::vector<entrant> on_each(const Places& places, const Work& work) {
  return std::apply(
      [&](const auto&... each) {
        return std::vector<entrant>{
            {each.name, [=](std::int64_t start) { work(each.where, start); }}...};
      },
      places);
}

inline std::string size_text(std::int64_t n) {
  const auto bits = static_cast<std::uint64_t>(n);
  return n > 512 && std::has_single_bit(bits) ? "2^" + std::to_string(std::countr_zero(bits))
                                              : std::to_string(n);
}

inline std::string shape_text(const table& shape) {
  if (shape.rows == 1) return size_text(shape.columns) + (shape.lines.reverse ? ", reversed" : "");
  return size_text(shape.rows) + " x " + size_text(shape.columns) +
         (shape.lines.axis == 0 ? ", columns" : ", rows");
}

template <class In, class Out>
std::string types_text() {
  return type_name<In>() + (std::same_as<In, Out> ? "" : " -> " + type_name<Out>());
}

template <class T>
std::function<void(bool)> filling(T* in, const table& shape) {
  return [=](bool for_checking) {
    for_checking ? fill_for_checking(in, shape.count(), shape.stride())
                 : fill_at_random(in, std::max(shape.count(), large));
  };
}

template <class T>
std::span<T> span_of(T* first, std::int64_t count) {
  return {first, static_cast<std::size_t>(count)};
}

inline row in_cache(row work) {
  work.title += ", in cache";
  work.stays_in_cache = true;
  return work;
}

// `work(where, in, out)` is the call. The arrays start `skipped` elements past a boundary.
template <class In, class Out, class Places, class Work>
row scan_row(const Places& places, const table& shape, const Work& work, int skipped = 0) {
  In* const in = arrays::all().in.as<In>() + skipped;
  Out* const out = arrays::all().out.as<Out>() + skipped;
  return {"scan " + types_text<In, Out>() + ", " + shape_text(shape) +
              (skipped > 0 ? ", misaligned" : ""),
          shape.count(),
          on_each(places,
                  [=](auto where, std::int64_t start) { work(where, in + start, out + start); }),
          filling(in, shape),
          [=] { return is_scan(in, out, shape.count(), shape); },
          shape.count() * std::int64_t{sizeof(In) + sizeof(Out)}};
}

template <class In, class Out = In, class Places>
row line_scan(const Places& places, std::int64_t n, int skipped = 0) {
  row made = scan_row<In, Out>(
      places, one_line(n),
      [=](auto where, const In* in, Out* out) {
        upsweep::inclusive_scan(where, span_of(in, n), span_of(out, n));
      },
      skipped);
  if constexpr (!upsweep::detail::half_real<In>) {
    for (entrant& peer : cub_peers::scans(arrays::all().in.as<In>() + skipped,
                                          arrays::all().out.as<Out>() + skipped, n)) {
      made.entrants.push_back(std::move(peer));
    }
  }
  return made;
}

template <class T, class Places>
row table_scan(const Places& places, const table& shape) {
  return scan_row<T, T>(places, shape, [=](auto where, const T* in, T* out) {
    upsweep::inclusive_scan(where, shape.over(in), shape.over(out), shape.lines);
  });
}

// Beside CUB's sum of the whole array, which for many lines stands for a read.
template <class In, class Out, class Places, class Work>
row sum_row(const Places& places, const table& shape, const Work& work) {
  In* const in = arrays::all().in.as<In>();
  Out* const out = arrays::all().out.as<Out>();
  return {"reduce " + types_text<In, Out>() + ", " + shape_text(shape), shape.count(),
          on_each(places, [=](auto where, std::int64_t start) { work(where, in + start, out); }),
          filling(in, shape), [=] { return are_totals(in, out, shape); }};
}

template <class In, class Out = In, class Places>
row line_sum(const Places& places, std::int64_t n) {
  row made = sum_row<In, Out>(places, one_line(n), [=](auto where, const In* in, Out* out) {
    upsweep::reduce_into(where, span_of(in, n), span_of(out, 1));
  });
  made.entrants.push_back(
      cub_peers::sum(arrays::all().in.as<In>(), arrays::all().out.as<Out>(), n));
  return made;
}

template <class T, class Places>
row table_sums(const Places& places, const table& shape) {
  row made = sum_row<T, T>(places, shape, [=](auto where, const T* in, T* out) {
    upsweep::reduce_into(where, shape.over(in), span_of(out, shape.count() / shape.length()),
                         shape.lines);
  });
  made.bytes_moved = (shape.count() + shape.count() / shape.length()) * std::int64_t{sizeof(T)};
  return made;
}

template <class T, class Places, class Work>
row argmax_row(const Places& places, const table& shape, const Work& work) {
  T* const in = arrays::all().in.as<T>();
  auto* const out = arrays::all().out.as<std::int64_t>();
  return {"argmax " + type_name<T>() + ", " + shape_text(shape), shape.count(),
          on_each(places, [=](auto where, std::int64_t start) { work(where, in + start, out); }),
          [=](bool /*for_checking*/) { fill_at_random(in, large); },
          [=] { return are_first_maxima(in, out, shape); }};
}

template <class T, class Places>
row line_argmax(const Places& places, std::int64_t n) {
  row made = argmax_row<T>(places, one_line(n), [=](auto where, const T* in, std::int64_t* out) {
    upsweep::argmax_into(where, span_of(in, n), span_of(out, 1));
  });
  made.entrants.push_back(
      cub_peers::argmax(arrays::all().in.as<T>(), arrays::all().out.as<std::int64_t>(), n));
  return made;
}

template <class T, class Places>
row table_argmax(const Places& places, const table& shape) {
  row made = argmax_row<T>(places, shape, [=](auto where, const T* in, std::int64_t* out) {
    upsweep::argmax_into(where, shape.over(in), span_of(out, shape.count() / shape.length()),
                         shape.lines);
  });
  made.bytes_moved = shape.count() * std::int64_t{sizeof(T)} + shape.count() / shape.length() * 8;
  return made;
}

// Segments of random lengths, with marks of all three kinds.
struct drawn_segments {
  std::int64_t mean;
  bool skewed;  // if so, one segment holds half of the elements

  [[nodiscard]] __device__ bool starts(std::int64_t i) const {
    const bool in_giant = skewed && i > large / 4 && i < large / 4 * 3;
    return i == 0 || (!in_giant && noise(~i) % static_cast<std::uint64_t>(mean) == 0);
  }
  __device__ std::int64_t operator()(std::int64_t i) const { return starts(i) ? -1 : i - 1; }

  [[nodiscard]] std::span<const std::uint8_t> flags() const {
    auto* const made = arrays::all().out.as<std::uint8_t>() + large * 4;
    for_each_index(large, [made, *this] __device__(std::int64_t i) { made[i] = starts(i); });
    return span_of(made, large);
  }

  // These two make their marks with Upsweep. The check of the results does not use them.
  [[nodiscard]] std::span<const std::int32_t> keys() const {
    const auto made = span_of(arrays::all().marks.as<std::int32_t>(), large);
    upsweep::inclusive_scan(upsweep::gpu{}, flags(), made);
    return made;
  }

  [[nodiscard]] std::span<const std::int64_t> offsets() const {
    const std::int32_t* const numbers = keys().data();
    auto* const made = arrays::all().in.as<std::int64_t>() + large / 2;
    for_each_index(large, [made, numbers, *this] __device__(std::int64_t i) {
      if (starts(i)) made[numbers[i] - 1] = i;
      if (i + 1 == large) made[numbers[i]] = large;
    });
    return span_of(made, value_at(numbers + large - 1) + std::int64_t{1});
  }
};

// The copy moves the marks' bytes too. CUB takes only keys.
template <class Places, class Segments>
row segment_scan(const Places& places, const drawn_segments& drawn, const std::string& marks,
                 const Segments& cut) {
  float* const in = arrays::all().in.as<float>();
  float* const out = arrays::all().out.as<float>();
  row made{"scan float, 2^28, by " + marks + ", " +
               (drawn.skewed ? "skewed" : "mean " + std::to_string(drawn.mean)),
           large,
           on_each(places,
                   [=](auto where, std::int64_t /*start*/) {
                     upsweep::inclusive_scan(where, span_of(in, large), span_of(out, large), cut);
                   }),
           filling(in, one_line(large)),
           [=] { return is_scan(in, out, large, drawn); },
           large * 8 + static_cast<std::int64_t>(cut.marks.size_bytes())};
  if (marks == "keys")
    made.entrants.push_back(
        cub_peers::scan_by_key(arrays::all().marks.as<std::int32_t>(), in, out, large));
  return made;
}

}  // namespace bench
