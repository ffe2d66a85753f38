"""The page of drawmeter report --html: its data, and the page in a browser, opened as a file."""

import json
import re
import shutil
import tempfile

import harness
from browser import SETTLE, SHIFT, Browser
from capture_files import COUNT
from page_scenes import CROWD, GAME, HEIGHT, SOURCE, WIDTH, inspected_scene, phased_scene
from report_scenes import HOSTILE, MS, draw, scene

GUTTER = 74  # Pixels left of a plot.


class Paging(harness.Test):
    def write_page(self, capture, *arguments):
        self.drawmeter("report", "--html", "page.html", *arguments, capture)
        return self.directory / "page.html"

    def page_of(self, frames, **options):
        return self.write_page(scene(self.directory / "a.dmc", frames, **options))


class Data(Paging):
    def parts(self, page, kind):
        found = re.findall(
            rf'data-part="{kind}" data-key="(.*?)">(.*?)</script>', page.read_text(), re.DOTALL
        )
        return dict(found)

    def test_is_self_contained(self):
        page = self.page_of([[draw(text) for text in HOSTILE]])
        self.assertNotRegex(page.read_text(), r"https?:|<link|@import|<\w+ [^>]*\bsrc=")
        summary = json.loads(self.parts(page, "summary")[""])
        self.assertIn(HOSTILE[1], [work["label"] for work in summary["work"]])

    def test_a_long_capture_keeps_whole_frames(self):
        frames = [[draw("Many", 100, repeat=10_000)]] * 100
        page = self.page_of(frames, timing=lambda n: {"duration": (90 if n == 61 else 10) * MS})
        chunks = self.parts(page, "records")
        self.assertTrue(10 < len(chunks) < 60, len(chunks))
        self.assertEqual(len(json.loads(chunks["61"])["values"]), 10_000 * (6 + 8))

    def test_an_enormous_frame_is_cut(self):
        page = self.page_of([[draw("Many", 100, repeat=25_000)] * 20])
        chunk = json.loads(self.parts(page, "records")["0"])
        self.assertEqual(chunk["count"], 500_000)
        self.assertEqual(len(chunk["values"]) // (6 + 8), (6 << 20) // (6 + 8))


class InBrowser(Paging):
    """One browser serves every test, since starting it takes longest."""

    shared = None

    def setUp(self):
        super().setUp()
        self.need(shutil.which("chromium"), "Chromium is not installed")
        if not InBrowser.shared:
            profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self.addClassCleanup(profile.cleanup)
            InBrowser.shared = Browser(profile.name)
            self.addClassCleanup(InBrowser.shared.close)
        self.browser = InBrowser.shared
        self.browser.complaints.clear()

    def tearDown(self):
        # The tests' own reading of canvases draws that hint.
        self.assertEqual(
            [each for each in self.browser.complaints if "willReadFrequently" not in str(each)], []
        )

    def open(self, frames, **options):
        self.browser.open(self.page_of(frames, **options))

    def open_scene(self, make):
        self.browser.open(self.write_page(make(self.directory / "a.dmc")))

    def column(self, name, rows="tr"):
        place = self.browser.each("#rows th", "it.dataset.id").index(name) + 1
        return self.browser.texts(f"#rows tbody {rows} td:nth-child({place})")

    def labels(self, rows="tr"):
        return [name.split(" · ")[0] for name in self.column("work", rows)]

    def facts(self, pane):
        return dict(zip(self.browser.texts(f"{pane} dt"), self.browser.texts(f"{pane} dd"), strict=True))

    def sort_by(self, name):
        self.browser.click(f'#rows th[data-id="{name}"] button')

    def plot_point(self, canvas, across, up):
        box = self.browser.box(canvas)
        return box["x"] + GUTTER + (box["width"] - GUTTER) * across, box["bottom"] - up

    def click_plot(self, canvas, across, up):
        self.browser.click_at(*self.plot_point(canvas, across, up))

    def tip_at(self, x, y):
        self.browser.mouse("mouseMoved", x, y)
        self.browser.evaluate(SETTLE)
        return self.browser.text("#tip")

    def show_all_frames(self):
        self.browser.each("#scope", "it.focus()")
        self.browser.press("ArrowDown")

    def is_in_view(self, selector):
        """Whether both its ends are what a click there would hit."""
        return self.browser.each(
            selector,
            """{
                const { left, right, top, bottom } = it.getBoundingClientRect();
                const corners = [[left + 2, top + 2], [right - 2, bottom - 2]];
                return corners.every((corner) => it.contains(document.elementFromPoint(...corner)));
            }""",
        ) == [True]

    def test_sorts_filters_and_keeps_text_as_text(self):
        hostile = [draw(text, 1000 + i, fragments=0, pipeline=text) for i, text in enumerate(HOSTILE)]
        self.open([GAME[:2] + hostile + GAME[2:]] * 9, program=HOSTILE[1])
        self.assertEqual(self.browser.evaluate("document.title"), HOSTILE[1] + " - Drawmeter")
        self.assertEqual(
            self.labels()[:5], ["Scene/Rocks", "Scene/Trees", "Shadows", "Scene/Trees", "影 ünï"]
        )
        self.browser.click("#rows tbody td.work", HOSTILE[1])
        self.assertIn(HOSTILE[1], self.browser.text("#details-title"))
        self.sort_by("fs.invocations")
        descending = self.column("fs.invocations")
        self.assertEqual(descending[:5], ["30,000", "9,000", "7,000", "5,000", "0"])
        self.sort_by("fs.invocations")
        self.assertEqual(self.column("fs.invocations"), descending[::-1])
        self.browser.paste("#filter", "TREES")
        self.assertEqual(self.labels(), ["Scene/Trees"] * 2)
        self.assertEqual(self.browser.text("#row-count"), "2 rows, 4.00 ms together")
        self.assertEqual(self.browser.each("img:not(#image), b", "1"), [])
        self.assertFalse(self.browser.evaluate("'injected' in window"))

    def test_rows_of_the_report_lead_to_their_draws(self):
        self.open([[*GAME, draw("Hidden", 2 * MS, passed=0, render_pass=2)]] * 9)
        for section, row, labels in [
            ("Costliest passes", "shadow", ["Shadows"]),
            ("Costliest labels", "Scene", ["Scene/Rocks", "Scene/Trees", "Scene/Trees"]),
            ("Costliest pipelines", "depth", ["Shadows"]),
            ("Costliest draws", "(900)", ["Scene/Trees"]),
            ("Finding: draws that put nothing", "Hidden", ["Hidden"]),
        ]:
            number = [title.startswith(section) for title in self.browser.texts("#sections h2")].index(True)
            self.browser.click(f"#sections section:nth-child({number + 1}) td.text", row)
            self.assertEqual((self.labels(), self.labels(".chosen")), (labels, labels[:1]), section)
            self.assertTrue(self.is_in_view("#rows .chosen td.work"), section)
        self.browser.click("#only")
        self.assertEqual(len(self.labels()), 5)

    def test_the_view_survives_reload_and_back(self):
        self.open([CROWD] * 9, timing=lambda n: {"duration": (2000 + n) * MS})

        def look():
            texts = [
                self.browser.text(part) for part in ("#frame-title", "#rows", "[aria-sort]", "#details h2")
            ]
            return (
                texts,
                self.browser.each("#filter, #scope", "it.value"),
                self.browser.each("#timeline", "it.toDataURL()"),
            )

        first = look()
        self.click_plot("#chart", 0.99, 40)
        self.browser.paste("#filter", "thing 7")
        self.sort_by("fs.invocations")
        unzoomed = look()
        self.browser.mouse("mouseWheel", *self.plot_point("#timeline", 0.5, 10), deltaX=0, deltaY=-100)
        self.browser.evaluate(
            "new Promise((done) => setInterval(() => location.hash.includes('zoom') && done(), 10))"
        )
        chosen = look()
        self.assertEqual(len({str(view) for view in (first, unzoomed, chosen)}), 3)
        self.browser.load("Page.reload")
        self.assertEqual(look(), chosen)
        self.browser.click("#previous-frame")
        self.assertIn("Frame 7", self.browser.text("#frame-title"))
        self.browser.back()
        self.assertEqual(look(), chosen)
        for _ in range(3):
            self.browser.back()
        self.assertEqual(look(), first)

    def test_a_click_on_a_spike_gives_that_frame_with_its_records(self):
        # So many records that the page holds only some frames', and more spikes than the report lists.
        spikes = range(100, 3600, 97)
        frames = [[draw("Usual", 1000, repeat=130), draw("Odd", MS * (n in spikes) + 1)] for n in range(3600)]
        self.open(frames, timing=lambda n: {"duration": (14 if n in spikes else 10) * MS + n})
        for spike in spikes[::6]:
            self.click_plot("#chart", (spike + 4) / 3600, 30)
            self.assertEqual(self.browser.text("#frame-title"), f"Frame {spike}: 14.0 ms")
            self.assertEqual((self.labels()[0], self.column("gpu.time")[0]), ("Odd", "1.00 ms"))
        for _ in range(20):
            self.browser.click("#next-frame")
            if not self.labels():
                break
        self.assertIn("The page has no records of this frame", self.browser.text("#frame-notes"))

    def test_long_frames_have_bars_of_their_own_height(self):
        durations = {30: 600 * MS, 60: 7000 * MS}
        self.open([GAME] * 100, timing=lambda n: {"duration": durations.get(n, 16 * MS)})

        def height(frame):
            """Near the bar's edge, beside any mark above it."""
            x = f"{GUTTER} + (it.width - {GUTTER}) * {frame / 100} + 1"
            [pixels] = self.browser.each(
                "#chart", f"[...it.getContext('2d').getImageData({x}, 0, 1, 104).data]"
            )
            return sum(alpha == 255 for alpha in pixels[3::4])

        self.assertGreater(height(30), height(10) + 10)
        self.assertGreater(height(60), height(30) + 10)

    def test_a_clicked_slice_has_its_row_in_view(self):
        self.open([CROWD] * 5)
        times = [values[0] for values, _ in CROWD]
        for position in (140, 25, 74, 45, 149):
            self.click_plot("#timeline", (sum(times[:position]) + times[position] / 2) / sum(times), 10)
            self.assertEqual(self.column("position", ".chosen"), [str(position)])
            self.assertTrue(self.is_in_view("#rows .chosen td.work"), position)

    def test_other_rows_start_at_the_top(self):
        self.open([CROWD] * 5)
        for act in (lambda: self.browser.click("#previous-frame"), lambda: self.sort_by("position")):
            self.assertEqual(self.browser.each("#rows-scroller", "(it.scrollTop = 900, it.scrollTop)"), [900])
            act()
            self.assertEqual(self.browser.each("#rows-scroller", "it.scrollTop"), [0])

    def test_filters_by_pass_and_by_a_pasted_row(self):
        capture = scene(self.directory / "a.dmc", [CROWD] * 5)
        self.browser.open(self.write_page(capture))
        for text in ("pass 2", "pass 2, 1280x720"):
            self.browser.paste("#filter", text)
            self.assertEqual(self.column("pass"), ["pass 2, 1280x720"] * 75)
        printed = self.drawmeter("report", "--top", "20", capture).stdout.splitlines()
        for number in (148, 133):
            self.browser.paste(
                "#filter",
                next(
                    line for line in printed if re.match(r" +[\d.]+%", line) and f"Thing {number}: " in line
                ),
            )
            self.assertEqual(self.labels(), [f"Thing {number}"])
        rows = self.browser.each("#sections tr.leads", "it.innerText")
        self.browser.paste("#filter", next(row for row in rows if row.endswith("\tpass 1, 1280x720")))
        self.assertEqual(self.column("pass"), ["pass 1, 1280x720"] * 75)

    def test_loads_without_a_width(self):
        page = self.page_of([[draw("Long", 3000 * MS)]] * 5)
        self.browser.open(page)
        self.browser.resize(1, 1)
        self.browser.resize(1400)
        self.assertTrue(self.browser.screenshot(captureBeyondViewport=True).startswith(b"\x89PNG"))
        outer = self.directory / "outer.html"
        outer.write_text('<iframe hidden src="page.html"></iframe>')
        self.browser.open(outer)
        hidden = self.directory / "hidden.html"
        hidden.write_text(page.read_text().replace("<body>", "<body hidden>"))
        self.browser.open(hidden)
        self.assertEqual(self.labels(), ["Long"])
        self.browser.evaluate(f"document.body.hidden = false, {SETTLE}.then(() => {SETTLE})")
        self.assertGreater(self.browser.each("#timeline", "it.width")[0], 1000)

    def test_names_and_main_counters_fit_the_window(self):
        long = draw("A long label/" * 9, 9 * MS, pipeline="a long name " * 9, shaders="vs=0123456789abcdef")
        for open_page in (lambda: self.open([[long, *GAME]] * 5), lambda: self.open_scene(inspected_scene)):
            open_page()
            for width, counters in [(500, ["fs"]), (1400, ["fs", "vs"])]:
                self.browser.resize(width)
                self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width)
                self.assertGreater(min(self.browser.each(".report td.text, td.work", "it.offsetWidth")), 120)
                self.assertLess(
                    max(self.browser.each(".report td.text", "it.getBoundingClientRect().right")), width
                )
                self.browser.box("#draws")
                for name in ["gpu.time", "work", *(f"{stage}.invocations" for stage in counters)]:
                    self.assertTrue(self.is_in_view(f'th[data-id="{name}"]'), (width, name))

    def test_works_by_keyboard_alone(self):
        self.open([GAME] * 9)

        def tab_to(selector):
            for _ in range(60):
                self.browser.press("Tab")
                if self.browser.evaluate(f"document.activeElement.matches({json.dumps(selector)})"):
                    return
            self.fail(f"{selector} is out of reach")

        tab_to("#chart")
        self.browser.press(*["ArrowRight"] * 9, "ArrowLeft")
        self.assertEqual(self.browser.text("#frame-title"), "Frame 7: 11.0 ms")
        tab_to("#timeline")
        self.browser.press("+", *["ArrowLeft"] * 4)
        tab_to('th[data-id="fs.invocations"] button')
        self.browser.press("Enter", "Enter")
        self.assertEqual(self.column("fs.invocations"), ["5,000", "7,000", "9,000", "30,000"])
        self.assertIn("zoom=0%2C4999500", self.browser.evaluate("location.hash"))
        tab_to("#rows tbody tr")
        self.browser.press("Home", "ArrowDown", "ArrowRight")
        self.assertEqual(self.column("fs.invocations", ".chosen"), ["7,000"])
        self.assertEqual(self.browser.text("#frame-title"), "Frame 7: 11.0 ms")
        tab_to("#sections tr.leads button")
        self.browser.press("Enter")
        self.assertTrue(self.browser.evaluate("document.activeElement.matches('#workspace, #frame')"))

    def lit_pixels(self):
        """Those of the target whose middle the overlay does not dim."""
        [alphas] = self.browser.each(
            "#overlay",
            f"""Array.from({{ length: {WIDTH * HEIGHT} }}, (_, at) => {{
                const cells = [at % {WIDTH}, Math.floor(at / {WIDTH})];
                const [x, y] = cells.map((cell) => ((cell + 0.5) * it.width) / {WIDTH});
                return it.getContext("2d").getImageData(x, y, 1, 1).data[3];
            }})""",
        )
        return {(at % WIDTH, at // WIDTH) for at, alpha in enumerate(alphas) if alpha < 128}

    def colour_at(self, x, y):
        return self.browser.evaluate(f"""image.decode().then(() => {{
            const context = new OffscreenCanvas({WIDTH}, {HEIGHT}).getContext("2d");
            context.drawImage(image, 0, 0);
            return `rgb(${{context.getImageData({x}, {y}, 1, 1).data.slice(0, 3).join(", ")}})`;
        }})""")

    def click_pixel(self, x, y):
        box = self.browser.box("#overlay")
        self.browser.click_at(
            box["x"] + (x + 0.5) * box["width"] / WIDTH, box["y"] + (y + 0.5) * box["height"] / HEIGHT
        )

    def test_a_chosen_draw_lights_up_with_its_state_and_counters(self):
        self.open_scene(inspected_scene)
        smoke = {(x, y) for x in range(10, 20) for y in range(5, 15)}
        flag = {(18, 13), (19, 13), (20, 13), (21, 13), (20, 14), (21, 14)}
        self.assertEqual(self.column("gpu.time"), ["6.00 ms", "3.00 ms", "2.00 ms", "1.00 ms", "500 µs"])
        self.assertEqual(self.lit_pixels(), smoke)
        self.assertEqual(self.colour_at(0, 0), "rgb(255, 0, 0)")
        self.assertEqual(self.facts("#state")["blend"], HOSTILE[1])
        self.assertEqual(self.facts("#state")["shaded"], "100 pixels, 3 times each")
        self.assertEqual(self.facts("#counters")["time per fragment"], "20.0 µs")

        self.browser.click("#rows td.work", "Flag · 864 indices")
        self.assertEqual(self.lit_pixels(), flag)
        self.assertEqual(self.facts("#state")["within"], "4x2 at 18, 13")
        self.assertEqual(self.facts("#state")["image at set 0, binding 1"], "3x64 R8_UNORM, 1 mips")
        self.browser.click("#next-frame")
        self.assertEqual((self.labels(".chosen"), self.lit_pixels()), (["Flag"], flag))
        # The lanes are the first queue's passes, labels and work, then the second's labels and work.
        self.click_plot("#timeline", 6 / 12.5, 50)
        self.assertEqual((self.labels(".chosen"), self.lit_pixels()), (["Smoke"], smoke))
        self.click_plot("#timeline", 12.25 / 12.5, 10)
        self.assertEqual(self.labels(".chosen"), ["Particles"])
        self.assertIn(
            "cs.* of this work, because its shader was declined", self.browser.text("#details-notes")
        )
        self.browser.click("#sections td.text", "Flag: ")
        self.assertEqual(self.lit_pixels(), flag)

        self.assertEqual(self.browser.texts(".thumbnail small"), ["1 draw, 1.00 ms", "3 draws, 11.0 ms"])
        self.browser.click(".thumbnail", "shadow")
        self.assertIn("its image is transient", self.browser.text("#picture-note"))
        self.assertFalse(self.browser.evaluate("'injected' in window"))

    def test_a_pixel_lists_its_draws_and_maps_have_legends(self):
        self.open_scene(inspected_scene)

        def listed():
            return [row.split(" · ")[0] for row in self.browser.each("#pixel tr.leads", "it.innerText")]

        self.click_pixel(19, 13)
        self.assertEqual(listed(), ["1\t1\t2.50 µs\tWall", "2\t3\t60.0 µs\tSmoke", "3\t1\t500 µs\tFlag"])
        self.browser.press("ArrowDown")
        self.assertEqual(listed(), ["1\t1\t2.50 µs\tWall", "2\t3\t60.0 µs\tSmoke"])
        self.browser.click("#pixel button", "Wall")
        self.assertEqual((self.labels(".chosen"), len(self.lit_pixels())), (["Wall"], WIDTH * HEIGHT))

        self.browser.click("#maps button", "Overdraw")
        colours = re.findall(r"rgb\(.*?\)", self.browser.each(".ramp", "it.style.background")[0])
        legend = dict(zip(self.browser.texts(".stops span"), colours, strict=True))
        self.assertEqual(
            [self.colour_at(*at) for at in [(0, 0), (21, 14), (19, 13)]], [legend[n] for n in "125"]
        )
        self.browser.click("#maps button", "Cost")
        # 11 ms over 800 pixels, and all three draws' shares at the flag.
        self.assertIn("13.8 µs on average, 563 µs at most", self.browser.text("#legend"))

    def test_source_has_its_work_and_the_compilers_statistics(self):
        self.open_scene(inspected_scene)
        self.assertEqual(self.browser.texts("#shaders .code"), SOURCE)
        self.assertEqual(
            self.browser.texts("#shaders th"),
            ["share", "arithmetic operations", "texture operations", "line", "source"],
        )
        # A texture operation weighs as much as 16 arithmetic ones.
        self.assertEqual(self.browser.texts("#shaders .chosen td"), ["75.0%", "2,400", "", "4", SOURCE[3]])
        self.assertEqual(self.browser.texts(".statistic"), ["registers 96", "spills 7"])
        self.assertEqual(self.browser.text("#shaders [aria-pressed=true]"), "fragment shader 22222222")
        self.browser.click("#shaders button", "vertex shader")
        self.assertEqual(self.browser.texts("#shaders .code"), ["void main() { place(); }"])
        self.assertEqual(self.browser.texts(".statistic"), ["registers 24"])

    def test_a_hot_spot_leads_to_its_line(self):
        self.open_scene(inspected_scene)
        for row, line in [("line 4", 4), ("line 5", 5)]:
            self.browser.click("#sections tr.leads button", row)
            self.assertEqual(self.browser.texts("#shaders .chosen .code"), [SOURCE[line - 1]])
        self.browser.load("Page.reload")
        self.assertEqual(self.browser.texts("#shaders .chosen .code"), [SOURCE[4]])

    def test_a_hot_spot_of_another_phase_leads_to_its_draw(self):
        capture = scene(None, [[draw("Menu", shaders="vs=01 fs=02")]] * 40 + [GAME] * 60)
        capture.hot_spot("fs=02", "glow", "", 0, 100, 0, 0)
        self.browser.open(self.write_page(capture.save(self.directory / "a.dmc")))
        self.browser.click("#sections tr.leads button", "glow")
        self.assertRegex(self.browser.text("#details-title"), "^Menu")

    def test_a_counter_that_rotates_is_given_from_other_frames(self):
        frames = [[([7, 9], {"name": "Draw", "counter_pass": n % 2})] * 2 for n in range(9)]
        self.open(frames, columns=[("a", COUNT, 0), ("b", COUNT, 1)], passes="2")
        self.assertIn(
            self.facts("#counters"),
            [{"a": "7", "b": "9 in other frames"}, {"a": "7 in other frames", "b": "9"}],
        )

    def test_opengl_has_changed_pixels(self):
        self.open_scene(lambda path: inspected_scene(path, api="OpenGL"))
        self.assertEqual(self.facts("#state")["changed"][:10], "100 pixels")
        self.browser.click("#maps button", "Overdraw")
        self.browser.click("#overlay")
        self.assertIn("Draws that changed a pixel", self.browser.text("#legend"))
        self.assertIn("1 draw changed pixel", self.browser.text("#pixel"))
        self.browser.click("#shaders button", "vertex shader")
        self.assertNotIn("--shaders", self.browser.text("#shaders"))

    def test_the_summary_leads_to_a_stutter_and_its_call(self):
        self.open_scene(phased_scene)
        self.assertLess(self.browser.box("#summary")["bottom"], self.browser.box("#frames")["top"])
        self.browser.click("#notable button", "tutter")
        self.browser.click("section:focus tr.leads button")
        self.assertEqual(self.browser.text("#frame-title, #frame-gpu"), "Frame 70: 106 ms\nGPU 10.0 ms")
        self.assertRegex(self.browser.text("#frame-notes"), "90.0 ms longer.* compil")
        self.assertEqual(self.browser.text("#row-count"), "4 rows")
        x, _ = self.plot_point("#timeline", 0.5, 0)
        tip = self.tip_at(x, self.browser.box("#timeline")["top"] + 28)
        self.assertEqual(tip, "compile: vkCreateGraphicsPipelines · vs=aa fs=bb\n90.0 ms")
        self.browser.click("#summary button")
        self.assertTrue(self.browser.evaluate("document.activeElement.matches('main section, #workspace')"))

    def test_missing_work_is_said(self):
        self.open_scene(phased_scene)
        self.click_plot("#chart", 80.5 / 120, 50)
        self.assertIn("because a second context stayed current", self.browser.text("#frame-notes"))
        self.assertTrue(self.is_in_view("#key-partial"))
        self.assertNotIn("unfinished", self.browser.text("#summary"))
        killed = scene(None, [GAME] * 5).save(self.directory / "killed.dmc", finished=False)
        self.browser.open(self.write_page(killed))
        self.assertIn("unfinished", self.browser.text("#summary"))

    def test_dragging_or_a_phase_chooses_frames(self):
        self.open_scene(phased_scene)
        self.show_all_frames()
        self.assertEqual(self.browser.text("#scope-all"), "Frames 40-119, per frame")
        heights = self.browser.each("#rows polyline", "[...it.points].map(({ y }) => y)")
        self.assertGreater(heights[0][0], heights[0][-1], "the rocks grow")
        self.assertEqual(len(set(heights[1])), 1, "the trees do not")

        x, y = self.plot_point("#chart", 90.5 / 120, 60)
        self.browser.drag(x, y, self.plot_point("#chart", 109.5 / 120, 60)[0])
        self.assertEqual(self.browser.text("#scope-all"), "Frames 90-109, per frame")
        self.assertEqual(
            (self.column("gpu.time")[0], self.column("fs.invocations")[0]), ("4.50 ms", "14,000")
        )
        self.click_plot("#chart", 10 / 120, 6)
        self.assertEqual((self.labels(), self.browser.text("#range")), (["Menu"], "Frames 0-39"))
        self.click_plot("#chart", 39.5 / 120, 60)
        self.browser.press("ArrowRight", modifiers=SHIFT)
        self.assertEqual(self.column("count"), ["0.500"] * 5)


if __name__ == "__main__":
    harness.main()
