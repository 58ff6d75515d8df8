"""Runs the notebook in a Jupyter kernel, as a learner would, on a clone that shares this build."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import nbformat
from course_notebook import why_no_gpu
from nbclient.client import NotebookClient
from nbclient.exceptions import CellExecutionError

ROOT = Path(__file__).resolve().parents[2]

# Stands in for the two functions of Colab that the notebook calls.
COLAB = """
import sys, types
for name in ("google", "google.colab", "google.colab.files", "google.colab.drive"):
    sys.modules[name] = types.ModuleType(name)
sys.modules["google.colab.files"].view = lambda path: print("editor shows", path)
sys.modules["google.colab.drive"].mount = lambda path: print("mounted", path)
"""


def publish_course(repository: Path) -> None:
    """A repository of this checkout's files, with the starters as answers. It builds nothing."""
    for name in ("common", "docs", "lessons", "scripts", "solutions", "tests/lessons"):
        shutil.copytree(ROOT / name, repository / name)
    shutil.copy(ROOT / "environment.yml", repository)
    for starter in repository.glob("tests/lessons/*/starter"):
        shutil.copytree(starter, repository / "lessons" / starter.parent.name, dirs_exist_ok=True)
    (repository / "build").symlink_to(ROOT / "build")
    with (repository / "scripts/lib/all.sh").open("a") as library:
        library.write("build_targets() { export COURSE_NO_BUILD=1; }\n")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Course", "--no-gpg-sign"]):
        subprocess.run(["git", *author, *command], cwd=repository, check=True)


class Machine:
    """A new machine with the notebook open, and no cell run yet."""

    def __init__(self, test: unittest.TestCase) -> None:
        self.notebook = nbformat.read(ROOT / "scripts/notebook/kernel-to-cubin.ipynb", 4)
        nbformat.validate(self.notebook)
        self.cells = {c.id: c.source for c in self.notebook.cells if c.cell_type == "code"}
        self.home = Path(test.enterContext(tempfile.TemporaryDirectory()))
        self.added_cell = ""
        self.client = NotebookClient(self.notebook, timeout=900, on_cell_executed=self._note_reply)
        kernel = self.client.create_kernel_manager()
        kernel.transport, kernel.ip = "ipc", str(self.home / "kernel")
        environment = {**os.environ, "PYTHONPATH": "", "IPYTHONDIR": str(self.home / "ipython")}
        test.enterContext(self.client.setup_kernel(cwd=str(self.home), env=environment))

    def _note_reply(self, execute_reply: dict[str, Any], **_: object) -> None:
        for payload in execute_reply["content"].get("payload", []):
            self.added_cell = payload["text"]

    def run(self, cell: str) -> str:
        """Runs the notebook's cell with this id, or else this code. Returns what it shows."""
        new = nbformat.v4.new_code_cell(self.cells.get(cell, cell))
        self.notebook.cells.append(new)
        self.client.execute_cell(new, len(self.notebook.cells) - 1)
        return "".join(out.get("text") or out.data["text/markdown"] for out in new.outputs)

    def install(self, name: str, script: str) -> None:
        """Puts a program first on the PATH that runs this line of shell."""
        program = self.home / name
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        self.run(f"import os; os.environ['PATH'] = '{self.home}:' + os.environ['PATH']")


class NotebookTest(unittest.TestCase):
    repository: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.repository = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        publish_course(cls.repository)

    def setUp(self) -> None:
        self.drive = Path(self.enterContext(tempfile.TemporaryDirectory())) / "My Drive"

    def new_machine(self) -> Machine:
        machine = Machine(self)
        machine.cells["settings"] += f"\nREPOSITORY = '{self.repository}'\nKEEP_IN = '{self.drive}'"
        machine.run("settings")
        return machine

    def test_every_cell_runs_and_a_passed_answer_outlives_the_machine(self) -> None:
        machine = self.new_machine()
        shown = {cell: machine.run(cell) for cell in machine.cells}
        self.assertIn("# Lesson 01", shown["show"])
        self.assertIn("data:image/svg+xml", shown["show"])
        self.assertIn("block 1, thread 2: element 5", shown["shell"])
        self.assertIn("FAIL", shown["grade"])
        print(shown["bench"], shown["profile"], sep="", file=sys.stderr)
        if why_no_gpu():
            self.assertIn("skipped, because", shown["bench"])
            self.assertIn("skipped, because", shown["profile"])
        else:
            self.assertRegex(shown["bench"], r"yours .*\d%")
            self.assertRegex(shown["profile"], r"(?s)add_bias_kernel.*Duration")

        old_cell = machine.added_cell
        machine.run("edit")
        head = machine.added_cell.partition("\n")[0]
        solution = next(ROOT.glob("solutions/01-*/add.cu")).read_text("utf-8")
        self.assertIn("Saved", machine.run(f"{head}\n{solution}"))
        self.assertNotIn("FAIL", machine.run("grade"))

        machine = self.new_machine()
        self.assertRegex(machine.run("set-up"), r"01 .*done")
        self.assertIn("Not saved", machine.run(old_cell))
        self.assertRegex(machine.run("set-up"), r"01 .*done")
        machine.run("show")
        machine.run("edit")
        self.assertEqual(machine.added_cell.partition("\n")[2], solution)

    def test_set_up_asks_for_the_repository(self) -> None:
        machine = Machine(self)
        machine.run("settings")
        machine.run("REPOSITORY = ''")
        with self.assertRaisesRegex(CellExecutionError, "ValueError.*Set REPOSITORY"):
            machine.run("set-up")

    def test_a_gpu_that_cannot_be_used_is_skipped_with_the_reason(self) -> None:
        machine = self.new_machine()
        machine.run("set-up")
        for driver, reason in (("echo 470.82.01", "driver is 470"), ("exit 9", "no NVIDIA GPU")):
            machine.install("nvidia-smi", driver)
            self.assertIn(reason, machine.run("bench"))
            self.assertIn(reason, machine.run("profile"))

    def test_the_profiler_gets_a_program_with_the_kept_answer_in_it(self) -> None:
        machine = self.new_machine()
        machine.run("set-up")
        machine.install("nvidia-smi", "echo 580.82.07")
        machine.install("ncu", 'shift $(($# - 2)); grep -c my_own_kernel "$1"; exit 1')
        machine.run("course.edit('09')")
        answer = next(self.drive.glob("lessons/09-*/add_bias.cu"))
        answer.write_text(answer.read_text("utf-8") + "__global__ void my_own_kernel() {}\n")
        self.assertRegex(machine.run("course.profile('09')"), r"(?m)^[1-9]\d*\nThe profile is not")

    def test_colab_mounts_the_drive_and_opens_the_kept_file_in_its_editor(self) -> None:
        machine = self.new_machine()
        machine.run("set-up")
        machine.run(COLAB)
        machine.run(f"import course_notebook; course_notebook.COLAB_DRIVE = Path('{self.drive}')")
        self.assertIn(f"mounted {self.drive}", machine.run("course = Course(checkout)"))
        shown = machine.run("course.edit('2')")
        self.assertIn(f"editor shows {self.drive}/MyDrive/kernel-to-cubin/lessons/02-", shown)

    def test_a_wrong_lesson_file_or_folder_is_named(self) -> None:
        machine = self.new_machine()
        machine.run("set-up")
        for code, message in (
            ("course.grade('99')", "There is no lesson 99"),
            ("course.edit('01', 'README.md')", "no README.md to edit: only add.cu"),
            ("Course(checkout, checkout / 'environment.yml')", "Cannot keep your work"),
        ):
            with self.assertRaisesRegex(CellExecutionError, message):
                machine.run(code)
