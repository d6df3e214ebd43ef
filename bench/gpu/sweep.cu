// Times other values of each tunable in backend/gpu/tuning.hpp, beside the one that ships.
//
// Usage: sweep_gpu [WORDS...]    With words, only the rows whose titles hold one of them.

#include "bench/gpu/rows.hpp"
#include "tests/gpu/tuned.hpp"

namespace bench {

using upsweep::conformance::tuned, upsweep::conformance::with_tile_bytes;
using upsweep::detail::simt::shipped_tuning;

template <int Bytes, int Threads>
struct with_threads : with_tile_bytes<Bytes> {
  static constexpr int most_threads = Threads;
};

template <int Threads>
struct with_resident : shipped_tuning {
  static constexpr int resident_threads = Threads;
};

template <int Lead>
struct with_lead : shipped_tuning {
  static constexpr int lead = Lead;
};

template <int Nanoseconds>
struct with_pause : shipped_tuning {
  static constexpr int pause_nanoseconds = Nanoseconds;
};

struct with_other_copies : shipped_tuning {
  static constexpr bool copies_directly = !shipped_tuning::copies_directly;
};

template <std::int64_t Length>
struct with_packed_rows : shipped_tuning {
  static constexpr std::int64_t longest_packed_row = Length;
};

template <class Tuning>
auto also(const char* name) {
  return std::tuple{named<tuned<Tuning>>{name, {}}};
}

void sweep() {
  constexpr int bytes = shipped_tuning::tile_bytes;
  constexpr int lead = shipped_tuning::lead;
  const auto shapes =
      std::tuple_cat(shipped, also<with_tile_bytes<bytes / 2>>("tile/2"),
                     also<with_threads<bytes * 2, 2 * shipped_tuning::most_threads>>("tile*2"),
                     also<with_resident<1280>>("1280 resident"), also<with_lead<0>>("no lead"),
                     also<with_lead<lead / 2>>("lead/2"), also<with_lead<lead * 2>>("lead*2"));
  const auto all =
      std::tuple_cat(shapes, also<with_pause<0>>("no pause"), also<with_pause<700>>("700 ns"),
                     also<with_other_copies>("copies"));
  for (const int power : {16, 20, 24, 28}) {
    run(line_scan<float>(all, std::int64_t{1} << power));
    run(line_sum<float>(all, std::int64_t{1} << power));
  }
  const auto packings = std::tuple_cat(shapes, also<with_packed_rows<0>>("unpacked"),
                                       also<with_packed_rows<1 << 30>>("packed"));
  for (const std::int64_t columns : {16, 100, 1000, 1 << 14, 100'003})
    run(table_scan<float>(packings, {large / columns, columns, {1}}));
  for (const std::int64_t columns : {16, 1000, 1 << 14, 1 << 24})
    run(table_scan<float>(shapes, {large / columns, columns, {0}}));
  for (const drawn_segments drawn : {drawn_segments{8, false}, {1000, false}})
    run(segment_scan(shapes, drawn, "offsets", upsweep::by_offsets(drawn.offsets())));
}

}  // namespace bench

int main(int argc, char** argv) { return bench::run_rows(argc, argv, bench::sweep); }
