/* A game of life in three dimensions: each cell counts its 26 neighbours in three small loops.
   The halo is a large share of any tile that fits a block, so ghost zones seldom pay. */

/* The result is in CELLS after an even number of generations, and else in NEXT. */
void cell(int n, int generations, int (*cells)[n][n], int (*next)[n][n]) {
  for (int generation = 0; generation < generations; generation++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
          int alive = cells[z][y][x];
          int around = -alive;
          for (int dz = -1; dz <= 1; dz++)
            for (int dy = -1; dy <= 1; dy++)
              for (int dx = -1; dx <= 1; dx++)
                around += cells[z + dz][y + dy][x + dx];
          next[z][y][x] = around == 5 || (alive && around == 4);
        }
    int(*done)[n][n] = next;
    next = cells;
    cells = done;
  }
}
