/* Turns a text file into a C string.

   usage: quote NAME < FILE > FILE.c */
#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: quote NAME < FILE > FILE.c\n", stderr);
    return 2;
  }
  printf("const char %s[] =\n\"", argv[1]);
  for (int c = getchar(); c != EOF; c = getchar())
    printf(c == '\n' ? "\\%03o\"\n\"" : "\\%03o", c);
  puts("\";");
  return ferror(stdin) || fflush(stdout) != 0;
}
