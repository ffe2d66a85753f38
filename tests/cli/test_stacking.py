"""Drawmeter above and below four other layers. tests/stacking/program.c says what is drawn."""

import csv
import json
import re
from pathlib import Path

import renderdoc_client as renderdoc
from harness import BUILD, LAYER, Test, main

PROGRAM = BUILD / "tests/stacking/stacked_program"
SYSTEM = Path("/usr/share/vulkan")
FRAMES, SAMPLES = 12, [64, 2 * 64, 3 * 64]
MANGOHUD, MESA = "VK_LAYER_MANGOHUD_overlay", "VK_LAYER_MESA_overlay"
RENDERDOC, GFXRECONSTRUCT = "VK_LAYER_RENDERDOC_Capture", "VK_LAYER_LUNARG_gfxreconstruct"
ENVIRONMENTS = {
    MANGOHUD: {"MANGOHUD": "1", "MANGOHUD_CONFIG": "cpu_stats=0,gpu_stats=0"},
    MESA: {
        "VK_INSTANCE_LAYERS": MESA,
        "VK_LAYER_MESA_OVERLAY_CONFIG": "draw=1,fps_sampling_period=0,output_file=overlay.csv",
    },
    RENDERDOC: {"ENABLE_VULKAN_RENDERDOC_CAPTURE": "1"},
    GFXRECONSTRUCT: {"VK_INSTANCE_LAYERS": GFXRECONSTRUCT, "GFXRECON_CAPTURE_FILE_TIMESTAMP": "false"},
}
SHADERS = {"DRAWMETER_SHADERS": "1", "DRAWMETER_CAPTURE": "ours.dmc"}
PERTURBED = 8
FRAGMENT_OPERATIONS = 4  # In quad.frag: two comparisons, a product and fract.
RECORDING = "gfxrecon_capture.gfxr"
# Loader 1.3.239 stacks explicit layers in the order in which it finds their manifests.
OURS_LAST = f"{SYSTEM}/explicit_layer.d:{BUILD}/share/vulkan/explicit_layer.d"


