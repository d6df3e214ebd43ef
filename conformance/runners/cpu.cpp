#include "conformance/cases/built_ins_by_lines.hpp"
#include "conformance/runners.hpp"
#include "conformance/suite.hpp"
#include "upsweep/upsweep.hpp"

void upsweep::conformance::run_on_threads(detail::team threads, const environment& around,
                                          report& results) {
  const subject on(threads, around);
  run_suite(on, results);
  built_ins_by_lines(on, results);
}
