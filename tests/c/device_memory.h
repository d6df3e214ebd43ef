/* Lets a C test put arrays in the memory of a GPU, real or emulated. */
#ifndef UPSWEEP_TESTS_DEVICE_MEMORY_H
#define UPSWEEP_TESTS_DEVICE_MEMORY_H

#include <stddef.h>

void* copy_to_device(const void* memory, size_t bytes);

/* Waits for the default stream. */
void copy_from_device(void* memory, const void* on_device, size_t bytes);

/* Frees every copy. On the emulator, which can tell, it returns 0 if the calls since the last time
 * launched more than one kernel or took scratch. */
int free_device_copies(void);

#endif
