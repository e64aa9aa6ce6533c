// Ends an example with Sinew's message if a call fails.
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "sinew.h"

static void check(sinew_status status) {
  if (status != SINEW_OK) {
    fprintf(stderr, "%s\n", sinew_last_error());
    exit(1);
  }
}

#endif
