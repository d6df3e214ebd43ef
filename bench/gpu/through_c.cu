// The C library's kernels, which Python and Julia use too, with the types of Python's defaults.
//
// Usage: bench_gpu_c [WORDS...]    With words, only the rows whose titles hold one of them.

#include "bench/gpu/rows.hpp"
#include "conformance/runners/c_calls.hpp"

namespace bench {
namespace {

namespace c = upsweep::conformance::c;
using std::int32_t, std::int64_t, std::uint8_t, upsweep::float16;

const std::tuple library{named<c::place>{"upsweep", {UPSWEEP_GPU}}};

template <class In, class Out = In>
void scan(const table& shape) {
  run(scan_row<In, Out>(library, shape, [=](c::place where, const In* in, Out* out) {
    c::inclusive_scan(where, shape.over(in), shape.over(out), shape.lines);
  }));
}

template <class In, class Out>
void sum(const table& shape) {
  const int64_t lines = shape.count() / shape.length();
  row made = sum_row<In, Out>(library, shape, [=](c::place where, const In* in, Out* out) {
    c::reduce_into(where, shape.over(in), span_of(out, lines), shape.lines);
  });
  made.bytes_moved = shape.count() * int64_t{sizeof(In)} + lines * int64_t{sizeof(Out)};
  run(made);
}

void rows() {
  for (const table& shape :
       {one_line(large), table{1 << 18, 1 << 10, {1}}, {1 << 14, 1 << 14, {0}}}) {
    scan<float>(shape);
    scan<float16>(shape);
    scan<int32_t, int64_t>(shape);
    scan<uint8_t, std::uint64_t>(shape);
    scan<float, double>(shape);
    sum<float, float>(shape);
    sum<float16, float16>(shape);
    sum<int32_t, int64_t>(shape);
    sum<uint8_t, std::uint64_t>(shape);
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_rows(argc, argv, bench::rows); }
