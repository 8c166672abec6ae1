package gruntle

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// The cases are described in tests/cases/hosts/README.md.
func TestAnswersAsRustDoes(t *testing.T) {
	cases := must(filepath.Glob(filepath.Join(os.Getenv("GRUNTLE_HOST_ANSWERS"), "*.txt")))
	if len(cases) == 0 {
		t.Fatal("there are no cases; run `cargo xtask test go`")
	}
	for _, path := range cases {
		t.Run(filepath.Base(path), func(t *testing.T) {
			lines := strings.Split(strings.TrimSuffix(string(must(os.ReadFile(path))), "\n"), "\n")
			var options Options
			check(decode([]byte(lines[1]), &options.Setup))
			raw, typed := must(OpenDir(lines[0], options)), must(OpenFS(os.DirFS("/"), options))
			defer raw.Close()
			defer typed.Close()
			for at := 2; at < len(lines); at += 2 {
				request, want := []byte(lines[at]), lines[at+1]
				if got := must(raw.Call(t.Context(), request)); string(got) != want {
					t.Errorf("Call gave\n%s\nwant\n%s", got, want)
				}
				if got := throughMethod(t, typed, request); !reflect.DeepEqual(essence(got), essence([]byte(want))) {
					t.Errorf("the method gave\n%s\nwant\n%s", got, want)
				}
			}
		})
	}
}

// throughMethod takes a request through its struct, its method and its answer's struct.
func throughMethod(t *testing.T, engine *Engine, request []byte) []byte {
	var tag struct{ Operation string }
	check(decode(request, &tag))
	name := strings.NewReplacer("-", "", "_", "").Replace(tag.Operation)
	for index := range reflect.TypeOf(engine).NumMethod() {
		if strings.EqualFold(reflect.TypeOf(engine).Method(index).Name, name) {
			method := reflect.ValueOf(engine).Method(index)
			fields := reflect.New(method.Type().In(1))
			check(decode(request, fields.Interface()))
			results := method.Call([]reflect.Value{reflect.ValueOf(t.Context()), fields.Elem()})
			if !results[1].IsNil() {
				t.Fatal(results[1].Interface())
			}
			return must(json.Marshal(results[0].Interface()))
		}
	}
	t.Fatalf("there is no method for %s", tag.Operation)
	return nil
}

// essence decodes JSON without the fields that a struct cannot tell from absent ones.
func essence(text []byte) any {
	var value any
	check(decode(text, &value))
	var prune func(any)
	prune = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				prune(item)
			}
		case map[string]any:
			for key, item := range value {
				if prune(item); item == nil || item == false {
					delete(value, key)
				}
			}
		}
	}
	prune(value)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
