import json

from harness import LAYER, SOURCE, Test, main

NO_EGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none"}


class ListTest(Test):
    def test_json_describes_this_machine(self):
        counters = {c["id"]: c for c in json.loads(self.drawmeter("list", "--json").stdout)}
        self.assertEqual(counters["gpu.time"]["unit"], "ns")
        self.assertEqual(counters["vs.reuse"]["type"], "float64")
        self.assertEqual(counters["fs.invocations"]["source"], "portable")
        self.assertTrue(all(c["description"] and "llvmpipe" in c["device"] for c in counters.values()))

    def test_a_glob_selects(self):
        ids = [(c["api"], c["id"]) for c in json.loads(self.drawmeter("list", "ia.*", "--json").stdout)]
        self.assertEqual(
            ids, [(a, i) for a in ["Vulkan", "OpenGL"] for i in ["ia.vertices", "ia.primitives"]]
        )
        self.assertIn('no counter matches "zz*"', self.drawmeter("list", "zz*").stderr)

    def test_a_table_needs_no_driver(self):
        defined = json.loads((SOURCE / "json/tables/portable.json").read_text())["counters"]
        lines = self.drawmeter("list", "--table", "portable", VK_ICD_FILENAMES="/none").stdout.splitlines()
        listed = [c["id"] for c in defined if "hidden" not in c.get("flags", [])]
        self.assertEqual([line.split()[0] for line in lines], listed)

    def test_errors_name_their_cause(self):
        for arguments, cause in [
            (["list", "--table", "nope"], '"nope"'),
            (["list", "--table"], "--table needs a value"),
            (["list", "--colour"], "--colour"),
            (["list", "a", "b"], "one pattern"),
            (["lits"], '"lits"'),
        ]:
            self.assertIn(cause, self.drawmeter(*arguments, status=2).stderr)


class DoctorTest(Test):
    def test_it_says_how_to_expose_the_layer(self):
        hidden = self.drawmeter("doctor", XDG_DATA_DIRS=self.directory).stdout
        self.assertIn("fix: export XDG_DATA_DIRS=", hidden)
        self.assertRegex(hidden, r"ok +pipeline statistics")
        self.assertRegex(self.drawmeter("doctor", **LAYER).stdout, r"ok +layer")

    def test_it_notices_what_turns_the_layer_off(self):
        self.assertIn("unset DRAWMETER_DISABLE", self.drawmeter("doctor", DRAWMETER_DISABLE="1").stdout)
        self.assertIn("export DRAWMETER=1", self.drawmeter("doctor", DRAWMETER="yes").stdout)

    def test_no_driver_is_an_error(self):
        result = self.drawmeter("doctor", status=2, VK_ICD_FILENAMES="/none", **NO_EGL)
        self.assertIn("no Vulkan device", result.stdout)
        self.assertIn("no OpenGL context", result.stdout)


if __name__ == "__main__":
    main()
