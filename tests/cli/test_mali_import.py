"""The four kinds of Mali file. Imported slots and equations are checked by reading a fake GPU."""

import csv
import json
import shutil
from xml.etree import ElementTree

import harness
import mali_support as mali
from mali_support import DATA, KINSTR, PANFROST, T628, burst

DATABASE = DATA / "libgpucounters"
BLOCKS = {
    "Job Manager": "jm",
    "GPU Front-end": "jm",
    "Tiler": "tiler",
    "Shader Core": "shader",
    "L2 Cache": "l2",
    "Memory System": "l2",
}
MIDGARD = {"T72x": 0x720, "T76x": 0x750, "T82x": 0x820, "T83x": 0x830, "T86x": 0x860, "T88x": 0x880}
NAMES = "gpu,block,index,name\nT62x,jm,6,GPU_ACTIVE\nT62x,tiler,63,OURS\nT60x,l2,9,OURS\n"
GATOR = """<category name="Mali-T6xx-Tiler">
  <event counter="ARM_Mali-T6xx_UTLB_HIT" title="Tiler" name="Hits " description="Près &amp; loin"/>
  <event counter="ARM_Mali-T6xx_NO_SUCH" title="Tiler" name="None" description="None"/>
  <!-- <event counter="ARM_Mali-T6xx_POINTS"/> -->
</category>
<category name="Mali-T6xx-L2AndMMU"><event counter="ARM_Mali-T6xx_UTLB_HIT"/></category>
"""
LAYOUT = """<HardwareLayout gpu="Mali-G720"><CounterBlock type="Tiler" bank="0" size="128">
  <Counter name="A" index="70" shift="2"/><Counter name="B" index="5"/><Counter name="FAR" index="128"/>
</CounterBlock></HardwareLayout>"""


def counter_file(**bodies):
    gpus = "<SupportedGPUs><GPU>Mali-G720</GPU></SupportedGPUs>"
    items = (f"<CounterInfo><MachineName>{n}</MachineName>{b}{gpus}</CounterInfo>" for n, b in bodies.items())
    return f"<CounterInfoList>{''.join(items)}</CounterInfoList>"


def evaluate_database(key, gpu, seconds):
    """Every counter of one GPU, by our ID, computed by Python from Arm's files."""
    layout = ElementTree.parse(DATABASE / f"hardwarelayout/{key}.xml")
    expected, raw = {}, {}
    for block in layout.iter("CounterBlock"):
        name = BLOCKS[block.get("type")]
        for counter in block:
            count = burst(gpu, name, int(counter.get("index"))) << int(counter.get("shift", 0))
            expected[f"mali.{name}.{counter.get('name')}"] = raw[counter.get("name")] = count
    infos = {
        info.findtext("MachineName"): info
        for path in DATABASE.glob("counterinfo/*.xml")
        for info in ElementTree.parse(path).getroot()
        if key in [supported.text for supported in info.iter("GPU")]
    }

    class Names(dict):
        def __missing__(self, name):
            equation = infos[name].findtext("Equation")
            if equation:
                return float(eval(" ".join(equation.split()), {}, self))
            return next(raw[part.text] for part in infos[name] if part.text in raw and "Source" in part.tag)

    names = Names(
        min=min,
        max=max,
        MALI_CONFIG_SHADER_CORE_COUNT=gpu["cores"].bit_count(),
        MALI_CONFIG_L2_CACHE_COUNT=gpu["slices"],
        MALI_CONFIG_EXT_BUS_BYTE_SIZE=16,
        MALI_CONFIG_TIME_SPAN=seconds,
    )
    return expected | {f"mali.derived.{n}": names[n] for n, i in infos.items() if i.findtext("Equation")}


