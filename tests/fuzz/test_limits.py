"""Input past a limit of size or nesting is refused with that limit, under a cap on memory and CPU time."""

import json
import os
import re
import resource
import struct
import subprocess

import harness
import i915_recordings as i915
from capture_files import COLUMNS, COUNT, STRINGS, Capture, xxh3

MIB = 1 << 20
MEMORY = 256 * MIB
SECONDS = 5
SANITIZED = bool(os.environ["DM_TEST_SANITIZED"])
STORED_TABLE = harness.SOURCE / "tests/oa_tables/format-1/drawmeter/tables/oa.sample.dmtable"


def cap():
    """A sanitizer reserves terabytes of addresses, and is several times slower."""
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS * (6 if SANITIZED else 1),) * 2)
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_STACK, (MIB, MIB))


class Capped(harness.Test):
    def write(self, name, content, size=None):
        """A larger size leaves a hole, which takes no room on the disk."""
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if size:
            os.truncate(path, size)
        return path

    def expect(self, text, *command, status=2, **environment):
        result = subprocess.run(
            command,
            env={**os.environ, "XDG_DATA_HOME": str(self.directory), **environment},
            cwd=self.directory,
            preexec_fn=cap,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, output[-2000:])
        self.assertTrue(text in output, f"no {text!r} in {output[-2000:]}")
        return output

    def expect_import(self, text, content, *options, status=2):
        return self.expect(
            text, harness.DRAWMETER, "import", *options, self.write("file", content), status=status
        )


class Tables(Capped):
    def compile(self, text, content, size=None, status=2):
        compiler = harness.BUILD / "metrics/drawmeter_embed_tables"
        self.expect(text, compiler, "out.c", "image", self.write("table.json", content, size), status=status)

    def table(self, *equations, **fields):
        texts = {"name": "n", "category": "c", "description": "d", "unit": "count"}
        counters = [{"id": f"c{n}", **texts, "equation": text} for n, text in enumerate(equations)]
        return json.dumps({"table": "t", "source": "s", "inputs": {"a": 1}, "counters": counters, **fields})

    def sets(self, count, members):
        keys = [f"c{n}" for n in range(members)]
        return [{"symbol": f"s{n}", "name": "n", "counters": keys} for n in range(count)]

    def test_a_definition(self):
        self.compile("larger than the limit of 32 MiB", "{", size=64 << 30)
        self.compile("nests more than 2048 deep", "[" * MIB)
        self.compile("at most 65536 inputs", self.table("1", inputs={"a": 1 << 40}))
        self.compile("more than 4096 sets", self.table("1", sets=self.sets(4097, 1)))
        self.compile("", self.table("1", sets=self.sets(4096, 1)), status=0)
        self.compile(
            "image would be larger than the limit of 32 MiB",
            self.table(*"1" * 350, sets=self.sets(4096, 350)),
        )

    def test_an_equation(self):
        for opening in ("(", "!", "min(", "1 ? 1 : "):
            self.compile("nested more than 200 deep", self.table(opening * MIB))
        self.compile("", self.table("(" * 199 + "1" + ")" * 199), status=0)
        self.compile("more than 504 operations deep", self.table("@a" + "+1" * 8 * MIB))
        self.compile("more than 504 operations deep", self.table("min(@a" + ",1" * 8 * MIB + ")"))
        self.compile("", self.table("@a" + "+1" * 504), status=0)

    def test_a_chain_of_references(self):
        self.compile("nested more than 200 deep", self.table(*(f"c{n + 1}" for n in range(20_000)), "1"))
        # Written out, the last would have 2 ** 20000 operands.
        self.compile(
            "more than 504 operations deep", self.table("@a", *(f"c{n} + c{n}" for n in range(20_000)))
        )

    def list_image(self, text, content, size=None):
        self.write("drawmeter/tables/oa.sample.dmtable", content, size)
        self.expect(text, harness.DRAWMETER, "list", "--table", "sample")

    def changed(self, *changes):
        image = bytearray(STORED_TABLE.read_bytes())
        for place, layout, value in changes:
            struct.pack_into(layout, image, place, value)
        struct.pack_into("<Q", image, 16, xxh3(bytes(image[24:]), len(image) - 24, 0))
        return image

    def test_an_image(self):
        image = STORED_TABLE.read_bytes()
        inputs, nodes, sets = 36, 48 + 4 * 8, 48 + 9 * 8  # Offsets in struct dm_table.
        [first_node], [first_set] = (struct.unpack_from("<I", image, place) for place in (nodes, sets))
        self.list_image("larger than the limit of 32 MiB", image, size=64 << 30)
        self.list_image("4096 sets or 65536 inputs", self.changed((inputs, "<I", 2**32 - 1)))
        self.list_image("4096 sets or 65536 inputs", self.changed((sets + 4, "<I", 4097)))
        self.list_image("nodes lie outside", self.changed((nodes + 4, "<I", 2**32 - 1)))
        self.list_image("entry 0 of its nodes", self.changed((first_node + 2, "<H", 513)))
        self.list_image("entry 1 of its sets", self.changed((first_set + 36 + 12, "<I", 0)))

    def test_an_earlier_import(self):
        self.write("drawmeter/tables/oa.c.json", "{", size=64 << 30)
        self.expect_import("larger than the limit of 32 MiB", intel("1"))


