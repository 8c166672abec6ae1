/* Prints the findings for a folder as JSON: check DIR */
#include <stdio.h>
#include <string.h>

#include <gruntle.h>

/* Gives get_aws_account_id() a value. Whatever else the files cannot tell stays unknown. */
static GruntleOutcome answer(void *context, GruntleQuestion question, const char *subject, GruntleReply *reply) {
  const char *account = (const char *)context;
  if (question != GRUNTLE_ASK_CALL || !strstr(subject, "\"function\":\"get_aws_account_id\"")) {
    return GRUNTLE_ABSENT;
  }
  gruntle_reply_bytes(reply, account, strlen(account));
  return GRUNTLE_ANSWERED;
}

int main(int argc, char **argv) {
  char account[] = "\"111122223333\"";
  GruntleOptions options = {"{\"command\": \"apply\"}", answer, account};
  GruntleEngine *engine = NULL;
  char *findings = NULL;
  char *error = NULL;

  GruntleStatus status = gruntle_engine_from_dir(argc > 1 ? argv[1] : ".", NULL, &options, &engine, &error);
  if (status == GRUNTLE_OK) {
    status = gruntle_engine_call(engine, "{\"operation\": \"check\"}", NULL, &findings, &error);
  }
  if (status == GRUNTLE_OK) {
    puts(findings);
  } else {
    fprintf(stderr, "error: %s\n", error);
  }

  gruntle_string_free(findings);
  gruntle_string_free(error);
  gruntle_engine_free(engine);
  return status != GRUNTLE_OK;
}
