"""The launcher. Shell commands stand in for the layer where only the files matter."""

import fcntl
import os
import shutil
import signal
import subprocess

from capture_files import STORED, Capture
from harness import DRAWMETER, SAMPLE, Test, main

TOUCH = ("--", "touch", "started")


class RunTest(Test):
    def files(self):
        return {path.name: path.read_bytes() for path in self.directory.iterdir()}

    def shell(self, script, *options, **settings):
        return self.drawmeter("run", *options, "--", "sh", "-c", script, STORED=STORED, **settings)

    def test_bad_input_is_reported_before_anything_starts(self):
        (self.directory / "notes").write_text("not a capture")
        (self.directory / "old.dmc").write_bytes(STORED.read_bytes())
        before = self.files()
        for arguments, message in [
            ([], "name the program"),
            (["-o", "old.dmc", "--", "no-such-program"], "no-such-program: no such program"),
            (["--", "notes"], "did you mean ./notes?"),
            (["--", "./notes"], "Permission denied"),
            (["-o", "absent/out", *TOUCH], "cannot write absent/out: No such file"),
            (["-o", ".", *TOUCH], "it is a directory"),
            (["-o", "notes", *TOUCH], "is not a capture"),
            (["--per", "pixel", *TOUCH], '"pixel"'),
            (["--frames", "9-7", *TOUCH], "ends before it starts"),
            (["--counters", "gpu.time,fs.invocatons", *TOUCH], "did you mean fs.invocations?"),
            (["--counters", "overdraw", *TOUCH], "did you mean fs.overdraw?"),
            (["--counters", "ia.Set.vertices", *TOUCH], "unknown counter"),
            (["--counters", "mali.*", *TOUCH], "says why a source is missing"),
            (["--counters", "driver.*", *TOUCH], "says why a source is missing"),
            (["--counters", "fs.alu_ops", *TOUCH], "needs --shaders"),
            (["--counters", ",", *TOUCH], "at least one"),
            (["--inspect", "x", *TOUCH], "--inspect"),
            (["--inspect", "trigger", *TOUCH], "needs --trigger"),
            (["--inspect", "3", "--per", "pass", *TOUCH], "cannot go with --per pass"),
        ]:
            self.assertIn(message, self.drawmeter("run", *arguments, status=2).stderr)
            self.assertEqual(self.files(), before)
        self.assertIn("unset it", self.drawmeter("run", *TOUCH, status=2, DRAWMETER_DISABLE=1).stderr)

    def test_options_reach_the_program_as_settings(self):
        options = ["--per", "pass", "--counters", "gpu.time, ia.*", "--counters", "status", "--shaders"]
        output = self.shell("env", *options, "--frames", "5-", "--trigger", "go", "-o", "out").stdout
        here = self.directory.resolve()
        self.assertEqual(
            sorted(line for line in output.splitlines() if line.startswith("DRAWMETER")),
            [
                "DRAWMETER=1",
                f"DRAWMETER_CAPTURE={here}/out",
                "DRAWMETER_COUNTERS=gpu.time,ia.*,status",
                "DRAWMETER_FRAMES=5-",
                "DRAWMETER_PER=pass",
                "DRAWMETER_SHADERS=1",
                f"DRAWMETER_TRIGGER={here}/go",
            ],
        )

    def test_the_users_layers_load_into_the_program_alone(self):
        layers = "VK_LAYER_KHRONOS_validation"
        result = self.drawmeter(
            "run", "--counters", "gpu.time", "--", "printenv", "VK_INSTANCE_LAYERS", VK_INSTANCE_LAYERS=layers
        )
        self.assertEqual(result.stdout, layers + "\n")

    def test_a_program_without_vulkan_keeps_its_status_and_output(self):
        result = self.shell("echo out; exit 7", status=7)
        self.assertEqual(result.stdout, "out\n")
        self.assertIn("sh never used Vulkan", result.stderr)
        self.assertEqual(self.files(), {})
        self.assertIn("signal 9", self.shell("kill -9 $$", status=137).stderr)

    def test_an_empty_run_is_given_its_real_reason(self):
        self.need_plain_build()
        for script, options, status, reason in [
            ("true", ["--gl"], 0, "saw no OpenGL or Vulkan work"),
            ("kill -SEGV $$", [], 139, "was ended before"),
            (f"{DRAWMETER} doctor >/dev/null", [], 0, "made no device"),
        ]:
            messages = self.shell(script, *options, status=status).stderr
            self.assertIn(reason, messages)
            self.assertNotIn("never used", messages)

    def test_what_was_asked_for_and_not_captured_is_said(self):
        for facts, options, warning in [
            ({"inspect": "3,7-12"}, [], "frame 10 was not inspected: the work in out ends in frame 9"),
            ({"inspect": "9-", "api": "Vulkan"}, ["--shaders"], "drawmeter: wrote"),
            ({"api": "OpenGL"}, ["--shaders"], "--shaders needs Vulkan"),
        ]:
            capture = Capture(("gpu.time", 3), **facts)
            capture.record(1, frame=9)
            capture.save(self.directory / "made")
            self.assertIn(warning, self.shell("cat made >out", "-o", "out", *options).stderr.splitlines()[0])

    def test_a_privileged_program_is_named_as_such(self):
        program = shutil.copy("/bin/true", self.directory / "game")
        groups = {1} if os.getuid() == 0 else set(os.getgroups()) - {os.getgid()}
        self.need(groups, "this user has only one group")
        os.chown(program, -1, groups.pop())
        program.chmod(0o2755)
        self.assertIn("game is set-group-ID", self.drawmeter("run", "./game").stderr)

    def test_a_launchers_game_is_awaited_and_replaces_the_earlier_capture(self):
        for _ in range(2):
            result = self.shell(f"(sleep 0.5; exec {SAMPLE} >/dev/null) &", "-o", "game.dmc")
            self.assertIn("wrote game.dmc", result.stderr)
            self.assertEqual(list(self.files()), ["game.dmc"])

    def test_a_server_that_is_left_behind_is_not_awaited_for_long(self):
        result = self.shell(
            'sleep 200 >/dev/null 2>&1 & echo $!; cat "$STORED" >"$DRAWMETER_CAPTURE"', timeout=100
        )
        os.kill(int(result.stdout), signal.SIGKILL)
        self.assertIn("wrote sh.dmc", result.stderr)

    def test_messages_that_nobody_reads_leave_the_files_in_order(self):
        (self.directory / "out").write_bytes(STORED.read_bytes())
        unread, messages = os.pipe()
        os.close(unread)
        command = [DRAWMETER, "run", "-o", "out", "--", "sh", "-c", "kill -PIPE $$"]
        status = subprocess.run(command, cwd=self.directory, stderr=messages, check=False).returncode
        os.close(messages)
        self.assertEqual(status, 128 + signal.SIGPIPE)
        self.assertEqual(self.files(), {"out": STORED.read_bytes()})

    def test_a_script_needs_no_first_line(self):
        (self.directory / "play").write_text("exit $1\n")
        (self.directory / "play").chmod(0o755)
        self.drawmeter("run", "./play", "5", status=5)

    def test_signals_reach_the_program(self):
        for number in (signal.SIGTERM, signal.SIGUSR1):
            script = f"trap 'exit 42' {number.value}; echo ready; while :; do sleep 0.05; done"
            command = [DRAWMETER, "run", "--", "sh", "-c", script]
            with subprocess.Popen(command, cwd=self.directory, stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                process.send_signal(number)
                self.assertEqual(process.wait(60), 42)

    def test_without_a_name_each_run_gets_its_own(self):
        for name in ("sh.dmc", "sh-2.dmc"):
            messages = self.shell('cat "$STORED" >"$DRAWMETER_CAPTURE"').stderr
            self.assertIn(f"wrote {name}: 2 records in 2 frames of game on Test GPU", messages)
        self.assertEqual(sorted(self.files()), ["sh-2.dmc", "sh.dmc"])

    def test_an_earlier_capture_is_replaced_only_by_a_real_one(self):
        earlier = Capture()
        earlier.record()
        earlier.save(self.directory / "out")
        Capture().save(self.directory / "idle")
        before = self.files()
        for script, message in [("true", "never used Vulkan"), ("cat idle >out", "no GPU work was captured")]:
            self.assertIn(message, self.shell(script, "-o", "out").stderr)
            self.assertEqual(self.files(), before)
        with open(self.directory / "out", "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self.assertIn("being written", self.shell("true", "-o", "out", status=2).stderr)
        self.shell('cat "$STORED" >out', "-o", "out")
        self.assertEqual(self.files(), {**before, "out": STORED.read_bytes()})

    def test_the_named_file_is_the_first_that_has_records(self):
        idle = Capture().save(self.directory / "idle").read_bytes()
        (self.directory / "a.2.x").write_bytes(idle)
        script = 'cp idle a.x; cp idle a.3.x; cat "$STORED" >a.4.x; cat "$STORED" >a.5.x'
        messages = self.shell(script, "-o", "a.x").stderr
        stored = STORED.read_bytes()
        self.assertEqual(self.files(), {"idle": idle, "a.2.x": idle, "a.x": stored, "a.5.x": stored})
        self.assertEqual([line.split()[2] for line in messages.splitlines()[:-1]], ["a.x:", "a.5.x:"])


if __name__ == "__main__":
    main()
