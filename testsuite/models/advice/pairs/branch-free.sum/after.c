/* The test is a factor.

   Flags: -O2 */
#pragma perfmodel size(n = 400000)

double odd_sum(int n, const int key[n], const int value[n]) {
  long sum = 0;
  for (int i = 0; i < n; i++)
    sum += (key[i] & 1) * value[i];
  return sum;
}
