#ifndef FIELD_H
#define FIELD_H

/* The pressure in a cube of n points each way, at two times. */
struct field {
  long n;
  float *now, *before;
};

void excite(struct field *field);
void propagate(struct field *field);
double energy(const struct field *field);

#endif
