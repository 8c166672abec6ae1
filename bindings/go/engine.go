package gruntle

/*
#include <stdlib.h>
#include <gruntle.h>

extern GruntleOutcome gruntleAnswer(uintptr_t, GruntleQuestion, char *, GruntleReply *);

static GruntleOutcome answer(void *context, GruntleQuestion question, const char *subject, GruntleReply *reply) {
	return gruntleAnswer((uintptr_t)context, question, (char *)subject, reply);
}

// A cgo.Handle is no pointer, so Go must never hold it as one.
static GruntleOptions *new_options(const char *setup, uintptr_t handle) {
	GruntleOptions *options = malloc(sizeof *options);
	if (!options) abort();
	*options = (GruntleOptions){setup, handle ? answer : NULL, (void *)handle};
	return options;
}
*/
import "C"

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"runtime/cgo"
	"strings"
	"sync"
	"unsafe"
)

// Version is the release of the linked library.
func Version() string {
	return C.GoString(C.gruntle_version())
}

// Options is what an engine is given besides its files. The zero value evaluates as `plan` would with an empty
// environment.
type Options struct {
	Setup Setup
	Host  Host
}

// Engine evaluates one tree, and keeps what it has read and computed until it is closed. Any goroutine may use it;
// calls on one engine take turns.
type Engine struct {
	pointer  *C.GruntleEngine
	answerer cgo.Handle

	mutex  sync.Mutex
	calls  int
	closed bool
}

// OpenDir makes an engine for a folder on disk.
func OpenDir(dir string, options Options) (*Engine, error) {
	return openDisk(dir, nil, options)
}

// OpenRevision makes an engine for a folder as it is in a git revision, without a checkout.
func OpenRevision(dir, revision string, options Options) (*Engine, error) {
	text, err := cText(revision)
	if err != nil {
		return nil, err
	}
	return openDisk(dir, text, options)
}

// OpenFS makes an engine for files, whose top is "/" to the engine and by default the top of the repository. They are
// read when needed, from several threads at once. Links are followed by the engine where files is an
// [fs.ReadLinkFS].
//
// An error that is [errors.ErrUnsupported] makes a file's content unknown. Its text stands for the content, and must
// change whenever the content does.
func OpenFS(files fs.FS, options Options) (*Engine, error) {
	if files == nil {
		return nil, &failure{ErrInvalid, "the file system is nil"}
	}
	return open(files, options, func(options *C.GruntleOptions, engine **C.GruntleEngine, message **C.char) C.GruntleStatus {
		return C.gruntle_engine_from_callback(options, engine, message)
	})
}

func openDisk(dir string, revision *C.char, options Options) (*Engine, error) {
	path, err := cText(dir)
	if err != nil {
		return nil, err
	}
	return open(nil, options, func(options *C.GruntleOptions, engine **C.GruntleEngine, message **C.char) C.GruntleStatus {
		return C.gruntle_engine_from_dir(path, revision, options, engine, message)
	})
}

type constructor func(*C.GruntleOptions, **C.GruntleEngine, **C.char) C.GruntleStatus

func open(files fs.FS, options Options, create constructor) (*Engine, error) {
	if linked := C.gruntle_abi_version(); linked != C.GRUNTLE_ABI_VERSION {
		return nil, fmt.Errorf("gruntle: the library has ABI %d and its header %d", linked, C.GRUNTLE_ABI_VERSION)
	}
	encoded, err := json.Marshal(options.Setup)
	if err != nil {
		return nil, &failure{ErrInvalid, err.Error()}
	}
	engine := &Engine{}
	if files != nil || !options.Host.isSilent() {
		engine.answerer = cgo.NewHandle(&answerer{files, options.Host})
	}
	setup := C.CString(string(encoded))
	defer C.free(unsafe.Pointer(setup))
	given := C.new_options(setup, C.uintptr_t(engine.answerer))
	defer C.free(unsafe.Pointer(given))

	var pointer *C.GruntleEngine
	var message *C.char
	if status := create(given, &pointer, &message); status != C.GRUNTLE_OK {
		engine.free()
		return nil, takeError(status, message)
	}
	engine.pointer = pointer
	return engine, nil
}

// Call answers a request such as {"operation": "check"}. Each operation also has a typed method. Faults in the
// evaluated files are diagnostics in the answer, and never an error.
func (e *Engine) Call(ctx context.Context, request json.RawMessage) (json.RawMessage, error) {
	return e.send(ctx, request, func(request *C.char, cancel *C.GruntleCancel, answer, message **C.char) C.GruntleStatus {
		return C.gruntle_engine_call(e.pointer, request, cancel, answer, message)
	})
}

