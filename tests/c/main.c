#include <stdio.h>

#include "harness.h"

int main(void) {
  test_all();
  printf("harness: %d checks passed on Sinew %s\n", checks, sinew_version());
  return 0;
}