def intel(*equations, sets=1):
    counters = "".join(
        f"<counter symbol_name='c{n}' data_type='uint64' equation='{text}'/>"
        for n, text in enumerate(equations)
    )
    body = "".join(f"<set chipset='C' symbol_name='s{n}'>{counters}</set>" for n in range(sets))
    return f"<metrics>{body}</metrics>"


LAYOUT = """<HardwareLayout gpu="Mali-G720"><CounterBlock type="Tiler"><Counter name="A" index="4"/>
</CounterBlock></HardwareLayout>"""


def arm(*equations):
    gpus = "<SupportedGPUs><GPU>Mali-G720</GPU></SupportedGPUs>"
    bodies = {"A": "<SourceName>A</SourceName>"}
    bodies |= {f"c{n}": f"<Equation>{text}</Equation>" for n, text in enumerate(equations)}
    items = (f"<CounterInfo><MachineName>{n}</MachineName>{b}{gpus}</CounterInfo>" for n, b in bodies.items())
    return f"{LAYOUT}<CounterInfoList>{''.join(items)}</CounterInfoList>"


def perf(*formulas):
    metrics = [{"MetricName": f"c{n}", "MetricExpr": text} for n, text in enumerate(formulas)]
    return json.dumps([{"EventName": "A", "EventCode": "1", "Unit": "box"}, *metrics])


