/* Tests the C interface: tests ANSWERS, where that folder is described in tests/cases/hosts/README.md. */
#define _POSIX_C_SOURCE 200809L

#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gruntle.h>

static int checks;

#define EXPECT(condition) expect(condition, #condition, __LINE__)

static void expect(int holds, const char *what, int line) {
  if (!holds) {
    fprintf(stderr, "tests.c:%d: expected %s\n", line, what);
    exit(1);
  }
  checks++;
}

static const char CHECK[] = "{\"operation\": \"check\"}";
static const char RENDER[] = "{\"operation\": \"render\"}";

/* Whether a call ends with `status`, and its answer or its error holds `text`. */
static int gives(GruntleEngine *engine, const char *request, GruntleCancel *cancel, GruntleStatus status, const char *text) {
  char *answer, *error;
  GruntleStatus got = gruntle_engine_call(engine, request, cancel, &answer, &error);
  const char *said = got == GRUNTLE_OK ? answer : error;
  int good = got == status && !answer != !error && strstr(said, text);
  if (!good) fprintf(stderr, "status %d: %.2000s\n", (int)got, said);
  gruntle_string_free(answer);
  gruntle_string_free(error);
  return good;
}

static GruntleEngine *one_unit(const char *config, GruntleCallback callback, void *context) {
  GruntleFile files[] = {{"app/terragrunt.hcl", config, strlen(config)}, {"app/raw", "\0\xff", 2}, {"app/empty", NULL, 0}};
  GruntleOptions options = {NULL, callback, context};
  GruntleEngine *engine;
  EXPECT(gruntle_engine_from_files(files, 3, &options, &engine, NULL) == GRUNTLE_OK);
  return engine;
}

static char *next_line(FILE *file) {
  char *line = NULL;
  size_t capacity = 0;
  ssize_t length = getline(&line, &capacity, file);
  if (length <= 0) {
    free(line);
    return NULL;
  }
  line[length - 1] = '\0';
  return line;
}

static void answers_as_rust_does(const char *path) {
  FILE *file = fopen(path, "r");
  EXPECT(file != NULL);
  char *dir = next_line(file), *setup = next_line(file), *request;
  GruntleOptions options = {setup, NULL, NULL};
  GruntleEngine *engine;
  EXPECT(gruntle_engine_from_dir(dir, NULL, &options, &engine, NULL) == GRUNTLE_OK);
  while ((request = next_line(file))) {
    char *expected = next_line(file), *answer;
    EXPECT(gruntle_engine_call(engine, request, NULL, &answer, NULL) == GRUNTLE_OK);
    if (strcmp(answer, expected) != 0) fprintf(stderr, "%s:\n%s\n", path, answer);
    EXPECT(strcmp(answer, expected) == 0);
    gruntle_string_free(answer);
    free(expected);
    free(request);
  }
  gruntle_engine_free(engine);
  free(setup);
  free(dir);
  fclose(file);
}

static void answers_every_case(const char *folder) {
  DIR *cases = opendir(folder);
  int before = checks;
  for (struct dirent *entry; cases && (entry = readdir(cases));) {
    char path[PATH_MAX];
    if (entry->d_name[0] == '.') continue;
    snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
    answers_as_rust_does(path);
  }
  EXPECT(checks > before);
  closedir(cases);
}

static int refused(GruntleStatus got, GruntleStatus status, GruntleEngine **engine, char **error, const char *text) {
  int good = got == status && !*engine && strstr(*error, text);
  if (!good) fprintf(stderr, "status %d: %s\n", (int)got, *error);
  gruntle_string_free(*error);
  return good;
}

