"""Shader counters through capture: a scene whose counts are known, and real programs."""

import collections
import json
import re

import test_workloads as workloads
from harness import BUILD, SOURCE, Test, main

SCENE = BUILD / "tests/shaders/shader_scene"
PERTURBED = 8
PIXELS = 48 * 48


def alu_ops(runs, loops, own=0):
    """The sum of the comments in tests/shaders/glsl/work.glsl."""
    return runs // 3 * (10 + 12 * loops) + runs * own


def exported(test, rows):
    text = test.drawmeter("export", "--format", "jsonl", "--rows", rows, "out.dmc").stdout
    return [json.loads(line) for line in text.splitlines()]


def assert_hot_spots_add_up(test):
    spots, records = collections.Counter(), exported(test, "records")
    for spot in exported(test, "hot-spots"):
        spots[spot["shader"].partition("=")[0]] += spot["alu_ops"]
    for stage in ("vs", "fs", "cs"):
        test.assertEqual(spots[stage], sum(record[f"{stage}.alu_ops"] or 0 for record in records), stage)


class SceneTest(Test):
    def capture(self, *options, arguments=()):
        self.drawmeter("run", *options, "-o", "out.dmc", "--", SCENE, *arguments)
        return exported(self, "records")

    def test_each_action_has_its_own_counts(self):
        records = [record for record in self.capture("--shaders") if record["kind"] in ("draw", "dispatch")]
        seen = [(each["cs.alu_ops"], each["vs.alu_ops"], each["fs.alu_ops"]) for each in records]
        draws = [(0, alu_ops(3, loops), alu_ops(PIXELS, loops, 2)) for loops in (10, 20, 30)]
        self.assertEqual(seen, [(alu_ops(96, 5, 1), 0, 0), *draws])
        self.assertEqual({record["status"] for record in records}, {PERTURBED})
        assert_hot_spots_add_up(self)

    def test_a_pass_sums_its_draws(self):
        records = self.capture("--shaders", "--per", "pass")
        expected = sum(alu_ops(PIXELS, loops, 2) for loops in (10, 20, 30))
        self.assertEqual([record["fs.alu_ops"] for record in records if record["fs.alu_ops"]], [expected])

    def test_hot_spots_name_the_records_shaders_and_their_functions(self):
        records = self.capture("--shaders")
        work = collections.Counter()
        for spot in exported(self, "hot-spots"):
            self.assertIn(spot["shader"], json.dumps(records))
            if spot["shader"].startswith("cs="):
                work[spot["function"].partition("(")[0]] += spot["alu_ops"]
        self.assertEqual(work, {"main": 96, "work": alu_ops(96, 5)})

    def test_hot_spots_survive_an_exit_with_the_device_open(self):
        self.need_plain_build()
        self.capture("--shaders", arguments=["--leave-open"])
        self.assertTrue(exported(self, "hot-spots"))
        assert_hot_spots_add_up(self)

    def test_nothing_is_instrumented_unless_asked(self):
        records = self.capture()
        self.assertNotIn("fs.alu_ops", records[0])
        self.assertEqual({record["status"] for record in records}, {0})


class RealProgramTest(Test):
    """The validation layer beneath ours runs spirv-val on each instrumented module."""

    need_program = workloads.WorkloadTest.need_program
    run_once = workloads.WorkloadTest.run_once
    records = workloads.WorkloadTest.records
    compare = workloads.WorkloadTest.compare
    has_drawn = workloads.WorkloadTest.has_drawn

    def check(self, *program, stage="fs", **options):
        records = self.compare(*program, DRAWMETER_SHADERS="1", DRAWMETER_LOG="info", **options)["draw"]
        log = (self.directory / "log").read_text(errors="replace")
        self.assertRegex(log, r"[a-z]+=[0-9a-f]{16} is instrumented")
        self.assertEqual(re.findall(r".*uncounted.*", log), [])
        actions = [record for record in records if record["kind"] in ("draw", "dispatch")]
        self.assertEqual({record["status"] for record in actions}, {PERTURBED})
        self.assertGreater(sum(record[f"{stage}.alu_ops"] for record in actions), 0)
        return actions

    def test_vkcube(self):
        for draw in self.check("vkcube", "--c", "5", image=True):
            self.assertEqual(draw["vs.counted_invocations"], 36)
            self.assertEqual(draw["fs.texture_ops"], draw["samples.passed"])
        assert_hot_spots_add_up(self)

    def test_qt_quick(self):
        self.check(
            "/usr/lib/qt6/bin/qml",
            SOURCE / "tests/cli/still.qml",
            stage="vs",
            image=True,
            QSG_RHI_BACKEND="vulkan",
        )

    def test_glmark2_on_zink(self):
        scenes = [
            "-b",
            "texture",
            "-b",
            "shading:shading=phong",
            "-b",
            "bump:bump-render=normals",
            "-b",
            "loop",
        ]
        self.check("glmark2", "--validate", *scenes, result=r"Validation: \w+", **workloads.ZINK)

    def test_wgpu(self):
        draws = self.check(*workloads.WGPU, result=r"sum=\d+", **workloads.DENO)
        self.assertEqual([draw["fs.counted_invocations"] for draw in draws], [n * 64 for n in range(1, 21)])

    def test_vkd3d_gears(self):
        self.check("vkd3d-gears", stage="vs", until=self.has_drawn)

    def check_ffmpeg(self, step, stage):
        source = "-nostats -init_hw_device vulkan -f lavfi -i testsrc2=s=320x240:d=0.12 -vf"
        filters = f"format=yuv420p,hwupload,{step},hwdownload,format=yuv420p"
        self.check("ffmpeg", *source.split(), filters, "-f", "md5", "-", stage=stage, result=r"MD5=\w+")

    def test_ffmpeg_with_libplacebo(self):
        self.check_ffmpeg("libplacebo=w=640:h=480", "fs")

    def test_ffmpeg_with_a_compute_filter(self):
        self.check_ffmpeg("gblur_vulkan", "cs")


if __name__ == "__main__":
    main()