// DiffAgainst is [Engine.Diff] with the files of another engine as the old version.
func (e *Engine) DiffAgainst(ctx context.Context, before *Engine, request DiffRequest) (*DiffAnswer, error) {
	if before == nil {
		return nil, &failure{ErrInvalid, "the old version is nil"}
	}
	if !before.enter() {
		return nil, ErrClosed
	}
	defer before.leave()
	return e.diffWith(ctx, request, func(request *C.char, cancel *C.GruntleCancel, answer, message **C.char) C.GruntleStatus {
		return C.gruntle_engine_diff_against(e.pointer, before.pointer, request, cancel, answer, message)
	})
}

// DiffSince is [Engine.Diff] with a git revision of the engine's folder as the old version. "main..." is where the
// branch left main.
func (e *Engine) DiffSince(ctx context.Context, revision string, request DiffRequest) (*DiffAnswer, error) {
	name, err := cText(revision)
	if err != nil {
		return nil, err
	}
	return e.diffWith(ctx, request, func(request *C.char, cancel *C.GruntleCancel, answer, message **C.char) C.GruntleStatus {
		return C.gruntle_engine_diff_since(e.pointer, name, request, cancel, answer, message)
	})
}

// caller is a function of the library that answers a request.
type caller func(request *C.char, cancel *C.GruntleCancel, answer, message **C.char) C.GruntleStatus

func (e *Engine) diffWith(ctx context.Context, request DiffRequest, call caller) (*DiffAnswer, error) {
	fields, err := json.Marshal(request)
	if err != nil {
		return nil, &failure{ErrInvalid, err.Error()}
	}
	return typed[DiffAnswer](e.send(ctx, fields, call))
}

func (e *Engine) send(ctx context.Context, request json.RawMessage, call caller) (json.RawMessage, error) {
	text, err := cText(string(request))
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !e.enter() {
		return nil, ErrClosed
	}
	defer e.leave()
	cancel, release := cancelWith(ctx)
	defer release()

	var answer, message *C.char
	if status := call(text, cancel, &answer, &message); status != C.GRUNTLE_OK {
		err := takeError(status, message)
		if status == C.GRUNTLE_ERROR_CANCELLED {
			return nil, ctx.Err()
		}
		return nil, err
	}
	return json.RawMessage(take(answer)), nil
}

// Close frees the engine, once the calls that are running have ended. Closing twice is harmless.
func (e *Engine) Close() error {
	if e.enter() {
		e.mutex.Lock()
		e.closed = true
		e.mutex.Unlock()
		e.leave()
	}
	return nil
}

func (e *Engine) enter() bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if !e.closed {
		e.calls++
	}
	return !e.closed
}

func (e *Engine) leave() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.calls--; e.closed && e.calls == 0 {
		e.free()
	}
}

func (e *Engine) free() {
	C.gruntle_engine_free(e.pointer)
	if e.answerer != 0 {
		e.answerer.Delete()
	}
}

// cancelWith gives a switch that follows ctx, and the function that frees it.
func cancelWith(ctx context.Context) (*C.GruntleCancel, func()) {
	cancel, triggered := C.gruntle_cancel_new(), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		C.gruntle_cancel_trigger(cancel)
		close(triggered)
	})
	return cancel, func() {
		if !stop() {
			<-triggered
		}
		C.gruntle_cancel_free(cancel)
	}
}

// ask sends a typed request and decodes its answer.
func ask[Answer any](ctx context.Context, e *Engine, operation string, request any) (*Answer, error) {
	fields, err := json.Marshal(request)
	if err != nil {
		return nil, &failure{ErrInvalid, err.Error()}
	}
	tagged := fmt.Appendf(nil, `{"operation":%q`, operation)
	if len(fields) > len("{}") {
		tagged = append(tagged, ',')
	}
	return typed[Answer](e.Call(ctx, append(tagged, fields[1:]...)))
}

// typed decodes the result of a call.
func typed[Answer any](text json.RawMessage, err error) (*Answer, error) {
	if err != nil {
		return nil, err
	}
	answer := new(Answer)
	if err := decode(text, answer); err != nil {
		return nil, fmt.Errorf("gruntle: cannot decode the answer: %w", err)
	}
	return answer, nil
}

// decode keeps numbers exact.
func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// cText is text in Go's memory, for the length of a call to C, which would silently end it at a NUL.
func cText(text string) (*C.char, error) {
	if strings.ContainsRune(text, 0) {
		return nil, &failure{ErrInvalid, "the text holds a NUL"}
	}
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text + "\x00"))), nil
}

func take(text *C.char) string {
	defer C.gruntle_string_free(text)
	return C.GoString(text)
}
