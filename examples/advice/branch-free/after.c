/* Each value is stored, and the next one overwrites it unless it is kept.

   Flags: -O2 */
#pragma perfmodel size(n = 400000)

double keep_large(int n, float kept[restrict n], const float x[n]) {
  long count = 0;
  for (int i = 0; i < n - 1; i++) {
    float value = x[i];
    kept[count] = value;
    count += value > 1.5f;
  }
  kept[count] = 0;
  return count;
}
