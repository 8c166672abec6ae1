import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

import gruntle
from gruntle import Engine, Host, Kind, Vfs

RUN_CMD = {"terragrunt.hcl": 'inputs = { a = run_cmd("date") }'}


def inputs(engine, unit="."):
    return engine.render()["units"][unit]["config"]["inputs"]


def messages(engine):
    return " ".join(diagnostic["message"] for diagnostic in engine.check()["diagnostics"])


class Calls(Host):
    def __init__(self, answer):
        self.answer = answer

    def call(self, function, args, dir):
        return self.answer(function, args, dir)


class OneUnit(Vfs):
    """A unit that hashes `link`, which leads to a file whose content is what `read_data` makes of it."""

    def __init__(self, read_data):
        self.read_data = read_data
        self.kinds = {"terragrunt.hcl": Kind.FILE, "data": Kind.FILE, "link": Kind.SYMLINK}

    def read(self, path):
        return self.read_data() if path == "/data" else b'inputs = { a = file("link") }'

    def list(self, path):
        return self.kinds.items()

    def kind(self, path):
        if path != "/" and path[1:] not in self.kinds:
            raise FileNotFoundError(path)
        return self.kinds.get(path[1:], Kind.DIR)

    def read_link(self, path):
        return "data"


def throw(error):
    raise error


def commit(folder):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "first"]):
        subprocess.run([*git, *step], cwd=folder, check=True, capture_output=True)


def test_numbers_are_exact_both_ways():
    files = {
        "db/terragrunt.hcl": "",
        "app/terragrunt.hcl": """
            dependency "db" { config_path = "../db" }
            inputs = { big = dependency.db.outputs.big + 1, small = dependency.db.outputs.small, huge = 1e5000 }
        """,
    }
    outputs = {"db": {"big": 2**100, "small": Decimal("0.1234567890123456789012345")}}
    got = inputs(Engine.from_files(files, outputs=outputs), "app")
    assert got == {"big": 2**100 + 1, "small": outputs["db"]["small"], "huge": 10**5000}


def test_files_hold_any_bytes_under_any_name():
    files = {"é x/terragrunt.hcl": 'inputs = { a = filebase64("raw") }', "é x/raw": b"\0\xff"}
    assert inputs(Engine.from_files(files), "é x") == {"a": "AP8="}


def test_bytes_are_taken_wherever_files_are():
    files = {"terragrunt.hcl": b'inputs = { a = filebase64("raw") }', "raw": b"\0\xff", "main.tf": 'variable "a" {}'}
    engine = Engine.from_files(files)
    snapshot = engine.snapshot()["snapshot"].encode()
    assert engine.diff(before_snapshot=snapshot)["affected"] == []
    engine.edit(write={"raw": b"\xfe"})
    assert inputs(engine) == {"a": "/g=="}
    assert engine.diff(before_files=files)["units"]["."]["variables"]["a"]["before"] == "AP8="
    assert engine.ignore(plan=b'{"resource_changes": []}', rules=b"")["diagnostics"] == []
    with pytest.raises(gruntle.InvalidError, match="`plan` is not UTF-8"):
        engine.ignore(plan=b"\xff")


@pytest.mark.parametrize("names", [[""], ["a/"], ["a/.."], ["../a"], ["a\0"], ["\udcff"], ["a", "a/b"], ["a/b/c", "a"]])
def test_an_unusable_file_name_is_an_error_that_names_it(names):
    with pytest.raises(gruntle.InvalidError) as raised:
        Engine.from_files(dict.fromkeys(names, ""))
    assert repr(names[-1])[1:-1] in str(raised.value)


def test_a_path_object_names_a_file():
    engine = Engine.from_files({PureWindowsPath("a\\terragrunt.hcl"): ""})
    engine.edit(write={PurePosixPath("b/terragrunt.hcl"): ""})
    assert list(engine.list()["units"]) == ["a", "b"]


@pytest.mark.parametrize("indent", [None, 2])
def test_an_answer_is_written_as_json_with_exact_numbers(indent):
    config = 'inputs = { a = 0.1234567890123456789012345, b = [18446744073709551617, "é\\n", {}, [], null] }'
    answer = Engine.from_files({"terragrunt.hcl": config}).render()
    assert json.loads(gruntle.dumps(answer, indent=indent), parse_float=Decimal) == answer
    plain = answer["units"]["."]["config"]["inputs"]["b"]
    assert gruntle.dumps({"b": plain}, indent=2) == json.dumps({"b": plain}, indent=2)


