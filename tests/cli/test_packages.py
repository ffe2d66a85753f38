"""What scripts/package builds in a clone, used once the clone is gone. Nothing is installed on the system."""

import csv
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, SOURCE, Test, main

I386 = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "drawmeter/i386"
LINKER_32 = I386 / "lib/ld-linux.so.2"
STACK_32 = {
    "LD_LIBRARY_PATH": f"{I386}/lib/i386-linux-gnu:{I386}/usr/lib/i386-linux-gnu",
    "VK_ICD_FILENAMES": f"{os.environ['VK_ICD_FILENAMES']}:{I386}/lavapipe.json",
}
LLVMPIPE_32 = {**STACK_32, "LIBGL_DRIVERS_PATH": I386 / "usr/lib/i386-linux-gnu/dri"}
CUBE, CUBE_32 = ["vkcube"], [LINKER_32, I386 / "usr/bin/vkcube"]
ENTRY_POINTS = {
    "libVkLayer_DRAWMETER_perf.so": "vkNegotiateLoaderLayerInterfaceVersion",
    "libdrawmeter_gl.so": r"__gmon_start__|drawmeter_gl_inspect",
}


class PackageTest(Test):
    products = None

    def setUp(self):
        super().setUp()
        self.need_plain_build()
        self.need_programs("git", "dpkg-shlibdeps", "file", "vkcube", "xvfb-run")
        if not PackageTest.products:
            products = tempfile.TemporaryDirectory()
            unittest.addModuleCleanup(products.cleanup)
            PackageTest.products = Path(products.name)
            self.build_in_a_clone()
        self.root = self.directory / "root"

    def path_with(self, stand_in, *programs):
        folder = Path(tempfile.mkdtemp(dir=self.directory))
        for program in programs:
            (folder / program).symlink_to(shutil.which(stand_in))
        return f"{folder}:{os.environ['PATH']}"

    def build_in_a_clone(self):
        """Leaves packages/, and prefix/ as cmake --install fills it, with its list of files in installed."""
        git = ["git", "--git-dir=origin.git", f"--work-tree={SOURCE}"]
        git += ["-c", "user.name=test", "-c", "user.email="]
        for command in [["init"], ["add", "--all"], ["commit", "--message=Working tree"]]:
            self.run_program(*git, *command, GIT_CONFIG_GLOBAL="/dev/null")
        self.run_program("git", "clone", f"file://{self.directory}/origin.git", "clone")

        # Whatever the script would install or download must be there already.
        path, flags = self.path_with("false", "apt-get", "sudo"), "-Werror" if os.environ.get("CI") else ""
        self.run_program("clone/scripts/package", "build", PATH=path, CFLAGS=flags, timeout=550)

        shutil.move(self.directory / "build/packages", self.products)
        with (self.products / "installed").open("w") as installed:
            for build in (self.directory / "build").iterdir():
                self.run_program("cmake", "--install", build, "--prefix", self.products / "prefix")
                print((build / "install_manifest.txt").read_text(), file=installed)
        for folder in ["clone", "build"]:
            shutil.rmtree(self.directory / folder)

    def package(self, pattern):
        (package,) = self.products.glob(f"packages/{pattern}")
        return package

    def need_32_bits(self):
        self.need(LINKER_32.exists(), "scripts/fetch_i386 has not unpacked the 32-bit libraries")

    def dpkg(self, *arguments):
        (self.root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
        # The root has no libc6 to depend on, and no shell for CPack's scripts, which only call ldconfig.
        forced = "--force-not-root,depends,bad-path,script-chrootless"
        path = self.path_with("true", "ldconfig")
        self.run_program("dpkg", f"--root={self.root}", "--log=dpkg.log", forced, *arguments, PATH=path)

    def install_debs(self, *patterns):
        self.dpkg("--add-architecture", "i386")
        self.dpkg("--install", *map(self.package, ["drawmeter_*", *patterns]))
        return self.root / "usr"

    def unpack_tarball(self):
        self.root.mkdir()
        self.run_program("tar", "-xf", self.package("*.tar.gz"), "-C", self.root, "--strip-components=1")
        return self.root

    def captured(self, name, column):
        rows = csv.DictReader(self.drawmeter("export", "--format", "csv", name).stdout.splitlines())
        draws = [row for row in rows if row["kind"] == "draw"]
        self.assertEqual({row["status"] for row in draws}, {"0"})
        (self.directory / name).unlink()
        return [int(row[column]) for row in draws]

    def check_cube(self, prefix, cube=CUBE, **environment):
        cube = [*cube, "--c", "5"]
        self.run_program(
            "xvfb-run", "-a", prefix / "bin/drawmeter", "run", "-o", "run.dmc", *cube, **environment
        )
        named = {
            "VK_INSTANCE_LAYERS": "VK_LAYER_DRAWMETER_perf",
            "XDG_DATA_DIRS": f"{prefix}/share:/usr/share",
        }
        self.run_program("xvfb-run", "-a", *cube, DRAWMETER_CAPTURE="named.dmc", **named, **environment)
        for name in ["run.dmc", "named.dmc"]:
            self.assertEqual(self.captured(name, "ia.vertices"), [6 * 2 * 3] * 5)

    def check_libraries(self, package, elf_class):
        self.run_program("dpkg-deb", "--extract", package, self.root)
        fields = self.run_program("dpkg-deb", "--field", package, "Multi-Arch", "Depends").stdout
        glibc = re.fullmatch(r"Multi-Arch: same\nDepends: libc6 \(>= 2\.(\d+)\)\n", fields)
        self.assertTrue(glibc, fields)
        libraries = list(self.root.glob("usr/lib/**/*.so"))
        self.assertEqual({library.name for library in libraries}, set(ENTRY_POINTS))
        for library in libraries:
            elf = self.run_program("readelf", "--file-header", "--dynamic", "--version-info", library).stdout
            self.assertIn(elf_class, elf)
            self.assertNotRegex(elf, "RPATH|RUNPATH|TEXTREL")
            for needed in re.findall(r"NEEDED.*\[(.*)\]", elf):
                self.assertRegex(needed, r"^(lib(c|m|dl|pthread)\.so|ld-linux)")
            self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", elf))), int(glibc[1]))
            exported = self.run_program("nm", "-D", "--defined-only", "-j", library).stdout.split()
            self.assertTrue(exported)
            self.assertEqual(
                [name for name in exported if not re.fullmatch(ENTRY_POINTS[library.name], name)], []
            )

    def test_what_loads_into_programs_needs_only_glibc_and_exports_only_entry_points(self):
        self.check_libraries(self.package("drawmeter-layer_*64.deb"), "ELF64")

    def test_so_do_the_32_bit_libraries(self):
        self.need_32_bits()
        self.check_libraries(self.package("*_i386.deb"), "ELF32")

    def test_the_debs_work_and_leave_nothing_behind(self):
        prefix = self.install_debs("drawmeter-layer_*64.deb")
        self.check_cube(prefix)
        for name in [
            "man/man1/drawmeter.1",
            "bash-completion/completions/drawmeter",
            "doc/drawmeter/guides/capture.md",
        ]:
            self.assertTrue((prefix / "share" / name).exists(), name)
        samples = prefix / "share/drawmeter/samples"
        self.run_program("cmake", "-S", samples, "-B", "samples", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_program("cmake", "--build", "samples", "--target", "render_loop")
        found = {"PKG_CONFIG_PATH": prefix / "share/pkgconfig"}
        folder = self.run_program("pkg-config", "--variable=includedir", "drawmeter", **found).stdout.strip()
        self.assertTrue(Path(folder, "drawmeter/scopes.h").exists())
        self.dpkg("--remove", "drawmeter", "drawmeter-layer")
        self.assertEqual(list(self.root.glob("usr/**/*")), [])

    def test_the_tarball_works_wherever_it_is_unpacked(self):
        self.check_cube(self.unpack_tarball().rename(self.directory / "moved here"))

    def test_an_installation_from_the_clone_works_and_can_be_removed(self):
        prefix = self.products / "prefix"
        self.check_cube(prefix)
        self.run_program("xargs", "-a", self.products / "installed", "-d", "\n", "rm", "-f")
        self.assertEqual([path for path in prefix.rglob("*") if not path.is_dir()], [])

    def test_the_32_bit_deb_comes_and_goes_beside_the_other(self):
        self.need_32_bits()
        prefix = self.install_debs("drawmeter-layer_*64.deb", "*_i386.deb")
        command = prefix / "bin/drawmeter"
        self.check_cube(prefix, CUBE_32, **STACK_32)
        self.check_cube(prefix, CUBE, **STACK_32)
        self.assertNotIn("32-bit", self.run_program(command, "doctor").stdout)

        self.dpkg("--remove", "drawmeter-layer:i386")
        self.assertEqual([path for path in prefix.rglob("*") if re.search("_32|i[36]86", path.name)], [])
        self.check_cube(prefix)
        self.assertIn("fix: install drawmeter-layer:i386", self.run_program(command, "doctor").stdout)
        missed = self.run_program("xvfb-run", "-a", command, "run", *CUBE_32, "--c", "1", **STACK_32)
        self.assertIn("needs the 32-bit layer", missed.stdout + missed.stderr)

    def compile_32(self, *sources, options):
        (runtime,) = I386.glob("usr/lib/gcc/i686-linux-gnu/*")
        target = ["-m32", f"--sysroot={I386}", f"-B{runtime}", f"-Wl,--dynamic-linker={LINKER_32}"]
        sources = [SOURCE / source for source in sources]
        flags = ["-D_GNU_SOURCE", f"-I{SOURCE}", *options, "-lcmocka", "-lm"]
        self.run_program("cc", *target, "-o", "program_32", *sources, *flags)
        return self.directory / "program_32"

    def test_32_bit_programs_pass_the_extensions_own_tests(self):
        self.need_32_bits()
        data = self.unpack_tarball() / "share"
        options = [f'-D{name}="{data}"' for name in ["LAYER_DATA", "TEST_LAYER_DATA", "BUILD_DIRECTORY"]]
        options += [f"-I{BUILD}/tests/vulkan/test_app_shaders", "-lvulkan"]
        for name in ["test_counters", "test_results"]:
            sources = [f"tests/vulkan/{file}.c" for file in [name, "app", "queries", "scene"]]
            self.run_program(self.compile_32(*sources, "base/arena.c", options=options), **STACK_32)

    def test_one_command_captures_opengl_of_either_architecture(self):
        self.need_32_bits()
        run = [self.unpack_tarball() / "bin/drawmeter", "run", "--gl", "-o", "gl.dmc"]
        program = self.compile_32("tests/gl/program.c", "tests/gl/gl_app.c", options=["-lGL", "-lEGL"])
        for command, environment in [
            ([BUILD / "tests/gl/gl_program"], {}),
            ([program], LLVMPIPE_32),
            (["sh", "-c", program], LLVMPIPE_32),
        ]:
            result = self.run_program(*run, *command, LIBGL_ALWAYS_SOFTWARE="1", **environment)
            self.assertNotIn("ld.so", result.stderr)
            self.assertEqual(self.captured("gl.dmc", "samples.passed"), [64, 2 * 64, 4 * 64] * 3)


if __name__ == "__main__":
    main()
