#ifndef UPSWEEP_TESTS_CHECK_H
#define UPSWEEP_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <upsweep/upsweep.h>

enum { skipped = 77 };

static inline void check_at(int holds, const char* what, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\nlatest error: %s\n", file, line, what,
          upsweep_error_message());
  abort();
}

#define CHECK(...) check_at((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/* Its shape lasts to the end of the block. */
#define LINE(memory, element, length) \
  ((upsweep_array){.data = (memory), .type = (element), .rank = 1, .shape = (int64_t[]){length}})

static inline upsweep_backend backend_named(const char* name) {
  static const char* const names[] = {"cpu", "serial", "gpu", "opencl", "metal"};
  int index = 0;
  while (strcmp(name, names[index]) != 0) CHECK(++index < 5);
  return (upsweep_backend)index;
}

static inline int is_available(upsweep_backend backend) {
  const char* text = NULL;
  const upsweep_status status = upsweep_describe(backend, &text);
  CHECK(status == UPSWEEP_UNAVAILABLE || (status == UPSWEEP_OK && text[0] != 0));
  puts(status == UPSWEEP_OK ? text : upsweep_error_message());
  return status == UPSWEEP_OK;
}

#endif
