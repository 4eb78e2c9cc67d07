// Threads that the source never starts take no signal, and the caller's mask stays.
// Build: gcc -O2 -fopenmp
// Build: clang-19 -O2 -fopenmp
// Tiled: turn
#include <omp.h>
#include <signal.h>
#include <unistd.h>

#include "../data.h"

enum { N = 600 };
static float a[N][N], c[N][N];

APART void turn(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] += a[i][j];
}

int main(void) {
  sigset_t set, mask, others, mask_of_team[2];
  int taken = 0;
  sigfillset(&others);
  sigemptyset(&set), sigaddset(&set, SIGUSR2), sigprocmask(SIG_BLOCK, &set, 0);
  turn(N);
  /* A smaller team lets threads go, so that the next call starts new ones. */
#pragma omp parallel num_threads(2)
  pthread_sigmask(SIG_BLOCK, &others, &mask_of_team[omp_get_thread_num()]);
  pthread_sigmask(SIG_SETMASK, &mask_of_team[0], 0);
  turn(N);
  sigaddset(&set, SIGTERM), sigprocmask(SIG_BLOCK, &set, &mask);
  kill(getpid(), SIGTERM), usleep(20000), sigwait(&set, &taken);
  printf("%d %d %d\n", taken, sigismember(&mask, SIGUSR2), sigismember(&mask, SIGINT));
}
