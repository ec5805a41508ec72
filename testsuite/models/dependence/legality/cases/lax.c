// As orders.c, under -fno-strict-aliasing and -fwrapv.

// is types: parallel i, if a and b do not overlap
void types(int n, double *a, const long *b) {
  for (int i = 0; i < n; i++)
    a[i] = (double)b[i];
}

// From i = 4 on, the subscripts repeat.
// is wraps: parallel i, if 2 >= n
void wraps(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i * 0x40000000] = i;
}