static void refuses_bad_arguments(void) {
  GruntleEngine *engine;
  char *error;
  GruntleOptions truncated = {"{", NULL, NULL}, misspelt = {"{\"comand\": \"x\"}", NULL, NULL};
  GruntleFile nameless = {NULL, "", 0}, latin1 = {"caf\xe9", "", 0}, dataless = {"a", NULL, 1};
#define REFUSED(status, text, make, ...) EXPECT(refused(make(__VA_ARGS__, &engine, &error), status, &engine, &error, text))
  REFUSED(GRUNTLE_ERROR_INVALID, "the folder is null", gruntle_engine_from_dir, NULL, NULL, NULL);
  REFUSED(GRUNTLE_ERROR_INVALID, "not UTF-8", gruntle_engine_from_dir, "\xff", NULL, NULL);
  REFUSED(GRUNTLE_ERROR_IO, "no-such-folder", gruntle_engine_from_dir, "no-such-folder", NULL, NULL);
  REFUSED(GRUNTLE_ERROR_IO, "git", gruntle_engine_from_dir, "/", "HEAD", NULL);
  REFUSED(GRUNTLE_ERROR_INVALID, "invalid setup", gruntle_engine_from_dir, ".", NULL, &truncated);
  REFUSED(GRUNTLE_ERROR_INVALID, "comand", gruntle_engine_from_files, NULL, 0, &misspelt);
  REFUSED(GRUNTLE_ERROR_INVALID, "is null", gruntle_engine_from_files, NULL, 1, NULL);
  REFUSED(GRUNTLE_ERROR_INVALID, "path is null", gruntle_engine_from_files, &nameless, 1, NULL);
  REFUSED(GRUNTLE_ERROR_INVALID, "not UTF-8", gruntle_engine_from_files, &latin1, 1, NULL);
  REFUSED(GRUNTLE_ERROR_INVALID, "data is null", gruntle_engine_from_files, &dataless, 1, NULL);
  REFUSED(GRUNTLE_ERROR_INVALID, "the callback is null", gruntle_engine_from_callback, NULL);
  EXPECT(gruntle_engine_from_files(NULL, 0, NULL, NULL, NULL) == GRUNTLE_ERROR_INVALID);

  engine = one_unit("inputs = { raw = filebase64(\"raw\"), empty = file(\"empty\") }", NULL, NULL);
  EXPECT(gives(NULL, CHECK, NULL, GRUNTLE_ERROR_INVALID, "the engine is null"));
  EXPECT(gives(engine, NULL, NULL, GRUNTLE_ERROR_INVALID, "the request is null"));
  EXPECT(gives(engine, "\xff", NULL, GRUNTLE_ERROR_INVALID, "not UTF-8"));
  EXPECT(gives(engine, "{\"operation\": ", NULL, GRUNTLE_ERROR_INVALID, "EOF"));
  EXPECT(gives(engine, "{\"operation\": \"a\\u0000b\"}", NULL, GRUNTLE_ERROR_INVALID, "operation"));
  EXPECT(gives(engine, "{\"operation\": \"check\", \"typo\": 1}", NULL, GRUNTLE_ERROR_INVALID, "typo"));
  EXPECT(gruntle_engine_call(engine, CHECK, NULL, NULL, NULL) == GRUNTLE_ERROR_INVALID);
  EXPECT(gives(engine, RENDER, NULL, GRUNTLE_OK, "\"inputs\":{\"empty\":\"\",\"raw\":\"AP8=\"}"));
  gruntle_engine_free(engine);

  gruntle_engine_free(NULL);
  gruntle_string_free(NULL);
  gruntle_cancel_trigger(NULL);
  gruntle_cancel_free(NULL);
  EXPECT(!gruntle_reply_bytes(NULL, "", 0) && !gruntle_reply_kind(NULL, GRUNTLE_KIND_DIR));
  EXPECT(gruntle_abi_version() == GRUNTLE_ABI_VERSION && strchr(gruntle_version(), '.'));
}

/* How `scripted` answers one kind of question. */
typedef struct {
  GruntleQuestion question;
  GruntleOutcome outcome;
  const char *text;
} Script;

static GruntleOutcome scripted(void *context, GruntleQuestion question, const char *subject, GruntleReply *reply) {
  const Script *script = context;
  (void)subject;
  if (question != script->question) return GRUNTLE_ABSENT;
  if (script->outcome == GRUNTLE_FAILED) {
    gruntle_reply_error(reply, script->text);
  } else {
    gruntle_reply_bytes(reply, script->text, script->text ? strlen(script->text) : 1);
  }
  return script->outcome;
}

static int script_gives(Script script, GruntleStatus status, const char *text) {
  GruntleEngine *engine = one_unit("inputs = { a = run_cmd(\"date\"), b = get_env(\"B\", \"unset\") }", scripted, &script);
  int good = gives(engine, RENDER, NULL, status, text);
  gruntle_engine_free(engine);
  return good;
}

static void takes_the_hosts_answers_and_failures(void) {
  EXPECT(script_gives((Script){GRUNTLE_ASK_CALL, GRUNTLE_ANSWERED, "\"today\""}, GRUNTLE_OK, "\"a\":\"today\""));
  EXPECT(script_gives((Script){GRUNTLE_ASK_ENV, GRUNTLE_ANSWERED, "set"}, GRUNTLE_OK, "{\"a\":null,\"b\":\"set\"}"));
  EXPECT(script_gives((Script){GRUNTLE_ASK_CALL, GRUNTLE_FAILED, "no clock"}, GRUNTLE_OK, "no clock"));
  EXPECT(script_gives((Script){GRUNTLE_ASK_CALL, GRUNTLE_ANSWERED, "today"}, GRUNTLE_OK, "reply is not JSON"));
  EXPECT(script_gives((Script){GRUNTLE_ASK_CALL, GRUNTLE_ANSWERED, "\xff"}, GRUNTLE_OK, "reply is not UTF-8"));
  EXPECT(script_gives((Script){GRUNTLE_ASK_CALL, GRUNTLE_ANSWERED, NULL}, GRUNTLE_OK, "the data is null"));
  EXPECT(script_gives((Script){GRUNTLE_ASK_CALL, 77, ""}, GRUNTLE_OK, "returned 77"));
  EXPECT(script_gives((Script){GRUNTLE_ASK_ENV, GRUNTLE_FAILED, "sealed"}, GRUNTLE_ERROR_CALLBACK, "B: sealed"));
}

