// Calls on `distributed` that must not compile, in the form of ../misuse.cpp.

#include <upsweep/mpi.hpp>
#include <vector>

int main() {
  using namespace upsweep;
  [[maybe_unused]] const distributed where{MPI_COMM_WORLD};
  std::vector<int> ints;
#if defined(SEGMENTS)  // one long line
  inclusive_scan(where, ints, ints, by_flags(ints));
#elif defined(MATRIX)       // must have one dimension
  (void)reduce(where, view(ints.data(), {2, 2}));
#elif defined(PAIRS)        // use a trivially copyable struct
  std::vector<std::pair<int, int> > pairs;
  inclusive_scan(where, pairs, pairs, maximum{});
#elif defined(REDUCE_INTO)  // use reduce
  reduce_into(where, ints, ints);
#elif defined(ARGMAX_INTO)  // use argmin or argmax
  argmax_into(where, ints, ints);
#elif defined(SCANNER)      // pass its local back end
  scanner<int>().inclusive(where, ints, ints);
#elif defined(NESTED)       // local back end runs on one machine
  (void)reduce(distributed{MPI_COMM_WORLD, where}, ints);
#endif
}
