// Chooses the instruction set.

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <string>

#include "cpu/simd/dispatch.hpp"
#include "cpu/simd/isas.hpp"
#include "upsweep/backend/cpu/backend.hpp"

namespace upsweep::detail {
namespace {

struct named_isa {
  std::string name;
  const kernel_table* kernels;
};

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return lower;
}

// No lock guards the list or the choice, since a fork could leave one held. The list is never
// freed, so calls from static destructors still work.
std::atomic<const std::vector<named_isa>*> known{nullptr};
std::atomic<const named_isa*> chosen{nullptr};

const std::vector<named_isa>& known_isas() {
  const std::vector<named_isa>* list = known.load();
  if (list != nullptr) return *list;
  auto made = std::make_unique<std::vector<named_isa>>();
  for (const isa& each : runnable_isas()) made->push_back({lower_case(each.name), each.kernels});
  return known.compare_exchange_strong(list, made.get()) ? *made.release() : *list;
}

const named_isa& isa_called(std::string_view name) {
  std::string choices;
  for (const named_isa& each : known_isas()) {
    if (each.name == lower_case(name)) return each;
    choices += " " + each.name;
  }
  refuse("cpu", "UPSWEEP_ISA is '", name, "', but this machine runs only:", choices);
}

[[gnu::noinline]] const named_isa& choose_isa() {
  const char* forced = std::getenv("UPSWEEP_ISA");  // NOLINT(concurrency-mt-unsafe)
  const named_isa& choice =
      forced != nullptr && *forced != '\0' ? isa_called(forced) : known_isas().front();
  chosen.store(&choice);
  return choice;
}

const named_isa& current_isa() {
  const named_isa* current = chosen.load(std::memory_order_acquire);
  return current != nullptr ? *current : choose_isa();
}

}  // namespace

const kernel_table& current_kernels() { return *current_isa().kernels; }

std::vector<std::string_view> available_isas() {
  std::vector<std::string_view> names;
  for (const named_isa& each : known_isas()) names.emplace_back(each.name);
  return names;
}

void use_isa(std::string_view name) { chosen.store(&isa_called(name)); }

}  // namespace upsweep::detail

std::string_view upsweep::cpu_isa() { return detail::current_isa().name; }
