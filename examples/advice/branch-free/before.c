/* A filter that keeps half of its values, in no order.  Recorded runs would tell that too.

   Flags: -O2 */
#pragma perfmodel size(n = 400000)
#pragma perfmodel size("branch@before.c:12" = 0.5, "pattern@before.c:12" = random)

double keep_large(int n, float kept[restrict n], const float x[n]) {
  long count = 0;
  for (int i = 0; i < n - 1; i++) {
    float value = x[i];
    if (value > 1.5f)
      kept[count++] = value;
  }
  kept[count] = 0;
  return count;
}
