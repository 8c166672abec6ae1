package gruntle

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

//go:embed testdata
var embedded embed.FS

const runCmd = `inputs = { a = run_cmd("date") }`

func oneUnit(config string) fstest.MapFS {
	return fstest.MapFS{"app/terragrunt.hcl": {Data: []byte(config)}, "db/terragrunt.hcl": {}}
}

func opened(t *testing.T, files fs.FS, options Options) *Engine {
	engine := must(OpenFS(files, options))
	t.Cleanup(func() { engine.Close() })
	return engine
}

func calling(call func() (Value, error)) Options {
	return Options{Host: Host{Call: func(string, []Value, string) (Value, error) { return call() }}}
}

func wantInputs(t *testing.T, engine *Engine, want string) {
	t.Helper()
	unit := must(engine.Render(t.Context(), RenderRequest{})).Units["app"]
	config, _ := unit.Config.(map[string]any)
	if got := string(must(json.Marshal(config["inputs"]))); got != want {
		t.Errorf("got %s, want %s (%v)", got, want, unit.Diagnostics)
	}
}

func wantFinding(t *testing.T, engine *Engine, text string) {
	t.Helper()
	if got := fmt.Sprint(must(engine.Check(t.Context(), CheckRequest{})).Diagnostics); !strings.Contains(got, text) {
		t.Errorf("%q is not in %s", text, got)
	}
}

func TestEmbeddedFilesAndExactNumbers(t *testing.T) {
	wantInputs(t, opened(t, embedded, Options{Setup: Setup{Dir: "/testdata"}}), `{"big":18446744073709551617}`)
}

func TestTheTopOfTheFilesIsTheRoot(t *testing.T) {
	files := fstest.MapFS{"live/app/terragrunt.hcl": {Data: []byte(`inputs = { a = get_repo_root() }`)}}
	wantInputs(t, opened(t, files, Options{Setup: Setup{Dir: "/live"}}), `{"a":"/"}`)
}

func TestLinksAndBytes(t *testing.T) {
	files := oneUnit(`inputs = { a = filebase64("link") }`)
	files["raw"] = &fstest.MapFile{Data: []byte{0, 255}}
	files["app/link"] = &fstest.MapFile{Data: []byte("../raw"), Mode: fs.ModeSymlink}
	wantInputs(t, opened(t, files, Options{}), `{"a":"AP8="}`)
	wantFinding(t, opened(t, files, Options{Setup: Setup{Limits: Limits{FileSize: pointerTo[int64](5)}}}), "limit-exceeded")
}

func pointerTo[T any](value T) *T { return &value }

func TestTheHostSuppliesWhatFilesCannot(t *testing.T) {
	files := oneUnit(`
		dependency "db" { config_path = "../db" }
		inputs = { stage = get_env("STAGE"), db = dependency.db.outputs.id, said = run_cmd("date") }`)
	host := Host{
		Env:     func(name string) (string, bool) { return "prod", name == "STAGE" },
		Outputs: func(unit string) (map[string]Value, error) { return map[string]Value{"id": unit + "-1"}, nil },
		Call: func(function string, args []Value, dir string) (Value, error) {
			return fmt.Sprint(function, args, dir), nil
		},
	}
	wantInputs(t, opened(t, files, Options{Host: host}), `{"db":"db-1","said":"run_cmd[date]/app","stage":"prod"}`)
	wantInputs(t, opened(t, oneUnit(runCmd), calling(func() (Value, error) { return nil, nil })), `{"a":null}`)
}

// failing cannot open app/data.
type failing struct {
	fs.ReadLinkFS
	err error
}

func (f failing) Open(name string) (fs.File, error) {
	if name == "app/data" {
		return nil, f.err
	}
	return f.ReadLinkFS.Open(name)
}

func TestFailingCallbacks(t *testing.T) {
	wantFinding(t, opened(t, oneUnit(runCmd), calling(func() (Value, error) { return nil, errors.New("no clock") })), "no clock")
	wantFinding(t, opened(t, oneUnit(runCmd), calling(func() (Value, error) { panic("oops") })), "panic: oops")

	files := oneUnit(`inputs = { a = file("data") }`)
	files["app/data"] = &fstest.MapFile{}
	wantFinding(t, opened(t, failing{files, errors.New("on fire")}, Options{}), "on fire")
	wantInputs(t, opened(t, failing{files, errors.ErrUnsupported}, Options{}), `{"a":null}`)

	var engine *Engine
	ready := make(chan *Engine, 1)
	engine = opened(t, oneUnit(runCmd), calling(func() (Value, error) {
		_, err := (<-ready).Check(t.Context(), CheckRequest{})
		return fmt.Sprint(errors.Is(err, ErrReentrant)), nil
	}))
	ready <- engine
	wantInputs(t, engine, `{"a":"true"}`)
}