/* A file system whose root holds one terragrunt.hcl, with the context as its text. Without one, it cannot be read. */
static GruntleOutcome one_file(void *context, GruntleQuestion question, const char *path, GruntleReply *reply) {
  int is_root = strcmp(path, "/") == 0;
  if (!is_root && strcmp(path, "/terragrunt.hcl") != 0) return GRUNTLE_ABSENT;
  if (question == GRUNTLE_ASK_KIND) {
    gruntle_reply_kind(reply, is_root ? GRUNTLE_KIND_DIR : GRUNTLE_KIND_FILE);
  } else if (question == GRUNTLE_ASK_LIST) {
    gruntle_reply_entry(reply, "terragrunt.hcl", GRUNTLE_KIND_FILE);
  } else if (context) {
    gruntle_reply_bytes(reply, context, strlen(context));
  } else {
    gruntle_reply_error(reply, "the disk is on fire");
    return GRUNTLE_FAILED;
  }
  return GRUNTLE_ANSWERED;
}

static int files_give(char *config, const char *setup, const char *text) {
  GruntleOptions options = {setup, one_file, config};
  GruntleEngine *engine;
  EXPECT(gruntle_engine_from_callback(&options, &engine, NULL) == GRUNTLE_OK);
  int good = gives(engine, RENDER, NULL, GRUNTLE_OK, text);
  gruntle_engine_free(engine);
  return good;
}

static void reads_files_from_the_callback(void) {
  EXPECT(files_give("inputs = { a = 1 + 2 }", NULL, "\"a\":3"));
  EXPECT(files_give("inputs = { a = 1 + 2 }", "{\"limits\": {\"file_size\": 5}}", "limit-exceeded"));
  EXPECT(files_give(NULL, NULL, "the disk is on fire"));
}

typedef struct {
  GruntleEngine *engine;
  GruntleCancel *cancel;
  int frees, was_refused;
} Meddler;

static GruntleOutcome meddle(void *context, GruntleQuestion question, const char *subject, GruntleReply *reply) {
  Meddler *meddler = context;
  (void)subject, (void)reply;
  if (question == GRUNTLE_ASK_CALL) {
    meddler->was_refused = gives(meddler->engine, CHECK, NULL, GRUNTLE_ERROR_REENTRANT, "callback");
    gruntle_cancel_trigger(meddler->cancel);
    if (meddler->frees) gruntle_engine_free(meddler->engine);
  }
  return GRUNTLE_ABSENT;
}

static void survives_a_meddling_callback(void) {
  Meddler meddler = {NULL, gruntle_cancel_new(), 0, 0};
  meddler.engine = one_unit("inputs = { a = run_cmd(\"date\"), b = 7 }", meddle, &meddler);
  EXPECT(gives(meddler.engine, RENDER, meddler.cancel, GRUNTLE_ERROR_CANCELLED, "cancelled") && meddler.was_refused);
  EXPECT(gives(meddler.engine, RENDER, NULL, GRUNTLE_OK, "\"b\":7"));
  gruntle_engine_free(meddler.engine);

  meddler.frees = 1;
  meddler.engine = one_unit("inputs = { a = run_cmd(\"date\"), b = 7 }", meddle, &meddler);
  EXPECT(gives(meddler.engine, RENDER, NULL, GRUNTLE_OK, "\"b\":7"));
  gruntle_cancel_free(meddler.cancel);
}

static void *evaluate_deep_input(void *unused) {
  char config[200] = "inputs = { a = ";
  for (int level = 0; level < 100; level++) strcat(config, level < 50 ? "[" : "]");
  GruntleEngine *engine = one_unit(strcat(config, " }"), NULL, NULL);
  EXPECT(gives(engine, RENDER, NULL, GRUNTLE_OK, "[[[[[[[[]]]]]]]]"));
  gruntle_engine_free(engine);
  return unused;
}

static void works_on_a_small_stack(void) {
  pthread_attr_t small;
  pthread_t thread;
  size_t size = PTHREAD_STACK_MIN > 32768 ? PTHREAD_STACK_MIN : 32768;
  EXPECT(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, size) == 0);
  EXPECT(pthread_create(&thread, &small, evaluate_deep_input, NULL) == 0 && pthread_join(thread, NULL) == 0);
  pthread_attr_destroy(&small);
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  answers_every_case(argv[1]);
  refuses_bad_arguments();
  takes_the_hosts_answers_and_failures();
  reads_files_from_the_callback();
  survives_a_meddling_callback();
  works_on_a_small_stack();
  printf("c: %d passed, 0 failed\n", checks);
  return 0;
}
