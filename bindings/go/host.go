package gruntle

// #include <gruntle.h>
import "C"

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/cgo"
	"strings"
	"syscall"
	"unsafe"
)

// Host answers what the files cannot. A nil function, a nil result or false declines, and the value is then unknown.
//
// The functions are called from several threads at once, and their answers must not change during an engine's life.
type Host struct {
	// Env gives an environment variable that Setup.Env does not hold. [os.LookupEnv] fits.
	Env func(name string) (string, bool)
	// Outputs gives the outputs of a unit. An error is reported on the units that depend on it.
	Outputs func(unit string) (map[string]Value, error)
	// Call gives the result of an impure function such as run_cmd. An error is reported on the calling unit.
	Call func(function string, args []Value, dir string) (Value, error)
	// Source gives the folder that holds a copy of a remote module or stack.
	Source func(source string) (string, bool)
}

func (h Host) isSilent() bool {
	return h.Env == nil && h.Outputs == nil && h.Call == nil && h.Source == nil
}

// answerer is the context of the C callback.
type answerer struct {
	files fs.FS
	host  Host
}

//export gruntleAnswer
func gruntleAnswer(handle C.uintptr_t, question C.GruntleQuestion, subject *C.char, to *C.GruntleReply) (outcome C.GruntleOutcome) {
	reply := reply{to}
	// A panic must not unwind through the library.
	defer func() {
		if cause := recover(); cause != nil {
			outcome = reply.fail(C.GRUNTLE_FAILED, fmt.Errorf("panic: %v", cause))
		}
	}()
	a := cgo.Handle(handle).Value().(*answerer)
	switch question {
	case C.GRUNTLE_ASK_READ, C.GRUNTLE_ASK_LIST, C.GRUNTLE_ASK_KIND, C.GRUNTLE_ASK_READ_LINK:
		return reply.fileOutcome(askFiles(a.files, question, C.GoString(subject), reply))
	}
	text, known, err := askHost(a.host, question, C.GoString(subject))
	if err != nil {
		return reply.fail(C.GRUNTLE_FAILED, err)
	}
	if !known {
		return C.GRUNTLE_ABSENT
	}
	_, err = io.WriteString(reply, text)
	return reply.fileOutcome(err)
}

func askFiles(files fs.FS, question C.GruntleQuestion, path string, reply reply) error {
	if path = strings.TrimPrefix(path, "/"); path == "" {
		path = "."
	}
	switch question {
	case C.GRUNTLE_ASK_READ:
		file, err := files.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(reply, file)
		return err
	case C.GRUNTLE_ASK_LIST:
		entries, err := fs.ReadDir(files, path)
		for _, entry := range entries {
			name, err := cText(entry.Name())
			if err != nil {
				return err
			}
			C.gruntle_reply_entry(reply.to, name, kindOf(entry.Type()))
		}
		return err
	case C.GRUNTLE_ASK_KIND:
		info, err := fs.Lstat(files, path)
		if err == nil {
			C.gruntle_reply_kind(reply.to, kindOf(info.Mode()))
		}
		return err
	default:
		target, err := fs.ReadLink(files, path)
		if err == nil {
			_, err = io.WriteString(reply, target)
		}
		return err
	}
}

func askHost(host Host, question C.GruntleQuestion, subject string) (text string, known bool, err error) {
	var value Value
	switch {
	case question == C.GRUNTLE_ASK_ENV && host.Env != nil:
		text, known = host.Env(subject)
	case question == C.GRUNTLE_ASK_SOURCE && host.Source != nil:
		text, known = host.Source(subject)
	case question == C.GRUNTLE_ASK_OUTPUTS && host.Outputs != nil:
		var outputs map[string]Value
		if outputs, err = host.Outputs(subject); outputs != nil {
			value = outputs
		}
	case question == C.GRUNTLE_ASK_CALL && host.Call != nil:
		var call struct {
			Function, Dir string
			Args          []Value
		}
		if err = decode([]byte(subject), &call); err == nil {
			value, err = host.Call(call.Function, call.Args, call.Dir)
		}
	}
	if value == nil || err != nil {
		return text, known, err
	}
	encoded, err := json.Marshal(value)
	return string(encoded), true, err
}

func kindOf(mode fs.FileMode) C.GruntleKind {
	switch mode.Type() {
	case 0:
		return C.GRUNTLE_KIND_FILE
	case fs.ModeDir:
		return C.GRUNTLE_KIND_DIR
	case fs.ModeSymlink:
		return C.GRUNTLE_KIND_SYMLINK
	default:
		return C.GRUNTLE_KIND_OTHER
	}
}

type reply struct{ to *C.GruntleReply }

// Write fails once a file is past the size limit, which ends the copying. The library knows why and says so.
func (r reply) Write(data []byte) (int, error) {
	if !C.gruntle_reply_bytes(r.to, unsafe.Pointer(unsafe.SliceData(data)), C.size_t(len(data))) {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}

func (r reply) fileOutcome(err error) C.GruntleOutcome {
	switch {
	case err == nil:
		return C.GRUNTLE_ANSWERED
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return C.GRUNTLE_ABSENT
	case errors.Is(err, errors.ErrUnsupported):
		return r.fail(C.GRUNTLE_UNAVAILABLE, err)
	default:
		return r.fail(C.GRUNTLE_FAILED, err)
	}
}

func (r reply) fail(outcome C.GruntleOutcome, err error) C.GruntleOutcome {
	message, _ := cText(strings.ReplaceAll(err.Error(), "\x00", `\0`))
	C.gruntle_reply_error(r.to, message)
	return outcome
}
