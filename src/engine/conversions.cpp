#include "engine/conversions.hpp"

namespace upsweep::detail {
namespace {

template <class From, class To>
void convert_all(const void* __restrict from, void* __restrict to, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    const From value = element_at(static_cast<const From*>(from) + i);
    if constexpr (std::same_as<From, To>) {
      static_cast<To*>(to)[i] = value;
    } else {
      static_cast<To*>(to)[i] = convert<To>(convert<promoted<From>>(value));
    }
  }
}

constexpr auto converters = listed_elements::table([]<class From>() {
  return listed_elements::table([]<class To>() -> converter {
    using form = conversion_form<From, To>;
    return &convert_all<typename form::from, typename form::to>;
  });
});

}  // namespace

converter converter_for(element_type from, element_type to) {
  return entry(entry(converters, from.index), to.index);
}

}  // namespace upsweep::detail
