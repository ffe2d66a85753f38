"""The build, the installation and the sample."""

import json
import re
import sys

from harness import BUILD, LAYER, SAMPLE, SOURCE, Test, main


def table_of(output):
    heading, *rows = (line.split() for line in output.splitlines()[2:])
    return {row[0]: dict(zip(heading, row)) for row in rows}


class DeliveryTest(Test):
    def test_the_sample_prints_what_its_scene_covers(self):
        table = table_of(self.run_program(SAMPLE, **LAYER).stdout)
        covered = {
            "sky": 512 * 512,
            "terrain": 512 * 256,
            "water": 512 * 256,
            "icon": 64 * 64,
            "off-screen": 0,
        }
        self.assertEqual({name: int(row["samples.passed"]) for name, row in table.items()}, covered)
        self.assertEqual(int(table["terrain"]["ia.vertices"]), 6 * 128 * 128)

    def test_a_program_may_enable_every_instance_extension_that_it_is_offered(self):
        self.need_plain_build()
        self.need_programs("vulkaninfo")
        for way in [{}, {"DRAWMETER": "", "VK_INSTANCE_LAYERS": "VK_LAYER_DRAWMETER_perf"}]:
            output = self.run_program("vulkaninfo", **LAYER | way).stdout
            self.assertRegex(output, r"VK_KHR_performance_query +: extension revision")

    def test_a_bad_setting_gives_one_warning_and_the_program_runs(self):
        (self.directory / "vk_layer_settings.txt").write_text("drawmeter_perf.log = loud\n")
        warnings = self.run_program(SAMPLE, DRAWMETER_COLOUR="red", **LAYER).stderr.splitlines()
        self.assertEqual(len(warnings), 2)
        self.assertRegex(warnings[0], r'vk_layer_settings.txt:1: .*"loud"')
        self.assertIn("DRAWMETER_COLOUR", warnings[1])

    def test_an_installation_works_from_any_prefix(self):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.directory / "first")
        prefix = (self.directory / "first").rename(self.directory / "moved here")
        data = f"{prefix}/share:/usr/share"
        self.run_program(SAMPLE, XDG_DATA_DIRS=data, DRAWMETER="1")
        self.run_program(SAMPLE, XDG_DATA_DIRS=data, VK_INSTANCE_LAYERS="VK_LAYER_DRAWMETER_perf")
        self.assertIn("gpu.time", self.run_program(prefix / "bin/drawmeter", "list").stdout)

        settings = json.loads((SOURCE / "json/settings.json").read_text())
        manifests = list(prefix.glob("share/vulkan/*/*.json"))
        self.assertEqual(len(manifests), 2)
        for manifest in manifests:
            self.assertEqual(json.loads(manifest.read_text())["layer"]["features"]["settings"], settings)

    def test_a_bad_table_fails_the_build_by_file_and_counter(self):
        table = self.directory / "bad.json"
        table.write_text((SOURCE / "json/tables/portable.json").read_text().replace('"ns"', '"nz"'))
        compiler = BUILD / "metrics/drawmeter_embed_tables"
        message = self.run_program(compiler, "out.c", "images", table, status=2).stderr
        self.assertIn('bad.json: counter "gpu.time": unknown unit "nz"', message)
        self.assertFalse((self.directory / "out.c").exists())

    def test_the_manuals_links_lead_somewhere(self):
        for page in [SOURCE / "README.md", *SOURCE.glob("docs/*/*.md")]:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE) if anchor else [""]
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                self.assertIn(anchor, anchors, page)

    def test_the_generated_references_are_current(self):
        self.run_program(sys.executable, SOURCE / "scripts/generate_reference.py", self.directory)
        pages = list(self.directory.iterdir())
        self.assertTrue(pages)
        for page in pages:
            self.assertEqual(page.read_text(), (SOURCE / "docs/reference" / page.name).read_text())


if __name__ == "__main__":
    main()
