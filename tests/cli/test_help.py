"""--help, --version, the man page and shell completion."""

import os
import re

from harness import BUILD, DRAWMETER, SOURCE, Test, main

COMPLETION = SOURCE / "packaging/completion"
COMMANDS = {"list", "run", "top", "report", "show", "export", "diff", "import", "decode", "doctor"}


class HelpTest(Test):
    def helps(self):
        return {name: self.drawmeter(name, "--help").stdout for name in COMMANDS}

    def test_the_version_is_the_projects(self):
        version = re.search(r"project\(drawmeter VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]
        self.assertEqual(self.drawmeter("--version").stdout, f"drawmeter {version}\n")

    def test_each_help_has_an_example(self):
        self.assertIn("Examples:\n  drawmeter run", self.drawmeter("--help").stdout)
        for name, text in self.helps().items():
            self.assertRegex(text, rf"(?s)\nExamples?:\n.*drawmeter {name}")

    def test_the_man_page_says_what_each_help_does(self):
        self.need_programs("groff")
        page = self.run_program("groff", "-man", "-ww", "-Tascii", "-P-cbu", BUILD / "packaging/drawmeter.1")
        self.assertEqual(page.stderr, "")
        for text in self.helps().values():
            self.assertIn("".join(text.split()[1:]), "".join(page.stdout.split()))

    def check_completion(self, shell, script):
        self.need_plain_build()  # LeakSanitizer's check at exit can hang under zsh.
        self.need_programs(shell)
        environment = {"PATH": f"{DRAWMETER.parent}:{os.environ['PATH']}", "HOME": self.directory}

        def complete(*words):
            command = [shell, "-c", script, shell, COMPLETION / f"drawmeter.{shell}", "drawmeter", *words]
            return set(re.findall(r"^[\w-]+", self.run_program(*command, **environment).stdout, re.MULTILINE))

        self.assertEqual(complete("") - {"--help", "--version"}, COMMANDS)
        for name, text in self.helps().items():
            documented = set(re.findall(r"^  (-[\w-]+)", text, re.MULTILINE))
            self.assertLessEqual(documented | {"--help"}, complete(name, "-"), name)
        self.assertNotIn("--per", complete("run", "--", "vkcube", "-"))

    def test_bash_completes_commands_and_options(self):
        script = (
            'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _drawmeter; '
            'printf "%s\\n" "${COMPREPLY[@]}"'
        )
        self.check_completion("bash", script)

    def test_zsh_completes_commands_and_options(self):
        # zsh's own completion functions need a terminal, so these stand in for them.
        script = (
            "_describe() { print -rl -- ${(P)2} }; _normal() { : }; "
            'words=("${@[2,-1]}"); CURRENT=$#words; PREFIX=$words[-1]; source $1'
        )
        self.check_completion("zsh", script)

    def test_fish_completes_commands_and_options(self):
        self.check_completion("fish", 'source $argv[2]; complete -C "$argv[3..]"')


if __name__ == "__main__":
    main()