def test_the_host_supplies_what_files_cannot():
    class Answers(Host):
        def env(self, name):
            return {"STAGE": "prod"}.get(name)

        def outputs(self, unit):
            return {"id": f"{unit}-1"}

        def call(self, function, args, dir):
            return f"{function} {args} {dir}"

    config = """
        dependency "db" { config_path = "../db" }
        inputs = { stage = get_env("STAGE"), db = dependency.db.outputs.id, said = run_cmd("date") }
    """
    engine = Engine.from_files({"app/terragrunt.hcl": config, "db/terragrunt.hcl": ""}, host=Answers())
    assert inputs(engine, "app") == {"stage": "prod", "db": "db-1", "said": "run_cmd ['date'] /app"}


def test_a_declining_host_leaves_an_unknown():
    assert inputs(Engine.from_files(RUN_CMD, host=Host())) == {"a": None}


def test_a_failing_callback_is_an_error_on_the_unit():
    assert "KeyError: 'x'" in messages(Engine.from_files(RUN_CMD, host=Calls(lambda *_: throw(KeyError("x")))))
    assert "not a JSON value" in messages(Engine.from_files(RUN_CMD, host=Calls(lambda *_: object())))
    assert "PermissionError: no" in messages(Engine.from_vfs(OneUnit(lambda: throw(PermissionError("no")))))
    assert "TypeError" in messages(Engine.from_vfs(OneUnit(lambda: "text")))


def test_a_failing_environment_raises():
    class Sealed(Host):
        def env(self, name):
            raise RuntimeError("sealed")

    with pytest.raises(gruntle.CallbackError, match="sealed"):
        Engine.from_files({"terragrunt.hcl": 'inputs = { a = get_env("A") }'}, host=Sealed()).render()


def test_a_custom_vfs_has_links_and_unavailable_content():
    assert inputs(Engine.from_vfs(OneUnit(lambda: b"text"))) == {"a": "text"}
    assert inputs(Engine.from_vfs(OneUnit(lambda: throw(gruntle.UnavailableError("v1"))))) == {"a": None}


def test_a_callback_cannot_call_the_engine():
    engine = Engine.from_files(RUN_CMD, host=Calls(lambda *_: engine.check()))
    assert "ReentrantError" in messages(engine)


def test_reads_a_git_revision(tmp_path):
    (tmp_path / "terragrunt.hcl").write_text("inputs = { a = 1 }")
    commit(tmp_path)
    (tmp_path / "terragrunt.hcl").write_text("inputs = { a = 2 }")
    assert inputs(Engine.from_dir(tmp_path, revision="HEAD")) == {"a": 1}
    assert inputs(Engine.from_dir(tmp_path)) == {"a": 2}
    before = Engine.from_dir(tmp_path, revision="HEAD").snapshot()["snapshot"]
    assert Engine.from_dir(tmp_path).diff(before_snapshot=before)["units"]["."]["change"] == "changed"
    with pytest.raises(gruntle.OpenError, match="absent"):
        Engine.from_dir(tmp_path, revision="absent")
    with pytest.raises(gruntle.OpenError, match="absent"):
        Engine.from_dir(tmp_path).diff_since("absent")


class Below(Vfs):
    """The files below a folder, which is their top."""

    def __init__(self, top):
        self.at = lambda path: top / path[1:]

    def read(self, path):
        return self.at(path).read_bytes()

    def list(self, path):
        return [(it.name, Kind.DIR if it.is_dir() else Kind.FILE) for it in self.at(path).iterdir()]

    def kind(self, path):
        self.at(path).lstat()
        return Kind.DIR if self.at(path).is_dir() else Kind.FILE


def test_the_top_of_a_vfs_is_the_root_unless_it_is_a_whole_disk(tmp_path):
    (tmp_path / "live/app").mkdir(parents=True)
    (tmp_path / "beside").write_text("x")
    (tmp_path / "live/app/terragrunt.hcl").write_text('inputs = { a = file("../../beside"), b = get_repo_root() }')
    assert inputs(Engine.from_vfs(Below(tmp_path), dir="/live"), "app") == {"a": "x", "b": "/"}
    assert "outside" in messages(Engine.from_vfs(Below(Path("/")), dir=str(tmp_path / "live")))


def test_a_mode_is_compared_only_where_both_sides_have_one(tmp_path):
    hook = 'terraform {\n before_hook "a" {\n commands = ["apply"]\n execute = ["./run.sh"]\n }\n}'
    files = {"terragrunt.hcl": hook, "main.tf": "", "run.sh": "date"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "run.sh").chmod(0o755)
    commit(tmp_path)
    for with_modes in Engine.from_dir(tmp_path), Engine.from_dir(tmp_path, revision="HEAD"):
        assert with_modes.diff(before_files=files)["affected"] == []
        for without in Engine.from_files(files), Engine.from_vfs(Below(tmp_path)):
            for new, old in (with_modes, without), (without, with_modes):
                assert new.diff_against(old)["affected"] == []
                assert new.diff(before_snapshot=old.snapshot()["snapshot"])["affected"] == []
    snapshot = Engine.from_dir(tmp_path).snapshot()["snapshot"]
    (tmp_path / "run.sh").chmod(0o644)
    assert Engine.from_dir(tmp_path).diff_since("HEAD")["affected"] == ["."]
    assert Engine.from_dir(tmp_path).diff(before_snapshot=snapshot)["affected"] == ["."]


