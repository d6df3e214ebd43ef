// The back ends, by the names that the command gives them, and whether they can run here.
#pragma once

#include <array>
#include <stdexcept>
#include <string>

#include "upsweep/upsweep.h"

namespace upsweep::cli {

struct named_backend {
  upsweep_backend id;
  std::string_view name;

  [[nodiscard]] bool takes_buffers() const { return id == UPSWEEP_OPENCL || id == UPSWEEP_METAL; }
};

inline constexpr std::array<named_backend, 5> backends{{{UPSWEEP_SERIAL, "serial"},
                                                        {UPSWEEP_CPU, "cpu"},
                                                        {UPSWEEP_GPU, "gpu"},
                                                        {UPSWEEP_OPENCL, "opencl"},
                                                        {UPSWEEP_METAL, "metal"}}};

// Without the "upsweep::CALL: " that starts it, which means nothing to a user of the command.
inline std::string library_error() {
  const std::string message = upsweep_error_message();
  const std::size_t colon = message.find(": ");
  return message.starts_with("upsweep") && colon != std::string::npos ? message.substr(colon + 2)
                                                                      : message;
}

struct backend_state {
  bool available;
  std::string description;  // of its hardware and limits, or of why it is unavailable
};

inline backend_state probe(const named_backend& backend) {
  const char* text = nullptr;
  if (upsweep_describe(backend.id, &text) == UPSWEEP_OK) return {true, text};
  return {false, library_error()};
}

inline void require_available(const named_backend& backend) {
  if (const backend_state state = probe(backend); !state.available) {
    throw std::runtime_error("the " + std::string(backend.name) +
                             " back end is unavailable: " + state.description);
  }
}

}  // namespace upsweep::cli
