"""What the cells of kernel-to-cubin.ipynb call. The work itself is done by scripts/course."""

import base64
import contextlib
import importlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import Markdown, display
from kept_work import KeptWork

COLAB_DRIVE = Path("/content/drive")
OLDEST_DRIVER = 525  # That of CUDA 12. With a driver before 580, set-up chooses CUDA 12.9.
WRONG_SET_UP = 2  # The exit code. The others are verdicts, which the command's output explains.


class CourseError(Exception):
    """Stops the notebook with a message."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [str(self)]


def in_colab() -> bool:
    return "google.colab" in sys.modules


def why_no_gpu() -> str | None:
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, timeout=60, check=False)
        driver = re.match(r"\d+", answer.stdout) if answer.returncode == 0 else None
    except (OSError, subprocess.TimeoutExpired):
        driver = None
    if driver is None:
        return "this machine has no NVIDIA GPU. In Colab: Runtime > Change runtime type > T4 GPU"
    if int(driver[0]) < OLDEST_DRIVER:
        return f"the GPU's driver is {driver[0]}, and the course needs {OLDEST_DRIVER} or newer"
    return None


def self_contained(page: Path) -> str:
    """A page's Markdown with its pictures inside it, since a notebook cannot follow its paths."""

    def rewrite(link: re.Match[str]) -> str:
        target = page.parent / (link["path"] or page.name)
        if link["code"] or not target.exists():
            return link[0]
        if link["picture"] and target.suffix == ".svg":
            data = base64.b64encode(target.read_bytes()).decode()
            return f"![{link['words']}](data:image/svg+xml;base64,{data})"
        return link["words"]

    code = r"(?P<code>(?P<ticks>`+).*?(?P=ticks))"
    link = r"(?P<picture>!?)\[(?P<words>[^][]*)\]\((?P<path>[^\s()#]*)(#[^\s()]*)?\)"
    return re.sub(f"{code}|{link}", rewrite, page.read_text("utf-8"), flags=re.DOTALL)