def test_a_diff_against_an_engine_or_a_revision_has_the_old_values(tmp_path):
    def files(size):
        module = 'variable "size" { type = number }'
        return {"app/terragrunt.hcl": f"inputs = {{ size = {size} }}", "app/main.tf": module}

    def write(size):
        for name, text in files(size).items():
            (tmp_path / name).write_text(text)

    (tmp_path / "app").mkdir()
    write(1)
    commit(tmp_path)
    write(2)
    old, new = Engine.from_files(files(1)), Engine.from_dir(tmp_path)
    for answer in new.diff_against(old), new.diff_since("HEAD"), Engine.from_files(files(2)).diff_against(old):
        size = answer["units"]["app"]["variables"]["size"]
        assert (size["before"], size["after"]) == (1, 2)
    with ThreadPoolExecutor(4) as pool:
        both_ways = pool.map(lambda pair: pair[0].diff_against(pair[1])["affected"], [(old, new), (new, old)] * 8)
        assert list(both_ways) == [["app"]] * 16
    with pytest.raises(gruntle.InvalidError, match="itself"):
        new.diff_against(new)
    with pytest.raises(gruntle.InvalidError, match="folder on disk"):
        old.diff_since("HEAD")
    old.close()
    with pytest.raises(gruntle.ClosedError):
        new.diff_against(old)


def test_misuse_raises(tmp_path):
    with pytest.raises(gruntle.OpenError, match="absent"):
        Engine.from_dir(tmp_path / "absent")
    with pytest.raises(gruntle.InvalidError, match="NUL"):
        Engine.from_dir(f"{tmp_path}\0/absent")
    with pytest.raises(gruntle.InvalidError, match="comand"):
        Engine.from_dir(tmp_path, comand="apply")
    with Engine.from_files({}) as engine, pytest.raises(gruntle.InvalidError, match="typo"):
        engine.check(typo=True)
    with pytest.raises(gruntle.ClosedError):
        engine.check()
    engine.close()


@pytest.mark.parametrize("interruption", ["cancel", "close"])
def test_other_threads_run_during_a_call(interruption):
    """The callback runs on the engine's own thread, so it could never start if the caller kept the GIL."""
    started, resume = threading.Event(), threading.Event()
    engine = Engine.from_files(RUN_CMD, host=Calls(lambda *_: started.set() or (resume.wait(60) and "done")))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(inputs, engine)
        assert started.wait(60)
        getattr(engine, interruption)()
        resume.set()
    if interruption == "cancel":
        assert isinstance(running.exception(), gruntle.CancelledError)
        assert inputs(engine) == {"a": "done"}
    else:
        assert running.result() == {"a": "done"}


def test_threads_share_an_engine():
    engine = Engine.from_files({"terragrunt.hcl": "inputs = { a = 1 }"})
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: inputs(engine), range(64))) == [{"a": 1}] * 64


@pytest.mark.parametrize("error", [gruntle.TimedOutError, gruntle.CancelledError, KeyboardInterrupt])
def test_one_call_is_stopped_without_waiting_for_its_work(error):
    stop, resume, ended = threading.Event(), threading.Event(), threading.Event()

    def stuck(*_):
        if not resume.is_set() and error is gruntle.CancelledError:
            stop.set()
        elif not resume.is_set() and error is KeyboardInterrupt:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        resume.wait(60)
        ended.set()
        return "done"

    # A shell's background job inherits a SIGINT that is ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    engine = Engine.from_files(RUN_CMD, host=Calls(stuck))
    with pytest.raises(error):
        engine.render(timeout=0.05 if error is gruntle.TimedOutError else None, cancel=stop)
    assert not ended.is_set()
    resume.set()
    assert inputs(engine) == {"a": "done"}


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_an_engine_from_before_a_fork_raises():
    engine = Engine.from_files({"terragrunt.hcl": "inputs = { a = 1 }"})
    assert inputs(engine) == {"a": 1}
    if (child := os.fork()) == 0:
        try:
            engine.check(timeout=60)
        except gruntle.ForkedError:
            engine.close()
            os._exit(Engine.from_files(RUN_CMD).check(timeout=60)["unit_count"] - 1)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert inputs(engine) == {"a": 1}
