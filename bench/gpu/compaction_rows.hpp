// The rows for compaction. Their checks find each result's place with a scan of the marks.
#pragma once

#include "bench/gpu/rows.hpp"
#include "upsweep/compaction.hpp"

namespace bench {

inline std::int64_t* count_on_device() {
  static const region memory(sizeof(std::int64_t));
  return memory.as<std::int64_t>();
}

// One in `marks.mean` is kept.
inline row flagged_selection(const drawn_segments& marks) {
  auto* const in = arrays::all().in.as<std::int32_t>();
  auto* const flags = reinterpret_cast<std::uint8_t*>(in + large);
  auto* const out = arrays::all().out.as<std::int32_t>();
  const std::int32_t* const numbers = arrays::all().marks.as<std::int32_t>();
  row made{"select int32, 2^28, one in " + std::to_string(marks.mean),
           large,
           {{"upsweep",
             [=](std::int64_t /*start*/) {
               upsweep::select_into(upsweep::gpu{}, span_of(in, large), span_of(out, large),
                                    span_of(count_on_device(), 1), span_of(flags, large));
             }}},
           [=](bool /*for_checking*/) {
             (void)marks.keys();
             fill_at_random(in, large);
             for_each_index(
                 large, [=] __device__(std::int64_t i) { flags[i] = marks.starts(i), out[i] = 0; });
           },
           [=] {
             return holds_for_all(large, [=] __device__(std::int64_t i) {
               return flags[i] == 0 || out[numbers[i] - 1] == in[i];
             });
           },
           large * 5 + large * 4 / marks.mean};
  for (entrant& peer : cub_peers::selections(in, flags, out, count_on_device(), large))
    made.entrants.push_back(peer);
  return made;
}

inline row sums_by_key(const drawn_segments& marks) {
  float* const in = arrays::all().in.as<float>();
  float* const out = arrays::all().out.as<float>();
  auto* const keys_out = arrays::all().out.as<std::int32_t>() + large;
  const std::int32_t* const keys = arrays::all().marks.as<std::int32_t>();
  row made{"reduce_by_key float, 2^28, mean " + std::to_string(marks.mean),
           large,
           {{"upsweep",
             [=](std::int64_t /*start*/) {
               upsweep::reduce_by_key_into(upsweep::gpu{}, span_of(keys, large), span_of(in, large),
                                           span_of(keys_out, large), span_of(out, large),
                                           span_of(count_on_device(), 1));
             }}},
           [=](bool for_checking) {
             (void)marks.keys();
             for_checking ? fill_for_checking(in, large, 1) : fill_at_random(in, large);
           },
           [=] {
             return holds_for_all(large, [=] __device__(std::int64_t first) {
               if (!marks.starts(first)) return true;
               float sum = 0;
               for (std::int64_t i = first; i < large && keys[i] == keys[first]; ++i) sum += in[i];
               return out[keys[first] - 1] == sum && keys_out[keys[first] - 1] == keys[first];
             });
           },
           large * 8 + large * 8 / marks.mean};
  for (entrant& peer : cub_peers::sums_by_key(keys, in, keys_out, out, count_on_device(), large))
    made.entrants.push_back(peer);
  return made;
}

}  // namespace bench
