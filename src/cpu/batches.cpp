// The schedules for many lines that use the kernels for one.

#include "cpu/bundle.hpp"
#include "cpu/schedules.hpp"

namespace upsweep::detail {

void scan_each_line(const plan& how, const group_plan& groups) {
  with_carry(how.call, [&]<class Carry>(const Carry& start) {
    run_groups<group_work::scan>(groups, [&] { return number_line<Carry>(how, start); });
  });
}

void run_bundles(const plan& how, const group_plan& groups) {
  with_any_carry(how.call, [&]<class Carry>(const Carry& start) {
    if constexpr (!std::same_as<Carry, search_carry>) {
      if (how.call.is_scan())
        return run_groups<group_work::scan>(groups,
                                            [&] { return bundle<Carry>(how, groups, start); });
    }
    run_groups<group_work::reduce>(groups, [&] { return bundle<Carry>(how, groups, start); });
  });
}

}  // namespace upsweep::detail
