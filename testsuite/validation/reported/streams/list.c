/* Sum of a linked list of 4e6 nodes: in order, in order and said to be, and shuffled.
     flags: -O2
     case -DSHUFFLED=0: -D trips@{HOT}=4000000
     case -DSHUFFLED=0 -DSAID: -D trips@{HOT}=4000000 -D locality@p=local
     case -DSHUFFLED=1: -D trips@{HOT}=4000000 -D locality@p=random */
#include "../case.h"

#ifndef SHUFFLED
#define SHUFFLED 1
#endif

struct node {
  struct node *next;
  long value, spare[2];
};
KERNEL long k(const struct node *p) {
  long s = 0;
  for (; p; p = p->next) // HOT
    s += p->value;
  return s;
}

int main(void) {
  long n = 4000000, *at = malloc(n * 8);
  struct node *pool = malloc(n * sizeof *pool);
  for (long i = 0; i < n; i++)
    at[i] = i;
  for (long i = n - 1; SHUFFLED && i > 0; i--) {
    long j = rnd() % (i + 1), t = at[i];
    at[i] = at[j];
    at[j] = t;
  }
  for (long i = 0; i < n; i++)
    pool[at[i]] = (struct node){i + 1 < n ? pool + at[i + 1] : 0, i};
  TIME(n, k(pool + at[0]));
}
