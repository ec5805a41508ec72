/* A sum of the elements whose keys are odd, at random.

   Flags: -O2 */
#pragma perfmodel size(n = 400000)
#pragma perfmodel size("branch@before.c:11" = 0.5, "pattern@before.c:11" = random)

double odd_sum(int n, const int key[n], const int value[n]) {
  long sum = 0;
  for (int i = 0; i < n; i++)
    if (key[i] & 1)
      sum += value[i];
  return sum;
}
