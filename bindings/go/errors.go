package gruntle

// #include <gruntle.h>
import "C"

import "errors"

// The kinds of error, for [errors.Is]. A cancelled call gives its context's error.
var (
	// ErrInvalid means that the setup or the request is not valid.
	ErrInvalid = errors.New("gruntle: invalid argument")
	// ErrOpen means that the folder or git revision cannot be opened.
	ErrOpen = errors.New("gruntle: cannot open")
	// ErrCallback means that Host.Env or Host.Source panicked.
	ErrCallback = errors.New("gruntle: the host failed")
	// ErrReentrant means that a Host function or a file system called an engine.
	ErrReentrant = errors.New("gruntle: a callback called an engine")
	// ErrClosed means that the engine was used after Close.
	ErrClosed = errors.New("gruntle: the engine is closed")
	// ErrInternal means a bug in gruntle. Close the engine.
	ErrInternal = errors.New("gruntle: internal error")
)

// failure says why a call gave no answer. Its kind is one of the Err values.
type failure struct {
	kind    error
	message string
}

func (f *failure) Error() string { return "gruntle: " + f.message }

func (f *failure) Unwrap() error { return f.kind }

var kinds = map[C.GruntleStatus]error{
	C.GRUNTLE_ERROR_INVALID:   ErrInvalid,
	C.GRUNTLE_ERROR_IO:        ErrOpen,
	C.GRUNTLE_ERROR_CALLBACK:  ErrCallback,
	C.GRUNTLE_ERROR_REENTRANT: ErrReentrant,
}

func takeError(status C.GruntleStatus, message *C.char) error {
	kind, known := kinds[status]
	if !known {
		kind = ErrInternal
	}
	return &failure{kind, take(message)}
}