class Course:
    """A checkout of the course, whose answers and progress are kept in the folder `keep_in`."""

    def __init__(self, checkout: Path, keep_in: str = "") -> None:
        self.root = checkout.resolve()
        default = COLAB_DRIVE / "MyDrive/kernel-to-cubin" if in_colab() else self.root
        folder = Path(keep_in).expanduser().resolve() if keep_in else default
        if in_colab() and folder.is_relative_to(COLAB_DRIVE):
            importlib.import_module("google.colab.drive").mount(str(COLAB_DRIVE))
        try:
            self.work = KeptWork(self.root, folder)
            self._link_kept_answers()
        except OSError as error:
            raise CourseError(f"Cannot keep your work in {folder}: {error}") from None
        print(f"Your answers and progress are kept in {folder}.")
        if folder == self.root:
            print("If that folder ends with this machine, set KEEP_IN to one that does not.")
        InteractiveShell.instance().magics_manager.register_function(self._save, "cell", "answer")

    def progress(self) -> None:
        """Sets up what is missing, and shows what is done."""
        self._course("progress")

    def show(self, lesson: str) -> None:
        """Shows a lesson, or a page such as "docs/glossary.md"."""
        page = self.root / str(lesson)
        page = page if page.is_file() else self._folder(lesson) / "README.md"
        display(Markdown(self_contained(page)))

    def shell(self, lesson: str, commands: str) -> None:
        """Runs commands as `make shell` would, in the lesson's folder."""
        self._course("shell", "-c", commands, folder=self._folder(lesson))

    def edit(self, lesson: str, file: str = "") -> None:
        """Opens one file of an answer: in Colab's editor, or elsewhere in a new cell."""
        answers = self._answers(lesson)
        answer = self._answer(lesson, file or answers[0].name)
        print(f"You may edit {', '.join(each.name for each in answers)}. This is {answer.name}.")
        if in_colab():
            importlib.import_module("google.colab.files").view(str(answer.resolve()))
            return
        head = f"%%answer {lesson} {answer.name} {self.work.open_cell(answer)}"
        InteractiveShell.instance().set_next_input(f"{head}\n{answer.read_text('utf-8')}")
        print("Edit the new cell below, and run it to save the file.")

    def grade(self, lesson: str) -> None:
        self._course("lesson", self._number(lesson))

    def hint(self, lesson: str) -> None:
        self._course("hint", self._number(lesson))

    def bench(self, lesson: str) -> None:
        """`make bench-NN` on the GPU."""
        if reason := why_no_gpu():
            print(f"Timing is skipped, because {reason}.")
            return
        self._course("bench", self._number(lesson), "--device", "gpu")

    def profile(self, lesson: str, options: str = "--set basic") -> None:
        """Runs the answer on the input of `make bench`, under Nsight Compute with these options."""
        if reason := why_no_gpu():
            print(f"Nsight Compute is skipped, because {reason}.")
            return
        folder = self._folder(lesson)
        benchmark = self.root / "tests/lessons" / folder.name / "bench.cu"
        if not benchmark.exists():
            raise CourseError(f"Lesson {lesson} has no benchmark to profile. Try lesson 09.")
        sources = [str(file) for file in self._answers(lesson) if file.suffix == ".cu"]
        sources += [str(benchmark), str(self.root / "common/bench/runner.cpp")]
        flags = ["-std=c++20", "-arch=native", "-lineinfo", "-Wno-deprecated-gpu-targets"]
        flags += ["-DCOURSE_BENCH_GPU", "-DCOURSE_BENCH_ONCE"]
        flags += [f"-I{self.root / 'common'}", f"-I{folder}"]
        # An answer may launch one kernel thousands of times, and the first launch is enough. A
        # hosted machine seldom lets a program lock the GPU's clocks.
        ncu = ["ncu", "--filter-mode=per-launch-config", "--launch-count=1", "--clock-control=none"]
        with tempfile.TemporaryDirectory() as scratch:
            program = f"{scratch}/bench"
            if self._run("exec", "nvcc", *flags, *sources, "-o", program) != 0:
                print("Nothing is profiled, because the answer does not compile.")
            elif self._run(*ncu, *options.split(), program, f"{scratch}/times") != 0:
                print(
                    "The profile is not complete. If the lines above name ERR_NVGPUCTRPERM, this\n"
                    "machine's owner has closed the GPU's counters. Timing needs none of them."
                )

    def _save(self, line: str, text: str) -> None:
        """The cell magic `%%answer LESSON FILE CELL`, as `edit` writes it."""
        if len(line.split()) != 3:
            raise CourseError("Leave the first line of this cell as course.edit wrote it.")
        lesson, file, cell = line.split()
        answer = self._answer(lesson, file)
        if self.work.save_cell(cell, answer, text):
            print(f"Saved {answer.resolve()}.")
        else:
            print(
                f"Not saved: {file} has been changed outside this cell, and that work would be\n"
                f'lost. course.edit("{lesson}", "{file}") gives you a cell with the newer text.'
            )

    def _folder(self, lesson: str) -> Path:
        for folder in (self.root / "lessons").glob("[0-9]*"):
            if str(lesson).zfill(2) == folder.name.partition("-")[0]:
                return folder
        raise CourseError(f"There is no lesson {lesson}. course.progress() lists them.")

    def _number(self, lesson: str) -> str:
        return self._folder(lesson).name.partition("-")[0]

    def _answers(self, lesson: str) -> list[Path]:
        """The files that the learner edits. From here on, they are kept."""
        folder = self._folder(lesson)
        checks = self.root / "tests/lessons" / folder.name
        names: list[str] = tomllib.loads((checks / "lesson.toml").read_text("utf-8"))["editable"]
        for name in names:
            self.work.keep(folder / name, checks / "starter" / name)
        return [folder / name for name in names]

    def _answer(self, lesson: str, file: str) -> Path:
        answers = {answer.name: answer for answer in self._answers(lesson)}
        if file not in answers:
            raise CourseError(f"Lesson {lesson} has no {file} to edit: only {', '.join(answers)}.")
        return answers[file]

    def _link_kept_answers(self) -> None:
        """Links the lessons that have been started. The others follow the course's starters."""
        for checks in (self.root / "tests/lessons").glob("[0-9]*/lesson.toml"):
            name = checks.parent.name
            starters = (checks.parent / "starter").iterdir()
            mine = {file: self.root / "lessons" / name / file.name for file in starters}
            is_edited = any(
                answer.is_file() and answer.read_bytes() != starter.read_bytes()
                for starter, answer in mine.items()
            )
            if is_edited or (self.work.folder / "lessons" / name).is_dir():
                self._answers(name.partition("-")[0])

    def _course(self, *arguments: str, folder: Path | None = None) -> None:
        if self._run(*arguments, folder=folder) == WRONG_SET_UP and arguments[0] != "shell":
            raise CourseError("The lines above say what is wrong.")

    def _run(self, *arguments: str, folder: Path | None = None) -> int:
        """Shows the output of scripts/course as it comes, and returns its exit code."""
        self._link_kept_answers()
        with subprocess.Popen(
            [self.root / "scripts/course", *arguments],
            cwd=folder or self.root,
            env=os.environ | {"TERM": "dumb"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                for line in process.stdout or ():
                    print(line, end="", flush=True)
            except KeyboardInterrupt:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGINT)
                raise
        self._link_kept_answers()
        return process.returncode
