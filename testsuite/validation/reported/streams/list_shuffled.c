/* Sum of a linked list of 4e6 nodes, shuffled.
     flags: -O2
     case: -D trips@{HOT}=4000000 -D locality@p=random */
#include "../case.h"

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
  for (long i = n - 1; i > 0; i--) {
    long j = rnd() % (i + 1), t = at[i];
    at[i] = at[j];
    at[j] = t;
  }
  for (long i = 0; i < n; i++)
    pool[at[i]] = (struct node){i + 1 < n ? pool + at[i + 1] : 0, i};
  TIME(n, k(pool + at[0]));
}
