// What Linux says of this process.
#include <stdio.h>
#include <string.h>

// Such as "Threads:", or "VmRSS:" in kilobytes.
static long process_status(const char *field) {
  char line[256];
  long value = -1;
  FILE *file = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, file)) {
    if (strncmp(line, field, strlen(field)) == 0) sscanf(line + strlen(field), "%ld", &value);
  }
  fclose(file);
  return value;
}

// A thread that has been joined is listed for a moment longer.
static int is_soon_alone(void) {
  for (int look = 0; look < 100000; look++) {
    if (process_status("Threads:") == 1) return 1;
  }
  return 0;
}
