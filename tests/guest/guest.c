// What the library does to the process that it is in, and what that may do to it.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include "harness.h"
#include "process.h"

static long allocations;
static double expected[WORLD_POINTS][3], hair[WORLD_POINTS][3];

// These stand in front of glibc's, and are all that Rust's allocator calls.
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
#define COUNTED(call) (__atomic_add_fetch(&allocations, 1, __ATOMIC_RELAXED), call)
void *malloc(size_t size) { return COUNTED(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return COUNTED(__libc_calloc(count, size)); }
void *realloc(void *old, size_t size) { return COUNTED(__libc_realloc(old, size)); }
int posix_memalign(void **out, size_t alignment, size_t size) { return !(*out = COUNTED(__libc_memalign(alignment, size))); }

static long allocations_so_far(void) { return __atomic_load_n(&allocations, __ATOMIC_RELAXED); }

static bool plays_as_expected(world *made) {
  return !play_world(made, 1, hair) && !play_world(made, 2, hair) && memcmp(hair, expected, sizeof hair) == 0;
}

static void test_silence(void) {
  FILE *heard = tmpfile();
  const int out = dup(STDOUT_FILENO);
  dup2(fileno(heard), STDOUT_FILENO);
  test_all();
  dup2(out, STDOUT_FILENO);
  struct stat facts;
  CHECK(fstat(fileno(heard), &facts) == 0 && facts.st_size == 0 && is_soon_alone());
}

static void test_steady_deform(int threads) {
  world *made = make_world(threads);
  sinew_points skin = read_view(made->flesh.points, ROD_POINTS), guides = read_view(made->rest, WORLD_POINTS);
  sinew_points_out out = write_view(hair, WORLD_POINTS);
  const long at_start = allocations_so_far();
  long before = 0;
  for (int frame = 0; frame < 2000; frame++) {
    before = frame == 1000 ? allocations_so_far() : before;
    OK(sinew_guide_deform_apply(made->deform, &skin, &guides, &out));
  }
  CHECK(before > at_start && allocations_so_far() == before);
  free_world(made);
}

static void test_fork(void) {
  world *made = make_world(3);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    CHECK(plays_as_expected(made));
    free_world(made);
    CHECK(plays_as_expected(make_world(3)));
    _exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0 && plays_as_expected(made));
  free_world(made);
}

// Flushes and ignores subnormal numbers, and rounds towards zero. The second also traps on all but inexact results.
static const unsigned modes[] = {0xffc0, 0xf040};
static unsigned mode_in_callback;

static int32_t note_mode(void *user) {
  mode_in_callback = _mm_getcsr();
  return user != NULL;
}

static void test_float_modes(void) {
  const unsigned usual = _mm_getcsr(), controls = 0xffc0;
  for (int index = 0; index < 2; index++) {
    world *made = make_world(3);
    OK(sinew_context_set_callbacks(made->context, &(sinew_callbacks){.cancel = note_mode}));
    _mm_setcsr(modes[index]);
    const bool is_same = plays_as_expected(made);
    const unsigned after = _mm_getcsr();
    _mm_setcsr(usual);
    CHECK(is_same && (after & controls) == modes[index] && (mode_in_callback & controls) == modes[index]);
    free_world(made);
  }
  // Threads take the mode of their maker.
  world *made = make_world(1);
  sinew_context *context;
  sinew_guide_deform *deform;
  sinew_params *cores = make_params("context", "threads", 3);
  _mm_setcsr(modes[0]);
  OK(sinew_context_new(cores, &context));
  OK(sinew_guide_deform_new(context, made->hair, made->flesh.geometry, made->hair, NULL, &deform));
  _mm_setcsr(usual);
  OK(sinew_guide_deform_free(made->deform));
  made->deform = deform;
  CHECK(plays_as_expected(made));
  OK(sinew_context_free(context));
  OK(sinew_params_free(cores));
  free_world(made);
}

static void *run_all(void *unused) {
  test_all();
  return unused;
}

static void test_small_stack(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, 256 << 10));
  CHECK(!pthread_create(&thread, &attributes, run_all, NULL) && !pthread_join(thread, NULL));
}

int main(void) {
  CHECK(process_status("Threads:") == 1);
  world *made = make_world(1);
  OK(play_world(made, 1, expected));
  OK(play_world(made, 2, expected));
  CHECK(memcmp(expected, made->rest, sizeof expected) != 0);
  free_world(made);
  test_silence();
  test_steady_deform(1);
  test_steady_deform(3);
  test_fork();
  test_float_modes();
  test_small_stack();
  printf("guest: all checks passed\n");
  return 0;
}
