// The gpu back end beside CUB and a device copy.
//
// Usage: bench_gpu [WORDS...]    With words, only the rows whose titles hold one of them.

#include <chrono>

#include "bench/gpu/compaction_rows.hpp"
#include "bench/gpu/recurrence_rows.hpp"

namespace bench {
namespace {

using std::int32_t, std::int64_t, std::uint8_t;

template <class MakeRow>
void at_each_size(const MakeRow& make_row) {
  for (int power = 14; power <= 28; power += 2) run(make_row(int64_t{1} << power));
  for (int power = 14; power <= 22; power += 2) run(in_cache(make_row(int64_t{1} << power)));
}

void one_line_rows() {
  at_each_size([](int64_t n) { return line_scan<float>(shipped, n); });
  at_each_size([](int64_t n) { return line_scan<int32_t>(shipped, n); });
  run(line_scan<double>(shipped, large));
  run(line_scan<int64_t>(shipped, large));
  run(line_scan<uint8_t>(shipped, large));
  run(line_scan<upsweep::float16>(shipped, large));
  run(line_scan<uint8_t, std::uint32_t>(shipped, large));
  run(line_scan<int32_t, int64_t>(shipped, large));
  run(line_scan<float>(shipped, large, 1));
  run(table_scan<float>(shipped, one_line(large, true)));

  at_each_size([](int64_t n) { return line_sum<float>(shipped, n); });
  run(line_sum<double>(shipped, large));
  run(line_sum<int32_t, int64_t>(shipped, large));
  run(line_sum<uint8_t, std::uint64_t>(shipped, large));
  at_each_size([](int64_t n) { return line_argmax<float>(shipped, n); });
  run(line_argmax<int32_t>(shipped, large));
}

void table_rows() {
  for (const int axis : {1, 0}) {
    for (const int64_t columns : {3, 16, 100, 1000, 1 << 14, 100'003, 1 << 24})
      run(table_scan<float>(shipped, {large / columns, columns, {axis}}));
    for (const int64_t columns : {16, 1000, 1 << 14}) {
      run(table_sums<float>(shipped, {large / columns, columns, {axis}}));
      run(table_argmax<float>(shipped, {large / columns, columns, {axis}}));
    }
  }
}

void segment_rows() {
  for (const drawn_segments drawn : {drawn_segments{8, false}, {1000, false}, {8, true}}) {
    run(segment_scan(shipped, drawn, "offsets", upsweep::by_offsets(drawn.offsets())));
    run(segment_scan(shipped, drawn, "keys", upsweep::by_keys(drawn.keys())));
    const auto flags = span_of(arrays::all().marks.as<uint8_t>(), large);
    UPSWEEP_GPU_CALL(Memcpy, flags.data(), drawn.flags().data(), flags.size(), cudaMemcpyDefault);
    run(segment_scan(shipped, drawn, "flags", upsweep::by_flags(span_of(flags.data(), large))));
  }
}

// What a call costs the thread that makes it.
void host_row(const row& work) {
  const std::string title = "on the host: " + work.title;
  if (!is_wanted(title)) return;
  std::vector<contestant> field;
  for (const entrant& each : work.entrants) {
    const auto time = [&](int repeats) {
      UPSWEEP_GPU_CALL(StreamSynchronize, nullptr);
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < repeats; ++i) each.run(0);
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    field.push_back({each.name, time, {}});
  }
  std::printf("%-50s", title.c_str());
  print_times(field, median_seconds(field, 15, 50));
  std::printf("\n");
}

void all_rows() {
  one_line_rows();
  table_rows();
  segment_rows();
  for (const int64_t mean : {2, 50}) run(flagged_selection({mean, false}));
  for (const int64_t mean : {10, 1000}) run(sums_by_key({mean, false}));
  run(table_recurrence(one_line(large)));
  for (const int axis : {1, 0}) run(table_recurrence({large >> 12, 1 << 12, {axis}}));
  host_row(line_scan<float>(shipped, 1 << 16));
  host_row(line_sum<float>(shipped, 1 << 16));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_rows(argc, argv, bench::all_rows); }