func TestGitRevision(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, oneUnit("inputs = { a = 1 }")))
	for _, step := range []string{"init", "add .", "commit -m first"} {
		args := strings.Fields("-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false " + step)
		must(exec.Command("git", append([]string{"-C", dir}, args...)...).Output())
	}
	check(os.RemoveAll(filepath.Join(dir, "app")))
	engine := must(OpenRevision(dir, "HEAD", Options{}))
	defer engine.Close()
	wantInputs(t, engine, `{"a":1}`)

	disk := must(OpenDir(dir, Options{}))
	defer disk.Close()
	for _, diff := range []*DiffAnswer{
		must(disk.DiffSince(t.Context(), "HEAD", DiffRequest{})),
		must(disk.DiffAgainst(t.Context(), engine, DiffRequest{})),
	} {
		if got := diff.Units["app"].Change; got != ChangeRemoved {
			t.Errorf("got %q", got)
		}
	}
}

func TestDiffAgainstHasTheOldValues(t *testing.T) {
	version := func(config string) *Engine {
		files := oneUnit(config)
		files["app/main.tf"] = &fstest.MapFile{Data: []byte(`variable "a" { type = number }`)}
		return opened(t, files, Options{})
	}
	before, after := version("inputs = { a = 1 }"), version("inputs = { a = 2 }")
	if got := must(after.DiffAgainst(t.Context(), before, DiffRequest{})).Units["app"].Variables["a"]; got.Before != json.Number("1") {
		t.Errorf("got %v", got)
	}
	before.Close()
	if _, err := after.DiffAgainst(t.Context(), before, DiffRequest{}); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestErrors(t *testing.T) {
	want := func(kind error) func(any, error) {
		return func(_ any, err error) {
			t.Helper()
			if !errors.Is(err, kind) {
				t.Errorf("got %v, want %v", err, kind)
			}
		}
	}
	want(ErrOpen)(OpenDir("absent", Options{}))
	want(ErrOpen)(OpenRevision(".", "absent", Options{}))
	want(ErrInvalid)(OpenDir(".\x00/absent", Options{}))
	want(ErrInvalid)(OpenDir(".", Options{Setup: Setup{Tool: "pulumi"}}))
	want(ErrInvalid)(OpenFS(nil, Options{}))

	sealed := Options{Host: Host{Env: func(string) (string, bool) { panic("sealed") }}}
	engine := opened(t, oneUnit(`inputs = { a = get_env("A") }`), sealed)
	want(ErrCallback)(engine.Render(t.Context(), RenderRequest{}))
	want(ErrInvalid)(engine.Call(t.Context(), []byte(`{"operation": "apply"}`)))
	engine.Close()
	want(ErrClosed)(engine.Check(t.Context(), CheckRequest{}))
}

func TestCancel(t *testing.T) {
	// The first unit to be evaluated cancels, and each of the others would take millions of steps.
	files := fstest.MapFS{}
	slow := `locals { a = run_cmd("date") }` + "\n" + `inputs = { b = [for i in range(999) : length([for j in range(999) : i + j])] }`
	for unit := range 200 {
		files[fmt.Sprintf("%d/terragrunt.hcl", unit)] = &fstest.MapFile{Data: fmt.Appendf(nil, "%s # %d", slow, unit)}
	}
	ctx, cancel := context.WithCancel(t.Context())
	engine := opened(t, files, calling(func() (Value, error) { cancel(); return nil, nil }))
	if _, err := engine.Check(ctx, CheckRequest{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestGoroutinesShareAndCloseAnEngine(t *testing.T) {
	engine := opened(t, oneUnit("inputs = { a = 1 }"), Options{})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { wantInputs(t, engine, `{"a":1}`) })
	}
	group.Wait()
	for range 8 {
		group.Go(func() {
			if _, err := engine.Check(t.Context(), CheckRequest{}); err != nil && !errors.Is(err, ErrClosed) {
				t.Error(err)
			}
			engine.Close()
		})
	}
	group.Wait()
}