class VendorFiles(mali.Test):
    def setUp(self):
        super().setUp()
        self.need_data()

    def test_gator_as_published_and_with_a_root(self):
        with (DATA / "hwcpipe-1/t6xx-name-map.csv").open() as file:
            live = {
                f"mali.{r['block']}.{r['gator_name']}": r for r in csv.DictReader(file) if r["live"] == "1"
            }
        built_in = self.table("mali-t6xx")
        self.assertEqual({name for name in built_in if name.split(".")[1] in mali.BLOCKS}, set(live))
        for name in ("events-Mali-T6xx_hw.xml", "events-Mali-T6xx_hw.rooted.xml"):
            shutil.rmtree(self.home["XDG_DATA_HOME"], ignore_errors=True)
            self.assertEqual(self.load(DATA / "gator" / name).stderr, "")
            imported = self.table("mali-t6xx-gator")
            self.assertEqual({name for name in imported if name.startswith("mali.")}, set(live))
        texts = [
            event.get("description").strip()
            for event in ElementTree.parse(DATA / "gator" / name).iter("event")
        ]
        self.assertEqual({imported[name]["description"] for name in live}, set(texts))
        self.assertFalse({counter["description"] for counter in built_in.values()} & set(texts))

        expected = {name: burst(T628, row["block"], int(row["index"])) for name, row in live.items()}
        self.assert_values(self.measure(T628 | PANFROST, expected), expected)

    def test_gator_with_the_names_of_later_releases(self):
        with (DATA / "hwcpipe-1/t6xx-name-map.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["live"] == "1"]
        titles = {block: title for title, block in BLOCKS.items()}
        line = '<category name="{}"><event counter="ARM_Mali-T62x_{}"/></category>'
        text = "".join(line.format(titles[row["block"]], row["t62x_name"]) for row in rows)
        (self.directory / "t62x.xml").write_text(text)
        self.assertEqual(self.load("t62x.xml").stderr, "")
        expected = {
            f"mali.{r['block']}.{r['t62x_name']}": burst(T628, r["block"], int(r["index"])) for r in rows
        }
        self.assert_values(self.measure(T628 | PANFROST, expected), expected)

    def test_every_mesa_file(self):
        products = dict(MIDGARD)
        products |= {"G71": 0x6000, "G72": 0x6221, "G51": 0x7090, "G76": 0x7211, "G52": 0x7402, "G31": 0x7093}
        products |= {"G77": 0x9000, "G57": 0x9093, "G78": 0x9202, "G68": 0x9204}
        files = sorted(DATA.glob("mesa/*.xml"))
        self.assertEqual({path.stem for path in files}, set(products))
        self.assertEqual(self.load(*files).stderr, "")
        for path in files:
            gpu = {"gpu_id": products[path.stem] << 16, "cores": 0xB, "slices": 2, **PANFROST}
            gpu["v4"] = int(path.stem == "T72x")
            expected = {}
            for category in ElementTree.parse(path).getroot():
                block = BLOCKS[category.get("name")]
                for event in category:
                    symbol, count = event.get("counter"), burst(gpu, block, int(event.get("offset")))
                    expected[f"mali.{block}.{symbol}"] = count
                    if event.get("multiplier"):
                        scaled = f"mali.derived.{symbol}_{event.get('units').upper()}"
                        expected[scaled] = count * int(event.get("multiplier"))
            with self.subTest(path.name):
                family = ["gpu.cycles", "shader.busy", "memory.bytes_read", "memory.bytes_written"]
                values = self.measure(gpu, [*expected, *family])
                self.assert_values(values, expected)
                self.assertTrue(all(values[name] > 0 for name in family))

    def test_every_row_of_hwcpipe(self):
        path = DATA / "hwcpipe-1/midgard-counters.csv"
        with path.open() as file:
            rows = list(csv.DictReader(file))
        products = {"T60x": 0x6956, "T62x": 0x620, **MIDGARD}
        self.assertEqual({row["gpu"] for row in rows}, set(products))
        warnings = self.load(path).stderr
        self.assertEqual(warnings.count("in the block's header"), sum(int(row["index"]) < 4 for row in rows))
        self.assertEqual(warnings.count("so this one is L2_EXT_R_BUF_FULL_60"), 5)
        for row in rows:
            if (row["index"], row["name"]) == ("60", "L2_EXT_R_BUF_FULL"):
                row["name"] += "_60"
        for name, product in products.items():
            gpu = {"gpu_id": product << 16, "cores": 0xB, "slices": 2, **PANFROST}
            gpu["v4"] = int(name in ("T60x", "T62x", "T72x"))
            own = [row for row in rows if row["gpu"] == name and int(row["index"]) >= 4]
            expected = {
                f"mali.{r['block']}.{r['name']}": burst(gpu, r["block"], int(r["index"])) for r in own
            }
            with self.subTest(name):
                self.assertEqual(len(expected), len(own))
                self.assert_values(self.measure(gpu, expected), expected)

    def test_every_counter_and_equation_of_libgpucounters(self):
        self.assertEqual(self.load(*DATABASE.rglob("*.xml")).stderr, "")
        products = ElementTree.parse(DATABASE / "Mali-ProductInfo.xml").getroot()
        ids = {product.findtext("DatabaseKey"): int(product.findtext("Id"), 16) for product in products}
        self.assertEqual(len(ids), 13)
        for key, product in ids.items():
            wide = product >> 12 << 56 | (product & 0xF) << 32 | 0xF0000000
            gpu = {"gpu_id": wide if product >= 0xE000 else product << 16, "cores": 0x50005, "slices": 4}
            gpu |= KINSTR | {"words": 128 if product >= 0xB000 else 64}
            with self.subTest(key):
                expected = evaluate_database(key, gpu, seconds=1)
                rate = "mali.derived.MaliExtBusRdBPS"
                self.assertEqual({n for n in self.listed(gpu) if n.startswith("mali.")}, set(expected))
                values = self.measure(
                    gpu, ["gpu.time", rate, *(n for n in expected if not n.endswith("BPS"))]
                )
                self.assertAlmostEqual(values[rate] * values["gpu.time"] / 1e9 / expected[rate], 1, places=3)
                for name, value in expected.items():
                    # The fake's counts are not consistent with each other, and a count cannot be negative.
                    if not name.endswith("BPS") and not (value < 0 and values[name] == 0):
                        self.assert_values(values, {name: value})

    def test_any_one_file_of_libgpucounters_brings_the_rest(self):
        self.load(DATABASE / "hardwarelayout/Mali G1.xml")
        self.assertIn("mali.derived.MaliCoreUtil", self.table("mali-g1"))
        self.drawmeter("list", "--table", "mali-g71", status=2, **self.home)
        for path in (
            DATABASE / "Mali-ProductInfo.xml",
            DATABASE / "counterinfo/Mali-CounterInfo-03a-Tiler.xml",
        ):
            shutil.rmtree(self.home["XDG_DATA_HOME"])
            self.assertEqual(self.load(path).stderr, "")
            self.assertIn("mali.derived.MaliCoreUtil", self.table("mali-g71"))

    def test_arm_s_slots_come_before_mesa_s(self):
        self.load(DATA / "mesa/G31.xml", DATABASE / "hardwarelayout/Mali-G31.xml")
        gpu = {"gpu_id": 0x70930000, "cores": 1, "slices": 1, **PANFROST}
        expected = {n: v for n, v in evaluate_database("Mali-G31", gpu, 1).items() if ".shader.BEATS" in n}
        self.assertGreater(len(expected), 3)
        self.assert_values(self.measure(gpu, expected), expected)


class OwnFiles(mali.Test):
    def write(self, name, text, encoding="utf-8"):
        (self.directory / name).write_bytes(text.encode(encoding))
        return name

    def test_gator_names_without_a_slot_warn(self):
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            warnings = self.load(self.write("events.xml", GATOR, encoding)).stderr
            self.assertIn('events.xml:3: skipping "NO_SUCH": it has no known slot', warnings)
            table = self.table("mali-t6xx-gator")
            self.assertEqual(table["mali.tiler.UTLB_HIT"]["description"], "Près & loin")
            self.assertNotIn("mali.tiler.POINTS", table)
        expected = {
            "mali.tiler.UTLB_HIT": burst(T628, "tiler", 63),
            "mali.l2.UTLB_HIT": burst(T628, "l2", 16),
        }
        self.assert_values(self.measure(T628 | PANFROST, expected), expected)

    def test_gator_takes_slots_from_an_imported_table(self):
        self.write(
            "g.xml", '<category name="Tiler"><event counter="ARM_Mali-G720_A" name="Ours"/></category>'
        )
        self.assertIn("first import its file", self.load("g.xml", status=2).stderr)
        self.assertIn("no descriptions or equations", self.load(self.write("layout.xml", LAYOUT)).stderr)
        self.load("g.xml")
        self.assertEqual(self.table("mali-g720-gator")["mali.tiler.A"]["name"], "Ours")

    def test_a_list_of_names_as_spreadsheets_save_it(self):
        rows = [line.split(",") for line in NAMES.splitlines()]
        forms = [
            NAMES,
            NAMES.replace(",63,", ",63.0,") + "T62x,jm,6,GPU_ACTIVE",
            "\ufeff" + NAMES.replace(",", ";").replace("\n", "\r\n"),
            "Midgard\n\n" + NAMES.replace(",", "\t").upper() + "\t\t\t\n",
            "\r".join('"a ""b"",\nc", ' + ", ".join(f'"{cell}"' for cell in reversed(row)) for row in rows),
        ]
        expected = {"mali.jm.GPU_ACTIVE": burst(T628, "jm", 6), "mali.tiler.OURS": burst(T628, "tiler", 63)}
        for text in forms:
            with self.subTest(text):
                shutil.rmtree(self.home["XDG_DATA_HOME"], ignore_errors=True)
                self.assertEqual(self.load(self.write("names.csv", text)).stderr, "")
                self.assertIn("mali.l2.OURS", self.table("mali-t60x-names"))
                self.assertNotIn("mali.l2.OURS", self.table("mali-t62x-names"))
                self.assert_values(self.measure(T628 | PANFROST, expected), expected)

    def test_a_list_of_names_skips_bad_rows(self):
        rows = "T999,jm,4,A\nT62x,bus,4,B\nT62x,jm,3,C\nT62x,jm,4.5,D\nT62x,jm,4,E F\n"
        warnings = self.load(self.write("names.csv", NAMES + rows)).stderr
        for line, name in enumerate(("A", "B", "C", "D", "E F"), 5):
            self.assertIn(f'names.csv:{line}: skipping "{name}"', warnings)
        kept = {name for name in self.table("mali-t62x-names") if name.startswith("mali.")}
        self.assertEqual(kept, {"mali.jm.GPU_ACTIVE", "mali.tiler.OURS"})

    def test_a_list_of_names_hides_no_unit_or_description(self):
        def listed(gpu, name):
            text = self.drawmeter("list", "--json", name, **self.machine(gpu | PANFROST)).stdout
            return [(counter["unit"], counter["description"]) for counter in json.loads(text)]

        before = listed(T628, "mali.jm.GPU_ACTIVE")
        event = '<event offset="9" counter="OURS" description="From Mesa." units="cycles"/>'
        self.load(
            self.write("a.xml", f'<metrics id="T760"><category name="Tiler">{event}</category></metrics>')
        )
        self.load(self.write("names.csv", NAMES + "T76x,tiler,9,OURS"))
        self.assertEqual(listed(T628, "mali.jm.GPU_ACTIVE"), before)
        self.assertEqual(before[0][0], "cycles")
        t760 = {"gpu_id": 0x750 << 16, "cores": 1, "slices": 1}
        self.assertEqual(listed(t760, "mali.tiler.OURS"), [("cycles", "From Mesa.")])

    def test_a_bad_equation_costs_only_itself_and_its_dependants(self):
        equations = {
            "Good": "max(-One, (Two - One) / 8, -9999999.5)",
            "Negative": "Two - One",
            "Unbalanced": "(One + 1",
            "Dependant": "Unbalanced * 2",
            "Circular": "Circular + 1",
            "Unknown": "Nothing + 1",
            "Foreign": "One % 2",
        }
        bodies = {name: f"<Equation>{text}</Equation>" for name, text in equations.items()}
        bodies["One"] = "<SourceName>OLD</SourceName><SourceAlias>A</SourceAlias>"
        bodies["Two"] = f"<SourceName>B</SourceName><ShortDescription>{'é' * 200}</ShortDescription>"
        bodies["Slotless"] = "<SourceName>C</SourceName>"
        files = self.write("layout.xml", LAYOUT), self.write("info.xml", counter_file(**bodies))
        warnings = self.load(*files).stderr
        for name in ("Unbalanced", "Dependant", "Circular", "Unknown", "Foreign", "Slotless", "FAR"):
            self.assertIn(f'skipping "{name}"', warnings)
        self.assertEqual(self.table("mali-g720")["mali.tiler.B"]["description"], "é" * 127)
        gpu = {"gpu_id": 0xC8700000, "cores": 1, "words": 128, **KINSTR}
        values = self.measure(gpu, ["mali.*"])
        derived = {name: value for name, value in values.items() if "derived" in name}
        difference = burst(gpu, "tiler", 5) - 4 * burst(gpu, "tiler", 70)
        self.assertEqual(derived, {"mali.derived.Good": difference / 8, "mali.derived.Negative": 0})

    def test_refusals(self):
        interconnect = (
            '<counter_set name="CCI_400_cnt"/><category name="CCI-400"><event event="0x1"/></category>'
        )
        cases = [
            (interconnect, 'a gator file for "CCI-400", not for a Mali GPU'),
            (GATOR[:-30], "truncated"),
            (GATOR.replace("</category>", "</wrong>", 1), "bad.xml:5:3: bad XML: mismatched tag"),
            (GATOR.replace("T6xx_", "400_"), "Mali-400 is not a GPU whose hardware counters are known"),
            (GATOR.replace("UTLB_HIT", "OTHER"), "no counter of Mali-T6xx has a known slot"),
            ('<metrics id="TXYx"><category/></metrics>', '"TXYx" is not a Mali GPU'),
            (LAYOUT.replace("G720", "G999"), "also name Mali-ProductInfo.xml"),
            (NAMES.replace("T6", "T5"), "no row has a known GPU and slot"),
            (NAMES.replace("ACTIVE", "ACTIVE\0"), "bad.xml:2: it has a NUL byte"),
            (NAMES.replace("gpu", "chip"), "a Mali CSV with the columns gpu, block, index and name"),
            (counter_file(A=""), "also name the GPU's file from hardwarelayout/"),
        ]
        for text, reason in cases:
            with self.subTest(reason):
                self.assertIn(reason, self.load(self.write("bad.xml", text), status=2).stderr)
                self.assertFalse(list(self.directory.rglob("*.dmtable")))


if __name__ == "__main__":
    harness.main()
