/* Prints one answer of the C library, given the command line's arguments: ask OPERATION --json DIR */
#include <stdio.h>

#include <gruntle.h>

int main(int argc, char **argv) {
  char request[64];
  GruntleEngine *engine = NULL;
  char *answer = NULL;
  if (argc != 4) {
    return 2;
  }
  snprintf(request, sizeof request, "{\"operation\": \"%s\"}", argv[1]);
  if (gruntle_engine_from_dir(argv[3], NULL, NULL, &engine, NULL) != GRUNTLE_OK ||
      gruntle_engine_call(engine, request, NULL, &answer, NULL) != GRUNTLE_OK) {
    return 2;
  }
  puts(answer);
  gruntle_string_free(answer);
  gruntle_engine_free(engine);
  return 0;
}