class VendorFiles(Capped):
    ROOTS = ("<metrics merge_md5=''>", "<metrics id='T720'>", "<category/><category>", "<HardwareLayout>")

    def test_size(self):
        for start in (*self.ROOTS, perf(), "gpu,block,index,name\n", "Family-model,Version,Filename\n"):
            self.expect(
                "larger than the limit of 32 MiB",
                harness.DRAWMETER,
                "import",
                self.write("a", start, 64 << 30),
            )
        self.expect("larger than the limit of 32 MiB", harness.DRAWMETER, "import", "/dev/zero")

    def test_files_that_are_found_nearby(self):
        self.write("counterinfo/huge.xml", "<CounterInfoList>", size=64 << 30)
        layout = self.write("hardwarelayout/layout.xml", LAYOUT)
        self.expect("huge.xml is larger than the limit", harness.DRAWMETER, "import", layout)

        events = self.write("arch/cpu/events.json", perf()[:-1] + ', {"ArchStdEvent": "B"}]')
        self.write("arch/mapfile.csv", "", size=64 << 30)
        self.write("arch/common.json", "[", size=64 << 30)
        os.mkfifo(self.directory / "arch/pipe.json")
        os.mkfifo(self.directory / "mapfile.csv")
        self.expect("mapfile.csv is larger than the limit", harness.DRAWMETER, "import", events, status=0)

    def test_entities_and_default_attributes(self):
        laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
        for declarations, use in (
            (f'<!ENTITY e0 "ha">{laughs}', "<a b='&e12;'>&e12;</a>"),
            (f'<!ENTITY e0 "{"x" * MIB}">', "&e0;" * MIB),
            (f'<!ATTLIST a b CDATA "{"x" * MIB}">', "<a/>" * MIB),
            ('<!ENTITY e0 SYSTEM "other">', "&e0;"),
        ):
            for root in self.ROOTS:
                self.expect_import(
                    "its DOCTYPE has declarations", f"<!DOCTYPE a [{declarations}]>{root}{use}"
                )
        self.expect_import("1 counter", '<!DOCTYPE metrics SYSTEM "absent.dtd">' + intel("1"), status=0)

    def test_nesting(self):
        for root in self.ROOTS:
            self.expect_import("nest more than 32 deep", root + "<a>" * 8 * MIB)
        self.expect_import("nests more than 2048 deep", '[{"EventName": ' + "[" * 8 * MIB)

    def test_number_of_entries(self):
        self.expect_import("more than 1048576 elements", self.ROOTS[0] + "<a/>" * 7 * MIB)
        self.expect_import("more than 65536 events and metrics", perf(*"1" * 65536))
        heading = "gpu,block,index,name\n"
        self.expect_import("more than 65536 lines", heading + "T62x,jm,4,A\n" * 2 * MIB)
        rows = [f"T62x,jm,4,c{n}\n" for n in range(4097)]
        self.expect_import("more than 4096 counters", heading + "".join(rows))
        self.expect_import("4097 counters", heading + "".join(rows[1:]), status=0)  # With gpu.frequency.
        events = "".join(f"<event offset='4' counter='c{n}'/>" for n in range(200_000))
        mesa = f"<metrics id='T720'><category name='Tiler'>{events}</category></metrics>"
        self.expect_import("more than 4096 counters", mesa)

    def test_intel(self):
        self.expect_import("more than 4096 sets", intel("1", sets=100_000))
        self.expect_import("longer than 8192 bytes", intel("1" + " 1 UADD" * MIB))
        self.expect_import("more than 64 operands", intel("1 " * 65))
        self.expect_import("more than 504 operations deep", intel(*["1" + " 1 UADD" * 1100] * 200))
        self.expect_import("nested more than 200 deep", intel(*(f"$c{n + 1}" for n in range(5000)), "1"))
        self.expect_import(
            "more than 504 operations deep", intel("1", *(f"$c{n} $c{n} UADD" for n in range(5000)))
        )

    def skipped(self, text, content, *options):
        """The names of those that were skipped for this reason."""
        output = self.expect_import(text, content, *options, status=0)
        return {
            name
            for line in output.splitlines()
            if text in line
            for name in re.findall(r'(?:"|metric )(c\d+)', line)[:1]
        }

    def test_arm(self):
        self.assertEqual(self.skipped("longer than 4096 bytes", arm("A" + "+A" * MIB, "A")), {"c0"})
        self.assertEqual(len(self.skipped("too deep", arm(*["A" + "+A" * 2000] * 20, "A"))), 20)
        for brackets, names in ((197, {"c1"}), (198, {"c0", "c1"})):
            equations = ("(" * n + "A" + ")" * n for n in (brackets, 2000))
            self.assertEqual(self.skipped("too deep", arm(*equations)), names)
        self.assertIn("c64", self.skipped("more than 64 deep", arm(*(f"c{n + 1}" for n in range(2000)), "A")))
        self.assertEqual(
            len(self.skipped("504 operations deep", arm("A", *(f"c{n} + c{n}" for n in range(2000))))), 1
        )
        products = (
            f"<ProductInfo><DatabaseKey>Mali-G720</DatabaseKey>{'<Id>0xc000</Id>' * 100_000}</ProductInfo>"
        )
        self.expect_import("more than 1000 bytes", f"{LAYOUT}<ProductInfoList>{products}</ProductInfoList>")

    def test_perf(self):
        cpu = ("--cpu", "Maker-1")
        self.assertEqual(self.skipped("more than 40 deep", perf("(" * MIB, "A"), *cpu), {"c0"})
        self.assertEqual(
            len(self.skipped("more than 2000 operands", perf(*["1" + "+1" * 2000] * 20), *cpu)), 20
        )
        self.assertEqual(self.skipped("too deep", perf("A" + "+A" * 1000, "A"), *cpu), {"c0"})
        self.assertEqual(self.skipped("too deep", perf("1+2*-(" * 39 + "A" + ")" * 39, "A"), *cpu), {"c0"})
        self.assertIn(
            "c0",
            self.skipped("more than 32 deep", perf(*(f"c{n + 1} + c{n + 1}" for n in range(500)), "A"), *cpu),
        )
        self.assertIn(
            "c200", self.skipped("skipping", perf("A", *(f"c{n} + c{n}" for n in range(500))), *cpu)
        )

    def test_cpu_patterns(self):
        for pattern in (
            "a{9999}{9999}{9999}",
            "(" * 8 + "a" + "{200})" * 8,
            "a" + "+" * 60,
            "a{0,30000}",
            "(^|$)" * 300,
            "(" * 900 + ")" * 900,
            r"(a*)\1",
        ):
            self.expect_import("not a plain one", perf(), "--cpu", pattern)
        for pattern in (
            r"^M.2[78].*[13]\.[1-5].[[:xdigit:]]+$|^N$",
            "0x0[bc][[:xdigit:]]{4}",
            "M-(1|[]+*][2-3])(-.)?",
            ".{0,200}",
            ".*" * 1000,
        ):
            self.expect_import("1 counter", perf(), "--cpu", pattern, status=0)
        self.write("mapfile.csv", "Maker-1,v1,cpu,core\n" * MIB)
        self.expect(
            "longer than 2000 bytes", harness.DRAWMETER, "import", self.write("cpu/events.json", perf())
        )

    def test_a_cell_without_end(self):
        self.expect_import(
            "no row has a known GPU and slot", 'gpu,block,index,name\nT60x,jm,4,"' + "A" * 16 * MIB
        )
        self.expect_import("no row has a known GPU and slot", "gpu,block,index,name\n" + "," * 16 * MIB)