class StackingTest(Test):
    def on_screen(self, *command, **environment):
        return self.run_program(*renderdoc.private_screen(), *command, **environment)

    def run_stacked(self, peer, we_are_above, mode, warnings=(), **environment):
        """Returns how many pixels the peer drew. Implicit layers lie above explicit ones."""
        self.need_plain_build()
        self.need_programs("xvfb-run")
        self.need(any(peer in m.read_text() for m in SYSTEM.glob("*_layer.d/*")), f"{peer} is not installed")
        environment |= {"VK_LOADER_DEBUG": "layer", "VK_LAYER_PATH": OURS_LAST, **ENVIRONMENTS[peer]}
        result = self.on_screen(PROGRAM, "implicit" if we_are_above else "explicit", mode, **environment)
        stack = result.stderr.split("vkCreateDevice layer callstack")[1].split("<Device>")[0]
        self.assertEqual(
            re.findall(r" (VK_LAYER_\w+)$", stack, re.MULTILINE),
            ["VK_LAYER_DRAWMETER_perf_implicit", peer] if we_are_above else [peer, "VK_LAYER_DRAWMETER_perf"],
        )
        self.assertEqual(re.findall(r"^drawmeter: .*?(\w+)$", result.stderr, re.MULTILINE), list(warnings))
        return int(re.search(r"lit pixels: (\d+)", result.stdout)[1])

    def exported(self, *options):
        output = self.drawmeter("export", "--format", "csv", *options, "ours.dmc").stdout
        return list(csv.DictReader(output.splitlines()))

    def check_capture(self, has_foreign_draws, status=0):
        draws = [row for row in self.exported() if row["kind"] == "draw"]
        self.assertEqual({int(row["status"]) for row in draws}, {status})
        own = [row for row in draws if row["pass_name"] == "64x64"]
        self.assertEqual(
            [(int(row["frame"]), int(row["ia.vertices"]), int(row["samples.passed"])) for row in own],
            [(frame, 6, samples) for frame in range(FRAMES) for samples in SAMPLES],
        )
        self.assertEqual(len(draws) > len(own), has_foreign_draws)
        return own

    def check(self, peer, we_are_above, check_peer=None):
        draws_overlay = peer != GFXRECONSTRUCT
        for mode, environment in [("extension", {}), ("plain", {"DRAWMETER_CAPTURE": "ours.dmc"})]:
            with self.subTest(mode):
                self.assertEqual(self.run_stacked(peer, we_are_above, mode, **environment) > 0, draws_overlay)
                if environment:
                    self.check_capture(has_foreign_draws=draws_overlay and not we_are_above)
                # A recording of a program that uses the extension needs it to replay.
                if check_peer:
                    check_peer(LAYER if mode == "extension" and not we_are_above else {})

    def check_mesa_log(self, _):
        with (self.directory / "overlay.csv").open() as log:
            rows = list(csv.DictReader(log, skipinitialspace=True))
        self.assertGreaterEqual(len(rows), FRAMES - 1)
        self.assertEqual({int(row["draw"]) for row in rows[1:]}, {len(SAMPLES)})

    def check_renderdoc_replay(self, environment):
        (capture,) = self.directory.glob("frame*.rdc")
        draws = renderdoc.replay(self, capture, **environment)
        self.assertEqual([draw["Samples Passed"] for draw in draws], SAMPLES)
        capture.unlink()

    def check_gfxreconstruct_replay(self, environment):
        self.run_program("gfxrecon-convert", "--output", "calls.jsonl", RECORDING)
        lines = (self.directory / "calls.jsonl").read_text().splitlines()
        calls = [json.loads(line).get("vkFunc", {}).get("name") for line in lines]
        self.assertEqual(calls.count("vkCmdDraw"), FRAMES * len(SAMPLES))
        replay = self.on_screen("gfxrecon-replay", RECORDING, **environment)
        self.assertIn(f" {FRAMES} frames", replay.stdout)
        self.assertNotRegex(replay.stdout + replay.stderr, "ERROR|FATAL")

    def test_above_mangohud(self):
        self.check(MANGOHUD, True)

    def test_below_mangohud(self):
        self.check(MANGOHUD, False)

    def test_above_mesas_overlay(self):
        self.check(MESA, True, self.check_mesa_log)

    def test_below_mesas_overlay(self):
        self.check(MESA, False, self.check_mesa_log)

    def test_above_renderdoc(self):
        self.check(RENDERDOC, True, self.check_renderdoc_replay)

    def test_below_renderdoc(self):
        self.check(RENDERDOC, False, self.check_renderdoc_replay)

    def test_above_gfxreconstruct(self):
        self.check(GFXRECONSTRUCT, True, self.check_gfxreconstruct_replay)

    def test_below_gfxreconstruct(self):
        self.check(GFXRECONSTRUCT, False, self.check_gfxreconstruct_replay)

    def check_shader_counts(self, peer, we_are_above):
        self.run_stacked(peer, we_are_above, "plain", **SHADERS)
        for row in self.check_capture(has_foreign_draws=not we_are_above, status=PERTURBED):
            self.assertEqual(int(row["fs.alu_ops"]), FRAGMENT_OPERATIONS * int(row["samples.passed"]))

    def test_shader_counts_below_mangohud_which_adds_features_of_its_own(self):
        self.check_shader_counts(MANGOHUD, False)

    def test_shader_counts_and_hot_spots_escape_the_page_guard_of_gfxreconstruct(self):
        self.check_shader_counts(GFXRECONSTRUCT, True)
        spots = [row for row in self.exported("--rows", "hot-spots") if row["shader"].startswith("fs=")]
        self.assertEqual(
            sum(int(row["alu_ops"]) for row in spots), FRAGMENT_OPERATIONS * FRAMES * sum(SAMPLES)
        )

    def test_the_rest_is_counted_where_renderdoc_withdraws_what_shader_counts_need(self):
        self.run_stacked(RENDERDOC, True, "plain", warnings=["bufferDeviceAddress"], **SHADERS)
        self.assertNotIn("fs.alu_ops", self.check_capture(has_foreign_draws=False)[0])


if __name__ == "__main__":
    main()
