// Calls that must not compile. Each is chosen by a macro and followed by the words that its
// first error must hold.

#include <complex>
#include <list>
#include <upsweep/metal.hpp>
#include <upsweep/opencl.hpp>
#include <upsweep/recurrence.hpp>
#include <upsweep/stl.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

int main() {
  using namespace upsweep;
  std::vector<int> ints;
  std::vector<unsigned> naturals;
  std::vector<float> floats;
#if defined(FLOAT_INTO_INTEGER)  // name the accumulator
  inclusive_scan(cpu{}, floats, ints);
#elif defined(FLOAT_INIT_FOR_INTEGERS)    // name the accumulator
  inclusive_scan(cpu{}, ints, ints, plus{}, 0.5);
#elif defined(MAXIMUM_THAT_WRAPS)         // holds every input
  inclusive_scan(cpu{}, ints, naturals, maximum{});
#elif defined(NO_IDENTITY)                // needs an init
  exclusive_scan(cpu{}, ints, ints, [](int a, int b) { return a + b; });
#elif defined(INIT_BEFORE_OPERATOR)       // op must take two
  exclusive_scan(cpu{}, ints, ints, 0);
#elif defined(NARROW_PARAMETER)           // narrower than the accumulator
  (void)reduce(cpu{}, ints, [](long long a, int b) { return a + b; }, 0LL);
#elif defined(NARROW_BY_REFERENCE)        // narrower than the accumulator
  const auto fold = [](long long a, int b) { return a + b; };
  (void)reduce(cpu{}, ints, std::ref(fold), 0LL);
#elif defined(OFFSETS_THAT_SATURATE)      // take integer counts
  offsets<double>(cpu{}, floats, ints);
#elif defined(NARROW_RESULT)              // narrower than the accumulator
  inclusive_scan(cpu{}, ints, ints, [](int a, int b) { return static_cast<short>(a + b); });
#elif defined(LONG_COMPLEX_ON_OPENCL)     // wider than 64 bits
  std::vector<std::complex<double> > pairs;
  inclusive_scan<std::complex<double> >(opencl{}, std::vector<std::complex<long double> >(), pairs);
#elif defined(BITS_OF_FLOATS)             // need an integer accumulator
  inclusive_scan(cpu{}, floats, floats, bit_or{});
#elif defined(CONST_OUTPUT)               // mutable references
  inclusive_scan(cpu{}, ints, std::as_const(ints));
#elif defined(LINKED_LIST)                // random-access range
  inclusive_scan(cpu{}, std::list<int>{}, ints);
#elif defined(HALF_ACCUMULATOR)           // name float as the accumulator
  (void)reduce<float16>(cpu{}, floats);
#elif defined(TOTALS_BY_KEYS)             // pass by_offsets
  reduce_into(cpu{}, floats, floats, by_keys(ints));
#elif defined(SEGMENTS_WITH_NO_IDENTITY)  // empty segments need an init
  reduce_into(cpu{}, ints, ints, by_offsets(naturals), [](int a, int b) { return a + b; });
#elif defined(SELECT_FROM_A_MATRIX)       // must have one dimension
  select(cpu{}, view(floats.data(), {2, 2}), floats, ints);
#elif defined(KEEP_THAT_IS_NEITHER)       // a predicate on one element
  select(cpu{}, floats, floats, 3);
#elif defined(GENERATED_ON_OPENCL)        // cannot run generated
  inclusive_scan(opencl{}, generated(3, [](std::int64_t i) { return i; }), ints);
#elif defined(SINK_AS_AN_INPUT)           // a sink is an output
  (void)reduce(cpu{}, sink<int>(3, [](std::int64_t, int) {}));
#elif defined(BACK_INSERTER)              // resize the container
  stl::copy_if(cpu{}, ints.begin(), ints.end(), std::back_inserter(ints), [](int) { return true; });
#elif defined(RECURRENCE_OF_INTEGERS)     // floating-point elements
  recurrence(cpu{}, 2, ints, ints);
#elif defined(UNSIGNED_SEGMENT_INDICES)   // pass signed indices
  argmax_into(cpu{}, floats, naturals, by_offsets(ints));
#elif defined(LINES_FOR_REDUCE)           // use reduce_into
  (void)reduce(cpu{}, floats, along{});
#elif defined(SCANNER_OF_HALVES)          // name float as the accumulator
  const scanner<float16> line;
#elif defined(SCANNER_INIT_AS_OPERATOR)   // op must take two
  (void)make_scanner<double>(0.5);
#elif defined(SCANNER_THAT_WRAPS)         // holds every input
  scanner<unsigned, maximum>().inclusive(cpu{}, ints, naturals);
#elif defined(SCANNER_OF_A_MATRIX)        // must have one dimension
  scanner<float>().inclusive(cpu{}, view(floats.data(), {2, 2}), floats);
#elif defined(SOURCE_IN_A_SCANNER)        // or in a scanner
  make_scanner<int>(source_op<int>{""}).inclusive(opencl{}, ints, ints);
#elif defined(LAMBDA_ON_OPENCL)           // pass source_op
  inclusive_scan(opencl{}, ints, ints, [](int a, int b) { return a + b; });
#elif defined(MAPPED_LAMBDA_ON_OPENCL)    // pass mapped
  inclusive_scan(opencl{}, mapped(ints, [](int x) { return x; }), ints);
#elif defined(SOURCE_ON_CPU)              // only on opencl
  inclusive_scan(cpu{}, ints, ints, source_op<int>{""});
#elif defined(CL_BUFFER_ON_METAL)         // metal a metal_buffer
  inclusive_scan(metal{}, buffer<int>(nullptr, {0}), ints);
#elif defined(BUFFER_ON_CPU)              // only opencl and metal take buffers
  inclusive_scan(cpu{}, buffer<int>(nullptr, {0}), ints);
#endif
}
