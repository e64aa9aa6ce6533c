// A host that loads and unloads the library a thousand times, and uses it each time.
#undef NDEBUG
#include <assert.h>
#include <dlfcn.h>
#include <malloc.h>

#include "process.h"
#include "sinew.h"

#define LOOK_UP(pointer, name) (*(void **)&pointer = dlsym(library, name))

static void cycle(void) {
  void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
  assert(library && process_status("Threads:") == 1);
  sinew_status (*params_new)(const char *, sinew_params **), (*params_set)(sinew_params *, const char *, double);
  sinew_status (*context_new)(const sinew_params *, sinew_context **);
  sinew_status (*params_free)(sinew_params *), (*context_free)(sinew_context *);
  LOOK_UP(params_new, "sinew_params_new");
  LOOK_UP(params_set, "sinew_params_set");
  LOOK_UP(params_free, "sinew_params_free");
  LOOK_UP(context_new, "sinew_context_new");
  LOOK_UP(context_free, "sinew_context_free");
  sinew_params *params;
  sinew_context *context;
  assert(!params_new("context", &params) && !params_set(params, "threads", 4) && params_set(params, "thread", 4));
  assert(!context_new(params, &context) && process_status("Threads:") == 4);
  assert(!params_free(params) && !context_free(context) && is_soon_alone());
  assert(dlclose(library) == 0);
}

int main(void) {
  for (int count = 0; count < 100; count++) cycle();
  const long resident = process_status("VmRSS:"), allocated = (long)mallinfo2().uordblks;
  for (int count = 0; count < 1000; count++) cycle();
  const long more_resident = process_status("VmRSS:") - resident, more_allocated = (long)mallinfo2().uordblks - allocated;
  printf("loading: 1000 cycles add %ld kB of pages and %ld bytes of heap\n", more_resident, more_allocated);
  return more_resident > 256 || more_allocated > 8192;
}
