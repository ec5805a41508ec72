#ifndef SMOOTH_H
#define SMOOTH_H

/* Sets each inner cell of the N by N grid TO to the mean of its neighbours in FROM. */
void smooth(long n, double *restrict to, const double *restrict from);

#endif