class Measurements(Capped):
    def read(self, text, capture, size=None):
        path = self.write("a.dmc", bytes(capture.bytes), size)
        for command in (["export", "--format", "csv"], ["report"], ["top"], ["diff", path]):
            self.expect(text, harness.DRAWMETER, *command, path)

    def test_a_capture(self):
        def started():
            capture = Capture()
            del capture.bytes[16:]
            return capture

        capture = started()
        capture.bytes += struct.pack("<IIQ", STRINGS, 2**32 - 8, 1)
        self.read("a block is larger than the limit of 4 MiB", capture, size=64 << 30)
        capture = started()
        capture.block(STRINGS, b"a" * 4096 + b"\0")
        self.read("longer than the limit of 4095 bytes", capture)
        capture = started()
        capture.block(COLUMNS, bytes(4 * MIB))
        self.read("more than 16384 counters", capture)

    def test_a_capture_at_its_limits(self):
        capture = Capture(*((f"c{n}", COUNT) for n in range(16384)))
        capture.record(*range(16384), label="a" * 4095)
        path = capture.save(self.directory / "a.dmc")
        self.expect("16382,16383\n", harness.DRAWMETER, "export", "--format", "csv", path, status=0)
        self.expect("c16383", harness.DRAWMETER, "report", path, status=0)

    def decode(self, text, content, size=None):
        self.expect(text, harness.DRAWMETER, "decode", self.write("recording", content, size))

    def test_raw_samples(self):
        stored = (harness.SOURCE / "tests/pmu/version-1.dmsamples").read_bytes()
        for start in (stored[:12], stored):
            self.decode(
                "larger than the limit of 16 MiB", start + struct.pack("<II", 2**32 - 1, 0), size=64 << 30
            )
        # No texts, IDs or status, and then a list of 2 ** 32 - 1 inputs.
        chunk = bytes(5) + b"\xff\xff\xff\xff\x0f"
        head = struct.pack("<II", len(chunk), xxh3(chunk, len(chunk), 0) % 2**32)
        self.decode("description of its counters is damaged", stored[:12] + head + chunk)

    def test_an_i915_recording(self):
        topology = struct.pack("<8H", 0, *[65535] * 7)
        self.decode("bitmaps do not fit", i915.header()[: 16 + 344] + i915.record(65538, topology))
        self.decode("a record cannot have 0 bytes", i915.header(), size=64 << 30)


class Layer(Capped):
    def test_a_settings_file(self):
        self.need(os.path.exists(os.environ["VK_ICD_FILENAMES"]), "lavapipe is not installed")
        for text, content, size in (
            ("larger than the limit of 1 MiB", "", 64 << 30),
            (
                "more than 32 frame ranges",
                "drawmeter_perf.capture = a.dmc\ndrawmeter_perf.frames = 1" + ",1" * 500_000,
                MIB,
            ),
        ):
            path = str(self.write("settings", content, size))
            self.expect(
                text,
                harness.SAMPLE,
                status=0,
                **harness.LAYER,
                VK_LAYER_SETTINGS_PATH=path,
                LP_NUM_THREADS="1",
            )

    def rewrite(self, text, *instructions, bound=1 << 20):
        words = [0x07230203, 0x10300, 0, bound, 0]
        start = [(17, 1), (14, 0, 1), (15, 5, 4, *struct.unpack("<2I", b"main\0\0\0\0"))]
        for opcode, *operands in (*start, *instructions):
            words += [(len(operands) + 1) << 16 | opcode, *operands]
        module = self.write("module", struct.pack(f"<{len(words)}I", *words))
        self.expect(text, harness.BUILD / "tests/spirv/spirv_rewrite", module, status=0)

    def test_a_module(self):
        types = [(19, 1), (33, 2, 1), (21, 3, 32, 0)]  # void, a function's type, uint

        def function(number, *body):
            return [(54, 1, number, 0, 2), (248, number + 1), *body, (253,), (56,)]

        def calls(depth):
            callers = (function(4 + 3 * n, (57, 1, 6 + 3 * n, 7 + 3 * n)) for n in range(depth))
            return [*types, *(each for caller in callers for each in caller), *function(4 + 3 * depth)]

        self.rewrite("limit of 4194303", *types, *function(4), bound=2**32 - 1)
        self.rewrite("nest more than 256 deep", *calls(50_000))
        self.rewrite("1 of 1 instrumented", *calls(256))
        # Push constants in structures that each hold the last one twice, 50,000 deep.
        last = 50_010
        structures = [(30, 10, 3), *((30, n + 1, n, n) for n in range(10, last))]
        block = [(32, 6, 9, last), (59, 6, 7, 9)]
        self.rewrite("of 1 instrumented", *types, *structures, *block, *function(4, (61, last, 8, 7)))


if __name__ == "__main__":
    harness.main()
